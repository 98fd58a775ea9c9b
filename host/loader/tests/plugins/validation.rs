//! Libraries that open, and are not plugins that this host can call.

use enginebay_api::Reason::{self, BadOutput, Incompatible, NoEntryPoint};
use enginebay_stubs::{Quirk, Stub};

use crate::bay::Bay;

trials! {
    no_entry_point,
    an_entry_point_that_is_data,
    an_entry_point_only_in_a_dependency,
    a_null_table,
    a_wild_table,
    another_version,
    a_short_table,
    a_null_function,
    a_function_that_is_data,
    a_null_function_in_an_extension,
    a_setting_outside_its_own_range,
    an_absurd_description,
    a_drifted_field_type,
    an_added_field,
    a_drift_in_an_extension,
    a_drift_in_a_supplement,
    a_claim_without_its_extension,
}

#[track_caller]
fn assert_refused(quirk: Quirk, reason: Reason, phrases: &[&str]) {
    let bay = Bay::new();
    bay.expect(bay.load(&Stub::c().quirk(quirk)), reason, phrases);
}

#[track_caller]
fn assert_drift(from: &'static str, to: &'static str, finding: &str) {
    let bay = Bay::new();
    let message =
        bay.expect(bay.load(&Stub::rust().drifted(from, to)), Incompatible, &["Build it again", finding]);
    assert_eq!(message.lines().count(), 2, "{message}");
}

fn no_entry_point() {
    assert_refused(
        Quirk::NoEntry,
        NoEntryPoint,
        &["not an engine", "enginebay_plugin_entry", "support library"],
    );
}

fn an_entry_point_that_is_data() {
    assert_refused(Quirk::DataEntry, NoEntryPoint, &["as data, not as a function"]);
}

fn an_entry_point_only_in_a_dependency() {
    let bay = Bay::new();
    let real = Stub::c().install(bay.folder(), "real");
    let result = bay.load(&Stub::c().quirk(Quirk::NoEntry).needing(&Stub::c(), "real"));
    // Windows does not search a library's dependencies for a symbol.
    let cause = if cfg!(windows) { "does not export" } else { real.to_str().unwrap() };
    bay.expect(result, NoEntryPoint, &["not an engine", cause]);
}

fn a_null_table() {
    assert_refused(Quirk::NullTable, Incompatible, &["gave null from its entry point"]);
}

fn a_wild_table() {
    assert_refused(Quirk::WildTable, Incompatible, &["wild pointer", "dead0"]);
}

fn another_version() {
    assert_refused(Quirk::OtherVersion, Incompatible, &["ABI version 7", "host has version 1"]);
}

fn a_short_table() {
    assert_refused(Quirk::ShortTable, Incompatible, &["table of 16 bytes", "sizeof"]);
}

fn a_null_function() {
    assert_refused(Quirk::NullFunction, Incompatible, &["`step` in its table is null"]);
}

fn a_function_that_is_data() {
    assert_refused(Quirk::WildFunction, Incompatible, &["`step` in its table does not point at code"]);
}

fn a_null_function_in_an_extension() {
    assert_refused(Quirk::NullInExtension, Incompatible, &["`grab` in its extension grab/1 is null"]);
}

fn a_setting_outside_its_own_range() {
    assert_refused(Quirk::BadSetting, BadOutput, &["`knob`", "99"]);
}

fn an_absurd_description() {
    assert_refused(Quirk::AbsurdDescription, BadOutput, &["2000000000 features"]);
}

fn a_drifted_field_type() {
    let finding = "ContactPoint.separation: f32 in the host, u32 in the plugin";
    assert_drift("pub separation: f32", "pub separation: u32", finding);
}

fn an_added_field() {
    assert_drift(
        "pub torque: f32,",
        "pub torque: f32, pub strain: f32,",
        "JointReaction: the plugin adds `strain`",
    );
}

fn a_drift_in_an_extension() {
    assert_drift(
        "pub target: Vec2",
        "pub goal: Vec2",
        "Grab: the host has `target` where the plugin has `goal`",
    );
}

fn a_drift_in_a_supplement() {
    assert_drift(
        "pub rope: f32",
        "pub rope: u32",
        "JointSupplement.rope: f32 in the host, u32 in the plugin",
    );
}

fn a_claim_without_its_extension() {
    assert_refused(
        Quirk::NoSupplement,
        Incompatible,
        &["claims friction_joint, gear, ", "one_way", "supplement/1"],
    );
}

//! Every scene of the gallery, on every bundled engine: it stays finite, and shows what it is about.

mod behaviour;
mod expected;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use enginebay_tests::Sandbox;
use serde_json::Value;

use behaviour::{Expectation, Run};

/// What `enginebay scenes` says of each scene but the benchmarks.
static GALLERY: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let listed = Sandbox::new().json("scenes");
    list(&listed["scenes"]).iter().filter(|scene| scene["folder"] != "bench").cloned().collect()
});

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a text: {value}"))
}

/// An engine, and what it claims.
struct Engine {
    name: &'static str,
    features: Value,
}

impl Engine {
    /// `native`, `approximated` or `absent`.
    fn support(&self, feature: &str) -> &str {
        text(&self.features[feature]["support"])
    }
}

/// Runs the whole gallery, and tells every fault at once.
fn tour(name: &'static str) {
    let sandbox = Sandbox::new();
    let engine = Engine { name, features: sandbox.json(&format!("engines {name}"))["features"].take() };
    let (mut faults, mut shown) = (Vec::new(), 0);
    for expectation in expected::all() {
        match visit(&sandbox, &engine, &expectation) {
            Ok(Visit::Shown) => shown += 1,
            Ok(Visit::Refused | Visit::Excused) => {}
            Err(fault) => faults.push(format!("{}: {fault}", expectation.scene)),
        }
    }
    assert!(faults.is_empty(), "on {name}:\n{}", faults.join("\n"));
    assert!(shown > 0, "{name} showed nothing");
    assert!(name != "builtin" || shown == GALLERY.len(), "the built-in engine has no excuse");
}

enum Visit {
    Shown,
    /// The engine lacks a structure that the scene needs, and was refused for that.
    Refused,
    /// The state stayed finite, and no more can be asked.
    Excused,
}

fn visit(sandbox: &Sandbox, engine: &Engine, expectation: &Expectation) -> Result<Visit, String> {
    let (scene, seconds) = (expectation.scene, expectation.seconds);
    let listed = GALLERY.iter().find(|it| it["name"] == scene).ok_or("it is not in the gallery")?;
    let needs = list(&listed["needs"]).iter().map(text);
    let lacking: Vec<_> = needs.filter(|feature| engine.support(feature) == "absent").collect();

    let events = if expectation.needs_events() { "--events" } else { "" };
    let options = format!("--seconds {seconds} --threads 1 --no-fallback --json {events}");
    let outcome = sandbox.run(&format!("run {scene} --engine {} {options}", engine.name));
    let report = outcome.json();
    let failure = &report["failures"][0];
    if !lacking.is_empty() {
        let names = |feature: &&str| text(&failure["message"]).contains(&format!("{feature}, used by"));
        let is_refusal = outcome.status == Some(1) && failure["reason"] == "unsupported";
        return match is_refusal && lacking.iter().all(names) {
            true => Ok(Visit::Refused),
            false => Err(format!("it should be refused for {lacking:?}, but the failure is {failure}")),
        };
    }
    if outcome.status != Some(0) || report["engine"] != engine.name {
        return Err(format!("it did not run: {}", outcome.stderr));
    }

    judge(expectation, engine, &Run::finite(&report)?)
}

/// An excuse that is no longer needed would hide the next regression.
fn judge(expectation: &Expectation, engine: &Engine, run: &Run) -> Result<Visit, String> {
    match (expectation.check(run), expectation.excuses(engine)) {
        (Ok(()), false) => Ok(Visit::Shown),
        (Ok(()), true) => Err("it is excused, but met: remove the excuse".into()),
        (Err(_), true) => Ok(Visit::Excused),
        (Err(fault), false) => Err(fault),
    }
}

#[test]
fn an_excuse_holds_only_while_the_expectation_is_missed() {
    let report = Sandbox::new().json("run hammer --steps 1");
    let (run, engine) = (Run::finite(&report).unwrap(), Engine { name: "builtin", features: Value::Null });
    let excused =
        |balls| behaviour::after(0.0, "hammer").number("ball", balls, balls).except_on("builtin", "a reason");
    assert!(matches!(judge(&excused(9), &engine, &run), Ok(Visit::Excused)));
    assert!(judge(&excused(1), &engine, &run).is_err_and(|fault| fault.contains("remove the excuse")));
}

#[test]
fn every_scene_has_one_expectation() {
    let mut expected: Vec<_> = expected::all().iter().map(|it| it.scene).collect();
    expected.sort_unstable();
    let gallery: BTreeSet<_> = GALLERY.iter().map(|scene| text(&scene["name"])).collect();
    assert_eq!(expected, Vec::from_iter(gallery));
    assert!(expected.len() >= 30, "{expected:?}");
}

/// Otherwise an engine that moved nothing would pass.
#[test]
fn no_expectation_is_met_at_the_start() {
    let sandbox = Sandbox::new();
    for expectation in expected::all() {
        let report = sandbox.json(&format!("run {} --steps 1 --events", expectation.scene));
        assert!(expectation.check(&Run::finite(&report).unwrap()).is_err(), "{}", expectation.scene);
    }
}

#[test]
fn on_builtin() {
    tour("builtin");
}

#[test]
fn on_box2d() {
    tour("box2d");
}

#[test]
fn on_rapier() {
    tour("rapier");
}

#[test]
fn on_chipmunk() {
    tour("chipmunk");
}

#[test]
fn on_matter() {
    tour("matter");
}

#[test]
fn on_tiny() {
    tour("tiny");
}

#[test]
fn on_tiny_c() {
    tour("tiny_c");
}

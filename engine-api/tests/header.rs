//! The committed C header must be what the Rust types generate. `UPDATE_HEADER=1` rewrites it.

use std::path::Path;

use enginebay_api::Feature;
use enginebay_api::abi::{
    BroadPhaseTable, Extension, GrabTable, SetupTable, SnapshotTable, StatisticsTable, SupplementTable,
};

const PREFACE: &str = "\
/* Engine Bay's plugin interface, version 1. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated from the enginebay-api crate: change that, not this.
 *
 * A plugin is a shared library that defines enginebay_plugin_entry, declared at the end of this file. The host
 * owns the world. Each tick it sends a batch of changes, asks for a step, and reads the result.
 * Units are metres, kilograms, seconds and radians. Every struct is frozen: the interface grows only by named
 * extension tables and by new feature names. */";

const ENTRY: &str = r#"
#if defined(_WIN32)
#define EB_EXPORT __declspec(dllexport)
#else
#define EB_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C"
#endif
/* The one function that a plugin exports. The table lives as long as the library. */
EB_EXPORT const EbPluginTable *enginebay_plugin_entry(void);
"#;

fn names() -> String {
    let define = |kind: &str, name: &str| {
        format!("#define EB_{kind}_{} \"{name}\"\n", name.to_uppercase().replace(['.', '/'], "_"))
    };
    let mut text = String::from("/* The names of the extensions. */\n");
    for name in [
        GrabTable::NAME,
        StatisticsTable::NAME,
        SetupTable::NAME,
        BroadPhaseTable::NAME,
        SupplementTable::NAME,
        SnapshotTable::NAME,
    ] {
        text += &define("EXTENSION", name.to_str().unwrap());
    }
    text += "\n/* The features. Every engine has the rest: static and dynamic bodies, gravity, pushes, and adding,\n \
             * changing, disabling and removing at any tick. */\n";
    for feature in Feature::ALL {
        text += &format!("/* {} */\n{}", feature.meaning(), define("FEATURE", feature.name()));
    }
    text
}

fn generate(root: &Path) -> String {
    let tables = [
        "PluginTable",
        "GrabTable",
        "StatisticsTable",
        "SetupTable",
        "BroadPhaseTable",
        "SupplementTable",
        "SnapshotTable",
    ];
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        style: cbindgen::Style::Type,
        documentation_style: cbindgen::DocumentationStyle::C99,
        usize_is_size_t: true,
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        export: cbindgen::ExportConfig {
            prefix: Some("Eb".into()),
            include: tables.map(Into::into).into(),
            ..Default::default()
        },
        ..Default::default()
    };
    let mut types = Vec::new();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/abi/mod.rs"));
    builder.generate().expect("cbindgen reads the ABI").write(&mut types);
    // `Raw` sets the ABI's types apart from their safe forms, which C does not have.
    let types = String::from_utf8(types).unwrap().replace("EbRaw", "Eb").replace("_Raw", "_");
    let types = types
        .replace("EbABI_VERSION", "EB_ABI_VERSION")
        .replace("EbMAX_", "EB_MAX_")
        .replace("EbONE_WAY_", "EB_ONE_WAY_");
    let types = types.replace("EbSlice______c_char", "EbSlice_Text");
    format!("{PREFACE}\n\n#ifndef ENGINEBAY_H\n#define ENGINEBAY_H\n\n{types}\n{}{ENTRY}\n#endif\n", names())
}

#[test]
fn the_committed_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (root.join("include/enginebay.h"), generate(root));
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(committed == generated, "run `UPDATE_HEADER=1 cargo test -p enginebay-api --test header`");
}

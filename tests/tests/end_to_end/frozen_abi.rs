//! Plugins from the first release work in this one, as libraries and as sources. See `tests/frozen/abi-1`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use enginebay_stubs::Frozen;
use enginebay_tests::{Sandbox, workspace};

fn keeps_the_contract(plugin: Frozen) {
    let sandbox = Sandbox::new();
    plugin.install(&sandbox.engines(), "old");
    let report = sandbox.json("check old");
    assert_eq!(report["contract"]["failed"], 0);
    assert!(report["contract"]["passed"].as_u64().unwrap() >= 50, "{}", report["contract"]);

    sandbox.write(
        "drop.json",
        r#"{ "bodies": [ { "kind": "static", "box": [9, 2] }, { "position": [0, 3], "circle": 1 } ] }"#,
    );
    let run = sandbox.json("run drop.json --engine old:substeps=3 --no-fallback");
    let height = run["bodies"][1]["position"][1].as_f64().unwrap();
    assert!((height - 2.0).abs() < 0.02, "the ball rests at {height}");
}

#[test]
fn a_plugin_built_against_the_first_header_works() {
    keeps_the_contract(Frozen::C);
}

#[test]
fn a_plugin_built_against_the_first_api_crate_works() {
    keeps_the_contract(Frozen::Rust);
}

#[test]
fn a_plugin_written_for_the_first_api_crate_builds_and_works() {
    keeps_the_contract(Frozen::RustRebuilt);
}

/// The first line of each public declaration in a folder of Rust, whichever file it is in.
fn declarations(folder: &Path) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(declarations(&path));
            continue;
        }
        let text = fs::read_to_string(path).unwrap();
        let public =
            text.lines().map(str::trim).filter(|it| it.starts_with("pub ") && !it.starts_with("pub use"));
        found.extend(public.map(String::from));
    }
    found
}

#[test]
fn the_api_crate_still_declares_all_that_it_first_did() {
    let [first, present] =
        ["tests/frozen/abi-1/api", "engine-api/src"].map(|it| declarations(&workspace().join(it)));
    assert!(first.len() > 200);
    let lost: Vec<_> = first.difference(&present).collect();
    assert!(lost.is_empty(), "these were changed or removed: {lost:#?}");
}

//! Plugins from earlier releases work in this one, as libraries and as sources. See `tests/frozen/abi-1`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use enginebay_stubs::Frozen;
use enginebay_tests::{Sandbox, list, workspace};
use serde_json::Value;

/// Returns the report of `check`.
fn keeps_the_contract(plugin: Frozen) -> Value {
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
    report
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

#[test]
fn a_plugin_built_against_the_second_header_rolls_back() {
    let report = keeps_the_contract(Frozen::Snapshots);
    let mut passed = list(&report["cases"]).iter().filter(|case| case["result"] == "passed");
    assert!(passed.any(|case| list(&case["needs"]).contains(&"snapshots".into())));
}

#[test]
fn a_plugin_built_against_the_second_header_reads_its_supplements() {
    let sandbox = Sandbox::new();
    Frozen::Supplements.install(&sandbox.engines(), "old");
    sandbox.write(
        "machine.json",
        r#"{ "bodies": [
          { "name": "a", "circle": 1, "one_way": [3, 4], "surface_speed": 2, "rolling_resistance": 0.25 },
          { "name": "b", "position": [4, 0], "circle": 1, "surface_speed": -3 } ],
        "joints": [
          { "kind": "pulley", "a": "a", "b": "b", "ground_a": [1, 5], "ground_b": [3, 6], "ratio": 2, "length": 20 },
          { "name": "one", "kind": "revolute", "b": "a" }, { "name": "two", "kind": "prismatic", "b": "b" },
          { "kind": "motor", "b": "a", "max_force": 7, "max_torque": 8, "target": { "position": [9, 10], "angle": 90 } },
          { "kind": "friction", "b": "b", "max_force": 11, "max_torque": 12 },
          { "kind": "gear", "joints": ["one", "two"], "ratio": 3, "sum": -0.5 } ] }"#,
    );
    let notices =
        sandbox.json("run machine.json --engine old --no-fallback --steps 1")["notices"].to_string();
    for expected in [
        "shape 0: one_way 0.6 0.8 speed 2 rolling 0.25 passes 0",
        "shape 1: one_way 0 0 speed -3 rolling 0 passes 0",
        "joint 0: pulley",
        "joint 0: of 0 0 ratio 2 error 0 rope 20 over 1 5 3 6 target 0 0 0.00 most 0 0",
        "joint 3: motor",
        "joint 3: of 0 0 ratio 0 error 0 rope 0 over 0 0 0 0 target 9 10 1.57 most 7 8",
        "joint 4: friction",
        "joint 4: of 0 0 ratio 0 error 0 rope 0 over 0 0 0 0 target 0 0 0.00 most 11 12",
        "joint 5: gear",
        "joint 5: of 1 2 ratio 3 error 12.5 rope 0 over 0 0 0 0 target 0 0 0.00 most 0 0",
    ] {
        assert!(notices.contains(expected), "`{expected}` is not in {notices}");
    }
}

#[test]
#[cfg(unix)]
fn an_adapter_built_against_the_first_cpp_header_works() {
    keeps_the_contract(Frozen::Cpp);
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

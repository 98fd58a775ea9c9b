//! What is special to Box2D 2.4: the limits of its library, its settings, and building without it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use enginebay_tests::{Outcome, Sandbox, cargo, number, workspace};
use serde_json::json;

#[test]
fn the_adapter_makes_up_for_the_limits_of_the_library() {
    let sandbox = Sandbox::new();
    sandbox.write("cases.json", include_str!("box2d2/cases.json"));
    let outcome = sandbox.run("check box2d2 --cases cases.json --json").exits(0);
    assert_eq!(outcome.json()["contract"]["passed"], 7, "{outcome}");
}

#[test]
fn a_skin_that_is_outside_lifts_a_box_as_in_a_game() {
    let sandbox = Sandbox::new();
    let floor = json!({ "kind": "static", "position": [0, -1], "box": [10, 2] });
    sandbox.write("scene.json", json!({ "bodies": [floor, { "position": [0, 0.6], "box": [1, 1] }] }));
    for (skin, height) in [("inside", 0.5), ("outside", 0.515)] {
        let report = sandbox.json(&format!("run scene.json --engine box2d2:skin={skin} --no-fallback"));
        // It stays wherever it lands within Box2D's slop.
        let above = number(&report["bodies"][1]["position"][1]) - height;
        assert!((-0.0001..0.0051).contains(&above), "{skin}: {report}");
    }
}

#[test]
fn a_capped_speed_has_a_notice_and_substeps_raise_the_cap() {
    let sandbox = Sandbox::new();
    let ball = json!({ "circle": 0.5, "velocity": [200, 0] });
    sandbox.write("scene.json", json!({ "hz": 60, "gravity": [0, 0], "steps": 2, "bodies": [ball] }));
    for (substeps, speed, has_notice) in [(1, 120.0, true), (2, 200.0, false)] {
        let report =
            sandbox.json(&format!("run scene.json --engine box2d2:substeps={substeps} --no-fallback"));
        assert!((number(&report["bodies"][0]["velocity"][0]) - speed).abs() < 0.01, "{report}");
        assert_eq!(report["notices"].to_string().contains("capped a body's speed"), has_notice, "{report}");
    }
}

/// The compiler is a script that fails as the real one would without the library, or as none would.
#[test]
fn a_build_without_the_library_says_what_to_install_and_the_next_one_finds_it() {
    let sandbox = Sandbox::new();
    let (target, compiler) = (concat!(env!("CARGO_TARGET_TMPDIR"), "/box2d2"), sandbox.path().join("c++"));
    let build_and_list = |script: &str| {
        fs::write(&compiler, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&compiler, fs::Permissions::from_mode(0o755)).unwrap();
        let mut cargo = cargo();
        cargo.current_dir(workspace()).env("CXX", &compiler).env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
        Outcome::of(cargo.args(["build", "--offline", "-p", "enginebay-box2d2", "--target-dir", target]))
            .exits(0);
        Outcome::of(sandbox.command().args(["engines", "box2d2", "--engine-dir", &format!("{target}/debug")]))
    };
    build_and_list("exit 127").exits(1).tells("`apt install g++ libbox2d-dev`");
    build_and_list("case $* in *-lbox2d*) exit 1 ;; esac; exec c++ \"$@\"")
        .exits(1)
        .tells("`apt install libbox2d-dev`");
    build_and_list("exec c++ \"$@\" -O0").exits(0).prints("b2GearJoint");
}

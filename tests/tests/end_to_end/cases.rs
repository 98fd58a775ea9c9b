//! Working with conformance cases: a user's own, choosing some, and looking at one.

use std::fs;

use enginebay_stubs::{Quirk, Stub};
use enginebay_tests::{Sandbox, list, number, workspace};
use serde_json::{Value, json};

fn kick(name: &str, expected: &str) -> Value {
    json!({ "name": name, "floor": true, "scene": { "bodies": [{ "name": "ball", "position": [0, 9], "circle": 0.5, "mass": 2 }] },
        "stages": [{ "seconds": 0.1 },
            { "do": [{ "impulse": { "body": "ball", "linear": [4, 0] } }, "rebuild"], "seconds": 0.5, "expect": [expected] }] })
}

fn names(report: &Value) -> Vec<&str> {
    list(&report["cases"]).iter().map(|case| case["name"].as_str().unwrap()).collect()
}

#[test]
fn the_manuals_cases_run_from_a_file() {
    let (sandbox, manual) = (Sandbox::new(), fs::read_to_string(workspace().join("docs/cases.md")).unwrap());
    let blocks: Vec<_> =
        manual.split("```jsonc").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    sandbox.write("one.json", format!("\u{feff}// mine\n{}", blocks[0]).replace('\n', "\r\n"));
    sandbox.write("list.json", format!("[{},]", blocks[1]));
    let report = sandbox.json("check box2d --cases one.json --cases list.json");
    assert_eq!(names(&report), ["static-to-dynamic", "weld-holds", "wheel-holds"]);
    assert_eq!(report["contract"]["passed"], 3);
}

#[test]
fn failures_come_first_and_passes_are_only_counted() {
    let (sandbox, mut score) = (Sandbox::new(), kick("scored", "vx ball = 7"));
    score["part"] = "accuracy".into();
    sandbox.write(
        "mine.json",
        json!([kick("right", "vx ball = 2 ± 0.01"), score, kick("mistaken", "vx ball = 3 ± 0.1")]),
    );
    let text = sandbox.run("check tiny --cases mine.json").exits(1).stdout;
    let places = ["FAILED mistaken", "3 ± 0.1", "scored", "Contract: 1 of 2 passed", "Accuracy: 0 of 1"];
    assert!(places.map(|it| text.find(it).expect(it)).is_sorted() && !text.contains("right"), "{text}");
    sandbox.run("check tiny --cases mine.json --only right,scored").exits(0);
}

#[test]
fn a_mistake_in_a_case_is_told_with_its_place() {
    let sandbox = Sandbox::new();
    for (pointer, value, words) in [
        ("/scene/bodies/0/circle", json!(-1), "[1].scene.bodies[0].circle"),
        ("/scene", json!({ "units": {} }), "always in metres"),
        (
            "/stages/1/do/0/impulse/body",
            json!("bal"),
            "[1].stages[1].do[0]: no body is called \"bal\"; did you mean `ball`?",
        ),
        ("/stages/1/do/1", json!("rebuilt"), "did you mean `rebuild`?"),
        (
            "/stages/1/do/1",
            json!({ "add": { "bodies": [{ "circel": 1 }] } }),
            "stages[1].do[1].add.bodies[0].circel",
        ),
        ("/stages/1/do/1", json!({ "body": { "body": "ball", "mass": -1 } }), "mass"),
        ("/stages/1/expect/0", json!("vx bull > 0"), "stages[1].expect[0]: no body is called \"bull\""),
        ("/stages/1/expect", json!([]), "must end in a stage with an `expect`"),
        ("/stages/0/seconds", json!(1e9), "limit of 1,000,000 ticks"),
        ("/name", json!("first"), "an earlier case has that name"),
    ] {
        let mut case = kick("second", "vx ball > 0");
        *case.pointer_mut(pointer).unwrap() = value;
        sandbox.write("mine.json", format!("[{},\n{case}]", kick("first", "vx ball > 0")));
        sandbox.run("check tiny --cases mine.json").exits(2).tells("mine.json:2:").tells(words);
    }
    sandbox.write("scene.json", json!({ "bodies": [] }));
    sandbox.run("check tiny --cases scene.json").exits(2).tells("this is a scene");
    sandbox.run("check tiny --cases absent.json").exits(2).tells("absent.json");
}

#[test]
fn only_takes_a_feature_a_part_or_both() {
    let sandbox = Sandbox::new();
    let chosen = |words| list(&sandbox.json(&format!("check tiny --only {words}"))["cases"]).to_vec();
    let (limits, of_contract) = (chosen("revolute.limit"), chosen("Contract,revolute.limit"));
    assert!(limits.iter().all(|case| list(&case["needs"]).contains(&"revolute.limit".into())));
    assert!(limits.iter().any(|case| case["name"] == "wide-limit"));
    assert!(of_contract.len() > 3 && of_contract.iter().all(|case| case["part"] == "contract"));
    assert!(chosen("accuracy").iter().all(|case| case["part"] == "accuracy"));
    sandbox.run("check tiny --only wheel.motor").exits(0).prints("lacks wheel, wheel.motor");
    sandbox.run("check tiny --only revolute.limt").exits(2).tells("did you mean `revolute.limit`?");
}

#[test]
fn a_case_that_is_written_out_measures_the_same_and_runs_as_a_scene_with_its_edits() {
    let sandbox = Sandbox::new();
    sandbox.run("check --only slot-reuse --write case.json").exits(0).prints("1 case");
    sandbox.run("check --only gravity --write case.json").exits(2).tells("--force");
    let [own, bundled] =
        ["--cases case.json", "--only slot-reuse"].map(|it| sandbox.json(&format!("check box2d {it}")));
    let readings = &own["cases"][0]["readings"];
    assert!(list(&bundled["cases"]).iter().any(|case| case["readings"] == *readings));

    let run = sandbox.json("run case.json --engine box2d --record case.replay");
    let new = list(&run["bodies"]).iter().find(|body| body["name"] == "new").unwrap();
    assert!((number(&new["velocity"][1]) - number(&readings[2]["measured"])).abs() < 1e-4, "{new}");
    sandbox.run("replay case.replay --check").exits(0);

    sandbox.run("check --only weld --write list.json").exits(0).prints("1 case");
    sandbox.run("check --only weld.spring --write list.json --force").exits(0);
    sandbox.run("run list.json").exits(2).tells("only one can be opened as a scene");
}

/// As its tumbling is forgotten it goes to the direct solver, whose push out of the floor must not drop a limb.
#[test]
fn a_ragdoll_at_rest_does_not_twitch_whatever_height_it_fell_from() {
    let sandbox = Sandbox::new();
    sandbox.run("check --only ragdoll-at-rest --write case.json").exits(0);
    let case: Value = serde_json::from_slice(&fs::read(sandbox.path().join("case.json")).unwrap()).unwrap();
    let from_higher = |step: u32| {
        let mut case = case.clone();
        case["name"] = format!("fall-{step}").into();
        case["scene"]["bodies"][1]["position"][1] = (6.0 + 0.002 * f64::from(step)).into();
        case
    };
    sandbox.write("falls.json", Value::from_iter((0..125).map(from_higher)));
    sandbox.run("check builtin --cases falls.json").exits(0).prints("125 of 125 passed");
}

#[test]
fn a_recorded_case_with_a_rebuild_still_plays() {
    let sandbox = Sandbox::new();
    fs::copy(workspace().join("tests/frozen/recordings/case.replay"), sandbox.path().join("a.replay"))
        .unwrap();
    let end = sandbox.json("replay a.replay");
    assert!((number(&end["bodies"][1]["velocity"][0]) - 2.0).abs() < 0.01, "{end}");
}

#[test]
fn a_failed_case_is_drawn_beside_a_good_engine() {
    let sandbox = Sandbox::new();
    Stub::c().quirk(Quirk::Frozen).install(&sandbox.engines(), "stub");
    sandbox
        .run("check stub --only gravity --render bad.png")
        .exits(1)
        .prints("FAILED gravity")
        .prints("Wrote bad.png");
    sandbox.run("check tiny --only gravity --render good.gif --beside box2d").exits(0).prints("frames");
    assert!(fs::read(sandbox.path().join("good.gif")).unwrap().starts_with(b"GIF89a"));
    sandbox
        .run("check tiny --only weld- --render many.png")
        .exits(2)
        .tells("one case can be shown at a time");
}

#[test]
fn a_plugin_that_leaks_its_worlds_or_keeps_its_engine_in_globals_fails() {
    for (quirk, name) in [(Quirk::Leaky, "destroy-frees"), (Quirk::OneWorld, "two-engines")] {
        let sandbox = Sandbox::new();
        Stub::c().install(&sandbox.engines(), "sound");
        Stub::c().quirk(quirk).install(&sandbox.engines(), "stub");
        let mut case = kick(name, "vx ball > 0");
        if quirk == Quirk::Leaky {
            sandbox.run("check --only destroy-frees --write case.json").exits(0);
        } else {
            (case["calls"], case["twice"]) = (json!(["second_engine"]), true.into());
            case["stages"] = json!([{ "seconds": 0.5, "expect": ["vy ball = -5 ± 0.1"] }]);
            sandbox.write("case.json", case);
        }
        sandbox.run("check sound --cases case.json").exits(0);
        sandbox.run("check stub --cases case.json").exits(1).prints(&format!("FAILED {name}"));
    }
}

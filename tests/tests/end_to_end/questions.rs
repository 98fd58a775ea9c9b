//! `test`, `--with` and `--inputs`.

use std::fs;

use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Outcome, Sandbox, list, number, workspace};
use serde_json::{Value, json};

/// A puck that moves at 2 m/s for 2 s, and is pushed up with 1 m/s² while `w` is held.
pub fn rink(expect: Value) -> Value {
    json!({
        "gravity": [0, 0], "hz": 100, "seconds": 2,
        "bodies": [
            { "name": "puck", "circle": 0.5, "mass": 1, "velocity": [2, 0] },
            { "circle": 0.5, "position": [0, -9] },
        ],
        "actions": [{ "key_held": "w", "push": { "body": "puck", "force": [0, 1] } }],
        "expect": expect,
    })
}

/// A recording of the rink.
pub fn drive(inputs: Value) -> Value {
    let engine = json!({ "name": "builtin", "version": "0.1.0", "threads": 1 });
    json!({
        "recording": 1, "host": "any", "name": "rink", "engine": engine, "ticks": 200, "hash": "0",
        "scene": [rink(Value::Null).to_string()], "inputs": inputs,
    })
}

/// It is held for a second.
pub fn key_w() -> Value {
    json!([{ "tick": 50, "kind": "key", "key": "w", "down": true }, { "tick": 150, "kind": "key", "key": "w", "down": false }])
}

fn body(report: &Value, id: usize, field: &str) -> [f64; 2] {
    [0, 1].map(|axis| number(&report["bodies"][id][field][axis]))
}

#[test]
fn a_test_shows_what_was_expected_beside_what_was_measured() {
    let sandbox = Sandbox::new();
    sandbox.write("good.json", rink(json!(["x puck > 3 within 1.6", "max tilt puck < 60"])));
    sandbox.write(
        "bad.json",
        rink(json!(["vx puck = 2", "vx puck > 30", "y puck > 1 within 5", "x puck > 0 at 9"])),
    );
    sandbox.run("test good.json --engines builtin,box2d").exits(0).prints("Met 4 of 4 expectations");
    let failed = sandbox.run("test good.json bad.json").exits(1).prints("Failed: bad.json on builtin");
    let rows: Vec<_> =
        failed.stdout.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in [
        "pass vx puck = 2 2 2 m/s",
        "FAILED vx puck > 30 > 30 2 m/s",
        "FAILED y puck > 1 within 5 <= 5 never in 2 s; `y puck` came closest with 0 m",
        "FAILED x puck > 0 at 9 > 0 nothing: the run ends at 2 s",
    ] {
        assert!(rows.iter().any(|it| it == row), "no `{row}` in {failed}");
    }
    let report = sandbox.run("test bad.json --json").exits(1).json();
    let (result, missed) = (&report["results"][0], &report["results"][0]["expectations"][1]);
    assert_eq!([&report["passed"], &result["passed"], &missed["passed"]], [false; 3]);
    assert_eq!(
        (&missed["expected"], &missed["measured"], &result["steps"]),
        (&json!("> 30"), &json!(2.0), &json!(200))
    );
}

#[test]
fn a_value_that_just_misses_its_bound_is_shown_with_all_its_digits() {
    let sandbox = Sandbox::new();
    sandbox.write("rink.json", rink(json!(["x puck >= 5 at 0", "y puck <= 0 at 0"])));
    sandbox
        .run("test rink.json --with puck.position=[4.9999995,1e-8]")
        .exits(1)
        .prints("4.9999995 m")
        .prints("1e-8 m");
}

#[test]
fn the_frozen_expectations_keep_their_meaning() {
    let sandbox = Sandbox::new();
    Outcome::of(sandbox.command().arg("test").arg(workspace().join("tests/frozen/scenes/expect.json")))
        .exits(0);
}

#[test]
fn a_scene_that_expects_nothing_or_nonsense_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.json", rink(json!([])));
    sandbox.run("test hammer empty.json").exits(2).tells("empty.json expects nothing");
    sandbox.write("typo.json", "{ \"bodies\": [{ \"name\": \"cart\", \"circle\": 1 }],\n\"expect\": [\"x cart < 1\",\n  \"x crat > 30\"] }");
    for command in ["test", "run"] {
        let told = "typo.json:3:3: expect[1]: no body is called \"crat\"; did you mean `cart`?";
        sandbox.run(&format!("{command} typo.json")).exits(2).tells(told);
    }
}

#[test]
fn counting_a_sensors_contacts_is_worth_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("rink.json", rink(json!(["begins puck = 0"])));
    assert_eq!(sandbox.run("test rink.json").exits(0).stderr, "");
    sandbox.run("test rink.json --with puck.sensor=true").exits(0).tells("expect[0]: \"puck\" is a sensor");
}

#[test]
fn a_test_never_falls_back_and_junit_tells_failures_from_errors() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Segfault, Place::Step(20)).install(&sandbox.engines(), "crash");
    sandbox.write("a&b.json", rink(json!(["mass puck = 1 at 0.1", "mass puck < 1"])));
    let outcome = sandbox.run("test a&b.json --engines builtin,crash,absent --junit out.xml --json").exits(1);
    let reasons: Vec<_> =
        list(&outcome.json()["results"]).iter().map(|it| it["failure"]["reason"].clone()).collect();
    assert_eq!(reasons, [Value::Null, json!("crashed"), json!("not_found")]);

    let text = fs::read_to_string(sandbox.path().join("out.xml")).unwrap();
    let xml = roxmltree::Document::parse(&text).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|it| xml.root_element().attribute(it).unwrap()),
        ["6", "1", "3"]
    );
    let failure = xml.descendants().find(|it| it.has_tag_name("failure")).unwrap();
    assert_eq!(failure.attribute("message"), Some("expected < 1, measured 1 kg"));
    let case = failure.parent().unwrap();
    assert_eq!(
        ["classname", "name"].map(|it| case.attribute(it).unwrap()),
        ["a&b.json on builtin", "mass puck < 1"]
    );
}

#[test]
fn an_engine_that_reports_no_contacts_cannot_pass_by_that() {
    let sandbox = Sandbox::new();
    sandbox.write("rink.json", rink(json!(["max contact_force puck < 1"])));
    sandbox.run("test rink.json").exits(0);
    sandbox.run("test rink.json --engines tiny").exits(1).tells("tiny lacks");
}

#[test]
fn with_changes_a_value_wherever_a_scene_is_read_and_leaves_the_file_alone() {
    let sandbox = Sandbox::new();
    let text = rink(json!(["x puck > 5"])).to_string();
    let path = sandbox.write("rink.json", &text);
    let report =
        sandbox.json("run rink.json --with puck.velocity=[3,1] --with scene.hz=50 --record faster.replay");
    assert_eq!((body(&report, 0, "velocity"), &report["steps"]), ([3.0, 1.0], &json!(100)));
    assert_eq!(sandbox.json("replay faster.replay")["matches"], true);
    sandbox
        .run("replay faster.replay --with puck.velocity.x=1")
        .exits(0)
        .prints("With the changed values, it differs");
    sandbox.run("test rink.json").exits(1);
    sandbox.run("test rink.json --with puck.velocity.x=3").exits(0);
    assert_eq!(sandbox.json("bench rink.json --quick --with scene.hz=10")["scenes"][0]["steps"], 20);
    assert_eq!(sandbox.json("compare rink.json --engines builtin,tiny --with scene.hz=10")["steps"], 20);
    assert_eq!(sandbox.json("render rink.json -o out.png --size 16x16 --with scene.hz=10")["steps"], 20);
    assert_eq!(fs::read_to_string(path).unwrap(), text);

    for command in
        ["", "run", "test", "bench", "compare", "render -o out.png", "sweep --vary scene.hz=9 --measure time"]
    {
        sandbox
            .run(&format!("{command} rink.json --with puck.restitusion=1"))
            .exits(2)
            .tells("did you mean `restitution`?");
    }
    sandbox.run("run rink.json --with pcuk.mass=1").exits(2).tells("did you mean \"puck\"?");
    sandbox.run("run rink.json --with puck.circle=-1").exits(2).tells("with puck.circle=-1");
    sandbox.run("run rink.json --with puck.circle").exits(2).tells("PATH=VALUE");
}

#[test]
fn with_reaches_the_entries_of_included_files() {
    let sandbox = Sandbox::new();
    sandbox.write("rink.json", rink(Value::Null));
    sandbox.write("level.json", json!({ "include": ["rink.json"], "expect": ["vx puck = 7"] }));
    sandbox.run("test level.json").exits(1);
    sandbox.run("test level.json --with puck.velocity.x=7 --with scene.hz=10").exits(0);
    sandbox.run("run level.json --with puck.velocty=1").exits(2).tells("rink.json: puck.velocty");
}

#[test]
fn inputs_play_at_the_same_times_at_any_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("rink.json", rink(json!(["vy puck = 1 ± 0.001"])));
    sandbox.write("drive.replay", drive(key_w()));
    let played = sandbox.json("run rink.json --inputs drive.replay --record again.replay");
    assert_eq!(played["hash"], sandbox.json("run drive.replay")["hash"]);
    assert_eq!(sandbox.json("replay again.replay")["matches"], true);
    for scene in ["rink.json --inputs drive.replay", "drive.replay"] {
        let report = sandbox.json(&format!("run {scene} --with scene.hz=400 --with puck.mass=2"));
        assert!((body(&report, 0, "position")[1] - 0.5).abs() < 0.01 && report["steps"] == 800, "{report}");
    }
    sandbox.run("test rink.json").exits(1);
    sandbox.run("test rink.json --inputs drive.replay --engines builtin,rapier").exits(0);
    let compared = sandbox.json("compare rink.json --inputs drive.replay --engines builtin,tiny");
    assert_eq!(compared["results"][0]["hash"], played["hash"]);
    let pictures = ["", "--inputs drive.replay"].map(|inputs| {
        sandbox.json(&format!(
            "render rink.json -o out.png --view 0,-2,8,2 --size 64x32 --hide labels {inputs}"
        ));
        fs::read(sandbox.path().join("out.png")).unwrap()
    });
    assert_ne!(pictures[0], pictures[1]);

    sandbox
        .run("run rink.json --inputs drive.replay --with scene.seconds=1")
        .exits(0)
        .tells("--seconds 2 plays them all");
    sandbox.run("run hammer --inputs drive.replay").exits(0).tells("no key that this scene listens to");
    sandbox.run("run rink.json --inputs rink.json").exits(2).tells("it is a scene, and no recording");
    sandbox
        .run("run rink.json --inputs drive.replay --record drive.replay")
        .exits(2)
        .tells("is read by this command");
}

#[test]
fn the_hand_finds_its_body_in_a_changed_scene_and_tuning_is_left_out() {
    let sandbox = Sandbox::new();
    let throw = |body, vy| json!({ "tick": 10, "kind": "throw", "body": body, "velocity": [0, vy] });
    sandbox.write(
        "drive.replay",
        drive(json!([throw(0, 3), throw(1, -4), { "tick": 20, "kind": "gravity", "gravity": [9, 0] }])),
    );
    let mut scene = rink(Value::Null);
    scene["bodies"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "name": "new", "box": [1, 2], "position": [-9, 0] }));
    sandbox.write("rink.json", &scene);
    let outcome =
        sandbox.run("run rink.json --inputs drive.replay --json").exits(0).tells("only its keys and hand");
    assert_eq!(
        [0, 1, 2].map(|id| body(&outcome.json(), id, "velocity")),
        [[0.0, 0.0], [0.0, 3.0], [0.0, -4.0]]
    );

    let new = json!({ "tick": 5, "kind": "spawn", "body": 2, "joint": 0, "entry": scene["bodies"][0] });
    sandbox.write("added.replay", drive(json!([new, throw(2, 6)])));
    let report = sandbox.json("run rink.json --inputs added.replay");
    assert_eq!((list(&report["bodies"]).len(), body(&report, 0, "velocity")), (3, [0.0, 6.0]));

    sandbox.write("other.json", json!({ "gravity": [0, 0], "bodies": [scene["bodies"][0]] }));
    let outcome = sandbox
        .run("run other.json --inputs drive.replay --json")
        .exits(0)
        .tells("does not have: puck, body 1");
    assert_eq!(body(&outcome.json(), 0, "velocity"), [0.0, 0.0]);
}

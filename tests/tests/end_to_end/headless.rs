//! What the commands without a window have in common: recordings in place of scenes, engines' names, and what
//! falls back.

use std::fs;

use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Sandbox, list, workspace};
use serde_json::{Value, json};

use crate::live::BALL;

fn read(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path().join(name)).unwrap()).unwrap()
}

/// A recording of a scene on the built-in engine, whose hashes are not those of any run.
fn recording(scene: &Value, ticks: u64, inputs: Value) -> Value {
    let engine = json!({ "name": "builtin", "version": "0.1.0", "threads": 1 });
    json!({ "recording": 1, "host": "", "name": "test", "engine": engine, "ticks": ticks, "hash": "0",
        "scene": [scene.to_string()], "inputs": inputs })
}

#[test]
fn every_command_takes_a_recording_and_gives_it_the_same_inputs() {
    let sandbox = Sandbox::new();
    fs::copy(workspace().join("tests/frozen/recordings/version-1.replay"), sandbox.path().join("a.replay"))
        .unwrap();
    let (own, replayed) = (sandbox.json("run a.replay"), sandbox.json("replay a.replay"));
    assert_eq!(
        [&own["hash"], &own["engine"], &own["steps"]],
        [&replayed["hash"], &json!("box2d:substeps=6"), &json!(270)]
    );
    let drawn = sandbox.json("render a.replay -o a.png --size 64x64");
    assert_eq!([&drawn["engines"], &drawn["steps"]], [&json!(["box2d:substeps=6"]), &json!(270)]);

    let compared = sandbox.json("compare a.replay --engines builtin,box2d --threads 1");
    let measured = sandbox.json("bench a.replay --engines builtin,box2d --repeats 1");
    for (place, engine) in ["builtin", "box2d"].into_iter().enumerate() {
        let hash = |command| {
            sandbox.json(&format!("{command} a.replay --engine {engine} --threads 1"))["hash"].take()
        };
        let others = [&compared["results"][place]["hash"], &measured["scenes"][0]["results"][place]["hash"]];
        assert_eq!([&hash("run"), others[0], others[1]], [&hash("replay"); 3], "{engine}");
    }
    assert_eq!(sandbox.json("run a.replay --steps 300 --swap 280:rapier")["engine"], "rapier");
}

#[test]
fn seconds_follow_a_recordings_changes_of_rate() {
    let sandbox = Sandbox::new();
    let scene = json!({ "hz": 100, "bodies": [{ "circle": 1 }] });
    sandbox.write("a.replay", recording(&scene, 120, json!([{ "tick": 100, "kind": "rate", "hz": 10 }])));
    assert_eq!(sandbox.json("run a.replay --seconds 2")["steps"], 110);
    assert_eq!(sandbox.json("render a.replay -o a.gif --fps 10 --size 32x32")["frames"], 31);
}

#[test]
fn a_run_is_recorded_with_its_swaps_and_fallbacks() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Error, Place::Step(3)).install(&sandbox.engines(), "late");
    let run = sandbox
        .json("run stairs --steps 250 --swap 50:box2d --swap 90:absent --swap 130:late --record a.replay");
    let replayed = sandbox.json("replay a.replay --check");
    assert_eq!([&replayed["hash"], &replayed["same_setup"]], [&run["hash"], &json!(true)]);
    assert_eq!(replayed["recorded"]["engines"], json!(["builtin", "box2d", "late", "builtin"]));
    assert_eq!(list(&read(&sandbox, "a.replay")["checks"]).len(), 2);
    sandbox.run("run a.replay --record a.replay").exits(2).tells("is read by this command");
}

#[test]
fn an_input_that_an_engine_cannot_take_falls_back_and_that_replays() {
    let sandbox = Sandbox::new();
    let spawn = json!([{ "tick": 5, "kind": "spawn", "body": 1, "joint": 0, "entry": { "ragdoll": {}, "position": [9, 0] } }]);
    sandbox.write("a.replay", recording(&json!({ "bodies": [{ "circle": 1 }] }), 20, spawn));
    for (swap, finisher) in [("", "builtin"), ("--swap 5:box2d", "box2d")] {
        let run = sandbox.json(&format!("run a.replay --engine tiny {swap} --record b.replay"));
        assert_eq!([&run["engine"], &run["failures"][0]["reason"]], [finisher, "unsupported"]);
        let replayed = sandbox.json("replay b.replay --check");
        assert_eq!([&replayed["hash"], &replayed["failures"]], [&run["hash"], &run["failures"]]);
    }
}

#[test]
fn a_failure_that_ends_the_run_leaves_what_was_recorded_written() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Error, Place::Step(4)).install(&sandbox.engines(), "late");
    sandbox.write("ball.json", BALL);
    let outcome =
        sandbox.run("run ball.json --engine late --no-fallback --record a.replay --trace a.csv --json");
    let report = outcome.exits(1).tells("error: late failed at step 4").json();
    let [failure] = list(&report["failures"]) else { panic!("{report}") };
    let (recording, steps) = (read(&sandbox, "a.replay"), 3);
    assert_eq!([&recording["ticks"], &recording["failure"]], [&json!(steps), &failure["reason"]]);
    assert_eq!(fs::read_to_string(sandbox.path().join("a.csv")).unwrap().lines().count(), steps + 2);
    sandbox.run("replay a.replay --no-fallback").exits(1).prints("It fails where the recording does");
    sandbox.run("replay a.replay --check").exits(0);
}

#[test]
fn the_builtin_engines_limit_ends_each_command_with_its_message() {
    let sandbox = Sandbox::new();
    // 4,600 bodies in one place make more than ten million pairs.
    let emitters = json!([{ "name": "drop", "cap": 4600, "body": { "circle": 0.5 } }]);
    let actions = json!([{ "at": 0.5, "spawn": { "emitter": "drop", "count": 4600 } }]);
    sandbox.write("crowd.json", json!({ "emitters": emitters, "actions": actions }));
    let message = "builtin failed at step 61: more than 10,000,000 pairs";
    let report = sandbox.run("run crowd.json --record a.replay --json").exits(1).tells(message).json();
    assert_eq!((list(&report["failures"]).len(), &read(&sandbox, "a.replay")["ticks"]), (1, &json!(60)));
    for command in ["replay a.replay", "render crowd.json -o a.png --size 32x32", "bench crowd.json --quick"]
    {
        sandbox.run(command).exits(1).tells(message);
    }
}

#[test]
fn nothing_that_gives_a_verdict_falls_back() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Error, Place::Step(1)).install(&sandbox.engines(), "broken");
    sandbox.write("ball.json", BALL);
    sandbox.json("run ball.json --steps 30 --record a.replay");
    sandbox.json("replay a.replay --check");
    for engine in ["bultin", "broken"] {
        for command in [
            "replay a.replay --check --engine",
            "check --only free-fall",
            "compare ball.json --engines builtin --engines",
            "bench ball.json --engines",
        ] {
            let outcome = sandbox.run(&format!("{command} {engine}")).exits(1);
            assert!(!outcome.stderr.contains("goes on") && !outcome.stdout.contains("exactly"), "{outcome}");
        }
        // The fallback is the recorded engine, and would come to the recorded state.
        let unchecked = sandbox.json(&format!("replay a.replay --engine {engine}"));
        assert_eq!([&unchecked["engine"], &unchecked["matches"]], [&json!("builtin"), &Value::Null]);
        sandbox.run(&format!("replay a.replay --engine {engine}")).exits(0).prints("not compared");
        assert_eq!(sandbox.json(&format!("run ball.json --engine {engine}"))["engine"], "builtin");
    }
    // Nor when it is the recording that names an engine which is not there.
    let mut foreign = read(&sandbox, "a.replay");
    foreign["engine"]["name"] = json!("theirs");
    sandbox.write("b.replay", foreign);
    sandbox.run("replay b.replay --check").exits(1).tells("no engine of that name");
}

#[test]
fn an_engines_name_is_found_in_any_case_and_a_typo_gets_the_nearest() {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "MyEngine");
    for (asked, label) in [
        ("Box2D:substeps=2", "box2d:substeps=2"),
        ("BUILTIN", "builtin"),
        ("Tiny-C", "tiny_c"),
        ("myengine", "MyEngine"),
    ] {
        let report =
            sandbox.json(&format!("run hammer --steps 1 --allow-missing --no-fallback --engine {asked}"));
        assert_eq!(report["engine"], label);
    }
    sandbox.run("pin Builtin").exits(2).tells("part of the program");
    for command in ["run hammer --no-fallback --engine", "bench hammer --engines", "engines", "check", "pin"]
    {
        for (typo, meant) in [("raiper", "rapier"), ("biultin", "builtin")] {
            sandbox.run(&format!("{command} {typo}")).exits(1).tells(&format!("did you mean `{meant}`?"));
        }
    }
    assert!(!sandbox.run("engines zzzzzz").exits(1).stderr.contains("did you mean"));
}

#[test]
fn a_state_is_saved_without_the_bodies_that_have_left_a_scenes_range() {
    let sandbox = Sandbox::new();
    let far = |name: &str, y: i32| json!({ "name": name, "circle": 0.5, "position": [9.9e6, y], "velocity": [1e5, 0] });
    let kept = json!({ "name": "kept", "circle": 0.5 });
    let drops = json!([{ "name": "drop", "rate": 0.1, "body": { "circle": 1, "position": [-9.9e6, 0], "velocity": [-1e5, 0] } }]);
    let chunks = json!({ "size": 1e5, "radius": 1e6, "focus": "lost" });
    for (rest, names) in [
        (
            json!({ "joints": [{ "kind": "distance", "a": "lost", "b": "too", "anchor_a": [0, 0] }] }),
            "lost, too.",
        ),
        (
            json!({ "actions": [{ "key": "a", "remove": ["lost", "kept"] }], "emitters": drops }),
            "lost, too, drop.",
        ),
        (json!({ "chunks": chunks }), "lost, too."),
    ] {
        let mut scene = json!({ "hz": 10, "gravity": [0, 0], "units": {}, "bodies": [far("lost", 0), far("too", 9), kept] });
        scene.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        sandbox.write("a.replay", recording(&scene, 30, json!([])));
        sandbox
            .run("replay a.replay --save state.json --force")
            .exits(0)
            .tells("warning: Left out")
            .tells(names);
        let bodies = sandbox.json("run state.json --steps 0")["bodies"].take();
        assert_eq!(Vec::from_iter(list(&bodies).iter().map(|body| &body["name"])), ["kept"]);
    }

    sandbox.write(
        "fall.replay",
        recording(&json!({ "hz": 60, "bodies": [{ "circle": 0.5 }] }), 90_000, json!([])),
    );
    sandbox.run("replay fall.replay --save fall.json").exits(0).tells("body 0");
    assert_eq!(sandbox.json("run fall.json")["bodies"], json!([]));
}

//! Recordings: made behind the window, and run again by `replay` and behind the window.

use std::fs;

use enginebay_api::{Flag, Motor, Reason, Vec2};
use enginebay_lab::Document;
use enginebay_lab::Input;
use enginebay_lab::live::{EngineState, Prefab, Request, RunState, SaveKind, SaveOutcome};
use enginebay_scene::Existing;
use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Outcome, Sandbox, workspace};
use enginebay_world::{Bounds, Drag, JointSerial, Key, Property, Serial};
use serde_json::{Value, json};

use crate::live::{BALL, Bay, scene};
use crate::side_by_side::{HEAP, spawn};

/// It listens to a key, has chunks that follow the view, and uses up serial numbers as it goes.
const YARD: &str = r#"{ "name": "Yard", // A comment, which the recording keeps.
  "chunks": { "size": 8, "radius": 16 }, "fluids": [{ "density": 0.01 }],
  "bodies": [{ "kind": "static", "position": [0, -1], "box": [400, 2] },
    { "name": "car", "car": {}, "position": [-6, 1] },
    { "name": "crate", "box": [1, 1], "position": [0, 0.5], "stack": { "count": 3 } },
    { "name": "far", "circle": 0.5, "position": [100, 5] }],
  "emitters": [{ "rate": 4, "lifetime": 1, "body": { "circle": 0.1, "position": [9, 3] } }],
  "actions": [{ "key_held": "up", "push": { "body": "crate.2", "force": [0, 15] } }] }"#;

pub fn record(bay: &Bay, place: usize) -> Value {
    assert_eq!(bay.save(SaveKind::Recording, place, "run.replay", Existing::Replace), SaveOutcome::Written);
    serde_json::from_slice(&fs::read(bay.sandbox.path().join("run.replay")).unwrap()).unwrap()
}

pub fn kinds(recording: &Value) -> Vec<&str> {
    let mut kinds: Vec<_> =
        recording["inputs"].as_array().unwrap().iter().flat_map(|it| it["kind"].as_str()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

const EVERY_KIND: [&str; 14] = [
    "delete", "drag", "focus", "grab", "gravity", "key", "motor", "rate", "release", "set", "spawn",
    "spring", "swap", "throw",
];

/// A run with every kind of input.
fn eventful() -> Bay {
    let bay = Bay::showing(scene(YARD), "", &[]);
    bay.at_start(1);
    let (up, joints) = (Key::named("up").unwrap(), vec![JointSerial(0), JointSerial(1)]);
    let set = |property| Input::Set { body: Serial(4), linked: false, to: property }.into();
    let view = Bounds { min: Vec2::new(90.0, -5.0), max: Vec2::new(110.0, 10.0) };
    let stages = [
        vec![Input::Key { key: up, down: true }.into(), spawn(Prefab::Ragdoll, 4.0)],
        vec![
            Input::Key { key: up, down: false }.into(),
            Input::Grab { body: Serial(5), anchor: Vec2::new(0.1, 0.3), target: Vec2::Y }.into(),
        ],
        vec![
            Input::Drag { target: Vec2::new(1.0, 1.0) }.into(),
            Input::Drag { target: Vec2::new(1.0 / 3.0, 5.0) }.into(),
            Input::Rate { hz: 100.0 }.into(),
        ],
        vec![
            Input::Release.into(),
            Input::Gravity { gravity: Vec2::new(0.1, -7.0) }.into(),
            set(Property::Friction(0.2)),
            set(Property::Mass(3.3)),
        ],
        vec![
            set(Property::Restitution(0.5)),
            set(Property::LinearDamping(0.1)),
            set(Property::AngularDamping(0.2)),
        ],
        vec![
            set(Property::GravityScale(0.9)),
            set(Property::Drag(Drag { k: 0.3, point: Some(Vec2::X), ..Drag::BLUNT })),
        ],
        vec![Input::motor(joints.clone(), Motor { enabled: Flag::ON, speed: -3.0, max_force: 9.0 }).into()],
        vec![
            Input::Spring { joints: joints.into_iter().collect(), hz: Some(3.0), damping: 0.5 }.into(),
            Input::Throw { body: Serial(4), velocity: Vec2::new(2.0, 6.0) }.into(),
        ],
        vec![
            Input::Delete { body: Serial(6), linked: false }.into(),
            Request::Look { view, cells: true, contacts: true, blows: true },
        ],
    ];
    for (index, inputs) in stages.into_iter().enumerate() {
        bay.send(inputs);
        bay.steps(30);
        if index == 2 {
            bay.pick("box2d:substeps=6");
            bay.running_on("box2d:substeps=6");
        }
    }
    bay.send([spawn(Prefab::Capsule, 101.0)]);
    bay
}

#[test]
fn every_kind_of_input_replays_to_the_same_hash_and_runs_on_another_engine() {
    let bay = eventful();
    let recording = record(&bay, 0);
    assert_eq!(kinds(&recording), EVERY_KIND);
    let same = bay.sandbox.json("replay run.replay --check");
    assert_eq!(
        [&same["hash"], &same["steps"], &same["engine"]],
        [&recording["hash"], &json!(270), &json!("box2d:substeps=6")]
    );
    assert_eq!(
        [&same["matches"], &same["same_setup"], &same["failures"]],
        [&json!(true), &json!(true), &json!([])]
    );
    bay.sandbox
        .run("replay run.replay")
        .exits(0)
        .prints("Yard on box2d")
        .prints("exactly the recorded state");

    let other = bay.sandbox.json("replay run.replay --engine rapier");
    assert_eq!(
        [&other["matches"], &other["same_setup"], &other["differs_by"]],
        [&json!(false), &json!(false), &json!(120)]
    );
    assert_eq!(other["bodies"].as_array().unwrap().len(), same["bodies"].as_array().unwrap().len());
    bay.sandbox.run("replay run.replay --set substeps=2 --check").exits(1).prints("made with builtin");

    // Behind the window it plays to its end, and can be scrubbed and played again.
    let shown = Bay::showing(
        Document::read(bay.sandbox.path().join("run.replay"), &<_>::default()).unwrap(),
        "",
        &[],
    );
    let ends = |it: &enginebay_lab::live::Status| {
        it.messages.iter().filter(|it| it.text.contains("exactly the recorded")).count()
    };
    shown.send([Request::Seek(u64::MAX)]);
    assert!(shown.until("the end", |it| ends(it) == 1 && it.timeline.tick == 270).paused);
    shown.send([Request::Seek(50), Request::TimeScale(16.0), Request::Pause(false)]);
    assert_eq!(
        shown.until("the end again", |it| ends(it) == 2 && it.timeline.tick == 270).runs[0].label,
        "box2d:substeps=6"
    );
}

#[test]
fn each_run_replays_after_a_rewind_also_onto_another_engine() {
    let bay = Bay::showing(scene(HEAP), "box2d,rapier", &[]);
    bay.at_start(2);
    bay.steps(130);
    bay.pick("builtin");
    bay.running_on("builtin");
    bay.steps(20);
    bay.send([Request::Seek(125)]);
    assert_eq!(bay.settled().runs[0].label, "box2d", "which made that tick");
    assert_eq!(record(&bay, 0)["ticks"], 125);
    assert_eq!(bay.sandbox.json("replay run.replay --check")["engine"], "box2d");

    bay.send([spawn(Prefab::Car, 5.0)]);
    bay.steps(40);
    for (place, engines) in [(0, json!(["box2d", "builtin"])), (1, json!(["rapier"]))] {
        record(&bay, place);
        assert_eq!(bay.sandbox.json("replay run.replay --check")["recorded"]["engines"], engines);
    }
}

#[test]
fn whatever_a_user_does_in_whatever_order_each_run_replays() {
    let crash = || Stub::c().fault(Fault::Error, Place::Step(25));
    for seed in 0..3 {
        let (bay, mut random) =
            (Bay::showing(scene(YARD), "", &[("crash", crash())]), fastrand::Rng::with_seed(seed));
        bay.at_start(1);
        let mut done = Vec::new();
        for _ in 0..60 {
            let now = bay.steps(random.usize(..2) * random.usize(..25));
            let (run, body) = (now.runs[random.usize(..now.runs.len())].id, Serial(random.u64(1..20)));
            let point = Vec2::new(random.f32() * 20.0 - 10.0, random.f32() * 6.0);
            let spec =
                ["builtin", "builtin:substeps=2", "box2d", "crash"][random.usize(..4)].parse().unwrap();
            let input = match random.u8(..20) {
                0..3 => Request::Seek(random.u64(..=now.timeline.tick)),
                3 => Request::StepBack,
                4..7 => Request::Replace { run, spec },
                7 => Request::Add(spec),
                8 => Request::Remove(run),
                9 => Input::Grab { body, anchor: Vec2::ZERO, target: point }.into(),
                10 | 11 => Input::Drag { target: point }.into(),
                12 => spawn(Prefab::ALL[random.usize(..Prefab::ALL.len())], point.x),
                13 => Input::Delete { body, linked: random.bool() }.into(),
                14 => Input::Key { key: Key::named("up").unwrap(), down: random.bool() }.into(),
                15 => Input::Set { body, linked: true, to: Property::Friction(random.f32()) }.into(),
                16 => Request::Look {
                    view: Bounds { min: point * 9.0, max: point * 9.0 },
                    cells: true,
                    contacts: random.bool(),
                    blows: true,
                },
                17 => Request::DropFuture,
                18 => Input::Throw { body, velocity: point }.into(),
                _ => [Request::Rerun, Input::Release.into()][random.usize(..2)].clone(),
            };
            done.push((now.timeline.tick, input.clone()));
            bay.send([input]);
            bay.until("the engine", |it| it.engines.iter().all(|row| row.state != EngineState::Loading));
        }
        bay.settled();
        let end = bay.until("every run", |it| it.runs.iter().all(|run| run.state != RunState::Loading));
        for place in 0..end.runs.len() {
            let recording = record(&bay, place);
            let replayed = bay.sandbox.run("replay run.replay --json").json();
            assert_eq!(
                replayed["matches"], true,
                "seed {seed}, run {place}: {done:?}\n{}",
                recording["inputs"]
            );
        }
    }
}

#[test]
fn a_crash_is_recorded_and_happens_again_until_the_engine_is_mended() {
    let crash = || Stub::c().fault(Fault::Segfault, Place::Step(20));
    for (engines, status, mended_words) in [("mine", 0, "did not fail at step 20"), ("mine,builtin", 1, "")] {
        let bay = Bay::showing(scene(BALL), "", &[("mine", crash())]);
        bay.at_start(1);
        bay.pick("mine");
        bay.running_on("mine");
        if engines.contains(',') {
            bay.send([Request::Add("builtin".parse().unwrap())]);
            bay.at_start(2);
        }
        let end = bay.steps(30);
        let has_stopped =
            matches!(&end.runs[0].state, RunState::Failed(it) if it.failure.reason == Reason::Crashed);
        assert_eq!(
            (has_stopped, &*end.runs[0].label),
            if status == 1 { (true, "mine") } else { (false, "builtin") }
        );
        record(&bay, 0);

        let flag = if status == 1 { "--no-fallback" } else { "" };
        let again = bay.sandbox.run(&format!("replay run.replay --json {flag}")).exits(status).json();
        assert_eq!([&again["failures"][0]["step"], &again["matches"]], [&json!(20), &json!(true)], "{again}");
        let Bay { live, sandbox } = bay;
        drop(live);
        Stub::c().install(&sandbox.engines(), "mine");
        let mended = sandbox.run("replay run.replay --json --check").exits(0).tells(mended_words).json();
        assert_eq!(mended["failures"], json!([]));
    }
}

fn frozen() -> Value {
    serde_json::from_slice(&fs::read(workspace().join("tests/frozen/recordings/version-1.replay")).unwrap())
        .unwrap()
}

fn replay_edited(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) -> Outcome {
    let mut recording = frozen();
    edit(&mut recording);
    sandbox.write("edited.replay", format!("{recording:#}"));
    sandbox.run("replay edited.replay --no-fallback")
}

/// The file is never made anew. Engines may change, so its hash may not hold, but all that it asks for must be done.
#[test]
fn the_first_version_of_the_format_still_opens() {
    assert_eq!(kinds(&frozen()), EVERY_KIND);
    let path = workspace().join("tests/frozen/recordings/version-1.replay");
    let end = Outcome::of(Sandbox::new().command().arg("replay").arg(path).arg("--json")).exits(0).json();
    assert_eq!(
        [&end["steps"], &end["engine"], &end["failures"]],
        [&json!(270), &json!("box2d:substeps=6"), &json!([])]
    );
    assert!(!end["notices"].to_string().contains("refused"), "{}", end["notices"]);
    let body = |name: &str| {
        end["bodies"]
            .as_array()
            .unwrap()
            .iter()
            .find(|body| body["name"].as_str().is_some_and(|it| it.starts_with(name)))
    };
    assert!(body("crate.2").is_none() && body("ragdoll").is_some() && body("capsule").is_some());
    assert!(body("far").unwrap()["position"][1].as_f64().unwrap() < 4.9, "the view has thawed it");
}

#[test]
fn a_recording_cannot_have_a_plugin_loaded_by_its_path() {
    let sandbox = Sandbox::new();
    // Loading it would crash, and so show.
    let planted = Stub::c().fault(Fault::Segfault, Place::Loading).install(sandbox.path(), "planted");
    let file = planted.file_name().unwrap().to_str().unwrap();
    for name in [planted.to_str().unwrap(), &format!("./{file}"), &format!("..\\{file}")] {
        replay_edited(&sandbox, |it| it["engine"]["name"] = json!(name)).exits(2).tells("no path");
    }
    for name in [file, "planted"] {
        replay_edited(&sandbox, |it| it["engine"]["name"] = json!(name))
            .exits(1)
            .tells("no engine of that name");
    }
    let swap =
        json!([{ "tick": 3, "kind": "swap", "engine": { "name": file, "version": "", "threads": 1 } }]);
    replay_edited(&sandbox, |it| it["inputs"] = swap).exits(1).tells("no engine of that name");
}

#[test]
fn a_damaged_recording_is_refused_with_the_place() {
    let sandbox = Sandbox::new();
    let input = |tick: u64, gravity: f64| json!({ "tick": tick, "kind": "gravity", "gravity": [0, gravity] });
    for (key, value, words) in [
        ("recording", json!(2), "update Engine Bay"),
        ("hash", json!("xyz"), "hexadecimal"),
        ("inputs", json!([{ "tick": 1, "kind": "teleport" }]), "teleport"),
        ("inputs", json!([input(5, 1.0), input(4, 1.0)]), "inputs[1], at tick 4"),
        ("inputs", json!([input(271, 1.0)]), "after the last"),
        ("inputs", json!([input(1, 1e300)]), "finite"),
        ("scene", json!(["{", "\"bodys\": [] }"]), "the scene in edited.replay:2:"),
    ] {
        replay_edited(&sandbox, |it| it[key] = value).exits(2).tells("edited.replay").tells(words);
    }
    let whole = fs::read_to_string(workspace().join("tests/frozen/recordings/version-1.replay")).unwrap();
    sandbox.write("cut.replay", &whole[..whole.len() / 2]);
    sandbox.run("replay cut.replay").exits(2).tells("cut off");
    sandbox.write("windows.replay", format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    sandbox.run("replay windows.replay --steps 1").exits(0).prints("stops short");
    sandbox.write("scene.json", BALL);
    sandbox.run("replay scene.json").exits(2).tells("enginebay run");
}

#[test]
fn replay_saves_a_state_and_a_trace_but_replaces_no_scene_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("run.replay", frozen());
    let stopped = sandbox
        .json("replay run.replay --steps 40 --save state.json --trace car.csv --trace-body car.chassis");
    assert_eq!(fs::read_to_string(sandbox.path().join("car.csv")).unwrap().lines().count(), 42);
    // A saved state has 0 for a speed of less than a millionth, and all else as it was.
    let mut expected = stopped["bodies"][4].clone();
    let speeds = expected["velocity"].as_array_mut().unwrap().iter_mut();
    speeds.filter(|speed| speed.as_f64().unwrap().abs() < 1e-6).for_each(|speed| *speed = 0.0.into());
    assert_eq!(sandbox.json("run state.json --steps 0")["bodies"][4], expected);
    sandbox.run("replay run.replay --steps 1 --save state.json").exits(2).tells("--force");
    sandbox.run("replay run.replay --steps 1 --save run.replay --force").exits(2);
    sandbox.run("replay run.replay --steps 1 --save state.json --force").exits(0);
}

/// Figures of the output that follow from a frozen recording's inputs, whatever the engine's arithmetic.
const OUTCOMES: [(&str, &[(&str, f64)]); 5] = [
    (
        "mechanisms",
        &[
            ("/bodies/1/velocity/0", 2.0),
            ("/bodies/3/spin", -30.0),
            ("/bodies/4/position/0", 9.0),
            ("/bodies/4/angle", 57.296),
        ],
    ),
    (
        "case-edits",
        &[
            ("/bodies/1/velocity/1", -16.8),
            ("/bodies/2/velocity/0", 2.0),
            ("/bodies/2/velocity/1", 1.0),
            ("/bodies/2/spin", 43.109),
            ("/bodies/3/velocity/0", 1.0),
            ("/bodies/5/spin", -30.0),
            ("/bodies/7/position/0", 21.0),
            ("/bodies/7/angle", 30.0),
            ("/bodies/8/position/1", 1.0),
        ],
    ),
    (
        "fields",
        &[
            ("/bodies/2/position/1", 0.5),
            ("/bodies/2/counters/health", 7.0),
            ("/bodies/3/velocity/0", 2.0),
            ("/bodies/3/velocity/1", 1.0),
            ("/bodies/3/spin", 57.296),
            ("/bodies/3/data/team", 1.0),
            ("/bodies/4/position/1", 0.5),
            ("/bodies/5/position/1", 11.0),
            ("/bodies/6/position/0", 25.0),
            ("/bodies/8/spin", -57.296),
            ("/pools/spawned", 4.0),
        ],
    ),
    ("swaps", &[("/steps", 360.0), ("/bodies/1/position/1", 3.0), ("/bodies/2/position/1", 0.5)]),
    ("failure", &[("/recorded/steps", 4.0), ("/bodies/1/position/0", 4.0)]),
];

#[test]
fn later_inputs_and_fields_keep_their_meaning() {
    let sandbox = Sandbox::new();
    // Two of them were made with an engine of this name, which has been mended since.
    Stub::c().install(&sandbox.engines(), "failing");
    for (name, figures) in OUTCOMES {
        let path = workspace().join(format!("tests/frozen/recordings/{name}.replay"));
        let end = Outcome::of(sandbox.command().arg("replay").arg(path).arg("--json")).exits(0).json();
        assert_eq!(end["failures"], json!([]), "{name}");
        assert!(!end["notices"].to_string().contains("refused"), "{name}: {}", end["notices"]);
        for (field, expected) in figures {
            let found = end.pointer(field).and_then(Value::as_f64).unwrap();
            assert!((found - expected).abs() < 0.05, "{field} of {name} is {found}");
        }
    }
}

#[test]
fn the_frozen_recordings_hold_every_kind_of_input() {
    // The complaint quotes the unknown kind, and then each known one.
    let complaint = serde_json::from_value::<Input>(json!({ "kind": "?" })).unwrap_err().to_string();
    let mut unused: Vec<_> = complaint.split('`').skip(3).step_by(2).collect();
    assert!(unused.len() > EVERY_KIND.len(), "{complaint}");
    for entry in fs::read_dir(workspace().join("tests/frozen/recordings")).unwrap() {
        let recording = serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        let held = kinds(&recording);
        unused.retain(|kind| !held.contains(kind));
    }
    assert!(unused.is_empty(), "add a recording to tests/frozen/recordings that holds {unused:?}");
}

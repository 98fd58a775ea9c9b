//! Characters, on every engine that has all that they need.
//!
//! The cases in `characters/` are small scenes with expectations. Each runs at 60 and 120 Hz, with a capsule, a box and a
//! circle as its hero. Many are what users report of other character controllers: catching on seams, sticking to walls
//! and ceilings, jitter, sinking into lifts, climbing corners, and ground that is found on a wall.

mod mounts;
mod pebbles;

use enginebay_tests::{Outcome, Sandbox, list, number, workspace};
use serde_json::{Value, json};

const CASES: [&str; 3] = [
    include_str!("characters/walking.json"),
    include_str!("characters/jumping.json"),
    include_str!("characters/riding.json"),
];

/// Each is 0.8 m wide, with its origin at its feet.
fn outlines() -> [(&'static str, Value); 3] {
    [
        ("capsule", json!({ "capsule": [0.8, 0.4], "rotation": 90, "offset": [0, 0.8] })),
        ("box", json!({ "box": [0.8, 1.6], "offset": [0, 0.8] })),
        ("circle", json!({ "circle": 0.4, "offset": [0, 0.4] })),
    ]
}

fn merged(mut object: Value, more: &Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

/// A case gives what it has besides a floor and the hero, and what is special about that hero.
fn scene(case: &Value, outline: &Value, hz: u32) -> Value {
    let character = json!({ "speed": 4, "jump_height": 1.2, "max_slope": 45, "step_height": 0.3 });
    let hero = merged(json!({ "name": "hero", "mass": 1, "character": character }), outline);
    let floor = json!({ "name": "floor", "kind": "static", "position": [0, -1], "box": [80, 2] });
    let items = |key: &str| case[key].as_array().cloned().unwrap_or_default();
    let walk = json!({ "at": 0, "until": 99, "walk": { "body": "hero", "direction": case["walk"] } });
    let scene = json!({
        "gravity": [0, -10], "hz": hz, "units": {}, "seconds": case["seconds"].as_f64().unwrap_or(2.0),
        "bodies": ([vec![floor, merged(hero, &case["hero"])], items("bodies")].concat()),
        "joints": case["joints"],
        "actions": ([items("actions"), Vec::from_iter(case["walk"].is_number().then_some(walk))].concat()),
        "expect": case["expect"],
    });
    merged(scene, &case["scene"])
}

fn meets_every_case(engine: &str) {
    let faults = faults_on(engine);
    assert!(faults.is_empty(), "on {engine}:\n{}", faults.join("\n"));
}

/// On the engines that are most exact with loose bodies.
fn assert_all_hold(cases: &[Value]) {
    for engine in ["builtin", "box2d", "rapier"] {
        let faults = faults_among(cases.iter().cloned(), engine);
        assert!(faults.is_empty(), "on {engine}:\n{}", faults.join("\n"));
    }
}

fn faults_on(engine: &str) -> Vec<String> {
    faults_among(CASES.into_iter().flat_map(|text| serde_json::from_str::<Vec<Value>>(text).unwrap()), engine)
}

fn faults_among(cases: impl Iterator<Item = Value>, engine: &str) -> Vec<String> {
    let (sandbox, mut files) = (Sandbox::new(), Vec::new());
    for case in cases {
        let own = [("own", json!({}))];
        let has_own = outlines().iter().any(|(key, _)| !case["hero"][key].is_null());
        for (shape, outline) in if has_own { own.to_vec() } else { outlines().to_vec() } {
            for hz in [60, 120] {
                let name = format!("{}, {shape}, {hz} Hz.json", case["name"].as_str().unwrap());
                sandbox.write(&name, scene(&case, &outline, hz));
                files.push(name);
            }
        }
    }
    let outcome = Outcome::of(sandbox.command().args(["test", "--json", "--engine", engine]).args(&files));
    let report = outcome.json();
    let mut faults = Vec::new();
    for result in list(&report["results"]) {
        for missed in list(&result["expectations"]).iter().filter(|it| it["passed"] != true) {
            faults.push(format!(
                "{}: {}, but it is {}",
                result["scene"], missed["expectation"], missed["measured"]
            ));
        }
    }
    assert_eq!(list(&report["results"]).len(), files.len());
    outcome.exits(i32::from(!faults.is_empty()));
    faults
}

#[test]
fn on_builtin() {
    meets_every_case("builtin");
}

#[test]
fn on_box2d() {
    meets_every_case("box2d");
}

#[test]
fn on_rapier() {
    meets_every_case("rapier");
}

#[test]
fn on_box2d2() {
    let known = [
        // Its bounce gives back what gravity adds in a step, which at 60 Hz is past the tolerance.
        "bounces on a trampoline",
        // It holds a box up to 5 mm off the plank, on which that then creeps.
        "weighs the same on a tilted plank, box",
    ];
    let faults = faults_on("box2d2");
    let is_known = |fault: &String| known.iter().any(|case| fault.contains(case));
    assert!(faults.iter().all(is_known), "{}", faults.join("\n"));
}

#[test]
fn on_chipmunk() {
    meets_every_case("chipmunk");
}

/// It walks into a jump, lets go in the air, lands on a one-way ledge and drops off it.
fn course() -> Value {
    let case = json!({
        "seconds": 3,
        "bodies": [{ "kind": "static", "position": [3, 0.7], "box": [6, 0.2], "one_way": true }],
        "actions": [
            { "at": 0, "until": 0.6, "walk": { "body": "hero", "direction": 1 } },
            { "at": 0.3, "jump": "hero" },
            { "at": 2, "drop": "hero" },
        ],
    });
    merged(scene(&case, &outlines()[0].1, 60), &json!({ "camera": { "follow": "hero", "size": [8, 6] } }))
}

fn hero_position(report: &Value) -> [f64; 2] {
    let hero = list(&report["bodies"]).iter().find(|body| body["name"] == "hero").unwrap();
    [0, 1].map(|axis| number(&hero["position"][axis]))
}

#[track_caller]
fn assert_ends_alike(one: &Value, other: &Value, what: &str) {
    let ([x, y], [other_x, other_y]) = (hero_position(one), hero_position(other));
    assert!((x - other_x).hypot(y - other_y) < 0.003, "{what}: [{x}, {y}] and [{other_x}, {other_y}]");
}

#[test]
fn a_swap_at_any_moment_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("course.json", course());
    let plain = sandbox.json("run course.json");
    assert!(hero_position(&plain)[0] > 2.4 && hero_position(&plain)[1].abs() < 0.003, "{plain}");
    let swaps = "--swap 10:box2d --swap 19:rapier --swap 40:chipmunk --swap 100:box2d --swap 122:builtin";
    let swapped = sandbox.json(&format!("run course.json {swaps} --record swapped.replay"));
    assert_ends_alike(&plain, &swapped, "swapped");
    sandbox.run("replay swapped.replay --check").exits(0);
}

#[test]
fn a_saved_moment_goes_on_as_the_run_did() {
    let sandbox = Sandbox::new();
    sandbox.write("course.json", course());
    let plain = sandbox.json("run course.json --record course.replay");
    // Walking, in mid-jump, just after letting go, asleep on the ledge, and starting to drop.
    for step in [10, 30, 38, 115, 121] {
        sandbox.run(&format!("replay course.replay --steps {step} --save saved.json --force")).exits(0);
        let resumed = sandbox.json(&format!("run saved.json --steps {}", 180 - step));
        assert_ends_alike(&plain, &resumed, &format!("saved at step {step}"));
    }
    assert!(
        std::fs::read_to_string(sandbox.path().join("saved.json")).unwrap().contains(r#""follow": "hero""#)
    );
}

#[test]
fn spawned_characters_walk_and_start_afresh() {
    let sandbox = Sandbox::new();
    let scene = json!({
        "seconds": 4,
        "bodies": [{ "name": "floor", "kind": "static", "position": [0, -1], "box": [80, 2] }],
        "emitters": [{ "name": "flea", "rate": 1, "lifetime": 0.8, "cap": 1,
            "body": { "position": [0, 0.5], "circle": 0.5, "character": { "jump_height": 0.5 } } }],
        "actions": [{ "event": "contact_begin", "a": "floor", "b": "flea", "jump": "other" }],
        "expect": ["max y flea = 1 ± 0.005", "times (y flea > 0.9) = 4"],
    });
    sandbox.write("fleas.json", scene);
    sandbox.run("test fleas.json").exits(0);
}

#[test]
fn a_picture_follows_the_body_unless_it_is_given_a_view() {
    let sandbox = Sandbox::new();
    let ball = json!({ "name": "ball", "circle": 0.5, "velocity": [10, 0], "color": "#f00" });
    let camera = json!({ "follow": "ball", "size": [8, 8], "offset": [0, 2] });
    sandbox.write("ball.json", json!({ "gravity": [0, 0], "camera": camera, "bodies": [ball] }));
    let shows_ball = |options: &str| {
        sandbox.run(&format!("render ball.json -o ball.png --size 100x100 --hide labels {options}")).exits(0);
        let file = std::io::BufReader::new(std::fs::File::open(sandbox.path().join("ball.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let samples = reader.next_frame(&mut pixels).unwrap().color_type.samples();
        // A metre is 11.5 pixels.
        pixels[(73 * 100 + 48) * samples] > 130
    };
    assert!(shows_ball("--seconds 3") && !shows_ball("--seconds 3 --view -4,-2,4,6"));
}

#[test]
fn a_bad_value_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("course.json", course());
    for (change, complaint) in [
        ("hero.character.speed=-1", "character.speed of \"hero\": must be a finite number, zero or more"),
        ("hero.character.jump_height=1e30", "character.jump_height"),
        ("hero.character.max_slope=90", "must be from 0 to 89 degrees"),
        ("hero.character.step_height=-0.1", "character.step_height"),
        ("hero.kind=static", "must be a dynamic body"),
        ("hero.sensor=true", "needs a shape that is not a sensor"),
        ("hero.fixed_rotation=false", "cannot be false for a character"),
        ("hero.character=null", "\"hero\" is not a character"),
        ("scene.camera.follow=heor", "did you mean \"hero\"?"),
        (r#"scene.camera={"size":[1,1]}"#, "camera.center: is needed"),
        (
            r#"scene.actions=[{"at":0,"walk":{"body":"hero","direction":2}}]"#,
            "walk.direction: must be from -1 to 1",
        ),
    ] {
        sandbox.run(&format!("run course.json --with {change}")).exits(2).tells(complaint);
    }
}

#[test]
fn the_platformer_can_be_played_to_its_goal() {
    let sandbox = Sandbox::new();
    std::fs::copy(workspace().join("scenes/games/platformer.json"), sandbox.path().join("platformer.json"))
        .unwrap();
    sandbox.write("player.json", include_str!("characters/player.json"));
    sandbox.run("test player.json --engines builtin,box2d,box2d2,rapier,chipmunk").exits(0);
}

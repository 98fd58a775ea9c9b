//! The blows of `run --events` have their textbook values on every full engine.

use enginebay_tests::{Sandbox, list, number};
use serde_json::{Value, json};

/// With one substep, Box2D 2.4 would cap the fastest ball.
const ENGINES: [&str; 5] = ["builtin", "box2d", "box2d2:substeps=2", "rapier", "chipmunk"];

fn fixed(name: &str, position: [f64; 2], size: [f64; 2]) -> Value {
    json!({ "name": name, "kind": "static", "position": position, "box": size })
}

fn ground() -> Value {
    fixed("ground", [0.0, -1.0], [200.0, 2.0])
}

fn ball(name: &str, position: [f64; 2], velocity: [f64; 2], mass: f64, restitution: f64) -> Value {
    json!({ "name": name, "position": position, "velocity": velocity, "circle": 0.5, "mass": mass, "restitution": restitution })
}

fn block(name: &str, position: [f64; 2], size: [f64; 2], mass: f64) -> Value {
    json!({ "name": name, "position": position, "box": size, "mass": mass })
}

fn scene(gravity: f64, bodies: Vec<Value>) -> Value {
    json!({ "gravity": [0, -gravity], "hz": 60, "seconds": 1.2, "bodies": bodies })
}

fn with(mut entry: Value, key: &str, value: Value) -> Value {
    entry[key] = value;
    entry
}

/// On each engine, the first contact of each pair.
fn first_blows(scene: &Value, pairs: &[[&str; 2]]) -> [Vec<Value>; ENGINES.len()] {
    let sandbox = Sandbox::new();
    sandbox.write("scene.json", scene);
    ENGINES.map(|engine| {
        let report =
            sandbox.json(&format!("run scene.json --events --no-fallback --threads 1 --engine {engine}"));
        let first = |&[a, b]: &[&str; 2]| {
            let is_it = |it: &&Value| it["kind"] == "contact_begin" && it["name_a"] == a && it["name_b"] == b;
            list(&report["events"])
                .iter()
                .find(is_it)
                .unwrap_or_else(|| panic!("{engine}: no {a}, {b}"))
                .clone()
        };
        pairs.iter().map(first).collect()
    })
}

/// Within 2%, which is how far the engines' own speeds of fall differ at 60 Hz.
#[track_caller]
fn assert_impulses(scene: &Value, pairs: &[[&str; 2]], wanted: f64) {
    for (engine, blows) in ENGINES.iter().zip(first_blows(scene, pairs)) {
        for blow in blows {
            let error = (number(&blow["impulse"]) - wanted).abs();
            assert!(error <= 0.02 * wanted + 1e-3, "{engine}: not {wanted}: {blow}");
        }
    }
}

#[test]
fn a_ball_gives_its_momentum_and_its_rebound_at_any_speed_and_rate() {
    for (speed, hz) in [(0.1, 30), (2.0, 240), (20.0, 60), (90.0, 30)] {
        let thrown =
            scene(0.0, vec![ground(), ball("ball", [3.0, 0.5 + 0.237 * speed], [0.0, -speed], 2.0, 0.5)]);
        let impulse = 2.0 * speed * if speed > 0.5 { 1.5 } else { 1.0 };
        for blows in first_blows(&with(thrown, "hz", json!(hz)), &[["ground", "ball"]]) {
            let Value::Object(blow) = &blows[0] else { panic!() };
            let found = [
                &blow["speed"],
                &blow["impulse"],
                &blow["position"][0],
                &blow["position"][1],
                &blow["normal"][1],
            ];
            for (found, wanted) in found.map(number).into_iter().zip([speed, impulse, 3.0, 0.0, 1.0]) {
                assert!((found - wanted).abs() < 1e-3 * wanted.max(1.0), "{speed} m/s at {hz} Hz: {blow:?}");
            }
        }
    }
}

#[test]
fn a_scene_in_pixels_gets_its_point_and_speed_in_pixels() {
    let bodies = vec![ground(), ball("ball", [3.0, 2.0], [0.0, -4.0], 2.0, 0.0)];
    for blows in first_blows(
        &with(scene(0.0, bodies), "units", json!({ "pixels_per_metre": 2 })),
        &[["ground", "ball"]],
    ) {
        let found = [&blows[0]["position"][0], &blows[0]["speed"], &blows[0]["impulse"]].map(number);
        assert_eq!(found.map(|it| (it * 100.0).round()), [300.0, 400.0, 400.0]);
    }
}

#[test]
fn a_blow_travels_down_a_row_of_balls() {
    let row = (0..3).map(|it| ball(&format!("b{it}"), [1.04 * f64::from(it), 0.0], [0.0; 2], 1.0, 1.0));
    let row = scene(0.0, [ball("a", [-2.0, 0.0], [8.0, 0.0], 1.0, 1.0)].into_iter().chain(row).collect());
    assert_impulses(&row, &[["a", "b0"], ["b0", "b1"], ["b1", "b2"]], 8.0);
}

#[test]
fn what_is_backed_takes_the_whole_momentum() {
    let heavy = with(block("heavy", [-2.0, 0.0], [1.0; 2], 1000.0), "velocity", json!([3, 0]));
    let bodies = vec![fixed("wall", [1.0, 0.0], [1.0, 4.0]), block("light", [0.0; 2], [1.0; 2], 1.0), heavy];
    assert_impulses(&scene(0.0, bodies), &[["light", "heavy"]], 3000.0);

    let stack = (0..8).map(|it| block(&format!("b{it}"), [0.0, 0.5 + f64::from(it)], [1.0; 2], 1.0));
    let bodies = stack.chain([ground(), block("load", [0.0, 10.5], [1.0; 2], 20.0)]).collect();
    assert_impulses(&scene(10.0, bodies), &[["b7", "load"]], 20.0 * 40f64.sqrt());
}

#[test]
fn supports_that_are_hit_at_once_share_the_blow() {
    let pillars = [("left", -2.0), ("right", 2.0)].map(|(name, x)| fixed(name, [x, 0.0], [0.4, 2.0]));
    let bodies = pillars.into_iter().chain([block("plank", [0.0, 3.1], [5.0, 0.2], 10.0)]).collect();
    assert_impulses(&scene(10.0, bodies), &[["left", "plank"], ["right", "plank"]], 5.0 * 40f64.sqrt());

    let feet = json!([{ "circle": 0.5, "offset": [-1, 0] }, { "circle": 0.5, "offset": [1, 0] }]);
    let dumbbell = json!({ "name": "both", "position": [0, 2.5], "mass": 4, "shapes": feet });
    assert_impulses(&scene(10.0, vec![ground(), dumbbell]), &[["ground", "both"]], 4.0 * 40f64.sqrt());
}

#[test]
fn joints_pass_a_blow_on() {
    let bodies = vec![
        ground(),
        ball("foot", [0.0, 2.5], [0.0; 2], 1.0, 0.0),
        block("load", [0.0, 3.6], [1.0; 2], 9.0),
    ];
    let weld = json!([{ "kind": "weld", "a": "foot", "b": "load", "anchor": [0, 3] }]);
    assert_impulses(&with(scene(10.0, bodies), "joints", weld), &[["ground", "foot"]], 10.0 * 40f64.sqrt());

    // The door's inertia about its hinge is 4, and the ball strikes 1.5 m from that.
    let door = with(block("door", [0.0, -1.0], [0.1, 2.0], 3.0), "inertia", json!(1));
    let bodies = vec![door, with(ball("ball", [-2.0, -1.5], [4.0, 0.0], 1.0, 0.0), "friction", json!(0))];
    let hinge = json!([{ "kind": "revolute", "b": "door", "anchor": [0, 0] }]);
    assert_impulses(
        &with(scene(0.0, bodies), "joints", hinge),
        &[["door", "ball"]],
        4.0 / (1.0 + 2.25 / 4.0),
    );
}

#[test]
fn what_is_placed_at_rest_strikes_nothing() {
    let bodies =
        vec![ground(), block("low", [0.0, 0.5], [1.0; 2], 2.0), ball("top", [0.0, 1.5], [0.0; 2], 50.0, 0.5)];
    assert_impulses(&scene(10.0, bodies), &[["ground", "low"], ["low", "top"]], 0.0);
}

//! A running scene moves between any two full engines, and goes on as it was.

use enginebay_tests::Sandbox;
use serde_json::{Value, json};

const FULL_ENGINES: [&str; 5] = ["builtin", "box2d", "box2d2", "rapier", "chipmunk"];

/// Runs a scene for `steps` on every ordered pair of engines, with a swap after step `at`. `check` gets the
/// bodies at the swap and at the end.
fn for_each_pair(scene: Value, at: u32, steps: u32, check: impl Fn(&Value, &Value, &str)) {
    let sandbox = Sandbox::new();
    sandbox.write("scene.json", scene);
    let run = |options: String| sandbox.json(&format!("run scene.json --no-fallback --events {options}"));
    for from in FULL_ENGINES {
        let before = run(format!("--engine {from} --steps {at}"));
        for to in FULL_ENGINES.into_iter().filter(|&to| to != from) {
            let after = run(format!("--engine {from} --swap {at}:{to} --steps {steps}"));
            assert_eq!(after["engine"], to);
            check(&before, &after, &format!("{from} to {to}"));
        }
    }
}

fn number(report: &Value, body: usize, field: &str) -> f64 {
    report["bodies"][body][field].as_f64().unwrap()
}

fn vector(report: &Value, body: usize, field: &str) -> [f64; 2] {
    [0, 1].map(|axis| report["bodies"][body][field][axis].as_f64().unwrap())
}

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N], tolerance: f64, what: &str) {
    let is_near =
        actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(is_near, "{what}: {actual:?} is not within {tolerance} of {expected:?}");
}

#[test]
fn an_off_centre_compound_keeps_spinning_about_its_centre_of_mass() {
    // The masses are 1 at x = 1 and 3 at x = 3, so the centre is at x = 2.5.
    let shapes =
        json!([{ "box": [1, 1], "offset": [1, 0] }, { "box": [1, 1], "offset": [3, 0], "density": 3 }]);
    let scene =
        json!({ "gravity": [0, 0], "bodies": [{ "shapes": shapes, "velocity": [1, 2], "spin": 400 }] });
    for_each_pair(scene, 120, 150, |before, after, pair| {
        let angle = number(after, 0, "angle");
        assert!(number(before, 0, "angle") > 360.0, "{pair}: it has made a whole turn");
        assert_near([angle], [number(before, 0, "angle") + 100.0], 0.2, pair);
        assert_near([number(after, 0, "spin")], [400.0], 0.01, pair);
        assert_near(vector(after, 0, "velocity"), [1.0, 2.0], 1e-4, pair);
        let ([x, y], (sin, cos)) = (vector(after, 0, "position"), angle.to_radians().sin_cos());
        assert_near([x + 2.5 * cos, y + 2.5 * sin], [2.5 + 1.25, 2.5], 1e-3, pair);
    });
}

#[test]
fn a_hinge_that_has_passed_half_a_turn_goes_on_to_its_limit() {
    let hinge = json!({
        "kind": "revolute", "b": "bar", "anchor": [0, 0], "limits": [0, 270],
        "motor": { "speed": 200, "max_force": 50 },
    });
    let bar = json!({ "name": "bar", "position": [0.5, 0], "box": [2, 0.2] });
    let scene = json!({ "gravity": [0, 0], "bodies": [bar], "joints": [hinge] });
    for_each_pair(scene.clone(), 120, 126, |before, after, pair| {
        assert!(number(before, 0, "angle") > 190.0, "{pair}");
        assert_near([number(after, 0, "angle")], [number(before, 0, "angle") + 10.0], 0.5, pair);
    });
    for_each_pair(scene, 120, 300, |_, after, pair| {
        assert_near([number(after, 0, "angle")], [270.0], 2.0, pair);
        assert_near(vector(after, 0, "position"), [0.0, -0.5], 0.03, pair);
    });
}

#[test]
fn joints_keep_the_rest_state_of_the_scene_and_not_of_the_swap() {
    let bodies = json!([
        { "name": "bob", "position": [2, 0], "circle": 0.2 },
        { "name": "weight", "position": [10, -1], "circle": 0.2, "mass": 1, "velocity": [0, -8] },
        { "name": "slider", "position": [20, 0], "box": [0.5, 0.5] },
        { "name": "flag", "position": [21, 0], "box": [0.5, 0.5] },
    ]);
    let joints = json!([
        { "kind": "distance", "b": "bob" },
        { "kind": "distance", "b": "weight", "anchor_a": [10, 0], "spring": { "hz": 1, "damping": 1 } },
        { "kind": "prismatic", "b": "slider", "anchor": [20, 0], "axis": [0, 1], "limits": [-1, 0] },
        { "kind": "weld", "a": "slider", "b": "flag", "anchor": [20.5, 0] },
    ]);
    let sag = 9.81 / std::f64::consts::TAU.powi(2);
    for_each_pair(
        json!({ "sleep": false, "bodies": bodies, "joints": joints }),
        30,
        360,
        |before, after, pair| {
            assert!(
                vector(before, 1, "position")[1] < -1.2 - sag,
                "{pair}: the spring is stretched at the swap"
            );
            let [x, y] = vector(after, 0, "position");
            assert_near([x.hypot(y)], [2.0], 0.02, pair);
            assert_near(vector(after, 1, "position"), [10.0, -1.0 - sag], 0.03, pair);
            assert_near(vector(after, 2, "position"), [20.0, -1.0], 0.03, pair);
            assert_near(vector(after, 3, "position"), [21.0, -1.0], 0.03, pair);
        },
    );
}

#[test]
fn sleepers_stay_asleep_in_place_and_no_contact_begins_again() {
    let bodies = json!([
        { "kind": "static", "position": [0, -1], "box": [40, 2] },
        { "position": [0, 0.5], "box": [1, 1] },
        { "position": [0, 1.5], "box": [1, 1] },
    ]);
    for_each_pair(json!({ "bodies": bodies }), 360, 420, |before, after, pair| {
        for body in [1, 2] {
            assert_eq!(
                [&before["bodies"][body]["asleep"], &after["bodies"][body]["asleep"]],
                [true, true],
                "{pair}"
            );
            assert_near(vector(after, body, "position"), vector(before, body, "position"), 1e-6, pair);
        }
        assert_eq!(after["events"], before["events"], "{pair}");
    });
}

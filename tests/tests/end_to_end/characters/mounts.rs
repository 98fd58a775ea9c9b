//! A character that stands on a small or light body shares that body's motion, unless that is from its own kicks.

use serde_json::{Value, json};

use super::{assert_all_hold, merged};

/// Widths of a block that is narrower than the hero, and of a board.
const WIDTHS: [f64; 2] = [0.6, 1.4];
/// As multiples of the hero's mass.
const MASSES: [f64; 3] = [0.3, 0.8, 5.0];

/// It has no friction, and is 0.12 m high.
fn sled(x: f64, width: f64, mass: f64, speed: f64) -> Value {
    json!({
        "name": "sled", "position": [x, 0.06], "velocity": [speed, 0], "box": [width, 0.12], "mass": mass, "friction": 0,
    })
}

/// The hero ends on the sled, and both have this speed.
fn riding_at(speed: f64) -> Value {
    json!([format!("vx hero = {speed} ± 0.05"), format!("vx sled = {speed} ± 0.05"), "y hero > 0.06"])
}

fn for_each_sled(case: impl Fn(f64, f64, f64) -> Value) -> Vec<Value> {
    let mut cases = Vec::new();
    for (width, mass) in WIDTHS.into_iter().flat_map(|width| MASSES.map(|mass| (width, mass))) {
        for speed in [-1.0, 2.0] {
            let name = json!({ "name": format!("{width} m, {mass} kg, {speed} m a second") });
            cases.push(merged(case(width, mass, speed), &name));
        }
    }
    cases
}

#[test]
fn a_sled_that_it_drops_onto_shares_its_momentum() {
    assert_all_hold(&for_each_sled(|width, mass, speed| {
        json!({
            // The fall takes 0.2 s.
            "hero": { "position": [0, 0.32] }, "bodies": [sled(-0.2 * speed, width, mass, speed)],
            "expect": riding_at(speed * mass / (mass + 1.0)),
        })
    }));
}

#[test]
fn a_heavy_block_that_it_walks_onto_takes_it_along() {
    let case = |(way, speed): (f64, f64)| {
        json!({
            // It has come to a stop 2.4 m away after 0.68 s, and the sled is then under it.
            "name": format!("walks {way}, onto {speed} m a second"),
            "bodies": [sled(2.4 * way - 0.68 * speed, 0.6, 5.0, speed)],
            "actions": [{ "at": 0, "until": 0.6, "walk": { "body": "hero", "direction": way } }],
            "expect": riding_at(speed * 5.0 / 6.0),
        })
    };
    assert_all_hold(&[(1.0, 1.0), (1.0, -1.0), (-1.0, 0.5), (-1.0, -0.5)].map(case));
}

#[test]
fn a_force_on_its_sled_drives_both() {
    assert_all_hold(&for_each_sled(|width, mass, speed| {
        let force = 0.25 * speed * (mass + 1.0);
        let momentum = mass * speed + 1.8 * force;
        json!({
            "hero": { "position": [0, 0.32] }, "bodies": [sled(-0.2 * speed, width, mass, speed)],
            "actions": [{ "at": 0.2, "until": 9, "push": { "body": "sled", "force": [force, 0] } }],
            "expect": riding_at(momentum / (mass + 1.0)),
        })
    }));
}

#[test]
fn a_heavy_ball_takes_it_along_until_it_falls_off() {
    let spin = -(1.0 / 0.125f64).to_degrees();
    assert_all_hold(&[json!({
        "name": "ball", "seconds": 0.5, "hero": { "position": [0, 0.3] },
        "bodies": [{ "position": [-0.1, 0.125], "velocity": [1, 0], "spin": spin, "circle": 0.125, "mass": 20 }],
        // The ball's top has twice the speed of its centre, less what the hero takes from it.
        "expect": ["1.6 < max vx hero < 2"],
    })]);
}

#[test]
fn blocks_that_it_has_kicked_do_not_take_it_along() {
    let case = |until: f64| {
        json!({
            "name": format!("stops at {until} s"), "seconds": 2.5,
            "bodies": [{
                "grid": { "columns": 20, "spacing": [0.29, 0] }, "position": [4, 0.12], "box": [0.24, 0.24],
                "mass": 0.6, "friction": 0,
            }],
            "actions": [{ "at": 0, "until": until, "walk": { "body": "hero", "direction": 1 } }],
            "expect": ["range x hero after 1.3 < 0.1"],
        })
    };
    assert_all_hold(&[0.6, 0.8, 1.0].map(case));
}

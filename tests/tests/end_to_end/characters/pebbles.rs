//! A character keeps its own speed on loose pebbles, although it kicks them and they roll under its feet.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{assert_all_hold, faults_among};

/// A row of round and angular pebbles of one density, from a thousandth of the hero's mass to about all of it.
fn pebbles(random: &mut Rng) -> Vec<Value> {
    let density = random.choice([0.3, 1.0, 5.0, 20.0]).unwrap();
    let friction = random.choice([0.0, 0.2, 0.6, 1.0]).unwrap();
    let (gap, mut x) = (0.01 + 0.3 * random.f64(), 1.0);
    let pebble = |_| {
        let r = 0.03 + 0.09 * random.f64();
        x += 2.0 * r + gap;
        let (key, outline) = match random.u8(..3) {
            0 => ("circle", json!(r)),
            1 => ("box", json!([2.0 * r, 2.0 * r])),
            _ => ("polygon", json!([[-0.6 * r, -r], [0.6 * r, -r], [r, 0.2 * r], [0, r], [-r, 0.2 * r]])),
        };
        x += r;
        json!({ "position": [x - r, r], key: outline, "density": density, "friction": friction })
    };
    (0..24).map(pebble).collect()
}

/// A row of boards that are wider than the hero, and far lighter.
fn boards(random: &mut Rng) -> Vec<Value> {
    let friction = random.choice([0.0, 0.2, 0.6, 1.0]).unwrap();
    let (width, height) = (1.0 + 0.4 * random.f64(), 0.06 + 0.08 * random.f64());
    let pitch = width + 0.05 + 0.4 * random.f64();
    let board = |place: u8| json!({ "position": [1.5 + f64::from(place) * pitch, 0.5 * height], "box": [width, height], "friction": friction });
    (0..6).map(board).collect()
}

/// The hero walks into them at 4 m/s, turns round, and stops among them.
fn case(seed: u64) -> Value {
    json!({
        "name": format!("pebbles {seed}"), "seconds": 2.5, "bodies": pebbles(&mut Rng::with_seed(seed)),
        "actions": [
            { "at": 0, "until": 1.2, "walk": { "body": "hero", "direction": 1 } },
            { "at": 1.2, "until": 1.8, "walk": { "body": "hero", "direction": -1 } },
        ],
        "expect": [
            "max abs vx hero < 4.4",
            // On bare ground these are 4.65 and 1.35.
            "4.3 < x hero < 4.8 at 1.2",
            "range x hero after 1.5 = 1.35 ± 0.2",
            "range x hero after 2 < 0.1",
            "max y hero < 0.6",
        ],
    })
}

#[test]
fn they_neither_carry_it_nor_hold_it_up() {
    assert_all_hold(&Vec::from_iter((0..8).map(case)));
}

#[test]
fn light_boards_that_it_kicks_do_not_carry_it() {
    let case = |seed: u64| {
        json!({
            "name": format!("boards {seed}"), "seconds": 1.5, "bodies": boards(&mut Rng::with_seed(seed)),
            "actions": [{ "at": 0, "until": 1.2, "walk": { "body": "hero", "direction": 1 } }],
            "expect": ["max abs vx hero < 4.4", "4.3 < x hero < 4.8 at 1.2"],
        })
    };
    let faults = faults_among((0..8).map(case), "builtin");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Bodies on a raft that lies on ice, and whose deck is 0.4 m up. The hero walks for 1.5 s.
fn on_raft(name: &str, raft_mass: f64, way: f64, load: &[Value], expect: &[&str]) -> Value {
    let ice = json!({ "kind": "static", "position": [0, 0.1], "box": [80, 0.2], "friction": 0 });
    let raft = json!({ "name": "raft", "position": [0, 0.3], "box": [30, 0.2], "mass": raft_mass });
    json!({
        "name": format!("{name} on {raft_mass} kg"), "seconds": 3, "hero": { "position": [0, 0.4] },
        "bodies": ([&[ice, raft], load].concat()),
        "actions": [{ "at": 0, "until": 1.5, "walk": { "body": "hero", "direction": way } }],
        "expect": expect,
    })
}

fn row(x: f64, count: u8, pitch: f64, width: f64) -> Value {
    let grid = json!({ "columns": count, "spacing": [pitch, 0] });
    json!({ "grid": grid, "position": [x, 0.44], "box": [width, 0.08], "mass": 0.05 })
}

/// All starts at rest, and friction brings all to one speed in the end. So that speed is their momentum over their mass.
#[test]
fn kicking_them_does_not_propel_a_raft() {
    // With no pebbles, the raft ends at rest and the hero 6 m along it.
    let expect = ["abs vx raft < 0.05", "abs vx hero < 0.05", "5.6 < distance hero raft < 6.2"];
    let mut cases = Vec::new();
    for (mass, way) in [(0.7, 1.0), (2.0, -1.0), (10.0, 1.0)] {
        cases.push(on_raft("blocks", mass, way, &[row(2.5 * way, 12, 0.25, 0.16)], &expect));
        cases.push(on_raft("boards", mass, way, &[row(2.5 * way, 3, 1.2, 1.1)], &expect));
    }
    assert_all_hold(&cases);
}

/// It pushes with at most 0.3 of its weight from 0.7 s on. With its start, that is 2.7 N s for 11.6 kg, or 0.23 m/s.
#[test]
fn they_add_nothing_to_its_push_off_a_wall() {
    let wall = json!({ "kind": "static", "position": [3.5, 1.7], "box": [1, 2] });
    let expect = ["-0.27 < vx raft < 0"];
    assert_all_hold(&[on_raft("wall", 10.0, 1.0, &[row(2.5, 12, 0.25, 0.16), wall], &expect)]);
}

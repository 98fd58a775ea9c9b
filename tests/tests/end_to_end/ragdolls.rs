//! Dolls of scale 0.5 to 3, thrown down stairs together.

use enginebay_api::{Rotation, Vec2};
use enginebay_scene::Scene;
use enginebay_tests::Sandbox;
use serde_json::{Value, json};

/// Each doll's scale, and where it starts along x. The small ones come from behind, and faster.
const DOLLS: [(f64, f64); 5] = [(3.0, -11.0), (2.0, -14.0), (1.5, -16.0), (1.0, -17.5), (0.5, -18.5)];
/// The walls and the twelve steps, which come before the dolls.
const FIXED_BODIES: u64 = 13;
const THROWS: u32 = 4;

fn scene(throw: u32) -> Value {
    let room = json!({ "walls": { "size": [40, 30], "thickness": 2 }, "position": [0, 15] });
    let stairs = json!({
        "kind": "static", "stack": { "count": 12, "spacing": [-0.8, 0.6] }, "position": [-5, 0.3], "box": [8, 0.6]
    });
    let dolls = DOLLS.into_iter().zip(0..).map(|((scale, x), place)| {
        let (place, throw) = (f64::from(place), f64::from(throw));
        json!({
            "ragdoll": { "scale": scale },
            "position": [x, 7.5 + 1.2 * scale + 0.5 * place],
            "velocity": [4.0 + 1.2 * place + 0.6 * throw, 1],
            "spin": -40.0 - 45.0 * throw,
        })
    });
    json!({ "seconds": 20, "bodies": Vec::from_iter([room, stairs].into_iter().chain(dolls)) })
}

/// How a throw ends.
#[derive(Debug)]
struct Ending {
    /// Metres between the anchors of the joint that is most open.
    gap: f32,
    /// Degrees by which any joint is past its limit.
    excess: f32,
    is_asleep: bool,
}

/// Asserts that the first doll went down the stairs, that none went through the floor, and that they met each
/// other but never themselves.
fn throws(engine: &str) -> Vec<Ending> {
    let sandbox = Sandbox::new();
    let end = |throw| {
        let world = Scene::read(sandbox.write("stairs.json", scene(throw))).unwrap().world;
        let report =
            sandbox.json(&format!("run stairs.json --engine {engine} --no-fallback --events --threads 1"));
        let bodies = report["bodies"].as_array().unwrap();
        let first_torso = &bodies[FIXED_BODIES as usize];
        assert!(first_torso["position"][1].as_f64().unwrap() < 4.0, "{engine}, throw {throw}: {first_torso}");

        let doll = |id: &Value| id.as_u64()?.checked_sub(FIXED_BODIES).map(|part| part / 10);
        let events = report["events"].as_array().unwrap().iter();
        let meetings: Vec<_> = events.filter_map(|event| doll(&event["a"]).zip(doll(&event["b"]))).collect();
        assert!(!meetings.is_empty() && meetings.iter().all(|(a, b)| a != b), "{engine}, throw {throw}");

        // Each part's origin is its centre of mass, from which a joint's frames are measured.
        let pose = |id| {
            let body = &bodies[world.body(id).unwrap().serial().0 as usize];
            let [x, y, angle] = [&body["position"][0], &body["position"][1], &body["angle"]]
                .map(|it| it.as_f64().unwrap() as f32);
            assert!(y > 0.0, "{engine}, throw {throw}: {body}");
            (Vec2::new(x, y), angle.to_radians())
        };
        let is_asleep = bodies[FIXED_BODIES as usize..].iter().all(|body| body["asleep"] == true);
        let mut ending = Ending { gap: 0.0, excess: 0.0, is_asleep };
        assert_eq!(world.joints().count(), 9 * DOLLS.len());
        for joint in world.joints().map(|joint| joint.def()) {
            let [a, b] = [(joint.a, joint.frame_a), (joint.b, joint.frame_b)].map(|(id, frame)| {
                let (position, angle) = pose(id);
                (position + Rotation::new(angle).apply(frame.anchor), angle + frame.angle)
            });
            ending.gap = ending.gap.max((b.0 - a.0).length());
            ending.excess = ending.excess.max(((b.1 - a.1).abs() - joint.limit.high).to_degrees());
        }
        ending
    };
    (0..THROWS).map(end).collect()
}

fn assert_whole_at_rest_and_within_limits(engine: &str) {
    let endings = throws(engine);
    assert!(
        endings.iter().all(|it| it.gap < 0.01 && it.is_asleep && it.excess <= 3.0),
        "{engine}: {endings:?}"
    );
}

#[test]
fn on_the_built_in_engine() {
    assert_whole_at_rest_and_within_limits("builtin");
}

#[test]
fn on_box2d() {
    assert_whole_at_rest_and_within_limits("box2d");
}

#[test]
fn on_rapier() {
    assert_whole_at_rest_and_within_limits("rapier");
}

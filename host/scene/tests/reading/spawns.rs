//! Emitters whose `body` has generators.

use std::collections::BTreeSet;

use enginebay_api::{Feature, Vec2};
use enginebay_scene::SceneText;
use enginebay_world::World;

use crate::{after, assert_at, assert_near, assert_refused, joint, named, position, scene};

/// A weightless scene at 100 Hz, with one emitter and these other fields.
fn emitting(emitter: &str, rest: &str) -> World {
    let scene =
        scene(&format!(r#"{{ "gravity": [0, 0], "hz": 100, "emitters": [ {{ {emitter} }} ], {rest} }}"#));
    assert_eq!(scene.warnings, [""; 0]);
    scene.world
}

#[test]
fn a_spawned_assembly_is_the_one_that_bodies_would_hold() {
    for assembly in [
        r#""ragdoll": {}, "joints": { "neck": { "limits": [-5, 9] } }"#,
        r#""rope": { "links": 3, "to": [2, 0] }"#,
        r#""cloth": { "columns": 2, "rows": 3 }, "circle": 0.1"#,
        r#""car": { "speed": 2 }"#,
    ] {
        let entry = format!(r#"{assembly}, "position": [3, 4], "angle": 30, "velocity": [1, 0], "spin": 20"#);
        let written =
            format!(r#"{{ "gravity": [0, 0], "hz": 100, "bodies": [ {{ "name": "it", {entry} }} ] }}"#);
        let written = after(scene(&written).world, 20);
        let spawned = emitting(&format!(r#""name": "it", "rate": 1, "body": {{ {entry} }}"#), "");
        assert_eq!(
            Vec::from_iter(spawned.needs().keys()),
            Vec::from_iter(written.needs().keys()),
            "{assembly}"
        );
        let spawned = after(spawned, 20);
        assert_eq!(spawned.body_count(), written.body_count());
        assert_eq!(spawned.joints().count(), written.joints().count());
        for body in written.bodies() {
            let apart = position(&spawned, &body.label()) - body.motion().position;
            assert!(apart.length() < 1e-3, "{}: {apart:?}", body.label());
        }
    }
}

#[test]
fn each_ragdoll_of_a_pool_has_a_group_of_its_own() {
    let dolls = r#""rate": 10, "lifetime": 0.25, "cap": 3, "body": { "ragdoll": {}, "velocity": [30, 0] }"#;
    let world = after(emitting(dolls, r#""bodies": [ { "ragdoll": {}, "position": [0, 9] } ]"#), 101);
    let groups: BTreeSet<_> = world.bodies().map(|body| body.shapes()[0].surface.group).collect();
    let counts = world.pool_counts().unwrap();
    assert_eq!((counts.spawned, counts.skipped, counts.live), (11, 0, 3));
    assert_eq!((world.body_count(), world.joints().count(), groups.len()), (40, 36, 4));
}

#[test]
fn a_pattern_is_spawned_at_once_and_released_one_by_one() {
    let shot = r#""rate": 2, "cap": 4, "release_on_contact": true, "overrides": [ {}, { "velocity": [0, 0] } ],
        "body": { "grid": { "columns": 3, "spacing": [2, 0] }, "circle": 0.1, "velocity": [0, 10] }"#;
    let world = emitting(shot, r#""bodies": [ { "kind": "static", "position": [2, 2], "box": [1, 1] } ]"#);
    let world = after(world, 51);
    let counts = world.pool_counts().unwrap();
    assert_eq!((counts.spawned, counts.skipped, counts.live), (5, 1, 4));
    let place = |serial| world.bodies().find(|it| it.serial().0 == serial).unwrap().motion().position;
    for (serial, at) in [(1, [-2.0, 5.1]), (2, [0.0, 5.1]), (4, [-2.0, 0.0]), (5, [0.0, 0.0])] {
        assert_at(place(serial), at);
    }
}

#[test]
fn whatever_releases_a_part_releases_its_whole_spawn() {
    let wall = r#""bodies": [ { "name": "wall", "kind": "static", "position": [3, 0], "box": [1, 9] } ]"#;
    let action =
        r#""actions": [ { "event": "contact_begin", "a": "wall", "b": "doll", "remove": "other" } ]"#;
    // With group 0 the doll's arms touch its torso from the start, which must not count.
    let doll = r#""name": "doll", "rate": 1, "body": { "ragdoll": {}, "group": 0, "velocity": [10, 0] }"#;
    for world in [
        emitting(&format!(r#"{doll}, "release_on_contact": true"#), wall),
        emitting(&format!(r#"{doll}, "region": {{ "center": [0, 0], "size": [4, 9] }}"#), wall),
        emitting(doll, &format!("{wall}, {action}")),
    ] {
        let counts = |world: World| (world.body_count(), world.joints().count());
        assert_eq!([10, 40].map(|ticks| counts(after(world.clone(), ticks))), [(11, 9), (1, 0)]);
    }
}

#[test]
fn an_overridden_mass_is_the_whole_spawns() {
    let world =
        after(emitting(r#""rate": 1, "body": { "ragdoll": {} }, "overrides": [ { "mass": 70 } ]"#, ""), 1);
    assert_near(world.bodies().map(|body| body.properties().mass).sum(), 70.0);
}

#[test]
fn an_emitter_needs_what_any_of_its_overrides_or_actions_do() {
    let bouncy = |listed: &str, asked: &str| {
        let emitter = format!(
            r#""name": "e", "body": {{ "circle": 1, "restitution": 0.5 }}, "overrides": [ {listed} ]"#
        );
        let action =
            format!(r#""actions": [ {{ "at": 1, "spawn": {{ "emitter": "e", "overrides": {asked} }} }} ]"#);
        emitting(&emitter, &action).needs().contains_key(&Feature::Restitution)
    };
    let [dead, lively] = [r#"{ "restitution": 0 }"#, r#"{ "restitution": 1 }"#];
    assert!(!bouncy(dead, "{}") && !bouncy(dead, dead));
    assert!(bouncy("", dead) && bouncy(dead, lively));
    assert!(bouncy(&format!("{dead}, {{}}"), dead) && bouncy(&format!("{lively}, {dead}"), dead));
}

#[test]
fn a_broken_joint_is_whole_in_the_next_spawn() {
    let rope = r#""name": "rope", "rate": 2, "lifetime": 0.3, "cap": 1,
        "body": { "rope": { "links": 2, "to": [2, 0] }, "joints": { "1": { "break_force": 1 } } }"#;
    let hook = r#""bodies": [ { "name": "b", "circle": 1, "position": [0, 99] } ],
        "joints": [ { "name": "hook", "kind": "weld", "b": "b", "anchor": [0, 99] } ],
        "actions": [ { "at": 0.1, "gravity": [500, 0] }, { "at": 0.4, "gravity": [0, 0] } ]"#;
    let world = emitting(rope, hook);
    assert!(world.needs().contains_key(&Feature::JointReactions));
    assert_eq!([5, 20, 60].map(|ticks| after(world.clone(), ticks).joints().count()), [3, 2, 3]);
    let world = after(world, 60);
    assert_eq!(named(&world, "rope.1").motion().position, Vec2::new(1.5, 0.0));
    assert_eq!(joint(&world, "hook").serial().0, 0);
}

#[test]
fn what_an_emitter_cannot_spawn_is_refused() {
    for (body, field, at, words) in [
        (
            r#""circle": 1, "scatter": { "count": 2, "size": [9, 9] }"#,
            "body.scatter",
            "{ \"count",
            "`spread`",
        ),
        (r#""rope": { "links": 2, "to": [1, 0], "a": "x" }"#, "body.rope", "{ \"links", "`pinned`"),
        (r#""walls": { "size": [1, 1] }"#, "body.kind", "{ \"walls", "must not be static"),
        (r#""circle": 1, "grid": { "rows": 2000 }"#, "cap", "{ \"rate", "at least 2,000"),
        (r#""rope": { "links": 1001, "to": [9, 0] }"#, "cap", "{ \"rate", "1,001,000 pooled"),
        (r#""ragdoll": {}, "parts": { "hed": {} }"#, "body.parts.hed", "{}", r#"did you mean "head"?"#),
    ] {
        let text = format!(r#"{{ "emitters": [ {{ "rate": 1, "body": {{ {body} }} }} ] }}"#);
        assert_refused(&text, &format!("emitters[0].{field}"), at, words);
    }
}

#[test]
fn the_rain_spawns_25_ragdolls_every_8_steps_up_to_1000() {
    let mut world = scene(enginebay_scenes::find("rain").unwrap().text).world;
    assert_eq!(world.body_count(), 2500);
    for tick in 0..1000 {
        world.tick(&mut Still).unwrap();
        let counts = world.pool_counts().unwrap();
        let spawned = 25 * (tick / 8 + 1);
        assert_eq!((counts.spawned, counts.live as u64, counts.skipped), (spawned, spawned.min(1000), 0));
    }
}

/// An engine that moves nothing, for counting what the host does.
struct Still;

impl enginebay_api::Engine for Still {
    fn apply(&mut self, _: &enginebay_api::Batch) -> enginebay_api::Result {
        Ok(())
    }

    fn step(
        &mut self,
        _: &enginebay_api::StepRequest,
        _: &mut enginebay_api::Output,
    ) -> enginebay_api::Result {
        Ok(())
    }
}

/// The world as a saved scene gives it back.
fn reopened(text: &str, world: &World) -> World {
    let again = scene(&scene(text).text_at(&SceneText::new(text, "test.json"), world).unwrap());
    assert_eq!(again.warnings, [""; 0]);
    again.world
}

/// What the user can tell of each spawned body and of each joint, in the order of spawning.
fn spawned(world: &World) -> (Vec<String>, Vec<[Vec2; 2]>) {
    let mut bodies: Vec<_> = world.bodies().filter(|body| body.is_spawn()).collect();
    bodies.sort_by_key(|body| body.serial());
    let told = bodies.iter().map(|body| {
        let (mut spec, surface) = (body.spec(), body.shapes()[0].surface);
        // What rounding leaves of a resting body's speed is saved as zero.
        for speed in [&mut spec.motion.velocity.x, &mut spec.motion.velocity.y, &mut spec.motion.spin] {
            *speed = if speed.abs() < 1e-9 { 0.0 } else { *speed };
        }
        let surface = (surface.friction, surface.restitution, surface.mask, surface.group % (1 << 29) == 7);
        format!("{:?}", (spec.name, spec.motion, body.properties(), spec.color, surface, spec.asleep))
    });
    let mut joints: Vec<_> = world.joints().collect();
    joints.sort_by_key(|joint| joint.serial());
    (told.collect(), joints.into_iter().map(|joint| world.anchors(joint)).collect())
}

#[test]
fn a_saved_emitter_keeps_its_spawns() {
    for (emitter, ticks, joints) in [
        (
            r#""rate": 2, "body": { "circle": 0.2, "position": [0, 1] }, "spread": { "position": [30, 0] },
            "overrides": [ {}, { "mass": 3, "color": "123", "friction": 0.1, "mask": 3, "group": 7, "gravity_scale": 2 } ]"#,
            300,
            0,
        ),
        (
            r#""rate": 2, "Lifetime": 1, "body": { "ragdoll": {}, "position": [0, 5] }, "overrides": [ { "mass": 70 } ]"#,
            70,
            18,
        ),
        (
            r#""rate": 1, "spread": { "position": [9, 0], "angle": 40 },
            "body": { "rope": { "links": 3, "to": [3, 0] }, "position": [0, 9], "joints": { "1": { "break_force": 1e-4 } } }"#,
            150,
            4,
        ),
    ] {
        let floor = r#""bodies": [ { "kind": "static", "position": [0, -1], "box": [99, 2] } ]"#;
        let text = format!(r#"{{ {floor}, "emitters": [ {{ "name": "it", {emitter} }} ] }}"#);
        let world = after(scene(&text).world, ticks);
        assert_eq!(world.joints().count(), joints);
        assert!(joints > 0 || world.bodies().any(|body| body.is_asleep()));
        let again = reopened(&text, &world);
        assert_eq!(spawned(&again), spawned(&world));
    }
}

#[test]
fn a_saved_emitter_goes_on_in_phase_and_ends_with_its_carrier() {
    let text = r#"{ "gravity": [0, 0], "hz": 100, "bodies": [ { "name": "gun", "kind": "static" } ],
        "emitters": [ { "name": "shot", "ON": "gun", "rate": 130, "start": 0.013, "lifetime": 0.3, "seed": 5,
                        "body": { "circle": 0.01, "mask": 0, "grid": { "rows": 2 } }, "spread": { "speed": 2 },
                        "overrides": [ {}, { "spin": 9 }, { "spin": 5 } ] } ],
        "actions": [ { "at": 0.5, "remove": "gun" }, { "every": 0.07, "spawn": { "emitter": "shot" } } ] }"#;
    for ticks in [0, 1, 2, 37, 55] {
        // Both go on in a new engine, whose rounding is not quite that of one that has been running.
        let middle = after(scene(text).world, ticks);
        let [resumed, end] = [reopened(text, &middle), middle].map(|world| after(world, 60 - ticks));
        assert!(end.body_count() > 50);
        assert_eq!(spawned(&resumed), spawned(&end), "saved after {ticks}");
    }
}

#[test]
fn mistakes_in_an_emitters_state() {
    for (state, field, at, words) in [
        (r#""time": -1"#, "time", "-1", "zero or more"),
        (r#""live": [ {}, {}, { "angle": 1 } ]"#, "live[2]", "{ \"angle", "`cap`"),
        (r#""live": [ { "bodies": [ {} ] } ]"#, "live[0].bodies", "[ {}", "one entry for each body"),
        (r#""live": [ { "broken": [2] } ]"#, "live[0].broken", "[2", "past the joints"),
        (
            r#""live": [ { "bodies": [ {}, { "mass": 0 }, {} ] } ]"#,
            "live[0].bodies[1].mass",
            "0",
            "above zero",
        ),
    ] {
        let text = format!(
            r#"{{ "emitters": [ {{ "cap": 2, "body": {{ "car": {{}} }}, "state": {{ {state} }} }} ] }}"#
        );
        assert_refused(&text, &format!("emitters[0].state.{field}"), at, words);
    }
}

//! Fluids, emitters, actions and chunks. What a scene's text makes them do is seen on the built-in engine.

use enginebay_api::Vec2;
use enginebay_world::{Key, World};

use crate::{after, assert_at, assert_near, assert_refused, joint, named, position, scene};

/// A weightless scene at 100 Hz, of 50 pixels a metre with y down.
fn world(lists: &str) -> World {
    let start = r#""units": { "pixels_per_metre": 50, "y": "down" }, "gravity": [0, 0], "hz": 100"#;
    let scene = scene(&format!("{{ {start}, {lists} }}"));
    assert_eq!(scene.warnings, [""; 0]);
    scene.world
}

fn velocity(world: &World, name: &str) -> Vec2 {
    named(world, name).motion().velocity
}

#[test]
fn a_coefficient_of_ones_own_is_the_only_drag_and_a_region_bounds_it() {
    let lists = r#""fluids": [ { "region": { "center": [0, 500], "size": [5000, 200] }, "current": [100, 0] } ],
        "bodies": [ { "name": "in", "position": [0, 500], "circle": 25, "mass": 2, "drag": { "k": 1 } },
                    { "name": "out", "position": [0, 350], "circle": 25 } ]"#;
    let world = after(world(lists), 100);
    // Through the fluid, v = v0 / (1 + k v0 t / m) = 2 / 2.
    assert!((velocity(&world, "in").x - 1.0).abs() < 0.02);
    assert_eq!(velocity(&world, "out"), Vec2::ZERO);
}

#[test]
fn an_emitter_spawns_in_its_carriers_frame_with_overrides_in_turn() {
    let lists = r#""bodies": [ { "name": "gun", "kind": "static", "position": [100, 0], "angle": 90 } ],
        "emitters": [ { "name": "shot", "on": "gun", "rate": 10, "stop": 0.35, "lifetime": 0.35, "prewarm": 5,
                        "body": { "circle": 1, "position": [50, 0], "velocity": [500, 0] },
                        "overrides": [ {}, { "velocity": [0, 250], "spin": 180 } ] } ]"#;
    let world = after(world(lists), 40);
    let counts = world.pool_counts().unwrap();
    assert_eq!((counts.spawned, counts.live, counts.idle, counts.cap), (4, 3, 2, 1000));
    let shot = |serial| world.bodies().find(|it| it.serial().0 == serial).unwrap().motion();
    assert_at(shot(3).position, [2.0, 3.0]);
    assert_at(shot(4).velocity, [-5.0, 0.0]);
    assert_near(shot(4).spin.to_degrees(), 180.0);
}

#[test]
fn timed_actions_push_in_si_and_move_in_the_scenes_units() {
    let lists = r#""bodies": [ { "name": "p", "circle": 9, "mass": 2, "inertia": 1, "angle": 90 },
                               { "name": "q", "grid": { "columns": 2, "spacing": [99, 0] }, "position": [0, 900], "circle": 9, "mass": 1 },
                               { "name": "r", "kind": "kinematic" } ],
        "actions": [ { "until": 0.5, "push": { "body": "p", "force": [4, 0], "local": true } },
                     { "at": 0.6, "push": { "body": "p", "angular_impulse": 3 } },
                     { "every": 0.3, "push": { "body": "q", "impulse": [1, 0] } },
                     { "at": 0.5, "do": [ { "move": { "body": "r", "position": [50, 0] } }, { "move": { "body": "r", "velocity": [0, 100] } } ] } ]"#;
    let world = after(world(lists), 100);
    assert_at(velocity(&world, "p"), [0.0, 1.0]);
    assert_near(named(&world, "p").motion().spin, 3.0);
    assert_eq!(["q.0", "q.1"].map(|name| velocity(&world, name).x), [4.0; 2]);
    assert_at(position(&world, "r"), [1.0, 1.0]);
}

#[test]
fn keys_drive_and_release_what_a_generator_made() {
    let lists = r#""bodies": [ { "name": "car", "car": { "torque": 3 } }, { "name": "cart", "car": {}, "position": [900, 0] } ],
        "actions": [ { "key_held": "Right", "label": "go", "motor": { "joint": "car", "speed": 180 } },
                     { "key": "x", "release": ["cart.rear_axle"], "gravity": [0, 100] },
                     { "key_released": "x", "remove": "car" } ]"#;
    let mut world = world(lists);
    let [right, x] = ["right", "x"].map(|name| Key::named(name).unwrap());
    assert_eq!(world.keys(), [(right, Some("go")), (x, None)]);
    world.set_key(right, true);
    world.set_key(x, true);
    let mut world = after(world, 1);
    for axle in ["car.rear_axle", "car.front_axle"].map(|name| joint(&world, name).def().motor) {
        assert_eq!((axle.speed.to_degrees(), axle.max_force), (180.0, 3.0));
    }
    assert_eq!((world.joints().count(), world.settings().gravity), (3, Vec2::new(0.0, 2.0)));
    world.set_key(x, false);
    assert_eq!(after(world, 1).body_count(), 3);
}

#[test]
fn an_event_reaches_the_other_body_and_a_joint_breaks() {
    let lists = r#""bodies": [ { "name": "goal", "kind": "static", "box": [50, 50], "sensor": true },
                               { "name": "load", "position": [0, 900], "circle": 9, "mass": 1 } ],
        "joints": [ { "kind": "revolute", "b": "load", "anchor": [0, 900], "break_force": 5 } ],
        "emitters": [ { "name": "ball", "body": { "circle": 5 } } ],
        "actions": [ { "at": 0, "spawn": { "emitter": "ball", "overrides": { "position": [-100, 0], "velocity": [500, 0] } } },
                     { "event": "sensor_begin", "a": "goal", "b": "ball", "remove": "other", "gravity": [0, 500] } ]"#;
    let state = |world: World| (world.pool_counts().unwrap().live, world.joints().count());
    assert_eq!([5, 30].map(|ticks| state(after(world(lists), ticks))), [(1, 1), (0, 0)]);
}

#[test]
fn chunks_follow_the_camera_a_point_or_a_body() {
    for (focus, live) in [
        ("", "b.2"),
        (r#", "focus": "Camera""#, "b.2"),
        (r#", "focus": [-5000, 0]"#, "b.0"),
        (r#", "focus": "b.1""#, "b.1"),
    ] {
        let world = world(&format!(
            r#""chunks": {{ "size": 500 {focus} }}, "camera": {{ "center": [5000, 0], "size": [9, 9] }},
               "bodies": [ {{ "name": "b", "grid": {{ "columns": 3, "spacing": [5000, 0] }}, "circle": 9 }} ]"#
        ));
        let movable: Vec<_> = world.bodies().filter(|it| it.is_movable()).map(|it| it.label()).collect();
        assert_eq!((movable, world.body_count()), (vec![live.to_owned()], 3));
    }
}

/// A scene of one line with a ball, a cart, a weld and a gun, and then these lists.
fn stage(lists: &str) -> String {
    let bodies = r#""bodies": [ { "name": "ball", "circle": 1 }, { "name": "cart", "car": {} } ]"#;
    let gun = r#""emitters": [ { "name": "gun", "cap": 5, "body": { "circle": 1 } } ],"#;
    let gun = if lists.contains("emitters") { "" } else { gun };
    format!(
        r#"{{ {bodies}, "joints": [ {{ "name": "glue", "kind": "weld", "b": "ball" }} ], {gun} {lists} }}"#
    )
}

#[test]
fn mistakes_in_fluids_and_chunks() {
    for (lists, field, at, words) in [
        (r#""fluids": [ { "density": -1 } ]"#, "fluids[0].density", "-1", "zero or more"),
        (
            r#""fluids": [ { "region": { "center": [0, 0], "size": [9, 0] } } ]"#,
            "fluids[0].region.size",
            "[9",
            "above zero",
        ),
        (r#""chunks": { "size": 0 }"#, "chunks.size", "0", "above zero"),
        (r#""chunks": { "size": 1, "radius": 500 }"#, "chunks.radius", "500", "limit of 100 chunks"),
        (r#""chunks": { "focus": "bal" }"#, "chunks.focus", "\"bal\"", r#"did you mean "ball"?"#),
        (r#""chunks": { "focus": 3 }"#, "chunks.focus", "3", "a name, or a list"),
    ] {
        assert_refused(&stage(lists), field, at, words);
    }
    assert_refused(
        &crate::one(r#""circle": 1, "drag": { "k": -1 }"#),
        "bodies[0].drag.k",
        "-1",
        "zero or more",
    );
}

#[test]
fn mistakes_in_emitters() {
    for (own, body, field, at, words) in [
        (r#""rate": 2e6"#, "", "rate", "2e6", "1,000,000"),
        (r#""cap": 2e6"#, "", "cap", "2e6", "limit of 1,000,000"),
        (r#""cap": 1, "prewarm": 2"#, "", "prewarm", "2", "above `cap`"),
        (r#""on": "bal""#, "", "on", "\"bal\"", r#"did you mean "ball"?"#),
        (r#""name": "ball""#, "", "name", "\"ball", "duplicate name"),
        (r#""spread": { "spin": -1 }"#, "", "spread.spin", "-1", "zero or more"),
        (r#""overrides": [ {}, { "mass": 0 } ]"#, "", "overrides[1].mass", "0", "above zero"),
        ("", r#""kind": "static""#, "body.kind", "\"static", "must not be static"),
        ("", r#""density": 0"#, "body.density", "0", "no mass"),
        ("", r#""name": "q""#, "body.name", "\"q", "belongs to the emitter"),
    ] {
        let text = stage(&format!(r#""emitters": [ {{ "body": {{ "circle": 1, {body} }}, {own} }} ]"#));
        assert_refused(&text, &format!("emitters[0].{field}"), at, words);
    }
    // The first would be refused for its mass, if it were ever made.
    let full = r#"{ "body": { "circle": 1, "mass": 0 }, "prewarm": 6e5, "cap": 6e5 }"#;
    assert_refused(
        &stage(&format!(r#""emitters": [{full}, {full}]"#)),
        "emitters[1].cap",
        "6e5",
        "1,200,000 pooled",
    );
}

#[test]
fn mistakes_in_actions() {
    for (fields, field, at, words) in [
        (r#""remove": "ball""#, "", "{", "never happens"),
        (r#""at": 1"#, "", "{", "does nothing"),
        (r#""at": -1, "remove": "ball""#, ".at", "-1", "zero or more"),
        (r#""at": 1, "key": "x""#, ".key", "\"x", "beside `at`"),
        (r#""key_held": "r""#, ".key_held", "\"r", "which the window uses"),
        (r#""event": "contact_begin""#, ".event", "\"con", "needs `a`"),
        (r#""event": "contact_end", "a": "gun", "b": "zzz""#, ".b", "\"zzz", "nor is an emitter"),
        (r#""at": 1, "a": "ball""#, ".a", "\"ball", "belongs to an `event`"),
        (r#""at": 1, "remove": "other""#, ".remove", "\"other", "on an `event`"),
        (r#""at": 1, "remove": "gun""#, ".remove", "\"gun", "names an emitter"),
        (r#""at": 1, "remove": "kart""#, ".remove", "\"kart", r#"did you mean "cart"?"#),
        (r#""at": 1, "do": [ { "gravity": [0, 0] }, { "release": [] } ]"#, ".do[1].release", "[]", "empty"),
        (r#""at": 1, "push": { "body": "ball" }"#, ".push", "{ \"body", "needs a `force`"),
        (r#""at": 1, "push": { "body": "ball", "torque": 1e99 }"#, ".push.torque", "1e99", "finite"),
        (r#""at": 1, "move": { "body": "cart", "position": [7, 0] }"#, ".move.position", "[7", "same place"),
        (r#""at": 1, "spawn": { "emitter": "gun", "count": 6 }"#, ".spawn.count", "6", "`cap` of 5"),
        (r#""at": 1, "motor": { "joint": "glue" }"#, ".motor.joint", "\"glue", "is a weld"),
        (r#""at": 1, "motor": { "joint": "cart" }"#, ".motor.max_force", "{ \"joint", "is needed"),
    ] {
        let text = stage(&format!(r#""actions": [ {{ {fields} }} ]"#));
        assert_refused(&text, &format!("actions[0]{field}"), at, words);
    }
    let crowd = r#""bodies": [ { "name": "b", "grid": { "rows": 2000 }, "circle": 1 } ]"#;
    let text = format!(r#"{{ {crowd}, "actions": [ {{ "at": 1, "remove": {:?} }} ] }}"#, ["b"; 501]);
    assert_refused(&text, "actions[0].remove", "[", "effects, above the limit of 1,000,000");
}

#[test]
fn what_would_do_nothing_gets_a_warning() {
    let text = r#"{ "bodies": [ { "name": "b", "circle": 1, "drag": { "k": 1 } } ],
        "emitters": [ { "body": { "circle": 1 } } ],
        "actions": [ { "key": "x", "push": { "body": "b", "force": [1, 0] } } ] }"#;
    let warnings = scene(text).warnings;
    let starts = [
        "bodies[0].drag of \"b\": has no effect",
        "emitters[0]: spawns nothing",
        "actions[0].push: gives a force for only",
    ];
    assert!(
        warnings.len() == 3 && warnings.iter().zip(starts).all(|(it, start)| it.contains(start)),
        "{warnings:?}"
    );
}

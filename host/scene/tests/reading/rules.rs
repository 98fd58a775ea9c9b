//! Conditions, counters and the parties of events, from a scene's text to what its actions do.

use enginebay_scene::{Scene, SceneText};
use enginebay_world::{Key, World};
use serde_json::{Value, json};

use crate::{after, assert_at, assert_near, assert_refused, named, position, scene};

fn floor() -> Value {
    json!({ "name": "floor", "kind": "static", "position": [0, -1], "box": [200, 2] })
}

/// At 100 Hz, with a floor and the scene's counters `n` and `m`.
fn text(bodies: Value, actions: Value) -> Value {
    let bodies = [&[floor()], &bodies.as_array().unwrap()[..]].concat();
    json!({ "hz": 100, "counters": { "n": 0, "m": 0 }, "bodies": bodies, "actions": actions })
}

fn run(text: &Value, ticks: u32) -> World {
    let scene = scene(&text.to_string());
    assert_eq!(scene.warnings, [""; 0]);
    after(scene.world, ticks)
}

/// The scene's `n` and `m`.
fn counts(world: &World) -> Vec<f64> {
    ["n", "m"].into_iter().filter_map(|name| world.counters().get(name.parse().unwrap())).collect()
}

fn health(world: &World, name: &str) -> f64 {
    named(world, name).counters().get("health".parse().unwrap()).unwrap()
}

/// An action that counts in a counter of the scene how often it happens.
fn counting(counter: &str, mut action: Value) -> Value {
    action["add"] = json!({ "counter": counter, "value": 1 });
    action
}

fn drifting(name: &str, [x, y]: [f32; 2], speed: f32) -> Value {
    json!({ "name": name, "position": [x, y], "velocity": [speed, 0], "circle": 0.1, "gravity_scale": 0 })
}

#[test]
fn when_acts_as_a_condition_begins_and_while_for_as_long_as_it_holds() {
    let back = json!({ "when": "x puck > 0.995", "move": { "body": "puck", "position": [0, 5] } });
    let actions = json!([counting("n", back), counting("m", json!({ "while": "x puck > 0.895" }))]);
    assert_eq!(counts(&run(&text(json!([drifting("puck", [0.0, 5.0], 1.0)]), actions), 350)), [3.0, 30.0]);

    // One that holds at the start begins there, but an engine must first have said what touches.
    let resting = json!([{ "name": "box", "position": [0, 0.499], "box": [1, 1] }]);
    let actions = [("n", "y box < 1"), ("m", "touching box floor = 0")]
        .map(|(it, when)| counting(it, json!({ "when": when })));
    assert_eq!(counts(&run(&text(resting, json!(actions)), 50)), [1.0, 0.0]);
}

#[test]
fn a_guard_that_fails_uses_up_neither_once_nor_the_cooldown() {
    let actions = json!([
        counting("n", json!({ "every": 0.1, "if": "time > 0.55 and counter m < 1", "once": true })),
        counting("m", json!({ "key_held": "x", "if": "counter n", "cooldown": 10 })),
    ]);
    let mut world = run(&text(json!([]), actions), 0);
    world.set_key(Key::named("x").unwrap(), true);
    assert_eq!(counts(&after(world.clone(), 60)), [0.0, 0.0]);
    assert_eq!(counts(&after(world.clone(), 61)), [1.0, 1.0], "each sees what those before it have done");
    assert_eq!(counts(&after(world, 200)), [1.0, 1.0]);
}

#[test]
fn when_each_acts_on_each_body_of_a_group_down_to_the_last() {
    let mut row = drifting("puck", [-3.0, 5.0], 1.0);
    row["grid"] = json!({ "columns": 3, "spacing": [1, 0] });
    let goal = json!({ "name": "goal", "kind": "static", "position": [0, 5] });
    let action = counting("n", json!({ "when_each": "distance puck goal < 0.5", "remove": "self" }));
    let level = text(json!([row, goal]), json!([action]));
    for (ticks, gone) in [(100, 0), (200, 1), (300, 2), (500, 3)] {
        let world = run(&level, ticks);
        assert_eq!((counts(&world)[0], world.body_count()), (gone as f64, 5 - gone));
        named(&world, "goal");
    }
}

#[test]
fn a_blow_costs_each_body_of_a_group_its_impulse_unless_it_is_too_weak() {
    let ball = |name, x: f32, speed| {
        let mut ball = drifting(name, [x, 5.0], speed);
        (ball["mass"], ball["counters"]) = (json!(2), json!({ "Health": 100 }));
        ball
    };
    let balls = json!([
        ball("ball.a", -1.0, 3.0),
        ball("ball.b", 1.0, -3.0),
        ball("ball.c", 10.0, 0.9),
        ball("ball.d", 11.0, 0.0)
    ]);
    let hit = json!({ "event": "contact_begin", "a": "ball", "min_impulse": 2 });
    let mut damage = hit.clone();
    damage["add"] = json!({ "body": "self", "counter": "health", "value": -1, "per_impulse": -10 });
    let world = run(&text(balls, json!([damage, counting("n", hit)])), 150);
    // Each of the first two loses 3 m/s at 2 kg.
    for (name, left) in [("ball.a", 39.0), ("ball.b", 39.0), ("ball.c", 100.0), ("ball.d", 100.0)] {
        assert!((health(&world, name) - left).abs() < 1.0, "{name}: {}", health(&world, name));
    }
    assert_eq!(counts(&world)[0], 1.0, "without \"self\", an event counts once");
}

#[test]
fn a_guard_can_measure_the_bodies_of_the_event() {
    let gate =
        json!({ "name": "gate", "kind": "static", "position": [1, 5], "box": [0.2, 8], "sensor": true });
    let bodies = json!([gate, drifting("Cars 1", [0.0, 4.0], 1.0), drifting("Cars 2", [0.0, 6.0], 3.0)]);
    let trap = json!({ "event": "sensor_begin", "a": "gate", "b": "Cars*", "if": "speed other > 2 and x self = 1", "remove": "other" });
    let world = run(&text(bodies, json!([trap])), 150);
    assert_eq!(Vec::from_iter(world.bodies().filter_map(|it| it.name())), ["floor", "gate", "Cars 1"]);
}

#[test]
fn data_tells_the_shapes_of_one_body_apart_and_changes_nothing_for_its_name() {
    let strip = |from: i32, to: i32, data: Value| json!({ "segment": [[from, 2], [to, 2]], "before": [from - 1, 2], "after": [to + 1, 2], "data": data });
    let lava = json!({ "hot": true });
    let level = json!({ "name": "level", "kind": "static", "friction": 0, "data": { "level": 1 }, "shapes": [
        strip(-2, 2, Value::Null), strip(2, 3, lava.clone()), strip(3, 4, lava.clone()), strip(4, 6, json!("ice")),
        strip(6, 8, lava), strip(8, 30, Value::Null) ] });
    let sled = json!({ "name": "sled", "position": [0, 2.25], "velocity": [5, 0], "friction": 0, "shapes": [
        { "box": [0.3, 0.5], "offset": [0.15, 0], "data": "nose" }, { "box": [0.3, 0.5], "offset": [-0.15, 0] } ] });
    for (a, b, [begins, ends]) in [
        (json!("sled"), json!("level"), [1.0, 0.0]),
        (json!("sled"), json!({ "data": { "hot": true } }), [2.0, 2.0]),
        (json!("sled"), json!({ "data": { "hot": true, "level": 1 }, "body": "level" }), [2.0, 2.0]),
        (json!({ "data": "ice" }), Value::Null, [1.0, 1.0]),
        (json!({ "data": "nose" }), json!(["floor", "level"]), [1.0, 0.0]),
    ] {
        let on = |counter, event| counting(counter, json!({ "event": event, "a": a, "b": b }));
        let world =
            run(&text(json!([level, sled]), json!([on("n", "contact_begin"), on("m", "contact_end")])), 200);
        assert_eq!(counts(&world), [begins, ends], "{a} and {b}");
        assert_near(position(&world, "sled").x, 10.0);
    }
    let once = counting("n", json!({ "while": "begins sled level = 1 and touching sled level = 1" }));
    assert_eq!(counts(&run(&text(json!([level, sled]), json!([once])), 200))[0], 199.0);
}

#[test]
fn one_component_of_a_velocity_is_set_and_a_body_goes_to_another() {
    let mut level = text(
        json!([drifting("puck", [0.0, 500.0], 100.0), { "name": "start", "kind": "static", "position": [300, 400] }]),
        json!([
            { "at": 0, "move": { "body": "puck", "vy": 50 } },
            { "at": 1, "move": { "body": "puck", "at": "start", "position": [0, 10], "vx": 0 }, "spawn": { "emitter": "dust", "at": "start" } },
        ]),
    );
    level["units"] = json!({ "pixels_per_metre": 100, "y": "down" });
    level["emitters"] =
        json!([{ "name": "dust", "body": { "position": [-100, 0], "circle": 5, "gravity_scale": 0 } }]);
    assert_at(named(&run(&level, 10), "puck").motion().velocity, [1.0, 0.5]);
    let world = run(&level, 200);
    assert_at(position(&world, "puck"), [3.0, 4.6]);
    assert_at(position(&world, "dust"), [2.0, 4.0]);
}

#[test]
fn each_spawn_and_each_part_has_counters_of_its_own() {
    let row = json!({ "name": "post", "kind": "static", "grid": { "columns": 2 }, "box": [1, 1], "position": [50, 0],
        "counters": { "health": 3, "armour": 1 }, "parts": { "1": { "counters": { "health": 9 } } } });
    let mut level = text(
        json!([row]),
        json!([
            { "event": "contact_begin", "a": "drop", "add": { "body": "self", "counter": "health", "value": -5 } },
            counting("n", json!({ "when_each": "counter health drop = 0", "remove": "self" })),
        ]),
    );
    level["emitters"] = json!([{ "name": "drop", "rate": 1, "cap": 1, "body": { "position": [0, 1], "circle": 0.1, "counters": { "health": 5 } } }]);
    let world = run(&level, 310);
    assert_eq!([counts(&world)[0], health(&world, "drop")], [3.0, 5.0]);
    assert_eq!(named(&world, "post.1").counters().to_string(), "armour 1, health 9");
    assert_eq!(health(&world, "post.0"), 3.0);
}

#[test]
fn a_saved_scene_goes_on_with_what_its_conditions_remember() {
    let mut row = drifting("puck", [-3.0, 5.0], 1.0);
    (row["grid"], row["counters"]) = (json!({ "columns": 3, "spacing": [1, 0] }), json!({ "health": 4 }));
    // One rests from the start, and one lands after 1.8 s.
    let crates = [(0, 0.5), (1, 16.4)]
        .map(|(it, y)| json!({ "name": format!("crate.{it}"), "position": [50 + 5 * it, y], "box": [1, 1] }));
    let bodies = json!([drifting("victim", [0.0, 9.0], 0.0), row, crates[0], crates[1]]);
    let conditions = [
        json!({ "when": "time > 0.2" }),
        json!({ "when": "time > 2.5" }),
        json!({ "when": "count victim = 0" }),
        json!({ "while": "count victim = 0 and time < 3" }),
        json!({ "when": "duration (lowest x puck > -3.5) > 2" }),
        json!({ "when_each": "moved puck > 2.005" }),
        json!({ "when_each": "max x puck > -1.005" }),
        json!({ "when_each": "counter health spark < 1" }),
        json!({ "every": 0.5, "if": "x puck.0 < -2.9 at 1 and range x puck > 2.2" }),
        json!({ "when": "times (count spark > 0) >= 3" }),
        json!({ "when": "begins crate >= 2" }),
        json!({ "event": "contact_begin", "a": "crate" }),
    ];
    for condition in conditions {
        let hurt = json!({ "when_each": "x spark > 20.3", "add": { "body": "self", "counter": "health", "value": -1 } });
        let dent = json!({ "at": 0.5, "remove": "victim", "add": { "body": "puck.1", "counter": "health", "value": -1.5 } });
        let mut level = text(bodies.clone(), json!([hurt, dent, counting("n", condition.clone())]));
        let mut spark = drifting("", [20.0, 5.0], 1.0);
        (spark["name"], spark["counters"]) = (Value::Null, json!({ "health": 1 }));
        level["emitters"] = json!([{ "name": "spark", "rate": 1, "lifetime": 0.8, "body": spark }]);
        let source = SceneText::new(level.to_string(), "test");
        let first = source.scene().unwrap();
        let whole = after(first.world.clone(), 400);
        assert!(counts(&whole)[0] > 0.0, "{condition}");
        for ticks in [0, 150, 260] {
            let saved = first.text_at(&source, &after(first.world.clone(), ticks)).unwrap();
            let rest = after(Scene::parse(&saved, "saved").unwrap().world, 400 - ticks);
            assert_eq!(counts(&rest), counts(&whole), "{condition} after {ticks}: {saved}");
            assert_eq!(named(&rest, "puck.1").counters(), named(&whole, "puck.1").counters());
        }
    }
}

#[test]
fn a_condition_of_an_included_file_keeps_that_files_units() {
    let folder = tempfile::tempdir().unwrap();
    let part = json!({ "units": { "pixels_per_metre": 10, "y": "down" }, "counters": { "n": 0 },
        "bodies": [{ "name": "stone", "circle": 1 }], "actions": [counting("n", json!({ "when": "y stone > 49 and vy stone > 0" }))] });
    std::fs::write(folder.path().join("part.json"), part.to_string()).unwrap();
    std::fs::write(
        folder.path().join("whole.json"),
        r#"{ "hz": 100, "include": ["part.json"], "counters": { "n": 5 } }"#,
    )
    .unwrap();
    let source = SceneText::read(folder.path().join("whole.json"), &<_>::default()).unwrap();
    let whole = source.scene().unwrap();
    let saved = scene(&whole.text_at(&source, &whole.world).unwrap());
    for world in [whole.world, saved.world] {
        assert_eq!([95, 105].map(|ticks| counts(&after(world.clone(), ticks))[0]), [5.0, 6.0]);
    }
}

#[test]
fn a_mistake_is_refused_by_name() {
    let add = r#""add": { "counter": "score", "value": 1 }"#;
    let hit = r#""event": "contact_begin", "a": "pig""#;
    for (action, field, at, words) in [
        (format!(r#""when": "y pog < 0", {add}"#), "when", "\"y pog", "did you mean `pig`"),
        (format!(r#""when": "score > 3", {add}"#), "when", "\"score >", "write `counter score`"),
        (format!(r#""while": "counter scor > 3", {add}"#), "while", "\"counter sc", "did you mean `score`"),
        (format!(r#""at": 1, "if": "counter health > 0", {add}"#), "if", "\"counter h", "name a body too"),
        (format!(r#""if": "time > 1", {add}"#), "if", "\"time", "write `when`"),
        (format!(r#""key": "x", "when": "time > 1", {add}"#), "when", "\"time", "written `if`"),
        (format!(r#""when_each": "time > 1", {add}"#), "when_each", "\"time", "otherwise use `when`"),
        (format!(r#""when": "y #0 > 1", {add}"#), "when", "\"y #", "use a name"),
        (format!(r#""at": 1, "if": "y other > 1", {add}"#), "if", "\"y o", "only in the `if` of an `event`"),
        (format!(r#"{hit}, "if": "max y other > 1", {add}"#), "if", "\"max", "no past"),
        (format!(r#""when": "time > 1", "state": {{ "trigger": "1" }}, {add}"#), "when", "\"time", "`state`"),
        (format!(r#"{hit}, "min_impulse": -1, {add}"#), "min_impulse", "-1", "zero or more"),
        (
            format!(r#""event": "contact_end", "a": "pig", "min_impulse": 1, {add}"#),
            "min_impulse",
            "1",
            "contact_begin",
        ),
        (format!(r#"{hit}, "b": ["pig", "wolf"], {add}"#), "b", "[", "no body is called \"wolf\""),
        (format!(r#"{hit}, "b": {{}}, {add}"#), "b", "{}", "needs `data`"),
        (r#""at": 1, "remove": "self""#.into(), "remove", "\"self", "`when_each`"),
        (r#""at": 1, "add": { "counter": "score" }"#.into(), "add", "{", "needs a `value`"),
        (r#""at": 1, "set": { "counter": "score", "value": 1e30 }"#.into(), "set.value", "1e30", "1e15"),
        (
            r#""at": 1, "add": { "counter": "score", "per_impulse": 1 }"#.into(),
            "add.per_impulse",
            "1",
            "contact_begin",
        ),
        (
            r#""at": 1, "add": { "body": "pig", "counter": "helth", "value": 1 }"#.into(),
            "add.counter",
            "\"helth",
            "`health`",
        ),
        (
            r#""at": 1, "move": { "body": "pig", "vx": 1, "velocity": [0, 0] }"#.into(),
            "move.velocity",
            "[",
            "beside `vx`",
        ),
        (r#""at": 1, "move": { "body": "pig", "at": "sty" }"#.into(), "move.at", "\"sty", "no body"),
    ] {
        let pig = r#"{ "name": "pig", "circle": 1, "counters": { "health": 3 } }"#;
        let text =
            format!(r#"{{ "counters": {{ "score": 0 }}, "bodies": [{pig}], "actions": [{{ {action} }}] }}"#);
        assert_refused(&text, &format!("actions[0].{field}"), at, words);
    }
    assert_refused(r#"{ "counters": { "a": "1" } }"#, "counters.a", "\"1\"", "a number");
    assert_refused(r#"{ "counters": { "a": 1, "A": 2 } }"#, "counters", "{", "duplicate");
    let lost =
        text(json!([]), json!([counting("n", json!({ "event": "contact_begin", "a": { "data": "lava" } }))]));
    assert!(scene(&lost.to_string()).warnings[0].contains("actions[0].a.data: matches no body or shape"));
}

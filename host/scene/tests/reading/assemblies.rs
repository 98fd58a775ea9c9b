use enginebay_api::{BodyKind, JointKind};
use enginebay_world::World;

use crate::{assert_at, assert_near, assert_refused, joint, named, one, one_in_pixels, position, scene};

fn made(fields: &str) -> World {
    scene(&one(&format!(r#""name": "x", {fields}"#))).world
}

fn made_in_pixels(fields: &str) -> World {
    scene(&one_in_pixels(&format!(r#""name": "x", {fields}"#))).world
}

fn joint_names(world: &World) -> Vec<String> {
    world.joints().map(|joint| joint.label()).collect()
}

#[test]
fn a_rope_runs_from_a_pin_to_a_free_end() {
    let world = made(r#""rope": { "links": 3, "to": [0, -3] }, "position": [1, 5]"#);
    assert_eq!(joint_names(&world), ["x.0", "x.1", "x.2"]);
    assert!(joint(&world, "x.0").def().a.is_world());
    assert_at(world.anchors(joint(&world, "x.2"))[1], [1.0, 3.0]);
    assert_at(named(&world, "x.2").bounds().min, [0.875, 1.875]);
    assert_eq!(
        joint_names(&made(r#""rope": { "links": 2, "to": [1, 0], "pinned": [false, true] }"#)),
        ["x.1", "x.2"]
    );
}

#[test]
fn a_rope_ties_the_bodies_that_it_names() {
    let text = r#"{ "bodies": [ { "name": "p", "circle": 1 }, { "name": "q", "position": [6, 0], "circle": 1 },
        { "name": "x", "rope": { "links": 4, "from": [1, 0], "to": [5, 0], "a": "p", "b": "q" }, "circle": 0.3 } ] }"#;
    let world = scene(text).world;
    for (end, body, x) in [("x.0", "p", 1.0), ("x.4", "q", -1.0)] {
        assert_eq!(joint(&world, end).def().a, named(&world, body).id());
        assert_at(joint(&world, end).def().frame_a.anchor, [x, 0.0]);
    }
    assert_eq!(named(&world, "x.3").shapes()[0].radius, 0.3);
}

#[test]
fn a_bridge_of_equal_planks_sags_toward_the_bottom_of_the_view() {
    for (world, middle) in [
        (made(r#""bridge": { "links": 10, "from": [-4, 0], "to": [4, 0], "sag": 1 }"#), -1.0),
        (made(r#""bridge": { "links": 10, "from": [4, 0], "to": [-4, 0], "sag": 1 }"#), -1.0),
        (made_in_pixels(r#""bridge": { "links": 10, "from": [-200, 0], "to": [200, 0], "sag": 50 }"#), 1.0),
    ] {
        assert_at(world.anchors(joint(&world, "x.5"))[0], [0.0, middle]);
        assert!(joint(&world, "x.0").def().a.is_world() && joint(&world, "x.10").def().a.is_world());
        let half = named(&world, "x.0").shapes()[0].vertices[1].x;
        for index in 0..10 {
            assert_at(joint(&world, &format!("x.{index}")).def().frame_b.anchor, [-half, 0.0]);
        }
        assert_at(joint(&world, "x.10").def().frame_b.anchor, [half, 0.0]);
    }
}

#[test]
fn a_cloth_hangs_from_its_pins() {
    let is_pin = |world: &World| -> Vec<_> {
        world.bodies().map(|it| u8::from(it.properties().kind == BodyKind::STATIC)).collect()
    };
    let world = made_in_pixels(r#""cloth": { "columns": 3, "rows": 2, "spacing": [50, 100] }, "circle": 5"#);
    assert_eq!((is_pin(&world), world.joints().count()), (vec![1, 1, 1, 0, 0, 0], 7));
    assert_at(position(&world, "x.2.1"), [1.0, 2.0]);
    let thread = joint(&world, "x.1.0.down").def();
    assert!(thread.is_rod() && thread.length == 2.0 && thread.b == named(&world, "x.1.1").id());

    let world =
        made(r#""cloth": { "columns": 2, "rows": 2, "pins": [[0, 1]], "hinged": true }, "circle": 1"#);
    assert_eq!(is_pin(&world), [0, 0, 1, 0]);
    assert!(world.joints().all(|joint| joint.def().kind == JointKind::REVOLUTE));
    assert_at(world.anchors(joint(&world, "x.0.1.right"))[0], [0.0, -2.0]);
    let [first, last] = ["x.0.0", "x.1.1"].map(|name| named(&world, name));
    assert!(
        !first.shapes()[0].surface.meets(&last.shapes()[0].surface)
            && !last.properties().fixed_rotation.is_on()
    );
}

#[test]
fn a_soft_body_is_braced_about_its_centre() {
    let world = made(r#""soft_body": { "columns": 3, "rows": 3 }, "circle": 0.5, "position": [7, 7]"#);
    assert_at(position(&world, "x.1.1"), [7.0, 7.0]);
    assert_at(position(&world, "x.0.0"), [6.0, 8.0]);
    assert_eq!(world.joints().filter(|joint| joint.def().spring.enabled.is_on()).count(), 20);
    assert_near(joint(&world, "x.1.0.down_left").def().length, 2f32.sqrt());
}

#[test]
fn a_car_stands_on_its_wheels_and_drives_toward_x_whichever_way_y_points() {
    for (world, up) in
        [(made(r#""car": { "speed": 4 }"#), 1.0), (made_in_pixels(r#""car": { "speed": 200 }"#), -1.0)]
    {
        assert_at(position(&world, "x.rear_wheel"), [-1.0, -0.4 * up]);
        assert_at(position(&world, "x.front_wheel"), [1.0, -0.4 * up]);
        assert!(named(&world, "x.chassis").state().position.y * up > 0.0);
        let axle = joint(&world, "x.front_axle").def();
        assert!(axle.kind == JointKind::WHEEL && axle.motor.enabled.is_on() && axle.spring.enabled.is_on());
        assert_near(axle.motor.speed, -10.0 * up);
    }
    let cart = made(r#""car": {}, "box": [3, 0.2], "mass": 50, "angle": 90"#);
    assert_at(position(&cart, "x.front_wheel"), [0.4, 1.0]);
    assert!(named(&cart, "x.front_wheel").properties().mass < 1.0);
    let axle = joint(&cart, "x.rear_axle").def();
    assert!(!axle.motor.enabled.is_on());
    assert_near(axle.frame_a.angle.to_degrees(), 90.0);
}

#[test]
fn walls_enclose_their_size_and_open_where_the_view_says() {
    let world =
        made_in_pixels(r#""walls": { "size": [400, 200], "thickness": 50, "open": ["Top", "left"] }"#);
    let walls = named(&world, "x");
    assert_eq!((walls.properties().kind, walls.shapes().len()), (BodyKind::STATIC, 2));
    assert_at(walls.bounds().min, [-4.0, -2.0]);
    assert_at(walls.bounds().max, [5.0, 3.0]);
    let drum = made(r#""walls": { "size": [4, 4], "thickness": 1 }, "kind": "dynamic""#);
    assert_near(named(&drum, "x").properties().mass, 20.0);
}

#[test]
fn a_grid_leaves_room_for_whole_assemblies_and_numbers_them() {
    let world = made(r#""car": {}, "grid": { "columns": 2 }"#);
    assert_at(position(&world, "x.1.chassis"), [1.6, 0.0]);
    assert_eq!(joint_names(&world), ["x.0.rear_axle", "x.0.front_axle", "x.1.rear_axle", "x.1.front_axle"]);
}

#[test]
fn overrides_reach_every_copy_and_a_name_wins_over_all() {
    let world = scene(&one(
        r##""rope": { "links": 2, "to": [2, 0] }, "grid": { "rows": 2 }, "box": [1, 0.5],
            "parts": { "1": { "density": 8, "color": "#fff" }, "all": { "density": 4, "friction": 0 } },
            "joints": { "0": { "limits": [-90, 90] }, "all": { "limits": [0, 0], "motor": { "max_force": 3 } } }"##,
    ))
    .world;
    let parts: Vec<_> =
        world.bodies().map(|it| (it.properties().mass, it.shapes()[0].surface.friction)).collect();
    assert_eq!(parts, [(2.0, 0.0), (4.0, 0.0), (2.0, 0.0), (4.0, 0.0)]);
    let joints: Vec<_> =
        world.joints().map(|it| (it.def().limit.high.to_degrees(), it.def().motor.max_force)).collect();
    assert_eq!(joints, [(90.0, 3.0), (0.0, 3.0), (90.0, 3.0), (0.0, 3.0)]);
}

#[test]
fn mistakes_are_placed_at_the_field_that_was_written() {
    for (fields, field, at, words) in [
        (r#""ragdoll": { "scale": 0 }"#, "ragdoll.scale", "0", "above zero"),
        (r#""ragdoll": { "joint_friction": -1 }"#, "ragdoll.joint_friction", "-1", "zero or more"),
        (r#""ragdoll": {}, "circle": 1"#, "ragdoll", "{}", "makes its own shapes"),
        (r#""ragdoll": {}, "density": 0"#, "density", "0", "no mass"),
        (r#""ragdoll": {}, "angle": 1e300"#, "angle", "1e300", "finite"),
        (r#""ragdoll": {}, "car": { }"#, "car", "{ }", "beside `ragdoll`"),
        (r#""ragdoll": {}, "parts": { "hed": { } }"#, "parts.hed", "{ }", r#"did you mean "head"?"#),
        (r#""ragdoll": {}, "parts": { "head": { "mass": 0 } }"#, "parts.head.mass", "0", "above zero"),
        (
            r#""ragdoll": {}, "parts": { "all": { "friction": -1 } }"#,
            "parts.all.friction",
            "-1",
            "zero or more",
        ),
        (
            r#""ragdoll": {}, "parts": { "head": {}, "head": {} }"#,
            "parts",
            "{ \"head",
            "duplicate key `head`",
        ),
        (
            r#""ragdoll": {}, "joints": { "neck": { "limits": [9, 1] } }"#,
            "joints.neck.limits",
            "[9",
            "low value",
        ),
        (
            r#""car": {}, "joints": { "all": { "spring": { "hz": 0 } } }"#,
            "joints.all.spring.hz",
            "0",
            "above zero",
        ),
        (
            r#""car": {}, "joints": { "all": { "break_force": 0 } }"#,
            "joints.all.break_force",
            "0",
            "above zero",
        ),
        (r#""car": {}, "joints": { "q": { } }"#, "joints.q", "{ }", r#"such as "rear_axle""#),
        (r#""car": { "wheel_radius": 3 }"#, "car.wheel_radius", "3", "half of the wheelbase"),
        (r#""circle": 1, "parts": { }"#, "parts", "{ }", "entry that has parts"),
        (r#""chain": { "links": 9 }"#, "chain", "{ \"links", "write `rope`"),
        (r#""rope": { "links": 2, "to": [0, 0] }"#, "rope.to", "[0", "another point"),
        (r#""rope": { "links": 2, "to": [1, 0], "b": "q" }"#, "rope.b", "\"q", "no body above this entry"),
        (r#""bridge": { "planks": 2 }"#, "bridge.planks", "2", "did you mean `links`?"),
        (r#""cloth": { "columns": 2, "rows": 2 }"#, "cloth", "{ \"col", "needs a shape"),
        (
            r#""cloth": { "columns": 2, "rows": 2, "pins": [[2, 0]] }, "circle": 1"#,
            "cloth.pins[0]",
            "[2",
            "to [1, 1]",
        ),
        (
            r#""soft_body": { "columns": 2, "rows": 2, "spacing": [1, 0] }, "circle": 1"#,
            "soft_body.spacing",
            "[1",
            "above",
        ),
        (r#""walls": { "size": [1, 1], "open": ["up"] }"#, "walls.open[0]", "\"up", "unknown word"),
        (r#""walls": { "size": [1, 1], "thickness": 1e-9 }"#, "walls", "{ \"size", "too small to simulate"),
        (r#""stack": { "count": 2, "spacing": [0, 0] }, "circle": 1"#, "stack.spacing", "[0", "same place"),
    ] {
        assert_refused(&one(fields), &format!("bodies[0].{field}"), at, words);
    }
}

#[test]
fn every_generator_is_counted_before_any_runs() {
    for (fields, key, sum) in [
        (r#""ragdoll": {}, "grid": { "rows": 200000 }"#, "grid", "2,000,001 bodies"),
        (r#""car": {}, "scatter": { "count": 1e6, "size": [1, 1] }"#, "scatter", "3,000,001 bodies"),
        (r#""rope": { "links": 2e6, "to": [9, 0] }"#, "rope", "2,000,001 bodies"),
        (
            r#""bridge": { "links": 1, "to": [9, 0] }, "stack": { "count": 1.5e6 }"#,
            "stack",
            "3,000,000 joints",
        ),
        (r#""cloth": { "columns": 2e6, "rows": 2e6 }, "circle": 1"#, "cloth", "4,000,000,000,001 bodies"),
        (r#""soft_body": { "columns": 1000, "rows": 1000 }, "circle": 1"#, "soft_body", "3,994,002 joints"),
        (r#""walls": { "size": [1, 1] }, "grid": { "rows": 1e6 }"#, "grid", "4,000,001 shapes"),
    ] {
        // The first entry would be refused for its mass, if it were ever made.
        let text = format!(r#"{{ "bodies": [ {{ "circle": 1, "mass": 0 }}, {{ {fields} }} ] }}"#);
        assert_refused(&text, &format!("bodies[1].{key}"), "{", sum);
    }
}

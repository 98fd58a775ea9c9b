//! What each field becomes in the world.

use std::f32::consts::{FRAC_PI_2, PI};

use enginebay_api::{BodyKind, JointDef, Surface, Vec2};
use enginebay_world::{Bounds, Settings};

use crate::{assert_near, body, one, scene};

#[test]
fn an_empty_scene_has_the_defaults() {
    let scene = scene("{}");
    let expected = Settings {
        gravity: Vec2::new(0.0, -9.81),
        hz: 120.0,
        sleep: true,
        continuous: true,
        bounce_threshold: 0.5,
    };
    assert_eq!((*scene.world.settings(), scene.camera, scene.steps), (expected, None, None));
}

#[test]
fn every_field_of_a_body_arrives() {
    let mut scene = scene(&one(
        r##""position": [1, 2], "angle": 90, "velocity": [3, 4], "spin": 180, "mass": 5, "inertia": 6,
            "center": [1, 0], "linear_damping": 7, "angular_damping": 8, "gravity_scale": 9, "bullet": true,
            "can_sleep": false, "color": "#f80", "circle": 1, "friction": 0.1, "restitution": 0.2, "sensor": true,
            "group": -2, "category": 4, "mask": -1"##,
    ));
    assert_eq!(scene.world.frame().draw_list.bodies[0].as_ref().unwrap().color.unwrap().0, [255, 136, 0]);
    let body = scene.world.bodies().next().unwrap();
    let (state, it) = (body.state(), body.properties());
    assert_near((state.position - Vec2::new(1.0, 3.0)).length(), 0.0);
    assert_eq!((state.angle, state.velocity, state.spin), (FRAC_PI_2, Vec2::new(3.0, 4.0), PI));
    assert_eq!(
        [it.mass, it.inertia, it.linear_damping, it.angular_damping, it.gravity_scale],
        [5., 6., 7., 8., 9.]
    );
    assert_eq!((it.kind, it.bullet.is_on(), it.can_sleep.is_on()), (BodyKind::DYNAMIC, true, false));
    let surface =
        Surface { friction: 0.1, restitution: 0.2, category: 4, mask: u32::MAX, group: u32::MAX - 1 };
    assert_eq!((body.shapes()[0].surface, body.shapes()[0].sensor.is_on()), (surface, true));
}

#[test]
fn listed_shapes_take_their_bodys_material_unless_they_have_their_own() {
    let body = body(
        r#""density": 2, "friction": 0.1, "shapes": [ { "box": [1, 1] }, { "box": [1, 1], "friction": 1 } ]"#,
    );
    assert_eq!(body.properties().mass, 4.0);
    assert_eq!(body.shapes().iter().map(|shape| shape.surface.friction).collect::<Vec<_>>(), [0.1, 1.0]);
}

#[test]
fn pixels_scale_lengths_but_not_masses_forces_or_angles() {
    let scene = scene(
        r#"{ "units": { "pixels_per_metre": 50, "y": "down" }, "bounce_threshold": 100, "hz": 60, "seconds": 1.5,
             "camera": { "center": [100, 50], "size": [200, 100] },
             "bodies": [ { "name": "b", "position": [100, 200], "velocity": [0, 25], "angle": 90, "box": [50, 100] } ],
             "joints": [ { "kind": "prismatic", "b": "b", "limits": [-50, 100], "motor": { "speed": 25, "max_force": 7 } } ] }"#,
    );
    let (settings, body) = (scene.world.settings(), scene.world.bodies().next().unwrap());
    assert_eq!(
        (settings.gravity, settings.bounce_threshold, scene.steps),
        (Vec2::new(0.0, 9.81), 2.0, Some(90))
    );
    assert_eq!(scene.camera, Some(Bounds { min: Vec2::ZERO, max: Vec2::new(4.0, 2.0) }));
    assert_eq!((body.state().position, body.state().velocity.y), (Vec2::new(2.0, 4.0), 0.5));
    assert_eq!(body.properties().mass, 2.0);
    let JointDef { limit, motor, .. } = *scene.world.joints().next().unwrap().def();
    assert_eq!([limit.low, limit.high, motor.speed, motor.max_force], [-1.0, 2.0, 0.5, 7.0]);

    assert_eq!(scene.units.vector_from_si(body.state().position), [100.0, 200.0]);
    assert_eq!(scene.units.angle_from_si(body.state().angle), 90.0);
}

#[test]
fn a_joints_numbers_are_angles_or_lengths_by_its_kind() {
    let joint = |kind: &str| {
        let text = format!(
            r#"{{ "units": {{ "pixels_per_metre": 10 }}, "bodies": [ {{ "name": "b", "circle": 1 }} ],
                  "joints": [ {{ "kind": "{kind}", "b": "b", "limits": [0, 180], "spring": {{ "hz": 2, "target": 180 }},
                                 "motor": {{ "speed": 180, "max_force": 1 }} }} ] }}"#
        );
        let def = *scene(&text).world.joints().next().unwrap().def();
        [def.limit.high - def.limit.low, def.spring.target - def.limit.low, def.motor.speed]
    };
    assert_eq!(joint("distance"), [18.0; 3]);
    assert_eq!(joint("prismatic"), [18.0; 3]);
    assert_eq!(joint("revolute"), [PI; 3]);
    assert_eq!(joint("wheel"), [18.0, 18.0, PI]);
}

#[test]
fn an_addition_may_name_what_is_there_but_not_repeat_it() {
    let mut scene = scene(&one(r#""name": "old", "circle": 1"#));
    let more = r#"{ "bodies": [ { "name": "new", "position": [3, 4], "circle": 1 } ],
                    "joints": [ { "kind": "distance", "a": "old", "b": "new" } ] }"#;
    scene.add(more, "more").unwrap();
    assert_eq!(scene.world.joints().next().unwrap().def().length, 5.0);
    assert!(scene.add(more, "more").unwrap_err().to_string().contains("duplicate name"));
}

#[test]
fn fields_without_effect_are_warned_of_up_to_a_limit() {
    let idle = r#"{ "name": "wall", "kind": "static", "spin": 5, "box": [1, 1] }"#;
    let warnings = scene(&format!("{{ \"bodies\": [\n{idle} ] }}")).warnings;
    let expected =
        r#"test.json:2:45: bodies[0].spin of "wall": has no effect on a static body; make it kinematic"#;
    assert_eq!(warnings, [expected]);

    let warnings =
        scene(&format!(r#"{{ "bodies": [{}] }}"#, [r#"{ "circle": 1, "round": 1 }"#; 25].join(","))).warnings;
    assert_eq!((warnings.len(), &*warnings[10]), (11, "test.json: 15 more warnings are not shown"));

    let open = r#"{ "bodies": [ { "name": "b", "position": [0, 3], "circle": 1 } ],
                    "joints": [ { "kind": "revolute", "b": "b" } ] }"#;
    assert!(scene(open).warnings[0].contains("joints[0]: its anchors start apart"));
}

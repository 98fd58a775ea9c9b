//! One-way shapes, belts and rolling resistance; gears, pulleys, motor joints and friction joints.

use enginebay_api::{Feature, Vec2};
use enginebay_scene::SceneText;
use enginebay_world::{SurfaceEffects, World, joint_gap};

use crate::{after, assert_near, assert_refused, body, joint, named, one, one_in_pixels, position, scene};

/// Two wheels on hinges, a rack on a slider, a welded body and a car, with more joints before those.
fn machine(joints: &str) -> String {
    format!(
        r#"{{ "bodies": [ {{ "name": "small", "circle": 1 }}, {{ "name": "large", "position": [3, 0], "circle": 2 }},
            {{ "name": "rack", "position": [0, -9], "box": [4, 1] }}, {{ "name": "car", "position": [20, 0], "car": {{}} }} ],
          "joints": [ {joints},
            {{ "name": "small", "kind": "revolute", "b": "small", "motor": {{ "speed": 900, "max_force": 1e4 }} }},
            {{ "name": "large", "kind": "revolute", "b": "large", "anchor": [3, 0] }},
            {{ "name": "rail", "kind": "prismatic", "b": "rack", "anchor": [0, -9] }},
            {{ "name": "fixing", "kind": "weld", "b": "car.chassis", "anchor": [20, 0] }} ] }}"#
    )
    .replace('\n', "")
}

fn saved(text: &str, world: &World) -> World {
    scene(&scene(text).text_at(&SceneText::new(text, "test"), world).unwrap()).world
}

#[test]
fn a_gear_may_name_later_and_generated_joints_and_keeps_its_number() {
    let world =
        scene(&machine(r#"{ "name": "g", "kind": "gear", "joints": ["car.rear_axle", "rail"] }"#)).world;
    let gear = joint(&world, "g");
    assert_eq!(gear.serial().0 + 1, joint(&world, "small").serial().0);
    assert_eq!(world.joints_geared_by(gear).unwrap().map(|it| it.label()), ["car.rear_axle", "rail"]);
    for feature in [Feature::Gear, Feature::GearRack, Feature::GearCarried] {
        assert_eq!(world.needs()[&feature].first, "g");
    }
}

#[test]
fn mistakes_in_the_four_joints_are_refused_by_name() {
    let gear = r#""name": "g", "kind": "gear""#;
    let pulley = r#""kind": "pulley", "a": "small", "b": "large", "ground_a": [0, 5]"#;
    for (kind, fields, field, at, words) in [
        (gear, r#""joints": ["small", "lrage"]"#, ".joints[1]", "\"lrage", "did you mean \"large\""),
        (gear, r#""joints": ["fixing", "small"]"#, ".joints", "[", "\"fixing\" is not a revolute"),
        (gear, r#""joints": ["g", "small"]"#, ".joints[0]", "\"g\"", "is this gear itself"),
        (gear, r#""joints": ["small", "small"]"#, ".joints", "[", "two different joints"),
        (gear, r#""joints": ["small", "large"], "ratio": 0"#, ".ratio", "0", "must not be zero"),
        (gear, r#""joints": ["small", "large"], "b": "small""#, ".b", "\"small", "does not belong to a gear"),
        (
            gear,
            r#""joints": ["small", "large"], "limits": [0, 1]"#,
            ".limits",
            "[",
            "cannot be set on a gear",
        ),
        (gear, r#""ratio": 2"#, "", "{", "missing field `joints`"),
        (pulley, r#""ratio": 2"#, "", "{", "missing field `ground_b`"),
        (pulley, r#""ground_b": [3, 5], "ratio": -1"#, ".ratio", "-1", "above zero"),
        (r#""kind": "weld""#, r#""b": "rack", "ratio": 2"#, ".ratio", "2", "belongs to a gear or a pulley"),
        (r#""kind": "motor""#, r#""b": "rack""#, "", "{", "needs a `max_force`"),
        (r#""kind": "friction""#, r#""b": "rack", "max_torque": -1"#, ".max_torque", "-1", "zero or more"),
        (
            r#""kind": "friction""#,
            r#""b": "rack", "target": {}"#,
            ".target",
            "{}",
            "belongs to a motor joint",
        ),
    ] {
        assert_refused(&machine(&format!("{{ {kind}, {fields} }}")), &format!("joints[0]{field}"), at, words);
    }
    assert_refused(&one(r#""circle": 1, "one_way": [0, 0]"#), "bodies[0].one_way", "[0", "must not be zero");
    let field = "bodies[0].parts.head.rolling_resistance";
    let text = one(r#""ragdoll": {}, "parts": { "head": { "rolling_resistance": -1 } }"#);
    assert_refused(&text, field, "-1", "zero or more");
}

#[test]
fn a_shape_takes_its_bodys_surface_unless_it_has_its_own() {
    let body = body(
        r#""one_way": [0, 3], "surface_speed": 2,
           "shapes": [ { "circle": 1 }, { "circle": 1, "one_way": false, "rolling_resistance": 0.5 } ]"#,
    );
    let belt = SurfaceEffects { speed: Some(2.0), ..SurfaceEffects::default() };
    assert_eq!(body.surface_effects(0), SurfaceEffects { one_way: Some(Vec2::Y), ..belt });
    assert_eq!(body.surface_effects(1), SurfaceEffects { rolling_resistance: 0.5, ..belt });
}

#[test]
fn with_y_down_a_belt_carries_what_the_view_shows_on_top_to_the_right() {
    let text = one_in_pixels(
        r#""kind": "static", "box": [2000, 10], "one_way": true, "surface_speed": 100 },
           { "name": "crate", "position": [0, 60], "velocity": [0, -400], "box": [20, 20]"#,
    );
    let world = after(scene(&text).world, 360);
    for world in [&world, &after(saved(&text, &world), 60)] {
        assert!((position(world, "crate").y + 0.3).abs() < 0.01);
        assert!((named(world, "crate").motion().velocity.x - 2.0).abs() < 0.01);
    }
}

#[test]
fn a_one_way_polygon_is_cut_only_along_its_direction() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(5..40);
        let corner = |i: u32| {
            let (sin, cos) = (std::f32::consts::TAU * i as f32 / count as f32).sin_cos();
            let far = if seed % 5 == 0 { 5.0 } else { random.u8(2..6).into() };
            [far * cos, far * sin]
        };
        let corners: Vec<_> = (0..count).map(corner).collect();
        let side = [Vec2::Y, -Vec2::X, Vec2::new(0.6, -0.8)][seed as usize % 3];
        let plain = format!(r#""center": [0, 0], "rotation": {}, "polygon": {corners:?}"#, seed % 2 * 30);
        let cut = body(&format!(r#"{plain}, "one_way": [{}, {}]"#, side.x, side.y));
        assert_near(cut.properties().mass, body(&plain).properties().mass);
        for core in cut.shapes().iter().map(|shape| shape.core()) {
            for (&from, &to) in core.iter().zip(core.iter().cycle().skip(1)) {
                let outward = -(to - from).direction().unwrap().perp();
                let beyond = (from + to) / 2.0 + outward * 1e-4;
                let is_inner = cut.shapes().iter().any(|shape| cut.distance(shape, beyond) <= 0.0);
                assert!(!is_inner || outward.dot(side).abs() < 0.1, "seed {seed}: {from:?} to {to:?}");
            }
        }
    }
}

#[test]
fn a_gear_train_keeps_its_sum_through_new_engines_and_a_save() {
    let text = machine(
        r#"{ "kind": "gear", "joints": ["small", "large"], "ratio": 2 },
           { "kind": "gear", "joints": ["rail", "large"], "ratio": 0.25 }"#,
    );
    let world = (0..5).fold(scene(&text).world, |world, _| after(world, 120));
    for world in [&world, &after(saved(&text, &world), 120)] {
        let [small, large] = ["small", "large"].map(|name| named(world, name).motion().angle);
        assert!(small > 70.0 && (small + 2.0 * large).abs() < 1e-3, "{small} {large}");
        assert!((position(world, "rack").x + 0.25 * large).abs() < 1e-3);
    }
}

#[test]
fn a_slack_pulley_and_a_distant_target_are_saved_as_they_are() {
    let text = r#"{ "bodies": [ { "name": "a", "circle": 0.5, "velocity": [0, 5] }, { "name": "b", "position": [4, 0], "circle": 0.5 },
                                { "name": "c", "position": [9, 0], "circle": 0.5 } ],
        "joints": [ { "kind": "pulley", "a": "a", "b": "b", "ground_a": [0, 5], "ground_b": [4, 5], "ratio": 2 },
                    { "kind": "motor", "b": "c", "max_force": 20, "max_torque": 5, "target": { "position": [9, 3], "angle": 90 } } ] }"#;
    let world = after(scene(text).world, 12);
    assert!(world.joints().next().is_some_and(|pulley| world.coordinate(pulley) < 14.8));
    let again = saved(text, &world);
    assert!(again.joints().map(|it| it.supplement()).eq(world.joints().map(|it| it.supplement())));
    let end = after(again, 100);
    assert!(joint_gap(&end).unwrap() < 1e-3);
    assert!((position(&after(end, 600), "c") - Vec2::new(9.0, 3.0)).length() < 1e-3);
}

#[test]
fn an_included_machine_whose_y_points_the_other_way_moves_as_its_mirror_image() {
    let folder = tempfile::tempdir().unwrap();
    let alone = machine(
        r#"{ "kind": "gear", "joints": ["large", "small"], "ratio": 9, "sum": 0.01 },
           { "kind": "gear", "joints": ["large", "rail"], "ratio": 2 }"#,
    );
    std::fs::write(folder.path().join("machine.json"), &alone).unwrap();
    let path = folder.path().join("level.json");
    std::fs::write(&path, r#"{ "units": { "y": "down" }, "include": ["machine.json"] }"#).unwrap();
    let worlds =
        [scene(&alone), enginebay_scene::Scene::read(path).unwrap()].map(|scene| after(scene.world, 30));
    let [up, down] =
        worlds.each_ref().map(|world| (position(world, "rack").x, named(world, "large").motion().angle));
    assert!(up.0 > 0.5 && (up.0 - down.0).abs() < 1e-3 && (up.1 + down.1).abs() < 1e-3, "{up:?} {down:?}");
}

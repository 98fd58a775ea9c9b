//! The ragdoll's proportions, and the ways in which a procedural one usually goes wrong.

use std::collections::BTreeSet;

use enginebay_api::{Feature, JointKind};
use enginebay_world::{Joint, World};

use crate::{assert_at, assert_near, joint, named, one, one_in_pixels, position, scene};

fn doll(fields: &str) -> World {
    scene(&one(&format!(r#""name": "d", {fields}"#))).world
}

/// In degrees from the pose in which the doll starts.
fn limits(joint: &Joint) -> [f32; 2] {
    let def = joint.def();
    assert!(def.kind == JointKind::REVOLUTE && def.limit.enabled.is_on());
    [def.limit.low, def.limit.high].map(|it| (it + def.frame_a.angle).to_degrees().round())
}

#[test]
fn it_has_ten_parts_in_proportion_with_a_torso_twice_as_dense() {
    let world = doll(r#""ragdoll": { "scale": 2 }, "density": 3, "position": [5, 2.2]"#);
    assert_eq!((world.body_count(), world.joints().count()), (10, 9));
    let limbs = [("upper_arm", 35.), ("lower_arm", 30.), ("upper_leg", 40.), ("lower_leg", 35.)];
    let limbs = limbs.into_iter().flat_map(|(limb, length)| {
        ["left", "right"].map(|side| (format!("d.{side}_{limb}"), [14., length], 1.0))
    });
    let core =
        [("d.torso".into(), [40., 70.], 2.0), ("d.head".into(), [40., 40.], std::f32::consts::FRAC_PI_4)];
    for (name, centimetres, fill) in limbs.chain(core) {
        let (body, [width, height]) = (named(&world, &name), centimetres.map(|it: f32| it * 0.02));
        assert_at(body.bounds().max - body.bounds().min, [width, height]);
        assert_near(body.properties().mass, 3.0 * fill * width * height);
    }
    let whole = world.bounds().unwrap();
    assert_at(whole.min, [4.46, 0.0]);
    assert_at(whole.max, [5.54, 3.7]);
}

#[test]
fn it_stands_upright_with_the_same_range_of_movement_whichever_way_y_points() {
    let up = doll(r#""ragdoll": {}"#);
    let down = scene(&one_in_pixels(r#""name": "d", "ragdoll": {}"#)).world;
    assert_at(position(&up, "d.head"), [0.0, 0.55]);
    for (one, other) in up.bodies().zip(down.bodies()) {
        assert_at(other.motion().position, [one.motion().position.x, -one.motion().position.y]);
    }
    for (name, [low, high]) in [
        ("d.neck", [-30., 30.]),
        ("d.left_shoulder", [-90., 120.]),
        ("d.right_shoulder", [-120., 90.]),
        ("d.left_elbow", [-150., 0.]),
        ("d.right_elbow", [0., 150.]),
        ("d.left_hip", [-45., 90.]),
        ("d.right_hip", [-90., 45.]),
        ("d.left_knee", [0., 150.]),
        ("d.right_knee", [0., 150.]),
    ] {
        assert_eq!(
            [&down, &up].map(|world| limits(joint(world, name))),
            [[low, high], [-high, -low]],
            "{name}"
        );
    }
}

#[test]
fn every_joint_starts_closed_at_the_end_of_its_limb() {
    let crowd = r#""ragdoll": { "scale": 1.5 }, "angle": 70, "spin": 200,
                   "scatter": { "count": 20, "size": [60, 60], "scale": [0.3, 2], "angle": [0, 360] }"#;
    let world = doll(crowd);
    assert_eq!(world.joints().count(), 180);
    for joint in world.joints() {
        let ([a, b], def) = (world.anchors(joint), joint.def());
        assert_at(a, [b.x, b.y]);
        let shape = world.body(def.b).unwrap().shapes()[0];
        let half_length = shape.core().iter().map(|corner| corner.y).fold(shape.radius, f32::max);
        assert_at(def.frame_b.anchor, [0.0, half_length.copysign(def.frame_b.anchor.y)]);
        let [of_a, of_b] = [def.a, def.b].map(|id| {
            let state = world.body(id).unwrap().state();
            state.velocity + (a - state.position).perp() * state.spin
        });
        assert_at(of_a, [of_b.x, of_b.y]);
    }
}

#[test]
fn each_doll_has_a_group_that_nothing_else_has() {
    // The numbers that would be handed out first are taken: by a later body, an emitter and an action.
    let text = r#"{
        "bodies": [ { "ragdoll": {}, "grid": { "columns": 3 } }, { "ragdoll": {} },
                    { "walls": { "size": [9, 9] }, "group": 1073741824 }, { "circle": 1, "group": 1073741825 } ],
        "emitters": [ { "name": "e", "body": { "circle": 1, "group": 1073741826 }, "overrides": [ { "group": 1073741827 } ] } ],
        "actions": [ { "at": 1, "spawn": { "emitter": "e", "overrides": { "group": 1073741828 } } } ] }"#;
    let groups: Vec<_> =
        scene(text).world.bodies().take(40).map(|body| body.shapes()[0].surface.group).collect();
    assert!(groups.chunks(10).all(|doll| doll == [doll[0]; 10]));
    assert_eq!(BTreeSet::from_iter(groups), (1073741829..1073741833).collect());

    let mut growing = scene(&one(r#""ragdoll": {}"#));
    growing.add(&one(r#""ragdoll": {}"#), "more").unwrap();
    assert_eq!(
        BTreeSet::from_iter(growing.world.bodies().map(|body| body.shapes()[0].surface.group)).len(),
        2
    );
    assert!(doll(r#""ragdoll": {}, "group": 0"#).bodies().all(|body| body.shapes()[0].surface.group == 0));
}

#[test]
fn joint_friction_is_a_share_of_the_torque_that_holds_the_limb_out() {
    let torque = |fields, name| joint(&doll(fields), name).def().motor.max_force;
    let shin = 0.14 * 0.35 * 9.81;
    assert_near(torque(r#""ragdoll": { "joint_friction": 1 }"#, "d.left_knee"), shin * 0.175);
    assert_near(
        torque(r#""ragdoll": { "joint_friction": 1 }"#, "d.left_hip"),
        shin * 0.575 + 0.14 * 0.4 * 9.81 * 0.2,
    );
    assert_near(torque(r#""ragdoll": { "scale": 3 }"#, "d.left_knee"), 0.1 * 27.0 * shin * 0.175);
    assert!(!doll(r#""ragdoll": { "joint_friction": 0 }"#).needs().contains_key(&Feature::RevoluteMotor));
}

#[test]
fn limbs_have_more_than_their_own_inertia_unless_told_otherwise() {
    let inertias = |fields| Vec::from_iter(doll(fields).bodies().map(|part| part.properties().inertia));
    let (usual, physical) = (inertias(r#""ragdoll": {}"#), inertias(r#""ragdoll": { "limb_inertia": 1 }"#));
    assert_eq!(usual[0], physical[0], "the torso keeps its own");
    assert!(usual[1..].iter().zip(&physical[1..]).all(|(usual, physical)| *usual == 8.0 * physical));
}

//! R.U.B.E's exports.

use serde_json::{Value, json};

use crate::{Imported, import, refusal};

fn world(bodies: Value, joints: Value) -> Imported {
    import(
        &json!({ "stepsPerSecond": 30, "gravity": { "y": -5 }, "body": bodies, "joint": joints }).to_string(),
    )
}

fn ball(name: &str) -> Value {
    json!({ "name": name, "type": 2, "awake": true, "fixture": [{ "density": 1, "circle": { "radius": 1 } }] })
}

fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

#[test]
fn what_is_absent_is_zero_and_floats_may_be_hex() {
    let body = json!({ "type": 2, "position": { "x": "40200000", "y": 1 }, "angle": "3FC90FDB", "linearVelocity": 0,
        "fixture": [{ "density": "40000000", "circle": { "center": 0, "radius": "3F000000" } }] });
    let expected = json!({ "version": 1, "name": "level", "units": {}, "gravity": [0, -5], "hz": 30,
        "continuous": false, "bounce_threshold": 1,
        "bodies": [{ "name": "body 0", "position": [2.5, 1], "angle": 90, "asleep": true, "circle": 0.5,
                     "density": 2, "friction": 0 }] });
    let imported = world(json!([body]), json!([]));
    assert_eq!(imported.json, expected);
    assert_eq!(imported.scene.warnings, [""; 0]);
}

#[test]
fn every_kind_of_fixture_is_carried_over() {
    let vertices = |x: Value, y: Value| json!({ "vertices": { "x": x, "y": y } });
    let fixtures = json!([
        { "polygon": vertices(json!([0, 2, 2, 0]), json!([0, 0, 1, 1])) },
        { "polygon": vertices(json!([0, 3]), json!([0, 0])) },
        { "edge": { "vertex1": 0, "vertex2": { "x": 0, "y": 4 } } },
        { "chain": vertices(json!([0, 1, 2]), json!([0, 1, 0])) },
        { "chain": vertices(json!([0, 1, 2, 0]), json!([0, 1, 0, 0])) },
        { "loop": vertices(json!([0, 1, 2]), json!([0, 1, 0])) },
        { "circle": { "radius": 0 } },
    ]);
    let imported = world(json!([{ "name": "all", "fixture": fixtures }]), json!([]));
    let points = json!([[0, 0], [1, 1], [2, 0]]);
    let shapes = json!([{ "box": [2, 1], "offset": [1, 0.5] }, { "segment": [[0, 0], [3, 0]] },
        { "segment": [[0, 0], [0, 4]] }, { "chain": points }, { "chain": points, "closed": true },
        { "chain": points, "closed": true }]);
    assert_eq!(imported.json["bodies"][0]["shapes"], shapes);
    imported.assert_warns(&["no size", "all"]);
}

#[test]
fn a_stated_mass_wins_and_its_inertia_is_about_the_origin() {
    let stated = json!({ "massData-mass": 10, "massData-center": { "x": 2, "y": 0 }, "massData-I": 45 });
    let summed = json!({ "massData-mass": std::f32::consts::PI, "massData-I": std::f32::consts::FRAC_PI_2 });
    let bodies =
        json!([with(ball("stated"), stated), with(ball("summed"), summed), { "name": "bare", "type": 2 }]);
    let imported = world(bodies, json!([]));
    let (stated, bare) = (imported.body("stated"), imported.body("bare").properties());
    assert_eq!(
        (stated.properties().mass, stated.properties().inertia, stated.state().position.x),
        (10.0, 5.0, 2.0)
    );
    assert_eq!(imported.json["bodies"][1], json!({ "name": "summed", "circle": 1, "friction": 0 }));
    assert!(bare.mass == 1.0 && bare.fixed_rotation.is_on());
    imported.assert_warns(&["no mass", "bare"]);
}

#[test]
fn filters_let_the_same_pairs_meet_as_in_box2d() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut filter = |_| {
            let mask = if random.bool() { 0xffff } else { random.i32(0..8) };
            [random.i32(0..8), mask, random.i32(-2..3)]
        };
        let filters: Vec<_> = (0..12).map(&mut filter).collect();
        let body = |[category, mask, group]: &[i32; 3]| {
            json!({ "fixture": [{ "circle": { "radius": 1 }, "filter-categoryBits": category,
                                  "filter-maskBits": mask, "filter-groupIndex": group }] })
        };
        let imported = world(filters.iter().map(body).collect(), json!([]));
        let ours = Vec::from_iter(imported.scene.world.bodies().map(|body| body.shapes()[0].surface));
        for (a, p) in filters.iter().zip(&ours) {
            for (b, q) in filters.iter().zip(&ours) {
                let theirs =
                    if a[2] == b[2] && a[2] != 0 { a[2] > 0 } else { a[0] & b[1] != 0 && b[0] & a[1] != 0 };
                let is_apart = p.group == q.group && p.group != 0;
                assert_eq!(
                    !is_apart && p.category & q.mask != 0 && q.category & p.mask != 0,
                    theirs,
                    "{a:?} {b:?}"
                );
            }
        }
    }
}

#[test]
fn six_kinds_of_joint_are_carried_over_and_the_rest_are_named() {
    let quarter = std::f64::consts::FRAC_PI_2;
    let driven = json!({ "enableLimit": true, "lowerLimit": -quarter, "enableMotor": true, "motorSpeed": quarter,
                         "maxMotorTorque": 7 });
    let pairs = [
        (
            with(json!({ "type": "revolute", "collideConnected": true }), driven),
            json!({ "kind": "revolute", "reference_angle": 0, "limits": [-90, 0], "collide": true,
                    "motor": { "speed": 90, "max_force": 7 } }),
        ),
        (
            json!({ "type": "prismatic", "localAxis1": { "x": 2 }, "refAngle": -quarter, "upperLimit": 3 }),
            json!({ "kind": "prismatic", "axis": [0, 1] }),
        ),
        (
            json!({ "type": "wheel", "localAxisA": { "y": 1 }, "springFrequency": 4, "springDampingRatio": 0.5 }),
            json!({ "kind": "wheel", "axis": [-1, 0], "spring": { "hz": 4, "damping": 0.5 } }),
        ),
        (
            json!({ "type": "distance", "length": 2, "frequency": 3, "anchorB": { "x": 1 } }),
            json!({ "kind": "distance", "length": 2, "spring": { "hz": 3 }, "anchor_b": [1, 0] }),
        ),
        (json!({ "type": "distance" }), json!({ "kind": "revolute" })),
        (json!({ "type": "rope", "maxLength": 5 }), json!({ "kind": "distance", "limits": [0, 5] })),
        (json!({ "type": "weld", "refAngle": -quarter }), json!({ "kind": "weld" })),
        (
            json!({ "type": "friction", "maxForce": 2 }),
            json!({ "kind": "friction", "anchor_b": [0, 0], "max_force": 2, "max_torque": 0 }),
        ),
        (
            json!({ "type": "motor", "anchorA": { "x": 7 }, "linearOffset": { "y": 2 }, "refAngle": quarter, "maxTorque": 3 }),
            json!({ "kind": "motor", "target": { "position": [0, 2], "angle": 90 }, "max_force": 0, "max_torque": 3 }),
        ),
        (
            json!({ "type": "motor", "anchorA": { "x": 7 } }),
            json!({ "kind": "motor", "target": { "position": [7, 0], "angle": 0 }, "max_force": 0, "max_torque": 0 }),
        ),
        (
            json!({ "type": "pulley", "groundAnchorA": { "y": 4 }, "groundAnchorB": { "x": 3 }, "lengthA": 5, "ratio": 2 }),
            json!({ "kind": "pulley", "ground_a": [0, 4], "ground_b": [3, 0], "ratio": 2, "length": 11 }),
        ),
    ];
    let lacking = ["pulley", "gear", "mouse"];
    let joints =
        pairs.iter().map(|pair| pair.0.clone()).chain(lacking.map(|it| json!({ "type": it, "name": "odd" })));
    let bodies = json!([with(ball("ball"), json!({ "angle": quarter })), ball("ball")]);
    let imported =
        world(bodies, joints.map(|joint| with(joint, json!({ "bodyA": 0, "bodyB": 1 }))).collect());
    let expected = pairs.map(|pair| with(pair.1, json!({ "a": "ball", "b": "ball-2" })));
    assert_eq!(imported.json["joints"], json!(expected));
    lacking.iter().for_each(|kind| imported.assert_warns(&[kind, "odd"]));
}

#[test]
fn a_gear_finds_its_joints_by_their_places_in_the_file() {
    let joint = |kind, b: u32| json!({ "type": kind, "bodyA": 0, "bodyB": b });
    let gear =
        |first: i32, second: i32| json!({ "type": "gear", "joint1": first, "joint2": second, "ratio": -2 });
    let named = with(joint("prismatic", 2), json!({ "name": "joint 2" }));
    let joints = json!([
        joint("mouse", 1),
        gear(3, 2),
        joint("revolute", 1),
        named,
        gear(0, 2),
        gear(2, 2),
        gear(2, -1)
    ]);
    let imported = world(json!([ball("frame"), ball("wheel"), ball("rack")]), joints);
    assert_eq!(
        imported.json["joints"][0],
        json!({ "kind": "gear", "joints": ["joint 2-2", "joint 2"], "ratio": -2 })
    );
    assert_eq!(imported.scene.world.joints().count(), 3);
    imported.assert_warns(&["left out gears that lack", "joint 4"]);
}

#[test]
fn names_are_made_unique_and_joints_keep_their_bodies_when_one_is_left_out() {
    let asleep = with(ball("off"), json!({ "active": false }));
    let bodies = json!([asleep, ball("é"), ball("e\u{301}"), ball("é-2"), ball(&"x".repeat(300))]);
    let joint = |a: u32| json!({ "type": "weld", "name": "j", "bodyA": a, "bodyB": 2 });
    let imported = world(bodies, json!([joint(0), joint(1), joint(2), joint(3)]));
    assert_eq!(imported.names(), ["é", "é-3", "é-2", &"x".repeat(100)]);
    let weld = |name, a| json!({ "name": name, "kind": "weld", "a": a, "b": "é-3" });
    assert_eq!(imported.json["joints"], json!([weld("j", "é"), weld("j-2", "é-2")]));
    for words in ["inactive bodies: \"off\"", "joints of inactive", "to itself", "repeated names", "too long"]
    {
        imported.assert_warns(&[words]);
    }
}

#[test]
fn a_damaged_export_is_refused_with_its_place() {
    for (text, words) in [
        (
            "{ \"stepsPerSecond\": 60,\n \"body\": [{ \"angle\": \"7FC00000\" }] }",
            ":2:22: angle: must be a finite",
        ),
        (
            r#"{ "body": [{ "type": 0 }], "joint": [{ "type": "weld", "bodyB": 4 }] }"#,
            "bodyB: is 4, but the file has 1",
        ),
        (
            r#"{ "body": [{ "fixture": [{ "chain": { "vertices": { "x": [0] } } }] }] }"#,
            "1 of `x`, but 0 of `y`",
        ),
        (r#"{ "metaworld": {} }"#, "export the scene"),
        (r#"{ "body": [{ "circle": 1 }] }"#, "did you mean `bodies`"),
    ] {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}

//! The entries of `bodies` and `joints`.

use enginebay_api::{BodyKind, JointKind, Vec2};
use enginebay_world::{Anchors, Body, Drag, Link};
use serde_json::{Value, json};

use super::{Names, Numbers, color, fields, object, plain, quiet, shapes, unless};

pub(super) fn body(body: &Body, names: &Names, numbers: Numbers) -> Value {
    let spec = body.spec();
    let mut entry = shapes::fields_of(&spec.shapes, numbers);
    let is_symmetric = ["circle", "box", "capsule"].iter().any(|&key| entry.contains_key(key));
    let is_centred = is_symmetric && !entry.contains_key("offset");
    let center = spec.center.filter(|&center| center != Vec2::ZERO || !is_centred);
    let kind = match spec.kind {
        BodyKind::STATIC => json!("static"),
        BodyKind::KINEMATIC => json!("kinematic"),
        _ => Value::Null,
    };
    let (motion, flag) = (spec.motion, |is_on: bool| unless(!is_on, json!(true)));
    entry.extend(fields([
        ("name", json!(names.body(body.serial()))),
        ("kind", kind),
        ("position", numbers.vector(motion.position)),
        ("angle", unless(motion.angle == 0.0, numbers.angle(motion.angle))),
        ("velocity", unless(motion.velocity == Vec2::ZERO, numbers.vector(motion.velocity))),
        ("spin", unless(motion.spin == 0.0, numbers.angle(motion.spin))),
        ("asleep", flag(spec.asleep)),
        ("mass", json!(spec.mass.map(plain))),
        ("center", json!(center.map(|center| numbers.vector(center)))),
        ("inertia", json!(spec.inertia.map(plain))),
        ("linear_damping", unless(spec.linear_damping == 0.0, plain(spec.linear_damping))),
        ("angular_damping", unless(spec.angular_damping == 0.0, plain(spec.angular_damping))),
        ("gravity_scale", unless(spec.gravity_scale == 1.0, plain(spec.gravity_scale))),
        ("fixed_rotation", flag(spec.fixed_rotation)),
        ("bullet", flag(spec.bullet)),
        ("can_sleep", unless(spec.can_sleep, json!(false))),
        ("color", color(spec.color)),
        ("drag", unless(spec.drag == Drag::BLUNT, drag(spec.drag, numbers))),
    ]));
    Value::Object(entry)
}

fn drag(Drag { k, cd, forward, lateral, angular, point }: Drag, numbers: Numbers) -> Value {
    let terms = [("k", k), ("forward", forward), ("lateral", lateral)];
    let terms = terms.map(|(key, value)| (key, unless(value == 0.0, plain(value))));
    let rest = [("angular", json!(angular.map(plain))), ("point", json!(point.map(|it| numbers.vector(it))))];
    object([("cd", plain(cd))].into_iter().chain(terms).chain(rest))
}

pub(super) fn joint(link: &Link, names: &Names, numbers: Numbers) -> Value {
    let spec = link.spec();
    let (kind, slides) = match spec.kind {
        JointKind::DISTANCE => ("distance", false),
        JointKind::REVOLUTE => ("revolute", false),
        JointKind::PRISMATIC => ("prismatic", true),
        JointKind::WHEEL => ("wheel", true),
        _ => ("weld", false),
    };
    let is_angle = matches!(spec.kind, JointKind::REVOLUTE | JointKind::WELD);
    let coordinate = |value| if is_angle { numbers.angle(value) } else { numbers.length(value) };
    let anchors = match spec.anchors {
        Anchors::Local { a, b } => [("anchor_a", numbers.vector(a)), ("anchor_b", numbers.vector(b))],
        Anchors::Shared(point) => [("anchor", numbers.vector(point)), ("anchor_b", Value::Null)],
    };
    let spring = spec.spring.map(|it| {
        object([
            ("hz", plain(it.hz)),
            ("damping", plain(it.damping)),
            ("target", json!(it.target.map(coordinate))),
        ])
    });
    let motor = json!({ "speed": motor_speed(spec.kind, spec.motor.speed, numbers), "max_force": plain(spec.motor.max_force) });
    object(anchors.into_iter().chain([
        ("name", json!(names.joint(link.joint.serial()))),
        ("kind", json!(kind)),
        ("a", json!(link.a.and_then(|a| names.body(a.serial())))),
        ("b", json!(names.body(link.b.serial()))),
        ("axis", unless(!slides, json!([spec.axis.x, spec.axis.y].map(quiet).map(plain)))),
        ("length", json!(spec.length.map(|length| numbers.length(length)))),
        ("reference_angle", json!(spec.reference_angle.map(|angle| numbers.angle(angle)))),
        ("limits", json!(spec.limits.map(|limits| limits.map(coordinate)))),
        ("spring", json!(spring)),
        ("motor", unless(!spec.motor.enabled.is_on(), motor)),
        ("collide", unless(!spec.collide, json!(true))),
        ("break_force", json!(spec.break_force.map(plain))),
        ("break_torque", json!(spec.break_torque.map(plain))),
    ]))
}

pub(super) fn motor_speed(kind: JointKind, speed: f32, numbers: Numbers) -> Value {
    let turns = matches!(kind, JointKind::REVOLUTE | JointKind::WHEEL);
    if turns { numbers.angle(speed) } else { numbers.length(speed) }
}

//! The entries of `joints`.

use enginebay_api::JointKind;
use enginebay_world::{Anchors, JointSpec, Link};
use serde_json::{Value, json};

use super::{NOISE, Names, Numbers, object, plain, quiet, unless};
use crate::format::Vocabulary;

pub(super) fn joint(link: &Link, names: &Names, numbers: Numbers) -> Value {
    let spec = link.spec();
    let kind = JointKind::WORDS.iter().find(|(_, kind)| *kind == spec.kind).map(|(word, _)| word);
    let slides = matches!(spec.kind, JointKind::PRISMATIC | JointKind::WHEEL);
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
    let bodies = [
        ("a", json!(link.a.and_then(|a| names.body(a.serial())))),
        ("b", json!(names.body(link.b.serial()))),
    ];
    let ends = match link.geared {
        Some(geared) => vec![("joints", json!(geared.map(|it| names.joint(it.joint.serial()))))],
        None => [bodies, anchors].concat(),
    };
    object(ends.into_iter().chain(own_fields(&spec, numbers)).chain([
        ("name", json!(names.joint(link.joint.serial()))),
        ("kind", json!(kind)),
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

/// Those that only a gear, a pulley, a motor joint or a friction joint has.
fn own_fields(spec: &JointSpec, numbers: Numbers) -> Vec<(&'static str, Value)> {
    let (ratio, [ground_a, ground_b]) =
        (("ratio", plain(spec.ratio)), spec.grounds.map(|it| numbers.vector(it)));
    let target = spec.target_position.zip(spec.target_angle).map(
        |(position, angle)| json!({ "position": numbers.vector(position), "angle": numbers.angle(angle) }),
    );
    match spec.kind {
        JointKind::GEAR => {
            vec![ratio, ("sum", json!(spec.sum.filter(|sum| sum.abs() >= NOISE.into()).unwrap_or(0.0)))]
        }
        JointKind::PULLEY => vec![ratio, ("ground_a", ground_a), ("ground_b", ground_b)],
        JointKind::MOTOR | JointKind::FRICTION => vec![
            ("max_force", plain(spec.max_force)),
            ("max_torque", plain(spec.max_torque)),
            ("target", json!(target)),
        ],
        _ => Vec::new(),
    }
}

pub(super) fn motor_speed(kind: JointKind, speed: f32, numbers: Numbers) -> Value {
    let turns = kind.motor_turns();
    if turns { numbers.angle(speed) } else { numbers.length(speed) }
}

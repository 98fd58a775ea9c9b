//! The entries of `bodies`.

use enginebay_api::{BodyKind, Vec2};
use enginebay_world::{BodySpec, Character, Drag, Gait};
use serde_json::{Value, json};

use super::{Numbers, color, counters, fields, object, plain, shapes, unless};
use crate::build::fill::closed_chains;
use crate::verbatim;

pub(super) fn body(spec: BodySpec, name: Option<&str>, numbers: Numbers) -> Value {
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
    let fill = spec.fill.map(|fill| match fill.loops == closed_chains(&spec.shapes) {
        true => json!(true),
        false => {
            fill.loops.iter().map(|it| Value::from_iter(it.iter().map(|&it| numbers.vector(it)))).collect()
        }
    });
    let character = spec.character.filter(|_| spec.kind == BodyKind::DYNAMIC);
    entry.extend(fields([
        ("name", json!(name)),
        ("kind", kind),
        ("position", numbers.vector(motion.position)),
        ("angle", unless(motion.angle == 0.0, numbers.angle(motion.angle))),
        ("velocity", unless(motion.velocity == Vec2::ZERO, numbers.vector(motion.velocity))),
        ("spin", unless(motion.spin == 0.0, numbers.angle(motion.spin))),
        ("asleep", flag(spec.asleep)),
        ("enabled", unless(spec.enabled, json!(false))),
        ("mass", json!(spec.mass.map(plain))),
        ("center", json!(center.map(|center| numbers.vector(center)))),
        ("inertia", json!(spec.inertia.map(plain))),
        ("linear_damping", unless(spec.linear_damping == 0.0, plain(spec.linear_damping))),
        ("angular_damping", unless(spec.angular_damping == 0.0, plain(spec.angular_damping))),
        ("gravity_scale", unless(spec.gravity_scale == 1.0, plain(spec.gravity_scale))),
        ("fixed_rotation", flag(spec.fixed_rotation && character.is_none())),
        ("bullet", flag(spec.bullet)),
        ("can_sleep", unless(spec.can_sleep, json!(false))),
        ("color", color(spec.color)),
        ("data", json!(spec.data.as_ref().map(verbatim::of))),
        ("counters", counters(&spec.counters, true)),
        ("fill", json!(fill)),
        ("drag", unless(spec.drag == Drag::BLUNT, drag(spec.drag, numbers))),
        ("character", json!(character.map(|it| self::character(it, spec.gait, numbers)))),
    ]));
    Value::Object(entry)
}

fn character(character: Character, gait: Gait, numbers: Numbers) -> Value {
    let state = object([
        ("walking", unless(gait.walking == 0.0, numbers.length(gait.walking))),
        ("dropping", unless(!gait.dropping, json!(true))),
    ]);
    object([
        ("speed", numbers.length(character.speed)),
        ("jump_height", numbers.length(character.jump_height)),
        ("max_slope", numbers.angle(character.max_slope)),
        ("step_height", json!(character.step_height.map(|it| numbers.length(it)))),
        ("state", unless(gait == Gait::default(), state)),
    ])
}

fn drag(Drag { k, cd, forward, lateral, angular, point }: Drag, numbers: Numbers) -> Value {
    let terms = [("k", k), ("forward", forward), ("lateral", lateral)];
    let terms = terms.map(|(key, value)| (key, unless(value == 0.0, plain(value))));
    let rest = [("angular", json!(angular.map(plain))), ("point", json!(point.map(|it| numbers.vector(it))))];
    object([("cd", plain(cd))].into_iter().chain(terms).chain(rest))
}

//! The entries of `actions`. What acts on a body or a joint that is gone is left out.

use enginebay_world::{
    Action, Effect, EmitterId, KeyPhase, MotionChange, Overrides, Party, Target, Thrust, Trigger, World,
};
use serde_json::{Map, Value, json};

use super::joints::motor_speed;
use super::{Names, Numbers, color, fields, object, plain, unless};

pub(super) fn entry(action: &Action, world: &World, names: &Names, numbers: Numbers) -> Option<Value> {
    let mut entry = trigger(action.when, names)?;
    let effects: Vec<_> = action.effects.iter().filter_map(|it| effect(it, world, names, numbers)).collect();
    match effects.len() {
        0 => return None,
        1 => entry.extend(fields(effects)),
        _ => _ = entry.insert("do".into(), effects.into_iter().map(|effect| object([effect])).collect()),
    }
    entry.extend(fields([
        ("once", unless(!action.once, json!(true))),
        ("cooldown", unless(action.cooldown == 0.0, json!(action.cooldown))),
        ("label", json!(action.label)),
    ]));
    Some(Value::Object(entry))
}

fn trigger(when: Trigger, names: &Names) -> Option<Map<String, Value>> {
    let party = |party| match party {
        Party::Body(serial) => names.body(serial),
        Party::Emitter(id) => emitter(id, names),
    };
    Some(match when {
        Trigger::Time { at, every, until } => {
            fields([("at", json!(at)), ("every", json!(every)), ("until", json!(until))])
        }
        Trigger::Key { key, phase } => {
            let field = match phase {
                KeyPhase::Pressed => "key",
                KeyPhase::Released => "key_released",
                KeyPhase::Held => "key_held",
            };
            fields([(field, json!(key.name()))])
        }
        Trigger::Event { kind, a, b } => {
            let b = if let Some(b) = b { Some(party(b)?) } else { None };
            fields([("event", json!(kind.name())), ("a", json!(party(a)?)), ("b", json!(b))])
        }
    })
}

fn emitter(id: EmitterId, names: &Names) -> Option<&str> {
    names.emitters.get(id.index())?.as_deref()
}

fn effect(effect: &Effect, world: &World, names: &Names, numbers: Numbers) -> Option<(&'static str, Value)> {
    let target = |target| match target {
        Target::Body(serial) => names.body(serial).map(|name| json!(name)),
        Target::Other => Some(json!("other")),
    };
    let push = |body, Thrust { linear, angular, local, point }, [along, about]: [&'static str; 2]| {
        Some(object([
            ("body", target(body)?),
            (along, json!([plain(linear.x), plain(linear.y)])),
            (about, unless(angular == 0.0, plain(angular))),
            ("point", json!(point.map(|point| numbers.vector(point)))),
            ("local", unless(!local, json!(true))),
        ]))
    };
    Some(match *effect {
        Effect::Force { body, thrust } => ("push", push(body, thrust, ["force", "torque"])?),
        Effect::Impulse { body, thrust } => ("push", push(body, thrust, ["impulse", "angular_impulse"])?),
        Effect::Move { body, to } => {
            ("move", object(motion(to, numbers).into_iter().chain([("body", target(body)?)])))
        }
        Effect::Spawn { emitter: id, count, overrides: own } => {
            let (count, own) =
                (unless(count == 1, json!(count)), unless(own == <_>::default(), overrides(&own, numbers)));
            ("spawn", object([("emitter", json!(emitter(id, names)?)), ("count", count), ("overrides", own)]))
        }
        Effect::Remove { body } => ("remove", target(body)?),
        Effect::Gravity(gravity) => ("gravity", numbers.vector(gravity)),
        Effect::Motor { joint, speed, max_force } => {
            let def = world.joint(world.find_joint(joint)?)?.def();
            // A motor that has been switched off keeps its strength, but no entry of `joints` can say so.
            let max_force = max_force.or((!def.motor.enabled.is_on()).then_some(def.motor.max_force));
            let (name, speed) = (json!(names.joint(joint)?), motor_speed(def.kind, speed, numbers));
            ("motor", object([("joint", name), ("speed", speed), ("max_force", json!(max_force.map(plain)))]))
        }
        Effect::Release { joint } => ("release", json!(names.joint(joint)?)),
    })
}

fn motion(change: MotionChange, numbers: Numbers) -> [(&'static str, Value); 4] {
    [
        ("position", json!(change.position.map(|it| numbers.vector(it)))),
        ("angle", json!(change.angle.map(|it| numbers.angle(it)))),
        ("velocity", json!(change.velocity.map(|it| numbers.vector(it)))),
        ("spin", json!(change.spin.map(|it| numbers.angle(it)))),
    ]
}

pub(super) fn overrides(overrides: &Overrides, numbers: Numbers) -> Value {
    object(motion(overrides.motion, numbers).into_iter().chain([
        ("color", color(overrides.color)),
        ("mass", json!(overrides.mass.map(plain))),
        ("gravity_scale", json!(overrides.gravity_scale.map(plain))),
        ("friction", json!(overrides.friction.map(plain))),
        ("restitution", json!(overrides.restitution.map(plain))),
        ("group", json!(overrides.group)),
        ("category", json!(overrides.category)),
        ("mask", json!(overrides.mask)),
    ]))
}

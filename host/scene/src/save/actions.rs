//! The entries of `actions`. What acts on a body or a joint that is gone is left out.

use enginebay_world::{
    Action, CounterChange, Effect, EmitterId, KeyPhase, MotionChange, Overrides, Party, Target, Thrust,
    Trigger, World,
};
use serde_json::{Map, Value, json};

use super::joints::motor_speed;
use super::{Names, Numbers, color, fields, object, plain, unless};
use crate::verbatim;

pub(super) fn entry(action: &Action, world: &World, names: &Names, numbers: Numbers) -> Option<Value> {
    let mut entry = trigger(&action.when, world, names)?;
    let effects: Vec<_> = action.effects.iter().filter_map(|it| effect(it, world, names, numbers)).collect();
    match effects.len() {
        0 => return None,
        1 => entry.extend(fields(effects)),
        _ => _ = entry.insert("do".into(), effects.into_iter().map(|effect| object([effect])).collect()),
    }
    let memory = match &action.when {
        Trigger::Condition { criterion, .. } => criterion.memory.as_ref(),
        _ => None,
    };
    let state =
        fields([("trigger", json!(memory)), ("if", json!(action.guard.as_ref().map(|it| &it.memory)))]);
    entry.extend(fields([
        ("if", json!(action.guard.as_ref().map(|it| it.condition.to_string()))),
        ("state", unless(state.is_empty(), state.into())),
        ("once", unless(!action.once, json!(true))),
        ("cooldown", unless(action.cooldown == 0.0, json!(action.cooldown))),
        ("label", json!(action.label)),
    ]));
    Some(Value::Object(entry))
}

/// `None` if nothing is left of it.
fn party(party: &Party, world: &World, names: &Names) -> Option<Value> {
    Some(match party {
        Party::Body(serial) => json!(names.body(*serial)?),
        Party::Emitter(id) => json!(emitter(*id, names)?),
        Party::Group(stem) => json!(party.is_present(world).then_some(&**stem)?),
        Party::Any(parties) => {
            let left: Vec<_> = parties.iter().filter_map(|it| self::party(it, world, names)).collect();
            (!left.is_empty()).then_some(left)?.into()
        }
        Party::Data { pattern, among } => {
            let body = among.as_ref().map_or(Some(Value::Null), |it| self::party(it, world, names))?;
            party.is_present(world).then(|| object([("data", verbatim::of(pattern)), ("body", body)]))?
        }
    })
}

fn trigger(when: &Trigger, world: &World, names: &Names) -> Option<Map<String, Value>> {
    let party = |it| party(it, world, names);
    Some(match when {
        Trigger::Condition { criterion, phase } => {
            fields([(phase.key(), json!(criterion.condition.to_string()))])
        }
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
        Trigger::Event { kind, a, b, min_impulse } => {
            let b = if let Some(b) = b { Some(party(b)?) } else { None };
            fields([
                ("event", json!(kind.name())),
                ("a", json!(party(a)?)),
                ("b", json!(b)),
                ("min_impulse", unless(*min_impulse == 0.0, plain(*min_impulse))),
            ])
        }
    })
}

fn emitter(id: EmitterId, names: &Names) -> Option<&str> {
    names.emitters.get(id.index())?.as_deref()
}

fn effect(effect: &Effect, world: &World, names: &Names, numbers: Numbers) -> Option<(&'static str, Value)> {
    let target = |target| match target {
        Target::Body(serial) => names.body(serial).map(|name| json!(name)),
        Target::Own => Some(json!("self")),
        Target::Other => Some(json!("other")),
    };
    let optional = |it: Option<Target>| it.map_or(Some(Value::Null), target);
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
        Effect::Move { body, to, at } => (
            "move",
            object(motion(to, numbers).into_iter().chain([("body", target(body)?), ("at", optional(at)?)])),
        ),
        Effect::Velocity { body, x, y } => {
            let [x, y] = [x, y].map(|it| json!(it.map(|it| numbers.length(it))));
            ("move", object([("body", target(body)?), ("vx", x), ("vy", y)]))
        }
        Effect::Counter { body, name, change, per_impulse } => {
            // A scene may not name a counter that nothing has.
            let is_kept = match body {
                Some(Target::Body(serial)) => world.body(world.find(serial)?)?.counters().get(name).is_some(),
                Some(_) => world.check_counter(name, Some(&|_| true)).is_ok(),
                None => world.counters().get(name).is_some(),
            };
            let (key, value) = match change {
                CounterChange::Set(value) => ("set", value),
                CounterChange::Add(value) => ("add", value),
            };
            let count = object([
                ("counter", json!(name.as_str())),
                ("body", optional(body)?),
                ("value", unless(value == 0.0 && per_impulse != 0.0, json!(value))),
                ("per_impulse", unless(per_impulse == 0.0, json!(per_impulse))),
            ]);
            is_kept.then_some((key, count))?
        }
        Effect::Spawn { emitter: id, count, overrides: own, at } => {
            let (count, own) =
                (unless(count == 1, json!(count)), unless(own == <_>::default(), overrides(&own, numbers)));
            (
                "spawn",
                object([
                    ("emitter", json!(emitter(id, names)?)),
                    ("count", count),
                    ("at", optional(at)?),
                    ("overrides", own),
                ]),
            )
        }
        Effect::Explode { explosion, at } => (
            "explode",
            object([
                ("at", optional(at)?),
                ("position", numbers.vector(explosion.position)),
                ("radius", json!(numbers.length(explosion.radius))),
                ("impulse", plain(explosion.impulse)),
            ]),
        ),
        Effect::Remove { body } => ("remove", target(body)?),
        Effect::Walk { body, direction } => {
            ("walk", object([("body", target(body)?), ("direction", plain(direction))]))
        }
        Effect::Jump { body } => ("jump", target(body)?),
        Effect::Drop { body } => ("drop", target(body)?),
        Effect::Gravity(gravity) => ("gravity", numbers.vector(gravity)),
        Effect::Motor { joint, speed, max_force } => {
            let def = world.joint(world.find_joint(joint)?)?.def();
            // A motor that has been switched off keeps its strength, but no entry of `joints` can say so.
            let max_force = max_force.or((!def.motor.enabled.is_on()).then_some(def.motor.max_force));
            let (name, speed) = (json!(names.joint(joint)?), motor_speed(def.kind, speed, numbers));
            ("motor", object([("joint", name), ("speed", speed), ("max_force", json!(max_force.map(plain)))]))
        }
        Effect::Target { joint, to } => {
            ("target", object(motion(to, numbers).into_iter().chain([("joint", json!(names.joint(joint)?))])))
        }
        Effect::Belt { body, speed } => {
            ("belt", json!({ "body": names.body(body)?, "speed": numbers.surface_speed(speed) }))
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

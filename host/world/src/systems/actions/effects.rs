//! Checking an action's effects, and turning them into edits.

use enginebay_api::{BodyId, Flag, JointDef, JointKind, Motor, Push, Vec2};

use crate::core::counters::check_counter_value;
use crate::core::joint::check_takes_motor;
use crate::invalid::{Checked, bounded, bounded_vector, require};
use crate::systems::pool::Emitters;
use crate::{
    Body, Core, CounterChange, Edit, Effect, EventKind, Explosion, Invalid, Joint, JointSerial, MotionChange,
    Property, Spawn, Target, Thrust, Trigger,
};

/// What an action is happening for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Occasion {
    pub own: Option<Spawn>,
    pub other: Option<Spawn>,
    /// Of the event's blow.
    pub impulse: f32,
}

impl Target {
    /// `None` if it is gone.
    pub(crate) fn find(self, core: &Core, occasion: Occasion) -> Option<&Body> {
        match self {
            Target::Body(serial) => core.body(core.find(serial)?),
            Target::Own => occasion.own?.body(core),
            Target::Other => occasion.other?.body(core),
        }
    }

    fn check(self, field: &'static str, core: &Core, when: &Trigger) -> Checked {
        let problem = "must be named, unless the action's trigger has such a body";
        match self {
            Target::Body(serial) => require(core.find(serial).is_some(), field, "names no body"),
            Target::Own => require(when.pronouns()[0], field, problem),
            Target::Other => require(when.pronouns()[1], field, problem),
        }
    }
}

impl Effect {
    pub(super) fn check(&self, core: &Core, emitters: &Emitters, when: &Trigger) -> Checked {
        for (field, target) in [("body", self.target()), ("at", self.place())] {
            target.map_or(Ok(()), |target| target.check(field, core, when))?;
        }
        match *self {
            Effect::Force { thrust, .. } | Effect::Impulse { thrust, .. } => {
                bounded_vector("point", thrust.point.unwrap_or_default())?;
            }
            Effect::Spawn { emitter, count, overrides, at } => {
                let emitter = emitters.get(emitter)?;
                let is_free = at.is_none() || emitter.position(&overrides).is_some();
                require(is_free, "at", "cannot place the spawns of an emitter that is `on` a body")?;
                emitter.check_request(count, &overrides)?
            }
            Effect::Motor { joint, speed, max_force } => {
                let def = &named_joint(core, joint)?.def;
                let problem = "is needed, as the joint has no motor of its own";
                require(max_force.is_some() || def.motor.enabled.is_on(), "max_force", problem)?;
                check_takes_motor(def.kind, &driven(def, speed, max_force))?;
            }
            Effect::Target { joint, .. } => require(
                named_joint(core, joint)?.def.kind == JointKind::MOTOR,
                "joint",
                "is not a motor joint",
            )?,
            Effect::Walk { body, .. } | Effect::Jump { body } | Effect::Drop { body } => {
                let named = if let Target::Body(serial) = body { core.find(serial) } else { None };
                named.map_or(Ok(()), |id| core.require_character(id))?
            }
            Effect::Release { joint } => _ = named_joint(core, joint)?,
            Effect::Move { to, .. } => to.check()?,
            Effect::Explode { explosion, .. } => Edit::Explode(explosion).check()?,
            Effect::Velocity { x, y, .. } => {
                bounded("vx", x.unwrap_or(0.0)).and(bounded("vy", y.unwrap_or(0.0)))?
            }
            Effect::Counter { change, per_impulse, .. } => {
                change.check().and(check_counter_value("per_impulse", per_impulse))?;
                let has_blow = matches!(when, Trigger::Event { kind: EventKind::ContactBegin, .. });
                require(per_impulse == 0.0 || has_blow, "per_impulse", "needs the event `contact_begin`")?;
            }
            Effect::Belt { .. } | Effect::Remove { .. } | Effect::Gravity(_) => {}
        }
        self.edit(core, Occasion::default()).map_or(Ok(()), |edit| edit.check())
    }

    /// `None` for a spawn, which is its emitter's work, and if the effect's joint or place is gone.
    pub(super) fn edit(&self, core: &Core, occasion: Occasion) -> Option<Edit> {
        let body = self.body(core, occasion);
        Some(match *self {
            Effect::Force { thrust, .. } => Edit::Force(thrust.on(core, body)),
            Effect::Impulse { thrust, .. } => Edit::Impulse(thrust.on(core, body)),
            Effect::Move { to, at: None, .. } => Edit::Move(body, to),
            Effect::Move { to, .. } => {
                let position = self.origin(core, occasion)? + to.position.unwrap_or_default();
                Edit::Move(body, MotionChange { position: Some(position), ..to })
            }
            Effect::Velocity { x, y, .. } => {
                let before = core.body(body)?.state.velocity;
                let velocity = Vec2::new(x.unwrap_or(before.x), y.unwrap_or(before.y));
                Edit::Move(body, MotionChange { velocity: Some(velocity), ..MotionChange::default() })
            }
            Effect::Counter { body: target, name, mut change, per_impulse } => {
                let (CounterChange::Set(value) | CounterChange::Add(value)) = &mut change;
                *value += per_impulse * f64::from(occasion.impulse);
                Edit::Counter(target.map(|_| body), name, change)
            }
            Effect::Remove { .. } => Edit::RemoveBody(body),
            Effect::Explode { explosion, .. } => {
                let position = self.origin(core, occasion)? + explosion.position;
                Edit::Explode(Explosion { position, ..explosion })
            }
            Effect::Walk { direction, .. } => Edit::Walk(body, direction),
            Effect::Jump { .. } => Edit::Jump(body),
            Effect::Drop { .. } => Edit::Drop(body),
            Effect::Gravity(gravity) => Edit::Gravity(gravity),
            Effect::Motor { joint, speed, max_force } => {
                let def = &named_joint(core, joint).ok()?.def;
                Edit::Motor(def.id, driven(def, speed, max_force))
            }
            Effect::Target { joint, to } => Edit::MoveTarget(core.find_joint(joint)?, to),
            Effect::Belt { speed, .. } => Edit::Set(body, Property::SurfaceSpeed(speed)),
            Effect::Release { joint } => Edit::RemoveJoint(core.find_joint(joint)?),
            Effect::Spawn { .. } => return None,
        })
    }

    /// The body that it acts on, or one that its joint holds. If there is none, an id that names no body.
    pub(super) fn body(&self, core: &Core, occasion: Occasion) -> BodyId {
        let id = match *self {
            Effect::Motor { joint, .. } | Effect::Target { joint, .. } | Effect::Release { joint } => {
                named_joint(core, joint).ok().map(|joint| joint.def.b)
            }
            _ => self.target().and_then(|target| target.find(core, occasion)).map(Body::id),
        };
        id.unwrap_or(BodyId::WORLD)
    }

    /// What its position is measured from. `None` if that body is gone.
    pub(super) fn origin(&self, core: &Core, occasion: Occasion) -> Option<Vec2> {
        self.place().map_or(Some(Vec2::ZERO), |at| Some(at.find(core, occasion)?.motion().position))
    }

    pub(super) fn target(&self) -> Option<Target> {
        match *self {
            Effect::Force { body, .. }
            | Effect::Impulse { body, .. }
            | Effect::Move { body, .. }
            | Effect::Velocity { body, .. }
            | Effect::Walk { body, .. }
            | Effect::Jump { body }
            | Effect::Drop { body }
            | Effect::Remove { body } => Some(body),
            Effect::Counter { body, .. } => body,
            Effect::Belt { body, .. } => Some(Target::Body(body)),
            _ => None,
        }
    }

    /// The body at which it happens.
    pub(super) fn place(&self) -> Option<Target> {
        match *self {
            Effect::Move { at, .. } | Effect::Spawn { at, .. } | Effect::Explode { at, .. } => at,
            _ => None,
        }
    }
}

pub(super) fn named_joint(core: &Core, serial: JointSerial) -> Checked<&Joint> {
    core.find_joint(serial)
        .and_then(|id| core.joint(id))
        .ok_or_else(|| Invalid::new("joint", "names no joint"))
}

/// The motor that a motor effect gives a joint.
pub(super) fn driven(joint: &JointDef, speed: f32, max_force: Option<f32>) -> Motor {
    Motor { enabled: Flag::ON, speed, max_force: max_force.unwrap_or(joint.motor.max_force) }
}

impl Thrust {
    fn on(&self, core: &Core, id: BodyId) -> Push {
        let mut push = Push { body: id, linear: self.linear, angular: self.angular, wake: Flag::ON };
        if let Some(body) = core.body(id) {
            let rotation = body.rotation();
            push.linear = if self.local { rotation.apply(self.linear) } else { self.linear };
            push.angular +=
                self.point.map_or(0.0, |point| rotation.apply(point - body.center).cross(push.linear));
        }
        push
    }
}

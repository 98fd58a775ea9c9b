//! Checking an action's effects, and turning them into edits.

use enginebay_api::{BodyId, Flag, JointDef, Motor, Push};

use crate::core::joint::check_takes_motor;
use crate::invalid::{Checked, bounded_vector, require};
use crate::systems::pool::Emitters;
use crate::{Core, Edit, Effect, Invalid, Joint, JointSerial, Spawn, Target, Thrust};

impl Effect {
    /// `has_other` is whether the action is on an event.
    pub(super) fn check(&self, core: &Core, emitters: &Emitters, has_other: bool) -> Checked {
        match self.target() {
            Some(Target::Body(serial)) => require(core.find(serial).is_some(), "body", "names no body")?,
            Some(Target::Other) => {
                require(has_other, "body", "must be named, unless the action is on an event")?
            }
            None => {}
        }
        match *self {
            Effect::Force { thrust, .. } | Effect::Impulse { thrust, .. } => {
                bounded_vector("point", thrust.point.unwrap_or_default())?;
            }
            Effect::Spawn { emitter, count, overrides } => {
                emitters.get(emitter)?.check_request(count, &overrides)?
            }
            Effect::Motor { joint, speed, max_force } => {
                let def = &named_joint(core, joint)?.def;
                let problem = "is needed, as the joint has no motor of its own";
                require(max_force.is_some() || def.motor.enabled.is_on(), "max_force", problem)?;
                check_takes_motor(def.kind, &driven(def, speed, max_force))?;
            }
            Effect::Release { joint } => _ = named_joint(core, joint)?,
            Effect::Move { .. } | Effect::Remove { .. } | Effect::Gravity(_) => {}
        }
        self.edit(core, None).map_or(Ok(()), |edit| edit.check())
    }

    /// `None` for a spawn, which is its emitter's work, and if the effect's joint is gone.
    pub(super) fn edit(&self, core: &Core, other: Option<Spawn>) -> Option<Edit> {
        let body = self.body(core, other);
        Some(match *self {
            Effect::Force { thrust, .. } => Edit::Force(thrust.on(core, body)),
            Effect::Impulse { thrust, .. } => Edit::Impulse(thrust.on(core, body)),
            Effect::Move { to, .. } => Edit::Move(body, to),
            Effect::Remove { .. } => Edit::RemoveBody(body),
            Effect::Gravity(gravity) => Edit::Gravity(gravity),
            Effect::Motor { joint, speed, max_force } => {
                let def = &named_joint(core, joint).ok()?.def;
                Edit::Motor(def.id, driven(def, speed, max_force))
            }
            Effect::Release { joint } => Edit::RemoveJoint(core.find_joint(joint)?),
            Effect::Spawn { .. } => return None,
        })
    }

    /// The body that it acts on, or one that its joint holds. If there is none, an id that names no body.
    pub(super) fn body(&self, core: &Core, other: Option<Spawn>) -> BodyId {
        let id = match (*self, self.target()) {
            (Effect::Motor { joint, .. } | Effect::Release { joint }, _) => {
                named_joint(core, joint).ok().map(|joint| joint.def.b)
            }
            (_, Some(Target::Body(serial))) => core.find(serial),
            (_, Some(Target::Other)) => other.and_then(|spawn| spawn.body(core)).map(|body| body.id()),
            (_, None) => None,
        };
        id.unwrap_or(BodyId::WORLD)
    }

    fn target(&self) -> Option<Target> {
        match *self {
            Effect::Force { body, .. }
            | Effect::Impulse { body, .. }
            | Effect::Move { body, .. }
            | Effect::Remove { body } => Some(body),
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

//! Checking an action's effects, and doing them.

use enginebay_api::{BodyId, Flag, JointDef, Motor, Push};

use crate::invalid::{Checked, bounded_vector, require};
use crate::joint::check_motor;
use crate::{Effect, Invalid, Joint, JointSerial, Settings, Spawn, Target, Thrust, World};

impl World {
    /// `has_other` is whether the action is on an event.
    pub(super) fn check_effect(&self, effect: &Effect, has_other: bool) -> Checked {
        match effect.target() {
            Some(Target::Body(serial)) => require(self.find(serial).is_some(), "body", "names no body")?,
            Some(Target::Other) => {
                require(has_other, "body", "must be named, unless the action is on an event")?
            }
            None => {}
        }
        match *effect {
            Effect::Force { thrust, .. } => thrust.check("force"),
            Effect::Impulse { thrust, .. } => thrust.check("impulse"),
            Effect::Move { to, .. } => to.check(),
            Effect::Spawn { emitter, count, overrides } => {
                let emitter = self.emitter(emitter)?;
                require(
                    (1..=emitter.cap()).contains(&count),
                    "count",
                    "must be from 1 to the emitter's `cap`",
                )?;
                emitter.check_overrides(&overrides)
            }
            Effect::Remove { .. } => Ok(()),
            Effect::Gravity(gravity) => bounded_vector("gravity", gravity),
            Effect::Motor { joint, speed, max_force } => {
                let def = &self.named_joint(joint)?.def;
                let problem = "is needed, as the joint has no motor of its own";
                require(max_force.is_some() || def.motor.enabled.is_on(), "max_force", problem)?;
                check_motor(def.kind, &driven(def, speed, max_force).motor)
            }
            Effect::Release { joint } => self.named_joint(joint).map(drop),
        }
    }

    pub(crate) fn named_joint(&self, serial: JointSerial) -> Checked<&Joint> {
        let joint = self.find_joint(serial).and_then(|id| self.joint(id));
        joint.ok_or_else(|| Invalid::new("joint", "names no joint"))
    }

    /// The body that an effect acts on, unless it is gone.
    pub(super) fn resolve(&self, target: Target, other: Option<Spawn>) -> Option<BodyId> {
        match target {
            Target::Body(serial) => self.find(serial),
            Target::Other => {
                let Spawn { id, serial } = other?;
                self.body(id).filter(|body| body.serial == serial && !body.idle).map(|_| id)
            }
        }
    }

    /// The effect has been checked, so an edit is refused only where a body has flown out of range, or a push
    /// has overflowed. It is then left undone.
    pub(super) fn perform(&mut self, effect: &Effect, other: Option<Spawn>) -> Option<()> {
        match *effect {
            Effect::Force { body, thrust } => self.apply_force(self.push(body, other, &thrust)?).ok()?,
            Effect::Impulse { body, thrust } => self.apply_impulse(self.push(body, other, &thrust)?).ok()?,
            Effect::Move { body, to } => {
                let id = self.resolve(body, other)?;
                self.set_motion(id, to.applied_to(self.body(id)?.motion())).ok()?;
            }
            Effect::Spawn { emitter, count, overrides } => {
                _ = self.spawn_some(emitter, count.into(), &overrides)
            }
            Effect::Remove { body } => self.remove_body(self.resolve(body, other)?),
            Effect::Gravity(gravity) => self.set_settings(Settings { gravity, ..self.settings }).ok()?,
            Effect::Motor { joint, speed, max_force } => {
                let id = self.find_joint(joint)?;
                self.set_motor(id, driven(&self.joint(id)?.def, speed, max_force).motor).ok()?;
            }
            Effect::Release { joint } => self.remove_joint(self.find_joint(joint)?),
        }
        Some(())
    }

    fn push(&self, target: Target, other: Option<Spawn>, thrust: &Thrust) -> Option<Push> {
        let body = self.body(self.resolve(target, other)?)?;
        let rotation = body.rotation();
        let linear = if thrust.local { rotation.apply(thrust.linear) } else { thrust.linear };
        let turning = thrust.point.map_or(0.0, |point| rotation.apply(point - body.center).cross(linear));
        Some(Push { body: body.id(), linear, angular: thrust.angular + turning, wake: Flag::ON })
    }
}

/// A joint as a motor effect leaves it.
pub(crate) fn driven(joint: &JointDef, speed: f32, max_force: Option<f32>) -> JointDef {
    let max_force = max_force.unwrap_or(joint.motor.max_force);
    JointDef { motor: Motor { enabled: Flag::ON, speed, max_force }, ..*joint }
}

impl Effect {
    pub(super) fn target(&self) -> Option<Target> {
        match *self {
            Effect::Force { body, .. }
            | Effect::Impulse { body, .. }
            | Effect::Move { body, .. }
            | Effect::Remove { body } => Some(body),
            _ => None,
        }
    }
}

impl Thrust {
    fn check(&self, field: &'static str) -> Checked {
        require(self.linear.is_finite() && self.angular.is_finite(), field, "must be finite")?;
        bounded_vector("point", self.point.unwrap_or_default())
    }
}

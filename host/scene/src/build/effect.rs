//! What an action does.

use enginebay_api::{JointKind, Vec2};
use enginebay_text::grouped;
use enginebay_world::{Effect, Joint, KeyPhase, MotionChange, Overrides, Target, Thrust, Trigger};

use super::builder::Builder;
use super::counts::Counts;
use super::joint::motor_speed;
use super::quantity::{amount, bounded, vector};
use super::{Warnings, emitter};
use crate::error::{Built, Fault, require};
use crate::format::{Drive, Effects, Move, NameOr, Object, Pair, Push, Selection, Spawn};

/// In an action on an event, the body that was its `b`, unless a body has this name.
const OTHER: &str = "other";

/// Gathers one action's effects, one for each body or joint that is named.
pub struct EffectList<'r, 'w> {
    pub builder: &'r Builder<'w>,
    pub counts: &'r mut Counts,
    pub when: Trigger,
    pub effects: Vec<Effect>,
}

impl EffectList<'_, '_> {
    pub fn read(&mut self, written: &Effects, warnings: &mut Warnings) -> Built {
        if let Some(Object(push)) = &written.push {
            warnings.placed(|fault| fault.under("push"), |warnings| self.push(push, warnings))?;
        }
        if let Some(Object(relocate)) = &written.relocate {
            self.relocate(relocate).map_err(|fault| fault.under("move"))?;
        }
        if let Some(Object(spawn)) = &written.spawn {
            self.spawn(spawn).map_err(|fault| fault.under("spawn"))?;
        }
        if let Some(bodies) = &written.remove {
            self.on_bodies(bodies, "remove", |body| Effect::Remove { body })?;
        }
        if let Some(gravity) = written.gravity {
            self.add(Effect::Gravity(vector(gravity, self.builder.units, "gravity")?), "gravity")?;
        }
        if let Some(Object(drive)) = &written.motor {
            self.drive(drive).map_err(|fault| fault.under("motor"))?;
        }
        if let Some(joints) = &written.release {
            self.on_joints(joints, "release", |joint| Ok(Effect::Release { joint: joint.serial() }))?;
        }
        Ok(())
    }

    fn push(&mut self, push: &Push, warnings: &mut Warnings) -> Built {
        let units = self.builder.units;
        let point = push.point.map(|point| vector(point, units, "point")).transpose()?;
        let thrust = |linear: Option<Pair>, angular: Option<f64>, fields: [&str; 2]| -> Built<_> {
            let [x, y] = linear.unwrap_or_default().0.map(|it| it as f32);
            let thrust = Thrust {
                linear: units.direction(Vec2::new(x, y)),
                angular: units.oriented(angular.unwrap_or(0.0) as f32),
                local: push.local == Some(true),
                point,
            };
            require(thrust.linear.is_finite(), fields[0], "must be finite")?;
            require(thrust.angular.is_finite(), fields[1], "must be finite")?;
            Ok((linear.is_some() || angular.is_some()).then_some(thrust))
        };
        let force = thrust(push.force, push.torque, ["force", "torque"])?;
        let impulse = thrust(push.impulse, push.angular_impulse, ["impulse", "angular_impulse"])?;
        require(
            force.or(impulse).is_some(),
            "",
            "needs a `force`, `torque`, `impulse` or `angular_impulse`",
        )?;

        let lasts = matches!(
            self.when,
            Trigger::Key { phase: KeyPhase::Held, .. }
                | Trigger::Time { until: Some(_), .. }
                | Trigger::Time { every: Some(_), .. }
        );
        let problem =
            "gives a force for only one tick; use an `impulse`, or keep it up with `until` or `key_held`";
        warnings.warn_if(force.is_some() && !lasts, "", problem);
        if let Some(thrust) = force {
            self.on_bodies(&push.body, "body", |body| Effect::Force { body, thrust })?;
        }
        impulse.map_or(Ok(()), |thrust| {
            self.on_bodies(&push.body, "body", |body| Effect::Impulse { body, thrust })
        })
    }

    fn relocate(&mut self, written: &Move) -> Built {
        let to = emitter::motion(
            [written.position, written.velocity],
            [written.angle, written.spin],
            self.builder.units,
        )?;
        require(to != MotionChange::default(), "", "needs a `position`, `angle`, `velocity` or `spin`")?;
        let before = self.effects.len();
        self.on_bodies(&written.body, "body", |body| Effect::Move { body, to })?;
        let is_clear = to.position.is_none() || self.effects.len() == before + 1;
        require(is_clear, "position", "would put several bodies in the same place; name only one")
    }

    fn spawn(&mut self, written: &Spawn) -> Built {
        let (emitter, cap) = self.builder.emitters.find(&written.emitter, "emitter", "")?;
        let count = written.count.map_or(1, |count| count.0 as u32);
        require(count <= cap, "count", &format!("is above the emitter's `cap` of {}", grouped(cap)))?;
        let overrides = match &written.overrides {
            Some(Object(it)) => {
                emitter::overrides(it, self.builder.units).map_err(|fault| fault.under("overrides"))?
            }
            None => Overrides::default(),
        };
        self.add(Effect::Spawn { emitter, count, overrides }, "")
    }

    fn drive(&mut self, written: &Drive) -> Built {
        let units = self.builder.units;
        let max_force = written.max_force.map(|it| amount(Some(it), 0.0, "max_force")).transpose()?;
        self.on_joints(&written.joint, "joint", |joint| {
            let def = joint.def();
            require(def.kind != JointKind::WELD, "joint", "is a weld, which has no motor")?;
            let problem = "is needed, as the joint has no motor of its own";
            require(max_force.is_some() || def.motor.enabled.is_on(), "max_force", problem)?;
            let speed = bounded(motor_speed(def.kind, written.speed.unwrap_or(0.0), units), "speed")?;
            Ok(Effect::Motor { joint: joint.serial(), speed, max_force })
        })
    }

    fn on_bodies(&mut self, bodies: &Selection, field: &str, effect: impl Fn(Target) -> Effect) -> Built {
        let (builder, is_on_event) = (self.builder, matches!(self.when, Trigger::Event { .. }));
        for name in names(bodies, field)? {
            if name.eq_ignore_ascii_case(OTHER) && builder.bodies.get(name).is_none() {
                require(is_on_event, field, "can be \"other\" only in an action on an `event`")?;
                self.add(effect(Target::Other), field)?;
            } else if builder.emitters.get(name).is_some() {
                let problem =
                    "names an emitter; to reach a spawn, make the emitter an event's `b` and write \"other\"";
                return Err(Fault::new(field, problem));
            } else {
                let matching = builder.bodies.matching(name, field)?;
                matching
                    .into_iter()
                    .try_for_each(|id| self.add(effect(Target::Body(builder.serial(id))), field))?;
            }
        }
        Ok(())
    }

    fn on_joints(
        &mut self,
        joints: &Selection,
        field: &str,
        effect: impl Fn(&Joint) -> Built<Effect>,
    ) -> Built {
        let builder = self.builder;
        for name in names(joints, field)? {
            let mut matching =
                builder.joints.matching(name, field)?.into_iter().filter_map(|id| builder.world.joint(id));
            matching.try_for_each(|joint| self.add(effect(joint)?, field))?;
        }
        Ok(())
    }

    fn add(&mut self, effect: Effect, field: &str) -> Built {
        self.counts.add(Counts { effects: 1, ..Counts::default() }, field)?;
        self.effects.push(effect);
        Ok(())
    }
}

fn names<'s>(selection: &'s Selection, field: &str) -> Built<&'s [String]> {
    match selection {
        NameOr::Name(name) => Ok(std::slice::from_ref(name)),
        NameOr::Other(list) => require(!list.0.is_empty(), field, "is an empty list").map(|()| &list.0[..]),
    }
}

//! What an action does.

use std::collections::BTreeSet;

use enginebay_api::{JointKind, Vec2};
use enginebay_text::grouped;
use enginebay_world::quantity::PRONOUNS;
use enginebay_world::{
    Body, ConditionPhase, CounterChange, CounterName, Edit, Effect, EventKind, Explosion, Joint, KeyPhase,
    MotionChange, Overrides, Target, Thrust, Trigger,
};

use super::builder::Builder;
use super::counts::Counts;
use super::joint::motor_speed;
use super::names::normalized;
use super::quantity::{amount, bounded, length, vector};
use super::{Warnings, emitter};
use crate::error::{Built, Fault, require};
use crate::format::{
    BeltEffect, CounterEffect, Drive, Effects, Explode, Move, NameOr, Object, Pair, Push, Selection, Spawn,
    TargetEffect, Walk,
};

/// Gathers one action's effects, one for each body or joint that is named.
pub struct EffectList<'r, 'w> {
    pub builder: &'r Builder<'w>,
    pub counts: &'r mut Counts,
    pub when: &'r Trigger,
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
        if let Some(Object(walk)) = &written.walk {
            warnings.placed(|fault| fault.under("walk"), |warnings| self.walk(walk, warnings))?;
        }
        if let Some(bodies) = &written.jump {
            self.on_characters(bodies, "jump", |body| Effect::Jump { body })?;
        }
        if let Some(bodies) = &written.drop {
            self.on_characters(bodies, "drop", |body| Effect::Drop { body })?;
        }
        if let Some(Object(spawn)) = &written.spawn {
            self.spawn(spawn).map_err(|fault| fault.under("spawn"))?;
        }
        if let Some(Object(count)) = &written.set {
            self.count(count, CounterChange::Set).map_err(|fault| fault.under("set"))?;
        }
        if let Some(Object(count)) = &written.add {
            self.count(count, CounterChange::Add).map_err(|fault| fault.under("add"))?;
        }
        if let Some(Object(explode)) = &written.explode {
            self.explode(explode).map_err(|fault| fault.under("explode"))?;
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
        if let Some(Object(target)) = &written.target {
            self.target(target).map_err(|fault| fault.under("target"))?;
        }
        if let Some(Object(belt)) = &written.belt {
            self.belt(belt).map_err(|fault| fault.under("belt"))?;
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

        let problem = "gives a force for only one tick; use an `impulse`, or keep it up with `until`, `while` or `key_held`";
        warnings.warn_if(force.is_some() && !self.lasts(), "", problem);
        if let Some(thrust) = force {
            self.on_bodies(&push.body, "body", |body| Effect::Force { body, thrust })?;
        }
        impulse.map_or(Ok(()), |thrust| {
            self.on_bodies(&push.body, "body", |body| Effect::Impulse { body, thrust })
        })
    }

    /// Whether the action happens tick after tick.
    fn lasts(&self) -> bool {
        matches!(
            self.when,
            Trigger::Key { phase: KeyPhase::Held, .. }
                | Trigger::Condition { phase: ConditionPhase::Holds, .. }
                | Trigger::Time { until: Some(_), .. }
                | Trigger::Time { every: Some(_), .. }
        )
    }

    fn walk(&mut self, written: &Walk, warnings: &mut Warnings) -> Built {
        let direction = written.direction as f32;
        require(direction.abs() <= 1.0, "direction", "must be from -1 to 1; the character has the `speed`")?;
        warnings.warn_if(
            !self.lasts(),
            "",
            "lasts only one tick; keep it up with `until`, `while` or `key_held`",
        );
        self.on_characters(&written.body, "body", |body| Effect::Walk { body, direction })
    }

    /// Like [`on_bodies`](Self::on_bodies), and each that is named must be a character.
    fn on_characters(&mut self, bodies: &Selection, field: &str, effect: impl Fn(Target) -> Effect) -> Built {
        let builder = self.builder;
        let named =
            names(bodies, field)?.iter().flat_map(|name| builder.bodies.matching(name, field)).flatten();
        if let Some(body) = named.filter_map(|id| builder.world.body(id)).find(|it| it.character().is_none())
        {
            let problem = format!("\"{}\" is not a character; give it `\"character\": {{}}`", body.label());
            return Err(Fault::new(field, problem));
        }
        self.on_bodies(bodies, field, effect)
    }

    fn relocate(&mut self, written: &Move) -> Built {
        let to = emitter::motion(
            [written.position, written.velocity],
            [written.angle, written.spin],
            self.builder.units,
        )?;
        let (at, units) = (self.place(&written.at)?, self.builder.units);
        let x = written.vx.map(|it| length(it, units, "vx")).transpose()?;
        let y = written.vy.map(|it| length(it, units, "vy").map(|it| units.oriented(it))).transpose()?;
        let (moves, steers) = (to != MotionChange::default() || at.is_some(), x.or(y).is_some());
        require(moves || steers, "", "needs a `position`, `at`, `angle`, `velocity`, `vx`, `vy` or `spin`")?;
        require(!steers || to.velocity.is_none(), "velocity", "cannot stand beside `vx` or `vy`")?;
        let before = self.effects.len();
        if moves {
            self.on_bodies(&written.body, "body", |body| Effect::Move { body, to, at })?;
        }
        let is_clear = (to.position.is_none() && at.is_none()) || self.effects.len() == before + 1;
        if steers {
            self.on_bodies(&written.body, "body", |body| Effect::Velocity { body, x, y })?;
        }
        require(
            is_clear,
            if at.is_some() { "at" } else { "position" },
            "would put several bodies in the same place; name only one",
        )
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
        let at = self.place(&written.at)?;
        let is_free = at.is_none() || !self.builder.world.is_carried(emitter);
        require(is_free, "at", "cannot place the spawns of an emitter that is `on` a body")?;
        self.add(Effect::Spawn { emitter, count, overrides, at }, "")
    }

    fn explode(&mut self, written: &Explode) -> Built {
        let (at, units) = (self.place(&written.at)?, self.builder.units);
        require(at.is_some() || written.position.is_some(), "", "needs a `position`, or a body as `at`")?;
        let explosion = Explosion {
            position: vector(written.position.unwrap_or_default(), units, "position")?,
            radius: length(written.radius, units, "radius")?,
            impulse: written.impulse as f32,
        };
        Edit::Explode(explosion).check()?;
        self.add(Effect::Explode { explosion, at }, "")
    }

    fn drive(&mut self, written: &Drive) -> Built {
        let units = self.builder.units;
        let max_force = written.max_force.map(|it| amount(Some(it), 0.0, "max_force")).transpose()?;
        self.on_joints(&written.joint, "joint", |joint| {
            let def = joint.def();
            require(def.kind != JointKind::WELD, "joint", "is a weld, which has no motor")?;
            require(
                def.kind != JointKind::MOTOR,
                "joint",
                "is a motor joint, which the effect `target` steers",
            )?;
            require(
                joint.supplement().is_none(),
                "joint",
                "is a gear, pulley or friction joint, which has no motor",
            )?;
            let problem = "is needed, as the joint has no motor of its own";
            require(max_force.is_some() || def.motor.enabled.is_on(), "max_force", problem)?;
            let speed = bounded(motor_speed(def.kind, written.speed.unwrap_or(0.0), units), "speed")?;
            Ok(Effect::Motor { joint: joint.serial(), speed, max_force })
        })
    }

    fn target(&mut self, written: &TargetEffect) -> Built {
        let units = self.builder.units;
        let to = emitter::motion([written.position, written.velocity], [written.angle, written.spin], units)?;
        require(to != MotionChange::default(), "", "needs a `position`, `angle`, `velocity` or `spin`")?;
        self.on_joints(&written.joint, "joint", |joint| {
            let problem = format!("\"{}\" is not of the kind `motor`", joint.label());
            require(joint.def().kind == JointKind::MOTOR, "joint", &problem)?;
            Ok(Effect::Target { joint: joint.serial(), to })
        })
    }

    fn belt(&mut self, written: &BeltEffect) -> Built {
        let builder = self.builder;
        let speed = bounded(builder.units.surface_speed_to_si(written.speed), "speed")?;
        for name in names(&written.body, "body")? {
            let mut bodies = builder.bodies.matching(name, "body")?.into_iter().map(|id| builder.serial(id));
            bodies.try_for_each(|body| self.add(Effect::Belt { body, speed }, "body"))?;
        }
        Ok(())
    }

    fn count(&mut self, written: &CounterEffect, change: fn(f64) -> CounterChange) -> Built {
        let name: CounterName = normalized(&written.counter).parse()?;
        require(written.value.or(written.per_impulse).is_some(), "", "needs a `value` or a `per_impulse`")?;
        let (value, per_impulse) = (written.value.unwrap_or(0.0), written.per_impulse.unwrap_or(0.0));
        Edit::Counter(None, name, change(value)).check()?;
        require(per_impulse.abs() <= 1e15, "per_impulse", "must be at most 1e15 in size")?;
        let has_blow = matches!(self.when, Trigger::Event { kind: EventKind::ContactBegin, .. });
        require(written.per_impulse.is_none() || has_blow, "per_impulse", "needs the event `contact_begin`")?;

        let (world, before) = (&*self.builder.world, self.effects.len());
        let effect = |body| Effect::Counter { body, name, change: change(value), per_impulse };
        let Some(bodies) = &written.body else {
            world.check_counter(name, None).map_err(|problem| Fault::new("counter", problem))?;
            return self.add(effect(None), "");
        };
        self.on_bodies(bodies, "body", |body| effect(Some(body)))?;
        let named = self.effects[before..].iter().map(|effect| match effect {
            Effect::Counter { body: Some(Target::Body(serial)), .. } => world.body(world.find(*serial)?),
            _ => None,
        });
        // "self" and "other" may be any body.
        let named = named.collect::<Option<Vec<_>>>();
        if named.iter().flatten().any(|body| body.counters().get(name).is_some()) {
            return Ok(());
        }
        let named = named.map(|bodies| BTreeSet::from_iter(bodies.into_iter().map(Body::serial)));
        let is_meant = |body: &Body| named.as_ref().is_none_or(|named| named.contains(&body.serial()));
        world.check_counter(name, Some(&is_meant)).map_err(|problem| Fault::new("counter", problem))
    }

    /// What "self" or "other" stands for, unless a body has that name.
    fn pronoun(&self, name: &str, field: &str) -> Built<Option<Target>> {
        let side = PRONOUNS.iter().position(|word| name.eq_ignore_ascii_case(word));
        let Some(side) = side.filter(|_| self.builder.bodies.get(name).is_none()) else { return Ok(None) };
        let problem = [
            "can be \"self\" only in an action on an `event` or with `when_each`",
            "can be \"other\" only in an action on an `event`",
        ];
        require(self.when.pronouns()[side], field, problem[side])?;
        Ok(Some([Target::Own, Target::Other][side]))
    }

    /// The one body that an `at` names.
    fn place(&self, name: &Option<String>) -> Built<Option<Target>> {
        let Some(name) = name else { return Ok(None) };
        let named =
            || self.builder.bodies.find(name, "at", "").map(|id| Target::Body(self.builder.serial(id)));
        self.pronoun(name, "at")?.map_or_else(named, Ok).map(Some)
    }

    fn on_bodies(&mut self, bodies: &Selection, field: &str, effect: impl Fn(Target) -> Effect) -> Built {
        let builder = self.builder;
        for name in names(bodies, field)? {
            if let Some(target) = self.pronoun(name, field)? {
                self.add(effect(target), field)?;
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

pub fn names<'s>(selection: &'s Selection, field: &str) -> Built<&'s [String]> {
    match selection {
        NameOr::Name(name) => Ok(std::slice::from_ref(name)),
        NameOr::Other(list) => require(!list.0.is_empty(), field, "is an empty list").map(|()| &list.0[..]),
    }
}

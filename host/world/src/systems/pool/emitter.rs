//! One emitter's pool. Its members are made, spawned, released, and spawned again.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use enginebay_api::{BodyId, Rotation, Vec2};

use super::scatter::Scatter;
use super::{EmitterId, EmitterSpec, Overrides, Parts, Progress, Spawn};
use crate::core::needs::{Needs, body_features};
use crate::core::pooled::{PoolPlace, Reuse};
use crate::invalid::{Checked, require};
use crate::{Body, Core, JointSerial, LiveBody, MinMax, Motion, Noise};

/// A place in a pool.
pub(super) type Member = u32;

/// Where a member was last spawned, and the serial from which its joints then counted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub position: Vec2,
    pub angle: f32,
    pub first_joint: JointSerial,
}

#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    id: EmitterId,
    pub(super) spec: Arc<EmitterSpec>,
    pub(super) template: Arc<Parts>,
    pub(super) scatter: Scatter,
    /// Its `time` is that by which its clock is ahead of the world's, if it goes on from a saved one.
    pub(super) progress: Progress,
    /// How many emissions the rate has asked for.
    pub(super) scheduled: u64,
    pub(super) skipped: u64,
    /// The bodies of the first member, then those of the second, and so on.
    pub(super) bodies: Vec<BodyId>,
    /// By member.
    pub(super) origins: Vec<Origin>,
    /// With the time at which each ends. Stale entries are dropped before the next tick.
    pub(super) live: VecDeque<(Spawn, f64)>,
    /// Whether `live` may have any, or its times may be out of order.
    pub(super) is_untidy: bool,
    pub(super) cooling: Vec<Member>,
    pub(super) free: Vec<Member>,
}

impl Emitter {
    pub(super) fn new(id: EmitterId, spec: &EmitterSpec) -> Checked<Emitter> {
        let template = Arc::new(Parts::of_emitter(spec)?);
        spec.overrides.iter().try_for_each(|overrides| template.check_overrides(overrides))?;
        let (scatter, spec) = (Scatter(Noise(spec.seed)), Arc::new(spec.clone()));
        let (progress, scheduled, skipped, bodies, origins, live, cooling, free) = Default::default();
        Ok(Emitter {
            id,
            spec,
            template,
            scatter,
            progress,
            scheduled,
            skipped,
            bodies,
            origins,
            live,
            is_untidy: false,
            cooling,
            free,
        })
    }

    /// Where it spawns with these overrides. `None` if it has a carrier, which decides that.
    pub fn position(&self, overrides: &Overrides) -> Option<Vec2> {
        self.spec.on.is_none().then(|| overrides.motion.position.unwrap_or(self.spec.body.motion.position))
    }

    /// Whether it can be asked for that many emissions with these overrides.
    pub fn check_request(&self, count: u32, overrides: &Overrides) -> Checked {
        require((1..=self.spec.cap).contains(&count), "count", "must be from 1 to the emitter's `cap`")?;
        self.template.check_overrides(overrides)
    }

    /// Adds what any of its spawns may need, if actions ask for these overrides.
    pub(super) fn add_needs(&self, asked: &[Overrides], needs: &mut Needs) {
        let ([most, least], [asked, _]) =
            (Overrides::extremes(&self.spec.overrides), Overrides::extremes(asked));
        let mut features = Vec::new();
        self.template.links().for_each(|link| features.extend(link.features()));
        for overrides in [most, least, asked.or(&most)] {
            for usual in self.template.bodies() {
                let mut body = Body { properties: overrides.properties(usual.properties), ..usual.clone() };
                Arc::make_mut(&mut body.shapes)
                    .iter_mut()
                    .for_each(|it| it.surface = overrides.surface(it.surface));
                features.extend(body_features(&body));
            }
        }
        needs.add(features.into_iter(), || {
            self.spec.body.name.as_deref().unwrap_or("an emitter's body").into()
        });
    }

    /// How many emissions its rate asks for, up to and at a time on the world's clock.
    pub(super) fn due(&self, time: f64) -> u64 {
        let (EmitterSpec { rate, start, stop, .. }, now) = (&*self.spec, self.progress.time + time);
        if *rate == 0.0 || now < *start {
            return 0;
        }
        // The one that falls on `stop` itself, but for rounding, is left out.
        let in_all = stop.map_or(f64::INFINITY, |stop| (stop - start) * rate * (1.0 - 1e-12));
        (((now - start) * rate).floor() + 1.0).at_most(in_all.ceil()) as u64
    }

    /// From a time on the world's clock. The rate that it has already changes nothing.
    pub(super) fn set_rate(&mut self, rate: f64, time: f64) {
        let now = self.progress.time + time;
        if self.spec.rate != rate || self.spec.start > now || self.spec.stop.is_some() {
            // The share of the wait for the next emission that is over, so that a rate which changes often keeps its pace.
            let (spec, scheduled) = (Arc::make_mut(&mut self.spec), self.scheduled as f64);
            let is_running = spec.rate > 0.0 && rate > 0.0 && spec.stop.is_none_or(|stop| stop > now);
            let wait = (scheduled - (now - spec.start) * spec.rate).clamp(0.0, 1.0);
            spec.start = if is_running { now + wait / rate } else { now };
            (spec.rate, spec.stop, self.scheduled) = (rate, None, 0);
        }
    }

    pub(super) fn member_of(&self, body: &Body) -> Member {
        body.pool.map_or(0, |it| it.place) / self.template.bodies().len() as u32
    }

    /// Where a member's bodies are in `bodies`.
    pub(super) fn places(&self, member: Member) -> Range<usize> {
        let parts = self.template.bodies().len();
        member as usize * parts..(member as usize + 1) * parts
    }

    /// Makes `count` emissions as far as the pool allows, and returns the last spawn.
    pub(super) fn emit(&mut self, core: &mut Core, count: u64, overrides: &Overrides) -> Option<Spawn> {
        let carrier = match self.spec.on {
            Some(on) => {
                let body =
                    core.body(core.find(on)?).filter(|it| it.properties.enabled.is_on() && !it.frozen)?;
                Some((body.motion(), body.state.position))
            }
            None if self.progress.ended => return None,
            None => None,
        };
        let (spec, template, mut last) = (Arc::clone(&self.spec), Arc::clone(&self.template), None);
        let end = core.time() + spec.lifetime.unwrap_or(f64::INFINITY);
        let mut wanted = count.saturating_mul(spec.formation.len() as u64);
        for _ in 0..count {
            let turn = self.progress.emissions.checked_rem(spec.overrides.len() as u64);
            let overrides = turn.map_or(*overrides, |turn| overrides.or(&spec.overrides[turn as usize]));
            let middle = overrides.motion.applied_to(spec.body.motion);
            // The spawn as a whole takes the overrides' motion, and its parts follow.
            let overrides = Overrides { motion: <_>::default(), ..overrides };
            for (place, &offset) in spec.formation.iter().enumerate() {
                let Some(member) = self.take_member(core) else {
                    self.skipped = self.skipped.saturating_add(wanted);
                    return last;
                };
                self.progress.emissions += u64::from(place == 0);
                wanted -= 1;
                let motion =
                    self.scatter.vary(Motion { position: middle.position + offset, ..middle }, &spec.spread);
                let motion = carrier.map_or(motion, |(carrier, center)| carried(motion, carrier, center));
                let part =
                    |part| LiveBody { overrides: template.share(&overrides, part), ..LiveBody::default() };
                last = Some(self.spawn(core, member, motion, end, part, |_| true));
            }
        }
        last
    }

    /// A free member, for which the pool grows if it must and may.
    pub(super) fn take_member(&mut self, core: &mut Core) -> Option<Member> {
        if self.free.is_empty() && self.origins.len() < self.spec.cap as usize {
            self.grow(core);
        }
        self.free.pop()
    }

    pub(super) fn grow(&mut self, core: &mut Core) {
        for usual in self.template.bodies() {
            let place = PoolPlace { pool: self.id.0, place: self.bodies.len() as u32 };
            self.bodies.push(core.add_parked(usual, place));
        }
        // Room for every member in each list, so that a warm pool never allocates.
        let size = self.origins.len() + 1;
        self.live.reserve(size.saturating_sub(self.live.len()));
        self.cooling.reserve(size - self.cooling.len());
        self.free.reserve(size - self.free.len());
        self.free.push(self.origins.len() as Member);
        self.origins.push(Origin { position: Vec2::ZERO, angle: 0.0, first_joint: JointSerial(0) });
    }

    /// Spawns a free member until the time `end`. The spawn is that of its first body. `part` says how each of its
    /// bodies differs from the template's, and `has_joint` which of the template's joints it gets.
    pub(super) fn spawn(
        &mut self,
        core: &mut Core,
        member: Member,
        motion: Motion,
        end: f64,
        part: impl Fn(usize) -> LiveBody,
        has_joint: impl Fn(usize) -> bool,
    ) -> Spawn {
        let (template, bodies) = (&self.template, &self.bodies[self.places(member)]);
        let (serial, first_joint) = core.next_serials();
        for (place, (usual, &id)) in template.bodies().iter().zip(bodies).enumerate() {
            let LiveBody { overrides, asleep, counters } = part(place);
            let reuse = Reuse {
                model: usual,
                motion: overrides.motion.applied_to(carried(usual.motion(), motion, motion.position)),
                properties: overrides.properties(usual.properties),
                color: overrides.color.or(usual.color),
                asleep,
            };
            core.unpark(
                id,
                reuse,
                usual.shapes.iter().map(|shape| template.surface(shape, member, &overrides)),
            );
            if !usual.counters.is_empty() {
                core.reset_counters(id, &usual.counters);
                core.reset_counters(id, &counters);
            }
        }
        for place in 0..template.joints().len() {
            let geared = template.joints()[place].geared_joints();
            if has_joint(place) && geared.into_iter().flatten().all(|it| has_joint(it.index as usize)) {
                let mut joint = template.placed_joint(place, bodies, motion);
                joint.renew_geared_joints(|it| {
                    let b = bodies[template.joints()[it.index as usize].def.b.index as usize];
                    let serial = JointSerial(first_joint.0 + u64::from(it.index));
                    core.joints_of(b).find(|joint| joint.serial == serial).map_or(it, |joint| joint.def.id)
                });
                core.add_joint_copy(joint);
            }
            // A joint is known by its place, so a missing one uses up its serial too.
            core.skip_serials((serial, JointSerial(first_joint.0 + place as u64 + 1)));
        }
        let spawn = Spawn { id: bodies[0], serial };
        self.progress.spawned += 1;
        self.is_untidy |= self.live.back().is_some_and(|last| last.1 > end);
        self.live.push_back((spawn, end));
        self.origins[member as usize] =
            Origin { position: motion.position, angle: motion.angle, first_joint };
        spawn
    }

    /// Returns the whole spawn that one of its bodies is part of to the pool, unless it is there already.
    pub(super) fn release(&mut self, core: &mut Core, id: BodyId) {
        let Some(member) = core.body(id).filter(|body| !body.parked).map(|body| self.member_of(body)) else {
            return;
        };
        for (&id, usual) in self.bodies[self.places(member)].iter().zip(self.template.bodies()) {
            core.park(id, usual.properties.kind);
        }
        self.cooling.push(member);
        self.is_untidy = true;
    }
}

/// A motion in the frame of a carrier whose centre is at `center`, as the world sees it.
fn carried(motion: Motion, carrier: Motion, center: Vec2) -> Motion {
    let rotation = Rotation::new(carrier.angle);
    let position = carrier.position + rotation.apply(motion.position);
    Motion {
        position,
        angle: carrier.angle + motion.angle,
        velocity: carrier.velocity
            + (position - center).perp() * carrier.spin
            + rotation.apply(motion.velocity),
        spin: carrier.spin + motion.spin,
    }
}

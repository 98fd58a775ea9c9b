//! Emitters, and the pools that their bodies come from and return to.
//!
//! To the user each spawn is a new body, with a new [`Serial`]. To an engine it is an old one being enabled. A
//! member of a pool is *live*, then *cooling* until the engine has seen it disabled, which ends its touches and
//! clears whatever the engine remembers of it, and then *free*. A member is one body, or all the [`Parts`] of an
//! assembly, whose joints are made anew for each spawn.

mod members;
mod scatter;
mod spec;
mod state;
mod template;

use std::ops::Range;
use std::sync::Arc;

use enginebay_api::{BodyId, Rotation, Vec2};

use crate::invalid::{Checked, require};
use crate::{Body, EventKind, Invalid, Joint, Motion, Serial, World};
use members::Birth;
use scatter::Scatter;
pub use spec::{EmitterId, EmitterSpec, MAX_EMITTERS, MAX_POOLED, MAX_RATE, MotionChange, Overrides, Spread};
pub use state::{LiveBody, LiveSpawn, Progress};
pub use template::Parts;

/// What a member of a pool has for a serial until its first spawn.
const UNSPAWNED: Serial = Serial(u64::MAX);

/// One use of a pooled body. It goes stale when that is released, and never reaches a later use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spawn {
    /// Every use of the body has the same id.
    pub id: BodyId,
    pub serial: Serial,
}

/// The figures of all of a world's pools together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolCounts {
    /// Spawns in use. One with parts counts once.
    pub live: usize,
    /// Those waiting to be used.
    pub idle: usize,
    /// What the two may come to.
    pub cap: usize,
    pub spawned: u64,
    /// The spawns that found their pool at its cap, with every member in use.
    pub skipped: u64,
}

/// A place in a pool.
type Member = u32;

#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    spec: Arc<EmitterSpec>,
    template: Arc<Parts>,
    scatter: Scatter,
    /// Seconds by which its clock is ahead of the world's, if it goes on from another.
    head_start: f64,
    /// The carrier of that other was gone.
    ended: bool,
    /// How many emissions the rate has asked for.
    scheduled: u64,
    /// How many emissions have spawned anything.
    emitted: u64,
    spawned: u64,
    skipped: u64,
    /// The bodies of the first member, then those of the second, and so on.
    bodies: Vec<BodyId>,
    /// By member.
    births: Vec<Birth>,
    /// With the time at which each ends. Stale entries are dropped before the next tick.
    live: Vec<(Spawn, f64)>,
    cooling: Vec<Member>,
    free: Vec<Member>,
}

impl Emitter {
    pub fn needs_events(&self) -> bool {
        self.spec.release_on_contact
    }

    /// What its spawns are called in messages.
    pub fn label(&self) -> String {
        self.spec.body.name.as_deref().unwrap_or("an emitter's body").into()
    }

    pub fn cap(&self) -> u32 {
        self.spec.cap
    }

    pub fn template(&self) -> &Parts {
        &self.template
    }

    /// How many of its bodies wait to be used.
    pub fn idle(&self) -> usize {
        self.idle_members() * self.template.bodies().len()
    }

    /// The engine has taken a tick.
    pub fn finish_cooling(&mut self) {
        self.free.append(&mut self.cooling);
    }

    /// The bodies as one spawn would have them, but for their motion.
    pub fn sample(&self, overrides: Overrides) -> impl Iterator<Item = Body> {
        self.template.bodies().iter().map(move |usual| {
            let mut body = Body { properties: overrides.properties(usual.properties), ..usual.clone() };
            Arc::make_mut(&mut body.shapes)
                .iter_mut()
                .for_each(|it| it.surface = overrides.surface(it.surface));
            body
        })
    }

    /// Sets of overrides that together need all that any spawn may, if actions ask for these.
    pub fn variants(&self, asked: &[Overrides]) -> [Overrides; 3] {
        let ([most, least], [asked, _]) =
            (Overrides::extremes(&self.spec.overrides), Overrides::extremes(asked));
        [most, least, asked.or(&most)]
    }

    pub fn check_overrides(&self, overrides: &Overrides) -> Checked {
        self.template.check_overrides(overrides)
    }

    /// How many emissions its rate asks for, up to and at a time on the world's clock.
    fn due(&self, time: f64) -> u64 {
        let (EmitterSpec { rate, start, stop, .. }, now) = (&*self.spec, self.head_start + time);
        if *rate == 0.0 || now < *start {
            return 0;
        }
        // The one that falls on `stop` itself, but for rounding, is left out.
        let in_all = stop.map_or(f64::INFINITY, |stop| (stop - start) * rate * (1.0 - 1e-12));
        (((now - start) * rate).floor() + 1.0).min(in_all.ceil()) as u64
    }

    fn members(&self) -> usize {
        self.births.len()
    }

    fn idle_members(&self) -> usize {
        self.cooling.len() + self.free.len()
    }

    fn member_of(&self, body: &Body) -> Member {
        body.pool_place / self.template.bodies().len() as u32
    }

    /// Where a member's bodies are in `bodies`.
    fn places(&self, member: Member) -> Range<usize> {
        let parts = self.template.bodies().len();
        member as usize * parts..(member as usize + 1) * parts
    }
}

impl World {
    /// Adds an emitter and warms its pool. Add it after the body that carries it, and before any chunks or engine.
    pub fn add_emitter(&mut self, spec: &EmitterSpec) -> Result<EmitterId, Invalid> {
        spec.check()?;
        require(self.emitters.len() < MAX_EMITTERS, "emitters", "are more than the limit of 1,000")?;
        let pooled = spec.weight() + self.emitters.iter().map(|it| it.spec.weight()).sum::<u64>();
        let problem = "takes the emitters past the limit of 1,000,000 pooled shapes in all";
        require(pooled <= MAX_POOLED.into(), "cap", problem)?;
        require(spec.on.is_none_or(|on| self.find(on).is_some()), "on", "names no body")?;

        let id = EmitterId(self.emitters.len() as u16);
        let template = Arc::new(Parts::of_emitter(spec, id)?);
        let (scheduled, emitted, spawned, skipped, bodies, births, live, cooling, free) = Default::default();
        let (spec, scatter) = (Arc::new(spec.clone()), Scatter(spec.seed));
        let emitter = Emitter {
            spec,
            template,
            scatter,
            head_start: 0.0,
            ended: false,
            scheduled,
            emitted,
            spawned,
            skipped,
            bodies,
            births,
            live,
            cooling,
            free,
        };
        emitter.spec.overrides.iter().try_for_each(|overrides| emitter.check_overrides(overrides))?;

        if emitter.needs_events() {
            self.touches.get_or_insert_default();
        }
        let can_break = |joint: &Joint| joint.break_force.min(joint.break_torque).is_finite();
        self.has_breakable_joints |= emitter.template.joints().iter().any(can_break);
        let prewarm = emitter.spec.prewarm;
        self.emitters.push(emitter);
        (0..prewarm).for_each(|_| self.grow_pool(id));
        Ok(id)
    }

    /// Makes one emission, and returns its last spawn. `None` if the whole pool is in use, or the carrier is gone.
    pub fn spawn(&mut self, emitter: EmitterId, overrides: &Overrides) -> Result<Option<Spawn>, Invalid> {
        self.emitter(emitter)?.check_overrides(overrides)?;
        Ok(self.spawn_some(emitter, 1, overrides))
    }

    /// Returns a spawn to its pool. Nothing happens if it has been released before.
    pub fn despawn(&mut self, spawn: Spawn) {
        if self.body(spawn.id).is_some_and(|body| body.serial == spawn.serial) {
            self.return_to_pool(spawn.id);
        }
    }

    /// `None` for a world without emitters.
    pub fn pool_counts(&self) -> Option<PoolCounts> {
        let add = |sum: PoolCounts, it: &Emitter| PoolCounts {
            live: sum.live + it.members() - it.idle_members(),
            idle: sum.idle + it.idle_members(),
            cap: sum.cap + it.spec.cap as usize,
            spawned: sum.spawned + it.spawned,
            skipped: sum.skipped.saturating_add(it.skipped),
        };
        (!self.emitters.is_empty()).then(|| self.emitters.iter().fold(PoolCounts::default(), add))
    }

    pub(crate) fn emitter(&self, id: EmitterId) -> Checked<&Emitter> {
        self.emitters.get(usize::from(id.0)).ok_or_else(|| Invalid::new("emitter", "names no emitter"))
    }

    /// Releases the spawns whose time is up, that have left their region, or that have hit something.
    pub(crate) fn release_spawns(&mut self) {
        let now = self.due_time();
        for index in 0..self.emitters.len() {
            let region = self.emitters[index].spec.region;
            let mut live = std::mem::take(&mut self.emitters[index].live);
            live.retain(|&(spawn, end)| {
                let Some(body) = self.body(spawn.id).filter(|it| it.serial == spawn.serial && !it.idle)
                else {
                    return false;
                };
                let stays = now < end && region.is_none_or(|region| region.contains(body.state.position));
                if !stays {
                    self.despawn(spawn);
                }
                stays
            });
            self.emitters[index].live = live;
        }
        if self.emitters.iter().any(Emitter::needs_events) {
            for place in 0..self.events().len() {
                let (kind, [a, b]) = self.event_between(place);
                for (spawn, other) in [(a, b), (b, a)].into_iter().filter(|_| kind == EventKind::ContactBegin)
                {
                    let Some((index, member)) = self.pool_of(spawn.id) else { continue };
                    let emitter = &self.emitters[index];
                    let is_own = emitter.spec.on == Some(other.serial)
                        || self.pool_of(other.id) == Some((index, member));
                    if emitter.needs_events() && !is_own {
                        self.despawn(spawn);
                    }
                }
            }
        }
    }

    /// Spawns what the emitters' rates ask for.
    pub(crate) fn emit(&mut self) {
        let now = self.due_time();
        for index in 0..self.emitters.len() {
            let emitter = &mut self.emitters[index];
            let count = emitter.due(now).saturating_sub(emitter.scheduled);
            if count > 0 {
                emitter.scheduled += count;
                self.spawn_some(EmitterId(index as u16), count, &Overrides::default());
            }
        }
    }

    /// Makes `count` emissions as far as the pool allows, and returns the last spawn.
    pub(crate) fn spawn_some(&mut self, id: EmitterId, count: u64, overrides: &Overrides) -> Option<Spawn> {
        let index = usize::from(id.0);
        let carrier = match self.emitters[index].spec.on {
            Some(on) => {
                let body =
                    self.body(self.find(on)?).filter(|it| it.properties.enabled.is_on() && !it.frozen)?;
                Some((body.motion(), body.state.position))
            }
            None if self.emitters[index].ended => return None,
            None => None,
        };
        let (spec, mut last) = (Arc::clone(&self.emitters[index].spec), None);
        let template = Arc::clone(&self.emitters[index].template);
        let end = self.time + spec.lifetime.unwrap_or(f64::INFINITY);
        let mut wanted = count.saturating_mul(spec.formation.len() as u64);
        for _ in 0..count {
            let turn = self.emitters[index].emitted.checked_rem(spec.overrides.len() as u64);
            let overrides = turn.map_or(*overrides, |turn| overrides.or(&spec.overrides[turn as usize]));
            let middle = overrides.motion.applied_to(spec.body.motion);
            for (place, &offset) in spec.formation.iter().enumerate() {
                let (member, emitter) = (self.take_member(id), &mut self.emitters[index]);
                let Some(member) = member else {
                    emitter.skipped = emitter.skipped.saturating_add(wanted);
                    return last;
                };
                emitter.emitted += u64::from(place == 0);
                wanted -= 1;
                let motion = Motion { position: middle.position + offset, ..middle };
                let motion = emitter.scatter.vary(motion, &spec.spread);
                let motion = carrier.map_or(motion, |(carrier, center)| carried(motion, carrier, center));
                let part = |part, motion| (motion, template.share(&overrides, part));
                last = self.bring_to_life(index, member, motion, end, part);
            }
        }
        last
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

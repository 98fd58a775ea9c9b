//! Emitters, and the pools that their bodies come from and return to.
//!
//! To the user each spawn is a new body, with a new [`Serial`]. To an engine it is an old one being enabled. A
//! member of a pool is *live*, then *cooling* until the engine has seen it disabled, which ends its touches and
//! clears whatever the engine remembers of it, and then *free*.

mod scatter;
mod spec;

use std::sync::Arc;

use enginebay_api::{BodyId, BodyProperties, Flag, Rotation, Vec2};

use crate::body::check_movable;
use crate::invalid::{Checked, require};
use crate::mass::MassProperties;
use crate::{Body, EventKind, Invalid, Motion, Serial, World};
use scatter::Scatter;
pub use spec::{EmitterId, EmitterSpec, MAX_EMITTERS, MAX_POOLED, MAX_RATE, MotionChange, Overrides, Spread};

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
    /// Bodies in use.
    pub live: usize,
    /// Bodies waiting to be used.
    pub idle: usize,
    /// What the two may come to.
    pub cap: usize,
    pub spawned: u64,
    /// The spawns that found their pool at its cap, with every body in use.
    pub skipped: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    spec: Arc<EmitterSpec>,
    /// What every spawn starts from. It is in no slot.
    template: Body,
    scatter: Scatter,
    /// How many spawns the rate has asked for.
    scheduled: u64,
    spawned: u64,
    skipped: u64,
    /// How many members there are.
    size: u32,
    /// With the time at which each ends. Stale entries are dropped before the next tick.
    live: Vec<(Spawn, f64)>,
    cooling: Vec<BodyId>,
    free: Vec<BodyId>,
}

impl Emitter {
    pub fn needs_events(&self) -> bool {
        self.spec.release_on_contact
    }

    /// What its spawns are called in messages.
    pub fn label(&self) -> String {
        self.template.name().unwrap_or("an emitter's body").into()
    }

    pub fn cap(&self) -> u32 {
        self.spec.cap
    }

    pub fn idle(&self) -> usize {
        self.cooling.len() + self.free.len()
    }

    /// The engine has taken a tick.
    pub fn finish_cooling(&mut self) {
        self.free.append(&mut self.cooling);
    }

    /// The body as one spawn would have it, but for its motion.
    pub fn sample(&self, overrides: &Overrides) -> Body {
        let mut body = self.template.clone();
        body.properties = self.properties(overrides);
        Arc::make_mut(&mut body.shapes).iter_mut().for_each(|it| it.surface = overrides.surface(it.surface));
        body
    }

    /// Every set of overrides that a spawn may get, if it asks for `asked`.
    pub fn variants(&self, asked: Overrides) -> impl Iterator<Item = Overrides> {
        let listed = self.spec.overrides.iter().map(move |listed| asked.or(listed));
        listed.chain(self.spec.overrides.is_empty().then_some(asked))
    }

    pub fn check_overrides(&self, overrides: &Overrides) -> Checked {
        overrides.check()?;
        let BodyProperties { mass, inertia, .. } = self.properties(overrides);
        overrides
            .mass
            .map_or(Ok(()), |_| check_movable(MassProperties { mass, inertia, ..<_>::default() }, "mass"))
    }

    fn properties(&self, overrides: &Overrides) -> BodyProperties {
        let usual = self.template.properties;
        BodyProperties {
            mass: overrides.mass.unwrap_or(usual.mass),
            inertia: overrides.mass.map_or(usual.inertia, |mass| usual.inertia * (mass / usual.mass)),
            gravity_scale: overrides.gravity_scale.unwrap_or(usual.gravity_scale),
            ..usual
        }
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
        let mut template = Body::new(&spec.body, UNSPAWNED)?;
        (template.emitter, template.resident) = (Some(id), true);
        let (scheduled, spawned, skipped, size, live, cooling, free) = Default::default();
        let (spec, scatter) = (Arc::new(spec.clone()), Scatter(spec.seed));
        let emitter =
            Emitter { spec, template, scatter, scheduled, spawned, skipped, size, live, cooling, free };
        emitter.spec.overrides.iter().try_for_each(|overrides| emitter.check_overrides(overrides))?;

        if emitter.needs_events() {
            self.touches.get_or_insert_default();
        }
        let prewarm = emitter.spec.prewarm;
        self.emitters.push(emitter);
        (0..prewarm).for_each(|_| self.grow_pool(id));
        Ok(id)
    }

    /// Takes a body from an emitter's pool. `None` if all are in use, or the emitter's carrier is gone.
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
            live: sum.live + it.size as usize - it.idle(),
            idle: sum.idle + it.idle(),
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
                    let emitter = self.body(spawn.id).and_then(|body| self.emitter(body.emitter?).ok());
                    if emitter.is_some_and(|it| it.needs_events() && it.spec.on != Some(other.serial)) {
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
            let Emitter { spec, scheduled, .. } = &mut self.emitters[index];
            if spec.rate > 0.0 && now >= spec.start {
                // The one that falls on `stop` itself, but for rounding, is left out.
                let in_all =
                    spec.stop.map_or(f64::INFINITY, |stop| (stop - spec.start) * spec.rate * (1.0 - 1e-12));
                let so_far = (((now - spec.start) * spec.rate).floor() + 1.0).min(in_all.ceil()) as u64;
                let count = so_far.saturating_sub(*scheduled);
                *scheduled += count;
                self.spawn_some(EmitterId(index as u16), count, &Overrides::default());
            }
        }
    }

    /// Spawns as many of `count` as the pool allows, and returns the last.
    pub(crate) fn spawn_some(&mut self, id: EmitterId, count: u64, overrides: &Overrides) -> Option<Spawn> {
        let index = usize::from(id.0);
        let carrier = match self.emitters[index].spec.on {
            Some(on) => {
                let body =
                    self.body(self.find(on)?).filter(|it| it.properties.enabled.is_on() && !it.frozen)?;
                Some((body.motion(), body.state.position))
            }
            None => None,
        };
        let mut last = None;
        for done in 0..count {
            let emitter = &self.emitters[index];
            if emitter.free.is_empty() && emitter.size < emitter.spec.cap {
                self.grow_pool(id);
            }
            let emitter = &mut self.emitters[index];
            let Some(body) = emitter.free.pop() else {
                emitter.skipped = emitter.skipped.saturating_add(count - done);
                break;
            };
            let listed = &emitter.spec.overrides;
            let turn = emitter.spawned.checked_rem(listed.len() as u64);
            let overrides = turn.map_or(*overrides, |turn| overrides.or(&listed[turn as usize]));
            let motion = overrides.motion.applied_to(emitter.spec.body.motion);
            let motion = emitter.scatter.vary(motion, &emitter.spec.spread);
            let motion = carrier.map_or(motion, |(carrier, center)| carried(motion, carrier, center));
            last = self.bring_to_life(index, body, motion, &overrides);
        }
        last
    }

    fn grow_pool(&mut self, id: EmitterId) {
        let mut body = self.emitters[usize::from(id.0)].template.clone();
        (body.properties.enabled, body.idle) = (Flag::OFF, true);
        let body = self.put_body(body);
        let emitter = &mut self.emitters[usize::from(id.0)];
        emitter.size += 1;
        // Room for every member in each list, so that a warm pool never allocates.
        let size = emitter.size as usize;
        emitter.live.reserve(size.saturating_sub(emitter.live.len()));
        emitter.cooling.reserve(size - emitter.cooling.len());
        emitter.free.reserve(size - emitter.free.len());
        emitter.free.push(body);
    }

    /// Gives a free member all that a new body would have.
    fn bring_to_life(
        &mut self,
        index: usize,
        id: BodyId,
        motion: Motion,
        overrides: &Overrides,
    ) -> Option<Spawn> {
        let (emitter, body) = (&mut self.emitters[index], self.bodies.get_mut(id)?);
        body.serial = Serial(self.bodies_made);
        self.bodies_made += 1;
        body.properties = emitter.properties(overrides);
        body.color = overrides.color.or(emitter.template.color);
        (body.idle, body.frozen, body.dormant, body.state.asleep) = (false, false, false, Flag::OFF);
        body.take_motion(motion);
        for (place, usual) in emitter.template.shapes.iter().enumerate() {
            let (shape, surface) = (body.shapes[place].id, overrides.surface(usual.surface));
            self.shapes.get_mut(shape).into_iter().for_each(|owner| owner.serial = body.serial);
            if body.shapes[place].surface != surface {
                Arc::make_mut(&mut body.shapes)[place].surface = surface;
                self.changes.surfaces.push(shape);
            }
        }
        (body.sync.state_changed, body.sync.properties_changed) = (true, true);
        self.changes.list_body(body);
        self.cast = None;

        let spawn = Spawn { id, serial: body.serial };
        emitter.spawned += 1;
        emitter.live.push((spawn, self.time + emitter.spec.lifetime.unwrap_or(f64::INFINITY)));
        Some(spawn)
    }

    /// Does nothing unless the body is a live member of a pool.
    pub(crate) fn return_to_pool(&mut self, id: BodyId) {
        let Some(EmitterId(index)) = self.body(id).filter(|body| !body.idle).and_then(|body| body.emitter)
        else {
            return;
        };
        while let Some(&joint) = self.body(id).and_then(|body| body.joints.last()) {
            self.remove_joint(joint);
        }
        // The template has that kind, so the body has the mass for it. Its centre goes back with it.
        let _ = self.set_kind(id, self.emitters[usize::from(index)].template.properties.kind);
        self.set_enabled(id, false);
        self.bodies.get_mut(id).into_iter().for_each(|body| (body.idle, body.frozen) = (true, false));
        self.emitters[usize::from(index)].cooling.push(id);
    }

    /// After every body has been given a new id, in a world that no engine has had.
    pub(crate) fn relist_pools(&mut self) {
        for emitter in &mut self.emitters {
            emitter.cooling.clear();
            emitter.free.clear();
        }
        for body in self.bodies.values() {
            let Some(EmitterId(index)) = body.emitter else { continue };
            let Emitter { live, free, .. } = &mut self.emitters[usize::from(index)];
            if body.idle {
                free.push(body.id());
            } else if let Ok(place) = live.binary_search_by_key(&body.serial, |(spawn, _)| spawn.serial) {
                live[place].0.id = body.id();
            }
        }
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

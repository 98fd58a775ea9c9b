//! Emitters, and the pools that their bodies come from and return to.
//!
//! To the user each spawn is a new body, with a new [`Serial`]. To an engine it is an old one being enabled. A
//! member of a pool is *live*, then *cooling* until the engine has seen it disabled, which ends its touches and
//! clears whatever the engine remembers of it, and then *free*. A member is one body, or all the [`Parts`] of an
//! assembly, whose joints are made anew for each spawn.

mod scatter;
mod spec;
mod template;

use std::ops::Range;
use std::sync::Arc;

use enginebay_api::{BodyId, Flag, Rotation, Vec2};

use crate::invalid::{Checked, require};
use crate::{Body, EventKind, Invalid, Joint, JointSerial, Motion, Serial, World};
use scatter::Scatter;
pub use spec::{EmitterId, EmitterSpec, MAX_EMITTERS, MAX_POOLED, MAX_RATE, MotionChange, Overrides, Spread};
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
    /// See [`Overrides::extremes`].
    extremes: [Overrides; 2],
    scatter: Scatter,
    /// How many emissions the rate has asked for.
    scheduled: u64,
    /// How many emissions have spawned anything.
    emitted: u64,
    spawned: u64,
    skipped: u64,
    /// The bodies of the first member, then those of the second, and so on.
    bodies: Vec<BodyId>,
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
            let mut body = Body { properties: self.template.properties(usual, &overrides), ..usual.clone() };
            Arc::make_mut(&mut body.shapes)
                .iter_mut()
                .for_each(|it| it.surface = overrides.surface(it.surface));
            body
        })
    }

    /// Sets of overrides that together need all that any spawn may, if it asks for `asked`.
    pub fn variants(&self, asked: Overrides) -> impl Iterator<Item = Overrides> {
        self.extremes.into_iter().map(move |listed| asked.or(&listed))
    }

    pub fn check_overrides(&self, overrides: &Overrides) -> Checked {
        self.template.check_overrides(overrides)
    }

    fn members(&self) -> usize {
        self.bodies.len() / self.template.bodies().len()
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
        let (scheduled, emitted, spawned, skipped, bodies, live, cooling, free) = Default::default();
        let extremes = Overrides::extremes(&spec.overrides);
        let (spec, scatter) = (Arc::new(spec.clone()), Scatter(spec.seed));
        let emitter = Emitter {
            spec,
            template,
            extremes,
            scatter,
            scheduled,
            emitted,
            spawned,
            skipped,
            bodies,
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

    /// Makes one emission, and returns its last spawn. `None` if the whole pool is in use, or the emitter's carrier is gone.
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

    /// Makes `count` emissions as far as the pool allows, and returns the last spawn.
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
        let (spec, mut last) = (Arc::clone(&self.emitters[index].spec), None);
        let mut wanted = count.saturating_mul(spec.formation.len() as u64);
        for _ in 0..count {
            let turn = self.emitters[index].emitted.checked_rem(spec.overrides.len() as u64);
            let overrides = turn.map_or(*overrides, |turn| overrides.or(&spec.overrides[turn as usize]));
            let middle = overrides.motion.applied_to(spec.body.motion);
            for (place, &offset) in spec.formation.iter().enumerate() {
                let emitter = &self.emitters[index];
                if emitter.free.is_empty() && emitter.members() < spec.cap as usize {
                    self.grow_pool(id);
                }
                let emitter = &mut self.emitters[index];
                let Some(member) = emitter.free.pop() else {
                    emitter.skipped = emitter.skipped.saturating_add(wanted);
                    return last;
                };
                emitter.emitted += u64::from(place == 0);
                wanted -= 1;
                let motion = Motion { position: middle.position + offset, ..middle };
                let motion = emitter.scatter.vary(motion, &spec.spread);
                let motion = carrier.map_or(motion, |(carrier, center)| carried(motion, carrier, center));
                last = self.bring_to_life(index, member, motion, &overrides);
            }
        }
        last
    }

    /// The index of the emitter that a body belongs to, and the member of its pool.
    fn pool_of(&self, id: BodyId) -> Option<(usize, Member)> {
        let body = self.body(id)?;
        let index = usize::from(body.emitter?.0);
        Some((index, self.emitters[index].member_of(body)))
    }

    fn grow_pool(&mut self, id: EmitterId) {
        let index = usize::from(id.0);
        let (template, member) = (Arc::clone(&self.emitters[index].template), self.emitters[index].members());
        for usual in template.bodies() {
            let pool_place = self.emitters[index].bodies.len() as u32;
            let mut body = Body { idle: true, pool_place, ..usual.clone() };
            body.properties.enabled = Flag::OFF;
            let body = self.put_body(body);
            self.emitters[index].bodies.push(body);
        }
        // Room for every member in each list, so that a warm pool never allocates.
        let (emitter, size) = (&mut self.emitters[index], member + 1);
        emitter.live.reserve(size.saturating_sub(emitter.live.len()));
        emitter.cooling.reserve(size - emitter.cooling.len());
        emitter.free.reserve(size - emitter.free.len());
        emitter.free.push(member as Member);
    }

    /// Gives a free member all that new bodies would have. The spawn is that of its first body.
    fn bring_to_life(
        &mut self,
        index: usize,
        member: Member,
        motion: Motion,
        overrides: &Overrides,
    ) -> Option<Spawn> {
        let emitter = &mut self.emitters[index];
        let (template, places) = (&emitter.template, emitter.places(member));
        let spawn = Spawn { id: emitter.bodies[places.start], serial: Serial(self.bodies_made) };
        for (usual, &id) in template.bodies().iter().zip(&emitter.bodies[places.clone()]) {
            let body = self.bodies.get_mut(id)?;
            body.serial = Serial(self.bodies_made);
            self.bodies_made += 1;
            body.properties = template.properties(usual, overrides);
            body.color = overrides.color.or(usual.color);
            (body.idle, body.frozen, body.dormant, body.state.asleep) = (false, false, false, Flag::OFF);
            body.take_motion(carried(usual.motion(), motion, motion.position));
            for (place, usual) in usual.shapes.iter().enumerate() {
                let (shape, surface) = (body.shapes[place].id, template.surface(usual, member, overrides));
                self.shapes.get_mut(shape).into_iter().for_each(|owner| owner.serial = body.serial);
                if body.shapes[place].surface != surface {
                    Arc::make_mut(&mut body.shapes)[place].surface = surface;
                    self.changes.surfaces.push(shape);
                }
            }
            (body.sync.state_changed, body.sync.properties_changed) = (true, true);
            self.changes.list_body(body);
        }
        self.cast = None;
        emitter.spawned += 1;
        emitter.live.push((spawn, self.time + emitter.spec.lifetime.unwrap_or(f64::INFINITY)));

        for place in 0..emitter.template.joints().len() {
            let Emitter { template, bodies, .. } = &self.emitters[index];
            let joint = template.placed_joint(place, &bodies[places.clone()], motion);
            self.put_joint(Joint { serial: JointSerial(self.joints_made), ..joint });
            self.joints_made += 1;
        }
        Some(spawn)
    }

    /// Releases the whole spawn that a body is part of. Does nothing unless it is a live member of a pool.
    pub(crate) fn return_to_pool(&mut self, id: BodyId) {
        let is_live = self.body(id).is_some_and(|body| !body.idle);
        let Some((index, member)) = self.pool_of(id).filter(|_| is_live) else { return };
        for (part, place) in self.emitters[index].places(member).enumerate() {
            let Emitter { template, bodies, .. } = &self.emitters[index];
            let (id, kind) = (bodies[place], template.bodies()[part].properties.kind);
            while let Some(&joint) = self.body(id).and_then(|body| body.joints.last()) {
                self.remove_joint(joint);
            }
            // The template has that kind, so the body has the mass for it. Its centre goes back with it.
            let _ = self.set_kind(id, kind);
            self.set_enabled(id, false);
            self.bodies.get_mut(id).into_iter().for_each(|body| (body.idle, body.frozen) = (true, false));
        }
        self.emitters[index].cooling.push(member);
    }

    /// After every body has been given a new id, in a world that no engine has had.
    pub(crate) fn relist_pools(&mut self) {
        self.emitters.iter_mut().for_each(Emitter::finish_cooling);
        for body in self.bodies.values() {
            let Some(EmitterId(index)) = body.emitter else { continue };
            let Emitter { live, bodies, .. } = &mut self.emitters[usize::from(index)];
            bodies[body.pool_place as usize] = body.id();
            if let Ok(place) = live.binary_search_by_key(&body.serial, |(spawn, _)| spawn.serial) {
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

//! Emitters, and the pools that their bodies come from and return to.
//!
//! To the user each spawn is a new body, with a new [`Serial`]. To an engine it is an old one being enabled. A
//! member of a pool is *live*, then *cooling* until the engine has seen it disabled, which ends its touches and
//! clears whatever the engine remembers of it, and then *free*. A member is one body, or all the [`Parts`] of an
//! assembly, whose joints are made anew for each spawn.

mod emitter;
mod scatter;
mod spec;
mod state;
mod template;

use enginebay_api::BodyId;

use crate::core::needs::Needs;
use crate::invalid::{Checked, require};
use crate::{Body, Core, Edit, Event, EventKind, Invalid, Serial, World};
use emitter::Emitter;
pub use spec::{EmitterId, EmitterSpec, MAX_EMITTERS, MAX_POOLED, MAX_RATE, Overrides, Spread};
pub use state::{LiveBody, LiveSpawn, Progress};
pub use template::Parts;

/// Bytes for each member of a pool in its emitter's lists.
const MEMBER_BYTES: usize = 64;
/// What a member of a pool has for a serial until its first spawn.
const UNSPAWNED: Serial = Serial(u64::MAX);

/// One use of a pooled body. It goes stale when that is released, and never reaches a later use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spawn {
    /// Every use of the body has the same id.
    pub id: BodyId,
    pub serial: Serial,
}

impl Spawn {
    /// The `a` and the `b` of an event, pooled or not.
    pub(super) fn both_of(event: &Event) -> [Spawn; 2] {
        [Spawn { id: event.ids[0], serial: event.a }, Spawn { id: event.ids[1], serial: event.b }]
    }

    /// `None` once it has been released.
    pub(super) fn body(self, core: &Core) -> Option<&Body> {
        core.body(self.id).filter(|body| body.serial == self.serial && !body.parked)
    }
}

impl Body {
    /// The emitter that it has come from, if any.
    pub fn emitter(&self) -> Option<EmitterId> {
        self.pool.map(|place| EmitterId(place.pool))
    }

    pub fn is_spawn(&self) -> bool {
        self.pool.is_some()
    }
}

/// The figures of all of a world's pools together, by the names that output gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize))]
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Emitters(Vec<Emitter>);

impl World {
    /// Adds an emitter and warms its pool. Add it after the body that carries it. Its times count from tick 0.
    pub fn add_emitter(&mut self, spec: &EmitterSpec) -> Result<EmitterId, Invalid> {
        let (core, Emitters(emitters)) = (&mut self.core, &mut self.systems.emitters);
        spec.check()?;
        require(emitters.len() < MAX_EMITTERS, "emitters", "are more than the limit of 1,000")?;
        let pooled = spec.weight() + emitters.iter().map(|it| it.spec.weight()).sum::<u64>();
        let problem = "takes the emitters past the limit of 1,000,000 pooled shapes in all";
        require(pooled <= MAX_POOLED.into(), "cap", problem)?;
        require(spec.on.is_none_or(|on| core.find(on).is_some()), "on", "names no body")?;

        let id = EmitterId(emitters.len() as u16);
        let mut emitter = Emitter::new(id, spec)?;
        if spec.release_on_contact {
            core.track_events();
        }
        emitter.template.joints().iter().for_each(|joint| core.expect_joint(joint));
        (0..spec.prewarm).for_each(|_| emitter.grow(core));
        emitters.push(emitter);
        Ok(id)
    }

    /// Makes one emission, and returns its last spawn. `None` if the whole pool is in use, or the carrier is gone.
    pub fn spawn(&mut self, emitter: EmitterId, overrides: &Overrides) -> Result<Option<Spawn>, Invalid> {
        self.systems.emitters.get(emitter)?.check_request(1, overrides)?;
        Ok(self.systems.emitters.emit(&mut self.core, emitter, 1, overrides))
    }

    /// The names that the emitters give to their spawns, and to the parts of those.
    pub fn spawn_names(&self) -> impl Iterator<Item = &str> {
        self.spawn_models().filter_map(|(_, body)| body.name())
    }

    /// Each emitter, in the order of adding.
    pub fn emitter_specs(&self) -> impl ExactSizeIterator<Item = (EmitterId, &EmitterSpec)> {
        self.systems.emitters.0.iter().enumerate().map(|(index, it)| (EmitterId(index as u16), &*it.spec))
    }

    /// Whether an emitter is on a body, in whose frame it then spawns.
    pub fn is_carried(&self, emitter: EmitterId) -> bool {
        self.systems.emitters.get(emitter).is_ok_and(|it| it.spec.on.is_some())
    }

    /// The bodies of which spawns are copies, each with its emitter. Their ids and serials mean nothing.
    pub fn spawn_models(&self) -> impl Iterator<Item = (EmitterId, &Body)> {
        let emitters = (0..).map(EmitterId).zip(&self.systems.emitters.0);
        emitters.flat_map(|(id, emitter)| emitter.template.bodies().iter().map(move |body| (id, body)))
    }

    /// `None` for a world without emitters.
    pub fn pool_counts(&self) -> Option<PoolCounts> {
        let add = |sum: PoolCounts, it: &Emitter| PoolCounts {
            live: sum.live + it.origins.len() - it.cooling.len() - it.free.len(),
            idle: sum.idle + it.cooling.len() + it.free.len(),
            cap: sum.cap + it.spec.cap as usize,
            spawned: sum.spawned + it.progress.spawned,
            skipped: sum.skipped.saturating_add(it.skipped),
        };
        let Emitters(emitters) = &self.systems.emitters;
        (!emitters.is_empty()).then(|| emitters.iter().fold(PoolCounts::default(), add))
    }
}

impl Emitters {
    pub fn get(&self, id: EmitterId) -> Checked<&Emitter> {
        self.0.get(id.index()).ok_or_else(|| Invalid::new("emitter", "names no emitter"))
    }

    /// Applies an edit to the core, but returns a spawn to its pool in place of removing it.
    pub fn apply(&mut self, core: &mut Core, edit: Edit) -> Checked {
        if let Edit::RemoveBody(id) = edit
            && let Some(emitter) = core.body(id).and_then(Body::emitter)
        {
            self.0[emitter.index()].release(core, id);
            return Ok(());
        }
        if let Edit::EmitterRate(id, rate) = edit {
            self.get(id).and(edit.check())?;
            self.0[id.index()].set_rate(rate, core.time());
        }
        core.apply(edit)
    }

    /// Makes `count` emissions as far as the pool allows, and returns the last spawn.
    pub fn emit(
        &mut self,
        core: &mut Core,
        id: EmitterId,
        count: u64,
        overrides: &Overrides,
    ) -> Option<Spawn> {
        self.0[id.index()].emit(core, count, overrides)
    }

    /// Spawns what the emitters' rates ask for.
    pub fn emit_due(&mut self, core: &mut Core) {
        for emitter in &mut self.0 {
            let count = emitter.due(core.due_time()).saturating_sub(emitter.scheduled);
            if count > 0 {
                emitter.scheduled += count;
                emitter.emit(core, count, &Overrides::default());
            }
        }
    }

    /// Releases the spawns whose time is up, that have left their region, or that have hit something.
    pub fn release_due(&mut self, core: &mut Core) {
        let now = core.due_time();
        for emitter in &mut self.0 {
            if emitter.spec.region.is_none() && !emitter.is_untidy {
                while let Some((spawn, _)) = emitter.live.pop_front_if(|&mut (_, end)| end <= now) {
                    emitter.release(core, spawn.id);
                }
                emitter.is_untidy = false;
                continue;
            }
            let (region, mut live) = (emitter.spec.region, std::mem::take(&mut emitter.live));
            live.retain(|&(spawn, end)| {
                let Some(body) = spawn.body(core) else { return false };
                let stays = now < end && region.is_none_or(|region| region.contains(body.state.position));
                if !stays {
                    emitter.release(core, spawn.id);
                }
                stays
            });
            emitter.is_untidy = !live.iter().is_sorted_by_key(|it| it.1);
            emitter.live = live;
        }
        if self.0.iter().any(|emitter| emitter.spec.release_on_contact) {
            for place in 0..core.events().len() {
                let event = &core.events()[place];
                if let (EventKind::ContactBegin, [a, b]) = (event.kind, Spawn::both_of(event)) {
                    self.release_on_contact(core, a, b);
                    self.release_on_contact(core, b, a);
                }
            }
        }
    }

    fn release_on_contact(&mut self, core: &mut Core, spawn: Spawn, other: Spawn) {
        let Some((body, id)) = spawn.body(core).and_then(|body| Some((body, body.emitter()?))) else {
            return;
        };
        let emitter = &mut self.0[id.index()];
        let is_part =
            |it: &Body| it.emitter() == Some(id) && emitter.member_of(it) == emitter.member_of(body);
        let is_own = emitter.spec.on == Some(other.serial) || core.body(other.id).is_some_and(is_part);
        if emitter.spec.release_on_contact && !is_own {
            emitter.release(core, spawn.id);
        }
    }

    /// The engine has taken a tick.
    pub fn finish_cooling(&mut self) {
        self.0.iter_mut().for_each(|emitter| emitter.free.append(&mut emitter.cooling));
    }

    /// After every body has been given a new id, in a world that no engine has had.
    pub fn renew_ids(&mut self, core: &Core) {
        self.finish_cooling();
        for body in core.body_slots().flatten() {
            let Some(place) = body.pool else { continue };
            let Emitter { live, bodies, .. } = &mut self.0[usize::from(place.pool)];
            bodies[place.place as usize] = body.id();
            if let Ok(place) = live.binary_search_by_key(&body.serial, |(spawn, _)| spawn.serial) {
                live[place].0.id = body.id();
            }
        }
    }

    /// `asked` is what actions may ask them to spawn.
    pub fn add_needs(&self, asked: impl Iterator<Item = (EmitterId, Overrides)>, needs: &mut Needs) {
        let mut by_emitter = vec![Vec::new(); self.0.len()];
        asked.for_each(|(emitter, overrides)| by_emitter[emitter.index()].push(overrides));
        self.0.iter().zip(by_emitter).for_each(|(emitter, asked)| emitter.add_needs(&asked, needs));
    }

    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|emitter| emitter.origins.len() * MEMBER_BYTES).sum()
    }
}

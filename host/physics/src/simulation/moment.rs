//! Going back: a copy of the world, with the engine's own state where the engine can give it.
//!
//! A plugin's state stays in its worker and ends with its engine. The built-in engine's is a plain value, which any
//! built-in engine can take.

use std::sync::{Arc, Mutex, Weak};

use enginebay_api::{Feature, Snapshot, Support};
use enginebay_world::World;

use super::Simulation;
use crate::recording::Recorder;
use crate::{EngineSpec, Factory, Incident, Instance, lock};

/// A simulation between two ticks, with the edits that were then pending.
pub struct Moment {
    world: Arc<World>,
    engine: Option<EngineState>,
    pub(super) recorder: Recorder,
    spare: Weak<Spare>,
}

/// The world of the moment that was last dropped. Copying over it takes half the time of a clone, as it allocates nothing
/// and already has its share of each body's shapes.
pub(super) type Spare = Mutex<Option<Arc<World>>>;

impl Drop for Moment {
    fn drop(&mut self) {
        if let Some(spare) = self.spare.upgrade() {
            *lock(&spare) = Some(Arc::clone(&self.world));
        }
    }
}

struct EngineState {
    snapshot: Snapshot,
    /// The one that saved it.
    instance: Arc<()>,
    /// Of the built-in engine, and of no other.
    portable: Option<Factory>,
}

/// How a world has gone back to a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restored {
    /// The same calls now give the same results as they did after the snapshot, bit for bit.
    Exact,
    /// The world is as it was, but its engine has been built anew, as in a swap. That engine lacks the cached
    /// contacts, so the run may go on a little differently.
    Rebuilt,
}

impl Moment {
    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    /// About how much memory the engine's state takes. `None` if there is only the world.
    pub fn engine_bytes(&self) -> Option<usize> {
        self.engine.as_ref().map(|engine| engine.snapshot.bytes())
    }
}

impl Simulation {
    /// Whether the running engine claims to have snapshots.
    pub fn has_snapshots(&self) -> bool {
        self.engine().is_some_and(|it| it.description().support(Feature::Snapshots) != Support::Absent)
    }

    /// The present moment. It lacks the engine's state if the engine has no snapshots, declines or fails.
    pub fn snapshot(&mut self) -> Moment {
        let (mut moment, has_snapshots) = (self.snapshot_world(), self.has_snapshots());
        let Some(Instance { engine, factory }) = self.running.as_mut().filter(|_| has_snapshots) else {
            return moment;
        };
        match engine.save() {
            Ok(snapshot) => {
                let (instance, portable) =
                    (Arc::clone(&self.instance), is_builtin(factory).then(|| factory.clone()));
                moment.engine = snapshot.map(|snapshot| EngineState { snapshot, instance, portable });
            }
            Err(failure) => {
                let factory = factory.clone();
                self.stop();
                self.recover(self.incident(&factory, 0, failure));
            }
        }
        moment
    }

    /// The present moment, without the engine's state.
    pub fn snapshot_world(&mut self) -> Moment {
        let spare = lock(&self.spare).take().and_then(|mut spare| {
            Arc::get_mut(&mut spare)?.restore(&self.world);
            Some(spare)
        });
        let world = spare.unwrap_or_else(|| Arc::new(self.world.snapshot()));
        Moment { world, engine: None, recorder: self.recorder.mark(), spare: Arc::downgrade(&self.spare) }
    }

    /// Whether a moment has the state of the very engine that is running.
    pub fn runs_engine_of(&self, moment: &Moment) -> bool {
        self.running.is_some()
            && moment.engine.as_ref().is_some_and(|it| Arc::ptr_eq(&it.instance, &self.instance))
    }

    /// Whether a [`restore`](Self::restore) would be exact.
    pub fn can_restore(&self, moment: &Moment) -> bool {
        self.runs_engine_of(moment) || moment.engine.as_ref().is_some_and(|it| it.portable.is_some())
    }

    /// Goes back, or forward, to a moment of any simulation. One with the built-in engine's state puts the world on
    /// that engine. Otherwise, unless the moment's own engine is running, the one that is running is built anew.
    ///
    /// The world is the moment's whatever happens. An error is the failure that has stopped the simulation.
    pub fn restore(&mut self, moment: &Moment) -> Result<Restored, Incident> {
        self.world.restore(&moment.world);
        self.recorder.go_to(&moment.recorder);
        let Some(state) = moment.engine.as_ref().filter(|_| self.can_restore(moment)) else {
            return self.rebuild();
        };
        let is_alike =
            |own: &Factory, other: &Factory| is_builtin(own) && own.config.settings == other.config.settings;
        if let Some(factory) = &state.portable
            && !self.engine().is_some_and(|own| is_alike(own, factory))
        {
            self.finish().ok();
            match factory.create() {
                Ok(instance) => self.running = Some(instance),
                Err(failure) => return Err(self.recover(self.incident(factory, 0, failure))),
            }
            self.is_partial = false;
        }
        let Some(Instance { engine, factory }) = &mut self.running else { return self.rebuild() };
        let Err(failure) = engine.restore(&state.snapshot) else {
            self.instance = Arc::clone(&state.instance);
            return Ok(Restored::Exact);
        };
        let factory = factory.clone();
        self.stop();
        let incident = self.recover(self.incident(&factory, 0, failure));
        if self.running.is_some() { Ok(Restored::Rebuilt) } else { Err(incident) }
    }

    /// Gives the world to a fresh engine of the kind that is running, or else to the built-in one.
    fn rebuild(&mut self) -> Result<Restored, Incident> {
        // The one that is running has another world, so it must not carry on if the new one fails.
        let built = match self.stop() {
            Some(factory) => self.swap_to(&factory),
            None => self.swap(&EngineSpec::builtin()),
        };
        match built {
            Err(incident) if self.running.is_none() => Err(incident),
            _ => Ok(Restored::Rebuilt),
        }
    }
}

fn is_builtin(factory: &Factory) -> bool {
    factory.source.is_linked() && factory.identity.listing.name == EngineSpec::builtin().name
}

//! One world on several engines, which take each tick together.

use std::time::Duration;

use enginebay_world::World;

use crate::solo::{self, Builtin};
use crate::{Catalogue, EngineSpec, Fallback, Incident, Session};

/// Copies of a world, each on its own engine. When one fails, the others go on.
pub struct Lockstep {
    runners: Vec<Runner>,
    fallback: Fallback,
    ticks: u64,
}

/// One engine's part in a [`Lockstep`].
pub struct Runner {
    label: String,
    session: Session,
    failure: Option<Incident>,
    last_tick: Duration,
}

impl Lockstep {
    /// Starts every engine. No two share a worker, so one may be named twice.
    pub fn start(
        world: &World,
        engines: &[EngineSpec],
        catalogue: &Catalogue,
        fallback: Fallback,
    ) -> Lockstep {
        let runners = engines.iter().map(|engine| {
            let mut session = Session::new(world.clone(), catalogue, fallback);
            let started = solo::start(&mut session, engine, catalogue, Builtin::InHost);
            let failure = started.err().and_then(|incident| session.fall_back(incident).err());
            Runner { label: catalogue.label(engine), session, failure, last_tick: Duration::ZERO }
        });
        Lockstep { runners: runners.collect(), fallback, ticks: 0 }
    }

    /// Advances every world whose engine has not failed. Returns whether any completed the tick.
    pub fn tick(&mut self) -> bool {
        // They take turns to go first, since that one finds the caches as the caller left them.
        let first = (self.ticks % self.runners.len().max(1) as u64) as usize;
        let (late, early) = self.runners.split_at_mut(first);
        for runner in early.iter_mut().chain(late).filter(|runner| runner.failure.is_none()) {
            match runner.session.tick() {
                Ok(spent) => runner.last_tick = spent,
                Err(incident) => runner.failure = Some(incident),
            }
        }
        let is_done = self.runners.iter().any(|runner| runner.failure.is_none());
        self.ticks += u64::from(is_done);
        is_done
    }

    /// Destroys the engines. A fault in that is a failure like any other, unless there is a fallback.
    pub fn finish(&mut self) {
        for runner in self.runners.iter_mut().filter(|runner| runner.failure.is_none()) {
            runner.failure = runner.session.finish().err().filter(|_| self.fallback == Fallback::None);
        }
    }

    /// How many any engine has completed.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// In the order in which the engines were named.
    pub fn runners(&self) -> &[Runner] {
        &self.runners
    }

    pub fn runners_mut(&mut self) -> &mut [Runner] {
        &mut self.runners
    }
}

impl Runner {
    /// The engine that was asked for. After a fallback, the session runs another.
    pub fn label(&self) -> &str {
        &self.label
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// What stopped it. Its world stays at the last good tick.
    pub fn failure(&self) -> Option<&Incident> {
        self.failure.as_ref()
    }

    /// The time that the last tick spent inside the engine.
    pub(crate) fn last_tick(&self) -> Duration {
        self.last_tick
    }
}

//! A world on an engine, which can be changed at any tick and may fail at any tick.

mod editor;
#[cfg(feature = "scenes")]
mod inputs;
mod moment;

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use enginebay_api::{Area, Engine, Failure, Feature, Reason, Statistic, Support};
use enginebay_world::World;

use crate::fit::{Fit, fit};
use crate::layer::Layered;
use crate::partial::Partial;
use crate::recording::{Locator, Recorder};
use crate::{Catalogue, EngineSpec, Factory, Identity, Incident, Instance};
pub(crate) use editor::{Change, Editor};
pub use moment::{Moment, Restored};

/// An engine that words its notice anew at every tick must not fill the memory or the screen.
const MOST_NOTICES: usize = 100;

/// What happens when an engine fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fallback {
    /// The running engine carries on if it is not the one that failed. Otherwise the built-in engine does, from the
    /// last good tick. If that fails too, the simulation stops.
    Builtin,
    /// Any failure stops the simulation at the last good tick.
    #[default]
    None,
}

/// A [`World`] and the engine that runs it. Every failure is recorded, whether or not it is also returned.
pub struct Simulation {
    pub fallback: Fallback,
    world: World,
    catalogue: Catalogue,
    running: Option<Instance>,
    /// Whether structures are being kept from the running engine.
    is_partial: bool,
    /// Made anew for each engine, so that a [`Moment`] can tell whether its own is running.
    instance: Arc<()>,
    spare: Arc<moment::Spare>,
    failures: Vec<Incident>,
    notices: Vec<String>,
    recorder: Recorder,
    #[cfg_attr(not(feature = "scenes"), expect(dead_code))]
    locator: Locator,
}

impl Simulation {
    /// A world with no engine yet: [`swap`](Self::swap) gives it one.
    pub fn new(world: World, catalogue: &Catalogue, fallback: Fallback) -> Simulation {
        let (catalogue, (instance, failures, notices)) = (catalogue.clone(), Default::default());
        Simulation {
            fallback,
            world,
            catalogue,
            running: None,
            is_partial: false,
            instance,
            spare: Arc::default(),
            failures,
            notices,
            recorder: Recorder::default(),
            locator: Locator::default(),
        }
    }

    /// Moves the world onto an engine, and waits for the one before to be destroyed. An error means that the engine
    /// that was asked for is not running, though another [may be](Fallback).
    pub fn swap(&mut self, spec: &EngineSpec) -> Result<(), Incident> {
        match self.catalogue.prepare(spec) {
            Ok(factory) => self.swap_to(&factory),
            Err(failure) => Err(self.fail_to_load(self.catalogue.identify(spec), failure)),
        }
    }

    /// The same for an engine that has been prepared.
    pub fn swap_to(&mut self, factory: &Factory) -> Result<(), Incident> {
        // Whether the world refuses the engine is known before any download.
        let created = self.fit(factory).and_then(|_| factory.create());
        match created.and_then(|instance| self.adopt(instance)) {
            Ok(retired) => match self.await_teardown(retired).map_err(|incident| self.recover(incident)) {
                Err(incident) if self.running.is_none() => Err(incident),
                _ => Ok(()),
            },
            Err(failure) => Err(self.recover(self.incident(factory, 0, failure))),
        }
    }

    /// Takes note that an engine which was to take over could not be prepared.
    pub fn fail_to_load(&mut self, engine: Arc<Identity>, failure: Failure) -> Incident {
        self.recover(Incident::new(engine, self.world.ticks(), failure))
    }

    /// Builds the world in an engine that was made elsewhere. Drops the one before without waiting for it, and
    /// returns its factory. A failure changes nothing, and is not recorded.
    pub fn adopt(&mut self, Instance { mut engine, factory }: Instance) -> Result<Option<Factory>, Failure> {
        let (mut fit, description) = (self.fit(&factory)?, factory.description());
        if self.catalogue.options().threads.is_some_and(|n| n.get() > 1)
            && description.support(Feature::Threads) == Support::Absent
        {
            fit.notices.push(format!("{} lacks threads, and runs on one", factory.label()));
        }
        if fit.partial {
            engine = Box::new(Layered::new(engine, Partial::new(description)));
        }
        self.world.build(&mut *engine)?;
        self.recorder.note_engine(&self.world, &factory);
        (self.is_partial, self.instance) = (fit.partial, Arc::default());
        fit.notices.into_iter().for_each(|notice| self.add_notice(notice));
        Ok(self.running.replace(Instance { engine, factory }).map(|instance| instance.factory))
    }

    /// Call it after an edit that may use further features. An engine that lacks a structure has then failed.
    pub fn check_features(&mut self) {
        let Some(factory) = self.engine().cloned() else { return };
        let fitted = self.fit(&factory).and_then(|fit| {
            if fit.partial && !self.is_partial {
                self.stop();
                return self.adopt(factory.create()?).map(drop);
            }
            fit.notices.into_iter().for_each(|notice| self.add_notice(notice));
            Ok(())
        });
        if let Err(failure) = fitted {
            self.stop();
            self.recover(self.incident(&factory, 0, failure));
        }
    }

    /// Advances the world by one tick, and returns the time spent inside the engine that completed it. An error is
    /// the failure that has stopped the simulation.
    pub fn tick(&mut self) -> Result<Duration, Incident> {
        let spent = self.call(1, |world, engine| world.tick(engine))?;
        self.recorder.note_tick(&self.world);
        if let Some(factory) = self.engine().filter(|_| !self.world.output().notice.is_empty()) {
            // An engine may repeat a notice at every tick, which must allocate nothing.
            let is_known = |line| {
                let said =
                    self.notices.iter().filter_map(|it| it.strip_prefix(factory.label())?.strip_prefix(": "));
                self.notices.len() > MOST_NOTICES || said.chain([""]).any(|it| it == line)
            };
            let lines = self.world.output().notice.lines().filter(|&line| !is_known(line));
            let notices: Vec<_> = lines.map(|line| format!("{}: {line}", factory.label())).collect();
            notices.into_iter().for_each(|notice| self.add_notice(notice));
        }
        Ok(spent)
    }

    /// The engine's own figures about the last step.
    pub fn statistics(&mut self) -> Result<Vec<Statistic>, Incident> {
        self.call(0, |_, engine| engine.statistics())
    }

    /// The cells of the engine's broad phase in a view, if it tells.
    pub fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>, Incident> {
        self.call(0, |_, engine| engine.broad_phase(view))
    }

    /// Drops the engine without waiting for it, and returns its factory. The world stays.
    pub fn stop(&mut self) -> Option<Factory> {
        self.running.take().map(|instance| instance.factory)
    }

    /// Destroys the engine and waits until that is done. The world stays.
    pub fn finish(&mut self) -> Result<(), Incident> {
        let retired = self.stop();
        self.await_teardown(retired).inspect_err(|incident| self.failures.push(incident.clone()))
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// For what is done between ticks and need not be recorded.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// That of the running engine, if there is one.
    pub fn engine(&self) -> Option<&Factory> {
        self.running.as_ref().map(|instance| &instance.factory)
    }

    pub fn failures(&self) -> &[Incident] {
        &self.failures
    }

    /// Forgets them, so that a long run keeps no growing list.
    pub(crate) fn take_failures(&mut self) -> Vec<Incident> {
        std::mem::take(&mut self.failures)
    }

    pub(crate) fn forget_failure(&mut self, incident: &Incident) {
        self.failures.retain(|it| it != incident);
    }

    /// For the engines to come. Returns the number before.
    pub(crate) fn set_threads(&mut self, threads: Option<NonZero<u32>>) -> Option<NonZero<u32>> {
        std::mem::replace(&mut self.catalogue.options_mut().threads, threads)
    }

    /// What was approximated, capped or left out, each once, in the order in which it came up.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub fn add_notice(&mut self, notice: String) {
        if self.notices.len() <= MOST_NOTICES && !self.notices.contains(&notice) {
            let is_full = self.notices.len() == MOST_NOTICES;
            self.notices.push(if is_full { "further notices are not shown".into() } else { notice });
        }
    }

    /// Forgets the notices so far, so that they are given again when they next apply.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn fit(&self, factory: &Factory) -> Result<Fit, Failure> {
        fit(factory.label(), factory.description(), &self.world, factory.allow_missing)
    }

    /// Calls the engine, and if that fails, the fallback. `ahead` is 1 for a step, and 0 for a call between steps.
    fn call<T>(
        &mut self,
        ahead: u64,
        call: impl Fn(&mut World, &mut dyn Engine) -> Result<T, Failure>,
    ) -> Result<T, Incident> {
        while let Some(Instance { engine, factory }) = &mut self.running {
            match call(&mut self.world, &mut **engine) {
                Ok(answer) => return Ok(answer),
                Err(failure) => {
                    let factory = factory.clone();
                    self.stop();
                    if ahead > 0 {
                        self.recorder.note_failed_step(failure.reason.name());
                    }
                    self.recover(self.incident(&factory, ahead, failure));
                }
            }
        }
        Err(self.failures.last().cloned().unwrap_or_else(|| {
            let failure = Failure::new(Reason::NotFound, "no engine is running");
            Incident::new(self.catalogue.identify(&EngineSpec::builtin()), self.world.ticks(), failure)
        }))
    }

    fn await_teardown(&self, retired: Option<Factory>) -> Result<(), Incident> {
        retired.map_or(Ok(()), |it| it.finish_teardown().map_err(|failure| self.incident(&it, 0, failure)))
    }

    fn incident(&self, factory: &Factory, ahead: u64, failure: Failure) -> Incident {
        let incident = Incident::new(Arc::clone(&factory.identity), self.world.ticks() + ahead, failure);
        Incident { was_cancelled: factory.is_cancelled(), ..incident }
    }

    /// Records the failure of an engine that is not running, and does as the [`Fallback`] says.
    fn recover(&mut self, mut incident: Incident) -> Incident {
        let place = self.failures.len();
        if self.fallback == Fallback::None {
            self.stop();
        } else if self.running.is_none() && !incident.engine.is_default() {
            incident.fell_back = match self.catalogue.prepare_fallback() {
                Ok(factory) => self.swap_to(&factory).is_ok(),
                Err(_) => false,
            };
        }
        incident.successor = self.engine().map(|factory| Arc::clone(&factory.identity));
        // Before any failure of the fallback to start.
        self.failures.insert(place, incident.clone());
        incident
    }
}

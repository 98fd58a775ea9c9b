//! A world on an engine, which can be changed at any tick and may fail at any tick.

use std::fmt;
use std::time::Duration;

use enginebay_api::{Area, Engine, Failure, Feature, Reason, Statistic, Support};
use enginebay_world::World;

use crate::fit::fit;
use crate::partial::Partial;
use crate::{Catalogue, EngineSpec, Recipe};

/// An engine that words its notice anew at every tick must not fill the memory or the screen.
const MOST_NOTICES: usize = 100;

/// What happens when the engine fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// The built-in engine carries on from the last good tick.
    Builtin,
    /// The call fails, and the world stays at the last good tick.
    None,
}

/// An engine's failure, and when it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    /// The engine's label.
    pub engine: String,
    /// The step that failed, counting from 1; for a failure between steps, the last one completed.
    pub step: u64,
    pub failure: Failure,
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Incident { engine, step, failure } = self;
        match (step, failure.reason) {
            (_, Reason::Unsupported) if failure.message.starts_with(engine) => write!(f, "{failure}"),
            (0, _) => write!(f, "{engine} could not start: {failure}"),
            _ => write!(f, "{engine} failed at step {step}: {failure}"),
        }
    }
}

impl std::error::Error for Incident {}

/// An engine and what it was made from.
pub(crate) struct Made {
    pub engine: Box<dyn Engine + Send>,
    pub recipe: Recipe,
}

impl Made {
    pub fn new(recipe: Recipe) -> Result<Made, Failure> {
        Ok(Made { engine: recipe.create()?, recipe })
    }
}

/// A [`World`] and the engine that runs it. Every failure is recorded, whether or not it is also returned.
pub struct Session {
    world: World,
    catalogue: Catalogue,
    fallback: Fallback,
    running: Option<Made>,
    /// Whether structures are being kept from the running engine.
    is_partial: bool,
    failures: Vec<Incident>,
    notices: Vec<String>,
}

impl Session {
    /// A world with no engine yet: [`start`](Self::start) gives it one.
    pub fn new(world: World, catalogue: &Catalogue, fallback: Fallback) -> Session {
        let catalogue = catalogue.clone();
        let (failures, notices) = Default::default();
        Session { world, catalogue, fallback, running: None, is_partial: false, failures, notices }
    }

    /// Gives the world its first engine, or else the fallback.
    pub fn start(&mut self, spec: &EngineSpec) -> Result<(), Incident> {
        self.swap(spec).or_else(|incident| self.fall_back(incident))
    }

    /// Moves the world onto another engine. If that fails, the running engine stays in place.
    pub fn swap(&mut self, spec: &EngineSpec) -> Result<(), Incident> {
        let made = self.catalogue.prepare(spec).and_then(|recipe| self.make(recipe));
        let retired = made.and_then(|made| self.take_over(made));
        let retired = retired.map_err(|failure| self.record(self.catalogue.label(spec), 0, failure))?;
        // The new engine is running, so a fault in the old one's teardown is for the record only.
        let _ = self.see_off(retired);
        Ok(())
    }

    /// Advances the world by one tick, and returns the time spent inside the engine that completed it.
    pub fn tick(&mut self) -> Result<Duration, Incident> {
        self.call(1, |world, engine| world.tick(engine)).inspect(|_| {
            if let Some(Made { recipe, .. }) = &self.running
                && !self.world.output().notice.is_empty()
            {
                let lines = self.world.output().notice.lines().filter(|line| !line.is_empty());
                let notices: Vec<_> = lines.map(|line| format!("{}: {line}", recipe.label)).collect();
                notices.into_iter().for_each(|notice| self.notice(notice));
            }
        })
    }

    /// The engine's own figures about the last step.
    pub fn statistics(&mut self) -> Result<Vec<Statistic>, Incident> {
        self.call(0, |_, engine| engine.statistics())
    }

    /// The cells of the engine's broad phase in a view, if it tells.
    pub fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>, Incident> {
        self.call(0, |_, engine| engine.broad_phase(view))
    }

    /// Destroys the engine and waits until that is done. The world stays.
    pub fn finish(&mut self) -> Result<(), Incident> {
        let retired = self.stop();
        self.see_off(retired)
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// For edits between ticks.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The running engine, if there is one.
    pub fn engine(&self) -> Option<&Recipe> {
        self.running.as_ref().map(|made| &made.recipe)
    }

    pub fn failures(&self) -> &[Incident] {
        &self.failures
    }

    /// What was approximated, capped or left out, each once, in the order in which it came up.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Forgets the notices so far, so that they are given again when they next apply.
    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Makes an engine, unless the world would refuse it: that is known before any download.
    pub(crate) fn make(&self, recipe: Recipe) -> Result<Made, Failure> {
        fit(&recipe.label, recipe.description(), &self.world, recipe.allow_missing)?;
        Made::new(recipe)
    }

    /// Builds the world in a fresh engine, and drops the one before, whose recipe it returns.
    pub(crate) fn take_over(&mut self, Made { mut engine, recipe }: Made) -> Result<Option<Recipe>, Failure> {
        let (description, tuning) = (recipe.description(), self.catalogue.tuning());
        let mut fit = fit(&recipe.label, description, &self.world, recipe.allow_missing)?;
        if tuning.threads.is_some_and(|n| n.get() > 1)
            && description.support(Feature::Threads) == Support::Absent
        {
            fit.notices.push(format!("{} lacks threads, and runs on one", recipe.label));
        }
        if fit.partial {
            engine = Box::new(Partial::new(engine, description));
        }
        self.world.build(&mut *engine)?;
        self.is_partial = fit.partial;
        fit.notices.into_iter().for_each(|notice| self.notice(notice));
        Ok(self.running.replace(Made { engine, recipe }).map(|made| made.recipe))
    }

    /// After an edit that may use further features. An engine that lacks a structure has then failed.
    pub(crate) fn refit(&mut self) -> Result<(), Incident> {
        let Some(recipe) = self.engine().cloned() else { return Ok(()) };
        let fitted =
            fit(&recipe.label, recipe.description(), &self.world, recipe.allow_missing).and_then(|fit| {
                if fit.partial && !self.is_partial {
                    self.stop();
                    return self.take_over(Made::new(recipe.clone())?).map(drop);
                }
                fit.notices.into_iter().for_each(|notice| self.notice(notice));
                Ok(())
            });
        fitted.map_err(|failure| {
            self.stop();
            self.record(recipe.label, 0, failure)
        })
    }

    /// Drops the engine without waiting for it.
    pub(crate) fn stop(&mut self) -> Option<Recipe> {
        self.running.take().map(|made| made.recipe)
    }

    /// Starts the fallback after a failure, or else returns the failure that ends the run.
    pub(crate) fn fall_back(&mut self, incident: Incident) -> Result<(), Incident> {
        let is_the_fallback = incident.engine == EngineSpec::builtin().name;
        if self.fallback == Fallback::None || is_the_fallback { Err(incident) } else { self.start_fallback() }
    }

    fn start_fallback(&mut self) -> Result<(), Incident> {
        let started =
            self.catalogue.prepare_fallback().and_then(Made::new).and_then(|made| self.take_over(made));
        started.map(drop).map_err(|failure| self.record(EngineSpec::builtin().name, 0, failure))
    }

    /// `ahead` is 1 for a failure in a step, and 0 for one between steps.
    pub(crate) fn record(&mut self, engine: String, ahead: u64, failure: Failure) -> Incident {
        let incident = Incident { engine, step: self.world.ticks() + ahead, failure };
        self.failures.push(incident.clone());
        incident
    }

    /// Calls the engine, and if that fails, the fallback.
    fn call<T>(
        &mut self,
        ahead: u64,
        call: impl Fn(&mut World, &mut dyn Engine) -> Result<T, Failure>,
    ) -> Result<T, Incident> {
        loop {
            let Some(Made { engine, recipe }) = &mut self.running else {
                let failure = Failure::new(Reason::NotFound, "no engine is running");
                let none = Incident { engine: "none".into(), step: self.world.ticks(), failure };
                return Err(self.failures.last().cloned().unwrap_or(none));
            };
            match call(&mut self.world, &mut **engine) {
                Ok(answer) => return Ok(answer),
                Err(failure) => {
                    let label = recipe.label.clone();
                    self.stop();
                    let incident = self.record(label, ahead, failure);
                    self.fall_back(incident)?;
                }
            }
        }
    }

    fn see_off(&mut self, retired: Option<Recipe>) -> Result<(), Incident> {
        let Some(recipe) = retired else { return Ok(()) };
        recipe.finish_teardown().map_err(|failure| self.record(recipe.label, 0, failure))
    }

    pub(crate) fn notice(&mut self, notice: String) {
        if self.notices.len() <= MOST_NOTICES && !self.notices.contains(&notice) {
            let is_full = self.notices.len() == MOST_NOTICES;
            self.notices.push(if is_full { "further notices are not shown".into() } else { notice });
        }
    }
}

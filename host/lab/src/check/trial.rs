//! Takes one case through its stages on an engine.

use std::sync::{Arc, Mutex};

use enginebay_api::{Engine, Failure, Reason, Result, Support, Vec2};
use enginebay_physics::{Factory, Layered, lock};
use enginebay_scene::CaseEdit;
use enginebay_world::quantity::{Judgement, Monitor};
use enginebay_world::{Edit, World};

use super::audit::Audit;
use super::calls::Call;
use super::case::{Case, Stage};
use super::examined::Examined;
use super::inspection::inspect;
use super::outcome::Log;
use super::rollback::RolledBack;
use super::{Part, Reading};

/// The ticks for which a [second engine](Call::SecondEngine) lives.
const SECOND_ENGINE_TICKS: u64 = 20;
/// Its gravity, which is unlike that of any case.
const SECOND_ENGINE_GRAVITY: Vec2 = Vec2::new(3.0, -17.0);
/// An engine that words its notice anew at every tick must not fill the memory.
const MOST_NOTICES: usize = 100;

/// Adds to the log as it goes, so that the readings before a failure are kept.
pub fn run(case: &Case, factory: &Factory, log: &mut Log) -> Result {
    for &hz in &case.rates {
        let first = run_once(case, hz, &case.calls, factory, log)?;
        if case.twice {
            let differs = run_once(case, hz, &[], factory, &mut Log::default())?.hash() != first.hash();
            log.readings.push(Reading::of_count("second run differs", differs.into(), hz, seconds(&first)));
        }
    }
    Ok(())
}

/// Returns the world as it ended.
pub fn run_once(case: &Case, hz: f64, calls: &[Call], factory: &Factory, log: &mut Log) -> Result<World> {
    let world = case.world(hz);
    let expected = case.stages.iter().flat_map(|stage| &stage.expect);
    let monitors = expected.map(|it| Monitor::new(it, &world, 1.0)).collect();
    let (engine, second, audit) = Default::default();
    // A user is shown the note of each approximation that a scene needs, as a notice.
    let claims = factory.description().claims.iter().filter(|it| it.support == Support::Approximated);
    let (subjects, claims) = (case.subjects(), claims.map(|it| (it.feature, it.note.to_lowercase())));
    let notices = claims.filter_map(|(feature, note)| subjects.contains(&feature).then_some(note)).collect();
    let mut trial = Trial { case, hz, calls, factory, log, world, monitors, engine, second, audit, notices };
    for stage in &case.stages {
        trial.run_stage(stage)?;
        trial.judge(stage);
    }
    trial.tear_down()?;
    Ok(trial.world)
}

/// Simulated time, without the noise of its sum.
fn seconds(world: &World) -> f64 {
    (world.time() * 1e3).round() / 1e3
}

struct Trial<'r> {
    case: &'r Case,
    hz: f64,
    calls: &'r [Call],
    factory: &'r Factory,
    log: &'r mut Log,
    world: World,
    /// Of this stage and the later ones, since some quantities count from the case's start.
    monitors: Vec<Monitor>,
    /// Built when a tick needs it.
    engine: Option<Box<dyn Engine + Send>>,
    second: Option<(World, Box<dyn Engine + Send>)>,
    /// Of the present engine.
    audit: Arc<Mutex<Audit>>,
    /// The lines so far, in lower case.
    notices: Vec<String>,
}

impl Trial<'_> {
    fn run_stage(&mut self, stage: &Stage) -> Result {
        self.monitors.iter_mut().for_each(Monitor::restart);
        for _ in 0..stage.times {
            for edit in &stage.edits {
                if matches!(edit, CaseEdit::Rebuild) {
                    self.tear_down()?;
                }
                edit.apply(&mut self.world).map_err(|error| {
                    Failure::new(
                        Reason::BadOutput,
                        format!("the world refused an edit of the case: {error:#}"),
                    )
                })?;
                self.monitors.iter_mut().for_each(|monitor| monitor.note_additions(&self.world));
            }
            for _ in 0..stage.ticks(self.world.settings().hz) {
                self.tick()?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, stage: &Stage) {
        let mentions = |word: &String| self.notices.iter().any(|line| line.contains(&word.to_lowercase()));
        let (is_excused, hz, seconds) =
            (stage.unless_notice.iter().any(mentions), self.hz, seconds(&self.world));
        for mut monitor in self.monitors.drain(..stage.expect.len()) {
            let Judgement { quantity, mut expected, measured, passed, .. } = monitor.judge(&self.world);
            if !stage.unless_notice.is_empty() {
                expected += &format!(", or a notice with `{}`", stage.unless_notice.join("` or `"));
            }
            self.log.readings.push(Reading {
                quantity,
                hz,
                seconds,
                expected,
                measured,
                passed: passed || is_excused,
            });
        }
    }

    fn start_engine(&mut self) -> Result<Box<dyn Engine + Send>> {
        let mut engine = self.factory.create()?.engine;
        if self.calls.contains(&Call::Rollback) {
            engine = Box::new(RolledBack::new(engine, Arc::clone(&self.audit)));
        }
        // An accuracy case is only a score, and its time should be the engine's alone.
        if self.case.part == Part::Contract || !self.calls.is_empty() {
            let examined = Examined { calls: self.calls.into(), audit: Arc::clone(&self.audit) };
            engine = Box::new(Layered::new(engine, examined));
        }
        self.world.build(engine.as_mut())?;
        Ok(engine)
    }

    fn tick(&mut self) -> Result {
        let mut engine = match self.engine.take() {
            Some(engine) => engine,
            None => self.start_engine()?,
        };
        if self.calls.contains(&Call::SecondEngine) && self.world.ticks() <= SECOND_ENGINE_TICKS {
            self.with_second_engine(Trial::tick_second_engine)?;
        }
        let step = self.world.tick(engine.as_mut())?;
        self.log.engine_time += step;
        self.log.steps += 1;
        if self.calls.contains(&Call::Inspection) {
            let mut found = std::mem::take(&mut lock(&self.audit).breaches);
            inspect(engine.as_mut(), &self.world, step, &mut found)?;
            lock(&self.audit).breaches = found;
        }
        self.engine = Some(engine);
        for line in self.world.output().notice.lines().map(str::to_lowercase) {
            if self.notices.len() < MOST_NOTICES && !self.notices.contains(&line) {
                self.notices.push(line);
            }
        }
        self.monitors.iter_mut().for_each(|monitor| monitor.observe(&self.world));
        Ok(())
    }

    /// Makes it at the first tick, and destroys it after its last.
    fn tick_second_engine(&mut self) -> Result {
        if self.world.ticks() == 0 {
            let (mut world, mut engine) = (self.case.world(self.hz), self.factory.create()?.engine);
            world.apply(Edit::Gravity(SECOND_ENGINE_GRAVITY)).expect("that gravity is valid");
            world.build(engine.as_mut())?;
            self.second = Some((world, engine));
        }
        self.second.take_if(|_| self.world.ticks() == SECOND_ENGINE_TICKS);
        self.second.as_mut().map_or(Ok(()), |(world, engine)| world.tick(engine.as_mut()).map(drop))
    }

    fn with_second_engine(&mut self, work: fn(&mut Self) -> Result) -> Result {
        self.factory.switch_engines()?;
        let done = work(self);
        self.second.take_if(|_| done.is_err());
        done.and(self.factory.switch_engines())
    }

    fn tear_down(&mut self) -> Result {
        if self.second.is_some() {
            self.with_second_engine(|trial| {
                trial.second = None;
                Ok(())
            })?;
        }
        self.engine = None;
        let breaches = std::mem::take(&mut *lock(&self.audit)).breaches.0.into_iter();
        let (hz, seconds) = (self.hz, seconds(&self.world));
        self.log.readings.extend(breaches.map(|(found, count)| Reading::of_count(found, count, hz, seconds)));
        self.factory.finish_teardown()
    }
}

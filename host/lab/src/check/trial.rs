//! Takes one case through its stages on an engine.

use enginebay_api::{Engine, Result};
use enginebay_physics::Factory;
use enginebay_world::World;

use super::Reading;
use super::case::{Case, Stage};
use super::change::{Change, Subject};
use super::expectation::Monitor;
use super::measure::{Observed, Record};

/// Adds to `readings` as it goes, so that those before a failure are kept.
pub fn run(case: &Case, mut factory: Factory, readings: &mut Vec<Reading>) -> Result {
    factory.config.threads = case.threads.unwrap_or(factory.config.threads);
    for &hz in &case.rates {
        let first = run_once(case, hz, &factory, readings)?;
        if case.twice {
            let differs = run_once(case, hz, &factory, &mut Vec::new())?.hash() != first.hash();
            readings.push(Reading {
                quantity: "second run differs".into(),
                hz,
                seconds: seconds(&first),
                expected: "0".into(),
                measured: differs.into(),
                passed: !differs,
            });
        }
    }
    Ok(())
}

/// Returns the world as it ended.
fn run_once(case: &Case, hz: f64, factory: &Factory, readings: &mut Vec<Reading>) -> Result<World> {
    let mut trial =
        Trial { factory, engine: None, subject: Subject::new(case.scene(hz)), record: Record::default() };
    for stage in &case.stages {
        let mut monitors: Vec<_> = stage.expect.iter().map(Monitor::new).collect();
        trial.run_stage(stage, &mut monitors)?;
        readings.extend(monitors.iter().map(|monitor| monitor.reading(hz, seconds(trial.subject.world()))));
    }
    trial.tear_down()?;
    Ok(trial.subject.world().clone())
}

/// Simulated time, without the noise of its sum.
fn seconds(world: &World) -> f64 {
    (world.time() * 1e3).round() / 1e3
}

struct Trial<'r> {
    factory: &'r Factory,
    /// Built when a tick needs it.
    engine: Option<Box<dyn Engine + Send>>,
    subject: Subject,
    record: Record,
}

impl Trial<'_> {
    fn run_stage(&mut self, stage: &Stage, monitors: &mut [Monitor]) -> Result {
        self.record.begin_stage();
        for rounds_left in (0..stage.times.unwrap_or(1)).rev() {
            for change in &stage.changes {
                if matches!(change, Change::Rebuild) {
                    self.tear_down()?;
                }
                self.subject.change(change);
            }
            let hz = self.subject.world().settings().hz;
            for ticks_left in (0..stage.seconds.map_or(1, |seconds| (seconds * hz).round() as u64)).rev() {
                self.tick()?;
                let observed = Observed { subject: &self.subject, record: &self.record };
                monitors
                    .iter_mut()
                    .for_each(|monitor| monitor.sample(&observed, rounds_left == 0 && ticks_left == 0));
            }
        }
        Ok(())
    }

    fn tick(&mut self) -> Result {
        let world = self.subject.world_mut();
        let engine = match &mut self.engine {
            Some(engine) => engine,
            None => {
                let engine = self.engine.insert(self.factory.create()?.engine);
                world.build(engine.as_mut())?;
                engine
            }
        };
        world.tick(engine.as_mut())?;
        self.record.note_tick(world);
        Ok(())
    }

    fn tear_down(&mut self) -> Result {
        self.engine = None;
        self.factory.finish_teardown()
    }
}

//! Takes one case through its stages on an engine.

use enginebay_api::{Engine, Result};
use enginebay_world::World;

use super::Reading;
use super::case::{Case, Stage};
use super::change::{Change, Subject};
use super::expectation::Gauge;
use super::measure::{Observed, Record};
use crate::Recipe;

/// Adds to `readings` as it goes, so that those before a failure are kept.
pub fn run(case: &Case, mut recipe: Recipe, readings: &mut Vec<Reading>) -> Result {
    recipe.config.threads = case.threads.unwrap_or(recipe.config.threads);
    for &hz in &case.rates {
        let first = run_once(case, hz, &recipe, readings)?;
        if case.twice {
            let differs = run_once(case, hz, &recipe, &mut Vec::new())?.hash() != first.hash();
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
fn run_once(case: &Case, hz: f64, recipe: &Recipe, readings: &mut Vec<Reading>) -> Result<World> {
    let mut trial =
        Trial { recipe, engine: None, subject: Subject::new(case.scene(hz)), record: Record::default() };
    for stage in &case.stages {
        let mut gauges: Vec<_> = stage.expect.iter().map(Gauge::new).collect();
        trial.run_stage(stage, &mut gauges)?;
        readings.extend(gauges.iter().map(|gauge| gauge.reading(hz, seconds(trial.subject.world()))));
    }
    trial.tear_down()?;
    Ok(trial.subject.world().clone())
}

/// Simulated time, without the noise of its sum.
fn seconds(world: &World) -> f64 {
    (world.time() * 1e3).round() / 1e3
}

struct Trial<'r> {
    recipe: &'r Recipe,
    /// Built when a tick needs it.
    engine: Option<Box<dyn Engine + Send>>,
    subject: Subject,
    record: Record,
}

impl Trial<'_> {
    fn run_stage(&mut self, stage: &Stage, gauges: &mut [Gauge]) -> Result {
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
                gauges
                    .iter_mut()
                    .for_each(|gauge| gauge.sample(&observed, rounds_left == 0 && ticks_left == 0));
            }
        }
        Ok(())
    }

    fn tick(&mut self) -> Result {
        let world = self.subject.world_mut();
        let engine = match &mut self.engine {
            Some(engine) => engine,
            None => {
                let engine = self.engine.insert(self.recipe.create()?);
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
        self.recipe.finish_teardown()
    }
}

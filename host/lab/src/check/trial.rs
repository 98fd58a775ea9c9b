//! Takes one case through its stages on an engine.

use enginebay_api::{Engine, Result};
use enginebay_physics::Factory;
use enginebay_world::World;
use enginebay_world::quantity::{Judgement, Monitor};

use super::Reading;
use super::case::{Case, Stage};
use super::change::{Change, Subject};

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
    let scene = case.scene(hz);
    let expected = case.stages.iter().flat_map(|stage| &stage.expect);
    let monitors = expected.map(|it| Monitor::new(it, &scene.world, scene.units.pixels_per_metre)).collect();
    let mut trial = Trial { factory, engine: None, subject: Subject::new(scene), monitors };
    for stage in &case.stages {
        trial.run_stage(stage)?;
        let world = trial.subject.world();
        readings.extend(trial.monitors.drain(..stage.expect.len()).map(|mut monitor| {
            let Judgement { quantity, expected, measured, passed, .. } = monitor.judge(world);
            Reading { quantity, hz, seconds: seconds(world), expected, measured, passed }
        }));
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
    /// Of this stage and the later ones, since some quantities count from the case's start.
    monitors: Vec<Monitor>,
}

impl Trial<'_> {
    fn run_stage(&mut self, stage: &Stage) -> Result {
        self.monitors.iter_mut().for_each(Monitor::restart);
        for _ in 0..stage.times.unwrap_or(1) {
            for change in &stage.changes {
                if matches!(change, Change::Rebuild) {
                    self.tear_down()?;
                }
                self.subject.change(change);
                self.monitors.iter_mut().for_each(|monitor| monitor.note_additions(self.subject.world()));
            }
            let hz = self.subject.world().settings().hz;
            for _ in 0..stage.seconds.map_or(1, |seconds| (seconds * hz).round() as u64) {
                self.tick()?;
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
        self.monitors.iter_mut().for_each(|monitor| monitor.observe(world));
        Ok(())
    }

    fn tear_down(&mut self) -> Result {
        self.engine = None;
        self.factory.finish_teardown()
    }
}

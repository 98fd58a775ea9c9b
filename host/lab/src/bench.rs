//! One scene on several engines, timed fairly, with the errors that each makes.
//!
//! Each engine first has an *inspected* run in a fresh worker, the built-in engine too. It gives the errors, the
//! phases and the peak memory, and warms the machine up. Nothing looks at the *timed* runs that follow, which
//! are what `enginebay run` does. A machine's speed drifts, so the engines take turns: each round runs every
//! engine once, in a fresh random order. Only figures from one call can be compared.

use std::time::{Duration, Instant};

use enginebay_api::{Config, Description, StatisticUnit};
use enginebay_scene::SceneText;

use crate::measure::{Errors, Gauge, StepTimes, Timing};
use crate::solo::{self, Builtin};
use crate::{Catalogue, EngineSpec, Fallback, Incident, Session};

/// An engine that names its phases anew at every tick must not fill the memory or the screen.
const MOST_PHASES: usize = 32;

/// What to measure.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Plan<'a> {
    pub scene: &'a SceneText,
    pub steps: u64,
    pub engines: &'a [EngineSpec],
    /// The timed runs of each engine. With none, the times are those of the inspected run.
    pub repeats: u32,
}

impl<'a> Plan<'a> {
    pub fn new(scene: &'a SceneText, steps: u64, engines: &'a [EngineSpec], repeats: u32) -> Plan<'a> {
        Plan { scene, steps, engines, repeats }
    }

    /// Of all runs together.
    pub fn ticks(&self) -> u64 {
        self.steps.saturating_mul(self.engines.len() as u64).saturating_mul(u64::from(self.repeats) + 1)
    }
}

/// How one engine did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurement {
    pub description: Description,
    pub config: Config,
    /// Over the ticks of all timed runs.
    pub timing: Timing,
    /// What the rest of a tick takes: the host's own work, and the trip to a plugin's process.
    pub host_timing: Timing,
    pub repeats: Vec<Repeat>,
    /// What the engine says its phases took, in its own order: mean milliseconds a tick.
    pub phases: Vec<(String, f64)>,
    /// The most bytes that the engine's worker held; `None` without one.
    pub peak_memory: Option<u64>,
    /// Of the final state.
    pub hash: u64,
    /// Whether every run ended in that state.
    pub repeatable: bool,
    pub errors: Errors,
    pub notices: Vec<String>,
    times: StepTimes,
    host_times: StepTimes,
}

/// One timed run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Repeat {
    /// Milliseconds a tick, inside the engine.
    pub mean: f64,
    /// By the wall clock, from parsing the scene to the engine's teardown.
    pub wall: Duration,
}

/// Runs the plan, with no fallback, and returns each engine's result. An engine that fails takes no further
/// turn. `progress` hears an engine's index and how many more of its ticks are done or will never be.
///
/// The program's `main` must call [`run_worker_if_asked`]. The only error is a bad scene.
pub fn measure(
    plan: Plan,
    catalogue: &Catalogue,
    mut progress: impl FnMut(usize, u64),
) -> anyhow::Result<Vec<Result<Measurement, Incident>>> {
    let mut results: Vec<Option<Result<Measurement, Incident>>> = vec![None; plan.engines.len()];
    let mut order: Vec<_> = (0..plan.engines.len()).collect();
    for round in 0..=plan.repeats {
        fastrand::shuffle(&mut order);
        for &index in &order {
            let mut done = 0;
            if !matches!(results[index], Some(Err(_))) {
                let start = Instant::now();
                let session = Session::new(plan.scene.scene()?.world, catalogue, Fallback::None);
                let turn = Turn { session, start, is_inspected: round == 0 };
                let result = turn.run(&plan.engines[index], catalogue, plan.steps, || {
                    done += 1;
                    progress(index, 1);
                });
                results[index] = Some(match results[index].take() {
                    Some(Ok(so_far)) => result.map(|timed| so_far.and(timed, round == 1)),
                    _ => result,
                });
            }
            progress(index, plan.steps - done);
        }
    }
    Ok(results.into_iter().flatten().collect())
}

/// One run of one engine.
struct Turn {
    session: Session,
    start: Instant,
    is_inspected: bool,
}

impl Turn {
    fn run(
        self,
        engine: &EngineSpec,
        catalogue: &Catalogue,
        steps: u64,
        mut on_tick: impl FnMut(),
    ) -> Result<Measurement, Incident> {
        let Turn { mut session, start, is_inspected } = self;
        let place = if is_inspected { Builtin::InWorker } else { Builtin::InHost };
        let worker = solo::start(&mut session, engine, catalogue, place)?;
        let recipe = session.engine().expect("it has started");
        let (description, config) = (recipe.description().clone(), recipe.config().clone());
        let mut wall = start.elapsed();

        let mut inspector = is_inspected.then(|| Inspector::new(&session, steps));
        let (mut times, mut host_times) = (StepTimes::default(), StepTimes::default());
        for step in 1..=steps {
            let start = Instant::now();
            let in_engine = session.tick()?;
            let in_all = start.elapsed();
            wall += in_all;
            host_times.record(step, in_all.saturating_sub(in_engine));
            times.record(step, in_engine);
            if let Some(inspector) = &mut inspector {
                inspector.look(&mut session, step)?;
            }
            on_tick();
        }
        // Before the teardown, which ends any process that the engine has started.
        let peak_memory = worker.filter(|_| is_inspected).and_then(|worker| worker.plugin.peak_memory());
        let start = Instant::now();
        session.finish()?;
        wall += start.elapsed();

        let timing = times.timing();
        let (errors, phases) =
            inspector.map(|it| (it.gauge.errors(session.world()), it.phases)).unwrap_or_default();
        Ok(Measurement {
            description,
            config,
            timing,
            host_timing: host_times.timing(),
            repeats: vec![Repeat { mean: timing.mean, wall }],
            phases,
            peak_memory,
            hash: session.world().hash(),
            repeatable: true,
            errors,
            notices: session.notices().to_vec(),
            times,
            host_times,
        })
    }
}

/// What looks at an inspected run between its ticks.
struct Inspector {
    steps: u64,
    gauge: Gauge,
    phases: Vec<(String, f64)>,
}

impl Inspector {
    fn new(session: &Session, steps: u64) -> Inspector {
        Inspector { steps, gauge: Gauge::new(session.world(), steps), phases: Vec::new() }
    }

    fn look(&mut self, session: &mut Session, step: u64) -> Result<(), Incident> {
        if self.gauge.is_due(step) {
            self.gauge.sample(session.world());
        }
        // The first tick is left out, as it is of the times.
        if step == 1 {
            return Ok(());
        }
        let statistics = session.statistics()?.into_iter();
        for phase in statistics.filter(|it| it.unit == StatisticUnit::Seconds && it.value.is_finite()) {
            let share = phase.value * 1e3 / (self.steps - 1) as f64;
            if let Some((_, mean)) = self.phases.iter_mut().find(|(name, _)| *name == phase.name) {
                *mean += share;
            } else if self.phases.len() < MOST_PHASES {
                self.phases.push((phase.name.into(), share));
            }
        }
        Ok(())
    }
}

impl Measurement {
    /// Adds a timed run. The first of them takes the place of the inspected run's times.
    fn and(mut self, timed: Measurement, is_first: bool) -> Measurement {
        if is_first {
            (self.times, self.host_times, self.repeats) = Default::default();
        }
        self.times.merge(&timed.times);
        self.host_times.merge(&timed.host_times);
        (self.timing, self.host_timing) = (self.times.timing(), self.host_times.timing());
        self.repeats.extend(timed.repeats);
        self.repeatable &= timed.hash == self.hash;
        self
    }
}

/// Serves the built-in engine as a worker and exits, if this process was started for that. A program that
/// calls [`measure`] calls this at the start of `main`.
pub fn run_worker_if_asked() {
    enginebay_loader::run_linked_worker_if_asked::<enginebay_builtin::Builtin>();
}

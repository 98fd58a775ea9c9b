//! One scene on several engines, timed fairly, with the errors that each makes.
//!
//! Each engine first has an *inspected* run in a fresh worker, the built-in engine too. It gives the errors, the
//! phases and the peak memory, and warms the machine up. Nothing looks at the *timed* runs that follow, which
//! are what `enginebay run` does. A machine's speed drifts, so the engines take turns: each round runs every
//! engine once, in a fresh random order. Only figures from one call can be compared.

use std::time::{Duration, Instant};

use enginebay_api::{Config, Description, StatisticUnit};
use enginebay_physics::{Catalogue, EngineSpec, Incident};

use crate::measure::{ErrorMeter, Errors, StepTimes};
use crate::{Document, Driver, Plan, Run};

/// An engine that names its phases anew at every tick must not fill the memory or the screen.
const MOST_PHASES: usize = 32;

/// What to measure.
#[derive(Clone, Copy, Debug)]
pub struct Benchmark<'a> {
    /// Each run parses it again.
    pub document: &'a Document,
    pub steps: u64,
    pub engines: &'a [EngineSpec],
    /// The timed runs of each engine. With none, the times are those of the inspected run.
    pub repeats: u32,
}

impl Benchmark<'_> {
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
    pub times: StepTimes,
    /// What the rest of a tick takes: the host's own work, and the trip to a plugin's process.
    pub host_times: StepTimes,
    pub repeats: Vec<Repeat>,
    /// What the engine says its phases took, in its own order: mean milliseconds a tick.
    pub phases: Vec<(String, f64)>,
    /// What it has counted in the last tick.
    pub counts: Vec<(String, f64)>,
    /// The most bytes that the engine's worker held; `None` without one.
    pub peak_memory: Option<u64>,
    /// Of the final state.
    pub hash: u64,
    /// Whether every run ended in that state.
    pub repeatable: bool,
    pub errors: Errors,
    pub notices: Vec<String>,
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

/// Runs the benchmark, with no fallback, and returns each engine's result. An engine that fails takes no further
/// turn. `progress` hears an engine's index and how many more of its ticks are done or will never be.
///
/// The program's `main` must call [`run_worker_if_asked`](enginebay_physics::run_worker_if_asked).
/// The only error is a bad scene.
pub fn measure(
    benchmark: Benchmark,
    catalogue: &Catalogue,
    mut progress: impl FnMut(usize, u64),
) -> anyhow::Result<Vec<Result<Measurement, Incident>>> {
    let mut results: Vec<Option<Result<Measurement, Incident>>> = vec![None; benchmark.engines.len()];
    let mut order: Vec<_> = (0..benchmark.engines.len()).collect();
    for round in 0..=benchmark.repeats {
        fastrand::shuffle(&mut order);
        for &index in &order {
            let mut done = 0;
            if !matches!(results[index], Some(Err(_))) {
                let (start, catalogue) = (Instant::now(), catalogue.isolated());
                let catalogue = if round == 0 { catalogue.with_builtin_in_worker() } else { catalogue };
                let plan = Plan { engines: vec![benchmark.engines[index].clone()], ..Plan::default() };
                let driver = Driver::start(benchmark.document.parse_again()?, &catalogue, plan);
                let result = measure_run(driver, start.elapsed(), benchmark.steps, round == 0, || {
                    done += 1;
                    progress(index, 1);
                });
                results[index] = Some(match results[index].take() {
                    Some(Ok(so_far)) => result.map(|timed| so_far.and(timed, round == 1)),
                    _ => result,
                });
            }
            progress(index, benchmark.steps - done);
        }
    }
    Ok(results.into_iter().flatten().collect())
}

/// One run of one engine, whose start has taken the time `wall`.
fn measure_run(
    mut driver: Driver,
    mut wall: Duration,
    steps: u64,
    is_inspected: bool,
    mut on_tick: impl FnMut(),
) -> Result<Measurement, Incident> {
    let failure = |driver: &Driver| driver.runs()[0].failure().cloned().map_or(Ok(()), Err);
    failure(&driver)?;
    let factory = driver.runs()[0].engine().expect("it has started").clone();
    let mut observer = is_inspected.then(|| Observer::new(&driver.runs()[0], steps));
    let (mut times, mut host_times) = (StepTimes::default(), StepTimes::default());
    for step in 1..=steps {
        let start = Instant::now();
        driver.advance();
        let (in_all, in_engine) = (start.elapsed(), driver.runs()[0].last_step());
        failure(&driver)?;
        wall += in_all;
        host_times.record(step, in_all.saturating_sub(in_engine));
        times.record(step, in_engine);
        observer.iter_mut().for_each(|observer| observer.look(&mut driver.runs_mut()[0], step));
        on_tick();
    }
    // Before the teardown, which ends any process that the engine has started.
    let peak_memory = is_inspected.then(|| factory.peak_memory()).flatten();
    let start = Instant::now();
    driver.finish();
    wall += start.elapsed();
    failure(&driver)?;

    let run = &driver.runs()[0];
    let (errors, phases, counts) =
        observer.map(|it| (it.meter.errors(run.world()), it.phases, it.counts)).unwrap_or_default();
    Ok(Measurement {
        description: factory.description().clone(),
        config: factory.config,
        repeats: vec![Repeat { mean: times.timing().mean, wall }],
        phases,
        counts,
        peak_memory,
        hash: run.world().hash(),
        repeatable: true,
        errors,
        notices: run.notices().to_vec(),
        times,
        host_times,
    })
}

/// Measures an inspected run between its ticks.
struct Observer {
    steps: u64,
    meter: ErrorMeter,
    phases: Vec<(String, f64)>,
    counts: Vec<(String, f64)>,
}

impl Observer {
    fn new(run: &Run, steps: u64) -> Observer {
        Observer { steps, meter: ErrorMeter::new(run.world(), steps), phases: Vec::new(), counts: Vec::new() }
    }

    fn look(&mut self, run: &mut Run, step: u64) {
        if self.meter.is_due(step) {
            self.meter.sample(run.world());
        }
        // The first tick is left out, as it is of the times.
        if step == 1 {
            return;
        }
        let statistics = run.statistics().into_iter().filter(|it| it.value.is_finite());
        let (phases, counts): (Vec<_>, Vec<_>) = statistics.partition(|it| it.unit == StatisticUnit::Seconds);
        self.counts = counts.into_iter().map(|it| (it.name.into(), it.value)).collect();
        for phase in phases {
            let share = phase.value * 1e3 / (self.steps - 1) as f64;
            if let Some((_, mean)) = self.phases.iter_mut().find(|(name, _)| *name == phase.name) {
                *mean += share;
            } else if self.phases.len() < MOST_PHASES {
                self.phases.push((phase.name.into(), share));
            }
        }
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
        self.repeats.extend(timed.repeats);
        self.repeatable &= timed.hash == self.hash;
        self
    }
}

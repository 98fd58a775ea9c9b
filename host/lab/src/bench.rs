//! One world on several engines, timed fairly, with the errors that each makes.
//!
//! A machine's speed drifts, so the engines take turns: each round runs every engine once, in a fresh random
//! order. Only figures from one call can be compared.

use std::num::NonZero;
use std::time::Instant;

use enginebay_world::World;

use crate::measure::Gauge;
use crate::measure::{Errors, StepTimes, Timing};
use crate::{Catalogue, EngineSpec, Fallback, Incident, Session};

/// How many states of a run are searched for errors, evenly spaced and the last among them.
const SAMPLES: u64 = 20;

/// What to measure.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    pub world: &'a World,
    pub steps: u64,
    pub engines: &'a [EngineSpec],
    pub rounds: NonZero<u32>,
}

/// How one engine did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// Over the ticks of all rounds.
    pub timing: Timing,
    /// What the rest of a tick takes: the host's own work, and the trip to a plugin's process.
    pub host_timing: Timing,
    /// Each round's mean, in milliseconds.
    pub round_means: Vec<f64>,
    /// Of the first round's final state.
    pub hash: u64,
    /// Whether every round ended in that state.
    pub repeatable: bool,
    /// Of the first round.
    pub errors: Errors,
    pub threads: u32,
    pub notices: Vec<String>,
    times: StepTimes,
    host_times: StepTimes,
}

/// Runs the plan, with no fallback, and returns each engine's result. An engine that fails takes no further
/// turn. `progress` hears an engine's index and how many more of its ticks are done or will never be.
pub fn measure(
    plan: Plan,
    catalogue: &Catalogue,
    mut progress: impl FnMut(usize, u64),
) -> Vec<Result<Measurement, Incident>> {
    let mut results: Vec<Option<Result<Measurement, Incident>>> = vec![None; plan.engines.len()];
    let mut order: Vec<_> = (0..plan.engines.len()).collect();
    for _ in 0..plan.rounds.get() {
        fastrand::shuffle(&mut order);
        for &index in &order {
            let mut done = 0;
            let mut turn = |gauge| {
                run(plan, &plan.engines[index], catalogue, gauge, || {
                    done += 1;
                    progress(index, 1);
                })
            };
            results[index] = Some(match results[index].take() {
                None => turn(Some(Gauge::new(plan.world))),
                Some(so_far) => so_far.and_then(|so_far| Ok(so_far.and(turn(None)?))),
            });
            progress(index, plan.steps - done);
        }
    }
    results.into_iter().flatten().collect()
}

fn run(
    plan: Plan,
    engine: &EngineSpec,
    catalogue: &Catalogue,
    mut gauge: Option<Gauge>,
    mut on_tick: impl FnMut(),
) -> Result<Measurement, Incident> {
    let mut session = Session::new(plan.world.clone(), catalogue, Fallback::None);
    session.start(engine)?;
    let threads = session.engine().map_or(1, |recipe| recipe.config().threads);
    let (mut times, mut host_times) = (StepTimes::default(), StepTimes::default());
    for step in 1..=plan.steps {
        let start = Instant::now();
        let in_engine = session.tick()?;
        host_times.record(step, start.elapsed().saturating_sub(in_engine));
        times.record(step, in_engine);
        if let Some(gauge) = &mut gauge
            && (step == plan.steps || step % plan.steps.div_ceil(SAMPLES) == 0)
        {
            gauge.sample(session.world());
        }
        on_tick();
    }
    session.finish()?;
    let timing = times.timing();
    Ok(Measurement {
        timing,
        host_timing: host_times.timing(),
        round_means: vec![timing.mean],
        hash: session.world().hash(),
        repeatable: true,
        errors: gauge.map(|gauge| gauge.errors(session.world())).unwrap_or_default(),
        threads,
        notices: session.notices().to_vec(),
        times,
        host_times,
    })
}

impl Measurement {
    fn and(mut self, round: Measurement) -> Measurement {
        self.times.merge(&round.times);
        self.host_times.merge(&round.host_times);
        (self.timing, self.host_timing) = (self.times.timing(), self.host_times.timing());
        self.round_means.extend(round.round_means);
        self.repeatable &= round.hash == self.hash;
        self
    }
}

/// Serves the built-in engine as a worker and exits, if this process was started for that. A program that
/// measures memory calls it at the start of `main`.
pub fn run_worker_if_asked() {
    enginebay_loader::run_linked_worker_if_asked::<enginebay_builtin::Builtin>();
}

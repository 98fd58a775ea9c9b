//! One scene on several engines in lockstep: how each does, and where they part.
//!
//! The host looks at every world between ticks, so the times are rougher than those of [`bench`](crate::bench).

use enginebay_api::{Config, Description};
use enginebay_physics::Incident;
use enginebay_world::World;

use crate::measure::{Divergence, Energy, ErrorMeter, Errors, Parting, Positions, StepTimes, energy};
use crate::{Driver, Run};

/// The most stretches that a run is cut into: enough for a smooth plot.
const SAMPLES: u64 = 200;

/// A comparison under way. No engine in it falls back.
pub struct Comparison {
    driver: Driver,
    steps: u64,
    tolerance: f64,
    /// `None` for an engine that could not start.
    observers: Vec<Option<Observer>>,
    pairs: Vec<Pair>,
}

/// What a comparison found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// In the order in which the engines were named.
    pub results: Vec<Outcome>,
    /// Every two engines that started, in that order.
    pub pairs: Vec<Pair>,
}

/// How one engine did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub label: String,
    pub failure: Option<Incident>,
    pub notices: Vec<String>,
    /// As far as it came; `None` if it could not start.
    pub measured: Option<Measured>,
}

/// What was measured of an engine that started.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measured {
    pub description: Description,
    pub config: Config,
    pub times: StepTimes,
    pub errors: Errors,
    /// Of its last state.
    pub hash: u64,
    pub samples: Vec<Sample>,
}

/// A stretch of a run, up to a step. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample {
    pub step: u64,
    /// Simulated seconds.
    pub time: f64,
    /// The mean of its ticks; `None` if none of them was timed.
    pub step_ms: Option<f64>,
    /// At its end.
    pub energy: Energy,
    /// The greatest within it, as is `joint_gap`.
    pub worst_overlap: Option<f64>,
    pub joint_gap: Option<f64>,
}

/// Two engines, while both ran. Distances are those of a [`Divergence`], which is taken at every tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// Their places in the list.
    pub engines: [usize; 2],
    /// `None` if they stayed within the tolerance.
    pub parting: Option<Parting>,
    pub greatest_distance: f64,
    pub final_distance: f64,
    /// The simulated time and the distance at each sample.
    pub samples: Vec<(f64, f64)>,
}

impl Comparison {
    /// Of a driver that has not advanced yet, and has no fallback. `tolerance` is in metres.
    pub fn new(driver: Driver, steps: u64, tolerance: f64) -> Comparison {
        let observers: Vec<_> = driver.runs().iter().map(|run| Observer::new(run, steps)).collect();
        let started = (0..observers.len()).filter(|&index| observers[index].is_some());
        let pairs =
            started.clone().flat_map(|a| started.clone().filter(move |&b| a < b).map(move |b| [a, b]));
        let pairs = pairs.map(Pair::new).collect();
        Comparison { driver, steps, tolerance, observers, pairs }
    }

    /// Takes the next tick. Returns false once all are taken, or every engine has failed.
    pub fn tick(&mut self) -> bool {
        if self.driver.tick() == self.steps || !self.driver.advance() {
            return false;
        }
        let (step, runs) = (self.driver.tick(), self.driver.runs());
        let is_sampled = step == self.steps || step.is_multiple_of(self.steps.div_ceil(SAMPLES));
        let mut positions = vec![None; runs.len()];
        for ((run, observer), positions) in runs.iter().zip(&mut self.observers).zip(&mut positions) {
            if let (None, Some(observer)) = (run.failure(), observer) {
                observer.look(run, step, is_sampled);
                *positions = Some(Positions::of(run.world()));
            }
        }
        for pair in &mut self.pairs {
            if let [Some(a), Some(b)] = pair.engines.map(|index| &positions[index]) {
                let world = runs[pair.engines[0]].world();
                pair.look(a.divergence(b), world, self.tolerance, is_sampled);
            }
        }
        true
    }

    /// For taking pictures between ticks.
    pub fn runs_mut(&mut self) -> &mut [Run] {
        self.driver.runs_mut()
    }

    /// Of the two engines that parted first, if any have so far.
    pub fn first_parting(&self) -> Option<&Parting> {
        first_to_part(&self.pairs)?.parting.as_ref()
    }

    /// Destroys the engines.
    pub fn finish(mut self) -> Findings {
        self.driver.finish();
        let results = self.driver.runs().iter().zip(self.observers).map(|(run, observer)| Outcome {
            label: run.identity().label.clone(),
            failure: run.failure().cloned(),
            notices: run.notices().to_vec(),
            measured: observer.map(|observer| observer.finish(run.world())),
        });
        Findings { results: results.collect(), pairs: self.pairs }
    }
}

impl Findings {
    /// The two engines that parted first, if any did.
    pub fn first_to_part(&self) -> Option<&Pair> {
        first_to_part(&self.pairs)
    }
}

fn first_to_part(pairs: &[Pair]) -> Option<&Pair> {
    let parted = pairs.iter().filter_map(|pair| Some((pair, pair.parting.as_ref()?.step)));
    parted.min_by_key(|&(_, step)| step).map(|(pair, _)| pair)
}

impl Pair {
    fn new(engines: [usize; 2]) -> Pair {
        Pair { engines, parting: None, greatest_distance: 0.0, final_distance: 0.0, samples: Vec::new() }
    }

    /// `world` is that of either engine.
    fn look(&mut self, divergence: Option<Divergence>, world: &World, tolerance: f64, is_sampled: bool) {
        self.final_distance = divergence.map_or(0.0, |it| it.distance);
        self.greatest_distance = self.greatest_distance.max(self.final_distance);
        if is_sampled {
            self.samples.push((world.time(), self.final_distance));
        }
        if self.parting.is_none() {
            self.parting = divergence.and_then(|divergence| Parting::at(divergence, tolerance, world));
        }
    }
}

/// Measures one engine's run between its ticks.
struct Observer {
    /// So far.
    measured: Measured,
    meter: ErrorMeter,
    /// Those since the last sample.
    recent_times: StepTimes,
    /// The greatest overlap and joint gap since then; `None` if the meter has not looked.
    recent_errors: Option<[Option<f64>; 2]>,
}

impl Observer {
    fn new(run: &Run, steps: u64) -> Option<Observer> {
        let (factory, world) = (run.engine()?, run.world());
        let (description, config) = (factory.description().clone(), factory.config.clone());
        let (times, errors, hash, samples, recent_times) = Default::default();
        let measured = Measured { description, config, times, errors, hash, samples };
        Some(Observer { measured, meter: ErrorMeter::new(world, steps), recent_times, recent_errors: None })
    }

    fn look(&mut self, run: &Run, step: u64, is_sampled: bool) {
        self.recent_times.record(step, run.last_step());
        let world = run.world();
        if self.meter.is_due(step) {
            self.measure_errors(world);
        }
        if is_sampled && self.recent_errors.is_some() {
            self.sample(world);
        }
    }

    fn measure_errors(&mut self, world: &World) {
        let (overlaps, joint_gap) = self.meter.sample(world);
        for (worst, now) in
            self.recent_errors.get_or_insert_default().iter_mut().zip([overlaps.worst(), joint_gap])
        {
            *worst = worst.iter().copied().chain(now).reduce(f64::max);
        }
    }

    fn sample(&mut self, world: &World) {
        let [worst_overlap, joint_gap] = self.recent_errors.take().unwrap_or_default();
        let recent_times = std::mem::take(&mut self.recent_times);
        self.measured.times.merge(&recent_times);
        self.measured.samples.push(Sample {
            step: world.ticks(),
            time: world.time(),
            step_ms: (world.ticks() > 1).then(|| recent_times.timing().mean),
            energy: energy(world),
            worst_overlap,
            joint_gap,
        });
    }

    fn finish(mut self, world: &World) -> Measured {
        // An engine that failed may have stopped between two samples.
        if self.measured.samples.last().is_none_or(|last| last.step < world.ticks()) {
            self.measure_errors(world);
            self.sample(world);
        }
        Measured { errors: self.meter.errors(world), hash: world.hash(), ..self.measured }
    }
}

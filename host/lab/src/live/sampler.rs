//! The figures for plots. They are measured on a thread of their own, from the worlds that the timeline keeps, so
//! a large scene gets fewer of them and no slower ticks.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use enginebay_api::Statistic;
use enginebay_world::World;

use super::simulator::Task;
use super::{RunId, Shared};
use crate::measure::{Energy, divergence, energy, joint_gap, overlap};

/// In one run's history.
const MOST_SAMPLES: usize = 2000;
/// The thread sleeps this many times as long as it has worked.
const REST: u32 = 3;

/// A run just after one tick. Lengths are in metres; `None` is a figure that does not apply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    pub tick: u64,
    /// Simulated seconds.
    pub time: f64,
    /// The mean since the sample before.
    pub step_time: Duration,
    /// Of this one step, if the engine tells.
    pub phases: Arc<[Statistic]>,
    pub energy: Energy,
    /// The deepest.
    pub overlap: Option<f64>,
    pub joint_gap: Option<f64>,
    /// The farthest that any body is from where the first run has it.
    pub divergence: Option<f64>,
}

pub(super) struct SampledRun {
    pub run: RunId,
    pub world: Arc<World>,
    pub step_time: Duration,
    pub phases: Arc<[Statistic]>,
}

pub(super) struct Job {
    /// Comes back with the samples, so that those from before a rewind can be dropped.
    pub epoch: u64,
    /// The first run, against which the divergence of the others is measured.
    pub reference: Option<RunId>,
    /// In order.
    pub moments: Vec<Moment>,
}

/// The runs at one tick.
pub(super) type Moment = Vec<SampledRun>;

/// Each job is answered by a task. The thread ends with the sender.
pub(super) fn start(shared: &Arc<Shared>) -> Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    shared.spawn("sampler", move |shared| {
        while let Ok(job) = jobs.recv() {
            let began = Instant::now();
            let samples = job.moments.iter().flat_map(|moment| measure(job.reference, moment)).collect();
            shared.submit(Task::Measured { epoch: job.epoch, samples });
            // No job comes before the task below, so this only waits, or sees the end.
            if matches!(jobs.recv_timeout(began.elapsed() * REST), Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            shared.submit(Task::SamplerFree);
        }
    });
    sender
}

fn measure(reference: Option<RunId>, subjects: &[SampledRun]) -> Vec<(RunId, Sample)> {
    let first = subjects.iter().find(|subject| Some(subject.run) == reference);
    let sample = |SampledRun { run, world, step_time, phases }: &SampledRun| {
        let apart = first.filter(|first| first.run != *run).and_then(|first| divergence(&first.world, world));
        let sample = Sample {
            tick: world.ticks(),
            time: world.time(),
            step_time: *step_time,
            phases: Arc::clone(phases),
            energy: energy(world),
            overlap: overlap(world).worst(),
            joint_gap: joint_gap(world),
            divergence: apart.map(|apart| apart.distance),
        };
        (*run, sample)
    };
    subjects.iter().map(sample).collect()
}

/// Adds a sample. A full history loses every second one of its older half.
pub(super) fn append(history: &mut Vec<Sample>, sample: Sample) {
    if history.len() >= MOST_SAMPLES {
        super::checkpoints::thin(history);
    }
    history.push(sample);
}

//! The figures for plots. They are measured on a thread of their own, from the worlds that the timeline keeps, so
//! a large scene gets fewer of them and no slower ticks.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use enginebay_api::Statistic;
use enginebay_world::World;

use super::stage::Order;
use super::{Hub, LaneId};
use crate::measure::{Energy, divergence, energy, joint_gap, overlap};

/// In one lane's history.
const MOST_SAMPLES: usize = 2000;
/// The thread rests this many times as long as it has worked.
const REST: u32 = 3;

/// A lane just after one tick. Lengths are in metres; `None` is a figure that does not apply.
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
    /// The farthest that any body is from where the first lane has it.
    pub divergence: Option<f64>,
}

pub(super) struct Subject {
    pub lane: LaneId,
    pub world: Arc<World>,
    pub step_time: Duration,
    pub phases: Arc<[Statistic]>,
}

pub(super) struct Job {
    /// Comes back with the samples, to tell those of an abandoned run.
    pub run: u64,
    /// The first lane, if it is among the subjects.
    pub reference: Option<LaneId>,
    pub subjects: Vec<Subject>,
}

/// Each job is answered by an order. The thread ends with the sender.
pub(super) fn start(hub: &Arc<Hub>) -> Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    hub.spawn("gauge", move |hub| {
        while let Ok(job) = jobs.recv() {
            let began = Instant::now();
            hub.order(Order::Measured { run: job.run, samples: measure(job) });
            // No job comes before the order below, so this only waits, or sees the end.
            if matches!(jobs.recv_timeout(began.elapsed() * REST), Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            hub.order(Order::Rested);
        }
    });
    sender
}

fn measure(Job { reference, subjects, .. }: Job) -> Vec<(LaneId, Sample)> {
    let first = subjects.iter().find(|subject| Some(subject.lane) == reference);
    let sample = |Subject { lane, world, step_time, phases }: &Subject| {
        let apart =
            first.filter(|first| first.lane != *lane).and_then(|first| divergence(&first.world, world));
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
        (*lane, sample)
    };
    subjects.iter().map(sample).collect()
}

/// Adds a sample. A full history loses every second one of its older half.
pub(super) fn append(history: &mut Vec<Sample>, sample: Sample) {
    if history.len() >= MOST_SAMPLES {
        super::moments::thin(history);
    }
    history.push(sample);
}

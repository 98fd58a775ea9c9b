//! Hands the worlds that the timeline keeps to the sampler.

use std::sync::Arc;

use enginebay_api::StatisticUnit;

use super::Simulator;
use crate::live::sampler::{Job, Moment, SampledRun};

/// Samples a simulated second, at most.
const SAMPLE_HZ: f64 = 30.0;

impl Simulator {
    /// Has the ticks since the last sample measured, so that a run which went by at once has its plots too.
    pub(super) fn sample(&mut self) {
        if !self.is_sampler_free {
            return;
        }
        // A little early, or rounding would make it miss the tick that it is due at.
        let due = self.checkpoints.spaced(self.sampled_until, 0.999 / SAMPLE_HZ);
        let Some(last) = due.last() else { return };
        let mut moments: Vec<_> = due.iter().map(|_| Moment::new()).collect();
        for published in &mut self.published {
            let id = published.run.id;
            let figures =
                last.of(id).and(self.driver.run_mut(id)).into_iter().flat_map(|run| run.statistics());
            let phases: Arc<[_]> = figures.filter(|figure| figure.unit == StatisticUnit::Seconds).collect();
            let step_time = published.since_sample.take().unwrap_or_default();
            for (moment, checkpoint) in moments.iter_mut().zip(&due) {
                let world = checkpoint.of(id).map(|snapshot| Arc::clone(snapshot.world()));
                moment.extend(world.map(|world| SampledRun {
                    run: id,
                    world,
                    step_time,
                    phases: Arc::clone(&phases),
                }));
            }
        }
        let reference = self.published.first().map(|it| it.run.id);
        (self.is_sampler_free, self.sampled_until) = (false, last.time());
        let _ = self.sampler.send(Job { epoch: self.epoch, reference, moments });
    }
}

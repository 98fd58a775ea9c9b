//! The time that ticks spend inside an engine.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The times of many ticks.
#[derive(Clone, Debug, Default)]
pub struct StepTimes {
    milliseconds: Vec<f32>,
}

/// Milliseconds a tick; all zero if no tick was timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    pub mean: f64,
    pub median: f64,
    /// The least time that 99% of the ticks stayed within.
    pub p99: f64,
}

impl StepTimes {
    /// Notes the time of a run's `step`, counting from 1. The first is left out: it finds all contacts anew.
    pub fn record(&mut self, step: u64, spent: Duration) {
        if step > 1 {
            self.milliseconds.push(spent.as_secs_f32() * 1e3);
        }
    }

    pub(crate) fn merge(&mut self, other: &StepTimes) {
        self.milliseconds.extend(&other.milliseconds);
    }

    pub fn timing(&self) -> Timing {
        let mut sorted: Vec<f64> = self.milliseconds.iter().map(|&time| time.into()).collect();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        if count == 0 {
            return Timing::default();
        }
        let to_nanoseconds = |milliseconds: f64| (milliseconds * 1e6).round() / 1e6;
        Timing {
            mean: to_nanoseconds(sorted.iter().sum::<f64>() / count as f64),
            median: to_nanoseconds((sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0),
            p99: to_nanoseconds(sorted[(count * 99).div_ceil(100) - 1]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_tick_is_left_out_of_mean_median_and_p99() {
        let mut times = StepTimes::default();
        times.record(1, Duration::from_secs(9));
        assert_eq!(times.timing(), Timing::default());
        (1..=200).rev().for_each(|quarters| times.record(2, Duration::from_millis(250 * quarters)));
        assert_eq!(times.timing(), Timing { mean: 25125.0, median: 25125.0, p99: 49500.0 });
    }
}

//! The time that ticks spend inside an engine.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Times that agree in this many leading bits share a bin, which is at most 0.1% wide.
const BIN_BITS: u32 = 11;

/// A histogram of the times of many ticks, so that its size does not grow with their number.
#[derive(Clone, Debug, Default)]
pub struct StepTimes {
    /// By the least nanoseconds that it holds, each bin's number of ticks and their sum.
    bins: BTreeMap<u64, (u64, Duration)>,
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
            let nanoseconds = spent.as_nanos() as u64;
            let dropped = (u64::BITS - nanoseconds.leading_zeros()).saturating_sub(BIN_BITS);
            self.add(nanoseconds >> dropped << dropped, (1, spent));
        }
    }

    pub(crate) fn merge(&mut self, other: &StepTimes) {
        other.bins.iter().for_each(|(&least, &bin)| self.add(least, bin));
    }

    fn add(&mut self, least: u64, (count, sum): (u64, Duration)) {
        let bin = self.bins.entry(least).or_default();
        *bin = (bin.0 + count, bin.1 + sum);
    }

    pub fn timing(&self) -> Timing {
        let count: u64 = self.bins.values().map(|bin| bin.0).sum();
        if count == 0 {
            return Timing::default();
        }
        let mean = |(count, sum): (u64, Duration)| sum.as_nanos() as f64 / count as f64;
        // Counting from 0, in rising order. It is taken as the mean of its bin.
        let nth = |rank: u64| {
            let mut passed = 0;
            let holds_it = |bin: &(u64, Duration)| {
                passed += bin.0;
                passed > rank
            };
            self.bins.values().copied().find(holds_it).map_or(0.0, mean)
        };
        let milliseconds = |nanoseconds: f64| nanoseconds.round() / 1e6;
        Timing {
            mean: milliseconds(mean((count, self.bins.values().map(|bin| bin.1).sum()))),
            median: milliseconds((nth((count - 1) / 2) + nth(count / 2)) / 2.0),
            p99: milliseconds(nth((count * 99).div_ceil(100) - 1)),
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

    #[test]
    fn a_million_different_times_take_few_bins_and_lose_under_a_thousandth() {
        let mut times = StepTimes::default();
        (1_000_001..=2_000_000).for_each(|nanoseconds| times.record(2, Duration::from_nanos(nanoseconds)));
        let Timing { mean, median, p99 } = times.timing();
        assert!(times.bins.len() < 1100, "{}", times.bins.len());
        assert!((mean - 1.5).abs() < 2e-6 && (median - 1.5).abs() < 1.5e-3 && (p99 - 1.99).abs() < 2e-3);
    }
}

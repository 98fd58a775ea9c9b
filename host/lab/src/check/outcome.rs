//! What came of a case, and of many.

use std::time::Duration;

use enginebay_api::{Failure, Reason};
use serde::{Deserialize, Serialize};

use super::Case;

/// Which half of the suite a case belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    #[default]
    Contract,
    Accuracy,
}

impl Part {
    pub const ALL: [Part; 2] = [Part::Contract, Part::Accuracy];

    pub fn name(self) -> &'static str {
        match self {
            Part::Contract => "contract",
            Part::Accuracy => "accuracy",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// The engine broke the contract, or itself broke down in any case.
    Failed,
    /// The answer to an accuracy case was wrong, even if so wrong that its numbers overflowed.
    Missed,
    NotApplicable,
}

/// One measurement beside what was expected of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// As the case writes it: `max y ball`.
    pub quantity: String,
    /// The rate that the case started at.
    pub hz: f64,
    /// Simulated time.
    pub seconds: f64,
    /// `5 ± 0.1`, `< 2` or `> 0`.
    pub expected: String,
    /// NaN if there was nothing to measure.
    pub measured: f32,
    pub passed: bool,
}

impl Reading {
    /// Of something that must never happen.
    pub(super) fn of_count(quantity: &str, count: u32, hz: f64, seconds: f64) -> Reading {
        let (quantity, expected) = (quantity.into(), "0".into());
        Reading { quantity, hz, seconds, expected, measured: count as f32, passed: count == 0 }
    }
}

/// What the runs of a case have given so far.
#[derive(Default)]
pub(super) struct Log {
    pub readings: Vec<Reading>,
    pub steps: u64,
    pub engine_time: Duration,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub verdict: Verdict,
    /// Those that were taken before any failure.
    pub readings: Vec<Reading>,
    /// How the engine broke down, if it did.
    pub failure: Option<Failure>,
    /// Why the case does not apply, if it does not: `lacks sleep`.
    pub exemption: Option<String>,
    /// Those that the engine completed, at all the case's rates.
    pub steps: u64,
    /// What those steps took inside the engine, without a plugin's trip to its process.
    pub engine_time: Duration,
}

impl Outcome {
    pub(super) fn not_applicable(why: String) -> Outcome {
        Outcome {
            verdict: Verdict::NotApplicable,
            readings: Vec::new(),
            failure: None,
            exemption: Some(why),
            steps: 0,
            engine_time: Duration::ZERO,
        }
    }

    pub(super) fn of(case: &Case, log: Log, failure: Option<Failure>) -> Outcome {
        let Log { readings, steps, engine_time } = log;
        let verdict = match failure.as_ref().map(|failure| failure.reason) {
            None if readings.iter().all(|reading| reading.passed) => Verdict::Passed,
            None | Some(Reason::BadOutput) if case.part == Part::Accuracy => Verdict::Missed,
            _ => Verdict::Failed,
        };
        Outcome { verdict, readings, failure, exemption: None, steps, engine_time }
    }
}

/// How many cases had each verdict, and what they cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub missed: usize,
    pub not_applicable: usize,
    pub steps: u64,
    pub engine_seconds: f64,
}

impl Tally {
    pub fn of<'o>(outcomes: impl IntoIterator<Item = &'o Outcome>) -> Tally {
        let mut tally = Tally::default();
        for outcome in outcomes {
            tally.steps += outcome.steps;
            tally.engine_seconds += outcome.engine_time.as_secs_f64();
            *match outcome.verdict {
                Verdict::Passed => &mut tally.passed,
                Verdict::Failed => &mut tally.failed,
                Verdict::Missed => &mut tally.missed,
                Verdict::NotApplicable => &mut tally.not_applicable,
            } += 1;
        }
        tally
    }

    pub fn applicable(&self) -> usize {
        self.passed + self.failed + self.missed
    }
}

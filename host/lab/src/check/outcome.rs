//! What came of a case, and of many.

use enginebay_api::{Failure, Reason};
use serde::Serialize;

use super::Case;

/// Which half of the suite a case belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    #[default]
    Contract,
    Accuracy,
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
}

impl Outcome {
    pub(super) fn not_applicable(why: String) -> Outcome {
        Outcome { verdict: Verdict::NotApplicable, readings: Vec::new(), failure: None, exemption: Some(why) }
    }

    pub(super) fn of(case: &Case, readings: Vec<Reading>, failure: Option<Failure>) -> Outcome {
        let verdict = match failure.as_ref().map(|failure| failure.reason) {
            None if readings.iter().all(|reading| reading.passed) => Verdict::Passed,
            None | Some(Reason::BadOutput) if case.part == Part::Accuracy => Verdict::Missed,
            _ => Verdict::Failed,
        };
        Outcome { verdict, readings, failure, exemption: None }
    }
}

/// How many cases had each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub missed: usize,
    pub not_applicable: usize,
}

impl Tally {
    pub fn of(verdicts: impl IntoIterator<Item = Verdict>) -> Tally {
        let mut tally = Tally::default();
        for verdict in verdicts {
            *match verdict {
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

//! What a case expects, written as a line: `y ball = 0.5 ± 0.05`, `max speed box.* < 0.01`.

use std::fmt;

use serde::Deserialize;

use super::Reading;
use super::measure::{Measure, Observed};

/// One or more conditions joined by `or`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Expectation(Vec<Condition>);

struct Condition {
    /// As it is written, up to the bound.
    quantity: String,
    moment: Moment,
    measure: Measure,
    bound: Bound,
}

/// When in its stage a measure is taken.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    End,
    Greatest,
    Least,
}

#[derive(Clone, Copy)]
enum Bound {
    Near { value: f64, tolerance: f64 },
    Below(f64),
    Above(f64),
}

impl Bound {
    /// How far a value is outside the bound; negative inside it.
    fn excess(self, measured: f64) -> f64 {
        match self {
            _ if measured.is_nan() => f64::INFINITY,
            Bound::Near { value, tolerance } => (measured - value).abs() - tolerance,
            Bound::Below(limit) => measured - limit,
            Bound::Above(limit) => limit - measured,
        }
    }

    fn holds(self, measured: f64) -> bool {
        let excess = self.excess(measured);
        excess < 0.0 || (excess == 0.0 && matches!(self, Bound::Near { .. }))
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Bound::Near { value, tolerance: 0.0 } => write!(f, "{value}"),
            Bound::Near { value, tolerance } => write!(f, "{value} ± {tolerance}"),
            Bound::Below(limit) => write!(f, "< {limit}"),
            Bound::Above(limit) => write!(f, "> {limit}"),
        }
    }
}

impl TryFrom<String> for Expectation {
    type Error = String;

    fn try_from(line: String) -> Result<Expectation, String> {
        let conditions: Option<Vec<_>> = line.split(" or ").map(Condition::parse).collect();
        conditions.map(Expectation).ok_or_else(|| format!("`{line}` is not an expectation"))
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Condition> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let (quantity, bound) = match words[..] {
            [ref start @ .., "=", value, "±", tolerance] => {
                (start, Bound::Near { value: value.parse().ok()?, tolerance: tolerance.parse().ok()? })
            }
            [ref start @ .., "=", value] => {
                (start, Bound::Near { value: value.parse().ok()?, tolerance: 0.0 })
            }
            [ref start @ .., "<", limit] => (start, Bound::Below(limit.parse().ok()?)),
            [ref start @ .., ">", limit] => (start, Bound::Above(limit.parse().ok()?)),
            _ => return None,
        };
        let (moment, measure) = match quantity {
            ["max", rest @ ..] => (Moment::Greatest, rest),
            ["min", rest @ ..] => (Moment::Least, rest),
            _ => (Moment::End, quantity),
        };
        Some(Condition { quantity: quantity.join(" "), moment, measure: Measure::parse(measure)?, bound })
    }
}

/// Follows an expectation through the ticks of its stage.
pub struct Monitor<'e> {
    /// Each condition, with a value for each body or joint that it names.
    conditions: Vec<(&'e Condition, Vec<f64>)>,
}

impl Monitor<'_> {
    pub fn new(expectation: &Expectation) -> Monitor<'_> {
        Monitor { conditions: expectation.0.iter().map(|condition| (condition, Vec::new())).collect() }
    }

    pub fn sample(&mut self, observed: &Observed, is_last_tick: bool) {
        for (condition, kept) in &mut self.conditions {
            if condition.moment == Moment::End && !is_last_tick {
                continue;
            }
            let keep = if condition.moment == Moment::Least { f64::min } else { f64::max };
            let now = condition.measure.take(observed);
            kept.resize(now.len(), f64::NAN);
            kept.iter_mut().zip(now).for_each(|(kept, now)| *kept = keep(*kept, now));
        }
    }

    /// The first condition that holds, or else the first of all. Of several bodies, it gives the worst.
    pub fn reading(&self, hz: f64, seconds: f64) -> Reading {
        let readings = self.conditions.iter().map(|(Condition { quantity, bound, .. }, values)| {
            let worst = values.iter().copied().max_by(|&a, &b| bound.excess(a).total_cmp(&bound.excess(b)));
            let measured = worst.unwrap_or(f64::NAN);
            let (quantity, expected) = (quantity.clone(), bound.to_string());
            Reading {
                quantity,
                hz,
                seconds,
                expected,
                measured: measured as f32,
                passed: bound.holds(measured),
            }
        });
        readings.min_by_key(|reading| !reading.passed).expect("a line has a condition")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(line: &str, values: &[&[f64]]) -> (String, f32, bool) {
        let expectation = Expectation::try_from(line.to_owned()).unwrap();
        let conditions = expectation.0.iter().zip(values.iter().map(|it| it.to_vec())).collect();
        let Reading { expected, measured, passed, .. } = Monitor { conditions }.reading(60.0, 1.0);
        (expected, measured, passed)
    }

    #[test]
    fn the_worst_of_several_bodies_is_judged() {
        assert_eq!(judged("y a.* = 1 ± 0.5", &[&[1.25, 0.5, 1.0]]), ("1 ± 0.5".into(), 0.5, true));
        assert_eq!(judged("max y a.* < 2", &[&[1.0, 2.0]]), ("< 2".into(), 2.0, false));
        assert!(!judged("y a.* > 0", &[&[1.0, f64::NAN]]).2);
    }

    #[test]
    fn either_condition_will_do() {
        assert_eq!(judged("x a = 9 or notices > 0", &[&[4.0], &[1.0]]), ("> 0".into(), 1.0, true));
        assert_eq!(judged("x a = 9 or notices > 0", &[&[4.0], &[0.0]]), ("9".into(), 4.0, false));
    }

    #[test]
    fn a_malformed_line_is_refused() {
        for line in ["", "y ball", "height ball = 1", "y = 1", "y ball = one", "begins a < 1"] {
            assert!(Expectation::try_from(line.to_owned()).is_err(), "{line}");
        }
    }
}

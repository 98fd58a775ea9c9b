//! The right side of a comparison.

use std::fmt;

use super::values::{Key, Values, WHOLE};
use crate::MinMax;

/// One end of a range.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub value: f64,
    pub inclusive: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Near { value: f64, tolerance: f64 },
    Range { low: Option<Limit>, high: Option<Limit> },
}

/// Worlds hold `f32`, so both sides are compared as that: a body placed at 0.1 is not above 0.1.
fn rounded(value: f64) -> f64 {
    f64::from(value as f32)
}

impl Limit {
    fn is_below(self, measured: f64) -> bool {
        let (limit, measured) = (rounded(self.value), rounded(measured));
        limit < measured || (self.inclusive && limit == measured)
    }

    fn is_above(self, measured: f64) -> bool {
        Limit { value: -self.value, ..self }.is_below(-measured)
    }
}

impl Bound {
    /// Orders values from the best to the worst.
    pub fn excess(self, measured: f64) -> f64 {
        match self {
            _ if measured.is_nan() => f64::INFINITY,
            Bound::Near { value, .. } => (measured - value).abs(),
            Bound::Range { low, high } => {
                let below = low.map_or(f64::NEG_INFINITY, |low| low.value - measured);
                below.at_least(high.map_or(f64::NEG_INFINITY, |high| measured - high.value))
            }
        }
    }

    /// The value that decides whether it holds for all, which is NaN if there is none.
    pub fn worst(self, values: &Values) -> (Key, f64) {
        let worst = values.deciding().max_by(|&(_, a), &(_, b)| {
            self.holds(b).cmp(&self.holds(a)).then(self.excess(a).total_cmp(&self.excess(b)))
        });
        worst.unwrap_or((WHOLE, f64::NAN))
    }

    pub fn holds(self, measured: f64) -> bool {
        let [low, high] = self.limits();
        low.is_none_or(|low| low.is_below(measured)) && high.is_none_or(|high| high.is_above(measured))
    }

    /// Whether it holds for neither this value nor any greater one.
    pub fn is_overshot(self, measured: f64) -> bool {
        !measured.is_nan() && self.limits()[1].is_some_and(|high| !high.is_above(measured))
    }

    /// Whether it holds for neither this value nor any smaller one.
    pub fn is_undershot(self, measured: f64) -> bool {
        !measured.is_nan() && self.limits()[0].is_some_and(|low| !low.is_below(measured))
    }

    fn limits(self) -> [Option<Limit>; 2] {
        match self {
            Bound::Near { value, tolerance } => {
                [value - tolerance, value + tolerance].map(|value| Some(Limit { value, inclusive: true }))
            }
            Bound::Range { low, high } => [low, high],
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Bound::Near { value, tolerance: 0.0 } => write!(f, "{value}"),
            Bound::Near { value, tolerance } => write!(f, "{value} ± {tolerance}"),
            Bound::Range { low, high } => {
                let side = |sign, limit: Option<Limit>| {
                    limit.map(|it| format!("{sign}{} {}", if it.inclusive { "=" } else { "" }, it.value))
                };
                let sides: Vec<_> = side('>', low).into_iter().chain(side('<', high)).collect();
                f.write_str(&sides.join(" and "))
            }
        }
    }
}

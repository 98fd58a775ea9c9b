//! Why the world refuses a body, a joint or a setting.

use std::fmt;

use enginebay_api::Vec2;

/// The greatest size of a length, speed or angle. Beyond it, `f32` cannot hold a metre apart from the next.
pub const MAX_MAGNITUDE: f32 = 1e7;

/// A value that cannot be simulated. The field has the name that scene files give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// The field at fault, such as `mass`.
    pub field: &'static str,
    /// Which of a body's shapes has that field, if one does.
    pub shape: Option<usize>,
    /// What is wrong with it, as the rest of a sentence.
    pub problem: String,
}

impl Invalid {
    pub fn new(field: &'static str, problem: impl Into<String>) -> Invalid {
        Invalid { field, shape: None, problem: problem.into() }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` {}", self.field, self.problem)
    }
}

impl std::error::Error for Invalid {}

pub(crate) type Checked<T = ()> = Result<T, Invalid>;

pub(crate) fn require(holds: bool, field: &'static str, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(Invalid::new(field, problem)) }
}

pub(crate) fn bounded(field: &'static str, value: f32) -> Checked {
    require(value.abs() <= MAX_MAGNITUDE, field, "must be a finite number, at most ten million in size")
}

pub(crate) fn bounded_vector(field: &'static str, value: Vec2) -> Checked {
    bounded(field, value.x).and(bounded(field, value.y))
}

pub(crate) fn not_negative(field: &'static str, value: f32) -> Checked {
    require(value.is_finite() && value >= 0.0, field, "must be a finite number, zero or more")
}

pub(crate) fn bounded_not_negative(field: &'static str, value: f32) -> Checked {
    not_negative(field, value).and(bounded(field, value))
}

/// A simulated time or a span of it.
pub(crate) fn seconds(field: &'static str, value: f64) -> Checked {
    require(value.is_finite() && value >= 0.0, field, "must be a finite number of seconds, zero or more")
}

/// Positive, and with a finite reciprocal.
pub(crate) fn positive(field: &'static str, value: f32) -> Checked {
    require(value.is_normal() && value > 0.0, field, "must be a finite number above zero")
}

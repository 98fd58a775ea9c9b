//! Values as an editor reads, compares and writes them.

use enginebay_api::Vec2;
use serde_json::Value;

use crate::{Units, verbatim};

/// An `f32` has seven, and the last is often noise from a change of units.
const DIGITS: usize = 6;
/// A number that is smaller than this is what rounding left of zero.
const LEAST: f64 = 5e-7;

/// A number as a person would write it: six significant digits at most, and no `-0` or `4e-8`.
pub fn tidy(number: impl Into<f64>) -> Value {
    let number: f64 = number.into();
    let rounded = match number.abs() {
        ..LEAST => 0.0,
        1e5.. => (number * 10.0).round() / 10.0,
        _ => format!("{number:.*e}", DIGITS - 1).parse().unwrap_or(f64::NAN),
    };
    if rounded.fract() == 0.0 && rounded.abs() < 1e15 { (rounded as i64).into() } else { rounded.into() }
}

/// Numbers in SI as a file in some units would give them, [tidy].
pub trait TidyUnits {
    /// A length, speed or acceleration.
    fn length_value(self, metres: f32) -> Value;
    /// A position, velocity or acceleration.
    fn vector_value(self, vector: Vec2) -> Value;
    /// An angle or a spin, in degrees.
    fn angle_value(self, radians: f32) -> Value;
}

impl TidyUnits for Units {
    fn length_value(self, metres: f32) -> Value {
        tidy(f64::from(metres) * self.pixels_per_metre)
    }

    fn vector_value(self, vector: Vec2) -> Value {
        [vector.x, vector.y].map(|it| self.length_value(it)).into_iter().collect()
    }

    fn angle_value(self, radians: f32) -> Value {
        tidy(f64::from(radians).to_degrees())
    }
}

/// Standard JSON as a scene means it: keys are in lower case, and a field that is `null` is left out.
/// `data` and `counters` stay [verbatim](super::verbatim()).
pub(super) fn read(standard: &str) -> Value {
    normal(verbatim::read(standard))
}

pub(super) fn normal(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(normal).collect(),
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            let member = |(key, value): (String, Value)| match verbatim::is_key(&key) {
                true => (key.to_ascii_lowercase(), verbatim::verbatim(&verbatim::text(&value))),
                false => (key.to_ascii_lowercase(), normal(value)),
            };
            given.map(member).collect()
        }
        other => other,
    }
}

/// Whether they are equal, with 1 and 1.0 as one number.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

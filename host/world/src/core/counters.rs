//! Named numbers of the scene and of bodies, such as a score or hit points.

use std::fmt;
use std::str::FromStr;

use enginebay_api::BodyId;
use enginebay_text::printable;

use crate::invalid::{Checked, require};
use crate::{Body, Core, Invalid, MinMax};

/// The most counters that the scene, or one body, may have.
pub const MAX_COUNTERS: usize = 32;
/// The greatest size of a counter. Whole numbers are exact up to here.
const MAX_VALUE: f64 = 1e15;
const NAME_BYTES: usize = 31;

/// A counter's name, of up to 31 bytes. It is shown as it was written, and compared in any letter case.
#[derive(Clone, Copy)]
pub struct CounterName {
    bytes: [u8; NAME_BYTES],
    length: u8,
}

impl CounterName {
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).expect("it was copied from a text")
    }
}

impl FromStr for CounterName {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<CounterName, Invalid> {
        require(!name.is_empty(), "counter", "needs a name that is not empty")?;
        require(name.len() <= NAME_BYTES, "counter", "has a name longer than the limit of 31 bytes")?;
        let mut bytes = [0; NAME_BYTES];
        bytes[..name.len()].copy_from_slice(name.as_bytes());
        Ok(CounterName { bytes, length: name.len() as u8 })
    }
}

impl PartialEq for CounterName {
    fn eq(&self, other: &CounterName) -> bool {
        self.length == other.length && self.bytes.eq_ignore_ascii_case(&other.bytes)
    }
}

impl fmt::Debug for CounterName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for CounterName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counter {
    pub name: CounterName,
    pub value: f64,
    /// The value at which a body's bar is full. It does not limit the value.
    pub full: f64,
}

impl Counter {
    /// Its value for a player to read: to one decimal, or to three if it is small.
    pub fn shown(&self) -> f64 {
        let steps = if self.value.abs() < 1.0 { 1000.0 } else { 10.0 };
        if self.value.fract() == 0.0 { self.value + 0.0 } else { (self.value * steps).round() / steps + 0.0 }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", printable(self.name.as_str()), self.shown())
    }
}

/// What happens to a counter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CounterChange {
    Set(f64),
    Add(f64),
}

impl CounterChange {
    pub(crate) fn check(self) -> Checked {
        let (CounterChange::Set(value) | CounterChange::Add(value)) = self;
        check_counter_value("value", value)
    }
}

pub(crate) fn check_counter_value(field: &'static str, value: f64) -> Checked {
    require(value.abs() <= MAX_VALUE, field, "must be a finite number, at most 1e15 in size")
}

/// Those of the scene or of one body, in the order of adding. They serialize as an object of their values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters(Box<[Counter]>);

impl Counters {
    /// Adds a counter, or replaces the one of that name.
    pub fn insert(&mut self, counter: Counter) -> Checked {
        check_counter_value("value", counter.value).and(check_counter_value("full", counter.full))?;
        match self.0.iter_mut().find(|it| it.name == counter.name) {
            Some(known) => *known = counter,
            None => {
                require(self.0.len() < MAX_COUNTERS, "counters", "are more than the limit of 32")?;
                self.0 = self.0.iter().copied().chain([counter]).collect();
            }
        }
        Ok(())
    }

    pub fn get(&self, name: CounterName) -> Option<f64> {
        self.iter().find(|it| it.name == name).map(|it| it.value)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Counter> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How full the first counter is that is full above zero, from 0 to 1. `None` while it is full.
    pub fn gauge(&self) -> Option<f32> {
        let first = self.iter().find(|it| it.full > 0.0)?;
        (first.value < first.full).then(|| (first.value / first.full).at_least(0.0) as f32)
    }

    /// Takes the values of those that `other` has too.
    pub(crate) fn take_values(&mut self, other: &Counters) {
        other.iter().for_each(|it| self.change(it.name, CounterChange::Set(it.value)));
    }

    fn change(&mut self, name: CounterName, change: CounterChange) {
        if let Some(counter) = self.0.iter_mut().find(|it| it.name == name) {
            counter.value = match change {
                CounterChange::Set(value) => value,
                CounterChange::Add(value) => (counter.value + value).clamp(-MAX_VALUE, MAX_VALUE),
            };
        }
    }
}

impl fmt::Display for Counters {
    /// As in `score 30, lives 2`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.iter().map(Counter::to_string)).join(", "))
    }
}

#[cfg(feature = "scenes")]
impl serde::Serialize for Counters {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A whole number is written without `.0`.
        let number = |value: f64| match value.fract() == 0.0 {
            true => serde_json::Value::from(value as i64),
            false => value.into(),
        };
        serializer.collect_map(self.iter().map(|it| (it.name.as_str(), number(it.value))))
    }
}

impl Body {
    pub fn counters(&self) -> &Counters {
        &self.counters
    }
}

impl Core {
    /// Those of the scene.
    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    pub(crate) fn add_counter(&mut self, counter: Counter) -> Checked {
        self.counters.insert(counter)
    }

    /// Nothing happens if the body is gone, or has no such counter.
    pub(super) fn change_counter(&mut self, body: Option<BodyId>, name: CounterName, change: CounterChange) {
        match body.map(|id| self.bodies.get_mut(id)) {
            Some(Some(body)) => body.counters.change(name, change),
            Some(None) => {}
            None => self.counters.change(name, change),
        }
    }

    /// Gives a spawn the values that it starts with.
    pub(crate) fn reset_counters(&mut self, id: BodyId, values: &Counters) {
        self.bodies.get_mut(id).into_iter().for_each(|body| body.counters.take_values(values));
    }
}

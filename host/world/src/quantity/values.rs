//! A quantity's values at one tick: one for each body or joint that it names.

use super::list::List;
use super::memory::Memory;
use crate::MinMax;

/// The serial of a body or a joint, or [`WHOLE`].
pub type Key = u64;

/// The key of a value that belongs to no single body or joint.
pub const WHOLE: Key = Key::MAX;

/// How several numbers become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Highest,
    Lowest,
    Total,
    Average,
    /// From the lowest to the highest.
    Range,
}

/// What every [`Fold`] needs to know of any number of values.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    count: u64,
    sum: f64,
    low: f64,
    high: f64,
}

impl Default for Summary {
    fn default() -> Self {
        Summary { count: 0, sum: 0.0, low: f64::NAN, high: f64::NAN }
    }
}

impl Summary {
    /// NaN is left out.
    pub fn add(&mut self, value: f64) {
        if !value.is_nan() {
            let Summary { count, sum, low, high } = *self;
            *self = Summary {
                count: count + 1,
                sum: sum + value,
                low: low.at_most(value),
                high: high.at_least(value),
            };
        }
    }

    pub fn exchange(&mut self, memory: &mut Memory) {
        let mut count = self.count as usize;
        memory.count(&mut count);
        self.count = count as u64;
        [&mut self.sum, &mut self.low, &mut self.high].into_iter().for_each(|number| memory.number(number));
    }

    /// Of no values, the total is zero and all else is NaN.
    pub fn fold(self, fold: Fold) -> f64 {
        match fold {
            Fold::Highest => self.high,
            Fold::Lowest => self.low,
            Fold::Total => self.sum,
            Fold::Average => self.sum / self.count as f64,
            Fold::Range => self.high - self.low,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Values {
    /// In the order of the keys. NaN where there is nothing to measure.
    pub each: List<(Key, f64)>,
    /// The last values of those that no longer exist, for a quantity that covers the past. An emitter makes bodies
    /// without end, so they cannot be kept one by one.
    pub gone: Summary,
}

impl FromIterator<(Key, f64)> for Values {
    fn from_iter<I: IntoIterator<Item = (Key, f64)>>(each: I) -> Values {
        Values { each: each.into_iter().collect(), gone: Summary::default() }
    }
}

impl Values {
    pub fn whole(value: f64) -> Values {
        [(WHOLE, value)].into_iter().collect()
    }

    pub fn fold(&self, fold: Fold) -> f64 {
        let mut summary = self.gone;
        self.each.iter().for_each(|&(_, value)| summary.add(value));
        summary.fold(fold)
    }

    /// A bound holds for all values if it holds for these.
    pub fn deciding(&self) -> impl Iterator<Item = (Key, f64)> {
        let Summary { count, low, high, .. } = self.gone;
        self.each.iter().copied().chain([(WHOLE, low), (WHOLE, high)].into_iter().filter(move |_| count > 0))
    }

    /// That of one body or joint. A single value counts for all.
    pub fn of(&self, key: Key) -> f64 {
        match self.each[..] {
            [(_, value)] => value,
            _ => self.each.binary_search_by_key(&key, |it| it.0).map_or(f64::NAN, |at| self.each[at].1),
        }
    }
}

/// Something that is kept over time for each body or joint that exists, and in summary for the others.
#[derive(Clone, Debug, Default)]
pub struct Ledger<T> {
    /// In the order of the keys.
    entries: Vec<(Key, T)>,
    gone: Summary,
}

impl<T: Copy + Default> Ledger<T> {
    /// Makes sure that each of these has an entry.
    pub fn admit(&mut self, keys: impl Iterator<Item = Key>) {
        let known = self.entries.len();
        for key in keys {
            if self.entries[..known].binary_search_by_key(&key, |it| it.0).is_err() {
                self.entries.push((key, T::default()));
            }
        }
        if self.entries.len() > known {
            self.entries.sort_unstable_by_key(|it| it.0);
        }
    }

    pub fn entry(&mut self, key: Key) -> Option<&mut T> {
        let at = self.entries.binary_search_by_key(&key, |it| it.0).ok()?;
        Some(&mut self.entries[at].1)
    }

    /// Moves the entries of those that no longer exist into the summary.
    pub fn retire(&mut self, exists: impl Fn(Key) -> bool, value: impl Fn(T) -> f64) {
        self.entries.retain(|&(key, entry)| {
            let stays = exists(key);
            if !stays {
                self.gone.add(value(entry));
            }
            stays
        });
    }

    pub fn exchange(&mut self, memory: &mut Memory, of_joints: bool, entry: impl Fn(&mut T, &mut Memory)) {
        memory.keyed(&mut self.entries, of_joints, entry);
        self.gone.exchange(memory);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.gone = Summary::default();
    }

    pub fn restart(&mut self) {
        self.entries.iter_mut().for_each(|(_, entry)| *entry = T::default());
        self.gone = Summary::default();
    }

    pub fn values(&self, value: impl Fn(T) -> f64) -> Values {
        Values {
            each: self.entries.iter().map(|&(key, entry)| (key, value(entry))).collect(),
            gone: self.gone,
        }
    }
}

//! Which pairs of shapes exist, awake or asleep, and the touch events that the host has yet to get.

use enginebay_api::Touch;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::shape::Shapes;
use crate::table::ShapeIx;

#[derive(Clone, Default)]
pub struct PairSet {
    keys: FxHashSet<u64>,
    /// Newton-metres against rolling in the last step, for which a contact has no room.
    rolling_torques: FxHashMap<u64, f32>,
    pub events: Vec<Touch>,
    pub wants_events: bool,
}

impl PairSet {
    #[inline]
    fn key([a, b]: [ShapeIx; 2]) -> u64 {
        u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0)
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn contains(&self, pair: [ShapeIx; 2]) -> bool {
        self.keys.contains(&PairSet::key(pair))
    }

    /// Returns whether the pair is new.
    #[inline]
    pub fn insert(&mut self, pair: [ShapeIx; 2]) -> bool {
        self.keys.insert(PairSet::key(pair))
    }

    /// Reports that a pair has begun or ceased to touch.
    #[inline]
    pub fn report(&mut self, pair: [ShapeIx; 2], touching: bool, shapes: &Shapes) {
        if self.wants_events {
            let [a, b] = pair.map(|shape| shapes.details[shape].id);
            self.events.push(Touch { a, b, begins: touching.into() });
        }
    }

    #[inline]
    pub fn remove(&mut self, pair: [ShapeIx; 2], was_touching: bool, shapes: &Shapes) {
        if was_touching {
            self.report(pair, false, shapes);
        }
        self.keys.remove(&PairSet::key(pair));
        if !self.rolling_torques.is_empty() {
            self.rolling_torques.remove(&PairSet::key(pair));
        }
    }

    pub fn rolling_torque(&self, pair: [ShapeIx; 2]) -> f32 {
        self.rolling_torques.get(&PairSet::key(pair)).copied().unwrap_or(0.0)
    }

    pub fn forget_rolling_torques(&mut self) {
        self.rolling_torques.clear();
    }

    pub fn set_rolling_torque(&mut self, pair: [ShapeIx; 2], torque: f32) {
        self.rolling_torques.insert(PairSet::key(pair), torque);
    }
}

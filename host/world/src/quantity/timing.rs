//! Quantities about time: when and how long a condition holds, and a quantity up to, at or after a moment.

use super::condition::Condition;
use super::memory::Memory;
use super::node::{Node, View};
use super::values::Values;
use crate::MinMax;

/// Of a tick: a time that lies half-way between two ticks belongs to the later, as a run's length does.
const ROUNDING: f64 = 1e-4;

/// Watches when a condition holds.
#[derive(Clone, Debug)]
pub struct Timer {
    pub kind: Timing,
    pub condition: Condition,
    /// Whether it can be judged before the first tick, when engines have reported nothing.
    is_known_at_start: bool,
    held: bool,
    pub value: f64,
    /// The value with which a single comparison came closest to holding. NaN before any.
    pub closest: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    First,
    Duration,
    Times,
}

/// A quantity up to a moment, at it, or from it on.
#[derive(Clone, Debug)]
pub struct Window {
    pub edge: Edge,
    pub moment: Moment,
    pub node: Node,
    /// Those of `node` at the moment, once that has come.
    pub kept: Option<Values>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    At,
    Until,
    After,
}

#[derive(Clone, Debug)]
pub enum Moment {
    /// The nearest tick.
    Time(f64),
    First(Timer),
}

impl Timer {
    pub fn new(kind: Timing, condition: Condition, is_known_at_start: bool) -> Timer {
        let mut timer = Timer { kind, condition, is_known_at_start, held: false, value: 0.0, closest: 0.0 };
        timer.restart();
        timer
    }

    pub fn restart(&mut self) {
        (self.held, self.value) = (false, if self.kind == Timing::First { f64::INFINITY } else { 0.0 });
        self.closest = f64::NAN;
    }

    pub fn exchange(&mut self, memory: &mut Memory) {
        memory.flag(&mut self.held);
        memory.number(&mut self.value);
    }

    pub fn start(&mut self, view: View) {
        if self.kind == Timing::First && self.is_known_at_start {
            self.observe(view);
        }
    }

    pub fn observe(&mut self, view: View) {
        let holds = match &mut self.condition {
            Condition::Comparison(comparison) => {
                let (bound, (_, worst)) =
                    (comparison.bound, comparison.bound.worst(&comparison.node.values(view)));
                if bound.excess(worst) < bound.excess(self.closest) {
                    self.closest = worst;
                }
                bound.holds(worst)
            }
            joined => joined.holds(view),
        };
        match self.kind {
            Timing::First if holds => self.value = self.value.at_most(view.time()),
            Timing::Duration if holds => self.value += 1.0 / view.world.settings().hz,
            Timing::Times if holds && !self.held => self.value += 1.0,
            _ => {}
        }
        self.held = holds;
    }
}

impl Window {
    pub fn exchange(&mut self, memory: &mut Memory, of_joints: bool) {
        if let Moment::First(timer) = &mut self.moment {
            timer.exchange(memory);
        }
        let mut has_come = self.kept.is_some();
        memory.flag(&mut has_come);
        self.kept = has_come.then(|| {
            let mut kept = self.kept.take().unwrap_or_default();
            memory.keyed(&mut kept.each, of_joints, |value, memory| memory.number(value));
            kept.gone.exchange(memory);
            kept
        });
    }

    pub fn update(&mut self, view: View, advance: fn(&mut Timer, View)) {
        if self.kept.is_some() {
            return;
        }
        let has_come = match &mut self.moment {
            Moment::Time(time) => (*time - view.time()) * view.world.settings().hz < 0.5 - ROUNDING,
            Moment::First(timer) => {
                advance(timer, view);
                timer.value.is_finite()
            }
        };
        if has_come {
            self.kept = Some(self.node.values(view));
            if self.edge == Edge::After {
                self.node.restart();
            }
        }
    }
}

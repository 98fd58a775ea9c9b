//! Comparisons, joined by `and` and `or`.

use super::bound::Bound;
use super::list::List;
use super::node::{Course, Node, View};
use super::values::{Fold, Key, WHOLE};
use super::{Closest, Judgement};

#[derive(Clone, Debug)]
pub enum Condition {
    Comparison(Box<Comparison>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// The quantity as it is written.
    pub text: String,
    pub node: Node,
    pub bound: Bound,
}

impl Condition {
    pub fn each_node(&mut self, visit: &mut dyn FnMut(&mut Node)) {
        match self {
            Condition::Comparison(comparison) => visit(&mut comparison.node),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter_mut().for_each(|it| it.each_node(visit))
            }
        }
    }

    /// A comparison holds if there is something to measure, and it holds for every body that it names.
    pub fn holds(&mut self, view: View) -> bool {
        match self {
            Condition::Comparison(it) => it.bound.holds(it.bound.worst(&it.node.values(view)).1),
            Condition::All(parts) => parts.iter_mut().all(|part| part.holds(view)),
            Condition::Any(parts) => parts.iter_mut().any(|part| part.holds(view)),
        }
    }

    /// For how many of the bodies or joints of its first comparison it holds.
    pub fn count(&mut self, view: View) -> usize {
        self.holding(view).len()
    }

    /// Those for which it holds, in order.
    pub fn holding(&mut self, view: View) -> List<Key> {
        let keys = self.first_node().values(view).each.iter().map(|it| it.0).collect::<List<_>>();
        let holds = self.holds_for(&keys, view);
        keys.iter().zip(holds.iter()).filter_map(|(&key, holds)| holds.then_some(key)).collect()
    }

    pub fn judge(&mut self, view: View) -> Judgement {
        let (parts, decisive) = match self {
            Condition::Comparison(comparison) => return comparison.judge(view),
            Condition::All(parts) => (parts, false),
            Condition::Any(parts) => (parts, true),
        };
        let mut all: Vec<_> = parts.iter_mut().map(|part| part.judge(view)).collect();
        let settled =
            all.iter().any(|it| it.settled && it.passed == decisive) || all.iter().all(|it| it.settled);
        let shown = all.iter().position(|it| it.passed == decisive).unwrap_or(0);
        Judgement { settled, ..all.swap_remove(shown) }
    }

    pub fn first_node(&mut self) -> &mut Node {
        match self {
            Condition::Comparison(comparison) => &mut comparison.node,
            Condition::All(parts) | Condition::Any(parts) => parts[0].first_node(),
        }
    }

    fn holds_for(&mut self, keys: &[Key], view: View) -> List<bool> {
        let (parts, decisive) = match self {
            Condition::Comparison(it) => {
                let values = it.node.values(view);
                return keys.iter().map(|&key| it.bound.holds(values.of(key))).collect();
            }
            Condition::All(parts) => (parts, false),
            Condition::Any(parts) => (parts, true),
        };
        parts.iter_mut().fold(keys.iter().map(|_| !decisive).collect(), |so_far: List<_>, part| {
            let own = part.holds_for(keys, view);
            so_far
                .iter()
                .zip(own.iter())
                .map(|(&so_far, &own)| if own == decisive { own } else { so_far })
                .collect()
        })
    }
}

impl Comparison {
    fn judge(&mut self, view: View) -> Judgement {
        let (values, bound) = (self.node.values(view), self.bound);
        let (key, measured) = bound.worst(&values);
        let passed = bound.holds(measured);
        let settled = match self.node.course() {
            Course::Fixed => true,
            // Another body may yet join several, and fall short.
            Course::Rising if passed => matches!(values.each[..], [(WHOLE, _)]) && bound.holds(f64::INFINITY),
            Course::Rising => bound.is_overshot(values.fold(Fold::Highest)),
            Course::Falling => bound.is_undershot(values.fold(Fold::Lowest)),
            Course::Awaited => !passed && bound.is_overshot(view.time()),
            Course::Free => false,
        };
        Judgement {
            quantity: self.text.clone(),
            expected: bound.to_string(),
            measured: measured as f32,
            unit: self.node.unit(),
            worst_of: values.deciding().nth(1).and_then(|_| self.node.name_of(key)),
            closest: self.closest(),
            passed,
            settled,
        }
    }

    fn closest(&self) -> Option<Closest> {
        let Node::Timer(timer) = &self.node else { return None };
        let Condition::Comparison(awaited) = &timer.condition else { return None };
        let (quantity, value, unit) = (awaited.text.clone(), timer.closest as f32, awaited.node.unit());
        (timer.value.is_infinite() && value.is_finite()).then_some(Closest { quantity, value, unit })
    }
}

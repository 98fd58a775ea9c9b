//! What keeps the actions of a saved scene from taking its resting contacts for new ones.

use std::collections::BTreeSet;

use crate::quantity::Ids;
use crate::{EventKind, Serial, Trigger, World};

impl World {
    /// The pairs of bodies whose touch the actions know of already, numbered as for
    /// [`remaining_actions`](Self::remaining_actions). Empty if no action listens to events.
    pub fn known_touches(&self) -> Vec<[Serial; 2]> {
        let listens = self.systems.actions.all.iter().any(|it| {
            let condition = match &it.action.when {
                Trigger::Event { .. } => return true,
                Trigger::Condition { criterion, .. } => Some(&**criterion),
                _ => None,
            };
            condition.into_iter().chain(&it.action.guard).any(|it| it.condition.needs().events)
        });
        if !listens {
            return Vec::new();
        }
        let touching = self
            .touching_pairs(false)
            .chain(self.touching_pairs(true))
            .chain(self.inherited_touches().iter().copied());
        let mut known = BTreeSet::from_iter(touching);
        // The actions have yet to see those of the last tick.
        for event in self.events().iter().filter(|event| event.is_of_bodies()) {
            if matches!(event.kind, EventKind::ContactBegin | EventKind::SensorBegin) {
                known.remove(&[event.a, event.b]);
            }
        }
        let ids = Ids::of(self);
        known.into_iter().filter_map(|[a, b]| Some([ids.body(a)?, ids.body(b)?])).collect()
    }

    /// Says which bodies touch from the start. Their first begins are still events, but no action or quantity counts
    /// them. Call it after adding the actions.
    pub fn resume_touches(&mut self, pairs: &[[Serial; 2]]) {
        self.core.inherit_touches(pairs);
    }
}

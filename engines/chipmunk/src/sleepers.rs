//! Bodies that arrive asleep.
//!
//! Chipmunk wakes a body for each shape and constraint that it gains, so sleep comes last in a batch. And it
//! takes for granted that joined bodies sleep and wake as one island: it aborts, or corrupts its lists, if not.

use std::collections::BTreeMap;

use enginebay_api::{Batch, BodyId, BodyKind};

use crate::bodies::Bodies;
use crate::cp::Body;
use crate::joints::Joints;

/// Puts to sleep each island of joined bodies that this batch has made, if all of it is meant to sleep.
pub fn put_to_sleep(batch: &Batch, bodies: &Bodies, joints: &Joints) {
    let added = batch.added_bodies.iter().map(|def| &def.state);
    let may_sleep = |id| {
        let properties = bodies.get(id).map(Body::properties);
        batch.world.sleep.is_on()
            && properties.is_some_and(|p| p.kind == BodyKind::DYNAMIC && p.can_sleep.is_on())
    };
    let sleepers = added.filter(|state| state.asleep.is_on() && may_sleep(state.id));
    let mut partners: BTreeMap<BodyId, Vec<BodyId>> = sleepers.map(|state| (state.id, Vec::new())).collect();
    if partners.is_empty() {
        return;
    }
    for def in joints.defs() {
        for (one, other) in [(def.a, def.b), (def.b, def.a)] {
            if bodies.get(other).is_some_and(|body| body.properties().kind != BodyKind::STATIC) {
                partners.entry(one).and_modify(|list| list.push(other));
            }
        }
    }
    let sleepers: Vec<BodyId> = partners.keys().copied().collect();
    while let Some((first, mut frontier)) = partners.pop_first() {
        let (mut island, mut all_sleep) = (vec![first], true);
        while let Some(id) = frontier.pop() {
            all_sleep &= sleepers.binary_search(&id).is_ok();
            if let Some(further) = partners.remove(&id) {
                island.push(id);
                frontier.extend(further);
            }
        }
        if all_sleep {
            Body::sleep_together(island.into_iter().filter_map(|id| bodies.get(id)));
        }
    }
}

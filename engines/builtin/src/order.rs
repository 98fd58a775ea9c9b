//! Keeping bodies and contacts that are near each other in space near each other in their lists.
//!
//! A thread's share of any list is then one region, so little of what it writes is in another core's cache.

use enginebay_api::Vec2;

use crate::body::{Bodies, Slot};
use crate::contact::Contact;
use crate::math::Aabb;
use crate::sort;
use crate::table::BodyIx;

/// With fewer awake bodies than this, threads have little to share.
const FEWEST_BODIES: usize = 1000;
/// The lists are sorted once this many times as many pairs have been found as there are.
const TURNOVER: usize = 3;
/// Within a block of this many neighbours, bodies stay in the order in which their data lies.
const BLOCK: usize = 2048;

/// When the lists are next sorted.
#[derive(Clone, Default)]
pub struct Order {
    /// How many pairs have been found since the last sort.
    pub found: usize,
    has_sorted: bool,
}

#[derive(Default)]
pub struct Scratch {
    bodies: Vec<(Vec2, BodyIx)>,
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Order {
    pub fn restore(&mut self, bodies: &mut Bodies, contacts: &mut [Contact], scratch: &mut Scratch) {
        let due = if self.has_sorted { TURNOVER * contacts.len() } else { 0 };
        // Where few bodies have a pair, passes over the bodies take most of the time, and those are quickest unsorted.
        if (FEWEST_BODIES..contacts.len()).contains(&bodies.awake.len())
            && self.found > due.max(FEWEST_BODIES)
        {
            (self.found, self.has_sorted) = (0, true);
            sort_bodies(bodies, &mut scratch.bodies);
            sort_contacts(contacts, bodies, scratch);
        }
    }
}

fn sort_bodies(bodies: &mut Bodies, list: &mut Vec<(Vec2, BodyIx)>) {
    list.clear();
    list.extend(bodies.awake.iter().map(|&body| (bodies.motions[body].pose.position, body)));
    bisect(list, &mut bodies.awake);
    for (&body, slot) in bodies.awake.iter().zip((1..).map(Slot)) {
        bodies.motions[body].slot = slot;
    }
    bodies.joints_changed = true;
}

/// A counting sort by slot, done in place.
fn sort_contacts(contacts: &mut [Contact], bodies: &Bodies, Scratch { starts, targets, .. }: &mut Scratch) {
    targets.clear();
    targets.extend(contacts.iter().map(|contact| {
        let [a, b] = contact.bodies.map(|body| bodies.motions[body].slot.0);
        // Shape `a` is the one that swings wider, and may have neighbours all over.
        if b == Slot::STILL.0 { a } else { b }
    }));
    starts.clear();
    starts.resize(bodies.awake.len() + 1, 0);
    targets.iter().for_each(|&slot| starts[slot as usize] += 1);
    starts.iter_mut().fold(0, |first, count| first + std::mem::replace(count, first));
    for target in targets.iter_mut() {
        let next = &mut starts[*target as usize];
        (*target, *next) = (*next, *next + 1);
    }
    for place in 0..contacts.len() {
        while targets[place] as usize != place {
            let target = targets[place] as usize;
            contacts.swap(place, target);
            targets.swap(place, target);
        }
    }
}

/// Halves the bodies across their longer side, again and again, and lists them in that order.
fn bisect(bodies: &mut [(Vec2, BodyIx)], order: &mut [BodyIx]) {
    if bodies.len() <= BLOCK {
        order.iter_mut().zip(bodies).for_each(|(entry, (_, body))| *entry = *body);
        return sort::indices(order);
    }
    let size = bodies.iter().fold(Aabb::EMPTY, |all, &(point, _)| all.union(&Aabb::at(point))).size();
    let along = |point: Vec2| if size.x >= size.y { point.x } else { point.y };
    let half = bodies.len() / 2;
    bodies.select_nth_unstable_by(half, |a, b| along(a.0).total_cmp(&along(b.0)).then(a.1.cmp(&b.1)));
    bisect(&mut bodies[..half], &mut order[..half]);
    bisect(&mut bodies[half..], &mut order[half..]);
}

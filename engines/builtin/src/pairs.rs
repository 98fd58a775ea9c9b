//! The life of a pair of shapes: found by the broad phase, updated by the narrow phase, and dropped.

use enginebay_api::Touch;
use rustc_hash::FxHashSet;

use crate::broad::Found;
use crate::contact::Contact;
use crate::sensor::Overlap;
use crate::shape::Shapes;
use crate::table::{BodyIx, ShapeIx};
use crate::{Builtin, narrow};

#[derive(Default)]
pub struct Pairs {
    /// The solid pairs with a body that is awake. Sleeping islands hold their own.
    pub contacts: Vec<Contact>,
    pub overlaps: Vec<Overlap>,
    pub ledger: Ledger,
    pub found: Found,
    /// Bodies that the step has pressed deep into something that does not move.
    pub squeezed: Vec<BodyIx>,
    /// Shapes whose pairs are about to be dropped and found afresh.
    pub outdated: Vec<ShapeIx>,
    candidates: Vec<[ShapeIx; 2]>,
    /// Sleepers that something awake has run into.
    roused: Vec<BodyIx>,
}

/// Which pairs exist, wherever they are kept, and what the host has yet to hear of them.
#[derive(Default)]
pub struct Ledger {
    known: FxHashSet<u64>,
    pub news: Vec<Touch>,
    pub host_listens: bool,
}

impl Ledger {
    fn key([a, b]: [ShapeIx; 2]) -> u64 {
        u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0)
    }

    /// Notes whether a pair touches, given what was noted before.
    #[inline]
    pub fn note(&mut self, pair: [ShapeIx; 2], noted: &mut bool, touching: bool, shapes: &Shapes) {
        if std::mem::replace(noted, touching) != touching && self.host_listens {
            let [a, b] = pair.map(|shape| shapes.details[shape].id);
            self.news.push(Touch { a, b, begins: touching.into() });
        }
    }

    pub fn forget(&mut self, pair: [ShapeIx; 2], mut touching: bool, shapes: &Shapes) {
        self.note(pair, &mut touching, false, shapes);
        self.known.remove(&Ledger::key(pair));
    }
}

impl Builtin {
    /// Fits the boxes of the awake bodies' shapes to where they may get in `horizon` seconds.
    pub(crate) fn cover_awake_bodies(&mut self, horizon: f32) {
        for place in 0..self.bodies.awake.len() {
            self.cover(self.bodies.awake[place], horizon);
        }
    }

    #[inline]
    pub(crate) fn cover(&mut self, body: BodyIx, horizon: f32) {
        let motion = &self.bodies.motions[body];
        let (travel, turn) = (motion.velocity * horizon, (motion.spin.abs() * horizon).min(1.0));
        for index in self.shapes.list(self.bodies.table[body].first_shape) {
            let convex = self.shapes.convex(index);
            let bounds = convex.bounds(&motion.pose).grown(convex.shape.skin + turn * convex.shape.swing);
            self.broad.cover(index, &bounds, travel, convex.shape.size);
        }
    }

    /// Makes a contact or an overlap of each new pair of neighbours that can meet.
    pub(crate) fn add_new_pairs(&mut self) {
        let mut candidates = std::mem::take(&mut self.pairs.candidates);
        self.broad.find_new_pairs(&mut candidates);
        for mut pair in candidates.drain(..) {
            // The narrow phase wants a circle second, and predicts best from the frame of what swings widest.
            let rank =
                |index: ShapeIx| (!self.shapes.table[index].is_circle(), self.shapes.table[index].swing);
            if rank(pair[0]) < rank(pair[1]) {
                pair.swap(0, 1);
            }
            let bodies = pair.map(|shape| self.shapes.table[shape].body);
            let [a, b] = pair.map(|shape| &self.shapes.details[shape]);
            let matters =
                a.sensor || b.sensor || bodies.iter().any(|&body| self.bodies.motions[body].is_awake());
            if !(matters && self.can_meet(pair) && self.pairs.ledger.known.insert(Ledger::key(pair))) {
                continue;
            }
            if a.sensor || b.sensor {
                self.pairs.overlaps.push(Overlap::new(pair));
            } else {
                self.pairs.contacts.push(Contact::new(pair, bodies, [&a.surface, &b.surface]));
            }
        }
        self.pairs.candidates = candidates;
    }

    pub(crate) fn can_meet(&self, pair: [ShapeIx; 2]) -> bool {
        let [a, b] = pair.map(|shape| &self.shapes.details[shape]);
        let [body_a, body_b] = pair.map(|shape| self.shapes.table[shape].body);
        body_a != body_b
            && a.surface.meets(&b.surface)
            && !(a.sensor && b.sensor)
            && (self.bodies.table[body_a].is_dynamic() || self.bodies.table[body_b].is_dynamic())
            && !self.joint_forbids(body_a, body_b)
    }

    /// Updates every contact. Sleepers that are run into wake, and their contacts are found and updated in turn.
    pub(crate) fn update_contacts(&mut self, horizon: f32) {
        let mut done = 0;
        while done < self.pairs.contacts.len() {
            self.update_contacts_from(done, horizon);
            done = self.pairs.contacts.len();
            while let Some(body) = self.pairs.roused.pop() {
                self.wake(body);
            }
            self.add_new_pairs();
        }
    }

    fn update_contacts_from(&mut self, mut place: usize, horizon: f32) {
        let Pairs { contacts, ledger, roused, .. } = &mut self.pairs;
        while let Some(contact) = contacts.get_mut(place) {
            let motions = contact.bodies.map(|body| &self.bodies.motions[body]);
            let [awake_a, awake_b] = motions.map(|motion| motion.is_awake());
            if awake_a | awake_b {
                narrow::update(
                    contact,
                    contact.shapes.map(|shape| self.shapes.convex(shape)),
                    motions,
                    horizon,
                );
                if contact.is_active() {
                    let still = contact.bodies[usize::from(awake_a)];
                    if !(awake_a & awake_b) && self.bodies.table[still].is_dynamic() {
                        roused.push(still);
                    }
                    place += 1;
                    continue;
                }
                if self.broad.fat(contact.shapes[0]).overlaps(self.broad.fat(contact.shapes[1])) {
                    ledger.note(contact.shapes, &mut contact.touching, false, &self.shapes);
                    place += 1;
                    continue;
                }
            }
            ledger.forget(contact.shapes, contact.touching, &self.shapes);
            contacts.swap_remove(place);
        }
    }

    /// Drops the pairs of the shapes that are marked as outdated.
    pub(crate) fn drop_outdated_pairs(&mut self) {
        let Pairs { contacts, overlaps, ledger, .. } = &mut self.pairs;
        let mut stays = |pair: [ShapeIx; 2], touching: bool| {
            let outdated = pair.iter().any(|&shape| self.shapes.details[shape].outdated);
            if outdated {
                ledger.forget(pair, touching, &self.shapes);
            }
            !outdated
        };
        contacts.retain(|contact| stays(contact.shapes, contact.touching));
        overlaps.retain(|overlap| stays(overlap.shapes, overlap.touching));
    }
}

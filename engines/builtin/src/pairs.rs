//! The life of a pair of shapes: found by the broad phase, updated by the narrow phase, and dropped.
//!
//! Threads look at every pair, and single out the few to which something has happened. Those are then dealt with
//! in order on one thread.

use crate::Builtin;
use crate::body::Bodies;
use crate::broad::Search;
use crate::contact::Contact;
use crate::crew::Trays;
use crate::ledger::Ledger;
use crate::narrow::{self, Picks, View};
use crate::sensor::Overlap;
use crate::shape::Shapes;
use crate::solver::{Color, Label, Palette};
use crate::table::{BodyIx, ShapeIx};

/// How many shapes look for neighbours on one thread at a time.
const SEEKER_CHUNK: usize = 128;

#[derive(Default)]
pub struct Pairs {
    /// The solid pairs with a body that is awake. Sleeping islands hold their own.
    pub contacts: Vec<Contact>,
    /// One for each contact, from the narrow phase until the solver has them.
    pub labels: Vec<Label>,
    /// An active contact keeps its colour, even in sleep. That keeps the order of solving, and so a pile quiet.
    pub palette: Palette,
    pub overlaps: Vec<Overlap>,
    pub ledger: Ledger,
    /// Bodies that the step has pressed deep into something that does not move.
    pub squeezed: Vec<BodyIx>,
    /// Shapes whose pairs are about to be dropped and found afresh.
    pub outdated: Vec<ShapeIx>,
    finds: Trays<Finds>,
    reviews: Trays<Review>,
    /// The places of the contacts that are to be taken out of the list.
    dropped: Vec<u32>,
    /// Sleepers that something awake has run into.
    roused: Vec<BodyIx>,
}

/// The new neighbours of some shapes.
#[derive(Default)]
struct Finds {
    contacts: Vec<[ShapeIx; 2]>,
    overlaps: Vec<[ShapeIx; 2]>,
}

/// What the narrow phase has made of a chunk of contacts.
#[derive(Default)]
struct Review {
    first: usize,
    labels: Vec<Label>,
    parted: Picks,
    /// Those that have become active or idle, lack a colour, or have a body that sleeps.
    changed: Picks,
}

impl Builtin {
    /// Makes a contact or an overlap of each new pair of neighbours that can meet.
    pub(crate) fn add_new_pairs(&mut self) {
        self.broad.refresh();
        if self.broad.seekers().is_empty() {
            return;
        }
        let (mut finds, mut crew) = (std::mem::take(&mut self.pairs.finds), self.crew.take());
        let seekers = self.broad.seekers();
        crew.ranges_into(seekers.len(), SEEKER_CHUNK, &mut finds, |range, finds| {
            let mut search = self.searches.take();
            self.seek(&seekers[range], &mut search, finds);
            self.searches.give_back(search);
        });
        self.crew = crew;
        self.broad.end_search();

        let Pairs { contacts, overlaps, ledger, .. } = &mut self.pairs;
        for finds in finds.iter_mut() {
            self.order.found += finds.contacts.len();
            finds.contacts.retain(|&pair| ledger.enter(pair));
            contacts
                .extend(finds.contacts.drain(..).map(|pair| Contact::new(pair, &self.shapes, &self.bodies)));
            overlaps.extend(finds.overlaps.drain(..).filter(|&pair| ledger.enter(pair)).map(Overlap::new));
        }
        self.pairs.finds = finds;
    }

    fn seek(&self, seekers: &[ShapeIx], search: &mut Search, Finds { contacts, overlaps }: &mut Finds) {
        // The narrow phase wants a circle second, and predicts best from the frame of what swings widest.
        let rank = |index: ShapeIx| (!self.shapes.table[index].is_circle(), self.shapes.table[index].swing);
        for [a, b] in self.broad.new_pairs(seekers, search).filter(|&pair| self.can_meet(pair)) {
            let pair = if rank(a) < rank(b) { [b, a] } else { [a, b] };
            if pair.iter().any(|&shape| self.shapes.details[shape].sensor) {
                overlaps.push(pair);
            } else if pair.iter().any(|&shape| self.bodies.motions[self.shapes.table[shape].body].is_awake())
            {
                contacts.push(pair);
            }
        }
    }

    #[inline]
    pub(crate) fn can_meet(&self, pair: [ShapeIx; 2]) -> bool {
        let [a, b] = pair.map(|shape| &self.shapes.details[shape]);
        let [body_a, body_b] = pair.map(|shape| self.shapes.table[shape].body);
        let bodies = [&self.bodies.table[body_a], &self.bodies.table[body_b]];
        body_a != body_b
            && a.surface.meets(&b.surface)
            && !(a.sensor && b.sensor)
            && (bodies[0].is_dynamic() | bodies[1].is_dynamic())
            && !(bodies.iter().all(|body| body.has_joints) && self.joint_forbids(body_a, body_b))
    }

    /// Updates every contact. Sleepers that are run into wake, and their contacts are found and updated in turn.
    pub(crate) fn update_contacts(&mut self, horizon: f32) {
        self.pairs.labels.clear();
        while self.pairs.labels.len() < self.pairs.contacts.len() {
            self.review_contacts(horizon);
            self.pairs.settle(&self.bodies, &self.shapes);
            while let Some(body) = self.pairs.roused.pop() {
                self.wake(body);
            }
            self.add_new_pairs();
        }
    }

    /// Runs the narrow phase on the contacts that have no label yet.
    fn review_contacts(&mut self, horizon: f32) {
        let (motions, level, done) = (&self.bodies.motions, self.level, self.pairs.labels.len());
        let view =
            View { shapes: &self.shapes, motions: motions.all(), fat_boxes: self.broad.fat_boxes(), horizon };
        let Pairs { contacts, reviews, .. } = &mut self.pairs;
        self.crew.chunks_into(&mut contacts[done..], narrow::CHUNK, reviews, |first, contacts, review| {
            review.first = done + first;
            narrow::update(level, &view, contacts, &mut review.parted);
            review.changed.clear();
            review.labels.clear();
            review.labels.extend(contacts.iter().enumerate().map(|(place, contact)| {
                let (tag, [awake_a, awake_b]) =
                    (contact.tag, contact.bodies.map(|body| motions[body].is_awake()));
                let has_sleeper = (tag.dynamic()[0] & !awake_a) | (tag.dynamic()[1] & !awake_b);
                let as_active = has_sleeper | (tag.color == Color::NONE) | (tag.color == Color::CROWDED);
                let as_idle = !(awake_a | awake_b) | (tag.color != Color::NONE);
                review
                    .changed
                    .push_if((contact.is_active() & as_active) | (!contact.is_active() & as_idle), place);
                Label::of(contact)
            }));
        });
    }

    /// Takes the solver's results for the contacts, and notes which now touch.
    pub(crate) fn unload_contacts(&mut self) {
        let Pairs { contacts, ledger, squeezed, .. } = &mut self.pairs;
        self.solver.unload_contacts(&mut self.crew, contacts, |contacts, outcomes| {
            for (places, touching) in [(&mut outcomes.begun, true), (&mut outcomes.ended, false)] {
                for place in places.drain(..) {
                    let contact = &mut contacts[place as usize];
                    contact.tag.set_touching(touching);
                    ledger.note(contact.shapes, touching, &self.shapes);
                }
            }
            for contact in outcomes.squeezed.drain(..).map(|place| &contacts[place as usize]) {
                let [a, b] = contact.bodies.map(|body| self.bodies.motions[body].is_awake());
                squeezed.extend((a != b).then_some(contact.bodies[usize::from(b)]));
            }
        });
    }

    /// Drops the pairs of the shapes that are marked as outdated.
    pub(crate) fn drop_outdated_pairs(&mut self) {
        let Pairs { contacts, overlaps, ledger, palette, .. } = &mut self.pairs;
        let is_outdated = |pair: [ShapeIx; 2]| pair.iter().any(|&shape| self.shapes.details[shape].outdated);
        for place in (0..contacts.len()).rev() {
            if is_outdated(contacts[place].shapes) {
                let contact = contacts.swap_remove(place);
                palette.give_back(contact.tag.color, contact.moved());
                ledger.forget(contact.shapes, contact.tag.is_touching(), &self.shapes);
            }
        }
        for overlap in overlaps.extract_if(.., |overlap| is_outdated(overlap.shapes)) {
            ledger.forget(overlap.shapes, overlap.touching, &self.shapes);
        }
    }
}

impl Pairs {
    /// Acts on the reviews: hands colours round, finds who must wake, and drops the pairs that are of no more use.
    fn settle(&mut self, bodies: &Bodies, shapes: &Shapes) {
        let Pairs { contacts, labels, palette, ledger, reviews, dropped, roused, .. } = self;
        let awake = |contact: &Contact| contact.bodies.map(|body| bodies.motions[body].is_awake());
        for review in reviews.iter_mut() {
            labels.extend(&review.labels);
            dropped.extend(review.parted.places(review.first).map(|place| place as u32));
            for place in review.changed.places(review.first) {
                let contact = &mut contacts[place];
                let is_unseen = awake(contact) == [false; 2];
                if is_unseen || !contact.is_active() {
                    palette
                        .give_back(std::mem::replace(&mut contact.tag.color, Color::NONE), contact.moved());
                    if contact.tag.is_touching() {
                        contact.tag.set_touching(false);
                        ledger.note(contact.shapes, false, shapes);
                    }
                    dropped.extend(is_unseen.then_some(place as u32));
                }
            }
        }
        for place in reviews.iter_mut().flat_map(|review| review.changed.places(review.first)) {
            let contact = &mut contacts[place];
            let [awake_a, awake_b] = awake(contact);
            if contact.is_active() && (awake_a || awake_b) {
                if contact.tag.color == Color::NONE || contact.tag.color == Color::CROWDED {
                    contact.tag.color = palette.take(contact.moved());
                    labels[place] = Label::of(contact);
                }
                let still = usize::from(awake_a);
                roused.extend(
                    (awake_a != awake_b && contact.tag.dynamic()[still]).then_some(contact.bodies[still]),
                );
            }
        }

        dropped.sort_unstable();
        dropped.dedup();
        for place in dropped.drain(..).rev() {
            labels.swap_remove(place as usize);
            ledger.forget(contacts.swap_remove(place as usize).shapes, false, shapes);
        }
    }
}

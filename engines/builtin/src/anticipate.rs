//! Contacts that a blow is about to make.
//!
//! The narrow phase leaves a pair idle if its bodies move together, as the boxes of a falling column do. When the
//! first is stopped, the others may close their gaps within the same step. Found one a step, their contacts would
//! come too late, and ever later up the column. So the travel that a blow takes from a body is passed on across each
//! gap that it can close. A heap that goes on churning has too many blows for that.

use enginebay_api::Vec2;
use rustc_hash::FxHashMap;

use crate::broad::Search;
use crate::contact::Contact;
use crate::narrow::{Leg, Sweep, ordered};
use crate::solver::Label;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// The most bodies that one blow is passed on to in a step.
const MAX_BODIES: usize = 64;
/// An island with more recent collisions than this is churning.
const MAX_COLLISIONS: f32 = 40.0;

/// Passing a blow on to a body costs as much as this many visits to a contact.
const EFFORT: f32 = 200.0;

#[derive(Default)]
pub struct Anticipation {
    /// Each struck body, and the metres of travel that the blow takes from it.
    blows: Vec<(BodyIx, f32)>,
    /// The same for the bodies that one blow has reached.
    reached: Vec<(BodyIx, f32)>,
    /// The pairs that the blows may close, with their travel.
    pairs: FxHashMap<[ShapeIx; 2], f32>,
    search: Search,
}

impl Anticipation {
    /// Takes a contact that has just become active, and the velocity of its body `b` as seen from `a`.
    #[inline]
    pub fn note(&mut self, contact: &Contact, velocity: Vec2, world: &World, horizon: f32) {
        let travel = -velocity.dot(contact.normal) * horizon - contact.gaps[0].min(contact.gaps[1]).max(0.0);
        let is_struck =
            |&body: &BodyIx| world.islands.is_undisturbed(body) && world.bodies.table[body].is_dynamic();
        if travel > contact.margins {
            self.blows.extend(contact.bodies.into_iter().filter(is_struck).map(|body| (body, travel)));
        }
    }

    /// Gives points to the idle contacts that the blows may close, and has them activated.
    pub fn pass_on(
        &mut self,
        world: &mut World,
        labels: &mut [Label],
        horizon: f32,
        activate: impl Fn(&mut World, usize) -> Label,
    ) {
        self.pairs.clear();
        while let Some((body, travel)) = self.blows.pop() {
            if world.islands.of(body, &world.bodies).is_some_and(|island| {
                island.history.collisions <= MAX_COLLISIONS || island.history.can_afford(0.0)
            }) {
                self.follow(body, travel, world, horizon);
                world.islands.spend(body, EFFORT * self.reached.len() as f32, &world.bodies);
            }
        }
        if self.pairs.is_empty() {
            return;
        }
        for (place, label) in labels.iter_mut().enumerate().filter(|(_, label)| **label == Label::NONE) {
            let contact = &mut world.pairs.contacts[place];
            if let Some(&travel) = self.pairs.get(&sorted(contact.shapes)) {
                let legs = contact.bodies.map(|body| Leg::of(&world.bodies, body, Vec2::ZERO, 0.0));
                Sweep { shapes: &world.shapes, pair: contact.shapes, legs }.fill(0.0, travel, contact);
                if contact.is_active() {
                    *label = activate(world, place);
                }
            }
        }
    }

    /// Breadth first, through the bodies that move with the struck one.
    fn follow(&mut self, first: BodyIx, travel: f32, world: &World, horizon: f32) {
        let (World { bodies, shapes, broad, islands, .. }, mut next) = (world, 0);
        self.reached.clear();
        self.reached.push((first, travel));
        while let Some(&(body, travel)) = self.reached.get(next).filter(|_| next < MAX_BODIES) {
            next += 1;
            self.search.clear();
            shapes.of(body).for_each(|shape| self.search.add(shape.0, *broad.fat(shape)));
            broad.search(&mut self.search);
            for pair in self.search.hits().map(|(own, other)| [ShapeIx(own), other]) {
                let (other, margins) =
                    (shapes.table[pair[1]].body, shapes.table[pair[0]].margin + shapes.table[pair[1]].margin);
                let moves_along = bodies.motions[other].is_awake()
                    && (bodies.motions[other].velocity - bodies.motions[body].velocity).length() * horizon
                        < margins;
                if !(moves_along && islands.is_undisturbed(other) && bodies.table[other].is_dynamic())
                    || self.reached[..next].iter().any(|&(known, _)| known == other)
                    || pair.iter().any(|&shape| shapes.details[shape].sensor)
                    || !world.filter().can_meet(pair)
                {
                    continue;
                }
                let pair = ordered(pair, shapes);
                let legs = pair.map(|shape| Leg::of(bodies, shapes.table[shape].body, Vec2::ZERO, 0.0));
                let gap = Sweep { shapes, pair, legs }.separation(0.0).1.max(0.0);
                if gap < travel {
                    self.pairs.extend((gap >= margins).then_some((sorted(pair), travel)));
                    if self.reached[next..].iter().all(|&(known, _)| known != other) {
                        self.reached.push((other, travel - gap));
                    }
                }
            }
        }
    }
}

#[inline]
fn sorted([a, b]: [ShapeIx; 2]) -> [ShapeIx; 2] {
    [a.min(b), a.max(b)]
}

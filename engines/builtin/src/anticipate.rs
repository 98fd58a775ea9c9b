//! Contacts that a blow is about to make.
//!
//! The narrow phase leaves a pair idle if its bodies move together, as the boxes of a falling column do. When the
//! first is stopped, the others may close their gaps within the same step. Found one a step, their contacts would
//! come too late, and ever later up the column. So the travel that a blow takes from a body is passed on across each
//! gap that it can close, and a contact that has not quite closed passes its blow on in the next step. A heap that goes on churning has too many blows for that.

use std::collections::VecDeque;

use enginebay_api::Vec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::broad::Search;
use crate::contact::{Contact, TOUCH_GAPS};
use crate::islands::Effort;
use crate::narrow::{Leg, Sweep, new_contact, ordered};
use crate::shape::Shapes;
use crate::simd::Real;
use crate::solver::Label;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// An island with more recent collisions than this is churning.
const MAX_COLLISIONS: f32 = 40.0;

/// Passing a blow on to a body costs as much as this many visits to a contact.
const EFFORT: Effort = Effort { spent: 200.0, earned: 0.0 };

/// Bodies and pairs: there is room for this many from the start, so that a rare small blow does not allocate.
pub const FIRST_ROOM: usize = 64;

/// Where two shapes are predicted to be when a blow brings them together.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// [Ordered](ordered).
    pub pair: [ShapeIx; 2],
    /// They are there at the end of these.
    pub legs: [Leg; 2],
    /// Metres: how far apart they may still be.
    pub reach: f32,
}

impl Meeting {
    /// The pair's contact as it will be, if it will have points.
    fn fill(&self, mut contact: Contact, shapes: &Shapes) -> Option<Contact> {
        let legs = if self.pair == contact.shapes { self.legs } else { [self.legs[1], self.legs[0]] };
        Sweep { shapes, pair: contact.shapes, legs }.fill(1.0, self.reach, &mut contact);
        contact.tag.set_expects_blow(true);
        contact.is_active().then_some(contact)
    }
}

pub struct Anticipation {
    /// Each struck body that has yet to pass its blow on, and the travel that the blow takes from it.
    blows: VecDeque<(BodyIx, Vec2)>,
    /// The most metres of that for each body that the blows have reached.
    reached: FxHashMap<BodyIx, f32>,
    /// The pairs that the blows may close.
    meetings: FxHashMap<[ShapeIx; 2], Meeting>,
    /// Those of [knock-ons](crate::knock_on), which the broad phase may not know.
    pub predicted: Vec<Meeting>,
}

impl Default for Anticipation {
    fn default() -> Self {
        Anticipation {
            blows: VecDeque::with_capacity(FIRST_ROOM),
            reached: FxHashMap::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher),
            meetings: FxHashMap::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher),
            predicted: Vec::with_capacity(FIRST_ROOM),
        }
    }
}

impl Anticipation {
    /// Takes a contact that has just become active or that expects a blow, and the velocity of its body `b` as seen
    /// from `a`. Returns whether a blow is to be expected in the next step.
    #[inline]
    pub fn note(&mut self, contact: &Contact, velocity: Vec2, world: &World, horizon: f32) -> bool {
        let closing = -velocity.dot(contact.normal) * horizon;
        if closing <= contact.margins {
            return false;
        }
        let travel = closing - contact.gap().at_least(0.0);
        let is_first = |body: BodyIx| contact.tag.expects_blow() || world.islands.is_undisturbed(body);
        let mut is_expected = false;
        for (body, sign) in contact.bodies.into_iter().zip([1.0, -1.0]) {
            if is_first(body) && world.bodies.table[body].is_dynamic() {
                if travel > contact.margins {
                    self.reach(body, contact.normal * (sign * travel), 0.0);
                }
                is_expected = travel <= contact.margins;
            }
        }
        is_expected && !contact.tag.expects_blow()
    }

    /// Lists a blow, unless the body has had one that is within `slack` metres of it.
    fn reach(&mut self, body: BodyIx, loss: Vec2, slack: f32) {
        let (known, travel) = (self.reached.entry(body).or_insert(f32::NEG_INFINITY), loss.length());
        if travel > *known + slack {
            *known = travel;
            self.blows.push_back((body, loss));
        }
    }

    /// Gives the contacts that the blows may close the points that they will then have, and has idle ones activated.
    pub fn pass_on(
        &mut self,
        world: &mut World,
        labels: &mut Vec<Label>,
        horizon: f32,
        search: &mut Search,
        activate: impl Fn(&mut World, usize) -> Label,
    ) {
        self.blows.retain(|&(body, _)| {
            world
                .islands
                .of(body, &world.bodies)
                .is_some_and(|it| it.history.collisions <= MAX_COLLISIONS || it.is_landing(0.0))
        });
        while let Some((body, loss)) = self.blows.pop_front() {
            self.follow(body, loss, world, horizon, search);
            world.islands.spend(body, EFFORT, &world.bodies);
        }
        self.reached.clear();
        let World { bodies, shapes, pairs, .. } = world;
        for &meeting in &self.predicted {
            if pairs.set.insert(meeting.pair) {
                pairs.contacts.push(new_contact(meeting.pair, shapes, bodies));
            }
            self.meetings.insert(sorted(meeting.pair), meeting);
        }
        if self.meetings.is_empty() {
            return;
        }
        labels.resize(pairs.contacts.len(), Label::NONE);
        for (place, label) in labels.iter_mut().enumerate() {
            let known = &mut world.pairs.contacts[place];
            if (*label == Label::NONE || known.gap() > TOUCH_GAPS[0])
                && let Some(meeting) = self.meetings.get(&sorted(known.shapes))
                && let Some(contact) = meeting.fill(*known, &world.shapes)
            {
                *known = contact;
                *label = if *label == Label::NONE { activate(world, place) } else { Label::of(&contact) };
            }
        }
        self.meetings.clear();
    }

    /// Passes a blow on to the neighbours that move with a body, and so will run into it.
    fn follow(&mut self, body: BodyIx, loss: Vec2, world: &World, horizon: f32, search: &mut Search) {
        let World { bodies, shapes, broad, islands, .. } = world;
        search.clear();
        shapes.of(body).for_each(|shape| search.add(shape.0, *broad.fat(shape)));
        broad.search(search);
        for pair in search.hits().map(|(own, other)| [ShapeIx(own), other]) {
            let (other, margins) =
                (shapes.table[pair[1]].body, shapes.table[pair[0]].margin + shapes.table[pair[1]].margin);
            let moves_along = bodies.motions[other].is_awake()
                && (bodies.motions[other].velocity - bodies.motions[body].velocity).length() * horizon
                    < margins;
            if !(moves_along && islands.is_undisturbed(other) && bodies.table[other].is_dynamic())
                || pair.iter().any(|&shape| shapes.details[shape].sensor || shapes.is_one_way(shape))
                || !world.filter().can_meet(pair)
            {
                continue;
            }
            let (own, pair) = (pair[0], ordered(pair, shapes));
            let legs = pair.map(|shape| Leg::of(bodies, shapes.table[shape].body, Vec2::ZERO, 0.0));
            let (normal, gap) = Sweep { shapes, pair, legs }.separation(0.0);
            let (closing, gap) = (if pair[0] == own { -normal } else { normal }.dot(loss), gap.at_least(0.0));
            // A gap that all but closes counts too, or a body could land on one of its two supports alone.
            if closing > margins.at_least(gap - margins) && gap > 0.9 * margins {
                self.meetings.insert(sorted(pair), Meeting { pair, legs, reach: loss.length() + margins });
            }
            if closing > gap.at_least(margins) {
                self.reach(other, loss * (1.0 - gap / closing), margins);
            }
        }
    }
}

#[inline]
pub fn sorted([a, b]: [ShapeIx; 2]) -> [ShapeIx; 2] {
    [a.min(b), a.max(b)]
}

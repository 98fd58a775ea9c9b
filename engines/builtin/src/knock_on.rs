//! Knock-on collisions: those of a body that a blow sends off its course, within the same step.
//!
//! The narrow phase looks along the path that a body has as the step begins. A ball that lay still and is then struck
//! can go several times its size before the step ends, and through the next ball. So each hard blow is played ahead
//! here, pair by pair in the order of time, with no gravity, springs, motors or limits. That moves nothing. It only finds the contacts
//! that the solvers will need.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use enginebay_api::Vec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::anticipate::{FIRST_ROOM, Meeting, sorted};
use crate::body::{Bodies, Body};
use crate::broad::{MovingBox, Search};
use crate::contact::Contact;
use crate::math::{Aabb, UNBOUNDED};
use crate::mobility::Mobility;
use crate::narrow::{Leg, Sweep, View, new_contact, ordered};
use crate::obstacles::{FAST_SHARE, bounds_along, time_of_meeting};
use crate::simd::Real;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// A body is followed through no more blows in one step.
const MAX_BLOWS: u8 = 8;
/// An island with more loops is a heap, whose bodies have no room to fly.
const MAX_LOOPS: u32 = 64;
/// A new course is compared with no more than so many of the newest. That keeps the cost linear.
const MAX_COMPARED: usize = 64;
/// Steps: how far a course is followed. One that all but arrives must not strike along the normal of far away.
const END: f32 = 1.0625;

/// How a body goes on from some time. Times are shares of the step, and rates are for a whole step.
#[derive(Clone, Copy, Default)]
struct Course {
    time: f32,
    /// What it has travelled and turned by then.
    done: (Vec2, f32),
    rate: (Vec2, f32),
    /// Of it and of all that push it along.
    inverse_mass: f32,
    blows: u8,
}

impl Course {
    fn done_at(&self, time: f32) -> (Vec2, f32) {
        (self.done.0 + self.rate.0 * (time - self.time), self.done.1 + self.rate.1 * (time - self.time))
    }

    /// Straight from where the body is now to where it is at a time.
    fn leg_to(&self, time: f32, bodies: &Bodies, body: BodyIx) -> Leg {
        let (travel, turn) = self.done_at(time);
        Leg::of(bodies, body, travel, turn)
    }

    /// From a time to the [`END`].
    fn leg_from(&self, time: f32, bodies: &Bodies, body: BodyIx) -> Leg {
        let (position, rotation) = self.leg_to(time, bodies, body).at(1.0);
        Leg { position, rotation, travel: self.rate.0 * (END - time), turn: self.rate.1 * (END - time) }
    }
}

/// Two shapes that will meet, unless the course of either changes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Collision {
    /// The bits of the time, which sort as it does.
    time: u32,
    pair: [ShapeIx; 2],
    /// How many each body has taken before it.
    blows: [u8; 2],
}

impl Collision {
    /// That of an active contact, if it may send a body far off its course.
    #[inline]
    pub fn of(contact: &Contact, &View { bodies, shapes, horizon, .. }: &View) -> Option<Collision> {
        let (ends, closing) =
            (contact.bodies.map(|body| &bodies.table[body]), contact.approach(bodies) * horizon);
        let gap = contact.gaps[0].at_most(contact.gaps[1]).at_least(0.0);
        let restitution = if shapes.may_bounce { contact.restitution(shapes) } else { 0.0 };
        let push = (1.0 + restitution) * closing / (ends[0].inverse_mass + ends[1].inverse_mass);
        let time = (gap / closing).to_bits();
        (closing > gap && ends.iter().any(|body| is_far(body, push * body.inverse_mass)))
            .then_some(Collision { time, pair: contact.shapes, blows: [0; 2] })
    }
}

/// Whether a body that strays so many metres needs other contacts.
#[inline]
fn is_far(body: &Body, stray: f32) -> bool {
    stray > FAST_SHARE * body.thickness
}

pub struct KnockOns {
    collisions: BinaryHeap<Reverse<Collision>>,
    /// Of the bodies that have left theirs.
    courses: FxHashMap<BodyIx, Course>,
    /// A pair has one contact, which is that of its first collision.
    met: FxHashSet<[ShapeIx; 2]>,
    /// Where their shapes now go, which the broad phase does not know.
    paths: Vec<(Aabb, ShapeIx)>,
}

impl Default for KnockOns {
    fn default() -> Self {
        KnockOns {
            collisions: BinaryHeap::with_capacity(FIRST_ROOM),
            courses: FxHashMap::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher),
            met: FxHashSet::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher),
            paths: Vec::with_capacity(FIRST_ROOM),
        }
    }
}

impl KnockOns {
    /// Plays some collisions ahead, and lists all those that follow from them.
    pub fn play(
        &mut self,
        first: impl Iterator<Item = Collision>,
        world: &mut World,
        horizon: f32,
        search: &mut Search,
        foreseen: &mut Vec<Meeting>,
    ) {
        self.courses.clear();
        self.met.clear();
        self.paths.clear();
        self.collisions.extend(first.map(Reverse));
        while let Some(Reverse(Collision { time, pair, blows })) = self.collisions.pop() {
            let ends = pair.map(|shape| world.shapes.table[shape].body);
            let is_free = ends.map(|body| {
                world.bodies.table[body].is_dynamic()
                    && Mobility::is_known(body, world)
                    && world.islands.of(body, &world.bodies).is_none_or(|island| island.loops() <= MAX_LOOPS)
            });
            let World { bodies, shapes, .. } = &*world;
            let (time, courses) = (f32::from_bits(time), ends.map(|body| self.course(body, bodies, horizon)));
            if courses.map(|course| course.blows) != blows || (blows == [0; 2] && is_free == [false; 2]) {
                continue;
            }
            let legs = [0, 1].map(|end| courses[end].leg_to(time, bodies, ends[end]));
            let mut contact = new_contact(pair, shapes, bodies);
            Sweep { shapes, pair, legs }.fill(1.0, contact.margins, &mut contact);
            if self.met.insert(sorted(pair)) && blows != [0; 2] && !contact.tag.is_one_way() {
                foreseen.push(Meeting { pair, legs, reach: contact.margins });
            }
            let sent = after_blow(&contact, courses, time, world, horizon);
            let sent = [0, 1].map(|end| sent[end].filter(|_| is_free[end]).map(|course| (ends[end], course)));
            self.courses.extend(sent.into_iter().flatten());
            sent.into_iter().flatten().for_each(|(body, _)| self.look_ahead(body, world, horizon, search));
        }
    }

    fn course(&self, body: BodyIx, bodies: &Bodies, horizon: f32) -> Course {
        let motion = &bodies.motions[body];
        let seconds = if motion.is_awake() { horizon } else { 0.0 };
        let (rate, inverse_mass) =
            ((motion.velocity * seconds, motion.spin * seconds), bodies.table[body].inverse_mass);
        let first = Course { rate, inverse_mass, ..Course::default() };
        self.courses.get(&body).copied().unwrap_or(first)
    }

    /// Lists the collisions on the course that a body has just taken.
    fn look_ahead(&mut self, body: BodyIx, world: &World, horizon: f32, search: &mut Search) {
        let World { bodies, shapes, broad, .. } = world;
        let (own, mut paths) = (self.course(body, bodies, horizon), std::mem::take(&mut self.paths));
        let leg = own.leg_from(own.time, bodies, body);
        let mut test = |shape: ShapeIx, obstacle: ShapeIx| {
            let owner = shapes.table[obstacle].body;
            let other = self.course(owner, bodies, horizon);
            let offset = Vec2::from(bodies.position(owner) - leg.position) + other.done_at(own.time).0;
            let reach = bodies.table[body].reach + bodies.table[owner].reach;
            if stays_beyond(reach, offset, other.rate.0 * (END - own.time) - leg.travel)
                || shapes.details[obstacle].sensor
                || !world.filter().can_meet([shape, obstacle])
            {
                return;
            }
            let moving = (obstacle, other.leg_from(own.time, bodies, owner));
            if let Some(share) = time_of_meeting(world, (shape, leg), moving) {
                let (time, pair) = (own.time + share * (END - own.time), ordered([shape, obstacle], shapes));
                let blows = pair.map(|it| if it == shape { own.blows } else { other.blows });
                self.collisions.push(Reverse(Collision { time: time.to_bits(), pair, blows }));
            }
        };
        // The broad phase's boxes move through the whole step, so this one is traced back to its start.
        let at = |time: f32| {
            Aabb::at(bodies.motions[body].pose.position + own.done_at(time).0).grown(bodies.table[body].reach)
        };
        let moving = MovingBox { start: at(0.0), end: at(1.0) };
        search.clear();
        for shape in shapes.of(body).filter(|&shape| !shapes.details[shape].sensor) {
            let bounds = bounds_along(shapes, shape, &leg);
            search.add(shape.0, bounds);
            broad.search_fast(&moving, |obstacle| test(shape, obstacle));
            let newest = &paths[paths.len().saturating_sub(MAX_COMPARED)..];
            newest
                .iter()
                .filter(|(path, _)| path.overlaps(&bounds))
                .for_each(|&(_, other)| test(shape, other));
            paths.push((bounds, shape));
        }
        broad.search(search);
        search.hits().for_each(|(shape, obstacle)| test(ShapeIx(shape), obstacle));
        self.paths = paths;
    }
}

/// Whether a point that travels straight from an offset keeps some distance from the origin.
#[inline]
fn stays_beyond(distance: f32, offset: Vec2, travel: Vec2) -> bool {
    let nearest =
        (-offset.dot(travel) * travel.length_squared().inverse_or_zero()).at_least(0.0).at_most(1.0);
    (offset + travel * nearest).length_squared() > distance * distance
}

/// The new course of each body that the blow at a contact sends far from its last.
fn after_blow(
    contact: &Contact,
    courses: [Course; 2],
    time: f32,
    world: &World,
    horizon: f32,
) -> [Option<Course>; 2] {
    let (ends, [a, b]) = (contact.bodies.map(|body| &world.bodies.table[body]), courses);
    let arms = [0, 1].map(|end| 0.5 * (contact.arms[0][end] + contact.arms[1][end]));
    let closing_along = |axis: Vec2, arms: [f32; 2], [a, b]: [(Vec2, f32); 2]| {
        (a.0 - b.0).dot(axis) + arms[0] * a.1 - arms[1] * b.1
    };
    let (closing, inverse_masses) =
        (closing_along(contact.normal, arms, [a.rate, b.rate]), a.inverse_mass + b.inverse_mass);
    if !(contact.is_active() && closing > 0.0 && inverse_masses > 0.0) {
        return [None; 2];
    }
    let mobilities = [0, 1].map(|end| Mobility::of(contact.bodies[end], courses[end].inverse_mass, world));
    // The impulse along an axis that ends some closing, as far as a bound allows, and the rates after it.
    let stop = |rates: [(Vec2, f32); 2], axis: Vec2, arms: [f32; 2], closing: f32, most: f32| {
        let answers = [mobilities[0].answer(-axis, -arms[0]), mobilities[1].answer(axis, arms[1])];
        let impulse = (closing * (-closing_along(axis, arms, answers)).inverse_or_zero()).within(most);
        (
            impulse,
            [0, 1].map(|end| {
                (rates[end].0 + answers[end].0 * impulse, rates[end].1 + answers[end].1 * impulse)
            }),
        )
    };
    let may_bounce = world.shapes.may_bounce && closing > world.settings.bounce_threshold * horizon;
    let restitution = if may_bounce { contact.restitution(&world.shapes) } else { 0.0 };
    let (impulse, rates) =
        stop([a.rate, b.rate], contact.normal, arms, (1.0 + restitution) * closing, UNBOUNDED);
    let (tangent, arms) = (contact.normal.perp(), contact.tangent_arms);
    let (_, rates) =
        stop(rates, tangent, arms, closing_along(tangent, arms, rates), contact.friction * impulse);
    [0, 1].map(|end| {
        let (Course { rate: (travel, _), inverse_mass, blows, .. }, rate) = (courses[end], rates[end]);
        let is_pushed = restitution == 0.0 && rate.0.length_squared() > travel.length_squared();
        (blows < MAX_BLOWS && is_far(ends[end], impulse * inverse_mass * (1.0 - time))).then(|| Course {
            time,
            done: courses[end].done_at(time),
            rate,
            inverse_mass: if is_pushed {
                a.inverse_mass * b.inverse_mass / inverse_masses
            } else {
                inverse_mass
            },
            blows: blows + 1,
        })
    })
}

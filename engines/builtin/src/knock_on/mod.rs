//! Knock-on collisions: those of a body that a blow sends off its course, within the same step.
//!
//! The narrow phase looks along the path that a body has as the step begins. A ball that lay still and is then struck
//! can go several times its size before the step ends, and through the next ball. So each hard blow is played ahead
//! here, pair by pair in the order of time, with no gravity, springs, motors or limits. That moves nothing. It only finds the contacts
//! that the solvers will need.

mod blow;
mod course;
mod mobility;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use enginebay_api::Vec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use course::{Courses, END};
use mobility::{Mobility, NEAREST};

use crate::anticipate::{FIRST_ROOM, Meeting, sorted};
use crate::broad::{MovingBox, Search};
use crate::contact::Contact;
use crate::math::Aabb;
use crate::narrow::{Sweep, View, new_contact, ordered};
use crate::obstacles::{FAST_SHARE, bounds_along, time_of_meeting};
use crate::seams::is_hidden_at;
use crate::simd::Real;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// A body in a heap is followed if it strays by this share of its thickness. With less, its middle stays out of what it meets.
const HEAP_SHARE: f32 = 1.0;
/// Blows that go far through mechanisms may take in this many bodies in a step for each one that there is.
const VISITS: usize = 32;
/// A new course is compared with no more than so many of the newest. That keeps the cost linear.
const MAX_COMPARED: usize = 64;

/// Two shapes that will meet, unless the course of either changes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Collision {
    /// The bits of the time, which sort as it does.
    time: u32,
    pair: [ShapeIx; 2],
    /// How many each body has taken before it.
    blows: [u8; 2],
    /// Whether it is played even in a heap.
    is_hard: bool,
}

impl Collision {
    /// That of an active contact, if it may send a body far off its course.
    #[inline]
    pub fn of(contact: &Contact, &View { bodies, shapes, horizon, .. }: &View) -> Option<Collision> {
        let (ends, closing) =
            (contact.bodies.map(|body| &bodies.table[body]), contact.approach(bodies) * horizon);
        let gap = contact.gap().at_least(0.0);
        let restitution = if shapes.may_bounce { contact.restitution(shapes) } else { 0.0 };
        let push = (1.0 + restitution) * closing / (ends[0].inverse_mass + ends[1].inverse_mass);
        let strays = |share: f32| ends.iter().any(|body| push * body.inverse_mass > share * body.thickness);
        (closing > gap && strays(FAST_SHARE)).then(|| Collision {
            time: (gap / closing).to_bits(),
            pair: contact.shapes,
            blows: [0; 2],
            is_hard: strays(HEAP_SHARE),
        })
    }
}

pub struct KnockOns {
    collisions: BinaryHeap<Reverse<Collision>>,
    courses: Courses,
    mobility: Mobility,
    /// How many more bodies the blows may take in, beyond the nearest of each. That keeps the cost linear.
    allowance: usize,
    /// The bodies that the last blow has given new courses.
    sent: Vec<BodyIx>,
    /// A pair has one contact, which is that of its first collision.
    met: FxHashSet<[ShapeIx; 2]>,
    /// Where their shapes now go, which the broad phase does not know.
    paths: Vec<(Aabb, ShapeIx)>,
}

impl Default for KnockOns {
    fn default() -> Self {
        KnockOns {
            collisions: BinaryHeap::with_capacity(FIRST_ROOM),
            courses: Courses(FxHashMap::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher)),
            mobility: Mobility::default(),
            allowance: 0,
            sent: Vec::with_capacity(NEAREST),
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
        predicted: &mut Vec<Meeting>,
    ) {
        self.courses.0.clear();
        self.allowance = VISITS * world.bodies.table.all().len();
        self.met.clear();
        self.paths.clear();
        let is_played = |&Collision { pair, is_hard, .. }: &Collision| {
            let ends = pair.map(|shape| world.shapes.table[shape].body);
            is_hard
                || ends.into_iter().any(|body| {
                    world.bodies.table[body].is_dynamic() && !world.islands.is_in_heap(body, &world.bodies)
                })
        };
        self.collisions.extend(first.filter(is_played).map(Reverse));
        let mut last = None;
        while let Some(Reverse(collision @ Collision { time, pair, blows, .. })) = self.collisions.pop() {
            let (World { bodies, shapes, .. }, time) = (&*world, f32::from_bits(time));
            let ends = pair.map(|shape| shapes.table[shape].body);
            let courses = ends.map(|body| self.courses.of(body, bodies, horizon));
            // Several searches may have found the same one.
            if courses.map(|course| course.blows) != blows || last.replace(collision) == Some(collision) {
                continue;
            }
            let legs = [0, 1].map(|end| courses[end].leg_to(time, bodies, ends[end]));
            let mut contact = new_contact(pair, shapes, bodies);
            let gap = Sweep { shapes, pair, legs }.fill(1.0, contact.margins, &mut contact);
            if is_hidden_at(&contact, legs.map(|leg| leg.held_at(1.0)), world, search) {
                continue;
            }
            if self.met.insert(sorted(pair)) && blows != [0; 2] && !contact.tag.is_one_way() {
                predicted.push(Meeting { pair, legs, reach: contact.margins });
            }
            self.strike(&contact, time, (-gap).positive_part(), world, horizon);
            while let Some(body) = self.sent.pop() {
                self.look_ahead(body, world, horizon, search);
            }
        }
    }

    /// Lists the collisions on the course that a body has just taken.
    fn look_ahead(&mut self, body: BodyIx, world: &World, horizon: f32, search: &mut Search) {
        let World { bodies, shapes, broad, .. } = world;
        let (own, mut paths) = (self.courses.of(body, bodies, horizon), std::mem::take(&mut self.paths));
        let leg = own.leg_from(own.time, bodies, body);
        let mut test = |shape: ShapeIx, obstacle: ShapeIx| {
            let owner = shapes.table[obstacle].body;
            let other = self.courses.of(owner, bodies, horizon);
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
                self.collisions.push(Reverse(Collision { time: time.to_bits(), pair, blows, is_hard: true }));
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

//! Contacts that another hides, at the seams of a floor that is made of tiles.
//!
//! Each contact is predicted as if it were the only one. A body that is about to land on one tile would, without that
//! tile, go on into the corner of the next, and that contact's slanted normal would kick it aside. So a contact is
//! dropped if its wall lies behind the plane of another contact of the same shape, and either:
//!
//! - both are on the same round end of the shape, which the other holds above that plane for the whole step; or
//! - the two walls are flush, and it lies where they meet; or
//! - they are flush, and the shape has yet to reach that wall and is wholly in front of the plane; or
//! - it has yet to reach that wall, at a place that a third wall covers.
//!
//! A contact of another shape of the same body hides it only in the third case, and only if that shape is no farther from the plane.
//!
//! `buried.rs` has the cases where the wall that hides it has no contact yet, and those in a hollow or on a ridge.

mod buried;
mod plane;

use enginebay_api::Vec2;

pub use buried::is_hidden_at;
pub use plane::Plane;
use plane::support;

use crate::broad::Search;
use crate::contact::Contact;
use crate::narrow::{Leg, distance_to};
use crate::simd::Real;
use crate::sort;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// Metres a second: a contact that closes more slowly gives no kick to speak of.
const LEAST_APPROACH: f32 = 0.1;
/// How far a wall may stand out of a plane and count as in it, as a share of the two margins.
const FLUSH: f32 = 0.02;
/// No more of a body's landings are asked whether they hide its others. That keeps the cost linear.
const MAX_HIDERS: u8 = 128;

#[derive(Default)]
pub struct Seams {
    /// The landings that may strike, each as its [key](Landing::key) and then its contact's place in the world's list.
    striking: Vec<[u32; 2]>,
    /// Beside the first of those with each key: how many landings they have been compared with.
    hiders: Vec<u8>,
    hidden: Vec<u32>,
    changed: Vec<u32>,
}

/// A contact, seen as a shape that meets a wall. A piece of a compound is a wall too, so a contact can be two of these.
#[derive(Clone, Copy)]
struct Landing<'a> {
    contact: &'a Contact,
    /// Which of its shapes is the wall.
    end: usize,
}

impl Seams {
    /// Of the active contacts that have ground, levels those at buried corners and makes those idle that are
    /// hidden. Lists both kinds, in order.
    pub fn smooth(&mut self, world: &mut World, places: &mut Vec<usize>, search: &mut Search) -> &[u32] {
        places.retain(|&place| {
            if is_in_debris(place, world) {
                world.pairs.contacts[place].tag.ignore_seams();
            }
            world.pairs.contacts[place].tag.has_ground()
        });
        self.striking.clear();
        self.changed.clear();
        for &place in places.iter() {
            let contact = &world.pairs.contacts[place];
            // One that has yet to touch may begin to close within the step, as after a bounce.
            if contact.tag.is_touching() && contact.approach(&world.bodies) <= LEAST_APPROACH {
                continue;
            }
            let landings = || Landing::all(contact, world);
            let levelled = landings().find_map(|it| it.levelled(world, search));
            if levelled.is_none_or(|it| it.is_active()) {
                self.striking.extend(landings().map(|it| [it.key(world), place as u32]));
            }
            if let Some(contact) = levelled {
                world.pairs.contacts[place] = contact;
                self.changed.push(place as u32);
            } else if landings().any(|it| it.nears_covered_corner(world, search)) {
                self.hidden.push(place as u32);
            }
        }
        places.retain(|&place| world.pairs.contacts[place].is_active());
        self.find_hidden(world, places, search);
        self.hidden.iter().for_each(|&place| world.pairs.contacts[place as usize].clear_points());
        self.changed.append(&mut self.hidden);
        sort::indices(&mut self.changed);
        &self.changed
    }

    fn find_hidden(&mut self, world: &World, places: &[usize], search: &mut Search) {
        let contacts = &world.pairs.contacts;
        sort::pairs(&mut self.striking);
        self.hiders.clear();
        self.hiders.resize(self.striking.len(), 0);
        let landings = |&place: &usize| Landing::all(&contacts[place], world).map(move |it| (place, it));
        for (place, first) in places.iter().filter(|_| !self.striking.is_empty()).flat_map(landings) {
            let key = first.key(world);
            let start = self.striking.partition_point(|it| it[0] < key);
            let is_listed = self.striking.get(start).is_some_and(|it| it[0] == key);
            if !is_listed || self.hiders[start] == MAX_HIDERS {
                continue;
            }
            self.hiders[start] += 1;
            for &[_, other] in self.striking[start..].iter().take_while(|it| it[0] == key) {
                let is_of_same_body = |it: &Landing| it.body() == first.body();
                let Some(second) = Landing::all(&contacts[other as usize], world).find(is_of_same_body)
                else {
                    continue;
                };
                // Over a ridge each hides the other, and the nearer stays.
                let is_farther = (second.gap(), other as usize) > (first.gap(), place);
                if first.hides(second, world, search) && (is_farther || !second.hides(first, world, search)) {
                    self.hidden.push(other);
                }
            }
        }
    }
}

/// Whether a contact is between two bodies that tumble in a heap. They catch on true corners all the time, and are too many to look at.
#[inline]
fn is_in_debris(place: usize, World { bodies, pairs, islands, .. }: &mut World) -> bool {
    let Contact { tag, bodies: ends, .. } = pairs.contacts[place];
    tag.dynamic() == [true; 2]
        && ends.iter().all(|&body| bodies.motions[body].is_awake() && islands.has_tumbled(body))
        && ends.iter().any(|&body| islands.is_in_heap(body, bodies))
}

impl<'a> Landing<'a> {
    #[inline]
    fn all(contact: &'a Contact, world: &'a World) -> impl Iterator<Item = Self> {
        let has_seams =
            |&end: &usize| !contact.tag.dynamic()[end] || world.shapes.is_compound(contact.bodies[end]);
        (0..2).filter(has_seams).map(move |end| Landing { contact, end })
    }

    #[inline]
    fn shape(self) -> ShapeIx {
        self.contact.shapes[1 - self.end]
    }

    /// That of its shape.
    #[inline]
    fn body(self) -> BodyIx {
        self.contact.bodies[1 - self.end]
    }

    /// A hash that is the same for all landings of one body on walls that move together.
    #[inline]
    fn key(self, world: &World) -> u32 {
        let wall = self.contact.bodies[self.end];
        let mover = if world.bodies.motions[wall].is_awake() { wall } else { BodyIx::WORLD };
        self.body().0 ^ mover.0.reverse_bits()
    }

    fn wall(self) -> ShapeIx {
        self.contact.shapes[self.end]
    }

    /// Away from the wall.
    fn normal(self) -> Vec2 {
        if self.end == 0 { self.contact.normal } else { -self.contact.normal }
    }

    fn plane(self) -> Plane {
        Plane { wall: self.wall(), normal: self.normal() }
    }

    fn gap(self) -> f32 {
        self.contact.gap()
    }

    /// How far a wall is from the end of a lever on its own wall's body.
    fn distance(self, lever: Vec2, wall: ShapeIx, World { bodies, shapes, .. }: &World) -> f32 {
        let body = shapes.table[wall].body;
        let offset = Vec2::from(bodies.position(self.contact.bodies[self.end]) - bodies.position(body));
        distance_to(shapes, wall)(bodies.motions[body].pose.rotation.undo(offset + lever)).1
    }

    fn hides(self, other: Landing, world: &World, search: &mut Search) -> bool {
        let (plane, margins) = (self.plane(), other.contact.margins);
        if plane.is_parallel(other.plane()) {
            return false;
        }
        let is_of_same_shape = self.shape() == other.shape();
        let is_on_same_end = || {
            let [own, others] = [self, other].map(|it| support(self.shape(), -it.normal(), world).0);
            world.shapes.table[self.shape()].radius > 0.0 && other.gap() > 0.0 && own == others
        };
        let is_at_seam = || {
            let distance =
                |point: usize| other.distance(other.contact.lever(point, other.end), self.wall(), world);
            (0..2).any(|point| distance(point) < margins + 0.5 * other.gap().at_least(0.0))
        };
        let is_ahead = || {
            let pose = Leg::of(&world.bodies, self.body(), Vec2::ZERO, 0.0);
            let least_gap = if is_of_same_shape {
                self.gap().at_most(0.0)
            } else {
                plane.gap_to(self.shape(), &pose, world)
            };
            other.gap() > 0.0 && plane.gap_to(other.shape(), &pose, world) > least_gap - FLUSH * margins
        };
        plane.height_of(other.wall(), world).is_some_and(|height| {
            let is_flush = height >= -FLUSH * margins;
            let mut is_hidden_from_shape = || {
                is_on_same_end()
                    || (is_flush && is_at_seam())
                    || (other.gap() > 0.0 && other.is_covered(world, search))
            };
            height <= FLUSH * margins
                && ((is_flush && is_ahead()) || (is_of_same_shape && is_hidden_from_shape()))
        })
    }
}

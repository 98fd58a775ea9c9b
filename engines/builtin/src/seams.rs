//! Contacts that another hides, at the seams of a floor that is made of tiles.
//!
//! Each contact is predicted as if it were the only one. A body that is about to land on one tile would, without that
//! tile, go on into the corner of the next, and that contact's slanted normal would kick it aside. So a contact is
//! dropped if its wall lies behind the plane of another contact of the same shape, and either:
//!
//! - both are on the same round end of the shape, which the other holds above that plane for the whole step; or
//! - the two walls are flush, and it lies where they meet.

use enginebay_api::Vec2;

use crate::contact::Contact;
use crate::narrow::distance_to;
use crate::simd::Real;
use crate::sort;
use crate::table::ShapeIx;
use crate::world::World;

/// Metres a second: a contact that closes more slowly gives no kick to speak of.
const LEAST_APPROACH: f32 = 0.1;
/// How far a wall may stand out of a plane and count as in it, as a share of the two margins.
const FLUSH: f32 = 0.02;
/// The cosine of the angle within which two normals are the same.
const PARALLEL: f32 = 0.999_999;

#[derive(Default)]
pub struct Seams {
    /// The contacts that are closing, by their places in the world's list, each after its dynamic shape.
    closing: Vec<[u32; 2]>,
    hidden: Vec<u32>,
}

/// A contact between a dynamic shape and a wall.
#[derive(Clone, Copy)]
struct Landing<'a> {
    contact: &'a Contact,
    /// Which of its shapes is the wall.
    end: usize,
}

impl Seams {
    /// Of the active contacts that have one dynamic body, lists those that are hidden, in order.
    pub fn find_hidden(&mut self, world: &World, places: &[usize]) -> &[u32] {
        let landing = |place: usize| Landing::of(&world.pairs.contacts[place]);
        self.closing.clear();
        self.hidden.clear();
        let closing = places.iter().filter(|&&place| landing(place).is_closing(world));
        self.closing.extend(closing.map(|&place| [landing(place).shape().0, place as u32]));
        sort::pairs(&mut self.closing);
        for &place in places.iter().filter(|_| !self.closing.is_empty()) {
            let first = landing(place);
            let rest = &self.closing[self.closing.partition_point(|it| it[0] < first.shape().0)..];
            for &[_, other] in rest.iter().take_while(|it| it[0] == first.shape().0) {
                // Over a ridge each hides the other, and the nearer stays.
                let second = landing(other as usize);
                let is_farther = (second.gap(), other as usize) > (first.gap(), place);
                if first.hides(second, world) && (is_farther || !second.hides(first, world)) {
                    self.hidden.push(other);
                }
            }
        }
        sort::indices(&mut self.hidden);
        &self.hidden
    }
}

impl<'a> Landing<'a> {
    #[inline]
    fn of(contact: &'a Contact) -> Self {
        Landing { contact, end: usize::from(contact.tag.dynamic()[0]) }
    }

    #[inline]
    fn shape(self) -> ShapeIx {
        self.contact.shapes[1 - self.end]
    }

    fn wall(self) -> ShapeIx {
        self.contact.shapes[self.end]
    }

    /// Away from the wall.
    fn normal(self) -> Vec2 {
        if self.end == 0 { self.contact.normal } else { -self.contact.normal }
    }

    fn gap(self) -> f32 {
        self.contact.gaps[0].at_most(self.contact.gaps[1])
    }

    #[inline]
    fn is_closing(self, world: &World) -> bool {
        self.contact.approach(&world.bodies) > LEAST_APPROACH
    }

    fn hides(self, other: Landing, World { bodies, shapes, .. }: &World) -> bool {
        let [near, far] = [self, other].map(|it| it.contact.bodies[it.end]);
        let move_together = near == far || [near, far].iter().all(|&body| !bodies.motions[body].is_awake());
        if self.normal().dot(other.normal()) >= PARALLEL || !move_together {
            return false;
        }
        // The vertex of a shape that lies farthest along a direction, and how far that is from its body's centre.
        let support = |shape: ShapeIx, direction: Vec2| {
            let direction = bodies.motions[shapes.table[shape].body].pose.rotation.undo(direction);
            let each =
                shapes.hulls.of(shape).corners().iter().map(|it| (it.vertex, it.vertex.dot(direction)));
            let (vertex, reach) = each.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            (vertex, reach + shapes.table[shape].radius)
        };
        let (offset, margins) =
            (Vec2::from(bodies.position(far) - bodies.position(near)), other.contact.margins);
        let height = offset.dot(self.normal()) + support(other.wall(), self.normal()).1
            - support(self.wall(), self.normal()).1;
        let is_on_same_end = || {
            let [own, others] = [self, other].map(|it| support(self.shape(), -it.normal()).0);
            shapes.table[self.shape()].radius > 0.0 && other.gap() > 0.0 && own == others
        };
        let is_at_seam = || {
            let (distance, turn) = (distance_to(shapes, self.wall()), bodies.motions[near].pose.rotation);
            let points = [0, 1].map(|point| turn.undo(offset + other.contact.lever(point, other.end)));
            height >= -FLUSH * margins
                && points.iter().any(|&point| distance(point).1 < margins + 0.5 * other.gap().at_least(0.0))
        };
        height <= FLUSH * margins && (is_on_same_end() || is_at_seam())
    }
}

//! Shapes. Each is a convex core of one to eight vertices, grown by a radius.

use bytemuck::{Pod, Zeroable};
use enginebay_api::{Geometry, MAX_VERTICES, ShapeDef, ShapeId, Surface, Vec2};

use crate::lanes::{Field, field};
use crate::math::{Aabb, Pose};
use crate::table::{BodyIx, ShapeIx, Table};

/// Metres: two shapes are handed to the solver once their skins meet, so that it can stop them short of overlap.
const SKIN: f32 = 0.01;
/// A small shape's skin is at most this share of its size, lest a heap of grains touch everything near it.
const SKIN_SHARE: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// The mean of the vertices, in the body's frame.
    pub center: Vec2,
    pub radius: f32,
    pub skin: f32,
    /// No vertex is farther than this from the body's centre: turning moves the surface by at most this a radian.
    pub swing: f32,
    /// The radius of a circle about `center` that holds the shape.
    pub size: f32,
    pub body: BodyIx,
    pub vertex_count: u8,
    /// Whether a chain goes on from either end of it.
    pub is_link: bool,
}

impl Shape {
    #[inline]
    pub fn is_circle(&self) -> bool {
        self.vertex_count == 1
    }
}

/// A vertex, and the normal of the face that runs from it to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Corner {
    pub vertex: Vec2,
    pub normal: Vec2,
}

/// A core in the body's frame; one of two vertices has a face on each side. Unused places repeat the first
/// corner, which closes the outline and lets loops run past its end.
#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Hull([Corner; MAX_VERTICES]);

impl Hull {
    pub const FIRST: Field<Hull> = field!(Hull, 0);

    fn new(core: &[Vec2]) -> Hull {
        Hull(std::array::from_fn(|place| {
            let i = if place < core.len() { place } else { 0 };
            let along = (core[(i + 1) % core.len()] - core[i]).direction().unwrap_or(Vec2::X);
            Corner { vertex: core[i], normal: -along.perp() }
        }))
    }
}

/// For a link of a chain: the direction in which the chain goes on from each end, or zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Link([Vec2; 2]);

impl Link {
    pub const ONWARD: Field<Link> = field!(Link, 0);

    fn new(def: &ShapeDef) -> Link {
        let Geometry::Segment { a, b, previous, next } = def.geometry() else { return Link::default() };
        let onward = |end: Vec2, beyond: Option<Vec2>| beyond.and_then(|point| (point - end).direction());
        Link([onward(a, previous), onward(b, next)].map(Option::unwrap_or_default))
    }
}

/// What is read of a shape only now and then.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub id: ShapeId,
    pub surface: Surface,
    pub sensor: bool,
    /// Its pairs no longer hold, and are about to be dropped.
    pub outdated: bool,
    /// The radius of a circle about the centre that fits inside the shape; at least the skin.
    pub inner_radius: f32,
    /// The next shape of the same body.
    pub next: Option<ShapeIx>,
}

#[derive(Default)]
pub struct Shapes {
    pub table: Table<ShapeIx, Shape>,
    pub details: Table<ShapeIx, Details>,
    pub hulls: Table<ShapeIx, Hull>,
    pub links: Table<ShapeIx, Link>,
    /// Whether any shape has ever had a restitution.
    pub may_bounce: bool,
}

impl Shapes {
    pub fn put(&mut self, def: &ShapeDef, body: BodyIx, next: Option<ShapeIx>) {
        let (index, core, link) = (def.id.into(), def.core(), Link::new(def));
        let hull = Hull::new(core);
        let center = core.iter().fold(Vec2::ZERO, |sum, &vertex| sum + vertex) / core.len() as f32;
        let farthest_from = |point: Vec2| core.iter().map(|&v| (v - point).length()).fold(0.0, f32::max);
        let depths = hull.0.iter().map(|corner| corner.normal.dot(corner.vertex - center));
        let size = farthest_from(center) + def.radius;
        let skin = SKIN.min(SKIN_SHARE * size);
        let inner_radius = (depths.fold(f32::INFINITY, f32::min) + def.radius).max(skin);

        let (radius, swing, vertex_count) = (def.radius, farthest_from(Vec2::ZERO), core.len() as u8);
        let is_link = link != Link::default();
        self.table.put(index, Shape { center, radius, skin, swing, size, body, vertex_count, is_link });
        let (id, surface, sensor) = (def.id, def.surface, def.sensor.is_on());
        self.details.put(index, Details { id, surface, sensor, outdated: false, inner_radius, next });
        self.hulls.put(index, hull);
        self.links.put(index, link);
        self.set_surface(index, surface);
    }

    pub fn set_surface(&mut self, index: ShapeIx, surface: Surface) {
        self.details[index].surface = surface;
        self.may_bounce |= surface.restitution > 0.0;
    }

    /// The box around a shape whose body has this pose.
    #[inline]
    pub fn bounds(&self, index: ShapeIx, pose: &Pose) -> Aabb {
        let shape = &self.table[index];
        if shape.is_circle() {
            return Aabb::at(pose.apply(shape.center)).grown(shape.radius);
        }
        let corners = &self.hulls[index].0[..usize::from(shape.vertex_count)];
        let boxes = corners.iter().map(|corner| Aabb::at(pose.apply(corner.vertex)));
        boxes.fold(Aabb::EMPTY, |all, corner| all.union(&corner)).grown(shape.radius)
    }

    /// A body's shapes, given the first.
    #[inline]
    pub fn list(&self, first: Option<ShapeIx>) -> impl Iterator<Item = ShapeIx> {
        std::iter::successors(first, |&index| self.details[index].next)
    }
}

//! Shapes. Each is a convex core of one to eight vertices, grown by a radius.

use enginebay_api::{Geometry, MAX_VERTICES, ShapeDef, ShapeId, Surface, Vec2};

use crate::math::{Aabb, Pose};
use crate::table::{BodyIx, ShapeIx, Table};

/// Metres: two shapes are handed to the solver once their skins meet, so that it can stop them short of overlap.
const SKIN: f32 = 0.01;
/// A small shape's skin is at most this share of its size, lest a heap of grains touch everything near it.
const SKIN_SHARE: f32 = 0.1;

/// What the narrow phase reads of any shape. For a circle it is all there is.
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
    pub vertex_count: u32,
    pub body: BodyIx,
}

impl Shape {
    #[inline]
    pub fn is_circle(&self) -> bool {
        self.vertex_count == 1
    }
}

/// A core of two or more vertices, in the body's frame. Face `i` runs from vertex `i` to the next; a core of two
/// has a face on each side. Unused places repeat the last vertex and normal, so that loops may run past the end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hull {
    pub x: [f32; MAX_VERTICES],
    pub y: [f32; MAX_VERTICES],
    pub normal_x: [f32; MAX_VERTICES],
    pub normal_y: [f32; MAX_VERTICES],
    /// For a link of a chain: the direction in which the chain goes on from each end, or zero.
    pub onward: [Vec2; 2],
}

impl Hull {
    fn new(def: &ShapeDef) -> Hull {
        let (core, mut hull) = (def.core(), Hull::default());
        for place in 0..MAX_VERTICES {
            let i = place.min(core.len() - 1);
            let normal = -(core[(i + 1) % core.len()] - core[i]).direction().unwrap_or(Vec2::X).perp();
            (hull.x[place], hull.y[place]) = (core[i].x, core[i].y);
            (hull.normal_x[place], hull.normal_y[place]) = (normal.x, normal.y);
        }
        if let Geometry::Segment { a, b, previous, next } = def.geometry() {
            hull.onward = [(a, previous), (b, next)].map(|(end, beyond)| {
                beyond.and_then(|point| (point - end).direction()).unwrap_or(Vec2::ZERO)
            });
        }
        hull
    }

    #[inline]
    pub fn vertex(&self, i: usize) -> Vec2 {
        Vec2::new(self.x[i], self.y[i])
    }

    #[inline]
    pub fn normal(&self, i: usize) -> Vec2 {
        Vec2::new(self.normal_x[i], self.normal_y[i])
    }
}

/// A shape with its hull, which is not looked at for a circle.
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub shape: &'a Shape,
    pub hull: &'a Hull,
}

impl Convex<'_> {
    #[inline]
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let Convex { shape, hull } = self;
        if shape.is_circle() {
            return Aabb::at(pose.apply(shape.center)).grown(shape.radius);
        }
        let corners = (0..shape.vertex_count as usize).map(|i| Aabb::at(pose.apply(hull.vertex(i))));
        corners.fold(Aabb::EMPTY, |all, corner| all.union(&corner)).grown(shape.radius)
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
    hulls: Table<ShapeIx, Hull>,
}

impl Shapes {
    pub fn put(&mut self, def: &ShapeDef, body: BodyIx, next: Option<ShapeIx>) {
        let (index, core, hull) = (def.id.into(), def.core(), Hull::new(def));
        let center = core.iter().fold(Vec2::ZERO, |sum, &vertex| sum + vertex) / core.len() as f32;
        let farthest_from = |point: Vec2| core.iter().map(|&v| (v - point).length()).fold(0.0, f32::max);
        let depths = (0..core.len()).map(|i| hull.normal(i).dot(core[i] - center));
        let size = farthest_from(center) + def.radius;
        let skin = SKIN.min(SKIN_SHARE * size);
        let inner_radius = (depths.fold(f32::INFINITY, f32::min) + def.radius).max(skin);

        let (radius, swing, vertex_count) = (def.radius, farthest_from(Vec2::ZERO), def.vertex_count);
        self.table.put(index, Shape { center, radius, skin, swing, size, vertex_count, body });
        let (id, surface, sensor) = (def.id, def.surface, def.sensor.is_on());
        self.details.put(index, Details { id, surface, sensor, outdated: false, inner_radius, next });
        self.hulls.put(index, hull);
    }

    #[inline]
    pub fn convex(&self, index: ShapeIx) -> Convex<'_> {
        Convex { shape: &self.table[index], hull: &self.hulls[index] }
    }

    /// A body's shapes, given the first.
    #[inline]
    pub fn list(&self, first: Option<ShapeIx>) -> impl Iterator<Item = ShapeIx> {
        std::iter::successors(first, |&index| self.details[index].next)
    }
}

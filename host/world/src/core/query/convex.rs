//! A convex shape at a place in the world, and what can be asked of two of them.

use enginebay_api::{MAX_VERTICES, Rotation, ShapeDef, Vec2};

use super::AtStart;
use super::difference::{Translation, with_difference};
use super::dvec::DVec2;
use crate::{Body, Bounds, MinMax};

/// Everything within a radius of the hull of one to eight points, at a place in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convex {
    position: DVec2,
    rotation: Rotation,
    vertices: [Vec2; MAX_VERTICES],
    count: usize,
    radius: f32,
}

/// How one shape stands to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    /// Between their surfaces. If they overlap, it is minus the shortest move that parts them.
    pub distance: f32,
    /// A unit vector out of the other shape: the way that takes the first one away from it.
    pub normal: Vec2,
    /// On the other shape's surface. The first one's nearest or deepest point is `distance` along the normal.
    pub point: Vec2,
}

/// Where a moving shape first touches another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// The share of the translation that comes before it, from 0 to 1.
    pub fraction: f32,
    /// On the other shape's surface.
    pub point: Vec2,
    /// A unit vector out of the other shape.
    pub normal: Vec2,
}

impl Convex {
    /// A shape whose body has this position and rotation.
    pub fn new(shape: &ShapeDef, position: Vec2, rotation: Rotation) -> Convex {
        let count = shape.core().len().max(1);
        Convex { position: position.into(), rotation, vertices: shape.vertices, count, radius: shape.radius }
    }

    /// One of a body's shapes, where it is now.
    pub fn of(body: &Body, shape: &ShapeDef) -> Convex {
        Convex::new(shape, body.state.position, body.rotation())
    }

    pub fn point(point: Vec2) -> Convex {
        Convex::circle(point, 0.0)
    }

    pub fn circle(center: Vec2, radius: f32) -> Convex {
        Convex { position: center.into(), ..Convex::hull(&[Vec2::ZERO], radius) }
    }

    /// With no radius, it is a segment.
    pub fn capsule(a: Vec2, b: Vec2, radius: f32) -> Convex {
        if a == b { Convex::circle(a, radius) } else { Convex::hull(&[a, b], radius) }
    }

    /// Between two opposite corners, which may come in any order.
    pub fn rectangle(Bounds { min, max }: Bounds) -> Convex {
        // Ordering the corners would drop a NaN, and a query would then find something.
        let (min, max) =
            if min.is_finite() && max.is_finite() { (min.min(max), min.max(max)) } else { (min, max) };
        if min.x == max.x || min.y == max.y {
            return Convex::capsule(min, max, 0.0);
        }
        Convex::hull(&[min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)], 0.0)
    }

    fn hull(points: &[Vec2], radius: f32) -> Convex {
        let mut vertices = [Vec2::ZERO; MAX_VERTICES];
        vertices[..points.len()].copy_from_slice(points);
        let (count, radius) = (points.len(), radius.at_least(0.0));
        Convex { position: DVec2::ZERO, rotation: Rotation::IDENTITY, vertices, count, radius }
    }

    #[must_use]
    pub fn moved(self, offset: Vec2) -> Convex {
        Convex { position: self.position + offset.into(), ..self }
    }

    /// With a greater radius. A negative margin takes away no more than the radius.
    #[must_use]
    pub fn grown(self, margin: f32) -> Convex {
        Convex { radius: (self.radius + margin).at_least(0.0), ..self }
    }

    /// The corners of its hull in the world, in the order of rising angle.
    pub fn points(&self) -> impl Iterator<Item = Vec2> {
        self.placed().points().map(DVec2::single)
    }

    pub fn radius(&self) -> f32 {
        self.radius
    }

    pub fn bounds(&self) -> Bounds {
        let corners = self.points().map(Bounds::of_point);
        corners.reduce(Bounds::union).unwrap_or(Bounds::of_point(self.position.single())).grown(self.radius)
    }

    pub fn separation(&self, other: &Convex) -> Separation {
        self.placed().separation(other.placed())
    }

    /// Moves it without turning it. If the two touch or overlap at the start, the fraction is zero.
    pub fn cast(&self, translation: Vec2, other: &Convex) -> Option<Impact> {
        self.placed().cast(Translation::new(translation), other.placed(), AtStart::Hit)
    }

    pub(super) fn is_finite(&self) -> bool {
        let Convex { position, rotation, radius, .. } = *self;
        let others = [position.single(), Vec2::new(rotation.cos, rotation.sin), Vec2::splat(radius)];
        self.vertices[..self.count].iter().chain(&others).all(|it| it.is_finite())
    }

    pub(super) fn placed(&self) -> Placed<'_> {
        let Convex { position, rotation, radius, .. } = *self;
        Placed { position, rotation, core: &self.vertices[..self.count], radius }
    }
}

/// A [`Convex`] that borrows its vertices.
#[derive(Clone, Copy)]
pub(in crate::core) struct Placed<'a> {
    pub position: DVec2,
    pub rotation: Rotation,
    pub core: &'a [Vec2],
    pub radius: f32,
}

impl<'a> Placed<'a> {
    pub fn new(shape: &'a ShapeDef, position: Vec2, rotation: Rotation) -> Placed<'a> {
        Placed { position: position.into(), rotation, core: shape.core(), radius: shape.radius }
    }

    pub fn points(self) -> impl Iterator<Item = DVec2> {
        self.core.iter().map(move |&vertex| self.in_world(vertex.into()))
    }

    pub fn in_world(self, point: DVec2) -> DVec2 {
        self.position + point.turned(self.rotation)
    }

    /// From a point of the hull and a normal, both in the shape's own frame, to the same on its surface in the world.
    fn surface(self, point: DVec2, normal: DVec2) -> (Vec2, Vec2) {
        (
            self.in_world(point + normal * f64::from(self.radius)).single(),
            normal.turned(self.rotation).single(),
        )
    }

    /// The same as a separation of zero or less, and quicker if a corner of the other lies well inside it.
    pub fn overlaps(self, other: Placed) -> bool {
        let corner = (other.in_world(other.core[0].into()) - self.position).turned_back(self.rotation);
        let is_inside = match self.core {
            [_, _, .., last] => {
                let edges = self.core.iter().scan(*last, |from, &to| Some((std::mem::replace(from, to), to)));
                edges.fold(true, |all, (from, to)| {
                    all & ((DVec2::from(to) - from.into()).cross(corner - from.into()) > 0.0)
                })
            }
            _ => {
                let (offset, reach) =
                    (corner - self.core[0].into(), 0.999 * f64::from(self.radius + other.radius));
                offset.dot(offset) < reach * reach
            }
        };
        is_inside || with_difference(self, other, |difference| difference.nearest()).distance <= 0.0
    }

    pub fn separation(self, other: Placed) -> Separation {
        let nearest = with_difference(self, other, |difference| difference.nearest());
        let (point, normal) = other.surface(nearest.point, nearest.normal);
        Separation { distance: nearest.distance as f32, normal, point }
    }

    /// How far it reaches to the right of a line through `origin`, and to the left, as a range.
    #[inline]
    pub(super) fn width_across(self, origin: DVec2, direction: DVec2) -> [f64; 2] {
        let (local, offset) = (direction.turned_back(self.rotation), direction.cross(self.position - origin));
        let sides = self.core.iter().map(|&vertex| local.cross(vertex.into()));
        let [low, high] = sides.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], it| {
            [if it < low { it } else { low }, if it > high { it } else { high }]
        });
        // A rotation is a unit only to the precision of an `f32`.
        let margin =
            f64::from(self.radius) + 1e-6 * (offset.abs() + low.abs() + high.abs() + f64::from(self.radius));
        [offset + low - margin, offset + high + margin]
    }

    pub(super) fn cast(self, translation: Translation, other: Placed, at_start: AtStart) -> Option<Impact> {
        let local =
            Translation { direction: translation.direction.turned_back(other.rotation), ..translation };
        let first = with_difference(self, other, |difference| difference.cast(local, at_start))?;
        let (point, normal) = other.surface(first.point, first.normal);
        let fraction = if first.distance > 0.0 { (first.distance / translation.length) as f32 } else { 0.0 };
        Some(Impact { fraction, point, normal })
    }
}

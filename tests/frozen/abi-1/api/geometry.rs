//! A shape's outline as a Rust enum.

use crate::{MAX_VERTICES, ShapeDef, ShapeKind, Vec2};

/// The outline of a [`ShapeDef`], in its body's frame and in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Geometry<'a> {
    /// A disc.
    Circle { center: Vec2, radius: f32 },
    /// Everything within `radius` of the line from `a` to `b`.
    Capsule { a: Vec2, b: Vec2, radius: f32 },
    /// A line that is solid from both sides. In a chain, it comes from `previous` and goes on to `next`.
    Segment { a: Vec2, b: Vec2, previous: Option<Vec2>, next: Option<Vec2> },
    /// A convex polygon in the order of rising angle, rounded outward by `radius`.
    Polygon { vertices: &'a [Vec2], radius: f32 },
}

impl ShapeDef {
    /// A solid shape with this outline, the default surface and no id yet.
    ///
    /// # Panics
    /// If a polygon has more than [`MAX_VERTICES`].
    pub fn new(geometry: Geometry) -> ShapeDef {
        let (kind, count, points, radius): (_, _, &[Vec2], _) = match geometry {
            Geometry::Circle { center, radius } => (ShapeKind::CIRCLE, 1, &[center], radius),
            Geometry::Capsule { a, b, radius } => (ShapeKind::CAPSULE, 2, &[a, b], radius),
            Geometry::Segment { a, b, previous, next } => {
                (ShapeKind::SEGMENT, 2, &[a, b, previous.unwrap_or(a), next.unwrap_or(b)], 0.0)
            }
            Geometry::Polygon { vertices, radius } => (ShapeKind::POLYGON, vertices.len(), vertices, radius),
        };
        let mut vertices = [Vec2::ZERO; MAX_VERTICES];
        vertices[..points.len()].copy_from_slice(points);
        ShapeDef { kind, vertex_count: count as u32, vertices, radius, ..ShapeDef::default() }
    }

    /// The outline.
    pub fn geometry(&self) -> Geometry<'_> {
        let ([a, b, previous, next, ..], radius) = (self.vertices, self.radius);
        match self.kind {
            ShapeKind::CIRCLE => Geometry::Circle { center: a, radius },
            ShapeKind::CAPSULE => Geometry::Capsule { a, b, radius },
            ShapeKind::SEGMENT => Geometry::Segment {
                a,
                b,
                previous: (previous != a).then_some(previous),
                next: (next != b).then_some(next),
            },
            _ => Geometry::Polygon { vertices: self.core(), radius },
        }
    }

    /// The vertices whose hull, grown by the radius, is the shape. This holds for every kind.
    #[inline]
    pub fn core(&self) -> &[Vec2] {
        &self.vertices[..(self.vertex_count as usize).min(MAX_VERTICES)]
    }
}

//! Where shapes are: their bounding boxes, and how far a point is from them.

use enginebay_api::{Rotation, ShapeDef, Vec2};

use crate::{Body, Convex};

use crate::invalid::{Checked, bounded_vector, require};

/// A rectangle along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec2,
    pub max: Vec2,
}

impl Bounds {
    /// Around a shape whose body has this position and rotation.
    pub fn of_shape(shape: &ShapeDef, position: Vec2, rotation: Rotation) -> Bounds {
        let points = shape.core().iter().map(|&vertex| position + rotation.apply(vertex));
        let core = points.map(Bounds::of_point).reduce(Bounds::union);
        core.unwrap_or(Bounds::of_point(position)).grown(shape.radius)
    }

    #[inline]
    pub fn of_point(point: Vec2) -> Bounds {
        Bounds { min: point, max: point }
    }

    /// Its width plus its height.
    #[inline]
    pub(crate) fn half_perimeter(self) -> f32 {
        (self.max.x - self.min.x) + (self.max.y - self.min.y)
    }

    #[inline]
    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Bounds {
        Bounds { min: self.min - Vec2::splat(margin), max: self.max + Vec2::splat(margin) }
    }

    pub fn overlaps(self, other: Bounds) -> bool {
        self.min.x <= other.max.x
            && other.min.x <= self.max.x
            && self.min.y <= other.max.y
            && other.min.y <= self.max.y
    }

    pub(crate) fn contains(self, point: Vec2) -> bool {
        self.overlaps(Bounds::of_point(point))
    }

    pub(crate) fn check(self, field: &'static str) -> Checked {
        bounded_vector(field, self.min).and(bounded_vector(field, self.max))?;
        require(self.min.x < self.max.x && self.min.y < self.max.y, field, "must have a width and a height")
    }
}

impl Body {
    /// How far a point of the world is from one of its shapes; zero or less inside that shape.
    pub fn distance(&self, shape: &ShapeDef, point: Vec2) -> f32 {
        Convex::point(point).separation(&Convex::of(self, shape)).distance
    }
}

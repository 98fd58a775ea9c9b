//! Poses, boxes, and trigonometry that gives the same bits on every machine.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use enginebay_api::{Rotation, Vec2};

use crate::lanes::{Field, Mask, Real, field};

/// Adding this, which is 1.5 * 2^23, rounds to a whole number.
pub const ROUNDER: f32 = 12_582_912.0;

/// The sine and cosine, within about 3e-7 for angles of a few turns.
#[inline(always)]
pub fn sin_cos<R: Real>(angle: R) -> (R, R) {
    let turns = (angle * (1.0 / TAU) + ROUNDER) - ROUNDER;
    let x = (angle - turns * TAU) * 0.5;
    // Taylor series of the half angle, which is within a quarter turn of zero.
    let q = x * x;
    let odd = (((q * (-1.0 / 39_916_800.0) + 1.0 / 362_880.0) * q - 1.0 / 5040.0) * q + 1.0 / 120.0) * q;
    let sin = x + x * q * (odd - 1.0 / 6.0);
    let even = (((q * (1.0 / 479_001_600.0) - 1.0 / 3_628_800.0) * q + 1.0 / 40_320.0) * q - 1.0 / 720.0) * q;
    let cos = ((even + 1.0 / 24.0) * q - 0.5) * q + 1.0;
    (sin * cos * 2.0, (cos - sin) * (cos + sin))
}

/// The rotation by an angle of any number of turns.
#[inline]
pub fn rotation(angle: f64) -> Rotation {
    let turns = (angle * (1.0 / std::f64::consts::TAU)) as i64;
    let (sin, cos) = sin_cos((angle - turns as f64 * std::f64::consts::TAU) as f32);
    Rotation { cos, sin }
}

/// Where a frame is within another.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Pose {
    pub position: Vec2,
    pub rotation: Rotation,
}

impl Pose {
    #[inline]
    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.position + self.rotation.apply(point)
    }

    #[inline]
    pub fn undo(&self, point: Vec2) -> Vec2 {
        self.rotation.undo(point - self.position)
    }

    /// The other pose as seen from this one.
    #[inline]
    pub fn view_of(&self, other: &Pose) -> Pose {
        let Vec2 { x: cos, y: sin } = self.rotation.undo(Vec2::new(other.rotation.cos, other.rotation.sin));
        Pose { position: self.undo(other.position), rotation: Rotation { cos, sin } }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Pose { position: Vec2::ZERO, rotation: Rotation::IDENTITY }
    }
}

/// A box along the world's axes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

impl Aabb {
    pub const CORNERS: Field<Aabb> = field!(Aabb, min);
    /// Overlaps and contains nothing, and adds nothing to a union.
    pub const EMPTY: Aabb = Aabb { min: Vec2::splat(f32::INFINITY), max: Vec2::splat(f32::NEG_INFINITY) };

    #[inline]
    pub fn at(point: Vec2) -> Aabb {
        Aabb { min: point, max: point }
    }

    #[inline]
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    #[inline]
    pub fn union(&self, other: &Aabb) -> Aabb {
        Aabb { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(&self, margin: f32) -> Aabb {
        Aabb { min: self.min - Vec2::splat(margin), max: self.max + Vec2::splat(margin) }
    }

    /// All that the box passes over as it moves by `travel`.
    #[inline]
    pub fn swept(&self, travel: Vec2) -> Aabb {
        Aabb { min: self.min + travel.min(Vec2::ZERO), max: self.max + travel.max(Vec2::ZERO) }
    }

    /// Without branches: in a crowd the answer is too even to predict.
    #[inline]
    pub fn overlaps(&self, other: &Aabb) -> bool {
        (self.min.x <= other.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.x <= self.max.x)
            & (other.min.y <= self.max.y)
    }

    /// The opposite of [`overlaps`](Self::overlaps), for a box's [corners](Self::CORNERS) in each lane.
    #[inline(always)]
    pub fn are_apart<R: Real>(a: [R; 4], b: [R; 4]) -> Mask<R> {
        a[0].above(b[2]) | a[1].above(b[3]) | b[0].above(a[2]) | b[1].above(a[3])
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Aabb::EMPTY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotations_agree_with_the_standard_library() {
        for step in -20_000..20_000 {
            let angle = f64::from(step) * 0.0173;
            let Rotation { cos, sin } = rotation(angle);
            let error = (f64::from(cos) - angle.cos()).hypot(f64::from(sin) - angle.sin());
            assert!(error < 1e-6, "{error} at {angle}");
        }
        assert_eq!(rotation(0.0), Rotation::IDENTITY);
    }
}

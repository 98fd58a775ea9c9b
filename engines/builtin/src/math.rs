//! Poses, boxes, and trigonometry that gives the same bits on every machine.

use std::f32::consts::TAU;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use enginebay_api::{Rotation, Vec2};

use crate::simd::{Field, Mask, Real, field};

/// Stands for no limit, and stays finite when multiplied.
pub const UNBOUNDED: f32 = 1e12;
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

/// The same, but quicker where no lane is over half a radian.
#[inline(always)]
pub fn sin_cos_of_slight<R: Real>(angle: R) -> (R, R) {
    let q = angle * angle;
    let sin = angle + angle * q * ((q * (-1.0 / 5040.0) + 1.0 / 120.0) * q - 1.0 / 6.0);
    let cos = ((q * (-1.0 / 720.0) + 1.0 / 24.0) * q - 0.5) * q + 1.0;
    let is_great = q.above(q.like(0.25));
    if !R::any(is_great) {
        return (sin, cos);
    }
    let great = sin_cos(angle);
    (great.0.when(is_great, sin), great.1.when(is_great, cos))
}

/// An angle without its whole turns.
#[inline]
pub fn reduced(angle: f64) -> f32 {
    let turns = (angle * (1.0 / std::f64::consts::TAU)) as i64;
    (angle - turns as f64 * std::f64::consts::TAU) as f32
}

/// The rotation by an angle of any number of turns.
#[inline]
pub fn rotation(angle: f64) -> Rotation {
    let (sin, cos) = sin_cos(reduced(angle));
    Rotation { cos, sin }
}

/// A rotation, turned further by an angle of a few turns at most.
#[inline]
pub fn turned(rotation: Rotation, angle: f32) -> Rotation {
    if angle == 0.0 {
        return rotation;
    }
    let (sin, cos) = sin_cos(angle);
    let Vec2 { x: cos, y: sin } = rotation.apply(Vec2::new(cos, sin));
    Rotation { cos, sin }
}

/// Close to exp(-x), and between 0 and 1 however large x is.
#[inline(always)]
pub fn decay<R: Real>(x: R) -> R {
    let (one, x) = (x.like(1.0), x.positive_part());
    if R::any(x.positive()) { one / (x * (x * (x * (1.0 / 6.0) + 0.5) + 1.0) + 1.0) } else { one }
}

/// For an `f64`, what [`Real`] has for an `f32`: a `max` and a `min` that choose between 0 and -0 alike on every CPU.
/// These ignore a NaN on either side.
pub trait MinMax {
    fn at_least(self, floor: Self) -> Self;
    fn at_most(self, ceiling: Self) -> Self;
}

impl MinMax for f64 {
    #[inline]
    fn at_least(self, floor: f64) -> f64 {
        if self > floor || floor.is_nan() { self } else { floor }
    }

    #[inline]
    fn at_most(self, ceiling: f64) -> f64 {
        if self < ceiling || ceiling.is_nan() { self } else { ceiling }
    }
}

/// A vector in double precision; or a rotation, as the vector to which it turns the x axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2d {
    pub x: f64,
    pub y: f64,
}

impl Vec2d {
    pub const X: Vec2d = Vec2d { x: 1.0, y: 0.0 };
    pub const Y: Vec2d = Vec2d { x: 0.0, y: 1.0 };

    /// The rotation by an angle of any number of turns, within about 1e-14.
    #[inline]
    pub fn rotation(angle: f64) -> Vec2d {
        use std::f64::consts::FRAC_PI_2;
        // Taylor series, in pairs of terms, which the CPU can work on at once.
        const fn terms(first: usize) -> [f64; 8] {
            let (mut terms, mut i) = ([1.0; 8], 1);
            while i < 8 {
                let n = (first + 2 * (i - 1)) as f64;
                (terms[i], i) = (-terms[i - 1] / (n * (n + 1.0)), i + 1);
            }
            terms
        }
        let near_zero = |x: f64| {
            let (q, fourth) = (x * x, (x * x) * (x * x));
            let series = |t: [f64; 8]| {
                let pair = |i: usize| t[i] + t[i + 1] * q;
                (pair(0) + pair(2) * fourth) + (pair(4) + pair(6) * fourth) * (fourth * fourth)
            };
            Vec2d { x: series(const { terms(1) }), y: x * series(const { terms(2) }) }
        };
        if angle.abs() < 0.5 * FRAC_PI_2 {
            return near_zero(angle);
        }
        let quarters = (angle * (1.0 / FRAC_PI_2) + 0.5_f64.copysign(angle)) as i64;
        let rest = near_zero(angle - quarters as f64 * FRAC_PI_2);
        (if quarters & 1 == 0 { rest } else { rest.perp() }) * (1 - (quarters & 2)) as f64
    }

    #[inline]
    pub fn dot(self, other: Vec2d) -> f64 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub fn cross(self, other: Vec2d) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter turn anticlockwise.
    #[inline]
    pub fn perp(self) -> Vec2d {
        Vec2d { x: -self.y, y: self.x }
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    #[inline]
    pub fn turned(self, rotation: Vec2d) -> Vec2d {
        self * rotation.x + self.perp() * rotation.y
    }
}

impl Add for Vec2d {
    type Output = Vec2d;
    #[inline]
    fn add(self, other: Vec2d) -> Vec2d {
        Vec2d { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vec2d {
    type Output = Vec2d;
    #[inline]
    fn sub(self, other: Vec2d) -> Vec2d {
        Vec2d { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for Vec2d {
    type Output = Vec2d;
    #[inline]
    fn mul(self, factor: f64) -> Vec2d {
        Vec2d { x: self.x * factor, y: self.y * factor }
    }
}

impl From<Vec2> for Vec2d {
    #[inline]
    fn from(Vec2 { x, y }: Vec2) -> Vec2d {
        Vec2d { x: x.into(), y: y.into() }
    }
}

impl From<Vec2d> for Vec2 {
    #[inline]
    fn from(Vec2d { x, y }: Vec2d) -> Vec2 {
        Vec2::new(x as f32, y as f32)
    }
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

    #[inline]
    pub fn shifted(&self, by: Vec2) -> Aabb {
        Aabb { min: self.min + by, max: self.max + by }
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
            let error = (Vec2d::rotation(angle) - Vec2d { x: angle.cos(), y: angle.sin() }).length();
            assert!(error < 1e-13, "{error} at {angle} in double precision");
        }
        assert_eq!(rotation(0.0), Rotation::IDENTITY);
    }
}

//! Vectors in double precision, in which the difference of two `f32` positions is exact.

use std::ops::{Add, Mul, Neg, Sub};

use enginebay_api::{Rotation, Vec2};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DVec2 {
    pub x: f64,
    pub y: f64,
}

impl DVec2 {
    pub const ZERO: DVec2 = DVec2 { x: 0.0, y: 0.0 };
    pub const Y: DVec2 = DVec2 { x: 0.0, y: 1.0 };

    #[inline]
    pub fn dot(self, other: DVec2) -> f64 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub fn cross(self, other: DVec2) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter turn, from +x toward +y.
    #[inline]
    pub fn perp(self) -> DVec2 {
        DVec2 { x: -self.y, y: self.x }
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    #[inline]
    pub fn direction(self) -> Option<DVec2> {
        let length = self.length();
        (length > 0.0).then(|| DVec2 { x: self.x / length, y: self.y / length })
    }

    #[inline]
    pub fn turned(self, rotation: Rotation) -> DVec2 {
        self * f64::from(rotation.cos) + self.perp() * f64::from(rotation.sin)
    }

    #[inline]
    pub fn turned_back(self, rotation: Rotation) -> DVec2 {
        self * f64::from(rotation.cos) - self.perp() * f64::from(rotation.sin)
    }

    /// Rounded to `f32`, with no negative zero.
    #[inline]
    pub fn single(self) -> Vec2 {
        Vec2::new(self.x as f32 + 0.0, self.y as f32 + 0.0)
    }
}

impl From<Vec2> for DVec2 {
    #[inline]
    fn from(Vec2 { x, y }: Vec2) -> DVec2 {
        DVec2 { x: x.into(), y: y.into() }
    }
}

impl Add for DVec2 {
    type Output = DVec2;
    #[inline]
    fn add(self, other: DVec2) -> DVec2 {
        DVec2 { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for DVec2 {
    type Output = DVec2;
    #[inline]
    fn sub(self, other: DVec2) -> DVec2 {
        DVec2 { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for DVec2 {
    type Output = DVec2;
    #[inline]
    fn mul(self, factor: f64) -> DVec2 {
        DVec2 { x: self.x * factor, y: self.y * factor }
    }
}

impl Neg for DVec2 {
    type Output = DVec2;
    #[inline]
    fn neg(self) -> DVec2 {
        DVec2 { x: -self.x, y: -self.y }
    }
}

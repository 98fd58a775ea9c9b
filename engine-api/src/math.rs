//! Arithmetic on the ABI's vectors, so that a small engine needs no maths library.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use crate::Vec2;

impl Vec2 {
    /// The origin.
    pub const ZERO: Vec2 = Vec2::new(0.0, 0.0);
    /// The first axis.
    pub const X: Vec2 = Vec2::new(1.0, 0.0);
    /// The second axis.
    pub const Y: Vec2 = Vec2::new(0.0, 1.0);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Vec2 {
        Vec2 { x, y }
    }

    /// The same number in both parts.
    #[inline]
    pub const fn splat(value: f32) -> Vec2 {
        Vec2::new(value, value)
    }

    /// The scalar product.
    #[inline]
    pub fn dot(self, other: Vec2) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The signed area of the parallelogram: positive if `other` lies at a greater angle.
    #[inline]
    pub fn cross(self, other: Vec2) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter turn, from +x toward +y.
    #[inline]
    pub fn perp(self) -> Vec2 {
        Vec2::new(-self.y, self.x)
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    /// The unit vector this way, unless the vector is too short to have a direction.
    #[inline]
    pub fn direction(self) -> Option<Vec2> {
        let length = self.length();
        (length > 1e-12).then(|| self / length)
    }

    /// The lesser of each part.
    #[inline]
    pub fn min(self, other: Vec2) -> Vec2 {
        Vec2::new(
            if self.x < other.x { self.x } else { other.x },
            if self.y < other.y { self.y } else { other.y },
        )
    }

    /// The greater of each part.
    #[inline]
    pub fn max(self, other: Vec2) -> Vec2 {
        Vec2::new(
            if self.x > other.x { self.x } else { other.x },
            if self.y > other.y { self.y } else { other.y },
        )
    }

    /// The point of the segment from `a` to `b` that is nearest to this one.
    #[inline]
    pub fn nearest_on_segment(self, a: Vec2, b: Vec2) -> Vec2 {
        let edge = b - a;
        let along = (self - a).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        a + edge * along.clamp(0.0, 1.0)
    }

    /// Whether neither part is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

macro_rules! operator {
    ($Trait:ident $method:ident, $Assign:ident $assign:ident, $other:ident: $Other:ty => $x:expr, $y:expr) => {
        impl $Trait<$Other> for Vec2 {
            type Output = Vec2;
            #[inline]
            fn $method(self, $other: $Other) -> Vec2 {
                Vec2::new(self.x.$method($x), self.y.$method($y))
            }
        }

        impl $Assign<$Other> for Vec2 {
            #[inline]
            fn $assign(&mut self, other: $Other) {
                *self = self.$method(other);
            }
        }
    };
}

operator!(Add add, AddAssign add_assign, other: Vec2 => other.x, other.y);
operator!(Sub sub, SubAssign sub_assign, other: Vec2 => other.x, other.y);
operator!(Mul mul, MulAssign mul_assign, factor: f32 => factor, factor);

impl Div<f32> for Vec2 {
    type Output = Vec2;
    #[inline]
    fn div(self, divisor: f32) -> Vec2 {
        Vec2::new(self.x / divisor, self.y / divisor)
    }
}

impl Neg for Vec2 {
    type Output = Vec2;
    #[inline]
    fn neg(self) -> Vec2 {
        Vec2::new(-self.x, -self.y)
    }
}

/// An angle as its cosine and sine.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Rotation {
    /// The cosine.
    pub cos: f32,
    /// The sine.
    pub sin: f32,
}

impl Rotation {
    /// No turn.
    pub const IDENTITY: Rotation = Rotation { cos: 1.0, sin: 0.0 };

    /// The rotation by `radians`. It has the same bits on every platform, which the standard `sin_cos` has not.
    #[inline]
    pub fn new(radians: f32) -> Rotation {
        let (sin, cos) = libm::sincosf(radians);
        Rotation { cos, sin }
    }

    /// The angle, within half a turn of zero and to the precision of an `f32`. Adapters need it for each body at
    /// each step, where the standard `atan2` would cost a few percent of the step.
    #[inline]
    pub fn angle(self) -> f32 {
        let (x, y) = (self.cos.abs(), self.sin.abs());
        let steep = y > x;
        let t = if steep { x / y } else { y / x };
        // atan(t) / t on [0, 1] as a polynomial in t²: Abramowitz and Stegun, formula 4.4.49.
        let u = t * t;
        let u2 = u * u;
        let low = (-0.333_331_45 + 0.199_935_51 * u) + (-0.142_089 + 0.106_562_64 * u) * u2;
        let high = (-0.075_289_64 + 0.042_909_615 * u) + (-0.016_165_737 + 0.002_866_225_7 * u) * u2;
        let octant = t + t * u * (low + high * (u2 * u2));
        let quadrant = if steep { FRAC_PI_2 - octant } else { octant };
        (if self.cos < 0.0 { PI - quadrant } else { quadrant }).copysign(self.sin)
    }

    /// Turns a vector: from a body's frame to the world's.
    #[inline]
    pub fn apply(self, v: Vec2) -> Vec2 {
        Vec2::new(self.cos * v.x - self.sin * v.y, self.sin * v.x + self.cos * v.y)
    }

    /// Turns a vector back: from the world's frame to a body's.
    #[inline]
    pub fn undo(self, v: Vec2) -> Vec2 {
        Vec2::new(self.cos * v.x + self.sin * v.y, self.cos * v.y - self.sin * v.x)
    }
}

/// The same direction, within half a turn of zero.
#[inline]
pub fn wrap_angle(radians: f32) -> f32 {
    radians - TAU * (radians / TAU).round()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_survive_the_round_trip() {
        for angle in (-3141..=3141).map(|step| step as f32 / 1000.0) {
            assert!((Rotation::new(angle).angle() - angle).abs() <= 5e-7, "{angle}");
        }
    }
}

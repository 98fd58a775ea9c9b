//! Vectors and angles, between the ABI's form and Box2D's.

use std::f32::consts::{FRAC_PI_2, PI};

use boxdd_sys::ffi::{b2Rot, b2Vec2};
use enginebay_api::{Rotation, Vec2};

#[inline]
pub fn vector(v: Vec2) -> b2Vec2 {
    b2Vec2 { x: v.x, y: v.y }
}

#[inline]
pub fn from_vector(v: b2Vec2) -> Vec2 {
    Vec2::new(v.x, v.y)
}

/// Box2D's own sine and cosine are only good to a tenth of a degree, which would show as a jump at a swap.
pub fn rotation(angle: f32) -> b2Rot {
    let Rotation { cos, sin } = Rotation::new(angle);
    b2Rot { c: cos, s: sin }
}

/// The angle of a rotation, to the precision of an `f32`. It runs for each body at each step, where the
/// standard `atan2` costs a few percent of the step and Box2D's own is a hundred times less precise.
#[inline]
pub fn angle(b2Rot { c, s }: b2Rot) -> f32 {
    let (x, y) = (c.abs(), s.abs());
    let steep = y > x;
    let t = if steep { x / y } else { y / x };
    // atan(t) / t on [0, 1] as a polynomial in t²: Abramowitz and Stegun, formula 4.4.49.
    let u = t * t;
    let u2 = u * u;
    let low = (-0.333_331_45 + 0.199_935_51 * u) + (-0.142_089 + 0.106_562_64 * u) * u2;
    let high = (-0.075_289_64 + 0.042_909_615 * u) + (-0.016_165_737 + 0.002_866_225_7 * u) * u2;
    let octant = t + t * u * (low + high * (u2 * u2));
    let quadrant = if steep { FRAC_PI_2 - octant } else { octant };
    (if c < 0.0 { PI - quadrant } else { quadrant }).copysign(s)
}

//! Vectors and angles, between the ABI's form and Box2D's.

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

#[inline]
pub fn angle(b2Rot { c, s }: b2Rot) -> f32 {
    Rotation { cos: c, sin: s }.angle()
}

//! Values, between the ABI's form and Rapier's.

use enginebay_api::Vec2;
use rapier2d::math::{Pose, Vector};

#[inline]
pub fn vector(v: Vec2) -> Vector {
    Vector::new(v.x, v.y)
}

#[inline]
pub fn from_vector(v: Vector) -> Vec2 {
    Vec2::new(v.x, v.y)
}

pub fn pose(position: Vec2, angle: f32) -> Pose {
    Pose::new(vector(position), angle)
}

/// Four words as the user data of a body or a collider.
pub fn pack([a, b, c, d]: [u32; 4]) -> u128 {
    u128::from(a) | u128::from(b) << 32 | u128::from(c) << 64 | u128::from(d) << 96
}

#[inline]
pub fn unpack(data: u128) -> [u32; 4] {
    [data as u32, (data >> 32) as u32, (data >> 64) as u32, (data >> 96) as u32]
}

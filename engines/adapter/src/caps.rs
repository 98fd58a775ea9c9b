//! The caps that Box2D and Rapier put on speed and spin. Neither says when it applies one.

use std::f32::consts::FRAC_PI_4;

/// Radians that either lets a body turn in one step.
const MAX_TURN: f32 = FRAC_PI_4;

/// A speed or a spin that is within this factor of its cap counts as capped.
const AT_THE_CAP: f32 = 0.9999;

/// The least squared speed and the least spin that count as capped, in a step of `dt`.
pub fn capped_from(max_speed: f32, dt: f32) -> [f32; 2] {
    [(max_speed * AT_THE_CAP).powi(2), MAX_TURN / dt * AT_THE_CAP]
}

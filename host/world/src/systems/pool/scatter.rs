//! The randomness of an emitter's spread.

use std::f32::consts::PI;

use enginebay_api::{Rotation, Vec2};

use crate::{Motion, Noise, Spread};

/// The draws of one spawn.
const DRAWS: usize = 7;

#[derive(Clone, Debug)]
pub(super) struct Scatter(pub Noise);

impl Scatter {
    /// Evenly from `-range` to `range`, by the top 24 bits of a draw.
    fn within(&mut self, range: f32) -> f32 {
        ((self.0.bits() >> 40) as f32 / (1 << 23) as f32 - 1.0) * range
    }

    /// Passes over what so many spawns would draw.
    pub fn skip(&mut self, spawns: u64) {
        self.0.skip(spawns.wrapping_mul(DRAWS as u64));
    }

    /// Always draws as many numbers, so that changing one part of a spread leaves the others as they were.
    pub fn vary(&mut self, motion: Motion, spread: &Spread) -> Motion {
        let ranges: [f32; DRAWS] = [
            spread.position.x,
            spread.position.y,
            spread.direction,
            spread.speed,
            spread.angle,
            spread.spin,
            PI,
        ];
        let [x, y, direction, speed, angle, spin, anywhere] = ranges.map(|range| self.within(range));
        let way = motion.velocity.direction().unwrap_or_else(|| Rotation::new(anywhere).apply(Vec2::X));
        Motion {
            position: motion.position + Vec2::new(x, y),
            angle: motion.angle + direction + angle,
            velocity: Rotation::new(direction).apply(motion.velocity + way * speed),
            spin: motion.spin + spin,
        }
    }
}

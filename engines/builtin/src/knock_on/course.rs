//! The straight paths that bodies are taken to follow between blows.

use enginebay_api::Vec2;
use rustc_hash::FxHashMap;

use crate::body::Bodies;
use crate::narrow::Leg;
use crate::table::BodyIx;

/// Steps: how far a course is followed. One that all but arrives must not strike along the normal of far away.
pub const END: f32 = 1.0625;

/// How a body goes on from some time. Times are shares of the step, and rates are for a whole step.
#[derive(Clone, Copy, Default)]
pub struct Course {
    pub time: f32,
    /// What it has travelled and turned by then.
    pub done: (Vec2, f32),
    pub rate: (Vec2, f32),
    /// Of it and of all that push it along.
    pub inverse_mass: f32,
    pub blows: u8,
}

impl Course {
    pub fn done_at(&self, time: f32) -> (Vec2, f32) {
        (self.done.0 + self.rate.0 * (time - self.time), self.done.1 + self.rate.1 * (time - self.time))
    }

    /// Straight from where the body is now to where it is at a time.
    pub fn leg_to(&self, time: f32, bodies: &Bodies, body: BodyIx) -> Leg {
        let (travel, turn) = self.done_at(time);
        Leg::of(bodies, body, travel, turn)
    }

    /// From a time to the [`END`].
    pub fn leg_from(&self, time: f32, bodies: &Bodies, body: BodyIx) -> Leg {
        let (position, rotation) = self.leg_to(time, bodies, body).at(1.0);
        Leg { position, rotation, travel: self.rate.0 * (END - time), turn: self.rate.1 * (END - time) }
    }
}

/// Of the bodies that have left theirs.
pub struct Courses(pub FxHashMap<BodyIx, Course>);

impl Courses {
    pub fn of(&self, body: BodyIx, bodies: &Bodies, horizon: f32) -> Course {
        let motion = &bodies.motions[body];
        let seconds = if motion.is_awake() { horizon } else { 0.0 };
        let (rate, inverse_mass) =
            ((motion.velocity * seconds, motion.spin * seconds), bodies.table[body].inverse_mass);
        let first = Course { rate, inverse_mass, ..Course::default() };
        self.0.get(&body).copied().unwrap_or(first)
    }
}

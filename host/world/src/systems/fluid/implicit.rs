//! One backward Euler step for a body with dampers on it.
//!
//! A damper can only bring the velocity that it acts on toward its target, however strong it is, and so no
//! speed, coefficient or mass can make the step overshoot. Adding dampers one at a time, by Sherman and
//! Morrison's formula, gives the same result as solving for all at once.

use crate::MinMax;

/// Along x, along y, and about the centre: of a velocity, a force or an impulse.
pub(super) type Triple = [f64; 3];

/// No damper takes more than all but one part in this many of a velocity in a tick. What is left is then well
/// above the rounding of an engine's `f32`, which could otherwise change its sign.
const STIFFEST: f64 = 1e4;

pub(super) fn dot(a: Triple, b: Triple) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn each(part: impl FnMut(usize) -> f64) -> Triple {
    std::array::from_fn(part)
}

pub(super) struct Step {
    dt: f64,
    inverse_mass: Triple,
    /// The velocity that the body would reach with no damper.
    pub undamped: Triple,
    /// The velocity that it reaches with those so far.
    pub velocity: Triple,
    /// The inverse of the mass matrix with those dampers added to it.
    response: [Triple; 3],
}

impl Step {
    pub fn new(dt: f64, inverse_mass: Triple, undamped: Triple) -> Step {
        let response = std::array::from_fn(|row| each(|i| if i == row { inverse_mass[i] } else { 0.0 }));
        Step { dt, inverse_mass, undamped, velocity: undamped, response }
    }

    /// The inverse of the mass that the body has along an axis.
    pub fn mobility(&self, axis: Triple) -> f64 {
        dot(axis, each(|i| axis[i] * self.inverse_mass[i]))
    }

    /// Adds a force along `axis` of `strength` times the amount by which the velocity along it is below `target`.
    pub fn damp(&mut self, axis: Triple, strength: f64, target: f64) {
        let mobility = self.mobility(axis);
        if strength > 0.0 && mobility > 0.0 {
            let softness = (1.0 / (strength * self.dt)).at_least(mobility / STIFFEST);
            let yielding = self.response.map(|row| dot(row, axis));
            let gain = 1.0 / (softness + dot(axis, yielding));
            let impulse = gain * (target - dot(axis, self.velocity));
            self.velocity = each(|i| self.velocity[i] + yielding[i] * impulse);
            for (row, share) in self.response.iter_mut().zip(yielding) {
                *row = each(|i| row[i] - gain * share * yielding[i]);
            }
        }
    }

    /// The strength of the damper that stands for a force of k v², given the speed now and the undamped one.
    ///
    /// A body that slows down uses its present speed, with which coasting is exact at any rate. One that speeds
    /// up uses the speed that it will reach, so it never passes its terminal speed.
    pub fn quadratic(&self, k: f64, mobility: f64, now: f64, undamped: f64) -> f64 {
        let reached = 2.0 * undamped / (1.0 + (1.0 + 4.0 * k * mobility * self.dt * undamped).sqrt());
        k * now.at_least(reached)
    }
}

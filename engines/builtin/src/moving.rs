//! Moving the awake bodies to where the solver has taken them.

#![expect(unsafe_code, reason = "threads move different bodies of one table")]

use enginebay_api::{BodyState, Vec2};

use crate::Builtin;
use crate::body::{Bodies, Body, Motion};
use crate::crew::Shared;
use crate::sleep::CALM_SPEED;
use crate::solver::Solver;

/// Bodies.
const CHUNK: usize = 256;

impl Builtin {
    /// Lists the new states in the order of the awake bodies.
    pub(crate) fn move_bodies(&mut self, dt: f32, states: &mut Vec<BodyState>) {
        let Bodies { table, motions, awake, .. } = &mut self.bodies;
        let (table, motions) = (Shared::new(table.all_mut()), Shared::new(motions.all_mut()));
        let first = states.len();
        states.resize(first + awake.len(), BodyState::default());
        self.crew.chunks(&mut states[first..], CHUNK, |first, states| {
            for (state, &index) in states.iter_mut().zip(&awake[first..]) {
                // SAFETY: no body is twice in the list of the awake.
                let (body, motion) = unsafe { (table.item(index.into()), motions.item(index.into())) };
                advance(body, motion, &self.solver, dt);
                *state = body.state(motion);
            }
        });
    }
}

#[inline]
fn advance(body: &mut Body, motion: &mut Motion, solver: &Solver, dt: f32) {
    let (shift, turn) = solver.displacement(motion.slot);
    motion.pose = solver.end_pose(motion, body.angle);
    body.angle += f64::from(turn);
    (motion.velocity, motion.spin) = solver.velocity(motion.slot);
    (body.force, body.torque) = (Vec2::ZERO, 0.0);

    // Being pushed out of an overlap moves a body without giving it a velocity.
    let speed = |linear: Vec2, angular: f32| linear.length() + angular.abs() * body.reach;
    let calm = match body.is_dynamic() {
        true => {
            (speed(motion.velocity, motion.spin) < CALM_SPEED) & (speed(shift, turn) < 2.0 * CALM_SPEED * dt)
        }
        false => shift == Vec2::ZERO && turn == 0.0,
    };
    body.calm_time = if calm & body.can_sleep { body.calm_time + dt } else { 0.0 };
}

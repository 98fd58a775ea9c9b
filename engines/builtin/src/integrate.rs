//! Moving the awake bodies to where the solvers have taken them.

#![expect(unsafe_code, reason = "threads move different bodies of the same tables")]

use enginebay_api::{BodyState, Rotation, Vec2};

use crate::body::{Bodies, Body, Motion, Rest};
use crate::math::{Vec2d, reduced, sin_cos};
use crate::pool::{Shared, ThreadPool};
use crate::simd::{Real, Record, dispatch};
use crate::sleep::REST_SPEED;
use crate::solution::Solution;
use crate::world::World;

/// A remainder below this share of a step's travel is dropped. The reported state of a body in ordinary motion is then
/// all of it, and an engine that is built from that state goes on in the same way.
const NEGLIGIBLE: f32 = 1e-4;
/// Bodies.
const CHUNK: usize = 256;

/// Lists the new states in the order of the awake bodies.
pub fn move_bodies(
    World { bodies, settings, broad, .. }: &mut World,
    solution: &Solution,
    dt: f32,
    pool: &mut ThreadPool,
    states: &mut [BodyState],
) {
    let level = broad.level();
    let Bodies { table, motions, remainders, rests, awake, .. } = bodies;
    let (table, motions) = (Shared::new(table.all_mut()), Shared::new(motions.all_mut()));
    let (remainders, rests) = (Shared::new(remainders.all_mut()), Shared::new(rests.all_mut()));
    pool.chunks(states, CHUNK, |first, states| {
        let (awake, mut angles) = (&awake[first..first + states.len()], [0.0; CHUNK]);
        for ((state, angle), &index) in states.iter_mut().zip(&mut angles).zip(awake) {
            let index = usize::from(index);
            // SAFETY: no body is twice in the list of the awake, as `Bodies::join_awake` checks.
            let (body, motion, remainder, rest) = unsafe {
                (table.item(index), motions.item(index), remainders.item(index), rests.item(index))
            };
            if settings.sleep.is_on() {
                follow_rest(rest, body, motion, solution, settings.gravity, dt);
            }
            advance(body, motion, remainder, solution);
            (*state, *angle) = (body.state(motion), reduced(body.angle));
        }
        // In a loop of their own, the sines take all the lanes.
        let mut rotations = [Rotation { cos: 1.0, sin: 0.0 }; CHUNK];
        dispatch!(level, _ => for (rotation, &angle) in rotations.iter_mut().zip(&angles[..awake.len()]) {
            (rotation.sin, rotation.cos) = sin_cos(angle);
        });
        for (&index, &rotation) in awake.iter().zip(&rotations) {
            // SAFETY: as above.
            unsafe { motions.item(index.into()) }.pose.rotation = rotation;
        }
    });
}

/// Leaves the rotation as it was.
#[inline]
fn advance(body: &mut Body, motion: &mut Motion, Record([x, y, ..]): &mut Record, solution: &Solution) {
    let (shift, turn) = solution.displacement(motion.slot);
    let position = Vec2d::from(motion.pose.position) + Vec2::new(*x, *y).into() + shift.into();
    body.angle += f64::from(turn);
    motion.pose.position = position.into();
    let remainder = Vec2::from(position - motion.pose.position.into());
    let is_negligible = body.direct_steps == 0
        && remainder.length_squared() < NEGLIGIBLE * NEGLIGIBLE * shift.length_squared();
    Vec2 { x: *x, y: *y } = if is_negligible { Vec2::ZERO } else { remainder };
    (motion.velocity, motion.spin) = solution.velocity(motion.slot);
    (body.force, body.torque, body.direct_steps) = (Vec2::ZERO, 0.0, body.direct_steps.saturating_sub(1));
}

#[inline]
fn follow_rest(rest: &mut Rest, body: &Body, motion: &Motion, solution: &Solution, gravity: Vec2, dt: f32) {
    let ((shift, turn), (velocity, spin)) =
        (solution.displacement(motion.slot), solution.velocity(motion.slot));
    if !rest.can_sleep || velocity.length_squared() >= REST_SPEED * REST_SPEED {
        return rest.reset();
    }
    if !body.is_dynamic() {
        return rest.time = if shift == Vec2::ZERO && turn == 0.0 { rest.time + dt } else { 0.0 };
    }
    // Being pushed out of an overlap moves a body without giving it a velocity.
    let speed = |linear: Vec2, angular: f32| linear.length() + angular.abs() * body.size();
    let (speed, gain) =
        (speed(velocity, spin).at_least(0.5 * speed(shift, turn) / dt), velocity - motion.velocity);
    let free = (gravity * body.gravity_scale + body.force * body.inverse_mass) * dt;
    let is_on_soft = body.direct_steps == 0 && (gain - free).length_squared() > 0.25 * free.length_squared();
    rest.follow(speed, [gain.x, gain.y, (spin - motion.spin) * body.size()], is_on_soft, dt);
}

//! Taking a rolling contact where it will be in the middle of the step.
//!
//! The solvers keep a contact's normal and arms through a step. Were those the ones of its start, the torque on whatever
//! rocks would always come late, and a plank on a log would rock ever harder.

use super::manifold::Manifold;
use crate::simd::{Mask, Real, Xy};

/// Radians a second: a pair that rests on one point and turns faster is collided afresh at every step.
pub const LEAST_SPIN: f32 = 0.01;
/// Radians: the most that a normal, and a pair, may turn in half a step for a first-order guess to hold.
pub const MAX_TILT: f32 = 0.2;
const MAX_TURN: f32 = 0.6;
/// Metres: a point with a wider gap is off the surface.
const LIFTED: f32 = 0.0005;

/// The lanes in which one of two points, at these gaps, is off the surface.
#[inline(always)]
pub fn is_tipped<R: Real>([first, second]: [R; 2]) -> Mask<R> {
    first.at_least(second).above(first.like(LIFTED))
}

/// Half a step of the motion of body `b`, in the frame of `a`.
#[derive(Clone, Copy)]
pub struct HalfStep<R> {
    pub start: Xy<R>,
    pub travel: Xy<R>,
    pub turn: R,
}

/// Moves the points of the chosen lanes' manifolds along the surfaces, and leaves their gaps. Returns the angle that
/// each normal turns by, and the lanes that were moved.
#[inline(always)]
pub fn roll<R: Real>(
    manifold: &mut Manifold<R>,
    [radius_a, radius_b]: [R; 2],
    HalfStep { start, travel, turn }: HalfStep<R>,
    chosen: Mask<R>,
) -> (R, Mask<R>) {
    let (point, tangent, one) = (manifold.points[0], manifold.normal.perp(), turn.like(1.0));
    let slip = travel.dot(tangent) + turn * (point - start).dot(manifold.normal);

    // A face is a circle of no curvature. `share` is the part that `a` has of the two radii of curvature.
    let (on_a, on_b) = (manifold.face.negative(), manifold.face.positive());
    let curvature = (radius_a + radius_b).inverse_or_zero().only(!(on_a | on_b));
    let share = one.when(on_a, radius_a * curvature);
    let reduced_radius = radius_a.when(on_b, share * radius_b);
    let tilt = curvature * slip + (one - share) * turn;

    let rolls =
        chosen & tilt.magnitude().below(turn.like(MAX_TILT)) & turn.magnitude().below(turn.like(MAX_TURN));
    // The other lanes keep every bit, as they would in a vector of their own. Adding zero would change a negative zero.
    let (shift, other) = (tangent * (share * slip + reduced_radius * turn), manifold.points[1]);
    manifold.points = [(point + shift).when(rolls, point), (other + shift).when(rolls, other)];
    manifold.normal = tilted(manifold.normal, tilt).when(rolls, manifold.normal);
    (tilt, rolls)
}

/// A direction turned by a small angle.
#[inline(always)]
pub fn tilted<R: Real>(direction: Xy<R>, angle: R) -> Xy<R> {
    direction.turned(Xy::new(angle.like(1.0) - angle * angle * 0.5, angle))
}

//! The narrow phase: turns each near pair into the points at which it touches, or will during this step.
//!
//! A fast pair is *predicted*: `b` is moved along its path to where it would strike, and the manifold found
//! there is measured back to the present. The solver then lets the gap close and no more. So nothing sinks in
//! before it is noticed, the normal is that of the real impact, and a near miss is left alone.

pub mod manifold;
#[cfg(test)]
mod tests;

use enginebay_api::Vec2;

use crate::body::Motion;
use crate::contact::{Contact, Memory, Point};
use crate::math::Pose;
use crate::shape::Convex;
use manifold::{Manifold, collide};

/// A manifold is reused until the pair has shifted by this share of its two skins.
const REUSE_SHARE: f32 = 0.1;
/// A path is followed until it dips in by this share of the two skins. One that never does is a miss.
const DIP_SHARE: f32 = 0.1;
/// Each advance along the path is a step of Newton's method, so few are ever needed.
const MOST_ADVANCES: usize = 6;
/// The cosine of the angle past which a normal is a new one, whose old forces mean nothing.
const SAME_NORMAL: f32 = 0.8;

/// Brings a contact up to date. `horizon` is how many seconds ahead to look: the step, or none.
#[inline]
pub fn update(contact: &mut Contact, [a, b]: [Convex; 2], [motion_a, motion_b]: [&Motion; 2], horizon: f32) {
    let skins = a.shape.skin + b.shape.skin;
    let offset = motion_b.pose.position - motion_a.pose.position;

    // The commonest pair needs neither a frame nor a memory, unless it is fast.
    if a.shape.is_circle() && a.shape.swing + b.shape.swing == 0.0 {
        let travel = (motion_b.velocity - motion_a.velocity) * horizon;
        let radii = [a.shape.radius, b.shape.radius];
        let at = |offset: Vec2, _| Manifold::of_discs(Vec2::ZERO, offset, radii, Vec2::Y);
        let (manifold, advance) = predict(offset, travel, skins, skins, at);
        let normal = manifold.normal;
        return take(contact, &manifold, normal, offset + advance, advance);
    }

    let frame = motion_a.pose.rotation;
    let pose = motion_a.pose.view_of(&motion_b.pose);
    let travel = frame.undo(motion_b.velocity - motion_a.velocity - offset.perp() * motion_a.spin) * horizon;
    let swing = ((motion_b.spin - motion_a.spin).abs() * horizon).min(1.0) * b.shape.swing;
    if contact.remembers && recall(contact, &pose, b.shape.swing, travel.length() + swing, skins) {
        contact.normal = frame.apply(contact.memory.normal);
        return;
    }

    let at = |position: Vec2, reach| collide(a, b, &Pose { position, ..pose }, reach);
    let (manifold, advance) = predict(pose.position, travel, skins, skins + swing, at);
    take(contact, &manifold, frame.apply(manifold.normal), pose.position + advance, advance);
    let gaps = if contact.is_active() { manifold.gaps } else { [manifold.separation; 2] };
    contact.memory = Memory { pose, normal: manifold.normal, gaps };
    contact.remembers = advance == Vec2::ZERO;
}

/// The manifold that matters while `b` moves from `start` by `travel`, and how far along it was found. It has
/// no points if the shapes will stay more than `margin` apart. `at` gives the manifold at a position.
#[inline]
fn predict(
    start: Vec2,
    travel: Vec2,
    skins: f32,
    margin: f32,
    at: impl Fn(Vec2, f32) -> Manifold,
) -> (Manifold, Vec2) {
    let present = at(start, margin);
    let (mut manifold, mut time) = (present, 0.0);
    if travel.length_squared() > skins * skins && present.separation > 0.0 {
        let dip = DIP_SHARE * skins;
        let strikes = |manifold: &Manifold, time: f32| {
            let closing = -manifold.normal.dot(travel);
            closing > 0.0 && closing * (1.0 - time) > manifold.separation
        };
        for _ in 0..MOST_ADVANCES {
            if !strikes(&manifold, time) || manifold.separation < -0.5 * dip || time == 1.0 {
                break;
            }
            time = (time - (manifold.separation + dip) / manifold.normal.dot(travel)).min(1.0);
            manifold = at(start + travel * time, margin);
        }
        // It seemed bound to strike, but the surfaces curve away from each other. Only its spin can hit now.
        if time > 0.0 && !strikes(&manifold, time) {
            (manifold, time) =
                (Manifold { count: if margin > 2.0 * skins { present.count } else { 0 }, ..present }, 0.0);
        }
    }
    let reach = margin + (-manifold.normal.dot(travel)).max(0.0) * (1.0 - time);
    if manifold.separation > reach {
        manifold.count = 0;
    }
    manifold.trim(reach + skins);
    (manifold, travel * time)
}

/// Takes a manifold found with body `b` at `position`, which is `advance` ahead of where it is.
#[inline]
fn take(contact: &mut Contact, manifold: &Manifold, world_normal: Vec2, position: Vec2, advance: Vec2) {
    let (old, old_count) = (contact.points, contact.point_count);
    contact.point_count = manifold.count as u8;
    if manifold.count == 0 {
        return;
    }
    let normal = manifold.normal;
    let (offset, lead) = (position.cross(normal), normal.dot(advance));
    contact.points = [0, 1].map(|i| {
        let arm_a = manifold.points[i].cross(normal);
        Point { arm_a, arm_b: arm_a - offset, gap: manifold.gaps[i] - lead, force: 0.0 }
    });
    let depth = 0.5 * (manifold.points[0] + manifold.points[1]).dot(normal);
    contact.tangent_arms = [depth, depth - position.dot(normal)];

    // Points keep their order, so old forces find their new points without naming any features.
    let continues = old_count > 0 && contact.normal.dot(world_normal) > SAME_NORMAL;
    contact.normal = world_normal;
    let [first, second] = &mut contact.points;
    match (old_count, manifold.count) {
        _ if !continues => contact.tangent_force = 0.0,
        (2, 2) => (first.force, second.force) = (old[0].force, old[1].force),
        (2, _) => first.force = old[0].force + old[1].force,
        (_, 2) if (second.arm_a - old[0].arm_a).abs() < (first.arm_a - old[0].arm_a).abs() => {
            second.force = old[0].force;
        }
        _ => first.force = old[0].force,
    }
}

/// Corrects the remembered manifold for how the pair has shifted since, if that is little enough. `motion` is
/// the most that any point of `b` will move in this step, as seen from `a`.
#[inline]
fn recall(contact: &mut Contact, pose: &Pose, swing: f32, motion: f32, skins: f32) -> bool {
    let memory = &contact.memory;
    let shift = pose.position - memory.pose.position;
    let turn = memory.pose.rotation.undo(Vec2::new(pose.rotation.cos, pose.rotation.sin));
    let drift = shift.x.abs() + shift.y.abs() + (turn.y.abs() + (1.0 - turn.x)) * swing;
    let settled = drift < REUSE_SHARE * skins && motion < skins;
    if !contact.is_active() {
        return memory.gaps[0] - drift - motion > skins || (settled && memory.gaps[0] < 0.5 * skins);
    }
    if settled {
        for (point, gap) in contact.points.iter_mut().zip(memory.gaps) {
            point.gap = gap + memory.normal.dot(shift) + point.arm_b * turn.y;
        }
    }
    settled
}

//! Motor and friction joints, as a motor on each of three axes.
//!
//! Each motor has a greatest force of its own, which would make the joint √2 times as strong along a diagonal. So
//! before each step the x axis is turned the way that the force will point, and y gets what x is expected to leave.

use enginebay_adapter::{Drive, Rigid};
use enginebay_api::{JointDef, JointSupplement, Motor, Rotation, Vec2};
use rapier2d::prelude::{GenericJoint, JointAxesMask, JointAxis};

use crate::convert::pose;
use crate::joints::{bare, driven};

/// The joint for a step of `dt`. `force` is what it last put on `b`, in `a`'s frame.
pub fn aim(
    def: &JointDef,
    supplement: &JointSupplement,
    [a, b]: [&Rigid; 2],
    force: Vec2,
    dt: f32,
) -> GenericJoint {
    let (drive, turn) = (Drive::new(def, supplement, [a, b], dt), Rotation::new(a.state.angle));
    let velocity = b.velocity_at(b.arm(def.frame_b.anchor)) - a.velocity_at(a.arm(drive.anchor_on_a));
    let impulse = impulse_for(
        [(a, a.arm(drive.anchor_on_a)), (b, b.arm(def.frame_b.anchor))],
        drive.velocity - velocity,
    );
    let needed = force + turn.undo(impulse) / dt;
    let (x, wanted) = (needed.direction().unwrap_or(Vec2::X), turn.undo(drive.velocity));
    let used = (needed.length() / supplement.max_force).min(1.0);

    let mut joint = bare(def, JointAxesMask::empty());
    joint.local_frame1 = pose(drive.anchor_on_a, x.y.atan2(x.x));
    let motors = [
        (JointAxis::LinX, wanted.dot(x), supplement.max_force),
        (JointAxis::LinY, wanted.dot(x.perp()), supplement.max_force * (1.0 - used * used).sqrt()),
        (JointAxis::AngX, drive.spin, supplement.max_torque),
    ];
    motors.into_iter().fold(joint, |joint, (axis, speed, max_force)| {
        driven(joint, axis, Motor { enabled: true.into(), speed, max_force })
    })
}

/// The impulse between the ends of two arms that changes their relative velocity by so much.
fn impulse_for(ends: [(&Rigid, Vec2); 2], change: Vec2) -> Vec2 {
    let response = |push: Vec2| {
        let [a, b] = ends.map(|(body, arm)| {
            push * body.inverse_mass + arm.perp() * (arm.cross(push) * body.inverse_inertia)
        });
        a + b
    };
    let (x, y) = (response(Vec2::X), response(Vec2::Y));
    Vec2::new(change.cross(y), x.cross(change)) / x.cross(y).max(f32::MIN_POSITIVE)
}

//! Poses and debug lines.

use std::mem::MaybeUninit;

use enginebay_physics::{Line, Pose};

use crate::call::{list, read};
use crate::status::EbpStatus;
use crate::value::{EbpBodyId, EbpVec2};
use crate::world::EbpWorld;

/// Where to draw a body. After `ebp_advance` it lies between the last two ticks, and after `ebp_step` at the last.
#[repr(C)]
#[derive(Default)]
pub struct EbpPose {
    body: EbpBodyId,
    user_data: u64,
    /// Of its origin.
    position: EbpVec2,
    angle: f32,
}

impl From<Pose> for EbpPose {
    fn from(pose: Pose) -> EbpPose {
        EbpPose {
            body: pose.body.into(),
            user_data: pose.user_data,
            position: pose.position.into(),
            angle: pose.angle,
        }
    }
}

/// A line to draw.
#[repr(C)]
pub struct EbpLine {
    from: EbpVec2,
    to: EbpVec2,
    /// Whose outline it is, or `ebp_background()` for a joint or a fluid. A body's lines follow each other.
    body: EbpBodyId,
    /// Red, green and blue: the `color` that a scene gave the body. Otherwise it tells fixed, kinematic, awake and sleeping
    /// bodies, sensors, joints and fluids apart.
    color: [u8; 3],
}

/// The pose of each body that has moved, been added or been placed since this was last called. The first call lists all.
/// What sleeps or is fixed is then left out, so the cost follows what moves.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_poses(
    world: Option<&mut EbpWorld>,
    poses: Option<&mut MaybeUninit<*const EbpPose>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, poses, count, |world, loans| Ok(loans.poses.fill(world.poses(), |&pose, _| pose.into())))
}

/// The pose of one body.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_pose(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    pose: Option<&mut MaybeUninit<EbpPose>>,
) -> EbpStatus {
    read(world, pose, |world| Ok(world.body(body.get())?.pose().into()))
}

/// The outline of every enabled shape and every fluid, and lines for the joints. They are placed as poses are.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_debug_lines(
    world: Option<&mut EbpWorld>,
    lines: Option<&mut MaybeUninit<*const EbpLine>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, lines, count, |world, loans| {
        let lines = &mut loans.debug_lines.items;
        lines.clear();
        world.debug_lines(|Line { from, to, color, body, .. }| {
            lines.push(EbpLine { from: from.into(), to: to.into(), body: body.into(), color });
        });
        Ok(lines)
    })
}

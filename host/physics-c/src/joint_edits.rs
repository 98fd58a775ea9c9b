//! Finding, reading, changing and removing a joint.

use std::mem::MaybeUninit;

use crate::call::{change, lend, list, read};
use crate::pointer::Text;
use crate::status::EbpStatus;
use crate::value::{EbpBodyId, EbpJointId, EbpVec2};
use crate::world::EbpWorld;

/// A joint as it is now.
#[repr(C)]
#[derive(Default)]
pub struct EbpJointState {
    /// The first body, or `ebp_background()`.
    a: EbpBodyId,
    b: EbpBodyId,
    /// Where it is fixed to each, in the world.
    anchors: [EbpVec2; 2],
    /// The angle, travel or distance that its limits act on. For a pulley it is the rope in use, for a drive or a friction
    /// joint the angle, and for a gear 0.
    coordinate: f32,
    /// The speed that a motor would drive: a wheel's spin relative to `a`, and otherwise that of the coordinate. For a gear or
    /// a pulley it is 0.
    speed: f32,
    /// Whether the coordinate is kept between the two `limits`.
    has_limits: bool,
    limits: [f32; 2],
}

/// How hard a joint held in its last tick awake, with its limits, spring and motor.
#[repr(C)]
#[derive(Default)]
pub struct EbpJointLoad {
    /// Its size, in N.
    force: f32,
    /// Its size, in N m.
    torque: f32,
}

/// Removes a joint, and any gear that uses it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_remove_joint(world: Option<&mut EbpWorld>, joint: EbpJointId) -> EbpStatus {
    change(world, |world| Ok(world.remove_joint(joint.get())?))
}

/// The joint of that name.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_find_joint(
    world: Option<&EbpWorld>,
    name: Text,
    id: Option<&mut MaybeUninit<EbpJointId>>,
) -> EbpStatus {
    read(world, id, |world| Ok(world.find_joint(name.get("name")?)?.into()))
}

/// Reads a joint. EBP_ERROR_STALE means that it is gone.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_joint(
    world: Option<&EbpWorld>,
    joint: EbpJointId,
    state: Option<&mut MaybeUninit<EbpJointState>>,
) -> EbpStatus {
    read(world, state, |world| {
        let joint = world.joint(joint.get())?;
        let [a, b] = joint.bodies().map(Into::into);
        Ok(EbpJointState {
            a,
            b,
            anchors: joint.anchors().map(Into::into),
            coordinate: joint.coordinate(),
            speed: joint.speed(),
            has_limits: joint.limits().is_some(),
            limits: joint.limits().unwrap_or_default(),
        })
    })
}

/// Whether the ticks to come give joints their loads. It is off at first, and changes no motion.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_measure_joints(world: Option<&mut EbpWorld>, measure: bool) -> EbpStatus {
    change(world, |world| {
        world.measure_joints(measure);
        Ok(())
    })
}

/// It is an error but after `ebp_measure_joints`, and zero until the joint's first tick awake since then.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_joint_load(
    world: Option<&EbpWorld>,
    joint: EbpJointId,
    load: Option<&mut MaybeUninit<EbpJointLoad>>,
) -> EbpStatus {
    read(world, load, |world| {
        let joint = world.joint(joint.get())?;
        Ok(EbpJointLoad { force: joint.force()?, torque: joint.torque()? })
    })
}

/// Every joint, in an order that is the same in every run.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_joints(
    world: Option<&mut EbpWorld>,
    joints: Option<&mut MaybeUninit<*const EbpJointId>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, joints, count, |world, loans| {
        Ok(loans.joints.fill(world.joints(), |joint, _| joint.id().into()))
    })
}

/// A joint's name.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_joint_name(
    world: Option<&mut EbpWorld>,
    joint: EbpJointId,
    name: Option<&mut MaybeUninit<Text>>,
) -> EbpStatus {
    lend(world, name, |world, loans| Ok(loans.joint_name.one(world.joint(joint.get())?.name())))
}

/// Sets its motor. A `max_force` of 0 switches it off.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_motor(
    world: Option<&mut EbpWorld>,
    joint: EbpJointId,
    speed: f32,
    max_force: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_motor(joint.get(), speed, max_force)?))
}

/// Sets its spring. An `hz` of 0 takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_spring(
    world: Option<&mut EbpWorld>,
    joint: EbpJointId,
    hz: f32,
    damping: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_spring(joint.get(), hz, damping)?))
}

/// Sets its limits. On a distance joint, this winds a rope in or out.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_limits(
    world: Option<&mut EbpWorld>,
    joint: EbpJointId,
    low: f32,
    high: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_limits(joint.get(), low, high)?))
}

/// Tells a drive where to take the origin of `b`, and to what angle, both in the frame of `a`.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_target(
    world: Option<&mut EbpWorld>,
    joint: EbpJointId,
    position: EbpVec2,
    radians: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_target(joint.get(), position, radians)?))
}

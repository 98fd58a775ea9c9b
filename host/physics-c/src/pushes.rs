//! Impulses, forces and the pointer.

use crate::call::change;
use crate::status::EbpStatus;
use crate::value::{EbpBodyId, EbpVec2};
use crate::world::EbpWorld;

/// An impulse at a body's centre of mass, in N s. It acts once, at the start of the next tick. Like all pushes, it wakes a
/// dynamic body, and does nothing to any other.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_apply_impulse(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    impulse: EbpVec2,
) -> EbpStatus {
    change(world, |world| Ok(world.apply_impulse(body.get(), impulse)?))
}

/// An impulse at a point of the world, which also turns it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_apply_impulse_at(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    impulse: EbpVec2,
    point: EbpVec2,
) -> EbpStatus {
    change(world, |world| Ok(world.apply_impulse_at(body.get(), impulse, point)?))
}

/// An impulse that only turns it, in N m s.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_apply_angular_impulse(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    impulse: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.apply_angular_impulse(body.get(), impulse)?))
}

/// A force at its centre of mass, in N. It acts throughout the next step or advance, however many ticks that takes, and
/// then ends.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_apply_force(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    force: EbpVec2,
) -> EbpStatus {
    change(world, |world| Ok(world.apply_force(body.get(), force)?))
}

/// A force at a point of the world, which also turns it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_apply_force_at(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    force: EbpVec2,
    point: EbpVec2,
) -> EbpStatus {
    change(world, |world| Ok(world.apply_force_at(body.get(), force, point)?))
}

/// A torque, in N m, which lasts as a force does.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_apply_torque(world: Option<&mut EbpWorld>, body: EbpBodyId, torque: f32) -> EbpStatus {
    change(world, |world| Ok(world.apply_torque(body.get(), torque)?))
}

/// Gives each dynamic body within the radius an impulse away from the centre. It is `impulse` there, and falls evenly to
/// zero at the radius. A negative one pulls. Walls give no shelter.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_explode(
    world: Option<&mut EbpWorld>,
    center: EbpVec2,
    radius: f32,
    impulse: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.explode(center, radius, impulse)?))
}

/// Takes hold of a dynamic body at a point of the world, as a pointer does, in place of any other.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_grab(world: Option<&mut EbpWorld>, body: EbpBodyId, point: EbpVec2) -> EbpStatus {
    change(world, |world| Ok(world.grab(body.get(), point)?))
}

/// Pulls what is grabbed toward a point, on a stiff spring. It does nothing if nothing is grabbed.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_drag(world: Option<&mut EbpWorld>, point: EbpVec2) -> EbpStatus {
    change(world, |world| Ok(world.drag(point)?))
}

/// Lets go of what is grabbed.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_release(world: Option<&mut EbpWorld>) -> EbpStatus {
    change(world, |world| {
        world.release();
        Ok(())
    })
}

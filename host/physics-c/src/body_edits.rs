//! Changing a body and its shapes.

use enginebay_physics::Shapes;

use crate::body::{EbpBodyKind, body_kind};
use crate::call::change;
use crate::pointer::Text;
use crate::status::{EbpStatus, Result};
use crate::value::{EbpBodyId, EbpVec2};
use crate::world::EbpWorld;

fn shapes(body: EbpBodyId, name: &Text) -> Result<Shapes<'_>> {
    Ok(name.name()?.map_or(body.get().into(), |name| (body.get(), name).into()))
}

/// Puts a body's origin there at once, and wakes it, as do the changes below. It hits nothing on the way. To have a
/// platform carry things along, make it kinematic and set its velocity instead.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_position(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    position: EbpVec2,
) -> EbpStatus {
    change(world, |world| Ok(world.set_position(body.get(), position)?))
}

/// Turns it about its origin at once.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_angle(world: Option<&mut EbpWorld>, body: EbpBodyId, radians: f32) -> EbpStatus {
    change(world, |world| Ok(world.set_angle(body.get(), radians)?))
}

/// Sets the velocity of its centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_velocity(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    velocity: EbpVec2,
) -> EbpStatus {
    change(world, |world| Ok(world.set_velocity(body.get(), velocity)?))
}

/// Sets its angular velocity.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_spin(world: Option<&mut EbpWorld>, body: EbpBodyId, spin: f32) -> EbpStatus {
    change(world, |world| Ok(world.set_spin(body.get(), spin)?))
}

/// Changes what moves it. Its joints stay.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_kind(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    kind: EbpBodyKind,
) -> EbpStatus {
    change(world, |world| Ok(world.set_kind(body.get(), body_kind(kind)?)?))
}

/// A disabled body neither moves nor collides, no query finds it, and its joints hold nothing. It keeps its id.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_enabled(world: Option<&mut EbpWorld>, body: EbpBodyId, enabled: bool) -> EbpStatus {
    change(world, |world| Ok(world.set_enabled(body.get(), enabled)?))
}

/// Sets the mass of a dynamic body, and scales its inertia with it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_mass(world: Option<&mut EbpWorld>, body: EbpBodyId, kilograms: f32) -> EbpStatus {
    change(world, |world| Ok(world.set_mass(body.get(), kilograms)?))
}

/// Sets its `linear_damping` and `angular_damping`.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_damping(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    linear: f32,
    angular: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_damping(body.get(), linear, angular)?))
}

/// Multiplies gravity for this body.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_gravity_scale(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    scale: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_gravity_scale(body.get(), scale)?))
}

/// Sets the friction of its shapes of that name, or of all of them if `shape` is null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_friction(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    shape: Text,
    friction: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_friction(shapes(body, &shape)?, friction)?))
}

/// The same for their restitution.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_restitution(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    shape: Text,
    restitution: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_restitution(shapes(body, &shape)?, restitution)?))
}

/// The same for their surface speed. With a null `shape` it sets that of the body's belts, or of all its shapes if it
/// has none.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_surface_speed(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    shape: Text,
    speed: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_surface_speed(shapes(body, &shape)?, speed)?))
}

/// The same for what they meet.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_filter(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    shape: Text,
    category: u32,
    mask: u32,
    group: u32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_filter(shapes(body, &shape)?, category, mask, group)?))
}

/// Wakes it, and does nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_wake(world: Option<&mut EbpWorld>, body: EbpBodyId) -> EbpStatus {
    change(world, |world| Ok(world.wake(body.get())?))
}

/// Sets the game's own number for it, without waking it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_user_data(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    user_data: u64,
) -> EbpStatus {
    change(world, |world| Ok(world.set_user_data(body.get(), user_data)?))
}

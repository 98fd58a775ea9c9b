//! Reading a body.

use std::mem::MaybeUninit;

use enginebay_physics::BodyKind;

use crate::body::{EBP_BODY_DYNAMIC, EBP_BODY_FIXED, EBP_BODY_KINEMATIC, EbpBodyKind};
use crate::call::{lend, list, read};
use crate::pointer::Text;
use crate::status::EbpStatus;
use crate::value::{EbpBodyId, EbpVec2};
use crate::world::EbpWorld;

/// A body as it is after the last tick, and after any change since. To draw it, use its pose.
#[repr(C)]
#[derive(Default)]
pub struct EbpBodyState {
    kind: EbpBodyKind,
    /// Of its origin.
    position: EbpVec2,
    /// It counts whole turns, so it never jumps.
    angle: f32,
    /// Of its centre of mass. An impulse shows in it after the next tick.
    velocity: EbpVec2,
    /// Its angular velocity.
    spin: f32,
    /// In kilograms. Only that of a dynamic body has any effect.
    mass: f32,
    /// About its centre of mass, in kg m².
    inertia: f32,
    /// In the world.
    center_of_mass: EbpVec2,
    /// It has come to rest, and costs no time until something wakes it.
    asleep: bool,
    enabled: bool,
    user_data: u64,
}

/// An upright box, by its least and its greatest corner.
#[repr(C)]
#[derive(Default)]
pub struct EbpBounds {
    low: EbpVec2,
    high: EbpVec2,
}

/// Reads a body. EBP_ERROR_STALE means that it is gone.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_body(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    state: Option<&mut MaybeUninit<EbpBodyState>>,
) -> EbpStatus {
    read(world, state, |world| {
        let body = world.body(body.get())?;
        Ok(EbpBodyState {
            kind: match body.kind() {
                BodyKind::Fixed => EBP_BODY_FIXED,
                BodyKind::Kinematic => EBP_BODY_KINEMATIC,
                BodyKind::Dynamic => EBP_BODY_DYNAMIC,
            },
            position: body.position().into(),
            angle: body.angle(),
            velocity: body.velocity().into(),
            spin: body.spin(),
            mass: body.mass(),
            inertia: body.inertia(),
            center_of_mass: body.center_of_mass().into(),
            asleep: body.is_asleep(),
            enabled: body.is_enabled(),
            user_data: body.user_data(),
        })
    })
}

/// Every body, in an order that is the same in every run.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_bodies(
    world: Option<&mut EbpWorld>,
    bodies: Option<&mut MaybeUninit<*const EbpBodyId>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, bodies, count, |world, loans| {
        Ok(loans.bodies.fill(world.bodies(), |body, _| body.id().into()))
    })
}

/// A body's name. A spawn has that of its emitter.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_body_name(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    name: Option<&mut MaybeUninit<Text>>,
) -> EbpStatus {
    lend(world, name, |world, loans| Ok(loans.body_name.one(world.body(body.get())?.name())))
}

/// The `data` that its scene gave it, or the properties from its map, as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_body_data(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    json: Option<&mut MaybeUninit<Text>>,
) -> EbpStatus {
    lend(world, json, |world, loans| Ok(loans.body_data.one(world.body(body.get())?.data())))
}

/// One of the counters that its scene gave it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_body_counter(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    name: Text,
    value: Option<&mut MaybeUninit<f64>>,
) -> EbpStatus {
    read(world, value, |world| Ok(world.body(body.get())?.counter(name.get("name")?)?))
}

/// The box around its shapes.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_body_bounds(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    bounds: Option<&mut MaybeUninit<EbpBounds>>,
) -> EbpStatus {
    read(world, bounds, |world| {
        let [low, high] = world.body(body.get())?.bounds().map(Into::into);
        Ok(EbpBounds { low, high })
    })
}

/// Where a point of its own frame is in the world.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_to_world(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    point: EbpVec2,
    result: Option<&mut MaybeUninit<EbpVec2>>,
) -> EbpStatus {
    read(world, result, |world| Ok(world.body(body.get())?.to_world(point).into()))
}

/// Where a point of the world is in its own frame.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_to_local(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    point: EbpVec2,
    result: Option<&mut MaybeUninit<EbpVec2>>,
) -> EbpStatus {
    read(world, result, |world| Ok(world.body(body.get())?.to_local(point).into()))
}

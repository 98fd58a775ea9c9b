//! A world: making, stepping and setting it.

use std::mem::MaybeUninit;

use enginebay_physics::{World, YAxis};

use crate::call::{answer, change, make, read, sound};
use crate::drawing::{EbpLine, EbpPose};
use crate::event::EbpEvent;
use crate::pointer::{Lent, Text};
use crate::query::EbpHit;
use crate::status::{EbpStatus, guarded, unknown_tag};
use crate::value::{EbpBodyId, EbpJointId, EbpVec2};

/// Bodies, joints, fluids and emitters, and the engine that moves them.
pub struct EbpWorld {
    pub(crate) world: World,
    pub(crate) loans: Loans,
    pub(crate) is_broken: bool,
}

/// What each function that returns a text or an array has returned last.
#[derive(Default)]
pub(crate) struct Loans {
    pub bodies: Lent<EbpBodyId>,
    pub body_name: Lent<Text>,
    pub body_data: Lent<Text>,
    pub joints: Lent<EbpJointId>,
    pub joint_name: Lent<Text>,
    pub events: Lent<EbpEvent>,
    pub poses: Lent<EbpPose>,
    pub debug_lines: Lent<EbpLine>,
    pub cast_ray: Lent<EbpHit>,
    pub cast_ray_all: Lent<EbpHit>,
    pub cast_shape: Lent<EbpHit>,
    pub overlap_point: Lent<EbpBodyId>,
    pub overlap_shape: Lent<EbpBodyId>,
    pub touching: Lent<EbpBodyId>,
    pub engine: Lent<Text>,
    pub notices: Lent<Text>,
    pub warnings: Lent<Text>,
    pub recording: Lent<Text>,
    pub to_scene: Lent<Text>,
}

impl EbpWorld {
    pub(crate) fn boxed(world: World) -> Option<Box<EbpWorld>> {
        Some(Box::new(EbpWorld { world, loans: Loans::default(), is_broken: false }))
    }
}

/// Which way +y points on the screen: an EBP_Y_ value. It decides the default gravity, and which way up a ragdoll stands.
pub type EbpYAxis = u32;
/// As in a graph. A positive angle looks counterclockwise.
pub const EBP_Y_UP: EbpYAxis = 1;
/// As in most windows and in Tiled. A positive angle looks clockwise.
pub const EBP_Y_DOWN: EbpYAxis = 2;

/// What holds for a whole world now.
#[repr(C)]
#[derive(Default)]
pub struct EbpWorldState {
    /// How many ticks have been taken.
    ticks: u64,
    /// How many seconds have been simulated.
    time: f64,
    /// The acceleration of a falling body.
    gravity: EbpVec2,
    /// How many ticks make a second.
    hz: f32,
    /// How many of its lengths make a metre: 1, unless it is in pixels.
    pixels_per_metre: f32,
    y_axis: EbpYAxis,
}

/// Makes an empty world in metres, with y up, a gravity of 9.81 m/s^2 and 120 ticks a second. It runs on the built-in
/// engine, on the caller's thread.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_new_world(world: Option<&mut MaybeUninit<Option<Box<EbpWorld>>>>) -> EbpStatus {
    answer(world, || Ok(EbpWorld::boxed(World::new())))
}

/// Makes one whose lengths, speeds and accelerations are in pixels. Gravity points down the screen. Choose the scale so
/// that what moves is between about 0.1 and 10 m across.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_new_world_in_pixels(
    pixels_per_metre: f32,
    y_axis: EbpYAxis,
    world: Option<&mut MaybeUninit<Option<Box<EbpWorld>>>>,
) -> EbpStatus {
    answer(world, || {
        let y_axis = match y_axis {
            EBP_Y_UP => YAxis::Up,
            EBP_Y_DOWN => YAxis::Down,
            _ => return Err(unknown_tag("y_axis", y_axis, "EBP_Y_")),
        };
        Ok(EbpWorld::boxed(World::in_pixels(pixels_per_metre, y_axis)?))
    })
}

/// Frees a world, with every text and array that it has returned, and ends any plugin's process. It may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_free_world(world: Option<Box<EbpWorld>>) {
    guarded(|| {
        drop(world);
        Ok(())
    });
}

/// Advances the world by exactly one tick. The same calls between the same steps give the same bits in every run.
///
/// A plugin's failure is no error: see EBP_EVENT_ENGINE_FAILED. An error means that the built-in engine could not go on,
/// as when a body has flown out of range. The world then stays at its last tick, and can be edited and stepped again.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_step(world: Option<&mut EbpWorld>) -> EbpStatus {
    change(world, |world| Ok(world.step()?))
}

/// Advances it by the time that a frame took, in whole ticks. It carries the rest over, and poses are interpolated by it,
/// so motion is smooth at any frame rate. A frame counts for at most 0.06 seconds. `ticks` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_advance(
    world: Option<&mut EbpWorld>,
    seconds: f32,
    ticks: Option<&mut MaybeUninit<u32>>,
) -> EbpStatus {
    make(world, ticks, |world| Ok(world.advance(seconds)?))
}

/// The same for a game that acts in every tick: it gives the number of ticks that are due, and the game takes each with
/// `ebp_step`. The poses after them are interpolated.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_accumulate(
    world: Option<&mut EbpWorld>,
    seconds: f32,
    ticks: Option<&mut MaybeUninit<u32>>,
) -> EbpStatus {
    answer(ticks, || sound(world)?.changing(|world| Ok(world.accumulate(seconds)?)))
}

/// Reads its clock and its settings.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_world(
    world: Option<&EbpWorld>,
    state: Option<&mut MaybeUninit<EbpWorldState>>,
) -> EbpStatus {
    read(world, state, |world| {
        Ok(EbpWorldState {
            ticks: world.ticks(),
            time: world.time(),
            gravity: world.gravity().into(),
            hz: world.hz(),
            pixels_per_metre: world.pixels_per_metre(),
            y_axis: if world.y_axis() == YAxis::Up { EBP_Y_UP } else { EBP_Y_DOWN },
        })
    })
}

/// A hash of the exact state of every enabled body, and of the counters. It is the one that `enginebay run` prints, in
/// hexadecimal. Two machines that disagree on it have drifted apart.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_hash(world: Option<&EbpWorld>, hash: Option<&mut MaybeUninit<u64>>) -> EbpStatus {
    read(world, hash, |world| Ok(world.hash()))
}

/// Sets gravity, and wakes every body. A game that is seen from above has none.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_gravity(world: Option<&mut EbpWorld>, gravity: EbpVec2) -> EbpStatus {
    change(world, |world| Ok(world.set_gravity(gravity)?))
}

/// Sets how many ticks make a second, from 1 to 100,000.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_hz(world: Option<&mut EbpWorld>, hz: f32) -> EbpStatus {
    change(world, |world| Ok(world.set_hz(hz)?))
}

/// Sets the speed of approach below which nothing bounces. It is 0.5 m/s at first, which lets a ball come to rest.
/// A game of pool needs far less.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_bounce_threshold(world: Option<&mut EbpWorld>, speed: f32) -> EbpStatus {
    change(world, |world| Ok(world.set_bounce_threshold(speed)?))
}

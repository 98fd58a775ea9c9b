//! Bodies that walk and jump.

use std::mem::MaybeUninit;

use enginebay_physics::Character;

use crate::call::{change, read};
use crate::status::{EbpStatus, required};
use crate::value::{EbpBodyId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// The `step_height` that stands for a quarter of a character's height.
pub const EBP_USUAL_STEP_HEIGHT: f32 = -1.0;

/// How a body walks and jumps. It climbs slopes and steps, rides platforms and belts, and pushes loose bodies. Up is
/// against its gravity. Start from `ebp_character`.
#[repr(C)]
pub struct EbpCharacter {
    speed: f32,
    /// How far a jump from level ground rises.
    jump_height: f32,
    /// The steepest ground that it stands and walks on. The default is 0.87, which is 50 degrees.
    max_slope: f32,
    /// The highest step that it walks up or down. The default is EBP_USUAL_STEP_HEIGHT.
    step_height: f32,
}

impl EbpCharacter {
    pub(crate) fn get(&self) -> Character {
        let character = Character::new(self.speed, self.jump_height).max_slope(self.max_slope);
        character.when(self.step_height != EBP_USUAL_STEP_HEIGHT, |it| it.step_height(self.step_height))
    }
}

/// Where a character stands.
#[repr(C)]
#[derive(Default)]
pub struct EbpGround {
    /// False in the air, on too steep a slope, and for a body that is no character. The rest is then zero.
    found: bool,
    /// What it stands on.
    body: EbpBodyId,
    /// Where it touches that.
    point: EbpVec2,
    /// A unit vector out of the ground.
    normal: EbpVec2,
}

/// A character, for a body's `character`.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_character(speed: f32, jump_height: f32) -> EbpCharacter {
    EbpCharacter { speed, jump_height, max_slope: 50_f32.to_radians(), step_height: EBP_USUAL_STEP_HEIGHT }
}

/// Has a character walk throughout the next step or advance, at a share of its speed: from -1 to 1, where 1 is toward +x.
/// Call it in every frame in which it is to walk.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_walk(world: Option<&mut EbpWorld>, body: EbpBodyId, direction: f32) -> EbpStatus {
    change(world, |world| Ok(world.walk(body.get(), direction)?))
}

/// Has it jump in the next tick, if it is then on the ground.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_jump(world: Option<&mut EbpWorld>, body: EbpBodyId) -> EbpStatus {
    change(world, |world| Ok(world.jump(body.get())?))
}

/// Has it drop through the one-way shape that it stands on, if it does.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_drop_through(world: Option<&mut EbpWorld>, body: EbpBodyId) -> EbpStatus {
    change(world, |world| Ok(world.drop_through(body.get())?))
}

/// Changes how a body that is a character already walks and jumps.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_character(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    character: Option<&EbpCharacter>,
) -> EbpStatus {
    change(world, |world| Ok(world.set_character(body.get(), required(character, "character")?.get())?))
}

/// What it stands on.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_ground(
    world: Option<&EbpWorld>,
    body: EbpBodyId,
    ground: Option<&mut MaybeUninit<EbpGround>>,
) -> EbpStatus {
    read(world, ground, |world| {
        Ok(world.body(body.get())?.ground().map_or_else(EbpGround::default, |ground| EbpGround {
            found: true,
            body: ground.body.into(),
            point: ground.point.into(),
            normal: ground.normal.into(),
        }))
    })
}

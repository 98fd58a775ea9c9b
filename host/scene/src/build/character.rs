//! A body's `character`.

use enginebay_world::{Character, Gait};

use crate::Units;
use crate::format::{self, Object};

pub fn character(written: &format::Character, units: Units) -> Character {
    let (usual, length) =
        (Character::default(), |written: Option<f64>| written.map(|it| units.length_to_si(it)));
    Character {
        speed: length(written.speed).unwrap_or(usual.speed),
        jump_height: length(written.jump_height).unwrap_or(usual.jump_height),
        max_slope: written.max_slope.map_or(usual.max_slope, |it| units.unmirrored().angle_to_si(it)),
        step_height: length(written.step_height),
    }
}

pub fn gait(written: &format::Character, units: Units) -> Gait {
    let Some(Object(state)) = &written.state else { return Gait::default() };
    Gait { walking: units.length_to_si(state.walking.unwrap_or(0.0)), dropping: state.dropping == Some(true) }
}

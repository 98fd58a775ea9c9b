//! A character and the effect that walks it, as they are written.

use serde::Deserialize;

use super::{Object, Selection};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Character {
    /// Along the ground, and sideways in the air. Default: 5 m/s.
    pub speed: Option<f64>,
    /// How high a jump from level ground rises. Default: 1.5 m.
    pub jump_height: Option<f64>,
    /// The steepest ground that it stands and walks on, from 0 to 89 degrees. Default: 50.
    pub max_slope: Option<f64>,
    /// The highest step that it walks up or down. Default: a quarter of its height.
    pub step_height: Option<f64>,
    /// What it is in the middle of, as saving a running scene writes it.
    pub state: Option<Object<CharacterState>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CharacterState {
    /// The part of its velocity that is its own walking.
    pub walking: Option<f64>,
    /// It has begun to drop through a one-way shape.
    pub dropping: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Walk {
    /// A character's name, or a list of names.
    pub body: Selection,
    /// From -1 to 1: the share of its speed, where 1 is toward +x.
    pub direction: f64,
}

//! What makes a body a character, what it has been told to do, and what it remembers. The system of that name moves it.

use enginebay_api::{BodyId, BodyKind, ShapeDef, ShapeId, Surface, Vec2};

use crate::invalid::{Checked, bounded, bounded_not_negative, require};
use crate::{Body, BodySpec, Core};

/// Radians: 89 degrees. Any steeper, and a wall would be ground.
const STEEPEST: f32 = 1.5534;

/// How a body walks and jumps. It is dynamic and never turns, and up is against its gravity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize, serde::Deserialize))]
pub struct Character {
    /// Metres a second along the ground, and sideways in the air.
    pub speed: f32,
    /// Metres that a jump from level ground rises.
    pub jump_height: f32,
    /// Radians: the steepest ground that it stands and walks on.
    pub max_slope: f32,
    /// Metres: the highest step that it walks up or down. By default, a quarter of its height.
    pub step_height: Option<f32>,
}

impl Default for Character {
    fn default() -> Self {
        Character { speed: 5.0, jump_height: 1.5, max_slope: 50f32.to_radians(), step_height: None }
    }
}

impl Character {
    pub(crate) fn check(&self) -> Checked {
        bounded_not_negative("character.speed", self.speed)?;
        bounded_not_negative("character.jump_height", self.jump_height)?;
        let problem = "must be from 0 to 89 degrees";
        require((0.0..=STEEPEST).contains(&self.max_slope), "character.max_slope", problem)?;
        bounded_not_negative("character.step_height", self.step_height.unwrap_or(0.0))
    }
}

/// What a character is in the middle of. A saved scene starts it from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    /// Metres a second: the part of its velocity that is its own doing, and that fades once it is not told to walk.
    pub walking: f32,
    /// It has begun to drop through a one-way shape, and is not yet inside it.
    pub dropping: bool,
}

/// Where a character stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    pub body: BodyId,
    pub shape: ShapeId,
    pub point: Vec2,
    /// Out of the ground.
    pub normal: Vec2,
    /// The way that the character walks on it for a direction of 1.
    pub tangent: Vec2,
}

/// What a character is to do in the coming tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Intent {
    /// The sum of the directions that it was given.
    pub walk: f32,
    pub jump: bool,
    pub drop: bool,
}

/// All that a character carries from tick to tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CharacterState {
    pub character: Character,
    pub gait: Gait,
    pub intent: Intent,
    /// Metres a second along the ground: what is left of blows and pushes.
    pub sliding: f32,
    pub ground: Option<Ground>,
    /// The loose body that it rides, and the one that lies under its ground. It takes neither for a pebble.
    pub mounts: [Option<BodyId>; 2],
    /// Metres a second along the ground: what its kicks have cost it, and its ground has yet to make up.
    pub recoil: f32,
    /// Newton seconds, to the left (negative) and to the right: how much of the pebbles' momentum its feet gave them.
    pub kicks: [f32; 2],
    /// For how many ticks it has been on the ground with no speed left from a fall, up to 255.
    pub footed_ticks: u8,
    /// Its centre's position and velocity after the last tick, which show what edits have done since.
    pub last: Option<[Vec2; 2]>,
}

impl CharacterState {
    pub fn new(character: Character, gait: Gait) -> CharacterState {
        CharacterState { character, gait, ..CharacterState::default() }
    }
}

impl BodySpec {
    pub(super) fn check_character(&self) -> Checked {
        let Some(character) = self.character else { return Ok(()) };
        require(self.kind == BodyKind::DYNAMIC, "character", "must be a dynamic body")?;
        let is_solid = self.shapes.iter().any(|shape| !shape.def.sensor.is_on());
        require(is_solid, "character", "needs a shape that is not a sensor")?;
        character.check().and(bounded("character.state.walking", self.gait.walking))
    }
}

impl Body {
    /// How it walks and jumps, if it does.
    pub fn character(&self) -> Option<Character> {
        self.character.as_ref().map(|state| state.character)
    }

    /// Whether it is a character that stands on another body.
    pub(super) fn stands_on(&self, other: BodyId) -> bool {
        self.character.as_ref().is_some_and(|state| state.ground.is_some_and(|ground| ground.body == other))
    }

    /// One of its shapes as engines get it. Friction would hold a character to walls; the host gives it its grip.
    pub(super) fn shape_as_sent(&self, shape: &ShapeDef) -> ShapeDef {
        let friction = if self.character.is_some() { 0.0 } else { shape.surface.friction };
        ShapeDef { surface: Surface { friction, ..shape.surface }, ..*shape }
    }
}

impl Core {
    /// The bodies that are characters, in the order of their ids. Disabled and pooled ones are included.
    pub(crate) fn characters(&self) -> &[BodyId] {
        &self.characters
    }

    /// Says of some of this tick's events, by their places, that nothing was struck.
    pub(crate) fn cancel_blows(&mut self, events: impl Iterator<Item = usize>) {
        if let Some(touches) = &mut self.touches {
            events.for_each(|place| touches.cancel_blow(place));
        }
    }

    pub(crate) fn character_mut(&mut self, id: BodyId) -> Option<&mut CharacterState> {
        self.bodies.get_mut(id)?.character.as_deref_mut()
    }

    /// Refuses a body that is there and is no character.
    pub(crate) fn require_character(&self, id: BodyId) -> Checked {
        let is_plain = self.body(id).is_some_and(|body| body.character.is_none());
        require(!is_plain, "body", "is not a character; give it a `character`")
    }

    pub(super) fn edit_character(&mut self, id: BodyId, edit: impl FnOnce(&mut CharacterState)) -> Checked {
        self.require_character(id)?;
        if let Some(state) = self.character_mut(id) {
            edit(state);
        }
        Ok(())
    }
}

//! Characters: bodies that walk and jump.
//!
//! A character is a dynamic body that cannot turn and has no friction. So the engine gives it what it gives any body:
//! weight, blows, joints, contact events and sensors. But engines catch on the seams between shapes, slide down slopes,
//! leave the ground at every crest and differ in the height of a jump. So the host works on both sides of the step:
//!
//! - Before it, `steer` finds the ground and pushes the body toward the velocity that it should have.
//! - After it, `settle` moves the character's shapes along that path itself, and puts the body where they arrive. Of the
//!   engine's answer it keeps what scenery cannot have caused.
//!
//! `surroundings` holds the shapes nearby and casts against them, `footing` says what is ground and what is a step,
//! `pebbles` says which loose bodies are only bumps in the ground, `mount` says which of those it rides, `reaction`
//! shares its pushes with loose ground, and `travel` follows the ground or the air.

mod footing;
mod mount;
mod pebbles;
mod reaction;
mod settle;
mod steer;
mod surroundings;
mod travel;

use enginebay_api::{BodyId, Vec2};

use crate::core::character::CharacterState;
use crate::{Body, Core, Edit, Ground};
use steer::Plan;
use surroundings::{Obstacle, Surroundings};

#[derive(Clone, Debug, Default)]
pub(crate) struct Characters {
    /// Of those that are awake, for the step that is under way.
    plans: Vec<Plan>,
    /// The bodies that those take for pebbles.
    pebbles: Vec<BodyId>,
    /// Scratch: by a character's place in the core's list, the force and the impulse that it has coming.
    pushes: Vec<[Vec2; 2]>,
    /// Scratch.
    obstacles: Vec<Obstacle>,
    /// Scratch: applied once every character has had its turn, so that all see the same world.
    edits: Vec<Edit>,
    /// Scratch: the places of the events in which a character has only walked onto something.
    strides: Vec<usize>,
}

impl Characters {
    /// It allows for the pushes so far, so it comes after them.
    pub fn steer(&mut self, core: &mut Core) {
        self.plans.clear();
        self.pebbles.clear();
        if core.characters().is_empty() {
            return;
        }
        self.pushes.clear();
        self.pushes.resize(core.characters().len(), [Vec2::ZERO; 2]);
        for (kind, pushes) in core.pending_pushes().into_iter().enumerate() {
            for push in pushes {
                if let Ok(place) = core.characters().binary_search(&push.body) {
                    self.pushes[place][kind] += push.linear;
                }
            }
        }
        for (place, &pushes) in self.pushes.iter().enumerate() {
            let id = core.characters()[place];
            update(core, id, |core, body, state| {
                self.plans.extend(steer::steer(
                    core,
                    body,
                    state,
                    pushes,
                    &mut self.obstacles,
                    &mut self.pebbles,
                    &mut self.edits,
                ));
                state.intent = Default::default();
            });
        }
        self.apply_edits(core);
    }

    pub fn settle(&mut self, core: &mut Core) {
        for plan in self.plans.drain(..) {
            update(core, plan.body, |core, body, state| {
                self.edits.extend(settle::settle(
                    core,
                    body,
                    state,
                    &plan,
                    &self.pebbles[plan.pebbles.places.clone()],
                    &mut self.obstacles,
                    &mut self.strides,
                ));
            });
        }
        core.cancel_blows(self.strides.drain(..));
        self.apply_edits(core);
    }

    /// One is refused only for a body that has flown out of range.
    fn apply_edits(&mut self, core: &mut Core) {
        self.edits.drain(..).for_each(|edit| _ = core.apply(edit));
    }
}

/// Lets `change` read the world while it changes one character's state.
fn update(core: &mut Core, id: BodyId, change: impl FnOnce(&Core, &Body, &mut CharacterState)) {
    let Some((body, mut state)) = core.body(id).and_then(|body| Some((body, **body.character.as_ref()?)))
    else {
        return;
    };
    change(core, body, &mut state);
    core.character_mut(id).into_iter().for_each(|kept| *kept = state);
}

impl Core {
    /// What a character stands on. `None` in the air, on a slope that is too steep, and for any other body.
    pub fn ground_of(&self, body: &Body) -> Option<Ground> {
        let state = body.character.as_deref().filter(|_| body.properties.enabled.is_on())?;
        let is_unmoved = state.last.is_some_and(|[position, _]| position == body.state.position);
        if is_unmoved && state.ground.is_none_or(|ground| self.body(ground.body).is_some()) {
            return state.ground;
        }
        let mut obstacles = Vec::new();
        let around = Surroundings::here(self, body, state, 0.0, &mut obstacles);
        around
            .standing(Vec2::ZERO)
            .filter(|it| it.is_reached_at(body.state.velocity))
            .map(|it| around.ground(&it))
    }

    /// The highest step that a character climbs, whether that was given or is the default.
    pub fn step_height_of(&self, body: &Body) -> Option<f32> {
        Some(
            Surroundings::new(self, body, body.character.as_deref()?, Vec2::ZERO, &mut Vec::new())
                .step_height,
        )
    }

    /// The way that is up for a character.
    pub fn up_of(&self, body: &Body) -> Option<Vec2> {
        body.character
            .as_ref()
            .map(|_| surroundings::axes(self.settings().gravity * body.properties.gravity_scale)[1])
    }
}

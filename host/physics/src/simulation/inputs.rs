//! Playing a tape's inputs on a simulation, and recording it.

use anyhow::Result;
use enginebay_scene::{SceneText, Units};

use super::{Moment, Simulation};
use crate::recording::{Input, Recording};

impl Simulation {
    /// Records all that is done from here on. That must be all that has been done to the world since its scene was
    /// read, so it returns false, and does not record, if the world has been changed or stepped.
    pub fn start_recording(&mut self) -> bool {
        self.recorder.start()
    }

    /// Carries out any input but a swap. `units` are those of the world's scene. After an error, a part of the input
    /// may have been done, so it is recorded all the same.
    pub fn take_input(&mut self, input: &Input, units: Units) -> Result<()> {
        self.recorder.note_input(&self.world, || input.clone());
        input.apply(&mut self.world, units, &mut self.locator)
    }

    /// Leaves the world as it is after a step that has failed for this reason, and with no engine.
    pub fn fail_step(&mut self, reason: &str) {
        self.world.run_systems();
        self.stop();
        self.recorder.note_failed_step(reason);
    }

    /// For a simulation whose world has come to a moment in another way than by [`restore`](Self::restore).
    pub fn take_past_of(&mut self, moment: &Moment) {
        self.recorder.go_to(&moment.recorder);
    }

    /// All that has been done, up to a moment or else up to now. The world has come from `text`, whose scene has that
    /// name. `None` if it was not being recorded, or has had no engine.
    pub fn recording(&self, until: Option<&Moment>, text: &SceneText, name: &str) -> Option<Recording> {
        match until {
            Some(moment) => moment.recorder.recording(moment.world(), text, name),
            None => self.recorder.recording(&self.world, text, name),
        }
    }
}

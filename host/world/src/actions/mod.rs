//! Actions.

mod keys;
mod spec;

use crate::World;
use crate::invalid::Checked;
pub use keys::Key;
pub use spec::{Action, Effect, KeyPhase, MAX_ACTIONS, Party, Target, Thrust, Trigger};

impl World {
    /// Add it after the bodies, joints and emitters that it names, and before any chunks.
    pub fn add_action(&mut self, action: &Action) -> Checked {
        self.actions.push(action.clone());
        Ok(())
    }
}

//! Actions, emitters, fluids and characters. They edit the [`Core`] between steps, so they work on every engine and
//! carry on through a swap or a crash.

#[cfg_attr(not(feature = "scenes"), path = "actions/absent.rs")]
pub(crate) mod actions;
mod character;
pub(crate) mod fluid;
pub(crate) mod pool;

use crate::Core;
use crate::core::needs::Needs;
use actions::Actions;
use character::Characters;
use fluid::Fluids;
use pool::Emitters;

#[derive(Clone, Debug, Default)]
pub(crate) struct Systems {
    actions: Actions,
    pub emitters: Emitters,
    fluids: Fluids,
    characters: Characters,
    /// Whether they have run before the coming step.
    have_run: bool,
}

impl Systems {
    /// They see the last tick's events and output.
    pub fn before_step(&mut self, core: &mut Core) {
        if std::mem::replace(&mut self.have_run, true) {
            return;
        }
        core.break_joints();
        // Before any release, so that an action can still reach the spawn of its event.
        self.actions.run(core, &mut self.emitters);
        self.emitters.release_due(core);
        self.emitters.emit_due(core);
        // After all that puts bodies anywhere.
        core.follow_focus();
        // After all that pushes or thaws them.
        self.fluids.push_bodies(core);
        self.characters.steer(core);
    }

    pub fn after_step(&mut self, core: &mut Core) {
        self.characters.settle(core);
        self.actions.observe(core);
        self.emitters.finish_cooling();
        self.have_run = false;
    }

    /// Adds what their spawns and effects will need.
    pub fn add_needs(&self, core: &Core, needs: &mut Needs) {
        self.emitters.add_needs(self.actions.spawns(), needs);
        self.actions.add_needs(core, needs);
    }

    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        self.emitters.bytes() + self.fluids.bytes()
    }
}

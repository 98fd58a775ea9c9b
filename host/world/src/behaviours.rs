//! What the host itself does to a world before each tick, through the same edits that anyone could make. So it
//! works on every engine, and survives a swap or a crash.

use enginebay_api::JointReaction;

use crate::World;

/// Of a tick. The time is a sum of ticks, and may fall short of a round number by its rounding.
const ROUNDING: f64 = 1e-4;

impl World {
    /// The first part of a [`tick`](Self::tick), which runs once however many engines try that tick. It sees the
    /// last tick's events and output.
    pub fn behave(&mut self) {
        if std::mem::replace(&mut self.has_behaved, true) {
            return;
        }
        self.break_joints();
        // Before any release, so that an action can still reach the spawn of its event.
        self.run_actions();
        self.release_spawns();
        self.emit();
        // After all that puts bodies anywhere.
        self.follow_focus();
        // After all that pushes or thaws them.
        self.apply_fluids();
    }

    /// Whatever is set for this simulated time or an earlier one is due before the coming tick.
    pub(crate) fn due_time(&self) -> f64 {
        self.time + ROUNDING / self.settings.hz
    }

    fn break_joints(&mut self) {
        for place in 0..self.output.reactions.len() {
            let JointReaction { id, force, torque } = self.output.reactions[place];
            if self.joint(id).is_some_and(|joint| force > joint.break_force || torque > joint.break_torque) {
                self.remove_joint(id);
            }
        }
    }
}

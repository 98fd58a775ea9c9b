//! What the host itself does to a world before each tick, through the same edits that anyone could make. So it
//! works on every engine, and survives a swap or a crash.

use crate::World;

impl World {
    /// Runs once a tick, however many engines try that tick. It sees the last tick's events and output.
    pub(crate) fn behave(&mut self) {
        if std::mem::replace(&mut self.has_behaved, true) {
            return;
        }
        // Last, so that it sees where everything else has put bodies.
        self.follow_focus();
    }
}

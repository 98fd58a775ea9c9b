//! Copying a core, and going back to a copy. Buffers and the queries' tree stay with the core that runs.

use std::mem::take;

use crate::Core;

impl Core {
    /// A clone without the buffers that the next tick fills anew.
    pub(crate) fn snapshot(&mut self) -> Core {
        let buffers = (take(&mut self.batch), take(&mut self.supplement));
        let snapshot = self.clone();
        (self.batch, self.supplement) = buffers;
        snapshot
    }

    /// Becomes a clone of a snapshot.
    pub(crate) fn return_to(&mut self, snapshot: &Core) {
        self.index.note_differences(&self.bodies, &snapshot.bodies);
        let kept = (take(&mut self.batch), take(&mut self.supplement), take(&mut self.index));
        self.clone_from(snapshot);
        (self.batch, self.supplement, self.index) = kept;
    }
}

//! An engine's state at one moment.

use std::any::Any;
use std::fmt;

use crate::{Failure, Reason, Result};

/// What [`Engine::save`](crate::Engine::save) returns: a value of any type, which only that engine reads.
pub struct Snapshot {
    state: Box<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Snapshot {
    /// Wraps an engine's state, which takes about so many bytes. The host keeps fewer snapshots the larger they are.
    pub fn new(state: impl Any + Send + Sync, bytes: usize) -> Snapshot {
        Snapshot { state: Box::new(state), bytes }
    }

    /// The state that was wrapped. It is an error if that has another type.
    pub fn state<T: Any>(&self) -> Result<&T> {
        let state = self.state.downcast_ref();
        state.ok_or_else(|| Failure::new(Reason::Unsupported, "the snapshot is from another engine"))
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("bytes", &self.bytes).finish_non_exhaustive()
    }
}

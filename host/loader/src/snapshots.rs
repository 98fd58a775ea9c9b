//! The host's handles to snapshots, which stay in the worker with their engine.
//!
//! A handle may be dropped on any thread, and must not wait for a worker that is busy. So it only leaves its number,
//! and the engine has the worker free it before the next step or snapshot.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};

use enginebay_api::{Failure, Reason, Result, Snapshot};

use crate::protocol::{Request, reply};
use crate::session::Session;

/// Snapshots may take one part in this many of a worker's memory limit, so that they never end the engine.
const MEMORY_SHARE: u64 = 4;

/// The snapshots that one engine holds.
pub struct Snapshots {
    /// The bytes of each, by its number.
    held: HashMap<u32, usize>,
    bytes: u64,
    last_number: u32,
    on_drop: Arc<Sender<u32>>,
    dropped: Receiver<u32>,
}

struct Handle {
    number: u32,
    on_drop: Weak<Sender<u32>>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        // An engine that is gone has freed it.
        if let Some(on_drop) = self.on_drop.upgrade() {
            on_drop.send(self.number).ok();
        }
    }
}

impl Snapshots {
    pub fn new() -> Snapshots {
        let (on_drop, dropped) = mpsc::channel();
        Snapshots { held: HashMap::new(), bytes: 0, last_number: 0, on_drop: Arc::new(on_drop), dropped }
    }

    /// `None` if the engine declines, or its snapshots have filled their share of the memory.
    pub fn save(&mut self, session: &mut Session) -> Result<Option<Snapshot>> {
        self.release_dropped(session)?;
        if session.memory_limit().is_some_and(|limit| self.bytes > limit / MEMORY_SHARE) {
            return Ok(None);
        }
        let mut number = self.last_number.wrapping_add(1);
        while self.held.contains_key(&number) {
            number = number.wrapping_add(1);
        }
        Ok(session.call(&Request::Save(number), reply::saved)?.map(|bytes| {
            self.held.insert(number, bytes);
            (self.bytes, self.last_number) = (self.bytes.saturating_add(bytes as u64), number);
            Snapshot::new(Handle { number, on_drop: Arc::downgrade(&self.on_drop) }, bytes)
        }))
    }

    pub fn restore(&self, session: &mut Session, snapshot: &Snapshot) -> Result {
        let handle: &Handle = snapshot.state()?;
        if handle.on_drop.as_ptr() != Arc::as_ptr(&self.on_drop) {
            return Err(Failure::new(Reason::Unsupported, "the snapshot is from another engine"));
        }
        session.call(&Request::Restore(handle.number), reply::nothing)
    }

    pub fn release_dropped(&mut self, session: &mut Session) -> Result {
        let numbers: Vec<_> = self.dropped.try_iter().collect();
        for bytes in numbers.iter().filter_map(|number| self.held.remove(number)) {
            self.bytes = self.bytes.saturating_sub(bytes as u64);
        }
        if numbers.is_empty() { Ok(()) } else { session.call(&Request::Release(&numbers), reply::nothing) }
    }
}

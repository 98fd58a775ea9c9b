//! Work that may be slow, such as reading a file, done where it cannot hold the window up.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use anyhow::{Result, anyhow};

/// Dropping it abandons the work.
pub struct Background<T>(Receiver<T>);

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Background<T> {
        let (sender, receiver) = mpsc::channel();
        // A thread that cannot start drops the sender, which `outcome` reports.
        let _ = thread::Builder::new().name("background".into()).spawn(move || _ = sender.send(work()));
        Background(receiver)
    }

    /// `None` while it is under way.
    pub fn outcome(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(outcome) => Some(Ok(outcome)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(anyhow!("the thread that reads files has failed"))),
        }
    }
}

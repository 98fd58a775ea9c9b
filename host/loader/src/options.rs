//! How much a plugin is allowed, and how to stop waiting for one.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The limits and the trust that a plugin runs under. Start from the default, and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// For loading and describing a plugin, and again for creating an engine.
    pub load_timeout: Duration,
    /// For a tick, and for any other call on an engine.
    pub step_timeout: Duration,
    /// For the slow work that a plugin announces before its first use, such as a download.
    pub setup_timeout: Duration,
    /// The bytes that a worker may allocate, or `None` for no limit.
    pub memory_limit: Option<u64>,
    /// Refuses every library that has no `.integrity` file.
    pub require_pins: bool,
    /// Runs the plugin on a thread of this process, for debuggers. No timeout or memory limit applies, its
    /// output is not captured, and its crash is the host's.
    pub in_process: bool,
    /// The program to start as the worker, if not this one. It must call
    /// [`run_worker_if_asked`](crate::run_worker_if_asked).
    pub worker_program: Option<PathBuf>,
    /// Has the worker serve before its `main`, which then need not call anything.
    pub before_main: bool,
}

impl LoadOptions {
    /// The defaults, for a library, which has no say over its program's `main`.
    pub fn for_library() -> LoadOptions {
        LoadOptions { before_main: true, ..LoadOptions::default() }
    }
}

impl Default for LoadOptions {
    fn default() -> Self {
        LoadOptions {
            load_timeout: Duration::from_secs(10),
            step_timeout: Duration::from_secs(5),
            setup_timeout: Duration::from_secs(120),
            // Six times the most that a bundled engine takes for 100,000 bodies.
            memory_limit: Some(4 << 30),
            require_pins: false,
            in_process: false,
            worker_program: None,
            before_main: false,
        }
    }
}

/// Lets another thread give up on a plugin. Clones share one flag, which cannot be reset.
///
/// It governs the load that it is passed to, and every later call on that plugin and its engines. A call that
/// is waiting fails within about 10 ms, with [`Timeout`](enginebay_api::Reason::Timeout), and ends the worker.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// One that has not been cancelled.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// Cancels, and returns at once.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

//! All that differs between systems. `unix` and `windows` offer the same names.

#[cfg(any(windows, target_os = "macos"))]
mod memory_limit;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::thread;
use std::time::{Duration, Instant};

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// How the name of a private folder begins.
const FOLDER_PREFIX: &str = "enginebay-";
/// How long a killed process may take to go. Freeing gigabytes takes a good part of this.
const DYING_TIME: Duration = Duration::from_secs(1);

/// Asks until there is an answer or the time is up, and at least once.
pub fn poll<T>(limit: Duration, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    /// The least that is worth a sleep. Later pauses grow with the time that has passed.
    const FIRST_PAUSE: Duration = Duration::from_micros(100);
    let start = Instant::now();
    loop {
        match ask() {
            None if start.elapsed() < limit => thread::sleep(FIRST_PAUSE.max(start.elapsed() / 8)),
            answer => return answer,
        }
    }
}

//! The atomics and the ways of waiting that the job queue uses. `tests/pool_model.rs` swaps them for loom's.

pub use std::sync::Mutex;
pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
pub use std::thread::{Thread, park};
use std::time::{Duration, Instant};

/// How long a thread waits for the next job before it parks.
const PATIENCE: Duration = Duration::from_micros(300);
/// How often a waiting thread looks before it offers its core to others.
const SPINS: u32 = 200;

/// Waits a few microseconds at most, and returns whether the wait is over.
pub fn spin_until(is_over: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS {
        if is_over() {
            return true;
        }
        std::hint::spin_loop();
    }
    std::thread::yield_now();
    false
}

/// The same, for about as long as the gap between two jobs of a step can be.
pub fn spin_patiently(is_over: impl Fn() -> bool) -> bool {
    let mut since = None;
    while !spin_until(&is_over) {
        if since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
    }
    true
}

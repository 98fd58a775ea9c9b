//! Timing that also works where there is no clock.

use std::time::{Duration, Instant};

/// WebAssembly without an operating system has no clock, and `Instant::now` panics there.
const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Measures a step or one of its phases. On a target without a clock, it always reads zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stopwatch(Option<Instant>);

impl Stopwatch {
    /// Starts from now.
    pub fn start() -> Stopwatch {
        Stopwatch(HAS_CLOCK.then(Instant::now))
    }

    /// The time since the start.
    pub fn elapsed(&self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
    }

    /// The time since the start, and starts again.
    pub fn lap(&mut self) -> Duration {
        let before = std::mem::replace(self, Stopwatch::start());
        self.0.zip(before.0).map_or(Duration::ZERO, |(now, start)| now - start)
    }
}

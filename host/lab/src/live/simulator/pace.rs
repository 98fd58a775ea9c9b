//! When ticks are due, and whether they keep up.

use std::time::{Duration, Instant};

use enginebay_world::Stepper;

/// No display shows frames more often than this, so faster ticks are taken in bursts.
pub const FRAME_INTERVAL: Duration = Duration::from_millis(4);
/// Figures that changed faster than this could not be read.
const STRETCH: Duration = Duration::from_millis(250);

pub struct Pace {
    /// Ticks a second of the wall clock.
    rate: f64,
    stepper: Stepper,
    /// When the stepper was last told the time.
    clock: Instant,
    ticks_due: u32,
    /// Since when, and how many, ticks have been counted toward the real-time factor.
    stretch: (Instant, u32),
}

impl Pace {
    pub fn new(rate: f64) -> Pace {
        let now = Instant::now();
        Pace { rate, stepper: Stepper::new(rate), clock: now, ticks_due: 0, stretch: (now, 0) }
    }

    /// Goes on at another rate from as far into the coming tick as it is, so that a moving slider stops nothing.
    pub fn set_rate(&mut self, rate: f64) {
        if rate != self.rate {
            self.stepper.set_rate(rate);
            (self.rate, self.stretch) = (rate, (Instant::now(), 0));
        }
    }

    /// Until the stepper should next be asked. It takes a long wait for a stall, so a slow tick is waited for in parts.
    pub fn time_to_spare(&self) -> Duration {
        let gap = (self.stepper.tick_ms() - self.stepper.remainder_ms()).clamp(0.0, 30.0);
        let wait =
            Duration::from_secs_f64(gap / 1e3).max(FRAME_INTERVAL).saturating_sub(self.clock.elapsed());
        if self.ticks_due > 0 { Duration::ZERO } else { wait }
    }

    /// Whether a tick is due, which is then counted as taken.
    pub fn take_tick(&mut self) -> bool {
        if self.ticks_due == 0 {
            let last = std::mem::replace(&mut self.clock, Instant::now());
            self.ticks_due = self.stepper.advance((self.clock - last).as_secs_f64() * 1e3);
        }
        let is_due = self.ticks_due > 0;
        self.ticks_due -= u32::from(is_due);
        self.stretch.1 += u32::from(is_due);
        is_due
    }

    pub fn has_backlog(&self) -> bool {
        self.ticks_due > 0
    }

    /// What so many ticks should take.
    pub fn span(&self, ticks: u64) -> Duration {
        Duration::from_secs_f64(ticks as f64 / self.rate)
    }

    /// The real-time factor, each time that it has been measured for long enough.
    pub fn end_stretch(&mut self) -> Option<f64> {
        let (took, ticks) = (self.stretch.0.elapsed(), self.stretch.1);
        (took >= STRETCH).then(|| {
            self.stretch = (Instant::now(), 0);
            // A stretch is right give or take a tick and a burst, so only a greater shortfall is one.
            let allowed = self.span(u64::from(ticks) + 1).mul_f64(1.02) + FRAME_INTERVAL;
            if took < allowed { 1.0 } else { self.span(ticks.into()).div_duration_f64(took) }
        })
    }
}

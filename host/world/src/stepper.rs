//! Turns irregular display frames into ticks at a steady rate.

use crate::MinMax;

/// Milliseconds: a longer frame is a stall, such as a dragged window, and is not made up for.
const MAX_FRAME_MS: f64 = 60.0;
/// The cap on ticks a frame at 120 Hz or less, which is just above what the longest frame holds.
const BASE_CAP: u32 = 8;
const BASE_HZ: f64 = 120.0;

/// The fixed-step accumulator.
#[derive(Clone, Debug, PartialEq)]
pub struct Stepper {
    tick_ms: f64,
    cap: u32,
    remainder_ms: f64,
}

impl Stepper {
    /// For `hz` ticks a second. The cap is 8 ticks a frame, and grows in proportion above 120 Hz.
    pub fn new(hz: f64) -> Stepper {
        Stepper::with_cap(hz, BASE_CAP.max((f64::from(BASE_CAP) * hz / BASE_HZ).ceil() as u32))
    }

    /// For `hz` ticks a second and at most `cap` ticks a frame.
    fn with_cap(hz: f64, cap: u32) -> Stepper {
        Stepper { tick_ms: 1000.0 / hz, cap, remainder_ms: 0.0 }
    }

    /// Takes the time since the last frame, and returns how many ticks are due. At the cap the backlog is
    /// dropped, so that one slow frame cannot cause a slower one. A time that is negative or NaN counts as none.
    pub fn advance(&mut self, frame_ms: f64) -> u32 {
        self.remainder_ms += Stepper::counted_ms(frame_ms);
        let due = (self.remainder_ms / self.tick_ms) as u32;
        if due >= self.cap {
            self.reset();
            return self.cap;
        }
        self.remainder_ms = (self.remainder_ms - f64::from(due) * self.tick_ms).at_least(0.0);
        due
    }

    /// How much of a frame's time is simulated.
    pub fn counted_ms(frame_ms: f64) -> f64 {
        if frame_ms > 0.0 { frame_ms.at_most(MAX_FRAME_MS) } else { 0.0 }
    }

    /// Goes on at another rate, from the same share of the way to the next tick.
    pub fn set_rate(&mut self, hz: f64) {
        let share = self.remainder_ms / self.tick_ms;
        *self = Stepper::new(hz);
        self.remainder_ms = share * self.tick_ms;
    }

    /// The time carried over to the next frame.
    pub fn remainder_ms(&self) -> f64 {
        self.remainder_ms
    }

    pub fn tick_ms(&self) -> f64 {
        self.tick_ms
    }

    /// Forgets the time carried over.
    pub fn reset(&mut self) {
        self.remainder_ms = 0.0;
    }
}

impl Default for Stepper {
    fn default() -> Self {
        Stepper::new(BASE_HZ)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_of_four_gives_the_known_table() {
        let mut stepper = Stepper::with_cap(120.0, 4);
        let table = [16.7, 16.7, 8.3, 33.4, 400.0]
            .map(|frame| (stepper.advance(frame), (stepper.remainder_ms() * 100.0).round() / 100.0));
        assert_eq!(table, [(2, 0.03), (2, 0.07), (1, 0.03), (4, 0.0), (4, 0.0)]);
    }

    #[test]
    fn no_display_rate_loses_ticks_and_nan_stops_nothing() {
        for (hz, fps) in [(120, 30), (120, 60), (120, 144), (1000, 30), (60, 144)] {
            let mut stepper = Stepper::new(hz.into());
            for _ in 0..2 {
                let ticks: u32 = (0..10 * fps).map(|_| stepper.advance(1000.0 / f64::from(fps))).sum();
                assert!(ticks.abs_diff(10 * hz) <= 1, "{ticks} ticks at {hz} Hz and {fps} fps");
                assert_eq!(stepper.advance(f64::NAN), 0);
            }
        }
    }

    #[test]
    fn frame_times_are_clamped() {
        let mut stepper = Stepper::default();
        assert_eq!((stepper.advance(-5.0), stepper.remainder_ms()), (0, 0.0));
        assert_eq!(stepper.advance(f64::INFINITY), 7);
        assert!(stepper.remainder_ms() > 1.0);
        stepper.reset();
        assert_eq!(stepper.remainder_ms(), 0.0);
    }
}

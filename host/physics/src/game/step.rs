//! Advancing time.

use std::time::Duration;

use enginebay_world::Stepper;

use super::error::require;
use super::{Result, State, World};

/// # Time
impl World {
    /// Advances the world by the time that a frame took, in whole ticks, and returns how many those were. It carries the
    /// rest over, and [`poses`](World::poses) are interpolated by it, so motion is smooth at any frame rate.
    ///
    /// A frame counts for at most 0.06 seconds, so that a stall does not cause a longer one. To simulate a longer time,
    /// call [`step`](World::step) in a loop.
    ///
    /// ```
    /// let mut world = enginebay_physics::World::new();
    /// assert_eq!(world.advance(1.0 / 60.0)?, 2);
    /// assert_eq!(world.advance(0.001)?, 0);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn advance(&mut self, seconds: f32) -> Result<u32> {
        let due = self.accumulate(seconds)?;
        self.state.owed = 0;
        if due == 0 {
            let counted = Stepper::counted_ms(f64::from(seconds) * 1000.0);
            self.keep_taps((counted / self.state.stepper.tick_ms()) as f32);
        }
        self.take_ticks(due).map(|()| due)
    }

    /// The same for a game that acts in every tick: it returns how many ticks are due, and the game takes each with
    /// [`step`](World::step). The [`poses`](World::poses) after them are interpolated as after `advance`.
    ///
    /// ```
    /// # use enginebay_physics::{Body, Shape, World};
    /// let mut world = World::new();
    /// let moon = world.add_body(Body::dynamic(Shape::circle(0.5)).at([5.0, 0.0]))?;
    /// for _ in 0..world.accumulate(1.0 / 60.0)? {
    ///     world.apply_force(moon, -world.body(moon)?.position())?;
    ///     world.step()?;
    /// }
    /// assert_eq!(world.ticks(), 2);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    #[doc(alias = "fixed_update", alias = "callback")]
    pub fn accumulate(&mut self, seconds: f32) -> Result<u32> {
        require(seconds.is_finite() && seconds >= 0.0, "seconds", "must be a finite number, zero or more")?;
        // The poses change even if no tick is due.
        self.inner_mut();
        let (hz, State { stepper, share, owed, .. }) =
            (self.simulation.world().settings().hz, &mut self.state);
        if stepper.tick_ms() != 1000.0 / hz {
            stepper.set_rate(hz);
        }
        *owed = stepper.advance(f64::from(seconds) * 1000.0);
        *share = (stepper.remainder_ms() / stepper.tick_ms()) as f32;
        Ok(*owed)
    }

    /// Advances the world by exactly one tick, which is 1/120 s unless [`set_hz`](World::set_hz) says otherwise. The same
    /// calls between the same steps give the same bits in every run.
    ///
    /// A plugin's failure is no error: the built-in engine takes over, with an
    /// [`Event::EngineFailed`](super::Event::EngineFailed). An error means that the built-in engine itself has failed.
    /// The world then stays at its last tick, and can be edited and stepped again.
    pub fn step(&mut self) -> Result {
        match self.state.owed.checked_sub(1) {
            Some(owed) => self.state.owed = owed,
            None => self.state.share = 1.0,
        }
        self.take_ticks(1)
    }

    /// How many ticks have been taken.
    pub fn ticks(&self) -> u64 {
        self.inner().ticks()
    }

    /// How many seconds have been simulated.
    pub fn time(&self) -> f64 {
        self.inner().time()
    }

    /// A hash of the exact state of every enabled body, and of the counters. It is the one that `enginebay run` prints, in
    /// hexadecimal. Two machines that disagree on it have drifted apart.
    #[doc(alias = "checksum")]
    pub fn hash(&self) -> u64 {
        self.inner().hash()
    }

    /// All the time that engines have taken, for the benchmark of what the library adds.
    #[doc(hidden)]
    pub fn engine_time(&self) -> Duration {
        self.engine_time
    }

    fn take_ticks(&mut self, count: u32) -> Result {
        self.inner_mut();
        self.clear_events();
        let ticked = (0..count).try_for_each(|_| self.tick());
        self.state.held.clear();
        ticked.inspect_err(|_| self.state.share = 1.0)
    }

    fn tick(&mut self) -> Result {
        self.prepare_engine()?;
        self.apply_held()?;
        self.apply_taps()?;
        let ticked = self.simulation.tick();
        self.collect_failures();
        self.engine_time += ticked?;
        self.collect_events();
        Ok(())
    }
}

//! What holds for a whole world, and what a scene lets a game steer.

use enginebay_api::Vec2;
use enginebay_world::{CounterChange, CounterName, Counters, Edit};

use super::names::unknown;
use super::{Result, Scale, World};

/// # The whole world
impl World {
    /// The acceleration of a falling body.
    pub fn gravity(&self) -> Vec2 {
        self.state.units.to_game(self.inner().settings().gravity)
    }

    /// Sets it, and wakes every body. A game that is seen from above has `[0.0, 0.0]`.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec2>) -> Result {
        self.apply(Edit::Gravity(self.state.units.to_si(gravity)))
    }

    /// How many ticks make a simulated second. The default is 120.
    pub fn hz(&self) -> f32 {
        self.inner().settings().hz as f32
    }

    /// Sets that, from 1 to 100,000.
    #[doc(alias = "timestep", alias = "dt")]
    pub fn set_hz(&mut self, hz: f32) -> Result {
        self.apply(Edit::Rate(hz.into()))
    }

    /// Sets the speed of approach below which nothing bounces. It is 0.5 m/s at first, which lets a ball come to rest.
    /// A game of pool needs far less.
    pub fn set_bounce_threshold(&mut self, speed: f32) -> Result {
        self.apply(Edit::BounceThreshold(self.state.units.metres(speed)))
    }

    /// Tells a scene's actions that a key is down or up: `"left"`, `"right"`, `"up"`, `"down"`, or a letter other than f, n
    /// and r. It may be called in every frame.
    #[cfg(feature = "scenes")]
    pub fn set_key(&mut self, key: &str, down: bool) -> Result {
        let key = enginebay_world::Key::named(key)?;
        if self.inner().is_down(key) != down {
            self.inner_mut().set_key(key, down);
        }
        Ok(())
    }

    /// One of the scene's `counters`, such as a score that its actions keep.
    pub fn counter(&self, name: &str) -> Result<f64> {
        Ok(counter_in(self.inner().counters(), name)?.1)
    }

    /// Sets one of those.
    pub fn set_counter(&mut self, name: &str, value: f64) -> Result {
        let (name, _) = counter_in(self.inner().counters(), name)?;
        self.apply(Edit::Counter(None, name, CounterChange::Set(value)))
    }

    /// Says where the middle of the view is, for a scene whose `chunks` follow the camera. Only what is near it then moves.
    /// Handles of far bodies stay valid.
    pub fn set_focus(&mut self, point: impl Into<Vec2>) -> Result {
        self.apply(Edit::Focus(self.state.units.to_si(point)))
    }
}

pub(super) fn counter_in(counters: &Counters, name: &str) -> Result<(CounterName, f64)> {
    let found = counters.iter().find(|it| it.name.as_str().eq_ignore_ascii_case(name));
    let known = counters.iter().map(|it| it.name.as_str());
    found.map(|it| (it.name, it.value)).ok_or_else(|| unknown("counter", name, known))
}

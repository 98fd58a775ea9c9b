//! Going back to an earlier moment.

use std::fmt;
use std::sync::Arc;

use super::{Error, ErrorKind, Result, State, World};
use crate::{Moment, Restored};

/// A [`World`] at one moment, in memory. Clones share one copy, which is freed with the last of them.
///
/// It cannot be written out or sent to another machine: the lasting form of a world is a scene.
#[derive(Clone)]
pub struct Snapshot(Arc<(Moment, State)>);

impl Snapshot {
    /// How many ticks the world had taken.
    pub fn ticks(&self) -> u64 {
        self.0.0.world().ticks()
    }

    /// About how much memory it takes, in a plugin's worker too.
    pub fn bytes(&self) -> usize {
        self.0.0.world().bytes() + self.0.0.engine_bytes().unwrap_or(0)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}

/// # Rollback
impl World {
    /// Copies all that decides the world's future, for [`restore`](World::restore). That includes the changes since the
    /// last step, the events, user data and the time that [`advance`](World::advance) has carried over. Taking one does
    /// not affect the run.
    ///
    /// It is an error on a plugin without the feature `snapshots`. The built-in engine, Box2D and Rapier have it.
    ///
    /// ```
    /// use enginebay_physics::{Body, Shape, World};
    ///
    /// let mut world = World::new();
    /// let ball = world.add_body(Body::dynamic(Shape::circle(0.5)))?;
    /// let saved = world.snapshot()?;
    /// world.step()?;
    /// let hash = world.hash();
    /// world.remove_body(ball)?;
    ///
    /// world.restore(&saved)?;
    /// world.step()?;
    /// assert!(world.body(ball).is_ok() && world.hash() == hash);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    #[doc(alias = "save", alias = "rollback")]
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.prepare_engine()?;
        let failures = self.simulation.failures().len();
        let mut moment = self.simulation.snapshot();
        if self.simulation.failures().len() > failures {
            // The built-in engine has taken over, or will now.
            self.prepare_engine()?;
            moment = self.simulation.snapshot();
        }
        if moment.engine_bytes().is_none() {
            let cause = match self.simulation.has_snapshots() {
                true => "took no snapshot. It may have no room for more: drop some of the earlier ones",
                false => "has no snapshots. Use an engine that has, such as builtin, box2d or rapier",
            };
            return Err(Error::new(ErrorKind::Engine, format!("{} {cause}", self.engine())));
        }
        Ok(Snapshot(Arc::new((moment, self.state.clone()))))
    }

    /// Makes the world what it was at a snapshot. A snapshot can be restored any number of times, in any order, and in
    /// any `World`, which becomes a copy of the one that took it.
    ///
    /// Handles from before the snapshot work again. Those made since are stale, until the same calls give them out
    /// again. The next [`poses`](World::poses) lists every body, and no event tells of what has come or gone.
    ///
    /// | Taken on | Restored | Gives |
    /// |---|---|---|
    /// | The built-in engine | Anywhere. The world returns to that engine | [`Exact`](Restored::Exact) |
    /// | A plugin | In the same world, with no change of engine since | [`Exact`](Restored::Exact) |
    /// | A plugin | After a swap or a fallback, or in another world. The present engine is built anew | [`Rebuilt`](Restored::Rebuilt) |
    ///
    /// If a plugin fails in it, the built-in engine takes over from the snapshot. That too is `Rebuilt`, and the next
    /// step has an [`Event::EngineFailed`](super::Event::EngineFailed).
    #[doc(alias = "load", alias = "rewind")]
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Restored> {
        let (moment, state) = &*snapshot.0;
        let restored = self.simulation.restore(moment);
        self.state.clone_from(state);
        self.after_restore();
        Ok(restored?)
    }
}

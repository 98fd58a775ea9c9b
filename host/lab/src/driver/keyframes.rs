//! The moments at which a run keeps its engine's state.
//!
//! That state is several times as large as the world, and a plugin's takes a round trip. So only a few checkpoints
//! have it, and the others are reached by running on from the last that does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_physics::{Moment, Simulation};

use super::Run;

/// The time that ticks take from one keyframe to the next, and so about the longest that going back takes.
const INTERVAL: Duration = Duration::from_millis(200);
/// Taking keyframes may cost one part in this many of what the ticks do.
const SHARE: u32 = 20;

#[derive(Default)]
pub(super) struct Keyframes {
    pub latest: Option<Arc<Moment>>,
    /// The run's cost at which the next is due.
    due: Duration,
    /// The world had so many bodies when one was too large to keep.
    too_many_bodies: Option<usize>,
}

impl Keyframes {
    /// For a run that has gone back.
    pub fn renew(&mut self) {
        *self = Keyframes { too_many_bodies: self.too_many_bodies, ..Keyframes::default() };
    }
}

impl Run {
    /// The present moment. If a keyframe is due and takes at most `room` bytes, it becomes the latest.
    pub(super) fn take_moment(&mut self, room: usize) -> Arc<Moment> {
        let (bodies, keyframes) = (self.simulation.world().body_count(), &mut self.keyframes);
        if keyframes.latest.take_if(|latest| !self.simulation.runs_engine_of(latest)).is_some() {
            keyframes.due = Duration::ZERO;
        }
        keyframes.too_many_bodies.take_if(|&mut many| bodies < many - many / 4);
        if self.cost < keyframes.due
            || keyframes.too_many_bodies.is_some()
            || !self.simulation.has_snapshots()
        {
            return Arc::new(self.simulation.snapshot_world());
        }
        let began = Instant::now();
        let mut moment = self.watched(self.canceller(), Simulation::snapshot);
        let too_many_bodies = moment.engine_bytes().is_some_and(|bytes| bytes > room).then_some(bodies);
        if too_many_bodies.is_some() {
            moment = self.simulation.snapshot_world();
        }
        let (moment, due) = (Arc::new(moment), self.cost + INTERVAL.max(began.elapsed() * SHARE));
        let latest = moment.engine_bytes().map(|_| Arc::clone(&moment));
        self.keyframes = Keyframes { latest, due, too_many_bodies };
        moment
    }
}

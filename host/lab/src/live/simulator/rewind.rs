//! Scrubbing back, and going on from there.
//!
//! Scrubbing only shows a kept checkpoint, and leaves the engines where they are. To go on from it, they must come
//! back too, which the driver does. Where that is not exact, the user is told both before and after.

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_physics::Identity;
use enginebay_world::World;

use super::Simulator;
use crate::driver::{Checkpoint, Inexact};
use crate::live::{RunId, Severity};

/// Between the frames that are shown on the way to a tick.
const FAST_FORWARD_FRAMES: Duration = Duration::from_millis(30);

/// After a change that starts the runs again, they get this long to be back at their tick before the way there is shown.
const UNSEEN_WITHIN: Duration = Duration::from_millis(250);

/// Ticks are taken as fast as they come.
#[derive(Clone, Copy)]
pub struct FastForward {
    pub to: u64,
    then_plays: bool,
}

impl Simulator {
    pub(super) fn shown_tick(&self) -> u64 {
        self.viewing.as_ref().map_or(self.driver.tick(), |it| it.tick)
    }

    /// The one that is shown, or that the runs are on their way to.
    pub(super) fn aimed_tick(&self) -> u64 {
        self.fast_forward.map_or(self.shown_tick(), |it| it.to)
    }

    /// Takes runs that have just started again to a tick, and leaves them paused or playing as they were.
    pub(super) fn run_up_to(&mut self, tick: u64, then_plays: bool) {
        let began = Instant::now();
        self.pause(true);
        self.fast_forward = Some(FastForward { to: tick, then_plays });
        while self.fast_forward.is_some() && self.driver.tick() < tick && began.elapsed() < UNSEEN_WITHIN {
            self.tick();
        }
        if self.driver.tick() >= tick {
            self.driver.catch_up();
            self.pause(!then_plays);
        }
    }

    /// Whether the scene plays, or will once it has come to its tick.
    pub(super) fn means_to_play(&self) -> bool {
        self.fast_forward.map_or(!self.paused, |it| it.then_plays)
    }

    pub(super) fn shown_world(&self, run: RunId) -> Option<&World> {
        let own = self.driver.run(run)?;
        let present = own.world();
        Some(match &self.viewing {
            Some(Checkpoint { tick: 0, .. }) => self.driver.start_of(own),
            Some(checkpoint) => checkpoint.of(run).map_or(present, |it| it.world()),
            None => present,
        })
    }

    pub(super) fn seek(&mut self, tick: u64) {
        let (reached, nearest) = (self.driver.tick(), self.checkpoints.nearest(tick).clone());
        if nearest.tick.abs_diff(tick) < reached.saturating_sub(tick) {
            return self.view(nearest);
        }
        self.viewing = None;
        self.pause(true);
        let to = tick.min(self.driver.end());
        self.fast_forward = (to > reached).then_some(FastForward { to, then_plays: false });
    }

    pub(super) fn view(&mut self, checkpoint: Checkpoint) {
        self.viewing = Some(checkpoint).filter(|it| it.tick < self.driver.tick());
        self.controls.is_grabbing = false;
        self.pause(true);
    }

    pub(super) fn play(&mut self) {
        if let Some(fast_forward) = &mut self.fast_forward {
            fast_forward.then_plays = true;
        } else if !self.replay_from_start(0, true) {
            self.resume();
            self.pause(false);
        }
    }

    pub(super) fn step(&mut self) {
        if !self.replay_from_start(1, false) {
            self.resume();
            self.refresh();
            self.pause(true);
            self.tick();
        }
    }

    /// A recording must show what was recorded, however long the way back to the shown tick is.
    fn replay_from_start(&mut self, further: u64, then_plays: bool) -> bool {
        let Some(tick) = self.viewing.as_ref().filter(|it| self.must_replay(it)).map(|it| it.tick) else {
            return false;
        };
        self.driver.restart();
        self.begin_again();
        self.fast_forward = Some(FastForward { to: tick + further, then_plays });
        true
    }

    fn must_replay(&self, checkpoint: &Checkpoint) -> bool {
        let is_avoidable = |&(_, reason): &(_, Inexact)| reason != Inexact::Replaced;
        self.driver.recording().is_some() && self.driver.predict_inexact(checkpoint).iter().any(is_avoidable)
    }

    /// Why playing from the tick that is shown would not repeat the run, if it would not.
    pub(super) fn rewind_warning(&self) -> Option<Arc<str>> {
        let checkpoint = self.viewing.as_ref().filter(|it| !self.must_replay(it))?;
        explain(&self.driver.predict_inexact(checkpoint)).map(Arc::from)
    }

    pub(super) fn step_forward(&mut self) {
        self.tick();
        match self.fast_forward {
            Some(FastForward { to, then_plays }) if self.driver.tick() >= to => self.pause(!then_plays),
            _ => self.is_stale |= self.published_at.elapsed() >= FAST_FORWARD_FRAMES,
        }
    }

    /// Makes the tick that is shown the present one.
    pub(super) fn resume(&mut self) {
        if self.fast_forward.is_some() {
            self.pause(true);
        }
        let Some(checkpoint) = self.viewing.take() else { return };
        if let Some(reasons) = explain(&self.driver.rewind(&checkpoint)) {
            let tick = checkpoint.tick;
            let text =
                format!("Resumed at tick {tick} on a fresh engine, so it may go on differently: {reasons}.");
            self.tell(Severity::Notice, text);
        }
        self.forget_after(checkpoint.tick);
        self.renew_needs();
        self.is_stale = true;
    }

    pub(super) fn forget_after(&mut self, tick: u64) {
        self.checkpoints.forget_after(tick);
        (self.viewing, self.epoch) = (None, self.epoch + 1);
        for published in &mut self.published {
            Arc::make_mut(&mut published.run.history).retain(|sample| sample.tick <= tick);
            published.run.parted.take_if(|parted| parted.step > tick);
            published.since_sample.take();
        }
        let latest = self.published.iter().filter_map(|it| it.run.history.last());
        self.sampled_until = latest.map(|sample| sample.time).fold(f64::MIN, f64::max);
    }

    /// At a recording's last tick, pauses and says how the replay has gone.
    pub(super) fn end_recording(&mut self) {
        let verdict = self.driver.finish_replay().then(|| self.driver.verdict()).flatten();
        let Some((verdict, recording)) = verdict.zip(self.driver.recording()) else { return };
        let (severity, outcome) = match verdict.differs_by {
            _ if verdict.fell_back => {
                (Severity::Notice, ". It is not compared, as an engine failed on the way".into())
            }
            _ if recording.failure.is_some() => {
                (Severity::Info, ", and its engine failed in the next step".into())
            }
            _ if verdict.matches == Some(true) => (Severity::Info, ", in exactly the recorded state".into()),
            Some(tick) if verdict.is_same_setup => {
                (Severity::Notice, format!(". It differed from this run by tick {tick}"))
            }
            _ => (Severity::Info, format!(". It was made on {}", recording.engines().join(", then "))),
        };
        self.tell(severity, format!("The recording ends here{outcome}."));
        self.pause(true);
    }
}

/// `None` if every run is exact.
fn explain(inexact: &[(Arc<Identity>, Inexact)]) -> Option<String> {
    let clause = |(engine, reason): &(Arc<Identity>, Inexact)| match reason {
        Inexact::Replaced => format!("{engine} took over later, and stays"),
        Inexact::NoSnapshots => format!("{engine} has no snapshots"),
        Inexact::NoRoom => format!("there was no room for a snapshot of {engine}"),
        Inexact::Ended => format!("{engine} has been restarted since, which ended its snapshots"),
        Inexact::Diverged => format!("{engine} did not repeat its run"),
    };
    (!inexact.is_empty()).then(|| inexact.iter().map(clause).collect::<Vec<_>>().join("; "))
}

//! Scrubbing back, and going on from there.
//!
//! Scrubbing only shows a kept moment, and leaves the engines where they are. To go on from it, they must come
//! back too. What an engine remembers of its contacts cannot be copied, so the exact way back is to run from the
//! start. If that would take too long, fresh engines are built from the moment, as in a swap, and so recorded.

use std::sync::Arc;
use std::time::Duration;

use enginebay_world::World;

use super::Stage;
use crate::Verdict;
use crate::lanes::Moment;
use crate::live::{LaneId, Severity};

/// The longest that the user is kept waiting for an exact way back.
const EXACT_WITHIN: Duration = Duration::from_secs(1);
/// Between the frames that are shown on the way to a tick.
const HURRIED_FRAMES: Duration = Duration::from_millis(30);

/// Ticks are taken as fast as they come.
#[derive(Clone, Copy)]
pub struct Hurry {
    pub to: u64,
    then_plays: bool,
}

impl Stage {
    pub(super) fn shown_tick(&self) -> u64 {
        self.viewing.as_ref().map_or(self.lanes.tick(), |moment| moment.tick)
    }

    pub(super) fn shown_world(&self, lane: LaneId) -> Option<&World> {
        let present = self.lanes.track(lane)?.world();
        Some(match &self.viewing {
            Some(Moment { tick: 0, .. }) => &self.lanes.document().scene().world,
            Some(moment) => moment.still(lane).map_or(present, |still| &still.world),
            None => present,
        })
    }

    pub(super) fn seek(&mut self, tick: u64) {
        let (reached, nearest) = (self.lanes.tick(), self.moments.nearest(tick).clone());
        if nearest.tick.abs_diff(tick) < reached.saturating_sub(tick) {
            return self.view(nearest);
        }
        self.viewing = None;
        self.pause(true);
        let to = tick.min(self.lanes.end());
        self.hurry = (to > reached).then_some(Hurry { to, then_plays: false });
    }

    pub(super) fn view(&mut self, moment: Moment) {
        self.viewing = Some(moment).filter(|moment| moment.tick < self.lanes.tick());
        self.hand.let_go();
        self.pause(true);
    }

    pub(super) fn play(&mut self) {
        if let Some(hurry) = &mut self.hurry {
            hurry.then_plays = true;
        } else if !self.hurry_back(0, true) {
            self.resume();
            self.pause(false);
        }
    }

    pub(super) fn step(&mut self) {
        if !self.hurry_back(1, false) {
            self.resume();
            self.refresh();
            self.pause(true);
            self.tick();
        }
    }

    /// A recording must show what was recorded, however long the way back to the shown tick is.
    fn hurry_back(&mut self, further: u64, then_plays: bool) -> bool {
        let is_far =
            |tick| self.lanes.recording().is_some() && self.lanes.cost_of_reaching(tick) > EXACT_WITHIN;
        let Some(tick) = self.viewing.as_ref().map(|moment| moment.tick).filter(|&tick| is_far(tick)) else {
            return false;
        };
        self.lanes.restart();
        self.begin_again();
        self.hurry = Some(Hurry { to: tick + further, then_plays });
        true
    }

    pub(super) fn hurry_on(&mut self) {
        self.tick();
        match self.hurry {
            Some(Hurry { to, then_plays }) if self.lanes.tick() >= to => self.pause(!then_plays),
            _ => self.is_stale |= self.published.elapsed() >= HURRIED_FRAMES,
        }
    }

    /// Makes the tick that is shown the present one.
    pub(super) fn resume(&mut self) {
        if self.hurry.is_some() {
            self.pause(true);
        }
        let Some(moment) = self.viewing.take() else { return };
        let is_exact = self.lanes.cost_of_reaching(moment.tick) <= EXACT_WITHIN;
        if !self.lanes.rewind(&moment, is_exact) {
            let text = format!(
                "Resumed at tick {} on a fresh engine, so it may go on a little differently.",
                moment.tick
            );
            self.hub.board.edit(|board| board.say(Severity::Info, text));
        }
        self.forget_after(moment.tick);
        self.renew_needs();
        self.is_stale = true;
    }

    pub(super) fn forget_after(&mut self, tick: u64) {
        self.moments.forget_after(tick);
        (self.viewing, self.run, self.sample_due) = (None, self.run + 1, 0.0);
        for shown in &mut self.shown {
            Arc::make_mut(&mut shown.lane.history).retain(|sample| sample.tick <= tick);
            shown.lane.parted.take_if(|parted| parted.tick > tick);
            shown.since_sample.take();
        }
    }

    /// At a recording's last tick, pauses and says how the replay has gone.
    pub(super) fn end_recording(&mut self) {
        let Some(hash) = self.lanes.settle_recorded_end() else { return };
        let Some(recording) = self.lanes.recording() else { return };
        let verdict = Verdict::of(&self.lanes.tracks()[0], recording, Some(hash));
        let (severity, outcome) = match verdict.differs_by {
            _ if recording.0.failure.is_some() => {
                (Severity::Info, ", and its engine failed in the next step".into())
            }
            _ if verdict.matches => (Severity::Info, ", in exactly the recorded state".into()),
            Some(tick) if verdict.is_same_setup => {
                (Severity::Notice, format!(". It differed from this run by tick {tick}"))
            }
            _ => (Severity::Info, format!(". It was made on {}", recording.engines().join(", then "))),
        };
        self.hub.board.edit(|board| board.say(severity, format!("The recording ends here{outcome}.")));
        self.pause(true);
    }
}

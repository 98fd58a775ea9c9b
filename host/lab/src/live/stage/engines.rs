//! Engines arriving in lanes, and leaving them.

use std::sync::Arc;

use super::Stage;
use super::show::Shown;
use crate::live::pick::{self, Wish};
use crate::live::{EngineState, Hub, LaneId, Severity};
use crate::session::Made;
use crate::{Incident, Recipe, lock};

impl Stage {
    pub(super) fn remove(&mut self, lane: LaneId) {
        let was_first = self.shown[0].lane.id == lane;
        self.lanes.remove(lane).into_iter().for_each(|retired| see_off(&self.hub, retired));
        self.shown.retain(|shown| self.lanes.track(shown.lane.id).is_some());
        if was_first {
            // These were measured against the lane that has gone.
            self.run += 1;
            for Shown { lane, .. } in &mut self.shown {
                lane.parted = None;
                Arc::make_mut(&mut lane.history).iter_mut().for_each(|sample| sample.divergence = None);
            }
        }
        if !self.lanes.has_present() {
            self.lanes.restart();
            self.begin_again();
        }
        self.is_stale = true;
    }

    pub(super) fn take_over(&mut self, wish: &Wish, made: Made) {
        if !lock(&self.hub.wishes).settle(wish) {
            return pick::pass_over(&self.hub, wish, EngineState::Ready);
        }
        let (recipe, lane) = (made.recipe.clone(), wish.lane);
        if self.lanes.track(lane).is_some_and(|it| !it.is_waiting()) {
            self.resume();
        }
        self.publish_news();
        let taken = if self.lanes.is_abreast(lane) {
            self.lanes.take_over(lane, made).map(|retired| {
                retired.into_iter().for_each(|retired| see_off(&self.hub, retired));
                let (tick, is_start) = (self.lanes.tick(), self.curtain.is_some());
                (!is_start).then(|| format!("{} took over at tick {tick}.", recipe.label))
            })
        } else {
            let has_run = self.lanes.tick() > 0;
            self.lanes.join(lane, made).map(|()| {
                self.begin_again();
                has_run.then(|| format!("{} has joined, so the scene starts again.", recipe.label))
            })
        };
        match taken {
            Ok(text) => {
                let shown = self.shown.iter_mut().filter(|shown| shown.lane.id == lane);
                shown.for_each(|shown| shown.expect(&wish.listing, &recipe));
                self.hub
                    .board
                    .edit(|board| text.into_iter().for_each(|text| board.say(Severity::Info, text)));
                self.pause(self.paused);
            }
            Err(failure) if self.lanes.track(lane).is_some_and(|track| track.is_waiting()) => {
                self.refuse(wish, Incident { engine: recipe.label, step: 0, failure })
            }
            Err(failure) => {
                let text = format!("{} could not take over: {failure}", recipe.label);
                self.show_failure(&wish.listing, Some(&recipe), text, failure);
            }
        }
    }

    pub(super) fn refuse(&mut self, wish: &Wish, incident: Incident) {
        if self.lanes.track(wish.lane).is_some_and(|track| track.is_waiting()) {
            self.lanes.refuse(wish.lane, &wish.spec, incident);
            self.is_stale = true;
        } else {
            self.show_failure(&wish.listing, None, incident.to_string(), incident.failure);
        }
    }
}

/// Waits, off the stage, for an engine that has been replaced to be destroyed.
fn see_off(hub: &Arc<Hub>, retired: Recipe) {
    hub.spawn("teardown", move |hub| {
        if let Err(failure) = retired.finish_teardown()
            && !retired.is_abandoned()
        {
            let text = format!("{} failed as it was torn down: {failure}", retired.label);
            hub.board.edit(|board| board.say(Severity::Error, text));
        }
    });
}

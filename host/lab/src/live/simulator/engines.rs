//! Engines arriving in runs, and leaving them.

use std::sync::Arc;

use enginebay_api::Failure;
use enginebay_physics::{Factory, Incident, Instance, lock};

use super::Simulator;
use super::publish::Published;
use crate::live::pick::{self, Pick};
use crate::live::{EngineState, RunId, Severity, Shared};

impl Simulator {
    pub(super) fn remove(&mut self, id: RunId) {
        let was_first = self.published[0].run.id == id;
        self.driver.remove(id).into_iter().for_each(|retired| await_teardown(&self.shared, retired));
        self.published.retain(|published| self.driver.run(published.run.id).is_some());
        if was_first {
            // These were measured against the run that has gone.
            self.epoch += 1;
            for Published { run, .. } in &mut self.published {
                run.parted = None;
                Arc::make_mut(&mut run.history).iter_mut().for_each(|sample| sample.divergence = None);
            }
        }
        self.keep_one_run_present();
        if self.driver.leader().world().ticks() != self.driver.tick() {
            self.driver.restart();
            self.begin_again();
        }
        self.is_stale = true;
    }

    pub(super) fn take_over(&mut self, pick: &Pick, instance: Instance) {
        if !lock(&self.shared.picks).end_load(pick) {
            return pick::show_unwanted(&self.shared, pick, EngineState::Ready);
        }
        let (factory, engine) = (instance.factory.clone(), &pick.engine);
        if !self.is_waiting(pick.run) {
            self.resume();
        }
        self.publish_update(None);
        let (tick, is_abreast) = (self.driver.tick(), self.driver.is_abreast(pick.run));
        let (aim, plays) = (self.aimed_tick(), self.means_to_play());
        let is_kept = self.driver.run(pick.run).is_some_and(|run| run.kept.is_some());
        let taken = match self.driver.run_mut(pick.run).filter(|_| is_abreast) {
            Some(run) => run.adopt(instance).map(|retired| {
                retired.into_iter().for_each(|retired| await_teardown(&self.shared, retired));
                self.start_deadline.is_none().then(|| format!("{engine} took over at tick {tick}."))
            }),
            None => self.driver.join(pick.run, instance).map(|()| {
                self.begin_again();
                (tick > 0 && !is_kept).then(|| format!("{engine} has joined, so the scene starts again."))
            }),
        };
        match taken {
            Ok(text) => {
                self.published
                    .iter_mut()
                    .filter(|it| it.run.id == pick.run)
                    .for_each(|it| it.set_engine(&factory));
                self.shared.status.edit(|status| {
                    text.into_iter().for_each(|text| status.add_message(Severity::Info, text))
                });
                // Two tunings are compared at the moment that the user was looking at.
                if is_kept { self.run_up_to(aim, plays) } else { self.pause(self.paused) }
            }
            Err(failure) if self.is_waiting(pick.run) => self.refuse(pick, failure),
            Err(failure) => {
                let text = format!("{engine} could not take over: {failure}");
                let incident = Incident::new(Arc::clone(engine), tick, failure);
                self.publish_update(Some((
                    Incident { was_cancelled: factory.is_cancelled(), ..incident },
                    text,
                )));
            }
        }
    }

    pub(super) fn refuse(&mut self, pick: &Pick, failure: Failure) {
        if let Some(run) = self.driver.run_mut(pick.run).filter(|run| run.is_waiting()) {
            run.refuse(Arc::clone(&pick.engine), failure);
            self.is_stale = true;
        } else {
            let incident = Incident::new(Arc::clone(&pick.engine), 0, failure);
            self.publish_update(Some((incident.clone(), incident.to_string())));
        }
    }

    fn is_waiting(&self, id: RunId) -> bool {
        self.driver.run(id).is_some_and(|run| run.is_waiting())
    }
}

/// Waits, on a thread of its own, for an engine that has been replaced to be destroyed.
fn await_teardown(shared: &Arc<Shared>, retired: Factory) {
    shared.spawn("teardown", move |shared| {
        if let Err(failure) = retired.finish_teardown()
            && !retired.is_cancelled()
        {
            let text = format!("{} failed as it was torn down: {failure}", retired.label());
            shared.status.edit(|status| status.add_message(Severity::Error, text));
        }
    });
}

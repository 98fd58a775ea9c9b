//! Keeps the runs following the plots that the window shows, and the scene's expectations.

use std::sync::Arc;

use enginebay_world::quantity::Judgement;

use super::Simulator;
use crate::driver::{Answers, Questions, RERUN_WITHIN};
use crate::live::RunId;

impl Simulator {
    /// Call it when the plots or the text may have changed. For a new question the runs go over their past again,
    /// unless that would take long.
    pub(super) fn renew_questions(&mut self) {
        let (document, before) = (&self.draft.now.document, Arc::clone(self.driver.questions()));
        let questions = Questions {
            plots: self.plots.clone(),
            expect: document.scene().expect.clone(),
            steps: document.steps(),
        };
        let [(plots, expect), (old_plots, old_expect)] =
            [&questions, &*before].map(|it| (texts(&it.plots), texts(&it.expect)));
        if (&plots, &expect, questions.steps) == (&old_plots, &old_expect, before.steps) {
            return;
        }
        let has_new = questions.has_more_than(&before);
        self.driver.ask(Arc::new(questions));
        self.is_stale = true;
        let reached = self.driver.tick();
        if has_new && reached > 0 && self.driver.cost() <= RERUN_WITHIN {
            let (aim, plays) = (self.aimed_tick().max(reached), self.means_to_play());
            let (viewing, last) = (self.viewing.take(), self.checkpoints.nearest(reached).clone());
            self.driver.rewind(&last);
            self.forget_after(last.tick);
            self.run_up_to(aim, plays);
            viewing.into_iter().for_each(|it| self.view(it));
        }
    }

    /// As they stood at the tick that is shown, or else as they stand now.
    pub(super) fn judge(&mut self, id: RunId) -> Vec<Option<Judgement>> {
        let questions = Arc::clone(self.driver.questions());
        if let (Some(viewing), Some(world), Some(run)) =
            (&self.viewing, self.shown_world(id), self.driver.run(id))
        {
            match viewing.of(id) {
                _ if viewing.tick == 0 => {
                    return Answers::new(&questions, world, run.per_metre()).followers.judge(world);
                }
                Some(then) if then.followers.are_for(&questions) => {
                    return (*then.followers).clone().judge(world);
                }
                _ => {}
            }
        }
        self.driver.run_mut(id).map(|run| run.judge()).unwrap_or_default()
    }
}

fn texts(all: &[impl ToString]) -> Vec<String> {
    all.iter().map(ToString::to_string).collect()
}

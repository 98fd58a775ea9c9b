//! Runs that keep an earlier text of the scene, so that two tunings are seen side by side on the same inputs.
//!
//! A kept run takes the drive and no edit. Its bodies go by the serials that the present text gives them, so the hand,
//! the selection and the measures of divergence mean the same body in every run.

use std::sync::Arc;

use anyhow::Result;
use enginebay_scene::edit::Comparison;

use super::Simulator;
use super::editing::Following;
use crate::driver::Kept;
use crate::live::{Keep, KeptStatus, Roster, RunId, pick};
use crate::{Document, Input, Recording};

impl Simulator {
    /// Gives a run that has just been added a text of its own.
    pub(super) fn keep(&mut self, id: RunId, what: Keep) {
        let present = &self.draft.now.document;
        let document = match what {
            Keep::Present => Ok(present.clone()),
            Keep::Saved => present.edited(present.saved().written().into()),
        };
        match document {
            Ok(document) => {
                self.driver
                    .keep(id, Some(Kept { start: Arc::new(document.scene().world.clone()), document }));
                self.show_differences();
                self.restart_with(self.drive(), self.aimed_tick());
                self.show_draft();
            }
            Err(error) => {
                self.refuse_change(&error);
                pick::remove(&self.shared, id);
            }
        }
    }

    /// Makes a run's kept text the scene's, as one step to undo.
    pub(super) fn take_kept(&mut self, id: RunId) {
        let Some(kept) = self.kept(id) else { return };
        match self.draft.now.document.edited(kept.document.text().written().into()) {
            Ok(document) => {
                self.note_text("Use the kept tuning");
                self.take_text(document, Following::InPlace);
                self.show_draft();
            }
            Err(error) => self.refuse_change(&error),
        }
    }

    pub(super) fn has_kept_run(&self) -> bool {
        self.driver.runs().iter().any(|run| run.kept.is_some())
    }

    /// They are of no use beside another scene.
    pub(super) fn close_kept_runs(&mut self) {
        for (id, _) in self.kept_documents() {
            self.release(id);
            pick::remove(&self.shared, id);
        }
    }

    /// One run always shows the present text.
    pub(super) fn keep_one_run_present(&mut self) {
        if self.driver.runs().iter().all(|run| run.kept.is_some()) {
            self.release(self.driver.runs()[0].id);
            self.restart_with(self.drive(), self.aimed_tick());
        }
    }

    /// Call it before the runs start again from the present text.
    pub(super) fn align_kept_runs(&mut self) {
        for (id, document) in self.kept_documents() {
            let Ok((_, roster)) = compare(&document, &self.draft.now.document) else { continue };
            let mut start = document.scene().world.clone();
            roster.rename(&mut start);
            self.driver.keep(id, Some(Kept { document, start: Arc::new(start) }));
        }
    }

    pub(super) fn show_differences(&mut self) {
        for (id, document) in self.kept_documents() {
            let differences = compare(&document, &self.draft.now.document).map(|it| it.0.differences);
            let includes_differ = document.text().included != self.draft.now.document.text().included;
            self.show_kept(
                id,
                Some(KeptStatus { differences: differences.unwrap_or_default().into(), includes_differ }),
            );
        }
    }

    /// The text that a run has started from.
    pub(super) fn document_of(&self, id: RunId) -> &Document {
        self.kept(id).map_or(self.driver.document(), |kept| &kept.document)
    }

    /// Makes the inputs of a kept run's recording name bodies as its own text does.
    pub(super) fn fit_recording(&self, id: RunId, recording: &mut Recording) {
        let Some(kept) = self.kept(id) else { return };
        let Ok((_, roster)) = compare(self.driver.document(), &kept.document) else { return };
        let inputs = std::mem::take(&mut recording.inputs).into_iter();
        let fitted = inputs.flat_map(|entry| match entry.input {
            Input::Swap { .. } => vec![entry],
            _ => roster.translate(&[entry]),
        });
        recording.inputs = fitted.collect();
    }

    fn kept(&self, id: RunId) -> Option<&Kept> {
        self.driver.run(id)?.kept.as_ref()
    }

    fn kept_documents(&self) -> Vec<(RunId, Document)> {
        self.driver
            .runs()
            .iter()
            .filter_map(|run| Some((run.id, run.kept.as_ref()?.document.clone())))
            .collect()
    }

    fn release(&mut self, id: RunId) {
        self.driver.keep(id, None);
        self.show_kept(id, None);
    }

    fn show_kept(&mut self, id: RunId, kept: Option<KeptStatus>) {
        self.published.iter_mut().filter(|it| it.run.id == id).for_each(|it| it.run.kept = kept.clone());
    }
}

/// How a second text differs from a first, and what it calls the first one's bodies and joints.
fn compare(first: &Document, second: &Document) -> Result<(Comparison, Roster)> {
    let (old, new) = (first.editor()?, second.editor()?);
    let (comparison, mut roster) = (Comparison::new(old, new), Roster::new(first.scene()));
    roster.follow((first.scene(), second.scene()), old, &comparison.matching);
    Ok((comparison, roster))
}

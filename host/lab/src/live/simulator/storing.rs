//! The text and its file: opening, saving, merging what another program has saved, and restoring unsaved work.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use enginebay_api::{Failure, Reason};
use enginebay_physics::lock;
use enginebay_scene::edit::{Comparison, Conflict, Side, merge};
use enginebay_scene::{Existing, encoded_like, read_text, write_file};

use super::Simulator;
use super::editing::Following;
use crate::live::draft::{Draft, Drive};
use crate::live::recovery::Unsaved;
use crate::live::{EngineState, RunId, SaveKind, Severity, files};
use crate::{Document, Input};

impl Simulator {
    /// Shows another scene, and starts it. An engine that the last one refused may well suit this one.
    pub(super) fn open(&mut self, document: Document, is_reload: bool) {
        if !is_reload {
            self.controls.view = None;
            self.selected = None;
            self.plots.clear();
            self.close_kept_runs();
        }
        let Draft { revision, handled, reselected, .. } = self.draft;
        self.draft = Draft { revision: revision + 1, handled, reselected, ..Draft::new(document.clone()) };
        self.driver.open(document, !is_reload || self.driver.runs()[0].follows_swaps);
        self.shared.status.edit(|status| status.opened += u64::from(!is_reload));
        self.begin_again();
        self.show_document(is_reload);
    }

    /// Takes the open file as another program has saved it, with the unsaved changes and the drive.
    pub(super) fn reload(&mut self, theirs: Document) {
        let ours = &self.draft.now.document;
        if theirs.has_own_inputs() && !ours.is_edited() {
            return self.open(theirs, true);
        }
        if theirs.text().written() == ours.saved().written()
            && theirs.text().included == ours.saved().included
        {
            self.draft.conflict = None;
            self.shared.status.edit(|status| status.reload_error = None);
            return self.show_draft();
        }
        let (label, ours) = ("the whole scene".to_owned(), "your changes".to_owned());
        match self.merged(&theirs, Side::Ours) {
            Ok((merged, conflicts)) if conflicts.is_empty() => return self.take_merged(merged),
            Ok((_, conflicts)) => self.draft.conflict = Some((theirs, conflicts.into())),
            Err(error) => {
                let problem =
                    error.downcast_ref::<enginebay_scene::SceneError>().map(|it| it.problem.clone());
                let whole = Conflict { label, ours, theirs: problem.unwrap_or_else(|| error.to_string()) };
                self.draft.conflict = Some((theirs, [whole].into()));
            }
        }
        self.shared.status.edit(|status| status.reload_error = None);
        self.show_draft();
    }

    /// Ends a conflict. If the two sides make no valid scene together, the winner's is taken whole.
    pub(super) fn resolve(&mut self, winner: Side) {
        let Some((theirs, _)) = self.draft.conflict.clone() else { return };
        let merged = self.merged(&theirs, winner).map(|(merged, _)| merged).or_else(|_| match winner {
            Side::Ours => theirs.edited(self.draft.now.document.text().written().into()),
            Side::Theirs => Ok(theirs),
        });
        match merged {
            Ok(merged) => {
                if winner == Side::Theirs {
                    self.note_text("Discard mine");
                }
                self.take_merged(merged)
            }
            Err(error) => self.refuse_change(&error),
        }
    }

    fn merged(&self, theirs: &Document, winner: Side) -> Result<(Document, Vec<Conflict>)> {
        let ours = &self.draft.now.document;
        if !ours.is_edited() {
            return Ok((theirs.clone(), Vec::new()));
        }
        let (text, conflicts) = merge(ours.saved_editor()?, ours.editor()?, theirs.editor()?, winner)?;
        Ok((theirs.edited(text)?, conflicts))
    }

    fn take_merged(&mut self, merged: Document) {
        let ours = self.draft.now.document.clone();
        self.draft.gesture = None;
        self.draft.history.follow_reload(ours.saved(), merged.saved());
        // A new comment is no reason to start again.
        let texts = ours.editor().ok().zip(merged.editor().ok());
        let is_same = texts.is_some_and(|(old, new)| Comparison::new(old, new).differences.is_empty());
        let goes_on = is_same && merged.text().included == ours.text().included;
        self.draft.conflict = None;
        self.take_text(merged, if goes_on { Following::With(Vec::new()) } else { Following::FromStart });
        self.show_document(true);
    }

    /// The document has been opened, or read again.
    pub(super) fn show_document(&mut self, is_reload: bool) {
        let document = self.draft.now.document.clone();
        self.published.iter_mut().for_each(|it| it.notices.clear());
        self.show_draft();
        self.take_statistics();
        self.publish_with(|status| {
            status.reload_error = None;
            for entry in &mut status.engines {
                if matches!(entry.state, EngineState::Failed(Failure { reason: Reason::Unsupported, .. })) {
                    entry.state = EngineState::Ready;
                }
            }
            if let Some(name) = document.path().and_then(|path| path.file_name()).filter(|_| is_reload) {
                let kept = if document.is_edited() { ", with your unsaved changes" } else { "" };
                status.add_message(Severity::Info, format!("Reloaded {}{kept}.", name.display()));
            }
            document
                .scene()
                .warnings
                .iter()
                .for_each(|warning| status.add_message(Severity::Notice, warning.as_str()));
        });
    }

    /// Call it when the text, its history or the drive has changed.
    pub(super) fn show_draft(&mut self) {
        let (document, Drive { is_new, was_rerun }) = (&self.draft.now.document, self.draft.drive);
        // Pulling at bodies is only play, and so are the keys of a bundled scene, until the user builds on that.
        let mut drive = self.driver.tape().iter().filter(|it| it.is_drive()).map(|it| &it.input);
        let is_own = document.path().is_some() || document.is_edited();
        self.has_unsaved_drive = is_new
            && drive.any(|input| match input {
                Input::Key { .. } | Input::Spawn { .. } => is_own || was_rerun,
                _ => was_rerun,
            });
        let work = (document.is_edited() || self.has_unsaved_drive).then(|| (document.clone(), self.drive()));
        self.shared.recovery.keep(work);
        *lock(&self.shared.watched) = document.files().cloned();
        self.is_stale = true;
    }

    pub(super) fn save(&mut self, what: SaveKind, run: RunId, path: PathBuf, existing: Existing) {
        let not_started = || anyhow::anyhow!("No engine has started there yet.");
        match what {
            SaveKind::Document => {
                let written = self.save_document(&path, existing).map(|()| None);
                self.show_draft();
                self.take_statistics();
                self.publish_with(|status| files::report(status, (what, run, path), written));
            }
            SaveKind::Scene => {
                let (document, world) = (self.document_of(run).clone(), self.shown_world(run).cloned());
                files::save(&self.shared, (what, run, path, existing), move || {
                    document.save_state(&world.ok_or_else(not_started)?).map(|it| (it.text, it.warning))
                });
            }
            SaveKind::Recording => {
                if self.viewing.is_none() && self.driver.end() <= self.driver.tick() {
                    self.driver.catch_up();
                }
                let mut recording = self.driver.record_until(run, self.viewing.as_ref());
                recording.iter_mut().for_each(|recording| self.fit_recording(run, recording));
                let has_all = self.viewing.is_none() && self.driver.future().is_empty();
                self.recorded = has_all.then(|| (path.clone(), self.driver.tape().len()));
                files::save(&self.shared, (what, run, path, existing), move || {
                    Ok((recording.ok_or_else(not_started)?.to_text(), None))
                });
            }
        }
    }

    /// A file has been written on another thread. The window hears of it together with what it means for the drive.
    pub(super) fn end_save(&mut self, file: (SaveKind, RunId, PathBuf), written: Result<Option<String>>) {
        if written.is_ok() && self.recorded.take() == Some((file.2.clone(), self.driver.tape().len())) {
            self.draft.drive.is_new = false;
            self.show_draft();
        }
        self.take_statistics();
        self.publish_with(|status| files::report(status, file, written));
    }

    /// Its own file is replaced unasked only while that is as it was last read.
    fn save_document(&mut self, path: &Path, mut existing: Existing) -> Result<()> {
        let ours = self.draft.now.document.clone();
        files::refuse_import(path)?;
        let is_own = ours.own_file().is_some_and(|own| files::is_same(own, path));
        if is_own && read_text(path).is_ok_and(|text| text == ours.saved().written()) {
            existing = Existing::Replace;
        } else if existing == Existing::Keep && path.exists() {
            return Err(std::io::Error::from(ErrorKind::AlreadyExists).into());
        }
        let saved = ours.moved_to(path)?;
        write_file(path, encoded_like(ours.own_file(), saved.text().written()), existing)?;
        (self.draft.conflict, self.draft.gesture) = (None, None);
        self.shared.status.edit(|status| status.reload_error = None);
        self.take_text(saved, Following::With(Vec::new()));
        Ok(())
    }

    /// Opens what another window has left unsaved. Its file may have changed since, which is merged as any reload is.
    pub(super) fn restore(&mut self, unsaved: &Arc<Unsaved>) {
        let (work, options) = (&unsaved.work, self.draft.now.document.import_options());
        let file = work.path.as_ref().and_then(|path| Document::read(path, &options).ok());
        let document = match work.document(file.as_ref()) {
            Ok(document) => document,
            Err(error) => {
                return self.tell(Severity::Error, format!("The unsaved work cannot be restored. {error:#}"));
            }
        };
        self.open(document, false);
        self.draft.drive = Drive { is_new: work.has_drive(), was_rerun: work.has_drive() };
        self.restart_with(work.inputs.clone(), 0);
        self.show_draft();
        self.shared.recovery.replace(Arc::clone(unsaved));
        // A recording or a case would start afresh, with its own inputs in place of the drive.
        file.into_iter().filter(|file| !file.has_own_inputs()).for_each(|file| self.reload(file));
        self.tell(Severity::Info, "Restored your unsaved work.");
    }
}

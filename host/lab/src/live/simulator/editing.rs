//! Changes of the text, undo and redo, and bringing the runs into line with them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use enginebay_scene::edit::{Comparison, Editor};
use enginebay_world::Body;

use super::controls::may_change_needs;
use super::{Simulator, Task};
use crate::live::draft::{Drive, State, Step, Version, Work, inputs, tuning};
use crate::live::{Change, Request, Roster, Scope, Severity, Tuning};
use crate::recording::Entry;
use crate::{Document, Input};

/// How the runs are to follow a new text.
pub(super) enum Following {
    /// With inputs that do the same. Where there are none, they start again and go on to the same tick.
    InPlace,
    /// With these inputs.
    With(Vec<Input>),
    /// They start again.
    FromStart,
}

impl Simulator {
    pub(super) fn change(&mut self, change: &Change) {
        self.draft.handled = self.draft.handled.max(change.number());
        let gesture = self.draft.gesture.take().filter(|(earlier, _)| change.replaces(earlier));
        let base = gesture.as_ref().map_or(&self.draft.now.document, |(_, base)| base).clone();
        // The gesture's step is made again below, unless it has come back to where it began.
        let has_step = base.text().written() != self.draft.now.document.text().written();
        match self.changed_text(change, &base).and_then(|text| self.edited(text)) {
            Ok(document) => {
                if has_step {
                    self.draft.history.undo.pop_back();
                }
                if document.text().written() != base.text().written() {
                    self.draft
                        .history
                        .push(Arc::clone(&change.label), State::Text(base.text().written().into()));
                }
                self.take_text(document, Following::InPlace);
            }
            Err(error) => self.refuse_change(&error),
        }
        self.draft.gesture = change.gesture.map(|_| (change.clone(), base));
        self.show_draft();
    }

    /// Makes one step of an edit, which the runs follow as they are told.
    pub(super) fn edit<T>(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut Editor) -> Result<T>,
        following: Following,
    ) -> Result<T> {
        let mut editor = self.draft.now.document.editor()?.clone();
        let outcome = edit(&mut editor)?;
        let document = self.edited(editor.finish())?;
        self.note_text(label);
        self.take_text(document, following);
        Ok(outcome)
    }

    pub(super) fn refuse_change(&mut self, error: &anyhow::Error) {
        // Its line is that of a text which was never written.
        let problem = match error.downcast_ref::<enginebay_scene::SceneError>() {
            Some(error) if error.field.is_empty() => error.problem.clone(),
            Some(error) => format!("`{}` {}", error.field, error.problem),
            None => format!("{error:#}"),
        };
        self.tell_refusal(&problem);
    }

    /// Takes the nearest step back, or forward again.
    pub(super) fn undo(&mut self, is_redo: bool) {
        let Some(step) = self.draft.history.steps(is_redo).pop_back() else {
            let text = if is_redo { "There is nothing to redo." } else { "There is nothing to undo." };
            return self.tell(Severity::Notice, text);
        };
        self.draft.gesture = None;
        let (label, document) = (Arc::clone(&step.label), self.draft.now.document.clone());
        let state = match &step.state {
            State::Text(text) => {
                let present = State::Text(self.draft.now.document.text().written().into());
                match step
                    .merged(text)
                    .and_then(|it| document.edited(it))
                    .or_else(|_| document.edited(text.clone()))
                {
                    Ok(document) => self.take_text(document, Following::InPlace),
                    Err(error) => {
                        // It may load again, as when a file that it includes is back.
                        self.draft.history.steps(is_redo).push_back(step);
                        return self.refuse_change(&error);
                    }
                }
                present
            }
            State::Tape(tape, tick) => {
                let present = State::Tape(self.drive(), self.aimed_tick());
                self.draft.drive.is_new = true;
                self.restart_with(tape.clone(), *tick);
                present
            }
        };
        self.tell(Severity::Info, format!("{}: {label}.", if is_redo { "Redone" } else { "Undone" }));
        self.draft.history.steps(!is_redo).push_back(Step::new(label, state));
        self.show_draft();
    }

    pub(super) fn reset(&mut self) {
        if self.draft.drive.is_new && self.driver.tape().iter().any(|it| it.is_drive()) {
            self.note_drive("Reset");
        }
        self.draft.drive = Drive::default();
        if self.draft.now.document.recording().is_some() {
            self.driver.open(self.draft.now.document.clone(), self.driver.runs()[0].follows_swaps);
            self.begin_again();
        } else {
            self.restart_with(self.draft.now.document.script().to_vec(), 0);
        }
        self.show_draft();
    }

    pub(super) fn rerun(&mut self) {
        if self.driver.recording().is_some() && self.draft.now.document.recording().is_some() {
            return self.reset();
        }
        self.draft.drive.was_rerun |= !self.paused && self.driver.tape().iter().any(|it| it.is_drive());
        self.restart_with(self.drive(), 0);
        self.show_draft();
    }

    /// Makes the present text a step to come back to.
    pub(super) fn note_text(&mut self, label: &str) {
        self.draft.gesture = None;
        self.draft.history.push(label.into(), State::Text(self.draft.now.document.text().written().into()));
    }

    /// Makes the present drive a step to come back to.
    pub(super) fn note_drive(&mut self, label: &str) {
        self.draft.gesture = None;
        let state = State::Tape(self.drive(), self.aimed_tick());
        self.draft.history.push(label.into(), state);
    }

    /// The tape, for the text as it is now.
    pub(super) fn drive(&self) -> Vec<Entry> {
        self.draft.now.roster.translate(self.driver.tape())
    }

    /// Starts the present text, and goes on to a tick.
    pub(super) fn restart_with(&mut self, tape: Vec<Entry>, tick: u64) {
        let Version { document, roster } = &mut self.draft.now;
        let selected = self.selected.and_then(|body| roster.body_after_restart(body));
        if std::mem::replace(&mut self.selected, selected) != selected {
            self.draft.reselected = (self.draft.reselected.0 + 1, selected);
        }
        *roster = Arc::new(Roster::new(document.scene()));
        let document = document.clone();
        self.align_kept_runs();
        self.driver.rebase(document, tape);
        let plays = self.means_to_play();
        self.begin_again();
        self.run_up_to(tick, plays);
    }

    /// Makes a document the present one.
    pub(super) fn take_text(&mut self, document: Document, following: Following) {
        let before = self.draft.now.clone();
        if Arc::ptr_eq(before.document.scene(), document.scene()) {
            return;
        }
        let texts = [&before.document, &document].map(Document::editor);
        let [Ok(old), Ok(new)] = texts else { return };
        let (comparison, scenes) =
            (Comparison::new(old, new), (&**before.document.scene(), &**document.scene()));
        let mut roster = Roster::clone(&before.roster);
        roster.follow(scenes, old, &comparison.matching);

        let [old_rate, new_rate] = [scenes.0, scenes.1].map(|it| it.world.settings().hz);
        let tick = (self.aimed_tick() as f64 * new_rate / old_rate).round() as u64;
        let tick = if matches!(following, Following::FromStart) { 0 } else { tick };
        // The inputs that lie ahead must keep their times.
        let is_retimed = old_rate != new_rate && self.shown_tick() < self.driver.end();
        let inputs = match following {
            Following::With(inputs) => Some(inputs),
            Following::InPlace if self.can_take_edits() && !is_retimed => {
                inputs::for_change(scenes, &comparison, &before.roster, self.driver.leader().world())
            }
            _ => None,
        };
        self.draft.now = Version { document, roster: roster.into() };
        self.draft.revision += 1;
        self.draft.compare();
        match inputs {
            Some(inputs) => self.apply_edits(inputs),
            None => self.restart_with(self.drive(), tick),
        }
        self.show_differences();
        self.renew_questions();
    }

    /// Whether inputs can bring the runs into line. At tick 0 the text itself is to be seen, and an edit that lies ahead
    /// on the tape would undo a newer one. Beside a kept tuning, a new one is to be seen from the start.
    pub(super) fn can_take_edits(&self) -> bool {
        let tick = self.shown_tick();
        let is_ahead =
            |it: &Entry| it.is_edit && (it.tick > tick || self.viewing.is_some() && it.tick == tick);
        tick > 0
            && !self.has_kept_run()
            && self.fast_forward.is_none()
            && !self.driver.tape().iter().rev().take_while(|it| it.tick >= tick).any(is_ahead)
    }

    fn apply_edits(&mut self, inputs: Vec<Input>) {
        if inputs.is_empty() {
            return;
        }
        self.resume();
        let renews_needs = inputs.iter().any(may_change_needs);
        if let Some(refusal) = self.driver.apply_edits(inputs) {
            self.tell_refusal(&refusal);
        }
        if renews_needs {
            self.renew_needs();
        }
    }

    /// The present document with another text. One that means the same as the saved text becomes that.
    fn edited(&self, text: String) -> Result<Document> {
        let document = &self.draft.now.document;
        if text == document.text().written() {
            return Ok(document.clone());
        }
        let edited = document.edited(text)?;
        let is_saved = Comparison::new(document.saved_editor()?, edited.editor()?).differences.is_empty();
        if is_saved && edited.is_edited() {
            document.edited(document.saved().written().into())
        } else {
            Ok(edited)
        }
    }

    fn changed_text(&self, change: &Change, base: &Document) -> Result<String> {
        let mut editor = base.editor()?.clone();
        match &change.work {
            Work::Edit(edit) => edit(&mut editor)?,
            Work::Tune(tuning) => self.tune(&mut editor, base, tuning)?,
            Work::Revert(is_chosen) => {
                let (saved, comparison) = (base.saved_editor()?, &self.draft.comparison);
                let chosen: Vec<_> = comparison.differences.iter().filter(|it| is_chosen(it)).collect();
                if chosen.len() == comparison.differences.len() {
                    return Ok(base.saved().written().into());
                }
                comparison.revert(&chosen, saved, &mut editor)?;
            }
        }
        Ok(editor.finish())
    }

    /// Tuning adds and removes nothing, so the roster holds for the document before a gesture too.
    fn tune(&self, editor: &mut Editor, base: &Document, tuning: &Tuning) -> Result<()> {
        let (scene, roster) = (base.scene(), &self.draft.now.roster);
        let &Tuning::Body { body, scope, key, value } = tuning else {
            let (Tuning::Joints { joints, .. }
            | Tuning::Motor { joints, .. }
            | Tuning::Spring { joints, .. }) = tuning
            else {
                return Ok(());
            };
            let places: HashMap<_, _> = joints.iter().filter_map(|&it| roster.joint(it)).zip(0..).collect();
            let mut chosen: Vec<_> =
                scene.world.joints().filter(|it| places.contains_key(&it.serial())).collect();
            chosen.sort_by_key(|it| places.get(&it.serial()).copied().unwrap_or(usize::MAX));
            return tuning::tune_joints(editor, scene, &chosen, tuning);
        };
        let world = self.shown_world(self.driver.leader().id).context("no engine is running")?;
        let id = world.locate(body).context("the body is gone")?;
        if let Some(emitter) = world.body(id).and_then(Body::emitter) {
            let entry = scene.origins.emitter(emitter).context("its emitter is in an included file")?;
            return tuning::tune_emitter(editor, entry, key, value);
        }
        let written = roster.body(body);
        let serials: BTreeSet<_> = match (scope, written.and_then(|it| scene.origins.body(it))) {
            (Scope::Linked, _) => {
                let linked = world.linked(id).into_iter().filter_map(|id| world.body(id));
                linked.filter_map(|it| roster.body(world.common_serial(it.serial()))).collect()
            }
            (Scope::Entry, Some(origin)) => scene.origins.bodies_of(origin.entry).collect(),
            _ => written.into_iter().collect(),
        };
        let bodies: Vec<_> = scene.world.all_bodies().filter(|it| serials.contains(&it.serial())).collect();
        let weighed: Vec<_> = bodies
            .iter()
            .copied()
            .filter(|it| scope == Scope::Linked || Some(it.serial()) == written)
            .collect();
        tuning::tune_bodies(editor, scene, (&bodies, &weighed), key, value)
    }
}

/// A large scene takes longer to change than a drag takes to ask again, and each of its changes replaces the last.
pub(super) fn drop_replaced_changes(tasks: &mut Vec<Task>) {
    let mut later: Option<Change> = None;
    tasks.reverse();
    tasks.retain(|task| match task {
        Task::Request(Request::Edit(change)) => {
            !later.replace(change.clone()).is_some_and(|it| it.replaces(change))
        }
        Task::Request(Request::Look { .. }) | Task::Measured { .. } | Task::SamplerFree => true,
        _ => {
            later = None;
            true
        }
    });
    tasks.reverse();
}

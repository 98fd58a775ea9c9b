//! From what the user does with the mouse and the keys to inputs on the tape.

use std::collections::BTreeSet;

use enginebay_world::{Bounds, Key};

use super::Simulator;
use crate::Input;
use crate::live::{Query, Severity};

/// What the user is really doing, which a replayed or restarted world does not know.
#[derive(Default)]
pub struct Controls {
    pub is_grabbing: bool,
    keys: BTreeSet<Key>,
    pub view: Option<Bounds>,
    pub wants_cells: bool,
    pub wants_contacts: bool,
    pub wants_blows: bool,
    pub query: Option<Query>,
}

impl Simulator {
    pub(super) fn take_input(&mut self, input: Input) {
        let controls = &mut self.controls;
        match input {
            Input::Drag { .. } | Input::Release if !controls.is_grabbing => return,
            Input::Grab { .. } => controls.is_grabbing = true,
            Input::Release => controls.is_grabbing = false,
            Input::Key { key, down } => {
                let has_changed = if down { controls.keys.insert(key) } else { controls.keys.remove(&key) };
                // Releasing a key does not interrupt a replay.
                let is_over = !down && (self.viewing.is_some() || self.driver.is_replaying());
                if !has_changed || is_over || !self.scene_keys().contains(&key) {
                    return;
                }
            }
            Input::Swap { .. } => return,
            _ => {}
        }
        if let Some(refusal) =
            input.check().err().map(|error| format!("{error:#}")).or_else(|| self.apply(input))
        {
            self.tell_refusal(&refusal);
        }
    }

    pub(super) fn tell_refusal(&self, refusal: &str) {
        let text = format!("That cannot be done: {refusal}");
        self.shared.status.edit(|status| {
            // A slider sends the same many times over.
            if status.messages.last().is_none_or(|last| *last.text != text || last.at.elapsed().as_secs() > 0)
            {
                status.add_message(Severity::Notice, text);
            }
        });
    }

    /// Lets the user undo taking over, if a drive of theirs lies ahead.
    pub(super) fn note_lost_inputs(&mut self) {
        if self.draft.drive.is_new && self.driver.future().iter().any(|it| it.is_drive()) {
            self.note_drive("Take over");
        }
    }

    fn apply(&mut self, input: Input) -> Option<String> {
        self.resume();
        match input {
            Input::Throw { .. } | Input::Spawn { .. } => self.note_drive("Throw"),
            Input::Delete { .. } => self.note_drive("Delete"),
            _ => self.note_lost_inputs(),
        }
        let renews_needs = may_change_needs(&input);
        let is_drag = matches!(input, Input::Drag { .. });
        let refusal = self.driver.apply(input);
        self.draft.drive.is_new = true;
        if !is_drag {
            self.show_draft();
        }
        if renews_needs {
            self.renew_needs();
        }
        // While it runs, the next tick shows it soon enough, unless time is slowed.
        self.is_stale |= self.paused || self.pace.span(1).as_millis() > 20;
        refusal
    }

    fn scene_keys(&self) -> Vec<Key> {
        self.driver.document().scene().world.keys().into_iter().map(|(key, _)| key).collect()
    }

    /// Brings the world's grab, keys and view into line with the user's own.
    pub(super) fn follow_controls(&mut self) {
        let (world, Controls { is_grabbing, keys, view, .. }) =
            (self.driver.leader().world(), &self.controls);
        // A case's own grab lasts until the case lets go.
        let is_by_hand = || {
            !self.driver.document().is_case()
                || self.driver.tape().iter().any(|it| matches!(it.input, Input::Grab { .. }))
        };
        let lets_go = world.grab().is_some() && !is_grabbing && is_by_hand();
        let mut inputs = Vec::from_iter(lets_go.then_some(Input::Release));
        if world.has_key_down() || !keys.is_empty() {
            let wrong = self.scene_keys().into_iter().filter(|key| world.is_down(*key) != keys.contains(key));
            inputs.extend(wrong.map(|key| Input::Key { key, down: keys.contains(&key) }));
        }
        let middle = view.map(|view| (view.min + view.max) * 0.5);
        let moved = middle.filter(|&middle| world.looked_at().is_some_and(|before| before != middle));
        inputs.extend(moved.map(|point| Input::Focus { point }));
        inputs
            .into_iter()
            .filter(|input| input.check().is_ok())
            .for_each(|input| _ = self.driver.apply(input));
    }
}

/// Whether the features that the world uses may be others after this input.
pub(super) fn may_change_needs(input: &Input) -> bool {
    input.may_add_needs() || matches!(input, Input::Delete { .. })
}

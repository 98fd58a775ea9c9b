//! From the user's inputs to the acts on the tape.

use std::collections::BTreeSet;

use enginebay_world::{Bounds, JointSerial, Key};

use super::Stage;
use crate::live::{Input, Severity};
use crate::recording::{Act, point};

/// What the user is really doing, which a replayed or restarted world does not know.
#[derive(Default)]
pub struct Hand {
    is_grabbing: bool,
    keys: BTreeSet<Key>,
    view: Option<Bounds>,
    wants_cells: bool,
    pub wants_contacts: bool,
}

impl Hand {
    pub fn let_go(&mut self) {
        self.is_grabbing = false;
    }

    pub fn forget_view(&mut self) {
        self.view = None;
    }

    /// Where the cells of the broad phase are wanted.
    pub fn cells_in(&self) -> Option<Bounds> {
        self.view.filter(|_| self.wants_cells)
    }
}

impl Stage {
    pub(super) fn handle(&mut self, input: Input) {
        let serials = |joints: Vec<JointSerial>| joints.into_iter().collect();
        let act = match input {
            Input::Look { view, cells, contacts } => {
                self.is_stale |=
                    self.paused && (cells || self.hand.wants_cells || contacts != self.hand.wants_contacts);
                (self.hand.view, self.hand.wants_cells, self.hand.wants_contacts) =
                    (Some(view), cells, contacts);
                return;
            }
            Input::Grab { body, anchor, target } => {
                self.hand.is_grabbing = true;
                Act::Grab { body, anchor: point(anchor), target: point(target) }
            }
            Input::Drag(target) if self.hand.is_grabbing => Act::Drag { target: point(target) },
            Input::Release if self.hand.is_grabbing => {
                self.hand.let_go();
                Act::Release
            }
            Input::Key { key, down } => {
                let is_news = if down { self.hand.keys.insert(key) } else { self.hand.keys.remove(&key) };
                // Letting go of a key takes no replay over.
                let is_over = !down && (self.viewing.is_some() || self.lanes.is_replaying());
                if !is_news || is_over || !self.scene_keys().contains(&key) {
                    return;
                }
                Act::Key { key, down }
            }
            Input::Throw { body, velocity } => Act::Throw { body, velocity: point(velocity) },
            Input::Spawn { thing, position, velocity, size } => {
                self.resume();
                let ((body, joint), units) = (self.lanes.next_serials(), self.lanes.document().scene().units);
                Act::Spawn { body, joint, entry: thing.entry(body, position, velocity, size, units) }
            }
            Input::Delete { body, linked } => Act::Delete { body, linked },
            Input::Gravity(gravity) => Act::Gravity { gravity: point(gravity) },
            Input::Rate(hz) => Act::Rate { hz: hz as f32 },
            Input::Set { body, linked, property } => Act::Set { body, linked, to: property },
            Input::Motor { joints, motor } => {
                let (enabled, speed, max_force) = (motor.enabled.is_on(), motor.speed, motor.max_force);
                Act::Motor { joints: serials(joints), enabled, speed, max_force }
            }
            Input::Spring { joints, hz, damping } => Act::Spring { joints: serials(joints), hz, damping },
            _ => return,
        };
        let refusal = act.check().err().map(|error| format!("{error:#}")).or_else(|| self.act(act));
        if let Some(text) = refusal.map(|refusal| format!("That cannot be done: {refusal}")) {
            self.hub.board.edit(|board| {
                // A slider sends the same many times over.
                if board.messages.last().is_none_or(|last| *last.text != text) {
                    board.say(Severity::Notice, text);
                }
            });
        }
    }

    fn act(&mut self, act: Act) -> Option<String> {
        self.resume();
        let may_add_needs = act.may_add_needs() || matches!(act, Act::Delete { .. });
        let refusal = self.lanes.act(act);
        if may_add_needs {
            self.renew_needs();
        }
        // While it runs, the next tick shows it soon enough, unless time is slowed.
        self.is_stale |= self.paused || self.pace.span(1).as_millis() > 20;
        refusal
    }

    fn scene_keys(&self) -> Vec<Key> {
        self.lanes.document().scene().world.keys().into_iter().map(|(key, _)| key).collect()
    }

    /// Brings the world's grab, keys and view into line with the user's own.
    pub(super) fn follow_hand(&mut self) {
        let (world, hand) = (self.lanes.leader().world(), &self.hand);
        let mut acts = Vec::new();
        acts.extend((world.grab().is_some() && !hand.is_grabbing).then_some(Act::Release));
        if world.has_key_down() || !hand.keys.is_empty() {
            let wrong =
                self.scene_keys().into_iter().filter(|key| world.is_down(*key) != hand.keys.contains(key));
            acts.extend(wrong.map(|key| Act::Key { key, down: hand.keys.contains(&key) }));
        }
        let middle = hand.view.map(|view| (view.min + view.max) * 0.5);
        let moved = middle.filter(|&middle| world.looked_at().is_some_and(|before| before != middle));
        acts.extend(moved.map(|middle| Act::Focus { point: point(middle) }));
        acts.into_iter().filter(|act| act.check().is_ok()).for_each(|act| _ = self.lanes.act(act));
    }
}

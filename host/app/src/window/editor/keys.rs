//! The editor's keys, and the operations on a selection that they share with its buttons.

use anyhow::{Context as _, Result};
use egui::{Context, Event, Key, Modifiers};
use enginebay_scene::edit::List;
use kurbo::Vec2;

use super::edit::Edit;
use super::fragment::Fragment;
use super::model::Model;
use super::tool::Tool;
use super::transform::Transform;
use super::{Editor, handles};
use crate::window::command::{Command, is_chord};

/// How many steps an arrow moves with Shift.
const LONG_NUDGE: f64 = 10.0;
/// Points by which an arrow pans the view, when it has nothing to move.
const PAN: f32 = 60.0;
const NO_BODY: &str = "Select a body first.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Use(Tool),
    SelectAll,
    Copy,
    Cut,
    Paste,
    Duplicate,
    Delete,
    /// In steps of the grid, to the right and up.
    Nudge(Vec2),
    /// Ends a polygon, a terrain or a chain.
    Finish,
    Rename,
}

impl Editor {
    /// Acts on the keys of this pass, unless a field has them.
    pub fn read_keys(&mut self, context: &Context) {
        if !self.is_open() || context.egui_wants_keyboard_input() {
            return;
        }
        let operation = |event: &Event| match *event {
            Event::Key { key, pressed: true, modifiers, .. } => of_key(key, modifiers),
            // Letters go by the text that they give, so every layout works.
            Event::Text(ref text) => Tool::all()
                .find(|tool| tool.2.name().eq_ignore_ascii_case(text))
                .map(|tool| Operation::Use(tool.0)),
            _ => None,
        };
        for operation in context.input(|input| Vec::from_iter(input.events.iter().filter_map(operation))) {
            self.operate(operation);
        }
    }

    pub(super) fn operate(&mut self, operation: Operation) {
        if let (Some(model), None) = (self.model.clone(), &self.press) {
            let edit = self.edit_for(&model, operation);
            self.commit(edit);
        }
    }

    fn edit_for(&mut self, model: &Model, operation: Operation) -> Result<Option<Edit>> {
        let (snap, step) = (self.snap, self.snap.quantum());
        match operation {
            Operation::Use(tool) => self.use_tool(tool),
            Operation::SelectAll => {
                self.use_tool(Tool::Select);
                self.select(model.ids(List::Bodies).chain(model.ids(List::Joints)).collect());
            }
            Operation::Copy | Operation::Cut => {
                self.clipboard = Some(Fragment::of(model, &self.selection).context(NO_BODY)?);
                return Ok((operation == Operation::Cut).then(|| self.removal("Cut")));
            }
            Operation::Paste => {
                let fragment = self.clipboard.as_ref().context("Nothing has been copied.")?;
                let pointed = self.pointer.filter(|(_, is_there)| *is_there);
                let way = pointed
                    .map(|(it, _)| snap.to_grid((it.at - fragment.bounds.center()).to_point()).to_vec2());
                let edit = fragment.paste(model, way.unwrap_or(beside(fragment, step)), "Paste")?;
                self.use_tool(Tool::Select);
                return Ok(Some(edit));
            }
            Operation::Duplicate => {
                let fragment = Fragment::of(model, &self.selection).context(NO_BODY)?;
                self.use_tool(Tool::Select);
                return fragment.paste(model, beside(&fragment, step), "Duplicate").map(Some);
            }
            Operation::Delete if self.take_back() => {}
            Operation::Delete => {
                return match (self.vertex.take(), &self.selection[..]) {
                    (Some(vertex), &[id]) => handles::remove_vertex(model, id, vertex).map(Some),
                    _ => Ok(Some(self.removal("Delete"))),
                };
            }
            Operation::Nudge(way) if self.selection.is_empty() || self.tool != Tool::Select => {
                self.outbox.push(Command::Pan(PAN * egui::vec2(-way.x as f32, way.y as f32)));
            }
            Operation::Nudge(way) => {
                let way = Vec2::new(way.x, way.y * model.up()) * step;
                return Ok(Some(Transform::Move(way).edit(model, &self.selection)));
            }
            Operation::Finish => return self.finish_trace(model, snap),
            Operation::Rename => self.panels.rename(),
        }
        Ok(None)
    }

    fn removal(&self, name: &str) -> Edit {
        let mut edit = Edit::new(name);
        edit.remove(self.selection.clone());
        edit.selection = Some(Vec::new());
        edit
    }
}

/// The way to a free place at the right of where a fragment was, in whole steps.
fn beside(fragment: &Fragment, step: f64) -> Vec2 {
    Vec2::new(((fragment.bounds.width() / step - 1e-6).ceil() + 1.0) * step, 0.0)
}

fn of_key(key: Key, modifiers: Modifiers) -> Option<Operation> {
    let nudge = |x, y| Operation::Nudge(Vec2::new(x, y) * if modifiers.shift { LONG_NUDGE } else { 1.0 });
    Some(match (key, is_chord(modifiers)) {
        (Key::A, true) => Operation::SelectAll,
        (Key::C, true) => Operation::Copy,
        (Key::X, true) => Operation::Cut,
        (Key::V, true) => Operation::Paste,
        (Key::D, true) => Operation::Duplicate,
        (Key::Delete | Key::Backspace, false) => Operation::Delete,
        (Key::Enter, false) => Operation::Finish,
        (Key::F2, false) => Operation::Rename,
        (Key::ArrowLeft, false) => nudge(-1.0, 0.0),
        (Key::ArrowRight, false) => nudge(1.0, 0.0),
        (Key::ArrowUp, false) => nudge(0.0, 1.0),
        (Key::ArrowDown, false) => nudge(0.0, -1.0),
        _ => return None,
    })
}

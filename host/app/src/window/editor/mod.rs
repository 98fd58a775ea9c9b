//! The editor. While it is open, the viewport shows the scene as it is written, and the simulation waits at tick 0.
//!
//! A `gesture` or a field of the `panels` makes an `edit` of the scene's text. The editor applies it to its own `model`
//! at once, so that the next click already finds the result, and sends the new text to the document, which has the
//! history and the file. Undo and reloads come back the other way.

mod curve;
mod draw;
mod drive;
mod edit;
mod entry;
mod fragment;
mod gear;
mod gesture;
mod handles;
mod join;
mod keys;
mod model;
mod panels;
mod snap;
#[cfg(test)]
mod tests;
mod tool;
mod transform;
mod viewport;

use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use enginebay_lab::live::{Change, DocumentStatus, Request, Status};
use enginebay_scene::edit::{Editor as Text, EntryId};
use enginebay_world::Serial;

use super::command::Command;
use draw::Style;
use edit::Edit;
use fragment::Fragment;
use gesture::{Feedback, Pointer, Press};
use handles::Vertex;
use model::Model;
use snap::{Snap, Snapping};
use tool::Tool;
pub use viewport::Projection;

pub struct Editor {
    /// `None` while the editor is closed.
    model: Option<Rc<Model>>,
    /// While it is closed, the text whose entries `selection` counts.
    text_at_close: Option<Text>,
    tool: Tool,
    style: Style,
    snapping: Snapping,
    /// Sorted.
    selection: Vec<EntryId>,
    /// The point of the selected outline that was last taken.
    vertex: Option<Vertex>,
    press: Option<Press>,
    /// The points so far of a polygon, terrain or chain.
    trace: Vec<kurbo::Point>,
    /// Where it last was in the viewport, and whether the feedback follows it there now.
    pointer: Option<(Pointer, bool)>,
    /// At the present zoom, without what Ctrl does to it.
    snap: Snap,
    feedback: Feedback,
    clipboard: Option<Fragment>,
    panels: panels::State,
    /// The number of the last change that was sent. Until the document has it, the model is ahead of the status.
    awaited: u64,
    /// That of the document when the model was last made from it.
    revision: Option<u64>,
    outbox: Vec<Command>,
}

impl Editor {
    pub fn new() -> Editor {
        Editor {
            model: None,
            text_at_close: None,
            tool: Tool::Select,
            style: Style { is_static: false, is_smooth: true },
            snapping: Snapping::default(),
            selection: Vec::new(),
            vertex: None,
            press: None,
            trace: Vec::new(),
            pointer: None,
            snap: Snap { dot: 1.0, step: None, points: false, degrees: None },
            feedback: Feedback::default(),
            clipboard: None,
            panels: panels::State::default(),
            awaited: 0,
            revision: None,
            outbox: Vec::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.model.is_some()
    }

    /// How the tool is used, while the editor is open.
    pub fn help(&self) -> Option<&'static str> {
        self.is_open().then(|| self.tool.listing().4)
    }

    /// Selects the entry of a body of the run, if one is given. Returns whether it can take that scene.
    pub fn open(&mut self, status: &Status, body: Option<Serial>) -> bool {
        self.load(status);
        if let Some(origin) = body.and_then(|body| status.document.origin(body)) {
            self.select(vec![origin.entry]);
        }
        self.is_open()
    }

    /// Whether it has sent an edit that the document does not show yet.
    fn is_ahead_of(&self, document: &DocumentStatus) -> bool {
        document.handled < self.awaited
    }

    pub fn close(&mut self) {
        self.use_tool(Tool::Select);
        if let Some(model) = self.model.take() {
            self.text_at_close = Some(model.text.clone());
        }
    }

    /// Forgets what was selected in the last scene.
    pub fn start_afresh(&mut self) {
        self.use_tool(Tool::Select);
        self.select(Vec::new());
    }

    /// Follows a change of the text that was made elsewhere: an undo, a reload, or another scene.
    pub fn receive(&mut self, status: &Status) {
        let document = &status.document;
        if self.is_open() && !self.is_ahead_of(document) && self.revision != Some(document.revision) {
            self.load(status);
        }
    }

    /// What it has to ask of the window.
    pub fn commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.outbox)
    }

    fn load(&mut self, status: &Status) {
        self.revision = Some(status.document.revision);
        let new = match Model::new(Arc::clone(&status.document.source), Arc::clone(&status.scene)) {
            Ok(new) => new,
            Err(error) => {
                self.close();
                return self.outbox.push(Command::Warn(error.to_string()));
            }
        };
        let old = self.model.take().map(|model| model.text.clone()).or(self.text_at_close.take());
        if let Some(old) = old.filter(|old| old.clone().finish() != new.source.written()) {
            // An entry is known again by its name, or else by its place in a list that is as long as before.
            let again = |&id: &EntryId| {
                let named = old.name(id).and_then(|name| new.text.find(id.list, &name));
                named.or((old.count(id.list) == new.text.count(id.list)).then_some(id))
            };
            self.selection = self.selection.iter().filter_map(again).collect();
            self.selection.sort();
            (self.press, self.vertex) = (None, None);
        }
        self.adopt(new);
    }

    fn adopt(&mut self, model: Model) {
        (self.model, self.feedback) = (Some(Rc::new(model)), Feedback::default());
        // A tool shows nothing more until the pointer moves, so that it does not hide what it has just added.
        if self.press.is_some() || !self.trace.is_empty() {
            self.refollow();
        }
    }

    /// Has the feedback made again, though the pointer may not move.
    fn refollow(&mut self) {
        self.pointer.iter_mut().for_each(|(_, is_followed)| *is_followed = false);
    }

    /// Makes an edit, or says why it cannot be made.
    fn commit(&mut self, edit: Result<Option<Edit>>) {
        if let Err(error) = edit.and_then(|edit| edit.map_or(Ok(()), |edit| self.apply(edit))) {
            self.outbox.push(Command::Warn(error.to_string()));
        }
    }

    fn apply(&mut self, edit: Edit) -> Result<()> {
        let Some(model) = &self.model else { return Ok(()) };
        let edited = model.edited(&edit)?;
        if edited.source.written() != model.source.written() {
            let (before, after) = (Arc::clone(&model.source), Arc::clone(&edited.source));
            let change = Change::new(edit.name.as_str(), move |text: &mut Text| {
                let is_current = text.clone().finish() == before.written();
                ensure!(
                    is_current,
                    "The scene changed while you were editing it. Make that last change again."
                );
                *text = Text::new(after.written(), &after.origin)?;
                Ok(())
            });
            // If the document refuses it, the model is made from the document again.
            (self.awaited, self.revision) = (change.number(), None);
            self.outbox.push(Command::Send(Request::Edit(change)));
            if edit.removes_entries() && edited.scene.expect.len() < model.scene.expect.len() {
                let remark = "The expectations that named it were deleted too. Undo brings them back.";
                self.outbox.push(Command::Warn(remark.into()));
            }
            self.adopt(edited);
        }
        edit.selection.into_iter().for_each(|selection| self.select(selection));
        Ok(())
    }

    fn select(&mut self, mut selection: Vec<EntryId>) {
        selection.sort();
        selection.dedup();
        self.panels.follow_selection(!selection.is_empty());
        (self.selection, self.vertex) = (selection, None);
    }

    fn is_selected(&self, id: EntryId) -> bool {
        self.selection.binary_search(&id).is_ok()
    }

    fn use_tool(&mut self, tool: Tool) {
        (self.tool, self.press, self.trace, self.feedback) = (tool, None, Vec::new(), Feedback::default());
        self.refollow();
    }

    /// Takes back the last point of what is being traced, or the drag that is under way. Returns whether there was one.
    pub fn take_back(&mut self) -> bool {
        self.refollow();
        self.press.take().is_some() || self.trace.pop().is_some()
    }

    /// Ends the first of these that is there: a gesture, a tool, the selection.
    pub fn dismiss(&mut self) {
        if self.press.is_some() || !self.trace.is_empty() {
            self.use_tool(self.tool);
        } else if self.tool != Tool::Select {
            self.use_tool(Tool::Select);
        } else {
            self.select(Vec::new());
        }
    }
}

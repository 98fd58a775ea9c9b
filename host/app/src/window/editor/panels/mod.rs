//! The editor's panels: its tools, the list of entries, and the properties of the selection and of the scene.

mod action;
mod body;
mod character;
mod data;
mod expectations;
mod form;
mod generator;
mod joint;
mod list;
mod scene;
mod supplemented;
mod tools;
mod trigger;

use std::rc::Rc;

use egui::{ScrollArea, Ui};
use enginebay_lab::live::{Request, Status};
use enginebay_scene::edit::{EntryId, List};

use super::Editor;
use super::edit::Edit;
use super::keys::Operation;
use super::model::Model;
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{chip, remark, segments};
use crate::wording::counted;
use form::{Form, Outcome};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Selection,
    Scene,
    Changes,
    /// Only where the list has no panel of its own.
    List,
}

/// What the panels remember.
#[derive(Default)]
pub struct State {
    tab: Tab,
    /// What a field that is being dragged has come to. It is made when the button is let go.
    dragged: Option<Edit>,
    wants_name: bool,
    filter: String,
    expectation: expectations::Builder,
    /// What the viewport shows, in the scene's units.
    pub view: kurbo::Rect,
}

impl State {
    pub fn follow_selection(&mut self, is_any: bool) {
        if is_any {
            self.tab = Tab::Selection;
        }
    }

    pub fn rename(&mut self) {
        (self.tab, self.wants_name) = (Tab::Selection, true);
    }

    pub fn is_dragging(&self) -> bool {
        self.dragged.is_some()
    }
}

impl Editor {
    /// The properties. With `has_list`, the list of entries is one of their tabs. `changes` fills the tab of that name.
    pub fn show_properties(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        has_list: bool,
        changes: impl FnOnce(&mut Ui),
    ) {
        let Some(model) = self.feedback.preview.clone().or(self.model.clone()) else { return };
        let tabs = [
            (Tab::Selection, "Selection"),
            (Tab::Scene, "Scene"),
            (Tab::Changes, "Changes"),
            (Tab::List, "List"),
        ];
        let tabs = &tabs[..if has_list { 4 } else { 3 }];
        let names: Vec<_> = tabs.iter().map(|&(_, name)| (name, TEXT)).collect();
        let chosen = tabs.iter().position(|&(tab, _)| tab == self.panels.tab).unwrap_or(0);
        self.panels.tab = tabs[segments(ui, &names, Some(chosen)).unwrap_or(chosen)].0;
        ui.add_space(4.0);
        if self.panels.tab == Tab::List {
            return self.show_list(ui);
        }
        let mut outcome = Outcome::default();
        let selection = self.selection.clone();
        let salt = (self.panels.tab as u8, selection.first().filter(|_| self.panels.tab == Tab::Selection));
        ScrollArea::vertical().id_salt(salt).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            let mut form = Form::new(ui, &model, status, &mut outcome);
            match self.panels.tab {
                Tab::Scene => scene::show(&mut form, &mut self.panels, &selection, self.snap),
                Tab::Changes if status.document.changes().is_empty() => {
                    remark(form.ui, "All is saved.", WEAK)
                }
                Tab::Changes => changes(form.ui),
                _ => self.show_selection(&mut form, &model, &selection),
            }
            ui.add_space(8.0);
        });
        self.follow_form(ui, outcome);
    }

    fn show_selection(&mut self, form: &mut Form, model: &Model, selection: &[EntryId]) {
        let of = |list| Vec::from_iter(selection.iter().copied().filter(|id| id.list == list));
        let (bodies, joints, actions) = (of(List::Bodies), of(List::Joints), of(List::Actions));
        let wants_name = std::mem::take(&mut self.panels.wants_name);
        match *selection {
            [] => {
                let text = "Nothing is selected. Draw with the tools beside the viewport, or click a body or a joint.\n\n\
                            Play (Space) runs the scene, and Ctrl+E returns here.";
                return remark(form.ui, &crate::window::command::key_names(text), WEAK);
            }
            [id] if id.list != List::Actions => form.with(selection, |form| form.name(id, wants_name)),
            [_] => {}
            _ => {
                let count =
                    |ids: &[EntryId], one, many| (!ids.is_empty()).then(|| counted(ids.len(), one, many));
                let counts = [
                    count(&bodies, "body", "bodies"),
                    count(&joints, "joint", "joints"),
                    count(&actions, "action", "actions"),
                ];
                remark(form.ui, &Vec::from_iter(counts.into_iter().flatten()).join(", "), BRIGHT);
            }
        }
        form.chips(|ui, outcome| {
            if !bodies.is_empty() && chip(ui, "Duplicate", false).clicked() {
                outcome.operation = Some(Operation::Duplicate);
            }
            if chip(ui, if self.vertex.is_some() { "Delete point" } else { "Delete" }, false).clicked() {
                outcome.operation = Some(Operation::Delete);
            }
            if actions.is_empty() && chip(ui, "Add an action", false).on_hover_text(action::HELP).clicked() {
                outcome.edit = Some(action::add(model, if bodies.is_empty() { &joints } else { &bodies }));
            }
        });
        match (&bodies[..], &joints[..], &actions[..]) {
            ([_, ..], ..) => form.with(&bodies, |form| body::show(form, &bodies)),
            (_, [_, ..], _) => form.with(&joints, |form| joint::show(form, &joints)),
            (.., &[id]) => form.with(&actions, |form| action::show(form, id)),
            _ => {}
        }
    }

    fn follow_form(&mut self, ui: &Ui, outcome: Outcome) {
        let Outcome { edit, is_dragged, operation, selection, revert } = outcome;
        if edit.is_some() || operation.is_some() || selection.is_some() {
            ui.ctx().request_repaint();
        }
        match (edit, &self.model) {
            (Some(edit), Some(model)) if is_dragged => {
                let preview = model.is_light().then(|| model.edited(&edit)).transpose();
                // A drag stops at the last value that the scene takes.
                if let Ok(preview) = preview {
                    (self.feedback.preview, self.panels.dragged) = (preview.map(Rc::new), Some(edit));
                }
            }
            (edit, _) => self.commit(Ok(edit)),
        }
        if let Some(edit) = self.panels.dragged.take_if(|_| !ui.input(|input| input.pointer.any_down())) {
            self.feedback.preview = None;
            self.commit(Ok(Some(edit)));
        }
        operation.into_iter().for_each(|operation| self.operate(operation));
        selection.into_iter().for_each(|id| self.select(vec![id]));
        self.outbox.extend(revert.map(|change| Command::Send(Request::Edit(change))));
    }
}

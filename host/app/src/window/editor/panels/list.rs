//! The scene's bodies, joints and actions, by name.

use egui::{ScrollArea, TextEdit, Ui};
use enginebay_scene::edit::{EntryId, List};

use super::super::tool::Tool;
use super::super::{Editor, entry};
use super::{Tab, action};
use crate::window::theme::*;
use crate::window::widgets::{choice, put_pair};

const ROW_HEIGHT: f32 = 22.0;

impl Editor {
    /// A click selects one entry, with Ctrl adds or drops one, and with Shift adds all from the last.
    pub fn show_list(&mut self, ui: &mut Ui) {
        let Some(model) = self.model.clone() else { return };
        ui.add(
            TextEdit::singleline(&mut self.panels.filter).hint_text("Filter…").desired_width(f32::INFINITY),
        );
        ui.add_space(4.0);
        let label = |id: EntryId| {
            if id.list == List::Actions { action::summary(model.entry(id)) } else { model.label(id) }
        };
        let filter = self.panels.filter.to_lowercase();
        let all = [List::Bodies, List::Joints, List::Actions].into_iter().flat_map(|list| model.ids(list));
        let ids: Vec<_> =
            all.filter(|&id| filter.is_empty() || label(id).to_lowercase().contains(&filter)).collect();
        let mut clicked = None;
        let area = ScrollArea::vertical().id_salt("entries").auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(ui, ROW_HEIGHT, ids.len(), |ui, rows| {
            for &id in &ids[rows] {
                let sort =
                    if id.list == List::Actions { String::new() } else { entry::noun(model.entry(id)) };
                clicked = clicked.or(row(ui, &label(id), &sort, self.is_selected(id)).then_some(id));
            }
        });
        let (Some(id), modifiers) = (clicked, ui.input(|input| input.modifiers)) else { return };
        let mut selection = self.selection.clone();
        match selection.last().copied() {
            Some(last) if modifiers.shift => {
                selection.extend(ids.iter().filter(|it| (last.min(id)..=last.max(id)).contains(it)))
            }
            _ if modifiers.command && self.is_selected(id) => selection.retain(|&it| it != id),
            _ if modifiers.command => selection.push(id),
            _ => selection = vec![id],
        }
        self.use_tool(Tool::Select);
        let tab = self.panels.tab;
        self.select(selection);
        if tab == Tab::List {
            self.panels.tab = tab;
        }
        ui.ctx().request_repaint();
    }
}

/// Returns whether it was clicked.
pub fn row(ui: &mut Ui, name: &str, remark: &str, is_selected: bool) -> bool {
    let (rect, response) = choice(ui, ROW_HEIGHT, is_selected);
    let is_cut = put_pair(ui, rect, (name, SMALL, TEXT), (remark, SMALL, FAINT));
    if is_cut { response.on_hover_text(name) } else { response }.clicked()
}

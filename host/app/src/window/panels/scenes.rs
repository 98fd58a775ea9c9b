//! The list of scenes, by folder, with its filter.

use egui::{Align2, Id, Key, Margin, RectAlign, ScrollArea, TextEdit, Ui, vec2};

use crate::window::command::Command;
use crate::window::known_scenes::KnownScenes;
use crate::window::theme::*;
use crate::window::widgets::{aside, choice, line, paragraph, put, spinner, strip, subheading};

const ROW_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub struct SceneList {
    pub filter: String,
    /// The scene that was last scrolled into view.
    revealed: Option<usize>,
    wants_focus: bool,
}

impl SceneList {
    pub fn focus_filter(&mut self) {
        self.wants_focus = true;
    }

    pub fn show(&mut self, ui: &mut Ui, known_scenes: &KnownScenes, commands: &mut Vec<Command>) {
        let was_filtered = !self.filter.is_empty();
        let edit = TextEdit::singleline(&mut self.filter).id(Id::unique("filter")).hint_text("Filter…");
        let response = ui.add(edit.margin(Margin::symmetric(8, 5)).desired_width(f32::INFINITY));
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        if response.has_focus() {
            let moves = [(Key::ArrowUp, -1), (Key::ArrowDown, 1)].into_iter();
            let asked = moves.filter(|&(key, _)| ui.input(|input| input.key_pressed(key)));
            commands.extend(asked.map(|(_, rows)| Command::MoveScene(rows)));
        }
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            commands.extend(known_scenes.best(&self.filter).map(Command::OpenScene));
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.filter.clear();
        }
        if was_filtered && self.filter.is_empty() {
            self.revealed = None;
        }
        ui.add_space(2.0);
        ScrollArea::vertical()
            .id_salt("scenes")
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| self.rows(ui, known_scenes, commands));
    }

    fn rows(&mut self, ui: &mut Ui, known_scenes: &KnownScenes, commands: &mut Vec<Command>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut folder = None;
        for (index, entry) in known_scenes.matching(&self.filter) {
            if folder.replace(entry.folder) != Some(entry.folder) {
                ui.add_space(4.0);
                subheading(ui, entry.folder, FAINT);
            }
            let is_chosen = Some(index) == known_scenes.chosen();
            let (row, response) = choice(ui, ROW_HEIGHT, is_chosen);
            let title =
                line(ui, &entry.title, BODY, if is_chosen { BRIGHT } else { TEXT }, row.width() - 12.0);
            put(ui, row.left_center(), Align2::LEFT_CENTER, title);
            if is_chosen && known_scenes.is_reading() {
                spinner(ui, row.right_center() - vec2(5.0, 0.0));
            }
            if is_chosen && self.revealed.replace(index) != Some(index) {
                ui.scroll_to_rect(row.expand2(vec2(0.0, ROW_HEIGHT)), None);
            }
            aside(&response, RectAlign::RIGHT_START, |ui| {
                paragraph(ui, &entry.title, BODY, BRIGHT);
                if !entry.description.is_empty() {
                    paragraph(ui, &entry.description, SMALL, TEXT);
                }
                paragraph(ui, &entry.name, FIGURES, WEAK);
            });
            commands.extend(response.clicked().then_some(Command::OpenScene(index)));
        }
        if folder.is_none() {
            let (row, _) = strip(ui, 32.0);
            put(
                ui,
                row.left_center(),
                Align2::LEFT_CENTER,
                line(ui, "No scene matches.", SMALL, WEAK, row.width()),
            );
        }
    }
}

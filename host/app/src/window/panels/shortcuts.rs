//! The list of keys and gestures.

use egui::{Align2, Area, Frame, Id, Order, ScrollArea, Sense, Ui, vec2};

use super::BAR_HEIGHT;
use super::caption::key_cap;
use crate::window::command::{Command, SHORTCUTS, key_names};
use crate::window::theme::*;
use crate::window::widgets::{Icon, corner_button, line, put, strip, subheading};

const COLUMN_WIDTH: f32 = 390.0;
const KEYS_WIDTH: f32 = 122.0;
/// How many topics go in the first of two columns.
const FIRST_COLUMN: usize = 2;

pub fn show(ui: &Ui, commands: &mut Vec<Command>) {
    let room = ui.ctx().content_rect().size() - vec2(40.0, BAR_HEIGHT + 62.0);
    let columns = if room.x >= 2.0 * COLUMN_WIDTH { 2 } else { 1 };
    let area = Area::new(Id::unique("shortcuts")).order(Order::Foreground).sense(Sense::CLICK | Sense::DRAG);
    area.anchor(Align2::RIGHT_TOP, vec2(-8.0, BAR_HEIGHT + 4.0)).default_size(room).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_width((columns as f32 * COLUMN_WIDTH).min(room.x));
            ui.set_max_height(room.y + 30.0);
            let (row, _) = strip(ui, 28.0);
            put(
                ui,
                row.left_center(),
                Align2::LEFT_CENTER,
                line(ui, "Shortcuts", TITLE, BRIGHT, row.width()),
            );
            let close =
                corner_button(ui, Icon::Close, row.right_center() - vec2(6.0, 0.0), Id::unique("close list"));
            commands.extend(close.clicked().then_some(Command::ToggleShortcuts));
            ScrollArea::vertical().max_height(room.y).show(ui, |ui| {
                ui.columns(columns, |uis| {
                    for (index, (topic, rows)) in SHORTCUTS.into_iter().enumerate() {
                        list(&mut uis[usize::from(index >= FIRST_COLUMN) % columns], topic, rows);
                    }
                });
            });
        });
    });
}

fn list(ui: &mut Ui, topic: &str, rows: &[(&str, &str)]) {
    subheading(ui, topic, ACCENT);
    for (keys, meaning) in rows {
        let (row, _) = strip(ui, 23.0);
        key_cap(ui, row.left_center(), &key_names(keys), false);
        let meaning = line(ui, meaning, SMALL, TEXT, row.width() - KEYS_WIDTH);
        put(ui, row.left_center() + vec2(KEYS_WIDTH, 0.0), Align2::LEFT_CENTER, meaning);
    }
}

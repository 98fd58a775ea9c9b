//! What differs from the saved scene: a list of it all, and a mark beside each slider.

use egui::{Align2, Ui, vec2};
use enginebay_lab::live::{Change, Request};
use enginebay_scene::edit::Difference;
use enginebay_text::grouped;

use super::View;
use super::settings::chips;
use crate::window::command::{Command, key_names};
use crate::window::theme::*;
use crate::window::widgets::{Icon, change_mark, chip, corner_button, heading, line, put, remark, strip};
use crate::wording::counted;

/// No more changes than this are listed.
const MOST_LISTED: usize = 100;

pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let changes = view.status.document.changes();
    if changes.is_empty() {
        return;
    }
    ui.add_space(8.0);
    heading(ui, "Unsaved changes", &changes.len().to_string());
    for (index, change) in changes.iter().enumerate().take(MOST_LISTED) {
        let (row, response) = strip(ui, 20.0);
        let words = row.with_max_x(row.right() - 24.0);
        let summary = line(ui, &change.summary(), SMALL, WARN, 0.55 * words.width());
        let room = put(ui, words.right_center(), Align2::RIGHT_CENTER, summary).left() - words.left();
        put(ui, words.left_center(), Align2::LEFT_CENTER, line(ui, &change.label, SMALL, TEXT, room - 6.0));
        response.on_hover_text(format!("{}: {}", change.label, change.summary()));
        let id = ui.scope_id().with(("put back", index));
        if corner_button(ui, Icon::Reset, row.right_center() - vec2(10.0, 0.0), id)
            .on_hover_text("Put it back")
            .clicked()
        {
            commands.push(revert(vec![change.clone()]));
        }
    }
    if let Some(rest @ 1..) = changes.len().checked_sub(MOST_LISTED) {
        remark(ui, &format!("And {} more.", counted(grouped(rest), "change", "changes")), FAINT);
    }
    chips(ui, |ui| {
        commands.extend(
            chip(ui, "Save", false).on_hover_text(key_names("Ctrl+S")).clicked().then_some(Command::Save),
        );
        let all = || Command::Send(Request::Edit(Change::revert_where(|_| true)));
        commands.extend(chip(ui, "Put all back", false).clicked().then(all));
    });
}

/// Shows a row. If the chosen changes are not saved, it gets a mark that puts them back.
pub fn marked<T>(
    ui: &mut Ui,
    view: &View,
    commands: &mut Vec<Command>,
    is_chosen: impl Fn(&Difference) -> bool,
    row: impl FnOnce(&mut Ui) -> T,
) -> T {
    let corner = ui.cursor().min;
    let shown = row(ui);
    let changes: Vec<_> = view.status.document.changes().iter().filter(|it| is_chosen(it)).collect();
    if let Some(first) = changes.first() {
        let mark = change_mark(ui, corner);
        if mark
            .on_hover_text(format!("{}: {}\nClick to put it back.", first.label, first.summary()))
            .clicked()
        {
            commands.push(revert(changes.into_iter().cloned().collect()));
        }
    }
    shown
}

fn revert(changes: Vec<Difference>) -> Command {
    Command::Send(Request::Edit(Change::revert_where(move |it| changes.contains(it))))
}

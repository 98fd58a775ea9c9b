//! Two tunings side by side: starting that, and how each kept one differs from the scene as it is now.

use egui::Ui;
use enginebay_lab::live::{Keep, Request};
use enginebay_text::grouped;

use super::View;
use super::settings::chips;
use crate::window::command::{Command, key_names};
use crate::window::theme::*;
use crate::window::widgets::{chip, heading, remark, subheading};
use crate::wording::counted;

/// Of one kept tuning.
const MOST_LISTED: usize = 12;

pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    ui.add_space(8.0);
    heading(ui, "Compare tunings", "on the same inputs");
    chips(ui, |ui| {
        let help = key_names("Runs the scene as it is now beside it, while you go on tuning (Ctrl+K)");
        let is_clicked = chip(ui, "Keep this one", false).on_hover_text(help).clicked();
        commands.extend(is_clicked.then_some(Command::KeepTuning(Keep::Present)));
        if view.status.document.is_unsaved {
            let help = "Runs the scene as it was opened or last saved beside it";
            let is_clicked = chip(ui, "Beside the saved one", false).on_hover_text(help).clicked();
            commands.extend(is_clicked.then_some(Command::KeepTuning(Keep::Saved)));
        }
    });
    for (run, kept) in view.status.runs.iter().filter_map(|run| Some((run, run.kept.as_ref()?))) {
        subheading(ui, &format!("Changed since {}", run.name()), run_color(run.id));
        for difference in kept.differences.iter().take(MOST_LISTED) {
            remark(ui, &format!("{}: {}", difference.label, difference.summary()), TEXT);
        }
        if kept.includes_differ {
            remark(ui, "An included file, which only its own editor can put back.", TEXT);
        }
        match kept.differences.len() {
            0 if !kept.includes_differ => {
                remark(ui, "Nothing differs yet. What you change now leaves this one as it is.", WEAK)
            }
            count if count > MOST_LISTED => remark(
                ui,
                &format!("And {} more.", counted(grouped(count - MOST_LISTED), "difference", "differences")),
                FAINT,
            ),
            _ => {}
        }
        if run.frame.tick == view.status.runs[0].frame.tick
            && run.frame.time != view.status.runs[0].frame.time
        {
            remark(ui, "Their rates differ, so the tiles show the same tick at different times.", WARN);
        }
        chips(ui, |ui| {
            if !kept.differences.is_empty() && chip(ui, "Go back to it", false).clicked() {
                commands.push(Command::Send(Request::TakeKept(run.id)));
            }
            commands.extend(
                chip(ui, "Close it", false).clicked().then_some(Command::Send(Request::Remove(run.id))),
            );
        });
    }
}

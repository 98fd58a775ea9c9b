//! The list of engines, each with its state.

use egui::{Align2, Color32, RectAlign, ScrollArea, Stroke, Ui, vec2};
use enginebay_api::Reason;
use enginebay_lab::live::{EngineEntry, EngineState, Snapshot};

use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{aside, choice, heading, line, paragraph, put, put_pair, spinner};

const ROW_HEIGHT: f32 = 24.0;
/// The most of the panel's height that the list takes, so that the scenes keep some.
const HEIGHT_SHARE: f32 = 0.45;

pub fn show(ui: &mut Ui, snapshot: &Snapshot, commands: &mut Vec<Command>) {
    heading(ui, "Engines", "click to switch");
    ScrollArea::vertical().id_salt("engines").max_height(HEIGHT_SHARE * ui.available_height()).show(
        ui,
        |ui| {
            for (index, entry) in snapshot.engines.iter().enumerate() {
                let is_active = entry.state == EngineState::Active;
                let (row, response) = choice(ui, ROW_HEIGHT, is_active);
                let (status, color) = status(entry);
                let lamp = row.left_center() + vec2(5.0, 0.0);
                match entry.state {
                    EngineState::Loading | EngineState::SettingUp(_) => spinner(ui, lamp),
                    EngineState::Idle => _ = ui.painter().circle_stroke(lamp, 3.2, Stroke::new(1.2, FAINT)),
                    _ => _ = ui.painter().circle_filled(lamp, 4.0, color),
                }
                if index < 9 {
                    let key = line(
                        ui,
                        &(index + 1).to_string(),
                        FIGURES,
                        if is_active { WEAK } else { FAINT },
                        20.0,
                    );
                    put(ui, row.right_center(), Align2::RIGHT_CENTER, key);
                }
                let name = (entry.listing.name.as_str(), BODY, if is_active { BRIGHT } else { TEXT });
                put_pair(ui, row.shrink2(vec2(18.0, 0.0)), name, (status, SMALL, color));
                aside(&response, RectAlign::RIGHT_START, |ui| details(ui, entry));
                if response.clicked() {
                    commands.push(Command::PickEngine(index));
                }
            }
        },
    );
}

fn status(entry: &EngineEntry) -> (&'static str, Color32) {
    match &entry.state {
        EngineState::Idle => ("", FAINT),
        EngineState::Loading => ("loading", ACCENT),
        EngineState::SettingUp(_) => ("setting up", ACCENT),
        EngineState::Ready => ("loaded", FAINT),
        EngineState::Active => ("running", GOOD),
        EngineState::Failed(failure) => match failure.reason {
            Reason::NoEntryPoint => ("not an engine", FAINT),
            Reason::Unsupported => ("lacks features", WARN),
            Reason::NotFound => ("not found", BAD),
            Reason::LoadFailed => ("cannot load", BAD),
            Reason::Incompatible => ("incompatible", BAD),
            Reason::Integrity => ("pin refused", BAD),
            Reason::Timeout => ("timed out", BAD),
            Reason::Crashed => ("crashed", BAD),
            _ => ("failed", BAD),
        },
    }
}

fn details(ui: &mut Ui, entry: &EngineEntry) {
    if let Some(description) = &entry.description {
        paragraph(ui, &format!("{} {}", description.name, description.version), BODY, BRIGHT);
        paragraph(ui, &description.summary, SMALL, TEXT);
    }
    match &entry.state {
        EngineState::Idle => paragraph(ui, "Not loaded yet. Click to move the scene onto it.", SMALL, TEXT),
        EngineState::Loading => paragraph(ui, "Loading. The scene goes on meanwhile.", SMALL, TEXT),
        EngineState::SettingUp(work) => paragraph(ui, work, SMALL, ACCENT),
        EngineState::Failed(failure) => {
            paragraph(ui, &failure.message, SMALL, BAD);
            return paragraph(ui, "Click to try again.", SMALL, TEXT);
        }
        EngineState::Ready | EngineState::Active => {}
    }
    if let Some(path) = &entry.listing.path {
        paragraph(ui, &path.to_string_lossy(), SMALL, WEAK);
    }
}

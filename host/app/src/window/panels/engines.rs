//! The list of engines, each with its state.

use egui::{Color32, RectAlign, ScrollArea, Stroke, Ui, vec2};
use enginebay_api::Reason;
use enginebay_lab::live::{EngineEntry, EngineState, RunStatus};

use super::{View, short_name};
use crate::window::command::{Command, key_names};
use crate::window::theme::*;
use crate::window::widgets::{Icon, aside, choice, corner_button, heading, paragraph, put_pair, spinner};

const ROW_HEIGHT: f32 = 24.0;
/// The most of the panel's height that the list takes, so that the scenes keep some.
const HEIGHT_SHARE: f32 = 0.45;

pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    heading(ui, "Engines", "+ to compare");
    let area = ScrollArea::vertical().id_salt("engines").max_height(HEIGHT_SHARE * ui.available_height());
    area.show(ui, |ui| {
        view.status
            .engines
            .iter()
            .enumerate()
            .for_each(|(index, entry)| row(ui, view, index, entry, commands));
    });
}

fn row(ui: &mut Ui, view: &View, index: usize, entry: &EngineEntry, commands: &mut Vec<Command>) {
    let runs_in = |run: &&RunStatus| run.active.is_some() && short_name(run) == entry.listing.name;
    let has_focus = runs_in(&view.focus);
    let (row, response) = choice(ui, ROW_HEIGHT, has_focus);
    let (state, color) = state(entry);
    let lamp = row.left_center() + vec2(5.0, 0.0);
    let runs: Vec<_> = view.status.runs.iter().filter(runs_in).collect();
    match entry.state {
        EngineState::Loading | EngineState::SettingUp(_) => spinner(ui, lamp),
        EngineState::Idle => _ = ui.painter().circle_stroke(lamp, 3.2, Stroke::new(1.2, FAINT)),
        _ if runs.is_empty() => _ = ui.painter().circle_filled(lamp, 4.0, color),
        // An engine that runs twice has two indicators.
        _ => {
            for (place, run) in runs.iter().enumerate() {
                let shift = 4.0 * (place as f32 - 0.5 * (runs.len() - 1) as f32);
                ui.painter().circle_filled(lamp + vec2(shift, 0.0), 4.0, run_color(run.id));
            }
        }
    }
    let name = (entry.listing.name.as_str(), BODY, if has_focus { BRIGHT } else { TEXT });
    put_pair(ui, row.shrink2(vec2(20.0, 0.0)), name, (state, SMALL, color));
    aside(&response, RectAlign::RIGHT_START, |ui| {
        details(ui, entry);
        let key = if index < 9 { format!(" ({})", index + 1) } else { String::new() };
        let whose =
            if view.is_comparing() { format!("in place of {}", view.focus.label) } else { "now".into() };
        paragraph(ui, &format!("A click runs the scene on it {whose}{key}."), SMALL, ACCENT);
    });
    commands.extend(response.clicked().then_some(Command::PickEngine(index)));

    let add = corner_button(ui, Icon::Add, row.right_center() - vec2(4.0, 0.0), response.id.with("add"));
    let key = if index < 9 { key_names(&format!(" (Ctrl+{})", index + 1)) } else { String::new() };
    let help = format!("Run {} alongside, from the start{key}", entry.listing.name);
    aside(&add, RectAlign::RIGHT_START, |ui| paragraph(ui, &help, SMALL, TEXT));
    commands.extend(add.clicked().then_some(Command::AddEngine(index)));
}

fn state(entry: &EngineEntry) -> (&'static str, Color32) {
    match &entry.state {
        EngineState::Idle => ("", FAINT),
        EngineState::Loading => ("loading", ACCENT),
        EngineState::SettingUp(_) => ("setting up", ACCENT),
        EngineState::Ready => ("loaded", FAINT),
        EngineState::Active => ("running", WEAK),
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
        EngineState::Idle => paragraph(ui, "Not loaded yet.", SMALL, TEXT),
        EngineState::Loading => paragraph(ui, "Loading. The scene goes on meanwhile.", SMALL, TEXT),
        EngineState::SettingUp(work) => paragraph(ui, work, SMALL, ACCENT),
        EngineState::Failed(failure) => return paragraph(ui, &failure.message, SMALL, BAD),
        EngineState::Ready | EngineState::Active => {}
    }
    if let Some(path) = &entry.listing.path {
        paragraph(ui, &path.to_string_lossy(), SMALL, WEAK);
    }
}

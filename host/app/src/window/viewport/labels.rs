//! What is written on a tile: whose it is, the scene's counters, and why it has stopped.

use egui::{Align2, Frame, Id, Margin, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, UiBuilder, vec2};
use enginebay_lab::live::{Request, RunId, RunState, RunStatus, Status};
use enginebay_physics::Incident;
use enginebay_world::Counters;

use super::Pane;
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Icon, corner_button, line, paragraph, put, spinner, text_button};

const MARGIN: f32 = 6.0;
const NAME_TAG_HEIGHT: f32 = 24.0;
const COUNTER_HEIGHT: f32 = 30.0;
const CARD_WIDTH: f32 = 380.0;

pub(super) fn show(ui: &mut Ui, pane: &Pane, status: &Status, focus: RunId, commands: &mut Vec<Command>) {
    let ui = &mut ui.new_child(UiBuilder::new().id_salt(pane.runs[0]).max_rect(pane.rect));
    ui.set_clip_rect(pane.rect);
    if let [index] = pane.runs[..]
        && let run @ RunStatus { state: RunState::Failed(incident), .. } = &status.runs[index]
    {
        ui.painter().rect_filled(pane.rect, 0.0, VEIL.gamma_multiply(0.7));
        failure(ui, pane.rect, run, incident, commands);
    }
    if let Some(run) = pane.runs(status).max_by_key(|run| run.id == focus) {
        let below_names = if status.runs.len() == 1 { 0.0 } else { NAME_TAG_HEIGHT + MARGIN };
        counters(ui, pane.rect.shrink(MARGIN).translate(vec2(0.0, below_names)), &run.frame.counters);
    }
    if status.runs.len() == 1 {
        return;
    }
    let (room, mut at) = (pane.rect.shrink(MARGIN), pane.rect.min + vec2(MARGIN, MARGIN));
    for run in pane.runs(status) {
        at.x = name_tag(ui, &mut at, room, (run, status), run.id == focus, commands).right() + MARGIN;
    }
}

/// The scene's counters along the top, from the right.
fn counters(ui: &Ui, room: Rect, counters: &Counters) {
    let mut corner = room.right_top();
    for counter in counters.iter().rev() {
        let name = line(ui, counter.name.as_str(), BODY, WEAK, room.width());
        let value = line(ui, &counter.shown().to_string(), TITLE, BRIGHT, room.width());
        let size = vec2((name.size().x + value.size().x).ceil() + 28.0, COUNTER_HEIGHT);
        if corner.x < room.right() && corner.x - size.x < room.left() {
            corner = Pos2::new(room.right(), corner.y + COUNTER_HEIGHT + MARGIN);
        }
        let rect = Rect::from_min_size(corner - vec2(size.x, 0.0), size);
        ui.painter().rect(rect, ROUNDING, VEIL, Stroke::new(1.0, LINE), StrokeKind::Inside);
        put(ui, rect.left_center() + vec2(10.0, 0.0), Align2::LEFT_CENTER, name);
        put(ui, rect.right_center() - vec2(10.0, 0.0), Align2::RIGHT_CENTER, value);
        corner.x = rect.left() - MARGIN;
    }
}

/// A run's name in its colour, at `at` or else on the next line. A click on it puts the run in focus.
fn name_tag(
    ui: &Ui,
    at: &mut Pos2,
    room: Rect,
    (run, status): (&RunStatus, &Status),
    has_focus: bool,
    commands: &mut Vec<Command>,
) -> Rect {
    let color = run_color(run.id);
    let (state, state_color) = match &run.state {
        RunState::Loading => ("loading", WEAK),
        RunState::Running => ("", WEAK),
        RunState::Failed(_) => ("failed", BAD),
    };
    let state = line(ui, state, SMALL, state_color, f32::INFINITY);
    let rest = state.size().x + if state.is_empty() { 46.0 } else { 52.0 };
    let name = line(ui, &title(run, status), BODY, color, room.width() - rest);
    let size = vec2(name.size().x.ceil() + rest, NAME_TAG_HEIGHT);
    if at.x > room.left() && at.x + size.x > room.right() {
        *at = Pos2::new(room.left(), at.y + NAME_TAG_HEIGHT + MARGIN);
    }
    let (rect, id) = (Rect::from_min_size(*at, size), Id::unique("name_tag").with(run.id));
    let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
    let edge = if has_focus {
        color
    } else if response.hovered() {
        FAINT
    } else {
        LINE
    };
    ui.painter().rect(rect, ROUNDING, VEIL, Stroke::new(1.0, edge), StrokeKind::Inside);
    let lamp = rect.left_center() + vec2(11.0, 0.0);
    match run.state {
        RunState::Loading => spinner(ui, lamp),
        _ => _ = ui.painter().circle_filled(lamp, 4.0, color),
    }
    let end = put(ui, lamp + vec2(10.0, 0.0), Align2::LEFT_CENTER, name).right_center();
    put(ui, end + vec2(6.0, 0.0), Align2::LEFT_CENTER, state);

    let response = response.on_hover_ui(|ui| {
        paragraph(ui, &run.label, BODY, color);
        if let RunState::Failed(incident) = &run.state {
            paragraph(ui, &incident.to_string(), SMALL, BAD);
        }
        paragraph(
            ui,
            "A click chooses this one: the list of engines, the settings and Save then apply to it.",
            SMALL,
            TEXT,
        );
    });
    commands.extend(response.clicked().then_some(Command::Focus(run.id)));
    // One run always shows the scene as it is now.
    if !status.runs.iter().any(|other| other.id != run.id && other.kept.is_none()) {
        return rect;
    }
    let close = corner_button(ui, Icon::Close, rect.right_center() - vec2(12.0, 0.0), id.with("close"));
    commands.extend(close.on_hover_text("Close").clicked().then_some(Command::Send(Request::Remove(run.id))));
    rect
}

/// Its engine, or beside a kept tuning which tuning it has.
fn title(run: &RunStatus, status: &Status) -> String {
    let is_one_engine = status.runs.iter().all(|other| other.label == run.label);
    match run.tuning() {
        Some(tuning) if !is_one_engine => format!("{tuning}, on {}", run.label),
        _ => run.name(),
    }
}

fn failure(ui: &mut Ui, tile: Rect, run: &RunStatus, incident: &Incident, commands: &mut Vec<Command>) {
    let width = CARD_WIDTH.min(tile.width() - 2.0 * MARGIN);
    let top = tile.top() + (0.5 * tile.height() - 90.0).max(NAME_TAG_HEIGHT + 2.0 * MARGIN);
    let place = Rect::from_x_y_ranges(
        tile.center().x - 0.5 * width..=tile.center().x + 0.5 * width,
        top..=tile.bottom(),
    );
    if place.width() < 100.0 || place.height() < 40.0 {
        return;
    }
    let text = incident.to_string();
    let card = Frame::NONE.fill(BAD_FILL).corner_radius(ROUNDING).inner_margin(Margin::same(10));
    card.show(&mut ui.new_child(UiBuilder::new().max_rect(place)), |ui| {
        ui.take_available_width();
        ui.spacing_mut().item_spacing.y = 6.0;
        let rows = ((place.height() - 70.0) / 16.0).clamp(1.0, 8.0) as usize;
        let mut job = egui::text::LayoutJob::simple(text, SMALL, BRIGHT, ui.available_width());
        job.wrap.max_rows = rows;
        ui.label(ui.painter().layout_job(job));
        if text_button(ui, "Try again", false).clicked() {
            commands.push(Command::Send(Request::Replace { run: run.id, spec: run.spec.clone() }));
        }
    });
}

//! The run so far as a bar to scrub along, with the clock and the pace.

use egui::{Align, Align2, Layout, Rect, Sense, Ui, pos2, vec2};
use enginebay_lab::live::{MarkKind, Request, Timeline};
use enginebay_text::grouped;

use super::{View, send};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{INSET, chip, line, put, rounded};

/// The clock keeps this width, so that the bar holds still as its figures grow.
const CLOCK_WIDTH: f32 = 172.0;
const SHORT_CLOCK_WIDTH: f32 = 70.0;
/// So does the remark on the pace.
const PACE_WIDTH: f32 = 124.0;
const SHORT_PACE_WIDTH: f32 = 68.0;
/// A narrower row has the short forms of both.
const ROOMY: f32 = 560.0;
/// The bar stands for at least this many seconds, so that it fills gradually at first.
const LEAST_SPAN: f64 = 10.0;
/// Below this share of the speed that was asked for, the engines are said to lag.
const LAGGING: f64 = 0.97;

pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let row = ui.available_rect_before_wrap().shrink2(vec2(INSET, 0.0));
    let (timeline, is_roomy) = (&view.status.timeline, row.width() >= ROOMY);
    let runs = &view.status.runs;
    let time = runs.iter().map(|run| run.frame.time).fold(0.0, f64::max);
    let (clock, width) = match is_roomy {
        true => (format!("{time:.2} s · tick {}", grouped(timeline.tick)), CLOCK_WIDTH),
        false => (format!("{time:.2} s"), SHORT_CLOCK_WIDTH),
    };
    put(ui, row.left_center(), Align2::LEFT_CENTER, line(ui, &clock, FIGURES, TEXT, width));

    let place = row.with_min_x(row.right() - if is_roomy { PACE_WIDTH } else { SHORT_PACE_WIDTH });
    let builder = egui::UiBuilder::new().max_rect(place).layout(Layout::right_to_left(Align::Center));
    pace(&mut ui.new_child(builder), view, commands);
    let track = row.with_min_x(row.left() + width + INSET).with_max_x(place.left() - INSET);
    if track.is_positive() {
        let span = timeline.end.max((LEAST_SPAN * view.status.scene.world.settings().hz) as u64).max(1);
        send(commands, bar(ui, track, timeline, span).map(Request::Seek));
        timeline.inexact.iter().for_each(|reasons| warn_inexact(ui, track, reasons));
    }
    ui.take_available_space();
}

/// Says over the bar's end why playing from the tick that is shown would not repeat the run.
fn warn_inexact(ui: &Ui, track: Rect, reasons: &str) {
    let text = line(ui, &format!("Not exact from here: {reasons}"), SMALL, WARN, track.width());
    put(ui, pos2(track.right(), track.center().y - 1.0), Align2::RIGHT_BOTTOM, text);
}

/// Whether the engines keep up, or else what the run is doing.
fn pace(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let (status, timeline) = (view.status, &view.status.timeline);
    let (scale, factor) = (status.time_scale, status.real_time_factor);
    let is_roomy = ui.available_width() > SHORT_PACE_WIDTH + 1.0;
    let speed = |speed| format!("{}×{}", rounded(speed, 2), if is_roomy { " real time" } else { "" });
    let (text, color, help) = if timeline.seeking_to.is_some() {
        ("catching up".into(), ACCENT, "The engines are running ahead to that tick as fast as they can.")
    } else if !status.paused && factor < LAGGING {
        let help = "The engines cannot keep up, so the scene runs slower. What happens in it stays the same.";
        (speed(scale * factor), WARN, help)
    } else if timeline.replaying {
        let help =
            "Recorded inputs lie ahead, and playing repeats them. Click, or change the world, to drop them.";
        let response =
            chip(ui, if is_roomy { "Replay: take over" } else { "Take over" }, true).on_hover_text(help);
        return send(commands, response.clicked().then_some(Request::DropFuture));
    } else if status.paused {
        ("paused".into(), FAINT, "Drag along the bar to go back. Play resumes from there.")
    } else if scale == 1.0 {
        ("real time".into(), FAINT, "The engines keep up.")
    } else {
        (speed(scale), ACCENT, "As the time scale asks.")
    };
    ui.label(line(ui, &text, SMALL, color, PACE_WIDTH)).on_hover_text(help);
}

/// Returns the tick that the user has moved to. `span` is the ticks that the whole bar stands for.
fn bar(ui: &Ui, track: Rect, timeline: &Timeline, span: u64) -> Option<u64> {
    let response = ui.interact(track.expand2(vec2(6.0, 0.0)), ui.scope_id().with("bar"), Sense::DRAG);
    let x_of = |tick: u64| track.left() + track.width() * (tick as f64 / span as f64) as f32;
    let (painter, y) = (ui.painter(), track.center().y.round() + 2.0);
    let stretch = |to: u64| Rect::from_min_max(pos2(track.left(), y - 3.0), pos2(x_of(to), y + 3.0));
    painter.rect_filled(stretch(span), 3.0, WELL);
    painter.rect_filled(stretch(timeline.end), 3.0, HOVERED);
    painter.rect_filled(stretch(timeline.tick), 3.0, SELECTED.lerp_to_gamma(ACCENT, 0.35));
    let mut last = None;
    for mark in timeline.marks.iter() {
        let x = x_of(mark.tick).round();
        let (color, height) = match mark.kind {
            MarkKind::Input => (WEAK, 4.0),
            MarkKind::Swap => (GOOD, 8.0),
            MarkKind::Failure => (BAD, 8.0),
        };
        if last.replace((x, mark.kind)) != last {
            painter.rect_filled(
                Rect::from_min_max(pos2(x - 1.0, y - 5.0 - height), pos2(x + 1.0, y - 5.0)),
                0.0,
                color,
            );
        }
    }
    let is_held = response.is_pointer_button_down_on();
    painter.circle_filled(
        pos2(x_of(timeline.tick), y),
        if is_held || response.hovered() { 7.0 } else { 5.5 },
        TEXT,
    );

    let has_stirred = ui.input(|input| input.pointer.any_pressed() || input.pointer.delta().x != 0.0);
    let pointer = response.interact_pointer_pos().filter(|_| has_stirred)?;
    let share = f64::from((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
    Some((share * span as f64).round() as u64)
}

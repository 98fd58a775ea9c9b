//! The plots under the viewport: which are chosen, and what each draws from the runs' histories.

use std::ops::RangeInclusive;

use egui::{Align2, Rect, Ui, UiBuilder, vec2};
use enginebay_api::StatisticUnit;
use enginebay_lab::live::{Request, RunStatus, Sample, Status};

use super::chart::{Chart, Series};
use super::{View, send, short_name};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{chip, line, put};

/// A plot is at least this wide, unless it is the only one.
const LEAST_WIDTH: f32 = 320.0;
const GAP: f32 = 6.0;
/// Simulated seconds that a plot spans at first, and at most.
const SPANS: [f64; 2] = [5.0, 20.0];

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    StepTime,
    Phases,
    Energy,
    Overlap,
    JointGap,
    Divergence,
}

/// Each with its name and its meaning.
const MEASURES: [(Measure, &str, &str); 6] = [
    (Measure::StepTime, "Step time", "The time of a tick inside each engine"),
    (Measure::Phases, "Phases", "What the chosen engine spends a tick on, if it tells"),
    (Measure::Energy, "Energy", "Kinetic and potential. With no motor at work, a rise is the engine's error"),
    (Measure::Overlap, "Overlap", "The deepest between two bodies"),
    (Measure::JointGap, "Joint gap", "The farthest that a joint has come apart"),
    (Measure::Divergence, "Divergence", "The farthest that a body is from where the first engine has it"),
];

pub struct Plots {
    /// The most wanted first. As many are shown as fit.
    chosen: Vec<Measure>,
    was_comparing: bool,
}

impl Default for Plots {
    fn default() -> Plots {
        let chosen = vec![Measure::StepTime, Measure::Energy, Measure::Overlap, Measure::JointGap];
        Plots { chosen, was_comparing: false }
    }
}

impl Plots {
    /// The divergence plot is shown while there is more than one engine.
    pub fn receive(&mut self, status: &Status) {
        let is_comparing = status.runs.len() > 1;
        if std::mem::replace(&mut self.was_comparing, is_comparing) != is_comparing {
            self.chosen.retain(|&measure| measure != Measure::Divergence);
            if is_comparing || self.chosen.is_empty() {
                let measure = if is_comparing { Measure::Divergence } else { Measure::StepTime };
                self.chosen.insert(self.chosen.len().min(1), measure);
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let whole = ui.available_rect_before_wrap();
        let fitting = ((whole.width() + GAP) / (LEAST_WIDTH + GAP)).max(1.0) as usize;
        ui.spacing_mut().item_spacing = vec2(4.0, 3.0);
        ui.horizontal_wrapped(|ui| self.choose(ui, fitting));

        let shown: Vec<_> =
            MEASURES.iter().filter(|(it, ..)| self.chosen.iter().take(fitting).any(|m| m == it)).collect();
        let room = ui.available_rect_before_wrap();
        let width = (room.width() + GAP) / shown.len() as f32;
        for (place, &&(measure, name, _)) in shown.iter().enumerate() {
            let left = room.left() + width * place as f32;
            let rect = Rect::from_x_y_ranges(
                left.round()..=(left + width - GAP).round(),
                room.top() + 2.0..=whole.bottom(),
            );
            let ui = &mut ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
            send(commands, plot(ui, view, measure, name).map(Request::Seek));
        }
    }

    /// A plot that is switched on takes the place of the one that was chosen longest ago.
    fn choose(&mut self, ui: &mut Ui, fitting: usize) {
        for (measure, name, meaning) in MEASURES {
            let is_shown = self.chosen.iter().take(fitting).any(|&it| it == measure);
            if chip(ui, name, is_shown).on_hover_text(meaning).clicked() {
                self.chosen.truncate(fitting);
                self.chosen.retain(|&it| it != measure);
                if !is_shown || self.chosen.is_empty() {
                    self.chosen.insert(0, measure);
                }
                ui.ctx().request_repaint();
            }
        }
    }
}

/// Returns the tick that the user has clicked on.
fn plot(ui: &mut Ui, view: &View, measure: Measure, name: &str) -> Option<u64> {
    let (rect, runs) = (ui.max_rect(), &view.status.runs);
    let now = runs.iter().map(|run| run.frame.time).fold(0.0, f64::max);
    let times = span(runs, now);
    let of_runs = |value: fn(&Sample) -> Option<f64>| {
        let series =
            |run: &'_ RunStatus| Series::new(&run.label, run_color(run.id), within(run, &times), value);
        runs.iter().map(series).collect()
    };
    let (series, unit, lack): (Vec<_>, _, _) = match measure {
        Measure::StepTime => {
            (of_runs(|it| Some(it.step_time.as_secs_f64()).filter(|&time| time > 0.0)), "s", "")
        }
        Measure::Phases => (phases(within(view.focus, &times)), "s", "This engine does not time its phases"),
        Measure::Energy => (of_runs(|it| Some(it.energy.total())), "J", ""),
        Measure::Overlap => (of_runs(|it| it.overlap), "m", "Nothing has touched"),
        Measure::JointGap => (of_runs(|it| it.joint_gap), "m", "There are no joints"),
        Measure::Divergence if !view.is_comparing() => {
            (Vec::new(), "m", "Add an engine with + to see where they part")
        }
        Measure::Divergence => (of_runs(|it| it.divergence), "m", ""),
    };
    let title = match measure {
        Measure::Phases => format!("Phases of {}", short_name(view.focus)),
        Measure::Divergence if view.is_comparing() => format!("From {}", short_name(&runs[0])),
        _ => name.into(),
    };
    let (is_stacked, from_zero) = (measure == Measure::Phases, measure != Measure::Energy);
    let is_empty = series.iter().all(Series::is_empty);
    let clicked =
        Chart { title: &title, unit, times, now, series, is_stacked, from_zero, clips_spikes: unit == "s" }
            .show(ui, rect);
    if is_empty && (measure == Measure::Divergence || !view.focus.history.is_empty()) {
        put(ui, rect.center(), Align2::CENTER_CENTER, line(ui, lack, SMALL, FAINT, rect.width()));
    }
    let longest = &runs.iter().max_by_key(|run| run.history.len())?.history;
    let time = clicked?;
    longest
        .get(longest.partition_point(|sample| sample.time < time))
        .or(longest.last())
        .map(|sample| sample.tick)
}

/// The latest seconds, or those around an earlier moment that is shown.
fn span(runs: &[RunStatus], now: f64) -> RangeInclusive<f64> {
    let latest =
        runs.iter().filter_map(|run| run.history.last()).map(|sample| sample.time).fold(now, f64::max);
    let start = (latest - SPANS[1]).max(0.0);
    // In whole pages, so that the plot holds still under a click.
    let start = (start - SPANS[1] * ((start - now) / SPANS[1]).ceil().max(0.0)).max(0.0);
    start..=latest.clamp(start + SPANS[0], start + SPANS[1])
}

fn within<'l>(run: &'l RunStatus, times: &RangeInclusive<f64>) -> &'l [Sample] {
    let [start, end] = [times.start(), times.end()];
    let later = &run.history[run.history.partition_point(|sample| sample.time < *start)..];
    &later[..later.partition_point(|sample| sample.time <= *end)]
}

/// Those that the engine last gave.
fn phases(samples: &[Sample]) -> Vec<Series> {
    let latest = samples.last().into_iter().flat_map(|sample| sample.phases.iter());
    let timed = latest.filter(|phase| phase.unit == StatisticUnit::Seconds).zip(PHASES.into_iter().cycle());
    let value = |name: &str, sample: &Sample| {
        Some(sample.phases.iter().find(|it| it.name == name).map_or(0.0, |it| it.value))
    };
    timed
        .map(|(phase, color)| Series::new(&phase.name, color, samples, |it| value(&phase.name, it)))
        .collect()
}

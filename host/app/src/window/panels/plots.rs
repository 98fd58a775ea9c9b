//! The plots under the viewport: which are chosen, and what each draws from the runs' histories.

use std::ops::RangeInclusive;

use egui::{Align2, Rect, Ui, UiBuilder, vec2};
use enginebay_lab::live::{Request, RunStatus, Sample, Status};
use enginebay_text::shortened;
use enginebay_world::quantity::Quantity;

use super::chart::{Chart, Series, Style};
use super::quantities::{Choice, QuantityMenu};
use super::{View, send, short_name};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{chip, line, put};

/// A plot is at least this wide, unless it is the only one.
const LEAST_WIDTH: f32 = 320.0;
const GAP: f32 = 6.0;
/// What a button in the row takes beside its words, and what the one for the menu takes in all.
const CHIP_MARGINS: f32 = 21.0;
const MENU_BUTTON: f32 = 76.0;
/// That the runs follow at once. A further one takes the place of the oldest.
const MOST_QUANTITIES: usize = 4;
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

#[derive(Clone, PartialEq)]
enum Plot {
    Measure(Measure),
    /// As it is written.
    Quantity(String),
}

pub struct Plots {
    /// The most wanted first. As many are shown as fit.
    chosen: Vec<Plot>,
    /// Those that the runs follow, the oldest first.
    quantities: Vec<Quantity>,
    menu: QuantityMenu,
    was_comparing: bool,
    /// That of the status.
    opened: u64,
}

impl Default for Plots {
    fn default() -> Plots {
        let chosen = [Measure::StepTime, Measure::Energy, Measure::Overlap, Measure::JointGap];
        let (quantities, menu, was_comparing, opened) = Default::default();
        Plots { chosen: chosen.map(Plot::Measure).into(), quantities, menu, was_comparing, opened }
    }
}

impl Plots {
    /// The divergence plot is shown while there is more than one run, and quantities go with their scene.
    pub fn receive(&mut self, status: &Status) {
        if std::mem::replace(&mut self.opened, status.opened) != status.opened {
            self.quantities.clear();
            self.chosen.retain(|plot| matches!(plot, Plot::Measure(_)));
        }
        let (is_comparing, divergence) = (status.runs.len() > 1, Plot::Measure(Measure::Divergence));
        if std::mem::replace(&mut self.was_comparing, is_comparing) != is_comparing {
            self.chosen.retain(|plot| *plot != divergence);
            if is_comparing {
                let quantities =
                    self.chosen.iter().take_while(|plot| matches!(plot, Plot::Quantity(_))).count();
                self.chosen.insert(self.chosen.len().min(quantities.max(1)), divergence);
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let whole = ui.available_rect_before_wrap();
        let fitting = ((whole.width() + GAP) / (LEAST_WIDTH + GAP)).max(1.0) as usize;
        ui.spacing_mut().item_spacing = vec2(4.0, 3.0);
        ui.horizontal(|ui| self.choose(ui, view, fitting, commands));
        if self.chosen.is_empty() {
            self.chosen.push(Plot::Measure(Measure::StepTime));
        }

        let mut shown = self.offered();
        shown.retain(|(plot, ..)| self.chosen.iter().take(fitting).any(|it| it == plot));
        let room = ui.available_rect_before_wrap();
        let width = (room.width() + GAP) / shown.len() as f32;
        for (place, (plot, name, _)) in shown.iter().enumerate() {
            let left = room.left() + width * place as f32;
            let rect = Rect::from_x_y_ranges(
                left.round()..=(left + width - GAP).round(),
                room.top() + 2.0..=whole.bottom(),
            );
            let ui = &mut ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
            let time = match plot {
                Plot::Measure(measure) => of_measure(ui, view, *measure, name),
                Plot::Quantity(quantity) => of_quantity(ui, view, quantity),
            };
            send(commands, time.map(|time| Request::Seek(tick_at(view.status, time))));
        }
    }

    /// Each with its name and its meaning.
    fn offered(&self) -> Vec<(Plot, String, &'static str)> {
        let quantities = self.quantities.iter().map(Quantity::to_string);
        let quantities =
            quantities.map(|it| (Plot::Quantity(it.clone()), it, "A click shows it, or takes it away"));
        quantities
            .chain(MEASURES.map(|(it, name, meaning)| (Plot::Measure(it), name.into(), meaning)))
            .collect()
    }

    /// One row of buttons. Plots that it has no room for are in the menu.
    fn choose(&mut self, ui: &mut Ui, view: &View, fitting: usize, commands: &mut Vec<Command>) {
        let is_shown = |plot: &Plot| self.chosen.iter().take(fitting).any(|it| it == plot);
        let width =
            |name: &str| line(ui, &shortened(name), SMALL, TEXT, f32::INFINITY).size().x + CHIP_MARGINS;
        let (mut row, mut rest) = (self.offered(), Vec::new());
        while row.iter().map(|it| width(&it.1)).sum::<f32>() + MENU_BUTTON > ui.available_width()
            && let Some(place) = row.iter().rposition(|it| !is_shown(&it.0))
        {
            rest.insert(0, row.remove(place));
        }
        let lit: Vec<_> = row.iter().map(|it| is_shown(&it.0)).collect();

        match self.menu.show(ui, view, &Vec::from_iter(rest.iter().map(|it| &*it.1))) {
            Some(Choice::Quantity(quantity)) => self.add(*quantity, commands),
            Some(Choice::Other(place)) => self.toggle(rest.swap_remove(place).0, fitting, commands),
            None => {}
        }
        for ((plot, name, meaning), lit) in row.into_iter().zip(lit) {
            if chip(ui, &shortened(&name), lit).on_hover_text(meaning).clicked() {
                self.toggle(plot, fitting, commands);
                ui.ctx().request_repaint();
            }
        }
    }

    fn add(&mut self, quantity: Quantity, commands: &mut Vec<Command>) {
        let text = quantity.to_string();
        self.quantities.retain(|it| it.to_string() != text);
        self.quantities.push(quantity);
        self.quantities.drain(..self.quantities.len().saturating_sub(MOST_QUANTITIES));
        self.chosen.retain(|it| *it != Plot::Quantity(text.clone()));
        self.chosen.insert(0, Plot::Quantity(text));
        self.ask(commands);
    }

    /// A plot that is switched on takes the place of the one that was chosen longest ago.
    fn toggle(&mut self, plot: Plot, fitting: usize, commands: &mut Vec<Command>) {
        let was_shown = self.chosen.iter().take(fitting).any(|it| *it == plot);
        if let (Plot::Quantity(text), true) = (&plot, was_shown) {
            self.quantities.retain(|it| it.to_string() != *text);
            return self.ask(commands);
        }
        self.chosen.truncate(fitting);
        self.chosen.retain(|it| *it != plot);
        if !was_shown || self.chosen.is_empty() {
            self.chosen.insert(0, plot);
        }
    }

    fn ask(&mut self, commands: &mut Vec<Command>) {
        let offered = self.offered();
        self.chosen.retain(|plot| offered.iter().any(|it| it.0 == *plot));
        commands.push(Command::Send(Request::Plot(self.quantities.clone())));
    }
}

/// Returns the time that the user has clicked on.
fn of_quantity(ui: &mut Ui, view: &View, quantity: &str) -> Option<f64> {
    let (rect, runs) = (ui.max_rect(), &view.status.runs);
    let (times, now) = span(runs);
    let traces =
        || runs.iter().filter_map(|run| Some((run, run.traces.iter().find(|it| *it.quantity == *quantity)?)));
    let needs = quantity.parse::<Quantity>().map(|it| it.needs()).unwrap_or_default();
    let series = traces().filter(|(run, _)| run.lacking(needs).is_none()).map(|(run, trace)| {
        let points = trace.since(*times.start()).take_while(|point| point.0 <= *times.end());
        Series::of_points(&run.name(), run_color(run.id), points.map(|(time, value)| (time, value.into())))
    });
    let series: Vec<_> = series.collect();
    let unit = traces().next().map_or("", |(_, trace)| trace.unit.symbol(view.units().1 == "px"));
    let lack = view.focus.lacking(needs).map(|feature| format!("This engine lacks {feature}"));
    let lack = lack.as_deref().unwrap_or("There is nothing to measure yet");
    let is_empty = series.iter().all(Series::is_empty);
    let clicked = Chart { title: quantity, unit, times, now, series, style: Style::Quantity }.show(ui, rect);
    if is_empty {
        put(ui, rect.center(), Align2::CENTER_CENTER, line(ui, lack, SMALL, FAINT, rect.width()));
    }
    clicked
}

/// Returns the time that the user has clicked on.
fn of_measure(ui: &mut Ui, view: &View, measure: Measure, name: &str) -> Option<f64> {
    let (rect, runs) = (ui.max_rect(), &view.status.runs);
    let (times, now) = span(runs);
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
        Measure::Divergence if view.is_comparing() && runs[0].tuning().is_none() => {
            format!("From {}", short_name(&runs[0]))
        }
        _ => name.into(),
    };
    let style = match measure {
        Measure::StepTime => Style::Durations,
        Measure::Phases => Style::Bands,
        _ => Style::Figures { from_zero: measure != Measure::Energy },
    };
    let is_empty = series.iter().all(Series::is_empty);
    let clicked = Chart { title: &title, unit, times, now, series, style }.show(ui, rect);
    if is_empty && (measure == Measure::Divergence || !view.focus.history.is_empty()) {
        put(ui, rect.center(), Align2::CENTER_CENTER, line(ui, lack, SMALL, FAINT, rect.width()));
    }
    clicked
}

/// It is counted from the last sample before that time, since the rate may have changed during the run.
fn tick_at(status: &Status, time: f64) -> u64 {
    let before = status.runs.iter().flat_map(|run| run.history.iter().rfind(|sample| sample.time <= time));
    let (tick, since) = before.max_by_key(|sample| sample.tick).map_or((0, 0.0), |it| (it.tick, it.time));
    tick + ((time - since) * status.settings.hz).round() as u64
}

/// The latest seconds, or those around an earlier moment that is shown; and that moment.
fn span(runs: &[RunStatus]) -> (RangeInclusive<f64>, f64) {
    let now = runs.iter().map(|run| run.frame.time).fold(0.0, f64::max);
    let latest =
        runs.iter().filter_map(|run| run.history.last()).map(|sample| sample.time).fold(now, f64::max);
    let start = (latest - SPANS[1]).max(0.0);
    // In whole pages, so that the plot holds still under a click.
    let start = (start - SPANS[1] * ((start - now) / SPANS[1]).ceil().max(0.0)).max(0.0);
    (start..=latest.clamp(start + SPANS[0], start + SPANS[1]), now)
}

fn within<'l>(run: &'l RunStatus, times: &RangeInclusive<f64>) -> &'l [Sample] {
    let [start, end] = [times.start(), times.end()];
    let later = &run.history[run.history.partition_point(|sample| sample.time < *start)..];
    &later[..later.partition_point(|sample| sample.time <= *end)]
}

/// Those that the engine last gave.
fn phases(samples: &[Sample]) -> Vec<Series> {
    let latest = samples.last().into_iter().flat_map(|sample| sample.phases.iter());
    let timed = latest.zip(PHASES.into_iter().cycle());
    let value = |name: &str, sample: &Sample| {
        Some(sample.phases.iter().find(|it| it.name == name).map_or(0.0, |it| it.value))
    };
    timed
        .map(|(phase, color)| Series::new(&phase.name, color, samples, |it| value(&phase.name, it)))
        .collect()
}

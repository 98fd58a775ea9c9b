//! The figures of the running scene: the host's with a column for each engine, and an engine's own.

use egui::Ui;
use enginebay_api::StatisticUnit;
use enginebay_lab::live::{PARTING_DISTANCE, RunState, RunStatus, Sample, Statistics};
use enginebay_text::grouped;

use super::{View, column_name};
use crate::window::theme::*;
use crate::window::widgets::{
    figures_row, fixed, heading, in_milliseconds, milliseconds, prefix_for, remark, subheading, with_prefix,
};

pub fn of_host(ui: &mut Ui, view: &View) {
    let status = view.status;
    heading(ui, "Statistics", "");
    if view.is_comparing() {
        figures_row(ui, "", &view.cells(|run| Some(column_name(run))));
    }
    let row = |ui: &mut Ui, name, help: &str, text: &dyn Fn(&RunStatus) -> Option<String>| {
        let response = figures_row(ui, name, &view.cells(text));
        if !help.is_empty() {
            response.on_hover_text(help);
        }
    };
    let value_in = |run: &RunStatus, value: fn(&Sample) -> Option<f64>| value(sample_shown(run)?);
    let length = |ui: &mut Ui, name, help, value| {
        let text = |metres: f64| fixed(1e3 * metres, if metres < 0.01 { 2 } else { 1 });
        row(ui, name, help, &|run| value_in(run, value).map(text));
    };
    let counted = |ui: &mut Ui, name, value: fn(&Statistics) -> Option<u64>| {
        if status.runs.iter().any(|run| value(&run.statistics).is_some()) {
            row(ui, name, "", &|run| value(&run.statistics).map(grouped));
        }
    };

    let step = |run: &RunStatus| Some(run.statistics.step_time.as_secs_f64()).filter(|&time| time > 0.0);
    row(ui, "Step, ms", "The recent mean of a tick's time inside the engine", &|run| {
        step(run).map(in_milliseconds)
    });
    row(ui, "Threads", "", &|run| run.active.as_ref().map(|active| active.config.threads.to_string()));
    let energy = |run: &RunStatus| value_in(run, |sample| Some(sample.energy.total()));
    let (prefix, size) = prefix_for(status.runs.iter().filter_map(energy).map(f64::abs).fold(1.0, f64::max));
    let cells = view.cells(|run| energy(run).map(|joules| fixed(joules / size, 2)));
    figures_row(ui, &format!("Energy, {prefix}J"), &cells).on_hover_text("Kinetic and potential");
    length(ui, "Overlap, mm", "The deepest between two bodies", |sample| sample.overlap);
    length(ui, "Joint gap, mm", "The farthest that a joint has come apart", |sample| sample.joint_gap);
    if view.is_comparing() {
        let help = "The farthest that a body is from where the first engine has it";
        length(ui, "Divergence, mm", help, |sample| sample.divergence);
    }
    ui.add_space(5.0);
    counted(ui, "Bodies", |it| Some(it.bodies as u64));
    counted(ui, "Awake", |it| Some(it.awake as u64));
    counted(ui, "Joints", |it| Some(it.joints as u64));
    counted(ui, "Touching", |it| Some(it.touches as u64));
    counted(ui, "Collisions", |it| Some(it.events.contact_begin));
    counted(ui, "Into sensors", |it| Some(it.events.sensor_begin).filter(|&count| count > 0));
    counted(ui, "Pool: in use", |it| it.pools.map(|pools| pools.live as u64));
    counted(ui, "Pool: idle", |it| it.pools.map(|pools| pools.idle as u64));
    counted(ui, "Pool: cap", |it| it.pools.map(|pools| pools.cap as u64));
    counted(ui, "Spawned", |it| it.pools.map(|pools| pools.spawned));
    counted(ui, "Skipped", |it| it.pools.map(|pools| pools.skipped).filter(|&count| count > 0));
    counted(ui, "Chunks", |it| it.chunks.map(|chunks| chunks.active_chunks as u64));
    counted(ui, "Frozen", |it| it.chunks.map(|chunks| chunks.frozen_bodies as u64));
    if view.is_comparing() {
        partings(ui, view);
    }
}

/// Where each engine first diverged from the first.
fn partings(ui: &mut Ui, view: &View) {
    let [first, others @ ..] = &view.status.runs[..] else { return };
    let title =
        format!("Where each parts from {} by {}", column_name(first), with_prefix(PARTING_DISTANCE, "m"));
    subheading(ui, &title, FAINT);
    for run in others {
        let place = run.parted.as_ref().map(|it| format!("{} at tick {}", it.body_label(), grouped(it.step)));
        let otherwise = if run.state == RunState::Running { "not yet" } else { "not running" };
        let text = format!("{}: {}", run.name(), place.as_deref().unwrap_or(otherwise));
        remark(ui, &text, run_color(run.id));
    }
}

/// The last measurement up to the tick that is shown.
fn sample_shown(run: &RunStatus) -> Option<&Sample> {
    run.history[..run.history.partition_point(|sample| sample.tick <= run.frame.tick)].last()
}

/// Whatever an engine reports of itself.
pub fn of_engine(ui: &mut Ui, run: &RunStatus) {
    let mut own = |title, unit, written: fn(f64) -> String| {
        let mut figures = run.statistics.engine.iter().filter(|figure| figure.unit == unit).peekable();
        if figures.peek().is_some() {
            subheading(ui, title, FAINT);
        }
        figures.for_each(|figure| _ = figures_row(ui, &figure.name, &[(written(figure.value), TEXT)]));
    };
    own("Its counts", StatisticUnit::Count, |value| grouped(value as u64));
    own("Its last step", StatisticUnit::Seconds, milliseconds);
}

//! Sliders for the world and for an engine.

use std::sync::Arc;

use egui::{RectAlign, Ui, vec2};
use enginebay_api::{Setting, SettingRange};
use enginebay_lab::live::{Change, Request, RunStatus, TIME_SCALES};
use enginebay_scene::edit::{Difference, Path, tidy};

use super::changes::marked;
use super::{View, send};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{INSET, Slider, aside, chip, heading, paragraph, remark, rounded, row_name};

/// Metres a second squared at the ends of gravity's sliders, unless the scene's own is greater.
const MOST_GRAVITY: f32 = 30.0;
/// A setting whose greatest value is this many times its default gets a logarithmic slider.
const WIDE_RANGE: f64 = 10.0;

pub fn of_world(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let (status, (units, length)) = (view.status, view.units());
    heading(ui, "World", "");
    let gravity = status.settings.gravity;
    let most = MOST_GRAVITY.max(2.0 * status.scene.world.settings().gravity.length());
    let (most, unit) = (f64::from(units.length_from_si(most)), format!("{length}/s²"));
    for (axis, (name, value)) in [("Gravity x", gravity.x), ("Gravity y", gravity.y)].into_iter().enumerate()
    {
        let slider = Slider::new(name, &unit, -most..=most).limits(-1e3 * most..=1e3 * most);
        tune(
            ui,
            view,
            commands,
            slider,
            units.length_from_si(value).into(),
            Path::scene().key("gravity").index(axis),
        );
    }

    let rate = Slider::new("Rate", "Hz", 10.0..=1000.0).limits(1.0..=100_000.0).logarithmic(1.0).whole(true);
    let rate = rate.help("Ticks in a simulated second. More are more exact, and cost more.");
    tune(ui, view, commands, rate, status.settings.hz, Path::scene().key("hz"));
    let scale = Slider::new("Time scale", "×", TIME_SCALES).logarithmic(*TIME_SCALES.start());
    let scale = scale.help("Slow motion or fast forward. It does not change what happens.");
    send(commands, scale.show(ui, status.time_scale).map(Request::TimeScale));
    chips(ui, |ui| rerun(ui, commands));
}

/// A slider for the number at one path of the text.
pub fn tune(ui: &mut Ui, view: &View, commands: &mut Vec<Command>, slider: Slider, value: f64, path: Path) {
    let is_own = |it: &Difference| !it.is_entry() && path.starts_with(&it.path);
    if let Some(value) = marked(ui, view, commands, is_own, |ui| slider.show(ui, value)) {
        let (label, scene) = (path.to_string(), Arc::clone(&view.status.scene));
        commands.push(Command::Tune(Change::new(&label, move |editor| {
            if editor.may_inherit(&path) {
                editor.write_gravity(&scene)?;
            }
            Ok(editor.set_alone(&path, &tidy(value))?)
        })));
    }
}

/// A row of small buttons, which wraps.
pub fn chips(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::Frame::NONE.inner_margin(vec2(INSET, 2.0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        ui.horizontal_wrapped(contents)
    });
}

pub fn rerun(ui: &mut Ui, commands: &mut Vec<Command>) {
    let help =
        "Start again with your changes, and repeat your keys and hand (Shift+R). Reset starts without those.";
    send(
        commands,
        chip(ui, "Run again as tuned", false).on_hover_text(help).clicked().then_some(Request::Rerun),
    );
}

pub fn of_engine(ui: &mut Ui, run: &RunStatus, commands: &mut Vec<Command>) {
    let Some(active) = &run.active else { return remark(ui, "This engine is not running.", WEAK) };
    let engine = &active.description;
    heading(ui, &engine.name, &engine.version);
    remark(ui, &engine.summary, WEAK);
    ui.add_space(4.0);
    if engine.settings.is_empty() {
        remark(ui, "It has no settings.", FAINT);
    }
    ui.push_id((run.id, &engine.name), |ui| {
        for setting in &engine.settings {
            let value = control(ui, setting, active.config.get(&setting.name));
            send(
                commands,
                value.map(|value| Request::Configure { run: run.id, key: setting.name.clone(), value }),
            );
        }
    });
    chips(ui, |ui| {
        rerun(ui, commands);
        if !active.identity.spec.settings.is_empty() && chip(ui, "Default settings", false).clicked() {
            let mut spec = active.identity.spec.clone();
            spec.settings.clear();
            send(commands, Some(Request::Replace { run: run.id, spec }));
        }
    });
}

/// Returns the value that the user has set, if any.
fn control(ui: &mut Ui, setting: &Setting, value: f64) -> Option<f64> {
    let Setting { name, help, range, default, .. } = setting;
    let (numbers, is_whole) = match range {
        SettingRange::Integer(numbers) => (numbers, true),
        SettingRange::Real(numbers) => (numbers, false),
        SettingRange::Choice(words) => {
            let mut chosen = None;
            chips(ui, |ui| {
                let label = row_name(ui, name);
                aside(&label, RectAlign::LEFT_START, |ui| {
                    paragraph(ui, name, BODY, BRIGHT);
                    paragraph(ui, help, SMALL, TEXT);
                });
                for (index, word) in (0..).map(f64::from).zip(words) {
                    chosen = chosen.or(chip(ui, word, index == value).clicked().then_some(index));
                }
            });
            return chosen.filter(|&index| index != value);
        }
    };
    let help = format!("{help}. The default is {}.", rounded(*default, 4));
    let mut slider = Slider::new(name, "", numbers.clone()).help(&help).whole(is_whole).on_release();
    let typical = if *default > 0.0 { *default } else { 1e-2 * numbers.end() };
    if *numbers.start() >= 0.0 && typical > 0.0 && *numbers.end() >= WIDE_RANGE * typical {
        slider = slider.logarithmic(if is_whole { 1.0 } else { 1e-2 * typical });
    }
    slider.show(ui, value)
}

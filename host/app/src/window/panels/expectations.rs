//! The scene's expectations, each with how it stands in every run.

use egui::{Align2, Color32, Pos2, Sense, Stroke, Ui, vec2};
use enginebay_lab::live::{Change, RunState, RunStatus, Status};
use enginebay_scene::edit::{Path, tidy};
use enginebay_world::quantity::{Expectation, Judgement, Unit};
use serde_json::Value;

use super::View;
use super::field::Field;
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Icon, Slider, corner_button, heading, in_unit, line, put, remark, strip};
use crate::wording::followed_by;

const KEY: &str = "expect";
/// Of the mark before a verdict.
const MARK_WIDTH: f32 = 18.0;
const EXAMPLES: &str = "x cart > 30 within 5\nmax tilt cart < 60\ntouching ball floor";

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Passed,
    Failed,
    /// It would pass if the run ended now.
    Holding,
    Waiting,
    Unjudged,
}

impl Verdict {
    fn words(self) -> (&'static str, Color32) {
        match self {
            Verdict::Passed => ("Passed", GOOD),
            Verdict::Failed => ("Failed", BAD),
            Verdict::Holding => ("Holds so far", GOOD),
            Verdict::Waiting => ("Not yet", WARN),
            Verdict::Unjudged => ("Not judged", FAINT),
        }
    }
}

/// How one expectation stands in a run, or why it cannot be judged there.
fn judged<'r>(status: &Status, run: &'r RunStatus, index: usize) -> Result<&'r Judgement, String> {
    if let Some(feature) = run.lacking(status.scene.expect[index].needs()) {
        return Err(format!("this engine lacks {feature}"));
    }
    match (run.judgements.get(index).and_then(Option::as_ref), &run.state) {
        (_, RunState::Loading) => Err("the engine is loading".into()),
        (Some(judgement), RunState::Failed(_)) if !judgement.settled => Err("the engine failed".into()),
        (Some(judgement), _) => Ok(judgement),
        (None, _) => Err("it is newer than this run; Shift+R runs again".into()),
    }
}

fn verdict(judged: &Result<&Judgement, String>) -> Verdict {
    match judged.as_ref().map(|it| (it.settled, it.passed)) {
        Ok((true, true)) => Verdict::Passed,
        Ok((true, false)) => Verdict::Failed,
        Ok((false, true)) => Verdict::Holding,
        Ok((false, false)) => Verdict::Waiting,
        Err(_) => Verdict::Unjudged,
    }
}

/// Those of the present text, on every engine.
fn verdicts(status: &Status) -> Vec<Verdict> {
    let runs = status.runs.iter().filter(|run| run.kept.is_none());
    runs.flat_map(|run| (0..status.scene.expect.len()).map(move |index| verdict(&judged(status, run, index))))
        .collect()
}

/// Red once one has failed, and green once all have passed.
pub fn color(status: &Status) -> Color32 {
    match &verdicts(status)[..] {
        all if all.contains(&Verdict::Failed) => BAD,
        all @ [_, ..] if all.iter().all(|&it| it == Verdict::Passed) => GOOD,
        _ => TEXT,
    }
}

#[derive(Default)]
pub struct Expectations {
    field: Field,
}

impl Expectations {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let (status, all) = (view.status, verdicts(view.status));
        let count = |wanted| all.iter().filter(|&&it| it == wanted).count();
        let tally = match (all.len(), count(Verdict::Failed)) {
            (0, _) => String::new(),
            (total, 0) => format!("{} of {total} passed", count(Verdict::Passed)),
            (total, failed) => format!("{failed} of {total} failed"),
        };
        heading(ui, "Expectations", &tally);
        let check = |text: &str| status.scene.expectation(text).map_err(|mistake| mistake.to_string());
        commands.extend(self.field.show(ui, "expectation", "Add one: x cart > 30 within 5", check).map(add));
        ui.add_space(2.0);
        length(ui, status, commands);
        for (index, expectation) in status.scene.expect.iter().enumerate() {
            ui.add_space(6.0);
            title(ui, index, expectation, commands);
            status.runs.iter().for_each(|run| standing(ui, view, run, index));
        }
        ui.add_space(8.0);
        if status.scene.expect.is_empty() {
            remark(ui, "Say what should hold of this scene, by its bodies' names. For example:", WEAK);
            remark(ui, EXAMPLES, ACCENT);
        }
        let keys =
            if status.scene.world.keys().is_empty() { "" } else { ", and can be given a recorded drive" };
        remark(ui, &format!("They are saved with the scene. The test command checks them{keys}."), FAINT);
    }
}

fn add(expectation: Expectation) -> Command {
    let text = Value::from(expectation.to_string());
    edit_list("Add an expectation", move |list| list.push(text.clone()))
}

fn edit_list(label: &str, edit: impl Fn(&mut Vec<Value>) + Send + Sync + 'static) -> Command {
    let change = Change::new(label, move |editor| {
        let path = Path::scene().key(KEY);
        let mut list = editor.get(&path).and_then(|it| it.as_array().cloned()).unwrap_or_default();
        edit(&mut list);
        Ok(editor.set(&path, &if list.is_empty() { Value::Null } else { list.into() })?)
    });
    Command::Send(change.into())
}

fn length(ui: &mut Ui, status: &Status, commands: &mut Vec<Command>) {
    let slider =
        Slider::new("Judged after", "s", 1.0..=60.0).limits(0.0..=86_400.0).logarithmic(1.0).on_release();
    let slider = slider.help("The scene's length, which is also how long it runs without a window.");
    if let Some(seconds) = slider.show(ui, status.steps as f64 / status.scene.world.settings().hz) {
        let change = Change::new("Set the scene's length", move |editor| {
            editor.remove(&Path::scene().key("steps"))?;
            Ok(editor.set(&Path::scene().key("seconds"), &tidy(seconds))?)
        });
        commands.push(Command::Send(change.into()));
    }
}

fn title(ui: &mut Ui, index: usize, expectation: &Expectation, commands: &mut Vec<Command>) {
    let width = (ui.available_width() - 42.0).max(1.0);
    let text = ui.painter().layout(expectation.to_string(), FIGURES, BRIGHT, width);
    let (row, _) = strip(ui, text.size().y + 6.0);
    put(ui, row.min + vec2(0.0, 3.0), Align2::LEFT_TOP, text);
    let id = ui.scope_id().with(("remove expectation", index));
    if corner_button(ui, Icon::Close, row.right_top() + vec2(-8.0, 10.0), id)
        .on_hover_text("Remove it")
        .clicked()
    {
        commands.push(edit_list("Remove an expectation", move |list| {
            list.drain(index.min(list.len())..(index + 1).min(list.len()));
        }));
    }
}

/// A verdict, and under it what was measured beside what is expected.
fn standing(ui: &mut Ui, view: &View, run: &RunStatus, index: usize) {
    let judged = judged(view.status, run, index);
    let (verdict, units) = (verdict(&judged), view.units().1);
    let figure = |value: f32, unit: Unit| in_unit(value.into(), unit.symbol(units == "px"), 4);
    let details = judged.map_or_else(
        |reason| reason,
        |it| {
            // Of several comparisons, it is the one that decides.
            let has_several = view.status.scene.expect[index].is_compound();
            let mut text = if has_several { format!("{}\n", it.quantity) } else { String::new() };
            text += &match it.measured {
                f32::INFINITY if it.unit == Unit::Time => "Has not happened".into(),
                f32::INFINITY => "Nothing is in the way".into(),
                measured if measured.is_nan() => "Nothing measured".into(),
                measured => format!("Measured {}", figure(measured, it.unit)),
            };
            text.extend(it.worst_of.iter().map(|name| format!(" ({name})")));
            text += &format!(", expected {}", followed_by(&it.expected, it.unit.symbol(units == "px")));
            let closest = it.closest.iter().filter(|it| it.unit != Unit::Number && it.value.is_finite());
            text.extend(closest.map(|it| format!("\nClosest: {}", figure(it.value, it.unit))));
            text
        },
    );
    let (words, color) = verdict.words();
    let details =
        ui.painter().layout(details, SMALL, WEAK, (ui.available_width() - 16.0 - MARK_WIDTH).max(1.0));
    let (row, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), 19.0 + details.size().y), Sense::hover());
    let (start, end) = (row.min + vec2(8.0 + MARK_WIDTH, 9.0), row.right_top() + vec2(-8.0, 9.0));
    mark(ui, start - vec2(MARK_WIDTH - 5.0, 0.0), verdict);
    let taken = put(ui, start, Align2::LEFT_CENTER, line(ui, words, SMALL, color, row.width()));
    if view.is_comparing() {
        let name = line(ui, &run.name(), SMALL, run_color(run.id), end.x - taken.right() - 8.0);
        put(ui, end, Align2::RIGHT_CENTER, name);
    }
    put(ui, start + vec2(0.0, 8.0), Align2::LEFT_TOP, details);
}

/// A tick, a cross or a ring, so that the colour is not needed to tell them apart.
fn mark(ui: &Ui, at: Pos2, verdict: Verdict) {
    let (painter, stroke) = (ui.painter(), Stroke::new(1.7, verdict.words().1));
    match verdict {
        Verdict::Passed => {
            _ = painter.line([(-4.5, 0.0), (-1.5, 3.5), (4.5, -4.0)].map(|it| at + it.into()).into(), stroke)
        }
        Verdict::Failed => {
            [vec2(4.0, 4.0), vec2(4.0, -4.0)]
                .into_iter()
                .for_each(|arm| _ = painter.line_segment([at - arm, at + arm], stroke));
        }
        _ => _ = painter.circle_stroke(at, 3.8, stroke),
    }
}

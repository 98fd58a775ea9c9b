//! The scene's own keys, with its expectations and its actions.

use enginebay_scene::edit::{EntryId, List};
use serde_json::{Value, json};

use super::super::entry::Decimals;
use super::super::snap::Snap;
use super::form::{Field, Form};
use super::{State, action, data, expectations, list};
use crate::window::widgets::chip;

/// The actions that are listed here. The list of entries has them all.
const MOST_ACTIONS: usize = 200;

pub fn show(form: &mut Form, state: &mut State, selection: &[EntryId], snap: Snap) {
    let (model, (_, speed)) = (form.model, form.units());
    let settings = model.scene.world.settings();
    form.words("Name", "name", "that of its file");
    form.words("Description", "description", "");
    let gravity = Decimals::PLAIN.round_point(model.point(settings.gravity));
    form.pair(Field::new("Gravity", &format!("{speed}²")), "gravity", [gravity.x, gravity.y]);
    form.number(Field::new("Rate", "Hz").at_least(1.0), "hz", settings.hz);
    let seconds = model.scene.steps.map_or(5.0, |steps| steps as f64 / settings.hz);
    let length = Field::new("Length", "s")
        .at_least(0.0)
        .help("How long a test runs, and any other run without a window.");
    if form.number(length, "seconds", seconds) {
        form.set("Length", "steps", Value::Null);
    }
    let ui = &mut form.row("First view", "", "What is shown when the scene opens.", "camera");
    if chip(ui, "This view", false).clicked() {
        let rounded = |(x, y): (f64, f64)| model.decimals.pair((snap.length(x), snap.length(y)));
        let camera = json!({ "center": rounded(state.view.center().into()), "size": rounded(state.view.size().into()) });
        form.set("First view", "camera", camera);
    }
    if chip(ui, "Everything", form.value("camera").is_null()).clicked() {
        form.set("First view", "camera", Value::Null);
    }

    data::counters(form, "score");
    expectations::show(form, &mut state.expectation, selection);

    form.heading("Actions");
    for id in model.ids(List::Actions).take(MOST_ACTIONS) {
        if list::row(form.ui, &action::summary(model.entry(id)), "", selection.contains(&id)) {
            form.outcome.selection = Some(id);
        }
    }
    form.chips(|ui, outcome| {
        if chip(ui, "Add an action", false).on_hover_text(action::HELP).clicked() {
            outcome.edit = Some(action::add(model, &[]));
        }
    });
}

//! The scene's own keys, with its expectations and its actions.

use enginebay_scene::edit::{EntryId, List};
use enginebay_world::Body;
use serde_json::{Value, json};

use super::super::entry::Decimals;
use super::super::model::is_static;
use super::super::snap::Snap;
use super::form::{Field, Form};
use super::{State, action, data, expectations, list};
use crate::window::widgets::chip;

/// The actions that are listed here. The list of entries has them all.
const MOST_ACTIONS: usize = 200;
const NOTHING: &str = "(nothing)";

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
        let mut camera = form.value("camera").clone();
        camera["center"] = rounded(state.view.center().into());
        camera["size"] = rounded(state.view.size().into());
        form.set("First view", "camera", camera);
    }
    if chip(ui, "Everything", form.value("camera").is_null()).clicked() {
        form.set("First view", "camera", Value::Null);
    }
    follow(form);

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

/// The body that the camera follows.
fn follow(form: &mut Form) {
    let (model, mut camera) = (form.model, form.value("camera").clone());
    let moving = || model.scene.world.bodies().filter(|body| !is_static(body)).filter_map(Body::name);
    let shown = form.value("camera.follow").as_str();
    let choices = || [NOTHING].into_iter().chain(moving()).collect();
    if let Some((index, name)) = form.choice("Follow", "camera.follow", shown.unwrap_or(NOTHING), choices) {
        camera["follow"] = json!((index > 0).then_some(name));
        if index == 0 {
            let [center, size] = ["center", "size"].map(|key| camera[key].take());
            camera = json!(
                (!center.is_null() && !size.is_null()).then(|| json!({ "center": center, "size": size }))
            );
        }
        form.set("Follow", "camera", camera);
    }
    if shown.is_some() {
        let field = Field::new("Offset", form.units().0).help("From that body to the middle of the view.");
        form.pair(field, "camera.offset", [0.0; 2]);
    }
}

//! The scene's `expect`: its lines, and menus that put a new one together.

use egui::{Align, Layout, UiBuilder, vec2};
use enginebay_scene::edit::{EntryId, List, Path};
use enginebay_world::Body;
use enginebay_world::quantity::{BODY_MEASURES, JOINT_MEASURES, Measure, quoted};
use serde_json::Value;

use super::super::entry;
use super::super::model::{Model, is_static};
use super::action::names;
use super::form::{Field, Form, Typed, menu, number_field, text_field};
use crate::window::theme::*;
use crate::window::widgets::{Icon, chip, corner_button, remark, strip};

const MOMENTS: [&str; 3] = ["at some time", "always", "at the end"];
const COMPARISONS: [&str; 2] = ["above", "below"];
const MEETS: &str = "meets another body";

/// An expectation that is being put together.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    /// A name in that list.
    subject: Option<(List, String)>,
    /// Its place among the subject's measures. The one past the last is a meeting with `other`.
    measure: usize,
    other: Option<String>,
    /// Places in the tables above.
    moment: usize,
    comparison: usize,
    bound: f64,
    /// Seconds.
    within: Option<f64>,
}

impl Builder {
    fn measures(&self) -> &'static [Measure] {
        if matches!(self.subject, Some((List::Joints, _))) { JOINT_MEASURES } else { BODY_MEASURES }
    }

    /// `seconds` is the scene's length.
    fn line(&self, model: &Model, seconds: f64) -> Option<String> {
        let name = quoted(&self.subject.as_ref()?.1);
        let within = format!(" within {}", self.within.unwrap_or(seconds));
        let Some(measure) = self.measures().get(self.measure) else {
            let other = self.other.as_deref()?;
            let mut named = model.scene.world.bodies().filter(|body| body.name() == Some(other));
            let is_sensor = named.any(|body| body.shapes().iter().all(|shape| shape.sensor.is_on()));
            return Some(format!(
                "{} {} {name}{within}",
                if is_sensor { "entries" } else { "begins" },
                quoted(other)
            ));
        };
        let (extreme, sign) = [("min ", '>'), ("max ", '<')][self.comparison];
        let (before, after) = [("", &*within), (extreme, ""), ("", "")][self.moment];
        Some(format!("{before}{} {name} {sign} {}{after}", measure.word, self.bound))
    }

    /// Starts from what is selected, or else the first body that moves, if the last subject is gone.
    fn suit(&mut self, model: &Model, selection: &[EntryId]) {
        let world = &model.scene.world;
        let is_of = |name: &str, stem: &str| {
            name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let exists = self.subject.as_ref().is_some_and(|(list, stem)| match list {
            List::Joints => world.joints().filter_map(|it| it.name()).any(|name| is_of(name, stem)),
            _ => world.bodies().filter_map(Body::name).any(|name| is_of(name, stem)),
        });
        if !exists {
            let bodies = selection.iter().flat_map(|&id| model.bodies_of(id)).chain(world.bodies());
            let name = bodies.filter(|body| !is_static(body)).find_map(Body::name);
            *self = Builder { subject: name.map(|name| (List::Bodies, name.into())), ..Builder::default() };
        }
    }
}

pub fn show(form: &mut Form, builder: &mut Builder, selection: &[EntryId]) {
    form.heading("Expectations");
    let (model, path) = (form.model, Path::scene().key("expect"));
    let lines = entry::items(form.value("expect"));
    for (index, line) in lines.iter().enumerate() {
        let (row, _) = strip(form.ui, 22.0);
        let place = UiBuilder::new().scope_id(form.ui.scope_id().with(("line", index))).max_rect(row);
        let ui = &mut form.ui.new_child(place.layout(Layout::left_to_right(Align::Center)));
        let typed = text_field(ui, row.width() - 26.0, line.as_str().unwrap_or_default(), "", false);
        let close = corner_button(
            ui,
            Icon::Close,
            row.right_center() - vec2(11.0, 0.0),
            ui.scope_id().with("remove"),
        );
        if close.on_hover_text("Remove").clicked() || typed.as_deref() == Some("") {
            let emptied = if lines.len() == 1 { path.clone() } else { path.clone().index(index) };
            form.edit("Remove expectation").set(emptied, Value::Null);
        } else if let Some(typed) = typed {
            form.edit("Change expectation").set(path.clone().index(index), typed.into());
        }
    }

    builder.suit(model, selection);
    let Some((_, subject)) = builder.subject.clone() else {
        return remark(form.ui, "Add or name a body, and the scene can expect something of it.", WEAK);
    };
    let mut bodies = 0;
    let subjects = || {
        let mut all = names(model, List::Bodies);
        bodies = all.len();
        all.extend(names(model, List::Joints).into_iter().map(|name| format!("{name} (joint)")));
        all
    };
    if let Some((index, name)) = form.choice("Expect of", "", &subject, subjects) {
        let before = builder.measures().as_ptr();
        let name = name.strip_suffix(" (joint)").filter(|_| index >= bodies).unwrap_or(&name);
        builder.subject = Some((if index < bodies { List::Bodies } else { List::Joints }, name.into()));
        builder.measure *= usize::from(before == builder.measures().as_ptr());
    }
    let (measures, is_body) = (builder.measures(), matches!(builder.subject, Some((List::Bodies, _))));
    let described = || {
        let all = measures.iter().map(|measure| format!("{}: {}", measure.word, measure.about));
        all.chain(is_body.then(|| MEETS.into())).collect()
    };
    let measure = measures.get(builder.measure);
    let chosen = form.choice("That", "", measure.map_or(MEETS, |it| it.word), described);
    builder.measure = chosen.map_or(builder.measure, |(index, _)| index);
    if let Some(measure) = measure {
        let ui = &mut form.row("Is", measure.unit.symbol(model.metre() != 1.0), "", "");
        let width = ui.available_width() / 2.0 - 2.0;
        let chosen = menu(ui, width, COMPARISONS[builder.comparison], || COMPARISONS.into());
        builder.comparison = chosen.map_or(builder.comparison, |(index, _)| index);
        if let (Some(Typed::Number(bound)), _) =
            number_field(ui, &Field::new("", ""), ui.available_width(), builder.bound, false)
        {
            builder.bound = bound;
        }
        let chosen = form.choice("When", "", MOMENTS[builder.moment], || MOMENTS.into());
        builder.moment = chosen.map_or(builder.moment, |(index, _)| index);
    } else {
        let chosen = form.choice("Which", "", builder.other.as_deref().unwrap_or("Choose…"), || {
            names(model, List::Bodies)
        });
        builder.other = chosen.map(|(_, name)| name).or(builder.other.take());
    }
    let hz = model.scene.world.settings().hz;
    let seconds = entry::Decimals::PLAIN.round(model.scene.steps.map_or(5.0, |steps| steps as f64 / hz));
    let is_timed = measure.is_none() || builder.moment == 0;
    if is_timed {
        let shown = [(builder.within.unwrap_or(seconds), builder.within.is_none())];
        if let Some((_, typed)) = form.numbers(&Field::new("Within", "s").at_least(0.0), "", &shown) {
            builder.within = if let Typed::Number(within) = typed { Some(within) } else { None };
        }
    }
    let Some(line) = builder.line(model, seconds) else { return };
    let mut is_added = false;
    form.chips(|ui, _| is_added = chip(ui, &format!("Add:  {line}"), false).clicked());
    if is_added {
        form.edit("Add expectation").set(path.index(lines.len()), line.into());
        // A run that ends sooner could not meet it.
        if let Some(within) = builder.within.filter(|&within| is_timed && within > seconds) {
            form.set("Length", "steps", Value::Null);
            form.set("Length", "seconds", entry::exact(within));
        }
    }
}

//! The rows that say when an action happens.

use enginebay_scene::edit::{List, verbatim_text};
use enginebay_world::quantity::quoted;
use enginebay_world::{Body, Key};
use serde_json::{Value, json};

use super::super::drive::KEY_TRIGGERS;
use super::super::entry::{self, keyword, which};
use super::super::model::{Model, is_static};
use super::form::{Field, Form};
use super::{action, data};

/// Each as the file and the panel call it. The last four are values of `event`.
const TRIGGERS: [(&str, &str); 11] = [
    ("at", "At a time"),
    ("key", "Key goes down"),
    ("key_held", "Key is held"),
    ("key_released", "Key goes up"),
    ("when", "Condition begins"),
    ("when_each", "Condition, for each body"),
    ("while", "Condition holds"),
    ("sensor_begin", "Sensor is entered"),
    ("sensor_end", "Sensor is left"),
    ("contact_begin", "Contact begins"),
    ("contact_end", "Contact ends"),
];
pub const CONDITIONS: [&str; 3] = ["when", "when_each", "while"];
/// The other keys that go with some trigger.
const DETAILS: [&str; 9] = ["at", "every", "until", "event", "a", "b", "min_impulse", "label", "state"];
const ANYTHING: &str = "(anything)";

pub fn show(form: &mut Form) {
    let action = form.value("");
    let (key, condition) = (which(action, &KEY_TRIGGERS), which(action, &CONDITIONS));
    let word = key.or(condition).map(str::to_owned).or(keyword(&action["event"]));
    let chosen = TRIGGERS.iter().find(|(it, _)| Some(*it) == word.as_deref()).unwrap_or(&TRIGGERS[0]);
    if let Some((index, _)) = form.choice("Trigger", "", chosen.1, || TRIGGERS.map(|it| it.1).into()) {
        let new = initial(form.model, action, TRIGGERS[index].0);
        for key in KEY_TRIGGERS.iter().chain(&CONDITIONS).chain(&DETAILS) {
            form.set("Trigger", key, new[key].clone());
        }
    }
    if let Some(key) = key {
        let shown = action[key].as_str().unwrap_or_default();
        if let Some((_, name)) = form.choice("Key", key, shown, || Key::all().map(Key::name).collect()) {
            form.set("Key", key, name.into());
        }
        form.words("Label", "label", "shown beside the key");
    } else if let Some(key) = condition {
        condition_row(form, "Condition", key, "state.trigger");
    } else if word.is_some() {
        party(form, ["Of", "Of, with data"], "a");
        party(form, ["By", "By, with data"], "b");
        if chosen.0 == "contact_begin" {
            let field =
                Field::new("Least impulse", "N s").at_least(0.0).help("A weaker blow does not count.");
            form.number(field, "min_impulse", 0.0);
        }
    } else {
        form.number(Field::new("At", "s").at_least(0.0), "at", 0.0);
        form.number(Field::new("Then every", "s").at_least(0.0).placeholder("never"), "every", 0.0);
    }
    condition_row(form, "Only if", "if", "state.if");
    form.number(
        Field::new("Cooldown", "s").at_least(0.0).help("It does not happen again for so long."),
        "cooldown",
        0.0,
    );
    form.flag("Only once", "", "once", false);
}

/// The keys of another trigger, with what can be kept of the action's own.
fn initial(model: &Model, action: &Value, trigger: &str) -> Value {
    let (world, kept) = (&model.scene.world, |keys| which(action, keys).map(|key| action[key].clone()));
    match trigger {
        "at" => json!({ "at": 1 }),
        _ if KEY_TRIGGERS.contains(&trigger) => {
            json!({ trigger: kept(&KEY_TRIGGERS).unwrap_or("x".into()), "label": action["label"] })
        }
        _ if CONDITIONS.contains(&trigger) => {
            let body = world.bodies().filter(|body| !is_static(body)).find_map(Body::name);
            let usual = body.map_or("time > 1".into(), |name| {
                format!("speed {} > {}", quoted(name), 10.0 * model.metre())
            });
            json!({ trigger: kept(&CONDITIONS).unwrap_or(usual.into()) })
        }
        event => {
            let suits = |body: &&Body| {
                body.shapes().iter().any(|it| it.sensor.is_on() == event.starts_with("sensor"))
            };
            let likely = world.bodies().filter(suits).chain(world.bodies()).find_map(Body::name);
            json!({ "event": event, "a": kept(&["a"]).unwrap_or(json!(likely)), "b": action["b"] })
        }
    }
}

/// `memory` is the key of what a saved condition remembers, which would not fit another.
fn condition_row(form: &mut Form, name: &str, key: &str, memory: &str) {
    if let Some(text) = form.text(name, key, "such as counter lives > 0", false) {
        form.set(name, key, json!((!text.is_empty()).then_some(text)));
        form.set(name, memory, Value::Null);
    }
}

fn party_bodies(party: &Value) -> &Value {
    if party.is_object() { &party["body"] } else { party }
}

/// A few words for a list.
pub fn party_name(party: &Value) -> String {
    Vec::from_iter(entry::names(party_bodies(party)).into_iter().chain(verbatim_text(&party["data"])))
        .join(", ")
}

fn party(form: &mut Form, [name, data_name]: [&str; 2], key: &str) {
    let (model, party) = (form.model, form.value(key));
    let written = |bodies: &Value, has_data: bool| match has_data {
        true => json!({ "body": bodies, "data": party["data"] }),
        false => bodies.clone(),
    };
    let (bodies, has_data) = (party_bodies(party), !party["data"].is_null());
    let shown = Some(entry::names(bodies).join(", ")).filter(|it| !it.is_empty()).unwrap_or(ANYTHING.into());
    let choices = || {
        let open = (key == "b" || has_data).then_some(ANYTHING).into_iter().chain(action::emitters(model));
        open.map(str::to_owned).chain(action::names(model, List::Bodies)).collect()
    };
    if let Some((_, chosen)) = form.choice(name, key, &shown, choices) {
        form.set("Body", key, written(&json!((chosen != ANYTHING).then_some(chosen)), has_data));
    }
    if let Some(typed) = data::json_field(form, data_name, &format!("{key}.data")) {
        form.set("Data", key, written(bodies, typed != "null"));
        if typed != "null" {
            form.assign("Data", &[key, "data"], &typed);
        }
    }
}

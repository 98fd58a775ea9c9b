//! One entry of `actions`: when it happens, and what it does.

use enginebay_scene::edit::{EntryId, List};
use enginebay_world::{Body, Key};
use serde_json::{Value, json};

use super::super::drive::KEY_TRIGGERS;
use super::super::edit::{Edit, Namer};
use super::super::entry::round_figure;
use super::super::entry::{self, keyword, which};
use super::super::model::{Model, is_static};
use super::form::{Field, Form};
use crate::window::theme::WEAK;
use crate::window::widgets::{chip, remark};

pub const HELP: &str = "Something that happens at a time, on a key, or when two bodies meet";

/// Each as the file and the panel call it. The last four are values of `event`.
const TRIGGERS: [(&str, &str); 8] = [
    ("at", "At a time"),
    ("key", "Key goes down"),
    ("key_held", "Key is held"),
    ("key_released", "Key goes up"),
    ("sensor_begin", "Sensor is entered"),
    ("sensor_end", "Sensor is left"),
    ("contact_begin", "Contact begins"),
    ("contact_end", "Contact ends"),
];
const TRIGGER_KEYS: [&str; 9] =
    ["at", "every", "until", "key", "key_held", "key_released", "event", "a", "b"];
const EFFECTS: [(&str, &str); 6] = [
    ("release", "Release joints"),
    ("motor", "Set a motor"),
    ("push", "Push bodies"),
    ("move", "Move bodies"),
    ("remove", "Remove bodies"),
    ("gravity", "Set gravity"),
];
const ANYTHING: &str = "(anything)";

/// A line for a list.
pub fn summary(action: &Value) -> String {
    let word = |key: &str| action[key].as_str().unwrap_or_default();
    let when = match (which(action, &KEY_TRIGGERS), word("event")) {
        (Some(key), _) => format!("{} {}", key.replace('_', " "), word(key)),
        (None, "") => format!("at {} s", entry::number(&action["at"])),
        (None, event) => format!("{} {}", event.replace('_', " "), word("a")),
    };
    let effect = which(action, &["release", "motor", "push", "move", "remove", "gravity", "spawn", "do"])
        .unwrap_or_default();
    let targets = entry::names(entry::at(action, targets_of(effect))).join(", ");
    enginebay_text::printable(&format!("{when}: {effect} {targets}"))
}

/// Where an effect names what it acts on.
fn targets_of(effect: &str) -> &str {
    match effect {
        "motor" => "motor.joint",
        "push" => "push.body",
        "move" => "move.body",
        _ => effect,
    }
}

/// Adds the likeliest action on some bodies or some joints, and selects it.
pub fn add(model: &Model, ids: &[EntryId]) -> Edit {
    let (mut edit, mut namer) = (Edit::new("Add action"), Namer::new(model));
    let names: Vec<_> = ids.iter().map(|&id| namer.of_entry(id, &mut edit)).collect();
    let taken = model.scene.world.keys();
    let letters = ["x", "z", "c", "v"].into_iter().chain(Key::all().map(Key::name));
    let key = letters.into_iter().find(|&key| taken.iter().all(|(it, _)| it.name() != key)).unwrap_or("x");
    let first = ids.first().and_then(|&id| model.bodies_of(id).next());
    let action = match (ids, first) {
        ([], _) => json!({ "key": key, "gravity": [0, 0] }),
        (_, None) => json!({ "key": key, "release": one_or_many(&names) }),
        (_, Some(body)) if is_static(body) && body.name().is_none_or(|name| name == names[0]) => {
            let is_sensor = body.shapes().iter().any(|shape| shape.sensor.is_on());
            json!({ "event": if is_sensor { "sensor_begin" } else { "contact_begin" }, "a": names[0], "remove": "other" })
        }
        (_, Some(body)) => {
            json!({ "key": key, "push": { "body": one_or_many(&names), "impulse": hop(model, Some(body)) } })
        }
    };
    edit.selection = Some(edit.add(model, List::Actions, vec![action]));
    edit
}

/// An impulse that sends a body up at about 5 m/s.
fn hop(model: &Model, body: Option<&Body>) -> Value {
    let mass = body.map_or(1.0, |body| f64::from(body.properties().mass));
    json!([0, entry::exact(round_figure(5.0 * mass * model.up()))])
}

fn one_or_many(names: &[impl AsRef<str>]) -> Value {
    match names {
        [one] => one.as_ref().into(),
        _ => names.iter().map(AsRef::as_ref).collect(),
    }
}

/// The names of the entries, which stand for all that they make, and then those of their parts.
pub fn names(model: &Model, of: List) -> Vec<String> {
    let world = &model.scene.world;
    let own: Vec<&str> = match of {
        List::Joints => world.joints().filter_map(|joint| joint.name()).collect(),
        _ => world.bodies().filter_map(Body::name).collect(),
    };
    let makes = |id| {
        if of == List::Joints {
            model.joints_of(id).next().is_some()
        } else {
            model.bodies_of(id).next().is_some()
        }
    };
    let ids = model.ids(List::Joints).chain(model.ids(List::Bodies)).filter(|&id| makes(id));
    let mut seen = std::collections::HashSet::new();
    ids.filter_map(|id| model.text.name(id))
        .chain(own.into_iter().map(str::to_owned))
        .filter(|name| seen.insert(name.clone()))
        .collect()
}

pub fn show(form: &mut Form, id: EntryId) {
    form.heading("When");
    trigger(form);
    form.flag("Only once", "", "once", false);
    form.heading("Do");
    let action = form.model.entry(id);
    let present = Vec::from_iter(EFFECTS.into_iter().filter(|(key, _)| !action[key].is_null()));
    if present.len() != 1 || which(action, &["spawn", "do"]).is_some() {
        return remark(
            form.ui,
            "An action that spawns, or has several effects, is edited in the file.",
            WEAK,
        );
    }
    let (effect, name) = present[0];
    let choices = Vec::from_iter(
        EFFECTS.into_iter().filter_map(|(key, name)| Some((key, name, initial(form.model, key)?))),
    );
    if let Some((index, _)) = form.choice("Effect", "", name, || choices.iter().map(|it| it.1).collect()) {
        form.set("Effect", effect, Value::Null);
        form.set("Effect", choices[index].0, choices[index].2.clone());
    }
    let (length, speed) = form.units();
    if effect != "gravity" {
        targets(
            form,
            targets_of(effect),
            if matches!(effect, "release" | "motor") { List::Joints } else { List::Bodies },
        );
    }
    match effect {
        "motor" => {
            _ = form.number(
                Field::new("Speed", "").help("Degrees a second for a hinge or a wheel."),
                "motor.speed",
                0.0,
            )
        }
        "push" => {
            let lasting = "It lasts one tick, so it suits a key that is held.";
            form.pair(Field::new("Impulse", "N s"), "push.impulse", [0.0; 2]);
            form.pair(Field::new("Force", "N").help(lasting), "push.force", [0.0; 2]);
            form.number(Field::new("Torque", "N m").help(lasting), "push.torque", 0.0);
            form.flag("Turns with the body", "", "push.local", false);
        }
        "move" => {
            form.pair(Field::new("Position", length).placeholder("as it is"), "move.position", [0.0; 2]);
            form.number(Field::new("Angle", "°").placeholder("as it is"), "move.angle", 0.0);
            form.pair(Field::new("Velocity", speed).placeholder("as it is"), "move.velocity", [0.0; 2]);
        }
        "gravity" => form.pair(Field::new("Gravity", &format!("{speed}²")), "gravity", [0.0; 2]),
        _ => {}
    }
}

/// An effect of that sort that this scene can have, if there is one.
fn initial(model: &Model, effect: &str) -> Option<Value> {
    let world = &model.scene.world;
    let body = || world.bodies().find(|body| !is_static(body) && body.name().is_some());
    Some(match effect {
        "release" => world.joints().find_map(|joint| joint.name())?.into(),
        "motor" => {
            json!({ "joint": world.joints().filter(|it| it.def().motor.enabled.is_on()).find_map(|it| it.name())?, "speed": 0 })
        }
        "push" => json!({ "body": body()?.name(), "impulse": hop(model, body()) }),
        "move" => json!({ "body": body()?.name(), "velocity": [0, 0] }),
        "remove" => body()?.name().into(),
        _ => json!([0, 0]),
    })
}

fn trigger(form: &mut Form) {
    let (model, action) = (form.model, form.value(""));
    let key = which(action, &KEY_TRIGGERS);
    let word = key.map(str::to_owned).or(keyword(&action["event"]));
    let chosen = TRIGGERS.iter().find(|(it, _)| Some(*it) == word.as_deref()).unwrap_or(&TRIGGERS[0]);
    if let Some((index, _)) = form.choice("Trigger", "", chosen.1, || TRIGGERS.map(|it| it.1).into()) {
        let new = match TRIGGERS[index].0 {
            "at" => json!({ "at": 1 }),
            new if KEY_TRIGGERS.contains(&new) => {
                json!({ new: key.map_or(json!("x"), |key| action[key].clone()) })
            }
            event => {
                let suits = |body: &&Body| {
                    body.shapes().iter().any(|it| it.sensor.is_on() == event.starts_with("sensor"))
                };
                let likely = model
                    .scene
                    .world
                    .bodies()
                    .filter(suits)
                    .chain(model.scene.world.bodies())
                    .find_map(Body::name);
                json!({ "event": event, "a": action["a"].as_str().or(likely), "b": action["b"] })
            }
        };
        TRIGGER_KEYS.into_iter().for_each(|key| form.set("Trigger", key, new[key].clone()));
        if !KEY_TRIGGERS.contains(&TRIGGERS[index].0) {
            form.set("Trigger", "label", Value::Null);
        }
    }
    let shown = |key: &str, or| action[key].as_str().unwrap_or(or);
    if let Some(key) = key {
        if let Some((_, name)) =
            form.choice("Key", key, shown(key, ""), || Key::all().map(Key::name).collect())
        {
            form.set("Key", key, name.into());
        }
        form.words("Label", "label", "shown beside the key");
    } else if word.is_some() {
        let bodies = || model.scene.world.bodies().filter_map(Body::name);
        if let Some((_, name)) = form.choice("Of", "a", shown("a", ""), || bodies().collect()) {
            form.set("Body", "a", name.into());
        }
        if let Some((index, name)) =
            form.choice("By", "b", shown("b", ANYTHING), || [ANYTHING].into_iter().chain(bodies()).collect())
        {
            form.set("Body", "b", json!((index > 0).then_some(name)));
        }
    } else {
        form.number(Field::new("At", "s").at_least(0.0), "at", 0.0);
        form.number(Field::new("Then every", "s").at_least(0.0).placeholder("never"), "every", 0.0);
    }
}

/// The names that an effect acts on. A click takes one away, and a menu adds one.
fn targets(form: &mut Form, keys: &str, of: List) {
    let (model, mut chosen) = (form.model, entry::names(form.value(keys)));
    let on_event = of == List::Bodies && !form.value("event").is_null();
    let offered =
        || on_event.then(|| "other".to_owned()).into_iter().chain(names(model, of)).collect::<Vec<_>>();
    if let Some((_, name)) = form.choice("On", keys, chosen.first().copied().unwrap_or_default(), offered) {
        let rest = chosen.iter().skip(1).copied().filter(|it| *it != name);
        form.set("Target", keys, one_or_many(&Vec::from_iter([&*name].into_iter().chain(rest))));
    }
    let others = || offered().into_iter().filter(|name| !chosen.contains(&&**name)).collect();
    if let Some((_, name)) = form.choice("And on", "", "Add another…", others) {
        form.set("Target", keys, one_or_many(&[&chosen[..], &[&*name]].concat()));
    }
    let mut dropped = None;
    form.chips(|ui, _| {
        for (index, name) in chosen.iter().enumerate().skip(1) {
            dropped = dropped.or(chip(ui, &format!("{name}  ×"), false).clicked().then_some(index));
        }
    });
    if let Some(index) = dropped {
        chosen.remove(index);
        form.set("Target", keys, one_or_many(&chosen));
    }
}

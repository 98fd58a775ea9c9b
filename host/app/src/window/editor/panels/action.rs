//! One entry of `actions`: when it happens, and what it does.

use enginebay_api::JointKind;
use enginebay_scene::edit::{EntryId, List};
use enginebay_world::quantity::PRONOUNS;
use enginebay_world::{Body, CounterName, Key};
use serde_json::{Value, json};

use super::super::drive::KEY_TRIGGERS;
use super::super::edit::{Edit, Namer};
use super::super::entry::{self, keyword, round_figure, which};
use super::super::model::{Model, is_static};
use super::form::{Field, Form};
use super::trigger;
use crate::window::theme::WEAK;
use crate::window::widgets::{chip, remark};

pub const HELP: &str = "Something that happens at a time, on a key, when two bodies meet, or on a condition";

const EFFECTS: [(&str, &str); 15] = [
    ("release", "Release joints"),
    ("motor", "Set a motor"),
    ("target", "Move a target"),
    ("belt", "Set a belt's speed"),
    ("push", "Push bodies"),
    ("move", "Move bodies"),
    ("walk", "Walk"),
    ("jump", "Jump"),
    ("drop", "Drop through"),
    ("spawn", "Spawn"),
    ("set", "Set a counter"),
    ("add", "Add to a counter"),
    ("explode", "Explode"),
    ("remove", "Remove bodies"),
    ("gravity", "Set gravity"),
];
const NO_EFFECT: &str = "(remove this effect)";
const NOWHERE: &str = "(no body)";

/// A line for a list.
pub fn summary(action: &Value) -> String {
    let word = |key: &str| action[key].as_str().unwrap_or_default();
    let when = match (which(action, &KEY_TRIGGERS), word("event")) {
        (Some(key), _) => format!("{} {}", key.replace('_', " "), word(key)),
        (None, "") => match which(action, &trigger::CONDITIONS) {
            Some(key) => format!("{} {}", key.replace('_', " "), word(key)),
            None if action["every"].is_number() => format!("every {} s", entry::number(&action["every"])),
            None => format!("at {} s", entry::number(&action["at"])),
        },
        (None, event) => format!("{} {}", event.replace('_', " "), trigger::party_name(&action["a"])),
    };
    let effect = which(action, &EFFECTS.map(|it| it.0)).unwrap_or("do");
    let targets = entry::names(entry::at(action, targets_of(effect))).join(", ");
    enginebay_text::printable(&format!("{when}: {effect} {targets}"))
}

/// Where an effect names what it acts on.
fn targets_of(effect: &str) -> &str {
    match effect {
        "motor" => "motor.joint",
        "target" => "target.joint",
        "belt" => "belt.body",
        "push" => "push.body",
        "move" => "move.body",
        "walk" => "walk.body",
        "spawn" => "spawn.emitter",
        "explode" => "explode.at",
        "set" => "set.counter",
        "add" => "add.counter",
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
        (_, None)
            if ids.iter().flat_map(|&id| model.joints_of(id)).all(|it| it.def().kind == JointKind::MOTOR) =>
        {
            let velocity = model.decimals.pair((0.0, 2.0 * model.metre() * model.up()));
            json!({ "key_held": key, "target": { "joint": one_or_many(&names), "velocity": velocity } })
        }
        (_, Some(body)) if is_belt(body) => {
            json!({ "key": key, "belt": { "body": one_or_many(&names), "speed": 0 } })
        }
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

fn is_belt(body: &Body) -> bool {
    (0..body.shapes().len()).any(|place| body.surface_effects(place).speed.is_some())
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

pub fn emitters(model: &Model) -> impl Iterator<Item = &str> {
    model.entries(List::Emitters).iter().filter_map(|emitter| emitter["name"].as_str())
}

pub fn show(form: &mut Form, id: EntryId) {
    form.heading("When");
    trigger::show(form);
    let action = form.model.entry(id);
    let present = Vec::from_iter(EFFECTS.into_iter().filter(|(key, _)| !action[key].is_null()));
    let is_absent = |(key, _): &(&str, &str)| action[key].is_null();
    let absent = EFFECTS
        .into_iter()
        .filter(is_absent)
        .filter_map(|(key, name)| Some((key, name, initial(form, key)?)));
    let absent = Vec::from_iter(absent);
    let choices = || Vec::from_iter(absent.iter().map(|it| it.1));
    let has_several = present.len() > 1 || !action["do"].is_null();
    for (effect, name) in present {
        form.heading("Do");
        let offered = || choices().into_iter().chain(has_several.then_some(NO_EFFECT)).collect();
        if let Some((index, _)) = form.choice("Effect", effect, name, offered) {
            form.set("Effect", effect, Value::Null);
            absent.get(index).into_iter().for_each(|(key, _, value)| form.set("Effect", key, value.clone()));
        }
        effect_rows(form, effect);
    }
    form.heading("Then");
    if let Some((index, _)) = form.choice("Also", "", "Add an effect…", choices) {
        form.set("Effect", absent[index].0, absent[index].2.clone());
    }
    if !action["do"].is_null() {
        remark(form.ui, "The effects in its `do` are edited in the file.", WEAK);
    }
}

fn effect_rows(form: &mut Form, effect: &str) {
    let (length, speed) = form.units();
    if !matches!(effect, "explode" | "gravity" | "spawn" | "set" | "add") {
        targets(
            form,
            targets_of(effect),
            if matches!(effect, "release" | "motor" | "target") { List::Joints } else { List::Bodies },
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
        "target" => {
            let field = |name, unit| Field::new(name, unit).placeholder("as it is");
            let lasting = "It lasts one tick, so it suits a key that is held.";
            form.pair(field("Position", length), "target.position", [0.0; 2]);
            form.number(field("Angle", "°"), "target.angle", 0.0);
            form.pair(Field::new("Velocity", speed).help(lasting), "target.velocity", [0.0; 2]);
            form.number(Field::new("Spin", "°/s").help(lasting), "target.spin", 0.0);
        }
        "belt" => _ = form.number(Field::new("Speed", speed), "belt.speed", 0.0),
        "push" => {
            let lasting = "It lasts one tick, so it suits a key that is held.";
            form.pair(Field::new("Impulse", "N s"), "push.impulse", [0.0; 2]);
            form.pair(Field::new("Force", "N").help(lasting), "push.force", [0.0; 2]);
            form.number(Field::new("Torque", "N m").help(lasting), "push.torque", 0.0);
            form.flag("Turns with the body", "", "push.local", false);
        }
        "move" => {
            place(form, "move.at");
            form.pair(Field::new("Position", length).placeholder("as it is"), "move.position", [0.0; 2]);
            form.number(Field::new("Angle", "°").placeholder("as it is"), "move.angle", 0.0);
            form.pair(Field::new("Velocity", speed).placeholder("as it is"), "move.velocity", [0.0; 2]);
            for (name, keys) in [("Only along x", "move.vx"), ("Only along y", "move.vy")] {
                if form.number(Field::new(name, speed).placeholder("as it is"), keys, 0.0) {
                    form.set(name, "move.velocity", Value::Null);
                }
            }
        }
        "spawn" => {
            let (model, shown) = (form.model, form.value("spawn.emitter").as_str().unwrap_or_default());
            if let Some((_, name)) =
                form.choice("Emitter", "spawn.emitter", shown, || emitters(model).collect())
            {
                form.set("Emitter", "spawn.emitter", name.into());
            }
            form.number(Field::new("Count", "").whole().at_least(1.0), "spawn.count", 1.0);
            place(form, "spawn.at");
        }
        "walk" => {
            let direction =
                Field::new("Direction", "").at_least(-1.0).help("From -1 to 1, where 1 is toward +x.");
            form.number(direction, "walk.direction", 1.0);
        }
        "set" | "add" => counter_rows(form, effect),
        "explode" => {
            place(form, "explode.at");
            form.pair(Field::new("Position", length), "explode.position", [0.0; 2]);
            form.number(Field::new("Radius", length).at_least(0.0), "explode.radius", 0.0);
            let help = "For a body at its middle. It falls evenly to 0 at the radius.";
            form.number(Field::new("Impulse", "N s").help(help), "explode.impulse", 0.0);
        }
        "gravity" => form.pair(Field::new("Gravity", &format!("{speed}²")), "gravity", [0.0; 2]),
        _ => {}
    }
}

/// An effect of that sort that this scene can have, if there is one.
fn initial(form: &Form, effect: &str) -> Option<Value> {
    let (model, world) = (form.model, &form.model.scene.world);
    let body = || world.bodies().find(|body| !is_static(body) && body.name().is_some());
    let character = || world.bodies().filter(|body| body.character().is_some()).find_map(Body::name);
    Some(match effect {
        "release" => world.joints().find_map(|joint| joint.name())?.into(),
        "motor" => {
            json!({ "joint": world.joints().filter(|it| it.def().motor.enabled.is_on()).find_map(|it| it.name())?, "speed": 0 })
        }
        "target" => {
            let mut motors = world.joints().filter(|joint| joint.def().kind == JointKind::MOTOR);
            json!({ "joint": motors.find_map(|joint| joint.name())?, "angle": 0 })
        }
        "belt" => {
            json!({ "body": world.bodies().filter(|body| is_belt(body)).find_map(Body::name)?, "speed": 0 })
        }
        "push" => json!({ "body": body()?.name(), "impulse": hop(model, body()) }),
        "move" => json!({ "body": body()?.name(), "velocity": [0, 0] }),
        "walk" => json!({ "body": character()?, "direction": 1 }),
        "jump" | "drop" => character()?.into(),
        "spawn" => json!({ "emitter": emitters(model).next()? }),
        "set" | "add" => {
            let named =
                world.bodies().filter(|body| body.name().is_some()).flat_map(|body| body.counters().iter());
            let name = world.counters().iter().chain(named).next()?.name;
            json!({ "counter": name.as_str(), "body": counter_owner(form, name), "value": 1 })
        }
        "explode" => {
            let mass =
                world.bodies().find(|body| !is_static(body)).map_or(1.0, |body| body.properties().mass);
            let [radius, impulse] =
                [4.0 * model.metre(), 10.0 * f64::from(mass)].map(|it| entry::exact(round_figure(it)));
            json!({ "at": pronouns(form).first(), "position": [0, 0], "radius": radius, "impulse": impulse })
        }
        "remove" => body()?.name().into(),
        _ => json!([0, 0]),
    })
}

/// The rows of `set` and `add`.
fn counter_rows(form: &mut Form, effect: &str) {
    let (world, key) = (&form.model.scene.world, |inner: &str| format!("{effect}.{inner}"));
    let shown = form.value(&key("counter")).as_str().unwrap_or_default();
    let choices = || {
        let bodies = world.spawn_models().map(|(_, body)| body).chain(world.bodies());
        let all = world.counters().iter().chain(bodies.flat_map(|body| body.counters().iter()));
        let mut seen = std::collections::HashSet::new();
        all.map(|counter| counter.name.as_str()).filter(|&name| seen.insert(name)).collect()
    };
    if let Some((_, name)) = form.choice("Counter", &key("counter"), shown, choices) {
        let owner = name.parse().ok().and_then(|name| counter_owner(form, name));
        form.set("Counter", &key("counter"), name.into());
        form.set("Counter", &key("body"), json!(owner));
    }
    if !form.value(&key("body")).is_null() {
        targets(form, &key("body"), List::Bodies);
    }
    form.number(Field::new("Value", ""), &key("value"), 0.0);
    if keyword(form.value("event")).as_deref() == Some("contact_begin") {
        let field =
            Field::new("Per impulse", "/N s").help("This times the blow's impulse adds to the value.");
        form.number(field, &key("per_impulse"), 0.0);
    }
}

/// The likeliest body for an effect on a counter. `None` if it is the scene's.
fn counter_owner(form: &Form, name: CounterName) -> Option<String> {
    let world = &form.model.scene.world;
    let mut owners = world.bodies().filter(|body| body.counters().get(name).is_some());
    let owner = pronouns(form).first().copied().or_else(|| owners.find_map(Body::name));
    owner.filter(|_| world.counters().get(name).is_none()).map(Into::into)
}

/// What the action's trigger lets its effects call bodies.
fn pronouns(form: &Form) -> &'static [&'static str] {
    match which(form.value(""), &["event", "when_each"]) {
        Some("event") => &PRONOUNS,
        Some(_) => &PRONOUNS[..1],
        None => &[],
    }
}

/// The body at which an effect happens.
fn place(form: &mut Form, keys: &str) {
    let (model, pronouns) = (form.model, pronouns(form));
    let bodies = || model.scene.world.bodies().filter_map(Body::name);
    let choices = || [NOWHERE].into_iter().chain(pronouns.iter().copied()).chain(bodies()).collect();
    if let Some((index, name)) =
        form.choice("At", keys, form.value(keys).as_str().unwrap_or(NOWHERE), choices)
    {
        form.set("Place", keys, json!((index > 0).then_some(name)));
    }
}

/// The names that an effect acts on. A click takes one away, and a menu adds one.
fn targets(form: &mut Form, keys: &str, of: List) {
    let (model, mut chosen) = (form.model, entry::names(form.value(keys)));
    let pronouns = if of == List::Bodies { pronouns(form) } else { &[] };
    let offered = || pronouns.iter().map(|&it| it.to_owned()).chain(names(model, of)).collect::<Vec<_>>();
    if let Some((_, name)) = form.choice("On", keys, chosen.first().copied().unwrap_or_default(), offered) {
        let rest = chosen.iter().skip(1).copied().filter(|it| *it != name);
        form.set("Target", keys, one_or_many(&Vec::from_iter([&*name].into_iter().chain(rest))));
    }
    let others = || offered().into_iter().filter(|name| !chosen.contains(&&**name)).collect();
    if let Some((_, name)) = form.choice("And on", keys, "Add another…", others) {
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

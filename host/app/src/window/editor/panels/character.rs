//! The rows that make the selected bodies characters, and give them keys.

use enginebay_scene::edit::{EntryId, List};
use enginebay_world::Character;
use serde_json::json;

use super::super::edit::{Edit, Namer};
use super::super::entry;
use super::super::model::Model;
use super::form::{Field, Form};
use crate::window::widgets::chip;

/// For left, right, jump and drop, with what the four are called.
const KEYS: [([&str; 4], &str); 2] =
    [(["left", "right", "up", "down"], "Play with the arrows"), (["a", "d", "w", "s"], "Play with WASD")];

pub fn show(form: &mut Form, ids: &[EntryId]) {
    let (model, (length, speed)) = (form.model, form.units());
    let is_on = ids.iter().all(|&id| !model.entry(id)["character"].is_null());
    let controls = Vec::from_iter(ids.iter().flat_map(|&id| controls(model, id)));
    if let Some(is_on) = form.switch("Character", "walks and jumps", "character", is_on) {
        form.update("Character", "character", |old| match is_on {
            true if old.is_null() => json!({}),
            _ => json!(is_on.then_some(old)),
        });
        if !is_on && !controls.is_empty() {
            form.edit("Character").remove(controls.clone());
        }
    }
    if !is_on {
        return;
    }
    let (usual, world) = (Character::default(), &model.scene.world);
    let step_height = model.bodies_of(ids[0]).next().and_then(|body| world.step_height_of(body));
    for (name, unit, key, usual) in [
        ("Speed", speed, "character.speed", usual.speed),
        ("Jump height", length, "character.jump_height", usual.jump_height),
        ("Step height", length, "character.step_height", step_height.unwrap_or_default()),
    ] {
        form.number(Field::new(name, unit).at_least(0.0), key, f64::from(usual) * model.metre());
    }
    let slope =
        Field::new("Steepest slope", "°").at_least(0.0).help("Up to 89°. It slides down any steeper.");
    form.number(slope, "character.max_slope", f64::from(usual.max_slope).to_degrees());

    let taken = world.keys();
    let free = KEYS.into_iter().filter(|(keys, _)| taken.iter().all(|(key, _)| !keys.contains(&key.name())));
    if let ([id], []) = (ids, &controls[..]) {
        form.chips(|ui, outcome| {
            for (keys, name) in free {
                if chip(ui, name, false).on_hover_text("Adds actions that walk, jump and drop.").clicked() {
                    outcome.edit = Some(give_keys(model, *id, keys));
                }
            }
        });
    }
}

/// The actions that walk this entry alone, or have it jump or drop.
fn controls(model: &Model, id: EntryId) -> impl Iterator<Item = EntryId> {
    let name = model.entry(id)["name"].as_str();
    model.ids(List::Actions).filter(move |&action| {
        let names =
            ["walk.body", "jump", "drop"].map(|keys| entry::names(entry::at(model.entry(action), keys)));
        name.is_some_and(|name| names.iter().any(|names| *names == [name]))
    })
}

fn give_keys(model: &Model, id: EntryId, [left, right, jump, drop]: [&str; 4]) -> Edit {
    let mut edit = Edit::new("Add keys");
    let name = Namer::new(model).of_entry(id, &mut edit);
    let walk = |key, direction: i32| json!({ "key_held": key, "label": "walk", "walk": { "body": name, "direction": direction } });
    let actions = vec![
        walk(left, -1),
        walk(right, 1),
        json!({ "key_held": jump, "label": "jump", "jump": name }),
        json!({ "key_held": drop, "label": "drop", "drop": name }),
    ];
    edit.add(model, List::Actions, actions);
    edit
}

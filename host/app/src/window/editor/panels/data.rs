//! The rows for `counters` and `data`, whose keys are the author's own.

use enginebay_scene::edit::{EntryId, verbatim_members, verbatim_text};
use serde_json::Value;

use super::super::entry::{exact, items};
use super::form::{Field, Form, Typed, text_field};

/// A body with more shapes than this has their data edited in the file.
const MOST_SHAPES: usize = 24;

/// A row for each counter of the form's targets, and one that adds another.
pub fn counters(form: &mut Form, example: &str) {
    form.heading("Counters");
    let members = verbatim_members(verbatim_text(form.value("counters")).unwrap_or_default());
    for (name, json) in &members {
        let written: Value = serde_json::from_str(json).unwrap_or_default();
        let value = written.as_f64().or(written["value"].as_f64()).unwrap_or(0.0);
        let name_shown = enginebay_text::printable(name);
        let field = Field::new(&name_shown, "").help("What it starts at. Empty the field to remove it.");
        match form.numbers(&field, "counters", &[(value, false)]) {
            Some((_, Typed::Number(value))) => {
                form.assign(name, &["counters", name], &exact(value).to_string())
            }
            Some((_, Typed::Nothing)) if members.len() == 1 => form.set(name, "counters", Value::Null),
            Some((_, Typed::Nothing)) => form.assign(name, &["counters", name], "null"),
            None => {}
        }
    }
    let ui = &mut form.row("New counter", "", "A named number that actions change and conditions read.", "");
    let typed = text_field(ui, ui.available_width(), "", &format!("a name, such as {example}"), false);
    if let Some(name) = typed.filter(|name| members.iter().all(|it| !it.0.eq_ignore_ascii_case(name))) {
        form.assign("Counter", &["counters", &name], "0");
    }
}

/// That of some bodies, and of the shapes of one.
pub fn of_bodies(form: &mut Form, ids: &[EntryId]) {
    form.heading("Data");
    row(form, "Of the body");
    let &[id] = ids else { return };
    let shapes = items(&form.model.entry(id)["shapes"]);
    for (index, shape) in shapes.iter().enumerate().filter(|_| shapes.len() <= MOST_SHAPES) {
        let name = format!("Of shape {index}");
        form.with_values(vec![(id.at("shapes").index(index), shape)], |form| row(form, &name));
    }
}

fn row(form: &mut Form, name: &str) {
    if let Some(typed) = json_field(form, name, "data") {
        form.assign("Data", &["data"], &typed);
    }
}

/// Returns what has been typed, which is `null` for nothing.
pub fn json_field(form: &mut Form, name: &str, keys: &str) -> Option<String> {
    let written = verbatim_text(form.value(keys)).unwrap_or_default();
    let ui = &mut form.row(name, "", "Any JSON, or a word.", keys);
    let typed = text_field(ui, ui.available_width(), written, "any JSON", false)?;
    Some(if typed.is_empty() { "null".into() } else { typed })
}

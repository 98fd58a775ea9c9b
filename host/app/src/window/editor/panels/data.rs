//! The rows for `counters` and `data`, whose keys are the author's own.

use enginebay_scene::edit::{EntryId, Path, verbatim_members, verbatim_text};
use serde_json::Value;

use super::super::edit::Edit;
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
                form.edit_each(name, |edit, path, owner| set_counter(edit, path, owner, name, value))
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

/// `owner` is the scene or a body, at `path`. A counter that is written as an object keeps its `full`.
fn set_counter(edit: &mut Edit, path: &Path, owner: &Value, name: &str, value: f64) {
    let members = verbatim_members(verbatim_text(&owner["counters"]).unwrap_or_default());
    let is_object = members.iter().any(|(key, json)| key.eq_ignore_ascii_case(name) && json.starts_with('{'));
    let counter = path.clone().key("counters").key(name);
    edit.assign(if is_object { counter.key("value") } else { counter }, &exact(value).to_string());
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

#[cfg(test)]
mod tests {
    use enginebay_scene::edit::Editor as Text;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_counter_keeps_its_full_when_its_value_is_typed() {
        let scene =
            |fuel, lives| json!({ "counters": { "fuel": { "value": fuel, "full": 8 }, "lives": lives } });
        let (mut text, mut edit) = (Text::new(scene(3, 1).to_string(), "test").unwrap(), Edit::new(""));
        for name in ["fuel", "lives"] {
            set_counter(&mut edit, &Path::scene(), &text.get(&Path::scene()).unwrap(), name, 5.0);
        }
        edit.apply(&mut text).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&text.finish()).unwrap(), scene(5, 5));
    }
}

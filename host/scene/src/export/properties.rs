//! `data` as custom properties, each of which has a name and one of six types.

use enginebay_world::Data;
use serde_json::value::RawValue;
use serde_json::{Value, from_str};

use super::json::Object;
use crate::import::warnings::Warnings;
use crate::verbatim::members;

pub fn entries(data: Option<&Data>, owner: &str, warnings: &mut Warnings) -> Vec<Object> {
    let Some(json) = data.map(Data::json) else { return Vec::new() };
    let members = if json.starts_with('{') {
        members(json)
    } else {
        warnings.add("data that is no object became one property called `data`, in", owner);
        vec![("data".into(), json)]
    };
    let entry = |(name, json): (String, &str)| {
        // Data has the characters that could drive a terminal as escapes, which must stay so.
        let entry = Object::new().with("name", text(&name));
        match (kind(json), from_str::<&RawValue>(json)) {
            (Some(kind), Ok(value)) => entry.with(kind, value),
            _ => {
                warnings.add("data that no type of custom property holds became a string of JSON, in", owner);
                entry.with("string", json)
            }
        }
    };
    members.into_iter().map(entry).collect()
}

fn text(text: &str) -> Data {
    Value::from(text).to_string().parse().expect("a string is data")
}

/// The type of property that holds this value as it is written.
fn kind(json: &str) -> Option<&'static str> {
    let is_float = |value: &Value| value.as_f64().is_some_and(|it| (it as f32).is_finite());
    let is_byte = |value: &Value| value.as_u64().is_some_and(|it| it <= u8::MAX.into());
    match from_str(json).ok()? {
        Value::Bool(_) => Some("bool"),
        Value::String(_) => Some("string"),
        // A whole number that is too large may be an id, whose digits a float would lose.
        Value::Number(_) if !json.contains(['.', 'e', 'E']) => json.parse::<i32>().ok().map(|_| "int"),
        number @ Value::Number(_) => is_float(&number).then_some("float"),
        Value::Object(it) => (it.len() == 2
            && ["x", "y"].iter().all(|&key| it.get(key).is_some_and(is_float)))
        .then_some("vec2"),
        Value::Array(it) => (it.len() == 4 && it.iter().all(is_byte)).then_some("color"),
        Value::Null => None,
    }
}

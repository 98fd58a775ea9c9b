//! The custom properties of bodies and fixtures.

use std::rc::Rc;

use super::{any_float, vector};
use crate::import::Read;
use crate::import::document::Node;
use crate::import::properties::{Properties, string};
use crate::import::warnings::Warnings;

/// The JSON of an object with a member for each, if it has any.
pub fn data(owner: &Node, warnings: &mut Warnings) -> Read<Option<Rc<str>>> {
    let mut members = Vec::new();
    for item in owner.list("customProperties")? {
        let property = item.open()?;
        // The key of its value is its type.
        let value = property.fields().iter().find(|it| !it.key().eq_ignore_ascii_case("name"));
        let json = match value.map(|value| (value, value.key().to_ascii_lowercase())) {
            Some((value, kind)) if kind == "float" && value.is_string() => {
                (any_float(value)? as f32).to_string()
            }
            Some((_, kind)) if kind == "vec2" => {
                let [x, y] = vector(&property, "vec2")?.map(|it| it as f32);
                format!(r#"{{"x":{x},"y":{y}}}"#)
            }
            Some((value, _)) => value.as_json().map_or_else(|| string(&value.text()), str::to_owned),
            None => {
                warnings.add("left out custom properties that have no value", &property.text("name"));
                continue;
            }
        };
        members.push((property.text("name").into_owned(), json));
    }
    Ok(Properties::new(members).json())
}

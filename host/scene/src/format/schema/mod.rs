//! Derives the JSON Schema of the format. Structs derive theirs, and the small values have theirs here.
//!
//! That is slow to compile, so only the tests do it. `UPDATE_SCHEMA=1` makes them rewrite the committed copies.

use std::borrow::Cow;

use enginebay_world::Key;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::rules::{AnyJson, Choice, Counter, Counters, Fill, Loops, Party};
use super::value::Vocabulary;
use super::{Facing, Hex, Keyword, List, NameOr, Named, Object, OrOff, Scene, Two, Whole};

fn derived() -> String {
    let mut settings = SchemaSettings::draft07();
    // First, while a reference can still have its description beside it.
    settings.transforms.insert(0, Box::new(RecursiveTransform(tidy)));
    let mut schema = settings.into_generator().into_root_schema_for::<Scene>();
    schema.insert("title".into(), "Engine Bay scene".into());
    // Visual Studio Code's own keywords. Other readers ignore them.
    schema.insert("allowComments".into(), true.into());
    schema.insert("allowTrailingCommas".into(), true.into());
    serde_json::to_string_pretty(&schema).expect("a schema is JSON")
}

/// Refuses unknown keys, and leaves out `null`, which editors would offer for every field.
fn tidy(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else { return };
    if let Some(Value::Array(choices)) = fields.get("anyOf")
        && let [Value::Object(only), null] = &choices[..]
        && *null == json!({ "type": "null" })
    {
        let only = only.clone();
        fields.remove("anyOf");
        fields.extend(only);
    }
    for key in ["type", "enum"] {
        if let Some(Value::Array(choices)) = fields.get_mut(key) {
            choices.retain(|choice| !choice.is_null() && choice != "null");
        }
    }
    if let Some(types) = fields.get_mut("type")
        && let Some([only]) = types.as_array().map(Vec::as_slice)
    {
        *types = only.clone();
    }
    if fields.get("format").is_some_and(|format| format == "double") {
        fields.remove("format");
    }
    if fields.contains_key("properties") {
        fields.insert("additionalProperties".into(), false.into());
    }
}

/// Gives a type a schema that stands wherever the type is used.
macro_rules! inline_schema {
    ([$($generics:tt)*] $Type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> JsonSchema for $Type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

/// The name of a key that a scene may listen to.
pub struct KeyName;

inline_schema!([T: JsonSchema] Object<T>, |generator| generator.subschema_for::<T>());

inline_schema!([T: JsonSchema] Two<T>, |generator| {
    json_schema!({ "type": "array", "items": generator.subschema_for::<T>(), "minItems": 2, "maxItems": 2 })
});

inline_schema!([T: JsonSchema, const MOST: usize] List<T, MOST>, |generator| {
    json_schema!({ "type": "array", "items": generator.subschema_for::<T>(), "maxItems": MOST })
});

inline_schema!([T: JsonSchema] Named<T>, |generator| {
    json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
});

inline_schema!([T: JsonSchema] NameOr<T>, |generator| {
    json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] })
});

inline_schema!([T: JsonSchema] OrOff<T>, |generator| {
    json_schema!({ "anyOf": [generator.subschema_for::<T>(), { "enum": [false] }] })
});

inline_schema!([const LEAST: i64, const MOST: i64] Whole<LEAST, MOST>, |_| {
    json_schema!({ "type": "integer", "minimum": LEAST, "maximum": MOST })
});

inline_schema!([T: Vocabulary] Keyword<T>, |_| words(T::WORDS.iter().map(|&(word, _)| word)));

inline_schema!([] Facing, |generator| {
    json_schema!({ "anyOf": [generator.subschema_for::<Two<f64>>(), { "type": "boolean" }] })
});

inline_schema!([] KeyName, |_| words(Key::all().map(Key::name)));

inline_schema!([] Hex, |_| {
    json_schema!({ "type": "string", "format": "color-hex", "pattern": "^#([0-9a-fA-F]{3}){1,2}$" })
});

inline_schema!([] AnyJson, |_| json_schema!({}));

inline_schema!([] Counters, |generator| {
    let value = json!({ "anyOf": [generator.subschema_for::<Counter>(), { "type": "number" }] });
    json_schema!({ "type": "object", "additionalProperties": value })
});

inline_schema!([] Party, |generator| {
    let names = json!({ "type": "array", "items": { "type": "string" } });
    json_schema!({ "anyOf": [generator.subschema_for::<Choice>(), { "type": "string" }, names] })
});

inline_schema!([] Fill, |generator| {
    json_schema!({ "anyOf": [generator.subschema_for::<Loops>(), { "type": "boolean" }] })
});

fn words(words: impl Iterator<Item = &'static str>) -> Schema {
    json_schema!({ "type": "string", "enum": words.collect::<Vec<_>>() })
}

mod tests;

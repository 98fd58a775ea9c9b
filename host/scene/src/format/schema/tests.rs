use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::derived;
use crate::{Json, read_text};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Validates by the few keywords that the schema has, and panics at any other. Unlike a library's validator, it
/// tells which of the schema's keys and words were used.
struct Validator<'s> {
    root: &'s Value,
    /// Each as `Type.key` or `Type.key=word`.
    used: BTreeSet<String>,
}

impl<'s> Validator<'s> {
    fn new(root: &'s Value) -> Self {
        Validator { root, used: BTreeSet::new() }
    }

    fn validate(&mut self, text: &str) -> Result<(), String> {
        self.check(&Json::new(text, "scene").unwrap().parse().unwrap(), self.root, "Scene")
    }

    /// `place` is the type or the key that `schema` describes.
    fn check(&mut self, value: &Value, schema: &'s Value, place: &str) -> Result<(), String> {
        let (items, fields) =
            (value.as_array().into_iter().flatten(), value.as_object().into_iter().flatten());
        for (keyword, rule) in schema.as_object().unwrap() {
            let mut rules = rule.as_array().into_iter().flatten();
            let holds = match keyword.as_str() {
                "$ref" => {
                    let name = rule.as_str().unwrap().strip_prefix("#/definitions/").unwrap();
                    self.check(value, &self.root["definitions"][name], name).map(|()| true)?
                }
                "allOf" => rules.try_for_each(|rule| self.check(value, rule, place)).map(|()| true)?,
                "anyOf" => rules.any(|rule| self.check(value, rule, place).is_ok()),
                "items" => items.clone().try_for_each(|it| self.check(it, rule, place)).map(|()| true)?,
                "properties" => {
                    for (key, field) in fields.clone().filter(|(key, _)| rule.get(key).is_some()) {
                        self.used.insert(format!("{place}.{key}"));
                        self.check(field, &rule[key], &format!("{place}.{key}"))?;
                    }
                    true
                }
                "additionalProperties" if *rule == false => {
                    fields.clone().all(|(key, _)| schema["properties"].get(key).is_some())
                }
                "additionalProperties" => {
                    fields.clone().try_for_each(|(_, it)| self.check(it, rule, place)).map(|()| true)?
                }
                "required" => rules.all(|key| value.get(key.as_str().unwrap()).is_some()),
                "type" => is_of_type(value, rule.as_str().unwrap()),
                "enum" => {
                    self.used.insert(format!("{place}={value}"));
                    rules.any(|word| word == value)
                }
                "minimum" => value.as_f64() >= rule.as_f64(),
                "maximum" => value.as_f64() <= rule.as_f64(),
                "minItems" => Some(items.clone().count() as u64) >= rule.as_u64(),
                "maxItems" => Some(items.clone().count() as u64) <= rule.as_u64(),
                "pattern" => {
                    assert_eq!(rule, "^#([0-9a-fA-F]{3}){1,2}$");
                    let digits = value.as_str().and_then(|text| text.strip_prefix('#')).unwrap_or_default();
                    matches!(digits.len(), 3 | 6) && digits.chars().all(|c| c.is_ascii_hexdigit())
                }
                "$schema"
                | "title"
                | "description"
                | "format"
                | "definitions"
                | "allowComments"
                | "allowTrailingCommas" => true,
                other => panic!("{place} has the keyword `{other}`, which is not checked here"),
            };
            if !holds {
                return Err(format!("{place}: {keyword}"));
            }
        }
        Ok(())
    }
}

fn is_of_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number" || (name == "integer" && number.as_f64().unwrap().fract() == 0.0)
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn root() -> Value {
    serde_json::from_str(&derived()).unwrap()
}

/// Each `Type.key` with its schema.
fn keys(root: &Value) -> Vec<(String, &Value)> {
    let defined = root["definitions"].as_object().unwrap().iter().map(|(name, it)| (name.as_str(), it));
    let types =
        defined.chain([("Scene", root)]).map(|(name, it)| (name, it["properties"].as_object().unwrap()));
    types.flat_map(|(name, keys)| keys.iter().map(move |(key, it)| (format!("{name}.{key}"), it))).collect()
}

#[test]
fn the_committed_copies_are_current() {
    for folder in ["docs", "host/scene/src/format/schema"] {
        let path = format!("{ROOT}/{folder}/scene.schema.json");
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(&path, derived() + "\n").unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap();
        assert!(
            committed.trim_end() == derived(),
            "run `UPDATE_SCHEMA=1 cargo test -p enginebay-scene --lib`"
        );
    }
}

#[test]
fn every_key_is_described_in_the_schema_and_in_the_manual() {
    let page = |name| std::fs::read_to_string(format!("{ROOT}/docs/{name}.md")).unwrap();
    let (root, manual) = (root(), ["scenes", "generators", "systems", "characters"].map(page).concat());
    for (name, schema) in keys(&root) {
        assert!(schema["description"].is_string(), "{name} has no comment");
        let key = name.split_once('.').unwrap().1;
        let forms = [format!("`{key}`"), format!(".{key}`"), format!("\"{key}\"")];
        assert!(forms.iter().any(|form| manual.contains(form)), "{name} is not in the manual");
    }
}

#[test]
fn every_bundled_scene_is_valid() {
    let root = root();
    for scene in enginebay_scenes::all() {
        assert_eq!(Validator::new(&root).validate(scene.text), Ok(()), "{}", scene.name);
    }
}

#[test]
fn mistakes_of_form_are_invalid() {
    let root = root();
    for (body, fault) in [
        (json!({ "radius": 1 }), "Body: additionalProperties"),
        (json!({ "kind": "fixed" }), "Body.kind: enum"),
        (json!({ "position": [1] }), "Body.position: minItems"),
        (json!({ "color": "red" }), "Body.color: pattern"),
        (json!({ "pyramid": {} }), "Pyramid: required"),
        (json!({ "grid": { "rows": 0 } }), "Grid.rows: minimum"),
        (json!({ "ragdoll": {}, "parts": { "head": { "mass": "1" } } }), "Part.mass: type"),
    ] {
        let text = json!({ "bodies": [body] }).to_string();
        assert_eq!(Validator::new(&root).validate(&text), Err(fault.into()));
        assert!(crate::Scene::parse(&text, "test").is_err(), "{text}");
    }
}

#[test]
fn the_frozen_scenes_use_every_key_and_keyword() {
    let root = root();
    let mut validator = Validator::new(&root);
    for entry in Path::new(ROOT).join("tests/frozen/scenes").read_dir().unwrap() {
        let path = entry.unwrap().path();
        // The schema knows only the usual spelling, which `typed` avoids.
        if path.extension().is_some_and(|it| it == "json") && !path.ends_with("typed.json") {
            let text = read_text(&path).unwrap();
            assert_eq!(validator.validate(&text), Ok(()), "{}", path.display());
        }
    }
    let mut unused = Vec::new();
    for (name, schema) in keys(&root) {
        // The names of the keyboard's keys and a part's kinds are the same words wherever they stand.
        let has_own_words = !name.starts_with("Action.key") && name != "Part.kind";
        let words =
            [&schema["enum"], &schema["items"]["enum"]].into_iter().filter_map(Value::as_array).flatten();
        unused.extend(words.filter(|_| has_own_words).map(|word| format!("{name}={word}")));
        unused.push(name);
    }
    unused.retain(|name| !validator.used.contains(name));
    assert!(unused.is_empty(), "add a scene to tests/frozen/scenes that uses {unused:?}");
}

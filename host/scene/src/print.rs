//! Writes a scene as JSON that people can read and edit: an entry a line, or a few, with its keys in one order.

use std::fmt::Write;

use serde_json::{Map, Value};

use crate::format::VERSION;
use crate::verbatim::verbatim_text;

/// Columns: an entry that is wider than this goes on over more lines.
const WIDTH: usize = 120;
pub const INDENT: usize = 2;

/// The order of the keys of any object. Those that are not here follow, by alphabet.
#[rustfmt::skip]
const ORDER: &[&str] = &[
    "$schema", "name", "description", "units", "pixels_per_metre", "y", "kind",
    "at", "every", "until", "key", "key_held", "key_released", "event", "a", "b", "min_impulse", "when", "when_each",
    "while", "if", "once", "cooldown", "label",
    "emitter", "joint", "counter", "value", "per_impulse", "count", "on", "follow",
    "rate", "start", "stop", "lifetime", "region",
    "position", "angle", "velocity", "vx", "vy", "spin", "asleep", "enabled",
    "circle", "box", "capsule", "polygon", "segment", "chain", "closed", "before", "after", "offset", "rotation", "round",
    "mass", "center", "size", "inertia", "density", "friction", "restitution",
    "one_way", "surface_speed", "rolling_resistance", "sensor", "group", "category", "mask",
    "linear_damping", "angular_damping", "gravity_scale", "fixed_rotation", "bullet", "can_sleep", "color", "character",
    "anchor", "anchor_a", "anchor_b", "ground_a", "ground_b", "ratio", "sum",
    "axis", "length", "reference_angle", "limits", "spring", "motor", "collide",
    "gravity", "hz", "damping", "target", "speed", "max_force", "max_torque", "sleep", "continuous", "bounce_threshold",
    "jump_height", "max_slope", "step_height", "camera", "steps", "seconds", "time", "chunks", "fluids",
];
/// These are long, and so come after all others.
const LAST: &[&str] = &[
    "counters",
    "data",
    "shapes",
    "fill",
    "body",
    "bodies",
    "joints",
    "emitters",
    "actions",
    "overrides",
    "do",
    "state",
    "live",
];

/// The number with the fewest digits that reads back as this `f32`: 0.1, and not 0.10000000149011612.
pub fn short(number: f32) -> f64 {
    number.to_string().parse().expect("a float reads its own text")
}

/// One value, for a line that is indented so far. Its further lines are indented from there.
pub fn value(value: &Value, indent: usize) -> String {
    let mut printer = Printer { text: " ".repeat(indent) };
    printer.value(value, 0);
    printer.text.split_off(indent)
}

/// A scene that is written a field at a time, so that a huge one is never held as values. A number
/// gets the fewest digits that read back as the same `f64`, so round it first: see [`short`].
pub struct Printer {
    text: String,
}

impl Printer {
    pub fn new() -> Printer {
        Printer { text: format!("{{\n  \"version\": {VERSION}") }
    }

    pub fn field(&mut self, key: &str, value: &Value) {
        self.text.push(',');
        self.new_line(INDENT);
        self.key(key);
        self.value(value, INDENT);
    }

    /// Writes nothing if there are no entries.
    pub fn list(&mut self, key: &str, entries: impl IntoIterator<Item = impl std::borrow::Borrow<Value>>) {
        let mut entries = entries.into_iter().peekable();
        if entries.peek().is_some() {
            self.text.push(',');
            self.new_line(INDENT);
            self.key(key);
            self.entries(entries, INDENT);
        }
    }

    pub fn finish(self) -> String {
        self.text + "\n}\n"
    }

    /// Writes a value on the present line, which is indented by `indent`, and on more if it needs them.
    fn value(&mut self, value: &Value, indent: usize) {
        if self.try_flat(None, value) {
            return;
        }
        match value {
            Value::Object(fields) => {
                self.flow(sorted(fields).map(|(key, value)| (Some(key), value)), ["{ ", " }"], indent)
            }
            Value::Array(items) if items.iter().any(Value::is_object) => self.entries(items, indent),
            Value::Array(items) => self.flow(items.iter().map(|item| (None, item)), ["[", "]"], indent),
            _ => _ = flat(value, &mut self.text, usize::MAX),
        }
    }

    /// A list with each entry on a line of its own.
    fn entries(&mut self, entries: impl IntoIterator<Item = impl std::borrow::Borrow<Value>>, indent: usize) {
        let mut before = '[';
        for entry in entries {
            self.text.push(std::mem::replace(&mut before, ','));
            self.new_line(indent + INDENT);
            self.value(entry.borrow(), indent + INDENT);
        }
        self.new_line(indent);
        self.text.push(']');
    }

    /// Fills each line with as many whole members as fit.
    fn flow<'v>(
        &mut self,
        members: impl Iterator<Item = (Option<&'v str>, &'v Value)>,
        [open, close]: [&str; 2],
        indent: usize,
    ) {
        self.text.push_str(open);
        let mut has_wrapped = false;
        for (index, (key, value)) in members.enumerate() {
            if index > 0 {
                self.text.push_str(", ");
            }
            if !has_wrapped && self.try_flat(key, value) {
                continue;
            }
            if index > 0 {
                self.text.pop();
                self.new_line(indent + INDENT);
            }
            key.into_iter().for_each(|key| self.key(key));
            let start = self.text.len();
            self.value(value, indent + INDENT);
            has_wrapped = self.text[start..].contains('\n');
        }
        self.text.push_str(close);
    }

    /// Writes a member if it fits on the present line.
    fn try_flat(&mut self, key: Option<&str>, value: &Value) -> bool {
        let before = self.text.len();
        let end = self.text.rfind('\n').unwrap_or(0) + WIDTH;
        key.into_iter().for_each(|key| self.key(key));
        let fits = flat(value, &mut self.text, end);
        if !fits {
            self.text.truncate(before);
        }
        fits
    }

    fn key(&mut self, key: &str) {
        write_key(key, &mut self.text);
    }

    fn new_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}

/// The fields that are not `null`, in the order in which they are written.
pub fn sorted(fields: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    let rank = |key: &str| {
        let among = |keys: &[&str]| keys.iter().position(|known| *known == key);
        among(ORDER).unwrap_or_else(|| ORDER.len() + among(LAST).map_or(0, |place| place + 1))
    };
    let given = fields.iter().filter(|(_, value)| !value.is_null());
    let mut ranked: Vec<_> = given.map(|(key, value)| (rank(key), key.as_str(), value)).collect();
    ranked.sort_unstable_by_key(|&(rank, key, _)| (rank, key));
    ranked.into_iter().map(|(_, key, value)| (key, value))
}

/// Writes a value on one line, but gives up once the text is longer than `end`. Returns whether it fitted.
fn flat(value: &Value, text: &mut String, end: usize) -> bool {
    match value {
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                if !flat(item, text, end) {
                    return false;
                }
            }
            text.push(']');
        }
        Value::Object(fields) => {
            text.push('{');
            for (index, (key, value)) in sorted(fields).enumerate() {
                text.push_str(if index == 0 { " " } else { ", " });
                write_key(key, text);
                if !flat(value, text, end) {
                    return false;
                }
            }
            text.push_str(if text.ends_with('{') { "}" } else { " }" });
        }
        Value::Number(number) if number.is_f64() => write_number(number.as_f64().unwrap_or(0.0), text),
        _ => match verbatim_text(value) {
            Some(json) => text.push_str(json),
            None => _ = write!(text, "{value}"),
        },
    }
    text.len() <= end
}

fn write_key(key: &str, text: &mut String) {
    let _ = write!(text, "{}: ", Value::from(key));
}

/// With no `.0`, and with an exponent only in place of many zeros.
fn write_number(number: f64, text: &mut String) {
    let is_plain = number == 0.0 || (1e-6..1e15).contains(&number.abs());
    let _ = if is_plain { write!(text, "{number}") } else { write!(text, "{number:e}") };
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn printed(value: &Value) -> String {
        let mut printer = Printer::new();
        for (key, value) in sorted(value.as_object().unwrap()).filter(|(key, _)| *key != "version") {
            match value {
                Value::Array(entries) if entries.iter().all(Value::is_object) => printer.list(key, entries),
                _ => printer.field(key, value),
            }
        }
        printer.finish()
    }

    #[test]
    fn a_small_entry_takes_one_line_with_its_keys_in_order() {
        let body = json!({ "friction": short(0.1), "box": [2.0, 1e-7], "name": "a \"b\"", "mass": null });
        let text =
            printed(&json!({ "bodies": [body, {}], "joints": [], "gravity": [0, -10.0], "name": "é" }));
        let expected = r#"{
  "version": 1,
  "name": "é",
  "gravity": [0, -10],
  "bodies": [
    { "name": "a \"b\"", "box": [2, 1e-7], "friction": 0.1 },
    {}
  ]
}
"#;
        assert_eq!(text, expected);
    }

    #[test]
    fn a_large_entry_wraps_and_loses_nothing() {
        let points: Vec<_> = (0..200).map(|i| [f64::from(i) + 0.5, 0.25]).collect();
        let shape = json!({ "chain": points, "friction": 0.5 });
        let whole =
            json!({ "version": 1, "bodies": [ { "name": "hill", "shapes": [shape, { "circle": 1 }] } ] });
        let text = printed(&whole);
        assert!(text.lines().all(|line| line.len() <= WIDTH + 4) && text.lines().count() < 45, "{text}");
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), whole);
    }
}

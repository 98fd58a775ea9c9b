//! Turns serde's errors into the format's own words, with advice for the habits of other languages and of word
//! processors. serde has no codes for its errors, so this file, and no other, matches their English text.

use std::fmt;

use enginebay_text::{self as text, shortened};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use crate::error::{Fault, Step};

/// An error, and the path to its field.
type Tracked = (Vec<Step>, serde_json::Error);

/// Parses a text that gave `error` again, to learn the path.
pub fn tracked<'t, T: Deserialize<'t>>(text: &'t str, error: serde_json::Error) -> Tracked {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } => Some(Step::Key(key.clone())),
        _ => None,
    };
    match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text)) {
        Ok(_) => (Vec::new(), error),
        Err(error) => (error.path().iter().map_while(step).collect(), error.into_inner()),
    }
}

pub fn fault((path, error): Tracked) -> Fault {
    Fault { path, problem: reworded(&error) }
}

/// serde's message, without its position.
fn reworded(error: &serde_json::Error) -> String {
    let full = error.to_string();
    let message = full.rsplit_once(" at line ").map_or(&*full, |(message, _)| message);
    let Some((start, expected)) = message.rsplit_once(", expected ") else {
        return if message == "number out of range" { "must be a finite number" } else { message }.into();
    };
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    let quoted = |prefix| start.strip_prefix(prefix)?.strip_suffix('`');
    if let Some(key) = quoted("unknown field `") {
        return format!("unknown key; {}", text::advice(key, &known));
    }
    if let Some(word) = quoted("unknown variant `") {
        return format!("unknown word \"{}\"; {}", shortened(word), text::advice(word, &known));
    }
    let Some(found) = start.strip_prefix("invalid type: ").or(start.strip_prefix("invalid value: ")) else {
        return message.into();
    };
    let expected = match expected {
        "f32" | "f64" => "a number",
        "u8" | "u16" | "u32" | "u64" | "usize" if start.contains("integer `") => "a whole number in range",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, written in digits alone",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        _ if expected.starts_with("struct ") => "an object",
        other => other,
    };
    let found = match found {
        "sequence" => "a list",
        "map" => "an object",
        other => other.trim_start_matches("floating point ").trim_start_matches("integer "),
    };
    format!("must be {expected}, but is {}", shortened(found))
}

/// The first mistake in the syntax of a text, and its offset.
pub fn syntax_error(text: &str) -> Option<(usize, Fault)> {
    let (path, error) = tracked::<Anything>(text, serde_json::from_str::<&RawValue>(text).err()?);
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    // After a line feed, serde's column is 0.
    let offset = (lines.map(str::len).sum::<usize>() + error.column()).saturating_sub(1);
    let offset = text.floor_char_boundary(offset);
    let message = reworded(&error);
    // Where it wants a value, serde reads on for as long as a word may be `true`, `false` or `null`.
    let is_bare = matches!(&*message, "expected value" | "expected ident" | "invalid number");
    let is_letter = |c: char| is_bare && c.is_ascii_alphabetic();
    let (before, rest) = text.split_at(text[..offset].trim_end_matches(is_letter).len());
    let word = rest.split(|c| !is_letter(c)).next().unwrap_or_default();
    let problem = if error.is_eof() {
        "the file ends too early: it is cut off, or a closing bracket or quote is missing".into()
    } else if ["nan", "inf", "infinity"].iter().any(|it| it.eq_ignore_ascii_case(word)) {
        "must be a finite number".into()
    } else {
        format!("not valid JSON: {}", advice(&message, before, rest).unwrap_or(message))
    };
    Some((before.len(), Fault { path, problem }))
}

/// What to say in place of serde's message, given the text on both sides of the mistake.
fn advice(message: &str, before: &str, rest: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let follows_digit = |text: &str| text.ends_with(is_digit);
    let advice = match message {
        _ if rest.starts_with("```") => "remove the lines of backticks around the scene",
        _ if rest.starts_with(['\'', '‘', '’', '“', '”', '„']) => {
            "keys and texts go in plain double quotes"
        }
        _ if rest.starts_with('#') => "a comment starts with `//`, and a colour goes in double quotes",
        _ if rest.starts_with(['−', '–']) => "a minus sign is the keyboard's `-`",
        _ if rest.starts_with(['x', 'X']) && before.ends_with('0') => "write the number in decimal",
        _ if rest.starts_with(is_digit) && before.strip_suffix(',').is_some_and(follows_digit) => {
            "a number has a decimal point, as in 0.5, and no commas"
        }
        "key must be a string" if rest.starts_with(char::is_alphabetic) => "a key goes in double quotes",
        "expected value" if ["True", "False", "TRUE", "FALSE"].iter().any(|it| rest.starts_with(it)) => {
            "write `true` and `false` in small letters"
        }
        "expected value" if rest.starts_with('(') => "a list goes in [ ]",
        "expected value" | "expected ident" if rest.starts_with(char::is_alphabetic) => {
            "a word or a name goes in double quotes"
        }
        "expected value" if rest.starts_with(['.', '+']) => NUMBERS,
        "invalid number" => NUMBERS,
        "invalid escape" => "a backslash in a text is written twice",
        _ if message.starts_with("control character") && rest.starts_with(['\n', '\r']) => {
            "a text is not closed by the end of this line; a double quote is missing"
        }
        _ if message.starts_with("expected `,`") && rest.starts_with(['"', '{', '[']) => {
            return Some(format!("{message}; a comma is probably missing before this"));
        }
        _ => return None,
    };
    Some(advice.into())
}

const NUMBERS: &str = "a number is written as in 0.5, -2 or 1e3";

/// Takes any JSON and keeps none of it. Unlike serde's `IgnoredAny`, it lets the path to an error be tracked.
struct Anything;

impl<'t> Deserialize<'t> for Anything {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Anything)
    }
}

macro_rules! accept {
    ($($method:ident($($Value:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $Value)?) -> Result<Anything, E> {
            Ok(Anything)
        })*
    };
}

impl<'t> Visitor<'t> for Anything {
    type Value = Anything;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Anything, A::Error> {
        while map.next_entry::<Anything, Anything>()?.is_some() {}
        Ok(Anything)
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut list: A) -> Result<Anything, A::Error> {
        while list.next_element::<Anything>()?.is_some() {}
        Ok(Anything)
    }
}

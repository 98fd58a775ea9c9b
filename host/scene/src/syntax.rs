//! Says what keeps a text from being JSON, with advice for the habits of other languages and of word processors.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::Fault;
use crate::source::{message, steps};

/// The first mistake in the syntax of a text, and its offset.
pub fn mistake(text: &str) -> Option<(usize, Fault)> {
    let plain = serde_json::from_str::<&RawValue>(text).err()?;
    let (path, error) = match serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
    {
        Ok(Anything) => (Vec::new(), plain),
        Err(error) => (steps(error.path()), error.into_inner()),
    };
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    // After a line feed, serde's column is 0.
    let offset = (lines.map(str::len).sum::<usize>() + error.column()).saturating_sub(1);
    let offset = text.floor_char_boundary(offset);
    let message = message(&error);
    // Where it wants a value, serde reads on for as long as a word may be `true`, `false` or `null`.
    let is_bare = matches!(&*message, "expected value" | "expected ident" | "invalid number");
    let is_letter = |c: char| is_bare && c.is_ascii_alphabetic();
    let (before, rest) = text.split_at(text[..offset].trim_end_matches(is_letter).len());
    let word = rest.split(|c| !is_letter(c)).next().unwrap_or_default();
    let problem = if error.is_eof() {
        "the file ends too early: a closing bracket or quote is missing".into()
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

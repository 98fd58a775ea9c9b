//! A scene's text: parses its parts, and finds the line of a fault.
//!
//! Reading keeps no positions. Only when there is something to report is the text walked again, along the
//! path of the field at fault.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use crate::error::{Built, Fault, Step};
use crate::format::Object;
use crate::wording::{printable, shortened};
use crate::{SceneError, encoding, limits, relaxed};

pub struct Source<'t> {
    origin: &'t str,
    written: &'t str,
    /// Standard JSON, with the offsets of `written`.
    plain: Cow<'t, str>,
}

impl<'t> Source<'t> {
    pub fn new(text: &'t str, origin: &'t str) -> Result<Source<'t>, SceneError> {
        if text.len() > limits::FILE_BYTES {
            return Err(SceneError::of_file(origin, &encoding::too_large()));
        }
        let written = text.trim_start_matches('\u{feff}');
        let plain = relaxed::standardise(written).map_err(|offset| SceneError {
            position: Some(position(written, offset)),
            ..SceneError::of_file(origin, "this comment is never closed with `*/`")
        })?;
        if plain.trim().is_empty() {
            return Err(SceneError::of_file(origin, r#"is empty; a scene looks like { "bodies": [ ... ] }"#));
        }
        Ok(Source { origin, written, plain })
    }

    pub fn origin(&self) -> &str {
        self.origin
    }

    /// Parses the whole text as one object.
    pub fn parse<'s, T: Deserialize<'s>>(&'s self) -> Result<T, SceneError> {
        parse(&self.plain).map_err(|fault| self.syntax_error().unwrap_or_else(|| self.report(fault)))
    }

    /// The text of a top-level field, if the whole is well formed.
    pub fn peek(&self, key: &str) -> Option<&str> {
        child(&self.plain, &Step::Key(key.into()))
    }

    /// Places a fault at its field, or at the nearest thing around it if the field is not written out.
    pub fn report(&self, fault: Fault) -> SceneError {
        let (mut place, mut owner) = (self.plain.trim_start(), None);
        for (depth, step) in fault.path.iter().enumerate() {
            let Some(inner) = child(place, step) else { break };
            place = inner;
            if let (1, Step::Index(_)) = (depth, step) {
                let name = child(place, &Step::Key("name".into()));
                owner = name.and_then(|name| serde_json::from_str::<String>(name).ok());
            }
        }
        SceneError {
            position: Some(position(self.written, place.as_ptr().addr() - self.plain.as_ptr().addr())),
            field: fault.field(),
            owner: owner.map(|name| printable(&shortened(&name))),
            ..SceneError::of_file(self.origin, &fault.problem)
        }
    }

    /// What keeps the text from being JSON at all, if anything does.
    fn syntax_error(&self) -> Option<SceneError> {
        let plain = serde_json::from_str::<&RawValue>(&self.plain).err()?;
        let walked = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&self.plain));
        let (field, error) = match walked {
            Ok(Anything) => (String::new(), plain),
            Err(error) => {
                (Fault { path: steps(error.path()), problem: String::new() }.field(), error.into_inner())
            }
        };
        let lines = self.plain.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let offset = self.plain.floor_char_boundary(offset);
        let problem = match hint(&self.plain[offset..]) {
            _ if error.is_eof() => "the file ends too early: a closing bracket or quote is missing".into(),
            Some(hint) => hint.into(),
            None => format!("not valid JSON: {}", message(&error)),
        };
        let position = Some(position(self.written, offset));
        Some(SceneError { position, field, ..SceneError::of_file(self.origin, &problem) })
    }
}

/// Parses one object. The path of a fault starts from it.
pub fn parse<'t, T: Deserialize<'t>>(text: &'t str) -> Built<T> {
    serde_json::from_str(text).map(|Object(value)| value).map_err(|error| {
        let tracked =
            serde_path_to_error::deserialize::<_, Object<T>>(&mut serde_json::Deserializer::from_str(text));
        Fault {
            path: tracked.err().map_or(Vec::new(), |error| steps(error.path())),
            problem: message(&error),
        }
    })
}

fn steps(path: &serde_path_to_error::Path) -> Vec<Step> {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } => Some(Step::Key(key.clone())),
        _ => None,
    };
    path.iter().map_while(step).collect()
}

/// serde's message, without its position and in the format's own words.
fn message(error: &serde_json::Error) -> String {
    let full = error.to_string();
    let text = full.rsplit_once(" at line ").map_or(&*full, |(text, _)| text);
    if text == "number out of range" {
        return "must be a finite number".into();
    }
    let mismatch = text.strip_prefix("invalid type: ").or(text.strip_prefix("invalid value: "));
    let Some((found, expected)) = mismatch.and_then(|text| text.rsplit_once(", expected ")) else {
        return text.into();
    };
    let expected = match expected {
        "f64" => "a number",
        "a boolean" => "true or false",
        other => other,
    };
    let found = match found {
        "sequence" => "a list",
        "map" => "an object",
        other => other.trim_start_matches("floating point ").trim_start_matches("integer "),
    };
    format!("must be {expected}, but is {}", shortened(found))
}

/// Advice for the habits of other languages, given the text from the place of a syntax error.
fn hint(rest: &str) -> Option<&'static str> {
    if rest.starts_with("NaN") || rest.starts_with("Infinity") {
        Some("must be a finite number")
    } else if rest.starts_with(['\'', '‘', '’', '“', '”', '„']) {
        Some("not valid JSON: keys and texts go in plain double quotes")
    } else if rest.starts_with("True") || rest.starts_with("False") {
        Some("not valid JSON: write `true` and `false` in small letters")
    } else if rest.starts_with('.') {
        Some("not valid JSON: a number starts with a digit, as in 0.5")
    } else {
        None
    }
}

/// The line and column of an offset, from 1, whichever way the lines end.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let lone_returns = before.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
    let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    (before.matches('\n').count() + lone_returns.count() + 1, before[line_start..].chars().count() + 1)
}

/// The text of one member of an object or a list. Of two with the same key, the later.
fn child<'t>(text: &'t str, step: &Step) -> Option<&'t str> {
    serde_json::Deserializer::from_str(text).deserialize_any(Child(step)).ok()?.map(RawValue::get)
}

struct Child<'s>(&'s Step);

impl<'t> Visitor<'t> for Child<'_> {
    type Value = Option<&'t RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            if matches!(self.0, Step::Key(wanted) if wanted.eq_ignore_ascii_case(&key)) {
                found = Some(value);
            }
        }
        Ok(found)
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let (mut found, mut index) = (None, 0);
        while let Some(value) = list.next_element()? {
            if matches!(self.0, Step::Index(wanted) if *wanted == index) {
                found = Some(value);
            }
            index += 1;
        }
        Ok(found)
    }
}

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

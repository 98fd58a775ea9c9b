//! A scene's text: parses its parts, and finds the line of a fault.
//!
//! Reading keeps no positions. Only when there is something to report is the text walked again, along the
//! path of the field at fault.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use crate::census::Census;
use crate::error::{Built, Fault, Step};
use crate::format::Object;
use crate::wording::{printable, shortened};
use crate::{SceneError, encoding, limits, relaxed, syntax};

/// More top-level fields than the format has.
const MOST_FIELDS: usize = 100;

pub struct Source<'t> {
    origin: &'t str,
    written: &'t str,
    /// Standard JSON, with the offsets of `written`.
    plain: Cow<'t, str>,
    /// Where the top-level fields are, found when one is first asked for.
    fields: OnceCell<Vec<(String, Range<usize>)>>,
}

impl<'t> Source<'t> {
    pub fn new(text: &'t str, origin: &'t str) -> Result<Source<'t>, SceneError> {
        if text.len() > limits::FILE_BYTES {
            return Err(SceneError::of_file(origin, &encoding::too_large()));
        }
        let written = text.trim_start_matches('\u{feff}');
        let mut census = Census::default();
        let plain =
            relaxed::standardise(written, |token| census.count(token)).map_err(|(offset, problem)| {
                SceneError {
                    position: Some(position(written, offset)),
                    ..SceneError::of_file(origin, &problem)
                }
            })?;
        if plain.trim_start().is_empty() {
            return Err(SceneError::of_file(origin, r#"is empty; a scene looks like { "bodies": [ ... ] }"#));
        }
        Ok(Source { origin, written, plain, fields: OnceCell::new() })
    }

    pub fn origin(&self) -> &str {
        self.origin
    }

    /// Parses the whole text as one object.
    pub fn parse<'s, T: Deserialize<'s>>(&'s self) -> Result<T, SceneError> {
        parse(&self.plain).map_err(|fault| self.syntax_error().unwrap_or_else(|| self.report(fault)))
    }

    /// The text of a top-level field, if the whole is well formed. Of two with the same key, the later.
    pub fn peek(&self, key: &str) -> Option<&str> {
        let fields = self.fields.get_or_init(|| {
            let mut fields = Vec::new();
            for_each_member(&self.plain, |key, value| {
                fields.extend(
                    key.map(|key| (key.to_owned(), self.offset(value)..self.offset(value) + value.len())),
                );
                // An unknown key is refused, so there is nothing to find after so many.
                fields.len() < MOST_FIELDS
            });
            fields
        });
        fields
            .iter()
            .rfind(|(known, _)| known.eq_ignore_ascii_case(key))
            .map(|(_, at)| &self.plain[at.clone()])
    }

    /// Places a fault at its field, or at the nearest thing around it if the field is not written out.
    pub fn report(&self, fault: Fault) -> SceneError {
        let (mut place, mut owner) = (self.plain.trim_start(), None);
        for (depth, step) in fault.path.iter().enumerate() {
            let inner = match step {
                Step::Key(key) if depth == 0 => self.peek(key),
                _ => child(place, step),
            };
            let Some(inner) = inner else { break };
            place = inner;
            if let (1, Step::Index(_)) = (depth, step) {
                let name = child(place, &Step::Key("name".into()));
                owner = name.and_then(|name| serde_json::from_str::<String>(name).ok());
            }
        }
        SceneError {
            position: Some(position(self.written, self.offset(place))),
            field: fault.field(),
            owner: owner.map(|name| printable(&shortened(&name))),
            ..SceneError::of_file(self.origin, &fault.problem)
        }
    }

    /// What keeps the text from being JSON at all, if anything does.
    fn syntax_error(&self) -> Option<SceneError> {
        let (offset, fault) = syntax::mistake(&self.plain)?;
        let position = Some(position(self.written, offset));
        Some(SceneError {
            position,
            field: fault.field(),
            ..SceneError::of_file(self.origin, &fault.problem)
        })
    }

    /// Where a part of the text starts.
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.plain.as_ptr().addr()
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

pub fn steps(path: &serde_path_to_error::Path) -> Vec<Step> {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } => Some(Step::Key(key.clone())),
        _ => None,
    };
    path.iter().map_while(step).collect()
}

/// serde's message, without its position and in the format's own words.
pub fn message(error: &serde_json::Error) -> String {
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

/// The line and column of an offset, from 1, whichever way the lines end.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let lone_returns = before.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
    let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    (before.matches('\n').count() + lone_returns.count() + 1, before[line_start..].chars().count() + 1)
}

/// The text of one member of an object or a list. Of two with the same key, the later.
fn child<'t>(text: &'t str, step: &Step) -> Option<&'t str> {
    let (mut found, mut index) = (None, 0);
    for_each_member(text, |key, value| {
        let is_wanted = match step {
            Step::Key(wanted) => key.is_some_and(|key| key.eq_ignore_ascii_case(wanted)),
            Step::Index(wanted) => key.is_none() && *wanted == index,
        };
        found = is_wanted.then_some(value).or(found);
        index += 1;
        key.is_some() || !is_wanted
    });
    found
}

/// Gives the key, if any, and the text of each member of an object or a list, for as long as `take` returns true.
fn for_each_member<'t>(text: &'t str, take: impl FnMut(Option<&str>, &'t str) -> bool) {
    // Stopping early is an error to serde, and so is a text that has no members.
    let _ = serde_json::Deserializer::from_str(text).deserialize_any(Members(take));
}

struct Members<F>(F);

impl<'t, F: FnMut(Option<&str>, &'t str) -> bool> Visitor<'t> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<(), A::Error> {
        while map.next_entry::<String, &RawValue>()?.is_some_and(|(key, it)| self.0(Some(&key), it.get())) {}
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'t>>(mut self, mut list: A) -> Result<(), A::Error> {
        while list.next_element::<&RawValue>()?.is_some_and(|it| self.0(None, it.get())) {}
        Ok(())
    }
}

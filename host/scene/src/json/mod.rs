//! The reader of every JSON file: scenes, recordings, baselines, and other programs' maps and exports.
//!
//! It takes comments, trailing commas and invisible characters by putting spaces in their place, so every byte keeps
//! its offset. Whatever serde_json then borrows from the standard text is also a range of the text as written.
//!
//! Parsing keeps no positions. A field is looked up by its path only when it is needed: [`Json::follow`] finds its
//! value, and [`Json::span`] gives that value's range.

pub(crate) mod lexer;
mod limits;
mod message;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;
use std::ops::{ControlFlow, Range};

use enginebay_text::{printable, shortened};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::SceneError;
use crate::error::{Built, Fault, Step};
use lexer::Token;
use limits::Counter;
pub(crate) use limits::Limits;

/// More top-level fields than any format has.
const MAX_FIELDS: usize = 100;
/// Brackets, where a format has no limit of its own. A group of a map's layers takes two.
const NESTING: usize = 100;

/// A JSON text and the name that messages call it by. Its errors give the line, the column and the field.
pub struct Json<'t> {
    origin: &'t str,
    written: &'t str,
    /// With the offsets of `written`.
    standard: Cow<'t, str>,
    /// The key and the value of each top-level field, found when one is first asked for.
    fields: OnceCell<Vec<[Range<usize>; 2]>>,
}

impl<'t> Json<'t> {
    /// Fails if the text is nested too deeply, or a comment is never closed.
    pub fn new(text: &'t str, origin: &'t str) -> Result<Json<'t>, SceneError> {
        Json::with_limits(text, origin, Limits { nesting: NESTING, totals: &[] })
    }

    pub(crate) fn with_limits(
        text: &'t str,
        origin: &'t str,
        limits: Limits,
    ) -> Result<Json<'t>, SceneError> {
        let (mut bytes, mut counter) = (Cow::Borrowed(text.as_bytes()), Counter::new(limits));
        // Inlined, the match on each token folds away.
        let scanned = lexer::scan(
            text,
            #[inline(always)]
            |at, token| {
                let problem = match token {
                    Token::Ignored(length) => {
                        bytes.to_mut()[at..at + length].fill(b' ');
                        None
                    }
                    Token::UnclosedComment => Some("this comment is never closed with `*/`".into()),
                    _ => counter.count(token),
                };
                problem.map_or(ControlFlow::Continue(()), |problem| ControlFlow::Break((at, problem)))
            },
        );
        if let ControlFlow::Break((at, problem)) = scanned {
            return Err(SceneError::at(origin, text, at, &problem));
        }
        let standard = match bytes {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(bytes) => String::from_utf8(bytes).expect("only whole characters are blanked").into(),
        };
        Ok(Json { origin, written: text, standard, fields: OnceCell::new() })
    }

    /// Parses the whole text.
    pub fn parse<'s, T: Deserialize<'s>>(&'s self) -> Result<T, SceneError> {
        parse(&self.standard).map_err(|fault| self.syntax_error().unwrap_or_else(|| self.report(fault)))
    }

    /// The text of a top-level field, in any letter case, if all before its end is well formed. Of two with the same
    /// key, the later.
    pub fn field(&self, key: &str) -> Option<&str> {
        let fields = self.fields.get_or_init(|| {
            let mut fields = Vec::new();
            members(self.root(), |key, value| {
                fields.extend(key.map(|key| [self.span(key), self.span(value)]));
                fields.len() < MAX_FIELDS
            });
            fields
        });
        let found = fields.iter().rfind(|[written, _]| is_key(&self.standard[written.clone()], key));
        found.map(|[_, value]| &self.standard[value.clone()])
    }

    /// An error at a top-level field.
    pub fn error(&self, key: &str, problem: &str) -> SceneError {
        self.report(Fault::new(key, problem))
    }

    /// An error at a field whose path is written as a [`SceneError`] has it: `[2].scene.bodies[0]`.
    pub fn error_within(&self, path: &str, problem: &str) -> SceneError {
        let steps = path.split(['.', '[']).filter(|step| !step.is_empty()).map(|step| {
            let index = step.strip_suffix(']').and_then(|digits| digits.parse().ok());
            index.map_or_else(|| Step::Key(step.into()), Step::Index)
        });
        self.report(Fault { path: steps.collect(), problem: problem.into() })
    }

    /// A value as JSON that people can read and edit, laid out as a saved scene is.
    pub fn text_of(value: &serde_json::Value) -> String {
        crate::print::value(value, 0) + "\n"
    }

    pub(crate) fn origin(&self) -> &'t str {
        self.origin
    }

    /// The outermost value, as standard JSON.
    pub(crate) fn root(&self) -> &str {
        self.standard.trim()
    }

    /// A range of the text, as standard JSON.
    pub(crate) fn slice(&self, span: Range<usize>) -> &str {
        &self.standard[span]
    }

    /// Where a slice of [`Json::root`] lies in the text as it was written.
    pub(crate) fn span(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.standard.as_ptr().addr();
        start..start + slice.len()
    }

    /// The value at each step of a path, for as far as the text has one.
    pub(crate) fn follow<'s>(&'s self, path: &[Step]) -> impl Iterator<Item = &'s str> {
        path.iter().enumerate().scan(self.root(), |value, (depth, step)| {
            *value = match step {
                Step::Key(key) if depth == 0 => self.field(key),
                _ => member(value, step),
            }?;
            Some(*value)
        })
    }

    /// Places a fault at its field, or at the nearest thing around it if the field is not written out.
    pub(crate) fn report(&self, fault: Fault) -> SceneError {
        let values: Vec<_> = self.follow(&fault.path).collect();
        let entry = values.get(1).filter(|_| matches!(fault.path[1], Step::Index(_)));
        let name = entry.and_then(|entry| string(member(entry, &Step::Key("name".into()))?));
        let offset = self.span(values.last().unwrap_or(&self.root())).start;
        SceneError { owner: name.map(|name| printable(&shortened(&name))), ..self.place(offset, &fault) }
    }

    /// What keeps the text from being JSON at all, if anything does.
    pub(crate) fn syntax_error(&self) -> Option<SceneError> {
        message::syntax_error(&self.standard).map(|(offset, fault)| self.place(offset, &fault))
    }

    fn place(&self, offset: usize, fault: &Fault) -> SceneError {
        SceneError {
            field: fault.field(),
            ..SceneError::at(self.origin, self.written, offset, &fault.problem)
        }
    }
}

/// Parses one value of standard JSON. The path of a fault starts from it.
pub(crate) fn parse<'t, T: Deserialize<'t>>(value: &'t str) -> Built<T> {
    // Tracking the path is slow, so it waits for a second try.
    serde_json::from_str(value).map_err(|error| message::fault(message::tracked::<T>(value, error)))
}

/// What a value says, if it is a string.
pub(crate) fn string(value: &str) -> Option<Cow<'_, str>> {
    let inside = value.strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') { serde_json::from_str(value).ok().map(Cow::Owned) } else { Some(inside.into()) }
}

fn is_key(written: &str, key: &str) -> bool {
    string(written).is_some_and(|written| written.eq_ignore_ascii_case(key))
}

/// One member of an object or a list. Of two with the same key, the later.
pub(crate) fn member<'t>(value: &'t str, step: &Step) -> Option<&'t str> {
    let (mut found, mut index) = (None, 0);
    members(value, |key, value| {
        let is_wanted = match step {
            Step::Key(wanted) => key.is_some_and(|key| is_key(key, wanted)),
            Step::Index(wanted) => key.is_none() && *wanted == index,
        };
        found = is_wanted.then_some(value).or(found);
        index += 1;
        key.is_some() || !is_wanted
    });
    found
}

/// Gives `take` the key, if any and with its quotes, and the text of each member of an object or a list, for as long
/// as it returns true. Returns whether that was all of a well-formed value.
pub(crate) fn members<'t>(value: &'t str, take: impl FnMut(Option<&'t str>, &'t str) -> bool) -> bool {
    let mut reader = serde_json::Deserializer::from_str(value);
    reader.deserialize_any(Members(take)).is_ok_and(|is_whole| is_whole) && reader.end().is_ok()
}

struct Members<F>(F);

impl<'t, F: FnMut(Option<&'t str>, &'t str) -> bool> Visitor<'t> for Members<F> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<bool, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            if !self.0(Some(key.get()), value.get()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn visit_seq<A: SeqAccess<'t>>(mut self, mut list: A) -> Result<bool, A::Error> {
        while let Some(value) = list.next_element::<&RawValue>()? {
            if !self.0(None, value.get()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

//! Why a call was refused.

use std::fmt;

use enginebay_world::Invalid;

use super::Result;
use crate::Incident;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A handle names something that has been removed, or that this world never had.
    Stale,
    /// A value cannot be simulated, or the call does not suit what it was given.
    Invalid,
    /// Nothing has that name.
    NotFound,
    /// An engine could not be loaded, lacks something, or has failed.
    Engine,
    /// A file could not be read, or has a mistake.
    File,
}

/// Why a call was refused. It prints as a sentence that names the cause.
///
/// ```
/// use enginebay_physics::{Body, ErrorKind, Shape, World};
///
/// let error = World::new().add_body(Body::dynamic(Shape::circle(0.0))).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.to_string(), "cannot add the body: `circle` must have a size above zero");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into().into() }
    }

    /// What a program can act on. The text is for people, and may change.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts what was being done in front of the cause.
    pub(super) fn within(self, context: impl fmt::Display) -> Error {
        Error::new(self.kind, format!("{context}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The same sentence, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Error {
        Error::new(ErrorKind::Invalid, invalid.to_string())
    }
}

#[doc(hidden)]
impl From<Incident> for Error {
    fn from(incident: Incident) -> Error {
        Error::new(ErrorKind::Engine, without_options(&incident.to_string()))
    }
}

/// A failure's first line is its cause and then advice. A game has no use for advice about the program's options.
pub(super) fn without_options(message: &str) -> String {
    let (line, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
    let mut kept = String::new();
    for sentence in line.split_inclusive(". ") {
        if kept.is_empty() || !sentence.contains(" --") {
            kept += sentence;
        } else if sentence.ends_with(':') {
            // It introduces the lines below.
            kept.extend(sentence.split_inclusive(", ").filter(|clause| !clause.contains(" --")));
        }
    }
    kept.trim_end().to_owned() + rest
}

pub(super) fn require(holds: bool, field: &'static str, problem: &str) -> Result {
    if holds { Ok(()) } else { Err(Invalid::new(field, problem).into()) }
}

pub(super) fn finite(field: &'static str, numbers: impl IntoIterator<Item = f32>) -> Result {
    match numbers.into_iter().find(|number| !number.is_finite()) {
        Some(number) => Err(Invalid::new(field, format!("must be finite, and has {number}")).into()),
        None => Ok(()),
    }
}

//! Why a scene is refused, and where.

use std::fmt::{self, Write};

use enginebay_api::files::line_and_column;
use enginebay_text::{printable, shortened};
use enginebay_world::Invalid;

/// A scene that cannot be read or is not valid. Its texts hold no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The file, or the label that came with the text.
    pub origin: String,
    /// The line and column, from 1, if the fault has a place.
    pub position: Option<(usize, usize)>,
    /// The path of the field at fault, such as `bodies[2].shapes[0].density`; empty if no field is.
    pub field: String,
    /// The name of the body or joint that has that field, if it has one.
    pub owner: Option<String>,
    /// What is wrong, and what to do about it.
    pub problem: String,
}

impl SceneError {
    /// A fault of the file as a whole.
    pub fn of_file(origin: &str, problem: &str) -> SceneError {
        let (origin, problem) = (printable(origin), printable(problem));
        SceneError { origin, position: None, field: String::new(), owner: None, problem }
    }

    /// A fault at a byte offset of the file's text.
    pub(crate) fn at(origin: &str, text: &str, offset: usize, problem: &str) -> SceneError {
        SceneError { position: Some(line_and_column(text, offset)), ..SceneError::of_file(origin, problem) }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.origin)?;
        if let Some((line, column)) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        if !self.field.is_empty() {
            write!(f, ": {}", self.field)?;
        }
        if let Some(owner) = &self.owner {
            write!(f, " of \"{owner}\"")?;
        }
        write!(f, ": {}", self.problem)
    }
}

impl std::error::Error for SceneError {}

/// One step of the path to a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

/// A mistake whose field is known, but not yet its line.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub path: Vec<Step>,
    pub problem: String,
}

pub(crate) type Built<T = ()> = Result<T, Fault>;

impl Fault {
    /// `field` is keys joined by dots, or empty for the object itself.
    pub fn new(field: &str, problem: impl Into<String>) -> Fault {
        let path = field.split_terminator('.').map(|key| Step::Key(key.into())).collect();
        Fault { path, problem: problem.into() }
    }

    /// The same fault, as seen from the object whose `list` holds it at `index`.
    pub fn within(mut self, list: &str, index: usize) -> Fault {
        self.path.splice(..0, [Step::Key(list.into()), Step::Index(index)]);
        self
    }

    /// The same fault, as seen from the object that holds it under `key`.
    pub fn under(mut self, key: &str) -> Fault {
        self.path.insert(0, Step::Key(key.into()));
        self
    }

    /// The path as people write it.
    pub fn field(&self) -> String {
        let mut field = String::new();
        for step in &self.path {
            let _ = match step {
                Step::Key(key) if field.is_empty() => write!(field, "{}", shortened(key)),
                Step::Key(key) => write!(field, ".{}", shortened(key)),
                Step::Index(index) => write!(field, "[{index}]"),
            };
        }
        printable(&field)
    }
}

impl From<Invalid> for Fault {
    fn from(invalid: Invalid) -> Fault {
        Fault::new(invalid.field, invalid.problem)
    }
}

pub(crate) fn require(holds: bool, field: &str, problem: &str) -> Built {
    if holds { Ok(()) } else { Err(Fault::new(field, problem)) }
}

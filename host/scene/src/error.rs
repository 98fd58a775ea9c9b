//! Why a scene is refused, and where.

use std::fmt;

/// A scene that cannot be read or is not valid. Its texts hold no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The file, or the label that came with the text.
    pub origin: String,
    /// The line and column, from 1, if the fault has a place.
    pub position: Option<(usize, usize)>,
    /// The way to the field at fault, such as `bodies[2].shapes[0].density`; empty if no field is.
    pub field: String,
    /// What is wrong, and what to do about it.
    pub problem: String,
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.origin, self.problem)
    }
}

impl std::error::Error for SceneError {}

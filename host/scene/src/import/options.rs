//! What an importer is told, and what it gives.

use std::path::PathBuf;

use crate::store::Store;

/// What a Tiled map does not say itself.
///
/// Each list holds names, in any letter case: of layers, groups, objects, classes, or properties that are true. A
/// name that the map does not have is an error.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The map's scale. Without it, the map's `pixelsPerMetre` property decides, or else a tile is a metre wide.
    pub pixels_per_metre: Option<f64>,
    /// If there are any, these are solid, and nothing else is but moving bodies.
    pub solid: Vec<String>,
    /// These become dynamic bodies.
    pub dynamic: Vec<String>,
    /// These are left out.
    pub ignore: Vec<String>,
    /// Where the map is, and the files that it names.
    pub(crate) store: Store,
}

/// What an importer gives.
pub(crate) struct Converted {
    /// A scene.
    pub text: String,
    pub warnings: Vec<String>,
    /// Those that were read beside the first.
    pub files: Vec<PathBuf>,
}

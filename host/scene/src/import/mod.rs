//! Other programs' files, as scenes.

/// A kind of file that another program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// R.U.B.E's exported JSON.
    Rube,
    /// A Tiled map, as XML or JSON.
    Tiled,
}

/// What a Tiled map does not say itself.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The map's scale.
    pub pixels_per_metre: Option<f64>,
}

//! How much an imported file may ask for, beside the limits of any scene.

/// Groups of layers inside each other, and likewise properties.
pub const NESTING: usize = 32;
/// In one XML file. Each takes some hundred bytes to hold.
pub const XML_TAGS: usize = 4_000_000;
/// On one XML element, where the search for a duplicate is quadratic.
pub const XML_ATTRIBUTES: usize = 100;
/// In one JSON list or object, but for tile data.
pub const MEMBERS: usize = 1_000_000;
/// Empty or not, in all layers together: 128 MiB once they are decompressed.
pub const CELLS: u64 = 1 << 25;
/// In all outlines, before tiles are merged.
pub const POINTS: usize = 4_000_000;
/// Bytes of custom properties, once for each body or shape that has or inherits them.
pub const DATA_BYTES: usize = 64 << 20;
/// Tilesets and templates in files of their own.
pub const FILES: usize = 10_000;
/// The size of any number that becomes a length, an angle or a speed.
pub const MAGNITUDE: f64 = enginebay_world::MAX_MAGNITUDE as f64;
/// The size of a length in a map: [`MAGNITUDE`] at the finest scale that a scene may have.
pub const PIXELS: f64 = MAGNITUDE * 1e6;
pub const TOO_FAR: &str = "reaches beyond the limit of five million metres";

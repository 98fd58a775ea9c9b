//! Turns a [`Frame`](enginebay_world::Frame) and a [`Camera`] into pixels.
//!
//! Every shape is a convex core grown by a radius, so one signed distance gives its fill, its outline and its
//! anti-aliasing. Sixteen pixels are shaded at once, on the widest SIMD that the CPU has. Several engines
//! share a picture as [`tiles`], or as tinted [`Layer`]s.
//!
//! This crate knows no engine, no window and no file format.

#![forbid(unsafe_code)]

mod areas;
mod bodies;
mod camera;
mod canvas;
mod characters;
mod field;
mod fills;
mod flashes;
mod framing;
mod gauges;
mod grid;
mod joints;
mod layer;
mod marks;
mod outline;
mod palette;
mod raster;
mod surfaces;
mod tiling;
mod trails;

pub use camera::{Camera, Pixel};
pub use canvas::Canvas;
pub use framing::subject;
pub use grid::{grid_spacing, round_spacing};
pub use layer::{Hit, Layer, Overlays};
pub use palette::{BACKDROP_COLOR, ENGINE_COLORS};
pub use tiling::{Tile, tiles};
pub use trails::Trails;

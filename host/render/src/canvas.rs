//! The pixels. They are kept in squares of four by four, so that a small body touches few cache lines and one
//! vector holds a whole square.

use enginebay_world::Frame;
use fearless_simd::Level;

use crate::{Camera, areas, bodies, grid, joints};

/// The side of a tile, in pixels.
pub(crate) const SIDE: usize = 4;

/// Sixteen pixels, row by row, on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Tile(pub [u32; SIDE * SIDE]);

/// A picture, whose pixels are `0x00RRGGBB`. Keep it between frames: drawing then allocates no more pixels.
pub struct Canvas {
    pub(crate) level: Level,
    pub(crate) size: [usize; 2],
    /// Tiles in a row.
    pub(crate) columns: usize,
    pub(crate) tiles: Vec<Tile>,
}

impl Default for Canvas {
    fn default() -> Canvas {
        Canvas { level: Level::new(), size: [0; 2], columns: 0, tiles: Vec::new() }
    }
}

impl Canvas {
    /// Replaces the picture with the camera's view of a frame, at the camera's size.
    pub fn draw(&mut self, frame: &Frame, camera: &Camera) {
        self.size = camera.size();
        self.columns = self.size[0].div_ceil(SIDE);
        self.tiles.resize(self.columns * self.size[1].div_ceil(SIDE), Tile::default());
        if !self.tiles.is_empty() {
            grid::draw(self, camera);
            bodies::draw(self, frame, camera);
            areas::draw_fluids(self, frame, camera);
            joints::draw(self, frame, camera);
        }
    }

    /// Copies the picture to the start of `target`, whose rows begin `stride` pixels apart.
    ///
    /// # Panics
    /// If the picture does not fit.
    pub fn copy_to(&self, target: &mut [u32], stride: usize) {
        let [width, height] = self.size;
        if width == 0 {
            return;
        }
        for y in 0..height {
            let tiles = &self.tiles[y / SIDE * self.columns..][..self.columns];
            let (whole, rest) = target[y * stride..][..width].as_chunks_mut::<SIDE>();
            for (pixels, tile) in whole.iter_mut().zip(tiles) {
                *pixels = tile.0.as_chunks().0[y % SIDE];
            }
            rest.copy_from_slice(&tiles[self.columns - 1].0[y % SIDE * SIDE..][..rest.len()]);
        }
    }
}

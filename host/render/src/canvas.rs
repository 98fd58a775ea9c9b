//! The pixels. They are kept in *quads*, squares of four by four, so that a small body touches few cache lines
//! and one vector holds a whole quad.

use enginebay_world::Frame;
use fearless_simd::Level;

use crate::{Camera, Layer, Overlays, areas, bodies, gauges, grid, joints, marks, trails};

/// The side of a quad, in pixels.
pub(crate) const SIDE: usize = 4;

/// Sixteen pixels, row by row, on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Quad(pub [u32; SIDE * SIDE]);

/// A picture, whose pixels are `0x00RRGGBB`. Keep it between frames: drawing then allocates no more pixels.
pub struct Canvas {
    pub(crate) level: Level,
    /// Pixels a point. Lines and marks are measured in points.
    pub(crate) density: f64,
    pub(crate) size: [usize; 2],
    /// Quads in a row.
    pub(crate) columns: usize,
    pub(crate) quads: Vec<Quad>,
}

impl Default for Canvas {
    fn default() -> Canvas {
        Canvas { level: Level::new(), density: 1.0, size: [0; 2], columns: 0, quads: Vec::new() }
    }
}

impl Canvas {
    /// Makes lines and marks this many times as large, for a dense screen.
    pub fn set_density(&mut self, pixels_a_point: f64) {
        self.density = pixels_a_point;
    }

    /// Replaces the picture with the camera's view of a frame, at the camera's size.
    pub fn draw(&mut self, frame: &Frame, camera: &Camera) {
        self.draw_layers(&[Layer::new(frame)], camera, Overlays::default());
    }

    /// The same for several worlds over each other. The scenery and the fluids are those of the first.
    pub fn draw_layers(&mut self, layers: &[Layer], camera: &Camera, overlays: Overlays) {
        self.size = camera.size();
        self.columns = self.size[0].div_ceil(SIDE);
        self.quads.resize(self.columns * self.size[1].div_ceil(SIDE), Quad::default());
        if self.quads.is_empty() {
            return;
        }
        grid::draw(self, camera);
        for (index, layer) in layers.iter().enumerate() {
            let style = bodies::Style {
                has_scenery: index == 0,
                fades: overlays.sleep,
                under: layers.len() - 1 - index,
            };
            bodies::draw(self, layer, camera, style);
        }
        type Pass = fn(&mut Canvas, &Layer, &Camera);
        let (first, all) = (&layers[..layers.len().min(1)], layers);
        let passes: [(bool, &[Layer], Pass); _] = [
            (overlays.trails, all, trails::draw),
            (true, all, bodies::draw_selected),
            (overlays.fluids, first, areas::draw_fluids),
            (overlays.chunks, first, areas::draw_chunks),
            (overlays.cells, all, areas::draw_cells),
            (overlays.limits, all, joints::draw_limits),
            (overlays.joints, all, joints::draw),
            (true, all, crate::flashes::draw_explosions),
            (overlays.blows, all, crate::flashes::draw_blows),
            (overlays.contacts, all, marks::draw_contacts),
            (overlays.velocities, all, marks::draw_velocities),
            (true, all, gauges::draw),
            (true, all, joints::draw_pull),
        ];
        for (_, layers, pass) in passes.into_iter().filter(|&(is_on, ..)| is_on) {
            layers.iter().for_each(|layer| pass(self, layer, camera));
        }
    }

    /// Draws bodies and joints that are not in the world yet, over the picture.
    pub fn draw_preview(&mut self, frame: &Frame, camera: &Camera) {
        if !self.quads.is_empty() {
            let layer = Layer::new(frame);
            bodies::draw(self, &layer, camera, bodies::Style { has_scenery: true, fades: false, under: 0 });
            joints::draw(self, &layer, camera);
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
            let quads = &self.quads[y / SIDE * self.columns..][..self.columns];
            let (whole, rest) = target[y * stride..][..width].as_chunks_mut::<SIDE>();
            for (pixels, quad) in whole.iter_mut().zip(quads) {
                *pixels = quad.0.as_chunks().0[y % SIDE];
            }
            rest.copy_from_slice(&quads[self.columns - 1].0[y % SIDE * SIDE..][..rest.len()]);
        }
    }
}

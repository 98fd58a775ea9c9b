//! The backdrop: lines at powers of ten, of which the finest fade as they crowd together.

use crate::canvas::{Quad, SIDE};
use crate::palette::{BACKDROP, GRID, mix};
use crate::{Camera, Canvas, Pixel};

/// Pixels between the finest lines when they have faded away.
const CLOSEST: f64 = 8.0;
/// How strong the finest lines are at most, and every tenth line at least.
const FINE_STRENGTH: f64 = 0.5;

/// Metres between the finest lines of the grid.
pub fn grid_spacing(camera: &Camera) -> f64 {
    10f64.powf((CLOSEST / camera.scale()).log10().ceil())
}

pub(crate) fn draw(canvas: &mut Canvas, camera: &Camera) {
    let spacing = grid_spacing(camera);
    let growth = (spacing * camera.scale() / CLOSEST).log10();
    let color_between = |from: f64, to: f64| {
        let crosses = |spacing: f64| (from / spacing).floor() != (to / spacing).floor();
        let strength = if !crosses(spacing) {
            0.0
        } else if !crosses(10.0 * spacing) {
            FINE_STRENGTH * growth
        } else if !crosses(100.0 * spacing) {
            FINE_STRENGTH + (1.0 - FINE_STRENGTH) * growth
        } else {
            1.0
        };
        mix(BACKDROP, GRID, strength as f32)
    };
    let colors_of_quad = |axis: usize, quad: usize| -> [u32; SIDE] {
        let at = |pixel: usize| camera.unproject(Pixel::new(pixel as f64, pixel as f64))[axis];
        std::array::from_fn(|i| color_between(at(quad * SIDE + i), at(quad * SIDE + i + 1)))
    };

    let uprights = (0..canvas.columns).map(|column| colors_of_quad(0, column));
    let uprights: Vec<_> = uprights.map(|colors| Quad(std::array::from_fn(|i| colors[i % SIDE]))).collect();
    for (row, quads) in canvas.quads.chunks_exact_mut(canvas.columns).enumerate() {
        quads.copy_from_slice(&uprights);
        for (y, color) in colors_of_quad(1, row).into_iter().enumerate().filter(|&(_, c)| c != BACKDROP) {
            // Every channel grows with the strength, so the greater number is the stronger line.
            for pixel in quads.iter_mut().flat_map(|quad| &mut quad.0[y * SIDE..][..SIDE]) {
                *pixel = color.max(*pixel);
            }
        }
    }
}

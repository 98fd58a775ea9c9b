//! The backdrop: lines at a round spacing, with every tenth one stronger.

use crate::canvas::{Quad, SIDE};
use crate::palette::{BACKDROP, GRID, mix};
use crate::{Camera, Canvas, Pixel};

/// The least number of pixels between two lines.
const CLOSEST: f64 = 15.0;
/// How strong the lines between the tenths are. They never fade, so [`grid_spacing`] is always what is seen.
const FINE_STRENGTH: f32 = 0.6;

/// The distance between the grid's lines, in the camera's [grid unit](Camera::set_grid_unit).
pub fn grid_spacing(camera: &Camera) -> f64 {
    round_spacing(camera, CLOSEST)
}

/// The least of ... 0.5, 1, 5, 10, 50 ... grid units that spans that many pixels. Each divides the next.
pub fn round_spacing(camera: &Camera, pixels: f64) -> f64 {
    let least = pixels / (camera.scale() * camera.grid_unit());
    let power = 10f64.powi(least.log10().ceil() as i32);
    if 0.5 * power >= least { 0.5 * power } else { power }
}

pub(crate) fn draw(canvas: &mut Canvas, camera: &Camera) {
    let spacing = grid_spacing(camera) * camera.grid_unit();
    let color_between = |from: f64, to: f64| {
        let crosses = |spacing: f64| (from / spacing).floor() != (to / spacing).floor();
        match crosses(spacing) {
            false => BACKDROP,
            true if crosses(10.0 * spacing) => GRID,
            true => mix(BACKDROP, GRID, FINE_STRENGTH),
        }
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

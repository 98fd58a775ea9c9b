//! What is drawn as rectangles along the world's axes: fluids, chunks, and the cells of a broad phase.

use enginebay_api::Vec2;
use enginebay_world::Bounds;

use crate::canvas::SIDE;
use crate::outline::Outline;
use crate::palette::{CELL, Paint, mix, packed};
use crate::{Camera, Canvas, Layer, Pixel};

/// Pixels outside the picture at which a rectangle is cut off, so that no rim shows along the cut.
const BLEED: f64 = 4.0;
/// How strong a cell's edge is. Where cells share an edge, it is stronger.
const CELL_OPACITY: f32 = 0.4;

/// The top left and bottom right corners of as much of a rectangle as is in the picture or just outside it.
fn visible(camera: &Camera, corners: [Vec2; 2]) -> Option<[Pixel; 2]> {
    let ([a, b], [width, height]) = (corners.map(|corner| camera.to_pixel(corner)), camera.size());
    let min = Pixel::new(a.x.min(b.x).max(-BLEED), a.y.min(b.y).max(-BLEED));
    let max = Pixel::new(a.x.max(b.x).min(width as f64 + BLEED), a.y.max(b.y).min(height as f64 + BLEED));
    (min.x < max.x && min.y < max.y).then_some([min, max])
}

fn paint_rectangle(canvas: &mut Canvas, camera: &Camera, area: Bounds, paint: &Paint) {
    if let Some([min, max]) = visible(camera, [area.min, area.max]) {
        let core = &[min, Pixel::new(max.x, min.y), max, Pixel::new(min.x, max.y)];
        canvas.paint(Outline { core, radius: 0.0 }, paint);
    }
}

/// Over the bodies, so that it tints what is submerged.
pub(crate) fn draw_fluids(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    for fluid in &layer.frame.draw_list.fluids {
        if let Some(region) = fluid.region {
            paint_rectangle(canvas, camera, region, &Paint::fluid(fluid.color));
        }
    }
}

pub(crate) fn draw_chunks(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    layer.chunks.iter().for_each(|&chunk| paint_rectangle(canvas, camera, chunk, &Paint::chunk()));
}

pub(crate) fn draw_cells(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let ([width, height], color) = (canvas.size.map(|side| side as isize), layer.tint.map_or(CELL, packed));
    let mut tint = |x: isize, y: isize| {
        if (0..width).contains(&x) && (0..height).contains(&y) {
            let (x, y) = (x as usize, y as usize);
            let pixel = &mut canvas.quads[y / SIDE * canvas.columns + x / SIDE].0[y % SIDE * SIDE + x % SIDE];
            *pixel = mix(*pixel, color, CELL_OPACITY);
        }
    };
    for [min, max] in layer.cells.iter().filter_map(|cell| visible(camera, [cell.min, cell.max])) {
        let [left, top, right, bottom] = [min.x, min.y, max.x, max.y].map(|side| side.floor() as isize);
        (left..=right).for_each(|x| [top, bottom].into_iter().for_each(|y| tint(x, y)));
        (top + 1..bottom).for_each(|y| [left, right].into_iter().for_each(|x| tint(x, y)));
    }
}

//! Paints a body's fill: any number of loops, of which an odd number surround each pixel that is painted.

use enginebay_api::Vec2;
use enginebay_world::Fill;

use crate::camera::Pose;
use crate::canvas::SIDE;
use crate::{Canvas, Pixel};

/// The edges of a fill in the picture. `center` is the way from its body's origin to the centre that the pose is of.
fn edges(fill: &Fill, center: Vec2, pose: Pose) -> impl Iterator<Item = [Pixel; 2]> {
    fill.loops.iter().flat_map(move |points| {
        let mut before = pose.place(points.last().copied().unwrap_or_default() - center);
        points.iter().map(move |&point| {
            let point = pose.place(point - center);
            [std::mem::replace(&mut before, point), point]
        })
    })
}

fn crossing([from, to]: [Pixel; 2], y: f64) -> f64 {
    from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)
}

pub(crate) fn contains(fill: &Fill, center: Vec2, pose: Pose, pixel: Pixel) -> bool {
    let level = edges(fill, center, pose).filter(|[from, to]| (from.y > pixel.y) != (to.y > pixel.y));
    level.filter(|&edge| crossing(edge, pixel.y) < pixel.x).count() % 2 == 1
}

/// Its edges are not smoothed, as a chain is drawn over them.
pub(crate) fn draw(canvas: &mut Canvas, fill: &Fill, center: Vec2, pose: Pose, color: u32) {
    let [width, height] = canvas.size;
    // The first pixel whose middle lies past a coordinate. Casts saturate, which does the clipping at zero.
    let first = |coordinate: f64, size: usize| ((coordinate - 0.5).ceil() as usize).min(size);
    let mut crossings = Vec::new();
    for edge @ [from, to] in edges(fill, center, pose) {
        let rows = first(from.y.min(to.y), height)..first(from.y.max(to.y), height);
        crossings.extend(rows.map(|row| (row, first(crossing(edge, row as f64 + 0.5), width))));
    }
    crossings.sort_unstable();
    for &[(row, left), (_, right)] in crossings.as_chunks().0 {
        let (quads, line) = (&mut canvas.quads[row / SIDE * canvas.columns..], row % SIDE * SIDE);
        let mut column = left;
        while column < right {
            let count = (SIDE - column % SIDE).min(right - column);
            quads[column / SIDE].0[line + column % SIDE..][..count].fill(color);
            column += count;
        }
    }
}

//! Paints one outline: picks the quads that it may touch, and shades them by their distance from its edge.

use std::ops::Range;

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*, u32x16};

use crate::canvas::{Quad, SIDE};
use crate::field::{Disc, DistanceField, Rounded, Sharp};
use crate::outline::Outline;
use crate::palette::Paint;
use crate::{Canvas, Pixel};

/// Pixels from the picture's corner within which an `f32` is good to a thirtieth of a pixel.
const SINGLES_REACH: f64 = 5e5;
/// A shape over more quads than this is first tested a quad at a time, to find those that are wholly outside or inside it.
const FEW_QUADS: usize = 36;
/// Pixels from a quad's middle to its corner pixel's (2.13), plus the half pixel over which an edge fades.
const QUAD_REACH: f32 = 2.7;

const LANE_X: [f32; 16] = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
const LANE_Y: [f32; 16] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// A rectangle of quads.
struct Patch {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Canvas {
    pub(crate) fn paint(&mut self, outline: Outline, paint: &Paint) {
        let (min, max) = outline.corners();
        let Some(patch) = self.patch(min, max) else { return };
        let vast = [-min.x, -min.y, max.x, max.y].iter().any(|&side| side > SINGLES_REACH);
        dispatch!(self.level, simd => match outline.core {
            _ if vast => cover(simd, self, &patch, &outline, paint),
            &[center] => cover(simd, self, &patch, &disc(center, outline.radius), paint),
            [_, _, _, ..] if outline.radius == 0.0 => cover(simd, self, &patch, &Sharp::new(&outline), paint),
            _ => cover(simd, self, &patch, &Rounded::new(&outline), paint),
        });
    }

    /// A fast path for a small disc of one colour.
    #[inline]
    pub(crate) fn dot(&mut self, center: Pixel, radius: f64, color: u32) {
        let reach = Pixel::new(radius, radius);
        if let Some(patch) = self.patch(center - reach, center + reach) {
            let disc = disc(center, radius);
            dispatch!(self.level, simd => shade_all(simd, self, &patch, &disc, &Paint::plain(color, 1.0)));
        }
    }

    pub(crate) fn line(&mut self, from: Pixel, to: Pixel, width: f64, paint: &Paint) {
        self.paint(Outline { core: &[from, to], radius: 0.5 * width }, paint);
    }

    pub(crate) fn disc(&mut self, center: Pixel, radius: f64, paint: &Paint) {
        self.paint(Outline { core: &[center], radius }, paint);
    }

    /// The quads that a box touches, unless it lies outside the picture or is not a number.
    #[inline(always)]
    fn patch(&self, min: Pixel, max: Pixel) -> Option<Patch> {
        // Casts saturate, which does the clipping at zero.
        let quads = |low: f64, high: f64, size: usize| {
            low as u32 as usize / SIDE..(high as u32 as usize).min(size - 1) / SIDE + 1
        };
        let [width, height] = self.size;
        let visible = max.x > 0.0 && max.y > 0.0 && min.x < width as f64 && min.y < height as f64;
        visible.then(|| Patch { columns: quads(min.x, max.x, width), rows: quads(min.y, max.y, height) })
    }
}

#[inline(always)]
fn disc(center: Pixel, radius: f64) -> Disc {
    Disc { x: center.x as f32, y: center.y as f32, radius: radius as f32 }
}

#[inline(always)]
fn cover<S: Simd>(simd: S, canvas: &mut Canvas, patch: &Patch, field: &impl DistanceField, paint: &Paint) {
    if patch.columns.len() * patch.rows.len() <= FEW_QUADS {
        return shade_all(simd, canvas, patch, field, paint);
    }
    // One lane for each quad of a block of four by four.
    for top in patch.rows.clone().step_by(SIDE) {
        for left in patch.columns.clone().step_by(SIDE) {
            let (x, y) = middles(simd, left, top, SIDE as f32);
            let distance = field.distance(x, y);
            let mut touched = distance.simd_lt(QUAD_REACH).to_bitmask();
            let inside = distance.simd_lt(-QUAD_REACH - paint.rim_width).to_bitmask();
            while touched != 0 {
                let lane = touched.trailing_zeros() as usize;
                touched &= touched - 1;
                let (column, row) = (left + lane % SIDE, top + lane / SIDE);
                if column >= patch.columns.end || row >= patch.rows.end {
                    continue;
                }
                let quad = &mut canvas.quads[row * canvas.columns + column];
                if inside >> lane & 1 == 0 {
                    let (x, y) = middles(simd, column, row, 1.0);
                    shade(quad, field.distance(x, y), paint);
                } else if paint.opacity < 1.0 {
                    shade(quad, f32x16::splat(simd, -1.0 - paint.rim_width), paint);
                } else {
                    quad.0 = [paint.fill; SIDE * SIDE];
                }
            }
        }
    }
}

#[inline(always)]
fn shade_all<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    patch: &Patch,
    field: &impl DistanceField,
    paint: &Paint,
) {
    let (left, mut y) = middles(simd, patch.columns.start, patch.rows.start, 1.0);
    for row in patch.rows.clone() {
        let mut x = left;
        for quad in &mut canvas.quads[row * canvas.columns..][patch.columns.clone()] {
            shade(quad, field.distance(x, y), paint);
            x += SIDE as f32;
        }
        y += SIDE as f32;
    }
}

/// The middles of four by four cells of `cell` pixels, starting at a quad's corner.
#[inline(always)]
fn middles<S: Simd>(simd: S, column: usize, row: usize, cell: f32) -> (f32x16<S>, f32x16<S>) {
    let x = (f32x16::load_array(simd, LANE_X) + 0.5) * cell + (column * SIDE) as i32 as f32;
    let y = (f32x16::load_array(simd, LANE_Y) + 0.5) * cell + (row * SIDE) as i32 as f32;
    (x, y)
}

/// Blends the paint into a quad with weights out of 256, red and blue sharing one multiplication.
#[inline(always)]
fn shade<S: Simd>(quad: &mut Quad, distance: f32x16<S>, paint: &Paint) {
    let depth = -distance + 0.5;
    let (covered, filled) = (depth.max(0.0).min(1.0), (depth - paint.rim_width).max(0.0).min(1.0));
    // For a dot this is known when compiling, which halves the work.
    let rim: u32x16<S> = match paint.rim_width == 0.0 {
        true => u32x16::splat(distance.simd, 0),
        false => ((covered - filled) * 256.0).to_int::<i32x16<S>>().bitcast(),
    };
    let fill: u32x16<S> = (filled * (256.0 * paint.opacity)).to_int::<i32x16<S>>().bitcast();
    let kept = u32x16::splat(distance.simd, 256) - rim - fill;
    let old = u32x16::load_array_ref(distance.simd, &quad.0);
    let red_blue = (old & 0xff00ff) * kept + rim * (paint.rim & 0xff00ff) + fill * (paint.fill & 0xff00ff);
    let green = (old & 0xff00) * kept + rim * (paint.rim & 0xff00) + fill * (paint.fill & 0xff00);
    (((red_blue & 0xff00ff00) | (green & 0xff0000)) >> 8).store_array(&mut quad.0);
}

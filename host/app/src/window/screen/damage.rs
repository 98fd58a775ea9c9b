//! Finds the parts of the window that differ from the last frame, so that the panels' unchanged text is not drawn
//! sixty times a second. The window is cut into square cells, and a cell is damaged if any shape that touches it,
//! or touched it, has changed.

use std::ops::Range;
use std::sync::Arc;

use egui::epaint::ClippedShape;
use egui::{Rect, Shape};

/// The side of a cell, in pixels.
const CELL: usize = 16;
/// Pixels by which a smoothed edge or a rounded position may pass a shape's bounds.
const SPILL: f32 = 2.0;

#[derive(Default)]
pub struct Damage {
    /// Those of the last frame, each with the part of the window that it may have touched, in points.
    shapes: Vec<(ClippedShape, Rect)>,
    size: [usize; 2],
    /// Pixels a point.
    scale: f32,
    /// Row by row.
    cells: Vec<bool>,
    /// For each row of cells, in pixels.
    stretches: Vec<Vec<Range<usize>>>,
}

impl Damage {
    #[cfg(test)]
    pub fn all(size: [usize; 2]) -> Damage {
        let mut damage = Damage::default();
        damage.assess(Vec::new(), Rect::NOTHING, size, 1.0);
        damage
    }

    /// Takes a frame's shapes, and returns those that must be painted. `always` is a place that is damaged
    /// whatever they are.
    pub fn assess(
        &mut self,
        shapes: Vec<ClippedShape>,
        always: Rect,
        size: [usize; 2],
        scale: f32,
    ) -> Vec<ClippedShape> {
        let is_new = (size, scale) != (self.size, self.scale);
        (self.size, self.scale) = (size, scale);
        self.cells.clear();
        self.cells.resize(size[0].div_ceil(CELL) * size[1].div_ceil(CELL), is_new);
        self.mark(always);

        let mut before = std::mem::take(&mut self.shapes).into_iter();
        for shape in shapes {
            let bounds = match before.next() {
                Some((old, bounds)) if is_same(&old, &shape) => bounds,
                old => {
                    let bounds =
                        shape.shape.visual_bounding_rect().expand(SPILL / scale).intersect(shape.clip_rect);
                    old.into_iter().for_each(|(_, bounds)| self.mark(bounds));
                    self.mark(bounds);
                    bounds
                }
            };
            self.shapes.push((shape, bounds));
        }
        before.for_each(|(_, bounds)| self.mark(bounds));
        self.find_stretches();
        let is_damaged = |bounds| self.rows_of(bounds).any(|row| self.cells[row].contains(&true));
        self.shapes.iter().filter(|(_, bounds)| is_damaged(*bounds)).map(|(shape, _)| shape.clone()).collect()
    }

    /// The damaged stretches of a row of pixels, from left to right.
    #[inline]
    pub fn stretches(&self, row: usize) -> &[Range<usize>] {
        &self.stretches[row / CELL]
    }

    fn find_stretches(&mut self) {
        let [columns, rows] = self.size.map(|pixels| pixels.div_ceil(CELL));
        self.stretches.resize_with(rows, Vec::new);
        for (stretches, cells) in self.stretches.iter_mut().zip(self.cells.chunks(columns.max(1))) {
            stretches.clear();
            let mut left = 0;
            for run in cells.chunk_by(|a, b| a == b) {
                let right = left + CELL * run.len();
                stretches.extend(run[0].then_some(left..right));
                left = right;
            }
        }
    }

    fn mark(&mut self, bounds: Rect) {
        self.rows_of(bounds).for_each(|row| self.cells[row].fill(true));
    }

    /// The cells that a rectangle touches, a row at a time.
    fn rows_of(&self, bounds: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let [columns, rows] = [0, 1].map(|axis| {
            let in_cells = |points: f32| points * self.scale / CELL as f32;
            let end = (in_cells(bounds.max[axis]).ceil() as usize).min(self.size[axis].div_ceil(CELL));
            (in_cells(bounds.min[axis]) as usize).min(end)..end
        });
        let stride = self.size[0].div_ceil(CELL);
        rows.map(move |row| row * stride + columns.start..row * stride + columns.end)
    }
}

/// egui keeps a text's layout while it is in use, so the same words are the same allocation.
fn is_same(old: &ClippedShape, new: &ClippedShape) -> bool {
    match (&old.shape, &new.shape) {
        (Shape::Text(a), Shape::Text(b)) => {
            let looks = |it: &egui::epaint::TextShape| {
                (it.pos, it.underline, it.fallback_color, it.override_text_color, it.opacity_factor, it.angle)
            };
            old.clip_rect == new.clip_rect && Arc::ptr_eq(&a.galley, &b.galley) && looks(a) == looks(b)
        }
        _ => old == new,
    }
}

#[cfg(test)]
mod tests {
    use egui::{Align2, Color32, Context, FontId, RawInput, ViewportId, pos2};

    use super::super::{Picture, Triangles};
    use super::*;

    #[test]
    fn a_mended_picture_is_the_one_that_painting_everything_gives() {
        let (context, mut triangles, mut damage) =
            (Context::default(), Triangles::default(), Damage::default());
        let [mut whole, mut shown] = [(); 2].map(|()| Picture::default());
        let mut left_out = 0;
        for frame in 0..24 {
            let (size, scale) = if frame < 12 { ([203, 131], 1.0) } else { ([301, 170], 1.5) };
            let mut input = RawInput::default();
            input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
            let output = context.run_ui(input, |ui| {
                let (painter, font) = (ui.painter(), FontId::proportional(13.0));
                painter.rect_filled(
                    Rect::from_min_max(pos2(0.0, 0.0), pos2(400.0, 400.0)),
                    0.0,
                    Color32::DARK_BLUE,
                );
                painter.text(pos2(120.0, 90.0), Align2::LEFT_TOP, "still", font.clone(), Color32::WHITE);
                painter.text(
                    pos2(20.0, 20.0),
                    Align2::LEFT_TOP,
                    (997 * (frame / 2)).to_string(),
                    font,
                    Color32::WHITE,
                );
                // Discs that move over the words, and come and go.
                for disc in 0..frame % 3 {
                    painter.circle_filled(
                        pos2(7.3 * frame as f32, 25.0 + 66.0 * disc as f32),
                        9.0,
                        Color32::from_white_alpha(90),
                    );
                }
            });
            [&mut whole, &mut shown].into_iter().for_each(|picture| picture.resize(size));
            triangles.update_textures(output.textures_delta);
            let damaged = damage.assess(output.shapes.clone(), Rect::NOTHING, size, scale);
            left_out += output.shapes.len() - damaged.len();
            triangles.paint(context.tessellate(output.shapes, scale), scale, &Damage::all(size), &mut whole);
            triangles.paint(context.tessellate(damaged, scale), scale, &damage, &mut shown);
            assert!(shown.pixels == whole.pixels, "frame {frame}");
        }
        assert!(left_out > 10);
    }
}

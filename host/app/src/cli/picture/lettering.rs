//! Words on a picture, in the window's type.

use std::sync::Arc;

use egui::epaint::text::{Fonts, LayoutJob, TextOptions};
use egui::{Color32, FontDefinitions, FontId, Galley};
use enginebay_render::Tile;
use enginebay_world::Color;

use super::Picture;

pub struct Lettering {
    fonts: Fonts,
}

/// A text that has been set in lines.
pub struct Words(Galley);

impl Lettering {
    pub fn new() -> Lettering {
        Lettering { fonts: Fonts::new(TextOptions::default(), FontDefinitions::default()) }
    }

    /// `height` and `width` are in pixels. What takes more than `lines` ends in an ellipsis.
    pub fn set(&mut self, text: &str, height: f64, width: usize, lines: usize) -> Words {
        let font = FontId::proportional(height as f32);
        let mut job =
            LayoutJob::simple(enginebay_text::printable_lines(text), font, Color32::WHITE, width as f32);
        (job.wrap.max_rows, job.wrap.break_anywhere) = (lines, lines == 1);
        Words(self.fonts.layout_uncached(1.0, Arc::new(job)))
    }

    /// Draws with the top left corner at that place within a tile, and nothing outside the tile.
    pub fn draw(
        &self,
        words: &Words,
        picture: &mut Picture,
        tile: Tile,
        at: [usize; 2],
        Color(color): Color,
    ) {
        let atlas = self.fonts.texture_atlas().image();
        for row in &words.0.rows {
            for glyph in &row.glyphs {
                let (sprite, place) = (glyph.uv_rect, row.pos + glyph.pos.to_vec2() + glyph.uv_rect.offset);
                let corner = [at[0] as f32 + place.x, at[1] as f32 + place.y].map(|it| it.round() as usize);
                for (y, v) in (corner[1]..tile.size[1]).zip(sprite.min[1]..sprite.max[1]) {
                    for (x, u) in (corner[0]..tile.size[0]).zip(sprite.min[0]..sprite.max[0]) {
                        let coverage = atlas.pixels()[usize::from(v) * atlas.width() + usize::from(u)].a();
                        picture.blend([tile.corner[0] + x, tile.corner[1] + y], color, coverage);
                    }
                }
            }
        }
    }
}

impl Words {
    /// In pixels.
    pub fn size(&self) -> [usize; 2] {
        [self.0.size().x, self.0.size().y].map(|length| length.ceil() as usize)
    }
}

//! Captures as a looping GIF, in which each frame holds only the pixels that have changed.

use std::io::Write;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::palette::{Palette, TRANSPARENT};
use super::{Capture, Painter, Picture, channels};

/// How many captures of a batch its palette is made from, besides the last.
const PALETTE_CAPTURES: usize = 8;
/// Of 255, in any channel. A pixel that is shown this near to its colour is left alone: the eye misses the
/// difference, and the edges of bodies that barely move would otherwise fill the file.
const NEAR_ENOUGH: u8 = 8;

pub struct Animation<W: Write> {
    painter: Painter,
    fps: f64,
    /// Until the first captures have given the file its palette.
    writer: Option<W>,
    encoder: Option<Encoder<W>>,
    frames: u64,
    /// What a viewer shows after the last frame.
    shown: Vec<[u8; 3]>,
}

impl<W: Write> Animation<W> {
    pub fn new(writer: W, painter: Painter, fps: f64) -> Animation<W> {
        Animation { painter, fps, writer: Some(writer), encoder: None, frames: 0, shown: Vec::new() }
    }

    /// Appends a frame for each capture. They share one palette.
    pub fn add(&mut self, captures: &[&Capture], mut on_frame: impl FnMut()) -> anyhow::Result<()> {
        let Some(last) = captures.last() else { return Ok(()) };
        let samples = captures.iter().step_by(captures.len().div_ceil(PALETTE_CAPTURES)).chain([last]);
        let mut palette = Palette::of(samples.map(|capture| self.painter.paint(capture)));
        let is_first = self.encoder.is_none();
        if let Some(writer) = self.writer.take() {
            let [width, height] = self.painter.size().map(u16::try_from);
            let encoder = self.encoder.insert(Encoder::new(writer, width?, height?, palette.bytes())?);
            encoder.set_repeat(Repeat::Infinite)?;
        }
        for capture in captures {
            let picture = self.painter.paint(capture);
            let mut frame = self.changes(&picture, &mut palette);
            frame.palette = (!is_first).then(|| palette.bytes().to_vec());
            // Delays are whole hundredths of a second, and their rounding must not add up.
            let start_of = |frame: u64| (frame as f64 * 100.0 / self.fps).round();
            frame.delay = (start_of(self.frames + 1) - start_of(self.frames)) as u16;
            self.frames += 1;
            self.encoder.as_mut().expect("the first batch has made it").write_frame(&frame)?;
            on_frame();
        }
        Ok(())
    }

    /// Ends the file, and returns how many frames it has.
    pub fn finish(self) -> anyhow::Result<u64> {
        if let Some(encoder) = self.encoder {
            encoder.into_inner()?.flush()?;
        }
        Ok(self.frames)
    }

    /// The rows from the first that has changed to the last.
    fn changes(&mut self, picture: &Picture, palette: &mut Palette) -> Frame<'static> {
        let (width, is_first) = (picture.size[0], self.shown.is_empty());
        self.shown.resize(picture.pixels.len(), [0; 3]);
        let mut indices = vec![TRANSPARENT; picture.pixels.len()];
        for ((&pixel, shown), index) in picture.pixels.iter().zip(&mut self.shown).zip(&mut indices) {
            let wanted = channels(pixel);
            if !is_first && wanted == *shown {
                continue;
            }
            let nearest = palette.index(pixel);
            let color = palette.color(nearest);
            // A plain colour is always restored exactly, or bodies would leave faint tracks on the backdrop.
            let slack = if color == wanted { 0 } else { NEAR_ENOUGH };
            if is_first || (color != *shown && (0..3).any(|i| wanted[i].abs_diff(shown[i]) > slack)) {
                (*index, *shown) = (nearest, color);
            }
        }
        let has_changed = |row: &[u8]| row.iter().any(|&index| index != TRANSPARENT);
        let top = indices.chunks(width).position(has_changed).unwrap_or(0);
        let bottom = indices.chunks(width).rposition(has_changed).unwrap_or(0) + 1;
        Frame {
            dispose: DisposalMethod::Keep,
            transparent: Some(TRANSPARENT),
            top: top as u16,
            width: width as u16,
            height: (bottom - top) as u16,
            buffer: indices[top * width..bottom * width].to_vec().into(),
            ..Frame::default()
        }
    }
}

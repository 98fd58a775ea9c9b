//! Pictures of engines without a window: [`Capture`]s are taken as they run, a [`Painter`] draws them, and an
//! [`Animation`] or [`Picture::png`] encodes that.

mod animation;
mod capture;
mod framing;
mod lettering;
mod painter;
mod palette;

use std::io::Write;

pub use animation::Animation;
pub use capture::{Capture, Capturer};
pub use framing::frame_all;
pub use painter::{Layout, Painter, STRIP_HEIGHT, Style};

/// The bytes that captures may hold while they wait to be drawn.
pub const MOST_BYTES: usize = 256 << 20;

/// Rows of `0x00RRGGBB`.
pub struct Picture {
    size: [usize; 2],
    pixels: Vec<u32>,
}

impl Picture {
    pub fn png(&self) -> anyhow::Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut header = encoder.write_header()?;
        let mut rows = header.stream_writer()?;
        for row in self.pixels.chunks(self.size[0]) {
            rows.write_all(row.iter().copied().map(channels).collect::<Vec<_>>().as_flattened())?;
        }
        rows.finish()?;
        header.finish()?;
        Ok(file)
    }

    /// Lays a colour over one pixel, with an opacity out of 255.
    fn blend(&mut self, [x, y]: [usize; 2], color: [u8; 3], opacity: u8) {
        let pixel = &mut self.pixels[y * self.size[0] + x];
        let (under, opacity) = (channels(*pixel), u32::from(opacity));
        let mix = |i: usize| (u32::from(under[i]) * (255 - opacity) + u32::from(color[i]) * opacity) / 255;
        *pixel = mix(0) << 16 | mix(1) << 8 | mix(2);
    }
}

fn channels(pixel: u32) -> [u8; 3] {
    let [_, red, green, blue] = pixel.to_be_bytes();
    [red, green, blue]
}

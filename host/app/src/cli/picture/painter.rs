//! Draws a capture: the engines in tiles or over each other, under a strip with their names.

use enginebay_physics::Incident;
use enginebay_render::{BACKDROP_COLOR, Camera, Canvas, Overlays, Tile, tiles};
use enginebay_scene::Follow;
use enginebay_world::{Bounds, Color};

use super::capture::View;
use super::lettering::Lettering;
use super::{Capture, Picture};
use crate::cli::markup::engine_color;

const RULE: u32 = 0x2a303d;
const STRIP: Color = Color([0x17, 0x1b, 0x23]);
const TEXT: Color = Color([0xdd, 0xe3, 0xee]);
const WEAK: Color = Color([0x9a, 0xa5, 0xb9]);
const BAD: Color = Color([0xff, 0x80, 0x80]);
/// Of 255: how far a failed engine's last state is faded.
const FADING: u8 = 190;

// Points.
pub const STRIP_HEIGHT: f64 = 28.0;
const MARGIN: f64 = 10.0;
const NAME_HEIGHT: f64 = 16.0;
const NOTE_HEIGHT: f64 = 13.0;
/// A picture with more pixels than this has more than one to a point.
const PLAIN_AREA: f64 = 1280.0 * 720.0;
const MOST_MESSAGE_LINES: usize = 8;

/// How several engines share a picture.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Layout {
    /// Side by side
    Tiled,
    /// Over each other, each in its colour
    Overlaid,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub size: [usize; 2],
    /// Pixels a point.
    pub density: f64,
    pub layout: Layout,
    pub overlays: Overlays,
    /// Whether the names and the time are shown. A failure always is.
    pub labels: bool,
    pub y_down: bool,
    /// A body that each tile moves with.
    pub followed: Option<Follow>,
}

pub struct Painter {
    style: Style,
    view: Option<Bounds>,
    canvas: Canvas,
    lettering: Lettering,
}

impl Style {
    pub fn new(size: [usize; 2], layout: Layout, y_down: bool) -> Style {
        let (density, overlays) =
            ((size[0] as f64 * size[1] as f64 / PLAIN_AREA).sqrt().max(1.0), Overlays::default());
        Style { size, density, layout, overlays, labels: true, y_down, followed: None }
    }

    pub fn with_density(self, density: f64) -> Style {
        Style { density, ..self }
    }
}

impl Painter {
    /// Every tile takes in `view`.
    pub fn new(style: Style, view: Option<Bounds>) -> Painter {
        let mut canvas = Canvas::default();
        canvas.set_density(style.density);
        Painter { style, view, canvas, lettering: Lettering::new() }
    }

    pub fn size(&self) -> [usize; 2] {
        self.style.size
    }

    pub fn paint(&mut self, capture: &Capture) -> Picture {
        let size = self.style.size;
        let mut picture = Picture { size, pixels: vec![RULE; size[0] * size[1]] };
        let views: Vec<_> = capture.views.iter().enumerate().collect();
        let groups = views.chunks(if self.style.layout == Layout::Tiled { 1 } else { views.len() });
        for (tile, views) in tiles(groups.len(), size, self.view).into_iter().zip(groups) {
            let strip_height =
                if self.style.labels { self.pixels(STRIP_HEIGHT).min(tile.size[1] / 3) } else { 0 };
            let [strip, area] = split(tile, strip_height);
            self.draw_stage(&mut picture, area, views);
            self.draw_strip(&mut picture, strip, views, capture.time);
            self.draw_counters(&mut picture, area, views[0].1);
            self.draw_failures(&mut picture, area, views);
        }
        picture
    }

    fn draw_stage(&mut self, picture: &mut Picture, area: Tile, views: &[(usize, &View)]) {
        let Style { overlays, y_down, followed, .. } = self.style;
        // Among others, an engine that has stopped would look like one that disagrees.
        let has_stopped = views.iter().all(|(_, view)| view.failure.is_some());
        let shown = views.iter().filter(|(_, view)| has_stopped || view.failure.is_none());
        let layers =
            shown.map(
                |&(index, view)| {
                    if views.len() > 1 { view.layer().tinted(engine_color(index)) } else { view.layer() }
                },
            );
        let layers: Vec<_> = layers.collect();
        let mut camera = Camera::new(area.size[0], area.size[1], y_down);
        self.view.into_iter().for_each(|view| camera.fit(view));
        let middle = followed.and_then(|it| Some(layers[0].position_of(it.body)? + it.offset));
        if let Some(middle) = middle.or(followed.and(views[0].1.last_middle)) {
            camera.center_on(middle);
        }
        self.canvas.draw_layers(&layers, &camera, overlays);
        let (stride, [left, top]) = (picture.size[0], area.corner);
        self.canvas.copy_to(&mut picture.pixels[top * stride + left..], stride);
        if has_stopped {
            cover(picture, area, BACKDROP_COLOR, FADING);
        }
    }

    fn draw_strip(&mut self, picture: &mut Picture, strip: Tile, views: &[(usize, &View)], time: f64) {
        cover(picture, strip, STRIP, u8::MAX);
        let margin = self.pixels(MARGIN);
        let mut room = strip.size[0].saturating_sub(margin);
        // The last tile of the top row has the clock.
        if strip.corner[1] == 0 && strip.corner[0] + 2 * strip.size[0] > picture.size[0] {
            let clock =
                self.lettering.set(&format!("{time:.2} s"), NOTE_HEIGHT * self.style.density, room, 1);
            let [width, height] = clock.size();
            if 3 * width <= room {
                let at = [room - width, strip.size[1].saturating_sub(height) / 2];
                self.lettering.draw(&clock, picture, strip, at, WEAK);
                room -= width;
            }
        }
        let mut left = margin;
        for (place, &(index, view)) in views.iter().enumerate() {
            let share = (room.saturating_sub(left) / (views.len() - place)).saturating_sub(margin);
            let name = self.lettering.set(&view.engine, NAME_HEIGHT * self.style.density, share, 1);
            let [width, height] = name.size();
            let at = [left, strip.size[1].saturating_sub(height) / 2];
            self.lettering.draw(&name, picture, strip, at, engine_color(index));
            left += width + 2 * margin;
        }
    }

    fn draw_counters(&mut self, picture: &mut Picture, area: Tile, view: &View) {
        if self.style.labels && view.failure.is_none() && !view.frame.counters.is_empty() {
            let (margin, text) = (self.pixels(MARGIN), view.frame.counters.to_string());
            let room = area.size[0].saturating_sub(margin);
            let words =
                self.lettering.set(&text, NAME_HEIGHT * self.style.density, room.saturating_sub(margin), 2);
            self.lettering.draw(&words, picture, area, [room.saturating_sub(words.size()[0]), margin], TEXT);
        }
    }

    fn draw_failures(&mut self, picture: &mut Picture, area: Tile, views: &[(usize, &View)]) {
        let margin = self.pixels(MARGIN);
        let mut top = margin;
        for (_, view) in views {
            let brief = |it: &Incident| match it.step {
                0 => format!("{} could not start", it.engine),
                step => format!("{} failed at step {step}", it.engine),
            };
            let text = match (&view.failure, &view.replaced) {
                (Some(failure), _) if views.len() == 1 => failure.to_string(),
                (Some(failure), _) => brief(failure),
                (None, Some(failure)) => format!("{}. This is {}.", brief(failure), view.engine),
                (None, None) => continue,
            };
            let width = area.size[0].saturating_sub(2 * margin);
            let words =
                self.lettering.set(&text, NOTE_HEIGHT * self.style.density, width, MOST_MESSAGE_LINES);
            self.lettering.draw(&words, picture, area, [margin, top], BAD);
            top += words.size()[1];
        }
    }

    fn pixels(&self, points: f64) -> usize {
        (points * self.style.density).round() as usize
    }
}

/// The top rows of a tile, and the rest.
fn split(Tile { corner: [left, top], size: [width, height] }: Tile, rows: usize) -> [Tile; 2] {
    [
        Tile { corner: [left, top], size: [width, rows] },
        Tile { corner: [left, top + rows], size: [width, height - rows] },
    ]
}

fn cover(picture: &mut Picture, Tile { corner, size }: Tile, Color(color): Color, opacity: u8) {
    for y in corner[1]..corner[1] + size[1] {
        (corner[0]..corner[0] + size[0]).for_each(|x| picture.blend([x, y], color, opacity));
    }
}

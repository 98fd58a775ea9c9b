//! The pictures of a comparison's page.

use enginebay_api::BodyState;
use enginebay_lab::compare::Comparison;
use enginebay_lab::{Clock, Document};
use enginebay_render::Overlays;
use enginebay_scene::Follow;
use enginebay_world::{Bounds, Drawable, Frame, Serial};

use crate::cli::picture::{self, Animation, Capture, Capturer, Layout, Painter, Style, frame_all};

/// Pixels: the width of the page's column.
const WIDTH: usize = 1040;
const HALF_SIZE: [usize; 2] = [1024, 680];
/// Pixels: the least and the greatest height of the animation.
const HEIGHTS: [f32; 2] = [260.0, 640.0];
const FPS: f64 = 20.0;
/// A longer run is played faster.
const MOST_FRAMES: usize = 160;
/// A larger animation loses frames, so that the page can be sent by mail.
const MOST_BYTES: usize = 5 << 20;
/// How many times a body's own reach the close-up shows around it.
const CLOSE_UP_REACHES: f32 = 2.0;

/// The captures that are taken as a comparison runs.
pub struct PageCaptures {
    start: Frame,
    camera: Option<Bounds>,
    followed: Option<Follow>,
    y_down: bool,
    capturer: Capturer,
    captures: Vec<Capture>,
    /// At the first parting, with the body that it is about.
    parting: Option<(Capture, Serial)>,
}

/// Image files.
pub struct Pictures {
    /// A GIF of the engines side by side.
    pub animation: Vec<u8>,
    /// Simulated seconds to each second of that.
    pub speed: f64,
    /// PNGs of the engines over each other: the body at which they first part, and the last state.
    pub close_up: Option<Vec<u8>>,
    pub overlaid_end: Vec<u8>,
    /// A PNG of the last state, side by side.
    pub tiled_end: Vec<u8>,
}

impl PageCaptures {
    pub fn new(document: &Document, steps: u64, engines: usize) -> PageCaptures {
        let (scene, clock) = (document.scene(), Clock::of(document));
        let (start, seconds) = (scene.world.uncached_frame(), clock.time_at(steps));
        let bytes = 2 * engines * start.states.len() * (size_of::<BodyState>() + size_of::<Drawable>());
        let most = (picture::MOST_BYTES / bytes.max(1)).clamp(2, MOST_FRAMES);
        let gaps = ((seconds * FPS).round() as usize).clamp(1, most - 1);
        let schedule = (0..=gaps)
            .map(|gap| clock.tick_at(seconds * gap as f64 / gaps as f64).min(steps as f64))
            .collect();
        let capturer = Capturer::new(schedule, Overlays::default(), scene.follow);
        let (camera, followed, y_down) = (scene.camera, scene.follow, scene.units.y_down);
        PageCaptures { start, camera, followed, y_down, capturer, captures: Vec::new(), parting: None }
    }

    /// Call it at the start and after every tick.
    pub fn look(&mut self, comparison: &mut Comparison, tick: u64) {
        self.captures.extend(std::iter::from_fn(|| self.capturer.next(comparison.runs_mut(), tick)));
        if let (None, Some(body)) = (&self.parting, comparison.first_parting().map(|it| it.divergence.body)) {
            self.parting = Some((self.capturer.now(comparison.runs_mut()), body));
        }
    }

    pub fn draw(mut self, comparison: &mut Comparison) -> anyhow::Result<Pictures> {
        let end = self.capturer.now(comparison.runs_mut());
        let view =
            self.camera.or_else(|| frame_all(&self.start, self.captures.iter().chain([&end]), self.y_down));
        let tiled = Style::new([WIDTH, tiled_height(end.views.len(), view)], Layout::Tiled, self.y_down);
        let overlaid = Style::new(HALF_SIZE, Layout::Overlaid, self.y_down).with_density(2.0);
        let close_up = self.parting.as_ref().map(|(capture, body)| {
            Painter::new(overlaid, around(capture, *body).or(view)).paint(capture).png()
        });
        let [tiled, overlaid] = [tiled, overlaid].map(|style| Style { followed: self.followed, ..style });
        let (animation, speed) = self.animate(tiled, view)?;
        let sharp = Style { size: tiled.size.map(|side| 2 * side), ..tiled }.with_density(2.0);
        Ok(Pictures {
            animation,
            speed,
            close_up: close_up.transpose()?,
            overlaid_end: Painter::new(overlaid, view).paint(&end).png()?,
            tiled_end: Painter::new(sharp, view).paint(&end).png()?,
        })
    }

    fn animate(&self, style: Style, view: Option<Bounds>) -> anyhow::Result<(Vec<u8>, f64)> {
        let gaps = self.captures.len().saturating_sub(1).max(1);
        let speed = self.captures.last().map_or(0.0, |last| last.time) * FPS / gaps as f64;
        let mut stride = 1;
        loop {
            let mut file = Vec::new();
            let mut animation = Animation::new(&mut file, Painter::new(style, view), FPS / stride as f64);
            animation.add(&self.captures.iter().step_by(stride).collect::<Vec<_>>(), || ())?;
            animation.finish()?;
            if file.len() <= MOST_BYTES || stride >= gaps {
                return Ok((file, speed));
            }
            stride *= file.len().div_ceil(MOST_BYTES);
        }
    }
}

/// The height at which that many tiles of the view fill the page's width.
fn tiled_height(engines: usize, view: Option<Bounds>) -> usize {
    let tallness = view.map_or(1.0, |Bounds { min, max }| (max.y - min.y) / (max.x - min.x));
    let in_columns = |columns: usize| {
        let tile = (WIDTH / columns) as f32 * tallness + picture::STRIP_HEIGHT as f32;
        engines.div_ceil(columns) as f32 * tile
    };
    let fitting = (1..=engines).map(in_columns).find(|&height| height <= HEIGHTS[1]);
    fitting.unwrap_or(HEIGHTS[1]).max(HEIGHTS[0]) as usize
}

/// A view of one body, wherever the engines that still run have it.
fn around(capture: &Capture, body: Serial) -> Option<Bounds> {
    let frames = capture.views.iter().filter(|view| view.failure.is_none()).map(|view| &view.frame);
    let places = frames.flat_map(|frame| frame.draw_list.bodies.iter().zip(&frame.states)).filter_map(
        |(drawable, state)| {
            let (drawable, center) =
                (drawable.as_ref().filter(|drawable| drawable.serial == body)?, state.position);
            Some(Bounds::of_point(center).grown(CLOSE_UP_REACHES * drawable.reach))
        },
    );
    places.reduce(Bounds::union)
}

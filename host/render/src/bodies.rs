//! Draws the bodies that are in view, in as much detail as their size in the picture can show.

use enginebay_api::{BodyKind, MAX_VERTICES, ShapeDef, ShapeKind};
use enginebay_world::Frame;

use crate::camera::Pose;
use crate::outline::Outline;
use crate::palette::{self, Ink};
use crate::{Camera, Canvas, Pixel};

/// A body that reaches no farther than this many pixels is a dot: its shapes and its angle are never read.
const DOT_REACH: f64 = 2.0;
/// A dot's radius as a share of the body's reach: between a circle's 1 and the 0.8 that has a square's area.
const DOT_SHARE: f64 = 0.85;
/// Pixels: nothing is drawn with a smaller radius, so nothing vanishes when the camera pulls back.
const LEAST_RADIUS: f64 = 0.6;
/// Pixels: how wide a segment is drawn.
const SEGMENT_WIDTH: f64 = 2.0;
/// Pixels: how far the rim of scenery with several shapes lies outside it.
const SCENERY_RIM: f64 = 1.2;
/// A moving circle of at least this many pixels' radius has a spoke, to show how it turns.
const SPOKE_RADIUS: f64 = 5.0;

pub(crate) fn draw(canvas: &mut Canvas, frame: &Frame, camera: &Camera) {
    let scale = camera.scale();
    for (figure, state) in frame.cast.figures.iter().zip(&frame.states) {
        let Some(figure) = figure else { continue };
        let (center, reach) = (camera.to_pixel(state.position), f64::from(figure.reach) * scale);
        if figure.shapes.is_empty() || !camera.sees(center, reach + SEGMENT_WIDTH) {
            continue;
        }
        let color = palette::color_of(figure, state.asleep.is_on(), frame.states.len());
        if reach <= DOT_REACH {
            canvas.dot(center, (DOT_SHARE * reach).max(LEAST_RADIUS), color);
            continue;
        }
        let mut ink = Ink::solid(figure, color, rim_width(reach));
        if frame.grab.is_some_and(|grab| grab.body == state.id) {
            ink = Ink { rim: palette::PULL, fill: palette::mix(ink.fill, ink.rim, 0.5), ..ink };
        }
        let pose = camera.pose(center, state.angle);
        let brush = Brush { pose, scale, growth: 0.0, has_spokes: figure.kind != BodyKind::STATIC };
        if figure.kind == BodyKind::STATIC && figure.shapes.len() > 1 {
            // Concave scenery comes in convex pieces. One rim behind them all hides the seams.
            let (behind, rim) = (Brush { growth: SCENERY_RIM, ..brush }, Ink::plain(ink.rim, 1.0));
            let solids = figure.shapes.iter().filter(|shape| !shape.sensor.is_on());
            for shape in solids.filter(|shape| shape.kind != ShapeKind::SEGMENT) {
                behind.draw(canvas, shape, &rim);
            }
            ink.rim_width = 0.0;
        }
        for shape in figure.shapes.iter() {
            let ink = if shape.sensor.is_on() { Ink::sensor(figure) } else { ink };
            brush.draw(canvas, shape, &ink);
        }
    }
}

/// A hairline on small bodies, and a little more on large ones.
fn rim_width(reach: f64) -> f32 {
    (0.8 + reach as f32 / 40.0).min(1.5)
}

/// Draws the shapes of one body.
#[derive(Clone, Copy)]
struct Brush {
    pose: Pose,
    /// Pixels a metre.
    scale: f64,
    /// Pixels added all round.
    growth: f64,
    has_spokes: bool,
}

impl Brush {
    #[inline]
    fn draw(&self, canvas: &mut Canvas, shape: &ShapeDef, ink: &Ink) {
        let mut points = [Pixel::default(); MAX_VERTICES];
        for (point, &vertex) in points.iter_mut().zip(shape.core()) {
            *point = self.pose.place(vertex);
        }
        let (core, radius) =
            (&points[..shape.core().len()], f64::from(shape.radius) * self.scale + self.growth);
        match shape.kind {
            ShapeKind::SEGMENT => canvas.line(points[0], points[1], SEGMENT_WIDTH, &Ink::plain(ink.rim, 1.0)),
            ShapeKind::POLYGON => canvas.paint(Outline { core, radius }, ink),
            _ => canvas.paint(Outline { core, radius: radius.max(LEAST_RADIUS) }, ink),
        }
        if shape.kind == ShapeKind::CIRCLE && self.has_spokes && radius >= SPOKE_RADIUS {
            let tip = points[0] + self.pose.x * ((radius - 1.0) / self.scale);
            canvas.line(points[0], tip, ink.rim_width.into(), &Ink::plain(ink.rim, 1.0));
        }
    }
}

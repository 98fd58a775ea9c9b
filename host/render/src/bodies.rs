//! Draws the bodies that are in view, in as much detail as their size in the picture can show.

use enginebay_api::{BodyKind, BodyState, MAX_VERTICES, ShapeDef, ShapeKind};
use enginebay_world::Drawable;

use crate::camera::Pose;
use crate::outline::Outline;
use crate::palette::{self, Paint};
use crate::{Camera, Canvas, Layer, Pixel, characters, fills, surfaces};

/// A body that reaches no farther than this many pixels is a dot: its shapes and its angle are never read.
const DOT_REACH: f64 = 2.0;
/// A dot's radius as a share of the body's reach: between a circle's 1 and the 0.8 that has a square's area.
const DOT_SHARE: f64 = 0.85;
/// Pixels: nothing is drawn with a smaller radius, so nothing vanishes when the camera pulls back.
const LEAST_RADIUS: f64 = 0.6;
/// Pixels: how wide a segment is drawn.
const SEGMENT_WIDTH: f64 = 2.0;
/// Points: how far the rim of scenery with several shapes lies outside it.
const SCENERY_RIM: f64 = 1.2;
/// Pixels: the width over which an edge fades, outside it.
const SEAM_COVER: f64 = 0.5;
/// Points: how much of a tinted rim shows inside the next layer's, so that engines that agree are all seen.
const RIM_SHOWING: f64 = 0.9;
/// Points: how far the selected body's halo lies outside it.
const HALO: f64 = 2.0;
/// A moving circle of at least this many pixels' radius has a spoke, to show how it turns.
const SPOKE_RADIUS: f64 = 5.0;

/// Points: how far the diamond that marks a place reaches.
const MARKER_REACH: f64 = 6.0;

/// How one layer's bodies are drawn.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub has_scenery: bool,
    /// Whether sleeping bodies fade.
    pub fades: bool,
    /// How many layers will be drawn over this one.
    pub under: usize,
}

pub(crate) fn draw(canvas: &mut Canvas, layer: &Layer, camera: &Camera, style: Style) {
    let (frame, scale) = (layer.frame, camera.scale());
    for (drawable, state) in layer.bodies() {
        let (center, reach) = (camera.to_pixel(state.position), f64::from(drawable.reach) * scale);
        let is_scenery = drawable.kind == BodyKind::STATIC;
        if drawable.is_marker && style.has_scenery {
            draw_marker(canvas, center, drawable.color.map_or(palette::MARKER, palette::packed));
        }
        if !camera.sees(center, reach + SEGMENT_WIDTH)
            || (drawable.shapes.is_empty() && drawable.fill.is_none())
            || (is_scenery && !style.has_scenery)
        {
            continue;
        }
        let fades = style.fades && state.asleep.is_on();
        let color = palette::color_of(drawable, layer.tint, fades, frame.states.len());
        if reach <= DOT_REACH {
            canvas.dot(center, (DOT_SHARE * reach).max(LEAST_RADIUS), color);
            continue;
        }
        let width = rim_width(reach, canvas.density);
        let mut paint = if layer.tint.is_some() && !is_scenery {
            let showing = (RIM_SHOWING * canvas.density).min(reach / 16.0) as f32;
            Paint::tinted(color, width + showing * style.under as f32)
        } else {
            Paint::solid(drawable, color, width)
        };
        if layer.tint.is_none() && frame.grab.is_some_and(|grab| grab.body == state.id) {
            paint = Paint { rim: palette::PULL, fill: palette::mix(paint.fill, paint.rim, 0.5), ..paint };
        }
        let mut painter = BodyPainter::new(drawable, camera, center, state.angle);
        if let Some((fill, center)) = drawable.fill.as_ref().filter(|_| paint.opacity == 1.0) {
            fills::draw(canvas, fill, *center, painter.pose, paint.fill);
        }
        if is_scenery && drawable.shapes.len() > 1 {
            // Concave scenery comes in convex pieces. They overlap a little, over one rim, so no seam shows.
            painter.surround(canvas, drawable, SEAM_COVER + SCENERY_RIM * canvas.density, paint.rim);
            (painter.growth, paint.rim_width) = (SEAM_COVER, 0.0);
        }
        painter.fill(canvas, drawable, paint);
        if let Some(effects) = &drawable.effects {
            surfaces::draw(canvas, camera, (drawable, effects), &state, layer.time());
        }
        characters::draw(canvas, camera, drawable, &state);
    }
}

fn draw_marker(canvas: &mut Canvas, center: Pixel, color: u32) {
    let reach = MARKER_REACH * canvas.density;
    let core =
        &[(0.0, -1.0), (0.7, 0.0), (0.0, 1.0), (-0.7, 0.0)].map(|(x, y)| center + Pixel::new(x, y) * reach);
    canvas.paint(Outline { core, radius: 0.0 }, &Paint::ring(color, 1.5 * canvas.density as f32));
}

/// Draws the selected bodies again, above their neighbours and with a halo.
pub(crate) fn draw_selected(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    if layer.selected.is_none() && layer.also_selected.is_empty() {
        return;
    }
    for (drawable, state) in layer.bodies() {
        let serial = drawable.serial;
        let reach = f64::from(drawable.reach) * camera.scale() + HALO * canvas.density;
        if (layer.selected == Some(serial) || layer.also_selected.binary_search(&serial).is_ok())
            && camera.sees(camera.to_pixel(state.position), reach)
        {
            draw_with_halo(canvas, layer, camera, drawable, state);
        }
    }
}

fn draw_with_halo(
    canvas: &mut Canvas,
    layer: &Layer,
    camera: &Camera,
    drawable: &Drawable,
    state: BodyState,
) {
    let color = palette::color_of(drawable, layer.tint, false, layer.frame.states.len());
    let painter = BodyPainter::new(drawable, camera, camera.to_pixel(state.position), state.angle);
    if drawable.is_marker {
        draw_marker(canvas, camera.to_pixel(state.position), palette::PULL);
    }
    painter.surround(canvas, drawable, HALO * canvas.density, palette::PULL);
    // The pieces of a concave shape overlap a little, or the halo would show in their seams.
    let painter = BodyPainter { growth: if drawable.shapes.len() > 1 { SEAM_COVER } else { 0.0 }, ..painter };
    let paint = Paint::solid(drawable, color, 0.0);
    for shape in drawable.shapes.iter() {
        let paint = if shape.sensor.is_on() { Paint::sensor(drawable) } else { paint };
        let is_hollow = shape.sensor.is_on() || shape.kind == ShapeKind::SEGMENT;
        painter.draw(canvas, shape, &if is_hollow { Paint { rim: palette::PULL, ..paint } } else { paint });
    }
    if let Some(effects) = &drawable.effects {
        surfaces::draw(canvas, camera, (drawable, effects), &state, layer.time());
    }
    characters::draw(canvas, camera, drawable, &state);
}

/// A hairline on small bodies, and a little more on large ones.
fn rim_width(reach: f64, density: f64) -> f32 {
    (0.8 + reach / 40.0).min(1.5 * density) as f32
}

/// Draws the shapes of one body.
#[derive(Clone, Copy)]
struct BodyPainter {
    pose: Pose,
    /// Pixels a metre.
    scale: f64,
    /// Pixels added all round.
    growth: f64,
    has_spokes: bool,
}

impl BodyPainter {
    #[inline]
    fn new(drawable: &Drawable, camera: &Camera, center: Pixel, angle: f32) -> BodyPainter {
        let has_spokes = drawable.kind != BodyKind::STATIC && drawable.up.is_none();
        BodyPainter { pose: camera.pose(center, angle), scale: camera.scale(), growth: 0.0, has_spokes }
    }

    #[inline]
    fn fill(&self, canvas: &mut Canvas, drawable: &Drawable, paint: Paint) {
        for shape in drawable.shapes.iter() {
            self.draw(canvas, shape, &if shape.sensor.is_on() { Paint::sensor(drawable) } else { paint });
        }
    }

    /// Paints the solid shapes `growth` pixels larger and in one colour, as a rim for what is painted next.
    fn surround(&self, canvas: &mut Canvas, drawable: &Drawable, growth: f64, color: u32) {
        let (behind, paint) = (BodyPainter { growth, ..*self }, Paint::plain(color, 1.0));
        let solids = drawable.shapes.iter().filter(|shape| !shape.sensor.is_on());
        for shape in solids.filter(|shape| shape.kind != ShapeKind::SEGMENT) {
            behind.draw(canvas, shape, &paint);
        }
    }

    #[inline]
    fn draw(&self, canvas: &mut Canvas, shape: &ShapeDef, paint: &Paint) {
        let mut points = [Pixel::default(); MAX_VERTICES];
        for (point, &vertex) in points.iter_mut().zip(shape.core()) {
            *point = self.pose.place(vertex);
        }
        let (core, radius) =
            (&points[..shape.core().len()], f64::from(shape.radius) * self.scale + self.growth);
        match shape.kind {
            ShapeKind::SEGMENT => {
                canvas.line(points[0], points[1], SEGMENT_WIDTH, &Paint::plain(paint.rim, 1.0))
            }
            ShapeKind::POLYGON => canvas.paint(Outline { core, radius }, paint),
            _ => canvas.paint(Outline { core, radius: radius.max(LEAST_RADIUS) }, paint),
        }
        if shape.kind == ShapeKind::CIRCLE && self.has_spokes && radius >= SPOKE_RADIUS {
            let tip = points[0] + self.pose.x * ((radius - 1.0) / self.scale);
            canvas.line(points[0], tip, paint.rim_width.max(1.0).into(), &Paint::plain(paint.rim, 1.0));
        }
    }
}

//! The bar over a body that shows how much of its first counter, such as its health, is left.

use enginebay_api::BodyState;
use enginebay_world::Drawable;

use crate::palette::{self, Paint};
use crate::{Camera, Canvas, Layer, Pixel};

/// Points: the least and the most that a bar is wide, how thick it is, and how far above its body.
const WIDTHS: [f64; 2] = [12.0, 28.0];
const THICKNESS: f64 = 2.5;
const GAP: f64 = 5.0;
/// Points: a body that reaches less far would be lost under its bar.
const LEAST_REACH: f64 = 2.5;

pub(crate) fn draw(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let point = canvas.density;
    for &(index, share) in &layer.frame.gauges {
        let Some((drawable, state)) = layer.body(index) else { continue };
        let (center, reach) = (camera.to_pixel(state.position), f64::from(drawable.reach) * camera.scale());
        if reach < LEAST_REACH * point || !camera.sees(center, reach + WIDTHS[1] * point) {
            continue;
        }
        let width = (1.5 * reach).clamp(WIDTHS[0] * point, WIDTHS[1] * point);
        let left = Pixel::new(center.x - width / 2.0, top(drawable, state, camera) - GAP * point);
        let end = |share: f32| left + Pixel::new(width * f64::from(share), 0.0);
        canvas.line(left, end(1.0), (THICKNESS + 2.0) * point, &Paint::plain(palette::GAUGE_TRACK, 1.0));
        if share > 0.0 {
            canvas.line(left, end(share), THICKNESS * point, &Paint::plain(palette::gauge(share), 1.0));
        }
    }
}

/// The highest that it reaches in the picture.
fn top(drawable: &Drawable, state: BodyState, camera: &Camera) -> f64 {
    let pose = camera.pose(camera.to_pixel(state.position), state.angle);
    let tops = drawable.shapes.iter().flat_map(|shape| {
        shape.core().iter().map(move |&it| pose.place(it).y - f64::from(shape.radius) * camera.scale())
    });
    tops.fold(camera.to_pixel(state.position).y, f64::min)
}

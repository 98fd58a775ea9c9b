//! Marks a character with two eyes, which look the way that it moves.

use enginebay_api::{BodyState, Rotation, Vec2};
use enginebay_world::Drawable;

use crate::palette::Paint;
use crate::{Camera, Canvas};

const WHITE: u32 = 0xf4f6fb;
const PUPIL: u32 = 0x11141b;
/// As a share of half the character's width, or of half its height if that is less.
const EYE_RADIUS: f32 = 0.3;
/// Pixels: smaller eyes are left out.
const LEAST_RADIUS: f64 = 1.0;
/// Metres a second at which it looks fully to one side.
const FULL_GLANCE: f32 = 2.0;

pub(crate) fn draw(canvas: &mut Canvas, camera: &Camera, drawable: &Drawable, state: &BodyState) {
    let Some(up) = drawable.up else { return };
    let (rotation, across) = (Rotation::new(state.angle), up.perp());
    let reach = |way: Vec2| {
        let solids = drawable.shapes.iter().filter(|shape| !shape.sensor.is_on());
        let reaches =
            solids.flat_map(|it| it.core().iter().map(move |&at| rotation.apply(at).dot(way) + it.radius));
        reaches.fold(f32::MIN, f32::max)
    };
    let [top, bottom, one_side, other_side] = [up, -up, across, -across].map(reach);
    let size = (one_side + other_side).min(top + bottom) / 2.0;
    let radius = f64::from(EYE_RADIUS * size) * camera.scale();
    if radius < LEAST_RADIUS {
        return;
    }
    let glance = state.velocity / state.velocity.length().max(FULL_GLANCE);
    let middle =
        across * ((one_side - other_side) / 2.0 + 0.2 * size * glance.dot(across)) + up * (top - 0.8 * size);
    for side in [-1.0, 1.0] {
        let eye = state.position + middle + across * (1.15 * EYE_RADIUS * size * side);
        canvas.disc(camera.to_pixel(eye), radius, &Paint::plain(WHITE, 1.0));
        let pupil = eye + glance * (0.4 * EYE_RADIUS * size);
        canvas.disc(camera.to_pixel(pupil), 0.55 * radius, &Paint::plain(PUPIL, 1.0));
    }
}

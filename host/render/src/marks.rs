//! Small marks over the bodies: contact points and velocities.

use enginebay_api::BodyKind;

use crate::outline::Outline;
use crate::palette::{CONTACT, DEEP_CONTACT, Paint, VELOCITY, packed};
use crate::{Camera, Canvas, Layer, Pixel};

/// Points: the radius of a contact's dot, and the length of the normal of the strongest contact in view.
const DOT_RADIUS: f64 = 2.2;
const LONGEST_NORMAL: f64 = 22.0;
/// Points: the length of the weakest contact's normal, and of all where the engine reports no forces.
const SHORTEST_NORMAL: f64 = 6.0;
/// Metres: a contact that overlaps by more than this, twice the usual slop of engines, is marked as deep.
const DEEP: f32 = 0.01;
/// An arrow reaches to where its body will be in this many seconds.
const LOOKAHEAD: f32 = 0.2;
/// Points: a shorter arrow is left out.
const LEAST_ARROW: f64 = 4.0;
/// Points.
const ARROWHEAD: f64 = 6.0;
const LINE_WIDTH: f64 = 1.3;
/// Points: there is at most one mark in each square of this side, so that a crowd stays legible and cheap.
const CONTACT_SPACING: f64 = 7.0;
const ARROW_SPACING: f64 = 14.0;

/// Which squares of the picture have a mark.
struct Occupancy {
    side: f64,
    columns: usize,
    taken: Vec<bool>,
}

impl Occupancy {
    fn new(camera: &Camera, side: f64) -> Occupancy {
        let [columns, rows] = camera.size().map(|pixels| (pixels as f64 / side) as usize + 1);
        Occupancy { side, columns, taken: vec![false; columns * rows] }
    }

    /// Whether a point is in the picture and its square was free.
    #[inline]
    fn take(&mut self, camera: &Camera, at: Pixel) -> bool {
        let square = |at: Pixel| (at.y / self.side) as usize * self.columns + (at.x / self.side) as usize;
        camera.sees(at, 0.0)
            && self.taken.get_mut(square(at)).is_some_and(|taken| !std::mem::replace(taken, true))
    }
}

/// A dot for each point, and a line along its normal that grows with its force.
pub(crate) fn draw_contacts(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let density = canvas.density;
    let mut occupancy = Occupancy::new(camera, CONTACT_SPACING * density);
    let placed = layer.contacts.iter().map(|contact| (contact, camera.to_pixel(contact.position)));
    let shown: Vec<_> = placed.filter(|&(_, at)| occupancy.take(camera, at)).collect();
    let strongest = shown.iter().map(|(contact, _)| contact.force).fold(f32::MIN_POSITIVE, f32::max);
    for (contact, at) in shown {
        let own = if contact.separation < -DEEP { DEEP_CONTACT } else { CONTACT };
        let color = layer.tint.map_or(own, packed);
        let share = f64::from(contact.force.max(0.0) / strongest).sqrt();
        let length = SHORTEST_NORMAL + share * (LONGEST_NORMAL - SHORTEST_NORMAL);
        let half = camera.to_offset(contact.normal).unit() * (0.5 * length * density);
        canvas.line(at - half, at + half, LINE_WIDTH * density, &Paint::plain(color, 0.8));
        canvas.dot(at, DOT_RADIUS * density, color);
    }
}

pub(crate) fn draw_velocities(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let density = canvas.density;
    let mut occupancy = Occupancy::new(camera, ARROW_SPACING * density);
    let paint = Paint::plain(layer.tint.map_or(VELOCITY, packed), 0.9);
    for (_, state) in layer.bodies().filter(|(drawable, _)| drawable.kind != BodyKind::STATIC) {
        let (from, offset) = (camera.to_pixel(state.position), camera.to_offset(state.velocity * LOOKAHEAD));
        if offset.length() >= LEAST_ARROW * density && occupancy.take(camera, from) {
            let head = offset.unit() * (ARROWHEAD * density).min(0.6 * offset.length());
            let (tip, neck, barb) = (from + offset, from + offset - head, head.perp() * 0.45);
            canvas.line(from, neck, LINE_WIDTH * density, &paint);
            canvas.paint(Outline { core: &[tip, neck + barb, neck - barb], radius: 0.0 }, &paint);
        }
    }
}

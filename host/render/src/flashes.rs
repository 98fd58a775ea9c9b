//! Explosions and blows, which fade as they age.

use enginebay_world::{FLASH_TIME, FlashKind};

use crate::palette::{BLAST, BLAST_CORE, BLOW, Paint, packed};
use crate::{Camera, Canvas, Layer};

/// The share of its time in which an explosion grows to its radius.
const GROWTH: f64 = 0.2;
/// Points: the radius of the weakest blow's disc, and of the strongest's.
const BLOW_RADII: [f64; 2] = [3.0, 13.0];

/// Each with the share of its time that has passed.
fn aged(layer: &Layer) -> impl Iterator<Item = (FlashKind, f64)> {
    layer
        .frame
        .flashes
        .iter()
        .map(|it| (it.kind, ((layer.frame.time - it.time) / FLASH_TIME).clamp(0.0, 1.0)))
}

pub(crate) fn draw_explosions(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    for (kind, age) in aged(layer) {
        let FlashKind::Explosion(explosion) = kind else { continue };
        let (center, reach) =
            (camera.to_pixel(explosion.position), f64::from(explosion.radius) * camera.scale());
        let (radius, left) = (reach * (0.1 + age / GROWTH).min(1.0).sqrt(), (1.0 - age) as f32);
        let (fill, rim_width) = (layer.tint.map_or(BLAST, packed), 2.5 * left * canvas.density as f32);
        canvas.disc(center, radius, &Paint { rim: fill, rim_width, fill, opacity: 0.35 * left * left });
        canvas.disc(center, 0.45 * radius * f64::from(left), &Paint::plain(BLAST_CORE, 0.8 * left * left));
    }
}

/// A disc whose area follows the impulse, with a line along the normal.
pub(crate) fn draw_blows(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let blows = || {
        aged(layer)
            .filter_map(|(kind, age)| if let FlashKind::Blow(it) = kind { Some((it, age)) } else { None })
    };
    let strongest = blows().map(|(blow, _)| blow.impulse).fold(f32::MIN_POSITIVE, f32::max);
    let ([least, most], color, density) = (BLOW_RADII, layer.tint.map_or(BLOW, packed), canvas.density);
    for (blow, age) in blows() {
        let radius = (least + (most - least) * f64::from(blow.impulse / strongest).sqrt()) * density;
        let (at, half) =
            (camera.to_pixel(blow.position), camera.to_offset(blow.normal).unit() * (1.6 * radius));
        canvas.disc(at, radius, &Paint::plain(color, 0.7 * (1.0 - age) as f32));
        canvas.line(at - half, at + half, 1.5 * density, &Paint::plain(color, (1.0 - age) as f32));
    }
}

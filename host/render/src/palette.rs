//! The colours, as `0x00RRGGBB`, and what each kind of body is painted with.

use enginebay_api::BodyKind;
use enginebay_world::{Color, Figure};

pub const BACKDROP: u32 = 0x0e1117;
pub const GRID: u32 = 0x212835;
pub const JOINT: u32 = 0xd5dce8;
pub const ROPE: u32 = 0xd9b98a;
pub const SPRING: u32 = 0x9be3c3;
pub const PULL: u32 = 0xffffff;
const STATIC: u32 = 0x6b7a94;
const KINEMATIC: u32 = 0xc9d6ea;
const SENSOR: u32 = 0xe6d56a;
/// What a sleeper's colour fades toward.
const SLEEP: u32 = 0x3a4354;
/// For dynamic bodies with no colour of their own.
const HUES: [u32; 8] = [0x5aa9f7, 0x45d0bc, 0xf7bd55, 0xf7807a, 0xa893f7, 0x4cc3ec, 0xf79a62, 0x7b96fa];

/// How much of its outline's colour a body's inside has; the rest is the backdrop's.
const FILL: f32 = 0.62;
const STATIC_FILL: f32 = 0.27;
const SENSOR_OPACITY: f32 = 0.12;
const SLEEP_FADE: f32 = 0.55;

/// How to paint a shape: a rim just inside its edge, and a fill within that.
#[derive(Clone, Copy)]
pub struct Ink {
    pub rim: u32,
    /// Pixels.
    pub rim_width: f32,
    pub fill: u32,
    /// Of the fill, from 0 to 1.
    pub opacity: f32,
}

impl Ink {
    /// One colour throughout.
    #[inline]
    pub fn plain(color: u32, opacity: f32) -> Ink {
        Ink { rim: color, rim_width: 0.0, fill: color, opacity }
    }

    /// A rim around the backdrop's colour.
    pub fn ring(color: u32, rim_width: f32) -> Ink {
        Ink { rim: color, rim_width, fill: BACKDROP, opacity: 0.85 }
    }

    /// For a body's solid shapes.
    #[inline]
    pub fn solid(figure: &Figure, asleep: bool, rim_width: f32) -> Ink {
        let rim = color_of(figure, asleep);
        let share = if figure.kind == BodyKind::DYNAMIC { FILL } else { STATIC_FILL };
        Ink { rim, rim_width, fill: mix(BACKDROP, rim, share), opacity: 1.0 }
    }

    /// For a sensor, through which everything shows.
    pub fn sensor(figure: &Figure) -> Ink {
        let color = figure.color.map_or(SENSOR, packed);
        Ink { rim: mix(BACKDROP, color, 0.7), rim_width: 1.0, fill: color, opacity: SENSOR_OPACITY }
    }
}

/// The colour of a body's outline.
#[inline]
pub fn color_of(figure: &Figure, asleep: bool) -> u32 {
    let color = match (figure.color, figure.kind) {
        (Some(color), _) => packed(color),
        (None, BodyKind::STATIC) => STATIC,
        (None, BodyKind::KINEMATIC) => KINEMATIC,
        // Fibonacci hashing: neighbours in a row never share a hue.
        (None, _) => HUES[(figure.serial.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as usize],
    };
    if asleep { mix(color, SLEEP, SLEEP_FADE) } else { color }
}

#[inline]
fn packed(Color([red, green, blue]): Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

/// The colour that lies `share` of the way from one to another.
#[inline]
pub fn mix(from: u32, to: u32, share: f32) -> u32 {
    let weight = (share.clamp(0.0, 1.0) * 256.0) as u32;
    let channels = |mask: u32| (((from & mask) * (256 - weight) + (to & mask) * weight) >> 8) & mask;
    channels(0xff00ff) | channels(0x00ff00)
}

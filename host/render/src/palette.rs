//! The colours, as `0x00RRGGBB`, and what each kind of body is painted with.

use enginebay_api::BodyKind;
use enginebay_world::{Color, Drawable, Serial};

/// One for each engine of a comparison: sky blue, orange, bluish green and reddish purple. They are four hues of
/// Okabe and Ito's palette for colour-blind readers, lightened for a dark backdrop.
pub const ENGINE_COLORS: [Color; 4] = [
    Color([0x56, 0xb4, 0xe9]),
    Color([0xf0, 0xa8, 0x30]),
    Color([0x2f, 0xc7, 0x9b]),
    Color([0xe5, 0x8c, 0xc0]),
];
/// The colour of the background.
pub const BACKDROP_COLOR: Color = Color([0x0e, 0x11, 0x17]);

pub const BACKDROP: u32 = packed(BACKDROP_COLOR);
pub const GRID: u32 = 0x212835;
pub const JOINT: u32 = 0xd5dce8;
pub const ROPE: u32 = 0xd9b98a;
pub const SPRING: u32 = 0x9be3c3;
pub const GEAR: u32 = 0xe9d8a6;
pub const TARGET: u32 = 0xf78fb8;
pub const BELT: u32 = 0xffc857;
pub const ONE_WAY: u32 = 0xa8f0c6;
pub const PULL: u32 = 0xffffff;
pub const CELL: u32 = 0xf78fb8;
pub const CONTACT: u32 = 0xffe98a;
pub const DEEP_CONTACT: u32 = 0xff5c5c;
pub const BLOW: u32 = 0xff7a5c;
pub const BLAST: u32 = 0xffa23e;
pub const BLAST_CORE: u32 = 0xfff3c4;
pub const VELOCITY: u32 = 0xf2f6ff;
pub const LIMIT: u32 = 0xffe98a;
/// Of a hinge that has been forced past its limit.
pub const PAST_LIMIT: u32 = 0xff5c5c;
pub const MARKER: u32 = 0x9be3c3;
pub const GAUGE_TRACK: u32 = 0x2a3140;
/// Of a gauge that is empty, half full and full.
const GAUGE: [u32; 3] = [0xff5c5c, 0xf7cb5c, 0x5cc26b];
const CHUNK: u32 = 0x7ad98b;
const WATER: u32 = 0x2f8fe8;
const STATIC: u32 = 0x6b7a94;
const KINEMATIC: u32 = 0xc9d6ea;
const SENSOR: u32 = 0xe6d56a;
/// What a sleeper's colour fades toward.
const SLEEP: u32 = 0x3a4354;
/// For dynamic bodies with no colour of their own, in order round the colour wheel.
const HUES: [u32; 8] = [0x5aa9f7, 0x4cc8e8, 0x4dd6ac, 0xf7cb5c, 0xf9a05e, 0xf77d85, 0xb592f7, 0x7f98fa];
/// Among this many bodies, mixed hues would blur into grey.
const CROWD: usize = 1500;
/// How fast bands of one hue widen: band n ends near body number (n * this)².
const BAND_GROWTH: f32 = 9.0;

/// How much of its outline's colour a body's inside has; the rest is the backdrop's.
const FILL: f32 = 0.7;
const STATIC_FILL: f32 = 0.27;
const TINTED_OPACITY: f32 = 0.22;
const CHUNK_OPACITY: f32 = 0.06;
const SENSOR_OPACITY: f32 = 0.12;
const FLUID_OPACITY: f32 = 0.3;
const SLEEP_FADE: f32 = 0.55;

/// How to paint a shape: a rim just inside its edge, and a fill within that.
#[derive(Clone, Copy)]
pub struct Paint {
    pub rim: u32,
    /// Pixels.
    pub rim_width: f32,
    pub fill: u32,
    /// Of the fill, from 0 to 1.
    pub opacity: f32,
}

impl Paint {
    /// One colour throughout.
    #[inline]
    pub fn plain(color: u32, opacity: f32) -> Paint {
        Paint { rim: color, rim_width: 0.0, fill: color, opacity }
    }

    /// A rim around the backdrop's colour.
    pub fn ring(color: u32, rim_width: f32) -> Paint {
        Paint { rim: color, rim_width, fill: BACKDROP, opacity: 0.85 }
    }

    /// For the solid shapes of a body whose outline has the colour `rim`.
    #[inline]
    pub fn solid(drawable: &Drawable, rim: u32, rim_width: f32) -> Paint {
        let share = if drawable.kind == BodyKind::DYNAMIC { FILL } else { STATIC_FILL };
        Paint { rim, rim_width, fill: mix(BACKDROP, rim, share), opacity: 1.0 }
    }

    /// For a body through which the other engines' show.
    #[inline]
    pub fn tinted(rim: u32, rim_width: f32) -> Paint {
        Paint { rim, rim_width, fill: rim, opacity: TINTED_OPACITY }
    }

    pub fn chunk() -> Paint {
        Paint { rim: mix(BACKDROP, CHUNK, 0.45), rim_width: 1.0, fill: CHUNK, opacity: CHUNK_OPACITY }
    }

    /// For a fluid, with a paler line along its surface.
    pub fn fluid(color: Option<Color>) -> Paint {
        let color = color.map_or(WATER, packed);
        Paint { rim: mix(BACKDROP, color, 0.75), rim_width: 1.0, fill: color, opacity: FLUID_OPACITY }
    }

    /// For a sensor, through which everything shows.
    pub fn sensor(drawable: &Drawable) -> Paint {
        let color = drawable.color.map_or(SENSOR, packed);
        Paint { rim: mix(BACKDROP, color, 0.7), rim_width: 1.0, fill: color, opacity: SENSOR_OPACITY }
    }
}

/// The colour of a body's outline, in a world of that many `bodies`. Under a `tint`, scenery is plain, so that
/// only the engines have colours.
#[inline]
pub fn color_of(drawable: &Drawable, tint: Option<Color>, asleep: bool, bodies: usize) -> u32 {
    let own =
        if tint.is_some() { tint.filter(|_| drawable.kind != BodyKind::STATIC) } else { drawable.color };
    let color = match (own, drawable.kind) {
        (Some(color), _) => packed(color),
        (None, BodyKind::STATIC) => STATIC,
        (None, BodyKind::KINEMATIC) => KINEMATIC,
        (None, _) => hue(drawable.serial, bodies >= CROWD),
    };
    if asleep { mix(color, SLEEP, SLEEP_FADE) } else { color }
}

pub fn gauge(share: f32) -> u32 {
    if share < 0.5 {
        mix(GAUGE[0], GAUGE[1], 2.0 * share)
    } else {
        mix(GAUGE[1], GAUGE[2], 2.0 * share - 1.0)
    }
}

/// A number whose high bits differ between neighbours, by Fibonacci hashing.
#[inline]
pub fn scattered(Serial(serial): Serial) -> u64 {
    serial.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Neighbours differ. In a crowd the hues run in soft bands, which show how it mixes.
#[inline]
fn hue(serial: Serial, in_crowd: bool) -> u32 {
    let scatter = (scattered(serial) >> 56) as f32 / 256.0;
    let place = if in_crowd {
        (serial.0 as u32 as f32).sqrt() / BAND_GROWTH + scatter
    } else {
        scatter * HUES.len() as f32
    };
    HUES[place as u32 as usize % HUES.len()]
}

#[inline]
pub const fn packed(Color([red, green, blue]): Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

/// The colour that lies `share` of the way from one to another.
#[inline]
pub fn mix(from: u32, to: u32, share: f32) -> u32 {
    let weight = (share.clamp(0.0, 1.0) * 256.0) as u32;
    let channels = |mask: u32| (((from & mask) * (256 - weight) + (to & mask) * weight) >> 8) & mask;
    channels(0xff00ff) | channels(0x00ff00)
}

//! Which part of the world a picture shows.

use std::ops::{Add, Mul, RangeInclusive, Sub};

use enginebay_api::Vec2;
use enginebay_world::{Bounds, MAX_MAGNITUDE};

/// Pixels a metre: from the largest world in a few hundred pixels, to a micrometre in one.
const SCALES: RangeInclusive<f64> = 1e-5..=1e6;
/// Pixels a metre before anything is fitted.
const FIRST_SCALE: f64 = 40.0;
/// The share of the picture that fitted bounds take up.
const FIT: f64 = 0.92;

/// A place in a picture, or an offset within it: pixels to the right of and below its top left corner. Doubles keep
/// an edge exact when its ends lie millions of pixels outside the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pixel {
    pub x: f64,
    pub y: f64,
}

/// The size of a picture, and its view of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    size: [usize; 2],
    /// The point of the world in the middle of the picture, in metres.
    center: [f64; 2],
    scale: f64,
    /// Which way the world's y runs in the picture: 1 for down, -1 for up.
    y_sign: f64,
    /// Metres.
    grid_unit: f64,
}

impl Camera {
    /// Looks at the origin. `y_down` is for worlds whose y grows toward the bottom of the picture.
    pub fn new(width: usize, height: usize, y_down: bool) -> Camera {
        let y_sign = if y_down { 1.0 } else { -1.0 };
        Camera { size: [width, height], center: [0.0; 2], scale: FIRST_SCALE, y_sign, grid_unit: 1.0 }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Pixels a metre.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Whether the world's y grows toward the bottom of the picture.
    pub fn is_y_down(&self) -> bool {
        self.y_sign > 0.0
    }

    /// The length, in metres, of which the grid's spacing is a round number. It is a metre at first.
    pub fn set_grid_unit(&mut self, metres: f64) {
        self.grid_unit = metres;
    }

    pub fn grid_unit(&self) -> f64 {
        self.grid_unit
    }

    /// Keeps the scale, and what is in the middle.
    pub fn resize(&mut self, width: usize, height: usize) {
        self.size = [width, height];
    }

    /// Shows all of `bounds`, with a small margin.
    pub fn fit(&mut self, bounds: Bounds) {
        let (min, max) = (wide(bounds.min), wide(bounds.max));
        let scales = [0, 1].map(|axis| FIT * self.size[axis].max(1) as f64 / (max[axis] - min[axis]));
        self.set_scale(scales[0].min(scales[1]));
        self.look_at([0, 1].map(|axis| min[axis].midpoint(max[axis])));
    }

    /// Puts a point of the world in the middle.
    pub fn center_on(&mut self, point: Vec2) {
        self.look_at(wide(point));
    }

    /// Slides the world across the picture.
    pub fn pan(&mut self, by: Pixel) {
        self.look_at([self.center[0] - by.x / self.scale, self.center[1] - self.y_sign * by.y / self.scale]);
    }

    /// Magnifies by `factor`, leaving what is at `about` in place.
    pub fn zoom(&mut self, factor: f64, about: Pixel) {
        let fixed = self.unproject(about);
        self.set_scale(self.scale * factor);
        self.pan(about - self.project(fixed));
    }

    /// Where a point of the world appears.
    #[inline]
    pub fn to_pixel(&self, point: Vec2) -> Pixel {
        self.project(wide(point))
    }

    /// How a vector of the world appears.
    #[inline]
    pub(crate) fn to_offset(self, vector: Vec2) -> Pixel {
        Pixel::new(vector.x.into(), self.y_sign * f64::from(vector.y)) * self.scale
    }

    /// The point of the world that appears at a pixel.
    pub fn to_world(&self, pixel: Pixel) -> Vec2 {
        let [x, y] = self.unproject(pixel);
        Vec2::new(x as f32, y as f32)
    }

    #[inline]
    pub(crate) fn project(&self, [x, y]: [f64; 2]) -> Pixel {
        self.middle() + Pixel::new(x - self.center[0], self.y_sign * (y - self.center[1])) * self.scale
    }

    pub(crate) fn unproject(&self, pixel: Pixel) -> [f64; 2] {
        let offset = (pixel - self.middle()) * self.scale.recip();
        [self.center[0] + offset.x, self.center[1] + self.y_sign * offset.y]
    }

    /// How the frame of a body at `origin`, turned by `angle`, lies in the picture.
    #[inline]
    pub(crate) fn pose(&self, origin: Pixel, angle: f32) -> Pose {
        let (sin, cos) = angle.sin_cos();
        let (sin, cos) = (f64::from(sin) * self.scale, f64::from(cos) * self.scale);
        Pose { origin, x: Pixel::new(cos, self.y_sign * sin), y: Pixel::new(-sin, self.y_sign * cos) }
    }

    /// Whether anything within `reach` pixels of `point` could be in the picture.
    #[inline]
    pub(crate) fn sees(&self, point: Pixel, reach: f64) -> bool {
        let middle = self.middle();
        (point.x - middle.x).abs() <= middle.x + reach && (point.y - middle.y).abs() <= middle.y + reach
    }

    #[inline]
    fn middle(&self) -> Pixel {
        Pixel::new(self.size[0] as f64, self.size[1] as f64) * 0.5
    }

    fn set_scale(&mut self, scale: f64) {
        if scale.is_finite() {
            self.scale = scale.clamp(*SCALES.start(), *SCALES.end());
        }
    }

    fn look_at(&mut self, center: [f64; 2]) {
        let limit = f64::from(MAX_MAGNITUDE);
        if center.iter().all(|part| part.is_finite()) {
            self.center = center.map(|part| part.clamp(-limit, limit));
        }
    }
}

#[inline]
fn wide(point: Vec2) -> [f64; 2] {
    [point.x.into(), point.y.into()]
}

/// A body's frame in the picture: its origin, and a metre along each of its axes.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub origin: Pixel,
    pub x: Pixel,
    pub y: Pixel,
}

impl Pose {
    #[inline]
    pub fn place(&self, local: Vec2) -> Pixel {
        self.origin + self.x * local.x.into() + self.y * local.y.into()
    }
}

impl Pixel {
    #[inline]
    pub const fn new(x: f64, y: f64) -> Pixel {
        Pixel { x, y }
    }

    #[inline]
    pub(crate) fn dot(self, other: Pixel) -> f64 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub(crate) fn perp(self) -> Pixel {
        Pixel::new(-self.y, self.x)
    }

    #[inline]
    pub(crate) fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The unit vector in this direction, or zero if it has no length.
    #[inline]
    pub(crate) fn unit(self) -> Pixel {
        self * self.length().max(1e-30).recip()
    }
}

impl Add for Pixel {
    type Output = Pixel;
    #[inline]
    fn add(self, other: Pixel) -> Pixel {
        Pixel::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Pixel {
    type Output = Pixel;
    #[inline]
    fn sub(self, other: Pixel) -> Pixel {
        Pixel::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Pixel {
    type Output = Pixel;
    #[inline]
    fn mul(self, factor: f64) -> Pixel {
        Pixel::new(self.x * factor, self.y * factor)
    }
}

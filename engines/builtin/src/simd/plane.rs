//! Vectors and poses, one to a lane.

use std::ops::{Add, Mul, Neg, Sub};

use enginebay_api::Vec2;

use super::{Mask, Real};

/// A vector; or a rotation, as the vector to which it turns the x axis.
#[derive(Clone, Copy, Debug)]
pub struct Xy<R> {
    pub x: R,
    pub y: R,
}

impl<R: Real> Xy<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(x: R, y: R) -> Self {
        Xy { x, y }
    }

    /// A record as two vectors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pair([a, b, c, d]: [R; 4]) -> [Self; 2] {
        [Xy::new(a, b), Xy::new(c, d)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn like(self, x: f32, y: f32) -> Self {
        Xy::new(self.x.like(x), self.x.like(y))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cross(self, other: Self) -> R {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter turn anticlockwise.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn perp(self) -> Self {
        Xy::new(-self.y, self.x)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length(self) -> R {
        self.dot(self).root()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn turned(self, rotation: Self) -> Self {
        Xy::new(rotation.x * self.x - rotation.y * self.y, rotation.y * self.x + rotation.x * self.y)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn turned_back(self, rotation: Self) -> Self {
        Xy::new(rotation.dot(self), rotation.cross(self))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at_least(self, floor: Self) -> Self {
        Xy::new(self.x.at_least(floor.x), self.y.at_least(floor.y))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at_most(self, ceiling: Self) -> Self {
        Xy::new(self.x.at_most(ceiling.x), self.y.at_most(ceiling.y))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn when(self, mask: Mask<R>, otherwise: Self) -> Self {
        Xy::new(self.x.when(mask, otherwise.x), self.y.when(mask, otherwise.y))
    }
}

impl<R: Real> Add for Xy<R> {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, other: Self) -> Self {
        Xy::new(self.x + other.x, self.y + other.y)
    }
}

impl<R: Real> Sub for Xy<R> {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub(self, other: Self) -> Self {
        Xy::new(self.x - other.x, self.y - other.y)
    }
}

impl<R: Real> Mul<R> for Xy<R> {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mul(self, factor: R) -> Self {
        Xy::new(self.x * factor, self.y * factor)
    }
}

impl<R: Real> Neg for Xy<R> {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Xy::new(-self.x, -self.y)
    }
}

impl From<Vec2> for Xy<f32> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Xy { x, y }
    }
}

/// Where a frame is within another.
#[derive(Clone, Copy)]
pub struct Frame<R> {
    pub position: Xy<R>,
    pub rotation: Xy<R>,
}

impl<R: Real> Frame<R> {
    /// From the record of a [`Pose`](crate::math::Pose).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(record: [R; 4]) -> Self {
        let [position, rotation] = Xy::pair(record);
        Frame { position, rotation }
    }
}

//! Numbers and conditions, one to a lane.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// A condition in each lane.
pub type Mask<R> = <R as Real>::Mask;

/// An `f32` in each of some lanes.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// A constant with as many lanes as this.
    fn like(self, value: f32) -> Self;
    fn above(self, other: Self) -> Self::Mask;
    /// This where the mask holds, and `otherwise` elsewhere.
    fn when(self, mask: Self::Mask, otherwise: Self) -> Self;
    fn bits(mask: Self::Mask) -> u32;
    /// Where any of some flags is set, in what only looks like a real.
    fn has_flags(self, flags: u32) -> Self::Mask;
    fn root(self) -> Self;
    fn magnitude(self) -> Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn below(self, other: Self) -> Self::Mask {
        other.above(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn positive(self) -> Self::Mask {
        self.above(self.like(0.0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn negative(self) -> Self::Mask {
        self.below(self.like(0.0))
    }

    /// This where the mask holds, and zero elsewhere.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn only(self, mask: Self::Mask) -> Self {
        self.when(mask, self.like(0.0))
    }

    /// In each lane: `then` if this is greater than `other`, or else `otherwise`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        then.when(self.above(other), otherwise)
    }

    /// Spelt out as a choice, because CPUs' own `max` instructions disagree about signed zeros and NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_least(self, floor: Self) -> Self {
        self.if_above(floor, self, floor)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_most(self, ceiling: Self) -> Self {
        ceiling.if_above(self, self, ceiling)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn within(self, bound: Self) -> Self {
        self.at_least(-bound).at_most(bound)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn positive_part(self) -> Self {
        self.at_least(self.like(0.0))
    }

    /// Zero in place of what has all but decayed. Left alone it would become denormal, on which some CPUs are a hundred times
    /// as slow; and a mode that flushes those is not on every platform.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flushed(self) -> Self {
        self.like(0.0).when(self.magnitude().below(self.like(1e-18)), self)
    }

    /// The reciprocal, or zero where nothing can move.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inverse_or_zero(self) -> Self {
        (self.like(1.0) / self).only(self.above(self.like(1e-30)))
    }
}

impl Real for f32 {
    type Mask = bool;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn like(self, value: f32) -> f32 {
        value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn above(self, other: f32) -> bool {
        self > other
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn when(self, mask: bool, otherwise: f32) -> f32 {
        if mask { self } else { otherwise }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_flags(self, flags: u32) -> bool {
        self.to_bits() & flags != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn root(self) -> f32 {
        self.sqrt()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn magnitude(self) -> f32 {
        self.abs()
    }
}

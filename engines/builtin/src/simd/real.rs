//! Numbers and conditions, one to a lane.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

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

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self::Mask {
        other.above(self)
    }

    #[inline(always)]
    fn positive(self) -> Self::Mask {
        self.above(self.like(0.0))
    }

    #[inline(always)]
    fn negative(self) -> Self::Mask {
        self.below(self.like(0.0))
    }

    /// This where the mask holds, and zero elsewhere.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        self.when(mask, self.like(0.0))
    }

    /// In each lane: `then` if this is greater than `other`, or else `otherwise`.
    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        then.when(self.above(other), otherwise)
    }

    /// Spelt out as a choice, because CPUs' own `max` instructions disagree about signed zeros and NaN.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        self.if_above(floor, self, floor)
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        ceiling.if_above(self, self, ceiling)
    }

    #[inline(always)]
    fn within(self, bound: Self) -> Self {
        self.at_least(-bound).at_most(bound)
    }

    #[inline(always)]
    fn positive_part(self) -> Self {
        self.at_least(self.like(0.0))
    }

    /// The reciprocal, or zero where nothing can move.
    #[inline(always)]
    fn inverse_or_zero(self) -> Self {
        (self.like(1.0) / self).only(self.above(self.like(1e-30)))
    }
}

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn like(self, value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn above(self, other: f32) -> bool {
        self > other
    }

    #[inline(always)]
    fn when(self, mask: bool, otherwise: f32) -> f32 {
        if mask { self } else { otherwise }
    }

    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn has_flags(self, flags: u32) -> bool {
        self.to_bits() & flags != 0
    }

    #[inline(always)]
    fn root(self) -> f32 {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> f32 {
        self.abs()
    }
}

/// All the lanes of one SIMD level.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub(super) S::f32s);

macro_rules! operators {
    ($Right:ty, $right:ident => $value:expr, $($Trait:ident $method:ident),*) => {$(
        impl<S: Simd> $Trait<$Right> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $right: $Right) -> Self {
                Wide(self.0.$method($value))
            }
        }
    )*};
}

operators!(Wide<S>, right => right.0, Add add, Sub sub, Mul mul, Div div);
operators!(f32, right => right, Add add, Sub sub, Mul mul);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Wide(-self.0)
    }
}

impl<S: Simd> Real for Wide<S> {
    type Mask = S::mask32s;

    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Wide(S::f32s::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn above(self, other: Self) -> S::mask32s {
        self.0.simd_gt(other.0)
    }

    #[inline(always)]
    fn when(self, mask: S::mask32s, otherwise: Self) -> Self {
        Wide(mask.select(self.0, otherwise.0))
    }

    #[inline(always)]
    fn bits(mask: S::mask32s) -> u32 {
        mask.to_bitmask() as u32
    }

    #[inline(always)]
    fn has_flags(self, flags: u32) -> S::mask32s {
        !(self.0.bitcast::<S::u32s>() & flags).simd_eq(0)
    }

    #[inline(always)]
    fn root(self) -> Self {
        Wide(self.0.sqrt())
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        Wide(self.0.abs())
    }
}

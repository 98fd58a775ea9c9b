//! One way to write arithmetic for one lane or many, so that each kernel is written once for all widths.
//!
//! Kernels keep their data in [`Column`]s of 16, whatever the CPU, and work through a column in as many
//! [`Part`]s as their [`Width`] takes. Every width does the same operations on each lane, so gives the same bits.
//! All that is generic here must be `#[inline(always)]`, and so must its callers up to the `dispatch!`: that is
//! how it gets compiled with the CPU features of each level.

use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x4, f32x8, f32x16, prelude::*};

/// The lanes in a column: those of the widest level.
pub const LANES: usize = 16;

/// One quantity of 16 constraints; a cache line.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Column(pub [f32; LANES]);

/// Which record each lane reads and writes.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Indices(pub [u32; LANES]);

/// Four quantities of one body. Loading these whole and transposing them is quicker than a hardware gather.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Record(pub [f32; 4]);

/// The best level of this CPU that has at most so many lanes.
pub fn level_of_at_most(lanes: usize) -> Level {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [None];
    let mut levels = [best].into_iter().chain(lesser.into_iter().flatten());
    levels.find(|&level| lanes_of(level) <= lanes).unwrap_or(Level::baseline())
}

pub fn lanes_of(level: Level) -> usize {
    fn of<S: Simd>(_: S) -> usize {
        S::f32s::LEN
    }
    dispatch!(level, simd => of(simd))
}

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
    /// A constant with as many lanes as this.
    fn like(self, value: f32) -> Self;

    /// In each lane: `then` if this is greater than `other`, or else `otherwise`.
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self;

    fn root(self) -> Self;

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
        self.if_above(self.like(1e-30), self.like(1.0) / self, self.like(0.0))
    }
}

/// A number of lanes, and the means to move them between memory and a [`Real`].
pub trait Width: Copy {
    type Real: Real;
    const LANES: usize;

    fn load(self, values: &[f32]) -> Self::Real;
    fn store(self, value: Self::Real, values: &mut [f32]);
    fn gather(self, records: &[Record], indices: &[u32]) -> [Self::Real; 4];
    fn scatter(self, fields: [Self::Real; 4], records: &mut [Record], indices: &[u32]);
}

/// As many lanes of a column as one width covers.
#[derive(Clone, Copy)]
pub struct Part<W> {
    pub width: W,
    pub first_lane: usize,
}

impl<W: Width> Part<W> {
    #[inline(always)]
    pub fn get(self, column: &Column) -> W::Real {
        self.width.load(&column.0[self.lanes()])
    }

    #[inline(always)]
    pub fn set(self, column: &mut Column, value: W::Real) {
        self.width.store(value, &mut column.0[self.lanes()]);
    }

    #[inline(always)]
    pub fn gather(self, records: &[Record], indices: &Indices) -> [W::Real; 4] {
        self.width.gather(records, &indices.0[self.lanes()])
    }

    #[inline(always)]
    pub fn scatter(self, fields: [W::Real; 4], records: &mut [Record], indices: &Indices) {
        self.width.scatter(fields, records, &indices.0[self.lanes()]);
    }

    /// The mask changes nothing, but shows the compiler that the range lies within a column.
    #[inline(always)]
    fn lanes(self) -> std::ops::Range<usize> {
        let first = self.first_lane & (LANES - W::LANES);
        first..first + W::LANES
    }
}

/// One lane at a time, for constraints that share a body and so must take turns.
#[derive(Clone, Copy)]
pub struct Scalar;

impl Real for f32 {
    #[inline(always)]
    fn like(self, value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn if_above(self, other: f32, then: f32, otherwise: f32) -> f32 {
        if self > other { then } else { otherwise }
    }

    #[inline(always)]
    fn root(self) -> f32 {
        self.sqrt()
    }
}

impl Width for Scalar {
    type Real = f32;
    const LANES: usize = 1;

    #[inline(always)]
    fn load(self, values: &[f32]) -> f32 {
        values[0]
    }

    #[inline(always)]
    fn store(self, value: f32, values: &mut [f32]) {
        values[0] = value;
    }

    #[inline(always)]
    fn gather(self, records: &[Record], indices: &[u32]) -> [f32; 4] {
        records[indices[0] as usize].0
    }

    #[inline(always)]
    fn scatter(self, fields: [f32; 4], records: &mut [Record], indices: &[u32]) {
        records[indices[0] as usize].0 = fields;
    }
}

/// All the lanes of one SIMD level.
#[derive(Clone, Copy)]
pub struct Native<S>(pub S);

#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(S::f32s);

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
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Wide(S::f32s::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        Wide(self.0.simd_gt(other.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn root(self) -> Self {
        Wide(self.0.sqrt())
    }
}

impl<S: Simd> Width for Native<S> {
    type Real = Wide<S>;
    const LANES: usize = S::f32s::LEN;

    #[inline(always)]
    fn load(self, values: &[f32]) -> Wide<S> {
        Wide(S::f32s::from_slice(self.0, values))
    }

    #[inline(always)]
    fn store(self, value: Wide<S>, values: &mut [f32]) {
        value.0.store_slice(values);
    }

    #[inline(always)]
    fn gather(self, records: &[Record], indices: &[u32]) -> [Wide<S>; 4] {
        let quarter = Self::LANES / 4;
        let (xz0, yw0) = self.join(records, indices).deinterleave(self.join(records, &indices[quarter..]));
        let (xz1, yw1) = self
            .join(records, &indices[2 * quarter..])
            .deinterleave(self.join(records, &indices[3 * quarter..]));
        let ((x, z), (y, w)) = (xz0.deinterleave(xz1), yw0.deinterleave(yw1));
        [Wide(x), Wide(y), Wide(z), Wide(w)]
    }

    #[inline(always)]
    fn scatter(self, [x, y, z, w]: [Wide<S>; 4], records: &mut [Record], indices: &[u32]) {
        let quarter = Self::LANES / 4;
        let ((xz0, xz1), (yw0, yw1)) = (x.0.interleave(z.0), y.0.interleave(w.0));
        let ((first, second), (third, fourth)) = (xz0.interleave(yw0), xz1.interleave(yw1));
        self.split(first, records, indices);
        self.split(second, records, &indices[quarter..]);
        self.split(third, records, &indices[2 * quarter..]);
        self.split(fourth, records, &indices[3 * quarter..]);
    }
}

impl<S: Simd> Native<S> {
    /// As many records, end to end, as fill a vector.
    #[inline(always)]
    fn join(self, records: &[Record], indices: &[u32]) -> S::f32s {
        macro_rules! record {
            ($i:expr) => {
                f32x4::from_slice(self.0, &records[indices[$i] as usize].0)
            };
        }
        match Self::LANES {
            4 => S::f32s::from_slice(self.0, record!(0).as_slice()),
            8 => S::f32s::from_slice(self.0, record!(0).combine(record!(1)).as_slice()),
            _ => {
                let all = record!(0).combine(record!(1)).combine(record!(2).combine(record!(3)));
                S::f32s::from_slice(self.0, all.as_slice())
            }
        }
    }

    /// The reverse of [`join`](Self::join).
    #[inline(always)]
    fn split(self, vector: S::f32s, records: &mut [Record], indices: &[u32]) {
        macro_rules! store {
            ($($i:literal: $record:expr),*) => {{ $($record.store_slice(&mut records[indices[$i] as usize].0);)* }};
        }
        match Self::LANES {
            4 => store!(0: vector),
            8 => {
                let (a, b) = f32x8::from_slice(self.0, vector.as_slice()).split();
                store!(0: a, 1: b)
            }
            _ => {
                let (low, high) = f32x16::from_slice(self.0, vector.as_slice()).split();
                let ((a, b), (c, d)) = (low.split(), high.split());
                store!(0: a, 1: b, 2: c, 3: d)
            }
        }
    }
}

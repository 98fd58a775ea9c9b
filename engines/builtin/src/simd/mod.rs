//! One way to write arithmetic for one lane or many, so that each kernel is written once for all widths.
//!
//! Kernels keep their data in [`Column`]s of 16, whatever the CPU, and work through a column in as many
//! [`Part`]s as their [`Width`] takes. Every width does the same operations on each lane, so gives the same bits.
//! All that is generic here must be `#[inline(always)]`, and so must its callers up to the `dispatch!`: that is
//! how it gets compiled with the CPU features of each level. A debug build has only the baseline level, and does not
//! inline this module or the joints: without optimisation, that would give a kernel a stack frame of nearly a megabyte.

mod indexed;
mod level;
mod plane;
mod real;
mod sets;
mod width;

use bytemuck::{Pod, Zeroable};
pub(crate) use indexed::field;
pub use indexed::{Field, Indexed, prefetch, prefetch_bytes};
pub use level::Level;
pub(crate) use level::dispatch;
pub use plane::{Frame, Xy};
pub use real::{Mask, Real};
pub use sets::Baseline;
pub use width::{Scalar, Width};

/// The lanes in a column: those of the widest level.
pub const LANES: usize = 16;

/// One quantity of 16 constraints; a cache line.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Column(pub [f32; LANES]);

/// Which item each lane reads and writes.
#[repr(C, align(64))]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Indices(pub [u32; LANES]);

impl Indices {
    /// The first `count` indices, padded likewise.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn counting(count: usize) -> Indices {
        Indices(std::array::from_fn(|lane| (lane as u32).min(count as u32 - 1)))
    }

    /// One to 16 indices, with the last repeated in any lanes that are left over.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn padded(some: &[u32]) -> Indices {
        Indices(match some.try_into() {
            Ok(all) => all,
            Err(_) => std::array::from_fn(|lane| some[lane.min(some.len() - 1)]),
        })
    }
}

/// Four quantities of one body.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Record(pub [f32; 4]);

impl Record {
    pub const WHOLE: Field<Record> = field!(Record, 0);
}

/// As many lanes of a column as one width covers.
#[derive(Clone, Copy)]
pub struct Part<W> {
    pub width: W,
    pub first_lane: usize,
}

impl<W: Width> Part<W> {
    /// The parts that cover the first `count` lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn covering(width: W, count: usize) -> impl Iterator<Item = Part<W>> {
        (0..count.min(LANES).div_ceil(W::LANES)).map(move |part| Part { width, first_lane: part * W::LANES })
    }

    /// Whether any of some lanes, given as bits, is one of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_any(self, lanes: u32) -> bool {
        lanes >> self.first_lane & first_lanes(W::LANES) != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat(self, value: f32) -> W::Real {
        self.width.splat(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(self, column: &Column) -> W::Real {
        self.width.load(&column.0[self.lanes()])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(self, column: &mut Column, value: W::Real) {
        self.width.store(value, &mut column.0[self.lanes()]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_xy(self, [x, y]: &[Column; 2]) -> Xy<W::Real> {
        Xy { x: self.get(x), y: self.get(y) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_four(self, [a, b, c, d]: &[Column; 4]) -> [W::Real; 4] {
        [self.get(a), self.get(b), self.get(c), self.get(d)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_xy(self, [x, y]: &mut [Column; 2], value: Xy<W::Real>) {
        self.set(x, value.x);
        self.set(y, value.y);
    }

    /// Keeps indices that were read as part of a record, and so look like reals.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_indices(self, indices: &mut Indices, bits: W::Real) {
        self.set(bytemuck::cast_mut(indices), bits);
    }

    /// A mask as bits of the whole column.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bits(self, mask: Mask<W::Real>) -> u32 {
        W::Real::bits(mask) << self.lanes().start
    }

    /// The reverse of [`bits`](Self::bits).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mask(self, bits: u32) -> Mask<W::Real> {
        self.width.mask(bits >> self.lanes().start & first_lanes(W::LANES))
    }

    /// The mask changes nothing, but shows the compiler that the range lies within a column.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lanes(self) -> std::ops::Range<usize> {
        let first = self.first_lane & (LANES - W::LANES);
        first..first + W::LANES
    }
}

/// The bits of the first `count` lanes of a column.
#[inline(always)]
pub fn first_lanes(count: usize) -> u32 {
    (1 << count.min(LANES)) - 1
}

/// The places of the bits that are set, in order.
#[inline(always)]
pub fn each_bit(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(place)
    })
}

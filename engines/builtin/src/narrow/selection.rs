//! Some of a chunk's contacts: as a list that kernels fill and read, and as bits that take little room to keep.

use super::CHUNK;
use crate::simd::{Indices, LANES, Width, each_bit};

/// By their places in the chunk, in any order.
pub struct Selection {
    pub(super) places: [u32; CHUNK + LANES],
    pub(super) count: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Selection { places: [0; CHUNK + LANES], count: 0 }
    }
}

impl Selection {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Without a branch, which could not be predicted.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, place: usize) {
        self.places[self.count] = place as u32;
        self.count += usize::from(wanted);
    }

    #[inline(always)]
    pub(super) fn push_lanes<W: Width>(&mut self, width: W, bits: u32, places: &Indices) {
        self.count += width.pack(bits, &places.0, &mut self.places[self.count..][..LANES]);
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.places[..self.count].iter().map(|&place| place as usize)
    }
}

/// A bit for each place in the chunk.
#[derive(Default)]
pub struct Marks([u32; CHUNK / 32]);

impl Marks {
    #[inline(always)]
    pub fn set_if(&mut self, wanted: bool, place: usize) {
        self.0[place / 32] |= u32::from(wanted) << (place % 32);
    }

    /// In order, in a list in which the chunk starts at `first`.
    #[inline]
    pub fn places(&self, first: usize) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate();
        words.flat_map(move |(word, &bits)| each_bit(bits).map(move |bit| first + 32 * word + bit))
    }
}

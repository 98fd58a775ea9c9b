//! Moving lanes to and from memory.

use super::real::{Mask, Real};
use super::{LANES, first_lanes};

/// A number of lanes, and the means to move them between memory and a [`Real`].
pub trait Width: Copy {
    type Real: Real;
    const LANES: usize;

    fn splat(self, value: f32) -> Self::Real;
    fn mask(self, bits: u32) -> Mask<Self::Real>;
    fn load(self, values: &[f32]) -> Self::Real;
    fn store(self, value: Self::Real, values: &mut [f32]);
    fn are_below(self, indices: &[u32], bound: u32) -> bool;

    /// Copies those of one vector of values whose bits are set to the front of `room`, which must fit them all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compress(self, bits: u32, values: &[u32], room: &mut [u32]) {
        let mut count = 0;
        for (lane, &value) in values.iter().enumerate() {
            room[count] = value;
            count += (bits >> lane & 1) as usize;
        }
    }

    /// The same for a column of values, which it counts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(self, bits: u32, values: &[u32; LANES], room: &mut [u32]) -> usize {
        let mut count = 0;
        for first in (0..LANES).step_by(Self::LANES) {
            let bits = bits >> first & first_lanes(Self::LANES);
            self.compress(bits, &values[first..first + Self::LANES], &mut room[count..][..Self::LANES]);
            count += bits.count_ones() as usize;
        }
        count
    }

    /// Reads a record for each lane. Loading them whole and transposing them is quicker than a hardware gather.
    fn gather(self, read: impl Fn(usize) -> [f32; 4]) -> [Self::Real; 4];
    fn scatter(self, fields: [Self::Real; 4], write: impl FnMut(usize, [f32; 4]));
}

/// One lane at a time, for what must take turns.
#[derive(Clone, Copy, Default)]
pub struct Scalar;

impl Width for Scalar {
    type Real = f32;
    const LANES: usize = 1;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn splat(self, value: f32) -> f32 {
        value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mask(self, bits: u32) -> bool {
        bits != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(self, values: &[f32]) -> f32 {
        values[0]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(self, value: f32, values: &mut [f32]) {
        values[0] = value;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn are_below(self, indices: &[u32], bound: u32) -> bool {
        indices[0] < bound
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather(self, read: impl Fn(usize) -> [f32; 4]) -> [f32; 4] {
        read(0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, fields: [f32; 4], mut write: impl FnMut(usize, [f32; 4])) {
        write(0, fields);
    }
}

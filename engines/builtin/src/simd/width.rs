//! Moving lanes to and from memory, for each number of them.

use fearless_simd::{f32x4, f32x8, f32x16, prelude::*};

use super::real::{Mask, Real, Wide};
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
    fn compress(self, bits: u32, values: &[u32], room: &mut [u32]);

    /// The same for a column of values, which it counts.
    #[inline(always)]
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
#[derive(Clone, Copy)]
pub struct Scalar;

impl Width for Scalar {
    type Real = f32;
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> bool {
        bits != 0
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> f32 {
        values[0]
    }

    #[inline(always)]
    fn store(self, value: f32, values: &mut [f32]) {
        values[0] = value;
    }

    #[inline(always)]
    fn are_below(self, indices: &[u32], bound: u32) -> bool {
        indices[0] < bound
    }

    #[inline(always)]
    fn compress(self, _: u32, values: &[u32], room: &mut [u32]) {
        room[0] = values[0];
    }

    #[inline(always)]
    fn gather(self, read: impl Fn(usize) -> [f32; 4]) -> [f32; 4] {
        read(0)
    }

    #[inline(always)]
    fn scatter(self, fields: [f32; 4], mut write: impl FnMut(usize, [f32; 4])) {
        write(0, fields);
    }
}

/// All the lanes of one SIMD level.
#[derive(Clone, Copy)]
pub struct Native<S>(pub S);

impl<S: Simd> Width for Native<S> {
    type Real = Wide<S>;
    const LANES: usize = S::f32s::LEN;

    #[inline(always)]
    fn splat(self, value: f32) -> Wide<S> {
        Wide(S::f32s::splat(self.0, value))
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> S::mask32s {
        S::mask32s::from_bitmask(self.0, bits.into())
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> Wide<S> {
        Wide(S::f32s::from_slice(self.0, values))
    }

    #[inline(always)]
    fn store(self, value: Wide<S>, values: &mut [f32]) {
        value.0.store_slice(values);
    }

    #[inline(always)]
    fn are_below(self, indices: &[u32], bound: u32) -> bool {
        S::u32s::from_slice(self.0, indices).simd_lt(S::u32s::splat(self.0, bound)).all_true()
    }

    #[inline(always)]
    fn compress(self, bits: u32, values: &[u32], room: &mut [u32]) {
        S::u32s::from_slice(self.0, values).compress(self.mask(bits)).store_slice(room);
    }

    #[inline(always)]
    fn gather(self, read: impl Fn(usize) -> [f32; 4]) -> [Wide<S>; 4] {
        let rows = [self.join(&read, 0), self.join(&read, 1), self.join(&read, 2), self.join(&read, 3)];
        let [x, y, z, w] = self.transposed(rows);
        [Wide(x), Wide(y), Wide(z), Wide(w)]
    }

    #[inline(always)]
    fn scatter(self, [x, y, z, w]: [Wide<S>; 4], mut write: impl FnMut(usize, [f32; 4])) {
        let rows = self.transposed([x.0, y.0, z.0, w.0]);
        self.split(rows[0], &mut write, 0);
        self.split(rows[1], &mut write, 1);
        self.split(rows[2], &mut write, 2);
        self.split(rows[3], &mut write, 3);
    }
}

impl<S: Simd> Native<S> {
    /// The records of every fourth lane from the `first`, end to end.
    #[inline(always)]
    fn join(self, read: &impl Fn(usize) -> [f32; 4], first: usize) -> S::f32s {
        macro_rules! record {
            ($block:literal) => {
                f32x4::load_array(self.0, read(first + 4 * $block))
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
    fn split(self, vector: S::f32s, write: &mut impl FnMut(usize, [f32; 4]), first: usize) {
        macro_rules! store {
            ($($block:literal: $record:expr),*) => {{ $(write(first + 4 * $block, $record.to_array());)* }};
        }
        match Self::LANES {
            4 => store!(0: f32x4::from_slice(self.0, vector.as_slice())),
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

    /// Transposes each block of four lanes by itself.
    #[inline(always)]
    fn transposed(self, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 4] {
        let ([ac_low, ac_high], [bd_low, bd_high]) = (self.zipped(a, c), self.zipped(b, d));
        let ([x, y], [z, w]) = (self.zipped(ac_low, bd_low), self.zipped(ac_high, bd_high));
        [x, y, z, w]
    }

    /// Interleaves two vectors within each block of four lanes, which is far quicker than across them.
    #[inline(always)]
    fn zipped(self, a: S::f32s, b: S::f32s) -> [S::f32s; 2] {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            macro_rules! with {
                ($zip:path, $token:expr, $Vector:ident) => {{
                    let (a, b) = (
                        $Vector::from_slice($token, a.as_slice()),
                        $Vector::from_slice($token, b.as_slice()),
                    );
                    let (low, high) = $zip($token, a, b);
                    [
                        S::f32s::from_slice(self.0, low.as_slice()),
                        S::f32s::from_slice(self.0, high.as_slice()),
                    ]
                }};
            }
            match (Self::LANES, self.0.level().as_avx2(), self.0.level().as_avx512()) {
                (8, Some(avx2), _) => return with!(x86::zip_8, avx2, f32x8),
                (16, _, Some(avx512)) => return with!(x86::zip_16, avx512, f32x16),
                _ => {}
            }
        }
        assert_eq!(Self::LANES, 4);
        [a.zip_low(b), a.zip_high(b)]
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, Avx512, SimdInto, f32x8, f32x16, kernel};

    kernel! {
        #[inline(always)]
        pub fn zip_8(avx2: Avx2, a: f32x8<Avx2>, b: f32x8<Avx2>) -> (f32x8<Avx2>, f32x8<Avx2>) {
            let (a, b) = (a.into(), b.into());
            (_mm256_unpacklo_ps(a, b).simd_into(avx2), _mm256_unpackhi_ps(a, b).simd_into(avx2))
        }
    }

    kernel! {
        #[inline(always)]
        pub fn zip_16(avx512: Avx512, a: f32x16<Avx512>, b: f32x16<Avx512>) -> (f32x16<Avx512>, f32x16<Avx512>) {
            let (a, b) = (a.into(), b.into());
            (_mm512_unpacklo_ps(a, b).simd_into(avx512), _mm512_unpackhi_ps(a, b).simd_into(avx512))
        }
    }
}

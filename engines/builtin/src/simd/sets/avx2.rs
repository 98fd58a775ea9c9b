//! Eight lanes on most x86-64 CPUs.

use std::arch::x86_64::*;

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Avx2> {
        let has_all = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("lzcnt") && is_x86_feature_detected!("popcnt");
        has_all.then_some(Avx2(()))
    }

    /// Runs a kernel, which is compiled for these instructions as far as it is inlined.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce(Avx2) -> T) -> T {
        #[inline]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<T>(set: Avx2, kernel: impl FnOnce(Avx2) -> T) -> T {
            kernel(set)
        }
        // SAFETY: `detect` has found every one of those features.
        unsafe { enabled(self, kernel) }
    }
}

width! {
    Avx2: 8 lanes, reals __m256, masks __m256, blocks [0, 1] of __m128;
    add _mm256_add_ps, subtract _mm256_sub_ps, multiply _mm256_mul_ps, divide _mm256_div_ps,
    root _mm256_sqrt_ps, splat _mm256_set1_ps;
    negative |a| _mm256_xor_ps(a, _mm256_set1_ps(-0.0));
    magnitude |a| _mm256_andnot_ps(_mm256_set1_ps(-0.0), a);
    above |a, b| _mm256_cmp_ps::<_CMP_GT_OQ>(a, b);
    select |mask, a, b| _mm256_blendv_ps(b, a, mask);
    has_flags |a, flags| has_any(_mm256_castps_si256(a), _mm256_set1_epi32(flags as i32));
    and _mm256_and_ps, or _mm256_or_ps, not |a| _mm256_xor_ps(a, _mm256_castsi256_ps(_mm256_set1_epi32(-1)));
    to_bits |mask| _mm256_movemask_ps(mask) as u32;
    from_bits |bits| has_any(_mm256_set1_epi32(bits as i32), _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128));
    // The comparison is signed, so the top bits are turned over.
    are_below |a, bound| {
        let a = _mm256_xor_si256(_mm256_castps_si256(a), _mm256_set1_epi32(i32::MIN));
        _mm256_movemask_epi8(_mm256_cmpgt_epi32(_mm256_set1_epi32(bound as i32 ^ i32::MIN), a)) == -1
    };
    join |blocks| _mm256_set_m128(blocks[1], blocks[0]);
    split |a| {
        let a = opaque(a);
        [_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a)]
    };
    zip _mm256_unpacklo_ps, _mm256_unpackhi_ps;
    at_least _mm256_max_ps, at_most _mm256_min_ps;
    compress |bits, a| {
        let lanes = _mm_cvtsi64_si128(SET_LANES[bits as usize & 0xff]);
        _mm256_permutevar8x32_ps(a, _mm256_cvtepu8_epi32(lanes))
    };
}

/// Hides how a vector was made, or the compiler would split its sources and shuffle each block by itself.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut a: __m256) -> __m256 {
    // SAFETY: it has no instructions.
    unsafe { std::arch::asm!("/* {0} */", inout(ymm_reg) a, options(pure, nomem, nostack, preserves_flags)) };
    a
}

#[inline]
#[target_feature(enable = "avx2")]
fn has_any(a: __m256i, flags: __m256i) -> __m256 {
    let has_none = _mm256_cmpeq_epi32(_mm256_and_si256(a, flags), _mm256_setzero_si256());
    _mm256_castsi256_ps(_mm256_xor_si256(has_none, _mm256_set1_epi32(-1)))
}

/// For each mask, the numbers of its set bits, one to a byte from the lowest.
static SET_LANES: [i64; 256] = {
    let (mut table, mut bits) = ([0; 256], 1);
    while bits < 256 {
        table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as i64;
        bits += 1;
    }
    table
};

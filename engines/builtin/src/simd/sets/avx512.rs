//! Sixteen lanes on recent x86-64 CPUs. VBMI2 is asked for to leave out the first CPUs with AVX-512, which lower
//! their clock when it is used.

use std::arch::x86_64::*;

use super::Avx2;

#[derive(Clone, Copy)]
pub struct Avx512(Avx2);

impl Avx512 {
    pub fn detect() -> Option<Avx512> {
        let has_all = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("lzcnt") && is_x86_feature_detected!("popcnt");
        Avx2::detect().filter(|_| has_all).map(Avx512)
    }

    #[inline]
    pub fn narrower(self) -> Avx2 {
        self.0
    }

    /// Runs a kernel, which is compiled for these instructions as far as it is inlined.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce(Avx512) -> T) -> T {
        #[inline]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<T>(set: Avx512, kernel: impl FnOnce(Avx512) -> T) -> T {
            kernel(set)
        }
        // SAFETY: `detect` has found every one of those features.
        unsafe { enabled(self, kernel) }
    }
}

width! {
    Avx512: 16 lanes, reals __m512, masks __mmask16, blocks [0, 1, 2, 3] of __m128;
    add _mm512_add_ps, subtract _mm512_sub_ps, multiply _mm512_mul_ps, divide _mm512_div_ps,
    root _mm512_sqrt_ps, splat _mm512_set1_ps;
    negative |a| _mm512_xor_ps(a, _mm512_set1_ps(-0.0));
    magnitude |a| _mm512_abs_ps(a);
    above |a, b| _mm512_cmp_ps_mask::<_CMP_GT_OQ>(a, b);
    select |mask, a, b| _mm512_mask_blend_ps(mask, b, a);
    has_flags |a, flags| _mm512_test_epi32_mask(_mm512_castps_si512(a), _mm512_set1_epi32(flags as i32));
    and u16::bitand, or u16::bitor, not |a| !a;
    to_bits |mask| u32::from(mask);
    from_bits |bits| bits as u16;
    are_below |a, bound| _mm512_cmplt_epu32_mask(_mm512_castps_si512(a), _mm512_set1_epi32(bound as i32)) == 0xffff;
    join |blocks| {
        let (low, high) = (_mm256_set_m128(blocks[1], blocks[0]), _mm256_set_m128(blocks[3], blocks[2]));
        _mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high)
    };
    split |a| {
        let a = opaque(a);
        [_mm512_castps512_ps128(a), _mm512_extractf32x4_ps::<1>(a), _mm512_extractf32x4_ps::<2>(a), _mm512_extractf32x4_ps::<3>(a)]
    };
    zip _mm512_unpacklo_ps, _mm512_unpackhi_ps;
    at_least _mm512_max_ps, at_most _mm512_min_ps;
    compress |bits, a| _mm512_maskz_compress_ps(bits as u16, a);
}

/// Hides how a vector was made, or the compiler would split its sources and shuffle each block by itself.
#[inline]
#[target_feature(enable = "avx512f")]
fn opaque(mut a: __m512) -> __m512 {
    // SAFETY: it has no instructions.
    unsafe { std::arch::asm!("/* {0} */", inout(zmm_reg) a, options(pure, nomem, nostack, preserves_flags)) };
    a
}

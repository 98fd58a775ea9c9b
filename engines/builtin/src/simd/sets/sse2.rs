//! Four lanes on every x86-64 CPU.

use std::arch::x86_64::*;

#[derive(Clone, Copy, Default)]
pub struct Sse2;

width! {
    Sse2: 4 lanes, reals __m128, masks __m128, blocks [0] of __m128;
    add _mm_add_ps, subtract _mm_sub_ps, multiply _mm_mul_ps, divide _mm_div_ps, root _mm_sqrt_ps, splat _mm_set1_ps;
    negative |a| _mm_xor_ps(a, _mm_set1_ps(-0.0));
    magnitude |a| _mm_andnot_ps(_mm_set1_ps(-0.0), a);
    above |a, b| _mm_cmpgt_ps(a, b);
    select |mask, a, b| _mm_or_ps(_mm_and_ps(mask, a), _mm_andnot_ps(mask, b));
    has_flags |a, flags| is_nonzero(_mm_and_si128(_mm_castps_si128(a), _mm_set1_epi32(flags as i32)));
    and _mm_and_ps, or _mm_or_ps, not |a| _mm_xor_ps(a, _mm_castsi128_ps(_mm_set1_epi32(-1)));
    to_bits |mask| _mm_movemask_ps(mask) as u32;
    from_bits |bits| is_nonzero(_mm_and_si128(_mm_set1_epi32(bits as i32), _mm_setr_epi32(1, 2, 4, 8)));
    // The comparison is signed, so the top bits are turned over.
    are_below |a, bound| {
        let a = _mm_xor_si128(_mm_castps_si128(a), _mm_set1_epi32(i32::MIN));
        _mm_movemask_epi8(_mm_cmplt_epi32(a, _mm_set1_epi32(bound as i32 ^ i32::MIN))) == 0xffff
    };
    join |blocks| blocks[0];
    split |a| [a];
    zip _mm_unpacklo_ps, _mm_unpackhi_ps;
    at_least _mm_max_ps, at_most _mm_min_ps;
}

#[inline]
#[target_feature(enable = "sse2")]
fn is_nonzero(a: __m128i) -> __m128 {
    _mm_castsi128_ps(_mm_xor_si128(_mm_cmpeq_epi32(a, _mm_setzero_si128()), _mm_set1_epi32(-1)))
}

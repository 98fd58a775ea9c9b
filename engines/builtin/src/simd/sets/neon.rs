//! Four lanes on 64-bit ARM.

use std::arch::aarch64::*;

#[derive(Clone, Copy, Default)]
pub struct Neon;

width! {
    Neon: 4 lanes, reals float32x4_t, masks uint32x4_t, blocks [0] of float32x4_t;
    add vaddq_f32, subtract vsubq_f32, multiply vmulq_f32, divide vdivq_f32, root vsqrtq_f32, splat vdupq_n_f32;
    negative |a| vnegq_f32(a);
    magnitude |a| vabsq_f32(a);
    above |a, b| vcgtq_f32(a, b);
    select |mask, a, b| vbslq_f32(mask, a, b);
    has_flags |a, flags| vtstq_u32(vreinterpretq_u32_f32(a), vdupq_n_u32(flags));
    and vandq_u32, or vorrq_u32, not |a| vmvnq_u32(a);
    to_bits |mask| vaddvq_u32(vandq_u32(mask, LANE_BITS));
    from_bits |bits| vtstq_u32(vdupq_n_u32(bits), LANE_BITS);
    are_below |a, bound| vmaxvq_u32(vreinterpretq_u32_f32(a)) < bound;
    join |blocks| blocks[0];
    split |a| [a];
    zip vzip1q_f32, vzip2q_f32;
}

// SAFETY: any bits are a vector.
const LANE_BITS: uint32x4_t = unsafe { std::mem::transmute([1u32, 2, 4, 8]) };

//! Four lanes on WebAssembly, if the build has `simd128`.

use std::arch::wasm32::*;

#[derive(Clone, Copy, Default)]
pub struct Simd128;

width! {
    Simd128: 4 lanes, reals v128, masks v128, blocks [0] of v128;
    add f32x4_add, subtract f32x4_sub, multiply f32x4_mul, divide f32x4_div, root f32x4_sqrt, splat f32x4_splat;
    negative |a| f32x4_neg(a);
    magnitude |a| f32x4_abs(a);
    above |a, b| f32x4_gt(a, b);
    select |mask, a, b| v128_bitselect(a, b, mask);
    has_flags |a, flags| u32x4_ne(v128_and(a, u32x4_splat(flags)), u32x4_splat(0));
    and v128_and, or v128_or, not |a| v128_not(a);
    to_bits |mask| u32::from(i32x4_bitmask(mask));
    from_bits |bits| u32x4_ne(v128_and(u32x4_splat(bits), u32x4(1, 2, 4, 8)), u32x4_splat(0));
    are_below |a, bound| i32x4_all_true(u32x4_lt(a, u32x4_splat(bound)));
    join |blocks| blocks[0];
    split |a| [a];
    zip i32x4_shuffle::<0, 4, 1, 5>, i32x4_shuffle::<2, 6, 3, 7>;
}

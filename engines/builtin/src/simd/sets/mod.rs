//! A [`Width`](super::Width) and its [`Real`](super::Real) for each instruction set, straight on its intrinsics.
//!
//! A SIMD library puts several layers of inlined functions around each operation, which doubles the time that the
//! kernels take to compile. A file here only names the instructions, and `width!` writes the rest.

#![allow(unsafe_code, reason = "intrinsics need a proof that the CPU has them, which each set's type is")]

/// Implements `Width` for a type of which a value exists only if the CPU has the instructions. A vector is made only
/// from such a value or from another vector, so it is the same proof.
///
/// `join` takes the records of every fourth lane, `split` hands them back, and `zip` interleaves two vectors within
/// each block of four lanes. `at_least` and `at_most` must give their second operand for equal zeros and for NaN.
#[allow(unused_macros, reason = "some targets have no SIMD")]
macro_rules! width {
    (
        $Set:ident: $lanes:literal lanes, reals $Reals:ty, masks $Masks:ty, blocks [$($block:literal),*] of $Block:ty;
        add $add:path, subtract $sub:path, multiply $mul:path, divide $div:path, root $root:path, splat $splat:path;
        negative |$negative_a:ident| $negative:expr;
        magnitude |$magnitude_a:ident| $magnitude:expr;
        above |$above_a:ident, $above_b:ident| $above:expr;
        select |$select_mask:ident, $select_a:ident, $select_b:ident| $select:expr;
        has_flags |$flags_a:ident, $flags_b:ident| $has_flags:expr;
        and $and:path, or $or:path, not |$not_a:ident| $not:expr;
        to_bits |$to_bits_a:ident| $to_bits:expr;
        from_bits |$from_bits_a:ident| $from_bits:expr;
        are_below |$below_a:ident, $below_b:ident| $are_below:expr;
        join |$join_a:ident| $join:expr;
        split |$split_a:ident| $split:expr;
        zip $zip_low:path, $zip_high:path;
        $(at_least $max:path, at_most $min:path;)?
        $(compress |$compress_bits:ident, $compress_a:ident| $compress:expr;)?
    ) => {
        #[allow(unused_unsafe, reason = "not every set's intrinsics are unsafe")]
        const _: () = {
            use std::mem::transmute;
            use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

            use $crate::simd::{Real, Width};

            #[derive(Clone, Copy)]
            pub struct Reals($Reals);

            #[derive(Clone, Copy)]
            pub struct Masks($Masks);

            width!(@operators Reals: Add add $add, Sub sub $sub, Mul mul $mul, Div div $div);
            width!(@operators Masks: BitAnd bitand $and, BitOr bitor $or);
            width!(@by_constant $splat: Add add $add, Sub sub $sub, Mul mul $mul);

            impl Neg for Reals {
                type Output = Reals;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn neg(self) -> Reals {
                    let $negative_a = self.0;
                    Reals(width!(@run $negative))
                }
            }

            impl Not for Masks {
                type Output = Masks;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn not(self) -> Masks {
                    let $not_a = self.0;
                    Masks(width!(@run $not))
                }
            }

            impl Real for Reals {
                type Mask = Masks;

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn like(self, value: f32) -> Reals {
                    Reals(width!(@run $splat(value)))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn above(self, Reals($above_b): Reals) -> Masks {
                    let $above_a = self.0;
                    Masks(width!(@run $above))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn when(self, Masks($select_mask): Masks, Reals($select_b): Reals) -> Reals {
                    let $select_a = self.0;
                    Reals(width!(@run $select))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn bits(Masks($to_bits_a): Masks) -> u32 {
                    width!(@run $to_bits)
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn has_flags(self, $flags_b: u32) -> Masks {
                    let $flags_a = self.0;
                    Masks(width!(@run $has_flags))
                }

                $(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn at_least(self, floor: Reals) -> Reals {
                        Reals(width!(@run $max(self.0, floor.0)))
                    }

                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn at_most(self, ceiling: Reals) -> Reals {
                        Reals(width!(@run $min(self.0, ceiling.0)))
                    }
                )?

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn root(self) -> Reals {
                    Reals(width!(@run $root(self.0)))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn magnitude(self) -> Reals {
                    let $magnitude_a = self.0;
                    Reals(width!(@run $magnitude))
                }
            }

            /// Transposes each block of four lanes by itself, which is far quicker than across blocks.
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn transposed(Reals(a): Reals, Reals(b): Reals, Reals(c): Reals, Reals(d): Reals) -> [Reals; 4] {
                width!(@run {
                    let (ac_low, ac_high) = ($zip_low(a, c), $zip_high(a, c));
                    let (bd_low, bd_high) = ($zip_low(b, d), $zip_high(b, d));
                    let (x, y) = ($zip_low(ac_low, bd_low), $zip_high(ac_low, bd_low));
                    let (z, w) = ($zip_low(ac_high, bd_high), $zip_high(ac_high, bd_high));
                    [Reals(x), Reals(y), Reals(z), Reals(w)]
                })
            }

            /// The first lanes of a slice of numbers of 32 bits, as they lie.
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read<T: bytemuck::Pod>(values: &[T]) -> $Reals {
                assert!(size_of_val(values) >= size_of::<$Reals>());
                // SAFETY: the slice is long enough, and any bits are a vector.
                unsafe { *values.as_ptr().cast::<Unaligned>() }.0
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write<T: bytemuck::Pod>(vector: $Reals, values: &mut [T]) {
                assert!(size_of_val(values) >= size_of::<$Reals>());
                // SAFETY: the slice is long enough, and any bits are plain data.
                unsafe { *values.as_mut_ptr().cast::<Unaligned>() = Unaligned(vector) };
            }

            #[derive(Clone, Copy)]
            #[repr(C, packed)]
            struct Unaligned($Reals);

            impl Width for $Set {
                type Real = Reals;
                const LANES: usize = $lanes;

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn splat(self, value: f32) -> Reals {
                    Reals(width!(@run $splat(value)))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn mask(self, $from_bits_a: u32) -> Masks {
                    Masks(width!(@run $from_bits))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn load(self, values: &[f32]) -> Reals {
                    Reals(read(values))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn store(self, value: Reals, values: &mut [f32]) {
                    write(value.0, values);
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn are_below(self, indices: &[u32], $below_b: u32) -> bool {
                    let $below_a = read(indices);
                    width!(@run $are_below)
                }

                $(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn compress(self, $compress_bits: u32, values: &[u32], room: &mut [u32]) {
                        let $compress_a = read(values);
                        write(width!(@run $compress), room);
                    }
                )?

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn gather(self, read: impl Fn(usize) -> [f32; 4]) -> [Reals; 4] {
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn join(read: &impl Fn(usize) -> [f32; 4], first: usize) -> Reals {
                        let $join_a = [$({
                            let record = read(first + 4 * $block);
                            width!(@run transmute::<[f32; 4], $Block>(record))
                        }),*];
                        Reals(width!(@run $join))
                    }
                    transposed(join(&read, 0), join(&read, 1), join(&read, 2), join(&read, 3))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn scatter(self, [x, y, z, w]: [Reals; 4], mut write: impl FnMut(usize, [f32; 4])) {
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn split(Reals($split_a): Reals, write: &mut impl FnMut(usize, [f32; 4]), first: usize) {
                        let blocks = width!(@run $split);
                        $(write(first + 4 * $block, width!(@run transmute::<$Block, [f32; 4]>(blocks[$block])));)*
                    }
                    let [a, b, c, d] = transposed(x, y, z, w);
                    split(a, &mut write, 0);
                    split(b, &mut write, 1);
                    split(c, &mut write, 2);
                    split(d, &mut write, 3);
                }
            }
        };
    };
    (@run $instructions:expr) => {
        // SAFETY: a value of the set's type exists, so the CPU has these. They touch no memory.
        unsafe { $instructions }
    };
    (@operators $Type:ident: $($Trait:ident $method:ident $intrinsic:path),*) => {$(
        impl $Trait for $Type {
            type Output = $Type;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, other: $Type) -> $Type {
                $Type(width!(@run $intrinsic(self.0, other.0)))
            }
        }
    )*};
    (@by_constant $splat:path: $($Trait:ident $method:ident $intrinsic:path),*) => {$(
        impl $Trait<f32> for Reals {
            type Output = Reals;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, other: f32) -> Reals {
                Reals(width!(@run $intrinsic(self.0, $splat(other))))
            }
        }
    )*};
}

cfg_select! {
    target_arch = "x86_64" => {
        mod sse2;
        pub use sse2::Sse2 as Baseline;
    }
    all(target_arch = "aarch64", target_feature = "neon") => {
        mod neon;
        pub use neon::Neon as Baseline;
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        mod wasm;
        pub use wasm::Simd128 as Baseline;
    }
    _ => {
        pub use super::Scalar as Baseline;
    }
}

cfg_select! {
    all(target_arch = "x86_64", not(debug_assertions)) => {
        mod avx2;
        mod avx512;
        pub use {avx2::Avx2, avx512::Avx512};
    }
    _ => {}
}

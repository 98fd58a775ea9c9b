//! Choosing the instructions that kernels run with.

use fearless_simd::{Level, prelude::*};

use super::Width;

/// Runs an expression with a [`Native`](super::Native) width of a level. Each arm is a copy of the kernel, so the
/// level between the baseline and AVX2, which has no more lanes, goes without.
macro_rules! dispatch {
    ($level:expr, $width:pat => $value:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512(simd) => dispatch!(@with simd, $width => $value),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2(simd) => dispatch!(@with simd, $width => $value),
            _ => dispatch!(@with $crate::simd::baseline(), $width => $value),
        }
    };
    (@with $simd:expr, $width:pat => $value:expr) => {{
        let simd = $simd;
        fearless_simd::Simd::vectorize(simd, #[inline(always)] || {
            let $width = $crate::simd::Native(simd);
            $value
        })
    }};
}
pub(crate) use dispatch;

/// What every CPU of this architecture has: four lanes.
#[inline(always)]
pub fn baseline() -> impl Simd {
    cfg_select! {
        all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2") => {
            Level::baseline().as_sse2().expect("the target has SSE2")
        }
        all(target_arch = "aarch64", target_feature = "neon") => {
            Level::baseline().as_neon().expect("the target has Neon")
        }
        _ => fearless_simd::Fallback::new(),
    }
}

/// The best level of this CPU that has at most so many lanes.
pub fn level_of_at_most(lanes: usize) -> Level {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = best.as_avx2().map(Level::Avx2);
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = None;
    let mut levels = [best].into_iter().chain(lesser);
    levels.find(|&level| lanes_of(level) <= lanes).unwrap_or(Level::baseline())
}

pub fn lanes_of(level: Level) -> usize {
    fn of<W: Width>(_: W) -> usize {
        W::LANES
    }
    dispatch!(level, width => of(width))
}

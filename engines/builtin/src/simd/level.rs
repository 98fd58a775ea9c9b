//! Choosing the instructions that kernels run with.
//!
//! Each level is a copy of every kernel. A build with debug assertions has only the baseline, as its code is several
//! times as large, and would take minutes to compile.

#[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
use super::sets::{Avx2, Avx512};
use super::{Baseline, Width};

/// An instruction set that this CPU has.
#[derive(Clone, Copy)]
pub enum Level {
    Baseline,
    #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
    Avx2(Avx2),
    #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
    Avx512(Avx512),
}

/// Runs an expression with the [`Width`] of a level.
macro_rules! dispatch {
    ($level:expr, $width:pat => $value:expr) => {
        match $level {
            $crate::simd::Level::Baseline => $crate::simd::Level::run_baseline(
                #[inline(always)]
                |$width| $value,
            ),
            #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
            $crate::simd::Level::Avx2(set) => set.run(
                #[inline(always)]
                |$width| $value,
            ),
            #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
            $crate::simd::Level::Avx512(set) => set.run(
                #[inline(always)]
                |$width| $value,
            ),
        }
    };
}
pub(crate) use dispatch;

impl Level {
    /// Those that this CPU has, from the narrowest.
    pub fn available() -> impl Iterator<Item = Level> {
        let levels = [
            Some(Level::Baseline),
            #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
            Avx2::detect().map(Level::Avx2),
            #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
            Avx512::detect().map(Level::Avx512),
        ];
        levels.into_iter().flatten()
    }

    /// The widest that has at most so many lanes.
    pub fn of_at_most(lanes: usize) -> Level {
        Level::available().filter(|level| level.lanes() <= lanes).last().unwrap_or(Level::Baseline)
    }

    /// The narrowest that takes so many lanes at once, or else this. Empty lanes cost as much as full ones.
    #[inline]
    pub fn narrowed(self, lanes: usize) -> Level {
        match self {
            _ if lanes <= Baseline::LANES => Level::Baseline,
            #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
            Level::Avx512(set) if lanes <= Avx2::LANES => Level::Avx2(set.narrower()),
            _ => self,
        }
    }

    pub fn lanes(self) -> usize {
        fn of<W: Width>(_: W) -> usize {
            W::LANES
        }
        dispatch!(self, width => of(width))
    }

    /// Out of line as the other levels are, so that the caller's code stays small.
    #[inline(never)]
    pub fn run_baseline<T>(kernel: impl FnOnce(Baseline) -> T) -> T {
        kernel(Default::default())
    }
}

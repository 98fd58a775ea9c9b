//! Solving up to three rows at once, by factoring their couplings as `K = L D Lᵀ`.

use crate::simd::Real;
use crate::solver::row::{Masses, Row};

pub struct Block<R, const N: usize> {
    pub rows: [Row<R>; N],
    /// `L` below the diagonal, and the reciprocals of `D` on it: zero for a row along which nothing can move.
    factors: [[R; N]; N],
}

#[expect(clippy::needless_range_loop, reason = "indices show the triangles")]
impl<R: Real, const N: usize> Block<R, N> {
    #[inline(always)]
    pub fn new(rows: [Row<R>; N], masses: &Masses<R>) -> Self {
        let mut k = [[masses.zero(); N]; N];
        for i in 0..N {
            for j in 0..=i {
                k[i][j] = masses.coupling(&rows[i], &rows[j]);
            }
        }
        for pivot in 0..N {
            k[pivot][pivot] = k[pivot][pivot].inverse_or_zero();
            for i in (pivot + 1..N).rev() {
                let factor = k[i][pivot] * k[pivot][pivot];
                for j in pivot + 1..=i {
                    k[i][j] = k[i][j] - factor * k[j][pivot];
                }
                k[i][pivot] = factor;
            }
        }
        Block { rows, factors: k }
    }

    /// The impulses that change the rows' rates by `x`.
    #[inline(always)]
    pub fn solve(&self, mut x: [R; N]) -> [R; N] {
        for i in 0..N {
            for j in 0..i {
                x[i] = x[i] - self.factors[i][j] * x[j];
            }
        }
        for i in (0..N).rev() {
            x[i] = x[i] * self.factors[i][i];
            for j in i + 1..N {
                x[i] = x[i] - self.factors[j][i] * x[j];
            }
        }
        x
    }
}

//! Solving up to three rows at once, by factoring their couplings as `K = L D Lᵀ`.

use crate::simd::Real;
use crate::solver::row::{Both, Masses, Row};

/// With `PINS`, the first two rows are along x and along y, as those of a hinge or a weld are. That saves half of the arithmetic.
pub struct Block<R, const N: usize, const PINS: bool> {
    rows: [Row<R>; N],
    /// `L` below the diagonal, and the reciprocals of `D` on it: zero for a row along which nothing can move.
    /// A hinge has Cramer's rule instead, whose divisions need not wait for each other: `K` on and below the diagonal, and
    /// above it the reciprocal of the determinant.
    factors: [[R; N]; N],
}

#[expect(clippy::needless_range_loop, reason = "indices show the triangles")]
impl<R: Real, const N: usize, const PINS: bool> Block<R, N, PINS> {
    #[inline(always)]
    pub fn new(rows: [Row<R>; N], masses: &Masses<R>) -> Self {
        let mut k = [[masses.zero(); N]; N];
        for i in 0..N {
            for j in 0..=i {
                k[i][j] = match PINS {
                    true if i == j && i < 2 => masses.parallel_coupling(&rows[i], &rows[j]),
                    true => masses.turning(&rows[i], &rows[j]),
                    false => masses.coupling(&rows[i], &rows[j]),
                };
            }
        }
        if PINS && let [xx, scale, xy, yy] = k.as_flattened_mut() {
            // Scaled by a mass, the determinant cannot overflow.
            let (mass, [xy_before, yy_before]) = (masses.linear().inverse_or_zero(), [*xy, *yy]);
            (*xx, *xy, *yy) = (*xx * mass, *xy * mass, *yy * mass);
            *scale = (*xx * yy_before - *xy * xy_before).inverse_or_zero();
            return Block { rows, factors: k };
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
        if PINS && let (&[xx, scale, xy, yy], [first, second]) = (self.factors.as_flattened(), &mut x[..]) {
            (*first, *second) = ((yy * *first - xy * *second) * scale, (xx * *second - xy * *first) * scale);
            return x;
        }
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

    #[inline(always)]
    pub fn rate(&self, row: usize, velocities: &Both<R>) -> R {
        match PINS && row < 2 {
            true => velocities.linear()[row] + velocities.turning(&self.rows[row]),
            false => velocities.along(&self.rows[row]),
        }
    }

    /// Of one of its rows with another. If it pins, that one must only turn.
    #[inline(always)]
    pub fn coupling(&self, row: usize, other: &Row<R>, masses: &Masses<R>) -> R {
        match PINS {
            true => masses.turning(&self.rows[row], other),
            false => masses.coupling(&self.rows[row], other),
        }
    }

    /// The whole of some impulses along the rows. `None` if there are no rows.
    #[inline(always)]
    pub fn sum(&self, impulses: [R; N]) -> Option<Row<R>> {
        let mut sum = self.rows.first()?.times(impulses[0]);
        for i in 1..N {
            sum = sum.plus(self.rows[i].times(impulses[i]));
        }
        Some(if PINS { Row { x: impulses[0], y: impulses[1], ..sum } } else { sum })
    }
}

//! The sparse factorisation `L D Lᵀ` of a matrix with a block of 3 x 3 for each body and each link between two.

use super::ordering::Pattern;
use crate::math::MinMax;

/// Along x, along y, and of the angle.
pub type Triple = [f64; 3];
/// By rows.
type Block = [Triple; 3];

#[derive(Default)]
pub struct Matrix {
    /// Once it is factorised, each has its part of `L` below the diagonal, and the reciprocals of `D` on it. Those
    /// past the pattern's size take what is added for bodies that do not move.
    diagonal: Vec<Block>,
    /// In the pattern's order, with one more for links to such bodies.
    below: Vec<Block>,
    /// The blocks of the column in hand, times `D`.
    column: Vec<Block>,
}

impl Matrix {
    /// Starts with the masses on the diagonal.
    pub fn reset(&mut self, pattern: &Pattern, masses: &[Triple]) {
        self.diagonal.clear();
        self.diagonal
            .extend(masses.iter().map(|&[x, y, angle]| [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, angle]]));
        self.below.clear();
        self.below.resize(pattern.rows.len() + 1, Block::default());
    }

    /// Adds `weight j jᵀ`, for a row `j` that has a part for each of two bodies.
    #[inline(always)]
    pub fn add(&mut self, ends: [u32; 2], block: u32, parts: [Triple; 2], weight: f64) {
        for (end, part) in ends.into_iter().zip(parts) {
            let own = &mut self.diagonal[end as usize];
            for i in 0..3 {
                (0..=i).for_each(|j| own[i][j] += weight * part[i] * part[j]);
            }
        }
        let [earlier, later] = if ends[0] < ends[1] { parts } else { [parts[1], parts[0]] };
        let block = &mut self.below[block as usize];
        for i in 0..3 {
            (0..3).for_each(|j| block[i][j] += weight * later[i] * earlier[j]);
        }
    }

    /// Adds what two terms of one row make together, beyond what each makes alone. They may share bodies.
    pub fn add_cross(
        &mut self,
        pattern: &Pattern,
        [first, second]: [([u32; 2], [Triple; 2]); 2],
        weight: f64,
    ) {
        for (one, p) in first.0.into_iter().zip(first.1) {
            for (other, q) in second.0.into_iter().zip(second.1) {
                let [earlier, later] = if one < other { [p, q] } else { [q, p] };
                for (i, j) in (0..3).flat_map(|i| (0..3).map(move |j| (i, j))) {
                    match one == other {
                        true => self.diagonal[one as usize][i][j] += weight * (p[i] * q[j] + q[i] * p[j]),
                        false => {
                            self.below[pattern.block([one, other]) as usize][i][j] +=
                                weight * later[i] * earlier[j]
                        }
                    }
                }
            }
        }
    }

    /// No true pivot is below its mass, so that bounds what rounding can do to one.
    pub fn factorise(&mut self, pattern: &Pattern, masses: &[Triple]) {
        for (pivot, mass) in masses[..pattern.size()].iter().enumerate() {
            let own = &mut self.diagonal[pivot];
            let first = 1.0 / own[0][0].at_least(mass[0]);
            let (l10, l20) = (own[1][0] * first, own[2][0] * first);
            let (second, coupling) =
                (1.0 / (own[1][1] - l10 * own[1][0]).at_least(mass[1]), own[2][1] - l20 * own[1][0]);
            let l21 = coupling * second;
            let third = 1.0 / (own[2][2] - l20 * own[2][0] - l21 * coupling).at_least(mass[2]);
            *own = [[first, 0.0, 0.0], [l10, second, 0.0], [l20, l21, third]];

            let blocks = pattern.column(pivot);
            let (done, later) = self.below.split_at_mut(blocks.end);
            let (rows, factors) = (&pattern.rows[blocks.clone()], &mut done[blocks.clone()]);
            self.column.clear();
            for block in factors.iter_mut() {
                let mut scaled = Block::default();
                for i in 0..3 {
                    let [x, y, angle] = block[i];
                    let y = y - l10 * x;
                    let angle = angle - l20 * x - l21 * y;
                    (scaled[0][i], scaled[1][i], scaled[2][i]) = (x, y, angle);
                    block[i] = [x * first, y * second, angle * third];
                }
                self.column.push(scaled);
            }

            // Each later column that this one has a block in has all the rows that follow it here.
            for (i, (&column, scaled)) in rows.iter().zip(&self.column).enumerate() {
                subtract_product(&mut self.diagonal[column as usize], &factors[i], scaled);
                let mut target = pattern.column(column as usize).start;
                for (&row, factor) in rows[i + 1..].iter().zip(&factors[i + 1..]) {
                    while pattern.rows[target] != row {
                        target += 1;
                    }
                    subtract_product(&mut later[target - blocks.end], factor, scaled);
                }
            }
        }
    }

    /// Replaces the right-hand side of each body in the pattern with its part of the solution.
    pub fn solve(&self, pattern: &Pattern, x: &mut [Triple]) {
        for pivot in 0..pattern.size() {
            let (own, mut value) = (&self.diagonal[pivot], x[pivot]);
            value[1] -= own[1][0] * value[0];
            value[2] -= own[2][0] * value[0] + own[2][1] * value[1];
            for (&row, block) in
                pattern.rows[pattern.column(pivot)].iter().zip(&self.below[pattern.column(pivot)])
            {
                let target = &mut x[row as usize];
                (0..3).for_each(|i| target[i] -= dot(&block[i], &value));
            }
            x[pivot] = [value[0] * own[0][0], value[1] * own[1][1], value[2] * own[2][2]];
        }
        for pivot in (0..pattern.size()).rev() {
            let (own, mut value) = (&self.diagonal[pivot], x[pivot]);
            for (&row, block) in
                pattern.rows[pattern.column(pivot)].iter().zip(&self.below[pattern.column(pivot)])
            {
                let known = x[row as usize];
                (0..3).for_each(|j| value[j] -= dot(&[block[0][j], block[1][j], block[2][j]], &known));
            }
            value[1] -= own[2][1] * value[2];
            value[0] -= own[1][0] * value[1] + own[2][0] * value[2];
            x[pivot] = value;
        }
    }
}

#[inline]
pub fn dot(a: &Triple, b: &Triple) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
fn subtract_product(target: &mut Block, left: &Block, right: &Block) {
    for i in 0..3 {
        for j in 0..3 {
            target[i][j] -= left[i][0] * right[0][j] + left[i][1] * right[1][j] + left[i][2] * right[2][j];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::direct::ordering::Ordering;

    #[test]
    fn a_random_sparse_system_is_solved() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.u32(2..40);
            let link = |random: &mut fastrand::Rng| [random.u32(0..count), random.u32(0..count)];
            let links: Vec<_> = (0..2 * count).map(|_| link(&mut random)).filter(|[a, b]| a != b).collect();
            let mut ordering = Ordering::default();
            assert!(ordering.analyse(count as usize, &mut links.clone()));
            let mut triple = || [(); 3].map(|()| random.f64() + 0.1);
            let (masses, answer): (Vec<Triple>, Vec<Triple>) =
                (0..count).map(|_| (triple(), triple())).unzip();

            let (mut matrix, pattern) = (Matrix::default(), &ordering.pattern);
            let mut x: Vec<Triple> =
                masses.iter().zip(&answer).map(|(m, v)| [0, 1, 2].map(|i| m[i] * v[i])).collect();
            matrix.reset(pattern, &masses);
            for link in links {
                let (ends, parts) = (link.map(|body| ordering.places[body as usize]), [triple(), triple()]);
                matrix.add(ends, pattern.block(ends), parts, 100.0);
                let rate: f64 = (0..2).map(|end| dot(&parts[end], &answer[ends[end] as usize])).sum();
                for (end, part) in ends.into_iter().zip(parts) {
                    (0..3).for_each(|i| x[end as usize][i] += 100.0 * rate * part[i]);
                }
            }
            matrix.factorise(pattern, &masses);
            matrix.solve(pattern, &mut x);
            let errors =
                x.as_flattened().iter().zip(answer.as_flattened()).map(|(x, answer)| (x - answer).abs());
            assert!(errors.fold(0.0, f64::max) < 1e-9, "seed {seed}");
        }
    }

    #[test]
    fn a_tree_gets_no_fill_in() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut links: Vec<_> = (1..1000).map(|body| [random.u32(0..body), body]).collect();
        let mut ordering = Ordering::default();
        assert!(ordering.analyse(1000, &mut links));
        assert_eq!(ordering.pattern.rows.len(), 999);
    }
}

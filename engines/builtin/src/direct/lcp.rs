//! The complementarity problem that every stage of a direct step comes down to.
//!
//! Find the velocities `v` and the impulses `λ` for which `M v = p + Jᵀ λ`. Each row's impulse has bounds. Between
//! them the row's rate `J v` is at its target; at the lower it may be above, and at the upper below.
//!
//! A row is not quite rigid: it yields by the change in its impulse over its stiffness. That keeps the matrix
//! `M + Jᵀ W J` positive definite when rows are redundant or contradict each other.
//!
//! The [active-set method](super::active_set) is tried first, and then the [interior-point method](super::interior).

use super::interior::Unknown;
use super::ldl::{Matrix, Triple};
use super::ordering::Ordering;
use super::row::{Row, Status, Term};
use crate::math::MinMax;

/// The bodies of the ordering come first. Any others keep their velocities.
#[derive(Default)]
pub struct Lcp {
    pub masses: Vec<Triple>,
    pub momenta: Vec<Triple>,
    /// A guess before it is solved.
    pub velocities: Vec<Triple>,
    pub rows: Vec<Row>,
    pub ordering: Ordering,
    /// Off once a mass or a Jacobian has changed.
    pub is_factorised: bool,
    /// Whether every bound on friction is zero.
    pub is_frictionless: bool,
    pub factorisations: usize,
    matrix: Matrix,
    /// The right-hand side, and then the change of velocity.
    pub change: Vec<Triple>,
    /// For the interior-point method: the velocities as they were guessed, the momenta with the fixed impulses, and the other rows.
    pub guessed: Vec<Triple>,
    pub fixed_momenta: Vec<Triple>,
    pub unknowns: Vec<Unknown>,
}

impl Lcp {
    /// Corrects a solution for a small change in the Jacobians, the masses or the targets of held rows, as if no
    /// status changed. A row that is not held keeps its impulse.
    pub fn refine(&mut self) {
        self.begin_change();
        for row in &mut self.rows {
            let is_held = row.status == Status::Held;
            // Where the interior-point method has found a row only just held, it stays as soft as that left it.
            let weight = if row.bounds[0].is_finite() { row.weight } else { row.stiffness };
            let weight = if is_held { weight } else { 0.0 };
            self.is_factorised &= weight == row.weight;
            row.weight = weight;
            row.impulse -= weight * (row.excess(&self.velocities) - row.miss);
            row.push(row.impulse, &mut self.change);
        }
        self.finish_change();
        self.take_change(1.0);
        self.rows.iter_mut().for_each(|row| row.impulse -= row.weight * row.rate(&self.change));
    }

    /// Returns whether the active-set method was enough.
    pub fn solve(&mut self) -> bool {
        self.rows.iter_mut().for_each(|row| row.miss = 0.0);
        self.guessed.clone_from(&self.velocities);
        let has_settled = self.solve_by_pivoting();
        if !has_settled {
            self.solve_interior();
        }
        has_settled
    }

    /// The bound on a row of friction.
    #[inline]
    pub fn grip(&self, row: usize) -> f64 {
        let normals = &self.rows[self.rows[row].normal_rows(row)];
        let grip =
            self.rows[row].friction * normals.iter().map(|normal| normal.impulse.at_least(0.0)).sum::<f64>();
        if self.is_frictionless { 0.0 } else { grip }
    }

    /// Starts the right-hand side with the momentum that the velocities lack.
    pub fn begin_change(&mut self) {
        lacking_momenta(&self.masses, &self.momenta, &self.velocities, &mut self.change);
    }

    /// Solves for the change, with the rows' weights.
    pub fn finish_change(&mut self) {
        let pattern = &self.ordering.pattern;
        if !std::mem::replace(&mut self.is_factorised, true) {
            self.factorisations += 1;
            self.matrix.reset(pattern, &self.masses);
            for row in self.rows.iter().filter(|row| row.weight > 0.0) {
                self.matrix.add(row.ends, row.block, row.jacobian.parts(), row.weight);
                if let Some(Term { ends, jacobian }) = row.second {
                    self.matrix.add(ends, pattern.block(ends), jacobian.parts(), row.weight);
                    let terms = [(row.ends, row.jacobian.parts()), (ends, jacobian.parts())];
                    self.matrix.add_cross(pattern, terms, row.weight);
                }
            }
            self.matrix.factorise(pattern, &self.masses);
        }
        self.matrix.solve(pattern, &mut self.change);
        self.change[pattern.size()..].fill(Triple::default());
    }

    pub fn take_change(&mut self, share: f64) {
        let changes = self.change.as_flattened().iter();
        self.velocities
            .as_flattened_mut()
            .iter_mut()
            .zip(changes)
            .for_each(|(v, change)| *v += share * change);
    }
}

pub fn lacking_momenta(
    masses: &[Triple],
    momenta: &[Triple],
    velocities: &[Triple],
    lacks: &mut Vec<Triple>,
) {
    lacks.resize(masses.len(), Triple::default());
    let each = masses.as_flattened().iter().zip(momenta.as_flattened()).zip(velocities.as_flattened());
    lacks.as_flattened_mut().iter_mut().zip(each).for_each(|(lack, ((m, p), v))| *lack = p - m * v);
}

//! The complementarity problem that every stage of a direct step comes down to.
//!
//! Find the velocities `v` and the impulses `λ` for which `M v = p + Jᵀ λ`. Each row's impulse has bounds. Between
//! them the row's rate `J v` is at its target; at the lower it may be above, and at the upper below.
//!
//! A row is not quite rigid: it yields by the change in its impulse over its stiffness. That keeps the matrix
//! `M + Jᵀ W J` positive definite when rows are redundant or contradict each other.
//!
//! An active-set method starts from the last solution, and is mostly done after one factorisation. If it does not
//! settle, the [interior-point method](super::interior) takes over.

use super::interior::Barrier;
use super::ldl::{Matrix, Triple, dot};
use super::ordering::Ordering;
use crate::math::Vec2d;

/// Metres a second: an error in a rate that is too small to matter.
pub const RATE_TOLERANCE: f64 = 2e-5;
/// A bound on friction has settled once it changes by less than this share.
const FRICTION_TOLERANCE: f64 = 0.02;
/// Metres a second: a row that is this far from its target at first is guessed to slide, or to strike.
const SLIDING: f64 = 1e-3;
const STRIKING: f64 = 0.05;
const MAX_PIVOT_ROUNDS: usize = 10;
/// A round that changes this many statuses, and no fewer than any before, is a setback. So many end the method.
const SETBACKS: (usize, usize) = (3, 2);
/// Rounds in which only those bounds change. The next stage goes on from where they have got to.
const MAX_FRICTION_ROUNDS: usize = 3;

/// One row of `J`. Its rate is `n·(v_b - v_a) + b w_b - a w_a`, with `[a, b]` as its arms.
#[derive(Clone, Copy, Default)]
pub struct Jacobian {
    pub normal: Vec2d,
    pub arms: [f64; 2],
}

impl Jacobian {
    #[inline]
    pub fn parts(&self) -> [Triple; 2] {
        let (Vec2d { x, y }, [a, b]) = (self.normal, self.arms);
        [[-x, -y, -a], [x, y, b]]
    }

    #[inline]
    pub fn reversed(&self) -> Jacobian {
        Jacobian { normal: self.normal * -1.0, arms: self.arms.map(|arm| -arm) }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    AtLow,
    /// Between its bounds, with its rate at the target.
    #[default]
    Held,
    AtHigh,
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub ends: [u32; 2],
    /// That of the two bodies in the matrix.
    pub block: u32,
    /// A guess before it is solved.
    pub status: Status,
    /// For friction, how many rows just before it bound it, by their impulses times `friction`.
    pub normals: u8,
    pub friction: f64,
    pub jacobian: Jacobian,
    pub target: f64,
    pub bounds: [f64; 2],
    /// The impulse at which it does not yield.
    pub start: f64,
    pub stiffness: f64,
    pub impulse: f64,
    /// About that of its lighter body, along it: an impulse that is small beside this does not matter.
    pub mass: f64,
    /// Its part of `W` in the present factorisation.
    pub weight: f64,
    /// What the interior-point method has left of its excess.
    pub miss: f64,
}

impl Row {
    #[inline]
    pub fn rate(&self, velocities: &[Triple]) -> f64 {
        self.rate_of(self.ends.map(|end| &velocities[end as usize]))
    }

    #[inline]
    pub fn rate_of(&self, [a, b]: [&Triple; 2]) -> f64 {
        dot(&[b[0] - a[0], b[1] - a[1], b[2]], &self.jacobian.parts()[1]) - a[2] * self.jacobian.arms[0]
    }

    /// How far its rate is above the one at which it would be held with its impulse.
    #[inline]
    pub fn excess(&self, velocities: &[Triple]) -> f64 {
        self.rate(velocities) - self.target + (self.impulse - self.start) / self.stiffness
    }

    #[inline]
    pub fn push(&self, impulse: f64, momenta: &mut [Triple]) {
        for (end, part) in self.ends.into_iter().zip(self.jacobian.parts()) {
            let momentum = &mut momenta[end as usize];
            *momentum = std::array::from_fn(|axis| momentum[axis] + impulse * part[axis]);
        }
    }

    /// Gives it one impulse, whatever its rate.
    #[inline]
    pub fn fix(&mut self, impulse: f64) {
        (self.bounds, self.impulse, self.status) = ([impulse; 2], impulse, Status::AtLow);
    }

    /// Makes it a damper, whose impulse is `pull` less `weight` times its rate.
    #[inline]
    pub fn soften(&mut self, weight: f64, pull: f64) {
        (self.start, self.stiffness, self.target) = (0.0, weight, pull / weight);
        (self.bounds, self.status) = ([-f64::INFINITY, f64::INFINITY], Status::Held);
        if weight <= 0.0 {
            (self.stiffness, self.target) = (1.0, 0.0);
            self.fix(0.0);
        }
    }

    /// Its impulse, without what is only the tolerance of the solution.
    #[inline]
    pub fn net_impulse(&self) -> f64 {
        match self.status {
            Status::Held => self.impulse.max(self.bounds[0]).min(self.bounds[1]),
            Status::AtLow => self.bounds[0],
            Status::AtHigh => self.bounds[1],
        }
    }

    /// For a row with two bounds.
    #[inline]
    fn status_for(&self, excess: f64, nearness: f64) -> Status {
        match excess {
            _ if excess.abs() < nearness && !self.is_fixed() => Status::Held,
            ..0.0 => Status::AtHigh,
            _ => Status::AtLow,
        }
    }

    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.bounds[0] == self.bounds[1]
    }
}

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
    pub is_frictionless: bool,
    pub factorisations: usize,
    matrix: Matrix,
    /// The right-hand side, and then the change of velocity.
    pub change: Vec<Triple>,
    /// For the interior-point method: the velocities as they were guessed, and its own state.
    pub guessed: Vec<Triple>,
    pub barriers: Vec<Barrier>,
    pub impulse_changes: Vec<f64>,
}

impl Lcp {
    /// Guesses each row's status from its impulse and the velocities.
    pub fn guess(&mut self) {
        let is_stop = |row: &Row| row.bounds[0].is_finite() && row.bounds[1] == f64::INFINITY;
        let excess = |row: &Row, velocities: &[Triple]| row.rate(velocities) - row.target;
        // A blow loads whatever touches, all at once.
        let is_blow = self.rows.iter().any(|row| is_stop(row) && excess(row, &self.velocities) < -STRIKING);
        let nearness = if is_blow { SLIDING } else { -RATE_TOLERANCE };
        for index in 0..self.rows.len() {
            if self.rows[index].normals > 0 {
                let grip = self.net_grip(index);
                self.rows[index].bounds = [-grip, grip];
            }
            let row = &mut self.rows[index];
            row.status = match is_stop(row) {
                true if row.impulse > row.bounds[0] || excess(row, &self.velocities) < nearness => {
                    Status::Held
                }
                true => Status::AtLow,
                false if row.bounds[1] == f64::INFINITY => Status::Held,
                // One that was at a bound is guessed to stay there, however slowly it slides.
                false if row.impulse.abs() > (1.0 - FRICTION_TOLERANCE) * row.bounds[1] => {
                    row.status_for(excess(row, &self.velocities), RATE_TOLERANCE)
                }
                false => row.status_for(excess(row, &self.velocities), SLIDING),
            };
        }
    }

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
        let (mut has_settled, mut friction_rounds, mut fewest, mut setbacks) = (false, 0, usize::MAX, 0);
        for _ in 0..MAX_PIVOT_ROUNDS {
            self.solve_active_set();

            let (changes, has_friction_settled) = self.pivot();
            has_settled = changes == 0;
            friction_rounds += usize::from(has_settled);
            if has_settled && (has_friction_settled || friction_rounds == MAX_FRICTION_ROUNDS) {
                return true;
            }
            // It converges from near the solution, and otherwise tends to wander ever farther.
            setbacks += usize::from(changes >= fewest.max(SETBACKS.0));
            fewest = fewest.min(changes);
            if setbacks == SETBACKS.1 {
                break;
            }
        }
        if !has_settled {
            self.solve_interior();
        }
        has_settled
    }

    /// The bound on a row of friction.
    #[inline]
    pub fn grip(&self, row: usize) -> f64 {
        let normals = &self.rows[row - usize::from(self.rows[row].normals)..row];
        let grip =
            self.rows[row].friction * normals.iter().map(|normal| normal.impulse.max(0.0)).sum::<f64>();
        if self.is_frictionless { 0.0 } else { grip }
    }

    /// The same, or zero if that is too small to matter.
    #[inline]
    fn net_grip(&self, row: usize) -> f64 {
        Some(self.grip(row)).filter(|&grip| grip > RATE_TOLERANCE * self.rows[row].mass).unwrap_or(0.0)
    }

    /// Starts the right-hand side with the momentum that the velocities lack.
    pub fn begin_change(&mut self) {
        let bodies = self.masses.iter().zip(&self.momenta).zip(&self.velocities);
        self.change.clear();
        self.change
            .extend(bodies.map(|((m, p), v)| [p[0] - m[0] * v[0], p[1] - m[1] * v[1], p[2] - m[2] * v[2]]));
    }

    /// Solves for the change, with the rows' weights.
    pub fn finish_change(&mut self) {
        let pattern = &self.ordering.pattern;
        if !std::mem::replace(&mut self.is_factorised, true) {
            self.factorisations += 1;
            self.matrix.reset(pattern, &self.masses);
            for row in self.rows.iter().filter(|row| row.weight > 0.0) {
                self.matrix.add(row.ends, row.block, row.jacobian.parts(), row.weight);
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

    /// Solves as if each row's status were right.
    fn solve_active_set(&mut self) {
        self.begin_change();
        for row in &mut self.rows {
            let (weight, impulse) = match row.status {
                Status::Held => {
                    (row.stiffness, row.start - row.stiffness * (row.rate(&self.velocities) - row.target))
                }
                Status::AtLow => (0.0, row.bounds[0]),
                Status::AtHigh => (0.0, row.bounds[1]),
            };
            self.is_factorised &= weight == row.weight;
            (row.weight, row.impulse) = (weight, impulse);
            if impulse != 0.0 {
                row.push(impulse, &mut self.change);
            }
        }
        self.finish_change();
        self.take_change(1.0);
    }

    /// Finds the impulses, and changes every status that they show to be wrong. Returns how many were, and
    /// whether the bounds of sliding friction have held.
    fn pivot(&mut self) -> (usize, bool) {
        let (mut changes, mut has_friction_settled) = (0, true);
        for index in 0..self.rows.len() {
            let grip = (self.rows[index].normals > 0).then(|| self.net_grip(index));
            let row = &mut self.rows[index];
            let (slack, was_fixed) = (RATE_TOLERANCE * row.mass, row.is_fixed());
            if let Some(grip) = grip {
                let is_near = (grip - row.bounds[1]).abs() <= FRICTION_TOLERANCE * grip + slack;
                has_friction_settled &= is_near || row.status == Status::Held;

                row.bounds = [-grip, grip];
            }
            let status = if row.status == Status::Held {
                row.impulse -= row.weight * row.rate(&self.change);
                match row.impulse {
                    impulse if impulse < row.bounds[0] - slack => Status::AtLow,
                    impulse if impulse > row.bounds[1] + slack => Status::AtHigh,
                    _ => Status::Held,
                }
            } else if row.is_fixed() {
                row.status
            } else if was_fixed {
                row.status_for(row.rate(&self.velocities) - row.target, RATE_TOLERANCE)
            } else {
                let excess = row.excess(&self.velocities);
                let is_wrong = if row.status == Status::AtLow { -excess } else { excess } > RATE_TOLERANCE;
                if is_wrong { Status::Held } else { row.status }
            };
            let (before, normals) = (std::mem::replace(&mut row.status, status), usize::from(row.normals));
            changes += usize::from(before != status);
            // A contact may pull only because it sticks. It first slides, and lets go if it pulls even then.
            if before == Status::Held && status != before && grip == Some(0.0) {
                let pulling =
                    self.rows[index - normals..index].iter_mut().filter(|normal| normal.weight > 0.0);
                let least = pulling.max_by(|a, b| a.impulse.total_cmp(&b.impulse));
                least.into_iter().for_each(|normal| normal.status = Status::Held);
            }
        }
        (changes, has_friction_settled)
    }
}

//! The impulses that bring the velocities of some bodies within their constraints.
//!
//! The method is projected gradient descent with Nesterov's momentum and restarts. It starts from zero and treats all
//! rows alike and at once, so supports that could share a load in many ways share it evenly, whatever their order.
//! Its iterations grow with the square root of the ratio of masses.

use std::ops::Range;

use crate::MinMax;
use crate::core::query::dvec::DVec2;

/// A simple blow is solved to the tolerance within this many iterations. Any other stops ...
const QUICK: u32 = 64;
/// ... at this many times the tolerance.
pub(super) const LENIENCE: f64 = 200.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mover {
    pub velocity: DVec2,
    pub spin: f64,
    pub inverse_mass: f64,
    pub inverse_inertia: f64,
}

/// One body's part of a row of the Jacobian.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub mover: usize,
    pub linear: DVec2,
    pub angular: f64,
}

impl Term {
    /// The velocity along a direction, at an arm from the centre.
    pub fn along(mover: usize, arm: DVec2, direction: DVec2) -> Term {
        Term { mover, linear: direction, angular: arm.cross(direction) }
    }

    pub fn times(self, factor: f64) -> Term {
        Term { linear: self.linear * factor, angular: self.angular * factor, ..self }
    }

    fn inverse_mass(&self, mover: &Mover) -> f64 {
        self.linear.dot(self.linear) * mover.inverse_mass
            + self.angular * self.angular * mover.inverse_inertia
    }
}

/// What a row's impulse may be.
#[derive(Clone, Copy, Debug)]
pub(super) enum Law {
    /// Anything that brings its velocity to zero.
    Holds,
    /// Zero or more.
    Pushes,
    /// Up to this much either way, to keep the velocity that it had.
    Resists(f64),
    /// Up to this times that of the row before it.
    Friction(f64),
}

#[derive(Clone, Debug)]
pub(super) struct Row {
    terms: Range<usize>,
    law: Law,
    /// The velocity that it aims for.
    pub target: f64,
    /// Makes rows of different units comparable.
    weight: f64,
    pub is_active: bool,
    /// Of the last solve.
    pub impulse: f64,
    /// Given besides that, and counted for friction.
    pub preload: f64,
    step: f64,
    applied: f64,
    next: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    pub movers: Vec<Mover>,
    pub rows: Vec<Row>,
    terms: Vec<Term>,
    /// By mover: the sum of its weighted inverse masses along the active rows, which bounds their eigenvalues.
    traces: Vec<f64>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.movers.clear();
        self.rows.clear();
        self.terms.clear();
    }

    /// Adds a row of a contact, and returns its place.
    pub fn add(&mut self, law: Law, terms: impl IntoIterator<Item = Term>) -> usize {
        let first = self.terms.len();
        self.terms.extend(terms);
        let (terms, [target, impulse, preload, step, applied, next]) = (first..self.terms.len(), [0.0; 6]);
        self.rows.push(Row {
            terms,
            law,
            target,
            weight: 1.0,
            is_active: true,
            impulse,
            preload,
            step,
            applied,
            next,
        });
        let row = self.rows.len() - 1;
        if let Law::Resists(_) = law {
            self.rows[row].target = self.velocity(row);
        }
        row
    }

    /// Adds a row in any unit.
    pub fn add_weighted(&mut self, law: Law, terms: impl IntoIterator<Item = Term>) {
        let row = self.add(law, terms);
        let terms = self.terms[self.rows[row].terms.clone()].iter().map(|it| (it, &self.movers[it.mover]));
        let linear: f64 = terms.clone().map(|(_, mover)| mover.inverse_mass).sum();
        let own: f64 = terms.map(|(term, mover)| term.inverse_mass(mover)).sum();
        self.rows[row].weight = if own > 0.0 { linear / own } else { 0.0 };
    }

    pub fn velocity(&self, row: usize) -> f64 {
        let part = |term: &Term| {
            let mover = &self.movers[term.mover];
            term.linear.dot(mover.velocity) + term.angular * mover.spin
        };
        self.terms[self.rows[row].terms.clone()].iter().map(part).sum()
    }

    pub fn push(&mut self, row: usize, impulse: f64) {
        for term in &self.terms[self.rows[row].terms.clone()] {
            let mover = &mut self.movers[term.mover];
            mover.velocity = mover.velocity + term.linear * (impulse * mover.inverse_mass);
            mover.spin += term.angular * impulse * mover.inverse_inertia;
        }
    }

    /// Applies impulses until no row is off by `tolerance` metres a second. Each visit to a row takes one from `work`,
    /// and it stops when that runs out.
    pub fn solve(&mut self, tolerance: f64, work: &mut usize) {
        self.choose_steps();
        let mut run = 0.0;
        for iteration in 0.. {
            let tolerance = if iteration < QUICK { tolerance } else { LENIENCE * tolerance };
            let (mut error, mut overshoot, mut last) = (0f64, 0.0, 0.0);
            for place in 0..self.rows.len() {
                let row = &self.rows[place];
                if row.step == 0.0 {
                    last = 0.0;
                    continue;
                }
                let wanted = row.applied - row.step * (self.velocity(place) - row.target);
                let next = match row.law {
                    Law::Holds => wanted,
                    Law::Pushes => wanted.at_least(0.0),
                    Law::Resists(most) => wanted.at_most(most).at_least(-most),
                    Law::Friction(friction) => wanted.at_most(friction * last).at_least(-friction * last),
                };
                let change = (next - row.applied) / row.step;
                error = error.at_least(change * change * row.weight);
                overshoot += change * (row.impulse - next);
                (last, self.rows[place].next) = (next + row.preload, next);
            }
            *work = work.saturating_sub(self.rows.len());
            let is_done = error <= tolerance * tolerance || *work == 0;
            run = if is_done || overshoot > 0.0 { 0.0 } else { run + 1.0 };
            let momentum = run / (run + 3.0);
            for place in 0..self.rows.len() {
                let row = &mut self.rows[place];
                let ahead = row.next + momentum * (row.next - row.impulse);
                let change = ahead - row.applied;
                (row.impulse, row.applied) = (row.next, ahead);
                if change != 0.0 {
                    self.push(place, change);
                }
            }
            if is_done {
                return;
            }
        }
    }

    fn choose_steps(&mut self) {
        self.traces.clear();
        self.traces.resize(self.movers.len(), 0.0);
        for row in self.rows.iter().filter(|row| row.is_active) {
            for term in &self.terms[row.terms.clone()] {
                self.traces[term.mover] += row.weight * term.inverse_mass(&self.movers[term.mover]);
            }
        }
        for row in &mut self.rows {
            let bound: f64 = self.terms[row.terms.clone()].iter().map(|term| self.traces[term.mover]).sum();
            row.step = if row.is_active && bound > 0.0 { row.weight / bound } else { 0.0 };
            (row.impulse, row.applied, row.next) = (0.0, 0.0, 0.0);
        }
    }
}

//! The active-set method for an [`Lcp`]: solve as if each row's status were right, change those that prove wrong, and
//! repeat. From the last step's solution it is mostly done after one factorisation, but it need not converge.

use super::lcp::Lcp;
use super::ldl::Triple;
use super::row::{Row, Status};
use crate::math::{MinMax, Vec2d};

/// Metres a second: an error in a rate that is too small to matter.
const RATE_TOLERANCE: f64 = 2e-5;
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

/// The share of a row's mass by which its sliding counts beside its impulse. Turning makes its true mass less.
const DISC_MASS: f64 = 0.5;

impl Row {
    /// For a row with two bounds.
    #[inline]
    fn status_for(&self, excess: f64, nearness: f64) -> Status {
        match excess {
            _ if excess.abs() < nearness && !self.is_fixed() => Status::Held,
            ..0.0 => Status::AtHigh,
            _ => Status::AtLow,
        }
    }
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
            if self.starts_disc(index) {
                // Each stage gives the radius as the bound of both rows.
                self.rows[index + 1].friction = self.rows[index + 1].bounds[1];
                let [x, y] = self.disc_bounds(index, [0, 1].map(|i| self.rows[index + i].impulse));
                (self.rows[index].bounds, self.rows[index + 1].bounds) = ([-x, x], [-y, y]);
            }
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

    /// Returns whether it has settled.
    pub fn solve_by_pivoting(&mut self) -> bool {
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
        has_settled
    }

    /// The bound on a row of friction, or zero if that is too small to matter.
    #[inline]
    fn net_grip(&self, row: usize) -> f64 {
        Some(self.grip(row)).filter(|&grip| grip > RATE_TOLERANCE * self.rows[row].mass).unwrap_or(0.0)
    }

    #[inline]
    pub fn starts_disc(&self, row: usize) -> bool {
        self.rows.get(row + 1).is_some_and(|next| next.ends_disc)
    }

    /// Bounds for the two rows of an impulse whose size is bounded. If it slides, they meet at the point of the disc
    /// that opposes the sliding. If it sticks, each has the room that the other leaves.
    fn disc_bounds(&self, first: usize, impulses: [f64; 2]) -> [f64; 2] {
        let radius = self.rows[first + 1].friction;
        let [x, y] = [0, 1].map(|i| {
            let row = &self.rows[first + i];
            impulses[i] - DISC_MASS * row.mass * (row.rate(&self.velocities) - row.target)
        });
        match (Vec2d { x, y }).length() {
            size if size > radius => [x, y].map(|part| part.abs() * radius / size),
            _ => [y, x].map(|other| (radius * radius - other * other).at_least(0.0).sqrt()),
        }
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
        let (mut changes, mut has_friction_settled, mut disc) = (0, true, None);
        for index in 0..self.rows.len() {
            let grip = if self.starts_disc(index) {
                let pair = [&self.rows[index], &self.rows[index + 1]];
                let [x, y] = self
                    .disc_bounds(index, pair.map(|row| row.impulse - row.weight * row.rate(&self.change)));
                disc = Some(y);
                Some(x)
            } else {
                disc.take().or_else(|| (self.rows[index].normals > 0).then(|| self.net_grip(index)))
            };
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
            let (before, normals) = (std::mem::replace(&mut row.status, status), row.normal_rows(index));
            changes += usize::from(before != status);
            // A contact may pull only because it sticks. It first slides, and lets go if it pulls even then.
            if before == Status::Held && status != before && grip == Some(0.0) {
                let pulling = self.rows[normals].iter_mut().filter(|normal| normal.weight > 0.0);
                let least = pulling.max_by(|a, b| a.impulse.total_cmp(&b.impulse));
                least.into_iter().for_each(|normal| normal.status = Status::Held);
            }
        }
        (changes, has_friction_settled)
    }
}

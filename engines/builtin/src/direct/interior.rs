//! Mehrotra's interior-point method for an [`Lcp`]. It takes about a dozen factorisations, however many rows change
//! their status, as they do in a blow.
//!
//! At each bound, a row has some *room*, which is the impulse's distance from that bound, and some *speed*, by which
//! the rate misses its target on that side. One of the two must be zero. All are kept positive, while their products
//! are brought down together.

use super::lcp::Lcp;
use super::row::{Row, Status};
use crate::math::{MinMax, Vec2d};

const MAX_ITERATIONS: usize = 30;
/// The bounds of friction follow the normal impulses for this many iterations, shrinking at most this far in each.
const FRICTION_ITERATIONS: usize = 14;
const LEAST_GRIP_SHARE: f64 = 0.1;
/// The share of the way to the nearest bound that a step goes.
const CAUTION: f64 = 0.99;
/// Metres a second: the least speed that the method starts from.
const LEAST_START: f64 = 0.05;
/// It ends once every speed or room is within this share of the start.
const TOLERANCE: f64 = 2e-3;

/// One bound of one row.
#[derive(Clone, Copy, Default)]
pub struct Barrier {
    row: u32,
    /// 1 for a lower bound, and -1 for an upper one.
    sign: f64,
    room: f64,
    speed: f64,
    /// Their products are brought down in proportion to this mass.
    scale: f64,
    /// What their product should be after the step.
    goal: f64,
    room_change: f64,
    speed_change: f64,
}

impl Lcp {
    pub fn solve_interior(&mut self) {
        let tolerance = TOLERANCE * self.start_inside();
        // The share of the errors of the start that is left.
        let mut remainder = 1.0;
        for iteration in 0..MAX_ITERATIONS {
            // The predictor aims at the solution, and its progress sets how far the corrector aims.
            self.weigh();
            self.barriers.iter_mut().for_each(|barrier| barrier.goal = 0.0);
            let (share, now) = (self.newton_step().at_most(1.0), self.mean_product(0.0));
            let ratio = self.mean_product(share) / now;
            for barrier in &mut self.barriers {
                barrier.goal = barrier.scale * now * ratio * ratio * ratio
                    - share * barrier.room_change * barrier.speed_change;
            }
            let share = (CAUTION * self.newton_step()).at_most(1.0);
            self.advance(share);
            remainder *= 1.0 - share;
            if remainder < 1e-4
                && share > 0.5
                && self.barriers.iter().all(|barrier| barrier.is_settled(&self.rows, tolerance))
            {
                break;
            }
            if iteration < FRICTION_ITERATIONS {
                self.follow_grip();
            }
        }
        for barrier in &self.barriers {
            let row = &mut self.rows[barrier.row as usize];
            row.miss += barrier.sign * barrier.speed;
            if barrier.room < barrier.speed * row.mass {
                row.status = if barrier.sign > 0.0 { Status::AtLow } else { Status::AtHigh };
                row.impulse = row.net_impulse();
            }
        }
    }

    /// Starts from the guess, moved inside the bounds by about as much as it is wrong. Returns that speed.
    fn start_inside(&mut self) -> f64 {
        self.velocities.clone_from(&self.guessed);
        let violation = |row: &Row| match row.target - row.rate(&self.velocities) {
            _ if row.bounds[1].is_finite() || row.jacobian.normal == Vec2d::default() => 0.0,
            lack if row.bounds[0].is_finite() => lack,
            lack => lack.abs(),
        };
        let speed = self.rows.iter().map(violation).fold(LEAST_START, f64::at_least);
        let mass: f64 = self.masses[..self.ordering.pattern.size()].iter().map(|mass| mass[0]).sum();

        self.barriers.clear();
        for index in 0..self.rows.len() {
            let normals = usize::from(self.rows[index].normals);
            let grip = self.grip(index);
            let row = &mut self.rows[index];
            if normals > 0 {
                row.bounds = [-grip, grip];
            }
            let ([low, high], excess) = (row.bounds, row.rate(&self.velocities) - row.target);
            let mut scale = (row.mass * mass).sqrt();
            (row.status, row.impulse) = (Status::Held, row.start);
            let mut speeds = [0.0; 2];
            if row.is_fixed() {
                row.fix(low);
            } else if high.is_finite() {
                let (middle, half) = (0.5 * (low + high), 0.5 * (high - low));
                let lean = -excess / (excess.abs() + speed);
                row.impulse = middle + half * lean.clamp(-0.99, 0.99);
                scale = half.at_most(100.0 * scale * speed) / speed;
                speeds = [row.impulse - low, high - row.impulse].map(|room| scale * speed * speed / room);
            } else if low.is_finite() {
                speeds[0] = speed + excess.at_least(0.0);
                scale = scale.at_least((row.start - low) / speed);
                row.impulse = low + scale * speed * speed / speeds[0];
            }
            for ((sign, bound), speed) in
                [(1.0, low), (-1.0, high)].into_iter().zip(speeds).filter(|&(_, it)| it > 0.0)
            {
                let room = sign * (row.impulse - bound);
                self.barriers.push(Barrier {
                    row: index as u32,
                    sign,
                    room,
                    speed,
                    scale,
                    ..Barrier::default()
                });
            }
        }
        speed
    }

    /// A row's weight is the reciprocal of its compliance, to which each barrier adds.
    fn weigh(&mut self) {
        self.rows.iter_mut().for_each(|row| row.weight = 1.0 / row.stiffness);
        for barrier in &self.barriers {
            self.rows[barrier.row as usize].weight += barrier.speed / barrier.room;
        }
        self.rows.iter_mut().for_each(|row| row.weight = if row.is_fixed() { 0.0 } else { 1.0 / row.weight });
        self.is_factorised = false;
    }

    /// Finds the changes that would meet the goals, and returns the greatest multiple of them that stays inside.
    fn newton_step(&mut self) -> f64 {
        self.begin_change();
        self.impulse_changes.clear();
        let free = self.rows.iter().map(|row| match row.is_fixed() {
            true => 0.0,
            false => -row.excess(&self.velocities),
        });
        self.impulse_changes.extend(free);
        for barrier in &self.barriers {
            self.impulse_changes[barrier.row as usize] += barrier.sign * barrier.goal / barrier.room;
        }
        for (row, change) in self.rows.iter().zip(&mut self.impulse_changes) {
            *change *= row.weight;
            row.push(row.impulse + *change, &mut self.change);
        }
        self.finish_change();
        for (row, change) in self.rows.iter().zip(&mut self.impulse_changes) {
            *change -= row.weight * row.rate(&self.change);
        }
        let mut shrinkage = 0.0_f64;
        for barrier in &mut self.barriers {
            let inverse = 1.0 / barrier.room;
            barrier.room_change = barrier.sign * self.impulse_changes[barrier.row as usize];
            barrier.speed_change =
                (barrier.goal - barrier.speed * barrier.room_change) * inverse - barrier.speed;
            shrinkage = shrinkage
                .at_least(-barrier.room_change * inverse)
                .at_least(-barrier.speed_change / barrier.speed);
        }
        1.0 / shrinkage
    }

    fn mean_product(&self, share: f64) -> f64 {
        let product = |it: &Barrier| {
            (it.room + share * it.room_change) * (it.speed + share * it.speed_change) / it.scale
        };
        self.barriers.iter().map(product).sum::<f64>() / self.barriers.len() as f64
    }

    fn advance(&mut self, share: f64) {
        self.take_change(share);
        self.rows
            .iter_mut()
            .zip(&self.impulse_changes)
            .for_each(|(row, change)| row.impulse += share * change);
        for barrier in &mut self.barriers {
            barrier.room += share * barrier.room_change;
            barrier.speed += share * barrier.speed_change;
        }
    }

    /// Scales each row of friction with its bounds, which keeps it inside them.
    fn follow_grip(&mut self) {
        for place in 0..self.barriers.len() {
            let Barrier { row: index, sign, .. } = self.barriers[place];
            if sign > 0.0 && self.rows[index as usize].normals > 0 {
                let (grip, row) = (self.grip(index as usize), &mut self.rows[index as usize]);
                let scale = (grip / row.bounds[1]).at_least(LEAST_GRIP_SHARE);
                (row.bounds, row.impulse) = (row.bounds.map(|bound| bound * scale), row.impulse * scale);
                self.barriers[place..place + 2].iter_mut().for_each(|barrier| barrier.room *= scale);
            }
        }
    }
}

impl Barrier {
    fn is_settled(&self, rows: &[Row], tolerance: f64) -> bool {
        self.speed < tolerance || self.room < tolerance * rows[self.row as usize].mass
    }
}

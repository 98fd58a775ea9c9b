//! Mehrotra's interior-point method for an [`Lcp`]. It takes about a dozen factorisations, however many rows change
//! their status, as they do in a blow.
//!
//! At each bound, a row has some *room*, which is the impulse's distance from that bound, and some *speed*, by which
//! the rate misses its target on that side. One of the two must be zero. All are kept positive, while their products
//! are brought down together.

use super::lcp::{Lcp, lacking_momenta};
use super::problem::plus;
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
struct Barrier {
    /// 1 for a lower bound, and -1 for an upper one.
    sign: f64,
    room: f64,
    speed: f64,
    /// Their reciprocals.
    inverses: [f64; 2],
    /// What their product should be after the step.
    goal: f64,
    room_change: f64,
    speed_change: f64,
}

/// A row whose impulse is not fixed.
#[derive(Clone, Copy, Default)]
pub struct Unknown {
    row: u32,
    barrier_count: u8,
    barriers: [Barrier; 2],
    /// Its barriers' products are brought down in proportion to this mass. And its reciprocal.
    scale: [f64; 2],
    /// The reciprocal of the row's stiffness.
    compliance: f64,
    excess: f64,
    impulse_change: f64,
}

impl Unknown {
    #[inline]
    fn barriers(&mut self) -> impl Iterator<Item = &mut Barrier> {
        self.barriers.iter_mut().take(self.barrier_count.into())
    }
}

impl Lcp {
    pub fn solve_interior(&mut self) {
        let tolerance = TOLERANCE * self.start_inside();
        let count: f64 = self.unknowns.iter().map(|it| f64::from(it.barrier_count)).sum();
        // The share of the errors of the start that is left.
        let mut remainder = 1.0;
        for iteration in 0..MAX_ITERATIONS {
            // The predictor aims at the solution, and its progress sets how far the corrector aims.
            self.aim_predictor();
            let (share, [now, linear, square]) = self.newton_step();
            let share = share.at_most(1.0);
            let ratio = (now + share * (linear + share * square)).at_least(0.0) / now;
            self.aim_corrector(now / count * ratio * ratio * ratio, share);
            let share = (CAUTION * self.newton_step().0).at_most(1.0);
            let has_settled = self.advance(share, tolerance);
            remainder *= 1.0 - share;
            if remainder < 1e-4 && share > 0.5 && has_settled {
                break;
            }
            if iteration < FRICTION_ITERATIONS {
                self.follow_grip();
            }
        }
        for unknown in &mut self.unknowns {
            let row = &mut self.rows[unknown.row as usize];
            for barrier in unknown.barriers() {
                row.miss += barrier.sign * barrier.speed;
                if barrier.room < barrier.speed * row.mass {
                    row.status = if barrier.sign > 0.0 { Status::AtLow } else { Status::AtHigh };
                    row.impulse = row.net_impulse();
                }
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

        self.unknowns.clear();
        self.fixed_momenta.clone_from(&self.momenta);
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
                row.weight = 0.0;
                if low != 0.0 {
                    row.push(low, &mut self.fixed_momenta);
                }
                continue;
            }
            if high.is_finite() {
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
            let mut unknown = Unknown {
                row: index as u32,
                scale: [scale, 1.0 / scale],
                compliance: 1.0 / row.stiffness,
                ..Unknown::default()
            };
            for ((sign, bound), speed) in
                [(1.0, low), (-1.0, high)].into_iter().zip(speeds).filter(|&(_, it)| it > 0.0)
            {
                unknown.barriers[usize::from(unknown.barrier_count)] =
                    Barrier { sign, room: sign * (row.impulse - bound), speed, ..Barrier::default() };
                unknown.barrier_count += 1;
            }
            self.unknowns.push(unknown);
        }
        speed
    }

    /// Sets the right-hand side for goals of zero, and each row's weight: the reciprocal of its compliance, to which each
    /// barrier adds.
    fn aim_predictor(&mut self) {
        lacking_momenta(&self.masses, &self.fixed_momenta, &self.velocities, &mut self.change);
        for unknown in &mut self.unknowns {
            let (row, mut compliance) = (&mut self.rows[unknown.row as usize], unknown.compliance);
            unknown.excess = row.rate(&self.velocities) - row.target + (row.impulse - row.start) * compliance;
            for barrier in unknown.barriers() {
                (barrier.inverses, barrier.goal) = ([barrier.room, barrier.speed].map(f64::recip), 0.0);
                compliance += barrier.speed * barrier.inverses[0];
            }
            row.weight = 1.0 / compliance;
            unknown.impulse_change = -row.weight * unknown.excess;
            row.push(row.impulse + unknown.impulse_change, &mut self.change);
        }
        self.is_factorised = false;
    }

    /// Sets it for a mean product, less what a share of the predictor's step has left out.
    fn aim_corrector(&mut self, product: f64, share: f64) {
        lacking_momenta(&self.masses, &self.fixed_momenta, &self.velocities, &mut self.change);
        for unknown in &mut self.unknowns {
            let (row, goal, mut lack) =
                (&self.rows[unknown.row as usize], unknown.scale[0] * product, -unknown.excess);
            for barrier in unknown.barriers() {
                barrier.goal = goal - share * barrier.room_change * barrier.speed_change;
                lack += barrier.sign * barrier.goal * barrier.inverses[0];
            }
            unknown.impulse_change = row.weight * lack;
            row.push(row.impulse + unknown.impulse_change, &mut self.change);
        }
    }

    /// Finds the changes that would meet the goals. Returns the greatest multiple of them that stays inside, and the sum of the
    /// scaled products as a polynomial in the multiple.
    #[inline(always)]
    fn newton_step(&mut self) -> (f64, [f64; 3]) {
        self.finish_change();
        let (mut shrinkage, mut sums) = (0.0_f64, [0.0; 3]);
        for unknown in &mut self.unknowns {
            let row = &self.rows[unknown.row as usize];
            unknown.impulse_change -= row.weight * row.rate(&self.change);
            let (change, inverse_scale) = (unknown.impulse_change, unknown.scale[1]);
            for Barrier { sign, room, speed, inverses, goal, room_change, speed_change } in unknown.barriers()
            {
                *room_change = *sign * change;
                *speed_change = (*goal - *speed * *room_change) * inverses[0] - *speed;
                shrinkage =
                    shrinkage.at_least((-*room_change * inverses[0]).at_least(-*speed_change * inverses[1]));
                // Newton's step makes the linear term the goal less the product.
                let product = *room * *speed;
                sums = plus(sums, [product, *goal - product, *room_change * *speed_change], inverse_scale);
            }
        }
        (1.0 / shrinkage, sums)
    }

    /// Returns whether each barrier's speed or room is then within the tolerance.
    fn advance(&mut self, share: f64, tolerance: f64) -> bool {
        self.take_change(share);
        let mut has_settled = true;
        for unknown in &mut self.unknowns {
            let row = &mut self.rows[unknown.row as usize];
            row.impulse += share * unknown.impulse_change;
            for barrier in unknown.barriers() {
                barrier.room += share * barrier.room_change;
                barrier.speed += share * barrier.speed_change;
                has_settled &= (barrier.speed < tolerance) | (barrier.room < tolerance * row.mass);
            }
        }
        has_settled
    }

    /// Scales each row of friction with its bounds, which keeps it inside them.
    fn follow_grip(&mut self) {
        for place in 0..self.unknowns.len() {
            let index = self.unknowns[place].row as usize;
            if self.rows[index].normals > 0 {
                let (grip, row) = (self.grip(index), &mut self.rows[index]);
                let scale = (grip / row.bounds[1]).at_least(LEAST_GRIP_SHARE);
                (row.bounds, row.impulse) = (row.bounds.map(|bound| bound * scale), row.impulse * scale);
                self.unknowns[place].barriers.iter_mut().for_each(|barrier| barrier.room *= scale);
            }
        }
    }
}

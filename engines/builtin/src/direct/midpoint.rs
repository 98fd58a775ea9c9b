//! Advancing a group through an interval by the implicit midpoint rule, which keeps its energy.
//!
//! The first stage finds the mean velocity `u`: half the interval's impulses lead to it from the velocity `v` at the
//! start, and moving at `u` keeps every joint shut and every contact apart. The other half would lead on to `2u - v`.
//! The second stage takes from that whatever would open a joint or bounce a contact, so a blow ends dead.
//!
//! Tension makes a light link swing faster than any interval can follow. The rule is stable for that, but would let
//! it ring. Such a link gets some inertia in the first stage that it gives up in the second. That damps the ringing,
//! and costs a slow swing only terms of the fourth order.

use super::ldl::{Triple, dot};
use super::problem::{Law, Problem, plus, times};
use super::row::Status;
use crate::math::{MinMax, Vec2d, decay};

const MAX_ITERATIONS: usize = 8;
/// Shares of a row's slop: an error in its value that ends the iterations, one that is too much to accept, and one
/// that makes every status doubtful.
const ERRORS: [f64; 3] = [0.02, 5.0, 50.0];
/// Radians: the farthest that a lever may turn in an interval.
pub const MAX_TURN: f64 = 0.6;
/// Metres a second: a row starts from no more impulse than yields this much, as one that cannot be met would wind up.
const MAX_WIND_UP: f64 = 0.02;
/// The share of its kinetic energy that a group may gain in an interval: only rounding, as more could add up.
const ENERGY_ALLOWANCE: f64 = 1e-9;
/// Radians: normals within this of each other hold a group along one direction only, as those of a floor of ice do.
const PARALLEL: f64 = 1e-4;
/// Metres a second.
const NOTICEABLE_SPEED: f64 = 0.02;

/// The part of a geometric stiffness that is added to the inertia: most of it, once it is the greater.
#[inline]
fn added_inertia(stiffness: f64, inertia: f64) -> f64 {
    stiffness * stiffness / (stiffness + inertia)
}

impl Problem {
    /// The first stage. Leaves the mean velocities in the LCP, and returns whether they are accurate.
    ///
    /// The joints' rows depend on the answer. They are taken at an estimate of it, which Newton's method improves.
    pub fn find_mean_velocities(&mut self, h: f64) -> bool {
        self.load_velocities();
        self.estimate.clone_from(&self.lcp.velocities);
        self.aim(h, false);
        self.start_first_stage(h);
        self.stiffen(0.5 * h);
        // The statuses are found again while that is easy, or while the rows are far from where they were taken.
        let (mut relaxation, mut error, mut must_pivot) = (None, 0.0, true);
        for iteration in 0..MAX_ITERATIONS {
            self.linearise(h);
            let is_easy = must_pivot && self.lcp.solve();
            if !must_pivot {
                self.lcp.refine();
            }
            if self.joint_rows == 0 {
                return true;
            }
            if self.stiffen(0.5 * h) && iteration + 2 < MAX_ITERATIONS {
                must_pivot = true;
                continue;
            }
            self.aim(h, true);
            error = self.linearisation_error(h);
            if error < ERRORS[0] {
                break;
            }
            must_pivot = is_easy || (error > ERRORS[2] && must_pivot);
            let share = self.improve_estimate(h, relaxation);
            if share != 1.0 {
                self.aim(h, false);
            }
            relaxation = Some(share);
        }
        error < ERRORS[1] && self.fastest_lever(|index| self.lcp.velocities[index]) * h < 1.5 * MAX_TURN
    }

    /// Radians a second.
    pub fn fastest_lever(&self, velocity: impl Fn(usize) -> Triple) -> f64 {
        let levered = self.nodes.iter().enumerate().filter(|(_, node)| node.has_lever);
        levered.map(|(index, _)| velocity(index)[2].abs()).fold(0.0, f64::at_least)
    }

    /// Takes the joints' rows at the solution, or else at the estimate.
    fn aim(&mut self, h: f64, at_solution: bool) {
        if self.joint_rows > 0 {
            let velocities = if at_solution { &self.lcp.velocities } else { &self.estimate };
            for (node, &[x, y, spin]) in self.nodes.iter_mut().zip(velocities) {
                node.arc.aim(Vec2d { x, y } * h, spin * h);
            }
            self.measure_joints();
        }
    }

    fn start_first_stage(&mut self, h: f64) {
        for (row, constraint) in self.rows_mut() {
            let most = MAX_WIND_UP * constraint.rigidity;
            (row.impulse, row.stiffness) =
                ((0.5 * h * constraint.force).clamp(-most, most), constraint.rigidity);
            (row.target, row.bounds) = match constraint.law {
                Law::Stop { .. } => (-constraint.gap() / h, [0.0, f64::INFINITY]),
                Law::Motor { speed, max_force } => (speed, [-0.5 * h * max_force, 0.5 * h * max_force]),
                Law::Friction { speed } => (speed, [-f64::INFINITY, f64::INFINITY]),
                _ => (0.0, [-f64::INFINITY, f64::INFINITY]),
            };
        }
        self.lcp.guess();
    }

    /// Sets the masses, and the soft rows, for the estimate and the last impulses.
    fn linearise(&mut self, h: f64) {
        let lcp = &mut self.lcp;
        for (index, node) in self.nodes[..self.count].iter_mut().enumerate() {
            // This drag over half the interval gives the right decay over the whole.
            let drag =
                node.damping.map(|rate| f64::from(decay((rate * h) as f32))).map(|left| 2.0 / (1.0 + left));
            let (mut mass, mut momentum) =
                (times(node.mass, drag), plus(times(node.mass, node.velocity), node.force, 0.5 * h));
            node.added_inertia = added_inertia(node.stiffness, node.mass[2]);
            mass[2] += node.added_inertia + node.stiffness;
            momentum[2] += node.added_inertia * node.velocity[2] + node.stiffness * self.estimate[index][2];
            lcp.is_factorised &= lcp.masses[index] == mass;
            (lcp.masses[index], lcp.momenta[index]) = (mass, momentum);
        }
        for (row, constraint) in lcp.rows.iter_mut().zip(&mut self.constraints) {
            // What resists the rate, and the rate that it leads toward.
            let (weight, target) = match constraint.law {
                Law::Spring { mass, stiffness, damping } => {
                    let weight = 0.5 * h * (0.5 * h * stiffness + damping);
                    // Only one that is too stiff to follow is damped.
                    constraint.added_inertia = (weight - 2.0 * mass).at_least(0.0);
                    (weight, -0.5 * h * stiffness * constraint.value)
                }
                Law::Across => {
                    constraint.added_inertia = added_inertia(constraint.rigidity, row.mass);
                    (constraint.rigidity, constraint.rigidity * row.rate(&self.estimate))
                }
                _ => {
                    row.start = row.impulse;
                    continue;
                }
            };
            let before = row.rate_of(|end| &self.nodes[end].velocity);
            row.soften(weight + constraint.added_inertia, target + constraint.added_inertia * before);
        }
    }

    /// How far the joints' rows at the solution are from what was solved for, in slops.
    fn linearisation_error(&self, h: f64) -> f64 {
        let rows = self.rows().take(self.joint_rows);
        let errors = rows.enumerate().map(|(index, (row, constraint))| {
            let excess = row.excess(&self.lcp.velocities) - row.miss;
            match (constraint.law, row.status) {
                // A friction joint that holds must not creep, where a motor's speed may be a little off.
                (Law::Motor { .. }, _) if !(row.ends_disc || self.lcp.starts_disc(index)) => 0.0,
                (Law::Across, _) => 0.0,
                (_, Status::Held) => excess.abs() * h / constraint.slop,
                _ => 0.0,
            }
        });
        errors.fold(0.0, |most, error| if error <= most { most } else { error })
    }

    /// Moves the estimate some share of the way to the solution, by Aitken's relaxation, and returns that share. A
    /// taut chain would otherwise swap between too little slack and too much.
    fn improve_estimate(&mut self, h: f64, last_share: Option<f64>) -> f64 {
        let (mut along, mut change, mut turn) = (0.0, 0.0, 0.0_f64);
        self.residuals.resize(self.count, Triple::default());
        for (index, node) in self.nodes[..self.count].iter().enumerate() {
            let residual = plus(self.lcp.velocities[index], self.estimate[index], -1.0);
            let before = std::mem::replace(&mut self.residuals[index], residual);
            let (scale, difference) = ([1.0, 1.0, node.size * node.size], plus(residual, before, -1.0));
            along += dot(&times(before, scale), &difference);
            change += dot(&times(difference, scale), &difference);
            turn = turn.at_least(if node.has_lever { residual[2].abs() * h } else { 0.0 });
        }
        let share = last_share.map_or(1.0, |share| -share * along / change);
        let share =
            if share > 0.9 || share.is_nan() { 1.0 } else { share.at_least(0.25) }.at_most(MAX_TURN / turn);
        self.estimate
            .iter_mut()
            .zip(&self.residuals)
            .for_each(|(estimate, &by)| *estimate = plus(*estimate, by, share));
        share
    }

    /// Moves the nodes at the mean velocities, which become the estimate. Returns the most kinetic energy that the
    /// group may now have, unless something drives it.
    pub fn finish_first_stage(&mut self, h: f64) -> Option<f64> {
        let mean = &self.lcp.velocities;
        let mut is_passive = self.nodes[self.count..].iter().all(|node| node.velocity == [0.0; 3]);
        let mut energy = self.kinetic_energy(|index| self.nodes[index].velocity) * (1.0 + ENERGY_ALLOWANCE);
        energy += self.nodes[..self.count]
            .iter()
            .zip(mean)
            .map(|(node, mean)| h * dot(&node.force, mean))
            .sum::<f64>();
        for (row, constraint) in self.lcp.rows.iter().zip(&mut self.constraints) {
            constraint.impulse = 2.0 * row.impulse;
            match constraint.law {
                Law::Spring { stiffness, damping, .. } => {
                    let rate = row.rate(mean);
                    constraint.impulse =
                        -h * (stiffness * (constraint.value + 0.5 * h * rate) + damping * rate);
                    energy += constraint.impulse * rate;
                }
                Law::Motor { speed, max_force } => is_passive &= speed * max_force == 0.0,
                Law::Friction { speed } => is_passive &= speed == 0.0,
                Law::Across => constraint.impulse = 0.0,
                _ => {}
            }
        }
        self.estimate.clone_from(mean);
        self.advance(h);
        is_passive.then_some(energy)
    }

    /// The second stage, which sets the nodes' velocities. A contact that is about to bounce is left alone.
    pub fn find_end_velocities(&mut self, h: f64, bounce_threshold: f64) {
        let (lcp, mean) = (&mut self.lcp, &self.estimate);
        lcp.velocities.copy_from_slice(mean);
        for (index, node) in self.nodes[..self.count].iter().enumerate() {
            let onward = plus(mean[index].map(|speed| 2.0 * speed), node.velocity, -1.0);
            let (mut mass, mut momentum) = (node.mass, times(node.mass, onward));
            mass[2] += node.added_inertia;
            momentum[2] += node.added_inertia * mean[index][2];
            lcp.is_factorised &= lcp.masses[index] == mass;
            (lcp.masses[index], lcp.momenta[index]) = (mass, momentum);
        }
        for (row, constraint) in lcp.rows.iter_mut().zip(&self.constraints) {
            if matches!(constraint.law, Law::Spring { .. } | Law::Across) {
                row.soften(constraint.added_inertia, constraint.added_inertia * row.rate(mean));
                continue;
            }
            // The row's impulse is solved for as a whole, so that what the first stage applied can be taken back.
            row.push(-constraint.impulse, &mut lcp.momenta);
            (row.impulse, row.start, row.stiffness) =
                (constraint.impulse, constraint.impulse, constraint.rigidity);
            (row.target, row.bounds) = match constraint.law {
                Law::Stop { .. } => (0.0, [0.0, f64::INFINITY]),
                Law::Motor { speed, max_force } => (speed, [-h * max_force, h * max_force]),
                Law::Friction { speed } => (speed, [-f64::INFINITY, f64::INFINITY]),
                _ => (0.0, [-f64::INFINITY, f64::INFINITY]),
            };
            if let Law::Stop { restitution } = constraint.law {
                let approach = -row.rate_of(|end| &self.nodes[end].velocity);
                let will_bounce = restitution > 0.0 && approach > bounce_threshold && constraint.force == 0.0;
                if will_bounce || (constraint.gap() > 0.0 && constraint.impulse <= 0.0) {
                    row.fix(constraint.impulse);
                }
            }
        }
        lcp.guess();
        lcp.solve();
        for (row, constraint) in lcp.rows.iter().zip(&mut self.constraints) {
            if !matches!(constraint.law, Law::Spring { .. } | Law::Across) {
                constraint.impulse = row.net_impulse();
            }
            constraint.force = constraint.impulse / h;
            constraint.total += constraint.impulse;
        }
        self.nodes[..self.count]
            .iter_mut()
            .zip(&lcp.velocities)
            .for_each(|(node, &velocity)| node.velocity = velocity);
    }

    /// Slows the group to a kinetic energy, if it has more. It keeps its momentum in any direction in which nothing holds it.
    pub fn limit_energy(&mut self, most: f64) {
        let mut energy = self.kinetic_energy(|index| self.nodes[index].velocity);
        if energy <= most {
            return;
        }
        // So great a gain means that the second stage has not converged. Not even its momentum can be trusted.
        let has_diverged = energy > 2.0 * most + 0.5 * self.mass * NOTICEABLE_SPEED * NOTICEABLE_SPEED;
        if has_diverged {
            self.nodes
                .iter_mut()
                .zip(&self.estimate[..self.count])
                .for_each(|(node, &mean)| node.velocity = mean);
            energy = self.kinetic_energy(|index| self.nodes[index].velocity);
        }
        let drift = if has_diverged && energy > most { [0.0; 3] } else { self.free_drift() };
        let nodes = &mut self.nodes[..self.count];
        let kept = 0.5 * self.mass * dot(&drift, &drift);
        if energy > kept && energy > most {
            let scale = ((most - kept).at_least(0.0) / (energy - kept)).sqrt();
            nodes
                .iter_mut()
                .for_each(|node| node.velocity = plus(drift, plus(node.velocity, drift, -1.0), scale));
        }
    }

    /// The velocity of the group's centre of mass, without the parts along which anything outside it pushes.
    fn free_drift(&self) -> Triple {
        let [x, y, _] = self.nodes[..self.count]
            .iter()
            .fold([0.0; 3], |sum, node| plus(sum, node.velocity, node.mass[0] / self.mass));
        let is_outside = |ends: [u32; 2]| ends[0].max(ends[1]) as usize >= self.count;
        let mut holds =
            self.rows().filter(|(_, it)| it.impulse != 0.0 || it.law == Law::Lock).filter_map(|(row, _)| {
                let normal = row.jacobian.normal;
                (is_outside(row.ends) && normal != Vec2d::default()).then_some(normal)
            });
        let Some(free) = holds.next().map(|normal| normal.perp() * (1.0 / normal.length())) else {
            return [x, y, 0.0];
        };
        let is_free = self.transmissions.is_empty() && holds.all(|normal| normal.dot(free).abs() < PARALLEL);
        let drift = free * if is_free { free.dot(Vec2d { x, y }) } else { 0.0 };
        [drift.x, drift.y, 0.0]
    }
}

#[cfg(test)]
mod tests {
    use super::super::problem::Node;
    use super::super::row::{Jacobian, Row};
    use super::*;

    /// The velocity of the centre of two bodies that move at (3, 1) and (1, 1), and are held along some normals, once
    /// their 6 J are limited to 5.5.
    fn drift_when_held_along(normals: &[Vec2d]) -> [f64; 2] {
        let node = |x: f64| Node { mass: [1.0; 3], velocity: [x, 1.0, 0.0], ..Node::default() };
        let nodes = vec![node(3.0), node(1.0), Node::default()];
        let mut problem = Problem { nodes, count: 2, mass: 2.0, ..Problem::default() };
        for &normal in normals {
            let row = Row { ends: [2, 0], jacobian: Jacobian { normal, arms: [0.0; 2] }, ..Row::default() };
            problem.add(row, Law::Lock, 0.0, [0.0; 3]);
        }
        problem.limit_energy(5.5);
        assert!((problem.kinetic_energy(|index| problem.nodes[index].velocity) - 5.5).abs() < 1e-12);
        [0, 1].map(|axis| 0.5 * (problem.nodes[0].velocity[axis] + problem.nodes[1].velocity[axis]))
    }

    #[test]
    fn limiting_the_energy_keeps_the_momentum_that_nothing_holds() {
        let (on_ice, in_corner) = (0.75_f64.sqrt(), (5.5_f64 / 6.0).sqrt());
        for (normals, expected) in [
            (&[][..], [2.0, 1.0]),
            (&[Vec2d::Y, Vec2d::Y * -1.0], [2.0, on_ice]),
            (&[Vec2d::Y, Vec2d::X], [2.0 * in_corner, in_corner]),
        ] {
            let drift = drift_when_held_along(normals);
            assert!(
                (0..2).all(|axis| (drift[axis] - expected[axis]).abs() < 1e-12),
                "{normals:?}: {drift:?}"
            );
        }
    }
}

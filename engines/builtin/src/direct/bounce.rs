//! Bounces, which take no time, and which joints and resting contacts pass on at once.
//!
//! The contacts that are about to strike are first brought to rest, and then given their restitution times the
//! impulse that this took (Poisson's law). Other contacts that can bounce wait for the next round, so a blow travels
//! down a row of balls.

use super::problem::{Constraint, JointRows, Law, Problem, plus};
use crate::math::MinMax;

/// Radians: a joint is jerked if it would open in a step by as much as turning its lever this far.
const JERK_TURN: f64 = 0.1;

impl Problem {
    /// The seconds until a row strikes, if it is a contact point that is closing fast enough to bounce.
    fn time_to_bounce(&self, index: usize, threshold: f64) -> Option<f64> {
        let (row, constraint) = (&self.lcp.rows[index], &self.constraints[index]);
        let speed = (restitution(constraint) > 0.0).then(|| -row.rate_of(|end| &self.nodes[end].velocity))?;
        (speed > threshold).then(|| constraint.gap() / speed)
    }

    /// In seconds.
    pub fn next_bounce(&self, threshold: f64) -> Option<f64> {
        self.contact_rows().filter_map(|row| self.time_to_bounce(row, threshold)).reduce(f64::at_most)
    }

    /// Bounces the contacts that will strike within `window` seconds, and returns whether there were any. A second point
    /// takes part if it strikes within `flat` seconds, so that a box that lands all but flat does not tumble.
    pub fn bounce(&mut self, threshold: f64, [window, flat]: [f64; 2]) -> bool {
        let mut striking = std::mem::take(&mut self.striking);
        striking.clear();
        let is_within =
            |row: usize, most: f64| self.time_to_bounce(row, threshold).is_some_and(|time| time <= most);
        for contact in &self.contacts {
            let points = contact.rows.start..contact.rows.start + contact.points;
            if points.clone().any(|row| is_within(row, window)) {
                striking.extend(points.filter(|&row| is_within(row, flat)));
            }
        }
        if !striking.is_empty() {
            self.strike(&striking, threshold);
        }
        self.striking = striking;
        !self.striking.is_empty()
    }

    /// Has the joints take a jerk at once, as when the bob of a pendulum is given a speed but no spin. Spread over an
    /// interval in which a lever turns far, it would cost energy.
    pub fn take_jerk(&mut self, threshold: f64, dt: f64) {
        let is_jerked = |JointRows { joint, rows, ends, levers, .. }: &JointRows| {
            let reaches =
                [0, 1].map(|end| levers[end].length().at_least(self.nodes[ends[end] as usize].size));
            self.lcp.rows[rows.clone()].iter().take(joint.kind().locks().0).any(|row| {
                row.rate_of(|end| &self.nodes[end].velocity).abs() * dt
                    > JERK_TURN * reaches[0].at_least(reaches[1])
            })
        };
        if self.joints.iter().any(|joint| !joint.is_motor && is_jerked(joint)) {
            self.bring_to_rest(&[], threshold);
        }
    }

    /// Stops the approach at some contact points, and whatever opens a joint. Returns the work that this does.
    fn bring_to_rest(&mut self, striking: &[usize], threshold: f64) -> f64 {
        self.load_velocities();
        let lcp = &mut self.lcp;
        for (row, constraint) in lcp.rows.iter_mut().zip(&self.constraints) {
            (row.start, row.impulse, row.target, row.stiffness) = (0.0, 0.0, 0.0, constraint.rigidity);
            // A contact that can bounce passes a blow on in its own round, unless it is against something fixed and
            // bears load: it is then a support, as the floor is to a crate.
            let is_support = constraint.force > 0.0 && row.ends[0].max(row.ends[1]) as usize >= self.count;
            let holds = constraint.gap() == 0.0
                && (restitution(constraint) == 0.0 || (is_support && row.rate(&lcp.velocities) < threshold));
            match constraint.law {
                Law::Lock => row.bounds = [-f64::INFINITY, f64::INFINITY],
                Law::Friction { speed } => {
                    (row.target, row.bounds) = (speed, [-f64::INFINITY, f64::INFINITY])
                }
                Law::Stop { .. } if holds => row.bounds = [0.0, f64::INFINITY],
                _ => row.fix(0.0),
            }
        }
        striking.iter().for_each(|&row| lcp.rows[row].bounds = [0.0, f64::INFINITY]);
        self.take_impulses(|_| 1.0)
    }

    fn strike(&mut self, striking: &[usize], threshold: f64) {
        let absorbed = self.bring_to_rest(striking, threshold);
        self.load_velocities();
        let mut most = 0.0_f64;
        self.lcp.rows.iter_mut().for_each(|row| row.impulse = 0.0);
        for &index in striking {
            let (row, constraint) = (&mut self.lcp.rows[index], &self.constraints[index]);
            row.impulse = restitution(constraint) * constraint.impulse;
            (row.bounds[0], most) = (row.impulse, most.at_least(restitution(constraint)));
        }
        // Friction and unequal restitutions can make that law give back more energy than it took.
        let allowed = -most * most * absorbed;
        self.take_impulses(|[linear, square]: [f64; 2]| match linear + square > allowed && square > 0.0 {
            true => {
                ((linear * linear + 4.0 * square * allowed.at_least(0.0)).sqrt() - linear) / (2.0 * square)
            }
            false => 1.0,
        });
    }

    /// Solves the LCP, and applies a share of its impulses. A share `s` of them does the work `a s + b s²`, from
    /// which `choose` picks it. Returns that work.
    fn take_impulses(&mut self, choose: impl Fn([f64; 2]) -> f64) -> f64 {
        self.lcp.guess();
        self.lcp.solve();
        let mut work = [0.0; 2];
        for row in &self.lcp.rows {
            let before = row.rate_of(|end| &self.nodes[end].velocity);
            // What a belt does is not counted.
            work[0] += row.impulse * (before - row.target);
            work[1] += 0.5 * row.impulse * (row.rate(&self.lcp.velocities) - before);
        }
        let share = choose(work);
        for (row, constraint) in self.rows_mut() {
            constraint.impulse = share * row.net_impulse();
            constraint.total += constraint.impulse;
        }
        for (node, &after) in self.nodes[..self.count].iter_mut().zip(&self.lcp.velocities) {
            node.velocity = plus(node.velocity, plus(after, node.velocity, -1.0), share);
        }
        share * (work[0] + share * work[1])
    }
}

#[inline]
fn restitution(constraint: &Constraint) -> f64 {
    if let Law::Stop { restitution } = constraint.law { restitution } else { 0.0 }
}

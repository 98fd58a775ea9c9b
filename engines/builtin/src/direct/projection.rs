//! Removing overlaps and gaps in joints by moving the bodies, as little as their masses allow. No velocity changes,
//! so nothing is thrown apart.

use std::ops::Range;

use super::problem::{Law, Problem};
use crate::math::MinMax;

/// Metres a second: an overlap is pushed out no faster than the first, and a joint is pulled shut no faster than the
/// second. An angle counts in radians.
const MAX_CORRECTION: [f64; 2] = [3.0, 30.0];
/// Radians: the farthest that one pass turns a body.
const MAX_TURN: f64 = 0.2;
const MAX_PASSES: usize = 5;
/// The stiffness of a joint's rows and of a contact's, as shares of their usual ones. Rows that contradict each other
/// settle between their targets, and a wedged limb keeps its overlap before it opens its joint.
const SOFTNESS: [f64; 2] = [1e-1, 1e-3];

impl Problem {
    fn has_errors(&self, rows: Range<usize>) -> bool {
        self.constraints[rows].iter().any(|constraint| match constraint.law {
            Law::Lock => constraint.value.abs() > constraint.slop,
            Law::Stop { .. } => -constraint.value > constraint.slop,
            _ => false,
        })
    }

    /// Makes as much of the correction as an interval of `h` seconds allows. The LCP's velocities stand for how far
    /// the bodies are moved, over `h`.
    pub fn project(&mut self, h: f64) {
        let (joint_rows, [mut push, mut pull]) = (0..self.joint_rows, MAX_CORRECTION);
        if !self.has_errors(0..self.constraints.len()) {
            return;
        }
        self.lcp.rows.iter_mut().for_each(|row| row.impulse = 0.0);
        self.stiffen(h);
        self.lcp.is_frictionless = true;
        for pass in 0..MAX_PASSES {
            let fastest = if self.has_errors(joint_rows.clone()) { pull } else { push };
            self.prepare_projection([push, pull], h);
            self.lcp.guess();
            self.lcp.solve();
            if self.stiffen(h) && pass + 2 < MAX_PASSES {
                continue;
            }
            // A wedge would be squeezed out far, and the rows hold only for a short way.
            let (mut speed, mut turn) = (0.0_f64, 0.0_f64);
            for &[x, y, spin] in &self.lcp.velocities {
                (speed, turn) = (speed.at_least((x * x + y * y).sqrt()), turn.at_least(spin.abs() * h));
            }
            let share = (fastest / speed).at_most(MAX_TURN / turn).at_most(1.0);
            self.lcp.velocities.as_flattened_mut().iter_mut().for_each(|speed| *speed *= share);
            self.advance(h);
            // Further passes only shut the joints, which turning has opened again.
            (push, pull) = (0.0, pull - share * speed);
            if pull < MAX_CORRECTION[0] || !self.has_errors(joint_rows.clone()) {
                break;
            }
        }
        self.lcp.is_frictionless = false;
    }

    fn prepare_projection(&mut self, [push, pull]: [f64; 2], h: f64) {
        let (first_contact, lcp) = (self.joint_rows, &mut self.lcp);
        for (index, node) in self.nodes.iter().enumerate() {
            let mass = [node.mass[0], node.mass[1], node.mass[2] + node.stiffness];
            lcp.is_factorised &= lcp.masses[index] == mass;
            (lcp.masses[index], lcp.momenta[index], lcp.velocities[index]) = (mass, [0.0; 3], [0.0; 3]);
        }
        for (index, (row, constraint)) in lcp.rows.iter_mut().zip(&self.constraints).enumerate() {
            let (most, softness) =
                if index < first_contact { (pull, SOFTNESS[0]) } else { (push, SOFTNESS[1]) };
            (row.start, row.stiffness, row.bounds) =
                (0.0, softness * constraint.rigidity, [-f64::INFINITY, f64::INFINITY]);
            match constraint.law {
                Law::Lock => row.target = (-constraint.value / h).clamp(-most, most),
                Law::Stop { .. } => {
                    let depth = (-constraint.value - 0.25 * constraint.slop).at_least(0.0);
                    row.target = ((depth - constraint.gap()) / h).at_most(most);
                    // Its load holds it shut. Were it opened, what it bears would fall in the next step.
                    row.bounds[0] = -constraint.impulse.at_least(0.0);
                }
                Law::Across => row.soften(constraint.rigidity, 0.0),
                Law::Friction { .. } | Law::Motor { .. } | Law::Spring { .. } => row.fix(0.0),
            }
        }
    }
}

//! Launches: a flipper, a plunger or a hammer speeds up a ball, and is then stopped.
//!
//! The blows of one interval count as one, and the stop would undo the launch. So such an interval must be divided.

use super::ldl::dot;
use super::problem::{Constraint, Law, Problem};
use super::row::Row;

/// Metres a second: a body that gains more than this in an interval is being launched.
const LEAST_GAIN: f64 = 0.2;

impl Problem {
    /// Whether, at the mean velocities over `h` seconds, a body launches another and also runs into a limit or a wall.
    pub fn cuts_launch_short(&mut self, h: f64) -> bool {
        let mut stopped = std::mem::take(&mut self.stopped);
        stopped.clear();
        for (index, (row, constraint)) in self.rows().enumerate() {
            let is_open_stop =
                matches!(constraint.law, Law::Stop { .. }) && constraint.value > constraint.slop;
            if is_open_stop
                && (index < self.joint_rows || !self.moves_both(row))
                && constraint.value + h * row.rate(&self.lcp.velocities) < constraint.slop
            {
                stopped.resize(self.nodes.len(), false);
                row.ends.iter().for_each(|&end| stopped[end as usize] = true);
            }
        }
        let is_cut_short = |(row, constraint): (&Row, &Constraint)| {
            let [a, b] = row.ends.map(|end| stopped[end as usize]);
            a != b && self.moves_both(row) && self.launches(row, constraint, usize::from(a), h)
        };
        let any = !stopped.is_empty() && self.rows().skip(self.joint_rows).any(is_cut_short);
        self.stopped = stopped;
        any
    }

    fn moves_both(&self, row: &Row) -> bool {
        row.ends.iter().all(|&end| (end as usize) < self.count)
    }

    /// Whether a contact's row launches the body at one end in this interval, or was doing so in the last.
    fn launches(&self, row: &Row, constraint: &Constraint, end: usize, h: f64) -> bool {
        let (node, [x, y, _]) = (row.ends[end] as usize, row.jacobian.parts()[end]);
        let [before, mean] =
            [self.nodes[node].velocity, self.lcp.velocities[node]].map(|it| dot(&it, &[x, y, 0.0]));
        let pushes = row.impulse > 0.0 && mean > LEAST_GAIN && mean > before + LEAST_GAIN;
        let pull = dot(&self.nodes[node].force, &[x, y, 0.0]);
        let has_pushed = before > LEAST_GAIN
            && constraint.force > 0.0
            && (constraint.force + pull) * h > LEAST_GAIN * self.nodes[node].mass[0];
        matches!(constraint.law, Law::Stop { .. }) && (pushes || has_pushed)
    }
}

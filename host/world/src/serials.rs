//! Naming one body or joint in several worlds that began alike.
//!
//! Emitters and actions use up serials at a pace that depends on the engine. So whoever adds something to all such
//! worlds says what its *common* serial is to be, and a world that has used that one already remembers what it means.

use std::ops::Range;

use enginebay_api::BodyId;

use crate::{JointSerial, Serial, World};

/// Runs of things that were added later than they were meant to be. Each moves ahead of those that came in between,
/// so no two things ever share a common serial.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renumbered(Vec<Run>);

#[derive(Clone, Copy, Debug)]
struct Run {
    meant: u64,
    first: u64,
    end: u64,
}

impl Run {
    /// Moves a serial within the run and what it has overtaken, round and round.
    fn rotate(self, serial: u64, by: u64) -> u64 {
        let Run { meant, end, .. } = self;
        if (meant..end).contains(&serial) { meant + (serial - meant + by) % (end - meant) } else { serial }
    }
}

impl Renumbered {
    fn note(&mut self, meant: u64, Range { start: first, end }: Range<u64>) {
        self.0.extend((meant < first && first < end).then_some(Run { meant, first, end }));
    }

    fn own(&self, common: u64) -> u64 {
        self.0.iter().rev().fold(common, |serial, run| run.rotate(serial, run.first - run.meant))
    }

    fn common(&self, own: u64) -> u64 {
        self.0.iter().fold(own, |serial, run| run.rotate(serial, run.end - run.first))
    }
}

impl World {
    /// What the next new body and the next new joint get.
    pub fn next_serials(&self) -> (Serial, JointSerial) {
        (Serial(self.bodies_made), JointSerial(self.joints_made))
    }

    /// Lets `add` add bodies and joints, whose common serials count up from these.
    pub fn add_numbered<T>(
        &mut self,
        body: Serial,
        joint: JointSerial,
        add: impl FnOnce(&mut World) -> T,
    ) -> T {
        let (first_body, first_joint) = (self.bodies_made.max(body.0), self.joints_made.max(joint.0));
        (self.bodies_made, self.joints_made) = (first_body, first_joint);
        let added = add(self);
        self.renumbered_bodies.note(body.0, first_body..self.bodies_made);
        self.renumbered_joints.note(joint.0, first_joint..self.joints_made);
        added
    }

    /// The present id of any body that engines have, by its common serial. Unlike [`find`](Self::find), it may
    /// look at them all.
    pub fn locate(&self, common: Serial) -> Option<BodyId> {
        let serial = Serial(self.renumbered_bodies.own(common.0));
        self.find(serial).or_else(|| self.bodies().find(|body| body.serial == serial).map(|body| body.id()))
    }

    /// It differs from the body's own only after [`add_numbered`](Self::add_numbered) has come too late.
    pub fn common_serial(&self, own: Serial) -> Serial {
        Serial(self.renumbered_bodies.common(own.0))
    }

    pub fn common_joint_serial(&self, own: JointSerial) -> JointSerial {
        JointSerial(self.renumbered_joints.common(own.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_runs_get_the_serials_that_they_were_meant_to_and_displace_no_other() {
        let mut renumbered = Renumbered::default();
        renumbered.note(2, 4..7);
        renumbered.note(6, 8..9);
        let common: Vec<_> = (0..10).map(|own| renumbered.common(own)).collect();
        assert_eq!(common, [0, 1, 5, 7, 2, 3, 4, 8, 6, 9]);
        assert!(common.into_iter().map(|common| renumbered.own(common)).eq(0..10));
    }
}

//! Naming one body or joint in several worlds that began alike.
//!
//! Emitters and actions use up serials at a pace that depends on the engine. So whoever adds something to all such
//! worlds says what its *common* serial is to be, and a world that has used that one already remembers what it means.

use std::ops::Range;

use enginebay_api::BodyId;

use crate::{JointSerial, Serial, World};

/// Runs of things that were to have the serials in the range, and got those from the number on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renumbered(Vec<(Range<u64>, u64)>);

impl Renumbered {
    fn note(&mut self, common: u64, own: Range<u64>) {
        if own.start != common && !own.is_empty() {
            self.0.push((common..common + (own.end - own.start), own.start));
        }
    }

    fn own(&self, common: u64) -> u64 {
        let run = self.0.iter().find(|(run, _)| run.contains(&common));
        run.map_or(common, |(run, first)| first + (common - run.start))
    }

    fn common(&self, own: u64) -> u64 {
        let within = |(run, first): &(Range<u64>, u64)| {
            Some(run.start + own.checked_sub(*first)?).filter(|common| run.contains(common))
        };
        self.0.iter().find_map(within).unwrap_or(own)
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

    pub fn common_serial(&self, own: Serial) -> Serial {
        Serial(self.renumbered_bodies.common(own.0))
    }

    pub fn common_joint_serial(&self, own: JointSerial) -> JointSerial {
        JointSerial(self.renumbered_joints.common(own.0))
    }
}

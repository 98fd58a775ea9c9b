//! Naming one body or joint in several worlds that began alike.
//!
//! How many serials a world has used by some tick can depend on its engine. So whoever adds something to all such
//! worlds says what its *common* serial is to be, and a world that has used that one already remembers what it means.
//! A world that began from another version of the scene takes the serials of that one as its [`Aliases`].

use std::ops::Range;
use std::sync::Arc;

use enginebay_api::{BodyId, JointId};

use crate::{Core, JointSerial, Serial};

/// Blocks of things that were added later than they were meant to be. Each moves ahead of those that came in between,
/// so no two things ever share a common serial.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renumbered {
    blocks: Vec<Block>,
    aliases: Option<Arc<Aliases>>,
}

/// What another version of a scene calls the bodies, or the joints, that this one starts with.
#[derive(Debug)]
pub struct Aliases {
    /// In order: each stretch of this one's serials, with the first of the other's.
    pub pairs: Vec<(Range<u64>, u64)>,
    /// How many serials this one starts with, and how many the other does. Later ones count on from there in both.
    pub counts: [u64; 2],
}

/// Added to the serial of what the other version lacks. No world uses so many.
const UNPAIRED: u64 = 1 << 39;

impl Aliases {
    fn common(&self, serial: u64) -> u64 {
        let [own, other] = self.counts;
        match self.pairs.get(self.pairs.partition_point(|(from, _)| from.end <= serial)) {
            _ if serial >= own => serial - own + other,
            Some((from, to)) if from.contains(&serial) => to + (serial - from.start),
            _ => UNPAIRED + serial,
        }
    }

    /// For what only the other version has, it is one that nothing has.
    fn own(&self, common: u64) -> u64 {
        let [own, other] = self.counts;
        let back = |(from, to): &(Range<u64>, u64)| {
            Some(from.start + common.checked_sub(*to)?).filter(|it| from.contains(it))
        };
        match common {
            UNPAIRED.. => common - UNPAIRED,
            _ if common >= other => common - other + own,
            _ => self.pairs.iter().find_map(back).unwrap_or(UNPAIRED),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Block {
    meant: u64,
    first: u64,
    end: u64,
}

impl Block {
    /// Moves a serial within the block and what it has overtaken, cyclically.
    fn rotate(self, serial: u64, by: u64) -> u64 {
        let Block { meant, end, .. } = self;
        if (meant..end).contains(&serial) { meant + (serial - meant + by) % (end - meant) } else { serial }
    }
}

impl Renumbered {
    fn note(&mut self, meant: u64, Range { start: first, end }: Range<u64>) {
        self.blocks.extend((meant < first && first < end).then_some(Block { meant, first, end }));
    }

    fn own(&self, common: u64) -> u64 {
        self.blocks
            .iter()
            .rev()
            .fold(self.unaliased(common), |serial, block| block.rotate(serial, block.first - block.meant))
    }

    fn common(&self, own: u64) -> u64 {
        let serial =
            self.blocks.iter().fold(own, |serial, block| block.rotate(serial, block.end - block.first));
        self.aliases.as_ref().map_or(serial, |aliases| aliases.common(serial))
    }

    fn unaliased(&self, common: u64) -> u64 {
        self.aliases.as_ref().map_or(common, |aliases| aliases.own(common))
    }
}

impl Core {
    /// What the next new body and the next new joint get.
    pub fn next_serials(&self) -> (Serial, JointSerial) {
        (Serial(self.bodies_made), JointSerial(self.joints_made))
    }

    /// The same as common serials.
    pub fn next_common_serials(&self) -> (Serial, JointSerial) {
        let (body, joint) = self.next_serials();
        (self.common_serial(body), self.common_joint_serial(joint))
    }

    pub(crate) fn set_aliases(&mut self, [bodies, joints]: [Aliases; 2]) {
        (self.renumbered_bodies.aliases, self.renumbered_joints.aliases) =
            (Some(bodies.into()), Some(joints.into()));
    }

    /// Common serials, as they would be without aliases.
    pub(crate) fn unaliased(&self, (body, joint): (Serial, JointSerial)) -> (Serial, JointSerial) {
        (
            Serial(self.renumbered_bodies.unaliased(body.0)),
            JointSerial(self.renumbered_joints.unaliased(joint.0)),
        )
    }

    /// Passes over any serials below these.
    pub(crate) fn skip_serials(&mut self, (body, joint): (Serial, JointSerial)) {
        self.bodies_made = self.bodies_made.max(body.0);
        self.joints_made = self.joints_made.max(joint.0);
    }

    /// Gives what has been added since the serials were at `first` the common serials from `meant` up.
    pub(crate) fn renumber(&mut self, meant: (Serial, JointSerial), first: (Serial, JointSerial)) {
        self.renumbered_bodies.note(meant.0.0, first.0.0..self.bodies_made);
        self.renumbered_joints.note(meant.1.0, first.1.0..self.joints_made);
    }

    /// The present id of any body that engines have, by its common serial. Unlike [`find`](Self::find), it may
    /// look at them all.
    pub fn locate(&self, common: Serial) -> Option<BodyId> {
        let serial = self.own_serial(common);
        self.find(serial).or_else(|| self.bodies().find(|body| body.serial == serial).map(|body| body.id()))
    }

    /// The common serial of any body that engines have.
    pub fn serial_of(&self, id: BodyId) -> Option<Serial> {
        self.body(id).filter(|body| !body.parked).map(|body| self.common_serial(body.serial))
    }

    pub fn joint_serial_of(&self, id: JointId) -> Option<JointSerial> {
        self.joint(id).map(|joint| self.common_joint_serial(joint.serial))
    }

    pub fn own_serial(&self, common: Serial) -> Serial {
        Serial(self.renumbered_bodies.own(common.0))
    }

    /// It differs from the body's own only after [`add_numbered`](crate::World::add_numbered) has found its serials taken,
    /// or in a world with aliases.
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
    fn late_blocks_get_the_serials_that_they_were_meant_to_and_displace_no_other() {
        let mut renumbered = Renumbered::default();
        renumbered.note(2, 4..7);
        renumbered.note(6, 8..9);
        let common: Vec<_> = (0..10).map(|own| renumbered.common(own)).collect();
        assert_eq!(common, [0, 1, 5, 7, 2, 3, 4, 8, 6, 9]);
        assert!(common.into_iter().map(|common| renumbered.own(common)).eq(0..10));
    }

    #[test]
    fn aliases_pair_what_both_versions_have_and_count_on_alike() {
        // The other version has lost the second of four, and gained two at the end.
        let aliases = Aliases { pairs: vec![(0..1, 0), (2..4, 1)], counts: [4, 5] };
        let common: Vec<_> = (0..6).map(|own| aliases.common(own)).collect();
        assert_eq!(common, [0, UNPAIRED + 1, 1, 2, 5, 6]);
        assert!(common.into_iter().map(|common| aliases.own(common)).eq(0..6));
        assert_eq!(aliases.own(3), UNPAIRED);
    }
}

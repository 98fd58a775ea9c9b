//! A world while entries are being added to it.

use std::collections::BTreeSet;

use enginebay_api::{BodyId, JointId};
use enginebay_world::{EmitterId, Serial, World};

use super::names::Names;
use crate::Units;

/// Generated collision groups count up from here, far from the small numbers that people write.
const FIRST_GROUP: u32 = 1 << 30;
/// Those of pools count up from here. A pool's groups are not all to be seen in the world, so they need a range that
/// no later addition to the scene can reach.
const FIRST_POOL_GROUP: u32 = 3 << 29;

pub struct Builder<'w> {
    pub world: &'w mut World,
    pub units: Units,
    pub bodies: Names<BodyId>,
    pub joints: Names<JointId>,
    /// Each with its cap.
    pub emitters: Names<(EmitterId, u32)>,
    next_group: u32,
    next_pool_group: u32,
    /// The groups from `FIRST_GROUP` up that the scene itself uses.
    taken_groups: BTreeSet<u32>,
}

impl<'w> Builder<'w> {
    /// `coming` is every collision group that is written in the scene and not yet in the world.
    pub fn new(world: &'w mut World, units: Units, coming: impl Iterator<Item = u32>) -> Self {
        let present = world.all_bodies().flat_map(|body| body.shapes()).map(|shape| shape.surface.group);
        Builder {
            taken_groups: present.chain(coming).filter(|&group| group >= FIRST_GROUP).collect(),
            next_group: FIRST_GROUP,
            next_pool_group: FIRST_POOL_GROUP,
            bodies: Names::of("body", world.bodies().filter_map(|body| Some((body.name()?, body.id())))),
            joints: Names::of("joint", world.joints().filter_map(|it| Some((it.name()?, it.def().id)))),
            emitters: Names::of("emitter", []),
            world,
            units,
        }
    }

    /// The serial number of one of `bodies`, which stays the same when its id changes.
    pub fn serial(&self, id: BodyId) -> Serial {
        self.world.body(id).expect("nothing is removed while a scene is built").serial()
    }

    /// A collision group that nothing else has.
    pub fn new_group(&mut self) -> u32 {
        while self.taken_groups.contains(&self.next_group) {
            self.next_group += 1;
        }
        self.next_group += 1;
        self.next_group - 1
    }

    /// The first of `count` collision groups in a row that nothing else has.
    pub fn new_pool_groups(&mut self, count: u32) -> u32 {
        let mut first = self.next_pool_group;
        while let Some(&taken) = self.taken_groups.range(first..first.saturating_add(count)).next_back() {
            first = taken + 1;
        }
        self.next_pool_group = first.saturating_add(count);
        first
    }
}

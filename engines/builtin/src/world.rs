//! All that decides the future, as one value. A clone of it goes on in the same way, bit for bit.

use enginebay_api::WorldSettings;
use enginebay_api::copy_on_write::CopyOnWrite;

use crate::body::Bodies;
use crate::broad::BroadPhase;
use crate::contact::Contact;
use crate::islands::Islands;
use crate::joint::Joints;
use crate::mechanisms::Mechanisms;
use crate::one_way::OneWay;
use crate::order::Order;
use crate::pairs::{Filter, Pairs};
use crate::shape::Shapes;
use crate::solver::Layout;
use crate::table::{BodyIx, Table};

/// What each takes in all the tables that have a row for it, roughly.
const BODY_BYTES: usize = 256;
const SHAPE_BYTES: usize = 148;
const CONTACT_BYTES: usize = size_of::<Contact>() + 24;

#[derive(Clone)]
pub struct World {
    pub settings: WorldSettings,
    /// Of the iterative solver, in a step.
    pub substeps: u32,
    pub bodies: Bodies,
    pub shapes: CopyOnWrite<Shapes>,
    pub joints: Joints,
    pub broad: BroadPhase,
    pub pairs: Pairs,
    pub islands: Islands,
    pub mechanisms: Mechanisms,
    pub sleepers: Sleepers,
    /// The colour and the lane of each awake joint, which hold until joints change.
    pub joint_layout: Layout,
    pub order: Order,
    /// A body of each island that has taken a hard shock in the last step.
    pub shaken: Vec<BodyIx>,
    /// Seconds since the islands were last split.
    pub since_split: f32,
}

impl World {
    pub fn new(broad: BroadPhase, substeps: u32) -> World {
        let (settings, bodies, shapes, joints, pairs, islands) = Default::default();
        let (mechanisms, sleepers, joint_layout, order, shaken, since_split) = Default::default();
        World {
            settings,
            substeps,
            bodies,
            shapes,
            joints,
            broad,
            pairs,
            islands,
            mechanisms,
            sleepers,
            joint_layout,
            order,
            shaken,
            since_split,
        }
    }

    /// About how many bytes a clone takes, once it shares nothing.
    pub fn bytes(&self) -> usize {
        let asleep: usize = self.sleepers.islands.iter().map(|island| island.contacts.len()).sum();
        BODY_BYTES * self.bodies.table.all().len()
            + SHAPE_BYTES * self.shapes.table.all().len()
            + size_of_val(&self.shapes.hulls.all[..])
            + size_of_val(self.joints.table.all())
            + size_of_val(self.joints.defs.all())
            + CONTACT_BYTES * (self.pairs.contacts.len() + asleep)
    }

    /// The forces of a step that ran away would carry that on into the next.
    pub fn forget_forces(&mut self) {
        for contact in &mut self.pairs.contacts {
            (contact.forces, contact.tangent_force) = ([0.0; 2], 0.0);
        }
        self.pairs.set.forget_rolling_torques();
        for &joint in self.mechanisms.all_joints() {
            self.joints.table[joint].loads = Default::default();
        }
    }

    #[inline]
    pub fn one_way(&self) -> OneWay<'_> {
        OneWay { bodies: &self.bodies, shapes: &self.shapes, passages: &self.pairs.passages }
    }

    #[inline]
    pub fn filter(&self) -> Filter<'_> {
        Filter { bodies: &self.bodies, shapes: &self.shapes, joints: &self.joints }
    }
}

#[derive(Clone, Default)]
pub struct SleepingIsland {
    pub bodies: Vec<BodyIx>,
    /// With their forces, so that a stack wakes as it stood.
    pub contacts: Vec<Contact>,
}

#[derive(Clone, Default)]
pub struct Sleepers {
    pub islands: Vec<SleepingIsland>,
    /// The places of the islands that have woken, which are kept for their memory.
    pub unused: Vec<u32>,
    /// The place of each sleeper's island. A body that was added asleep has none.
    pub places: Table<BodyIx, Option<u32>>,
    /// Whether any body has ever been asleep.
    pub any: bool,
}

//! Bodies, and the dense list of those that are awake. A step costs nothing for any other.

use bytemuck::{Pod, Zeroable};
use enginebay_api::{BodyId, BodyKind, BodyProperties, BodyState, Vec2};

use crate::lanes::{Field, field};
use crate::math::{Pose, rotation};
use crate::sleep::IslandIx;
use crate::table::{BodyIx, JointIx, Table};

/// A body's place in the solver's arrays: one more than its place in the awake list.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Slot(pub u32);

impl Slot {
    /// Shared by all that does not move: the fixed world, and static, sleeping and disabled bodies.
    pub const STILL: Slot = Slot(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What the narrow phase reads of a body for each of its pairs, kept apart in half a cache line.
#[repr(C, align(32))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Motion {
    pub pose: Pose,
    pub velocity: Vec2,
    pub spin: f32,
    pub slot: Slot,
}

impl Motion {
    pub const POSE: Field<Motion> = field!(Motion, pose);
    pub const RATES: Field<Motion> = field!(Motion, velocity);

    #[inline]
    pub fn is_awake(&self) -> bool {
        self.slot != Slot::STILL
    }
}

#[derive(Default)]
pub struct Body {
    pub id: BodyId,
    pub properties: BodyProperties,
    /// Zero unless it is dynamic.
    pub inverse_mass: f32,
    pub inverse_inertia: f32,
    /// Unwrapped, so that hinge limits may span several turns.
    pub angle: f64,
    /// Summed for the coming step.
    pub force: Vec2,
    pub torque: f32,
    /// No part of it is farther than this from its centre.
    pub reach: f32,
    /// The least of its shapes' inner radii.
    pub thickness: f32,
    /// Seconds for which it has been slow enough to sleep.
    pub calm_time: f32,
    /// What it fell asleep with. A body that was added asleep has no island.
    pub island: Option<IslandIx>,
    pub joints: Vec<JointIx>,
}

impl Body {
    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.properties.kind == BodyKind::DYNAMIC
    }

    /// Whether it is either awake or asleep, as opposed to static, disabled or removed.
    pub fn can_move(&self) -> bool {
        self.properties.kind != BodyKind::STATIC && self.properties.enabled.is_on()
    }

    #[inline]
    pub fn state(&self, motion: &Motion) -> BodyState {
        let (position, angle, asleep) =
            (motion.pose.position, self.angle as f32, (!motion.is_awake()).into());
        BodyState { id: self.id, position, angle, velocity: motion.velocity, spin: motion.spin, asleep }
    }

    /// `gyration` is the least radius of gyration that it may have.
    pub fn set_properties(&mut self, properties: BodyProperties, gyration: f32) {
        self.properties = properties;
        let inertia = properties.inertia.max(properties.mass * gyration * gyration);
        let turns = self.is_dynamic() && !properties.fixed_rotation.is_on();
        self.inverse_mass = if self.is_dynamic() { 1.0 / properties.mass } else { 0.0 };
        self.inverse_inertia = if turns { 1.0 / inertia } else { 0.0 };
    }
}

pub struct Bodies {
    pub table: Table<BodyIx, Body>,
    pub motions: Table<BodyIx, Motion>,
    pub awake: Vec<BodyIx>,
    /// Whether the joints that are to be solved, or their tiers, may differ from those of the last step.
    pub joints_changed: bool,
}

impl Default for Bodies {
    fn default() -> Self {
        let (table, motions, awake) = Default::default();
        let mut bodies = Bodies { table, motions, awake, joints_changed: false };
        let properties = BodyProperties { kind: BodyKind::STATIC, ..BodyProperties::default() };
        bodies.table.put(BodyIx::WORLD, Body { properties, ..Body::default() });
        bodies.motions.put(BodyIx::WORLD, Motion::default());
        bodies
    }
}

impl Bodies {
    /// Takes the pose and velocity; waking is the caller's business.
    pub fn set_state(&mut self, state: &BodyState) {
        let (body, motion) = (&mut self.table[state.id.into()], &mut self.motions[state.id.into()]);
        // A state that only echoes the last report must not round the angle.
        if state.angle != body.angle as f32 {
            body.angle = state.angle.into();
        }
        motion.pose = Pose { position: state.position, rotation: rotation(body.angle) };
        (motion.velocity, motion.spin) = (state.velocity, state.spin);
    }

    pub fn is_asleep(&self, index: BodyIx) -> bool {
        !self.motions[index].is_awake() && self.table[index].can_move()
    }

    pub fn join_awake(&mut self, index: BodyIx) {
        self.awake.push(index);
        self.motions[index].slot = Slot(self.awake.len() as u32);
        self.table[index].calm_time = 0.0;
        self.joints_changed |= !self.table[index].joints.is_empty();
    }

    pub fn leave_awake(&mut self, index: BodyIx) {
        let slot = std::mem::take(&mut self.motions[index].slot);
        if slot != Slot::STILL {
            self.joints_changed |= !self.table[index].joints.is_empty();
            self.awake.swap_remove(slot.index() - 1);
            if let Some(&moved) = self.awake.get(slot.index() - 1) {
                self.motions[moved].slot = slot;
            }
        }
    }
}

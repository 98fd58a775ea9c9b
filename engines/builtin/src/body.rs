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

/// What else every step reads of an awake body, in one cache line.
#[repr(C, align(64))]
#[derive(Default)]
pub struct Body {
    pub id: BodyId,
    /// Unwrapped, so that hinge limits may span several turns.
    pub angle: f64,
    /// These five are zero unless it is dynamic.
    pub inverse_mass: f32,
    pub inverse_inertia: f32,
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// Summed for the coming step.
    pub force: Vec2,
    pub torque: f32,
    /// No part of it is farther than this from its centre.
    pub reach: f32,
    /// The least of its shapes' inner radii.
    pub thickness: f32,
    /// Seconds for which it has been slow enough to sleep.
    pub calm_time: f32,
    is_dynamic: bool,
    pub is_bullet: bool,
    pub can_sleep: bool,
    pub has_joints: bool,
}

impl Body {
    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    #[inline]
    pub fn state(&self, motion: &Motion) -> BodyState {
        let (position, angle, asleep) =
            (motion.pose.position, self.angle as f32, (!motion.is_awake()).into());
        BodyState { id: self.id, position, angle, velocity: motion.velocity, spin: motion.spin, asleep }
    }
}

/// What is read of a body only now and then.
#[derive(Default)]
pub struct Details {
    pub properties: BodyProperties,
    /// What it fell asleep with. A body that was added asleep has no island.
    pub island: Option<IslandIx>,
    pub joints: Vec<JointIx>,
}

impl Details {
    /// Whether it is either awake or asleep, as opposed to static, disabled or removed.
    pub fn can_move(&self) -> bool {
        self.properties.kind != BodyKind::STATIC && self.properties.enabled.is_on()
    }
}

pub struct Bodies {
    pub table: Table<BodyIx, Body>,
    pub details: Table<BodyIx, Details>,
    pub motions: Table<BodyIx, Motion>,
    pub awake: Vec<BodyIx>,
    /// Whether the joints that are to be solved, or their tiers, may differ from those of the last step.
    pub joints_changed: bool,
}

impl Default for Bodies {
    fn default() -> Self {
        let (table, details, motions, awake) = Default::default();
        let mut bodies = Bodies { table, details, motions, awake, joints_changed: false };
        bodies.put(BodyId::WORLD, BodyProperties { kind: BodyKind::STATIC, ..BodyProperties::default() });
        bodies
    }
}

impl Bodies {
    /// Makes a body that has no shapes or joints yet, and is not awake.
    pub fn put(&mut self, id: BodyId, properties: BodyProperties) {
        self.table.put(id.into(), Body { id, thickness: f32::INFINITY, ..Body::default() });
        self.details.put(id.into(), Details::default());
        self.motions.put(id.into(), Motion::default());
        self.set_properties(id.into(), properties, 0.0);
    }

    /// `gyration` is the least radius of gyration that it may have.
    pub fn set_properties(&mut self, index: BodyIx, properties: BodyProperties, gyration: f32) {
        let (body, details) = (&mut self.table[index], &mut self.details[index]);
        let (BodyProperties { mass, inertia, .. }, is_dynamic) =
            (properties, properties.kind == BodyKind::DYNAMIC);
        let if_dynamic = |value: f32| if is_dynamic { value } else { 0.0 };
        let turning = if properties.fixed_rotation.is_on() {
            0.0
        } else {
            1.0 / inertia.max(mass * gyration * gyration)
        };
        details.properties = properties;
        *body = Body {
            inverse_mass: if_dynamic(1.0 / mass),
            inverse_inertia: if_dynamic(turning),
            gravity_scale: if_dynamic(properties.gravity_scale),
            linear_damping: if_dynamic(properties.linear_damping),
            angular_damping: if_dynamic(properties.angular_damping),
            is_dynamic,
            is_bullet: properties.bullet.is_on(),
            can_sleep: properties.can_sleep.is_on(),
            has_joints: !details.joints.is_empty(),
            ..*body
        };
    }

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
        !self.motions[index].is_awake() && self.details[index].can_move()
    }

    pub fn join_awake(&mut self, index: BodyIx) {
        self.awake.push(index);
        self.motions[index].slot = Slot(self.awake.len() as u32);
        self.table[index].calm_time = 0.0;
        self.joints_changed |= self.table[index].has_joints;
    }

    pub fn leave_awake(&mut self, index: BodyIx) {
        let slot = std::mem::take(&mut self.motions[index].slot);
        if slot != Slot::STILL {
            self.joints_changed |= self.table[index].has_joints;
            self.awake.swap_remove(slot.index() - 1);
            if let Some(&moved) = self.awake.get(slot.index() - 1) {
                self.motions[moved].slot = slot;
            }
        }
    }
}

//! Bodies, and the dense list of those that are awake. A step costs nothing for any other.

use bytemuck::{NoUninit, Pod, Zeroable};
use enginebay_api::copy_on_write::CopyOnWrite;
use enginebay_api::{BodyId, BodyKind, BodyProperties, BodyState, Vec2};

use crate::math::{Pose, Vec2d, rotation};
use crate::shape::MARGIN;
use crate::simd::{Field, Indices, Part, Real, Record, Width, Xy, field};
use crate::table::{BodyIx, IslandIx, JointIx, Table};

/// Metres from the origin. Within this, an `f32` position is within 4 µm, and kernels leave out the remainder.
const FAR: f32 = 128.0;

/// A body's place in the solver's arrays: one more than its place in the awake list.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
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
#[derive(Clone, Copy, Default, NoUninit)]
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
    /// While it is awake: its island, or one that has since been merged into it.
    pub island: IslandIx,
    is_dynamic: bool,
    pub is_bullet: bool,
    /// For how many more steps it counts as having been solved directly.
    pub direct_steps: u8,
    pub has_joints: bool,
}

impl Body {
    pub const MASSES: Field<Body> = field!(Body, inverse_mass);
    pub const FORCES: Field<Body> = field!(Body, angular_damping);
    pub const SIZES: Field<Body> = field!(Body, reach);
    /// The flags that say so, for a kernel that reads the last of those as one number.
    pub const WAS_DIRECT: u32 = u32::from_ne_bytes([0, 0, 0xff, 0]);
    pub const HAS_JOINTS: u32 = u32::from_ne_bytes([0, 0, 0, 1]);

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    #[inline]
    pub fn is_ball(&self) -> bool {
        self.thickness >= self.reach
    }

    /// Metres: how deep it is in a wall when it is being crushed. A thickness of no more than the margin may be overstated.
    pub fn crushing_depth(&self) -> f32 {
        self.thickness * if self.thickness > MARGIN { 0.5 } else { 0.25 }
    }

    /// Metres: its reach, or its radius of gyration if it has no shapes.
    #[inline]
    pub fn size(&self) -> f32 {
        match self.reach > 0.0 {
            true => self.reach,
            false if self.inverse_inertia > 0.0 => (self.inverse_mass / self.inverse_inertia).sqrt(),
            false => 1.0,
        }
    }

    #[inline]
    pub fn state(&self, motion: &Motion) -> BodyState {
        let (position, angle, asleep) =
            (motion.pose.position, self.angle as f32, (!motion.is_awake()).into());
        BodyState { id: self.id, position, angle, velocity: motion.velocity, spin: motion.spin, asleep }
    }
}

/// How near a body is to falling asleep.
#[derive(Clone, Copy, Default)]
pub struct Rest {
    pub can_sleep: bool,
    /// Seconds for which it has been at rest.
    pub time: f32,
    /// Seconds for which it has accelerated in one direction.
    pub accelerating: f32,
    /// What the last step added to its velocity, and to the speed of its rim.
    pub gain: [f32; 3],
    /// What impulses have added to those since.
    pub pushed: [f32; 3],
}

impl Rest {
    #[inline]
    pub fn reset(&mut self) {
        *self = Rest { can_sleep: self.can_sleep, ..Rest::default() };
    }
}

/// What is read of a body only now and then.
#[derive(Clone, Default)]
pub struct Details {
    pub properties: BodyProperties,
    pub joints: Vec<JointIx>,
}

impl Details {
    /// Whether it is either awake or asleep, as opposed to static, disabled or removed.
    pub fn can_move(&self) -> bool {
        self.properties.kind != BodyKind::STATIC && self.properties.enabled.is_on()
    }
}

#[derive(Clone)]
pub struct Bodies {
    pub table: Table<BodyIx, Body>,
    pub details: CopyOnWrite<Table<BodyIx, Details>>,
    pub motions: Table<BodyIx, Motion>,
    /// `[x, y, 0, 0]`: what rounding has left out of each position. Slow motion far from the origin adds up here.
    pub remainders: Table<BodyIx, Record>,
    pub rests: Table<BodyIx, Rest>,
    pub awake: Vec<BodyIx>,
    /// Whether the joints that are to be solved may differ from those of the last step.
    pub joints_changed: bool,
}

impl Default for Bodies {
    fn default() -> Self {
        let (table, details, motions, remainders, rests, awake) = Default::default();
        let mut bodies = Bodies { table, details, motions, remainders, rests, awake, joints_changed: false };
        bodies.put(BodyId::WORLD, BodyProperties { kind: BodyKind::STATIC, ..BodyProperties::default() });
        bodies
    }
}

impl Bodies {
    /// Makes room for so many in all. Aligned tables are copied as they grow, and leave holes in the heap.
    pub fn reserve(&mut self, count: usize) {
        self.table.reserve(count);
        self.motions.reserve(count);
    }

    /// Makes a body that has no shapes or joints yet, and is not awake.
    pub fn put(&mut self, id: BodyId, properties: BodyProperties) {
        let index = id.into();
        self.table.put(index, Body { id, thickness: f32::INFINITY, ..Body::default() });
        self.details.put(index, Details::default());
        self.motions.put(index, Motion::default());
        self.remainders.put(index, Record::default());
        self.rests.put(index, Rest::default());
        self.set_properties(index, properties);
    }

    pub fn set_properties(&mut self, index: BodyIx, properties: BodyProperties) {
        let (body, is_dynamic) = (&mut self.table[index], properties.kind == BodyKind::DYNAMIC);
        let if_dynamic = |value: f32| if is_dynamic { value } else { 0.0 };
        let turning = if properties.fixed_rotation.is_on() { 0.0 } else { 1.0 / properties.inertia };
        self.details[index].properties = properties;
        self.rests[index].can_sleep = properties.can_sleep.is_on();
        *body = Body {
            inverse_mass: if_dynamic(1.0 / properties.mass),
            inverse_inertia: if_dynamic(turning),
            gravity_scale: if_dynamic(properties.gravity_scale),
            linear_damping: if_dynamic(properties.linear_damping),
            angular_damping: if_dynamic(properties.angular_damping),
            is_dynamic,
            is_bullet: properties.bullet.is_on(),
            ..*body
        };
    }

    /// Takes the pose and velocity; waking is the caller's business.
    pub fn set_state(&mut self, state: &BodyState) {
        let index = state.id.into();
        let (body, motion) = (&mut self.table[index], &mut self.motions[index]);
        // A state that only echoes the last report must not round the pose.
        if state.angle != body.angle as f32 {
            body.angle = state.angle.into();
        }
        if state.position != motion.pose.position {
            self.remainders[index] = Record::default();
        }
        motion.pose = Pose { position: state.position, rotation: rotation(body.angle) };
        (motion.velocity, motion.spin) = (state.velocity, state.spin);
    }

    /// In full precision.
    #[inline]
    pub fn position(&self, index: BodyIx) -> Vec2d {
        let [x, y, ..] = self.remainders[index].0;
        Vec2d::from(self.motions[index].pose.position) + Vec2::new(x, y).into()
    }

    /// From one body to another in each lane, given their rounded positions.
    #[inline(always)]
    pub fn offsets<W: Width>(
        &self,
        part: Part<W>,
        [from, to]: [&Indices; 2],
        [a, b]: [Xy<W::Real>; 2],
    ) -> Xy<W::Real> {
        let is_far = b.x.magnitude().at_least(b.y.magnitude()).above(part.splat(FAR));
        if !W::Real::any(is_far) {
            return b - a;
        }
        let [from, _] = Xy::pair(part.index(self.remainders.all(), from).read(Record::WHOLE));
        let [to, _] = Xy::pair(part.index(self.remainders.all(), to).read(Record::WHOLE));
        ((b - a) + (to - from)).when(is_far, b - a)
    }

    pub fn is_asleep(&self, index: BodyIx) -> bool {
        !self.motions[index].is_awake() && self.details[index].can_move()
    }

    /// The awake bodies, each with its slot.
    pub fn slots(&self) -> impl Iterator<Item = (BodyIx, Slot)> {
        self.awake.iter().copied().zip((1..).map(Slot))
    }

    #[inline]
    pub fn in_slot(&self, slot: Slot) -> BodyIx {
        self.awake[slot.index() - 1]
    }

    /// The body must not be awake.
    pub fn join_awake(&mut self, index: BodyIx) {
        assert!(!self.motions[index].is_awake(), "threads rely on each awake body being listed once");
        self.awake.push(index);
        self.motions[index].slot = Slot(self.awake.len() as u32);
        self.rests[index].reset();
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

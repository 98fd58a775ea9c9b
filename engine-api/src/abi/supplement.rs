//! What the frozen structs have no room for: more about a batch's shapes and joints.

use std::ffi::{CStr, c_char};

use bytemuck::{Pod, Zeroable};

use super::extension::Extension;
use super::joint::{JointFrame, JointId};
use super::shape::ShapeId;
use super::value::{Flag, Slice, Status, Vec2};

/// The least cosine of the angle between a shape's `one_way` and the normal of a contact that it holds: 60 degrees.
pub const ONE_WAY_COSINE: f32 = 0.5;

/// More about the surface of a shape in the next batch's `shapes` or `changed_shapes`. A shape that is in one of
/// those lists and has no supplement has zero for all of these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct SurfaceSupplement {
    /// Which shape.
    pub id: ShapeId,
    /// Zero, or a unit vector in the body's frame: the shape is solid only for what comes from that side. Another
    /// shape is held if it arrives from outside, where the normal toward it is within 60 degrees of this. Otherwise
    /// it passes, with no force, touch or contact point, until the two have ceased to overlap.
    pub one_way: Vec2,
    /// Metres a second. Where the outward normal is (x, y), the surface moves at this times (y, -x), and friction
    /// carries along what touches it. Both shapes of a pair may have one. What it moves does not sleep.
    pub surface_speed: f32,
    /// Rolling meets a torque of up to this times the normal force times a radius. A pair uses the greater of its
    /// two values, and the greatest `radius` of its shapes on dynamic bodies.
    pub rolling_resistance: f32,
    /// While on, this shape passes all one-way shapes, those that hold it now included.
    pub passes_one_way: Flag,
}

/// The rest of a gear, pulley, motor or friction joint in the next batch's `added_joints` or `changed_joints`.
/// Each of those has one. Fields that its kind does not use are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct JointSupplement {
    /// Which joint.
    pub id: JointId,
    /// A gear's first hinge, slider or wheel joint; a wheel counts by its angle. The host adds it before the gear, and
    /// removes the gear first. It may have no dynamic body, and is then sent only to be read.
    pub first: JointId,
    /// A gear's second joint, likewise.
    pub second: JointId,
    /// What the second coordinate of a gear or a pulley is multiplied by. Not zero, and positive for a pulley.
    pub ratio: f32,
    /// How far a gear's sum is above the value that it must keep, once the batch is applied. The host counts
    /// whole turns, so an engine need not know them. It sends the gear again when it teleports one of its bodies.
    pub error: f32,
    /// Metres: the most that a pulley's sum may be.
    pub rope: f32,
    /// Where the rope from a pulley's `a` ends, in the world.
    pub ground_a: Vec2,
    /// Where the rope from its `b` ends.
    pub ground_b: Vec2,
    /// Where a motor joint drives frame `b`, in frame `a`. It turns the shorter way.
    pub target: JointFrame,
    /// Newtons: the greatest size of a motor or friction joint's force, which acts at anchor `b`.
    pub max_force: f32,
    /// Newton-metres: the greatest torque of either.
    pub max_torque: f32,
}

/// The supplements of one batch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawSupplement {
    /// In the order of their ids, at most one for each shape.
    pub surfaces: Slice<SurfaceSupplement>,
    /// In the order of their ids, at most one for each joint.
    pub joints: Slice<JointSupplement>,
}

/// "supplement/1": needed for the features `one_way`, `surface_speed`, `rolling_resistance`, `gear`, `pulley`,
/// `motor_joint` and `friction_joint`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct SupplementTable {
    /// Called just before the `apply` of each batch that has supplements. Copy them, and use them in that call.
    pub supplement: Option<
        unsafe extern "C" fn(
            engine: *mut (),
            supplement: *const RawSupplement,
            message: *mut *const c_char,
        ) -> Status,
    >,
}

/// cbindgen:ignore
impl Extension for SupplementTable {
    const NAME: &'static CStr = c"supplement/1";
}

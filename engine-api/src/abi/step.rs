//! What goes into a tick and what comes out of it.

use std::ffi::c_char;

use bytemuck::{Pod, Zeroable};

use super::body::{BodyChange, BodyDef, BodyId, BodyState, Push};
use super::joint::{JointDef, JointId};
use super::shape::{ShapeChange, ShapeDef, ShapeId};
use super::value::{Flag, Slice, Vec2};

/// What holds for the whole world.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct WorldSettings {
    /// Metres a second squared. There is no up direction but this.
    pub gravity: Vec2,
    /// Metres a second: a slower approach does not bounce.
    pub bounce_threshold: f32,
    /// Whether resting bodies may fall asleep. The batch that turns it off, or changes gravity, wakes them all.
    pub sleep: Flag,
    /// Whether fast bodies must be kept from passing through static ones.
    pub continuous: Flag,
    /// Whether the host reads `touches`. It is the same in every batch that one engine gets.
    pub touches: Flag,
}

/// All that has changed since the last batch, to be applied in the order of the fields. The first batch holds
/// the whole world. Every id in it is alive when its turn comes. Adding a body or a joint wakes nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawBatch {
    /// The settings, whether or not they have changed.
    pub world: WorldSettings,
    /// Removing a joint wakes its bodies. A removed joint may be added again, with the same id.
    pub removed_joints: Slice<JointId>,
    /// They have no joints left. Removing a body wakes the sleepers that touch it.
    pub removed_bodies: Slice<BodyId>,
    /// New bodies, in any order of index. One that was just removed may return with the same ids.
    pub added_bodies: Slice<BodyDef>,
    /// The shapes of the new bodies.
    pub shapes: Slice<ShapeDef>,
    /// Changes to bodies that earlier batches added.
    pub changed_bodies: Slice<BodyChange>,
    /// Changes to shapes that earlier batches added.
    pub changed_shapes: Slice<ShapeChange>,
    /// New joints.
    pub added_joints: Slice<JointDef>,
    /// Joints whose length, limit, spring, motor or supplement has changed, and nothing else. This wakes their
    /// bodies.
    pub changed_joints: Slice<JointDef>,
    /// They change velocities at once.
    pub impulses: Slice<Push>,
    /// They add up, act throughout the next step, and then end.
    pub forces: Slice<Push>,
}

/// Asks for one step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct StepRequest {
    /// Seconds; positive.
    pub dt: f32,
    /// Whether to report `contacts`.
    pub contacts: Flag,
    /// Whether to report `reactions`.
    pub reactions: Flag,
}

/// Two shapes have begun or ceased to touch. If one is a sensor, they overlap rather than touch. Falling
/// asleep ends no touch. The ends that follow from removing or disabling a body may be left out: the host
/// makes its own. If a pair both ends and begins in one step, the last entry must be what holds now.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Touch {
    /// Either shape.
    pub a: ShapeId,
    /// The other.
    pub b: ShapeId,
    /// On for a beginning, off for an end.
    pub begins: Flag,
}

/// A point at which two solid shapes touch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct ContactPoint {
    /// Either shape.
    pub a: ShapeId,
    /// The other.
    pub b: ShapeId,
    /// In the world, in metres.
    pub position: Vec2,
    /// A unit vector from `a` toward `b`.
    pub normal: Vec2,
    /// Metres; negative where they overlap.
    pub separation: f32,
    /// Newtons along the normal, or zero if the engine does not know.
    pub force: f32,
}

/// How hard a joint has worked to hold its bodies, with its limit, spring and motor.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct JointReaction {
    /// Which joint.
    pub id: JointId,
    /// The size of the force, in newtons.
    pub force: f32,
    /// The size of the torque about anchor `b`, in newton-metres.
    pub torque: f32,
}

/// The result of a step. The host zeroes it first. The engine owns what it points at, until the next call on
/// that engine. Every number must be finite, and every id one that the host has sent.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawOutput {
    /// Each body that moved, woke or fell asleep, at most once. Others may be included.
    pub bodies: Slice<BodyState>,
    /// The touches that began or ended, if the world's settings ask for them.
    pub touches: Slice<Touch>,
    /// The contact points of bodies that are awake, if the request asks for them.
    pub contacts: Slice<ContactPoint>,
    /// The reactions of joints that are awake, if the request asks for them.
    pub reactions: Slice<JointReaction>,
    /// Null, or things that the user should know, one a line, such as that a speed was capped. The host shows
    /// each once, however often it comes. A cap on speed or on spin must have a notice with that word in it.
    pub notice: *const c_char,
}

impl Default for WorldSettings {
    /// Earth's gravity along -y, with sleep and continuous collision.
    fn default() -> Self {
        WorldSettings {
            gravity: Vec2::new(0.0, -9.81),
            bounce_threshold: 0.5,
            sleep: Flag::ON,
            continuous: Flag::ON,
            touches: Flag::OFF,
        }
    }
}

//! Joints. Each has one coordinate, measured of `b` relative to `a`, for its limit, spring and motor.

use bytemuck::{Pod, Zeroable};

use super::body::BodyId;
use super::value::{Flag, Vec2};

/// Names a joint, as a body's id names a body. Joints have indices of their own.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct JointId {
    /// The slot.
    pub index: u32,
    /// Which use of the slot this is, from 1.
    pub generation: u32,
}

/// What a joint holds, and what its coordinate is. The joint's *angle* is
/// `(b.angle + frame_b.angle) - (a.angle + frame_a.angle)`. Its *axis* is the x axis of frame `a`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct JointKind(pub u32);

impl JointKind {
    /// The coordinate is the distance between the anchors. With no limit, spring or motor it is held at
    /// `length` (a rod); with any of them it is free but for them.
    pub const DISTANCE: JointKind = JointKind(0);
    /// The anchors coincide. The coordinate is the angle. The host centres the limits on zero by turning frame `a`,
    /// and moves the spring's target with them, so an engine uses both as they are given.
    pub const REVOLUTE: JointKind = JointKind(1);
    /// Anchor `b` stays on the axis, and the angle at zero. The coordinate is the way along the axis.
    pub const PRISMATIC: JointKind = JointKind(2);
    /// The anchors coincide, and the angle is held at zero, or sprung toward it. No limit and no motor.
    pub const WELD: JointKind = JointKind(3);
    /// Anchor `b` stays on the axis. The limit and the spring act along the axis; the motor turns the angle.
    pub const WHEEL: JointKind = JointKind(4);
    /// The coordinate of one hinge or slider plus `ratio` times that of another stays the same. It acts on the
    /// bodies of those two joints. Its own `a` and `b` are the moving body of each, for `collide` and for sleep. Its
    /// reaction is what it puts on the first coordinate. This and the kinds below have a `JointSupplement`, and no
    /// limit, spring or motor.
    pub const GEAR: JointKind = JointKind(5);
    /// The distance from anchor `a` to `ground_a` plus `ratio` times that from anchor `b` to `ground_b` is at most
    /// `rope`. Its reaction is the tension on `a`'s side.
    pub const PULLEY: JointKind = JointKind(6);
    /// Drives frame `b` to `target`, and holds it there against any load up to `max_force` and `max_torque`.
    pub const MOTOR: JointKind = JointKind(7);
    /// Resists all motion of `b` relative to `a`, at anchor `b`, with up to `max_force` and `max_torque`.
    pub const FRICTION: JointKind = JointKind(8);

    /// Whether its motor turns an angle, and so has a speed in radians a second and a torque.
    pub const fn motor_turns(self) -> bool {
        matches!(self, JointKind::REVOLUTE | JointKind::WHEEL)
    }
}

/// Where a joint is fixed to a body, in that body's frame. It never depends on the present pose.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct JointFrame {
    /// Metres from the body's origin.
    pub anchor: Vec2,
    /// Radians from the body's x axis.
    pub angle: f32,
}

/// Bounds on a joint's coordinate, in metres or radians.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Limit {
    /// Whether the joint has one.
    pub enabled: Flag,
    /// The least value.
    pub low: f32,
    /// The greatest value, not below `low`.
    pub high: f32,
}

/// A spring on a joint's coordinate. With m the effective mass of the two bodies along that coordinate and
/// w = 2 pi hz, its stiffness is m w² and its damping 2 m w `damping`.
/// m is that of the coordinate alone, whatever else the joint holds. For an angle, 1/m is the sum of 1/inertia over
/// both bodies. For a length along the unit vector u, it is the sum of 1/mass + (r x u)²/inertia, with r from each
/// body's origin to anchor `b`. A body that is not dynamic adds nothing, and one of fixed rotation only 1/mass.
/// An engine takes m at the pose in which the joint is added, and again when the spring is switched on or when
/// either body's mass, inertia or fixed rotation changes. It may also take it at any later pose.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Spring {
    /// Whether the joint has one.
    pub enabled: Flag,
    /// The undamped frequency; positive.
    pub hz: f32,
    /// The damping ratio: 1 is critical.
    pub damping: f32,
    /// Where it rests, in metres or radians. Equal to `length` for a distance joint; zero for a weld.
    pub target: f32,
}

/// Drives a joint at a speed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Motor {
    /// Whether the joint has one.
    pub enabled: Flag,
    /// Metres or radians a second.
    pub speed: f32,
    /// Newtons, or newton-metres where the motor turns.
    pub max_force: f32,
}

/// A joint between two different, enabled bodies, of which at least one is dynamic.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct JointDef {
    /// Its id.
    pub id: JointId,
    /// What it holds.
    pub kind: JointKind,
    /// The first body, or the fixed world if the generation is zero.
    pub a: BodyId,
    /// The second body; never the fixed world.
    pub b: BodyId,
    /// Its place on `a`.
    pub frame_a: JointFrame,
    /// Its place on `b`.
    pub frame_b: JointFrame,
    /// A distance joint's rest length in metres; zero for other kinds.
    pub length: f32,
    /// Bounds on the coordinate.
    pub limit: Limit,
    /// A spring on the coordinate.
    pub spring: Spring,
    /// A motor.
    pub motor: Motor,
    /// Whether the two bodies still collide with each other.
    pub collide: Flag,
}

impl JointDef {
    /// Whether this is a distance joint held at its length.
    pub fn is_rod(&self) -> bool {
        self.kind == JointKind::DISTANCE
            && !(self.limit.enabled.is_on() || self.spring.enabled.is_on() || self.motor.enabled.is_on())
    }
}

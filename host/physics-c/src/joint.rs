//! Describing a joint, and adding one.

use std::mem::MaybeUninit;

use enginebay_physics::Joint;

use crate::call::make;
use crate::pointer::Text;
use crate::status::{EbpStatus, Result, refuse_if_unused, required, unknown_tag};
use crate::value::{EbpBodyId, EbpJointId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// What a joint holds: an EBP_JOINT_ value. The function of the same name says which fields it uses.
pub type EbpJointKind = u32;
pub const EBP_JOINT_REVOLUTE: EbpJointKind = 1;
pub const EBP_JOINT_WELD: EbpJointKind = 2;
pub const EBP_JOINT_PRISMATIC: EbpJointKind = 3;
pub const EBP_JOINT_WHEEL: EbpJointKind = 4;
pub const EBP_JOINT_DISTANCE: EbpJointKind = 5;
pub const EBP_JOINT_PULLEY: EbpJointKind = 6;
pub const EBP_JOINT_GEAR: EbpJointKind = 7;
pub const EBP_JOINT_DRIVE: EbpJointKind = 8;
pub const EBP_JOINT_FRICTION: EbpJointKind = 9;

/// A joint to add. Start from `ebp_revolute` or the like. Its points and its axis are given in the world, as the bodies are
/// placed when it is added.
///
/// Limits, a spring and a motor act on the angle of a revolute joint, the travel of a prismatic one and the length of a
/// distance joint. On a wheel, the first two act on the travel and the motor on the angle. A weld takes only a spring.
#[repr(C)]
#[derive(Default)]
pub struct EbpJoint {
    kind: EbpJointKind,
    /// The first body, or `ebp_background()`.
    a: EbpBodyId,
    b: EbpBodyId,
    /// Only distance joints and pulleys use the second.
    anchors: [EbpVec2; 2],
    axis: EbpVec2,
    /// Where the two sides of a pulley's rope end.
    grounds: [EbpVec2; 2],
    /// Those of a gear.
    joints: [EbpJointId; 2],
    /// Of a gear or a pulley.
    ratio: f32,
    /// Of a drive or a friction joint, in N and N m.
    max_force: f32,
    max_torque: f32,
    /// That of a rod or of a pulley's rope, or that at which a distance joint's spring rests. 0 is as placed.
    length: f32,
    /// Whether the coordinate is kept between `low` and `high`.
    has_limits: bool,
    low: f32,
    high: f32,
    /// Unless it is 0, a spring pulls the joint back to where it starts, and swings so often a second.
    spring_hz: f32,
    /// At 1, the spring just fails to overshoot.
    spring_damping: f32,
    /// At a speed of 0, a motor is a brake.
    motor_speed: f32,
    /// Unless it is 0, a motor drives the joint with up to so many N, or N m where it turns.
    motor_max_force: f32,
    /// Unless it is 0, the joint breaks after a tick in which it held with more than so many N.
    break_force: f32,
    /// The same in N m.
    break_torque: f32,
    /// Lets its two bodies collide with each other.
    collide: bool,
    /// For `ebp_find_joint`. It may be null. No two joints may share one.
    name: Text,
}

impl EbpJoint {
    fn new(kind: EbpJointKind, a: EbpBodyId, b: EbpBodyId, anchor: EbpVec2) -> EbpJoint {
        EbpJoint { kind, a, b, anchors: [anchor; 2], ..EbpJoint::default() }
    }

    fn get(&self) -> Result<Joint> {
        refuse_if_unused(!self.has_limits && self.low != 0.0, "low", "has_limits")?;
        refuse_if_unused(!self.has_limits && self.high != 0.0, "high", "has_limits")?;
        refuse_if_unused(
            self.motor_max_force == 0.0 && self.motor_speed != 0.0,
            "motor_speed",
            "motor_max_force",
        )?;
        let (a, b, [anchor, second]) = (self.a.get(), self.b.get(), self.anchors);
        let joint = match self.kind {
            EBP_JOINT_REVOLUTE => Joint::revolute(a, b, anchor),
            EBP_JOINT_WELD => Joint::weld(a, b, anchor),
            EBP_JOINT_PRISMATIC => Joint::prismatic(a, b, anchor, self.axis),
            EBP_JOINT_WHEEL => Joint::wheel(a, b, anchor, self.axis),
            EBP_JOINT_DISTANCE => Joint::distance(a, b, anchor, second),
            EBP_JOINT_PULLEY => Joint::pulley(a, b, self.anchors, self.grounds, self.ratio),
            EBP_JOINT_GEAR => Joint::gear(self.joints[0].get(), self.joints[1].get(), self.ratio),
            EBP_JOINT_DRIVE => Joint::drive(a, b, self.max_force, self.max_torque),
            EBP_JOINT_FRICTION => Joint::friction(a, b, self.max_force, self.max_torque),
            kind => return Err(unknown_tag("kind", kind, "EBP_JOINT_")),
        };
        Ok(joint
            .unless_zero(self.length, Joint::length)
            .when(self.has_limits, |joint| joint.limits(self.low, self.high))
            .unless_zero(self.spring_hz, |joint, hz| joint.spring(hz, self.spring_damping))
            .unless_zero(self.motor_max_force, |joint, force| joint.motor(self.motor_speed, force))
            .unless_zero(self.break_force, Joint::break_force)
            .unless_zero(self.break_torque, Joint::break_torque)
            .when(self.collide, Joint::collide)
            .with(self.name.name()?, Joint::name))
    }
}

/// A hinge: the two turn about one point.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_revolute(a: EbpBodyId, b: EbpBodyId, anchor: EbpVec2) -> EbpJoint {
    EbpJoint::new(EBP_JOINT_REVOLUTE, a, b, anchor)
}

/// The two move as one.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_weld(a: EbpBodyId, b: EbpBodyId, anchor: EbpVec2) -> EbpJoint {
    EbpJoint::new(EBP_JOINT_WELD, a, b, anchor)
}

/// A slider: `b` moves along an axis of `a`, without turning.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_prismatic(a: EbpBodyId, b: EbpBodyId, anchor: EbpVec2, axis: EbpVec2) -> EbpJoint {
    EbpJoint { axis, ..EbpJoint::new(EBP_JOINT_PRISMATIC, a, b, anchor) }
}

/// `b` turns about the anchor, and slides along an axis of `a`. Give it a spring for suspension.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_wheel(a: EbpBodyId, b: EbpBodyId, anchor: EbpVec2, axis: EbpVec2) -> EbpJoint {
    EbpJoint { axis, ..EbpJoint::new(EBP_JOINT_WHEEL, a, b, anchor) }
}

/// A rod between a point on each. With limits, a spring or a motor, only those hold the distance, so limits from 0 make
/// a rope.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_distance(a: EbpBodyId, b: EbpBodyId, anchor_a: EbpVec2, anchor_b: EbpVec2) -> EbpJoint {
    EbpJoint { kind: EBP_JOINT_DISTANCE, a, b, anchors: [anchor_a, anchor_b], ..EbpJoint::default() }
}

/// Hangs two bodies from one rope, which runs from each anchor to its ground point. The length on `a`'s side plus `ratio`
/// times that on `b`'s never exceeds what it is at first.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_pulley(
    a: EbpBodyId,
    b: EbpBodyId,
    anchor_a: EbpVec2,
    anchor_b: EbpVec2,
    ground_a: EbpVec2,
    ground_b: EbpVec2,
    ratio: f32,
) -> EbpJoint {
    EbpJoint {
        kind: EBP_JOINT_PULLEY,
        grounds: [ground_a, ground_b],
        ratio,
        ..ebp_distance(a, b, anchor_a, anchor_b)
    }
}

/// Couples two revolute, prismatic or wheel joints. The first's angle or travel plus `ratio` times the second's stays the
/// same, counted in radians and metres, also in a world in pixels.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_gear(first: EbpJointId, second: EbpJointId, ratio: f32) -> EbpJoint {
    EbpJoint { kind: EBP_JOINT_GEAR, joints: [first, second], ratio, ..EbpJoint::default() }
}

/// Drives `b` to a pose relative to `a`. That is the present one until `ebp_set_target` gives another. Scenes and Box2D
/// call this a motor joint.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_drive(a: EbpBodyId, b: EbpBodyId, max_force: f32, max_torque: f32) -> EbpJoint {
    EbpJoint { kind: EBP_JOINT_DRIVE, a, b, max_force, max_torque, ..EbpJoint::default() }
}

/// Resists all motion of `b` relative to `a`, as a table does when seen from above.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_friction(a: EbpBodyId, b: EbpBodyId, max_force: f32, max_torque: f32) -> EbpJoint {
    EbpJoint { kind: EBP_JOINT_FRICTION, ..ebp_drive(a, b, max_force, max_torque) }
}

/// Adds a joint. `id` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_add_joint(
    world: Option<&mut EbpWorld>,
    joint: Option<&EbpJoint>,
    id: Option<&mut MaybeUninit<EbpJointId>>,
) -> EbpStatus {
    make(world, id, |world| Ok(world.add_joint(required(joint, "joint")?.get()?)?.into()))
}

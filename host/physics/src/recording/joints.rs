//! Joints as a recording holds them.

use anyhow::Result;
use enginebay_api::{BodyId, JointId, JointKind, Motor, Vec2};
use enginebay_world::{Anchors, JointSerial, JointSpec, Serial, SpringSpec};

use super::fields::{Pair, checked_name, pair, sparse, vector, words};

words!(JointWord for JointKind {
    Distance = DISTANCE, Revolute = REVOLUTE, Prismatic = PRISMATIC, Weld = WELD, Wheel = WHEEL, Gear = GEAR,
    Pulley = PULLEY, Motor = MOTOR, Friction = FRICTION
});

sparse! {
    SpringRecord {
        hz: f32 = 0.0,
        damping: f32 = 0.0,
        target: Option<f32> = None,
    }
}

sparse! {
    MotorRecord {
        enabled: bool = false,
        speed: f32 = 0.0,
        max_force: f32 = 0.0,
    }
}

sparse! {
    JointRecord {
        name: Option<String> = None,
        kind: JointWord = JointWord::Revolute,
        /// `None` for the fixed world, and in a gear.
        a: Option<Serial> = None,
        b: Option<Serial> = None,
        /// A gear's.
        joints: Option<[JointSerial; 2]> = None,
        /// In the world. With it, the next two do not count.
        anchor: Option<Pair> = None,
        anchor_a: Pair = [0.0; 2],
        anchor_b: Pair = [0.0; 2],
        axis: Pair = [1.0, 0.0],
        length: Option<f32> = None,
        reference_angle: Option<f32> = None,
        limits: Option<Pair> = None,
        spring: Option<SpringRecord> = None,
        motor: MotorRecord = MotorRecord::default(),
        collide: bool = false,
        break_force: Option<f32> = None,
        break_torque: Option<f32> = None,
        ratio: f32 = 1.0,
        sum: Option<f64> = None,
        ground_a: Pair = [0.0; 2],
        ground_b: Pair = [0.0; 2],
        max_force: f32 = 0.0,
        max_torque: f32 = 0.0,
        target_position: Option<Pair> = None,
        target_angle: Option<f32> = None,
    }
}

impl JointRecord {
    pub(super) fn of(
        spec: &JointSpec,
        body: impl Fn(BodyId) -> Option<Serial>,
        joint: impl Fn(JointId) -> Option<JointSerial>,
    ) -> Option<JointRecord> {
        let JointSpec {
            ref name,
            kind,
            a,
            b,
            anchors,
            axis,
            length,
            reference_angle,
            limits,
            spring,
            motor: Motor { enabled, speed, max_force: motor_force },
            collide,
            break_force,
            break_torque,
            joints: [first, second],
            ratio,
            sum,
            grounds: [ground_a, ground_b],
            max_force,
            max_torque,
            target_position,
            target_angle,
        } = *spec;
        let (anchor, anchor_a, anchor_b) = match anchors {
            Anchors::Shared(point) => (Some(pair(point)), Vec2::ZERO, Vec2::ZERO),
            Anchors::Local { a, b } => (None, a, b),
        };
        Some(JointRecord {
            name: name.clone(),
            kind: JointWord::of(kind)?,
            a: body(a),
            b: body(b),
            joints: joint(first).zip(joint(second)).map(Into::into),
            anchor,
            anchor_a: pair(anchor_a),
            anchor_b: pair(anchor_b),
            axis: pair(axis),
            length,
            reference_angle,
            limits,
            spring: spring.map(|SpringSpec { hz, damping, target }| SpringRecord { hz, damping, target }),
            motor: MotorRecord { enabled: enabled.is_on(), speed, max_force: motor_force },
            collide,
            break_force,
            break_torque,
            ratio,
            sum,
            ground_a: pair(ground_a),
            ground_b: pair(ground_b),
            max_force,
            max_torque,
            target_position: target_position.map(pair),
            target_angle,
        })
    }

    /// Given the ids of what it names.
    pub(super) fn spec(&self, [a, b]: [BodyId; 2], joints: [JointId; 2]) -> Result<JointSpec> {
        let local = Anchors::Local { a: vector(self.anchor_a), b: vector(self.anchor_b) };
        let MotorRecord { enabled, speed, max_force } = self.motor;
        Ok(JointSpec {
            name: checked_name(&self.name)?,
            kind: self.kind.tag(),
            a,
            b,
            anchors: self.anchor.map(vector).map_or(local, Anchors::Shared),
            axis: vector(self.axis),
            length: self.length,
            reference_angle: self.reference_angle,
            limits: self.limits,
            spring: self.spring.as_ref().map(|&SpringRecord { hz, damping, target }| SpringSpec {
                hz,
                damping,
                target,
            }),
            motor: Motor { enabled: enabled.into(), speed, max_force },
            collide: self.collide,
            break_force: self.break_force,
            break_torque: self.break_torque,
            joints,
            ratio: self.ratio,
            sum: self.sum,
            grounds: [self.ground_a, self.ground_b].map(vector),
            max_force: self.max_force,
            max_torque: self.max_torque,
            target_position: self.target_position.map(vector),
            target_angle: self.target_angle,
        })
    }
}

//! A joint as it is asked for, and its frames, which are fixed once and never taken from a later pose.

use std::sync::Arc;

use enginebay_api::{
    BodyId, BodyState, Flag, JointDef, JointFrame, JointId, JointKind, Limit, Motor, Rotation, Spring, Vec2,
};

use crate::Body;
use crate::core::changes::Sync;
use crate::core::joint_supplement::{Supplemented, has_supplement, rope_in_use};
use crate::invalid::{
    Checked, Invalid, bounded, bounded_not_negative, bounded_vector, not_negative, positive, require,
};

/// Where a joint is fixed to its bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchors {
    /// One point in the world, as the bodies are placed now.
    Shared(Vec2),
    /// A point on each body, from its origin and in its frame. The fixed world's frame is the world's.
    Local { a: Vec2, b: Vec2 },
}

/// A spring on a joint's coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringSpec {
    pub hz: f32,
    /// The damping ratio.
    pub damping: f32,
    /// Where it rests: by default a distance joint's length, and otherwise zero.
    pub target: Option<f32>,
}

/// A joint to add to a world. Limits, springs and motors measure `b` relative to `a`, from the reference angle.
#[derive(Clone, Debug, PartialEq)]
pub struct JointSpec {
    pub name: Option<String>,
    pub kind: JointKind,
    /// A body, or [`BodyId::WORLD`].
    pub a: BodyId,
    pub b: BodyId,
    pub anchors: Anchors,
    /// The way that a prismatic or wheel joint slides, in the world, as the bodies are placed now.
    pub axis: Vec2,
    /// A distance joint's length, or the most that a pulley's sum may be; by default, as placed.
    pub length: Option<f32>,
    /// The angle of `b` relative to `a` that counts as zero; by default, as placed.
    pub reference_angle: Option<f32>,
    pub limits: Option<[f32; 2]>,
    pub spring: Option<SpringSpec>,
    pub motor: Motor,
    pub collide: bool,
    /// Newtons: the joint is removed after a tick in which it held with more force than this.
    pub break_force: Option<f32>,
    /// Newton-metres, likewise.
    pub break_torque: Option<f32>,
    /// The two that a gear joins. It keeps the first's coordinate plus `ratio` times the second's the same.
    pub joints: [JointId; 2],
    /// Of a gear, or of a pulley, whose sum is the rope on `a`'s side plus this times that on `b`'s.
    pub ratio: f32,
    /// What a gear keeps its sum at, in radians and metres; by default, as placed.
    pub sum: Option<f64>,
    /// Where the ropes from a pulley's `a` and `b` end, in the world.
    pub grounds: [Vec2; 2],
    /// Newtons: the most that a motor or friction joint exerts, at anchor `b`.
    pub max_force: f32,
    /// Newton-metres, likewise.
    pub max_torque: f32,
    /// Where a motor joint drives anchor `b`: from anchor `a`, in the frame of `a`. By default, as placed.
    pub target_position: Option<Vec2>,
    /// The angle of `b` relative to `a` that a motor joint drives to; by default, as placed.
    pub target_angle: Option<f32>,
}

impl JointSpec {
    /// A plain joint between the two origins. A wheel slides along y, and a prismatic joint along x.
    pub fn new(kind: JointKind, a: BodyId, b: BodyId) -> JointSpec {
        JointSpec {
            name: None,
            kind,
            a,
            b,
            anchors: Anchors::Local { a: Vec2::ZERO, b: Vec2::ZERO },
            axis: if kind == JointKind::WHEEL { Vec2::Y } else { Vec2::X },
            length: None,
            reference_angle: None,
            limits: None,
            spring: None,
            motor: Motor::default(),
            collide: false,
            break_force: None,
            break_torque: None,
            joints: [JointId::default(); 2],
            ratio: 1.0,
            sum: None,
            grounds: [Vec2::ZERO; 2],
            max_force: 0.0,
            max_torque: 0.0,
            target_position: None,
            target_angle: None,
        }
    }

    pub(super) fn check(&self) -> Checked {
        require(self.a != self.b || self.kind == JointKind::GEAR, "b", "must be another body than `a`")?;
        self.check_supplement()?;
        check_takes("limits", self.kind, self.limits.is_some())?;
        check_takes("spring", self.kind, self.spring.is_some())?;
        match self.anchors {
            Anchors::Shared(point) => bounded_vector("anchor", point)?,
            Anchors::Local { a, b } => bounded_vector("anchor_a", a).and(bounded_vector("anchor_b", b))?,
        }
        bounded_vector("axis", self.axis)?;
        require(self.axis.direction().is_some(), "axis", "must not be zero")?;
        self.length.map_or(Ok(()), |length| positive("length", length))?;
        // A pulley's is a sum, with its ratio.
        bounded("length", self.length.filter(|_| self.kind != JointKind::PULLEY).unwrap_or(0.0))?;
        self.reference_angle.map_or(Ok(()), |angle| bounded("reference_angle", angle))?;
        self.limits.map_or(Ok(()), |limits| check_limits(self.kind, limits))?;
        if let Some(SpringSpec { hz, damping, target }) = self.spring {
            check_spring(Some(hz), damping)?;
            bounded("spring.target", target.unwrap_or(0.0))?;
            if self.kind == JointKind::DISTANCE {
                not_negative("spring.target", target.unwrap_or(0.0))?;
            }
        }
        self.break_force.map_or(Ok(()), |force| positive("break_force", force))?;
        self.break_torque.map_or(Ok(()), |torque| positive("break_torque", torque))?;
        check_motor(&self.motor).and(check_takes_motor(self.kind, &self.motor))
    }

    /// The joint as engines get it, but for its id. `a` is `None` for the fixed world. It must not be a gear.
    pub(super) fn define(&self, a: Option<&Body>, b: &Body) -> Checked<(JointDef, Option<Supplemented>)> {
        self.check()?;
        let (end_a, end_b) = (End::of(a), End::of(Some(b)));
        let (anchor_a, anchor_b) = match self.anchors {
            Anchors::Shared(point) => (end_a.to_local(point), end_b.to_local(point)),
            Anchors::Local { a, b } => (a - end_a.center, b - end_b.center),
        };
        let reference = self.reference_angle.unwrap_or(end_b.angle - end_a.angle);
        let [low, high] = self.limits.unwrap_or_default();
        let target = self.spring.and_then(|spring| spring.target);
        let mut def = JointDef {
            kind: self.kind,
            a: self.a,
            b: self.b,
            frame_a: JointFrame { anchor: anchor_a, angle: reference },
            frame_b: JointFrame { anchor: anchor_b, angle: 0.0 },
            limit: Limit { enabled: self.limits.is_some().into(), low, high },
            spring: self.spring.map_or(Spring::default(), |SpringSpec { hz, damping, target }| Spring {
                enabled: Flag::ON,
                hz,
                damping,
                target: target.unwrap_or(0.0),
            }),
            motor: self.motor,
            collide: self.collide.into(),
            ..JointDef::default()
        };
        match self.kind {
            JointKind::DISTANCE => {
                let placed = (end_b.to_world(anchor_b) - end_a.to_world(anchor_a)).length();
                def.length = target.or(self.length).unwrap_or(placed);
                def.spring.target = def.length;
                if def.is_rod() && def.length <= 0.0 {
                    let problem =
                        "is zero, as both anchors are at one point: part them, or use a revolute joint";
                    return Err(Invalid::new("length", problem));
                }
            }
            JointKind::REVOLUTE => {
                // Engines that wrap angles can then hold any range short of a whole turn.
                let middle = (low + high) / 2.0;
                def.frame_a.angle += middle;
                def.spring.target -= middle;
                (def.limit.low, def.limit.high) = ((low - high) / 2.0, (high - low) / 2.0);
            }
            JointKind::WELD => def.frame_a.angle += std::mem::take(&mut def.spring.target),
            kind if has_supplement(kind) => def.frame_a.angle = 0.0,
            _ => {
                let axis = Rotation::new(end_a.angle).undo(self.axis);
                def.frame_a.angle = libm::atan2f(axis.y, axis.x);
                def.frame_b.angle = def.frame_a.angle - reference;
            }
        }
        Ok((def, self.supplement(&def, [end_a, end_b])?))
    }
}

/// Refuses a limit, a spring or a motor on a kind of joint that has none of those.
pub(super) fn check_takes(field: &'static str, kind: JointKind, is_given: bool) -> Checked {
    require(
        !(is_given && has_supplement(kind)),
        field,
        "cannot be set on a gear, pulley, motor or friction joint",
    )
}

pub(super) fn check_limits(kind: JointKind, [low, high]: [f32; 2]) -> Checked {
    require(kind != JointKind::WELD, "limits", "cannot be set on a weld")?;
    bounded("limits", low).and(bounded("limits", high))?;
    require(low <= high, "limits", "must give the low value first")?;
    let is_length = low >= 0.0 && high > 0.0;
    require(kind != JointKind::DISTANCE || is_length, "limits", "must be lengths, from zero up")
}

pub(crate) fn check_takes_motor(kind: JointKind, motor: &Motor) -> Checked {
    check_takes("motor", kind, motor.enabled.is_on())?;
    require(kind != JointKind::WELD || !motor.enabled.is_on(), "motor", "cannot be set on a weld")
}

pub(super) fn check_spring(hz: Option<f32>, damping: f32) -> Checked {
    hz.map_or(Ok(()), |hz| positive("spring.hz", hz).and(bounded("spring.hz", hz)))?;
    bounded_not_negative("spring.damping", damping)
}

pub(super) fn check_motor(motor: &Motor) -> Checked {
    bounded("motor.speed", motor.speed)?;
    not_negative("motor.max_force", motor.max_force)
}

/// The pose of a body, or of the fixed world.
#[derive(Default)]
pub(super) struct End {
    position: Vec2,
    pub angle: f32,
    center: Vec2,
}

impl End {
    fn of(body: Option<&Body>) -> End {
        body.map_or(End::default(), |body| End {
            position: body.state.position,
            angle: body.state.angle,
            center: body.center,
        })
    }

    pub fn rotation(&self) -> Rotation {
        Rotation::new(self.angle)
    }

    fn to_local(&self, point: Vec2) -> Vec2 {
        self.rotation().undo(point - self.position)
    }

    pub fn to_world(&self, anchor: Vec2) -> Vec2 {
        self.position + self.rotation().apply(anchor)
    }
}

/// A joint's number. It counts up in the order of creation and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize, serde::Deserialize))]
pub struct JointSerial(pub u64);

/// A serial that has been set aside for a joint which is added later, such as a gear that is listed before its joints.
#[derive(Debug)]
pub struct ReservedJoint {
    pub(super) serial: JointSerial,
}

/// A joint in a world.
#[derive(Clone, Debug)]
pub struct Joint {
    pub(crate) def: JointDef,
    pub(crate) name: Option<Arc<str>>,
    pub(crate) serial: JointSerial,
    /// See [`Body::stamp`].
    pub(crate) stamp: u32,
    /// Infinite, like the torque, for a joint that never breaks.
    pub(crate) break_force: f32,
    pub(crate) break_torque: f32,
    /// As they were asked for, since engines get those of a hinge centred on zero.
    pub(crate) limits: Option<[f32; 2]>,
    pub(crate) supplemented: Option<Box<Supplemented>>,
    pub(crate) sync: Sync,
}

impl Joint {
    pub fn def(&self) -> &JointDef {
        &self.def
    }

    /// What to add to the limits and the spring's target in [`def`](Self::def), and to the joint's
    /// [coordinate](crate::Core::coordinate), to count them as the scene does. It is zero but for a limited hinge.
    pub fn middle(&self) -> f32 {
        self.limits
            .filter(|_| self.def.kind == JointKind::REVOLUTE)
            .map_or(0.0, |[low, high]| (low + high) / 2.0)
    }

    /// Where its anchors are in the world, if these are its bodies.
    pub fn anchors(&self, [a, b]: [Option<&Body>; 2]) -> [Vec2; 2] {
        [(a, self.def.frame_a), (b, self.def.frame_b)].map(|(body, frame)| {
            body.map_or(frame.anchor, |body| body.state.position + body.rotation().apply(frame.anchor))
        })
    }

    /// Its [coordinate](crate::Core::coordinate), if these are its bodies. A gear's is zero here.
    pub fn coordinate(&self, bodies: [Option<&Body>; 2]) -> f32 {
        let (def, [a, b]) = (&self.def, self.anchors(bodies));
        let angles = bodies.map(|body| body.map_or(0.0, |body| body.state.angle));
        let (angle_a, angle_b) = (angles[0] + def.frame_a.angle, angles[1] + def.frame_b.angle);
        match def.kind {
            JointKind::DISTANCE => (b - a).length(),
            JointKind::PRISMATIC | JointKind::WHEEL => Rotation::new(angle_a).undo(b - a).x,
            JointKind::GEAR => 0.0,
            JointKind::PULLEY => self.supplement().map_or(0.0, |pulley| rope_in_use(pulley, [a, b])),
            _ => angle_b - angle_a,
        }
    }

    /// How fast what its motor would drive is changing, if these are its bodies. It is zero for a gear and a pulley.
    pub fn speed(&self, bodies: [Option<&Body>; 2]) -> f32 {
        let ([at_a, at_b], [a, b]) =
            (self.anchors(bodies), bodies.map(|it| it.map(|it| it.state).unwrap_or_default()));
        let velocity =
            |body: BodyState, point: Vec2| body.velocity + (point - body.position).perp() * body.spin;
        match self.def.kind {
            JointKind::DISTANCE => {
                (at_b - at_a).direction().map_or(0.0, |way| way.dot(velocity(b, at_b) - velocity(a, at_a)))
            }
            JointKind::PRISMATIC => {
                Rotation::new(a.angle + self.def.frame_a.angle).undo(velocity(b, at_b) - velocity(a, at_b)).x
            }
            JointKind::GEAR | JointKind::PULLEY => 0.0,
            _ => b.spin - a.spin,
        }
    }

    /// As they were asked for.
    pub fn limits(&self) -> Option<[f32; 2]> {
        self.limits
    }

    pub fn stamp(&self) -> u32 {
        self.stamp
    }

    pub fn serial(&self) -> JointSerial {
        self.serial
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its name, or else its number, for messages.
    pub fn label(&self) -> String {
        self.name().map_or_else(|| format!("joint {}", self.serial.0), str::to_owned)
    }
}

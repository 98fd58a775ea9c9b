//! A joint as a game describes it, and adding and removing one.

use enginebay_api::{self as api, JointKind, Motor, Rotation, Vec2};
use enginebay_world::{Anchors, Edit, JointSpec, SpringSpec, Units};

use super::error::{finite, require};
use super::names::{adding, check_name};
use super::{BodyId, JointId, Result, Scale, World};

/// What a joint holds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Ends {
    /// With the anchors that `spec` has.
    Bodies([BodyId; 2]),
    /// With a point of the world on each.
    Points([BodyId; 2], [Vec2; 2]),
    Joints([JointId; 2]),
}

/// A joint to give to [`World::add_joint`].
///
/// Its points and its axis are given in the world, as the bodies are placed when it is added. The first body may be
/// [`BodyId::WORLD`]. The two do not collide with each other, unless [`collide`](Joint::collide) says so.
///
/// | Joint | [`limits`](Joint::limits) and [`spring`](Joint::spring) act on | [`motor`](Joint::motor) drives |
/// |---|---|---|
/// | `revolute` | the angle of `b` relative to `a`, which starts at 0 | the same |
/// | `prismatic` | the travel of `b` along the axis, which starts at 0 | the same |
/// | `wheel` | the travel | the angle |
/// | `distance` | the distance between the anchors | the same |
/// | `weld` | the angle; it has no limits | it has none |
///
/// ```
/// use enginebay_physics::{Body, BodyId, Joint, Shape, World};
///
/// let mut world = World::new();
/// let door = world.add_body(Body::dynamic(Shape::rectangle(2.0, 0.1)).at([1.0, 0.0]))?;
/// let hinge = world.add_joint(Joint::revolute(BodyId::WORLD, door, [0.0, 0.0]).limits(-0.5, 0.5))?;
/// for _ in 0..240 {
///     world.step()?;
/// }
/// assert!((world.joint(hinge)?.coordinate() + 0.5).abs() < 0.01);
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    /// In the game's units, and with no ids.
    spec: JointSpec,
    ends: Ends,
}

impl Joint {
    /// A hinge: the two turn about one point.
    #[doc(alias = "hinge", alias = "pivot")]
    pub fn revolute(a: BodyId, b: BodyId, anchor: impl Into<Vec2>) -> Joint {
        Joint::at(JointKind::REVOLUTE, [a, b], anchor.into(), Vec2::X)
    }

    /// The two move as one.
    #[doc(alias = "fixed")]
    pub fn weld(a: BodyId, b: BodyId, anchor: impl Into<Vec2>) -> Joint {
        Joint::at(JointKind::WELD, [a, b], anchor.into(), Vec2::X)
    }

    /// A slider: `b` moves along an axis of `a`, without turning.
    #[doc(alias = "slider")]
    pub fn prismatic(a: BodyId, b: BodyId, anchor: impl Into<Vec2>, axis: impl Into<Vec2>) -> Joint {
        Joint::at(JointKind::PRISMATIC, [a, b], anchor.into(), axis.into())
    }

    /// `b` turns about the anchor, and slides along an axis of `a`. Give it a [`spring`](Joint::spring) for suspension.
    pub fn wheel(a: BodyId, b: BodyId, anchor: impl Into<Vec2>, axis: impl Into<Vec2>) -> Joint {
        Joint::at(JointKind::WHEEL, [a, b], anchor.into(), axis.into())
    }

    /// A rod between a point on each. With limits, a spring or a motor, only those hold the distance, so
    /// `.limits(0.0, length)` makes a rope.
    #[doc(alias = "rope", alias = "spring")]
    pub fn distance(a: BodyId, b: BodyId, anchor_a: impl Into<Vec2>, anchor_b: impl Into<Vec2>) -> Joint {
        Joint::new(JointKind::DISTANCE, Ends::Points([a, b], [anchor_a.into(), anchor_b.into()]))
    }

    /// Hangs two bodies from one rope, which runs from each anchor to its ground point. The length on `a`'s side plus
    /// `ratio` times that on `b`'s never exceeds what it is at first.
    pub fn pulley<V: Into<Vec2>>(
        a: BodyId,
        b: BodyId,
        anchors: [V; 2],
        grounds: [V; 2],
        ratio: f32,
    ) -> Joint {
        let mut joint = Joint::new(JointKind::PULLEY, Ends::Points([a, b], anchors.map(Into::into)));
        (joint.spec.grounds, joint.spec.ratio) = (grounds.map(Into::into), ratio);
        joint
    }

    /// Couples two revolute, prismatic or wheel joints. The first's angle or travel plus `ratio` times the second's stays
    /// the same, counted in radians and metres, also in a world in pixels. It goes with either of them.
    pub fn gear(first: JointId, second: JointId, ratio: f32) -> Joint {
        let mut joint = Joint::new(JointKind::GEAR, Ends::Joints([first, second]));
        joint.spec.ratio = ratio;
        joint
    }

    /// Drives `b` to a pose relative to `a`, with up to so many N and N m. That is the present one until
    /// [`World::set_target`] gives another. Scenes and Box2D call this a motor joint.
    #[doc(alias = "motor")]
    pub fn drive(a: BodyId, b: BodyId, max_force: f32, max_torque: f32) -> Joint {
        Joint::limited(JointKind::MOTOR, [a, b], max_force, max_torque)
    }

    /// Resists all motion of `b` relative to `a` with up to so many N and N m, as a table does when seen from above.
    pub fn friction(a: BodyId, b: BodyId, max_force: f32, max_torque: f32) -> Joint {
        Joint::limited(JointKind::FRICTION, [a, b], max_force, max_torque)
    }

    /// For [`World::find_joint`]. No two joints may share one.
    pub fn name(mut self, name: &str) -> Self {
        self.spec.name = Some(name.into());
        self
    }

    /// The length of a rod or a pulley's rope, or that at which a distance joint's spring rests. The default is as placed.
    pub fn length(mut self, length: f32) -> Self {
        self.spec.length = Some(length);
        self
    }

    /// Keeps its angle, travel or distance between two values.
    pub fn limits(mut self, low: f32, high: f32) -> Self {
        self.spec.limits = Some([low, high]);
        self
    }

    /// Pulls it back to where it starts. It swings `hz` times a second whatever the masses, and at a `damping` of 1 it
    /// just fails to overshoot.
    pub fn spring(mut self, hz: f32, damping: f32) -> Self {
        self.spec.spring = Some(SpringSpec { hz, damping, target: None });
        self
    }

    /// Drives it at a speed with up to `max_force`: in N, or in N m where it turns. At a speed of 0 it is a brake.
    pub fn motor(mut self, speed: f32, max_force: f32) -> Self {
        self.spec.motor = Motor { enabled: true.into(), speed, max_force };
        self
    }

    /// Lets its two bodies collide with each other.
    pub fn collide(mut self) -> Self {
        self.spec.collide = true;
        self
    }

    /// Breaks it after a tick in which it held with more than this. See [`Event::JointBroke`](super::Event::JointBroke).
    pub fn break_force(mut self, newtons: f32) -> Self {
        self.spec.break_force = Some(newtons);
        self
    }

    /// The same for its torque.
    pub fn break_torque(mut self, newton_metres: f32) -> Self {
        self.spec.break_torque = Some(newton_metres);
        self
    }

    fn new(kind: JointKind, ends: Ends) -> Joint {
        Joint { spec: JointSpec::new(kind, api::BodyId::WORLD, api::BodyId::WORLD), ends }
    }

    fn at(kind: JointKind, bodies: [BodyId; 2], anchor: Vec2, axis: Vec2) -> Joint {
        let mut joint = Joint::new(kind, Ends::Bodies(bodies));
        (joint.spec.anchors, joint.spec.axis) = (Anchors::Shared(anchor), axis);
        joint
    }

    fn limited(kind: JointKind, bodies: [BodyId; 2], max_force: f32, max_torque: f32) -> Joint {
        let mut joint = Joint::new(kind, Ends::Bodies(bodies));
        (joint.spec.max_force, joint.spec.max_torque) = (max_force, max_torque);
        joint
    }
}

/// Whether a joint's limits and spring act on an angle, and not on a length.
pub(super) fn has_angle(kind: JointKind) -> bool {
    matches!(kind, JointKind::REVOLUTE | JointKind::WELD | JointKind::MOTOR | JointKind::FRICTION)
}

pub(super) fn limits_to_si(kind: JointKind, limits: [f32; 2], units: Units) -> [f32; 2] {
    limits.map(|limit| if has_angle(kind) { limit } else { units.metres(limit) })
}

/// Whether a joint's motor drives an angle.
pub(super) fn turns(kind: JointKind) -> bool {
    has_angle(kind) || kind == JointKind::WHEEL
}

pub(super) fn motor_speed_to_si(kind: JointKind, speed: f32, units: Units) -> f32 {
    if turns(kind) { speed } else { units.metres(speed) }
}

/// # Joints
impl World {
    /// Adds a joint.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId> {
        let name = joint.spec.name.as_deref();
        let added = self.check_joint_name(name).and_then(|()| self.joint_spec(&joint));
        let added = added.and_then(|spec| self.add_joint_spec(&spec));
        added
            .map_err(|error| error.within(adding("joint", name)))
            .inspect(|_| self.doubt_limits(joint.spec.kind, joint.spec.limits.unwrap_or_default()))
    }

    /// Removes a joint, and any gear that uses it.
    pub fn remove_joint(&mut self, joint: JointId) -> Result {
        let id = self.fetch_joint(joint)?.id;
        self.apply(Edit::RemoveJoint(id))
    }

    pub(super) fn doubt_limits(&mut self, kind: JointKind, limits: [f32; 2]) {
        if has_angle(kind) {
            limits.into_iter().for_each(|limit| self.doubt_angle("a hinge's `limits`", limit));
        }
    }

    pub(super) fn check_joint_name(&self, name: Option<&str>) -> Result {
        check_name(name, |name| self.inner().joint_named(name).is_some())
    }

    pub(super) fn add_joint_spec(&mut self, spec: &JointSpec) -> Result<JointId> {
        let id = self.inner_mut().add_joint(spec)?;
        let joint = self.inner().joint(id).expect("it was just added");
        let handle = self.state.tag.joint(joint.serial(), joint.stamp());
        self.note_features_of_joint(handle);
        Ok(handle)
    }

    fn joint_spec(&mut self, joint: &Joint) -> Result<JointSpec> {
        let (units, mut spec) = (self.state.units, joint.spec.clone());
        let has_length = matches!(joint.ends, Ends::Points(..));
        require(spec.length.is_none() || has_length, "length", "belongs to a distance joint or a pulley")?;
        spec.length = spec.length.map(|length| units.metres(length));
        spec.limits = spec.limits.map(|limits| limits_to_si(spec.kind, limits, units));
        spec.motor.speed = motor_speed_to_si(spec.kind, spec.motor.speed, units);
        spec.grounds = spec.grounds.map(|ground| units.to_si(ground));
        if let Anchors::Shared(anchor) = &mut spec.anchors {
            *anchor = units.to_si(*anchor);
        }
        match joint.ends {
            Ends::Joints([first, second]) => {
                spec.joints = [self.fetch_joint(first)?.id, self.fetch_joint(second)?.id]
            }
            Ends::Bodies([a, b]) | Ends::Points([a, b], _) => {
                spec.b = self.fetch_body(b)?.id();
                spec.a = if a == BodyId::WORLD { api::BodyId::WORLD } else { self.fetch_body(a)?.id() };
            }
        }
        if let Ends::Points(_, [on_a, on_b]) = joint.ends {
            finite("anchor", [on_a.x, on_a.y, on_b.x, on_b.y])?;
            let local = |id, point: Vec2| {
                let motion = self.inner().body(id).map(|body| body.motion()).unwrap_or_default();
                Rotation::new(motion.angle).undo(units.to_si(point) - motion.position)
            };
            spec.anchors = Anchors::Local { a: local(spec.a, on_a), b: local(spec.b, on_b) };
        }
        // A table's friction acts all over a body, and so in sum at its centre of mass.
        if let Some(body) = self.inner().body(spec.b).filter(|_| spec.kind == JointKind::FRICTION) {
            spec.anchors = Anchors::Local { a: Vec2::ZERO, b: body.center_of_mass() };
        }
        Ok(spec)
    }
}

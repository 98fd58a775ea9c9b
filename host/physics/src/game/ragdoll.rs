//! A ragdoll as a game describes it.

use enginebay_api::{Rotation, ShapeDef, Surface, Vec2};
use enginebay_world::{self as inner, Anchors, BodySpec, JointSpec, Motion, Noise, ShapeSpec};

use super::error::require;
use super::names::{adding, check_name};
use super::{BodyId, Result, Scale, World};

/// The collision groups of dolls have this bit, which is far from those that people and scenes choose.
const OWN_GROUPS: u32 = 1 << 31;

/// A figure of ten bodies on nine limited hinges, to give to [`World::add_ragdoll`]. It is seen from the front, and
/// starts upright with its arms down. Its parts pass through each other.
///
/// ```
/// use enginebay_physics::{Ragdoll, World};
///
/// let mut world = World::new();
/// let [torso, head, ..] = world.add_ragdoll(Ragdoll::new(1.8).at([0.0, 3.0]).name("bob"))?;
/// assert_eq!(world.find_body("bob.head")?, head);
/// world.apply_impulse(torso, [5.0, 0.0])?;
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Ragdoll {
    height: f32,
    motion: Motion,
    name: Option<String>,
    user_data: u64,
    joint_friction: f32,
}

impl Ragdoll {
    /// One that is so tall from head to foot.
    pub fn new(height: f32) -> Ragdoll {
        let (motion, name, user_data) = Default::default();
        Ragdoll { height, motion, name, user_data, joint_friction: inner::Ragdoll::JOINT_FRICTION }
    }

    /// Where the middle of its torso starts.
    pub fn at(mut self, position: impl Into<Vec2>) -> Self {
        self.motion.position = position.into();
        self
    }

    /// The angle at which it starts.
    pub fn angle(mut self, radians: f32) -> Self {
        self.motion.angle = radians;
        self
    }

    /// The velocity with which all its parts start.
    pub fn velocity(mut self, velocity: impl Into<Vec2>) -> Self {
        self.motion.velocity = velocity.into();
        self
    }

    /// Names its parts `NAME.torso` and so on, and its joints `NAME.neck`, `NAME.left_shoulder`, `NAME.left_elbow`,
    /// `NAME.left_hip`, `NAME.left_knee`, and the same on the right.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The [user data](super::Body::user_data) of all its parts.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.user_data = user_data;
        self
    }

    /// How stiff its joints are: 0 is limp, and 1 holds a limb out level. The default is 0.1.
    pub fn joint_friction(mut self, share: f32) -> Self {
        self.joint_friction = share;
        self
    }
}

/// # Ragdolls
impl World {
    /// Adds a ragdoll, and returns its parts: `torso`, `head`, `left_upper_arm`, `left_lower_arm`, `right_upper_arm`,
    /// `right_lower_arm`, `left_upper_leg`, `left_lower_leg`, `right_upper_leg` and `right_lower_leg`.
    ///
    /// They are ordinary bodies. To remove the doll, remove each.
    pub fn add_ragdoll(&mut self, ragdoll: Ragdoll) -> Result<[BodyId; 10]> {
        // A trial in an empty world finds any fault before a part of it is in this one.
        let planned = self.plan_ragdoll(&ragdoll);
        let (parts, hinges) =
            planned.map_err(|error| error.within(adding("ragdoll", ragdoll.name.as_deref())))?;
        self.doubt_angle("a ragdoll's `angle`", ragdoll.motion.angle);
        let mut handles = [BodyId::WORLD; 10];
        for (handle, part) in handles.iter_mut().zip(&parts) {
            *handle = self.add_spec(part)?;
        }
        for hinge in hinges {
            let [a, b] = [hinge.a, hinge.b]
                .map(|id| self.look_up_body(handles[id.index as usize]).map(|it| it.0.id()));
            self.add_joint_spec(&JointSpec { a: a?, b: b?, ..hinge })?;
        }
        Ok(handles)
    }

    /// The hinges hold the places of their parts as the indices of their ids.
    fn plan_ragdoll(&self, ragdoll: &Ragdoll) -> Result<(Vec<BodySpec>, [JointSpec; 9])> {
        let (units, Ragdoll { motion, user_data, joint_friction, .. }) = (self.state.units, ragdoll);
        let scale = units.metres(ragdoll.height) / inner::Ragdoll::HEIGHT;
        require((1e-3..=1e3).contains(&scale), "height", "must be a finite number, from 2 mm to 1.8 km")?;
        let problem = "must be a finite number, zero or more";
        require(joint_friction.is_finite() && *joint_friction >= 0.0, "joint_friction", problem)?;
        check_name(ragdoll.name.as_deref(), |_| false)?;

        // Not counted up, since a saved scene keeps its groups and starts its serials anew.
        let place = u64::from(motion.position.x.to_bits()) << 32 | u64::from(motion.position.y.to_bits());
        let seed = Noise(self.inner().next_serials().0.0 ^ self.ticks() << 32).bits() ^ place;
        let surface = Surface { group: Noise(seed).bits() as u32 | OWN_GROUPS, ..Surface::default() };
        let doll = inner::Ragdoll::new(scale, units.up(), inner::Ragdoll::LIMB_INERTIA, |outline| BodySpec {
            shapes: vec![ShapeSpec::new(ShapeDef { surface, ..ShapeDef::new(outline) }, 1.0)],
            user_data: *user_data,
            ..BodySpec::default()
        });
        let locate = |point| units.to_si(motion.position) + Rotation::new(motion.angle).apply(point);
        let full_name = |own: &str| ragdoll.name.as_ref().map(|stem| format!("{stem}.{own}"));

        let (mut trial, mut parts) = (inner::World::default(), Vec::new());
        for (index, (body, center)) in doll.parts.iter().enumerate() {
            let motion =
                Motion { position: locate(*center), velocity: units.to_si(motion.velocity), ..*motion };
            let part = BodySpec { name: full_name(inner::Ragdoll::part_name(index)), motion, ..body.clone() };
            self.check_body_name(part.name.as_deref())?;
            trial.add_body(&part)?;
            parts.push(part);
        }
        let bodies = Vec::from_iter(trial.bodies());
        let hinges = doll.hinges(*joint_friction, |index| bodies[index], locate).map(|(name, mut hinge)| {
            if let Anchors::Shared(anchor) = &mut hinge.anchors {
                *anchor = locate(*anchor);
            }
            JointSpec { name: full_name(name), ..hinge }
        });
        for hinge in &hinges {
            self.check_joint_name(hinge.name.as_deref())?;
            trial.add_joint(hinge)?;
        }
        Ok((parts, hinges))
    }
}

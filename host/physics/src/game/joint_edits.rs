//! Reading and changing a joint.

use std::fmt;

use enginebay_api::{JointDef, JointReaction, Motor, Vec2};
use enginebay_world::{Edit, Link, MotionChange};

use super::joint::{has_angle, limits_to_si, motor_speed_to_si, turns};
use super::{BodyId, Error, ErrorKind, JointId, Result, Scale, World};

/// A joint as it is now, from [`World::joint`].
#[derive(Clone, Copy)]
pub struct JointRef<'w> {
    world: &'w World,
    link: Link<'w>,
}

impl<'w> JointRef<'w> {
    /// Its handle.
    pub fn id(self) -> JointId {
        self.world.state.tag.joint(self.link.joint.serial(), self.link.joint.stamp())
    }

    /// Its name.
    pub fn name(self) -> Option<&'w str> {
        self.link.joint.name()
    }

    /// Its `a`, which may be [`BodyId::WORLD`], and its `b`.
    pub fn bodies(self) -> [BodyId; 2] {
        [self.link.a, Some(self.link.b)]
            .map(|body| body.map_or(BodyId::WORLD, |body| self.world.handle_of(body)))
    }

    /// Where it is fixed to each of those, in the world.
    pub fn anchors(self) -> [Vec2; 2] {
        self.link
            .joint
            .anchors([self.link.a, Some(self.link.b)])
            .map(|anchor| self.world.state.units.to_game(anchor))
    }

    /// The angle, travel or distance that its limits [act on](super::Joint). For a pulley it is the rope in use, for a
    /// drive or a friction joint the angle, and for a gear 0.
    #[doc(alias = "angle", alias = "translation")]
    pub fn coordinate(self) -> f32 {
        let joint = self.link.joint;
        self.in_game_units(joint.coordinate([self.link.a, Some(self.link.b)]) + joint.middle())
    }

    /// The least and the greatest [`coordinate`](JointRef::coordinate), if it has limits.
    pub fn limits(self) -> Option<[f32; 2]> {
        Some(self.link.joint.limits()?.map(|limit| self.in_game_units(limit)))
    }

    /// The speed that a motor [would drive](super::Joint): a wheel's spin relative to `a`, and otherwise that of the
    /// [`coordinate`](JointRef::coordinate). For a gear or a pulley it is 0.
    pub fn speed(self) -> f32 {
        let speed = self.link.joint.speed([self.link.a, Some(self.link.b)]);
        if turns(self.link.joint.def().kind) { speed } else { self.world.state.units.length(speed) }
    }

    /// The size of the force with which it held in its last tick awake, in N, with its limits, spring and motor. It is an
    /// error but in a world that [measures joints](World::measure_joints).
    #[doc(alias = "reaction", alias = "tension")]
    pub fn force(self) -> Result<f32> {
        Ok(self.reaction()?.force)
    }

    /// The same for its torque, in N m.
    pub fn torque(self) -> Result<f32> {
        Ok(self.reaction()?.torque)
    }

    fn reaction(self) -> Result<JointReaction> {
        if !self.world.state.measures_joints {
            let message = "a joint has a force and a torque only after `World::measure_joints(true)`";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(self.world.inner().reaction(self.link.joint).unwrap_or_default())
    }

    fn in_game_units(self, coordinate: f32) -> f32 {
        if has_angle(self.link.joint.def().kind) {
            coordinate
        } else {
            self.world.state.units.length(coordinate)
        }
    }
}

impl fmt::Debug for JointRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("JointRef");
        fields.field("id", &self.id()).field("name", &self.name());
        fields.field("bodies", &self.bodies()).finish_non_exhaustive()
    }
}

impl World {
    /// A joint, to read. An error means that the handle is stale.
    pub fn joint(&self, joint: JointId) -> Result<JointRef<'_>> {
        Ok(JointRef { world: self, link: self.look_up_joint(joint)?.0 })
    }

    /// Every joint, in an order that is the same in every run.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.inner().links().map(|link| JointRef { world: self, link })
    }

    /// Whether the ticks to come give joints their [`force`](JointRef::force) and torque. It is off at first, and changes no
    /// motion. A joint reads 0 until its first such tick awake.
    ///
    /// ```
    /// # use enginebay_physics::{Body, BodyId, Joint, Shape, World};
    /// let mut world = World::new();
    /// world.measure_joints(true);
    /// let lamp = world.add_body(Body::dynamic(Shape::circle(0.2)).mass(2.0))?;
    /// let cord = world.add_joint(Joint::distance(BodyId::WORLD, lamp, [0.0, 1.0], [0.0, 0.0]))?;
    /// world.step()?;
    /// assert!((world.joint(cord)?.force()? - 2.0 * 9.81).abs() < 0.1);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn measure_joints(&mut self, measure: bool) {
        if std::mem::replace(&mut self.state.measures_joints, measure) != measure {
            self.inner_mut().unrecorded().request_details(false, measure);
            self.features.doubt();
        }
    }

    /// See [`Joint::motor`](super::Joint::motor). A `max_force` of 0 switches it off.
    pub fn set_motor(&mut self, joint: JointId, speed: f32, max_force: f32) -> Result {
        let units = self.state.units;
        self.edit_joint(joint, |JointDef { id, kind, .. }| {
            let speed = motor_speed_to_si(kind, speed, units);
            Edit::Motor(id, Motor { enabled: (max_force != 0.0).into(), speed, max_force })
        })
    }

    /// See [`Joint::spring`](super::Joint::spring). An `hz` of 0 takes it away.
    pub fn set_spring(&mut self, joint: JointId, hz: f32, damping: f32) -> Result {
        self.edit_joint(joint, |def| Edit::Spring { joint: def.id, hz: (hz != 0.0).then_some(hz), damping })
    }

    /// See [`Joint::limits`](super::Joint::limits). On a distance joint, this winds a rope in or out.
    pub fn set_limits(&mut self, joint: JointId, low: f32, high: f32) -> Result {
        let units = self.state.units;
        self.edit_joint(joint, |def| Edit::Limits(def.id, limits_to_si(def.kind, [low, high], units)))?;
        self.doubt_limits(self.look_up_joint(joint)?.0.joint.def().kind, [low, high]);
        Ok(())
    }

    /// Tells a [drive](super::Joint::drive) where to take the origin of `b`, and to what angle, both in the frame of `a`.
    pub fn set_target(&mut self, joint: JointId, position: impl Into<Vec2>, radians: f32) -> Result {
        let position = Some(self.state.units.to_si(position));
        let to = MotionChange { position, angle: Some(radians), ..MotionChange::default() };
        self.edit_joint(joint, |def| Edit::MoveTarget(def.id, to))
            .map(|()| self.doubt_angle("`set_target`", radians))
    }

    fn edit_joint(&mut self, joint: JointId, edit: impl FnOnce(JointDef) -> Edit) -> Result {
        let def = self.fetch_joint(joint)?;
        self.apply(edit(def)).map(|()| self.note_features_of_joint(joint))
    }
}

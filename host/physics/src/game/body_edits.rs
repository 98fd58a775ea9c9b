//! Changing a body and its shapes.

use enginebay_api::{ShapeDef, Surface, Vec2};
use enginebay_world::{self as inner, Data, Edit, MotionChange, Property, SurfaceEffects};

use super::body::check_can_move;
use super::names::unknown;
use super::{BodyId, BodyKind, Result, Scale, World};

/// Some shapes of one body. A [`BodyId`] stands for all of them, and `(body, "name")` for those of that
/// [name](super::Shape::name).
///
/// ```
/// # use enginebay_physics::{Body, Shape, World};
/// # let mut world = World::new();
/// let skis = Shape::rectangle(2.0, 0.1).offset([0.0, -0.5]).name("skis");
/// let skier = world.add_body(Body::dynamic(Shape::circle(0.5)).shape(skis))?;
/// world.set_restitution(skier, 0.2)?;
/// world.set_friction((skier, "skis"), 0.0)?;
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Shapes<'n> {
    body: BodyId,
    name: Option<&'n str>,
}

impl From<BodyId> for Shapes<'_> {
    fn from(body: BodyId) -> Self {
        Shapes { body, name: None }
    }
}

impl<'n> From<(BodyId, &'n str)> for Shapes<'n> {
    fn from((body, name): (BodyId, &'n str)) -> Self {
        Shapes { body, name: Some(name) }
    }
}

/// # Changing a body
///
/// Each of these wakes the body, except for `set_user_data`.
impl World {
    /// Puts its origin there at once. It hits nothing on the way, and its pose is not interpolated. To have a platform
    /// carry things along, make it kinematic and set its velocity instead.
    #[doc(alias = "teleport")]
    pub fn set_position(&mut self, body: BodyId, position: impl Into<Vec2>) -> Result {
        let position = Some(self.state.units.to_si(position));
        self.set_motion(body, MotionChange { position, ..MotionChange::default() })
    }

    /// Turns it about its origin at once.
    pub fn set_angle(&mut self, body: BodyId, radians: f32) -> Result {
        self.set_motion(body, MotionChange { angle: Some(radians), ..MotionChange::default() })
            .map(|()| self.doubt_angle("`set_angle`", radians))
    }

    /// Sets the velocity of its centre of mass.
    pub fn set_velocity(&mut self, body: BodyId, velocity: impl Into<Vec2>) -> Result {
        let velocity = Some(self.state.units.to_si(velocity));
        self.set_motion(body, MotionChange { velocity, ..MotionChange::default() })
    }

    /// Sets its angular velocity, in radians a second.
    #[doc(alias = "set_angular_velocity")]
    pub fn set_spin(&mut self, body: BodyId, spin: f32) -> Result {
        self.set_motion(body, MotionChange { spin: Some(spin), ..MotionChange::default() })
    }

    /// Changes what moves it. Its joints stay.
    pub fn set_kind(&mut self, body: BodyId, kind: BodyKind) -> Result {
        let id = self.fetch_body(body)?.id();
        self.apply(Edit::Kind(id, kind.raw())).map(|()| self.note_features_of_body(id))
    }

    /// A disabled body neither moves nor collides, no query finds it, and its joints hold nothing. It keeps its handle.
    pub fn set_enabled(&mut self, body: BodyId, enabled: bool) -> Result {
        let id = self.fetch_body(body)?.id();
        self.apply(Edit::Enable(id, enabled))
    }

    /// Sets the mass of a dynamic body, and scales its inertia with it.
    pub fn set_mass(&mut self, body: BodyId, kilograms: f32) -> Result {
        self.set_property(body, Property::Mass(kilograms))
    }

    /// See [`Body::damping`](super::Body::damping).
    pub fn set_damping(&mut self, body: BodyId, linear: f32, angular: f32) -> Result {
        Property::AngularDamping(angular).check()?;
        self.set_property(body, Property::LinearDamping(linear))?;
        self.set_property(body, Property::AngularDamping(angular))
    }

    /// Multiplies gravity for this body.
    pub fn set_gravity_scale(&mut self, body: BodyId, scale: f32) -> Result {
        self.set_property(body, Property::GravityScale(scale))
    }

    /// Sets the game's own number for it.
    pub fn set_user_data(&mut self, body: BodyId, user_data: u64) -> Result {
        let serial = self.look_up_body(body)?.0.serial();
        self.inner_mut().unrecorded().set_user_data(serial, user_data);
        Ok(())
    }

    /// Wakes it, and does nothing else.
    pub fn wake(&mut self, body: BodyId) -> Result {
        let id = self.fetch_body(body)?.id();
        self.apply(Edit::Wake(id))
    }

    /// See [`Shape::friction`](super::Shape::friction).
    pub fn set_friction<'n>(&mut self, shapes: impl Into<Shapes<'n>>, friction: f32) -> Result {
        Property::Friction(friction).check()?;
        self.edit_shapes(shapes.into(), |shape, _| {
            Edit::Surface(shape.id, Surface { friction, ..shape.surface })
        })
    }

    /// See [`Shape::restitution`](super::Shape::restitution).
    pub fn set_restitution<'n>(&mut self, shapes: impl Into<Shapes<'n>>, restitution: f32) -> Result {
        Property::Restitution(restitution).check()?;
        self.edit_shapes(shapes.into(), |shape, _| {
            Edit::Surface(shape.id, Surface { restitution, ..shape.surface })
        })
    }

    /// See [`Shape::surface_speed`](super::Shape::surface_speed). Given a whole body, it sets the speed of its belts, or of
    /// all its shapes if it has none.
    pub fn set_surface_speed<'n>(&mut self, shapes: impl Into<Shapes<'n>>, speed: f32) -> Result {
        let (shapes, speed) = (shapes.into(), self.state.units.surface_speed_to_si(speed.into()));
        if shapes.name.is_none() {
            return self.set_property(shapes.body, Property::SurfaceSpeed(speed));
        }
        Property::SurfaceSpeed(speed).check()?;
        self.edit_shapes(shapes, |shape, old| {
            Edit::SurfaceEffects(shape.id, SurfaceEffects { speed: Some(speed), ..old })
        })
    }

    /// Sets what the shapes meet: their [`category`](super::Shape::category), [`mask`](super::Shape::mask) and
    /// [`group`](super::Shape::group).
    pub fn set_filter<'n>(
        &mut self,
        shapes: impl Into<Shapes<'n>>,
        category: u32,
        mask: u32,
        group: u32,
    ) -> Result {
        self.edit_shapes(shapes.into(), |shape, _| {
            Edit::Surface(shape.id, Surface { category, mask, group, ..shape.surface })
        })
    }

    fn set_motion(&mut self, body: BodyId, change: MotionChange) -> Result {
        let body = self.fetch_body(body)?;
        let (id, kind) = (body.id(), body.properties().kind);
        check_can_move(kind, change.velocity.is_some_and(|velocity| velocity != Vec2::ZERO), "velocity")?;
        check_can_move(kind, change.spin.is_some_and(|spin| spin != 0.0), "spin")?;
        self.apply(Edit::Move(id, change))
    }

    pub(super) fn set_property(&mut self, body: BodyId, property: Property) -> Result {
        let id = self.fetch_body(body)?.id();
        self.apply(Edit::Set(id, property)).map(|()| self.note_features_of_body(id))
    }

    fn edit_shapes(&mut self, shapes: Shapes, edit: impl Fn(&ShapeDef, SurfaceEffects) -> Edit) -> Result {
        let is_meant = |body: &inner::Body, place| {
            shapes.name.is_none() || body.shape_data(place).and_then(Data::as_text) == shapes.name
        };
        let (body, _) = self.look_up_body(shapes.body)?;
        let count = body.shapes().len();
        if let Some(name) = shapes.name.filter(|_| !(0..count).any(|place| is_meant(body, place))) {
            let known = body.all_shape_data().iter().filter_map(Data::as_text);
            return Err(unknown(&format!("shape of {}", body.label()), name, known));
        }
        let id = self.fetch_body(shapes.body)?.id();
        for place in 0..count {
            if let Some(body) = self.inner().body(id).filter(|body| is_meant(body, place)) {
                self.apply(edit(&body.shapes()[place], body.surface_effects(place)))?;
            }
        }
        self.note_features_of_body(id);
        Ok(())
    }
}

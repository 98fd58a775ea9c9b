//! A body as a game describes it, and adding and removing one.

use enginebay_api::{self as api, Vec2};
use enginebay_world::{BodySpec, Edit, Motion, Units};

use super::error::require;
use super::names::adding;
use super::{BodyId, Character, Result, Scale, Shape, World};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BodyKind {
    /// Nothing: it is scenery. Scenes call this `static`.
    #[doc(alias = "static")]
    Fixed,
    /// Only the velocity and the spin that the game gives it, as for a lift. It pushes dynamic bodies.
    Kinematic,
    /// Gravity, forces, contacts and joints.
    Dynamic,
}

impl BodyKind {
    pub(super) fn of(kind: api::BodyKind) -> BodyKind {
        match kind {
            api::BodyKind::STATIC => BodyKind::Fixed,
            api::BodyKind::KINEMATIC => BodyKind::Kinematic,
            _ => BodyKind::Dynamic,
        }
    }

    pub(super) fn raw(self) -> api::BodyKind {
        match self {
            BodyKind::Fixed => api::BodyKind::STATIC,
            BodyKind::Kinematic => api::BodyKind::KINEMATIC,
            BodyKind::Dynamic => api::BodyKind::DYNAMIC,
        }
    }
}

/// A body to give to [`World::add_body`] or to an [`Emitter`](super::Emitter). Its mass comes from its shapes, which it
/// keeps for life.
///
/// ```
/// use enginebay_physics::{Body, Shape, World};
///
/// let mut world = World::new();
/// let crate_ = Body::dynamic(Shape::rectangle(1.0, 1.0).friction(0.4));
/// for row in 0..10 {
///     world.add_body(crate_.clone().at([0.0, row as f32]).user_data(row))?;
/// }
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Body {
    /// In the game's units, and without the two below.
    pub(super) spec: BodySpec,
    shapes: Vec<Shape>,
    character: Option<Character>,
}

impl Body {
    /// A body that falls and is pushed.
    pub fn dynamic(shape: Shape) -> Body {
        Body::new(BodyKind::Dynamic).shape(shape)
    }

    /// A body that never moves.
    #[doc(alias = "static")]
    pub fn fixed(shape: Shape) -> Body {
        Body::new(BodyKind::Fixed).shape(shape)
    }

    /// A body that keeps the velocity that it is given, whatever it meets.
    pub fn kinematic(shape: Shape) -> Body {
        Body::new(BodyKind::Kinematic).shape(shape)
    }

    /// A body with no shape yet.
    pub fn new(kind: BodyKind) -> Body {
        Body {
            spec: BodySpec { kind: kind.raw(), ..BodySpec::default() },
            shapes: Vec::new(),
            character: None,
        }
    }

    /// Adds another shape.
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shapes.push(shape);
        self
    }

    /// Where its origin starts.
    pub fn at(mut self, position: impl Into<Vec2>) -> Self {
        self.spec.motion.position = position.into();
        self
    }

    /// The angle at which it starts.
    pub fn angle(mut self, radians: f32) -> Self {
        self.spec.motion.angle = radians;
        self
    }

    /// The velocity with which its centre of mass starts.
    pub fn velocity(mut self, velocity: impl Into<Vec2>) -> Self {
        self.spec.motion.velocity = velocity.into();
        self
    }

    /// The angular velocity with which it starts, in radians a second.
    pub fn spin(mut self, spin: f32) -> Self {
        self.spec.motion.spin = spin;
        self
    }

    /// For [`World::find_body`] and events. No two bodies may share one.
    pub fn name(mut self, name: &str) -> Self {
        self.spec.name = Some(name.into());
        self
    }

    /// A number of the game's own, such as an entity's id. Events and poses carry it. The default is 0.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.spec.user_data = user_data;
        self
    }

    /// Replaces the mass of its shapes, and scales their inertia with it.
    pub fn mass(mut self, kilograms: f32) -> Self {
        self.spec.mass = Some(kilograms);
        self
    }

    /// Replaces its inertia about its centre of mass, in kg m², also in a world in pixels.
    #[doc(alias = "moment")]
    pub fn inertia(mut self, inertia: f32) -> Self {
        self.spec.inertia = Some(inertia);
        self
    }

    /// Replaces its shapes' centre of mass, measured from its origin.
    pub fn center_of_mass(mut self, center: impl Into<Vec2>) -> Self {
        self.spec.center = Some(center.into());
        self
    }

    /// Slows it: its speed decays as exp(-`linear` t), and its spin as exp(-`angular` t). The defaults are 0.
    pub fn damping(mut self, linear: f32, angular: f32) -> Self {
        (self.spec.linear_damping, self.spec.angular_damping) = (linear, angular);
        self
    }

    /// Multiplies gravity for this body. The default is 1.
    pub fn gravity_scale(mut self, scale: f32) -> Self {
        self.spec.gravity_scale = scale;
        self
    }

    /// Keeps anything from turning it.
    pub fn fixed_rotation(mut self) -> Self {
        self.spec.fixed_rotation = true;
        self
    }

    /// Keeps it from passing through moving bodies, however fast it is. No body passes through fixed ones.
    pub fn bullet(mut self) -> Self {
        self.spec.bullet = true;
        self
    }

    /// Keeps it awake when it rests.
    pub fn never_sleep(mut self) -> Self {
        self.spec.can_sleep = false;
        self
    }

    /// Starts it asleep, if it is at rest. It then stays put until something touches or edits it.
    pub fn asleep(mut self) -> Self {
        self.spec.asleep = true;
        self
    }

    /// Lets it [`walk`](World::walk) and [`jump`](World::jump). It must be dynamic, and never turns.
    pub fn character(mut self, character: Character) -> Self {
        self.character = Some(character);
        self
    }

    /// The same in SI.
    pub(super) fn to_spec(&self, units: Units) -> Result<BodySpec> {
        let (mut spec, motion) = (self.spec.clone(), self.spec.motion);
        check_can_move(spec.kind, motion.velocity != Vec2::ZERO, "velocity")?;
        check_can_move(spec.kind, motion.spin != 0.0, "spin")?;
        spec.motion = Motion {
            position: units.to_si(motion.position),
            velocity: units.to_si(motion.velocity),
            ..motion
        };
        spec.center = spec.center.map(|center| units.to_si(center));
        spec.character = self.character.map(|character| character.to_si(units)).transpose()?;
        for (index, shape) in self.shapes.iter().enumerate() {
            let placed = |error: super::Error| match self.shapes.len() {
                1 => error,
                count => error.within(format_args!("shape {} of {count}", index + 1)),
            };
            shape.add_specs(units, &mut spec.shapes).map_err(placed)?;
        }
        Ok(spec)
    }
}

pub(super) fn check_can_move(kind: api::BodyKind, moves: bool, field: &'static str) -> Result {
    require(
        kind != api::BodyKind::STATIC || !moves,
        field,
        "has no effect on a fixed body; make it kinematic",
    )
}

/// # Bodies
impl World {
    /// Adds a body.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId> {
        let name = body.spec.name.as_deref();
        let added = self.check_body_name(name).and_then(|()| self.add_spec(&body.to_spec(self.state.units)?));
        added.map_err(|error| error.within(adding("body", name))).inspect(|_| self.doubt_angles_of(&body))
    }

    /// Removes a body with its joints. Removing any part of a spawn removes all of it.
    ///
    /// The next tick's events have the ends of its contacts, and then [`Event::Removed`](super::Event::Removed).
    pub fn remove_body(&mut self, body: BodyId) -> Result {
        let id = self.fetch_body(body)?.id();
        self.apply(Edit::RemoveBody(id))
    }

    pub(super) fn doubt_angles_of(&mut self, body: &Body) {
        self.doubt_angle("a body's `angle`", body.spec.motion.angle);
        body.shapes.iter().for_each(|shape| self.doubt_angle("a shape's `rotation`", shape.rotation));
    }

    pub(super) fn add_spec(&mut self, spec: &BodySpec) -> Result<BodyId> {
        let id = self.inner_mut().add_body(spec)?;
        self.note_features_of_body(id);
        Ok(self.handle_of(self.inner().body(id).expect("it was just added")))
    }
}

//! Reading a body.

use std::fmt;

use enginebay_api::{Rotation, Vec2};
use enginebay_world::{self as inner, Bounds, Data};

use super::settings::counter_in;
use super::{BodyId, BodyKind, Ground, Pose, Result, Scale, World};

/// A body as it is now, from [`World::body`]. To change it, call the world with its [`id`](BodyRef::id).
#[derive(Clone, Copy)]
pub struct BodyRef<'w> {
    world: &'w World,
    body: &'w inner::Body,
}

impl World {
    /// A body, to read. An error means that the handle is stale.
    #[inline]
    pub fn body(&self, body: BodyId) -> Result<BodyRef<'_>> {
        Ok(BodyRef { world: self, body: self.look_up_body(body)?.0 })
    }

    /// Every body, in an order that is the same in every run.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.inner().all_bodies().map(|body| BodyRef { world: self, body })
    }
}

impl<'w> BodyRef<'w> {
    /// Its handle.
    pub fn id(self) -> BodyId {
        self.world.handle_of(self.body)
    }

    /// Its name. A spawn has that of its emitter.
    pub fn name(self) -> Option<&'w str> {
        self.body.name()
    }

    /// What moves it.
    pub fn kind(self) -> BodyKind {
        BodyKind::of(self.body.properties().kind)
    }

    /// Where its origin is after the last tick. To draw it, use [`pose`](BodyRef::pose).
    pub fn position(self) -> Vec2 {
        self.world.state.units.to_game(self.body.motion().position)
    }

    /// In radians. It counts whole turns, so it never jumps.
    pub fn angle(self) -> f32 {
        self.body.state().angle
    }

    /// Of its centre of mass. An impulse shows in it after the next tick.
    pub fn velocity(self) -> Vec2 {
        self.world.state.units.to_game(self.body.state().velocity)
    }

    /// Its angular velocity, in radians a second.
    pub fn spin(self) -> f32 {
        self.body.state().spin
    }

    /// Where to draw it: what [`World::poses`] gives for it.
    pub fn pose(self) -> Pose {
        self.world.pose_of(self.body)
    }

    /// In kilograms. Only that of a dynamic body has any effect.
    pub fn mass(self) -> f32 {
        self.body.properties().mass
    }

    /// About its centre of mass, in kg m², also in a world in pixels. A torque changes its spin at `torque / inertia`.
    #[doc(alias = "moment")]
    pub fn inertia(self) -> f32 {
        self.body.properties().inertia
    }

    /// Where its centre of mass is, in the world.
    pub fn center_of_mass(self) -> Vec2 {
        self.to_world(self.world.state.units.to_game(self.body.center_of_mass()))
    }

    /// Whether it has come to rest, and costs no time until something wakes it.
    pub fn is_asleep(self) -> bool {
        self.body.is_asleep()
    }

    /// See [`World::set_enabled`].
    pub fn is_enabled(self) -> bool {
        self.body.properties().enabled.is_on()
    }

    /// The game's own number for it.
    pub fn user_data(self) -> u64 {
        self.body.user_data()
    }

    /// The `data` that its scene gave it, or the properties from its map, as JSON.
    pub fn data(self) -> Option<&'w str> {
        self.body.data().map(Data::json)
    }

    /// One of the counters that its scene gave it.
    pub fn counter(self, name: &str) -> Result<f64> {
        Ok(counter_in(self.body.counters(), name)?.1)
    }

    /// The least and the greatest corner of the upright box around its shapes.
    #[doc(alias = "aabb")]
    pub fn bounds(self) -> [Vec2; 2] {
        let Bounds { min, max } = self.body.bounds();
        [min, max].map(|corner| self.world.state.units.to_game(corner))
    }

    /// Where a point of its own frame is in the world.
    pub fn to_world(self, point: impl Into<Vec2>) -> Vec2 {
        self.position() + Rotation::new(self.angle()).apply(point.into())
    }

    /// Where a point of the world is in its own frame.
    pub fn to_local(self, point: impl Into<Vec2>) -> Vec2 {
        Rotation::new(self.angle()).undo(point.into() - self.position())
    }

    /// What a character stands on. It is `None` in the air, on too steep a slope, and for any other body.
    #[doc(alias = "grounded")]
    pub fn ground(self) -> Option<Ground> {
        let world = self.world.inner();
        let ground = world.ground_of(self.body)?;
        let (body, point) =
            (self.world.handle_of(world.body(ground.body)?), self.world.state.units.to_game(ground.point));
        Some(Ground { body, point, normal: ground.normal })
    }
}

impl fmt::Debug for BodyRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("BodyRef");
        fields.field("id", &self.id()).field("name", &self.name()).field("kind", &self.kind());
        fields.field("position", &self.position()).field("velocity", &self.velocity()).finish_non_exhaustive()
    }
}

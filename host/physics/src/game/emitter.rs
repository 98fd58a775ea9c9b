//! Sources of short-lived bodies.

use enginebay_api::Vec2;
use enginebay_world::{Edit, EmitterSpec, MotionChange, Spread};

use super::error::require;
use super::names::adding;
use super::{Body, BodyId, EmitterId, Result, Scale, World};

/// A source of bodies such as bullets, rain or sparks, to give to [`World::add_emitter`].
///
/// Its spawns come from a pool, so they cost no allocation once that has grown. Each is still a new body, with a handle
/// of its own. [`Event::Spawned`](super::Event::Spawned) and [`Event::Removed`](super::Event::Removed) tell of them.
///
/// ```
/// use enginebay_physics::{Body, Emitter, Shape, World};
///
/// let mut world = World::new();
/// let bullet = Body::dynamic(Shape::circle(0.05)).bullet().name("bullet");
/// let gun = world.add_emitter(Emitter::new(bullet).lifetime(2.0).remove_on_contact())?;
/// let shot = world.spawn(gun, [0.0, 1.0], [80.0, 0.0])?.expect("the pool has room");
/// assert_eq!(world.body(shot)?.name(), Some("bullet"));
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Emitter {
    body: Body,
    carrier: Option<BodyId>,
    /// In the game's units, and without the two above.
    spec: EmitterSpec,
}

impl Emitter {
    /// One that spawns copies of a body, with its position and velocity. The body's name is also the emitter's.
    pub fn new(body: Body) -> Emitter {
        Emitter { body, carrier: None, spec: EmitterSpec::default() }
    }

    /// Spawns so many a second, the first at once. At the default of 0, only [`World::spawn`] does.
    pub fn rate(mut self, per_second: f32) -> Self {
        self.spec.rate = per_second.into();
        self
    }

    /// Removes each spawn after so many simulated seconds.
    pub fn lifetime(mut self, seconds: f32) -> Self {
        self.spec.lifetime = Some(seconds.into());
        self
    }

    /// Removes a spawn in the tick after it touches anything solid but the carrier.
    pub fn remove_on_contact(mut self) -> Self {
        self.spec.release_on_contact = true;
        self
    }

    /// The most spawns that may exist at once. Any more are skipped. The default is 1,000.
    pub fn cap(mut self, count: u32) -> Self {
        self.spec.cap = count;
        self
    }

    /// Mounts it on a body, which must have a name. Spawns then start in that body's frame, with its velocity added to
    /// theirs, and cease when it is removed.
    pub fn on(mut self, carrier: BodyId) -> Self {
        self.carrier = Some(carrier);
        self
    }

    /// Varies each spawn at random, by up to so much either way: in its position along x and y, in the direction of its
    /// velocity, and in its speed.
    pub fn spread(mut self, position: impl Into<Vec2>, radians: f32, speed: f32) -> Self {
        self.spec.spread =
            Spread { position: position.into(), direction: radians, speed, ..Spread::default() };
        self
    }

    /// The same seed gives the same spread in every run. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        // A scene holds 32 bits of it.
        self.spec.seed = (seed ^ seed >> 32) & u64::from(u32::MAX);
        self
    }
}

/// # Emitters
impl World {
    /// Adds an emitter, which lasts as long as the world. A world may have 1,000, whose caps may add up to a million.
    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<EmitterId> {
        let added = self.emitter_spec(&emitter).and_then(|spec| Ok(self.inner_mut().add_emitter(&spec)?));
        let id = added.map_err(|error| error.within(adding("emitter", emitter.body.spec.name.as_deref())))?;
        self.features.doubt();
        self.doubt_angles_of(&emitter.body);
        self.doubt_angle("an emitter's `spread`", emitter.spec.spread.direction);
        Ok(self.state.tag.emitter(id))
    }

    /// Spawns one body now, with this position and velocity and the emitter's spread. On a carrier, both are in its frame.
    ///
    /// It is `None` if the emitter is at its cap, or its carrier is gone. Of a scene's spawn with several parts, it is the
    /// first part.
    pub fn spawn(
        &mut self,
        emitter: EmitterId,
        position: impl Into<Vec2>,
        velocity: impl Into<Vec2>,
    ) -> Result<Option<BodyId>> {
        let (id, units) = (self.look_up_emitter(emitter)?, self.state.units);
        let (position, velocity) = (Some(units.to_si(position)), Some(units.to_si(velocity)));
        let motion = MotionChange { position, velocity, ..MotionChange::default() };
        let spawn = self.inner_mut().spawn(id, motion)?;
        Ok(spawn.and_then(|spawn| self.inner().body(spawn.id)).map(|body| self.handle_of(body)))
    }

    /// Has an emitter spawn so many a second from now on. 0 stops it.
    pub fn set_emitter_rate(&mut self, emitter: EmitterId, per_second: f32) -> Result {
        self.apply(Edit::EmitterRate(self.look_up_emitter(emitter)?, per_second.into()))
    }

    fn emitter_spec(&mut self, Emitter { body, carrier, spec }: &Emitter) -> Result<EmitterSpec> {
        self.check_body_name(body.spec.name.as_deref())?;
        let units = self.state.units;
        let spread = Spread {
            position: units.to_si(spec.spread.position),
            speed: units.metres(spec.spread.speed),
            ..spec.spread
        };
        let mut spec = EmitterSpec { body: body.to_spec(units)?, start: self.time(), spread, ..spec.clone() };
        if let Some(carrier) = *carrier {
            let carrier = self.fetch_body(carrier)?;
            require(
                carrier.name().is_some() && !carrier.is_spawn(),
                "on",
                "must be a body with a name of its own",
            )?;
            spec.on = Some(carrier.serial());
        }
        Ok(spec)
    }
}

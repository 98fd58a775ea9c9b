//! An emitter as it is asked for.

use enginebay_api::{BodyProperties, Surface, Vec2};

use crate::core::body::check_movable;
use crate::core::mass::MassProperties;
use crate::invalid::{
    Checked, bounded, bounded_not_negative, bounded_vector, not_negative, positive, require, seconds,
};
use crate::{Body, BodySpec, Bounds, Color, MotionChange, Parts, Serial};

/// The most emitters that a world may have.
pub const MAX_EMITTERS: usize = 1000;
/// The most that the caps of a world's emitters may add up to. A body counts once for each of its shapes.
pub const MAX_POOLED: u32 = 1_000_000;
/// The most spawns a second that one emitter may ask for.
pub const MAX_RATE: f64 = 1e6;

/// Names one of a world's emitters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EmitterId(pub(crate) u16);

impl EmitterId {
    /// Its place among them, in the order of adding.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A source of bodies, with the pool that they come from and return to.
#[derive(Clone, Debug)]
pub struct EmitterSpec {
    /// What it spawns, where, and how fast. It must not be static. Every spawn shares its name.
    pub body: BodySpec,
    /// What it spawns in place of that body, of which only the name and the motion then count.
    pub parts: Option<Parts>,
    /// Each emission makes one spawn at each of these offsets from the body's position.
    pub formation: Vec<Vec2>,
    /// A named body that carries the emitter. Spawns then start in that body's frame, with its velocity
    /// added to theirs, and cease when it is removed.
    pub on: Option<Serial>,
    /// Emissions a simulated second, the first at `start`. At zero, only actions spawn.
    pub rate: f64,
    /// The simulated time at which the rate begins to apply, ...
    pub start: f64,
    /// ... and at which it ceases to.
    pub stop: Option<f64>,
    pub spread: Spread,
    /// The same seed gives the same spread, on every engine.
    pub seed: u64,
    /// Emissions take these in turn, starting again after the last.
    pub overrides: Vec<Overrides>,
    /// Simulated seconds until a spawn is released.
    pub lifetime: Option<f64>,
    /// Releases a spawn when it touches anything solid but itself or the emitter's carrier.
    pub release_on_contact: bool,
    /// Releases a spawn whose centre, or that of its first part, is outside this region.
    pub region: Option<Bounds>,
    /// How many spawns the pool has room for at the start.
    pub prewarm: u32,
    /// How many it may grow to. A spawn that finds them all in use is skipped, and counted. A released one is
    /// free again after one tick.
    pub cap: u32,
}

impl Default for EmitterSpec {
    fn default() -> Self {
        EmitterSpec {
            body: BodySpec::default(),
            parts: None,
            formation: vec![Vec2::ZERO],
            on: None,
            rate: 0.0,
            start: 0.0,
            stop: None,
            spread: Spread::default(),
            seed: 0,
            overrides: Vec::new(),
            lifetime: None,
            release_on_contact: false,
            region: None,
            prewarm: 0,
            cap: 1000,
        }
    }
}

impl EmitterSpec {
    /// Checks all but the body's own fields.
    pub(super) fn check(&self) -> Checked {
        EmitterSpec::check_rate(self.rate)?;
        seconds("start", self.start)?;
        require(self.stop.is_none_or(|stop| stop >= self.start), "stop", "must not be before `start`")?;
        require(self.lifetime.is_none_or(|lifetime| lifetime > 0.0), "lifetime", "must be above zero")?;
        self.region.map_or(Ok(()), |region| region.check("region"))?;
        require(self.cap > 0, "cap", "must be at least 1")?;
        require(self.prewarm <= self.cap, "prewarm", "must not be above `cap`")?;
        let fits = (1..=self.cap as usize).contains(&self.formation.len());
        require(fits, "cap", "must allow for all that is spawned at once")?;
        self.formation.iter().try_for_each(|&offset| bounded_vector("position", offset))?;
        self.spread.check()?;
        self.overrides.iter().try_for_each(Overrides::check)
    }

    pub(crate) fn check_rate(rate: f64) -> Checked {
        require((0.0..=MAX_RATE).contains(&rate), "rate", "must be from 0 to 1,000,000 a second")
    }

    /// What it counts for against [`MAX_POOLED`].
    pub(super) fn weight(&self) -> u64 {
        let shapes = match &self.parts {
            Some(parts) => parts.bodies().iter().map(|body| body.shapes.len().max(1)).sum(),
            None => self.body.shapes.len().max(1),
        };
        u64::from(self.cap) * shapes as u64
    }
}

/// How far each spawn may differ, either way and evenly at random.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    /// Along x and along y.
    pub position: Vec2,
    /// Turns the velocity, and the body with it.
    pub direction: f32,
    /// Adds to the speed. A body that has no velocity gets this in any direction.
    pub speed: f32,
    /// Turns the body alone.
    pub angle: f32,
    pub spin: f32,
}

impl Spread {
    fn check(&self) -> Checked {
        let parts = [
            ("spread.position", self.position.x),
            ("spread.position", self.position.y),
            ("spread.direction", self.direction),
            ("spread.speed", self.speed),
            ("spread.angle", self.angle),
            ("spread.spin", self.spin),
        ];
        parts.into_iter().try_for_each(|(field, value)| bounded_not_negative(field, value))
    }
}

/// What one spawn has in place of its emitter's body's values, before any spread. None of it outlasts that
/// spawn. Shapes cannot be overridden, as engines keep a body's shapes for life.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    pub motion: MotionChange,
    pub color: Option<Color>,
    /// Of the whole spawn. Scales the inertia with it.
    pub mass: Option<f32>,
    pub gravity_scale: Option<f32>,
    /// This and the rest apply to every shape.
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    pub group: Option<u32>,
    pub category: Option<u32>,
    pub mask: Option<u32>,
}

impl Overrides {
    /// These, and `other`'s wherever these have none.
    pub(super) fn or(&self, other: &Overrides) -> Overrides {
        Overrides {
            motion: MotionChange {
                position: self.motion.position.or(other.motion.position),
                angle: self.motion.angle.or(other.motion.angle),
                velocity: self.motion.velocity.or(other.motion.velocity),
                spin: self.motion.spin.or(other.motion.spin),
            },
            color: self.color.or(other.color),
            mass: self.mass.or(other.mass),
            gravity_scale: self.gravity_scale.or(other.gravity_scale),
            friction: self.friction.or(other.friction),
            restitution: self.restitution.or(other.restitution),
            group: self.group.or(other.group),
            category: self.category.or(other.category),
            mask: self.mask.or(other.mask),
        }
    }

    /// Two that together need every feature that any of a list does, however long that is. Each field decides its
    /// own features. The first has each field's most demanding value. So has the second, but for the fields that
    /// some of the list leave as the body has them.
    pub(super) fn extremes(list: &[Overrides]) -> [Overrides; 2] {
        fn of<T: Copy>(
            list: &[Overrides],
            field: fn(&Overrides) -> Option<T>,
            demands: fn(T) -> bool,
        ) -> [Option<T>; 2] {
            let most = list.iter().filter_map(field).max_by_key(|&value| demands(value));
            [most, most.filter(|_| list.iter().all(|it| field(it).is_some()))]
        }
        let gravity_scale = of(list, |it| it.gravity_scale, |scale| scale != 1.0);
        let friction = of(list, |it| it.friction, |friction| friction > 0.0);
        let restitution = of(list, |it| it.restitution, |restitution| restitution > 0.0);
        let group = of(list, |it| it.group, |group| group != 0);
        let category = of(list, |it| it.category, |category| category == 0);
        let mask = of(list, |it| it.mask, |mask| mask != u32::MAX);
        [0, 1].map(|which| Overrides {
            gravity_scale: gravity_scale[which],
            friction: friction[which],
            restitution: restitution[which],
            group: group[which],
            category: category[which],
            mask: mask[which],
            ..Overrides::default()
        })
    }

    pub(super) fn properties(&self, usual: BodyProperties) -> BodyProperties {
        BodyProperties {
            mass: self.mass.unwrap_or(usual.mass),
            inertia: self.mass.map_or(usual.inertia, |mass| usual.inertia * (mass / usual.mass)),
            gravity_scale: self.gravity_scale.unwrap_or(usual.gravity_scale),
            ..usual
        }
    }

    /// Checks them as those of one body.
    pub(super) fn check_for(&self, body: &Body) -> Checked {
        self.check()?;
        let BodyProperties { mass, inertia, .. } = self.properties(body.properties);
        self.mass
            .map_or(Ok(()), |_| check_movable(MassProperties { mass, inertia, center: Vec2::ZERO }, "mass"))
    }

    pub(super) fn surface(&self, usual: Surface) -> Surface {
        Surface {
            friction: self.friction.unwrap_or(usual.friction),
            restitution: self.restitution.unwrap_or(usual.restitution),
            group: self.group.unwrap_or(usual.group),
            category: self.category.unwrap_or(usual.category),
            mask: self.mask.unwrap_or(usual.mask),
        }
    }

    pub(crate) fn check(&self) -> Checked {
        self.motion.check()?;
        self.mass.map_or(Ok(()), |mass| positive("mass", mass))?;
        bounded("gravity_scale", self.gravity_scale.unwrap_or(1.0))?;
        not_negative("friction", self.friction.unwrap_or(0.0))?;
        not_negative("restitution", self.restitution.unwrap_or(0.0))
    }
}

//! The API for games: a [`World`], the descriptions of what goes into it, and what comes out.
//!
//! Everything here checks handles, converts units and then calls `enginebay_world`, which holds all that is simulated.

mod body;
mod body_edits;
mod body_ref;
mod character;
mod emitter;
mod engine;
mod error;
mod event;
mod fluid;
mod handle;
mod joint;
mod joint_edits;
#[cfg(feature = "scenes")]
mod level;
mod lines;
mod names;
mod pose;
mod pushes;
mod query;
mod ragdoll;
mod rollback;
mod settings;
mod shape;
mod step;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use enginebay_api::Vec2;
use enginebay_world::{Edit, Record, Settings, Stepper, Units};

pub use body::{Body, BodyKind};
pub use body_edits::Shapes;
pub use body_ref::BodyRef;
pub use character::{Character, Ground};
pub use emitter::Emitter;
pub use error::{Error, ErrorKind};
pub use event::{Contact, Event, Events, Impact, Side};
pub use fluid::Fluid;
pub use handle::{BodyId, EmitterId, FluidId, JointId};
pub use joint::Joint;
pub use joint_edits::JointRef;
#[cfg(feature = "scenes")]
pub use level::Camera;
pub use lines::Line;
pub use pose::Pose;
pub use query::{Filter, Hit};
pub use ragdoll::Ragdoll;
pub use rollback::Snapshot;
pub use shape::Shape;

use crate::Simulation;
use crate::simulation::Editor;
use engine::Features;
use error::require;
use handle::Tag;
use pose::Poses;
use pushes::Held;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// Which way +y points on the screen. It decides the default gravity, and which way up a ragdoll stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YAxis {
    /// As in a graph. A positive angle looks counterclockwise.
    Up,
    /// As in most windows and in Tiled. A positive angle looks clockwise.
    Down,
}

/// Bodies, joints, fluids and emitters, and the engine that moves them.
///
/// A call that is given a stale handle, a number that is not finite or a bad shape returns an [`Error`] and changes
/// nothing. A change shows at once in what is read and in queries, before any step.
///
/// Lengths, speeds and accelerations are in metres, or [in pixels](World::in_pixels). Angles are in radians, from +x
/// toward +y. Masses, forces, torques and impulses are always in kg, N, N m and N s.
///
/// ```
/// use enginebay_physics::{Body, Event, Shape, World};
///
/// let mut world = World::new();
/// world.add_body(Body::fixed(Shape::rectangle(20.0, 1.0)))?;
/// let vase = world.add_body(Body::dynamic(Shape::circle(0.5)).at([0.0, 3.0]))?;
/// for _frame in 0..60 {
///     world.advance(1.0 / 60.0)?;
///     for event in world.events() {
///         if matches!(event, Event::ContactBegin(contact) if contact.other(vase).is_some()) {
///             world.remove_body(vase)?;
///         }
///     }
/// }
/// assert!(world.body(vase).is_err());
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
pub struct World {
    pub(crate) simulation: Simulation,
    pub(crate) state: State,
    poses: Poses,
    features: Features,
    /// Scratch: the bodies that a tick has lost.
    removed: Vec<Record>,
    engine_time: Duration,
}

/// What a [`World`] remembers besides its simulation. A clone is cheap.
#[derive(Clone)]
pub(crate) struct State {
    pub units: Units,
    tag: Tag,
    stepper: Stepper,
    /// How far through the last tick poses are shown, from 0 to 1.
    share: f32,
    /// The steps that the game has been told to take, which leave `share` as it is.
    owed: u32,
    held: Vec<Held>,
    /// In the order of their bodies.
    taps: Vec<pushes::Tap>,
    events: Arc<Vec<Event>>,
    measures_impacts: bool,
    measures_joints: bool,
    /// `None` for a world that was made in code.
    #[cfg(feature = "scenes")]
    level: Option<Arc<level::Level>>,
}

impl World {
    /// An empty world in metres, with y up, a gravity of 9.81 m/s² and 120 ticks a second. It runs on the built-in
    /// engine, on the caller's thread.
    pub fn new() -> World {
        World::empty(Units::default()).expect("the built-in engine takes an empty world")
    }

    /// An empty world whose lengths, speeds and accelerations are in pixels. Gravity is 9.81 m/s², down the screen.
    ///
    /// Choose the scale so that what moves is between about 0.1 and 10 m across.
    ///
    /// ```
    /// use enginebay_physics::{World, YAxis};
    ///
    /// let world = World::in_pixels(100.0, YAxis::Down)?;
    /// assert_eq!(world.gravity().y.round(), 981.0);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn in_pixels(pixels_per_metre: f32, y: YAxis) -> Result<World> {
        let problem = "must be above zero, from a millionth to a million";
        require((1e-6..=1e6).contains(&pixels_per_metre), "pixels_per_metre", problem)?;
        let (pixels_per_metre, y_down) = (pixels_per_metre.into(), y == YAxis::Down);
        World::empty(Units { pixels_per_metre, y_down, ..Units::default() })
    }

    /// How many of the world's lengths make a metre: 1, unless it is in pixels.
    pub fn pixels_per_metre(&self) -> f32 {
        self.state.units.pixels_per_metre as f32
    }

    /// Which way +y points on the screen.
    pub fn y_axis(&self) -> YAxis {
        if self.state.units.y_down { YAxis::Down } else { YAxis::Up }
    }

    fn empty(units: Units) -> Result<World> {
        let usual = Settings::default();
        let gravity = Vec2::new(0.0, usual.gravity.y * units.up());
        World::from_parts(enginebay_world::World::new(Settings { gravity, ..usual })?, units)
    }

    /// Builds the built-in engine from a world that no engine has had.
    pub(crate) fn from_parts(world: enginebay_world::World, units: Units) -> Result<World> {
        let (tag, stepper) = (Tag::new(), Stepper::new(world.settings().hz));
        let (held, taps, events, measures_impacts) = Default::default();
        let state = State {
            units,
            tag,
            stepper,
            share: 1.0,
            owed: 0,
            held,
            taps,
            events,
            measures_impacts,
            measures_joints: false,
            #[cfg(feature = "scenes")]
            level: None,
        };
        let simulation = engine::start(world.with_directory())?;
        let (poses, features, removed, engine_time) = Default::default();
        Ok(World { simulation, state, poses, features, removed, engine_time })
    }

    /// Call it once the simulation and the state have been put back.
    fn after_restore(&mut self) {
        self.inner_mut().unrecorded().forget_moved(true);
        self.features = Features::default();
    }

    fn inner(&self) -> &enginebay_world::World {
        self.simulation.world()
    }

    fn inner_mut(&mut self) -> Editor<'_> {
        if self.poses.outdate() {
            self.simulation.world_mut().forget_moved(false);
        }
        self.simulation.edit()
    }

    fn apply(&mut self, edit: Edit) -> Result {
        Ok(self.inner_mut().apply(edit)?)
    }
}

/// Between a game's `f32` lengths and metres.
trait Scale: Copy {
    fn metres(self, length: f32) -> f32;
    fn length(self, metres: f32) -> f32;

    fn to_si(self, vector: impl Into<Vec2>) -> Vec2 {
        let Vec2 { x, y } = vector.into();
        Vec2::new(self.metres(x), self.metres(y))
    }

    fn to_game(self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(self.length(x), self.length(y))
    }
}

impl Scale for Units {
    #[inline]
    fn metres(self, length: f32) -> f32 {
        self.length_to_si(length.into())
    }

    #[inline]
    fn length(self, metres: f32) -> f32 {
        self.length_from_si(metres)
    }
}

impl Default for World {
    fn default() -> World {
        World::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("World");
        fields.field("engine", &self.engine()).field("ticks", &self.ticks());
        fields.field("bodies", &self.inner().body_count()).finish_non_exhaustive()
    }
}

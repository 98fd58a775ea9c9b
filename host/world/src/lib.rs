//! The world that the host owns. An engine is a disposable cache of it.
//!
//! An [`Edit`] changes the [`World`] at once, and is remembered until the next [`World::tick`] sends all edits to an
//! engine as one batch. The reply is checked before any of it is kept, so a failed tick leaves the last good state,
//! with its edits still pending. Loading, resetting, swapping and recovering are then one operation:
//! [`World::build`] on a fresh engine.
//!
//! `core` has the bodies, joints, edits, events and the step. `systems` (actions, emitters, fluids, characters) is built on
//! it, and `world` joins the two. [`quantity`] is the language in which users ask about a run.
//!
//! The Cargo feature `scenes` adds what only files ask for: actions, quantities, reading JSON, and serde's traits.
//!
//! Everything is in metres, kilograms, seconds and radians. This crate does no I/O, reads no clock, starts no
//! thread, and knows engines only as `dyn Engine`.

#![forbid(unsafe_code)]
#![cfg_attr(
    not(feature = "scenes"),
    allow(dead_code, reason = "parts of the core serve only actions and quantities")
)]

mod core;
mod frame;
mod in_place;
mod invalid;
mod min_max;
mod noise;
mod outline;
#[cfg(feature = "scenes")]
pub mod pair;
pub mod polygon;
#[cfg(feature = "scenes")]
pub mod quantity;
mod ragdoll;
mod sort;
mod stepper;
mod systems;
mod units;
mod world;

pub use crate::core::annotations::Fill;
pub use crate::core::blows::Blow;
pub use crate::core::body::{Body, BodySpec, Color, Motion, MotionChange, Serial, ShapeSpec};
pub use crate::core::bounds::Bounds;
pub use crate::core::character::{Character, Gait, Ground};
pub use crate::core::chunks::{ChunkCounts, ChunkSpec, Focus};
pub use crate::core::counters::{Counter, CounterChange, CounterName, Counters, MAX_COUNTERS};
pub use crate::core::data::{Data, MAX_DATA_NESTING};
pub use crate::core::describe::{Geared, Link};
pub use crate::core::directory::{MAX_NAME_LENGTH, News, Record};
pub use crate::core::edit::Edit;
pub use crate::core::energy::{Energy, energy};
pub use crate::core::explosion::Explosion;
pub use crate::core::flashes::{FLASH_TIME, Flash, FlashKind};
pub use crate::core::joint::{Anchors, Joint, JointSerial, JointSpec, ReservedJoint, SpringSpec};
pub use crate::core::joint_gap::joint_gap;
pub use crate::core::joint_supplement::{JointProperty, MAX_RATIO, has_supplement};
pub use crate::core::needs::{
    Need, body_features, gear_features, joint_features, shape_features, surface_features,
};
pub use crate::core::property::{Drag, Property};
pub use crate::core::query::{
    Accept, AtStart, Convex, Filter, Found, Hit, Impact, Near, Separation, TOUCHING,
};
pub use crate::core::retune::Switch;
pub use crate::core::serials::Aliases;
pub use crate::core::surface::SurfaceEffects;
pub use crate::core::touches::{EVENT_ROOM, Event, EventKind};
pub use crate::core::{Core, Settings};

pub use frame::{DrawList, Drawable, Frame};
pub use invalid::{Invalid, MAX_MAGNITUDE};
pub use min_max::MinMax;
pub use noise::Noise;
pub use outline::{Decomposer, MAX_CHAIN_POINTS, MAX_POLYGON_POINTS};
pub use ragdoll::{EARTH_GRAVITY, Ragdoll};
pub use sort::ShellSort;
pub use stepper::Stepper;
#[cfg(feature = "scenes")]
pub use systems::actions::{
    Action, ConditionPhase, Effect, Key, KeyPhase, MAX_ACTIONS, Party, Target, Thrust, Trigger,
};
pub use systems::fluid::{FluidSpec, MAX_FLUIDS};
pub use systems::pool::{
    EmitterId, EmitterSpec, LiveBody, LiveSpawn, MAX_EMITTERS, MAX_POOLED, MAX_RATE, Overrides, Parts,
    PoolCounts, Progress, Spawn, Spread,
};
pub use units::Units;
pub use world::World;

//! The world that the host owns. An engine is a disposable cache of it.
//!
//! Edits change the [`World`] at once and are remembered until the next [`World::tick`] sends them to an engine
//! as one batch. The reply is checked before any of it is kept, so a failed tick leaves the last good state,
//! with its edits still pending. Loading, resetting, swapping and recovering are then one operation:
//! [`World::build`] on a fresh engine.
//!
//! Everything is in metres, kilograms, seconds and radians. This crate does no I/O, reads no clock, starts no
//! thread, and knows engines only as `dyn Engine`.

#![forbid(unsafe_code)]

mod actions;
mod behaviours;
mod body;
mod bounds;
mod changes;
mod chunks;
mod describe;
mod edit;
mod fluid;
mod frame;
mod grab;
mod invalid;
mod joint;
mod keep;
mod mass;
mod membership;
mod needs;
mod pool;
mod reply;
mod serials;
mod slots;
mod stepper;
mod tick;
mod touches;
mod tune;
mod world;

pub use actions::{Action, Effect, Key, KeyPhase, MAX_ACTIONS, Party, Target, Thrust, Trigger};
pub use body::{Body, BodySpec, Color, Motion, Serial, ShapeSpec};
pub use bounds::Bounds;
pub use chunks::{ChunkCounts, ChunkSpec, Focus};
pub use describe::Link;
pub use fluid::{Drag, FluidSpec, MAX_FLUIDS};
pub use frame::{Cast, Figure, Frame};
pub use invalid::{Invalid, MAX_MAGNITUDE};
pub use joint::{Anchors, Joint, JointSerial, JointSpec, SpringSpec};
pub use needs::{Need, joint_features, shape_features};
pub use pool::{
    EmitterId, EmitterSpec, LiveBody, LiveSpawn, MAX_EMITTERS, MAX_POOLED, MAX_RATE, MotionChange, Overrides,
    Parts, PoolCounts, Progress, Spawn, Spread,
};
pub use stepper::Stepper;
pub use touches::{Event, EventKind};
pub use tune::Property;
pub use world::{Settings, World};

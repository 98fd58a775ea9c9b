//! What Engine Bay and a physics engine agree on.
//!
//! The host owns the world, and an engine is a disposable copy of it. Each tick the host sends a [`Batch`] of
//! changes, asks for a step, and reads an [`Output`]. A Rust engine implements [`Engine`] and [`Plugin`], and
//! calls [`export_plugin!`]; it needs no `unsafe`. A C engine includes `include/enginebay.h`, which is
//! generated from [`abi`].
//!
//! All that is public here is permanent. A type that is not `non_exhaustive` mirrors one of the ABI's frozen
//! structs, and never gains a field or a variant; a method that a trait gains has a default.
//!
//! The default feature `plugin` has the export macro and the layout check. Without it, the crate also builds for
//! WebAssembly. The features `glam` and `mint` convert [`Vec2`] to and from those crates' vectors.
//!
//! This crate knows no scene, no window and no particular engine.

pub mod abi;
mod batch;
mod convert;
#[doc(hidden)]
pub mod copy_on_write;
mod description;
mod engine;
#[cfg(feature = "plugin")]
#[doc(hidden)]
pub mod export;
mod failure;
mod feature;
#[cfg(feature = "text-files")]
pub mod files;
mod geometry;
mod math;
mod snapshot;
mod stopwatch;
mod supplement;

pub use abi::body::*;
pub use abi::extension::{Area, Grab, MAX_CELLS};
pub use abi::joint::*;
pub use abi::shape::*;
pub use abi::step::{ContactPoint, JointReaction, StepRequest, Touch, WorldSettings};
pub use abi::supplement::{JointSupplement, ONE_WAY_COSINE, SurfaceSupplement};
pub use abi::value::{Flag, Vec2};
pub use batch::{Batch, BatchBuffer, Output};
pub use description::{Claim, Concept, Config, Description, Setting, SettingRange, Support};
pub use engine::{Engine, Plugin, Statistic, StatisticUnit};
pub use failure::{Failure, Reason, Result};
pub use feature::Feature;
pub use geometry::Geometry;
pub use math::{Rotation, wrap_angle};
pub use snapshot::Snapshot;
pub use stopwatch::Stopwatch;
pub use supplement::Supplement;

//! Drives simulations, and records and measures them.
//!
//! The [`Driver`] takes one [`Document`] through any number of engines in lockstep, and feeds all of them from one
//! tape of [`Input`]s. [`live`] plays a driver in real time, for a window. [`compare`] and [`bench`](mod@bench)
//! measure what one does, [`ask`] answers questions about a scene, and [`check`] is the conformance suite.
//!
//! This crate names no engine, has no window and prints nothing.

#![forbid(unsafe_code)]

pub mod ask;
pub mod bench;
pub mod check;
mod clock;
pub mod compare;
mod document;
mod driver;
pub mod effort;
pub mod live;
pub mod measure;
mod roster;
mod variation;

use enginebay_physics::recording;

pub use clock::Clock;
pub use document::Document;
pub use driver::{Driver, EventCounts, Plan, Run, RunId, Verdict};
pub use recording::{EngineChoice, EngineRecord, Input, Recording};
pub use variation::{BorrowedInputs, PathValue};

//! Runs worlds on engines.
//!
//! A [`Catalogue`] turns an [`EngineSpec`] into a [`Recipe`], from which engines are made. A [`Session`] is a
//! world on one of them, with live swap and fallback. [`live`] runs up to four in lockstep and in real
//! time, for a window, and keeps a [`Recording`] of each, which a [`Replay`] runs again.
//!
//! This is the only crate that names the built-in engine, and past the catalogue it too sees only `dyn Engine`.
//! It has no window and prints nothing.

#![forbid(unsafe_code)]

pub mod bench;
mod catalogue;
pub mod check;
pub mod compare;
mod document;
mod fit;
mod lanes;
pub mod live;
mod lockstep;
pub mod measure;
mod partial;
mod recipe;
mod recording;
mod session;
mod solo;
mod source;
mod spec;
mod tuning;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use catalogue::{Catalogue, Listing};
pub use document::Document;
pub use lockstep::{Lockstep, Runner};
pub use recipe::Recipe;
pub use recording::{Recording, Replay, Verdict};
pub use session::{Fallback, Incident, Session};
pub use spec::EngineSpec;
pub use tuning::{Assignment, BadSetting, Tuning, accepted_values};

/// What this crate keeps behind locks stays usable if a thread panics while holding one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

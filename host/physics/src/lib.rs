//! One world on one engine.
//!
//! A [`Catalogue`] turns an [`EngineSpec`] into a [`Factory`], from which engines are made. A [`Simulation`] is a
//! world on one of them. It can be moved onto another at any tick, and falls back when one fails.
//!
//! This is the only crate of the host that names the built-in engine, and past the catalogue it too sees only
//! `dyn Engine`. It knows no recordings, keeps no time and prints nothing.

#![forbid(unsafe_code)]

mod catalogue;
mod factory;
mod fit;
mod incident;
mod options;
mod partial;
mod simulation;
mod source;
mod spec;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use catalogue::{Catalogue, run_worker_if_asked};
pub use factory::{Factory, Instance};
pub use incident::Incident;
pub use options::{Assignment, BadSetting, EngineOptions, accepted_values};
pub use simulation::{Fallback, Simulation};
pub use spec::{EngineSpec, Identity, Listing};

/// Locks a mutex whose contents stay usable if a thread panics while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

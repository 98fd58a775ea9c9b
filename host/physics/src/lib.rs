//! 2D physics for games: one [`World`], on a built-in engine or on any Engine Bay plugin.
//!
//! ```
#![doc = include_str!("../examples/hello.rs")]
//! ```
//!
//! | To | See |
//! |---|---|
//! | Make things | [`Body`], [`Shape`], [`Joint`], [`Character`], [`Ragdoll`], [`Fluid`], [`Emitter`] |
//! | Run a frame | [`World::advance`], then [`World::events`] and [`World::poses`] |
//! | Read and change a body | [`World::body`], [`World::set_velocity`], [`World::apply_impulse`] |
//! | Ask what is where | [`World::cast_ray`], [`World::overlap_point`], [`World::touching`] |
//! | Work in pixels | [`World::in_pixels`] |
//! | See what is simulated | [`World::debug_lines`] |
//! | Roll back | [`World::snapshot`], [`World::restore`] |
//! | Change the engine | [`World::set_engine`] |
//!
//! Wherever a call takes a vector, it takes a [`Vec2`], an `[f32; 2]` or an `(f32, f32)`. Angles are in radians.
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `scenes` | `World::load` and its kin for scene files, `World::to_scene`, and recordings |
//! | `import` | All that, and loading Tiled maps and R.U.B.E exports |
//! | `plugins` | Engines in shared libraries, for [`World::set_engine`] |
//! | `glam`, `mint` | Their vectors, wherever a call takes one, and `From` both ways |

// `game` is all that games see. It stands on the hidden items, which the program uses too and which may change: a
// `Catalogue` turns an `EngineSpec` into a `Factory`, from which engines are made, and a `Simulation` is a world on one of
// them. This is the only crate of the host that names the built-in engine. It reads no clock and prints nothing.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
mod catalogue;
#[doc(hidden)]
mod factory;
mod fit;
mod game;
#[doc(hidden)]
mod incident;
#[doc(hidden)]
mod layer;
#[cfg(not(feature = "plugins"))]
#[path = "no_loader.rs"]
#[doc(hidden)]
mod loader;
#[doc(hidden)]
mod options;
mod partial;
#[cfg_attr(not(feature = "scenes"), path = "recording/absent.rs")]
#[doc(hidden)]
pub mod recording;
#[doc(hidden)]
mod simulation;
mod source;
#[doc(hidden)]
mod spec;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "plugins")]
use enginebay_loader as loader;

#[doc(inline)]
pub use enginebay_api::Vec2;
pub use game::*;
pub use simulation::Restored;

#[cfg(feature = "plugins")]
#[doc(hidden)]
pub use catalogue::run_worker_if_asked;
#[doc(hidden)]
pub use {
    catalogue::Catalogue,
    factory::{Factory, Instance},
    incident::Incident,
    layer::{Layer, Layered},
    options::{Assignment, BadSetting, EngineOptions, MOST_THREADS, accepted_values},
    simulation::{Fallback, Moment, Simulation},
    spec::{EngineSpec, Identity, Listing},
};

/// Locks a mutex whose contents stay usable if a thread panics while holding it.
#[doc(hidden)]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

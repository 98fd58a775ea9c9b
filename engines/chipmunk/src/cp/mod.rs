//! Chipmunk's objects as Rust values.
//!
//! Chipmunk trusts its pointers, and a build with assertions, such as Debian's, aborts on any misuse. Every
//! `unsafe` block here rests on these rules, which the rest of the crate keeps:
//!
//! - A [`Body`] or a [`Constraint`] owns its object, and is in the space from its creation on.
//! - It is dropped only by its own `remove`, or after the space.
//! - A body is removed only when it has no constraints.

mod body;
mod constraint;
mod custom;
mod ffi;
mod library;
mod listener;
mod space;

pub use body::Body;
pub use constraint::{Constraint, Part};
pub use custom::Custom;
pub use ffi::Vect;
pub use library::{Library, library};
pub use space::Space;

//! The parts of the ABI that several libraries lack, written once for their adapters.
//!
//! This crate is not an engine. It knows no host crate and no library: an adapter gives it bodies and contacts
//! in the ABI's terms, and passes the answers on.

#![forbid(unsafe_code)]

mod caps;
mod coupled;
mod coupling;
mod drive;
mod ghost;
mod motors;
mod one_way;
mod rigid;
mod rolling;
mod slices;
mod surfaces;
mod winding;

pub use caps::capped_from;
pub use coupled::{Coupled, Library, claim_couplings};
pub use coupling::{Coupling, Row, Term};
pub use drive::Drive;
pub use ghost::is_ghost;
pub use motors::RunningMotors;
pub use one_way::{Meeting, OneWay, Party};
pub use rigid::{Rigid, damping, implicit_damping};
pub use rolling::{Brakes, ROLLING_NOTE, Roller, RollingContact};
pub use surfaces::{Surfaces, is_one_way};
pub use winding::Windings;

/// How the bullets of Box2D and Rapier differ from those of an engine that sweeps every pair.
pub const BULLETS_NOTE: &str =
    "a bullet is not swept against other bullets, so two can pass through each other";

/// The slot of an id's index, in a table that grows to hold it.
pub fn slot<T: Default>(table: &mut Vec<T>, index: u32) -> &mut T {
    let index = index as usize;
    if index >= table.len() {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

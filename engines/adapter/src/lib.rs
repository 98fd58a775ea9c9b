//! The parts of the ABI that several libraries lack, written once for their adapters.
//!
//! This crate is not an engine. It knows no host crate and no library: an adapter gives it bodies and contacts
//! in the ABI's terms, and passes the answers on.

#![forbid(unsafe_code)]

mod coupled;
mod coupling;
mod drive;
mod ghost;
mod one_way;
mod rigid;
mod rolling;
mod slices;
mod surfaces;

pub use coupled::{Coupled, Library, claim_couplings};
pub use coupling::{Coupling, Row, Term};
pub use drive::Drive;
pub use ghost::is_ghost;
pub use one_way::{Meeting, OneWay, Party};
pub use rigid::Rigid;
pub use rolling::{Brakes, ROLLING_NOTE, Roller, RollingContact};
pub use surfaces::{Surfaces, is_one_way};

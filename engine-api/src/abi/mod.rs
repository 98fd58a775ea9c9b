//! The C-callable interface, version 1: plain data and one table of functions.
//!
//! Every struct here is frozen. The interface grows only by named extension tables (see [`extension`]) and
//! by new feature names, which an older host ignores. Structs hold integer tags, never Rust enums or bools,
//! so any bit pattern is a valid value and a faulty plugin cannot cause undefined behaviour by its data alone.

pub mod body;
pub mod extension;
pub mod joint;
pub mod shape;
pub mod step;
pub mod supplement;
pub mod table;
pub mod value;

pub use extension::*;
pub use step::{RawBatch, RawOutput};
pub use supplement::{RawSupplement, SupplementTable};
pub use table::*;
pub use value::{Slice, Status};

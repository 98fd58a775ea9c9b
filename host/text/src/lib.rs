//! The parts of messages: text made safe to print, suggestions for a mistyped word, and large numbers.
//!
//! This crate knows no scene, no engine and no terminal.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod printable;
mod wording;

pub use printable::{
    drives_terminals, printable, printable_lines, printable_output, printable_output_line, shown,
};
pub use wording::{advice, grouped, nearest, shortened};

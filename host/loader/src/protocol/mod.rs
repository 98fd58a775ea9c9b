//! What host and worker say to each other. Both are the same program on the same machine, so the ABI's plain
//! structs cross as they lie in memory.
//!
//! The host sends a request and the worker sends one reply; nothing is ever sent unasked. The worker shares
//! its memory with the plugin, so the host trusts no byte of a reply.

mod frame;
#[cfg(test)]
mod fuzz;
pub mod reply;
mod request;
mod wire;

pub use frame::{FrameError, FrameReader, MAX_PAYLOAD};
pub use request::{Changes, Options, Request};
pub use wire::{MAX_ITEMS, MAX_TEXT, Malformed, Reader, Writer};

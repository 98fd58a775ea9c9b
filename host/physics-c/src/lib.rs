//! The `World` of `enginebay-physics`, for C. `include/enginebay_physics.h` is generated from this crate, so its docs
//! are written for C's users.
//!
//! Each function converts its arguments and calls the Rust API, which checks the values. This crate checks only what
//! Rust's types rule out: null pointers, tags and UTF-8. What it must trust its callers for is in `pointer`.

// The header has the modules in this order, which the comments keep rustfmt from changing.

// What every call uses.
mod call;
mod pointer;
mod status;
mod value;

// A world, and what is in it.
mod world;

// Bodies.
mod shape;

mod body;
mod body_edits;
mod body_state;
mod character;
mod pushes;

// Other things.
mod emitter;
mod fluid;
mod joint;
mod joint_edits;
mod ragdoll;

// What a game reads.
mod drawing;
mod event;
mod query;

// Whole worlds.
mod engine;
mod level;
mod snapshot;

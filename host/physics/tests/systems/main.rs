//! Fluids, pools and actions, on the built-in engine.

mod actions;
mod allocations;
mod explosions;
mod fluids;
mod pools;
mod quantities;
mod rig;

//! What the conformance suite's fixed cases cannot show: properties of seeded random scenes, and the engine's
//! own promises.

mod batches;
mod blows;
mod bounces;
mod islands;
mod knock_ons;
mod launchers;
mod linkages;
mod passive;
mod properties;
mod regressions;
mod rocking;
mod rubble;
mod sandbox;
mod surfaces;

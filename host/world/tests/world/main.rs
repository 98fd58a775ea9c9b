//! The world against a fake engine that records what it is sent and answers as it is told.

mod batches;
mod brute_force;
mod chunks;
mod events;
mod fake;
mod gears;
mod pools;
mod queries;
mod random_queries;
mod replies;

//! How much a scene may ask for. Each limit lies well above real use, and below what exhausts a small machine.
//!
//! A later release may raise a limit, but never lower one.

use enginebay_world::MAX_POOLED;

use crate::json::Limits;

/// Bytes: room for a million bodies written out one by one.
pub const FILE_BYTES: usize = 256 << 20;
/// That a scene includes, directly or not. Together with it they are held to [`FILE_BYTES`].
pub const INCLUDED_FILES: usize = 1000;
/// Files that include each other in a line.
pub const INCLUDE_DEPTH: usize = 32;
/// Written and generated together.
pub const BODIES: usize = 2_000_000;
/// Convex pieces and segments, over all bodies.
pub const SHAPES: usize = 4_000_000;
pub const JOINTS: usize = 2_000_000;
/// In one chain.
pub const CHAIN_POINTS: usize = enginebay_world::MAX_CHAIN_POINTS;
/// In one polygon, where the search for a crossing is quadratic at worst.
pub const POLYGON_POINTS: usize = enginebay_world::MAX_POLYGON_POINTS;
/// In all polygons together, as they are written.
pub const ALL_POLYGON_POINTS: usize = 10_000_000;
/// In one body's `shapes`.
pub const BODY_SHAPES: usize = 100_000;
/// Keys in one entry's `parts` or `joints`, and entries in all emitters' `overrides`.
pub const OVERRIDES: usize = 100_000;
/// Entries with a `scatter`, each of which looks at every body before it.
pub const SCATTERS: usize = 200;
/// Entries in all actions' `do`.
pub const LISTED_EFFECTS: usize = 100_000;
/// Over all actions, once for each body or joint that is acted on.
pub const EFFECTS: usize = 1_000_000;
/// Lines in `expect`. Each may look at every body in every tick.
pub const EXPECTATIONS: usize = 1_000;
/// Characters. A generator copies a name for every body.
pub const NAME_LENGTH: usize = enginebay_world::MAX_NAME_LENGTH;
/// Ticks: three months at 120 Hz.
pub const STEPS: u64 = 1_000_000_000;
/// Any more are only counted, since finding each one's line means reading the file again.
pub const WARNINGS: usize = 10;

/// What is checked before a scene's text is parsed. The format itself goes 9 brackets deep, and `data` up to 64 more.
pub const TEXT: Limits = Limits {
    nesting: 80,
    totals: &[
        (&["bodies"], BODIES, "bodies"),
        (&["joints"], JOINTS, "joints"),
        (&["shapes", "chain"], SHAPES, "shapes and points of chains"),
        (&["polygon"], ALL_POLYGON_POINTS, "points of polygons"),
        (&["pins"], BODIES, "pins"),
        (&["parts"], BODIES, "changed parts"),
        (&["live"], MAX_POOLED as usize, "live spawns"),
        (&["broken"], JOINTS, "broken joints"),
        (&["overrides"], OVERRIDES, "overrides"),
        (&["do"], LISTED_EFFECTS, "entries of `do`"),
        (&["body", "joint", "remove", "release"], EFFECTS, "effects"),
    ],
};

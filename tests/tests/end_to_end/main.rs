//! Engine Bay as its users meet it: through the program, with real plugins and real files.

mod bench;
mod blows;
#[cfg(unix)]
mod box2d2;
#[cfg(target_os = "linux")]
mod c_library;
mod cases;
mod characters;
mod check;
mod commands;
mod compare;
mod editing;
mod effort;
mod events;
mod failures;
mod frozen_abi;
mod gallery;
mod headless;
mod importing;
mod including;
mod interface;
#[cfg(target_os = "linux")]
mod leftovers;
mod live;
#[cfg(unix)]
mod matter;
#[cfg(unix)]
mod new_plugin;
mod questions;
mod ragdolls;
mod recordings;
mod render;
mod rewind;
mod rollback;
mod rules;
mod saving;
mod side_by_side;
mod swaps;
mod sweep;
mod systems;
mod tunings;
#[cfg(target_os = "linux")]
mod window;

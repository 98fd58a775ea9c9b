//! Engine Bay as its users meet it: through the program, with real plugins and real files.

mod check;
mod commands;
mod failures;
mod gallery;
#[cfg(target_os = "linux")]
mod leftovers;
mod live;
#[cfg(unix)]
mod matter;
#[cfg(unix)]
mod new_plugin;
mod ragdolls;
mod swaps;
mod systems;
#[cfg(target_os = "linux")]
mod window;

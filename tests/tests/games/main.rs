//! The library beside the program: what a game loads, saves and records means the same in both.

mod loading;
mod player;
mod recording;
mod saving;

use enginebay_physics::World;

/// As the program prints it.
fn hash(world: &World) -> String {
    format!("{:016x}", world.hash())
}

fn take_steps(world: &mut World, steps: u64) {
    (0..steps).for_each(|_| world.step().unwrap());
}

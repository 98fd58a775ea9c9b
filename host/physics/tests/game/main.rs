//! The API for games, used as a game uses it.

mod allocations;
mod bodies;
mod events;
mod frames;
mod fuzz;
mod joints;
mod mistakes;
mod plugins;
mod scenes;

use enginebay_physics::*;

type Outcome = Result<(), Error>;

/// With a floor whose top is at y = 0.
fn with_floor() -> (World, BodyId) {
    let mut world = World::new();
    let floor = world.add_body(Body::fixed(Shape::rectangle(200.0, 2.0)).at([0.0, -1.0]).name("floor"));
    (world, floor.unwrap())
}

fn weightless() -> World {
    let mut world = World::new();
    world.set_gravity([0.0, 0.0]).unwrap();
    world
}

fn ball(x: f32, y: f32) -> Body {
    Body::dynamic(Shape::circle(0.5)).at([x, y])
}

/// Returns the events of all those ticks.
fn run(world: &mut World, seconds: f32) -> Vec<Event> {
    let ticks = 0..(seconds * world.hz()).round() as u32;
    ticks.flat_map(|_| world.step().map(|()| world.events()).unwrap()).collect()
}

#[track_caller]
fn near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

//! The scene reader, from texts and files to worlds and messages.

mod assemblies;
mod bundled;
mod data;
mod files;
mod frozen;
mod fuzz;
mod generators;
mod including;
mod limits;
mod meaning;
mod mechanisms;
mod mistakes;
mod outlines;
mod ragdoll;
mod rules;
mod scatter;
mod spawns;
mod systems;

use enginebay_api::{Config, Plugin, Vec2};
use enginebay_builtin::Builtin;
use enginebay_scene::{Scene, SceneError};
use enginebay_world::{Body, Joint, World};

#[track_caller]
fn scene(text: &str) -> Scene {
    Scene::parse(text, "test.json").unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refusal(text: &str) -> SceneError {
    Scene::parse(text, "test.json").map(|_| text).unwrap_err().downcast().unwrap()
}

/// Runs a world on a new engine.
fn after(mut world: World, ticks: u32) -> World {
    let mut engine = Builtin::create(&Config::new(&Builtin::describe().unwrap())).unwrap();
    world.build(&mut engine).unwrap();
    (0..ticks).for_each(|_| world.tick(&mut engine).map(drop).unwrap());
    world
}

/// A scene of one entry, with these fields.
fn one(fields: &str) -> String {
    format!(r#"{{ "bodies": [ {{ {fields} }} ] }}"#)
}

#[track_caller]
fn body(fields: &str) -> Body {
    scene(&one(fields)).world.bodies().next().unwrap().clone()
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() <= 1e-4 * expected.abs().max(1.0), "{actual} is not {expected}");
}

#[track_caller]
fn assert_at(actual: Vec2, [x, y]: [f32; 2]) {
    assert!((actual - Vec2::new(x, y)).length() <= 1e-4, "{actual:?} is not [{x}, {y}]");
}

#[track_caller]
fn named<'w>(world: &'w World, name: &str) -> &'w Body {
    world.bodies().find(|body| body.name() == Some(name)).unwrap_or_else(|| panic!("no body is {name}"))
}

#[track_caller]
fn joint<'w>(world: &'w World, name: &str) -> &'w Joint {
    world.joints().find(|joint| joint.name() == Some(name)).unwrap_or_else(|| panic!("no joint is {name}"))
}

#[track_caller]
fn position(world: &World, name: &str) -> Vec2 {
    named(world, name).motion().position
}

/// The same entry in a scene of 50 pixels a metre with y down.
fn one_in_pixels(fields: &str) -> String {
    one(fields).replacen('{', r#"{ "units": { "pixels_per_metre": 50, "y": "down" },"#, 1)
}

/// Asserts that a scene of one line is refused at a field, and that the place given is that of `at` in it.
#[track_caller]
fn assert_refused(text: &str, field: &str, at: &str, words: &str) {
    let error = refusal(text);
    assert!(error.field == field && error.problem.contains(words), "{error}");
    assert!(text[error.position.unwrap().1 - 1..].starts_with(at), "{error}");
}

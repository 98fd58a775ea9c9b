//! The scene reader, from texts and files to worlds and messages.

mod bundled;
mod files;
mod generators;
mod meaning;
mod mistakes;
mod outlines;

use enginebay_scene::{Scene, SceneError};
use enginebay_world::Body;

#[track_caller]
fn scene(text: &str) -> Scene {
    Scene::parse(text, "test.json").unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refusal(text: &str) -> SceneError {
    Scene::parse(text, "test.json").map(|_| text).unwrap_err().downcast().unwrap()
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

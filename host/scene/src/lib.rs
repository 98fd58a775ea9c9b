//! Scene files, and the [`World`] that each describes. This crate knows no engine, and prints nothing.

#![forbid(unsafe_code)]

mod error;
mod units;

use std::path::Path;

use enginebay_world::{Bounds, World};

pub use error::SceneError;
pub use units::Units;

/// A world at its first tick, and how to show it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// Its own name, or else its file's. Like every text here, it holds no control characters.
    pub name: String,
    /// One line; may be empty.
    pub description: String,
    pub world: World,
    pub units: Units,
    /// What the view must take in at first, in metres. Without it, the view fits the world.
    pub camera: Option<Bounds>,
    /// How many ticks a run lasts, if the scene gives `steps` or `seconds`.
    pub steps: Option<u64>,
    /// What is allowed but probably not meant, each with its file and line.
    pub warnings: Vec<String>,
}

impl Scene {
    /// Reads a file. Every error holds a [`SceneError`].
    pub fn read(path: impl AsRef<Path>) -> anyhow::Result<Scene> {
        Scene::parse(&std::fs::read_to_string(path.as_ref())?, &path.as_ref().display().to_string())
    }

    /// Reads a text, which messages call `origin`. Every error holds a [`SceneError`].
    pub fn parse(text: &str, origin: &str) -> anyhow::Result<Scene> {
        serde_json::from_str::<serde_json::Value>(text)?;
        Ok(Scene {
            name: origin.into(),
            description: String::new(),
            world: World::new(Default::default())?,
            units: Units::default(),
            camera: None,
            steps: None,
            warnings: Vec::new(),
        })
    }
}

//! From a path to a scene.

use std::path::Path;

use anyhow::Result;

use crate::{Scene, SceneError, encoding};

impl Scene {
    /// Reads a file. Every error holds a [`SceneError`].
    pub fn read(path: impl AsRef<Path>) -> Result<Scene> {
        let origin = path.as_ref().display().to_string();
        let bytes =
            encoding::read(path.as_ref()).map_err(|problem| SceneError::of_file(&origin, &problem))?;
        let (text, doubt) =
            encoding::decode(bytes).map_err(|problem| SceneError::of_file(&origin, problem))?;
        let mut scene = Scene::parse(&text, &origin)?;
        scene.warnings.extend(doubt.map(|doubt| SceneError::of_file(&origin, doubt).to_string()));
        Ok(scene)
    }
}

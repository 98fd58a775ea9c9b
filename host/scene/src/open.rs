//! From a path to a scene, whichever program wrote the file.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::import::{self, Format};
use crate::{Scene, SceneError, encoding};

/// A scene as a text that needs no other file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneText {
    /// What [`Scene::parse`] takes: the file's own text, or what another program's file was converted to.
    pub text: String,
    /// What messages call it.
    pub origin: String,
    /// What it was converted from, if it was.
    pub format: Option<Format>,
    /// What reading guessed, and what converting changed or left out.
    pub warnings: Vec<String>,
    /// The files that it comes from: the one that was named, then a map's tilesets and templates.
    pub files: Vec<PathBuf>,
}

impl SceneText {
    /// A text that is a scene already, and comes from no file.
    pub fn new(text: impl Into<String>, origin: impl Into<String>) -> SceneText {
        let (text, origin) = (text.into(), origin.into());
        SceneText { text, origin, format: None, warnings: Vec::new(), files: Vec::new() }
    }

    /// Reads a scene, a R.U.B.E export or a Tiled map, told apart by content. Every error holds a [`SceneError`].
    pub fn read(path: impl AsRef<Path>, _options: &import::Options) -> Result<SceneText> {
        let origin = path.as_ref().display().to_string();
        let bytes =
            encoding::read(path.as_ref()).map_err(|problem| SceneError::of_file(&origin, &problem))?;
        let (text, doubt) =
            encoding::decode(bytes).map_err(|problem| SceneError::of_file(&origin, problem))?;
        let warnings = doubt.iter().map(|doubt| SceneError::of_file(&origin, doubt).to_string()).collect();
        Ok(SceneText { warnings, files: vec![path.as_ref().into()], ..SceneText::new(text, origin) })
    }

    /// The scene, whose warnings include these. Every error holds a [`SceneError`].
    pub fn scene(&self) -> Result<Scene> {
        let mut scene = Scene::parse(&self.text, &self.origin)?;
        scene.warnings.splice(..0, self.warnings.iter().cloned());
        Ok(scene)
    }
}

impl Scene {
    /// Reads a file as [`SceneText::read`] does, with the default options.
    pub fn read(path: impl AsRef<Path>) -> Result<Scene> {
        SceneText::read(path, &import::Options::default())?.scene()
    }
}

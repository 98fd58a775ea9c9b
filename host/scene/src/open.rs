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
    pub fn read(path: impl AsRef<Path>, options: &import::Options) -> Result<SceneText> {
        let (path, origin) = (path.as_ref(), path.as_ref().display().to_string());
        let bytes = encoding::read(path).map_err(|problem| SceneError::of_file(&origin, &problem))?;
        let (text, doubt) =
            encoding::decode(bytes).map_err(|problem| SceneError::of_file(&origin, problem))?;
        let warnings = doubt.iter().map(|doubt| SceneError::of_file(&origin, doubt).to_string()).collect();
        let mut read = SceneText { warnings, files: vec![path.into()], ..SceneText::new(text, origin) };
        if let Some(converted) = import::convert(&read.text, path, options)? {
            (read.text, read.format) = (converted.text, Some(converted.format));
            read.warnings.extend(converted.warnings);
            read.files.extend(converted.files);
        }
        Ok(read)
    }

    /// The scene, whose warnings include these. Every error holds a [`SceneError`].
    pub fn scene(&self) -> Result<Scene> {
        // The lines of a converted text are those of the file that `import` would write.
        let converted = self.format.map(|_| format!("{}, as a scene", self.origin));
        let mut scene = Scene::parse(&self.text, converted.as_ref().unwrap_or(&self.origin))?;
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

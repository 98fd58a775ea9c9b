//! From a path to a scene, whichever program wrote the file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use enginebay_api::files::{self, ReadError};

use crate::import::{self, Converted};
use crate::{Format, Scene, SceneError, detect, limits};

/// The text of a file of any kind, up to the size that a scene may have.
pub fn read_text(path: &Path) -> Result<String, SceneError> {
    files::read_text(path, limits::FILE_BYTES as u64).map_err(|error| SceneError {
        position: if let ReadError::NotText(line, column) = error { Some((line, column)) } else { None },
        ..SceneError::of_file(&path.to_string_lossy(), &error.to_string())
    })
}

/// A scene as a text that needs no other file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneText {
    /// What [`Scene::parse`] takes: the file's own text, or what another program's file was converted to.
    pub text: String,
    /// What messages call it.
    pub origin: String,
    /// The format of the file, if that was another program's.
    pub converted_from: Option<Format>,
    /// What converting guessed, changed or left out.
    pub warnings: Vec<String>,
    /// The files that it comes from: the one that was named, then a map's tilesets and templates.
    pub files: Vec<PathBuf>,
}

impl SceneText {
    /// A text that is a scene already, and comes from no file.
    pub fn new(text: impl Into<String>, origin: impl Into<String>) -> SceneText {
        let (text, origin) = (text.into(), origin.into());
        SceneText { text, origin, converted_from: None, warnings: Vec::new(), files: Vec::new() }
    }

    /// Reads a file, and converts it if it is a R.U.B.E export or a Tiled map. Every error holds a [`SceneError`].
    pub fn read(path: impl AsRef<Path>, options: &import::Options) -> Result<SceneText> {
        let (path, origin) = (path.as_ref(), path.as_ref().display().to_string());
        let mut read = SceneText::new(read_text(path)?, origin);
        let format = detect(&read.text);
        if matches!(format, Format::Rube | Format::Tiled) {
            let Converted { text, warnings, files } = import::convert(format, &read.text, path, options)?;
            read = SceneText { text, warnings, files, converted_from: Some(format), ..read };
        }
        read.files.insert(0, path.into());
        Ok(read)
    }

    /// The text that is edited and saved.
    pub fn written(&self) -> &str {
        &self.text
    }

    /// The same scene with another [written](Self::written) text. Every error holds a [`SceneError`].
    pub fn edited(&self, written: String) -> Result<SceneText> {
        let (origin, warnings, files) = (self.origin.clone(), self.warnings.clone(), self.files.clone());
        Ok(SceneText { text: written, origin, warnings, files, converted_from: self.converted_from })
    }

    /// The scene, whose warnings include these. Every error holds a [`SceneError`].
    pub fn scene(&self) -> Result<Scene> {
        // The lines of a converted text are those of the file that `import` would write.
        let converted = self.converted_from.map(|_| format!("{}, as a scene", self.origin));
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

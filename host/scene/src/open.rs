//! From a path to a scene, whichever program wrote the file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use enginebay_api::files::{self, ReadError};

use crate::import::{self, Converted};
use crate::include::{self, Gathered, Included};
use crate::store::Store;
use crate::{Format, Scene, SceneError, build, detect, format, limits};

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
    /// The file's own text, or what another program's file was converted to.
    pub text: String,
    /// All that its `include` leads to, in the order in which they join it.
    pub included: Vec<Included>,
    /// What messages call it.
    pub origin: String,
    /// The format of the file, if that was another program's.
    pub converted_from: Option<Format>,
    /// What converting guessed, changed or left out.
    pub warnings: Vec<String>,
    /// The files that it comes from: the one that was named, then included files, tilesets and templates.
    pub files: Vec<PathBuf>,
    /// For maps that it comes to include.
    options: import::Options,
}

impl SceneText {
    /// A text that is a scene already, and comes from no file.
    pub fn new(text: impl Into<String>, origin: impl Into<String>) -> SceneText {
        let (text, origin) = (text.into(), origin.into());
        let (included, warnings, files, options) = Default::default();
        SceneText { text, included, origin, converted_from: None, warnings, files, options }
    }

    /// Reads a file and those that it includes, and converts R.U.B.E exports and Tiled maps. Every error holds a
    /// [`SceneError`].
    pub fn read(path: impl AsRef<Path>, options: &import::Options) -> Result<SceneText> {
        let mut read = SceneText::read_alone(path.as_ref(), options)?;
        if read.converted_from.is_none() && detect(&read.text) == Format::Scene {
            read.gather(path.as_ref())?;
        }
        Ok(read)
    }

    /// Like [`read`](Self::read), for files that are held in memory, each as its path and its text. The first is the one
    /// to read, and the rest are those that it may name. Nothing is read from the disk.
    pub fn from_texts(files: &[(&str, &str)], options: &import::Options) -> Result<SceneText> {
        let (first, _) = files.first().context("no file is given; the first must be the scene or the map")?;
        let options = import::Options { store: Store::of(files)?, ..options.clone() };
        SceneText::read(first.replace('\\', "/"), &options)
    }

    /// The files that [`read`](Self::read) comes to before it fails, if it does. One may be missing.
    pub fn files_sought(path: &Path, options: &import::Options) -> Vec<PathBuf> {
        let mut gathered = Gathered::new(options);
        let _ = read_text(path).and_then(|text| gathered.follow(&text, path));
        gathered.files
    }

    fn gather(&mut self, path: &Path) -> Result<(), SceneError> {
        let mut gathered = Gathered::new(&self.options);
        gathered.follow(&self.text, path)?;
        (self.included, self.warnings) = (gathered.included, gathered.warnings);
        self.files = [path.to_owned()].into_iter().chain(gathered.files).collect();
        Ok(())
    }

    pub(crate) fn read_alone(path: &Path, options: &import::Options) -> Result<SceneText, SceneError> {
        let origin = path.display().to_string();
        let mut read =
            SceneText { options: options.clone(), ..SceneText::new(options.store.read(path)?, origin) };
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

    /// The same scene with another [written](Self::written) text. If that includes other files than this one does,
    /// they are read. Every error holds a [`SceneError`].
    pub fn edited(&self, written: String) -> Result<SceneText> {
        let is_same = include::listed(&written) == include::listed(&self.text);
        let mut edited = SceneText {
            text: written,
            included: if is_same { self.included.clone() } else { Vec::new() },
            origin: self.origin.clone(),
            converted_from: self.converted_from,
            warnings: self.warnings.clone(),
            files: self.files.clone(),
            options: self.options.clone(),
        };
        if let (false, Some(path)) = (is_same, self.files.first()) {
            edited.gather(path)?;
        }
        Ok(edited)
    }

    /// Its own text as a file at `path` must have it, to include the same files.
    pub fn moved_to(&self, path: &Path) -> Result<String> {
        let Some(from) = self.files.first() else { return Ok(self.text.clone()) };
        Ok(include::moved(&self.text, from, path)?)
    }

    /// What messages call the text. The lines of a converted one are those of the file that `import` would write.
    pub(crate) fn origin_of_text(&self) -> String {
        self.converted_from.map_or(self.origin.clone(), |_| format!("{}, as a scene", self.origin))
    }

    /// The scene, whose warnings include these. Every error holds a [`SceneError`].
    pub fn scene(&self) -> Result<Scene> {
        let origin = self.origin_of_text();
        let included = self.included.iter().map(|file| format::read(&file.text, &file.origin));
        let own = format::read(&self.text, &origin)?;
        let mut scene = build::scene(&own, &included.collect::<Result<Vec<_>, _>>()?)?;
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

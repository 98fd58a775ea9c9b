//! Where the files of a scene are: on the disk, or among texts that a program holds.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use enginebay_api::files::ReadError;

use crate::{SceneError, limits, read_text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Store {
    #[default]
    Disk,
    /// By their [`normalized`] paths.
    Memory(Arc<BTreeMap<PathBuf, String>>),
}

impl Store {
    /// Each text comes after its path, in which either slash will do.
    pub fn of(texts: &[(&str, &str)]) -> Result<Store, SceneError> {
        let mut files = BTreeMap::new();
        for &(name, text) in texts {
            let refuse = |problem: &str| Err(SceneError::of_file(name, problem));
            if text.len() > limits::FILE_BYTES {
                return refuse(&ReadError::TooLarge(limits::FILE_BYTES as u64).to_string());
            }
            let text = text.strip_prefix('\u{feff}').unwrap_or(text);
            if files.insert(normalized(Path::new(&name.replace('\\', "/"))), text.into()).is_some() {
                return refuse("is given twice; give each file once");
            }
        }
        Ok(Store::Memory(Arc::new(files)))
    }

    pub fn read(&self, path: &Path) -> Result<String, SceneError> {
        let Store::Memory(files) = self else { return read_text(path) };
        let missing = || SceneError::of_file(&path.to_string_lossy(), self.absence());
        files.get(&normalized(path)).cloned().ok_or_else(missing)
    }

    /// In bytes. `None` for anything but a plain file, since reading a pipe or a device might never end.
    pub fn size(&self, path: &Path) -> Option<u64> {
        match self {
            Store::Disk => path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len()),
            Store::Memory(files) => files.get(&normalized(path)).map(|text| text.len() as u64),
        }
    }

    /// Whether there is a file or a folder.
    pub fn has(&self, path: &Path) -> bool {
        match self {
            Store::Disk => path.exists(),
            Store::Memory(_) => self.size(path).is_some() || !self.names_in(path).is_empty(),
        }
    }

    /// Those of the files and folders directly inside a folder.
    pub fn names_in(&self, folder: &Path) -> BTreeSet<OsString> {
        let Store::Memory(files) = self else {
            let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
            return entries.map(|entry| entry.file_name()).collect();
        };
        let folder = normalized(folder);
        let inside = files.range(folder.clone()..).map_while(|(path, _)| path.strip_prefix(&folder).ok());
        inside.filter_map(|rest| Some(rest.iter().next()?.to_owned())).collect()
    }

    /// One name for a file or a folder, whatever links and dots lead to it.
    pub fn real(&self, path: &Path) -> PathBuf {
        match self {
            Store::Disk => Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.into()),
            Store::Memory(_) => normalized(path),
        }
    }

    /// What to say after the name of a file that it lacks.
    pub fn absence(&self) -> &'static str {
        match self {
            Store::Disk => "is not there",
            Store::Memory(_) => "is not among the files that were given",
        }
    }
}

/// The same path without `.`, and without any `..` that follows a folder's name.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

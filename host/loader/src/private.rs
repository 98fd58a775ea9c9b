//! The private copy that a worker loads, so that nothing done to the original can reach the running code.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use enginebay_api::{Failure, Reason, Result};
use enginebay_text::shown;

use crate::fault::{ENTRY_IS_DATA, about};
use crate::format::{self, Contents};
use crate::{library, pin, sys};

/// A checked plugin and the checked libraries that it needs from beside it, in a folder that only this user
/// can write to. Dropping it removes the folder.
pub struct PrivateCopy {
    folder: sys::PrivateFolder,
    /// The plugin's copy.
    pub plugin: PathBuf,
    /// The copies of its dependencies, each after those that it needs.
    pub dependencies: Vec<PathBuf>,
    /// Whether the engine is part of the program, so that there is no such file.
    pub is_linked: bool,
}

impl PrivateCopy {
    /// Reads, checks and copies. Nothing is run.
    pub fn make(original: &Path, require_pins: bool) -> Result<PrivateCopy> {
        let (bytes, contents) = read_checked(original, require_pins)?;
        if contents.entry_is_data {
            return Err(about(original, Reason::NoEntryPoint, ENTRY_IS_DATA));
        }
        let folder = sys::private_folder().map_err(|error| cannot_copy(original, &error))?;
        let plugin = store(folder.path(), original, &bytes)?;
        let mut copy = PrivateCopy { folder, plugin, dependencies: Vec::new(), is_linked: false };

        let mut taken = HashSet::from_iter(original.file_name().map(OsString::from));
        copy.add_dependencies(original, &contents, require_pins, &mut taken)
            .map_err(|failure| about(original, failure.reason, &format!("needs {failure}")))?;
        Ok(copy)
    }

    /// An empty folder, for the worker of an engine that is part of the program.
    pub fn for_linked(name: &Path) -> Result<PrivateCopy> {
        let folder = sys::private_folder().map_err(|error| cannot_copy(name, &error))?;
        Ok(PrivateCopy {
            plugin: folder.path().join(name),
            folder,
            dependencies: Vec::new(),
            is_linked: true,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Whatever is not found near the library is left for the system's loader to find or to miss.
    fn add_dependencies(
        &mut self,
        library: &Path,
        contents: &Contents,
        require_pins: bool,
        taken: &mut HashSet<OsString>,
    ) -> Result {
        let places = places_near(library, contents);
        for name in contents.needed.iter().filter_map(|needed| Path::new(needed).file_name()) {
            let found = places.iter().map(|place| place.join(name)).find(|path| path.is_file());
            if let Some(dependency) = found
                && taken.insert(name.to_owned())
            {
                let (bytes, contents) = read_checked(&dependency, require_pins)?;
                let copy = store(self.folder(), &dependency, &bytes)?;
                self.add_dependencies(&dependency, &contents, require_pins, taken)?;
                self.dependencies.push(copy);
            }
        }
        Ok(())
    }
}

fn read_checked(path: &Path, require_pins: bool) -> Result<(Vec<u8>, Contents)> {
    let bytes = library::read(path)?;
    pin::check(path, &bytes, require_pins)?;
    let contents =
        format::inspect(&bytes).map_err(|error| about(path, Reason::LoadFailed, &error.to_string()))?;
    Ok((bytes, contents))
}

/// The library's folder, that of its target if it is a link, and its run paths from either.
fn places_near(library: &Path, contents: &Contents) -> Vec<PathBuf> {
    let target = fs::canonicalize(library).ok();
    let origins = [Some(library), target.as_deref()].into_iter().flatten().filter_map(Path::parent);
    let near = |origin: &Path| {
        let run_paths = contents.relative_run_paths.iter().map(|relative| origin.join(relative));
        run_paths.chain([origin.to_owned()]).collect::<Vec<_>>()
    };
    origins.flat_map(near).collect()
}

fn store(folder: &Path, original: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let copy = folder.join(original.file_name().unwrap_or_default());
    fs::write(&copy, bytes).map_err(|error| cannot_copy(original, &error))?;
    Ok(copy)
}

fn cannot_copy(original: &Path, error: &io::Error) -> Failure {
    let cause = format!(
        "cannot be copied to a private folder in {}: {error}. Point {} at a folder of your own that has room.",
        shown(&env::temp_dir()),
        if cfg!(windows) { "TMP" } else { "TMPDIR" }
    );
    about(original, Reason::LoadFailed, &cause)
}

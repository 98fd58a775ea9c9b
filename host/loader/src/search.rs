//! Where plugins are looked for, and what they are called. Nothing here opens a file.

use std::collections::HashSet;
use std::env::{self, consts::DLL_EXTENSION};
use std::fs;
use std::path::{self, Path, PathBuf};

use enginebay_api::{Failure, Reason, Result};
use enginebay_text::{printable_output_line, shown};

/// What marks a plugin among the other libraries in the program's own folder, after any `lib`.
const PREFIX: &str = "enginebay_";

/// A file that may be a plugin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PluginFile {
    /// The file's stem without `lib` and `enginebay_`, safe to show.
    pub name: String,
    /// An absolute path.
    pub path: PathBuf,
}

impl PluginFile {
    /// The file at that path, which need not exist.
    pub fn at(path: impl AsRef<Path>) -> PluginFile {
        let path = absolute(path.as_ref());
        let stem = printable_output_line(path.file_stem().unwrap_or_default().as_encoded_bytes());
        PluginFile { name: without(without(&stem, "lib"), PREFIX).to_owned(), path }
    }
}

/// The folders that plugins are looked for in.
#[derive(Clone, Debug)]
pub struct SearchPath {
    folders: Vec<PathBuf>,
    /// The program's own folder, unless it was also named outright.
    own_folder: Option<PathBuf>,
}

impl SearchPath {
    /// `engine_dirs`, then `ENGINEBAY_PATH`, `enginebay/engines` in the user's data folder, `engines` beside
    /// the program, and the program's own folder, where only names with `enginebay_` count.
    pub fn new(engine_dirs: &[PathBuf]) -> SearchPath {
        let mut named = engine_dirs.to_vec();
        named.extend(env::var_os("ENGINEBAY_PATH").iter().flat_map(env::split_paths));
        named.extend(dirs::data_dir().map(|data| data.join("enginebay").join("engines")));
        let own_folder = env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
        named.extend(own_folder.as_ref().map(|own| own.join("engines")));

        // An empty entry, as in `ENGINEBAY_PATH=:/opt`, does not ask for the current folder.
        named.retain(|folder| !folder.as_os_str().is_empty());
        let mut seen = HashSet::new();
        let mut folders: Vec<_> =
            named.iter().map(|f| absolute(f)).filter(|f| seen.insert(f.clone())).collect();
        let own_folder = own_folder.filter(|own| !seen.contains(own));
        folders.extend(own_folder.clone());
        SearchPath { folders, own_folder }
    }

    /// The folders in the order of the search, whether or not they exist.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Everything that is named like a library, sorted by name. Of several with one name, the first counts.
    /// Broken files and support libraries are listed too: only loading tells them apart.
    pub fn discover(&self) -> Vec<PluginFile> {
        let mut files: Vec<_> = self.folders.iter().flat_map(|folder| self.files_in(folder)).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|later, first| later.name == first.name);
        files
    }

    /// The plugin that a user means by a name or a path. A word with a separator or a library's ending is a
    /// path; a bare file name that is not in the current folder is also looked for in the search path.
    pub fn resolve(&self, name_or_path: impl AsRef<Path>) -> Result<PluginFile> {
        let asked = name_or_path.as_ref();
        let has_folder = asked.as_os_str().to_string_lossy().contains(path::is_separator);
        if (has_folder || is_library(asked)) && fs::symlink_metadata(asked).is_ok() {
            return Ok(PluginFile::at(asked));
        }
        if has_folder {
            let message = format!("{}: there is no such file. Check the path.", shown(&absolute(asked)));
            return Err(Failure::new(Reason::NotFound, message));
        }
        let all: Vec<_> = self.folders.iter().flat_map(|folder| self.files_in(folder)).collect();
        let exact = |file: &&PluginFile| {
            asked == Path::new(&file.name) || file.path.file_name() == Some(asked.as_os_str())
        };
        // Cargo turns the dashes in a package's name into underscores.
        let respelt = asked.to_string_lossy().replace('-', "_");
        let found = all.iter().find(exact).or_else(|| all.iter().find(|file| file.name == respelt));
        found.cloned().ok_or_else(|| self.not_found(asked))
    }

    fn files_in(&self, folder: &Path) -> Vec<PluginFile> {
        let marked_only = self.own_folder.as_deref() == Some(folder);
        let counts = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Editors, archivers and copying tools leave hidden files that end like the real one.
            let hidden = name.starts_with('.');
            is_library(path) && !hidden && (!marked_only || without(&name, "lib").starts_with(PREFIX))
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(counts).collect();
        paths.sort();
        paths.into_iter().map(PluginFile::at).collect()
    }

    fn not_found(&self, asked: &Path) -> Failure {
        let names: Vec<_> = self.discover().into_iter().map(|file| file.name).collect();
        let found = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let folders: String = self.folders.iter().map(|folder| format!("\n  {}", shown(folder))).collect();
        let message = format!(
            "there is no plugin named `{}` (found: {found}). Give its path, name its folder with \
             --engine-dir, or put it in one of:{folders}",
            shown(asked)
        );
        Failure::new(Reason::NotFound, message)
    }
}

/// The name without the prefix, unless nothing would be left.
fn without<'a>(name: &'a str, prefix: &str) -> &'a str {
    name.strip_prefix(prefix).filter(|rest| !rest.is_empty()).unwrap_or(name)
}

fn is_library(path: &Path) -> bool {
    // CMake and many makefiles end loadable modules in `.so` on macOS too.
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case(DLL_EXTENSION) || (cfg!(unix) && ending == "so"))
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

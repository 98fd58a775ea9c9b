//! Finds and reads the files that a scene's `include` names.
//!
//! They are kept as separate texts, so that a mistake is placed in its own file, and `build` joins them.

use std::path::{Path, PathBuf};

use enginebay_text::{grouped, printable, shortened};
use serde_json::value::RawValue;

use crate::error::{Built, Fault, Step, require};
use crate::format::{self, Entries, Include};
use crate::store::Store;
use crate::{Format, Json, SceneError, SceneText, detect, import, json, limits};

const KEY: &str = "include";

/// An included file, as a scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Included {
    /// What messages call it.
    pub origin: String,
    /// Its own text, or what it was converted to.
    pub text: String,
}

/// What has been read for one scene.
pub(crate) struct Gathered<'o> {
    options: &'o import::Options,
    /// In the order in which they join: each after those that it includes.
    pub included: Vec<Included>,
    /// Every file that was read or looked for, with the tilesets and templates of maps.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The files that are being read, outermost first: each one's real path, and what messages call it.
    open: Vec<(PathBuf, String)>,
    /// The real paths of those in `included`, with how each was read.
    done: Vec<(PathBuf, import::Options)>,
    bytes: usize,
}

impl<'o> Gathered<'o> {
    /// `options` are for the maps whose entries give none.
    pub fn new(options: &'o import::Options) -> Gathered<'o> {
        let (included, files, warnings, open, done, bytes) = Default::default();
        Gathered { options, included, files, warnings, open, done, bytes }
    }

    /// Reads all that the text of the file at `path` includes.
    pub fn follow(&mut self, text: &str, path: &Path) -> Result<(), SceneError> {
        self.bytes += text.len();
        if !may_include(text) {
            return Ok(());
        }
        let origin = path.display().to_string();
        let json = format::read(text, &origin)?;
        self.open.push((self.options.store.real(path), printable(&origin)));
        for (index, entry) in entries(&json)?.iter().enumerate() {
            let place = |fault: Fault| json.report(fault.within(KEY, index));
            let entry = read_entry(entry).map_err(place)?;
            let (path, options) = (resolve(path, &entry.file), self.options_for(&entry));
            self.files.push(path.clone());
            if self.admit(&path, &options).map_err(place)? {
                self.read(&path, &entry, options, place)?;
            }
        }
        self.open.pop();
        Ok(())
    }

    fn options_for(&self, entry: &Include) -> import::Options {
        let or = |given: &Option<Vec<String>>, usual: &Vec<String>| given.as_ref().unwrap_or(usual).clone();
        import::Options {
            pixels_per_metre: entry.pixels_per_metre.or(self.options.pixels_per_metre),
            solid: or(&entry.solid, &self.options.solid),
            dynamic: or(&entry.dynamic, &self.options.dynamic),
            ignore: or(&entry.ignore, &self.options.ignore),
            store: self.options.store.clone(),
        }
    }

    /// Whether a file is still to be read. One that has joined the scene already does not join it again.
    fn admit(&self, path: &Path, options: &import::Options) -> Built<bool> {
        let (store, shown) = (&options.store, shortened_path(path));
        let Some(size) = store.size(path) else {
            let lack = if store.has(path) { "is not a plain file" } else { store.absence() };
            return Err(Fault::new("", format!("{shown} {lack}; a path here is relative to this file")));
        };
        let real = store.real(path);
        if let Some(first) = self.open.iter().position(|(open, _)| *open == real) {
            let mut cycle: Vec<_> = self.open[first..].iter().map(|(_, origin)| origin.as_str()).collect();
            cycle.push(cycle[0]);
            let problem = format!("makes a cycle of includes: {}; take one out", cycle.join(" -> "));
            return Err(Fault::new("", problem));
        }
        if let Some((_, earlier)) = self.done.iter().find(|(done, _)| *done == real) {
            let problem =
                format!("{shown} is included already, with other options; a file joins a scene once");
            return require(earlier == options, "", &problem).map(|()| false);
        }
        let (most, deepest) = (limits::INCLUDED_FILES, limits::INCLUDE_DEPTH);
        let problem = format!("includes more files than the limit of {}", grouped(most));
        require(self.done.len() + self.open.len() <= most, "", &problem)?;
        let problem = format!("includes files inside each other deeper than the limit of {deepest}");
        require(self.open.len() <= deepest, "", &problem)?;
        let problem =
            format!("makes the scene's files larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        require((self.bytes as u64).saturating_add(size) <= limits::FILE_BYTES as u64, "", &problem)?;
        Ok(true)
    }

    fn read(
        &mut self,
        path: &Path,
        entry: &Include,
        options: import::Options,
        place: impl Fn(Fault) -> SceneError,
    ) -> Result<(), SceneError> {
        let mut read = SceneText::read_alone(path, &options)?;
        self.files.extend(read.files.drain(1..));
        self.warnings.append(&mut read.warnings);
        let problem = format!("{} is a recording, which cannot be included", shortened_path(path));
        require(detect(&read.text) != Format::Recording, "", &problem).map_err(&place)?;
        for (key, is_given) in [
            ("pixels_per_metre", entry.pixels_per_metre.is_some()),
            ("solid", entry.solid.is_some()),
            ("dynamic", entry.dynamic.is_some()),
            ("ignore", entry.ignore.is_some()),
        ] {
            let is_map = read.converted_from == Some(Format::Tiled);
            require(is_map || !is_given, key, "is only for a Tiled map").map_err(&place)?;
        }
        self.follow(&read.text, path)?;
        self.included.push(Included { origin: read.origin_of_text(), text: read.text });
        self.done.push((options.store.real(path), options));
        Ok(())
    }
}

/// A quick look, which spares a large scene a second scan.
fn may_include(text: &str) -> bool {
    text.as_bytes()
        .windows(KEY.len())
        .any(|it| it[0] | 0x20 == b'i' && it.eq_ignore_ascii_case(KEY.as_bytes()))
}

fn entries<'j>(json: &'j Json) -> Result<Vec<&'j RawValue>, SceneError> {
    let list: Entries<{ limits::INCLUDED_FILES }> =
        json::parse(json.field(KEY).unwrap_or("null")).map_err(|fault| json.report(fault.under(KEY)))?;
    Ok(list.map_or(Vec::new(), |list| list.0))
}

fn read_entry(entry: &RawValue) -> Built<Include> {
    let entry = match json::string(entry.get()) {
        Some(file) => Include { file: file.into(), ..Include::default() },
        None if entry.get().starts_with('{') => format::entry(entry)?,
        None => return Err(Fault::new("", r#"must be a file's path in quotes, or { "file": ... }"#)),
    };
    require(!entry.file.trim().is_empty(), "", "is empty; give a file's path").map(|()| entry)
}

/// The entries of a text's `include` as standard JSON, for telling whether two texts include the same.
pub(crate) fn listed(text: &str) -> Vec<serde_json::Value> {
    let json = Some(text).filter(|text| may_include(text)).and_then(|text| format::read(text, "").ok());
    json.and_then(|json| serde_json::from_str(json.field(KEY)?).ok()).unwrap_or_default()
}

/// The text of the file at `from`, with the paths that it includes as a file at `to` must give them.
pub(crate) fn moved(text: &str, from: &Path, to: &Path) -> Result<String, SceneError> {
    let real = |path: &Path| Store::Disk.real(path);
    let (origin, folder, mut moved) = (from.display().to_string(), real(folder_of(to)), text.to_owned());
    if real(folder_of(from)) == folder || !may_include(text) {
        return Ok(moved);
    }
    let json = format::read(text, &origin)?;
    for entry in entries(&json)?.into_iter().rev() {
        let written = json::member(entry.get(), &Step::Key("file".into())).unwrap_or(entry.get());
        let Some(file) = json::string(written).filter(|file| Path::new(&**file).is_relative()) else {
            continue;
        };
        let path = resolve(from, &file);
        let path = real(folder_of(&path)).join(path.file_name().unwrap_or_default());
        let path = pathdiff::diff_paths(&path, &folder).unwrap_or(path);
        let spelt = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        moved.replace_range(json.span(written), &serde_json::Value::from(spelt).to_string());
    }
    Ok(moved)
}

/// Either slash will do, as in a map.
fn resolve(includer: &Path, written: &str) -> PathBuf {
    includer.with_file_name("").join(written.replace('\\', "/"))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn shortened_path(path: &Path) -> String {
    let name = shortened(&path.file_name().unwrap_or_default().to_string_lossy());
    format!("\"{}\"", path.with_file_name(name).display())
}

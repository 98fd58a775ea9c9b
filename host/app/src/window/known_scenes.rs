//! The scenes that the window offers, and reading one without holding the window up.

use std::path::{Path, PathBuf};

use anyhow::Result;
use enginebay_lab::Document;
use enginebay_scene::{SceneText, Summary, import};

use super::background::Background;

/// What a scene that was opened by its path is listed under.
const FILE_FOLDER: &str = "your files";

pub struct Entry {
    pub folder: &'static str,
    /// What the command line calls it.
    pub name: String,
    pub title: String,
    pub description: String,
    source: Source,
}

#[derive(Clone, PartialEq)]
enum Source {
    Bundled(&'static str),
    File(PathBuf),
}

impl Entry {
    /// A file goes by its own name, since a scene, its saved states and its recordings share a title.
    fn of_file(path: &Path) -> Entry {
        let title = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        let (name, source) = (path.to_string_lossy().into(), Source::File(absolute(path)));
        Entry { folder: FILE_FOLDER, name, title, description: String::new(), source }
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

pub struct KnownScenes {
    /// The files, the latest first, and then the bundled scenes.
    entries: Vec<Entry>,
    /// The one that is running, unless that is new.
    opened: Option<usize>,
    reading: Option<(usize, Background<Result<Document>>)>,
    options: import::Options,
}

impl KnownScenes {
    /// The bundled scenes, and the first document if that is a file. `origin` is its path or its bundled name.
    pub fn new(first: &Document, origin: &Path, options: import::Options) -> KnownScenes {
        let all = enginebay_scenes::all();
        let bundled = enginebay_scenes::find(&origin.to_string_lossy());
        let opened = all.iter().position(|scene| Some(*scene) == bundled);
        let entries = all.into_iter().map(|scene| {
            let summary = Summary::parse(scene.text, scene.name);
            let (title, description) =
                summary.map_or((scene.name.into(), String::new()), |it| (it.name, it.description));
            let source = Source::Bundled(scene.text);
            Entry { folder: scene.folder, name: scene.name.into(), title, description, source }
        });
        let mut known_scenes = KnownScenes { entries: entries.collect(), opened, reading: None, options };
        if let Some(path) = first.path() {
            known_scenes.opened = Some(known_scenes.list(path));
        }
        known_scenes
    }

    /// The place of a file, which is added at the top if it is new.
    pub fn list(&mut self, path: &Path) -> usize {
        let entry = Entry::of_file(path);
        self.entries.iter().position(|listed| listed.source == entry.source).unwrap_or_else(|| {
            self.entries.insert(0, entry);
            self.opened.iter_mut().for_each(|index| *index += 1);
            self.reading.iter_mut().for_each(|(index, _)| *index += 1);
            0
        })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The running scene has got another file, or one has been opened that no list has.
    pub fn follow(&mut self, path: Option<&Path>) {
        self.opened = path.map(|path| self.list(path));
    }

    /// The scenes in which every word of the filter occurs, each with its place in the scene list.
    pub fn matching(&self, filter: &str) -> impl Iterator<Item = (usize, &Entry)> + use<'_> {
        let filter = filter.to_lowercase();
        self.entries.iter().enumerate().filter(move |(_, entry)| {
            let texts = [entry.folder, &entry.name, &entry.title, &entry.description];
            filter.split_whitespace().all(|word| texts.iter().any(|text| text.to_lowercase().contains(word)))
        })
    }

    /// The match that is named most like the filter: a word in a name counts for more than one in a description.
    pub fn best(&self, filter: &str) -> Option<usize> {
        let wanted = filter.trim().to_lowercase();
        let rank = |entry: &Entry| {
            let names = [entry.name.to_lowercase(), entry.title.to_lowercase()];
            (!names.contains(&wanted), !names.iter().any(|name| name.contains(&wanted)))
        };
        self.matching(filter).min_by_key(|(_, entry)| rank(entry)).map(|(index, _)| index)
    }

    /// The match that many rows from the chosen scene, or the first if that is filtered out.
    pub fn neighbour(&self, filter: &str, rows: isize) -> Option<usize> {
        let matches: Vec<_> = self.matching(filter).map(|(index, _)| index).collect();
        let row = matches.iter().position(|&index| Some(index) == self.chosen());
        matches.get(row.map_or(Some(0), |row| row.checked_add_signed(rows))?).copied()
    }

    /// The scene that is being read, or else the one that is running.
    pub fn chosen(&self) -> Option<usize> {
        self.reading.as_ref().map(|(index, _)| *index).or(self.opened)
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// Begins to read a scene, in place of any other that is being read. A file is read afresh each time.
    pub fn read(&mut self, index: usize) {
        let Entry { source, name, .. } = &self.entries[index];
        let (source, name, options) = (source.clone(), name.clone(), self.options.clone());
        let background = Background::start(move || match source {
            Source::Bundled(text) => Document::new(SceneText::new(text, name)),
            Source::File(_) => Document::read(name, &options),
        });
        self.reading = Some((index, background));
    }

    /// What has come of the reading, once.
    pub fn finished(&mut self) -> Option<Result<Document>> {
        let result = self.reading.as_ref()?.1.outcome()?.flatten();
        let (index, _) = self.reading.take()?;
        if let Ok(document) = &result {
            self.entries[index].description.clone_from(&document.scene().description);
            self.opened = Some(index);
        }
        Some(result)
    }
}

//! The scenes that the window offers, and reading one without holding the window up.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use anyhow::{Result, anyhow};
use enginebay_lab::Document;
use enginebay_scene::{Scene, SceneText, Summary};

/// What a scene that was opened by its path is listed under.
const FILE_FOLDER: &str = "file";

pub struct Entry {
    pub folder: &'static str,
    /// What the command line calls it.
    pub name: String,
    pub title: String,
    pub description: String,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Bundled(&'static str),
    File(PathBuf),
}

pub struct Library {
    entries: Vec<Entry>,
    /// The one that is running.
    opened: usize,
    reading: Option<(usize, Receiver<Result<Document>>)>,
}

impl Library {
    /// The bundled scenes, after `first` if `origin` is its path rather than a bundled scene's name.
    pub fn new(first: &Scene, origin: &Path) -> Library {
        let name = origin.to_string_lossy();
        let bundled = enginebay_scenes::find(&name).filter(|_| !origin.is_file());
        let file = bundled.is_none().then(|| Entry {
            folder: FILE_FOLDER,
            name: name.into(),
            title: first.name.clone(),
            description: first.description.clone(),
            source: Source::File(origin.into()),
        });
        let all = enginebay_scenes::all();
        let opened = all.iter().position(|scene| Some(*scene) == bundled).unwrap_or(0);
        let entries = all.into_iter().map(|scene| {
            let summary = Summary::parse(scene.text, scene.name);
            let (title, description) =
                summary.map_or((scene.name.into(), String::new()), |it| (it.name, it.description));
            Entry {
                folder: scene.folder,
                name: scene.name.into(),
                title,
                description,
                source: Source::Bundled(scene.text),
            }
        });
        Library { entries: file.into_iter().chain(entries).collect(), opened, reading: None }
    }

    /// The scenes in which every word of the filter occurs, each with its place in the library.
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
        let row = matches.iter().position(|&index| index == self.chosen());
        matches.get(row.map_or(Some(0), |row| row.checked_add_signed(rows))?).copied()
    }

    /// The scene that is being read, or else the one that is running.
    pub fn chosen(&self) -> usize {
        self.reading.as_ref().map_or(self.opened, |(index, _)| *index)
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// Begins to read a scene, in place of any other that is being read. A file is read afresh each time.
    pub fn read(&mut self, index: usize) {
        let (source, name) = (self.entries[index].source.clone(), self.entries[index].name.clone());
        let (sender, receiver) = mpsc::channel();
        // A thread that cannot start drops the sender, which `finished` reports.
        let _ = thread::Builder::new().name("scene".into()).spawn(move || {
            // Nobody waits for it if the user has chosen another scene meanwhile.
            let _ = sender.send(match source {
                Source::Bundled(text) => Document::new(SceneText::new(text, name)),
                Source::File(path) => Document::read(path, &<_>::default()),
            });
        });
        self.reading = Some((index, receiver));
    }

    /// What has come of the reading, once.
    pub fn finished(&mut self) -> Option<Result<Document>> {
        let (index, receiver) = self.reading.as_ref()?;
        let entry = &mut self.entries[*index];
        let result = match receiver.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => {
                Err(anyhow!("{}: the thread that reads it has failed", entry.name))
            }
        };
        if let Ok(scene) = result.as_ref().map(Document::scene) {
            (entry.title, entry.description) = (scene.name.clone(), scene.description.clone());
            self.opened = *index;
        }
        self.reading = None;
        Some(result)
    }
}

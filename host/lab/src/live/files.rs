//! Reloading the open file when it is edited, and saving.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use enginebay_physics::lock;
use enginebay_scene::{Existing, Format, SceneError, SceneText, detect, read_text, write_file};

use super::simulator::Task;
use super::{ReloadError, RunId, SaveKind, SaveOutcome, Saved, Severity, Shared, Status};
use crate::Document;
use crate::document::{Files, Stamp, stamp};

/// The polling interval. Polling, unlike notification, works on every file system and however an
/// editor saves.
const INTERVAL: Duration = Duration::from_millis(100);
/// Characters of a faulty line that are shown.
const MOST_SHOWN: usize = 160;

pub(super) fn watch(shared: &Arc<Shared>) {
    shared.spawn("files", |shared| {
        let mut known: Option<Watch> = None;
        while !shared.is_ending() {
            thread::sleep(INTERVAL);
            let Some(files) = lock(&shared.watched).clone() else { continue };
            known.take_if(|known| !Arc::ptr_eq(&known.files, &files));
            let watch = known.get_or_insert_with(|| Watch::of(&files));
            if watch.has_changed() {
                let document = Document::read(&files.path, &files.options);
                let document = document.map_err(|it| reload_error(&it)).inspect_err(|_| watch.add_sought());
                shared.submit(Task::Reload { of: files, document });
            }
        }
    });
}

/// The files of one document, and any that a failed reload has come to since.
struct Watch {
    files: Arc<Files>,
    paths: Vec<PathBuf>,
    /// How each was when it was last read, and how at the last look.
    read: Vec<Stamp>,
    seen: Vec<Stamp>,
}

impl Watch {
    fn of(files: &Arc<Files>) -> Watch {
        let (paths, read): (Vec<_>, Vec<_>) = files.stamps.iter().cloned().unzip();
        Watch { files: Arc::clone(files), paths, seen: read.clone(), read }
    }

    /// A file that is being written, or is gone for a moment, is left until it is still.
    fn has_changed(&mut self) -> bool {
        let now: Vec<_> = self.paths.iter().map(|path| stamp(path)).collect();
        let is_still = std::mem::replace(&mut self.seen, now) == self.seen;
        let has_changed = is_still && self.seen != self.read && self.seen[0].is_some();
        if has_changed {
            self.read.clone_from(&self.seen);
        }
        has_changed
    }

    /// The fault may be in a file that has only now been included, or is still to be written. Each counts as missing
    /// when it was read, so that one which was mended meanwhile is read again.
    fn add_sought(&mut self) {
        for path in SceneText::files_sought(&self.files.path, &self.files.options) {
            if !self.paths.contains(&path) {
                self.paths.push(path);
            }
        }
        self.read.resize(self.paths.len(), None);
    }
}

fn reload_error(error: &anyhow::Error) -> ReloadError {
    let line = error.downcast_ref::<SceneError>().and_then(|error| {
        let (line, column) = error.position?;
        let text = read_text(Path::new(&error.origin)).ok()?.replace("\r\n", "\n");
        let letters = text.split(['\n', '\r']).nth(line.checked_sub(1)?)?.chars();
        let shown = letters.skip(column.saturating_sub(MOST_SHOWN * 3 / 4)).take(MOST_SHOWN);
        Some((line, enginebay_text::printable(&String::from_iter(shown))))
    });
    ReloadError { text: format!("{error:#}"), line }
}

/// Makes a text, perhaps with a warning, and writes it on a thread of its own.
pub(super) fn save(
    shared: &Arc<Shared>,
    (what, run, path, existing): (SaveKind, RunId, PathBuf, Existing),
    text: impl FnOnce() -> anyhow::Result<(String, Option<String>)> + Send + 'static,
) {
    let saving = Arc::clone(&shared.saving);
    let thread = shared.spawn("save", move |shared| {
        let written = refuse_import(&path).and_then(|()| text());
        let written =
            written.and_then(|(text, warning)| Ok(write_file(&path, text, existing).map(|()| warning)?));
        shared.submit(Task::Saved { file: (what, run, path), written });
    });
    let mut saving = lock(&saving);
    saving.retain(|thread| !thread.is_finished());
    saving.extend(thread);
}

/// Tells what has come of a save, which may have given a warning.
pub(super) fn report(
    status: &mut Status,
    (what, run, path): (SaveKind, RunId, PathBuf),
    written: anyhow::Result<Option<String>>,
) {
    let noun = match what {
        SaveKind::Document => "scene",
        SaveKind::Scene => "moment",
        SaveKind::Recording => "recording",
    };
    let exists = |error: &anyhow::Error| {
        error.downcast_ref::<std::io::Error>().is_some_and(|it| it.kind() == ErrorKind::AlreadyExists)
    };
    let outcome = match written {
        Ok(warning) => {
            status.add_message(Severity::Info, format!("Saved the {noun} as {}.", path.display()));
            warning.into_iter().for_each(|warning| status.add_message(Severity::Notice, warning));
            SaveOutcome::Written
        }
        Err(error) if exists(&error) => SaveOutcome::Exists,
        Err(error) => {
            status.add_message(Severity::Error, format!("The {noun} was not saved. {error:#}"));
            SaveOutcome::Failed
        }
    };
    let number = status.saved.as_ref().map_or(1, |saved| saved.number + 1);
    status.saved = Some(Saved { number, what, run, path, outcome });
}

/// Refuses a file that another program edits, which could no longer open it.
pub(super) fn refuse_import(path: &Path) -> anyhow::Result<()> {
    let program = match stamp(path).and_then(|_| read_text(path).ok()).map(|text| detect(&text)) {
        Some(Format::Tiled) => "Tiled",
        Some(Format::Rube) => "R.U.B.E",
        _ => return Ok(()),
    };
    anyhow::bail!("{} is a file of {program}, and is never replaced. Give another name.", path.display())
}

pub(super) fn is_same(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

//! Reloading the open file when it is edited, and saving.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use enginebay_physics::lock;
use enginebay_scene::{Existing, SceneError, read_text, write_file};

use super::simulator::Task;
use super::{ReloadError, RunId, SaveKind, SaveOutcome, Saved, Severity, Shared};
use crate::Document;
use crate::document::{Files, Stamp, stamp};

/// The polling interval. Polling, unlike notification, works on every file system and however an
/// editor saves.
const INTERVAL: Duration = Duration::from_millis(100);
/// Characters of a faulty line that are shown.
const MOST_SHOWN: usize = 160;

pub(super) fn watch(shared: &Arc<Shared>) {
    shared.spawn("files", |shared| {
        // Of which files, how they were when last read, and how at the last look.
        let mut known: Option<(Arc<Files>, Vec<Stamp>, Vec<Stamp>)> = None;
        while !shared.is_ending() {
            thread::sleep(INTERVAL);
            let Some(files) = lock(&shared.watched).clone() else { continue };
            known.take_if(|(known, ..)| !Arc::ptr_eq(known, &files));
            let (_, read, seen) = known.get_or_insert_with(|| {
                let stamps: Vec<_> = files.stamps.iter().map(|&(_, stamp)| stamp).collect();
                (Arc::clone(&files), stamps.clone(), stamps)
            });
            let now: Vec<_> = files.stamps.iter().map(|(path, _)| stamp(path)).collect();
            // A file that is being written, or is gone for a moment, is left until it is still.
            let is_still = std::mem::replace(seen, now) == *seen;
            if is_still && seen != read && seen[0].is_some() {
                read.clone_from(seen);
                let document =
                    Document::read(&files.path, &files.options).map_err(|it| reload_error(&files, &it));
                shared.submit(Task::Reload { of: files, document });
            }
        }
    });
}

fn reload_error(files: &Files, error: &anyhow::Error) -> ReloadError {
    let place = error.downcast_ref::<SceneError>().filter(|it| Path::new(&it.origin) == files.path);
    let line = place.and_then(|error| error.position).and_then(|(line, column)| {
        let text = read_text(&files.path).ok()?.replace("\r\n", "\n");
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
        let noun = if what == SaveKind::Scene { "scene" } else { "recording" };
        let written =
            text().and_then(|(text, warning)| Ok(write_file(&path, text, existing).map(|()| warning)?));
        shared.status.edit(|status| {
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
        });
    });
    let mut saving = lock(&saving);
    saving.retain(|thread| !thread.is_finished());
    saving.extend(thread);
}

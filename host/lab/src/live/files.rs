//! Reloading the open file when it is edited, and saving.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use enginebay_scene::{Existing, SceneError, read_text, write_file};

use super::stage::Order;
use super::{Hub, Keepsake, LaneId, Mistake, SaveOutcome, Saved, Severity};
use crate::document::{Files, Stamp, stamp};
use crate::{Document, lock};

/// Between two looks at the files. Looking, unlike being notified, works on every file system and however an
/// editor saves.
const INTERVAL: Duration = Duration::from_millis(100);
/// Characters of a faulty line that are shown.
const MOST_SHOWN: usize = 160;

pub(super) fn watch(hub: &Arc<Hub>) {
    hub.spawn("files", |hub| {
        // Of which files, how they were when last read, and how at the last look.
        let mut known: Option<(Arc<Files>, Vec<Stamp>, Vec<Stamp>)> = None;
        while !hub.is_ending() {
            thread::sleep(INTERVAL);
            let Some(files) = lock(&hub.watched).clone() else { continue };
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
                let document = Document::read(&files.path, &files.options).map_err(|it| mistake(&files, &it));
                hub.order(Order::Reload { of: files, document });
            }
        }
    });
}

fn mistake(files: &Files, error: &anyhow::Error) -> Mistake {
    let place = error.downcast_ref::<SceneError>().filter(|it| Path::new(&it.origin) == files.path);
    let line = place.and_then(|error| error.position).and_then(|(line, column)| {
        let text = read_text(&files.path).ok()?.replace("\r\n", "\n");
        let letters = text.split(['\n', '\r']).nth(line.checked_sub(1)?)?.chars();
        let shown = letters.skip(column.saturating_sub(MOST_SHOWN * 3 / 4)).take(MOST_SHOWN);
        Some((line, enginebay_text::printable(&String::from_iter(shown))))
    });
    Mistake { text: format!("{error:#}"), line }
}

/// Makes a text and writes it, off the stage.
pub(super) fn save(
    hub: &Arc<Hub>,
    (what, lane, path, existing): (Keepsake, LaneId, PathBuf, Existing),
    text: impl FnOnce() -> anyhow::Result<String> + Send + 'static,
) {
    let saving = Arc::clone(&hub.saving);
    let thread = hub.spawn("save", move |hub| {
        let noun = if what == Keepsake::Scene { "scene" } else { "recording" };
        let written = text().and_then(|text| Ok(write_file(&path, text, existing)?));
        hub.board.edit(|board| {
            let exists = |error: &anyhow::Error| {
                error.downcast_ref::<std::io::Error>().is_some_and(|it| it.kind() == ErrorKind::AlreadyExists)
            };
            let outcome = match written {
                Ok(()) => {
                    board.say(Severity::Info, format!("Saved the {noun} as {}.", path.display()));
                    SaveOutcome::Written
                }
                Err(error) if exists(&error) => SaveOutcome::Exists,
                Err(error) => {
                    board.say(Severity::Error, format!("The {noun} was not saved. {error:#}"));
                    SaveOutcome::Failed
                }
            };
            let number = board.saved.as_ref().map_or(1, |saved| saved.number + 1);
            board.saved = Some(Saved { number, what, lane, path, outcome });
        });
    });
    let mut saving = lock(&saving);
    saving.retain(|thread| !thread.is_finished());
    saving.extend(thread);
}

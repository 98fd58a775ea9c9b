//! Unsaved work, kept in a folder so that it outlives a crash.
//!
//! Each window has its own file there, and holds a lock beside it. The system lets go of a lock however its process
//! ends, so a file whose lock can be taken is one that no window is working on.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use enginebay_physics::lock;
use enginebay_scene::{Existing, SceneText, write_file};
use serde::{Deserialize, Serialize};

use super::{Severity, Shared};
use crate::Document;
use crate::recording::Entry;

const WORK: &str = "json";
const LOCK: &str = "lock";
/// Between two writes, ...
const INTERVAL: Duration = Duration::from_millis(100);
/// ... or this many times as long as the last one took, if that is longer.
const REST: u32 = 4;

/// What it takes to go on where a window was.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Work {
    name: String,
    /// The file that it was opened from.
    pub path: Option<PathBuf>,
    /// The text as it was opened or last saved.
    saved: String,
    text: String,
    pub inputs: Vec<Entry>,
}

impl Work {
    fn of(document: &Document, inputs: Vec<Entry>) -> Work {
        // JSON cannot hold a path that is no text. The work then comes back without its file.
        let path =
            document.path().and_then(|it| std::path::absolute(it).ok()).filter(|it| it.to_str().is_some());
        let [saved, text] = [document.saved(), document.text()].map(|it| it.written().to_owned());
        Work { name: document.scene().name.clone(), path, saved, text, inputs }
    }

    fn write(&self, folder: &Path, claim: &mut Option<Claim>) -> Result<()> {
        let claim = match claim {
            Some(claim) => claim,
            None => claim.insert(Claim::new(folder)?),
        };
        Ok(write_file(claim.file(), serde_json::to_vec(self)?, Existing::Replace)?)
    }

    /// The document as it was, given its file as that is now.
    pub fn document(&self, file: Option<&Document>) -> Result<Document> {
        let saved = match file {
            Some(file) => file.edited(self.saved.clone())?.as_saved(),
            None => Document::new(SceneText::new(&*self.saved, &*self.name))?,
        };
        saved.edited(self.text.clone())
    }

    pub fn has_drive(&self) -> bool {
        self.inputs.iter().any(Entry::is_drive)
    }
}

/// A lock, and with it the file of the same name.
#[derive(Debug)]
struct Claim {
    lock: PathBuf,
    _held: File,
}

impl Claim {
    fn new(folder: &Path) -> Result<Claim> {
        fs::create_dir_all(folder)?;
        let (held, lock) =
            tempfile::Builder::new().prefix("").suffix(&format!(".{LOCK}")).tempfile_in(folder)?.keep()?;
        held.lock()?;
        Ok(Claim { lock, _held: held })
    }

    fn file(&self) -> PathBuf {
        self.lock.with_extension(WORK)
    }

    /// What cannot be removed is offered again, which loses nothing.
    fn remove(&self) {
        let _ = fs::remove_file(self.file()).and_then(|()| fs::remove_file(&self.lock));
    }
}

/// The work that a window had not saved when it crashed or was killed. No other window offers it while this one exists.
#[derive(Debug)]
pub struct Unsaved {
    pub(super) work: Work,
    /// When it was last changed.
    pub changed: SystemTime,
    claim: Claim,
}

impl Unsaved {
    /// The latest in a folder, or the latest for one file if there is any.
    pub fn find(folder: &Path, preferred: Option<&Path>) -> Option<Unsaved> {
        let files = fs::read_dir(folder).ok()?.flatten().map(|it| it.path());
        let all = files
            .filter(|it| it.extension().is_some_and(|it| it == WORK))
            .filter_map(|it| Unsaved::claim(&it));
        let is_preferred =
            |it: &Unsaved| it.path().zip(preferred).is_some_and(|(a, b)| super::files::is_same(a, b));
        all.max_by_key(|it| (is_preferred(it), it.changed))
    }

    fn claim(file: &Path) -> Option<Unsaved> {
        let lock = file.with_extension(LOCK);
        let held = File::options().append(true).read(true).create(true).open(&lock).ok()?;
        held.try_lock().ok()?;
        let work: Work = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let is_sound = work.inputs.is_sorted_by_key(|it| it.tick)
            && work.inputs.iter().all(|it| it.input.check().is_ok());
        let changed = fs::metadata(file).and_then(|it| it.modified()).ok().filter(|_| is_sound)?;
        Some(Unsaved { work, changed, claim: Claim { lock, _held: held } })
    }

    /// The scene's.
    pub fn name(&self) -> String {
        enginebay_text::printable(&self.work.name)
    }

    /// The file that it belongs to.
    pub fn path(&self) -> Option<&Path> {
        self.work.path.as_deref()
    }

    /// Removes it for good.
    pub fn discard(&self) {
        self.claim.remove();
    }
}

/// Keeps one window's work.
#[derive(Default)]
pub(super) struct Recovery {
    /// What the file is to hold next, if that has changed.
    pending: Mutex<Pending>,
    /// Locked while it is written.
    file: Mutex<Option<(PathBuf, Option<Claim>)>>,
}

#[derive(Default)]
struct Pending {
    work: Option<Option<(Document, Vec<Entry>)>>,
    /// Restored work, whose own file goes once it is kept here.
    replaced: Vec<Arc<Unsaved>>,
}

impl Recovery {
    pub fn start(shared: &Arc<Shared>, folder: PathBuf) {
        *lock(&shared.recovery.file) = Some((folder, None));
        shared.spawn("recovery", |shared| {
            let mut has_failed = false;
            while !shared.is_ending() {
                let began = Instant::now();
                if let Err(error) = shared.recovery.write()
                    && !std::mem::replace(&mut has_failed, true)
                {
                    let text = format!("Unsaved work would not outlive a crash: {error:#}");
                    shared.status.edit(|status| status.add_message(Severity::Notice, text));
                }
                std::thread::sleep(INTERVAL.max(began.elapsed() * REST));
            }
        });
    }

    /// Takes the document and its drive, or `None` if all is saved.
    pub fn keep(&self, work: Option<(Document, Vec<Entry>)>) {
        lock(&self.pending).work = Some(work);
    }

    /// Call it once the restored work has been given to [`keep`](Self::keep).
    pub fn replace(&self, restored: Arc<Unsaved>) {
        lock(&self.pending).replaced.push(restored);
    }

    /// Brings the file up to date. What cannot be written waits for the next call.
    pub fn write(&self) -> Result<()> {
        let Some((folder, claim)) = &mut *lock(&self.file) else { return Ok(()) };
        let Pending { work, replaced } = std::mem::take(&mut *lock(&self.pending));
        let written = match &work {
            Some(Some((document, drive))) => Work::of(document, drive.clone()).write(folder, claim),
            Some(None) => {
                claim.take().iter().for_each(Claim::remove);
                Ok(())
            }
            None => Ok(()),
        };
        if written.is_ok() {
            replaced.iter().for_each(|it| it.discard());
        } else {
            let mut pending = lock(&self.pending);
            pending.work = pending.work.take().or(work);
            pending.replaced.extend(replaced);
        }
        written
    }

    /// Removes the file, and writes no other.
    pub fn discard(&self) {
        lock(&self.file).take().and_then(|(_, claim)| claim).iter().for_each(Claim::remove);
        lock(&self.pending).replaced.drain(..).for_each(|it| it.discard());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_could_not_be_written_is_written_once_it_can_be() {
        let home = tempfile::tempdir().unwrap();
        let (folder, recovery) = (home.path().join("unsaved"), Recovery::default());
        *lock(&recovery.file) = Some((folder.clone(), None));
        let document = Document::new(SceneText::new(r#"{ "bodies": [] }"#, "Empty")).unwrap();
        recovery.keep(Some((document, Vec::new())));
        fs::write(&folder, "in the folder's way").unwrap();
        assert!(recovery.write().is_err());
        fs::remove_file(&folder).unwrap();
        recovery.write().unwrap();
        let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        assert_eq!(files.filter(|path| path.extension().is_some_and(|it| it == WORK)).count(), 1);
    }
}

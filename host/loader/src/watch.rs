//! Notices plugins that appear, vanish or are rebuilt, by looking at sizes and times.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use enginebay_api::files::Pin;

use crate::{PluginFile, SearchPath};

/// What a library and its pin look like from outside. It differs once either has been written to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp([Option<FileStamp>; 2]);

#[derive(Clone, Debug, PartialEq, Eq)]
struct FileStamp {
    length: u64,
    modified: Option<SystemTime>,
    /// Tells a replacement that kept the length and the time, as `cp -p` and archives can.
    #[cfg(unix)]
    inode_and_change: (u64, i64, i64),
    #[cfg(windows)]
    created: Option<SystemTime>,
}

impl Stamp {
    pub fn of(library: &Path) -> Stamp {
        Stamp([FileStamp::of(library), FileStamp::of(&Pin::path_for(library))])
    }

    pub fn exists(&self) -> bool {
        self.0[0].is_some()
    }
}

impl FileStamp {
    fn of(path: &Path) -> Option<FileStamp> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = fs::metadata(path).ok()?;
        Some(FileStamp {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode_and_change: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
            #[cfg(windows)]
            created: metadata.created().ok(),
        })
    }
}

/// Something that has happened to a plugin's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// It is new, or no longer hidden by another of its name.
    Appeared(PluginFile),
    /// It or its pin has been written to.
    Rebuilt(PluginFile),
    /// It is gone, or hidden by another of its name.
    Vanished(PluginFile),
}

type Listing = HashMap<PathBuf, Stamp>;

/// Follows the plugins of a search path. It has no thread: call [`poll`](Self::poll) every
/// [`INTERVAL`](Self::INTERVAL).
///
/// A change is reported once two polls in a row have seen the same thing, so a file that is still growing, or
/// that a linker has removed for a moment, is left alone. A copy that stalls halfway is reported, is refused
/// as cut short if it is loaded, and is reported again when it is complete.
#[derive(Debug)]
pub struct Watcher {
    search: SearchPath,
    outside: Vec<PathBuf>,
    reported: Listing,
    last_seen: Listing,
}

impl Watcher {
    /// Polling this often reports a change within half a second.
    pub const INTERVAL: Duration = Duration::from_millis(200);

    /// Starts from the files that are there now.
    pub fn new(search: SearchPath) -> Watcher {
        let listing = list(&search, &[]);
        Watcher { search, outside: Vec::new(), reported: listing.clone(), last_seen: listing }
    }

    /// Also follows a file that was named by its path.
    pub fn add(&mut self, file: &PluginFile) {
        if !self.outside.contains(&file.path) {
            self.outside.push(file.path.clone());
            let stamp = Stamp::of(&file.path);
            if stamp.exists() {
                self.reported.entry(file.path.clone()).or_insert(stamp);
            }
        }
    }

    /// The files as of the last reported change, sorted by name.
    pub fn files(&self) -> Vec<PluginFile> {
        let mut files: Vec<_> = self.reported.keys().map(PluginFile::at).collect();
        files.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        files
    }

    /// Looks at the folders, and returns what has changed and is no longer being written.
    pub fn poll(&mut self) -> Vec<Change> {
        let now = list(&self.search, &self.outside);
        let mut changes = Vec::new();
        for file in self.files() {
            if !now.contains_key(&file.path) && !self.last_seen.contains_key(&file.path) {
                self.reported.remove(&file.path);
                changes.push(Change::Vanished(file));
            }
        }
        let mut at_rest: Vec<_> =
            now.iter().filter(|&(path, s)| self.last_seen.get(path) == Some(s)).collect();
        at_rest.sort_by_key(|&(path, _)| path);
        for (path, stamp) in at_rest {
            match self.reported.insert(path.clone(), stamp.clone()) {
                None => changes.push(Change::Appeared(PluginFile::at(path))),
                Some(old) if old != *stamp => changes.push(Change::Rebuilt(PluginFile::at(path))),
                Some(_) => {}
            }
        }
        self.last_seen = now;
        changes
    }
}

fn list(search: &SearchPath, outside: &[PathBuf]) -> Listing {
    let found = search.discover().into_iter().map(|file| file.path);
    let paths = found.chain(outside.iter().filter(|path| path.exists()).cloned());
    paths.map(|path| (path.clone(), Stamp::of(&path))).collect()
}

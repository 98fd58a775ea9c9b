//! The scenes that come with Engine Bay, as text. This crate does not know their format.

#![forbid(unsafe_code)]

use include_dir::{Dir, include_dir};

static ROOT: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The scene that the window opens with.
const OPENING: &str = "playground";
/// The folder of the scenes that are too heavy for a quick test.
const BENCH_FOLDER: &str = "bench";

/// A scene file that is built into the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundled {
    /// Its file's stem, which no other bundled scene has.
    pub name: &'static str,
    /// Its theme, such as `joints`.
    pub folder: &'static str,
    pub text: &'static str,
}

impl Bundled {
    /// Whether it is a benchmark: large, and meant to be timed.
    pub fn is_benchmark(&self) -> bool {
        self.folder == BENCH_FOLDER
    }
}

/// Every scene, by folder and then by name, with the benchmarks last.
pub fn all() -> Vec<Bundled> {
    let files = ROOT.dirs().flat_map(Dir::files);
    let mut scenes: Vec<Bundled> = files
        .filter_map(|file| {
            Some(Bundled {
                name: file.path().file_name()?.to_str()?.strip_suffix(".json")?,
                folder: file.path().parent()?.to_str()?,
                text: file.contents_utf8()?,
            })
        })
        .collect();
    scenes.sort_by_key(|scene| (scene.is_benchmark(), scene.folder, scene.name));
    scenes
}

/// The scene called `name` or `folder/name`, in any letter case.
pub fn find(name: &str) -> Option<Bundled> {
    let (folder, name) = name.split_once('/').map_or((None, name), |(folder, name)| (Some(folder), name));
    all().into_iter().find(|scene| {
        scene.name.eq_ignore_ascii_case(name) && folder.is_none_or(|it| scene.folder.eq_ignore_ascii_case(it))
    })
}

/// The scene that the window opens with.
pub fn opening() -> Bundled {
    find(OPENING).expect("the opening scene is bundled")
}

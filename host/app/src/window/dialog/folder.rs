//! What is in a folder, and what a typed path means there.

use std::path::{self, MAIN_SEPARATOR, Path, PathBuf};
use std::{fs, io};

use enginebay_lab::Recording;
use enginebay_text::grouped;

/// A folder is read no further than this many entries.
const MOST_ENTRIES: usize = 20_000;
/// The endings of the files that are listed. Any other can be typed.
const ENDINGS: [&str; 5] = ["json", "jsonc", "tmj", "tmx", Recording::EXTENSION];

/// Folders sort first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub is_file: bool,
    lower_case: String,
    pub name: String,
}

impl Item {
    /// The parent folder.
    pub fn parent() -> Item {
        Item { is_file: false, lower_case: String::new(), name: "..".into() }
    }
}

/// The path that a text means in a folder. It may be in quotes, and may start from the home folder, `~`.
pub fn resolve(folder: &Path, typed: &str) -> PathBuf {
    let typed = typed.trim().trim_matches('"');
    let from_home =
        typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(path::is_separator));
    match from_home.zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest.trim_start_matches(path::is_separator)),
        None => folder.join(typed),
    }
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == path::Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

/// A folder's path, shortened from its start to about that many characters.
pub fn tail(folder: &str, most: usize) -> String {
    let excess = folder.chars().count().saturating_sub(most.saturating_sub(2));
    let rest: String = folder.chars().skip(excess).collect();
    format!("{}{}{MAIN_SEPARATOR}", if excess > 0 { "…" } else { "" }, rest.trim_end_matches(MAIN_SEPARATOR))
}

pub fn items_in(folder: &Path) -> io::Result<Vec<Item>> {
    let entries: Vec<_> = fs::read_dir(folder)?.flatten().take(MOST_ENTRIES + 1).collect();
    if entries.len() > MOST_ENTRIES {
        let most = grouped(MOST_ENTRIES as u64);
        return Err(io::Error::other(format!("it has over {most} entries. Type the file's name.")));
    }
    let item = |entry: &fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        let (is_file, lower_case) = (!entry.path().is_dir(), name.to_lowercase());
        let is_known = lower_case.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending));
        (is_known || !is_file).then_some(Item { is_file, lower_case, name })
    };
    let mut items: Vec<_> = entries.iter().filter_map(item).collect();
    items.sort();
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_come_first_and_only_scenes_are_listed() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("zoo")).unwrap();
        for name in ["b.json", "A.TMX", "run.replay", "notes.txt", ".hidden.json"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let names: Vec<_> = items_in(folder.path()).unwrap().into_iter().map(|item| item.name).collect();
        assert_eq!(names, ["zoo", "A.TMX", "b.json", "run.replay"]);
    }

    #[test]
    fn a_typed_path_may_be_quoted_or_start_from_home() {
        let (folder, home) = (Path::new("levels"), std::env::home_dir().unwrap());
        assert_eq!(resolve(folder, " \"my car.json\" "), folder.join("my car.json"));
        assert_eq!(resolve(folder, "~/a.json"), home.join("a.json"));
        assert_eq!(resolve(folder, "~a.json"), folder.join("~a.json"));
    }
}

//! The tilesets and templates that a map keeps in other files.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use enginebay_text::{grouped, shortened};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::object::Object;
use super::tileset::Tileset;
use crate::import::document::{Document, Item, Node};
use crate::import::{Read, limits};
use crate::limits::FILE_BYTES;
use crate::store::Store;

/// What has been read, by the path that named it.
#[derive(Default)]
pub struct Files {
    pub paths: Vec<PathBuf>,
    pub tilesets: FxHashMap<PathBuf, Read<Rc<Tileset>>>,
    /// With whether its tile was read too.
    pub templates: FxHashMap<(PathBuf, bool), Rc<Object>>,
    /// How many tilesets could not be read.
    pub unreadable: usize,
    tried: usize,
    bytes: u64,
}

/// The path that a `source` or a `template` names.
pub fn named(reference: &Item, folder: &Path) -> PathBuf {
    folder.join(reference.text().replace('\\', "/"))
}

/// Reads the file that `reference` names, which must be of this `kind`. `take` gets its root and its folder.
pub fn read<T>(
    reference: &Item,
    folder: &Path,
    kind: &str,
    context: &mut Context,
    take: impl FnOnce(&Node, &Path, &mut Context) -> Read<T>,
) -> Read<T> {
    let (files, store) = (&mut context.files, &context.options.store);
    files.tried += 1;
    if files.tried > limits::FILES {
        return Err(
            reference.error(format!("the map names more files than the limit of {}", grouped(limits::FILES)))
        );
    }
    let asked = named(reference, folder);
    let shown = shortened(&reference.text());
    let path = find(&asked, folder, store).ok_or_else(|| {
        let lack = store.absence();
        reference.error(format!("the {kind} \"{shown}\" {lack}; put it at that path or beside this file"))
    })?;
    if path != asked {
        context
            .warnings
            .add("files were found by another spelling, or beside the file that names them", &shown);
    }
    files.bytes += store.size(&path).unwrap_or(0);
    if files.bytes > FILE_BYTES as u64 {
        let problem =
            format!("the files that the map names are larger than the limit of {} MiB", FILE_BYTES >> 20);
        return Err(reference.error(problem));
    }
    let origin = path.display().to_string();
    let text = store.read(&path)?;
    files.paths.push(path.clone());
    let wrong = || reference.error(format!("\"{shown}\" is not a Tiled {kind}"));
    if !text.trim_start().starts_with(['<', '{', '/']) {
        return Err(wrong());
    }
    let document = Document::new(&text, &origin)?;
    let root = document.root()?;
    // Early JSON tilesets have no `type`.
    if root.kind() != kind && !(root.kind().is_empty() && (root.has("tilewidth") || root.has("object"))) {
        return Err(wrong());
    }
    take(&root, path.parent().unwrap_or(folder), context)
}

/// Maps travel: from Windows, where letter case does not count, and into folders without their old neighbours.
fn find(asked: &Path, folder: &Path, store: &Store) -> Option<PathBuf> {
    let is_file = |path: &Path| store.size(path).is_some();
    if is_file(asked) {
        return Some(asked.into());
    }
    let beside = || in_any_case(&folder.join(asked.file_name()?), store);
    in_any_case(asked, store).filter(|it| is_file(it)).or_else(beside).filter(|it| is_file(it))
}

fn in_any_case(path: &Path, store: &Store) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path.components() {
        let name = match component {
            Component::Normal(name) if !store.has(&found.join(name)) => {
                let folded = |name: &std::ffi::OsStr| {
                    crate::build::names::normalized(&name.to_string_lossy()).to_lowercase()
                };
                let wanted = folded(name);
                store.names_in(&found).into_iter().find(|it| folded(it) == wanted)?
            }
            other => other.as_os_str().to_owned(),
        };
        found.push(name);
    }
    Some(found)
}

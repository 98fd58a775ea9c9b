//! The classes of the Tiled project that a map belongs to. A map holds only the values that differ from their defaults.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::context::Context;
use super::marks::Attributes;
use super::properties;
use crate::import::Read;
use crate::import::document::{Document, Item, Node};
use crate::store::Store;

/// How many folders above a map's own are searched.
const FOLDERS_ABOVE: usize = 4;
/// Classes that are members of each other are followed this far.
const NESTING: usize = 16;

/// Reads the classes of the nearest project whose folders hold the map, if there is one.
pub fn read_classes(folder: &Path, context: &mut Context) {
    let store = &context.options.store;
    let folder = store.real(folder);
    for path in folder.ancestors().take(FOLDERS_ABOVE + 1).flat_map(|it| projects_in(it, store)) {
        match read(&path, &folder, context) {
            Ok(true) => return context.files.paths.push(path),
            Ok(false) => {}
            Err(error) => context
                .warnings
                .add("left out the classes of a project that cannot be read", &error.to_string()),
        }
    }
}

fn projects_in(folder: &Path, store: &Store) -> Vec<PathBuf> {
    let paths = store.names_in(folder).into_iter().map(|name| folder.join(name));
    let is_project = |it: &PathBuf| it.extension().is_some_and(|it| it == "tiled-project");
    paths.filter(|it| is_project(it) && store.size(it).is_some()).collect()
}

/// Returns whether the map's folder is one of the project's.
fn read(path: &Path, map_folder: &Path, context: &mut Context) -> Read<bool> {
    let store = &context.options.store;
    let (text, origin) = (store.read(path)?, path.file_name().unwrap_or_default().to_string_lossy());
    let document = Document::new(&text, &origin)?;
    let (root, own) = (document.root()?, path.parent().unwrap_or(path));
    let holds_map = |folder: &Item| map_folder.starts_with(store.real(&own.join(&*folder.text())));
    let folders = root.list("folders")?;
    if !folders.is_empty() && own != map_folder && !folders.iter().any(holds_map) {
        return Ok(false);
    }
    let types = root.list("propertyTypes")?.into_iter().map(Item::open).collect::<Read<Vec<_>>>()?;
    let names = Vec::from_iter(types.iter().map(|it| it.text("name").into_owned()));
    let mut unread: FxHashMap<_, _> = names.iter().cloned().zip(types).collect();
    names.iter().try_for_each(|name| add_class(name, &mut unread, 0, context)).map(|()| true)
}

/// Adds the classes of its members first, whose defaults are part of its own.
fn add_class(name: &str, unread: &mut FxHashMap<String, Node>, depth: usize, context: &mut Context) -> Read {
    let Some(members) = unread.remove(name).and_then(|class| class.get("members")) else { return Ok(()) };
    let listed = properties::listed(members)?;
    for (_, class) in listed.classes.iter().filter(|_| depth < NESTING) {
        add_class(class, unread, depth + 1, context)?;
    }
    let mut attributes = Attributes::default();
    attributes.set_properties(listed, context).map_err(|problem| members.error(problem))?;
    let marks = attributes.marks("", "", context);
    context.classes.insert(name.into(), marks);
    Ok(())
}

//! Other programs' files, as scenes.
//!
//! An importer reads a `document`, fills a `draft` with bodies and joints, and keeps `warnings` of all that it
//! changes or leaves out. The draft is printed as an ordinary scene, so an imported file and the scene that is
//! written from it cannot differ.

mod document;
mod draft;
mod limits;
mod options;
mod outline;
mod properties;
pub(crate) mod rube;
mod tiled;
pub(crate) mod warnings;

use std::path::Path;

use document::Document;
pub(crate) use options::Converted;
pub use options::Options;

use crate::{Format, SceneError};

type Read<T = ()> = Result<T, SceneError>;

/// Converts the text of the file at `path`, which is R.U.B.E's or Tiled's.
pub(crate) fn convert(format: Format, text: &str, path: &Path, options: &Options) -> Read<Converted> {
    let origin = path.display().to_string();
    let document = Document::new(text, &origin)?;
    let (root, name) = (document.root()?, path.file_stem().unwrap_or_default().to_string_lossy());
    let problem = match &*root.kind() {
        _ if root.has("metaworld") => {
            "is R.U.B.E's own format; export the scene from the editor as JSON, and give that file"
        }
        _ if format == Format::Rube => return rube::convert(&root, &name),
        "tileset" => "is a Tiled tileset; give a map that uses it",
        "template" => "is a Tiled template; give a map that uses it",
        kind if root.is_xml() && kind != "map" => {
            "is XML, but not a Tiled map, which starts with <map>; a scene is a JSON file"
        }
        _ if root.has("maps") => "is a Tiled world; give one of its maps",
        _ => return tiled::convert(&root, path, &name, options),
    };
    Err(SceneError::of_file(&origin, problem))
}

//! Other programs' files, as scenes.
//!
//! An importer reads a `document`, fills a `draft` with bodies and joints, and keeps `notes` of all that it
//! changes or leaves out. The draft is printed as an ordinary scene, so an imported file and the scene that is
//! written from it cannot differ.

mod document;
mod draft;
mod figure;
mod limits;
mod notes;
mod rube;
mod tiled;

use std::path::{Path, PathBuf};

use document::{Document, Node};

use crate::SceneError;
use crate::relaxed::{self, Token};

type Read<T = ()> = Result<T, SceneError>;

/// A kind of file that another program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// R.U.B.E's exported JSON.
    Rube,
    /// A Tiled map, as XML or JSON.
    Tiled,
}

/// What a Tiled map does not say itself.
///
/// Each list holds names, in any letter case: of layers, groups, objects, classes, or properties that are true. A
/// name that the map does not have is an error.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The map's scale. Without it, the map's `pixelsPerMetre` property decides, or else a tile is a metre wide.
    pub pixels_per_metre: Option<f64>,
    /// If there are any, these are solid, and nothing else is but moving bodies.
    pub solid: Vec<String>,
    /// These become dynamic bodies.
    pub dynamic: Vec<String>,
    /// These are left out.
    pub ignore: Vec<String>,
}

/// What an importer gives.
pub(crate) struct Converted {
    pub format: Format,
    /// A scene.
    pub text: String,
    pub warnings: Vec<String>,
    /// Those that were read beside the first.
    pub files: Vec<PathBuf>,
}

/// Converts the text of the file at `path`, unless it is no other program's.
pub(crate) fn convert(text: &str, path: &Path, options: &Options) -> Read<Option<Converted>> {
    let is_xml = document::is_xml(text);
    if !is_xml && has_bodies(text) {
        return Ok(None);
    }
    let origin = path.display().to_string();
    let document = Document::new(text, &origin)?;
    let root = match document.root() {
        Ok(root) => root,
        // The scene reader has the better advice for a mistake in JSON.
        Err(_) => return Ok(None),
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let problem = match &*root.kind() {
        "map" => return tiled::convert(&root, path, &name, options).map(Some),
        "tileset" => "is a Tiled tileset; give a map that uses it",
        "template" => "is a Tiled template; give a map that uses it",
        "world" if root.has("maps") => "is a Tiled world; give one of its maps",
        _ if is_xml => "is XML, but not a Tiled map, which starts with <map>; a scene is a JSON file",
        _ if root.has("layers") && root.has("tilewidth") => {
            return tiled::convert(&root, path, &name, options).map(Some);
        }
        _ if root.has("metaworld") => {
            "is R.U.B.E's own format; export the scene from the editor as JSON, and give that file"
        }
        _ if is_rube(&root) => return rube::convert(&root, &name).map(Some),
        _ => return Ok(None),
    };
    Err(SceneError::of_file(&origin, problem))
}

/// Whether it has the list that only our own scenes have. The search ends there, so a large scene pays nothing. A
/// text that cannot be scanned is also the scene reader's to refuse.
fn has_bodies(text: &str) -> bool {
    let mut depth = 0_usize;
    let watch = |token: Token| {
        match token {
            Token::Open { key } if depth == 1 && key.eq_ignore_ascii_case(b"bodies") => {
                return Err(String::new());
            }
            Token::Open { .. } => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            Token::Member => {}
        }
        Ok(())
    };
    relaxed::standardise(text, watch).is_err()
}

/// A `body` alone may be a slip for `bodies`, so it takes more than that.
fn is_rube(root: &Node) -> bool {
    let first = root.list("body").ok().and_then(|bodies| bodies.first()?.open().ok());
    ["velocityIterations", "stepsPerSecond", "autoClearForces", "continuousPhysics"]
        .iter()
        .any(|key| root.has(key))
        || first.is_some_and(|body| body.has("fixture") || body.number("type").is_ok_and(|it| it.is_some()))
}

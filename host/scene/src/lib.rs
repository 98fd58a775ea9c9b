//! Scene files, and the [`World`] that each describes.
//!
//! ```
//! let scene = enginebay_scene::Scene::parse(r#"{ "bodies": [ { "ragdoll": {} } ] }"#, "example")?;
//! assert_eq!(scene.world.body_count(), 10);
//! # anyhow::Ok(())
//! ```
//!
//! A file's text is recognised (`detect`) and, if it is another program's, converted (`import`). It is read as JSON
//! (`json`) into the types of `format`, and `build` turns those into bodies and joints. A mistake at any stage comes
//! back as a [`SceneError`] with its file, line and field. `save` goes the other way, `export` writes another program's
//! file, and [`edit`] changes a text in place.
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `import` | Tiled's maps and R.U.B.E's exports, and `export` |
//! | `schema` | `schema`, the JSON Schema of the format, and the editor in `edit`, which follows it |
//! | `write` | `write_file` and its kin |
//!
//! This crate knows no engine, and prints nothing.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(not(feature = "schema"), allow(dead_code, reason = "parts of the readers serve only the editor"))]

mod build;
mod case_edit;
mod detect;
#[cfg_attr(not(feature = "schema"), path = "edit/absent.rs")]
pub mod edit;
mod error;
#[cfg(feature = "import")]
pub mod export;
mod format;
#[cfg_attr(not(feature = "import"), path = "import/absent.rs")]
pub mod import;
mod include;
mod json;
mod limits;
mod open;
mod origins;
mod print;
mod save;
mod store;
mod verbatim;
#[cfg(feature = "write")]
mod write;

use anyhow::Result;
use enginebay_api::{Feature, Vec2};
#[cfg(feature = "import")]
use enginebay_world::polygon;
use enginebay_world::quantity::{Expectation, Mistake, Quantity};
use enginebay_world::{Bounds, Serial, World};

pub use case_edit::{CaseEdit, Named};
pub use detect::{Format, detect};
pub use enginebay_world::Units;
pub use error::SceneError;
#[cfg(feature = "schema")]
pub use format::schema;
pub use include::Included;
pub use json::Json;
pub use limits::FILE_BYTES;
pub use open::{SceneText, read_text};
pub use origins::{Origin, Origins};
pub use save::SavedState;
#[cfg(feature = "write")]
pub use write::{Existing, encoded_like, write_file, write_file_from};

/// A world at its first tick, and how to show it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// Its own name, or else its file's. Like every text here, it holds no control characters.
    pub name: String,
    /// One line; may be empty.
    pub description: String,
    /// In SI units, whatever the file's are.
    pub world: World,
    /// Those of the file, which output about the world should use too.
    pub units: Units,
    /// What the view must take in at first, in metres. Without it, the view fits the world.
    pub camera: Option<Bounds>,
    /// The body that the view then moves with.
    pub follow: Option<Follow>,
    /// How many ticks a run lasts, if the scene gives `steps` or `seconds`.
    pub steps: Option<u64>,
    /// What should hold of such a run.
    pub expect: Vec<Expectation>,
    /// What is allowed but probably not meant, each with its file and line.
    pub warnings: Vec<String>,
    /// Which entry of the text each body and joint comes from.
    pub origins: Origins,
}

/// A body that a view moves with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Follow {
    /// Which body.
    pub body: Serial,
    /// Metres from its centre to the middle of the view.
    pub offset: Vec2,
}

/// What a list says of a scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// As [`Scene::name`].
    pub name: String,
    /// As [`Scene::description`].
    pub description: String,
    /// How many it starts with.
    pub bodies: u64,
    /// How many it starts with.
    pub joints: u64,
    /// Every feature that it uses, in order.
    pub needs: Vec<Feature>,
}

impl Summary {
    /// Like [`Scene::parse`], but quick for a huge scene: of a pattern that has no name it makes one copy, and
    /// counts the rest. It therefore misses a few mistakes, such as a scatter that finds no room.
    pub fn parse(text: &str, origin: &str) -> Result<Summary> {
        Ok(build::summary(&format::read(text, origin)?)?)
    }
}

impl Scene {
    /// Reads a text, which messages call `origin`. Every error holds a [`SceneError`]. A scene
    /// with an `include` needs a [`SceneText`].
    pub fn parse(text: &str, origin: &str) -> Result<Scene> {
        Ok(build::scene(&format::read(text, origin)?, &[])?)
    }

    /// Reads a quantity that is about this scene's bodies and joints.
    pub fn quantity(&self, text: &str) -> Result<Quantity, Mistake> {
        let quantity = build::names::normalized(text).parse::<Quantity>();
        let quantity = quantity.map_err(|mistake| mistake.with_advice(&self.world))?;
        quantity.check(&self.world).map(|()| quantity)
    }

    /// Reads an expectation that is about this scene's bodies and joints.
    pub fn expectation(&self, text: &str) -> Result<Expectation, Mistake> {
        let expectation = build::names::normalized(text).parse::<Expectation>();
        let expectation = expectation.map_err(|mistake| mistake.with_advice(&self.world))?;
        expectation.check(&self.world).map(|()| expectation)
    }

    /// Adds the `bodies` and `joints` of a text to the world as it is now, in this scene's units. The joints may
    /// name bodies that are there already. After an error, the entries before the faulty one may have been added.
    pub fn add(&mut self, text: &str, origin: &str) -> Result<()> {
        Ok(build::addition(&format::read(text, origin)?, self)?)
    }
}

//! What a user opens: a scene, or a recording with its scene inside.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use enginebay_scene::{Format, Scene, SceneText, detect, import};
use enginebay_world::World;

use crate::Recording;

/// A scene with the text that it was read from, and any recording that came with it. Clones share all that.
#[derive(Clone)]
pub struct Document {
    scene: Arc<Scene>,
    text: Arc<SceneText>,
    recording: Option<Arc<Recording>>,
    source: Option<Arc<Files>>,
}

/// What it takes to read a document again, and to know when to.
#[derive(Debug)]
pub(crate) struct Files {
    pub path: PathBuf,
    pub options: import::Options,
    /// Each file that it came from, as it was before the reading.
    pub stamps: Vec<(PathBuf, Stamp)>,
}

/// When a file was written, and its length. `None` for anything but a plain file.
pub(crate) type Stamp = Option<(SystemTime, u64)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok().filter(|it| it.is_file())?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Document {
    /// A text that is a scene or a recording. No file is watched for it.
    pub fn new(text: SceneText) -> Result<Document> {
        let recording =
            (detect(&text.text) == Format::Recording).then(|| Recording::parse(&text.text, &text.origin));
        let recording = recording.transpose()?.map(Arc::new);
        let text = recording.as_ref().map(|it| it.scene_text(&text.origin)).unwrap_or(text);
        let mut scene = text.scene()?;
        recording.iter().for_each(|recording| recording.name_scene(&mut scene));
        Ok(Document { scene: Arc::new(scene), text: Arc::new(text), recording, source: None })
    }

    /// Reads a recording, or whatever [`SceneText::read`] does. They are told apart by content.
    pub fn read(path: impl AsRef<Path>, options: &import::Options) -> Result<Document> {
        let path = path.as_ref();
        let before = stamp(path);
        let text = SceneText::read(path, options)?;
        let others = text.files.iter().filter(|file| *file != path).map(|file| (file.clone(), stamp(file)));
        let stamps = [(path.to_owned(), before)].into_iter().chain(others).collect();
        let source = Some(Arc::new(Files { path: path.into(), options: options.clone(), stamps }));
        Ok(Document { source, ..Document::new(text)? })
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.source.as_ref().map(|source| source.path.as_path())
    }

    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_deref()
    }

    /// The text of a scene that starts as a world of this document's is now.
    pub fn text_at(&self, world: &World) -> Result<String> {
        self.scene.text_at(&self.text, world)
    }

    pub(crate) fn text(&self) -> &Arc<SceneText> {
        &self.text
    }

    pub(crate) fn files(&self) -> Option<&Arc<Files>> {
        self.source.as_ref()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Document").field("origin", &self.text.origin).finish_non_exhaustive()
    }
}

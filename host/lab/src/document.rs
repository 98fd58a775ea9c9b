//! What a user opens: a scene, or a recording or a conformance case with its scene inside.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use enginebay_scene::edit::{Edited, Editor};
use enginebay_scene::{Format, SavedState, Scene, SceneText, detect, import};
use enginebay_world::World;

use crate::check::Case;
use crate::recording::Entry;
use crate::{BorrowedInputs, Clock, Recording};

/// Simulated seconds that a run lasts if its scene does not say.
const USUAL_SECONDS: f64 = 5.0;

/// A scene with the text that it was read from, and any recording that came with it. Clones share all that.
#[derive(Clone)]
pub struct Document {
    scene: Arc<Scene>,
    text: Arc<SceneText>,
    /// The text as it was read, before any edits.
    saved: Arc<SceneText>,
    /// Of those two texts. Each is made once, as that takes a pass over the whole text.
    editors: [Arc<OnceLock<Edited<Editor>>>; 2],
    recording: Option<Arc<Recording>>,
    borrowed: Option<Arc<BorrowedInputs>>,
    /// The edits of a conformance case, if it is one.
    script: Option<Arc<[Entry]>>,
    source: Option<Arc<Files>>,
    /// Whether its file is a scene, and neither a recording nor another program's.
    is_own: bool,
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
    /// A text that is a scene, a recording or one conformance case. No file is watched for it.
    pub fn new(text: SceneText) -> Result<Document> {
        let format = detect(&text.text);
        if format == Format::Case {
            let case = Case::parse_one(&text.text, &text.origin)?;
            return case.document(case.first_rate());
        }
        let recording = (format == Format::Recording).then(|| Recording::parse(&text.text, &text.origin));
        let recording = recording.transpose()?.map(Arc::new);
        let text = recording.as_ref().map(|it| it.scene_text(&text.origin)).unwrap_or(text);
        let (scene, text) = (parse(&text, recording.as_deref())?, Arc::new(text));
        Ok(Document {
            scene,
            saved: Arc::clone(&text),
            editors: std::array::repeat(Arc::default()),
            text,
            recording,
            borrowed: None,
            script: None,
            source: None,
            is_own: false,
        })
    }

    /// The same document with another text for its scene. It keeps its file, but no recording.
    pub fn edited(&self, written: String) -> Result<Document> {
        self.with_text(self.text.edited(written)?)
    }

    pub(crate) fn with_text(&self, text: SceneText) -> Result<Document> {
        let mut scene = text.scene()?;
        // A recording has named its scene, which may have had its name from its own file.
        if self.source.is_some() && !self.is_own && self.text.converted_from.is_none() {
            scene.name.clone_from(&self.scene.name);
        }
        let moved = self.path().filter(|_| text.files != self.text.files);
        let source = moved.map(|path| self.files_for(path, &text)).or(self.source.clone());
        let editors = [Arc::default(), Arc::clone(&self.editors[1])];
        Ok(Document {
            scene: Arc::new(scene),
            text: Arc::new(text),
            editors,
            recording: None,
            source,
            ..self.clone()
        })
    }

    /// Reads a recording, or whatever [`SceneText::read`] does. They are told apart by content.
    pub fn read(path: impl AsRef<Path>, options: &import::Options) -> Result<Document> {
        let path = path.as_ref();
        let before = stamp(path);
        let text = SceneText::read(path, options)?;
        let others = text.files.iter().filter(|file| *file != path).map(|file| (file.clone(), stamp(file)));
        let stamps = [(path.to_owned(), before)].into_iter().chain(others).collect();
        let source = Some(Arc::new(Files { path: path.into(), options: options.clone(), stamps }));
        let is_own = detect(&text.text) == Format::Scene && text.converted_from.is_none() && before.is_some();
        let document = Document::new(text)?;
        Ok(Document { source, is_own, ..document })
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// How many ticks a run of it lasts.
    pub fn steps(&self) -> u64 {
        let usual = || Clock::of(self).tick_at(USUAL_SECONDS).round() as u64;
        let own = self.recording().map(Recording::steps).or(self.scene.steps);
        own.unwrap_or_else(|| usual().max(self.borrowed_inputs().map_or(0, |it| it.ticks)))
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.source.as_ref().map(|source| source.path.as_path())
    }

    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_deref()
    }

    /// Every file that it was read from.
    pub fn paths(&self) -> Vec<PathBuf> {
        let own = self.source.iter().flat_map(|source| &source.stamps).map(|(path, _)| path.clone());
        own.chain(self.borrowed.iter().flat_map(|inputs| inputs.source.paths())).collect()
    }

    /// Those that it has [borrowed](Self::borrow_inputs) from a recording.
    pub fn borrowed_inputs(&self) -> Option<&BorrowedInputs> {
        self.borrowed.as_deref()
    }

    /// What is done to the scene in every run, whatever the user does.
    pub(crate) fn script(&self) -> &[Entry] {
        self.script.as_deref().unwrap_or_default()
    }

    pub(crate) fn is_case(&self) -> bool {
        self.script.is_some()
    }

    /// Whether its file holds inputs beside the scene, as a recording and a case do.
    pub(crate) fn has_own_inputs(&self) -> bool {
        self.recording.is_some() || self.is_case()
    }

    pub(crate) fn with_script(self, script: Vec<Entry>) -> Document {
        Document { script: Some(script.into()), ..self }
    }

    pub(crate) fn set_tape(&mut self, recording: Option<Recording>, borrowed: Option<BorrowedInputs>) {
        (self.recording, self.borrowed) = (recording.map(Arc::new), borrowed.map(Arc::new));
    }

    /// The scene's world. Unless a clone shares it, it is moved out, so that a huge one is not held twice; the
    /// document then has an empty world until it is [parsed again](Self::parse_again).
    pub fn take_world(&mut self) -> World {
        match Arc::get_mut(&mut self.scene) {
            Some(scene) => std::mem::take(&mut scene.world),
            None => self.scene.world.clone(),
        }
    }

    /// The same document with a scene of its own, made from the text.
    pub fn parse_again(&self) -> Result<Document> {
        Ok(Document { scene: parse(&self.text, self.recording())?, ..self.clone() })
    }

    /// A scene that starts as a world of this document's is now.
    pub fn save_state(&self, world: &World) -> Result<SavedState> {
        self.scene.saved_state(&self.text, world)
    }

    pub(crate) fn text(&self) -> &Arc<SceneText> {
        &self.text
    }

    pub(crate) fn saved(&self) -> &Arc<SceneText> {
        &self.saved
    }

    /// The same, as if its present text had been read.
    pub(crate) fn as_saved(&self) -> Document {
        Document {
            saved: Arc::clone(&self.text),
            editors: std::array::repeat(Arc::clone(&self.editors[0])),
            ..self.clone()
        }
    }

    /// Reads the present text. Clone it to change that.
    pub(crate) fn editor(&self) -> Result<&Editor> {
        editor_of(&self.text, &self.editors[0])
    }

    pub(crate) fn saved_editor(&self) -> Result<&Editor> {
        editor_of(&self.saved, &self.editors[1])
    }

    pub(crate) fn is_edited(&self) -> bool {
        !Arc::ptr_eq(&self.text, &self.saved) && self.text.written() != self.saved.written()
    }

    /// The file that its text can be saved to.
    pub(crate) fn own_file(&self) -> Option<&Path> {
        self.path().filter(|_| self.is_own)
    }

    /// The text that a file at a path must have, and the document that is then read from it. Nothing is written.
    pub(crate) fn moved_to(&self, path: &Path) -> Result<Document> {
        let mut text = SceneText::clone(&self.text);
        ensure!(
            text.included.is_empty() || !text.files.is_empty(),
            "The files that it includes are only in the recording. Save a moment as a flat scene instead."
        );
        (text.text, text.origin) = (self.text.moved_to(path)?, path.display().to_string());
        if text.converted_from.take().is_some() {
            (text.files, text.warnings) = Default::default();
        }
        text.files = [path.to_owned()].into_iter().chain(text.files.into_iter().skip(1)).collect();
        let source = Some(self.files_for(path, &text));
        Ok(Document { source, is_own: true, ..Document::new(text)? })
    }

    /// Those that it has read already keep their stamps, so that a change since then is still noticed.
    fn files_for(&self, path: &Path, text: &SceneText) -> Arc<Files> {
        let known = |file| self.source.as_ref()?.stamps.iter().find(|(it, _)| it == file).cloned();
        let stamps = text.files.iter().map(|file| known(file).unwrap_or_else(|| (file.clone(), stamp(file))));
        Arc::new(Files { path: path.into(), options: self.import_options(), stamps: stamps.collect() })
    }

    pub(crate) fn import_options(&self) -> import::Options {
        self.source.as_ref().map(|it| it.options.clone()).unwrap_or_default()
    }

    pub(crate) fn files(&self) -> Option<&Arc<Files>> {
        self.source.as_ref()
    }
}

fn editor_of<'e>(text: &SceneText, made: &'e OnceLock<Edited<Editor>>) -> Result<&'e Editor> {
    Ok(made.get_or_init(|| Editor::new(text.written(), &text.origin)).as_ref().map_err(Clone::clone)?)
}

fn parse(text: &SceneText, recording: Option<&Recording>) -> Result<Arc<Scene>> {
    let mut scene = text.scene()?;
    recording.into_iter().for_each(|recording| recording.name_scene(&mut scene));
    Ok(Arc::new(scene))
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Document").field("origin", &self.text.origin).finish_non_exhaustive()
    }
}

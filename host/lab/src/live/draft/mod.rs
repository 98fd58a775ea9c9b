//! The open scene's text while the user works on it.
//!
//! The text is the document, and a run is a text with a tape of inputs. A slider or a tool changes the text. The run
//! that is going on then gets [`inputs`] with the same effect, which are marked as edits on its tape; where there are
//! none, it starts again from the new text. Starting again drops the edits from the tape and keeps the rest, the
//! *drive*, whose serial numbers the [`Roster`] translates.

mod change;
mod history;
pub(super) mod inputs;
mod motors;
pub(super) mod tuning;

use std::sync::Arc;

use enginebay_scene::edit::{Comparison, Conflict, Difference, Path};
use enginebay_scene::{Origin, Scene, SceneText};
use enginebay_world::{Joint, JointSerial, Serial};

pub(super) use crate::roster::Roster;
pub(super) use change::Work;
pub use change::{Change, Gesture};
pub(super) use history::{History, State, Step};
pub use motors::MotorEffect;
pub use tuning::{BodyKey, JointKey, Scope, Tuning};

use crate::Document;

/// One version of the text, with all that follows from it.
#[derive(Clone)]
pub(super) struct Version {
    pub document: Document,
    pub roster: Arc<Roster>,
}

pub(super) struct Draft {
    pub now: Version,
    /// Of the saved text with the present one.
    pub comparison: Arc<Comparison>,
    pub motor_effects: Arc<[MotorEffect]>,
    /// The last that was not edited.
    pub saved: Document,
    pub history: History,
    /// The last change, and the document before its gesture, for as long as that may go on.
    pub gesture: Option<(Change, Document)>,
    /// The file as it was changed outside, while the user is asked which side wins.
    pub conflict: Option<(Document, Arc<[Conflict]>)>,
    pub drive: Drive,
    pub revision: u64,
    pub handled: u64,
    pub reselected: (u64, Option<Serial>),
}

/// What is known of the inputs on the tape that are no edits.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    /// Whether some have come since a recording was last saved.
    pub is_new: bool,
    /// Whether it was run again, which shows that it is of use.
    pub was_rerun: bool,
}

impl Draft {
    pub fn new(document: Document) -> Draft {
        let roster = Arc::new(Roster::new(document.scene()));
        let (comparison, motor_effects, history, gesture, conflict, drive, reselected) = Default::default();
        let (saved, now) = (document.clone(), Version { document, roster });
        let mut draft = Draft {
            now,
            saved,
            comparison,
            motor_effects,
            history,
            gesture,
            conflict,
            drive,
            revision: 1,
            handled: 0,
            reselected,
        };
        draft.compare();
        draft
    }

    /// Call it whenever the present or the saved text has changed.
    pub fn compare(&mut self) {
        let document = &self.now.document;
        if !document.is_edited() {
            self.saved = document.clone();
        }
        let with_motors =
            document.text().written().contains("motor").then(|| document.editor().ok()).flatten();
        self.motor_effects = with_motors.map(MotorEffect::all).unwrap_or_default().into();
        let texts = document.is_edited().then(|| document.saved_editor().ok().zip(document.editor().ok()));
        self.comparison =
            texts.flatten().map(|(saved, now)| Comparison::new(saved, now)).unwrap_or_default().into();
    }

    pub fn status(&self, has_unsaved_drive: bool) -> DocumentStatus {
        let Version { document, roster } = &self.now;
        DocumentStatus {
            source: Arc::clone(document.text()),
            revision: self.revision,
            handled: self.handled,
            undo: self.history.undo.back().map(|step| Arc::clone(&step.label)),
            redo: self.history.redo.back().map(|step| Arc::clone(&step.label)),
            is_unsaved: document.is_edited(),
            has_unsaved_drive,
            has_own_file: document.own_file().is_some(),
            conflicts: self.conflict.as_ref().map(|(_, conflicts)| Arc::clone(conflicts)),
            reselected: self.reselected,
            motor_effects: Arc::clone(&self.motor_effects),
            scene: Arc::clone(document.scene()),
            saved_scene: Arc::ptr_eq(self.saved.saved(), document.saved())
                .then(|| Arc::clone(self.saved.scene())),
            comparison: Arc::clone(&self.comparison),
            roster: Arc::clone(roster),
        }
    }
}

/// The open scene's text, and how it differs from what is saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DocumentStatus {
    /// What [`Status::scene`](super::Status::scene) is built from.
    pub source: Arc<SceneText>,
    /// It goes up whenever that changes.
    pub revision: u64,
    /// The [number](Change::number) of the last change that was applied or refused.
    pub handled: u64,
    /// The label of the step that would be undone.
    pub undo: Option<Arc<str>>,
    /// The label of the step that would be redone.
    pub redo: Option<Arc<str>>,
    /// Whether the text differs from the one that was opened or last saved.
    pub is_unsaved: bool,
    /// Whether the tape holds a drive that is worth asking about, and that no saved recording has.
    pub has_unsaved_drive: bool,
    /// Whether it can be saved without asking for a name.
    pub has_own_file: bool,
    /// While the file and the unsaved changes disagree: see [`Resolve`](super::Request::Resolve).
    pub conflicts: Option<Arc<[Conflict]>>,
    /// Counts the times that the selected body has got another serial, and gives the last.
    pub reselected: (u64, Option<Serial>),
    pub motor_effects: Arc<[MotorEffect]>,
    scene: Arc<Scene>,
    /// Unless the saved text has never been the present one.
    saved_scene: Option<Arc<Scene>>,
    comparison: Arc<Comparison>,
    roster: Arc<Roster>,
}

impl DocumentStatus {
    /// How the text differs from the saved one.
    pub fn changes(&self) -> &[Difference] {
        &self.comparison.differences
    }

    /// Whether a value of the text, or anything inside it, differs from the saved one.
    pub fn is_changed(&self, path: &Path) -> bool {
        self.comparison.touching(path).next().is_some()
    }

    /// Where a body of the running world is written. `None` for a spawn, and for a body of an included file.
    pub fn origin(&self, body: Serial) -> Option<Origin> {
        self.scene.origins.body(self.roster.body(body)?)
    }

    /// Whether the scene starts with a body of the running world, from its own text or an included file.
    pub fn is_written(&self, body: Serial) -> bool {
        self.roster.body(body).is_some()
    }

    /// Where a joint of the running world is written.
    pub fn joint_origin(&self, joint: JointSerial) -> Option<Origin> {
        self.scene.origins.joint(self.roster.joint(joint)?)
    }

    /// A joint of the running world as the text has it, whatever actions have done to it since.
    pub fn written_joint(&self, joint: JointSerial) -> Option<&Joint> {
        find_joint(&self.scene, self.roster.joint(joint)?)
    }

    /// A joint of the running world as the saved text has it, if that is known.
    pub fn saved_joint(&self, joint: JointSerial) -> Option<&Joint> {
        let (saved, serial, entry) =
            (self.saved_scene.as_ref()?, self.roster.joint(joint)?, self.joint_origin(joint)?.entry);
        let place = serial.0 - self.scene.origins.joints_of(entry).next()?.0;
        find_joint(
            saved,
            saved.origins.joints_of(self.comparison.matching.earlier(entry)?).nth(place as usize)?,
        )
    }
}

fn find_joint(Scene { world, .. }: &Scene, serial: JointSerial) -> Option<&Joint> {
    world
        .find_joint(serial)
        .and_then(|id| world.joint(id))
        .or_else(|| world.joints().find(|it| it.serial() == serial))
}

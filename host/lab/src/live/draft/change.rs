//! The changes that a window can ask for in the open scene's text.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use enginebay_scene::edit::{Difference, Editor, Path};

use super::Tuning;

static NUMBERS: AtomicU64 = AtomicU64::new(1);

/// One drag of the pointer. Its changes are one step to undo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gesture(u64);

impl Gesture {
    /// Unlike any other.
    pub fn new() -> Gesture {
        Gesture(NUMBERS.fetch_add(1, Ordering::Relaxed))
    }
}

impl Default for Gesture {
    fn default() -> Gesture {
        Gesture::new()
    }
}

/// One step that can be undone. If it leaves the scene invalid it is refused, with a message.
#[derive(Clone)]
pub struct Change {
    pub(in crate::live) label: Arc<str>,
    pub(in crate::live) work: Work,
    pub(in crate::live) gesture: Option<Gesture>,
    number: u64,
}

type Edit = dyn Fn(&mut Editor) -> Result<()> + Send + Sync;
type Choice = dyn Fn(&Difference) -> bool + Send + Sync;

#[derive(Clone)]
pub(in crate::live) enum Work {
    Edit(Arc<Edit>),
    Tune(Tuning),
    /// Puts the chosen differences from the saved text back.
    Revert(Arc<Choice>),
}

impl Change {
    /// `label` names the step for undo and redo. `edit` runs on the simulation's thread.
    pub fn new(label: &str, edit: impl Fn(&mut Editor) -> Result<()> + Send + Sync + 'static) -> Change {
        Change::of(label, Work::Edit(Arc::new(edit)))
    }

    /// Writes a value of some running bodies or joints wherever the text must have it.
    pub fn tune(tuning: Tuning) -> Change {
        Change::of(tuning.label(), Work::Tune(tuning))
    }

    /// Gives a path the value that the saved text has.
    pub fn revert(path: Path) -> Change {
        Change::revert_where(move |it| {
            let is_removed = it.is_entry() && it.after.is_none();
            !is_removed && (it.path.starts_with(&path) || path.starts_with(&it.path) && !it.is_entry())
        })
    }

    /// Puts some of the [differences](super::DocumentStatus::changes) from the saved text back.
    pub fn revert_where(is_chosen: impl Fn(&Difference) -> bool + Send + Sync + 'static) -> Change {
        Change::of("Put back", Work::Revert(Arc::new(is_chosen)))
    }

    /// Makes it part of a gesture. It then takes the place of that gesture's earlier changes with the same label, and
    /// so is applied to the text as it was before them.
    #[must_use]
    pub fn during(self, gesture: Gesture) -> Change {
        Change { gesture: Some(gesture), ..self }
    }

    /// It goes up with each change that is made: see [`handled`](super::DocumentStatus::handled).
    pub fn number(&self) -> u64 {
        self.number
    }

    pub(in crate::live) fn replaces(&self, earlier: &Change) -> bool {
        self.gesture.is_some() && self.gesture == earlier.gesture && self.label == earlier.label
    }

    fn of(label: &str, work: Work) -> Change {
        Change { label: label.into(), work, gesture: None, number: NUMBERS.fetch_add(1, Ordering::Relaxed) }
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Change").field("label", &self.label).finish_non_exhaustive()
    }
}

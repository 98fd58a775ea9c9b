//! A document with other values, or with the keys and the hand of a recording of another.
//!
//! A tape counts ticks and knows bodies by serial number, and a changed scene may have another rate and other
//! serials. So inputs are carried over by their time, and by the entry of their body.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use enginebay_scene::edit::{Editor, EntryId, List, Matching, Path};
use enginebay_scene::{Included, SceneText};
use enginebay_world::Serial;

use crate::recording::Entry;
use crate::roster::Roster;
use crate::{Clock, Document, Input, Recording};

/// How many of the bodies that a scene lacks for the hand are named.
const MOST_NAMED: usize = 5;

/// `PATH=VALUE`: one value of a scene, as [`Editor::assign`] takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathValue {
    pub path: String,
    pub value: String,
}

impl PathValue {
    /// The text with these values, set in order. It may be no valid scene.
    pub fn set_all(values: &[PathValue], text: &SceneText) -> Result<SceneText> {
        let (mut own, mut included) = (Editor::new(text.written(), &text.origin)?, text.included.clone());
        for PathValue { path, value } in values {
            match locate(&own, &included, path)? {
                (None, located) => {
                    if own.may_inherit(&located) {
                        own.write_gravity(&text.edited(own.clone().finish())?.scene()?)?;
                    }
                    own.assign_at(&located, value)?;
                }
                (Some(place), _) => {
                    let file = &mut included[place];
                    let mut editor = Editor::new(&*file.text, &file.origin)?;
                    editor.assign(path, value)?;
                    file.text = editor.finish();
                }
            }
        }
        let mut changed = text.edited(own.finish())?;
        for (file, edited) in changed.included.iter_mut().zip(included) {
            if file.origin == edited.origin {
                *file = edited;
            }
        }
        Ok(changed)
    }
}

/// A typed path, and which of the included files has its entry, if the scene's own text does not.
fn locate(own: &Editor, included: &[Included], typed: &str) -> Result<(Option<usize>, Path)> {
    let refusal = match own.path(typed) {
        Ok(path) => return Ok((None, path)),
        Err(refusal) => refusal,
    };
    for (place, file) in included.iter().enumerate() {
        let editor = Editor::new(&*file.text, &file.origin)?;
        let mut names = typed.match_indices('.').map(|(dot, _)| &typed[..dot]);
        if names.any(|name| List::ALL.iter().any(|&list| editor.find(list, name).is_some())) {
            return Ok((Some(place), editor.path(typed)?));
        }
    }
    Err(refusal.into())
}

impl FromStr for PathValue {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PathValue, &'static str> {
        let parts = text.split_once('=').map(|(path, value)| (path.trim(), value.trim()));
        let parts = parts.filter(|(path, value)| !path.is_empty() && !value.is_empty());
        let (path, value) = parts.ok_or("write PATH=VALUE, as in `ball.restitution=0.5`")?;
        Ok(PathValue { path: path.into(), value: value.into() })
    }
}

impl fmt::Display for PathValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.path, self.value)
    }
}

/// The keys and the hand of a recording, as a tape for another scene.
pub struct BorrowedInputs {
    /// Holds the recording.
    pub(crate) source: Document,
    pub(crate) entries: Vec<Entry>,
    /// How long the recording lasts, in the other scene's ticks.
    pub ticks: u64,
    /// What was left out.
    pub warnings: Vec<String>,
}

impl BorrowedInputs {
    /// Whether a run of that many steps leaves some unplayed.
    pub fn has_any_after(&self, steps: u64) -> bool {
        self.entries.last().is_some_and(|last| last.tick > steps)
    }
}

impl Document {
    /// Where a typed path leads: to which of the included files, if to any, and where in that text.
    pub fn locate(&self, typed: &str) -> Result<(Option<usize>, Path)> {
        locate(self.editor()?, &self.text().included, typed)
    }

    /// The same document with these values in its text, set in order. Its inputs carry over.
    pub fn with_values(&self, values: &[PathValue]) -> Result<Document> {
        if values.is_empty() {
            return Ok(self.clone());
        }
        let typed = || format!("with {}", Vec::from_iter(values.iter().map(PathValue::to_string)).join(", "));
        let mut changed = self.with_text(PathValue::set_all(values, self.text())?).with_context(typed)?;
        let [old_rate, new_rate] = [self, &changed].map(|it| it.scene().world.settings().hz);
        // Its stages are partly in seconds and partly in ticks, which its scene no longer tells apart.
        ensure!(
            !self.is_case() || old_rate == new_rate,
            "{}: a case has its rate from its `rates`. Change it there",
            typed()
        );
        if let Some(recording) = self.recording() {
            changed.set_tape(Some(self.carry_whole(recording, &changed)?), None);
        }
        self.borrowed_inputs().map_or(Ok(()), |inputs| changed.borrow_inputs(&inputs.source))?;
        Ok(changed)
    }

    /// Plays the keys and the hand of `source`'s recording on this scene, in place of any recording of its own.
    pub fn borrow_inputs(&mut self, source: &Document) -> Result<()> {
        let recording = source.recording().context("it is a scene, and no recording")?;
        let (clock, hz) = (Clock::of(source), self.scene().world.settings().hz);
        let retimed = |tick| (clock.time_at(tick) * hz).round() as u64;
        let is_played = |entry: &&Entry| {
            use Input::*;
            matches!(
                entry.input,
                Key { .. } | Grab { .. } | Drag { .. } | Release | Throw { .. } | Focus { .. }
            )
        };
        let mut entries: Vec<_> = recording.inputs.iter().filter(is_played).cloned().collect();
        entries.iter_mut().for_each(|entry| entry.tick = retimed(entry.tick));
        let missing = source.find_held_bodies(recording, &mut entries, self)?;

        let origin = &source.path().map_or("the recording".into(), |path| path.display().to_string());
        let mut warnings = Vec::new();
        if recording.inputs.iter().any(|it| !is_played(&it) && !matches!(it.input, Input::Swap { .. })) {
            warnings.push(format!(
                "{origin} also tunes, adds or deletes things; only its keys and hand are played"
            ));
        }
        if !missing.is_empty() {
            warnings.push(format!(
                "the hand in {origin} holds what this scene does not have: {}",
                missing.join(", ")
            ));
        }
        let heard = self.scene().world.keys();
        let has_effect = |entry: &Entry| match entry.input {
            Input::Key { key, .. } => heard.iter().any(|&(known, _)| known == key),
            _ => true,
        };
        if missing.is_empty() && !entries.iter().any(has_effect) {
            warnings.push(format!(
                "{origin} changes nothing: it has no hand, and no key that this scene listens to"
            ));
        }
        let ticks = retimed(recording.ticks);
        self.set_tape(None, Some(BorrowedInputs { source: source.clone(), entries, ticks, warnings }));
        Ok(())
    }

    /// From this scene's serials to those of another version of it.
    fn roster_to(&self, other: &Document) -> Result<Roster> {
        let (editor, mut roster) = (self.editor()?, Roster::new(self.scene()));
        roster.follow((self.scene(), other.scene()), editor, &Matching::new(editor, other.editor()?));
        Ok(roster)
    }

    /// This document's recording, with all its inputs, for another version of its scene.
    fn carry_whole(&self, recording: &Recording, other: &Document) -> Result<Recording> {
        let [old, new] = [self, other].map(|it| it.scene().world.settings().hz);
        // The scene's rate holds only until an input sets another.
        let sets_rate = recording.inputs.iter().find(|it| it.input.rate().is_some());
        let retimed = |tick: u64| {
            let early = sets_rate.map_or(tick, |it| it.tick.min(tick));
            (early as f64 * new / old).round() as u64 + (tick - early)
        };
        let roster = self.roster_to(other)?;
        let inputs = recording.inputs.iter().filter_map(|entry| match entry.input {
            Input::Swap { .. } => Some(entry.clone()),
            _ => Some(Entry::new(entry.tick, roster.translate(std::slice::from_ref(entry)).pop()?.input)),
        });
        let inputs = inputs.map(|entry| Entry::new(retimed(entry.tick), entry.input)).collect();
        Ok(Recording { inputs, ticks: retimed(recording.ticks), ..recording.clone() })
    }

    /// Gives the hand's entries the serials of `other`'s bodies. Those whose body it lacks are removed, and the labels
    /// of these bodies are returned.
    fn find_held_bodies(
        &self,
        recording: &Recording,
        entries: &mut Vec<Entry>,
        other: &Document,
    ) -> Result<Vec<String>> {
        if !entries.iter().any(|entry| matches!(entry.input, Input::Grab { .. } | Input::Throw { .. })) {
            return Ok(Vec::new());
        }
        let (mut roster, editor) = (self.roster_to(other)?, other.editor()?);
        // A body that was added during the recording may have been saved in the scene since. If it was not, nothing
        // tells which serials after it are its own.
        let mut first_unknown = Serial(u64::MAX);
        for entry in &recording.inputs {
            let Input::Spawn { body, joint, entry } = &entry.input else { continue };
            let named = entry["name"].as_str().and_then(|name| editor.find(List::Bodies, name));
            let is_equal = |&it: &EntryId| editor.get(&it.path()).as_ref() == Some(entry);
            match named.or_else(|| editor.entries(List::Bodies).find(is_equal)) {
                Some(saved) => roster.add(other.scene(), saved, (*body, *joint)),
                None => first_unknown = first_unknown.min(*body),
            }
        }
        let mut missing = BTreeSet::new();
        entries.retain_mut(|entry| {
            let (Input::Grab { body, .. } | Input::Throw { body, .. }) = &mut entry.input else {
                return true;
            };
            let known = || roster.body_after_restart(*body).filter(|_| *body < first_unknown);
            let found = roster.body(*body).or_else(known);
            missing.extend(found.is_none().then_some(*body));
            found.inspect(|&serial| *body = serial).is_some()
        });
        let label = |serial: Serial| {
            let body = self.scene().world.all_bodies().find(|body| body.serial() == serial);
            body.map_or_else(|| format!("body {serial}"), |body| body.label())
        };
        Ok(missing.into_iter().take(MOST_NAMED).map(label).collect())
    }
}

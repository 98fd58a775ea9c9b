//! Undo and redo: the texts before and after, and the tapes where inputs were lost.

use std::collections::VecDeque;
use std::sync::Arc;

use enginebay_scene::SceneText;
use enginebay_scene::edit::{Editor, Side, merge};

use crate::recording::Entry;

/// The oldest steps are forgotten past these, but never the last one.
const MOST_STEPS: usize = 1000;
const MOST_BYTES: usize = 256 << 20;

/// What a step puts back.
#[derive(Clone)]
pub(in crate::live) enum State {
    Text(String),
    /// For the text as it is at this place in the history, with the tick that was shown.
    Tape(Vec<Entry>, u64),
}

#[derive(Clone)]
pub(in crate::live) struct Step {
    pub label: Arc<str>,
    pub state: State,
    /// The file before and after each time that another program has saved it since.
    reloads: Vec<[Arc<SceneText>; 2]>,
}

impl Step {
    pub fn new(label: Arc<str>, state: State) -> Step {
        Step { label, state, reloads: Vec::new() }
    }

    /// Its text with what other programs have changed since, which is not for this history to undo.
    pub fn merged(&self, text: &str) -> anyhow::Result<String> {
        self.reloads.iter().try_fold(text.to_owned(), |text, [before, after]| {
            let [base, ours, theirs] =
                [before.written(), &text, after.written()].map(|it| Editor::new(it, ""));
            Ok(merge(&base?, &ours?, &theirs?, Side::Ours)?.0)
        })
    }
}

/// Each has its nearest step last.
#[derive(Default)]
pub(in crate::live) struct History {
    pub undo: VecDeque<Step>,
    pub redo: VecDeque<Step>,
}

impl History {
    pub fn steps(&mut self, is_redo: bool) -> &mut VecDeque<Step> {
        if is_redo { &mut self.redo } else { &mut self.undo }
    }

    /// Notes that another program has changed the file.
    pub fn follow_reload(&mut self, before: &Arc<SceneText>, after: &Arc<SceneText>) {
        for Step { reloads, .. } in self.undo.iter_mut().chain(&mut self.redo) {
            let first = reloads.pop_if(|[_, last]| Arc::ptr_eq(last, before)).map(|[first, _]| first);
            reloads.push([first.unwrap_or_else(|| Arc::clone(before)), Arc::clone(after)]);
        }
    }

    /// Notes how things were before something is done.
    pub fn push(&mut self, label: Arc<str>, state: State) {
        // Another drive leaves the texts that can be redone as good as they were.
        let is_tape = matches!(state, State::Tape(..));
        self.redo.retain(|step| is_tape && matches!(step.state, State::Text(_)));
        self.undo.push_back(Step::new(label, state));
        let mut bytes = 0;
        let fits = |step: &&Step| {
            bytes += match &step.state {
                State::Text(text) => text.len(),
                State::Tape(tape, _) => size_of_val(&tape[..]),
            };
            bytes <= MOST_BYTES
        };
        let kept = self.undo.iter().rev().take(MOST_STEPS).take_while(fits).count().max(1);
        self.undo.drain(..self.undo.len() - kept);
    }
}

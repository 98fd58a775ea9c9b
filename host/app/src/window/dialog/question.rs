//! A question that must be answered before the window goes on.

use std::time::SystemTime;

use egui::{Align, Context, Event, Key, Layout, ScrollArea, vec2};
use enginebay_lab::live::{Status, Unsaved};
use enginebay_scene::edit::Conflict;
use enginebay_text::{grouped, shown};

use super::modal;
use crate::window::theme::*;
use crate::window::widgets::{paragraph, text_button};
use crate::wording::counted;

/// No more changes or conflicts than this are listed.
const MOST_LISTED: usize = 8;

/// What the user chooses. Each has its key, which its button names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The one that keeps the user's work.
    Keep,
    Discard,
    Cancel,
}

pub struct Question {
    title: String,
    about: String,
    listed: Vec<String>,
    /// The labels of the answers, in their order. An empty one is not offered.
    labels: [&'static str; 3],
}

impl Question {
    /// Before the scene is left.
    pub fn to_save(status: &Status) -> Question {
        let name = file_name(status);
        if !status.document.is_unsaved && status.document.has_unsaved_drive {
            return Question {
                title: "Save the drive?".into(),
                about: format!("What you did in {name} with the keys and the hand is in no recording."),
                listed: Vec::new(),
                labels: ["Save a recording…", "Discard", "Cancel"],
            };
        }
        let changes = status.document.changes();
        let drive = if status.document.has_unsaved_drive { " So is the drive." } else { "" };
        Question {
            title: format!("Save the changes to {name}?"),
            about: format!("If you discard them, they are lost.{drive}"),
            listed: listed(changes, |it| format!("{}: {}", it.label, it.summary())),
            labels: [if status.document.has_own_file { "Save" } else { "Save as…" }, "Discard", "Cancel"],
        }
    }

    pub fn to_resolve(status: &Status, conflicts: &[Conflict]) -> Question {
        Question {
            title: format!("{} was saved by another program", file_name(status)),
            about: "It disagrees with your unsaved changes here. All other changes of both are kept.".into(),
            listed: listed(conflicts, |it| {
                format!("{}: yours {}, the file's {}", it.label, it.ours, it.theirs)
            }),
            labels: ["Keep mine", "Discard mine", ""],
        }
    }

    pub fn to_restore(unsaved: &Unsaved) -> Question {
        let minutes =
            SystemTime::now().duration_since(unsaved.changed).unwrap_or_default().as_secs() as usize / 60;
        let age = match minutes {
            0 => "less than a minute".into(),
            1..120 => counted(grouped(minutes), "minute", "minutes"),
            120..2880 => counted(grouped(minutes / 60), "hour", "hours"),
            _ => counted(grouped(minutes / 1440), "day", "days"),
        };
        let name = unsaved.path().map_or_else(|| unsaved.name(), shown);
        Question {
            title: "Restore unsaved work?".into(),
            about: format!("A window ended without saving its work on {name}, last changed {age} ago."),
            listed: Vec::new(),
            labels: ["Restore", "Discard", "Later"],
        }
    }

    pub fn show(&self, context: &Context) -> Option<Answer> {
        let mut answer = None;
        modal(context, "question", |ui| {
            paragraph(ui, &self.title, TITLE, BRIGHT);
            paragraph(ui, &self.about, BODY, TEXT);
            let room = (context.content_rect().height() - 200.0).max(20.0);
            ScrollArea::vertical().max_height(room).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                self.listed.iter().for_each(|line| paragraph(ui, line, SMALL, WARN));
            });
            let size = vec2(ui.available_width(), 28.0);
            ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                let answers = [
                    (Answer::Keep, Key::Enter, "Enter"),
                    (Answer::Discard, Key::D, "Ctrl+D"),
                    (Answer::Cancel, Key::Escape, "Esc"),
                ];
                for (label, (it, key, name)) in
                    self.labels.into_iter().zip(answers).filter(|it| !it.0.is_empty())
                {
                    let label = format!("{label}  ({})", crate::window::command::key_names(name));
                    if text_button(ui, &label, it == Answer::Keep).clicked() || is_pressed(context, key) {
                        answer = Some(it);
                    }
                }
            });
        });
        answer
    }
}

/// A key that is still held from before is no answer, nor is a bare letter, with which the user may be steering.
fn is_pressed(context: &Context, wanted: Key) -> bool {
    let is_it = |event: &Event| {
        matches!(*event, Event::Key { key, pressed: true, repeat: false, modifiers, .. }
            if key == wanted && (key != Key::D || modifiers.command))
    };
    context.input(|input| input.events.iter().any(is_it))
}

fn file_name(status: &Status) -> String {
    let name = status.path.as_ref().and_then(|path| path.file_name());
    name.map_or_else(|| status.scene.name.clone(), |name| shown(name.as_ref()))
}

fn listed<T>(all: &[T], line: impl Fn(&T) -> String) -> Vec<String> {
    let rest = (all.len() > MOST_LISTED).then(|| format!("and {} more", all.len() - MOST_LISTED));
    all.iter().take(MOST_LISTED).map(line).chain(rest).collect()
}

//! The commands that open, save and leave a scene.

use std::path::PathBuf;

use egui::Context;
use enginebay_api::Vec2;
use enginebay_lab::Document;
use enginebay_lab::live::{Change, Request, SaveKind};
use enginebay_scene::SceneText;
use enginebay_world::Bounds;

use super::App;
use crate::window::command::Command;
use crate::window::saving::Saving;

/// What New opens. The top of its ground is at y = 0.
const NEW_SCENE: &str = r#"{
  "version": 1,
  "bodies": [
    { "name": "ground", "kind": "static", "position": [0, -0.5], "box": [30, 1] }
  ]
}
"#;
/// What is shown of it: the ground, and room above.
pub(super) const NEW_VIEW: Bounds = Bounds { min: Vec2::new(-15.0, -2.0), max: Vec2::new(15.0, 14.0) };

impl App {
    /// Keeps unsaved work in a folder from now on, and offers what a crash has left there.
    pub fn keep_unsaved_in(&mut self, folder: PathBuf) {
        self.saving.offer_from(folder.clone(), &self.status);
        self.live.keep_unsaved_in(folder);
    }

    /// Quits, unless there is unsaved work to ask about first.
    pub fn ask_to_quit(&mut self) {
        self.wants_to_quit = !self.is_held_back(&Command::Quit);
    }

    /// Whether a command may lose unsaved work, in which case it waits for the user.
    pub(super) fn is_held_back(&mut self, command: &Command) -> bool {
        if !matches!(command, Command::Quit | Command::New | Command::OpenScene(_) | Command::Restore(_)) {
            return false;
        }
        // The status may not show the last edits yet. It does once it shows a change that was sent after them.
        if std::mem::take(&mut self.has_sent_edits) {
            let last = Change::new("", |_| Ok(()));
            self.saving.awaited = last.number();
            self.live.send(Request::Edit(last));
        }
        let is_held = self.saving.may_have_work(&self.status);
        if is_held {
            self.saving.ask_before(command.clone());
        }
        is_held
    }

    pub(super) fn carry_out_on_files(&mut self, command: Command, context: &Context) {
        match command {
            Command::AskToOpen => self.saving.ask_to_open(&self.status),
            Command::OpenFile(path) => {
                let index = self.known_scenes.list(&path);
                self.perform(Command::OpenScene(index), context);
            }
            // An edit or a tuning goes back to the start, where nothing of the drive has been played yet.
            Command::AskToSave(SaveKind::Recording) if self.status.timeline.tick == 0 => {
                self.carry_out_on_files(Command::SaveDrive, context)
            }
            Command::AskToSave(what) => {
                // What is saved is the moment at which the user asked.
                self.saving.ask_to_save(what, self.focus, &self.status, !self.is_paused());
                self.send(Request::Pause(true));
            }
            Command::New => match Document::new(SceneText::new(NEW_SCENE, "Untitled")) {
                Ok(document) => {
                    self.known_scenes.follow(None);
                    self.awaits_new_scene = true;
                    self.send(Request::Open(document));
                }
                Err(error) => self.panels.inbox.fail(&format!("{error:#}")),
            },
            Command::Save => self.carry_out(Saving::save_command(self.focus, &self.status), context),
            Command::SaveDrive => {
                self.saving.ask_to_save(SaveKind::Recording, self.focus, &self.status, false);
                self.send(Request::Seek(u64::MAX));
            }
            Command::Restore(unsaved) => {
                self.known_scenes.follow(unsaved.path());
                self.send(Request::Restore(unsaved));
            }
            Command::Regardless(command) => {
                if matches!(*command, Command::Quit) {
                    self.live.discard_unsaved();
                }
                self.carry_out(*command, context);
            }
            _ => {}
        }
    }
}

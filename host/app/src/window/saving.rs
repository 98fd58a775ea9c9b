//! The dialogs and questions about files, which see to it that no work is lost unasked.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;
use enginebay_lab::live::{Request, RunId, SaveKind, SaveOutcome, Saved, Status, Unsaved};
use enginebay_scene::Existing;
use enginebay_scene::edit::Side;

use super::command::Command;
use super::dialog::{Answer, Dialog, Question};

/// How long leaving waits to hear whether anything is unsaved, before it asks as if something were.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Saving {
    /// The number of a change: until that is handled, the status may lack some edits.
    pub awaited: u64,
    /// With whether the scene plays on once it closes.
    dialog: Option<(Dialog, bool)>,
    leaving: Option<Leaving>,
    /// What another window has left, with the folder in which there may be more.
    offer: Option<(Arc<Unsaved>, PathBuf)>,
}

/// A command that would lose unsaved work, and waits.
struct Leaving {
    command: Command,
    /// Whether the user has chosen to save, and the command follows once that is done.
    is_saving: bool,
    since: Instant,
}

impl Saving {
    /// Offers the work that a crashed window has left in a folder, if there is any.
    pub fn offer_from(&mut self, folder: PathBuf, status: &Status) {
        self.offer =
            Unsaved::find(&folder, status.path.as_deref()).map(|unsaved| (Arc::new(unsaved), folder));
    }

    /// Whether a dialog or a question has the keyboard.
    pub fn is_asking(&self, status: &Status) -> bool {
        self.dialog.is_some()
            || self.leaving.is_some()
            || self.offer.is_some()
            || status.document.conflicts.is_some()
    }

    /// Whether leaving may lose anything.
    pub fn may_have_work(&self, Status { document, .. }: &Status) -> bool {
        document.is_unsaved || document.has_unsaved_drive || document.handled < self.awaited
    }

    /// Asks about the unsaved work, and has the command carried out unless the user cancels.
    pub fn ask_before(&mut self, command: Command) {
        (self.dialog, self.leaving) =
            (None, Some(Leaving { command, is_saving: false, since: Instant::now() }));
    }

    /// So many files have been added at the top of the list of scenes.
    pub fn follow_list(&mut self, added: usize) {
        if let Some(Leaving { command: Command::OpenScene(index), .. }) = &mut self.leaving {
            *index += added;
        }
    }

    pub fn ask_to_open(&mut self, status: &Status) {
        self.dialog = Some((Dialog::to_open(status), false));
    }

    /// `resumes` is whether the scene, which the caller has paused, plays on afterwards.
    pub fn ask_to_save(&mut self, what: SaveKind, run: RunId, status: &Status, resumes: bool) {
        self.dialog = Some((Dialog::to_save(what, run, status), resumes));
    }

    /// What saves the text: in its own file, or under a name that is asked for.
    pub fn save_command(run: RunId, status: &Status) -> Command {
        match status.path.clone().filter(|_| status.document.has_own_file) {
            Some(path) => {
                Command::Send(Request::Save { what: SaveKind::Document, run, path, existing: Existing::Keep })
            }
            None => Command::AskToSave(SaveKind::Document),
        }
    }

    /// Takes the outcome of a save.
    pub fn hear(&mut self, saved: &Saved, status: &Status) {
        match (&mut self.dialog, saved.outcome) {
            (Some((dialog, _)), _) => dialog.hear(saved, status),
            (None, SaveOutcome::Exists) => self.dialog = Some((Dialog::to_replace(saved, status), false)),
            (None, SaveOutcome::Failed) => self.leaving = None,
            (None, SaveOutcome::Written) => {}
        }
        if saved.outcome == SaveOutcome::Written {
            self.leaving.iter_mut().for_each(|leaving| leaving.is_saving = false);
        }
    }

    /// Shows whichever comes first.
    pub fn show(&mut self, context: &Context, status: &Status, commands: &mut Vec<Command>) {
        if let Some((dialog, _)) = &mut self.dialog {
            dialog.show(context, commands);
            if let Some((_, resumes)) = self.dialog.take_if(|(dialog, _)| dialog.is_done()) {
                context.memory_mut(|memory| memory.stop_text_input());
                commands.extend(resumes.then_some(Command::Send(Request::Pause(false))));
                // It was cancelled, or the save would have been heard of.
                self.leaving.take_if(|leaving| leaving.is_saving);
                context.request_repaint();
            }
        } else if self.leaving.is_some() {
            self.ask_about_leaving(context, status, commands);
        } else if let Some(conflicts) = &status.document.conflicts {
            let answer = Question::to_resolve(status, conflicts).show(context);
            let winner = answer.map(|it| if it == Answer::Keep { Side::Ours } else { Side::Theirs });
            commands.extend(winner.map(|it| Command::Send(Request::Resolve(it))));
        } else if let Some(answer) =
            self.offer.as_ref().and_then(|it| Question::to_restore(&it.0).show(context))
        {
            let Some((unsaved, folder)) = self.offer.take() else { return };
            match answer {
                Answer::Keep => commands.push(Command::Restore(unsaved)),
                Answer::Discard => {
                    unsaved.discard();
                    self.offer_from(folder, status);
                }
                Answer::Cancel => {}
            }
            context.request_repaint();
        }
    }

    fn ask_about_leaving(&mut self, context: &Context, status: &Status, commands: &mut Vec<Command>) {
        let (may_have_work, is_behind) = (self.may_have_work(status), status.document.handled < self.awaited);
        let Some(leaving) = self.leaving.as_mut().filter(|it| !it.is_saving) else {
            // An engine that hangs holds the save up, and must not hold the window.
            if context.input(|input| input.key_pressed(egui::Key::Escape)) {
                self.leaving = None;
            }
            return;
        };
        let document = &status.document;
        let answer = match may_have_work {
            true if is_behind && leaving.since.elapsed() < PATIENCE => {
                return context.request_repaint_after(PATIENCE / 10);
            }
            true => Question::to_save(status).show(context),
            false => Some(Answer::Discard),
        };
        match answer {
            Some(Answer::Keep) if document.is_unsaved || !document.has_unsaved_drive => {
                commands.push(Command::Save)
            }
            Some(Answer::Keep) => commands.push(Command::SaveDrive),
            Some(Answer::Discard) => commands.push(Command::Regardless(Box::new(leaving.command.clone()))),
            Some(Answer::Cancel) => context.request_repaint(),
            None => return,
        }
        leaving.is_saving = true;
        self.leaving.take_if(|_| answer != Some(Answer::Keep));
    }
}

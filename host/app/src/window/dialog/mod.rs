//! Asks for a file to open or to save. It is drawn here because a system's own needs a desktop's services, which
//! a bare X server or a remote display lacks.

mod folder;
mod question;

use std::io;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align, Align2, Color32, Context, Frame, Id, Key, Layout, Margin, Modal, ScrollArea, TextEdit, Ui, vec2,
};
use enginebay_lab::Recording;
use enginebay_lab::live::{Request, RunId, SaveKind, SaveOutcome, Saved, Severity, Status};
use enginebay_scene::Existing;

use super::background::Background;
use super::command::Command;
use super::theme::*;
use super::widgets::{Icon, choice, line, paragraph, put, remark, text_button};
use folder::{Item, items_in, resolve, tail, without_dots};
pub use question::{Answer, Question};

const WIDTH: f32 = 560.0;
const LIST_HEIGHT: f32 = 290.0;
const ROW_HEIGHT: f32 = 24.0;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Open,
    Save(SaveKind, RunId),
}

enum Phase {
    Choosing,
    Saving,
    /// The file is there already.
    Confirming(PathBuf),
    /// The scene's own file has been changed by another program, in a way that could not be merged.
    Overwriting(PathBuf),
    Done,
}

pub struct Dialog {
    purpose: Purpose,
    title: String,
    about: String,
    phase: Phase,
    folder: PathBuf,
    /// A name in the folder, or any path.
    typed: String,
    items: Vec<Item>,
    listing: Option<Background<io::Result<Vec<Item>>>>,
    problem: Option<String>,
    /// Whether the field is to take the keyboard, with its text selected.
    wants_focus: bool,
}

impl Dialog {
    pub fn to_open(status: &Status) -> Dialog {
        let about =
            "A scene, a recording, a R.U.B.E export or a Tiled map. It reloads whenever it is edited.";
        Dialog::new(Purpose::Open, "Open", about.into(), String::new(), status)
    }

    pub fn to_save(what: SaveKind, run: RunId, status: &Status) -> Dialog {
        let engine = status.run(run).map_or("", |run| &run.label);
        let words = status.scene.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
        let (title, about) = match what {
            SaveKind::Recording => {
                ("Save a recording", format!("The scene and all that you did to it, on {engine}."))
            }
            SaveKind::Document => {
                ("Save the scene as", "Its text with your changes. It is then the open file.".into())
            }
            _ => (
                "Save this moment as a scene",
                format!("It will start from this moment, as {engine} has it."),
            ),
        };
        let tick = if what == SaveKind::Document || status.timeline.tick == 0 {
            String::new()
        } else {
            format!("-{}", status.timeline.tick)
        };
        let name = format!("{stem}{tick}.{}", ending_of(what));
        Dialog::new(Purpose::Save(what, run), title, about, name.trim_start_matches('-').into(), status)
    }

    /// For a save that needed no name, and has found its file changed.
    pub fn to_replace(saved: &Saved, status: &Status) -> Dialog {
        Dialog {
            phase: Phase::Overwriting(saved.path.clone()),
            ..Dialog::to_save(saved.what, saved.run, status)
        }
    }

    /// It starts where the user last saved, or else beside the open file, or else in the current folder.
    fn new(purpose: Purpose, title: &str, about: String, typed: String, status: &Status) -> Dialog {
        let written = status.saved.as_ref().filter(|saved| saved.outcome == SaveOutcome::Written);
        let file =
            written.map(|saved| &saved.path).or(status.path.as_ref()).and_then(|it| path::absolute(it).ok());
        let folder = file.and_then(|file| file.parent().map(Path::to_owned)).or(std::env::current_dir().ok());
        let mut dialog = Dialog {
            purpose,
            title: title.into(),
            about,
            phase: Phase::Choosing,
            folder: PathBuf::new(),
            typed,
            items: Vec::new(),
            listing: None,
            problem: None,
            wants_focus: true,
        };
        dialog.enter(folder.unwrap_or_else(|| ".".into()));
        dialog
    }

    pub fn is_done(&self) -> bool {
        matches!(self.phase, Phase::Done)
    }

    /// Takes the outcome of a save.
    pub fn hear(&mut self, saved: &Saved, status: &Status) {
        if !matches!(self.phase, Phase::Saving) {
            return;
        }
        self.phase = match saved.outcome {
            SaveOutcome::Written => Phase::Done,
            SaveOutcome::Exists => Phase::Confirming(saved.path.clone()),
            SaveOutcome::Failed => {
                let error = status.messages.iter().rfind(|message| message.severity == Severity::Error);
                (self.problem, self.wants_focus) = (error.map(|message| message.text.to_string()), true);
                Phase::Choosing
            }
        };
    }

    pub fn show(&mut self, context: &Context, commands: &mut Vec<Command>) {
        if let Some(listing) = &self.listing {
            context.request_repaint_after(Duration::from_millis(20));
            match listing.outcome().map(|outcome| anyhow::Ok(outcome??)) {
                Some(Ok(items)) => (self.items, self.listing) = (items, None),
                Some(Err(error)) => {
                    (self.problem, self.listing) = (Some(format!("Cannot list it: {error}")), None)
                }
                None => {}
            }
        }
        let room = context.content_rect().height() - 230.0;
        modal(context, "dialog", |ui| match &self.phase {
            Phase::Confirming(path) => self.confirm(ui, &path.clone(), "exists already", commands),
            Phase::Overwriting(path) => {
                self.confirm(ui, &path.clone(), "was changed by another program", commands)
            }
            _ => self.choose(ui, LIST_HEIGHT.min(room).max(ROW_HEIGHT), commands),
        });
        if context.input(|input| input.key_pressed(Key::Escape)) {
            self.go_back();
        }
    }

    fn go_back(&mut self) {
        self.wants_focus = true;
        self.phase = if matches!(self.phase, Phase::Confirming(_)) { Phase::Choosing } else { Phase::Done };
    }

    fn choose(&mut self, ui: &mut Ui, list_height: f32, commands: &mut Vec<Command>) {
        paragraph(ui, &self.title, TITLE, BRIGHT);
        paragraph(ui, &self.about, SMALL, WEAK);
        paragraph(
            ui,
            &tail(&self.folder.to_string_lossy(), (ui.available_width() / 7.5) as usize),
            FIGURES,
            TEXT,
        );
        let mut is_meant = false;
        Frame::NONE.fill(WELL).corner_radius(ROUNDING).inner_margin(4).show(ui, |ui| {
            ui.set_height(list_height);
            is_meant = self.list(ui);
        });

        let field =
            TextEdit::singleline(&mut self.typed).id(Id::unique("file name")).hint_text("A name, or a path");
        let mut output = field.margin(Margin::symmetric(8, 6)).desired_width(f32::INFINITY).show(ui);
        is_meant |= output.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            output.response.request_focus();
            let whole = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            output.state.cursor.set_char_range(Some(whole));
            output.state.store(ui.ctx(), output.response.id);
        }
        if let Some(problem) = &self.problem {
            paragraph(ui, problem, SMALL, BAD);
        }
        let verb = if self.purpose == Purpose::Open { "Open" } else { "Save" };
        if self.buttons(ui, verb, true) || is_meant {
            self.accept(commands);
        }
    }

    /// Returns whether a file is to be opened at once.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let up = self.folder.parent().map(|_| Item::parent());
        let (rows, mut clicked) = (up.iter().chain(&self.items).collect::<Vec<_>>(), None);
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            for &item in &rows[range] {
                let (row, response) = choice(ui, ROW_HEIGHT, item.is_file && item.name == self.typed);
                if !item.is_file {
                    Icon::Open.paint(ui.painter(), row.left_center() + vec2(7.0, 0.0), ACCENT);
                }
                let name = line(ui, &item.name, BODY, TEXT, row.width() - 24.0);
                put(ui, row.left_center() + vec2(24.0, 0.0), Align2::LEFT_CENTER, name);
                clicked =
                    clicked.take().or(response.clicked().then(|| (item.clone(), response.double_clicked())));
            }
            if self.items.is_empty() && self.listing.is_none() {
                ui.add_space(6.0);
                remark(ui, "No scenes or folders here.", FAINT);
            }
        });
        match clicked {
            Some((Item { is_file: true, name, .. }, is_double)) => {
                let is_again = std::mem::replace(&mut self.typed, name) == self.typed;
                self.wants_focus = true;
                return is_double && is_again;
            }
            // The second of two clicks would land in the folder that the first has opened.
            Some((Item { name, .. }, false)) => self.enter(self.folder.join(name)),
            _ => {}
        }
        false
    }

    fn confirm(&mut self, ui: &mut Ui, path: &Path, reason: &str, commands: &mut Vec<Command>) {
        paragraph(ui, "Replace the file?", TITLE, BRIGHT);
        paragraph(ui, &format!("{} {reason}. What it holds now would be lost.", path.display()), BODY, TEXT);
        if self.buttons(ui, "Replace", false) {
            self.save(path.into(), Existing::Replace, commands);
        }
    }

    /// Returns whether the confirming button is clicked.
    fn buttons(&mut self, ui: &mut Ui, verb: &str, is_default: bool) -> bool {
        let row = ui.allocate_ui_with_layout(
            vec2(ui.available_width(), 28.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                let is_clicked = text_button(ui, verb, is_default).clicked();
                if text_button(ui, "Cancel", false).clicked() {
                    self.go_back();
                }
                is_clicked
            },
        );
        row.inner
    }

    fn enter(&mut self, folder: PathBuf) {
        self.folder = without_dots(&folder);
        (self.items, self.problem, self.wants_focus) = (Vec::new(), None, true);
        let folder = self.folder.clone();
        self.listing = Some(Background::start(move || items_in(&folder)));
    }

    fn accept(&mut self, commands: &mut Vec<Command>) {
        self.wants_focus = true;
        let mut path = resolve(&self.folder, &self.typed);
        match self.purpose {
            _ if self.typed.trim().is_empty() || !matches!(self.phase, Phase::Choosing) => {}
            _ if path.is_dir() => {
                self.typed.clear();
                self.enter(path);
            }
            Purpose::Open if !path.exists() => {
                self.problem = Some(format!("There is no {}.", path.display()))
            }
            Purpose::Open => {
                commands.push(Command::OpenFile(path));
                self.phase = Phase::Done;
            }
            Purpose::Save(what, _) => {
                if path.extension().is_none() {
                    path.set_extension(ending_of(what));
                }
                self.save(path, Existing::Keep, commands);
            }
        }
    }

    fn save(&mut self, path: PathBuf, existing: Existing, commands: &mut Vec<Command>) {
        if let Purpose::Save(what, run) = self.purpose {
            commands.push(Command::Send(Request::Save { what, run, path, existing }));
            (self.phase, self.problem) = (Phase::Saving, None);
        }
    }
}

/// A panel in the middle of the window, which dims the rest and keeps the pointer from it.
fn modal(context: &Context, name: &str, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::popup(&context.global_style()).fill(PANEL).inner_margin(Margin::same(16));
    Modal::new(Id::unique(name)).frame(frame).backdrop_color(Color32::from_black_alpha(140)).show(
        context,
        |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width() - 48.0).max(200.0));
            ui.spacing_mut().item_spacing.y = 8.0;
            contents(ui);
        },
    );
}

fn ending_of(what: SaveKind) -> &'static str {
    if what == SaveKind::Recording { Recording::EXTENSION } else { "json" }
}

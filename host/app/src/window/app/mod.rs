//! The window's state, and what each command does to it and to the simulation.

mod files;

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Popup, Rect, Ui};
use enginebay_lab::Input;
use enginebay_lab::live::{
    Gesture, Live, MAX_RUNS, Request, RunId, RunState, RunStatus, SaveOutcome, Status,
};
use enginebay_world::Serial;

use super::UI_SCALES;
use super::command::{self, Command};
use super::editor::Editor;
use super::keys::SceneKeys;
use super::known_scenes::KnownScenes;
use super::panels::{Panels, View};
use super::saving::Saving;
use super::screen::Picture;
use super::viewport::{Tool, Viewport};

/// How long a pause that was asked for is shown ahead of the simulation, which may be in a slow step.
const PAUSE_PATIENCE: Duration = Duration::from_secs(2);
/// How much one press changes the pixels in a point.
const SCALE_STEP: f32 = 0.25;

pub struct App {
    live: Live,
    status: Arc<Status>,
    known_scenes: KnownScenes,
    viewport: Viewport,
    editor: Editor,
    panels: Panels,
    saving: Saving,
    /// That of the slider which is being dragged.
    gesture: Gesture,
    keys: SceneKeys,
    /// Whether a field had the keyboard at the end of the last pass.
    was_typing: bool,
    /// The run that settings, swaps and saves apply to.
    focus: RunId,
    /// Whether the user has added a run, beyond those that the window started with.
    has_added: bool,
    /// Whether a request may have changed the text since the status was last known to show all of them.
    has_sent_edits: bool,
    /// Whether the next scene to open is a new one, for the editor.
    awaits_new_scene: bool,
    /// A pause or a resumption that the status does not show yet, and when it was asked for.
    asked_pause: Option<(bool, Instant)>,
    /// Pixels a point.
    pub ui_scale: f32,
    pub wants_to_quit: bool,
}

impl App {
    pub(super) fn new(live: Live, known_scenes: KnownScenes, ui_scale: f32) -> App {
        let status = live.status();
        let mut panels = Panels::default();
        panels.receive(&status);
        App {
            viewport: Viewport::new(&status),
            focus: status.runs[0].id,
            live,
            status,
            known_scenes,
            editor: Editor::new(),
            panels,
            saving: Saving::default(),
            gesture: Gesture::new(),
            keys: SceneKeys::default(),
            was_typing: false,
            has_added: false,
            has_sent_edits: false,
            awaits_new_scene: false,
            asked_pause: None,
            ui_scale,
            wants_to_quit: false,
        }
    }

    /// Reads what has happened on other threads, and returns whether anything has.
    pub fn refresh(&mut self) -> bool {
        let (read, status) = (self.known_scenes.finished(), self.live.status());
        let is_settled = |&mut (paused, at): &mut (bool, Instant)| {
            paused == status.paused || at.elapsed() > PAUSE_PATIENCE
        };
        let settled = self.asked_pause.take_if(is_settled).is_some();
        let is_news = !Arc::ptr_eq(&status, &self.status);
        let changed = read.is_some() || settled || is_news;
        match read {
            Some(Ok(document)) => self.live.send(Request::Open(document)),
            Some(Err(error)) => self.panels.inbox.fail(&format!("{error:#}")),
            None => {}
        }
        if is_news {
            let before = std::mem::replace(&mut self.status, status);
            self.follow_status(&before);
        }
        changed
    }

    /// Follows the changes from one status to the next.
    fn follow_status(&mut self, before: &Status) {
        let (status, listed) = (Arc::clone(&self.status), self.known_scenes.len());
        if status.opened != before.opened {
            self.viewport.open(&status);
            self.editor.start_afresh();
            self.select(None);
            if std::mem::take(&mut self.awaits_new_scene) {
                self.viewport.frame(files::NEW_VIEW);
                self.open_editor();
            } else if self.editor.is_open() {
                self.open_editor();
            }
        }
        if status.document.reselected != before.document.reselected {
            self.viewport.select(status.document.reselected.1);
        }
        if status.path.is_some() && status.path != before.path {
            self.known_scenes.follow(status.path.as_deref());
        }
        // An engine that the user has just added is the one that they want to set up.
        let newcomer = status.runs.iter().find(|run| before.run(run.id).is_none());
        let newcomer = newcomer.filter(|run| self.has_added && run.kept.is_none());
        self.focus = newcomer.or(status.run(self.focus)).unwrap_or(&status.runs[0]).id;
        self.viewport.receive(&status);
        self.editor.receive(&status);
        self.panels.receive(&status);
        let last_save = before.saved.as_ref().map(|saved| saved.number);
        if let Some(saved) = status.saved.as_ref().filter(|saved| Some(saved.number) != last_save) {
            if saved.outcome == SaveOutcome::Written {
                self.known_scenes.list(&saved.path);
            }
            self.saving.hear(saved, &status);
        }
        self.saving.follow_list(self.known_scenes.len() - listed);
    }

    /// Lays the window out, and acts on the input of one egui pass.
    pub(super) fn pass(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let mut typed = command::typed(&context);
        let is_asking = self.saving.is_asking(&self.status);
        typed.retain(|command| !is_asking || matches!(command, Command::Quit));
        // egui has already taken the keyboard from a field that Esc has left.
        typed.retain(|command| !(self.was_typing && matches!(command, Command::Dismiss)));
        // A value that is being typed belongs to what is saved or left, so those wait until its field has given it up.
        let ends_typing =
            |it: &Command| matches!(it, Command::Save | Command::New | Command::Quit | Command::ToggleEditor);
        let waiting =
            Vec::from_iter(typed.extract_if(.., |it| self.was_typing && !is_asking && ends_typing(it)));
        if !waiting.is_empty() {
            context.memory_mut(|memory| memory.stop_text_input());
        }
        typed.into_iter().for_each(|command| self.perform(command, &context));
        self.keys.forward(&context, is_asking || self.editor.is_open(), &self.live);
        if !is_asking {
            self.editor.read_keys(&context);
        }

        let (camera, mut commands) = (*self.viewport.camera(), Vec::new());
        let view = View {
            status: &self.status,
            focus: self.status.run(self.focus).unwrap_or(&self.status.runs[0]),
            paused: self.is_paused(),
            known_scenes: &self.known_scenes,
            viewport: &self.viewport,
            keys: &self.keys,
            editor_help: self.editor.help(),
        };
        self.panels.show(ui, &view, &mut self.editor, &mut commands);
        self.viewport.show(ui, &self.status, self.focus, &mut self.editor, &mut commands);
        commands.splice(..0, self.editor.commands());
        commands.extend(waiting);
        self.saving.show(&context, &self.status, &mut commands);
        // The panels have been laid out for how things were.
        if !commands.is_empty() || camera != *self.viewport.camera() {
            context.request_repaint();
        }
        commands.into_iter().for_each(|command| self.perform(command, &context));
        if !context.input(|input| input.pointer.any_down()) {
            self.gesture = Gesture::new();
        }
        self.was_typing = context.egui_wants_keyboard_input();
        self.viewport.view_change().into_iter().for_each(|look| self.live.send(look));
        self.viewport.query_change().into_iter().for_each(|query| self.live.send(query));
    }

    /// Returns the place that it has painted.
    pub(super) fn paint_viewport(&mut self, picture: &mut Picture) -> Rect {
        self.viewport.paint(&self.status, &self.editor, picture);
        self.viewport.place()
    }

    /// A star for unsaved changes, the scene, its engines, and whether the simulation has paused.
    pub fn title(&self) -> String {
        let name = |run: &RunStatus| match (&run.state, &run.active) {
            (RunState::Failed(_), _) => Some(format!("{} (failed)", run.name())),
            (_, Some(_)) if run.kept.is_some() => Some(run.name()),
            (_, active) => active.as_ref().map(|active| active.identity.label.clone()),
        };
        let engines: Vec<_> = self.status.runs.iter().filter_map(name).collect();
        let on = if engines.is_empty() { "" } else { " on " };
        let paused = if self.status.paused { " (paused)" } else { "" };
        let star = if self.status.document.is_unsaved { "*" } else { "" };
        format!("{star}{}{on}{}{paused} - {}", self.status.scene.name, engines.join(", "), super::NAME)
    }

    fn is_paused(&self) -> bool {
        self.asked_pause.map_or(self.status.paused, |(paused, _)| paused)
    }

    fn send(&mut self, mut input: Request) {
        if let Request::Seek(tick) = &mut input {
            *tick = self.status.timeline.end.min(*tick);
        }
        // Undoing a change to the drive may have taken the run on behind the editor.
        if self.editor.is_open() && self.status.timeline.tick > 0 && matches!(input, Request::Pause(false)) {
            self.live.send(Request::Rerun);
        }
        if matches!(input, Request::Pause(false) | Request::Step | Request::StepBack | Request::Seek(_)) {
            self.editor.close();
        }
        match input {
            Request::Pause(paused) => self.asked_pause = Some((paused, Instant::now())),
            Request::Step | Request::StepBack | Request::Seek(_) => {
                self.asked_pause = Some((true, Instant::now()))
            }
            Request::Edit(_)
            | Request::Undo
            | Request::Redo
            | Request::Spawn { .. }
            | Request::Input(Input::Delete { .. }) => self.has_sent_edits = true,
            Request::Add(_) | Request::Replace { .. } => {
                self.has_added |= matches!(input, Request::Add(_));
                self.panels.inbox.dismiss();
            }
            _ => {}
        }
        self.live.send(input);
    }

    fn open_editor(&mut self) {
        if self.editor.open(&self.status, self.viewport.selected()) {
            self.select(None);
            self.viewport.pointer.tool = Tool::Hand;
            [Request::Pause(true), Request::Rerun].into_iter().for_each(|request| self.send(request));
        }
    }

    fn select(&mut self, body: Option<Serial>) {
        self.viewport.select(body);
        self.panels.follow_selection(body.is_some());
        self.live.send(Request::Select(body));
    }

    fn perform(&mut self, command: Command, context: &Context) {
        if !self.is_held_back(&command) {
            self.carry_out(command, context);
        }
    }

    fn carry_out(&mut self, command: Command, context: &Context) {
        let engine = |row: usize| self.status.engines.get(row).map(|entry| entry.spec.clone());
        match command {
            Command::Send(Request::Undo) if self.editor.take_back() => {}
            Command::Send(input) => self.send(input),
            Command::TogglePause => self.send(Request::Pause(!self.is_paused())),
            Command::ScaleTime(factor) => self.send(Request::TimeScale(factor * self.status.time_scale)),
            Command::Fit => match self.editor.extent() {
                Some(bounds) => self.viewport.frame(bounds),
                None => self.viewport.fit(&self.status),
            },
            Command::ToggleEditor if self.editor.is_open() => self.editor.close(),
            Command::ToggleEditor => self.open_editor(),
            Command::Warn(text) => self.panels.inbox.warn(&text),
            // The editor has tools and a selection of its own.
            Command::Use(_) | Command::DeleteSelected { .. } | Command::ToggleFollowing
                if self.editor.is_open() => {}
            Command::Pan(way) => self.viewport.pan(way),
            Command::Zoom(factor) => self.viewport.zoom(factor),
            Command::Enlarge(steps) => {
                let scale = self.ui_scale + SCALE_STEP * steps as f32;
                self.ui_scale = scale.clamp(*UI_SCALES.start(), *UI_SCALES.end());
                context.request_repaint();
            }
            Command::PickEngine(row) => {
                engine(row)
                    .into_iter()
                    .for_each(|spec| self.send(Request::Replace { run: self.focus, spec }));
            }
            Command::AddEngine(_) | Command::KeepTuning(_) if self.status.runs.len() == MAX_RUNS => {
                self.panels
                    .inbox
                    .warn(&format!("At most {MAX_RUNS} engines run side by side: close one first."));
            }
            Command::AddEngine(row) => engine(row).into_iter().for_each(|spec| self.send(Request::Add(spec))),
            Command::KeepTuning(what) => {
                let run = self.status.run(self.focus).unwrap_or(&self.status.runs[0]);
                self.send(Request::Keep(run.spec.clone(), what));
            }
            Command::Focus(run) => self.focus = run,
            Command::OpenScene(index) => {
                self.panels.inbox.dismiss();
                self.known_scenes.read(index);
            }
            Command::MoveScene(rows) => {
                if let Some(index) = self.known_scenes.neighbour(&self.panels.scenes.filter, rows) {
                    self.perform(Command::OpenScene(index), context);
                }
            }
            Command::FindScene => {
                self.editor.close();
                self.panels.find_scene();
            }
            Command::AskToOpen
            | Command::OpenFile(_)
            | Command::AskToSave(_)
            | Command::New
            | Command::Save
            | Command::SaveDrive
            | Command::Restore(_)
            | Command::Regardless(_) => self.carry_out_on_files(command, context),
            Command::Tune(change) => self.send(Request::Edit(change.during(self.gesture))),
            Command::Use(tool) => self.viewport.pointer.tool = tool,
            Command::Select(body) => self.select(body),
            Command::DeleteSelected { linked } => {
                if let Some(body) = self.viewport.selected() {
                    self.send(Input::Delete { body, linked }.into());
                    self.select(None);
                }
            }
            Command::ToggleFollowing if self.viewport.selected().is_none() => {
                self.panels.inbox.warn("Click a body first, and the view can follow it.");
            }
            Command::ToggleFollowing => self.viewport.toggle_following(),
            Command::ToggleOverlay(overlay) => self.viewport.toggle(overlay),
            Command::ToggleOverlaid => self.viewport.is_overlaid ^= true,
            Command::TogglePanels => self.panels.hides_sides ^= true,
            Command::ToggleShortcuts => self.panels.shows_shortcuts ^= true,
            Command::Dismiss => self.dismiss(context),
            Command::Quit => self.wants_to_quit = true,
        }
    }

    fn dismiss(&mut self, context: &Context) {
        if Popup::is_any_open(context) {
            Popup::close_all(context);
        } else if self.panels.shows_shortcuts {
            self.panels.shows_shortcuts = false;
        } else if self.panels.inbox.has_failure() {
            self.panels.inbox.dismiss();
        } else if self.editor.is_open() {
            self.editor.dismiss();
        } else if self.viewport.pointer.tool != Tool::Hand {
            self.viewport.pointer.tool = Tool::Hand;
        } else {
            self.select(None);
        }
    }
}

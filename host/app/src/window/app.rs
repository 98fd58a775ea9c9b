//! The window's state, and what each command does to it and to the simulation.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Popup, Rect, Ui};
use enginebay_lab::Input;
use enginebay_lab::live::{Live, MAX_RUNS, Request, RunId, RunState, RunStatus, SaveOutcome, Status};
use enginebay_world::Serial;

use super::UI_SCALES;
use super::command::{self, Command};
use super::dialog::Dialog;
use super::keys::SceneKeys;
use super::known_scenes::KnownScenes;
use super::panels::{Panels, View};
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
    panels: Panels,
    /// With whether the scene plays on once it closes.
    dialog: Option<(Dialog, bool)>,
    keys: SceneKeys,
    /// Whether a field had the keyboard at the end of the last pass.
    was_typing: bool,
    /// The run that settings, swaps and saves apply to.
    focus: RunId,
    /// Whether the user has added a run, beyond those that the window started with.
    has_added: bool,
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
            panels,
            dialog: None,
            keys: SceneKeys::default(),
            was_typing: false,
            has_added: false,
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
        let status = Arc::clone(&self.status);
        if status.opened != before.opened {
            self.viewport.open(&status);
            self.select(None);
        }
        // An engine that the user has just added is the one that they want to set up.
        let newcomer = status.runs.iter().find(|run| before.run(run.id).is_none());
        let newcomer = newcomer.filter(|_| self.has_added);
        self.focus = newcomer.or(status.run(self.focus)).unwrap_or(&status.runs[0]).id;
        self.viewport.receive(&status);
        self.panels.receive(&status);
        let last_save = before.saved.as_ref().map(|saved| saved.number);
        if let Some(saved) = status.saved.as_ref().filter(|saved| Some(saved.number) != last_save) {
            if saved.outcome == SaveOutcome::Written {
                self.known_scenes.list(&saved.path);
            }
            if let Some((dialog, _)) = &mut self.dialog {
                dialog.hear(saved, &status);
            }
        }
    }

    /// Lays the window out, and acts on the input of one egui pass.
    pub(super) fn pass(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let mut typed = command::typed(&context);
        typed.retain(|command| self.dialog.is_none() || matches!(command, Command::Quit));
        // egui has already taken the keyboard from a field that Esc has left.
        typed.retain(|command| !(self.was_typing && matches!(command, Command::Dismiss)));
        typed.into_iter().for_each(|command| self.perform(command, &context));
        self.keys.forward(&context, self.dialog.is_some(), &self.live);

        let (camera, mut commands) = (*self.viewport.camera(), Vec::new());
        let view = View {
            status: &self.status,
            focus: self.status.run(self.focus).unwrap_or(&self.status.runs[0]),
            paused: self.is_paused(),
            known_scenes: &self.known_scenes,
            viewport: &self.viewport,
            keys: &self.keys,
        };
        self.panels.show(ui, &view, &mut commands);
        self.viewport.show(ui, &self.status, self.focus, &mut commands);
        if let Some((dialog, _)) = &mut self.dialog {
            dialog.show(&context, &mut commands);
        }
        if let Some((_, resumes)) = self.dialog.take_if(|(dialog, _)| dialog.is_done()) {
            context.memory_mut(|memory| memory.stop_text_input());
            context.request_repaint();
            commands.extend(resumes.then_some(Command::Send(Request::Pause(false))));
        }
        // The panels have been laid out for how things were.
        if !commands.is_empty() || camera != *self.viewport.camera() {
            context.request_repaint();
        }
        commands.into_iter().for_each(|command| self.perform(command, &context));
        self.was_typing = context.egui_wants_keyboard_input();
        self.viewport.view_change().into_iter().for_each(|look| self.live.send(look));
    }

    /// Returns the place that it has painted.
    pub(super) fn paint_viewport(&mut self, picture: &mut Picture) -> Rect {
        self.viewport.paint(&self.status, picture);
        self.viewport.place()
    }

    /// The scene, its engines, and whether the simulation has paused.
    pub fn title(&self) -> String {
        let name = |run: &RunStatus| match (&run.state, &run.active) {
            (RunState::Failed(_), _) => Some(format!("{} (failed)", run.label)),
            (_, active) => active.as_ref().map(|active| active.identity.label.clone()),
        };
        let engines: Vec<_> = self.status.runs.iter().filter_map(name).collect();
        let on = if engines.is_empty() { "" } else { " on " };
        let paused = if self.status.paused { " (paused)" } else { "" };
        format!("{}{on}{}{paused} - {}", self.status.scene.name, engines.join(", "), super::NAME)
    }

    fn is_paused(&self) -> bool {
        self.asked_pause.map_or(self.status.paused, |(paused, _)| paused)
    }

    fn send(&mut self, mut input: Request) {
        if let Request::Seek(tick) = &mut input {
            *tick = self.status.timeline.end.min(*tick);
        }
        match input {
            Request::Pause(paused) => self.asked_pause = Some((paused, Instant::now())),
            Request::Step | Request::StepBack | Request::Seek(_) => {
                self.asked_pause = Some((true, Instant::now()))
            }
            Request::Add(_) | Request::Replace { .. } => {
                self.has_added |= matches!(input, Request::Add(_));
                self.panels.inbox.dismiss();
            }
            _ => {}
        }
        self.live.send(input);
    }

    fn select(&mut self, body: Option<Serial>) {
        self.viewport.select(body);
        self.panels.follow_selection(body.is_some());
        self.live.send(Request::Select(body));
    }

    fn perform(&mut self, command: Command, context: &Context) {
        let engine = |row: usize| self.status.engines.get(row).map(|entry| entry.spec.clone());
        match command {
            Command::Send(input) => self.send(input),
            Command::TogglePause => self.send(Request::Pause(!self.is_paused())),
            Command::ScaleTime(factor) => self.send(Request::TimeScale(factor * self.status.time_scale)),
            Command::Fit => self.viewport.fit(&self.status),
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
            Command::AddEngine(_) if self.status.runs.len() == MAX_RUNS => {
                self.panels
                    .inbox
                    .warn(&format!("At most {MAX_RUNS} engines run side by side: close one first."));
            }
            Command::AddEngine(row) => engine(row).into_iter().for_each(|spec| self.send(Request::Add(spec))),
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
            Command::FindScene => self.panels.find_scene(),
            Command::AskToOpen => self.dialog = Some((Dialog::to_open(&self.status), false)),
            Command::OpenFile(path) => {
                let index = self.known_scenes.list(&path);
                self.perform(Command::OpenScene(index), context);
            }
            Command::AskToSave(what) => {
                // What is saved is the moment at which the user asked.
                self.dialog = Some((Dialog::to_save(what, self.focus, &self.status), !self.is_paused()));
                self.send(Request::Pause(true));
            }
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
        } else if self.viewport.pointer.tool != Tool::Hand {
            self.viewport.pointer.tool = Tool::Hand;
        } else {
            self.select(None);
        }
    }
}

//! The window's state, and what each command does to it and to the simulation.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Popup, Rect, Ui};
use enginebay_lab::live::{Input, Lane, LaneId, LaneState, Live, MAX_LANES, SaveOutcome, Snapshot};
use enginebay_world::Serial;

use super::UI_SCALES;
use super::command::{self, Command};
use super::dialog::Dialog;
use super::keys::SceneKeys;
use super::library::Library;
use super::panels::{Panels, View};
use super::screen::Picture;
use super::stage::{Stage, Tool};

/// How long a pause that was asked for is shown ahead of the simulation, which may be in a slow step.
const PAUSE_PATIENCE: Duration = Duration::from_secs(2);
/// How much one press changes the pixels in a point.
const SCALE_STEP: f32 = 0.25;

pub struct App {
    live: Live,
    snapshot: Arc<Snapshot>,
    library: Library,
    stage: Stage,
    panels: Panels,
    /// With whether the scene plays on once it closes.
    dialog: Option<(Dialog, bool)>,
    keys: SceneKeys,
    /// Whether a field had the keyboard at the end of the last pass.
    was_typing: bool,
    /// The lane that settings, swaps and saves apply to.
    focus: LaneId,
    /// Whether the user has added a lane, beyond those that the window started with.
    has_added: bool,
    /// A pause or a resumption that the snapshot does not show yet, and when it was asked for.
    asked_pause: Option<(bool, Instant)>,
    /// Pixels a point.
    pub ui_scale: f32,
    pub wants_to_quit: bool,
}

impl App {
    pub(super) fn new(live: Live, library: Library, ui_scale: f32) -> App {
        let snapshot = live.snapshot();
        let mut panels = Panels::default();
        panels.receive(&snapshot);
        App {
            stage: Stage::new(&snapshot),
            focus: snapshot.lanes[0].id,
            live,
            snapshot,
            library,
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

    /// Takes in what has happened on other threads, and returns whether anything has.
    pub fn refresh(&mut self) -> bool {
        let (read, snapshot) = (self.library.finished(), self.live.snapshot());
        let is_settled = |&mut (paused, at): &mut (bool, Instant)| {
            paused == snapshot.paused || at.elapsed() > PAUSE_PATIENCE
        };
        let settled = self.asked_pause.take_if(is_settled).is_some();
        let is_news = !Arc::ptr_eq(&snapshot, &self.snapshot);
        let changed = read.is_some() || settled || is_news;
        match read {
            Some(Ok(document)) => self.live.send(Input::Open(document)),
            Some(Err(error)) => self.panels.inbox.fail(&format!("{error:#}")),
            None => {}
        }
        if is_news {
            let before = std::mem::replace(&mut self.snapshot, snapshot);
            self.take_in(&before);
        }
        changed
    }

    /// Follows the changes from one snapshot to the next.
    fn take_in(&mut self, before: &Snapshot) {
        let snapshot = Arc::clone(&self.snapshot);
        if snapshot.opened != before.opened {
            self.stage.open(&snapshot);
            self.select(None);
        }
        // An engine that the user has just added is the one that they want to set up.
        let newcomer = snapshot.lanes.iter().find(|lane| before.lane(lane.id).is_none());
        let newcomer = newcomer.filter(|_| self.has_added);
        self.focus = newcomer.or(snapshot.lane(self.focus)).unwrap_or(&snapshot.lanes[0]).id;
        self.stage.receive(&snapshot);
        self.panels.receive(&snapshot);
        let last_save = before.saved.as_ref().map(|saved| saved.number);
        if let Some(saved) = snapshot.saved.as_ref().filter(|saved| Some(saved.number) != last_save) {
            if saved.outcome == SaveOutcome::Written {
                self.library.list(&saved.path);
            }
            if let Some((dialog, _)) = &mut self.dialog {
                dialog.hear(saved, &snapshot);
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
        typed.into_iter().for_each(|command| self.obey(command, &context));
        self.keys.forward(&context, self.dialog.is_some(), &self.live);

        let (camera, mut commands) = (*self.stage.camera(), Vec::new());
        let view = View {
            snapshot: &self.snapshot,
            focus: self.snapshot.lane(self.focus).unwrap_or(&self.snapshot.lanes[0]),
            paused: self.is_paused(),
            library: &self.library,
            stage: &self.stage,
            keys: &self.keys,
        };
        self.panels.show(ui, &view, &mut commands);
        self.stage.show(ui, &self.snapshot, self.focus, &mut commands);
        if let Some((dialog, _)) = &mut self.dialog {
            dialog.show(&context, &mut commands);
        }
        if let Some((_, resumes)) = self.dialog.take_if(|(dialog, _)| dialog.is_done()) {
            context.memory_mut(|memory| memory.stop_text_input());
            context.request_repaint();
            commands.extend(resumes.then_some(Command::Send(Input::Pause(false))));
        }
        // The panels have been laid out for how things were.
        if !commands.is_empty() || camera != *self.stage.camera() {
            context.request_repaint();
        }
        commands.into_iter().for_each(|command| self.obey(command, &context));
        self.was_typing = context.egui_wants_keyboard_input();
        self.stage.news_of_view().into_iter().for_each(|look| self.live.send(look));
    }

    /// Returns the place that it has painted.
    pub(super) fn paint_stage(&mut self, picture: &mut Picture) -> Rect {
        self.stage.paint(&self.snapshot, picture);
        self.stage.place()
    }

    /// The scene, its engines, and whether the simulation has paused.
    pub fn title(&self) -> String {
        let name = |lane: &Lane| match (&lane.state, &lane.active) {
            (LaneState::Failed(_), _) => Some(format!("{} (failed)", lane.label)),
            (_, active) => active.as_ref().map(|active| active.label.clone()),
        };
        let engines: Vec<_> = self.snapshot.lanes.iter().filter_map(name).collect();
        let on = if engines.is_empty() { "" } else { " on " };
        let paused = if self.snapshot.paused { " (paused)" } else { "" };
        format!("{}{on}{}{paused} - {}", self.snapshot.scene.name, engines.join(", "), super::NAME)
    }

    fn is_paused(&self) -> bool {
        self.asked_pause.map_or(self.snapshot.paused, |(paused, _)| paused)
    }

    fn send(&mut self, mut input: Input) {
        if let Input::Seek(tick) = &mut input {
            *tick = self.snapshot.timeline.end.min(*tick);
        }
        match input {
            Input::Pause(paused) => self.asked_pause = Some((paused, Instant::now())),
            Input::Step | Input::StepBack | Input::Seek(_) => self.asked_pause = Some((true, Instant::now())),
            Input::Add(_) | Input::Replace { .. } => {
                self.has_added |= matches!(input, Input::Add(_));
                self.panels.inbox.dismiss();
            }
            _ => {}
        }
        self.live.send(input);
    }

    fn select(&mut self, body: Option<Serial>) {
        self.stage.select(body);
        self.panels.follow_selection(body.is_some());
        self.live.send(Input::Select(body));
    }

    fn obey(&mut self, command: Command, context: &Context) {
        let engine = |row: usize| self.snapshot.engines.get(row).map(|entry| entry.spec.clone());
        match command {
            Command::Send(input) => self.send(input),
            Command::TogglePause => self.send(Input::Pause(!self.is_paused())),
            Command::Hasten(factor) => self.send(Input::TimeScale(factor * self.snapshot.time_scale)),
            Command::Fit => self.stage.fit(&self.snapshot),
            Command::Zoom(factor) => self.stage.zoom(factor),
            Command::Enlarge(steps) => {
                let scale = self.ui_scale + SCALE_STEP * steps as f32;
                self.ui_scale = scale.clamp(*UI_SCALES.start(), *UI_SCALES.end());
                context.request_repaint();
            }
            Command::PickEngine(row) => {
                engine(row).into_iter().for_each(|spec| self.send(Input::Replace { lane: self.focus, spec }));
            }
            Command::AddEngine(_) if self.snapshot.lanes.len() == MAX_LANES => {
                self.panels
                    .inbox
                    .warn(&format!("At most {MAX_LANES} engines run side by side: close one first."));
            }
            Command::AddEngine(row) => engine(row).into_iter().for_each(|spec| self.send(Input::Add(spec))),
            Command::Focus(lane) => self.focus = lane,
            Command::OpenScene(index) => {
                self.panels.inbox.dismiss();
                self.library.read(index);
            }
            Command::MoveScene(rows) => {
                if let Some(index) = self.library.neighbour(&self.panels.scenes.filter, rows) {
                    self.obey(Command::OpenScene(index), context);
                }
            }
            Command::FindScene => self.panels.find_scene(),
            Command::AskToOpen => self.dialog = Some((Dialog::to_open(&self.snapshot), false)),
            Command::OpenFile(path) => {
                let index = self.library.list(&path);
                self.obey(Command::OpenScene(index), context);
            }
            Command::AskToSave(what) => {
                // What is saved is the moment at which the user asked.
                self.dialog = Some((Dialog::to_save(what, self.focus, &self.snapshot), !self.is_paused()));
                self.send(Input::Pause(true));
            }
            Command::Use(tool) => self.stage.hand.tool = tool,
            Command::Select(body) => self.select(body),
            Command::DeleteSelected { linked } => {
                if let Some(body) = self.stage.selected() {
                    self.send(Input::Delete { body, linked });
                    self.select(None);
                }
            }
            Command::ToggleFollowing if self.stage.selected().is_none() => {
                self.panels.inbox.warn("Click a body first, and the view can follow it.");
            }
            Command::ToggleFollowing => self.stage.toggle_following(),
            Command::ToggleOverlay(overlay) => self.stage.toggle(overlay),
            Command::ToggleOverlaid => self.stage.is_overlaid ^= true,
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
        } else if self.stage.hand.tool != Tool::Hand {
            self.stage.hand.tool = Tool::Hand;
        } else {
            self.select(None);
        }
    }
}

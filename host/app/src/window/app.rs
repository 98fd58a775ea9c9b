//! The window's state, and what each command does to it and to the simulation.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Ui;
use enginebay_lab::live::{Input, Live, Snapshot};

use super::command::{self, Command};
use super::keys::SceneKeys;
use super::library::Library;
use super::panels::{Panels, View};
use super::screen::Picture;
use super::stage::Stage;

/// How long a pause that was asked for is shown ahead of the simulation, which may be in a slow step.
const PAUSE_PATIENCE: Duration = Duration::from_secs(2);

pub struct App {
    live: Live,
    snapshot: Arc<Snapshot>,
    library: Library,
    stage: Stage,
    panels: Panels,
    keys: SceneKeys,
    shows_cells: bool,
    /// A pause or a resumption that the snapshot does not show yet, and when it was asked for.
    asked_pause: Option<(bool, Instant)>,
    pub wants_to_quit: bool,
}

impl App {
    pub fn new(live: Live, library: Library) -> App {
        let snapshot = live.snapshot();
        let (stage, mut panels) = (Stage::new(&snapshot), Panels::default());
        panels.inbox.receive(&snapshot);
        let keys = SceneKeys::default();
        App {
            live,
            snapshot,
            library,
            stage,
            panels,
            keys,
            shows_cells: false,
            asked_pause: None,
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
        let changed = read.is_some() || settled || !Arc::ptr_eq(&snapshot, &self.snapshot);
        match read {
            Some(Ok(scene)) => self.live.send(Input::Open(scene)),
            Some(Err(error)) => self.panels.inbox.fail(&format!("{error:#}")),
            None => {}
        }
        if !Arc::ptr_eq(&snapshot.scene, &self.snapshot.scene) {
            (self.stage, self.panels.history) = (Stage::new(&snapshot), Default::default());
        }
        self.panels.history.record(&snapshot);
        self.panels.inbox.receive(&snapshot);
        self.snapshot = snapshot;
        changed
    }

    /// Lays the window out, and acts on the input of one egui pass.
    pub fn pass(&mut self, ui: &mut Ui) {
        command::typed(ui.ctx()).into_iter().for_each(|command| self.obey(command));
        self.keys.forward(ui.ctx(), &self.live);
        let (camera, mut commands) = (*self.stage.camera(), Vec::new());
        let view = View {
            snapshot: &self.snapshot,
            paused: self.is_paused(),
            library: &self.library,
            camera: &camera,
            keys: &self.keys,
            shows_cells: self.shows_cells,
        };
        self.panels.show(ui, &view, &mut commands);
        self.stage.show(ui, &self.snapshot.lanes[0].frame, &self.live);
        // The panels have been laid out for how things were.
        if !commands.is_empty() || camera != *self.stage.camera() {
            ui.ctx().request_repaint();
        }
        commands.into_iter().for_each(|command| self.obey(command));
        self.stage.tell_view(self.shows_cells, &self.live);
    }

    pub fn paint_stage(&mut self, picture: &mut Picture) {
        self.stage.paint(&self.snapshot, picture);
    }

    /// The scene, its engine, and whether the simulation has paused.
    pub fn title(&self) -> String {
        let engine = self.snapshot.lanes[0].active.as_ref().map(|active| format!(" on {}", active.label));
        let paused = if self.snapshot.paused { " (paused)" } else { "" };
        format!("{}{}{paused} - {}", self.snapshot.scene.name, engine.unwrap_or_default(), super::NAME)
    }

    fn is_paused(&self) -> bool {
        self.asked_pause.map_or(self.snapshot.paused, |(paused, _)| paused)
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::TogglePause => {
                let paused = !self.is_paused();
                self.asked_pause = Some((paused, Instant::now()));
                self.live.send(Input::Pause(paused));
            }
            Command::Step => {
                self.asked_pause = Some((true, Instant::now()));
                self.live.send(Input::Step);
            }
            Command::Reset => self.live.send(Input::Reset),
            Command::Fit => self.stage.fit(&self.snapshot),
            Command::Zoom(factor) => self.stage.zoom(factor),
            Command::PickEngine(row) => {
                if let Some(entry) = self.snapshot.engines.get(row) {
                    self.panels.inbox.dismiss();
                    self.live.send(Input::Pick(entry.spec.clone()));
                }
            }
            Command::OpenScene(index) => {
                self.panels.inbox.dismiss();
                self.library.read(index);
            }
            Command::MoveScene(rows) => {
                if let Some(index) = self.library.neighbour(&self.panels.scenes.filter, rows) {
                    self.obey(Command::OpenScene(index));
                }
            }
            Command::FindScene => {
                self.panels.shows_details = false;
                self.panels.scenes.focus_filter();
            }
            Command::ToggleCells => self.shows_cells ^= true,
            Command::ToggleShortcuts => self.panels.shows_shortcuts ^= true,
            Command::Dismiss if self.panels.shows_shortcuts => self.panels.shows_shortcuts = false,
            Command::Dismiss => self.panels.inbox.dismiss(),
            Command::Quit => self.wants_to_quit = true,
        }
    }
}

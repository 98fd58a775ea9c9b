//! The part of the window where the world is shown: one camera, and a tile for each engine or all overlaid.

mod labels;
mod overlay;
mod pointer;
mod preview;
mod query;

use std::sync::Arc;
use std::time::Instant;

use egui::{Pos2, Rect, Sense, Ui, UiBuilder, pos2, vec2};
use enginebay_api::Vec2;
use enginebay_lab::live::{MAX_RUNS, Query, Request, RunId, RunState, RunStatus, Status};
use enginebay_render::{Camera, Canvas, ENGINE_COLORS, Layer, Overlays, Pixel, Tile, Trails, subject, tiles};
use enginebay_world::{Bounds, Serial};

use super::command::Command;
use super::editor::{Editor, Projection};
use super::screen::Picture;
use super::theme::{LINE, PANEL, WARN, run_color};
pub use overlay::Overlay;
pub use pointer::Tool;
use pointer::{Pointer, Targets};
pub use preview::{preview_of, tag};
use query::Sketch;

/// Where the camera looks as the window and the world change.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// Keeps all of the subject in view.
    Fitted,
    /// Keeps the selected body in the middle.
    Following,
    Free,
}

/// A tile, and what is drawn in it.
struct Pane {
    /// In the window's pixels.
    tile: Tile,
    /// The same in points.
    rect: Rect,
    /// Indices into the status's `runs`.
    runs: Vec<usize>,
}

/// All that the canvases depend on, besides the status.
#[derive(Clone, Copy, PartialEq)]
struct DrawState {
    camera: Camera,
    share: f32,
    scale: f32,
    overlays: Overlays,
    is_overlaid: bool,
}

pub struct Viewport {
    pub pointer: Pointer,
    pub is_overlaid: bool,
    overlays: Overlays,
    /// It has the size of a tile.
    camera: Camera,
    aim: Aim,
    /// Whether the view moves with the body that the scene's camera follows, if it has one. Panning ends that.
    obeys_scene: bool,
    /// Where a followed body last took the view, which stays there once that is gone.
    followed_to: Option<Vec2>,
    was_editing: bool,
    /// The bounds to frame, as of the last fit.
    subject: Option<Bounds>,
    selected: Option<Serial>,
    /// By run.
    trails: [Trails; MAX_RUNS],
    panes: Vec<Pane>,
    /// How far between their last two frames the runs are drawn.
    share: f32,
    /// Pixels a point.
    scale: f32,
    canvases: [Canvas; MAX_RUNS],
    /// What the canvases hold.
    drawn: Option<(Arc<Status>, DrawState)>,
    /// The view that the simulation knows of.
    told: Option<(Camera, Overlays)>,
    told_query: Option<Query>,
}

impl Viewport {
    pub fn new(status: &Status) -> Viewport {
        let mut viewport = Viewport {
            pointer: Pointer::default(),
            is_overlaid: false,
            overlays: Overlays::default(),
            camera: Camera::new(0, 0, false),
            aim: Aim::Fitted,
            obeys_scene: true,
            followed_to: None,
            was_editing: false,
            subject: None,
            selected: None,
            trails: Default::default(),
            panes: Vec::new(),
            share: 1.0,
            scale: 1.0,
            canvases: Default::default(),
            drawn: None,
            told: None,
            told_query: None,
        };
        viewport.open(status);
        viewport
    }

    /// Shows a scene that has just been opened.
    pub fn open(&mut self, status: &Status) {
        self.camera = Camera::new(0, 0, status.scene.units.y_down);
        (self.trails, self.told) = Default::default();
        self.fit(status);
        self.pointer.suit(self.subject);
    }

    pub fn receive(&mut self, status: &Status) {
        // A reloaded file may have flipped its y axis.
        if self.camera.is_y_down() != status.scene.units.y_down {
            self.open(status);
        }
        // A game's recording may start from an empty scene, and add everything by its inputs.
        if self.subject.is_none() && self.aim == Aim::Fitted && status.timeline.replaying {
            self.fit(status);
            self.pointer.suit(self.subject);
        }
        for run in status.runs.iter().filter(|_| self.overlays.trails) {
            self.trails[run.id.index()].record(&run.frame, selected_in(run));
        }
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// All of its tiles.
    pub fn place(&self) -> Rect {
        self.panes.iter().fold(Rect::NOTHING, |all, pane| all.union(pane.rect))
    }

    pub fn shows(&self, overlay: Overlay) -> bool {
        *overlay.switch(&mut { self.overlays })
    }

    pub fn toggle(&mut self, overlay: Overlay) {
        *overlay.switch(&mut self.overlays) ^= true;
        if !self.overlays.trails {
            self.trails = Default::default();
        }
    }

    pub fn selected(&self) -> Option<Serial> {
        self.selected
    }

    pub fn select(&mut self, body: Option<Serial>) {
        self.selected = body;
        if body.is_none() && self.is_following() {
            self.aim = Aim::Free;
        }
    }

    pub fn is_following(&self) -> bool {
        self.aim == Aim::Following
    }

    pub fn toggle_following(&mut self) {
        self.aim = if self.is_following() { Aim::Free } else { Aim::Following };
    }

    /// Returns to the scene's own view, or else takes in the world as it now is.
    pub fn fit(&mut self, status: &Status) {
        let is_running = |run: &&RunStatus| run.state == RunState::Running;
        let run = status.runs.iter().find(is_running).unwrap_or(&status.runs[0]);
        (self.subject, self.aim) = (status.scene.camera.or_else(|| subject(&run.frame)), Aim::Fitted);
        (self.obeys_scene, self.followed_to) = (true, None);
    }

    /// Takes in those bounds.
    pub fn frame(&mut self, bounds: Bounds) {
        (self.subject, self.aim, self.obeys_scene) = (Some(bounds), Aim::Fitted, false);
    }

    /// Slides the world across the view, by points.
    pub fn pan(&mut self, way: egui::Vec2) {
        self.camera.pan(Pixel::new(way.x.into(), way.y.into()) * self.scale.into());
        (self.aim, self.obeys_scene) = (Aim::Free, false);
    }

    /// Magnifies about the middle.
    pub fn zoom(&mut self, factor: f64) {
        let [width, height] = self.camera.size().map(|pixels| 0.5 * pixels as f64);
        self.zoom_about(factor, Pixel::new(width, height));
    }

    fn zoom_about(&mut self, factor: f64, about: Pixel) {
        self.camera.zoom(factor, about);
        if self.aim == Aim::Fitted {
            self.aim = Aim::Free;
        }
    }

    /// Takes the space that the panels have left, and the mouse within it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        focus: RunId,
        editor: &mut Editor,
        commands: &mut Vec<Command>,
    ) {
        if editor.is_open() && self.is_following() {
            self.aim = Aim::Free;
        }
        if std::mem::replace(&mut self.was_editing, editor.is_open()) != editor.is_open() {
            self.switch_editor(status, editor.is_open());
        }
        // An answer is of the latest tick, so the bodies must not be drawn on their way there.
        let share = if self.told_query.is_some() { 1.0 } else { status.share(Instant::now()) };
        (self.scale, self.share) = (ui.pixels_per_point(), share);
        if self.share < 1.0 {
            ui.ctx().request_repaint();
        }
        self.camera.set_grid_unit(editor.grid_unit().unwrap_or(status.scene.units.pixels_per_metre.recip()));
        let place = self.lay_out(ui, status, editor.is_open());
        self.take_aim(status, focus);
        let response = ui.allocate_rect(place, Sense::DRAG);
        ui.set_clip_rect(place);
        self.fill_gaps(ui, place);

        let targets = Targets {
            panes: &self.panes,
            status,
            camera: &self.camera,
            share: self.share,
            scale: self.scale,
            is_editing: editor.is_open(),
        };
        let camera_move = self.pointer.follow(ui, &response, &targets, commands);
        if let Some((factor, about)) = camera_move.zoom {
            self.zoom_about(factor, about);
            self.take_aim(status, focus);
        }
        if let Some(way) = camera_move.pan {
            self.camera.pan(way);
            (self.aim, self.obeys_scene) = (Aim::Free, false);
        }
        for pane in &self.panes {
            let projection = Projection { camera: self.camera, rect: pane.rect, scale: self.scale };
            if editor.is_open() {
                editor.show(ui, &response, projection);
            } else {
                self.sketch(ui, pane, status, projection);
                labels::show(ui, pane, status, focus, commands);
            }
        }
        if self.pointer.tool == Tool::Query && !editor.is_open() {
            query::choose(ui, place, &mut self.pointer.query);
        }
    }

    /// The answers to the query, and the figures of blows.
    fn sketch(&self, ui: &mut Ui, pane: &Pane, status: &Status, projection: Projection) {
        let ui = &mut ui.new_child(UiBuilder::new().id_salt(("sketch", pane.runs[0])).max_rect(pane.rect));
        ui.set_clip_rect(pane.rect);
        let sketch = Sketch { ui, projection, units: status.scene.units };
        for run in pane.drawn(status) {
            if self.overlays.blows {
                sketch.blows(&run.frame);
            }
            let color = if pane.runs.len() > 1 { run_color(run.id) } else { WARN };
            run.answer.iter().for_each(|answer| sketch.answer(answer, color));
        }
    }

    /// Cuts the free space into panes of whole pixels, and returns it.
    fn lay_out(&mut self, ui: &Ui, status: &Status, is_editing: bool) -> Rect {
        let (free, window) = (ui.available_rect_before_wrap(), ui.ctx().content_rect());
        let in_pixels = |corner: Pos2| (window.clamp(corner) * self.scale).round();
        let (min, max) = (in_pixels(free.min), in_pixels(free.max).max(in_pixels(free.min)));
        let runs = status.runs.len();
        let count = if self.is_overlaid || is_editing { 1 } else { runs };
        let size = [(max.x - min.x) as usize, (max.y - min.y) as usize];
        let pane = |(index, Tile { corner: [x, y], size }): (usize, Tile)| {
            let corner = [min.x as usize + x, min.y as usize + y];
            let rect = Rect::from_min_size(
                pos2(corner[0] as f32, corner[1] as f32),
                vec2(size[0] as f32, size[1] as f32),
            );
            let runs = if self.is_overlaid { (0..runs).collect() } else { vec![index] };
            Pane { tile: Tile { corner, size }, rect: rect / self.scale, runs }
        };
        self.panes = tiles(count, size, self.subject).into_iter().enumerate().map(pane).collect();
        self.panes.retain(|pane| pane.rect.is_positive());
        if let Some(Pane { tile: Tile { size: [width, height], .. }, .. }) = self.panes.first() {
            self.camera.resize(*width, *height);
        }
        Rect::from_min_max(min, max) / self.scale
    }

    /// Paints what the tiles leave bare: the lines between them, and the fourth quarter beside three.
    fn fill_gaps(&self, ui: &Ui, place: Rect) {
        let fill = |rect: Rect, color| _ = ui.painter().rect_filled(rect, 0.0, color);
        for (index, Pane { rect, .. }) in self.panes.iter().enumerate() {
            let later = &self.panes[index + 1..];
            let beside = later.iter().find(|pane| pane.rect.top() == rect.top()).map(|pane| pane.rect.left());
            let below = later.iter().map(|pane| pane.rect.top()).find(|&top| top > rect.top());
            let rest = rect.with_min_x(rect.right()).with_max_x(beside.unwrap_or(place.right()));
            fill(rest, LINE);
            if beside.is_none() && rest.width() > 8.0 {
                fill(rest.with_min_x(rest.left() + 2.0), PANEL);
            }
            fill(place.with_min_y(rect.bottom()).with_max_y(below.unwrap_or(place.bottom())), LINE);
        }
    }

    /// The editor shows the scene at its start, so a view that has followed a body goes back there, and on again.
    fn switch_editor(&mut self, status: &Status, is_open: bool) {
        if status.scene.follow.is_some() && (self.obeys_scene || !is_open) {
            self.fit(status);
        }
    }

    fn take_aim(&mut self, status: &Status, focus: RunId) {
        if self.aim == Aim::Fitted {
            self.subject.into_iter().for_each(|bounds| self.camera.fit(bounds));
        }
        let follow = status.scene.follow.filter(|_| self.obeys_scene && !self.was_editing);
        let middle = |run: &RunStatus| {
            let layer = layer_of(run, self.share);
            if self.aim == Aim::Following {
                return layer.position_of(selected_in(run)?);
            }
            // A view that moved with a body in the hand would take the hand along, without end.
            let held = run.frame.grab.and_then(|it| run.frame.draw_list.bodies.get(it.body.index as usize));
            let follow = follow
                .filter(|it| held.and_then(Option::as_ref).is_none_or(|held| held.serial != it.body))?;
            Some(layer.position_of(follow.body)? + follow.offset)
        };
        let running = status.run(focus).into_iter().chain(&status.runs);
        let last = self.followed_to.filter(|_| follow.is_some() && self.aim == Aim::Fitted);
        if let Some(point) = running.filter(|run| run.state == RunState::Running).find_map(middle).or(last) {
            self.camera.center_on(point);
            self.followed_to = Some(point);
        }
    }

    /// What to tell the simulation of the view, if that has changed.
    pub fn view_change(&mut self) -> Option<Request> {
        if self.panes.is_empty() || self.told.replace((self.camera, self.overlays)) == self.told {
            return None;
        }
        let [width, height] = self.camera.size().map(|pixels| pixels as f64);
        let [a, b] = [Pixel::default(), Pixel::new(width, height)].map(|corner| self.camera.to_world(corner));
        let Overlays { cells, contacts, blows, .. } = self.overlays;
        Some(Request::Look { view: Bounds { min: a.min(b), max: a.max(b) }, cells, contacts, blows })
    }

    /// Likewise for the query.
    pub fn query_change(&mut self) -> Option<Request> {
        let query = self.pointer.asked();
        (std::mem::replace(&mut self.told_query, query) != query).then_some(Request::Query(query))
    }

    /// Puts the tiles in the window's picture, drawing them only if something in them has changed.
    pub fn paint(&mut self, status: &Arc<Status>, editor: &Editor, picture: &mut Picture) {
        let Viewport { camera, share, scale, overlays, is_overlaid, .. } = *self;
        let look = DrawState { camera, share, scale, overlays, is_overlaid };
        let is_plain = !editor.is_open() && self.pointer.preview.is_none();
        let is_drawn =
            is_plain && self.drawn.as_ref().is_some_and(|old| Arc::ptr_eq(&old.0, status) && old.1 == look);
        for (pane, canvas) in self.panes.iter().zip(&mut self.canvases) {
            canvas.set_density(scale.into());
            if !is_drawn && !editor.paint(canvas, &camera, overlays) {
                let layer = |run| {
                    let mut layer = layer_of(run, share);
                    layer.trails = Some(&self.trails[run.id.index()]);
                    if pane.runs.len() > 1 { layer.tinted(ENGINE_COLORS[run.id.index()]) } else { layer }
                };
                canvas.draw_layers(&pane.drawn(status).map(layer).collect::<Vec<_>>(), &camera, overlays);
                self.pointer.preview.iter().for_each(|preview| canvas.draw_preview(preview, &camera));
            }
            let ([x, y], stride) = (pane.tile.corner, picture.size[0]);
            canvas.copy_to(&mut picture.pixels[y * stride + x..], stride);
        }
        self.drawn = (is_plain && !self.panes.is_empty()).then(|| (Arc::clone(status), look));
    }
}

impl Pane {
    fn runs<'s>(&self, status: &'s Status) -> impl Iterator<Item = &'s RunStatus> {
        self.runs.iter().map(|&index| &status.runs[index])
    }

    /// A run that has stopped would obscure those under it.
    fn drawn<'s>(&self, status: &'s Status) -> impl Iterator<Item = &'s RunStatus> {
        let any_runs = self.runs(status).any(|run| run.state == RunState::Running);
        self.runs(status).filter(move |run| run.state == RunState::Running || !any_runs)
    }
}

fn selected_in(run: &RunStatus) -> Option<Serial> {
    run.selected.as_ref().map(|selected| selected.serial)
}

fn layer_of(run: &RunStatus, share: f32) -> Layer<'_> {
    let mut layer = Layer::between(&run.earlier, &run.frame, share);
    (layer.contacts, layer.cells, layer.chunks) = (&run.contacts, &run.cells, &run.chunks);
    layer.selected = selected_in(run);
    layer
}

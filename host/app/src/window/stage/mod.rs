//! The part of the window where the world is shown: one camera, and a tile for each engine or all overlaid.

mod hand;
mod labels;
mod overlay;

use std::sync::Arc;
use std::time::Instant;

use egui::{Pos2, Rect, Sense, Ui, pos2, vec2};
use enginebay_lab::live::{Input, Lane, LaneId, LaneState, MAX_LANES, Snapshot};
use enginebay_render::{Camera, Canvas, ENGINE_COLORS, Layer, Overlays, Pixel, Tile, Trails, subject, tiles};
use enginebay_world::{Bounds, Serial};

use super::command::Command;
use super::screen::Picture;
use super::theme::{LINE, PANEL};
pub use hand::Tool;
use hand::{Hand, Reach};
pub use overlay::Overlay;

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
    /// Places in the snapshot's lanes.
    lanes: Vec<usize>,
}

/// All that the canvases depend on, besides the snapshot.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    camera: Camera,
    share: f32,
    scale: f32,
    overlays: Overlays,
    is_overlaid: bool,
}

pub struct Stage {
    pub hand: Hand,
    pub is_overlaid: bool,
    overlays: Overlays,
    /// It has the size of a tile.
    camera: Camera,
    aim: Aim,
    /// What is worth looking at, as of the last fit.
    subject: Option<Bounds>,
    selected: Option<Serial>,
    /// By lane.
    trails: [Trails; MAX_LANES],
    panes: Vec<Pane>,
    /// How far between their last two frames the lanes are drawn.
    share: f32,
    /// Pixels a point.
    scale: f32,
    canvases: [Canvas; MAX_LANES],
    /// What the canvases hold.
    drawn: Option<(Arc<Snapshot>, Look)>,
    /// The view that the simulation knows of.
    told: Option<(Camera, Overlays)>,
}

impl Stage {
    pub fn new(snapshot: &Snapshot) -> Stage {
        let mut stage = Stage {
            hand: Hand::default(),
            is_overlaid: false,
            overlays: Overlays::default(),
            camera: Camera::new(0, 0, false),
            aim: Aim::Fitted,
            subject: None,
            selected: None,
            trails: Default::default(),
            panes: Vec::new(),
            share: 1.0,
            scale: 1.0,
            canvases: Default::default(),
            drawn: None,
            told: None,
        };
        stage.open(snapshot);
        stage
    }

    /// Turns to a scene that has just been opened.
    pub fn open(&mut self, snapshot: &Snapshot) {
        self.camera = Camera::new(0, 0, snapshot.scene.units.y_down);
        (self.trails, self.told) = Default::default();
        self.fit(snapshot);
        self.hand.suit(self.subject);
    }

    pub fn receive(&mut self, snapshot: &Snapshot) {
        // A reloaded file may have turned its y axis over.
        if self.camera.is_y_down() != snapshot.scene.units.y_down {
            self.open(snapshot);
        }
        for lane in snapshot.lanes.iter().filter(|_| self.overlays.trails) {
            self.trails[lane.id.index()].record(&lane.frame, selected_in(lane));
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
    pub fn fit(&mut self, snapshot: &Snapshot) {
        let is_running = |lane: &&Lane| lane.state == LaneState::Running;
        let lane = snapshot.lanes.iter().find(is_running).unwrap_or(&snapshot.lanes[0]);
        (self.subject, self.aim) = (snapshot.scene.camera.or_else(|| subject(&lane.frame)), Aim::Fitted);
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
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot, focus: LaneId, commands: &mut Vec<Command>) {
        (self.scale, self.share) = (ui.pixels_per_point(), snapshot.share(Instant::now()));
        if self.share < 1.0 {
            ui.ctx().request_repaint();
        }
        let place = self.lay_out(ui, snapshot);
        self.take_aim(snapshot, focus);
        let response = ui.allocate_rect(place, Sense::DRAG);
        ui.set_clip_rect(place);
        self.fill_gaps(ui, place);

        let reach = Reach {
            panes: &self.panes,
            snapshot,
            camera: &self.camera,
            share: self.share,
            scale: self.scale,
        };
        let steering = self.hand.follow(ui, &response, &reach, commands);
        if let Some((factor, about)) = steering.zoom {
            self.zoom_about(factor, about);
            self.take_aim(snapshot, focus);
        }
        if let Some(way) = steering.pan {
            self.camera.pan(way);
            self.aim = Aim::Free;
        }
        for pane in &self.panes {
            labels::show(ui, pane, snapshot, focus, commands);
        }
    }

    /// Cuts the free space into panes of whole pixels, and returns it.
    fn lay_out(&mut self, ui: &Ui, snapshot: &Snapshot) -> Rect {
        let (free, window) = (ui.available_rect_before_wrap(), ui.ctx().content_rect());
        let in_pixels = |corner: Pos2| (window.clamp(corner) * self.scale).round();
        let (min, max) = (in_pixels(free.min), in_pixels(free.max).max(in_pixels(free.min)));
        let lanes = snapshot.lanes.len();
        let count = if self.is_overlaid { 1 } else { lanes };
        let size = [(max.x - min.x) as usize, (max.y - min.y) as usize];
        let pane = |(index, Tile { corner: [x, y], size }): (usize, Tile)| {
            let corner = [min.x as usize + x, min.y as usize + y];
            let rect = Rect::from_min_size(
                pos2(corner[0] as f32, corner[1] as f32),
                vec2(size[0] as f32, size[1] as f32),
            );
            let lanes = if self.is_overlaid { (0..lanes).collect() } else { vec![index] };
            Pane { tile: Tile { corner, size }, rect: rect / self.scale, lanes }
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

    fn take_aim(&mut self, snapshot: &Snapshot, focus: LaneId) {
        match self.aim {
            Aim::Fitted => self.subject.into_iter().for_each(|bounds| self.camera.fit(bounds)),
            Aim::Following => {
                let place = |lane: &Lane| layer_of(lane, self.share).position_of(selected_in(lane)?);
                let running = snapshot.lane(focus).into_iter().chain(&snapshot.lanes);
                if let Some(point) = running.filter(|lane| lane.state == LaneState::Running).find_map(place) {
                    self.camera.center_on(point);
                }
            }
            Aim::Free => {}
        }
    }

    /// What to tell the simulation of the view, if that has changed.
    pub fn news_of_view(&mut self) -> Option<Input> {
        if self.panes.is_empty() || self.told.replace((self.camera, self.overlays)) == self.told {
            return None;
        }
        let [width, height] = self.camera.size().map(|pixels| pixels as f64);
        let [a, b] = [Pixel::default(), Pixel::new(width, height)].map(|corner| self.camera.to_world(corner));
        let Overlays { cells, contacts, .. } = self.overlays;
        Some(Input::Look { view: Bounds { min: a.min(b), max: a.max(b) }, cells, contacts })
    }

    /// Puts the tiles in the window's picture, drawing them only if something in them has changed.
    pub fn paint(&mut self, snapshot: &Arc<Snapshot>, picture: &mut Picture) {
        let Stage { camera, share, scale, overlays, is_overlaid, .. } = *self;
        let look = Look { camera, share, scale, overlays, is_overlaid };
        let is_drawn = self.drawn.as_ref().is_some_and(|old| Arc::ptr_eq(&old.0, snapshot) && old.1 == look);
        for (pane, canvas) in self.panes.iter().zip(&mut self.canvases) {
            if !is_drawn {
                let layer = |lane| {
                    let mut layer = layer_of(lane, share);
                    layer.trails = Some(&self.trails[lane.id.index()]);
                    if pane.lanes.len() > 1 { layer.tinted(ENGINE_COLORS[lane.id.index()]) } else { layer }
                };
                canvas.set_density(scale.into());
                canvas.draw_layers(&pane.drawn(snapshot).map(layer).collect::<Vec<_>>(), &camera, overlays);
            }
            let ([x, y], stride) = (pane.tile.corner, picture.size[0]);
            canvas.copy_to(&mut picture.pixels[y * stride + x..], stride);
        }
        self.drawn = (!self.panes.is_empty()).then(|| (Arc::clone(snapshot), look));
    }
}

impl Pane {
    fn lanes<'s>(&self, snapshot: &'s Snapshot) -> impl Iterator<Item = &'s Lane> {
        self.lanes.iter().map(|&index| &snapshot.lanes[index])
    }

    /// A lane that has stopped would only muddle those that it lies over.
    fn drawn<'s>(&self, snapshot: &'s Snapshot) -> impl Iterator<Item = &'s Lane> {
        let any_runs = self.lanes(snapshot).any(|lane| lane.state == LaneState::Running);
        self.lanes(snapshot).filter(move |lane| lane.state == LaneState::Running || !any_runs)
    }
}

fn selected_in(lane: &Lane) -> Option<Serial> {
    lane.selected.as_ref().map(|selected| selected.serial)
}

fn layer_of(lane: &Lane, share: f32) -> Layer<'_> {
    let mut layer = Layer::between(&lane.earlier, &lane.frame, share);
    (layer.contacts, layer.cells, layer.chunks) = (&lane.contacts, &lane.cells, &lane.chunks);
    layer.selected = selected_in(lane);
    layer
}

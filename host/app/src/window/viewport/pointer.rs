//! The mouse in the viewport. A gesture belongs to the tile in which it began, and acts on every engine.

use std::time::Duration;

use egui::{CursorIcon, Event, PointerButton, Pos2, Response, Stroke, Ui, vec2};
use enginebay_api::{BodyKind, Vec2};
use enginebay_lab::Input;
use enginebay_lab::live::{Prefab, Query, Request, Status};
use enginebay_render::{Camera, Hit, Pixel};
use enginebay_world::{Bounds, Frame};

use super::{Pane, layer_of, preview_of, query, tag};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Icon, length_unit, rounded};

/// Points by which a click may miss a body and still take it.
const GRAB_REACH: f32 = 6.0;
/// A press is a click, which leaves the world alone, until it has moved this many points ...
const CLICK_SLACK: f32 = 4.0;
/// ... or lasted this many seconds.
const CLICK_TIME: f64 = 0.4;
/// How much one notch of the wheel magnifies.
const ZOOM_A_NOTCH: f64 = 1.18;
/// Seconds in which a thrown body would cover the arrow that throws it.
const THROW_TIME: f32 = 0.25;
/// A prefab's default size is kept between these fractions of the scene's shorter side.
const PREFAB_SHARES: [f32; 2] = [1.0 / 60.0, 1.0 / 8.0];

/// What the left button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Hand,
    Throw,
    Delete,
    Add(Prefab),
    Query,
}

impl Tool {
    pub fn all() -> impl Iterator<Item = Tool> {
        let adding = Prefab::ALL.iter().copied().map(Tool::Add);
        [Tool::Hand, Tool::Throw, Tool::Delete].into_iter().chain(adding).chain([Tool::Query])
    }

    pub fn icon(self) -> Icon {
        match self {
            Tool::Hand => Icon::Hand,
            Tool::Throw => Icon::Throw,
            Tool::Delete => Icon::Delete,
            Tool::Add(prefab) => Icon::Prefab(prefab),
            Tool::Query => Icon::Query,
        }
    }

    /// How it is used.
    pub fn help(self) -> String {
        match self {
            Tool::Hand => "Click a body to inspect it, or drag it".into(),
            Tool::Throw => "Drag from a body to throw it that way".into(),
            Tool::Delete => {
                "Click to delete a body with all that is joined to it; with Shift, one part".into()
            }
            Tool::Query => "Cast rays and shapes, and see what overlaps or touches".into(),
            Tool::Add(prefab) => {
                format!("Click to add a {}, or drag to throw one; Shift+wheel sizes it", prefab.name())
            }
        }
    }
}

/// What a held button is doing.
#[derive(Clone, Copy)]
enum Gesture {
    /// It may yet be a click.
    Pressing(Option<Hit>),
    Pulling,
    /// From where the pointer last was.
    Panning(Pos2),
    Throwing(Hit),
    Adding(Prefab),
    Asking,
    /// It has done its work.
    Spent,
}

#[derive(Clone, Copy)]
struct Press {
    gesture: Gesture,
    button: PointerButton,
    pane: usize,
    at: Pos2,
    time: f64,
}

/// What the pointer can touch.
pub(super) struct Targets<'a> {
    pub panes: &'a [Pane],
    pub status: &'a Status,
    pub camera: &'a Camera,
    pub share: f32,
    /// Pixels a point.
    pub scale: f32,
    /// The left button is then the editor's.
    pub is_editing: bool,
}

/// What the pointer asks of the camera.
#[derive(Default)]
pub(super) struct CameraMove {
    pub pan: Option<Pixel>,
    pub zoom: Option<(f64, Pixel)>,
}

pub struct Pointer {
    pub tool: Tool,
    /// Multiplies the usual size of things to add.
    prefab_scale: f32,
    press: Option<Press>,
    /// What the tool is about to add.
    pub(super) preview: Option<Frame>,
    pub(super) query: Query,
    /// Whether the query has been given a place in this scene.
    is_query_placed: bool,
}

impl Default for Pointer {
    fn default() -> Pointer {
        Pointer {
            tool: Tool::Hand,
            prefab_scale: 1.0,
            press: None,
            preview: None,
            query: Query::default(),
            is_query_placed: false,
        }
    }
}

impl Pointer {
    /// How its tool is used.
    pub fn help(&self) -> String {
        if self.tool == Tool::Query { query::help(self.query.kind).into() } else { self.tool.help() }
    }

    /// What the runs are to answer.
    pub(super) fn asked(&self) -> Option<Query> {
        let query = Query { size: 0.5 * self.prefab_scale, ..self.query };
        (self.tool == Tool::Query && self.is_query_placed).then_some(query)
    }

    /// Sizes the things to add for a scene, and forgets any gesture in the last one.
    pub(super) fn suit(&mut self, subject: Option<Bounds>) {
        let side =
            subject.map(|Bounds { min, max }| (max.x - min.x).min(max.y - min.y)).filter(|&side| side > 0.0);
        self.prefab_scale =
            side.map_or(1.0, |side| 1f32.clamp(PREFAB_SHARES[0] * side, PREFAB_SHARES[1] * side));
        self.is_query_placed = false;
        self.press.iter_mut().for_each(|press| press.gesture = Gesture::Spent);
    }

    pub(super) fn follow(
        &mut self,
        ui: &Ui,
        viewport: &Response,
        targets: &Targets,
        commands: &mut Vec<Command>,
    ) -> CameraMove {
        let (mut camera_move, tool) =
            (CameraMove::default(), if targets.is_editing { Tool::Hand } else { self.tool });
        self.preview = None;
        let (pointer, now, shift) =
            ui.input(|input| (input.pointer.latest_pos(), input.time, input.modifiers.shift));
        if let Some((at, pane)) = viewport.hover_pos().and_then(|at| Some((at, targets.pane_at(at)?))) {
            let notches =
                |event: &Event| if let Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 };
            let notches: f32 = ui.input(|input| input.events.iter().map(notches).sum());
            let factor = ZOOM_A_NOTCH.powf(notches.into());
            match tool {
                _ if notches == 0.0 => {}
                Tool::Add(_) | Tool::Query if shift => {
                    self.prefab_scale = (self.prefab_scale * factor as f32).clamp(1e-3, 1e3)
                }
                _ => camera_move.zoom = Some((factor, targets.pixel(pane, at))),
            }
            if tool != Tool::Hand {
                ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            }
            if let (Tool::Add(prefab), None) = (tool, self.press) {
                self.show_preview(ui, prefab, pane, at, targets);
            }
        }
        if self.press.is_none() && viewport.is_pointer_button_down_on() {
            self.press = self.begin(ui, targets, shift, commands);
            self.is_query_placed &= !self.press.is_some_and(|press| matches!(press.gesture, Gesture::Asking));
        }
        let Some(mut press) = self.press.take() else { return camera_move };
        if press.pane >= targets.panes.len() {
            // Its tile has been closed.
            commands.push(Command::Send(Input::Release.into()));
            return camera_move;
        }
        let (at, is_down) =
            (pointer.unwrap_or(press.at), ui.input(|input| input.pointer.button_down(press.button)));
        let point = targets.point(press.pane, at);
        let has_moved = at.distance(press.at) > CLICK_SLACK;
        let velocity = if has_moved {
            (point - targets.point(press.pane, press.at)) * THROW_TIME.recip()
        } else {
            Vec2::ZERO
        };
        let mut send = |input| commands.push(Command::Send(input));

        if let Gesture::Pressing(hit) = press.gesture {
            match hit.filter(|hit| hit.kind == BodyKind::DYNAMIC) {
                Some(hit) if has_moved || is_down && now - press.time > CLICK_TIME => {
                    send(Input::Grab { body: hit.serial, anchor: hit.anchor, target: point }.into());
                    press.gesture = Gesture::Pulling;
                }
                None if has_moved => press.gesture = Gesture::Panning(press.at),
                _ => ui.ctx().request_repaint_after(Duration::from_secs_f64(0.25 * CLICK_TIME)),
            }
        }
        match press.gesture {
            Gesture::Pressing(hit) if !is_down => commands.push(Command::Select(hit.map(|hit| hit.serial))),
            Gesture::Pulling if is_down => {
                ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
                if ui.input(|input| !input.events.is_empty()) {
                    send(Input::Drag { target: point }.into());
                }
            }
            Gesture::Pulling => send(Input::Release.into()),
            Gesture::Panning(last) => {
                ui.ctx().set_cursor_icon(if is_down { CursorIcon::Move } else { CursorIcon::Default });
                camera_move.pan =
                    (at != last).then(|| targets.pixel(press.pane, at) - targets.pixel(press.pane, last));
                press.gesture = Gesture::Panning(at);
            }
            Gesture::Asking => {
                if !self.is_query_placed {
                    let body = targets.body_at(press.pane, press.at).map(|hit| hit.serial);
                    (self.query.from, self.query.body) = (targets.point(press.pane, press.at), body);
                }
                (self.query.to, self.is_query_placed) = (point, true);
            }
            Gesture::Throwing(_) if is_down => show_arrow(ui, press.at, at, velocity),
            Gesture::Throwing(hit) if has_moved => send(Input::Throw { body: hit.serial, velocity }.into()),
            Gesture::Adding(prefab) if is_down => {
                self.show_preview(ui, prefab, press.pane, press.at, targets);
                show_arrow(ui, press.at, at, velocity);
            }
            Gesture::Adding(prefab) => {
                let position = targets.point(press.pane, press.at);
                send(Request::Spawn { prefab, position, velocity, size: self.size_of(prefab) });
            }
            _ => {}
        }
        self.press = is_down.then_some(press);
        camera_move
    }

    fn begin(&self, ui: &Ui, targets: &Targets, shift: bool, commands: &mut Vec<Command>) -> Option<Press> {
        let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
        let (at, time, button) = ui.input(|input| {
            let button = buttons.into_iter().find(|&button| input.pointer.button_pressed(button))?;
            Some((input.pointer.press_origin()?, input.time, button))
        })?;
        let pane = targets.pane_at(at)?;
        let hit = targets.body_at(pane, at);
        let gesture = match (self.tool, hit) {
            _ if button != PointerButton::Primary => Gesture::Panning(at),
            _ if targets.is_editing => return None,
            (Tool::Hand, _) => Gesture::Pressing(hit),
            (Tool::Add(prefab), _) => Gesture::Adding(prefab),
            (Tool::Query, _) => Gesture::Asking,
            (Tool::Throw, Some(hit)) if hit.kind == BodyKind::DYNAMIC => Gesture::Throwing(hit),
            // A click that just misses a body must not take the ground away.
            (Tool::Delete, Some(hit)) if hit.kind == BodyKind::DYNAMIC || hit.distance == 0.0 => {
                commands.push(Command::Send(Input::Delete { body: hit.serial, linked: !shift }.into()));
                Gesture::Spent
            }
            _ => Gesture::Panning(at),
        };
        Some(Press { gesture, button, pane, at, time })
    }

    fn size_of(&self, prefab: Prefab) -> f32 {
        self.prefab_scale * prefab.usual_size()
    }

    /// Shows the thing as it will be, with its size.
    fn show_preview(&mut self, ui: &Ui, prefab: Prefab, pane: usize, at: Pos2, targets: &Targets) {
        let (size, units) = (self.size_of(prefab), targets.status.scene.units);
        self.preview =
            preview_of(&prefab.entry(targets.point(pane, at), Vec2::ZERO, size, units), units).ok();
        let radius = 0.6 * size * targets.camera.scale() as f32 / targets.scale;
        let length = length_unit(units);
        let text = format!("{}, {} {length}", prefab.name(), rounded(units.length_from_si(size).into(), 3));
        tag(ui, at + vec2(0.0, radius.min(150.0) + 14.0), &text, BRIGHT);
    }
}

impl Targets<'_> {
    fn pane_at(&self, at: Pos2) -> Option<usize> {
        self.panes.iter().position(|pane| pane.rect.contains(at))
    }

    fn pixel(&self, pane: usize, at: Pos2) -> Pixel {
        let way = (at - self.panes[pane].rect.min) * self.scale;
        Pixel::new(way.x.into(), way.y.into())
    }

    fn point(&self, pane: usize, at: Pos2) -> Vec2 {
        self.camera.to_world(self.pixel(pane, at))
    }

    /// The body that is drawn there, by whichever engine.
    fn body_at(&self, pane: usize, at: Pos2) -> Option<Hit> {
        let (pixel, reach) = (self.pixel(pane, at), f64::from(GRAB_REACH * self.scale));
        let layers = self.panes[pane].drawn(self.status).map(|run| layer_of(run, self.share));
        let hits = layers.filter_map(|layer| layer.body_at(self.camera, pixel, reach));
        let rank = |hit: &Hit| (hit.kind != BodyKind::DYNAMIC, hit.distance);
        hits.reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
    }
}

fn show_arrow(ui: &Ui, from: Pos2, to: Pos2, velocity: Vec2) {
    if velocity != Vec2::ZERO {
        let (stroke, back) = (Stroke::new(2.0, BRIGHT), 10.0 * (from - to).normalized());
        ui.painter().line_segment([from, to], stroke);
        ui.painter().line(vec![to + back + 0.5 * back.rot90(), to, to + back - 0.5 * back.rot90()], stroke);
        tag(ui, to - vec2(0.0, 20.0), &format!("{} m/s", rounded(velocity.length().into(), 2)), BRIGHT);
    }
}

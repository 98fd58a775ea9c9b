//! The editor in the viewport: it reads the mouse there, and draws handles and feedback over the scene.

use egui::{CursorIcon, PointerButton, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Ui, pos2, vec2};
use enginebay_api::JointKind;
use enginebay_render::{Camera, Canvas, Layer, Overlays, Pixel, round_spacing};
use enginebay_scene::edit::{EntryId, List};
use enginebay_world::{Bounds, Serial};
use kurbo::{Affine, Point};

use super::Editor;
use super::gesture::Pointer;
use super::handles::{Handle, Handles};
use super::model::Model;
use super::snap::Snap;
use super::tool::Tool;
use crate::window::theme::*;
use crate::window::viewport::tag;

/// Points: the least step of a snap that follows the zoom.
const LEAST_STEP: f64 = 6.0;
/// Points: half the side of a handle.
const HANDLE: f32 = 3.5;
/// No more points of an outline get handles at once. Zooming in shows the rest.
const MOST_HANDLES: usize = 1000;

/// Where the scene lies in the window.
#[derive(Clone, Copy)]
pub struct Projection {
    pub camera: Camera,
    pub rect: Rect,
    /// Pixels a point.
    pub scale: f32,
}

impl Projection {
    fn point(&self, model: &Model, at: Pos2) -> Point {
        let way = (at - self.rect.min) * self.scale;
        model.point(self.camera.to_world(Pixel::new(way.x.into(), way.y.into())))
    }

    fn pos(&self, model: &Model, point: Point) -> Pos2 {
        self.place(model.scene.units.vector_to_si([point.x, point.y]))
    }

    /// Where a point of the world is in the window.
    pub fn place(&self, point: enginebay_api::Vec2) -> Pos2 {
        let pixel = self.camera.to_pixel(point);
        self.rect.min + vec2(pixel.x as f32, pixel.y as f32) / self.scale
    }
}

impl Editor {
    /// Metres, of which the grid's spacing is to be a round number: the step that the user has chosen, if any.
    pub fn grid_unit(&self) -> Option<f64> {
        Some(self.snapping.step? / self.model.as_ref()?.metre())
    }

    /// Around all of the scene, with room to draw beside and above it.
    pub fn extent(&self) -> Option<Bounds> {
        let bounds = self.model.as_ref()?.scene.world.bounds()?;
        Some(bounds.grown(0.05 * (bounds.max - bounds.min).length()))
    }

    /// Takes the left button in the viewport.
    pub fn show(&mut self, ui: &Ui, viewport: &Response, projection: Projection) {
        let Some(model) = self.model.clone() else { return };
        let (modifiers, latest, origin, is_down) = ui.input(|input| {
            let pressed = input.pointer.press_origin().filter(|_| input.pointer.primary_pressed());
            (
                input.modifiers,
                input.pointer.latest_pos(),
                pressed,
                input.pointer.button_down(PointerButton::Primary),
            )
        });
        self.snap = self.snap_at(&model, &projection);
        let snap = if modifiers.command { self.snap.free() } else { self.snap };
        let pointer_at = |at| Pointer { at: projection.point(&model, at), shift: modifiers.shift, snap };
        let [min, max] =
            [projection.rect.min, projection.rect.max].map(|corner| projection.point(&model, corner));
        self.panels.view = kurbo::Rect::from_points(min, max);

        if let Some(origin) = origin.filter(|_| viewport.is_pointer_button_down_on()) {
            self.press(&model, pointer_at(origin));
            self.refollow();
            ui.ctx().request_repaint();
        }
        let last =
            self.pointer.map_or(pointer_at(projection.rect.center()), |(last, _)| Pointer { snap, ..last });
        let pointer = if self.press.is_some() { latest } else { viewport.hover_pos() }.map(pointer_at);
        match pointer {
            Some(pointer) if self.pointer != Some((pointer, true)) => self.point_at(&model, pointer),
            None if self.press.is_none() && !self.panels.is_dragging() => {
                self.feedback = Default::default();
                self.feedback.line.clone_from(&self.trace);
            }
            _ => {}
        }
        self.pointer = Some((pointer.unwrap_or(last), pointer.is_some()));
        if self.press.is_some() && !is_down {
            let edit = self.release(&model, pointer.unwrap_or(last));
            self.commit(edit);
            if !self.trace.is_empty() {
                self.refollow();
            }
            ui.ctx().request_repaint();
        }
        self.draw(ui, &projection, snap, pointer);
    }

    fn snap_at(&self, model: &Model, Projection { camera, scale, .. }: &Projection) -> Snap {
        let (snapping, scale) = (self.snapping, f64::from(*scale));
        let zoomed = round_spacing(camera, LEAST_STEP * scale) * camera.grid_unit() * model.metre();
        Snap {
            dot: scale * model.metre() / camera.scale(),
            step: snapping.grid.then(|| snapping.step.unwrap_or(zoomed)),
            points: snapping.points,
            degrees: snapping.angles.then_some(snapping.degrees),
        }
    }

    /// The scene with any drag so far.
    pub(super) fn shown(&self) -> Option<&Model> {
        self.feedback.preview.as_deref().or(self.model.as_deref())
    }

    /// Draws the bodies. Returns false if the editor is closed.
    pub fn paint(&self, canvas: &mut Canvas, camera: &Camera, mut overlays: Overlays) -> bool {
        let Some(model) = self.shown() else { return false };
        let selected: Vec<Serial> =
            self.selection.iter().flat_map(|&id| model.scene.origins.bodies_of(id)).collect();
        let mut layer = Layer::new(&model.frame);
        layer.also_selected =
            if matches!(self.tool, Tool::Join(_)) { &self.feedback.held } else { &selected };
        overlays.joints = true;
        overlays.limits |= self.selection.iter().any(|id| id.list == List::Joints);
        canvas.draw_layers(&[layer], camera, overlays);
        self.feedback.sketch.iter().for_each(|sketch| canvas.draw_preview(sketch, camera));
        true
    }

    fn draw(&self, ui: &Ui, projection: &Projection, snap: Snap, pointer: Option<Pointer>) {
        let (Some(model), feedback, painter) = (self.shown(), &self.feedback, ui.painter()) else { return };
        let pos = |point| projection.pos(model, point);
        let color = if feedback.is_refused { BAD } else { ACCENT };
        self.selection.iter().for_each(|&id| mark_joint(ui, model, projection, id));
        let mut reading = feedback.reading.clone();
        if self.tool == Tool::Select {
            let handles = Handles::of(model, &self.selection, snap.dot);
            // A large scene stands still during a drag, and only the frame moves.
            let ahead = feedback
                .transform
                .filter(|_| feedback.preview.is_none())
                .map_or(Affine::IDENTITY, |it| it.affine());
            let hovered = pointer
                .filter(|_| self.press.is_none())
                .map(|it| (it.at, handles.at(model, &self.selection, it.at, snap.reach())));
            self.draw_handles(ui, &handles, hovered.and_then(|it| it.1), &|point| pos(ahead * point));
            match hovered {
                Some((_, Some((handle, _)))) => {
                    ui.ctx().set_cursor_icon(CursorIcon::Grab);
                    reading = purpose(handle).into();
                }
                Some((at, None)) => {
                    let top = model.entries_at(at, snap.reach()).first().copied();
                    reading =
                        top.filter(|&id| !self.is_selected(id)).map(|id| model.label(id)).unwrap_or_default();
                }
                None => {}
            }
        } else if pointer.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        if let Some(band) = feedback.band {
            let band = Rect::from_two_pos(pos(band.origin()), pos(Point::new(band.x1, band.y1)));
            painter.rect(
                band,
                0.0,
                ACCENT.gamma_multiply(0.12),
                Stroke::new(1.0, ACCENT),
                StrokeKind::Inside,
            );
        }
        if feedback.sketch.is_none() {
            painter.line(feedback.line.iter().map(|&point| pos(point)).collect(), Stroke::new(1.5, color));
        }
        self.trace
            .iter()
            .take(MOST_HANDLES)
            .for_each(|&point| _ = painter.circle_filled(pos(point), 2.5, color));
        if let Some(landing) = feedback.landing {
            let (radius, color) = if landing.is_on_body { (5.0, WARN) } else { (2.5, BRIGHT) };
            painter.circle_stroke(pos(landing.at), radius, Stroke::new(1.5, color));
        }
        if let Some(pointer) = pointer.filter(|_| !reading.is_empty()) {
            let color = if feedback.is_refused { BAD } else { BRIGHT };
            tag(ui, pos(pointer.at) + vec2(0.0, 34.0), &reading, color);
        }
    }

    fn draw_handles(
        &self,
        ui: &Ui,
        handles: &Handles,
        hovered: Option<(Handle, Point)>,
        pos: &dyn Fn(Point) -> Pos2,
    ) {
        let (painter, stroke) = (ui.painter(), Stroke::new(1.0, ACCENT));
        painter.add(Shape::closed_line(handles.outline.iter().map(|&point| pos(point)).collect(), stroke));
        let placed = handles.all.iter().rev().map(|&(handle, point)| (handle, pos(point)));
        for (handle, at) in placed.filter(|(_, at)| ui.clip_rect().contains(*at)).take(MOST_HANDLES) {
            let is_lit =
                hovered.is_some_and(|it| it.0 == handle) || self.vertex.map(Handle::Vertex) == Some(handle);
            let (fill, at) = (if is_lit { WARN } else { WELL }, pos2(at.x.round(), at.y.round()));
            match handle {
                Handle::Side(_) => {
                    let square = Rect::from_center_size(at, egui::Vec2::splat(2.0 * HANDLE + 1.0));
                    painter.rect(square, 1.0, fill, stroke, StrokeKind::Inside)
                }
                Handle::NewVertex(_) => painter.circle_filled(at, 2.5, if is_lit { WARN } else { ACCENT }),
                Handle::Turn | Handle::Axis => painter.circle(at, HANDLE + 1.5, fill, Stroke::new(1.5, GOOD)),
                _ => painter.circle(at, HANDLE, fill, Stroke::new(1.5, ACCENT)),
            };
        }
    }
}

fn purpose(handle: Handle) -> &'static str {
    match handle {
        Handle::Side(_) => "resize",
        Handle::Turn => "turn",
        Handle::Vertex(_) => "move this point",
        Handle::NewVertex(_) => "add a point",
        Handle::End(_) | Handle::Anchor(_) => "move this end",
        Handle::Axis => "turn the axis",
        Handle::Ground(_) => "move this wheel",
        Handle::Target => "move the target",
    }
}

/// Picks out an entry of `joints`, with a line to each body that it holds.
fn mark_joint(ui: &Ui, model: &Model, projection: &Projection, id: EntryId) {
    let Some(joint) = model.joints_of(id).next().filter(|_| id.list == List::Joints) else { return };
    let (painter, pos) = (ui.painter(), |point| projection.pos(model, point));
    let anchors = model.anchors(joint).map(pos);
    let place = pos(model.place_of(joint));
    match model.line_of(joint) {
        Some(line) => {
            painter.line(line.into_iter().map(pos).collect(), Stroke::new(7.0, ACCENT.gamma_multiply(0.45)))
        }
        None => painter.circle_stroke(place, 8.0, Stroke::new(2.0, BRIGHT)),
    };
    let is_gear = joint.def().kind == JointKind::GEAR;
    for (body, anchor) in model.ends(joint).into_iter().zip(if is_gear { [place; 2] } else { anchors }) {
        let center = body.map(|body| pos(model.point(body.state().position)));
        center
            .into_iter()
            .for_each(|center| _ = painter.line_segment([anchor, center], Stroke::new(1.0, FAINT)));
    }
    if let Some(axis) = model.axis(joint) {
        let way = vec2(axis.x as f32, (-model.up() * axis.y) as f32) * 40.0;
        painter.line_segment([anchors[1] - way, anchors[1] + way], Stroke::new(1.0, GOOD));
    }
}

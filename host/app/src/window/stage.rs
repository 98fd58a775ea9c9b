//! The part of the window where the world is shown, and handled with the mouse.

use std::sync::Arc;

use egui::{CursorIcon, Event, PointerButton, Pos2, Rect, Response, Sense, Ui};
use enginebay_lab::live::{Input, Live, Snapshot};
use enginebay_render::{Camera, Canvas, Layer, Overlays, Pixel, subject};
use enginebay_world::{Bounds, Frame};

use super::screen::Picture;

/// Pixels by which a click may miss a body and still take it.
const GRAB_REACH: f64 = 6.0;
/// How much one notch of the wheel magnifies.
const ZOOM_A_NOTCH: f64 = 1.18;

/// What a held mouse button is doing.
#[derive(Clone, Copy)]
enum Gesture {
    Pull,
    /// From where the pointer last was.
    Pan(Pixel),
}

pub struct Stage {
    camera: Camera,
    /// What is kept in view as the window changes size, until the user moves the camera.
    fitted: Option<Bounds>,
    /// Whole pixels, inside the window.
    place: Rect,
    gesture: Option<Gesture>,
    canvas: Canvas,
    /// What the canvas holds.
    drawn: Option<(Arc<Frame>, Camera)>,
    /// The view that the simulation knows of, and whether it was asked for cells.
    told: Option<(Camera, bool)>,
}

impl Stage {
    pub fn new(snapshot: &Snapshot) -> Stage {
        Stage {
            camera: Camera::new(0, 0, snapshot.scene.units.y_down),
            fitted: snapshot.scene.camera.or_else(|| subject(&snapshot.lanes[0].frame)),
            place: Rect::ZERO,
            gesture: None,
            canvas: Canvas::default(),
            drawn: None,
            told: None,
        }
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Returns to the scene's own view, or else takes in the world as it now is.
    pub fn fit(&mut self, snapshot: &Snapshot) {
        self.fitted = snapshot.scene.camera.or_else(|| subject(&snapshot.lanes[0].frame));
        self.keep_fitted();
    }

    /// Magnifies about the middle.
    pub fn zoom(&mut self, factor: f64) {
        self.fitted = None;
        self.camera.zoom(factor, self.pixel(self.place.center()));
    }

    /// Takes the space that the panels have left, and the mouse within it.
    pub fn show(&mut self, ui: &mut Ui, frame: &Frame, live: &Live) {
        let (free, window) = (ui.available_rect_before_wrap(), ui.ctx().content_rect());
        let min = window.clamp(free.min.round());
        self.place = Rect::from_min_max(min, window.clamp(free.max.round()).max(min));
        self.camera.resize(self.place.width() as usize, self.place.height() as usize);
        self.keep_fitted();

        let response = ui.allocate_rect(self.place, Sense::DRAG);
        if let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) {
            let notches =
                |event: &Event| if let Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 };
            let notches: f32 = ui.input(|input| input.events.iter().map(notches).sum());
            if notches != 0.0 {
                self.fitted = None;
                self.camera.zoom(ZOOM_A_NOTCH.powf(notches.into()), self.pixel(pointer));
            }
        }
        self.follow_buttons(&response, frame, live);
    }

    /// Tells the simulation what is in view, if that has changed.
    pub fn tell_view(&mut self, cells: bool, live: &Live) {
        if self.place.is_positive() && self.told.replace((self.camera, cells)) != self.told {
            let [a, b] =
                [self.place.min, self.place.max].map(|corner| self.camera.to_world(self.pixel(corner)));
            live.send(Input::Look { view: Bounds { min: a.min(b), max: a.max(b) }, cells, contacts: false });
        }
    }

    fn follow_buttons(&mut self, response: &Response, frame: &Frame, live: &Live) {
        let (pointer, primary, stirred) = response.ctx.input(|input| {
            let pointer = &input.pointer;
            (pointer.latest_pos(), pointer.button_down(PointerButton::Primary), !input.events.is_empty())
        });
        let Some(pixel) = pointer.map(|pointer| self.pixel(pointer)) else { return };
        let (point, reach) = (self.camera.to_world(pixel), (GRAB_REACH / self.camera.scale()) as f32);
        let is_down = response.is_pointer_button_down_on();
        match self.gesture {
            None if is_down && primary && frame.has_movable_at(point, reach) => {
                if let Some(hit) = Layer::new(frame).body_at(&self.camera, pixel, GRAB_REACH) {
                    live.send(Input::Grab { body: hit.serial, anchor: hit.anchor, target: point });
                }
                self.gesture = Some(Gesture::Pull);
            }
            None => self.gesture = is_down.then_some(Gesture::Pan(pixel)),
            Some(Gesture::Pull) if !(is_down && primary) => {
                live.send(Input::Release);
                self.gesture = is_down.then_some(Gesture::Pan(pixel));
            }
            Some(Gesture::Pull) => {
                response.ctx.set_cursor_icon(CursorIcon::Grabbing);
                if stirred {
                    live.send(Input::Drag(point));
                }
            }
            Some(Gesture::Pan(last)) => {
                if last != pixel {
                    self.fitted = None;
                    self.camera.pan(pixel - last);
                }
                response.ctx.set_cursor_icon(if is_down { CursorIcon::Move } else { CursorIcon::Default });
                self.gesture = is_down.then_some(Gesture::Pan(pixel));
            }
        }
    }

    /// Puts the frame in its place in the window's picture, drawing it only if it or the camera has changed.
    pub fn paint(&mut self, snapshot: &Snapshot, picture: &mut Picture) {
        let frame = &snapshot.lanes[0].frame;
        if !self.place.is_positive() {
            return;
        }
        if !self.drawn.as_ref().is_some_and(|(old, camera)| Arc::ptr_eq(old, frame) && *camera == self.camera)
        {
            let (mut layer, mut overlays) = (Layer::new(frame), Overlays::default());
            (layer.cells, overlays.cells) = (&snapshot.lanes[0].cells, true);
            self.canvas.draw_layers(&[layer], &self.camera, overlays);
            self.drawn = Some((Arc::clone(frame), self.camera));
        }
        let (corner, stride) = (self.place.min, picture.size[0]);
        self.canvas.copy_to(&mut picture.pixels[corner.y as usize * stride + corner.x as usize..], stride);
    }

    fn keep_fitted(&mut self) {
        if let Some(bounds) = self.fitted {
            self.camera.fit(bounds);
        }
    }

    fn pixel(&self, pointer: Pos2) -> Pixel {
        let way = pointer - self.place.min;
        Pixel::new(way.x.into(), way.y.into())
    }
}

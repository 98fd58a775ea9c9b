//! Makes the window's picture from the viewport and the panels. It needs no display.

use std::time::{Duration, Instant};

use egui::{Context, CursorIcon, Event, FullOutput, Pos2, RawInput, Rect, ViewportId, vec2};

use super::app::App;
use super::screen::{Damage, Picture, Triangles};
use super::theme;

pub struct Composer {
    context: Context,
    triangles: Triangles,
    damage: Damage,
    picture: Picture,
    began: Instant,
    /// When the panels want to be drawn again, after `began`.
    due: Duration,
}

impl Composer {
    pub fn new() -> Composer {
        let context = Context::default();
        theme::apply(&context);
        let (triangles, damage, picture) = Default::default();
        Composer { context, triangles, damage, picture, began: Instant::now(), due: Duration::ZERO }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Whether the picture must be drawn again, even if nothing has happened.
    pub fn is_due(&self, size: [usize; 2]) -> bool {
        size != self.picture.size || self.began.elapsed() >= self.due
    }

    /// Acts on the events, draws a picture of `size` pixels, and returns the cursor to go with it.
    pub fn draw(&mut self, app: &mut App, events: &[Event], size: [usize; 2]) -> CursorIcon {
        let now = self.began.elapsed();
        let output = self.lay_out(app, events, size, now);
        self.due = now.saturating_add(output.viewport_output[&ViewportId::ROOT].repaint_delay);
        self.picture.resize(size);
        let viewport = app.paint_viewport(&mut self.picture);
        self.triangles.update_textures(output.textures_delta);
        let scale = output.pixels_per_point;
        let shapes = self.damage.assess(output.shapes, viewport, size, scale);
        self.triangles.paint(self.context.tessellate(shapes, scale), scale, &self.damage, &mut self.picture);
        output.platform_output.cursor_icon
    }

    /// egui takes all of a pass's events as simultaneous, so each click and key gets a pass of its own. It finds
    /// what a click hits in the layout of the pass before, so each is followed by a pass that lays out its result.
    fn lay_out(&self, app: &mut App, events: &[Event], size: [usize; 2], now: Duration) -> FullOutput {
        let scale = app.ui_scale;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32) / scale));
        let ends_pass = |event: &Event| {
            matches!(event, Event::PointerButton { .. } | Event::Text(_) | Event::Key { pressed: true, .. })
        };
        let mut output = FullOutput::default();
        let mut pass = |events: &[Event]| {
            let (time, events) = (Some(now.as_secs_f64()), events.to_vec());
            let mut input = RawInput { screen_rect, time, events, ..RawInput::default() };
            input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
            output.append(self.context.run_ui(input, |ui| app.pass(ui)));
        };
        for events in events.split_inclusive(ends_pass).chain(events.is_empty().then_some(events)) {
            pass(events);
            if events.last().is_some_and(ends_pass) {
                pass(&[]);
            }
        }
        output
    }
}

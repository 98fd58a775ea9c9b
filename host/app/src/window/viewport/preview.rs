//! What a tool is about to add, built as the scene would build it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use egui::{Align2, Color32, Pos2, Rect, Ui, vec2};
use enginebay_api::BodyKind;
use enginebay_lab::live::scene_of_entry;
use enginebay_scene::{SceneError, Units};
use enginebay_world::{Color, Frame};
use serde_json::Value;

use crate::window::theme::*;
use crate::window::widgets::{line, put};

/// A picture of one entry of `bodies`, alone.
pub fn preview_of(entry: &Value, units: Units) -> Result<Frame> {
    let scene = scene_of_entry(entry, units).map_err(|error| match error.downcast_ref() {
        // The rest is a place in the shape's own frame, and advice for someone who types it.
        Some(SceneError { problem, .. }) => {
            anyhow!("This shape {}.", problem.split(" near [").next().unwrap_or_default())
        }
        None => error,
    })?;
    let mut frame = scene.world.uncached_frame();
    for body in Arc::make_mut(&mut frame.draw_list).bodies.iter_mut().flatten() {
        let color = if body.kind == BodyKind::DYNAMIC { SKETCH } else { ACCENT };
        body.color = Some(Color([color.r(), color.g(), color.b()]));
    }
    Ok(frame)
}

/// A few words that stay legible over anything, and inside the viewport.
pub fn tag(ui: &Ui, center: Pos2, text: &str, color: Color32) {
    let room = ui.clip_rect().shrink(2.0);
    let galley = line(ui, text, SMALL, color, room.width() - 12.0);
    let size = galley.size() + vec2(12.0, 4.0);
    let center = center.min(room.max - size / 2.0).max(room.min + size / 2.0);
    ui.painter().rect_filled(Rect::from_center_size(center, size), ROUNDING, VEIL);
    put(ui, center, Align2::CENTER_CENTER, galley);
}

//! What stands above the viewport: the scene's name, a line of news, and the scene's own keys.

use egui::{Align2, Pos2, Rect, Stroke, StrokeKind, Ui, vec2};
use enginebay_render::grid_spacing;
use enginebay_world::Key;

use super::View;
use super::messages::Inbox;
use crate::window::theme::*;
use crate::window::viewport::Tool;
use crate::window::widgets::{line, put, put_pair, rounded, strip};

/// For what a scene says that a key does.
const LONGEST_LABEL: f32 = 160.0;

/// The scene's name, with its rate and the scale of the grid. Under it is the latest news, or else how the tool is
/// used, or else the scene's description.
pub fn show(ui: &mut Ui, view: &View, inbox: &Inbox) {
    let (scene, tool) = (&view.status.scene, view.viewport.pointer.tool);
    let engine = if view.is_comparing() { String::new() } else { format!("{}  ·  ", view.focus.label) };
    let (rate, camera) = (rounded(view.status.settings.hz, 4), view.viewport.camera());
    let (units, length) = view.units();
    let spacing = grid_spacing(camera) * camera.grid_unit() * units.pixels_per_metre;
    let grid = format!("{} {length}", rounded(spacing, 4));
    let (row, _) = strip(ui, 22.0);
    put_pair(
        ui,
        row,
        (&scene.name, TITLE, BRIGHT),
        (&format!("{engine}{rate} Hz  ·  grid {grid}"), SMALL, FAINT),
    );

    let (text, color) = match inbox.news(ui.ctx()) {
        Some((text, color)) => (text.replace('\n', " "), color),
        None if let Some(help) = view.editor_help => (format!("{help}."), ACCENT),
        None if tool != Tool::Hand => (format!("{}. Esc ends.", view.viewport.pointer.help()), ACCENT),
        None if view.status.reload_error.is_some() => {
            ("The file has a mistake: this is its last good version.".into(), BAD)
        }
        None => (scene.description.clone(), WEAK),
    };
    let (row, response) = strip(ui, 16.0);
    let galley = line(ui, &text, SMALL, color, row.width());
    if galley.elided {
        response.on_hover_text_at_pointer(text);
    }
    put(ui, row.left_center(), Align2::LEFT_CENTER, galley);
}

/// The keys that the scene listens to, each with what it does, and lit while the user or the tape holds it.
pub fn scene_keys(ui: &mut Ui, listened: &[(Key, Option<&str>)], view: &View) {
    let (row, _) = strip(ui, 29.0);
    let mut at = row.left_center();
    for &(key, label) in listened {
        let (initial, rest) = key.name().split_at(1);
        let is_down = view.keys.is_down(key) || view.focus.keys_down.contains(&key);
        at.x = key_cap(ui, at, &(initial.to_uppercase() + rest), is_down).right() + 6.0;
        if let Some(label) = label {
            at.x =
                put(ui, at, Align2::LEFT_CENTER, line(ui, label, SMALL, WEAK, LONGEST_LABEL)).right() + 14.0;
        }
    }
}

/// Draws a key from the middle of its left edge, and returns its place.
pub(super) fn key_cap(ui: &Ui, at: Pos2, name: &str, lit: bool) -> Rect {
    let name = line(ui, name, SMALL, BRIGHT, f32::INFINITY);
    let cap = Rect::from_min_size(at - vec2(0.0, 10.5), vec2(name.size().x + 14.0, 21.0));
    let fill = if lit { SELECTED } else { PANEL };
    ui.painter().rect(cap, 4.0, fill, Stroke::new(1.0, HOVERED), StrokeKind::Inside);
    put(ui, cap.center(), Align2::CENTER_CENTER, name);
    cap
}

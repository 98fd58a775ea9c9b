//! The bar along the top, the scene's caption and keys under it, and the list of shortcuts.

use egui::{Align, Align2, Area, Frame, Id, Layout, Order, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, vec2};
use enginebay_lab::live::Snapshot;
use enginebay_render::{Camera, grid_spacing};
use enginebay_world::Key;

use super::View;
use crate::window::command::{Command, SHORTCUTS};
use crate::window::keys::SceneKeys;
use crate::window::theme::*;
use crate::window::widgets::{Icon, button, count, line, put, put_pair, strip};

/// Pixels: a narrower bar has no room for labels on its buttons, nor for the clock.
const ROOMY_BAR: f32 = 960.0;
/// Pixels, for what a scene says that a key does.
const LONGEST_LABEL: f32 = 160.0;

/// `name_width` is that of the panel below the program's name, so that the buttons start above the stage.
pub fn bar(ui: &mut Ui, view: &View, name_width: f32, commands: &mut Vec<Command>) {
    let View { snapshot, paused, shows_cells, .. } = *view;
    let is_roomy = ui.available_width() >= ROOMY_BAR;
    let mut offer = |ui: &mut Ui, icon, label, lit, help: &str, command| {
        if button(ui, icon, if is_roomy { label } else { "" }, lit).on_hover_text(help).clicked() {
            commands.push(command);
        }
    };
    ui.horizontal_centered(|ui| {
        if name_width > 0.0 {
            name(ui, name_width);
        }
        let (icon, label) = if paused { (Icon::Play, "Play") } else { (Icon::Pause, "Pause") };
        offer(ui, icon, label, paused, "Pause or play (Space)", Command::TogglePause);
        offer(ui, Icon::Step, "Step", false, "Step one tick (N)", Command::Step);
        offer(ui, Icon::Reset, "Reset", false, "Start the scene again (R)", Command::Reset);
        offer(ui, Icon::Fit, "Fit", false, "Fit the scene in the view (F)", Command::Fit);
        let help = "Show the cells of the broad phase, on an engine that reports them (#)";
        offer(ui, Icon::Cells, "Cells", shows_cells, help, Command::ToggleCells);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            offer(ui, Icon::Keys, "Shortcuts", false, "Keys and mouse (?)", Command::ToggleShortcuts);
            clock(ui, snapshot);
        });
    });
}

fn name(ui: &mut Ui, width: f32) {
    let (rect, _) = ui.allocate_exact_size(vec2(width, 28.0), Sense::hover());
    let at = |x: f32, y: f32| rect.left_center() + vec2(x, y);
    let painter = ui.painter();
    painter.line(vec![at(9.0, -2.0), at(9.0, 10.0), at(31.0, 10.0), at(31.0, -2.0)], Stroke::new(2.0, WEAK));
    painter.rect_filled(Rect::from_min_max(at(11.0, 0.0), at(19.0, 8.0)), 1.0, ACCENT);
    painter.circle_filled(at(24.6, 3.8), 4.4, WARN);
    painter.circle_filled(at(20.0, -5.5), 4.4, GOOD);
    put(ui, at(41.0, 0.0), Align2::LEFT_CENTER, line(ui, "Engine Bay", TITLE, BRIGHT, width));
}

fn clock(ui: &mut Ui, snapshot: &Snapshot) {
    let free = ui.available_rect_before_wrap().shrink2(vec2(12.0, 0.0));
    let text =
        format!("tick {}  ·  {:.2} s", count(snapshot.lanes[0].frame.tick), snapshot.lanes[0].frame.time);
    let galley = line(ui, &text, FIGURES, WEAK, f32::INFINITY);
    if galley.size().x <= free.width() {
        put(ui, free.right_center(), Align2::RIGHT_CENTER, galley);
    }
}

/// The scene's name and description, with its rate and the scale of the grid.
pub fn caption(ui: &mut Ui, snapshot: &Snapshot, camera: &Camera) {
    let scene = &snapshot.scene;
    let spacing = match grid_spacing(camera) {
        metres if metres > 999.0 => format!("{:.0} km", metres / 1e3),
        metres if metres > 0.99 => format!("{metres:.0} m"),
        metres if metres > 0.0099 => format!("{:.0} cm", metres * 1e2),
        metres if metres > 0.00099 => "1 mm".into(),
        metres => format!("{:.0} µm", metres * 1e6),
    };
    let facts = format!("{} Hz  ·  grid {spacing}", scene.world.settings().hz);
    let (row, _) = strip(ui, 22.0);
    put_pair(ui, row, (&scene.name, TITLE, BRIGHT), (&facts, SMALL, FAINT));
    let (row, response) = strip(ui, 16.0);
    let description = line(ui, &scene.description, SMALL, WEAK, row.width());
    if description.elided {
        response.on_hover_text_at_pointer(&scene.description);
    }
    put(ui, row.left_center(), Align2::LEFT_CENTER, description);
}

/// The keys that the scene listens to, each with what it does, and lit while it is down.
pub fn scene_keys(ui: &mut Ui, listened: &[(Key, Option<&str>)], keys: &SceneKeys) {
    let (row, _) = strip(ui, 29.0);
    let mut at = row.left_center();
    for &(key, label) in listened {
        let (initial, rest) = key.name().split_at(1);
        at.x = key_cap(ui, at, &(initial.to_uppercase() + rest), keys.is_down(key)).right() + 6.0;
        if let Some(label) = label {
            at.x =
                put(ui, at, Align2::LEFT_CENTER, line(ui, label, SMALL, WEAK, LONGEST_LABEL)).right() + 14.0;
        }
    }
}

/// Draws a key from the middle of its left edge, and returns its place.
fn key_cap(ui: &Ui, at: Pos2, name: &str, lit: bool) -> Rect {
    let name = line(ui, name, SMALL, BRIGHT, f32::INFINITY);
    let cap = Rect::from_min_size(at - vec2(0.0, 10.5), vec2(name.size().x + 14.0, 21.0));
    let fill = if lit { SELECTED } else { PANEL };
    ui.painter().rect(cap, 4.0, fill, Stroke::new(1.0, HOVERED), StrokeKind::Inside);
    put(ui, cap.center(), Align2::CENTER_CENTER, name);
    cap
}

pub fn shortcuts(ui: &Ui, commands: &mut Vec<Command>) {
    let area = Area::new(Id::unique("shortcuts")).order(Order::Foreground).sense(Sense::CLICK | Sense::DRAG);
    area.anchor(Align2::RIGHT_TOP, vec2(-8.0, 48.0)).fade_in(false).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_width(420.0);
            ui.horizontal(|ui| {
                let (row, _) = ui.allocate_exact_size(vec2(384.0, 28.0), Sense::hover());
                let title = line(ui, "Shortcuts", TITLE, BRIGHT, row.width());
                put(ui, row.left_center() + vec2(8.0, 0.0), Align2::LEFT_CENTER, title);
                commands
                    .extend(button(ui, Icon::Close, "", false).clicked().then_some(Command::ToggleShortcuts));
            });
            for (keys, meaning) in SHORTCUTS {
                let (row, _) = strip(ui, 25.0);
                key_cap(ui, row.left_center(), keys, false);
                let meaning = line(ui, meaning, BODY, TEXT, row.width());
                put(ui, row.left_center() + vec2(144.0, 0.0), Align2::LEFT_CENTER, meaning);
            }
        });
    });
}

//! The bar along the top with its menus, and the tools beside the viewport.

use egui::{
    Align, Align2, Layout, Popup, PopupCloseBehavior, Rect, RectAlign, Response, ScrollArea, Sense, Stroke,
    Ui, vec2,
};
use enginebay_lab::live::{Request, SaveKind};

use super::{LISTS_WIDTH, View};
use crate::window::command::{Command, TOOL_KEYS, key_names};
use crate::window::theme::*;
use crate::window::viewport::{Overlay, Tool};
use crate::window::widgets::{Icon, aside, button, checkbox, choice, line, paragraph, put, put_pair};

/// A narrower bar has no room for the program's name, ...
const NAMED_BAR: f32 = 1100.0;
/// ... for labels on the buttons of files, ...
const FULL_BAR: f32 = 1030.0;
/// ... for labels on the others, ...
const LABELLED_BAR: f32 = 880.0;
/// ... or for the buttons at its right.
const WHOLE_BAR: f32 = 570.0;
const MENU_WIDTH: f32 = 270.0;
/// Between two groups of buttons.
const GAP: f32 = 10.0;

pub fn bar(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let width = ui.available_width();
    let press = |ui: &mut Ui, icon, label, lit, help: &str| {
        let response = button(ui, icon, if width >= LABELLED_BAR { label } else { "" }, lit);
        if Popup::is_any_open(ui.ctx()) { response } else { response.on_hover_text(key_names(help)) }
    };
    let mut offered = Vec::new();
    ui.horizontal_centered(|ui| {
        if width >= NAMED_BAR {
            name(ui, LISTS_WIDTH - 8.0);
        }
        let (icon, label) = if view.paused { (Icon::Play, "Play") } else { (Icon::Pause, "Pause") };
        offered.extend([
            (press(ui, icon, label, view.paused, "Pause or play (Space)"), Command::TogglePause),
            (press(ui, Icon::StepBack, "", false, "Step back (,)"), Command::Send(Request::StepBack)),
            (press(ui, Icon::Step, "Step", false, "Step one tick (N)"), Command::Send(Request::Step)),
            (
                press(ui, Icon::Reset, "Reset", false, "Start again, without your drive (R)"),
                Command::Send(Request::Reset),
            ),
        ]);
        ui.add_space(GAP);
        offered.push((press(ui, Icon::Fit, "Fit", false, "Fit the scene in the view (F)"), Command::Fit));
        overlays(
            &press(ui, Icon::Overlays, "Show", false, "Contacts, velocities, trails and more"),
            view,
            commands,
        );
        if view.is_comparing() {
            let is_overlaid = view.viewport.is_overlaid;
            let (icon, label) = if is_overlaid { (Icon::Tiled, "Tile") } else { (Icon::Overlaid, "Overlay") };
            let help = "Show the engines side by side, or over each other (Ctrl+L)";
            offered.push((press(ui, icon, label, false, help), Command::ToggleOverlaid));
        }
        if width < WHOLE_BAR {
            return;
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_full = width >= FULL_BAR + if width >= NAMED_BAR { LISTS_WIDTH } else { 0.0 };
            let (document, full) = (&view.status.document, |label| if is_full { label } else { "" });
            offered.push((
                press(ui, Icon::Keys, full("Shortcuts"), false, "Keys and mouse (?)"),
                Command::ToggleShortcuts,
            ));
            saves(&press(ui, Icon::Save, "Save", false, "Save a scene or a recording"), commands);
            offered.push((
                press(ui, Icon::Open, full("Open"), false, "Open a file (Ctrl+O)"),
                Command::AskToOpen,
            ));
            offered.push((
                press(ui, Icon::New, full("New"), false, "Start a scene in the editor (Ctrl+N)"),
                Command::New,
            ));
            ui.add_space(GAP);
            for (icon, step, verb, keys, request) in [
                (Icon::Redo, &document.redo, "Redo", "Ctrl+Y", Request::Redo),
                (Icon::Undo, &document.undo, "Undo", "Ctrl+Z", Request::Undo),
            ] {
                let help = format!("{verb}: {} ({keys})", step.as_deref().unwrap_or_default());
                let response =
                    ui.add_enabled_ui(step.is_some(), |ui| press(ui, icon, "", false, &help)).inner;
                offered.push((response, Command::Send(request)));
            }
            let (is_editing, help) = (view.editor_help.is_some(), "Edit the scene as it is written (Ctrl+E)");
            offered.push((press(ui, Icon::Edit, "Edit", is_editing, help), Command::ToggleEditor));
        });
    });
    commands
        .extend(offered.into_iter().filter(|(response, _)| response.clicked()).map(|(_, command)| command));
}

fn menu(button: &Response) -> Popup<'_> {
    Popup::from_toggle_button_response(button).gap(6.0).width(MENU_WIDTH)
}

fn overlays(button: &Response, view: &View, commands: &mut Vec<Command>) {
    menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(MENU_WIDTH);
        for (overlay, name, remark) in Overlay::ALL {
            let is_clicked = checkbox(ui, name, remark, view.viewport.shows(overlay)).clicked();
            commands.extend(is_clicked.then_some(Command::ToggleOverlay(overlay)));
        }
    });
}

fn saves(button: &Response, commands: &mut Vec<Command>) {
    menu(button).align(RectAlign::BOTTOM_END).show(|ui| {
        ui.set_width(MENU_WIDTH);
        for (command, name, keys) in [
            (Command::Save, "The scene", "Ctrl+S"),
            (Command::AskToSave(SaveKind::Document), "The scene as…", "F12"),
            (Command::AskToSave(SaveKind::Scene), "This moment as a flat scene…", "Ctrl+M"),
            (Command::AskToSave(SaveKind::Recording), "The run as a recording…", "Ctrl+Shift+S"),
        ] {
            let (row, response) = choice(ui, 28.0, false);
            if response.hovered() {
                ui.painter().rect_filled(response.rect, ROUNDING, HOVERED);
            }
            put_pair(ui, row, (name, BODY, TEXT), (&key_names(keys), SMALL, FAINT));
            commands.extend(response.clicked().then_some(command));
        }
    });
}

pub fn tools(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ScrollArea::vertical().id_salt("tools").min_scrolled_height(0.0).show(ui, |ui| {
        for (tool, key) in Tool::all().zip(TOOL_KEYS) {
            if tool == Tool::Query {
                ui.add_space(GAP);
            }
            let response = button(ui, tool.icon(), "", tool == view.viewport.pointer.tool);
            aside(&response, RectAlign::RIGHT, |ui| {
                paragraph(ui, &format!("{} ({})", tool.help(), key.name()), SMALL, TEXT);
            });
            commands.extend(response.clicked().then_some(Command::Use(tool)));
            if tool == Tool::Delete {
                ui.add_space(GAP);
            }
        }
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

//! Where each panel goes. As the window shrinks, the panels fold together and then give way to the stage.

mod engines;
mod mapping;
mod messages;
mod plot;
mod scenes;
mod statistics;
mod toolbar;

use egui::{Align2, Frame, Margin, Panel, ScrollArea, Ui, UiBuilder, vec2};
use enginebay_lab::live::Snapshot;
use enginebay_render::Camera;

use super::command::Command;
use super::keys::SceneKeys;
use super::library::Library;
use super::theme::*;
use super::widgets::{choice, heading, line, put};

/// The sizes of the panels, in pixels.
const BAR_HEIGHT: f32 = 44.0;
const CAPTION_HEIGHT: f32 = 52.0;
const KEYS_HEIGHT: f32 = 30.0;
const FOOT_HEIGHT: f32 = 140.0;
const LOW_FOOT_HEIGHT: f32 = 104.0;
const LISTS_WIDTH: f32 = 224.0;
const DETAILS_WIDTH: f32 = 320.0;
/// In a narrow window, one panel holds both the lists and the details.
const FOLDED_WIDTH: f32 = 288.0;
/// A panel is left out if it would leave the stage less than this.
const LEAST_STAGE: egui::Vec2 = vec2(240.0, 160.0);
/// From this size on, there is room for both side panels and the full foot.
const ROOMY: egui::Vec2 = vec2(1000.0, 640.0);

/// What the panels show.
pub struct View<'a> {
    pub snapshot: &'a Snapshot,
    /// As last asked for, which a slow engine may not have got to yet.
    pub paused: bool,
    pub library: &'a Library,
    pub camera: &'a Camera,
    pub keys: &'a SceneKeys,
    pub shows_cells: bool,
}

/// What the panels remember.
#[derive(Default)]
pub struct Panels {
    pub scenes: scenes::SceneList,
    pub history: plot::History,
    pub inbox: messages::Inbox,
    pub shows_shortcuts: bool,
    /// Whether the folded panel shows the details rather than the scenes.
    pub shows_details: bool,
}

impl Panels {
    /// Takes the edges of `ui`, and leaves the middle for the stage.
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let size = ui.available_size();
        let (is_wide, has_side) = (size.x >= ROOMY.x, size.x >= FOLDED_WIDTH + LEAST_STAGE.x);
        let side_width = if is_wide { LISTS_WIDTH } else { FOLDED_WIDTH };
        if size.x < LEAST_STAGE.x || size.y < BAR_HEIGHT + LEAST_STAGE.y {
            return;
        }
        fixed(Panel::top("bar"), BAR_HEIGHT, 0, 0).show(ui, |ui| {
            let name_width = if has_side { side_width - 6.0 } else { 0.0 };
            toolbar::bar(ui, view, name_width, commands);
        });
        if has_side {
            fixed(Panel::left("lists"), side_width, 4, 0).show(ui, |ui| {
                engines::show(ui, view.snapshot, commands);
                ui.add_space(8.0);
                if is_wide {
                    heading(ui, "Scenes", "/ to filter");
                }
                if !is_wide && self.tabs(ui) {
                    self.details(ui, view.snapshot);
                } else {
                    self.scenes.show(ui, view.library, commands);
                }
            });
        }
        if is_wide {
            let widths = DETAILS_WIDTH - 40.0..=size.x - LISTS_WIDTH - LEAST_STAGE.x;
            let panel =
                Panel::right("details").frame(frame(4, 0)).default_size(DETAILS_WIDTH).size_range(widths);
            panel.show(ui, |ui| self.details(ui, view.snapshot));
        }

        let foot_height = if size.y >= ROOMY.y { FOOT_HEIGHT } else { LOW_FOOT_HEIGHT };
        let is_tall = ui.available_height() >= CAPTION_HEIGHT + foot_height + LEAST_STAGE.y;
        if is_tall {
            let caption = fixed(Panel::top("caption"), CAPTION_HEIGHT, 5, 0);
            caption.show(ui, |ui| toolbar::caption(ui, view.snapshot, view.camera));
        }
        let keys = view.snapshot.scene.world.keys();
        if is_tall && !keys.is_empty() {
            fixed(Panel::top("keys"), KEYS_HEIGHT, 0, 0)
                .show(ui, |ui| toolbar::scene_keys(ui, &keys, view.keys));
        }
        if is_tall || self.inbox.has_failure() {
            fixed(Panel::bottom("foot"), foot_height, 2, 8)
                .show(ui, |ui| self.foot(ui, view.snapshot, commands));
        }
        if self.shows_shortcuts {
            toolbar::shortcuts(ui, commands);
        }
    }

    /// Returns whether the details are chosen.
    fn tabs(&mut self, ui: &mut Ui) -> bool {
        ui.columns(2, |columns| {
            for (ui, (name, is_details)) in columns.iter_mut().zip([("Scenes", false), ("Details", true)]) {
                let (row, response) = choice(ui, 26.0, self.shows_details == is_details);
                put(ui, row.center(), Align2::CENTER_CENTER, line(ui, name, BODY, TEXT, row.width()));
                if response.clicked() {
                    self.shows_details = is_details;
                }
            }
        });
        ui.add_space(4.0);
        self.shows_details
    }

    fn details(&self, ui: &mut Ui, snapshot: &Snapshot) {
        ScrollArea::vertical().id_salt("details").auto_shrink(false).show(ui, |ui| {
            let Some(active) = &snapshot.lanes[0].active else {
                return heading(ui, "No engine is running", "");
            };
            statistics::show(ui, snapshot, active, &self.history);
            ui.add_space(12.0);
            mapping::show(ui, snapshot, &active.description);
            ui.add_space(8.0);
        });
    }

    /// A failure, or else the plot with any notices beside it.
    fn foot(&self, ui: &mut Ui, snapshot: &Snapshot, commands: &mut Vec<Command>) {
        let (notices, mut plot) = (messages::notices(snapshot), ui.available_rect_before_wrap());
        if self.inbox.has_failure() {
            self.inbox.show_failure(ui, commands);
        } else {
            if !notices.is_empty() {
                let beside;
                (plot, beside) = plot.split_left_right_at_fraction(0.55);
                plot.max.x -= 12.0;
                messages::show_notices(&mut ui.new_child(UiBuilder::new().max_rect(beside)), &notices);
            }
            self.history.show(&mut ui.new_child(UiBuilder::new().max_rect(plot)));
        }
        ui.take_available_space();
    }
}

fn frame(top: i8, bottom: i8) -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin { left: 8, right: 8, top, bottom })
}

fn fixed(panel: Panel, size: f32, top: i8, bottom: i8) -> Panel {
    panel.resizable(false).exact_size(size).frame(frame(top, bottom))
}

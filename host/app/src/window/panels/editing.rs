//! Where the editor's panels go. They take the place of those about the run.

use egui::{Panel, Ui};

use super::*;

const OPTIONS_HEIGHT: f32 = 30.0;
const TWO_TOOLS_WIDTH: f32 = 76.0;
/// For a failure's message.
const CARD_HEIGHT: f32 = 110.0;

impl Panels {
    pub(super) fn show_editor(
        &mut self,
        ui: &mut Ui,
        view: &View,
        editor: &mut Editor,
        commands: &mut Vec<Command>,
    ) {
        let width = ui.available_width();
        if width >= FOLDED_WIDTH + TWO_TOOLS_WIDTH + LEAST_VIEWPORT.x && !self.hides_sides {
            let is_roomy = width >= ROOMY.x;
            if is_roomy {
                fixed(Panel::left("entries"), LISTS_WIDTH, 8, 0).show(ui, |ui| editor.show_list(ui));
            }
            // On the same side as the run's, so that the scene stays where it is.
            let (side, width) = if is_roomy {
                (Panel::right("properties"), DETAILS_WIDTH)
            } else {
                (Panel::left("folded properties"), FOLDED_WIDTH)
            };
            fixed(side, width, 8, 0).show(ui, |ui| {
                editor.show_properties(ui, view.status, !is_roomy, |ui| changes::show(ui, view, commands))
            });
        }
        if self.inbox.has_failure() {
            fixed(Panel::bottom("failure"), CARD_HEIGHT, 6, 8)
                .show(ui, |ui| self.inbox.show_failure(ui, commands));
        }
        if ui.available_height() >= CAPTION_HEIGHT + OPTIONS_HEIGHT + LEAST_VIEWPORT.y {
            fixed(Panel::top("caption"), CAPTION_HEIGHT, 4, 0)
                .show(ui, |ui| caption::show(ui, view, &self.inbox));
            fixed(Panel::top("options"), OPTIONS_HEIGHT, 0, 0).show(ui, |ui| editor.show_options(ui));
        }
        if ui.available_width() >= TWO_TOOLS_WIDTH + LEAST_VIEWPORT.x {
            let tools = fixed(Panel::left("editor's tools"), TWO_TOOLS_WIDTH, 0, 0)
                .frame(frame(0, 0).inner_margin(6));
            tools.show(ui, |ui| editor.show_tools(ui));
        }
        if self.shows_shortcuts {
            shortcuts::show(ui, commands);
        }
    }
}

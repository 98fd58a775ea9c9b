//! The strip of tools, and the bar with their options and the snapping.

use egui::{Align, Layout, RectAlign, ScrollArea, Ui, vec2};

use super::super::Editor;
use super::super::handles::has_curve;
use super::super::tool::{Figure, Listing, TOOLS, Tool, Trace};
use super::form::{Field, Typed, number_field};
use crate::window::command::key_names;
use crate::window::theme::*;
use crate::window::widgets::{aside, button, chip, paragraph};

impl Editor {
    /// Two to a row.
    pub fn show_tools(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        ScrollArea::vertical().id_salt("editor's tools").min_scrolled_height(0.0).show(ui, |ui| {
            for group in TOOLS {
                for row in group.chunks(2) {
                    ui.horizontal(|ui| row.iter().for_each(|listing| self.tool_button(ui, listing)));
                }
                ui.add_space(6.0);
            }
        });
    }

    fn tool_button(&mut self, ui: &mut Ui, &Listing(tool, name, key, icon, help): &Listing) {
        let response = button(ui, icon, "", tool == self.tool);
        aside(&response, RectAlign::RIGHT, |ui| {
            paragraph(ui, &format!("{name} ({})", key.name()), BODY, BRIGHT);
            paragraph(ui, help, SMALL, TEXT);
        });
        if response.clicked() {
            self.use_tool(tool);
            ui.ctx().request_repaint();
        }
    }

    pub fn show_options(&mut self, ui: &mut Ui) {
        let switch = |ui: &mut Ui, label, help: &str, is_on: &mut bool| {
            *is_on ^= chip(ui, label, *is_on).on_hover_text(key_names(help)).clicked();
        };
        let has_curve =
            matches!((&self.model, &self.selection[..]), (Some(model), &[id]) if has_curve(model.entry(id)));
        let before = (self.style, self.snapping);
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.horizontal_centered(|ui| {
            ui.add_space(8.0);
            paragraph(ui, self.tool.listing().1, SMALL, WEAK);
            match self.tool {
                Tool::Trace(Trace::Terrain) => {
                    switch(ui, "Smooth", "Curve between the points", &mut self.style.is_smooth)
                }
                Tool::Select if has_curve => switch(
                    ui,
                    "Smooth",
                    "A point of a curve takes its neighbours along",
                    &mut self.style.is_smooth,
                ),
                Tool::Draw(Figure::Box | Figure::Circle | Figure::Capsule) | Tool::Trace(Trace::Polygon) => {
                    for (label, help, is_static) in
                        [("Dynamic", "It falls and is pushed", false), ("Static", "It never moves", true)]
                    {
                        if chip(ui, label, self.style.is_static == is_static).on_hover_text(help).clicked() {
                            self.style.is_static = is_static;
                        }
                    }
                }
                _ => {}
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let snapping = &mut self.snapping;
                ui.add_space(8.0);
                switch(
                    ui,
                    "Points",
                    "Snap to corners, centres and edges. Hold Ctrl to snap to nothing",
                    &mut snapping.points,
                );
                if let (Some(typed), _) =
                    number_field(ui, &Field::new("", "°").at_least(0.1), 32.0, snapping.degrees, false)
                {
                    snapping.degrees = if let Typed::Number(degrees) = typed { degrees } else { 15.0 };
                }
                switch(ui, "Angle", "Snap to steps of so many degrees", &mut snapping.angles);
                let (field, step) =
                    (Field::new("", "").at_least(1e-4), snapping.step.unwrap_or(self.snap.quantum()));
                if let (Some(typed), _) = number_field(ui, &field, 42.0, step, snapping.step.is_none()) {
                    snapping.step = if let Typed::Number(step) = typed { Some(step) } else { None };
                }
                switch(
                    ui,
                    "Grid",
                    "Snap to steps of this length. It follows the zoom until you type one",
                    &mut snapping.grid,
                );
                if ui.available_width() > 36.0 {
                    ui.label(egui::RichText::new("Snap").font(SMALL).color(WEAK));
                }
            });
        });
        if before != (self.style, self.snapping) {
            ui.ctx().request_repaint();
        }
    }
}

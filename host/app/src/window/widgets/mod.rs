//! The small parts that panels are made of. Only a field that is typed in takes the keyboard's focus.

mod controls;
mod figures;
mod icons;

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Galley, Label, Pos2, Rect, RectAlign, Response, RichText, Sense, Stroke,
    Tooltip, Ui, vec2,
};

use super::theme::*;
pub use controls::{
    Slider, button, change_mark, checkbox, chip, corner_button, row_name, segments, text_button,
};
pub use figures::{
    fixed, in_milliseconds, in_unit, length_unit, milliseconds, prefix_for, rounded, speed_unit, with_prefix,
};
pub use icons::Icon;

/// Points between the edge of a row and what is in it.
pub const INSET: f32 = 8.0;

/// One line of text, cut short with an ellipsis if it is wider than `width`.
pub fn line(ui: &Ui, text: &str, font: FontId, color: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.into(), font, color);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

/// Paints a text with its `anchor` at a point, and returns the space that it takes.
pub fn put(ui: &Ui, at: Pos2, anchor: Align2, galley: Arc<Galley>) -> Rect {
    let rect = anchor.anchor_size(at, galley.size());
    ui.painter().galley(rect.min, galley, TEXT);
    rect
}

/// Paints one text at the right of a row, and another in what is left of it. Returns whether that was cut short.
pub fn put_pair(ui: &Ui, row: Rect, left: (&str, FontId, Color32), right: (&str, FontId, Color32)) -> bool {
    let galley = line(ui, right.0, right.1, right.2, 0.6 * row.width());
    let taken = put(ui, row.right_center(), Align2::RIGHT_CENTER, galley);
    let galley = line(ui, left.0, left.1, left.2, taken.left() - row.left() - INSET);
    let is_cut = galley.elided;
    put(ui, row.left_center(), Align2::LEFT_CENTER, galley);
    is_cut
}

/// Takes the panel's whole width, and returns it less the insets.
pub fn strip(ui: &mut Ui, height: f32) -> (Rect, Response) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(0.0), height), Sense::hover());
    (rect.shrink2(vec2(INSET, 0.0)), response)
}

/// A section's name, with a remark at the right.
pub fn heading(ui: &mut Ui, name: &str, remark: &str) {
    let (row, _) = strip(ui, 26.0);
    let font = FontId::proportional(11.5);
    put_pair(ui, row, (&name.to_uppercase(), font, WEAK), (remark, SMALL, FAINT));
}

/// The name of a group of rows, with a rule after it.
pub fn subheading(ui: &mut Ui, name: &str, color: Color32) {
    let (row, _) = strip(ui, 24.0);
    let text = put(ui, row.left_center(), Align2::LEFT_CENTER, line(ui, name, SMALL, color, row.width()));
    ui.painter().hline(text.right() + INSET..=row.right(), row.center().y + 1.0, Stroke::new(1.0, LINE));
}

/// A row of a list that can be clicked. Returns the space for its contents.
pub fn choice(ui: &mut Ui, height: f32, selected: bool) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(0.0), height), Sense::CLICK);
    if selected || response.hovered() {
        ui.painter().rect_filled(rect, ROUNDING, if selected { SELECTED } else { RAISED });
    }
    (rect.shrink2(vec2(INSET, 0.0)), response)
}

pub fn paragraph(ui: &mut Ui, text: &str, font: FontId, color: Color32) {
    ui.add(Label::new(RichText::new(text).font(font).color(color)).wrap());
}

/// A tooltip beside a row of a list, where it hides none of the other rows.
pub fn aside(row: &Response, side: RectAlign, contents: impl FnOnce(&mut Ui)) {
    let mut tooltip = Tooltip::for_enabled(row).gap(2.0 * INSET);
    tooltip.popup = tooltip.popup.align(side);
    tooltip.show(|ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        contents(ui);
    });
}

/// A turning arc, for something that is on its way.
pub fn spinner(ui: &Ui, center: Pos2) {
    let start = (ui.input(|input| input.time).fract() * std::f64::consts::TAU) as f32;
    ui.painter().line(icons::arc(center, 4.5, start, 4.5), Stroke::new(1.6, ACCENT));
    ui.ctx().request_repaint();
}

/// Text that wraps, between the insets.
pub fn remark(ui: &mut Ui, text: &str, color: Color32) {
    let galley =
        ui.painter().layout(text.into(), SMALL, color, (ui.available_width() - 2.0 * INSET).max(1.0));
    let (row, _) = strip(ui, galley.size().y + 3.0);
    put(ui, row.min, Align2::LEFT_TOP, galley);
}

/// A row of a table: a name, and at the right a figure for each engine.
pub fn figures_row(ui: &mut Ui, name: &str, cells: &[(String, Color32)]) -> Response {
    let (row, response) = strip(ui, 17.0);
    if !ui.is_rect_visible(row) {
        return response;
    }
    let (mut right, width) = (row.right(), column_width(row.width(), cells.len()));
    let mut taken = right;
    for (text, color) in cells.iter().rev() {
        let in_font = |font| line(ui, text, font, *color, width - 3.0);
        let galley = Some(in_font(SMALL)).filter(|galley| !galley.elided).unwrap_or_else(|| in_font(TINY));
        taken = put(ui, egui::pos2(right, row.center().y), Align2::RIGHT_CENTER, galley).left();
        right -= width;
    }
    let name_shown = line(ui, name, SMALL, WEAK, taken - row.left() - 4.0);
    let is_cut = name_shown.elided;
    put(ui, row.left_center(), Align2::LEFT_CENTER, name_shown);
    if is_cut { response.on_hover_text(name) } else { response }
}

/// How wide each of that many columns of figures is, in a row of that width.
fn column_width(row: f32, columns: usize) -> f32 {
    const LEAST_NAME: f32 = 72.0;
    ((row - LEAST_NAME) / columns as f32).min(if columns > 1 { 96.0 } else { 200.0 })
}

//! The small parts that panels are made of. None takes the keyboard's focus, so the shortcuts always work.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Galley, Label, Painter, Pos2, Rect, RectAlign, Response, RichText, Sense, Shape,
    Stroke, Tooltip, Ui, Vec2, pos2, vec2,
};

use super::theme::*;

/// Pixels between the edge of a row and what is in it.
pub const INSET: f32 = 8.0;
const BUTTON_HEIGHT: f32 = 28.0;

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
    ui.painter().line(arc(center, 4.5, start, 4.5), Stroke::new(1.6, ACCENT));
    ui.ctx().request_repaint();
}

fn arc(center: Pos2, radius: f32, start: f32, sweep: f32) -> Vec<Pos2> {
    (0..=16).map(|i| center + radius * Vec2::angled(start + sweep * i as f32 / 16.0)).collect()
}

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Reset,
    Fit,
    Cells,
    Keys,
    Close,
}

impl Icon {
    /// Fills about twelve pixels square.
    pub fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        let at = |x: f32, y: f32| pos2(center.x.round() + x, center.y.round() + y);
        let stroke = Stroke::new(1.5, color);
        let block = |min, max| _ = painter.rect_filled(Rect::from_min_max(min, max), 0.0, color);
        let triangle =
            |corners: [Pos2; 3]| _ = painter.add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        match self {
            Icon::Play => triangle([at(-4.0, -5.5), at(5.5, 0.0), at(-4.0, 5.5)]),
            Icon::Pause => [-4.0, 1.0].into_iter().for_each(|x| block(at(x, -5.0), at(x + 3.0, 5.0))),
            Icon::Step => {
                triangle([at(-5.0, -5.0), at(3.0, 0.0), at(-5.0, 5.0)]);
                block(at(3.0, -5.0), at(5.0, 5.0));
            }
            Icon::Reset => {
                painter.line(arc(at(0.0, 0.0), 5.0, -2.5, 5.1), stroke);
                triangle([at(-6.2, -6.0), at(-1.2, -1.2), at(-6.2, -1.2)]);
            }
            Icon::Fit => {
                for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                    painter
                        .line(vec![at(5.3 * x, 2.0 * y), at(5.3 * x, 5.3 * y), at(2.0 * x, 5.3 * y)], stroke);
                }
            }
            Icon::Cells => {
                for line in [-6.0, -1.0, 4.0] {
                    block(at(line, -6.0), at(line + 1.0, 5.0));
                    block(at(-6.0, line), at(5.0, line + 1.0));
                }
            }
            Icon::Keys => {
                let case = Rect::from_min_max(at(-7.0, -5.0), at(7.0, 5.0));
                painter.rect_stroke(case, 2.0, Stroke::new(1.0, color), egui::StrokeKind::Inside);
                [-4.0, -1.0, 2.0].into_iter().for_each(|x| block(at(x, -2.0), at(x + 2.0, 0.0)));
                block(at(-3.0, 2.0), at(3.0, 3.0));
            }
            Icon::Close => {
                painter.line_segment([at(-4.0, -4.0), at(4.0, 4.0)], stroke);
                painter.line_segment([at(-4.0, 4.0), at(4.0, -4.0)], stroke);
            }
        }
    }
}

/// An icon with a label, which may be empty. A `lit` button is in the colour of a selection.
pub fn button(ui: &mut Ui, icon: Icon, label: &str, lit: bool) -> Response {
    let galley = line(ui, label, BODY, TEXT, f32::INFINITY);
    // Play and Pause take turns in one place, so they have one width.
    let least = if matches!(icon, Icon::Play | Icon::Pause) { 40.0 } else { 0.0 };
    let label_width = if label.is_empty() { 0.0 } else { galley.size().x.ceil().max(least) + 8.0 };
    let (rect, response) = ui.allocate_exact_size(vec2(30.0 + label_width, BUTTON_HEIGHT), Sense::CLICK);
    let unlit = if response.hovered() { HOVERED } else { RAISED };
    ui.painter().rect_filled(rect, ROUNDING, if lit { SELECTED } else { unlit });
    icon.paint(ui.painter(), rect.left_center() + vec2(15.0, 0.0), TEXT);
    put(ui, rect.left_center() + vec2(28.0, 0.0), Align2::LEFT_CENTER, galley);
    response
}

/// A whole number with its thousands apart: 12,345.
pub fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// A time to three figures or so. All are in milliseconds, so that they compare at a glance.
pub fn milliseconds(seconds: f64) -> String {
    in_milliseconds(seconds) + " ms"
}

/// The same without its unit.
pub fn in_milliseconds(seconds: f64) -> String {
    let time = seconds * 1e3;
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|&bound| time < bound).count();
    format!("{time:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_easy_to_read() {
        assert_eq!([0, 999, 1000, 12_003_045].map(count), ["0", "999", "1,000", "12,003,045"]);
        assert_eq!([0.000_041, 0.001_234, 0.2].map(milliseconds), ["0.041 ms", "1.23 ms", "200 ms"]);
    }
}

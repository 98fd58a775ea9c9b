//! What is clicked and dragged: buttons, switches and sliders.

use std::ops::RangeInclusive;
use std::time::Duration;

use egui::style::HandleShape;
use egui::{
    Align, Align2, Color32, DragValue, Layout, Pos2, Rect, RectAlign, Response, Sense, SliderClamping,
    Stroke, Ui, UiBuilder, Vec2, vec2,
};

use super::{INSET, Icon, aside, line, paragraph, put, rounded, strip};
use crate::window::theme::*;

const BUTTON_HEIGHT: f32 = 28.0;
const CHIP_HEIGHT: f32 = 22.0;
/// Points, of a slider's name and of the field for its number.
const NAME_WIDTH: f32 = 112.0;
const FIELD_WIDTH: f32 = 52.0;
/// Seconds for which a slider shows what it was set to, while that is on its way to the simulation.
const PATIENCE: f64 = 0.6;

fn fill(response: &Response, lit: bool, idle: Color32) -> Color32 {
    match (lit, response.hovered()) {
        (true, _) => SELECTED,
        (false, true) => HOVERED,
        (false, false) => idle,
    }
}

/// An icon with a label, which may be empty. A `lit` button is in the colour of a selection.
pub fn button(ui: &mut Ui, icon: Icon, label: &str, lit: bool) -> Response {
    let galley = line(ui, label, BODY, TEXT, f32::INFINITY);
    // Buttons that take turns in one place have one width.
    let least = if matches!(icon, Icon::Play | Icon::Pause) { 40.0 } else { 0.0 };
    let label_width = if label.is_empty() { 0.0 } else { galley.size().x.ceil().max(least) + 8.0 };
    let (rect, response) = ui.allocate_exact_size(vec2(30.0 + label_width, BUTTON_HEIGHT), Sense::CLICK);
    ui.painter().rect_filled(rect, ROUNDING, fill(&response, lit, RAISED));
    icon.paint(ui.painter(), rect.left_center() + vec2(15.0, 0.0), TEXT);
    put(ui, rect.left_center() + vec2(28.0, 0.0), Align2::LEFT_CENTER, galley);
    response
}

pub fn text_button(ui: &mut Ui, label: &str, lit: bool) -> Response {
    let galley = line(ui, label, BODY, TEXT, f32::INFINITY);
    let (rect, response) =
        ui.allocate_exact_size(vec2(galley.size().x.ceil() + 24.0, BUTTON_HEIGHT), Sense::CLICK);
    ui.painter().rect_filled(rect, ROUNDING, fill(&response, lit, HOVERED.lerp_to_gamma(RAISED, 0.4)));
    put(ui, rect.center(), Align2::CENTER_CENTER, galley);
    response
}

/// A small button or switch.
pub fn chip(ui: &mut Ui, label: &str, lit: bool) -> Response {
    let galley = line(ui, label, SMALL, if lit { BRIGHT } else { TEXT }, f32::INFINITY);
    let (rect, response) =
        ui.allocate_exact_size(vec2(galley.size().x.ceil() + 16.0, CHIP_HEIGHT), Sense::CLICK);
    ui.painter().rect_filled(rect, ROUNDING, fill(&response, lit, RAISED));
    put(ui, rect.center(), Align2::CENTER_CENTER, galley);
    response
}

/// A bare icon that lies on something else, and takes its clicks.
pub fn corner_button(ui: &Ui, icon: Icon, center: Pos2, id: egui::Id) -> Response {
    let response = ui.interact(Rect::from_center_size(center, Vec2::splat(22.0)), id, Sense::CLICK);
    if response.hovered() {
        ui.painter().rect_filled(response.rect, ROUNDING, HOVERED);
    }
    icon.paint(ui.painter(), center, if response.hovered() { BRIGHT } else { WEAK });
    response
}

/// The dot beside a value that is not saved. `corner` is the top left of its row.
pub fn change_mark(ui: &Ui, corner: Pos2) -> Response {
    let area = Rect::from_min_size(corner - vec2(6.0, 0.0), vec2(14.0, 22.0));
    let mark = ui.interact(area, ui.scope_id().with(("mark", corner.y as i32)), Sense::CLICK);
    ui.painter().circle_filled(area.center() + vec2(2.0, 0.0), if mark.hovered() { 4.0 } else { 3.0 }, WARN);
    mark
}

/// A row of choices across the panel, each as wide as its words need. Returns the one that is clicked.
pub fn segments(ui: &mut Ui, choices: &[(&str, Color32)], chosen: Option<usize>) -> Option<usize> {
    let (row, whole) = strip(ui, 26.0);
    let row = row.expand2(vec2(INSET, 0.0));
    ui.painter().rect_filled(row, ROUNDING, WELL);
    let need = |&(name, _): &(&str, _)| line(ui, name, SMALL, TEXT, 110.0).size().x + 8.0;
    let stretch = row.width() / choices.iter().map(need).sum::<f32>();
    let (mut left, mut clicked) = (row.left(), None);
    for (index, choice @ &(name, color)) in choices.iter().enumerate() {
        let cell = row.with_min_x(left.round()).with_max_x((left + stretch * need(choice)).round());
        left += stretch * need(choice);
        let response = ui.interact(cell, whole.id.with(index), Sense::CLICK);
        if chosen == Some(index) || response.hovered() {
            ui.painter().rect_filled(cell, ROUNDING, fill(&response, chosen == Some(index), WELL));
        }
        let galley = line(ui, name, SMALL, color, cell.width() - 4.0);
        clicked = clicked.or(response.clicked().then_some(index));
        if galley.elided {
            response.on_hover_text(name);
        }
        put(ui, cell.center(), Align2::CENTER_CENTER, galley);
    }
    clicked
}

/// A row with a box to tick, and a remark at its right.
pub fn checkbox(ui: &mut Ui, name: &str, remark: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(0.0), 22.0), Sense::CLICK);
    if response.hovered() {
        ui.painter().rect_filled(rect, ROUNDING, HOVERED);
    }
    let at = |x: f32, y: f32| (rect.left_center() + vec2(INSET + 7.0 + x, y)).round();
    let (color, edge) = if is_on { (SELECTED, ACCENT) } else { (WELL, FAINT) };
    let square = Rect::from_min_max(at(-7.0, -7.0), at(7.0, 7.0));
    ui.painter().rect(square, 3.0, color, Stroke::new(1.0, edge), egui::StrokeKind::Inside);
    if is_on {
        ui.painter().line(vec![at(-4.0, 0.0), at(-1.0, 3.0), at(4.0, -3.0)], Stroke::new(1.6, BRIGHT));
    }
    let words = rect.with_min_x(square.right() + INSET).with_max_x(rect.right() - INSET);
    super::put_pair(ui, words, (name, SMALL, TEXT), (remark, SMALL, FAINT));
    response
}

/// A number that fits in a slider's field.
fn brief(value: f64) -> String {
    let forms = [rounded(value, 4), rounded(value, 3), rounded(value, 2)];
    let is_short = |text: &String| text.trim_start_matches('-').len() <= 6;
    forms.into_iter().find(is_short).unwrap_or_else(|| format!("{value:.1e}"))
}

/// The name that starts a row of chips, in line with those of sliders.
pub fn row_name(ui: &mut Ui, name: &str) -> Response {
    let size = vec2(NAME_WIDTH - ui.spacing().item_spacing.x, CHIP_HEIGHT);
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    put(ui, rect.left_center(), Align2::LEFT_CENTER, line(ui, name, SMALL, TEXT, rect.width()));
    response
}

/// A row with a name, a slider, and a field in which a number can be typed.
pub struct Slider<'a> {
    name: &'a str,
    unit: &'a str,
    help: &'a str,
    range: RangeInclusive<f64>,
    /// What may be typed.
    limits: RangeInclusive<f64>,
    /// On a logarithmic scale, the least number above zero.
    least: Option<f64>,
    is_whole: bool,
    acts_on_release: bool,
}

impl<'a> Slider<'a> {
    pub fn new(name: &'a str, unit: &'a str, range: RangeInclusive<f64>) -> Slider<'a> {
        let limits = range.clone();
        Slider { name, unit, help: "", range, limits, least: None, is_whole: false, acts_on_release: false }
    }

    pub fn help(self, help: &'a str) -> Self {
        Slider { help, ..self }
    }

    /// Lets numbers beyond the slider's ends be typed.
    pub fn limits(self, limits: RangeInclusive<f64>) -> Self {
        Slider { limits, ..self }
    }

    pub fn logarithmic(self, least: f64) -> Self {
        Slider { least: Some(least), ..self }
    }

    pub fn whole(self, is_whole: bool) -> Self {
        Slider { is_whole, ..self }
    }

    /// For a change that is too costly to make at every move.
    pub fn on_release(self) -> Self {
        Slider { acts_on_release: true, ..self }
    }

    /// Returns the new value, if the user has set one.
    pub fn show(self, ui: &mut Ui, actual: impl Into<f64>) -> Option<f64> {
        let (actual, (row, label)) = (actual.into(), strip(ui, 22.0));
        let (id, now) = (ui.scope_id().with(self.name), ui.input(|input| input.time));
        if !ui.is_rect_visible(row) {
            return None;
        }
        self.label(ui, row, &label);
        let asked = ui.data(|data| data.get_temp::<(f64, f64)>(id)).filter(|(_, at)| now - at < PATIENCE);
        let before = asked.map_or(actual, |(value, _)| value);
        let mut value = before;

        let place = row.with_min_x(row.left() + NAME_WIDTH);
        let builder =
            UiBuilder::new().id_salt(id).max_rect(place).layout(Layout::left_to_right(Align::Center));
        let ui = &mut ui.new_child(builder);
        ui.spacing_mut().slider_width = (place.width() - FIELD_WIDTH - 6.0).max(20.0);
        let mut slider = egui::Slider::new(&mut value, self.range.clone())
            .show_value(false)
            .trailing_fill(true)
            .clamping(SliderClamping::Never)
            .handle_shape(HandleShape::Rect { aspect_ratio: 0.6 });
        if let Some(least) = self.least {
            slider = slider.logarithmic(true).smallest_positive(least);
        }
        let slider = ui.add(slider);
        let field = DragValue::new(&mut value)
            .speed(
                (0.01 * before.abs())
                    .max(self.least.unwrap_or(1e-3 * (self.range.end() - self.range.start()))),
            )
            .update_while_editing(false)
            .custom_formatter(|value, _| brief(value))
            .custom_parser(|text| {
                text.trim().replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite())
            });
        let field = ui.add_sized([FIELD_WIDTH, 20.0], field);

        let is_held = slider.is_pointer_button_down_on() || field.dragged();
        let is_let_go = slider.drag_stopped() || field.drag_stopped();
        // Leaving the field as it was must not set the value to the few figures that it shows.
        let has_moved = brief(value) != brief(before);
        if has_moved {
            value = value.clamp(*self.limits.start(), *self.limits.end());
            value = if self.is_whole { value.round() } else { value };
        }
        if has_moved || is_held {
            ui.data_mut(|data| data.insert_temp(id, (value, now)));
        }
        if has_moved || is_held || asked.is_some() {
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
        let is_due = match self.acts_on_release {
            true => (is_let_go || has_moved && !is_held) && value != actual,
            false => has_moved && value != before,
        };
        is_due.then_some(value)
    }

    fn label(&self, ui: &Ui, row: Rect, response: &Response) {
        let name = line(ui, self.name, SMALL, TEXT, NAME_WIDTH - 4.0);
        let is_cut = name.elided;
        let end = put(ui, row.left_center(), Align2::LEFT_CENTER, name).right_center() + vec2(5.0, 0.0);
        put(ui, end, Align2::LEFT_CENTER, line(ui, self.unit, SMALL, FAINT, f32::INFINITY));
        if (is_cut || !self.help.is_empty()) && !ui.input(|input| input.pointer.any_down()) {
            aside(response, RectAlign::LEFT_START, |ui| {
                paragraph(ui, self.name, BODY, BRIGHT);
                paragraph(ui, self.help, SMALL, TEXT);
            });
        }
    }
}

//! Rows that show one key of the selected entries, and make an edit when it is changed.

use std::cell::Cell;
use std::ops::RangeInclusive;

use egui::{
    Align, Align2, Color32, ComboBox, DragValue, Key, Layout, RectAlign, RichText, Sense, TextEdit, Ui,
    UiBuilder, vec2,
};
use enginebay_lab::live::{Change, Status};
use enginebay_scene::edit::{EntryId, Path};
use serde_json::{Value, json};

use super::super::edit::Edit;
use super::super::entry::{self, exact};
use super::super::keys::Operation;
use super::super::model::Model;
use crate::window::theme::*;
use crate::window::widgets::{
    INSET, aside, change_mark, checkbox, length_unit, line, paragraph, put, rounded, speed_unit, strip,
    subheading,
};

const NAME_WIDTH: f32 = 118.0;
const ROW_HEIGHT: f32 = 22.0;
/// A menu lists no more than this many choices.
const MOST_CHOICES: usize = 2000;

/// What the user has done in a form.
#[derive(Default)]
pub struct Outcome {
    pub edit: Option<Edit>,
    /// Whether the edit comes from a field that is still held.
    pub is_dragged: bool,
    pub operation: Option<Operation>,
    pub selection: Option<EntryId>,
    pub revert: Option<Change>,
}

/// How a row of numbers looks, and what it takes.
#[derive(Clone)]
pub struct Field<'a> {
    name: &'a str,
    unit: &'a str,
    help: &'a str,
    range: RangeInclusive<f64>,
    /// The least that a point of dragging changes it by.
    speed: f64,
    is_whole: bool,
    /// Shown in place of the default.
    placeholder: Option<&'a str>,
}

impl<'a> Field<'a> {
    pub fn new(name: &'a str, unit: &'a str) -> Field<'a> {
        let speed = if unit.starts_with('°') || unit.starts_with("px") { 0.5 } else { 0.01 };
        Field { name, unit, help: "", range: -1e10..=1e10, speed, is_whole: false, placeholder: None }
    }

    pub fn help(self, help: &'a str) -> Self {
        Field { help, ..self }
    }

    pub fn at_least(self, least: f64) -> Self {
        Field { range: least..=*self.range.end(), ..self }
    }

    pub fn whole(self) -> Self {
        Field { is_whole: true, speed: 0.1, ..self }
    }

    pub fn placeholder(self, text: &'a str) -> Self {
        Field { placeholder: Some(text), ..self }
    }
}

/// What was done to a number.
#[derive(Clone, Copy)]
pub enum Typed {
    Number(f64),
    /// Its field was emptied, which asks for the default.
    Nothing,
}

pub struct Form<'a> {
    pub ui: &'a mut Ui,
    pub model: &'a Model,
    status: &'a Status,
    /// What the rows change, each with its value. They show the first.
    targets: Vec<(Path, &'a Value)>,
    pub outcome: &'a mut Outcome,
}

impl<'a> Form<'a> {
    /// Its rows are the scene's own keys.
    pub fn new(ui: &'a mut Ui, model: &'a Model, status: &'a Status, outcome: &'a mut Outcome) -> Form<'a> {
        Form { ui, model, status, targets: vec![(Path::scene(), &model.root)], outcome }
    }

    /// Shows rows for these entries, if there are any.
    pub fn with(&mut self, ids: &[EntryId], rows: impl FnOnce(&mut Form<'a>)) {
        self.with_values(ids.iter().map(|&id| (id.path(), self.model.entry(id))).collect(), rows);
    }

    /// The same for any objects of the scene, each with its path.
    pub fn with_values(&mut self, targets: Vec<(Path, &'a Value)>, rows: impl FnOnce(&mut Form<'a>)) {
        if !targets.is_empty() {
            let before = std::mem::replace(&mut self.targets, targets);
            rows(self);
            self.targets = before;
        }
    }

    /// Of the first target.
    pub fn value(&self, keys: &str) -> &'a Value {
        entry::at(self.targets[0].1, keys)
    }

    /// The scene's unit of length, and its unit of speed.
    pub fn units(&self) -> (&'static str, &'static str) {
        (length_unit(self.model.scene.units), speed_unit(self.model.scene.units))
    }

    /// The edit of this pass, which the first caller names.
    pub fn edit(&mut self, name: &str) -> &mut Edit {
        self.outcome.edit.get_or_insert_with(|| Edit::new(name))
    }

    /// Adds to the edit of this pass for each target, which `change` gets with its path.
    pub fn edit_each(&mut self, name: &str, change: impl Fn(&mut Edit, &Path, &Value)) {
        let edit = self.outcome.edit.get_or_insert_with(|| Edit::new(format!("Set {}", name.to_lowercase())));
        self.targets.iter().for_each(|(path, value)| change(edit, path, value));
    }

    /// Gives a key of each target what `new` makes of its present value. Null removes it.
    pub fn update(&mut self, name: &str, keys: &str, new: impl Fn(&Value) -> Value) {
        self.edit_each(name, |edit, path, value| edit.set(path_to(path, keys), new(entry::at(value, keys))));
    }

    pub fn set(&mut self, name: &str, keys: &str, value: Value) {
        self.update(name, keys, |_| value.clone());
    }

    /// Gives a key of each target a value as it was typed: JSON, or else a word. The keys may hold dots.
    pub fn assign(&mut self, name: &str, keys: &[&str], typed: &str) {
        self.edit_each(name, |edit, path, _| {
            edit.assign(keys.iter().copied().fold(path.clone(), Path::key), typed)
        });
    }

    pub fn heading(&mut self, name: &str) {
        subheading(self.ui, name, FAINT);
    }

    pub fn chips(&mut self, add: impl FnOnce(&mut Ui, &mut Outcome)) {
        self.ui.add_space(2.0);
        egui::Frame::NONE.inner_margin(egui::Margin::symmetric(INSET as i8, 0)).show(self.ui, |ui| {
            ui.horizontal_wrapped(|ui| add(ui, self.outcome));
        });
        self.ui.add_space(2.0);
    }

    /// Draws a row's name, and returns the place for its controls. `keys` may be empty if it has no key of its own.
    pub fn row(&mut self, name: &str, unit: &str, help: &str, keys: &str) -> Ui {
        let (row, response) = strip(self.ui, ROW_HEIGHT);
        self.mark(response.rect.min, keys);
        let ui = &*self.ui;
        let end =
            put(ui, row.left_center(), Align2::LEFT_CENTER, line(ui, name, SMALL, TEXT, NAME_WIDTH - 4.0));
        put(
            ui,
            end.right_center() + vec2(5.0, 0.0),
            Align2::LEFT_CENTER,
            line(ui, unit, SMALL, FAINT, f32::INFINITY),
        );
        let is_on_name =
            response.hover_pos().is_some_and(|at| (row.left()..row.left() + NAME_WIDTH).contains(&at.x));
        if is_on_name && !help.is_empty() {
            aside(&response, RectAlign::LEFT_START, |ui| paragraph(ui, help, SMALL, TEXT));
        }
        let place = row.with_min_x(row.left() + NAME_WIDTH);
        let id = self.ui.scope_id().with((name, keys, &self.targets[0].0, self.targets.len()));
        let mut ui = self.ui.new_child(
            UiBuilder::new().scope_id(id).max_rect(place).layout(Layout::left_to_right(Align::Center)),
        );
        ui.spacing_mut().item_spacing.x = 4.0;
        ui
    }

    /// Marks a value that differs from the saved file's, with a dot that puts it back. A new entry has no marks.
    fn mark(&mut self, corner: egui::Pos2, keys: &str) {
        let [(target, _)] = &self.targets[..] else { return };
        let (path, document) = (path_to(target, keys), &self.status.document);
        let is_new = || document.changes().iter().any(|it| it.path == *target && it.before.is_none());
        if !keys.is_empty() && document.is_changed(&path) && !is_new() {
            let mark = change_mark(self.ui, corner).on_hover_text("Not saved. Click to put it back.");
            self.outcome.revert = self.outcome.revert.take().or(mark.clicked().then(|| Change::revert(path)));
        }
    }

    /// A row of numbers that the caller writes itself. Each comes with whether it is only a default. Returns the place
    /// of the one that was changed.
    pub fn numbers(&mut self, field: &Field, keys: &str, values: &[(f64, bool)]) -> Option<(usize, Typed)> {
        let ui = &mut self.row(field.name, field.unit, field.help, keys);
        let first = self.value(keys);
        let is_mixed =
            !keys.is_empty() && self.targets.iter().any(|(_, value)| entry::at(value, keys) != first);
        let field = &if is_mixed { field.clone().placeholder("mixed") } else { field.clone() };
        let width = (ui.available_width() + 4.0) / values.len() as f32 - 4.0;
        let mut changed = None;
        for (index, &(value, is_default)) in values.iter().enumerate() {
            let (typed, is_dragged) = number_field(ui, field, width, value, is_default || is_mixed);
            self.outcome.is_dragged |= is_dragged;
            changed = changed.or(typed.map(|typed| (index, typed)));
        }
        changed
    }

    /// Returns whether it was changed.
    pub fn number(&mut self, field: Field, keys: &str, default: f64) -> bool {
        let written = self.value(keys).as_f64();
        let typed = self.numbers(&field, keys, &[(written.unwrap_or(default), written.is_none())]);
        let value = typed
            .map(|(_, typed)| if let Typed::Number(number) = typed { exact(number) } else { Value::Null });
        value.map(|value| self.set(field.name, keys, value)).is_some()
    }

    /// Of several targets, each keeps its own other half.
    pub fn pair(&mut self, field: Field, keys: &str, default: [f64; 2]) {
        let halves = |pair: &Value| [0, 1].map(|half| pair[half].as_f64().unwrap_or(default[half]));
        let written = self.value(keys);
        match self.numbers(&field, keys, &halves(written).map(|half| (half, written.is_null()))) {
            Some((_, Typed::Nothing)) => self.set(field.name, keys, Value::Null),
            Some((half, Typed::Number(number))) => self.update(field.name, keys, |pair| {
                let mut pair = halves(pair);
                pair[half] = number;
                json!(pair.map(exact))
            }),
            None => {}
        }
    }

    /// A box to tick, which the caller writes itself. Returns its new state.
    pub fn switch(&mut self, name: &str, remark: &str, keys: &str, is_on: bool) -> Option<bool> {
        let response = checkbox(self.ui, name, remark, is_on);
        self.mark(response.rect.min, keys);
        response.clicked().then_some(!is_on)
    }

    /// The default is written by leaving the key out. Returns whether it was changed.
    pub fn flag(&mut self, name: &str, remark: &str, keys: &str, default: bool) -> bool {
        let is_on = self.switch(name, remark, keys, self.value(keys).as_bool().unwrap_or(default));
        is_on.map(|is_on| self.set(name, keys, json!((is_on != default).then_some(is_on)))).is_some()
    }

    /// A box that adds or removes a key, such as a spring. Returns whether its rows are to follow.
    pub fn option(&mut self, name: &str, remark: &str, keys: &str, initial: Value) -> bool {
        let is_on = self.targets.iter().all(|(_, value)| entry::is_on(entry::at(value, keys)));
        match self.switch(name, remark, keys, is_on) {
            Some(true) => {
                self.update(name, keys, |old| if entry::is_on(old) { old.clone() } else { initial.clone() })
            }
            Some(false) => self.set(name, keys, Value::Null),
            None => {}
        }
        is_on
    }

    /// A menu. Returns the place of another choice, if one is made.
    pub fn choice<S: AsRef<str>>(
        &mut self,
        name: &str,
        keys: &str,
        shown: &str,
        choices: impl FnOnce() -> Vec<S>,
    ) -> Option<(usize, S)> {
        let ui = &mut self.row(name, "", "", keys);
        menu(ui, ui.available_width(), shown, choices)
    }

    /// A line of text. Returns what it has become when the user leaves it.
    pub fn text(&mut self, name: &str, keys: &str, hint: &str, takes_focus: bool) -> Option<String> {
        let ui = &mut self.row(name, "", "", keys);
        text_field(ui, ui.available_width(), self.value(keys).as_str().unwrap_or_default(), hint, takes_focus)
    }

    /// A text that is left out when it is empty.
    pub fn words(&mut self, name: &str, keys: &str, hint: &str) {
        if let Some(text) = self.text(name, keys, hint, false) {
            self.set(name, keys, json!((!text.is_empty()).then_some(text)));
        }
    }

    /// All that refers to the entry follows a new name.
    pub fn name(&mut self, id: EntryId, takes_focus: bool) {
        match self.text("Name", "name", &entry::noun(self.model.entry(id)), takes_focus).as_deref() {
            Some("") => self.set("Name", "name", Value::Null),
            Some(name) => self.edit("Rename").rename(id, name),
            None => {}
        }
    }
}

fn path_to(target: &Path, keys: &str) -> Path {
    keys.split_terminator('.').fold(target.clone(), Path::key)
}

/// A number that is dragged, or clicked and typed. Also returns whether it is being dragged.
pub fn number_field(
    ui: &mut Ui,
    field: &Field,
    width: f32,
    before: f64,
    is_default: bool,
) -> (Option<Typed>, bool) {
    let text = |value: f64| match field.placeholder {
        Some(placeholder) if is_default && value == before => placeholder.into(),
        _ if field.is_whole => format!("{value:.0}"),
        _ => rounded(value + 0.0, if is_default && value == before { 4 } else { 7 }),
    };
    let (mut value, is_emptied, is_typed) = (before, Cell::new(false), Cell::new(false));
    let parse = |typed: &str| {
        // Leaving the field as it was must not write the few figures that it shows.
        let number = typed
            .trim()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite() && typed != text(before));
        is_emptied.set(typed.trim().is_empty());
        is_typed.set(number.is_some());
        number
    };
    let widget = DragValue::new(&mut value)
        .speed(field.speed.max(0.004 * before.abs()))
        .range(field.range.clone())
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|value, _| text(value))
        .custom_parser(parse);
    ui.visuals_mut().widgets.inactive.fg_stroke.color = if is_default { FAINT } else { TEXT };
    let response = ui.add_sized([width, 20.0], widget);
    let value = if field.is_whole { value.round() } else { value + 0.0 };
    let typed = if is_emptied.get() {
        Some(Typed::Nothing)
    } else {
        (is_typed.get() || value != before).then_some(Typed::Number(value))
    };
    (typed, response.dragged())
}

/// Returns the new text when the user leaves the field with another one, and not by Esc.
pub fn text_field(ui: &mut Ui, width: f32, written: &str, hint: &str, takes_focus: bool) -> Option<String> {
    let id = ui.scope_id().with("text");
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut text = typed.unwrap_or_else(|| written.into());
    let mut output = TextEdit::singleline(&mut text)
        .id(id)
        .font(SMALL)
        .hint_text(RichText::new(hint).font(SMALL))
        .margin(vec2(6.0, 3.0))
        .desired_width(width)
        .show(ui);
    if takes_focus {
        output.response.request_focus();
    }
    if takes_focus || output.response.gained_focus() {
        output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), id);
    }
    if output.response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_left = output.response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    (is_left && text.trim() != written).then(|| text.trim().into())
}

/// Returns another choice with its place, if one is made.
pub fn menu<S: AsRef<str>>(
    ui: &mut Ui,
    width: f32,
    shown: &str,
    choices: impl FnOnce() -> Vec<S>,
) -> Option<(usize, S)> {
    let mut chosen = None;
    ui.visuals_mut().widgets.inactive.fg_stroke.color = TEXT;
    ComboBox::from_id_salt(ui.next_auto_id())
        .width(width)
        .height(320.0)
        .truncate()
        .selected_text(RichText::new(shown).font(SMALL))
        .show_ui(ui, |ui| {
            for (index, choice) in choices().into_iter().take(MOST_CHOICES).enumerate() {
                let is_shown = choice.as_ref() == shown;
                if ui.selectable_label(is_shown, RichText::new(choice.as_ref()).font(SMALL)).clicked()
                    && !is_shown
                {
                    chosen = Some((index, choice));
                }
            }
        });
    chosen
}

/// A small square of a colour. Returns whether it was clicked.
pub fn swatch(ui: &mut Ui, color: Color32, is_chosen: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(14.0, 16.0), Sense::CLICK);
    ui.painter().rect_filled(
        rect.expand(if is_chosen || response.hovered() { 2.0 } else { 0.0 }),
        3.0,
        color,
    );
    response.clicked()
}

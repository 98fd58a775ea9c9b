//! The menu of quantities to plot: those of the selected body and of its joints, or any that is typed.

use egui::{Frame, Popup, PopupCloseBehavior, RectAlign, ScrollArea, Ui};
use enginebay_world::Counters;
use enginebay_world::quantity::{BODY_MEASURES, JOINT_MEASURES, Measure, Quantity, quoted};

use super::View;
use super::field::Field;
use super::settings::chips;
use crate::window::theme::*;
use crate::window::widgets::{chip, remark, subheading};

const WIDTH: f32 = 390.0;
const MOST_HEIGHT: f32 = 300.0;

pub enum Choice {
    Quantity(Box<Quantity>),
    /// By its place among the other plots.
    Other(usize),
}

#[derive(Default)]
pub struct QuantityMenu {
    field: Field,
}

impl QuantityMenu {
    /// Shows its button, and returns what the user has chosen. `others` are the plots that have no button of their own.
    pub fn show(&mut self, ui: &mut Ui, view: &View, others: &[&str]) -> Option<Choice> {
        let button = chip(ui, "+ Quantity", false);
        let menu =
            Popup::from_toggle_button_response(&button).gap(6.0).width(WIDTH).align(RectAlign::TOP_START);
        let menu = menu.frame(Frame::popup(ui.style()).fill(PANEL));
        let shown = menu.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.set_width(WIDTH);
            let area = ScrollArea::vertical().max_height(MOST_HEIGHT).min_scrolled_height(MOST_HEIGHT);
            let listed = |ui: &mut Ui| {
                let other = group(ui, "The whole scene", others.iter().map(|&name| (name, "")));
                let counter = counters_of(ui, "The scene's counters", "", &view.focus.frame.counters);
                let quantity = counter.or(of_selection(ui, view));
                other.map(Choice::Other).or(quantity.map(Box::new).map(Choice::Quantity))
            };
            let clicked = area.show(ui, listed).inner;
            ui.add_space(6.0);
            let read = |text: &str| view.status.scene.quantity(text).map_err(|mistake| mistake.to_string());
            let typed = self.field.show(ui, "quantity", "Or type any: distance ball goal", read);
            let chosen = clicked.or(typed.map(Box::new).map(Choice::Quantity));
            if chosen.is_some() {
                ui.close();
            }
            chosen
        });
        if shown.is_none() {
            button.on_hover_text("Plot a quantity of the selected body or of its joints, or type one");
        }
        shown?.inner
    }
}

fn of_selection(ui: &mut Ui, view: &View) -> Option<Quantity> {
    let Some(selected) = view.focus.selected.as_ref() else {
        remark(ui, "Click a body, and its quantities and those of its joints are listed here.", WEAK);
        return None;
    };
    // An emitter's spawns all have one name.
    let body = &selected.body;
    let name = body.name().filter(|_| !body.is_spawn()).map_or(format!("#{}", selected.serial), quoted);
    let mut chosen = measures_of(ui, &body.label(), &name, BODY_MEASURES);
    chosen = chosen.or(counters_of(ui, "Its counters", &name, body.counters()));
    for joint in &selected.joints {
        let name =
            joint.name.as_deref().filter(|_| !body.is_spawn()).map_or(format!("#{}", joint.serial.0), quoted);
        chosen = chosen.or(measures_of(ui, &joint.label, &name, JOINT_MEASURES));
    }
    chosen
}

/// `name` is as the language needs it.
fn measures_of(ui: &mut Ui, label: &str, name: &str, measures: &[Measure]) -> Option<Quantity> {
    let place = group(ui, label, measures.iter().map(|measure| (measure.word, measure.about)))?;
    format!("{} {name}", measures[place].word).parse().ok()
}

/// `owner` is a body as the language needs it, or empty for the scene.
fn counters_of(ui: &mut Ui, label: &str, owner: &str, counters: &Counters) -> Option<Quantity> {
    let place = group(ui, label, counters.iter().map(|counter| (counter.name.as_str(), "")))?;
    format!("counter {} {owner}", quoted(counters.iter().nth(place)?.name.as_str())).trim_end().parse().ok()
}

/// Buttons under a name, each with its help. Returns the place of the one that is clicked.
fn group<'b>(
    ui: &mut Ui,
    label: &str,
    buttons: impl ExactSizeIterator<Item = (&'b str, &'b str)>,
) -> Option<usize> {
    let mut chosen = None;
    if buttons.len() > 0 {
        subheading(ui, label, WEAK);
        chips(ui, |ui| {
            for (place, (word, help)) in buttons.enumerate() {
                let button = chip(ui, word, false);
                chosen = chosen.or(button.clicked().then_some(place));
                if !help.is_empty() {
                    button.on_hover_text(help);
                }
            }
        });
    }
    chosen
}

//! The selected body: its state on each engine, and sliders for what it is made of.

use egui::Ui;
use enginebay_api::{BodyKind, wrap_angle};
use enginebay_lab::Input;
use enginebay_lab::live::{Inspection, RunState};
use enginebay_world::{Body, Drag, Property};

use super::settings::{chips, rerun};
use super::{View, joints, send, short_name};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{
    Slider, chip, figures_row, fixed, plural, put_pair, remark, segments, strip, subheading,
};

/// The mass slider spans this many times less and more than the mass at which the body was found.
const MASS_SPAN: f64 = 100.0;
/// The most that can be typed for a body's property.
const MOST: f64 = 1e9;

#[derive(Default)]
pub struct Inspector {
    /// Whether changes apply to all that joints link the body to.
    is_for_all: bool,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let runs = [view.focus].into_iter().chain(&view.status.runs);
        let running = runs.clone().filter(|run| run.state == RunState::Running);
        let found = running.chain(runs).find_map(|run| run.selected.as_deref());
        let Some(selected) = found.filter(|_| view.viewport.selected().is_some()) else {
            ui.add_space(6.0);
            let text = match view.viewport.selected() {
                Some(_) => "The selected body is not in the world now.",
                None => {
                    "Click a body to see its state on each engine, and to tune its material, mass, drag and joints."
                }
            };
            return remark(ui, text, WEAK);
        };
        let body = &selected.body;
        let kind = match body.properties().kind {
            BodyKind::STATIC => "static",
            BodyKind::KINEMATIC => "kinematic",
            _ => "dynamic",
        };
        let facts = format!("{kind}, {}", plural(body.shapes().len(), "shape"));
        let (row, _) = strip(ui, 28.0);
        put_pair(ui, row, (&body.label(), BODY, BRIGHT), (&facts, SMALL, FAINT));
        state(ui, view);

        ui.add_space(2.0);
        let linked = self.is_for_all && selected.linked_bodies > 1;
        chips(ui, |ui| {
            let follow =
                chip(ui, "Follow", view.viewport.is_following()).on_hover_text("Keep it in view (Shift+F)");
            commands.extend(follow.clicked().then_some(Command::ToggleFollowing));
            rerun(ui, commands);
            let delete = chip(ui, if linked { "Delete all" } else { "Delete" }, false);
            commands.extend(delete.clicked().then_some(Command::DeleteSelected { linked }));
        });
        if selected.linked_bodies > 1 {
            ui.add_space(4.0);
            let all = format!("Tune all {}", plural(selected.linked_bodies, "part"));
            let chosen = segments(ui, &[("Tune this part", TEXT), (&all, TEXT)], Some(linked.into()));
            self.is_for_all = chosen.map_or(self.is_for_all, |index| index == 1);
        }
        ui.push_id((selected.serial, linked), |ui| {
            let has_fluids = !view.focus.frame.draw_list.fluids.is_empty();
            let property = properties(ui, selected, linked, has_fluids);
            send(
                commands,
                property.map(|property| Input::Set { body: selected.serial, linked, to: property }.into()),
            );
            joints::show(ui, view, selected, linked, commands);
        });
    }
}

fn state(ui: &mut Ui, view: &View) {
    let (units, length) = view.units();
    if view.is_comparing() {
        figures_row(ui, "", &view.cells(|run| Some(short_name(run).into())));
    }
    let mut row = |name: &str, text: &dyn Fn(&Body) -> String| {
        figures_row(ui, name, &view.cells(|run| run.selected.as_ref().map(|it| text(&it.body))));
    };
    let long = |metres: f32| fixed(units.length_from_si(metres), if length == "m" { 3 } else { 1 });
    row(&format!("x, {length}"), &|body| long(body.motion().position.x));
    row(&format!("y, {length}"), &|body| long(body.motion().position.y));
    row("Angle, °", &|body| fixed(wrap_angle(body.motion().angle).to_degrees(), 1));
    row(&format!("vx, {length}/s"), &|body| long(body.motion().velocity.x));
    row(&format!("vy, {length}/s"), &|body| long(body.motion().velocity.y));
    row("Spin, °/s", &|body| fixed(body.motion().spin.to_degrees(), 1));
    row("State", &|body| {
        let states = [
            (body.properties().kind == BodyKind::STATIC, "fixed"),
            (body.is_frozen(), "frozen"),
            (body.is_asleep(), "asleep"),
        ];
        states.into_iter().find(|&(is_so, _)| is_so).map_or("awake", |(_, name)| name).into()
    });
}

/// Returns the one that the user has changed, if any.
fn properties(ui: &mut Ui, selected: &Inspection, linked: bool, has_fluids: bool) -> Option<Property> {
    let (body, mut changed) = (&selected.body, None);
    let mut offer = |ui: &mut Ui, slider: Slider, value: f32, property: &dyn Fn(f32) -> Property| {
        changed = changed.take().or(slider.show(ui, value).map(|value| property(value as f32)));
    };
    let from_zero = |name, unit, most: f64| Slider::new(name, unit, 0.0..=most).limits(0.0..=MOST);
    if let Some(shape) = body.shapes().first() {
        subheading(ui, "Material", FAINT);
        offer(ui, from_zero("Friction", "", 2.0), shape.surface.friction, &Property::Friction);
        let restitution =
            from_zero("Restitution", "", 1.0).help("The share of its speed that a bounce gives back.");
        offer(ui, restitution, shape.surface.restitution, &Property::Restitution);
    }
    let own = body.properties();
    if own.kind != BodyKind::DYNAMIC {
        return changed;
    }
    let mass = if linked { selected.linked_mass } else { own.mass };
    let id = ui.scope_id().with("first mass");
    let first = ui.data_mut(|data| *data.get_temp_mut_or(id, f64::from(mass)));
    let slider = Slider::new("Mass", "kg", first / MASS_SPAN..=first * MASS_SPAN).limits(1e-9..=MOST);
    offer(ui, slider.logarithmic(first / MASS_SPAN), mass, &Property::Mass);
    let scale = Slider::new("Gravity scale", "×", -1.0..=3.0).limits(-1e3..=1e3);
    offer(ui, scale, own.gravity_scale, &Property::GravityScale);

    subheading(ui, "Drag", FAINT);
    let damping = |name, help| from_zero(name, "/s", 20.0).logarithmic(0.01).help(help);
    offer(
        ui,
        damping("Damping", "How fast its velocity decays, anywhere."),
        own.linear_damping,
        &Property::LinearDamping,
    );
    offer(
        ui,
        damping("Spin damping", "How fast its spin decays."),
        own.angular_damping,
        &Property::AngularDamping,
    );
    if has_fluids {
        let drag = body.drag();
        let slider = from_zero("In fluids: cd", "", 3.0)
            .help("A force of ½ ρ v² cd, times its width across the flow.");
        offer(ui, slider, drag.cd, &|cd| Property::Drag(Drag { cd, ..drag }));
        let slider = from_zero("In fluids: k", "kg/m", 100.0).logarithmic(1e-3).help("A force of k v².");
        offer(ui, slider, drag.k, &|k| Property::Drag(Drag { k, ..drag }));
    }
    changed
}

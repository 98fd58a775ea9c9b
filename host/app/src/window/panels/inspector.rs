//! The selected body: its state on each engine, and sliders for what it is made of.

use egui::Ui;
use enginebay_api::{BodyKind, wrap_angle};
use enginebay_lab::live::{BodyKey, Change, Inspection, Request, RunState, Scope, Tuning};
use enginebay_scene::Origin;
use enginebay_scene::edit::Difference;
use enginebay_text::grouped;
use enginebay_world::{Body, CounterName, Data};

use super::changes::marked;
use super::settings::{chips, rerun};
use super::{View, column_name, joints, send};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{
    Slider, chip, figures_row, fixed, put_pair, remark, segments, speed_unit, strip, subheading,
};
use crate::wording::counted;

/// The mass slider spans this many times less and more than the mass at which the body was found.
const MASS_SPAN: f64 = 100.0;
/// Metres a second, at the ends of a belt's slider.
const FAST_BELT: f64 = 10.0;
/// The most that can be typed for a body's property.
const MOST: f64 = 1e9;
/// How many of its shapes' data are shown, and how much of each.
const MOST_DATA: usize = 8;
const DATA_BYTES: usize = 400;

#[derive(Default)]
pub struct Inspector {
    /// Whether changes apply to all that joints link the body to, or else to all that its entry makes.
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
        let facts = format!("{kind}, {}", counted(grouped(body.shapes().len()), "shape", "shapes"));
        let (row, _) = strip(ui, 28.0);
        put_pair(ui, row, (&body.label(), BODY, BRIGHT), (&facts, SMALL, FAINT));
        state(ui, view);
        data(ui, body);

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
        let Some(origin) = origin(ui, view, selected, commands) else { return };
        let (all, count, noun) = match selected.linked_bodies {
            _ if body.is_spawn() => (Scope::Body, 1, ""),
            ..=1 => (Scope::Entry, view.status.scene.origins.bodies_of(origin.entry).count(), "copies"),
            count => (Scope::Linked, count, "parts"),
        };
        if count > 1 {
            ui.add_space(4.0);
            let names = [("Tune this one", TEXT), (&format!("Tune all {count} {noun}"), TEXT)];
            self.is_for_all =
                segments(ui, &names, Some(self.is_for_all.into())).map_or(self.is_for_all, |it| it == 1);
        }
        let scope = if self.is_for_all && count > 1 { all } else { Scope::Body };
        ui.push_id((selected.serial, scope), |ui| {
            properties(ui, view, selected, (&origin, scope), commands);
            joints::show(ui, view, selected, linked, commands);
        });
    }
}

/// Where the body is written. If it is nowhere that can be changed, this says why.
fn origin(ui: &mut Ui, view: &View, selected: &Inspection, commands: &mut Vec<Command>) -> Option<Origin> {
    let emitter = selected.body.emitter().and_then(|it| view.status.scene.origins.emitter(it));
    if let Some(entry) = emitter {
        remark(ui, "An emitter has spawned it. A change is for all its spawns.", FAINT);
        return Some(Origin { entry, part: None });
    }
    let origin = view.status.document.origin(selected.serial);
    if origin.is_none() && (selected.body.is_spawn() || view.status.document.is_written(selected.serial)) {
        remark(ui, "It comes from an included file. Open that file to tune it.", WEAK);
    } else if origin.is_none() {
        remark(
            ui,
            "It was thrown into the run, so it is part of your drive. In the scene it can be tuned and saved.",
            WEAK,
        );
        chips(ui, |ui| {
            let is_kept = chip(ui, "Keep in the scene", false).clicked();
            send(commands, is_kept.then_some(Request::KeepInScene(selected.serial)));
        });
    }
    origin
}

fn state(ui: &mut Ui, view: &View) {
    let (units, length) = view.units();
    if view.is_comparing() {
        figures_row(ui, "", &view.cells(|run| Some(column_name(run))));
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
    for counter in body_counters(view) {
        row(counter.as_str(), &|body| {
            let own = body.counters().iter().find(|it| it.name == counter);
            own.map_or(String::new(), |it| it.shown().to_string())
        });
    }
}

/// The names of the selected body's counters, from the first run that still has it.
fn body_counters(view: &View) -> Vec<CounterName> {
    let selected = view.status.runs.iter().find_map(|run| run.selected.as_ref());
    selected.iter().flat_map(|it| it.body.counters().iter()).map(|counter| counter.name).collect()
}

fn data(ui: &mut Ui, body: &Body) {
    for (heading, all) in [
        ("Data", body.data().map_or(&[][..], std::slice::from_ref)),
        ("Data of its shapes", body.all_shape_data()),
    ] {
        if !all.is_empty() {
            subheading(ui, heading, FAINT);
        }
        for json in all.iter().take(MOST_DATA).map(Data::json) {
            let start = &json[..json.floor_char_boundary(DATA_BYTES)];
            remark(ui, &[start, if start.len() < json.len() { "…" } else { "" }].concat(), TEXT);
        }
        if all.len() > MOST_DATA {
            remark(ui, &format!("and {} more", all.len() - MOST_DATA), FAINT);
        }
    }
}

fn properties(
    ui: &mut Ui,
    view: &View,
    selected: &Inspection,
    (origin, scope): (&Origin, Scope),
    commands: &mut Vec<Command>,
) {
    let body = &selected.body;
    let mut offer = |ui: &mut Ui, slider: Slider, value: f32, key: BodyKey| {
        let is_own = |it: &Difference| !it.is_entry() && key.is_changed_by(it, origin);
        if let Some(value) = marked(ui, view, commands, is_own, |ui| slider.show(ui, value)) {
            commands.push(Command::Tune(Change::tune(Tuning::Body {
                body: selected.serial,
                scope,
                key,
                value,
            })));
        }
    };
    let from_zero = |name, unit, most: f64| Slider::new(name, unit, 0.0..=most).limits(0.0..=MOST);
    if let Some(character) = body.character() {
        subheading(ui, "Character", FAINT);
        let (units, length) = view.units();
        let (speed, metre) = (speed_unit(units), units.pixels_per_metre);
        let step_height = view.status.scene.world.step_height_of(body).unwrap_or_default();
        for (name, unit, most, value, key) in [
            ("Speed", speed, 20.0, character.speed, BodyKey::Speed),
            ("Jump height", length, 8.0, character.jump_height, BodyKey::JumpHeight),
            ("Step height", length, 2.0, step_height, BodyKey::StepHeight),
        ] {
            offer(ui, from_zero(name, unit, most * metre), units.length_from_si(value), key);
        }
        let slope = Slider::new("Steepest slope", "°", 0.0..=89.0).limits(0.0..=89.0);
        offer(ui, slope, units.angle_from_si(character.max_slope), BodyKey::MaxSlope);
    }
    if let Some(shape) = body.shapes().first() {
        subheading(ui, "Material", FAINT);
        if body.character().is_none() {
            offer(ui, from_zero("Friction", "", 2.0), shape.surface.friction, BodyKey::Friction);
        }
        let restitution =
            from_zero("Restitution", "", 1.0).help("The share of its speed that a bounce gives back.");
        offer(ui, restitution, shape.surface.restitution, BodyKey::Restitution);
        let rolling = from_zero("Rolling resistance", "", 0.5).logarithmic(1e-3);
        let rolling = rolling.help("Rolling meets a torque of up to this, times the load and the radius.");
        offer(ui, rolling, body.surface_effects(0).rolling_resistance, BodyKey::RollingResistance);
        let belt = (0..body.shapes().len()).find_map(|place| body.surface_effects(place).speed);
        if belt.is_some() || body.properties().kind != BodyKind::DYNAMIC {
            let units = view.status.scene.units;
            let (unit, fast) = (speed_unit(units), FAST_BELT * units.pixels_per_metre);
            let slider = Slider::new("Belt speed", unit, -fast..=fast).limits(-1e3 * fast..=1e3 * fast);
            let speed = units.surface_speed_from_si(belt.unwrap_or(0.0));
            offer(
                ui,
                slider.help("Positive carries what lies on top to the right."),
                speed,
                BodyKey::SurfaceSpeed,
            );
        }
    }
    let own = body.properties();
    if own.kind != BodyKind::DYNAMIC {
        return;
    }
    let mass = if scope == Scope::Linked { selected.linked_mass } else { own.mass };
    let id = ui.scope_id().with("first mass");
    let first = ui.data_mut(|data| *data.get_temp_mut_or(id, f64::from(mass)));
    let slider = Slider::new("Mass", "kg", first / MASS_SPAN..=first * MASS_SPAN).limits(1e-9..=MOST);
    offer(ui, slider.logarithmic(first / MASS_SPAN), mass, BodyKey::Mass);
    let scale = Slider::new("Gravity scale", "×", -1.0..=3.0).limits(-1e3..=1e3);
    offer(ui, scale, own.gravity_scale, BodyKey::GravityScale);

    subheading(ui, "Drag", FAINT);
    let damping = |name, help| from_zero(name, "/s", 20.0).logarithmic(0.01).help(help);
    offer(
        ui,
        damping("Damping", "How fast its velocity decays, anywhere."),
        own.linear_damping,
        BodyKey::LinearDamping,
    );
    offer(
        ui,
        damping("Spin damping", "How fast its spin decays."),
        own.angular_damping,
        BodyKey::AngularDamping,
    );
    if !view.focus.frame.draw_list.fluids.is_empty() {
        let drag = body.drag();
        let slider = from_zero("In fluids: cd", "", 3.0)
            .help("A force of ½ ρ v² cd, times its width across the flow.");
        offer(ui, slider, drag.cd, BodyKey::DragCd);
        let slider = from_zero("In fluids: k", "kg/m", 100.0).logarithmic(1e-3).help("A force of k v².");
        offer(ui, slider, drag.k, BodyKey::DragK);
    }
}

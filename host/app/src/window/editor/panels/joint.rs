//! The properties of the selected entries of `joints`.

use enginebay_api::JointKind;
use enginebay_scene::edit::{EntryId, List};
use enginebay_world::{Body, Joint};
use serde_json::{Value, json};

use super::super::drive::{self, Drive, DriveKeys};
use super::super::edit::Namer;
use super::super::entry::{self, Decimals, round_figure};
use super::super::join::GRAVITY;
use super::super::model::{Model, is_static};
use super::form::{Field, Form, Typed};
use super::supplemented;
use crate::window::theme::WEAK;
use crate::window::widgets::remark;

const WORLD: &str = "(the fixed world)";
/// Degrees a second: what keys drive a motor at, at first.
const DRIVE_SPIN: f64 = 720.0;

pub fn show(form: &mut Form, ids: &[EntryId]) {
    let (model, (length, speed)) = (form.model, form.units());
    let kind_of = |id| model.joints_of(id).next().map(|joint| joint.def().kind);
    let Some(joint) = model.joints_of(ids[0]).next() else { return };
    let (kind, decimals) = (joint.def().kind, model.decimals);
    if ids.iter().any(|&id| kind_of(id) != Some(kind)) {
        remark(
            form.ui,
            "They are of several kinds. Select one kind to set its limits, spring and motor.",
            WEAK,
        );
        return strength(form);
    }
    let is_rod = kind == JointKind::DISTANCE;
    let span = f64::from(joint.def().length) * model.metre();
    if let [_] = ids {
        form.heading(&format!("A {} joint", entry::noun(form.value(""))));
    }
    if ids.len() == 1 && kind != JointKind::GEAR {
        bodies(form, joint);
        let usual =
            decimals.round_point(model.pose_of(model.ends(joint)[1]).inverse() * model.anchors(joint)[1]);
        if form.value("anchor").is_null() {
            form.pair(
                Field::new("Anchor on a", length).help("From the origin of that body."),
                "anchor_a",
                [0.0; 2],
            );
            form.pair(
                Field::new("Anchor on b", length).help("From the origin of that body."),
                "anchor_b",
                [usual.x, usual.y],
            );
        } else {
            form.pair(Field::new("Anchor", length), "anchor", [0.0; 2]);
        }
    }
    if joint.supplement().is_some() {
        supplemented::show(form, ids, joint);
        return strength(form);
    }
    if let Some(axis) = model.axis(joint) {
        let degrees = (axis.atan2().to_degrees() * 100.0).round() / 100.0;
        if let Some((_, typed)) =
            form.numbers(&Field::new("Axis", "°"), "axis", &[(degrees, form.value("axis").is_null())])
        {
            let axis = |degrees: f64| Decimals::PLAIN.pair(kurbo::Vec2::from_angle(degrees.to_radians()));
            form.set(
                "Axis",
                "axis",
                if let Typed::Number(degrees) = typed { axis(degrees) } else { Value::Null },
            );
        }
    }
    if is_rod && !entry::is_on(form.value("spring")) && form.value("limits").is_null() {
        form.number(
            Field::new("Length", length).at_least(0.0).help("Left empty, it is as placed."),
            "length",
            span,
        );
    }

    let is_angle = matches!(kind, JointKind::REVOLUTE | JointKind::WELD);
    let unit = if is_angle { "°" } else { length };
    let reach = model.ends(joint)[1].map_or(1.0, |body| f64::from(body.reach()));
    let travel = round_figure(reach * model.metre());
    let limits = match kind {
        JointKind::REVOLUTE => [-45.0, 45.0],
        JointKind::DISTANCE => [0.0, span],
        _ => [-travel, travel],
    };
    form.ui.add_space(4.0);
    if kind != JointKind::WELD && form.option("Limits", "", "limits", decimals.pair((limits[0], limits[1]))) {
        form.pair(Field::new("Low, high", unit), "limits", limits);
    }
    if form.option("Spring", "", "spring", json!({ "hz": 2, "damping": 0.5 })) {
        form.number(
            Field::new("Frequency", "Hz").at_least(0.0).help("The higher, the stiffer."),
            "spring.hz",
            0.0,
        );
        form.number(
            Field::new("Damping", "").at_least(0.0).help("At 1 it no longer overshoots."),
            "spring.damping",
            0.0,
        );
        let rest = Field::new(if is_rod { "Rest length" } else { "Rests at" }, unit);
        form.number(rest, "spring.target", if is_rod { span } else { 0.0 });
    }
    let turns = kind.motor_turns();
    let moving = model.ends(joint).into_iter().flatten().filter(|body| !is_static(body));
    let weight = GRAVITY * moving.map(|body| f64::from(body.properties().mass)).sum::<f64>();
    let strong = match kind {
        JointKind::WHEEL => 0.3 * weight * reach,
        JointKind::REVOLUTE => 2.0 * weight * reach,
        _ => 2.0 * weight,
    };
    let motor = json!({ "speed": 0, "max_force": entry::exact(round_figure(strong)) });
    let was_edited = form.outcome.edit.is_some();
    if kind != JointKind::WELD && form.option("Motor", "at speed 0, a brake", "motor", motor) {
        if !was_edited && form.outcome.edit.is_some() {
            // It has just been switched off, which leaves its keys nothing to drive.
            form.edit("").remove(drive_actions(model, ids));
        }
        form.number(Field::new("Speed", if turns { "°/s" } else { speed }), "motor.speed", 0.0);
        let force = if turns { Field::new("Torque", "N m") } else { Field::new("Force", "N") };
        form.number(force.at_least(0.0), "motor.max_force", 0.0);
        drive_keys(form, ids, None);
    }
    strength(form);
}

/// Menus of the two bodies. The joint stays where it is.
fn bodies(form: &mut Form, joint: &Joint) {
    let (model, kind) = (form.model, joint.def().kind);
    for (end, name, key, anchor) in [(0, "Body a", "a", "anchor_a"), (1, "Body b", "b", "anchor_b")] {
        let other = model.ends(joint)[1 - end].map(Body::id);
        let named = || {
            model.scene.world.bodies().filter(move |body| body.name().is_some() && Some(body.id()) != other)
        };
        let offered = || {
            (end == 0 && kind != JointKind::PULLEY)
                .then_some(WORLD)
                .into_iter()
                .chain(named().filter_map(Body::name))
                .collect()
        };
        if let Some((_, chosen)) = form.choice(name, key, form.value(key).as_str().unwrap_or(WORLD), offered)
        {
            let body = named().find(|body| body.name() == Some(chosen));
            form.set(name, key, body.and_then(Body::name).into());
            if matches!(kind, JointKind::MOTOR | JointKind::FRICTION) {
                form.set(name, "target", Value::Null);
            } else if form.value("anchor").is_null() {
                form.set(
                    name,
                    anchor,
                    model.decimals.pair(model.pose_of(body).inverse() * model.anchors(joint)[end]),
                );
            }
        }
    }
}

fn drive_of(model: &Model, id: EntryId) -> Option<Drive> {
    Drive::of(model, model.entry(id)["name"].as_str()?)
}

fn drive_actions(model: &Model, ids: &[EntryId]) -> Vec<EntryId> {
    ids.iter().filter_map(|&id| drive_of(model, id)).flat_map(|drive| Vec::from_iter(drive.ids())).collect()
}

fn strength(form: &mut Form) {
    form.flag("Its bodies collide", "", "collide", false);
    form.heading("Breaks above");
    form.number(Field::new("Force", "N").at_least(0.0).placeholder("never"), "break_force", 0.0);
    form.number(Field::new("Torque", "N m").at_least(0.0).placeholder("never"), "break_torque", 0.0);
}

/// The keys that drive motors, and how fast. A car's speed is along the ground, so it comes with its wheels' radius.
pub fn drive_keys(form: &mut Form, ids: &[EntryId], radius: Option<f64>) {
    let model = form.model;
    let first = drive_of(model, ids[0]);
    let kind = model.joints_of(ids[0]).next().map(|joint| joint.def().kind);
    let turns = kind.is_some_and(JointKind::motor_turns);
    let names = || ["None"].into_iter().chain(DriveKeys::ALL.map(|keys| keys.1)).collect();
    if let Some((index, _)) =
        form.choice("Drive keys", "", first.as_ref().map_or("None", |it| it.keys.1), names)
    {
        let usual = if turns { -model.up() * DRIVE_SPIN } else { 2.0 * model.metre() };
        let (edit, mut namer) = (form.edit("Set drive keys"), Namer::new(model));
        edit.remove(drive_actions(model, ids));
        for (keys, &id) in index
            .checked_sub(1)
            .into_iter()
            .flat_map(|index| ids.iter().map(move |id| (DriveKeys::ALL[index], id)))
        {
            // A car has motors only if it gives a speed or a torque.
            if radius.is_some() && entry::which(&model.entry(id)["car"], &["speed", "torque"]).is_none() {
                edit.set(id.at("car.speed"), json!(0));
            }
            let name = namer.of_entry(id, edit).into();
            edit.add(model, List::Actions, keys.actions(&name, first.as_ref().map_or(usual, |it| it.speed)));
        }
    }
    let Some(first) = first else { return };
    let field = Field::new("Drive speed", if turns && radius.is_none() { "°/s" } else { form.units().1 });
    let along = |radius: f64| (-model.up() * first.speed.to_radians() * radius * 10.0).round() / 10.0;
    let typed = form.numbers(
        &field.help("While the forward key is held."),
        "",
        &[(radius.map_or(first.speed, along), false)],
    );
    if let Some((_, Typed::Number(speed))) = typed {
        let speed = radius.map_or(speed, |radius| drive::spin_for(model, speed, radius));
        // At no speed, the keys could not be told from those that brake.
        for drive in ids.iter().filter_map(|&id| drive_of(model, id)).filter(|_| speed != 0.0) {
            drive.set_speed(speed, form.edit("Set drive speed"));
        }
    }
}

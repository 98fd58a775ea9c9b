//! The selected body's joints, with sliders for their motors and springs.

use egui::Ui;
use enginebay_api::{JointDef, JointKind};
use enginebay_lab::live::{Change, Inspection, JointKey, JointReading, Tuning};
use enginebay_scene::edit::{Difference, EntryId};
use enginebay_text::grouped;
use enginebay_world::{Joint, JointSerial, has_supplement};

use super::View;
use super::changes::marked;
use super::settings::tune;
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Slider, checkbox, figures_row, fixed, remark, speed_unit, subheading};
use crate::wording::counted;

/// No more of a body's joints than this are listed.
const MOST_LISTED: usize = 12;
/// Degrees a second and metres a second, at the ends of a motor's slider unless it is faster already.
const FAST_TURN: f32 = 1500.0;
const FAST_SLIDE: f32 = 10.0;
/// Metres: how far the sliders move a motor joint's target, either way.
const TARGET_SPAN: f64 = 5.0;
/// A spring that is switched on starts with this frequency and damping ratio.
const FIRST_SPRING: [f64; 2] = [3.0, 0.7];
/// A motor that is switched on can hold this many metres a second squared of the body's mass.
const FIRST_HOLD: f32 = 10.0;

pub fn show(ui: &mut Ui, view: &View, selected: &Inspection, linked: bool, commands: &mut Vec<Command>) {
    let Some(first) = selected.joints.first() else { return };
    if linked {
        subheading(
            ui,
            &format!("All {}", counted(grouped(selected.linked_joints.len()), "joint", "joints")),
            ACCENT,
        );
        let takes_motor = |it: &&JointReading| it.def.kind != JointKind::WELD && !has_supplement(it.def.kind);
        let pattern = selected.joints.iter().find(takes_motor).unwrap_or(first);
        remark(
            ui,
            &format!("These show {}. Other motors keep their share of its strength.", pattern.label),
            FAINT,
        );
        let others = selected.linked_joints.iter().copied().filter(|&it| it != pattern.serial);
        controls(ui, view, selected, [pattern.serial].into_iter().chain(others).collect(), commands);
        return effects(ui, view, selected, commands);
    }
    for joint in selected.joints.iter().take(MOST_LISTED) {
        subheading(ui, &joint.label, ACCENT);
        reading(ui, view, joint);
        ui.push_id(joint.serial, |ui| controls(ui, view, selected, vec![joint.serial], commands));
    }
    if let Some(rest @ 1..) = selected.joints.len().checked_sub(MOST_LISTED) {
        remark(ui, &format!("And {} more.", counted(grouped(rest), "joint", "joints")), FAINT);
    }
    effects(ui, view, selected, commands);
}

/// Where the joint is on each engine, and its limits.
fn reading(ui: &mut Ui, view: &View, joint: &JointReading) {
    let ((units, length), JointDef { kind, limit, .. }) = (view.units(), joint.def);
    let (name, unit) = match kind {
        JointKind::REVOLUTE | JointKind::WELD | JointKind::MOTOR | JointKind::FRICTION => ("Angle", "°"),
        JointKind::DISTANCE | JointKind::PULLEY => ("Length", length),
        JointKind::GEAR => ("Sum", "rad, m"),
        _ => ("Travel", length),
    };
    let text = |value: f32| match unit {
        "°" => fixed((value + joint.middle).to_degrees(), 1),
        _ if kind == JointKind::GEAR => fixed(value, 3),
        _ => fixed(units.length_from_si(value), if length == "m" { 3 } else { 1 }),
    };
    let cells = view.cells(|run| {
        run.selected
            .as_ref()?
            .joints
            .iter()
            .find(|its| its.serial == joint.serial)
            .map(|its| text(its.coordinate))
    });
    figures_row(ui, &format!("{name}, {unit}"), &cells);
    if limit.enabled.is_on() {
        figures_row(ui, "Limits", &[(format!("{} to {}", text(limit.low), text(limit.high)), WEAK)]);
    }
}

/// Shows the motor and the spring of the first joint as the text has them, and changes those of all.
fn controls(
    ui: &mut Ui,
    view: &View,
    selected: &Inspection,
    joints: Vec<JointSerial>,
    commands: &mut Vec<Command>,
) {
    let document = &view.status.document;
    let Some((origin, joint)) = document.joint_origin(joints[0]).zip(document.written_joint(joints[0]))
    else {
        return;
    };
    if joint.supplement().is_some() {
        return supplement_controls(ui, view, selected, (origin.entry, joint), commands);
    }
    let (def, origin, mut tunings) = (joint.def(), &origin, Vec::new());
    // A generator's spring is written whole, though only one of its values may have changed.
    let saved = document.saved_joint(joints[0]).map(|it| it.def());
    let is_same = move |key: JointKey| {
        saved.is_some_and(|saved| (key.of(saved) - key.of(def)).abs() <= 1e-5 * key.of(def).abs())
    };
    let changes = |key: JointKey| {
        move |it: &Difference| !it.is_entry() && !is_same(key) && key.is_changed_by(it, origin)
    };
    let mut switch = |ui: &mut Ui, name, remark, is_on: bool, key| {
        let is_own = |it: &Difference| !is_on && changes(key)(it);
        marked(ui, view, commands, is_own, |ui| checkbox(ui, name, remark, is_on).clicked())
    };
    let (has_motor, has_spring) = (def.motor.enabled.is_on(), def.spring.enabled.is_on());
    let remark = if has_motor && def.motor.speed == 0.0 { "at speed 0, a brake" } else { "" };
    if def.kind != JointKind::WELD && switch(ui, "Motor", remark, has_motor, JointKey::MaxForce) {
        let max_force = (!has_motor).then_some(usual_force(selected, def.kind));
        tunings.push(Tuning::Motor { joints: joints.clone(), max_force });
    }
    let mut offer = |ui: &mut Ui, commands: &mut Vec<Command>, slider: Slider, value: f32, key| {
        let value = marked(ui, view, commands, changes(key), |ui| slider.show(ui, value));
        tunings.extend(value.map(|value| Tuning::Joints { joints: joints.clone(), key, value }));
    };
    if has_motor {
        let units = view.units().0;
        let speed = if def.kind.motor_turns() {
            def.motor.speed.to_degrees()
        } else {
            units.length_from_si(def.motor.speed)
        };
        let speeds = speed_slider(ui, view, def.kind, speed.into());
        offer(ui, commands, speeds, speed, JointKey::Speed);
        offer(ui, commands, force_slider(selected, def.kind), def.motor.max_force, JointKey::MaxForce);
    }
    let is_own = |it: &Difference| !has_spring && changes(JointKey::Frequency)(it);
    let is_switched =
        marked(ui, view, commands, is_own, |ui| checkbox(ui, "Spring", "", has_spring).clicked());
    if has_spring {
        let frequency = Slider::new("Frequency", "Hz", 0.1..=60.0).limits(1e-3..=1e4).logarithmic(0.1);
        offer(ui, commands, frequency.help("Higher is stiffer."), def.spring.hz, JointKey::Frequency);
        let ratio = Slider::new("Damping ratio", "", 0.0..=2.0).limits(0.0..=1e3);
        offer(
            ui,
            commands,
            ratio.help("At 1 it just stops bouncing."),
            def.spring.damping,
            JointKey::Damping,
        );
    }
    tunings.extend(
        is_switched.then(|| Tuning::Spring { joints, spring: (!has_spring).then_some(FIRST_SPRING) }),
    );
    commands.extend(tunings.into_iter().map(|tuning| Command::Tune(Change::tune(tuning))));
}

/// Those of a gear, a pulley, a motor joint or a friction joint, which is always an entry of its own.
fn supplement_controls(
    ui: &mut Ui,
    view: &View,
    selected: &Inspection,
    (entry, joint): (EntryId, &Joint),
    commands: &mut Vec<Command>,
) {
    let (Some(rest), kind, (units, length)) = (joint.supplement(), joint.def().kind, view.units()) else {
        return;
    };
    let mut offer =
        |ui: &mut Ui, slider, value: f32, path| tune(ui, view, commands, slider, value.into(), path);
    // A slider stays about the value at which it was first shown.
    let first = |ui: &Ui, name: &str, value: f32| {
        let id = ui.scope_id().with(name);
        ui.data_mut(|data| *data.get_temp_mut_or(id, f64::from(value)))
    };
    if matches!(kind, JointKind::GEAR | JointKind::PULLEY) {
        let [low, high] = [0.2, 3.0].map(|factor| factor * first(ui, "ratio", rest.ratio));
        let slider = Slider::new("Ratio", "", low.min(high)..=low.max(high)).limits(-1e6..=1e6);
        return offer(ui, slider, rest.ratio, entry.at("ratio"));
    }
    offer(ui, force_slider(selected, JointKind::PRISMATIC), rest.max_force, entry.at("max_force"));
    offer(ui, force_slider(selected, JointKind::REVOLUTE), rest.max_torque, entry.at("max_torque"));
    if kind == JointKind::MOTOR {
        let (position, span) =
            (units.vector_from_si(rest.target.anchor), TARGET_SPAN * units.pixels_per_metre);
        for (half, name) in ["Target x", "Target y"].into_iter().enumerate() {
            let middle = first(ui, name, position[half]).round();
            let slider = Slider::new(name, length, middle - span..=middle + span).limits(-1e7..=1e7);
            offer(ui, slider, position[half], entry.at("target.position").index(half));
        }
        let slider = Slider::new("Target angle", "°", -180.0..=180.0).limits(-1e6..=1e6);
        offer(ui, slider, rest.target.angle.to_degrees(), entry.at("target.angle"));
    }
}

/// The speeds and strengths that the scene's actions give to the body's motors.
fn effects(ui: &mut Ui, view: &View, selected: &Inspection, commands: &mut Vec<Command>) {
    let all = view.status.document.motor_effects.iter();
    let all = all.filter_map(|effect| {
        Some((effect, selected.joints.iter().find(|it| effect.drives(&it.label))?.def.kind))
    });
    for (effect, kind) in all.take(MOST_LISTED) {
        subheading(ui, &format!("{}: the motor", effect.label), ACCENT);
        ui.push_id(&effect.path, |ui| {
            let speeds = speed_slider(ui, view, kind, effect.speed);
            tune(ui, view, commands, speeds, effect.speed, effect.path.clone().key("speed"));
            if let Some(force) = effect.max_force {
                tune(
                    ui,
                    view,
                    commands,
                    force_slider(selected, kind),
                    force,
                    effect.path.clone().key("max_force"),
                );
            }
        });
    }
}

fn speed_slider(ui: &Ui, view: &View, kind: JointKind, speed: f64) -> Slider<'static> {
    let units = view.units().0;
    let (unit, fast) = if kind.motor_turns() {
        ("°/s", FAST_TURN)
    } else {
        (speed_unit(units), units.length_from_si(FAST_SLIDE))
    };
    let id = ui.scope_id().with("fastest");
    let fast = ui.data_mut(|data| *data.get_temp_mut_or(id, f64::from(fast).max(2.0 * speed.abs())));
    Slider::new("Speed", unit, -fast..=fast).limits(-1e3 * fast..=1e3 * fast)
}

fn force_slider(selected: &Inspection, kind: JointKind) -> Slider<'static> {
    let ((name, unit), usual) = (
        if kind.motor_turns() { ("Most torque", "N m") } else { ("Most force", "N") },
        usual_force(selected, kind),
    );
    Slider::new(name, unit, 0.0..=1e3 * usual).limits(0.0..=1e9).logarithmic(1e-3 * usual)
}

fn usual_force(selected: &Inspection, kind: JointKind) -> f64 {
    let lever = if kind.motor_turns() { selected.body.reach() } else { 1.0 };
    (FIRST_HOLD * selected.body.properties().mass * lever).max(1e-3).into()
}

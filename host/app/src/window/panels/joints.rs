//! The selected body's joints, with sliders for their motors and springs.

use egui::Ui;
use enginebay_api::{JointDef, JointKind, Motor};
use enginebay_lab::Input;
use enginebay_lab::live::{Inspection, JointReading};
use enginebay_world::JointSerial;

use super::{View, send};
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Slider, checkbox, figures_row, fixed, plural, remark, subheading};

/// No more of a body's joints than this are listed.
const MOST_LISTED: usize = 12;
/// Degrees a second and metres a second, at the ends of a motor's slider unless it is faster already.
const FAST_TURN: f32 = 1500.0;
const FAST_SLIDE: f32 = 10.0;
/// A spring that is switched on starts with this frequency and damping ratio.
const FIRST_SPRING: (f32, f32) = (3.0, 0.7);
/// A motor that is switched on can hold this many metres a second squared of the body's mass.
const FIRST_HOLD: f32 = 10.0;

pub fn show(ui: &mut Ui, view: &View, selected: &Inspection, linked: bool, commands: &mut Vec<Command>) {
    let Some(first) = selected.joints.first() else { return };
    if linked {
        subheading(ui, &format!("All {}", plural(selected.linked_joints.len(), "joint")), ACCENT);
        let pattern = selected.joints.iter().find(|joint| joint.def.kind != JointKind::WELD).unwrap_or(first);
        remark(
            ui,
            &format!("These show {}. Other motors keep their share of its strength.", pattern.label),
            FAINT,
        );
        return controls(ui, view, selected, &pattern.def, &selected.linked_joints, commands);
    }
    for joint in selected.joints.iter().take(MOST_LISTED) {
        subheading(ui, &joint.label, ACCENT);
        reading(ui, view, joint);
        ui.push_id(joint.serial, |ui| controls(ui, view, selected, &joint.def, &[joint.serial], commands));
    }
    if let Some(rest @ 1..) = selected.joints.len().checked_sub(MOST_LISTED) {
        remark(ui, &format!("And {} more.", plural(rest, "joint")), FAINT);
    }
}

/// Where the joint is on each engine, and its limits.
fn reading(ui: &mut Ui, view: &View, joint: &JointReading) {
    let ((units, length), JointDef { kind, limit, .. }) = (view.units(), joint.def);
    let (name, unit) = match kind {
        JointKind::REVOLUTE | JointKind::WELD => ("Angle", "°"),
        JointKind::DISTANCE => ("Length", length),
        _ => ("Travel", length),
    };
    let text = |value: f32| match unit {
        "°" => fixed((value + joint.middle).to_degrees(), 1),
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

/// Shows the motor and the spring of `def`, and changes those of `joints`.
fn controls(
    ui: &mut Ui,
    view: &View,
    selected: &Inspection,
    def: &JointDef,
    joints: &[JointSerial],
    commands: &mut Vec<Command>,
) {
    if let Some(changed) = (def.kind != JointKind::WELD).then(|| motor(ui, view, selected, def)).flatten() {
        let known = || selected.linked_readings.iter().filter(|joint| joints.contains(&joint.serial));
        for joint in known() {
            let motor = in_proportion(joint.def.motor, def.motor, changed);
            send(commands, Some(Input::motor(vec![joint.serial], motor).into()));
        }
        let known: Vec<_> = known().map(|joint| joint.serial).collect();
        let rest: Vec<_> = joints.iter().copied().filter(|serial| !known.contains(serial)).collect();
        send(commands, (!rest.is_empty()).then_some(Input::motor(rest, changed).into()));
    }
    let mut change = |hz, damping| {
        send(commands, Some(Input::Spring { joints: joints.iter().copied().collect(), hz, damping }.into()))
    };
    let (spring, is_on) = (def.spring, def.spring.enabled.is_on());
    if checkbox(ui, "Spring", "", is_on).clicked() {
        change((!is_on).then_some(FIRST_SPRING.0), FIRST_SPRING.1);
    }
    if is_on {
        let frequency = Slider::new("Frequency", "Hz", 0.1..=60.0).limits(1e-3..=1e4).logarithmic(0.1);
        if let Some(hz) = frequency.help("Higher is stiffer.").show(ui, spring.hz) {
            change(Some(hz as f32), spring.damping);
        }
        let ratio = Slider::new("Damping ratio", "", 0.0..=2.0)
            .limits(0.0..=1e3)
            .help("At 1 it just stops bouncing.");
        if let Some(damping) = ratio.show(ui, spring.damping) {
            change(Some(spring.hz), damping as f32);
        }
    }
}

/// A motor that follows another from `before` to `after`, so that a hip stays stronger than an elbow.
fn in_proportion(own: Motor, before: Motor, after: Motor) -> Motor {
    let share =
        if own.max_force > 0.0 && before.max_force > 0.0 { own.max_force / before.max_force } else { 1.0 };
    Motor { max_force: share * after.max_force, ..after }
}

/// Returns the motor as the user has changed it.
fn motor(ui: &mut Ui, view: &View, selected: &Inspection, def: &JointDef) -> Option<Motor> {
    let ((units, length), motor) = (view.units(), def.motor);
    let (turns, is_on) = (matches!(def.kind, JointKind::REVOLUTE | JointKind::WHEEL), motor.enabled.is_on());
    let lever = if turns { selected.body.reach() } else { 1.0 };
    let usual = (FIRST_HOLD * selected.body.properties().mass * lever).max(1e-3);
    let remark = if is_on && motor.speed == 0.0 { "at speed 0, a brake" } else { "" };
    if checkbox(ui, "Motor", remark, is_on).clicked() {
        let max_force = if motor.max_force > 0.0 { motor.max_force } else { usual };
        return Some(Motor { enabled: (!is_on).into(), max_force, ..motor });
    }
    if !is_on {
        return None;
    }
    let (unit, shown, fast) = match turns {
        true => ("°/s".into(), motor.speed.to_degrees(), FAST_TURN),
        false => (format!("{length}/s"), units.length_from_si(motor.speed), units.length_from_si(FAST_SLIDE)),
    };
    let id = ui.scope_id().with("fastest");
    let fast = f64::from(ui.data_mut(|data| *data.get_temp_mut_or(id, fast.max(2.0 * shown.abs()))));
    let speed = Slider::new("Speed", &unit, -fast..=fast).limits(-1e3 * fast..=1e3 * fast).show(ui, shown);
    let speed = speed.map(|speed| if turns { units.angle_to_si(speed) } else { units.length_to_si(speed) });

    let (name, unit) = if turns { ("Most torque", "N m") } else { ("Most force", "N") };
    let strength = Slider::new(name, unit, 0.0..=1e3 * f64::from(usual)).limits(0.0..=1e9);
    let force = strength.logarithmic(1e-3 * f64::from(usual)).show(ui, motor.max_force);
    let changed = speed.map(|speed| Motor { speed, ..motor });
    changed.or(force.map(|force| Motor { max_force: force as f32, ..motor }))
}

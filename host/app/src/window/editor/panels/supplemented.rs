//! The properties that only gears, pulleys, motor joints and friction joints have.

use enginebay_api::JointKind;
use enginebay_scene::edit::EntryId;
use enginebay_world::Joint;
use serde_json::json;

use super::super::edit::Namer;
use super::super::entry::Decimals;
use super::form::{Field, Form};

/// `joint` is what the first of the entries makes.
pub fn show(form: &mut Form, ids: &[EntryId], joint: &Joint) {
    let (Some(rest), model, (length, _)) = (joint.supplement(), form.model, form.units()) else { return };
    let (kind, is_alone) = (joint.def().kind, ids.len() == 1);
    match kind {
        JointKind::GEAR => {
            if is_alone {
                geared_joints(form, joint);
            }
            let help = "The first joint's coordinate plus this times the second's stays the same, in radians and \
                        metres. For two wheels in mesh, it is the second's radius over the first's.";
            form.number(Field::new("Ratio", "").help(help), "ratio", 1.0);
        }
        JointKind::PULLEY => {
            for (name, key) in
                [("Wheel of a", "ground_a"), ("Wheel of b", "ground_b")].into_iter().filter(|_| is_alone)
            {
                form.pair(Field::new(name, length).help("Where its rope ends, in the world."), key, [0.0; 2]);
            }
            let help = "The rope on a's side plus this times that on b's is at most the length.";
            form.number(Field::new("Ratio", "").at_least(0.0).help(help), "ratio", 1.0);
            let rope = Field::new("Length", length).at_least(0.0).help("Left empty, it is as placed.");
            form.number(rope, "length", f64::from(rest.rope) * model.metre());
        }
        _ => {
            form.number(Field::new("Most force", "N").at_least(0.0), "max_force", 0.0);
            form.number(Field::new("Most torque", "N m").at_least(0.0), "max_torque", 0.0);
        }
    }
    if kind == JointKind::MOTOR && is_alone {
        let placed = model.decimals.round_point(model.point(rest.target.anchor));
        let position = Field::new("Target", length).help("In the frame of a. Left empty, it is as placed.");
        form.pair(position, "target.position", [placed.x, placed.y]);
        let angle = Field::new("Target angle", "°").help("Relative to a. Left empty, it is as placed.");
        form.number(angle, "target.angle", Decimals::PLAIN.round(f64::from(rest.target.angle).to_degrees()));
    }
}

/// Menus of a gear's two joints.
fn geared_joints(form: &mut Form, gear: &Joint) {
    let model = form.model;
    let Some(joints) = model.scene.world.joints_geared_by(gear) else { return };
    for (place, name) in ["First joint", "Second joint"].into_iter().enumerate() {
        let is_offered = |it: &&Joint| it.can_be_geared() && it.serial() != joints[1 - place].serial();
        let offered = || model.scene.world.joints().filter(is_offered);
        let labels = || offered().map(Joint::label).collect();
        if let Some((index, _)) = form.choice(name, "joints", &joints[place].label(), labels)
            && let Some(chosen) = offered().nth(index)
            && let Ok(chosen) = Namer::new(model).of_joint(chosen, form.edit("Set joint"))
        {
            let mut names = form.value("joints").clone();
            names[place] = json!(chosen);
            form.set(name, "joints", names);
            form.set(name, "sum", json!(null));
        }
    }
}

//! The gear that the gear tool makes between two bodies.

use anyhow::Result;
use enginebay_api::{JointKind, Rotation};
use enginebay_scene::edit::{List, tidy};
use enginebay_world::{Body, Joint};
use serde_json::{Value, json};

use super::edit::{Edit, Namer};
use super::model::Model;

/// The joint on which a body turns or slides: one that it is the `b` of, if there is any.
fn mount<'m>(model: &'m Model, body: &Body) -> Option<&'m Joint> {
    let joints = model.scene.world.joints_of(body.id()).filter(|joint| joint.can_be_geared());
    joints.min_by_key(|joint| (joint.def().b != body.id(), joint.serial()))
}

/// Adds a gear, with the ratio at which the two roll on each other, and selects it. A body that is on no hinge or slider
/// gets a hinge at its centre.
pub fn edit(model: &Model, bodies: [&Body; 2]) -> Result<Edit> {
    let (mut edit, mut namer, mut added) = (Edit::new("Add gear"), Namer::new(model), Vec::new());
    let mut names = Vec::new();
    for body in bodies {
        names.push(match mount(model, body) {
            Some(joint) => namer.of_joint(joint, &mut edit)?,
            None => {
                let (name, anchor) =
                    (namer.fresh("hinge"), model.decimals.pair(model.point(body.state().position)));
                let b = namer.of_body(body, &mut edit)?;
                added.push(json!({ "name": name, "kind": "revolute", "b": b, "anchor": anchor }));
                name
            }
        });
    }
    let ratio = ratio(model, bodies);
    added.push(json!({ "name": namer.fresh("gear"), "kind": "gear", "joints": names, "ratio": ratio }));
    edit.selection = Some(edit.add(model, List::Joints, added).last().copied().into_iter().collect());
    Ok(edit)
}

/// Each coordinate moves the point where the two meet at some rate, and the gear makes those rates cancel.
fn ratio(model: &Model, bodies: [&Body; 2]) -> Value {
    let mounts = bodies.map(|body| mount(model, body));
    let axis = |joint: &Joint| {
        let carrier = model.ends(joint)[0].map_or(0.0, |body| body.state().angle);
        let axis = Rotation::new(carrier + joint.def().frame_a.angle);
        (joint.def().kind == JointKind::PRISMATIC).then_some(enginebay_api::Vec2::new(axis.cos, axis.sin))
    };
    let [first, second] = bodies.map(|body| body.state().position);
    let [first_radius, second_radius] = bodies.map(|body| body.reach().max(1e-3));
    let rolling = match mounts.map(|joint| joint.and_then(axis)) {
        [None, None] => second_radius / first_radius,
        [Some(axis), None] => second_radius.copysign(axis.cross(first - second)),
        [None, Some(axis)] => first_radius.recip().copysign(axis.cross(second - first)),
        [Some(_), Some(_)] => 1.0,
    };
    // A joint measures its `b` relative to its `a`.
    let is_reversed = |end: usize| mounts[end].is_some_and(|joint| joint.def().b != bodies[end].id());
    tidy(if is_reversed(0) == is_reversed(1) { rolling } else { -rolling })
}

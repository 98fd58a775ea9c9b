//! Entries that have been copied, to be pasted or duplicated.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use enginebay_scene::Units;
use enginebay_scene::edit::{EntryId, List};
use kurbo::{Affine, Rect, Vec2};
use serde_json::Value;

use super::edit::{Edit, Namer};
use super::entry::{self, SPANS, point, which};
use super::model::Model;

/// Bodies, with the joints among them and those that hold them to the fixed world.
pub struct Fragment {
    bodies: Vec<Value>,
    joints: Vec<Value>,
    pub bounds: Rect,
    units: Units,
}

impl Fragment {
    /// `selection` is sorted. `None` if it has no body.
    pub fn of(model: &Model, selection: &[EntryId]) -> Option<Fragment> {
        let ids = selection.iter().copied().filter(|id| id.list == List::Bodies);
        let bounds = model.bounds(ids.clone().flat_map(|id| model.bodies_of(id)), Affine::IDENTITY)?;
        let is_taken = |body| model.entry_of(body).is_some_and(|id| selection.binary_search(&id).is_ok());
        let joints =
            model.written_joints().filter(|(_, it)| model.ends(it).into_iter().flatten().all(is_taken));
        Some(Fragment {
            bodies: ids.map(|id| model.entry(id).clone()).collect(),
            joints: joints.map(|(id, _)| model.entry(id).clone()).collect(),
            bounds,
            units: model.scene.units,
        })
    }

    /// Adds a copy under new names, `way` from where it was, and selects it.
    pub fn paste(&self, model: &Model, way: Vec2, name: &str) -> Result<Edit> {
        ensure!(self.units == model.scene.units, "What was copied is in other units than this scene.");
        let (mut bodies, mut joints) = (self.bodies.clone(), self.joints.clone());
        let (mut namer, mut renamed) = (Namer::new(model), HashMap::new());
        let shift = |entry: &mut Value, key| {
            let to = point(&entry[key]) + way;
            model.decimals.put_pair(entry, key, to);
        };
        for body in &mut bodies {
            shift(body, "position");
            if let Some(Value::String(name)) = body.get_mut("name") {
                let new = namer.fresh(name);
                renamed.insert(std::mem::replace(name, new.clone()), new);
            }
        }
        for body in &mut bodies {
            // An end that was on a body which is not copied is left as if it had been drawn in the air.
            if let Some(span) = which(body, &SPANS).and_then(|key| body[key].as_object_mut()) {
                span.retain(|key, end| !matches!(&**key, "a" | "b") || follow(end, &renamed));
            }
        }
        let mut renamed_joints = HashMap::new();
        for joint in &mut joints {
            for key in ["ground_a", "ground_b"] {
                if !joint[key].is_null() {
                    shift(joint, key);
                }
            }
            match (joint["anchor"].is_null(), joint["a"].is_null()) {
                (false, _) => shift(joint, "anchor"),
                (true, true) if joint["joints"].is_null() => shift(joint, "anchor_a"),
                (true, _) => {}
            }
            for key in ["a", "b"] {
                joint.get_mut(key).into_iter().for_each(|end| _ = follow(end, &renamed));
            }
            if let Some(Value::String(name)) = joint.get_mut("name") {
                let new = namer.fresh(name);
                renamed_joints.insert(std::mem::replace(name, new.clone()), new);
            }
        }
        // A gear comes along if both its joints do, as entries or as parts of a generator.
        joints.retain_mut(|joint| {
            let mut geared = joint.get_mut("joints").and_then(Value::as_array_mut).into_iter().flatten();
            geared.all(|name| follow(name, &renamed_joints) || follow(name, &renamed))
        });
        let mut edit = Edit::new(name);
        let added = [edit.add(model, List::Bodies, bodies), edit.add(model, List::Joints, joints)];
        edit.selection = Some(added.concat());
        Ok(edit)
    }
}

/// Makes a name of a copied entry, or of a part of one, that of the copy. Returns whether it was such a name.
fn follow(reference: &mut Value, renamed: &HashMap<String, String>) -> bool {
    let Some(&name) = entry::names(reference).first() else { return false };
    let mut ends = [name.len()].into_iter().chain(name.rmatch_indices('.').map(|(end, _)| end));
    let new = ends.find_map(|end| Some(format!("{}{}", renamed.get(&name[..end])?, &name[end..])));
    new.map(|new| *reference = new.into()).is_some()
}

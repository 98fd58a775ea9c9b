//! Moves, turns and resizes entries, with the joints that are on them.

use enginebay_api::JointKind;
use enginebay_scene::edit::{EntryId, List};
use enginebay_world::{Body, Joint};
use kurbo::{Affine, Point, Vec2};
use serde_json::Value;

use super::edit::Edit;
use super::entry::{self, Decimals, POINT_LISTS, SPANS, number, point, which};
use super::model::Model;

/// Metres: that of a car which gives none.
pub const USUAL_WHEELBASE: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub enum Transform {
    Move(Vec2),
    Turn {
        about: Point,
        degrees: f64,
    },
    /// Along the axes of `frame`, about a point that is given in it. The factors differ only for one entry that
    /// [stretches](stretches), in its own frame.
    Resize {
        frame: Affine,
        fixed: Point,
        factors: Vec2,
    },
}

impl Transform {
    pub fn affine(self) -> Affine {
        match self {
            Transform::Move(way) => Affine::translate(way),
            Transform::Turn { about, degrees } => Affine::rotate_about(degrees.to_radians(), about),
            Transform::Resize { frame, fixed, factors } => {
                let from_fixed = frame * Affine::translate(fixed.to_vec2());
                from_fixed * Affine::scale_non_uniform(factors.x, factors.y) * from_fixed.inverse()
            }
        }
    }

    fn degrees(self) -> f64 {
        if let Transform::Turn { degrees, .. } = self { degrees } else { 0.0 }
    }

    fn factors(self) -> Option<Vec2> {
        if let Transform::Resize { factors, .. } = self { Some(factors) } else { None }
    }

    /// `selection` is sorted.
    pub fn edit(self, model: &Model, selection: &[EntryId]) -> Edit {
        let mut edit = Edit::new(match self {
            Transform::Move(_) => "Move",
            Transform::Turn { .. } => "Turn",
            Transform::Resize { .. } => "Resize",
        });
        let bodies =
            selection.iter().filter(|id| id.list == List::Bodies).map(|&id| (id, self.body(model, id)));
        let joints =
            model.written_joints().filter_map(|(id, it)| Some((id, self.joint(model, id, it, selection)?)));
        for (id, changed) in bodies.chain(joints).filter(|(id, changed)| changed != model.entry(*id)) {
            edit.set(id.path(), changed);
        }
        edit
    }

    fn body(self, model: &Model, id: EntryId) -> Value {
        let mut body = model.entry(id).clone();
        let (position, angle) = (point(&body["position"]), number(&body["angle"]));
        model.decimals.put_pair(&mut body, "position", self.affine() * position);
        if self.degrees() != 0.0 {
            Decimals::PLAIN.put_number(&mut body, "angle", within_a_turn(angle + self.degrees()), 0.0);
        }
        self.factors().into_iter().for_each(|factors| resize(model, &mut body, factors));
        body
    }

    /// The ends of a rod or a pulley each go with their own body, and a pulley's wheels with both. Any other joint goes with `b`, the body that is pinned on.
    fn joint(self, model: &Model, id: EntryId, joint: &Joint, selection: &[EntryId]) -> Option<Value> {
        let is_selected = |id: EntryId| selection.binary_search(&id).is_ok();
        let ends = model.ends(joint);
        let carried = ends.map(|end| end.and_then(|body| model.entry_of(body)).is_some_and(is_selected));
        let ([a, b], own) = (carried, is_selected(id));
        let (kind, has_two_anchors) = (joint.def().kind, model.entry(id)["anchor"].is_null());
        match kind {
            JointKind::GEAR => return None,
            JointKind::MOTOR | JointKind::FRICTION if has_two_anchors => {
                return (!a && (b || own)).then(|| self.target(model, id, joint, b)).flatten();
            }
            _ => {}
        }
        let moves = match model.line_of(joint).is_some() && has_two_anchors {
            true if kind == JointKind::PULLEY => carried,
            true => [a || own && (ends[0].is_none() || !b), b || own && !a],
            false => [b || own; 2],
        };
        if moves == [false; 2] && carried == [false; 2] && !own {
            return None;
        }
        let (mut written, anchors) = (model.entry(id).clone(), model.anchors(joint));
        let moved = |is_moved, point| if is_moved { self.affine() * point } else { point };
        for key in ["ground_a", "ground_b"].into_iter().filter(|_| kind == JointKind::PULLEY) {
            let ground = moved(own || a && b, point(&written[key]));
            model.decimals.put_pair(&mut written, key, ground);
        }
        if !written["anchor"].is_null() {
            let anchor = moved(moves[1], point(&written["anchor"]));
            model.decimals.put_pair(&mut written, "anchor", anchor);
        } else {
            for (end, key) in ["anchor_a", "anchor_b"].into_iter().enumerate() {
                if moves[end] != carried[end] || moves[end] && self.factors().is_some() {
                    let pose = if carried[end] {
                        self.pose_after(model, ends[end])
                    } else {
                        model.pose_of(ends[end])
                    };
                    let local = pose.inverse() * moved(moves[end], anchors[end]);
                    model.decimals.put_pair(&mut written, key, model.decimals.round_point(local));
                }
            }
        }
        if let Some(axis) = model.axis(joint).filter(|_| moves[1] && self.degrees() != 0.0) {
            written["axis"] =
                Decimals::PLAIN.pair(Vec2::from_angle(axis.atan2() + self.degrees().to_radians()));
        }
        let is_linear = !matches!(joint.def().kind, JointKind::REVOLUTE | JointKind::WELD);
        if let Some(factors) = self.factors().filter(|it| it.x == it.y && is_linear && moves == [true; 2]) {
            for keys in ["/length", "/limits", "/spring/target"] {
                scale(model.decimals, written.pointer_mut(keys), factors);
            }
        }
        Some(written)
    }

    /// A motor joint whose target has moved. One that is as placed stays so, if its body moves too.
    fn target(self, model: &Model, id: EntryId, joint: &Joint, is_carried: bool) -> Option<Value> {
        let ((frame, target), mut written) = (model.target(joint)?, model.entry(id).clone());
        if !is_carried || !written["target"]["position"].is_null() {
            written["target"]["position"] = model.decimals.pair(frame.inverse() * self.affine() * target);
        }
        if let Some(angle) = written["target"]["angle"].as_f64() {
            written["target"]["angle"] = Decimals::PLAIN.number(angle + self.degrees());
        }
        Some(written)
    }

    fn pose_after(self, model: &Model, body: Option<&Body>) -> Affine {
        let (pose, angle) = (model.pose_of(body), body.map_or(0.0, |body| f64::from(body.motion().angle)));
        entry::placed((self.affine() * pose * Point::ZERO).to_vec2(), angle.to_degrees() + self.degrees())
    }
}

/// From above -180 to 180.
pub fn within_a_turn(degrees: f64) -> f64 {
    180.0 - (180.0 - degrees).rem_euclid(360.0)
}

/// Whether the format can say an entry's width and its height apart.
pub fn stretches(body: &Value) -> bool {
    let is_upright = |shape: &Value| number(&shape["rotation"]) == 0.0;
    let is_flexible =
        |shape: &Value| which(shape, &["box", "polygon", "chain", "segment", "walls"]).is_some();
    let shapes = entry::shapes(body);
    which(body, &entry::PATTERNS).is_none()
        && which(body, &entry::ASSEMBLIES).is_none_or(|key| key == "walls")
        && shapes.iter().all(is_upright)
        && (shapes.iter().all(is_flexible) || !body["capsule"].is_null())
}

fn resize(model: &Model, body: &mut Value, factors: Vec2) {
    let (decimals, least) = (model.decimals, Vec2::splat(factors.x.min(factors.y)));
    for shape in entry::shapes_mut(body) {
        for key in ["box", "circle", "offset", "before", "after"] {
            scale(decimals, shape.get_mut(key), factors);
        }
        scale(decimals, shape.get_mut("round"), least);
        if let Some(points) = which(shape, &POINT_LISTS).and_then(|key| shape[key].as_array_mut()) {
            points.iter_mut().for_each(|point| scale(decimals, Some(point), factors));
        }
        if !shape["capsule"].is_null() {
            let Point { x: between, y: radius } = point(&shape["capsule"]);
            let between = (between + 2.0 * radius) * factors.x - 2.0 * radius * factors.y;
            decimals.put_pair(shape, "capsule", (between.max(0.0), radius * factors.y));
        }
    }
    let loops = body.get_mut("fill").and_then(Value::as_array_mut).into_iter().flatten();
    loops.filter_map(Value::as_array_mut).flatten().for_each(|point| scale(decimals, Some(point), factors));
    if let Some(car) = body.get_mut("car").filter(|it| it.is_object() && it["wheelbase"].is_null()) {
        car["wheelbase"] = decimals.number(USUAL_WHEELBASE * model.metre());
    }
    if let Some(ragdoll) = body.get_mut("ragdoll").filter(|it| it.is_object()) {
        let scale = ragdoll["scale"].as_f64().unwrap_or(1.0);
        Decimals::PLAIN.put_number(ragdoll, "scale", scale * factors.x, 1.0);
    }
    scale(decimals, body.get_mut("center"), factors);
    let generators = entry::PATTERNS.iter().chain(&entry::ASSEMBLIES);
    for generator in generators {
        let Some(written) = body.get_mut(generator) else { continue };
        let lengths = ["spacing", "stagger", "jitter", "size", "gap", "wheelbase", "wheel_radius", "drop"];
        let of_span = ["from", "to", "sag", "thickness"].iter().filter(|_| SPANS.contains(generator));
        lengths.iter().chain(of_span).for_each(|key| scale(decimals, written.get_mut(key), factors));
        if *generator == "walls" && factors.x == factors.y {
            scale(decimals, written.get_mut("thickness"), factors);
        }
    }
}

/// Multiplies a length or a pair, if it is written.
fn scale(decimals: Decimals, value: Option<&mut Value>, factors: Vec2) {
    match value {
        Some(Value::Array(pair)) => {
            let halves = pair.iter_mut().zip([factors.x, factors.y]);
            halves.for_each(|(half, factor)| scale(decimals, Some(half), Vec2::splat(factor)));
        }
        Some(length @ Value::Number(_)) if factors.x != 1.0 => {
            *length = decimals.number(number(length) * factors.x)
        }
        _ => {}
    }
}

//! The handles of a selection, and what dragging each does.

use anyhow::{Result, ensure};
use enginebay_scene::edit::{EntryId, List};
use kurbo::{Affine, Point, Rect, Vec2};
use serde_json::Value;

use super::curve;
use super::edit::Edit;
use super::entry::{self, Decimals, POINT_LISTS, SPANS, items, number, point, which};
use super::model::Model;
use super::snap::{Landing, Snap};
use super::transform::{Transform, stretches, within_a_turn};

/// Points of the screen: from the bodies to their frame, from that to the handle that turns it, and from an anchor to
/// the handle of its axis.
const MARGIN: f64 = 7.0;
const WIDE_MARGIN: f64 = 14.0;
const STALK: f64 = 22.0;
const AXIS_ARM: f64 = 44.0;
/// Points of the screen: a shorter edge has no handle in its middle.
const LEAST_EDGE: f64 = 26.0;
/// An outline of so many points is taken for a curve, ...
const CURVE_POINTS: usize = 12;
/// ... on which a point drags those within this many points of the screen.
const SMOOTH_REACH: f64 = 90.0;

/// A point of a polygon, a chain or a segment: the shape's place in its body, and the point's in the shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    shape: usize,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// A corner or a side of the frame: -1, 0 or 1 along each of its axes.
    Side(Vec2),
    Turn,
    Vertex(Vertex),
    /// The middle of an edge, which becomes that vertex when it is dragged.
    NewVertex(Vertex),
    /// The `from` or the `to` of a rope or a bridge.
    End(&'static str),
    /// The end of a rod on `a` (0) or on `b` (1).
    Anchor(usize),
    Axis,
    /// Where the rope from a pulley's `a` (0) or `b` (1) ends.
    Ground(usize),
    /// That of a motor joint.
    Target,
}

/// The rectangle around the selected bodies. That of a single entry turns with it.
#[derive(Clone, Copy)]
pub struct SelectionFrame {
    pub pose: Affine,
    pub rect: Rect,
    degrees: f64,
    stretches: bool,
}

/// What a drag has come to so far.
pub struct Dragged {
    pub edit: Edit,
    /// To show beside the pointer.
    pub reading: String,
    pub transform: Option<Transform>,
    pub landing: Option<Landing>,
}

pub struct Handles {
    pub frame: Option<SelectionFrame>,
    /// Around the frame, as it is drawn.
    pub outline: Vec<Point>,
    /// Each with its place. Of two in one place, the first is taken.
    pub all: Vec<(Handle, Point)>,
}

impl Handles {
    pub fn of(model: &Model, selection: &[EntryId], dot: f64) -> Handles {
        let bodies: Vec<_> = selection.iter().copied().filter(|id| id.list == List::Bodies).collect();
        let mut all = match *selection {
            [id] if id.list == List::Bodies => of_body(model, id, dot),
            [id] if id.list == List::Joints => of_joint(model, id, dot),
            _ => Vec::new(),
        };
        let only = if let [id] = bodies[..] { Some(model.entry(id)) } else { None };
        // The copies of a pattern each turn in their place, so its rows stay level.
        let placed = only.filter(|body| which(body, &entry::PATTERNS).is_none());
        let pose = placed.map_or(Affine::IDENTITY, entry::pose);
        let frame = model.bounds(bodies.iter().flat_map(|&id| model.bodies_of(id)), pose).map(|rect| {
            let degrees = only.map_or(0.0, |body| number(&body["angle"]));
            SelectionFrame { pose, rect, degrees, stretches: only.is_some_and(stretches) }
        });
        let Some(SelectionFrame { rect, stretches, .. }) = frame else {
            return Handles { frame, outline: Vec::new(), all };
        };
        let margin = dot * if all.is_empty() { MARGIN } else { WIDE_MARGIN };
        let drawn = rect.inflate(margin, margin);
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from);
        let sides = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(Vec2::from);
        let sides = corners.iter().chain(sides.iter().filter(|_| stretches));
        all.extend(sides.map(|&side| (Handle::Side(side), pose * on(drawn, side))));
        let up = Vec2::new(0.0, model.up());
        all.push((Handle::Turn, pose * (on(drawn, up) + up * STALK * dot)));
        Handles { frame, outline: corners.map(|corner| pose * on(drawn, corner)).into(), all }
    }

    /// The frame's handles leave all of a small body free to be moved.
    pub fn at(&self, model: &Model, selection: &[EntryId], at: Point, reach: f64) -> Option<(Handle, Point)> {
        let is_on_body =
            || selection.iter().flat_map(|&id| model.bodies_of(id)).any(|it| model.distance(it, at) <= 0.0);
        let near = self.all.iter().filter(|(_, place)| place.distance(at) <= reach);
        let near = near.filter(|(handle, _)| !matches!(handle, Handle::Side(_)) || !is_on_body());
        near.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at))).copied()
    }
}

/// The middle of a side, or a corner.
fn on(rect: Rect, side: Vec2) -> Point {
    rect.center() + Vec2::new(side.x * rect.width(), side.y * rect.height()) / 2.0
}

fn of_body(model: &Model, id: EntryId, dot: f64) -> Vec<(Handle, Point)> {
    let (body, mut all) = (model.entry(id), Vec::new());
    if which(body, &entry::PATTERNS).is_some() {
        return all;
    }
    if let Some(key) = which(body, &SPANS) {
        return ["from", "to"]
            .map(|end| (Handle::End(end), entry::pose(body) * point(&body[key][end])))
            .into();
    }
    for (shape, written) in entry::shapes(body).iter().enumerate() {
        let Some(key) = which(written, &POINT_LISTS) else { continue };
        let pose = entry::pose(body) * entry::shape_pose(written);
        let points: Vec<_> = items(&written[key]).iter().map(|pair| pose * point(pair)).collect();
        let is_closed = key == "polygon" || written["closed"] == true;
        for (index, &at) in points.iter().enumerate() {
            all.push((Handle::Vertex(Vertex { shape, index }), at));
            let next = points.get(index + 1).or(points.first().filter(|_| is_closed));
            let next = next.filter(|next| key != "segment" && next.distance(at) >= LEAST_EDGE * dot);
            all.extend(
                next.map(|&next| (Handle::NewVertex(Vertex { shape, index: index + 1 }), at.midpoint(next))),
            );
        }
    }
    all
}

fn of_joint(model: &Model, id: EntryId, dot: f64) -> Vec<(Handle, Point)> {
    let Some(joint) = model.joints_of(id).next() else { return Vec::new() };
    let [a, b] = model.anchors(joint);
    let mut all = Vec::from_iter(model.axis(joint).map(|axis| (Handle::Axis, b + axis * AXIS_ARM * dot)));
    if model.line_of(joint).is_some() && model.entry(id)["anchor"].is_null() {
        all.extend([(Handle::Anchor(0), a), (Handle::Anchor(1), b)]);
    }
    all.extend(
        model.grounds(joint).into_iter().flatten().enumerate().map(|(end, at)| (Handle::Ground(end), at)),
    );
    all.extend(model.target(joint).map(|(_, at)| (Handle::Target, at)));
    all
}

/// One drag of a handle.
pub struct HandleDrag {
    pub handle: Handle,
    /// Where the handle was, and where the pointer took it.
    pub place: Point,
    pub from: Point,
    pub frame: Option<SelectionFrame>,
    /// Whether a point of a curve takes its neighbours along.
    pub is_smooth: bool,
}

impl HandleDrag {
    /// With `keeps_shape`, a resize keeps the proportions.
    pub fn to(
        &self,
        model: &Model,
        selection: &[EntryId],
        snap: Snap,
        to: Point,
        keeps_shape: bool,
    ) -> Option<Dragged> {
        let (id, way, decimals) = (*selection.first()?, to - self.from, model.decimals);
        let transformed = |transform: Transform, reading, landing| {
            Some(Dragged {
                edit: transform.edit(model, selection),
                reading,
                transform: Some(transform),
                landing,
            })
        };
        let (mut written, mut landing) =
            (model.entry(id).clone(), snap.point_or_edge(model, self.place + way, selection));
        let name = match self.handle {
            Handle::Side(side) => {
                let frame = self.frame?;
                let (transform, size, landing) = frame.resize(model, selection, snap, side, way, keeps_shape);
                return transformed(
                    transform,
                    format!("{} × {}", decimals.round(size.x), decimals.round(size.y)),
                    landing,
                );
            }
            Handle::Turn => {
                let SelectionFrame { pose, rect, degrees: before, .. } = self.frame?;
                let about = pose * rect.center();
                let after = snap.angle(within_a_turn(
                    before + ((to - about).atan2() - (self.from - about).atan2()).to_degrees(),
                ));
                return transformed(
                    Transform::Turn { about, degrees: after - before },
                    format!("{}°", Decimals::PLAIN.round(after)),
                    None,
                );
            }
            Handle::Vertex(vertex) | Handle::NewVertex(vertex) => {
                let pose = entry::pose(&written);
                let shape = entry::shapes_mut(&mut written).get_mut(vertex.shape)?;
                let local = (pose * entry::shape_pose(shape)).inverse() * landing.at;
                let key = which(shape, &POINT_LISTS)?;
                let pairs = shape[key].as_array_mut()?;
                if self.handle == Handle::NewVertex(vertex) {
                    pairs.insert(vertex.index, decimals.pair(local));
                } else {
                    let points: Vec<_> = pairs.iter().map(point).collect();
                    let reach = if self.is_smooth && points.len() >= CURVE_POINTS {
                        SMOOTH_REACH * snap.dot
                    } else {
                        0.0
                    };
                    let way = local - *points.get(vertex.index)?;
                    for (index, share) in curve::falloff(&points, vertex.index, reach) {
                        pairs[index] = decimals.pair(points[index] + way * share);
                    }
                }
                "Move point"
            }
            Handle::End(end) => {
                let (key, local) = (which(&written, &SPANS)?, entry::pose(&written).inverse() * landing.at);
                decimals.put_pair(&mut written[key], end, local);
                "Move end"
            }
            Handle::Anchor(end) => {
                landing = snap.point(model, self.place + way, selection);
                let local =
                    model.pose_of(model.ends(model.joints_of(id).next()?)[end]).inverse() * landing.at;
                decimals.put_pair(&mut written, ["anchor_a", "anchor_b"][end], local);
                "Move anchor"
            }
            Handle::Ground(end) => {
                decimals.put_pair(&mut written, ["ground_a", "ground_b"][end], landing.at);
                "Move wheel"
            }
            Handle::Target => {
                let (frame, _) = model.target(model.joints_of(id).next()?)?;
                written["target"]["position"] = decimals.pair(frame.inverse() * landing.at);
                "Move target"
            }
            Handle::Axis => {
                let degrees =
                    snap.angle((to - model.anchors(model.joints_of(id).next()?)[1]).atan2().to_degrees());
                let mut edit = Edit::new("Turn axis");
                edit.set(id.at("axis"), Decimals::PLAIN.pair(Vec2::from_angle(degrees.to_radians())));
                return Some(Dragged {
                    edit,
                    reading: format!("{}°", Decimals::PLAIN.round(degrees)),
                    transform: None,
                    landing: None,
                });
            }
        };
        let mut edit = Edit::new(name);
        edit.set(id.path(), written);
        Some(Dragged { edit, reading: coordinates(landing.at), transform: None, landing: Some(landing) })
    }
}

impl SelectionFrame {
    /// The side opposite the handle stays. Gives the new size too.
    fn resize(
        self,
        model: &Model,
        selection: &[EntryId],
        snap: Snap,
        side: Vec2,
        way: Vec2,
        keeps_shape: bool,
    ) -> (Transform, Vec2, Option<Landing>) {
        let (fixed, size) = (on(self.rect, -side), self.rect.size().to_vec2());
        let target = self.pose * on(self.rect, side) + way;
        let landing = snap.point_or_edge(model, target, selection);
        // The grid is no use to a slanted frame's corner, so its lengths are rounded instead.
        let is_placed = landing.is_on_body || self.degrees % 90.0 == 0.0;
        let span = self.pose.inverse() * if is_placed { landing.at } else { target } - fixed;
        let factor = |span: f64, side: f64, size: f64| {
            let length = if is_placed { span * side } else { snap.length(span * side) };
            (side != 0.0 && size > 0.0)
                .then(|| if length > 0.5 * snap.dot { length } else { snap.quantum().min(size) } / size)
        };
        let (x, y) = (factor(span.x, side.x, size.x), factor(span.y, side.y, size.y));
        let factors = match self.stretches && !keeps_shape {
            true => Vec2::new(x.unwrap_or(1.0), y.unwrap_or(1.0)),
            false => Vec2::splat(if size.x >= size.y { x.or(y) } else { y.or(x) }.unwrap_or(1.0)),
        };
        let size = Vec2::new(size.x * factors.x, size.y * factors.y);
        (Transform::Resize { frame: self.pose, fixed, factors }, size, is_placed.then_some(landing))
    }
}

pub fn has_curve(body: &Value) -> bool {
    let is_curve = |shape: &Value| {
        which(shape, &POINT_LISTS).is_some_and(|key| items(&shape[key]).len() >= CURVE_POINTS)
    };
    entry::shapes(body).iter().any(is_curve)
}

pub fn coordinates(point: Point) -> String {
    format!("{}, {}", point.x, point.y)
}

pub fn remove_vertex(model: &Model, id: EntryId, vertex: Vertex) -> Result<Edit> {
    let mut body = model.entry(id).clone();
    if let Some(shape) = entry::shapes_mut(&mut body).get_mut(vertex.shape)
        && let Some(key) = which(shape, &POINT_LISTS)
        && let Some(points) = shape[key].as_array_mut().filter(|points| vertex.index < points.len())
    {
        let least = if key == "polygon" { 3 } else { 2 };
        ensure!(points.len() > least, "A {key} needs at least {least} points.");
        points.remove(vertex.index);
    }
    let mut edit = Edit::new("Delete point");
    edit.set(id.path(), body);
    Ok(edit)
}

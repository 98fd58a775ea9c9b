//! What the left button does with each tool. It knows the scene's coordinates, and nothing of the screen.

use std::rc::Rc;

use anyhow::Result;
use enginebay_scene::edit::{EntryId, List};
use enginebay_world::{Frame, Serial};
use kurbo::{Point, Rect, Vec2};

use super::draw::{self, Sketch};
use super::edit::Edit;
use super::handles::{Dragged, Handle, HandleDrag, Handles, coordinates};
use super::join::Placement;
use super::model::Model;
use super::snap::{self, Landing, Snap};
use super::tool::{Figure, Link, Tool, Trace};
use super::transform::Transform;
use super::{Editor, curve};
use crate::window::viewport::preview_of;

/// Points of the screen. A press is a click until it has moved this far.
const CLICK_SLACK: f64 = 4.0;
/// Points of the screen by which a freehand line may be straightened.
const FREEHAND_SLACK: f64 = 1.5;

#[derive(Clone, Copy, PartialEq)]
pub struct Pointer {
    pub at: Point,
    pub shift: bool,
    pub snap: Snap,
}

/// A held button.
pub struct Press {
    from: Point,
    has_moved: bool,
    grip: Grip,
}

enum Grip {
    /// Draws a rubber band.
    Nothing,
    /// `point` is the one of the selection that snaps. If this is only a click, it selects `on_click`.
    Selection {
        point: Point,
        on_click: Option<Vec<EntryId>>,
    },
    Handle(HandleDrag),
    Figure(Figure),
    /// With where the pointer has been.
    Trace(Trace, Vec<Point>),
    Link(Link),
}

/// What the viewport shows of a gesture, or of the tool under the pointer.
#[derive(Default)]
pub struct Feedback {
    /// The scene as it would be.
    pub preview: Option<Rc<Model>>,
    /// What would be added.
    pub sketch: Option<Frame>,
    /// The bodies that a joint would hold, in order.
    pub held: Vec<Serial>,
    pub line: Vec<Point>,
    pub band: Option<Rect>,
    pub transform: Option<Transform>,
    pub landing: Option<Landing>,
    pub reading: String,
    /// Whether `reading` says why this cannot be done.
    pub is_refused: bool,
}

impl Editor {
    pub(super) fn press(&mut self, model: &Model, pointer: Pointer) {
        let grip = match self.tool {
            Tool::Select => self.take_hold(model, pointer),
            Tool::Draw(figure) => Grip::Figure(figure),
            Tool::Trace(trace) => Grip::Trace(trace, vec![pointer.at]),
            Tool::Join(link) => Grip::Link(link),
        };
        self.press = Some(Press { from: pointer.at, has_moved: false, grip });
    }

    fn take_hold(&mut self, model: &Model, pointer @ Pointer { at, snap, .. }: Pointer) -> Grip {
        let handles = Handles::of(model, &self.selection, snap.dot);
        let handle = handles.at(model, &self.selection, at, snap.reach());
        self.vertex = if let Some((Handle::Vertex(vertex), _)) = handle { Some(vertex) } else { None };
        if let Some((handle, place)) = handle {
            return Grip::Handle(HandleDrag {
                handle,
                place,
                from: at,
                frame: handles.frame,
                is_smooth: self.style.is_smooth,
            });
        }
        self.pick(model, pointer)
    }

    /// Takes the entry under the pointer, whatever handles lie there.
    fn pick(&mut self, model: &Model, Pointer { at, shift, snap }: Pointer) -> Grip {
        let found = model.entries_at(at, snap.reach());
        let chosen = found.iter().position(|id| self.is_selected(*id));
        let Some(&top) = found.first() else { return Grip::Nothing };
        let on_click = match (chosen, shift) {
            (_, true) if self.is_selected(top) => {
                Some(self.selection.iter().copied().filter(|&id| id != top).collect())
            }
            (_, true) => {
                self.select([&self.selection[..], &[top]].concat());
                None
            }
            // Each further click goes to what lies under the last.
            (Some(place), false) if self.selection.len() == 1 => Some(vec![found[(place + 1) % found.len()]]),
            (Some(_), false) => Some(vec![top]),
            (None, false) => {
                self.select(vec![top]);
                None
            }
        };
        let taken = found.iter().copied().find(|&id| self.is_selected(id)).unwrap_or(top);
        let points: Vec<_> = match taken.list {
            List::Joints => model.joints_of(taken).flat_map(|joint| model.anchors(joint)).collect(),
            _ => {
                let under = model
                    .bodies_at(at, snap.reach())
                    .into_iter()
                    .filter(|body| model.entry_of(body) == Some(taken));
                under.flat_map(|body| snap::key_points(model, body)).collect()
            }
        };
        let point = snap::nearest(at, points.into_iter()).map_or(at, |it| model.decimals.round_point(it));
        Grip::Selection { point, on_click }
    }

    /// Follows the pointer, whether or not its button is down.
    pub(super) fn point_at(&mut self, model: &Model, pointer: Pointer) {
        if let Some(Press { from, has_moved, grip }) = &mut self.press {
            *has_moved |= from.distance(pointer.at) > CLICK_SLACK * pointer.snap.dot;
            if let Grip::Trace(_, stroke) = grip {
                stroke.extend((stroke.last() != Some(&pointer.at)).then_some(pointer.at));
            }
        }
        self.feedback = Feedback::default();
        if let Err(error) = self.update_feedback(model, pointer) {
            (self.feedback.reading, self.feedback.is_refused) = (error.to_string(), true);
        }
    }

    fn update_feedback(&mut self, model: &Model, pointer: Pointer) -> Result<()> {
        let (press, snap) = (self.press.as_ref(), pointer.snap);
        let (from, to) = press.map_or((pointer.at, None), |it| (it.from, it.has_moved.then_some(pointer.at)));
        let sketch = match self.tool {
            Tool::Select => {
                if let (Some(Press { grip: Grip::Nothing, .. }), Some(to)) = (press, to) {
                    self.feedback.band = Some(Rect::from_points(from, to));
                } else if let Some(Dragged { edit, reading, transform, landing }) =
                    press.and_then(|press| self.dragged(model, press, pointer))
                {
                    self.feedback = Feedback { reading, transform, landing, ..Feedback::default() };
                    self.feedback.preview =
                        model.is_light().then(|| model.edited(&edit).map(Rc::new)).transpose()?;
                }
                return Ok(());
            }
            Tool::Join(link) => {
                self.feedback.landing = Some(snap.point(model, pointer.at, &[]));
                self.feedback.line =
                    [Some(from), to].into_iter().flatten().map(|at| snap.point(model, at, &[]).at).collect();
                let joint = match Placement::of(model, snap, link, from, to) {
                    Err(_) if to.is_none() => return Ok(()),
                    joint => joint?,
                };
                if let (Link::Slider, Some(axis), Some(to)) = (link, joint.axis, to) {
                    self.feedback.line[1] = joint.anchors[1] + axis * from.distance(to);
                }
                self.feedback.held = joint.a.into_iter().chain([joint.b]).map(|body| body.serial()).collect();
                self.feedback.held.sort();
                self.feedback.reading =
                    format!("{} to {}", joint.b.label(), joint.a.map_or("the world".into(), |a| a.label()));
                return Ok(());
            }
            Tool::Draw(figure) => {
                let landing = snap.point_or_edge(model, pointer.at, &[]);
                let (sketch, place) =
                    (self.figure(model, figure, from, to, pointer), coordinates(landing.at));
                self.feedback.landing = Some(landing);
                Sketch {
                    size: if to.is_some() { format!("{place}  ·  {}", sketch.size) } else { place },
                    ..sketch
                }
            }
            Tool::Trace(trace) => {
                let landing = snap.point_or_edge(model, pointer.at, &[]);
                let points = [self.trace.clone(), self.stroke(model, press, pointer)].concat();
                (self.feedback.landing, self.feedback.reading) = (Some(landing), coordinates(landing.at));
                self.feedback.line.clone_from(&points);
                let Ok(sketch) = draw::traced(model, snap, self.style, trace, &points) else { return Ok(()) };
                Sketch { size: coordinates(landing.at), ..sketch }
            }
        };
        self.feedback.sketch = Some(preview_of(&sketch.entry, model.scene.units)?);
        self.feedback.reading = sketch.size;
        Ok(())
    }

    /// Returns the edit that the gesture has made, if any.
    pub(super) fn release(&mut self, model: &Model, pointer: Pointer) -> Result<Option<Edit>> {
        self.feedback = Feedback::default();
        let Some(mut press) = self.press.take() else { return Ok(None) };
        // A frame's handles are for dragging. A click is meant for what lies under them.
        if let (Grip::Handle(HandleDrag { handle: Handle::Side(_) | Handle::Turn, .. }), false) =
            (&press.grip, press.has_moved)
        {
            press.grip = self.pick(model, pointer);
        }
        let (from, to, snap) = (press.from, press.has_moved.then_some(pointer.at), pointer.snap);
        match &press.grip {
            Grip::Nothing => {
                let kept = self.selection.iter().copied().filter(|_| pointer.shift);
                self.select(
                    kept.chain(to.iter().flat_map(|&to| model.entries_in(Rect::from_points(from, to))))
                        .collect(),
                );
                let is_included = to.is_none() && !model.bodies_at(from, snap.reach()).is_empty();
                anyhow::ensure!(!is_included, "That body belongs to an included file, and is edited there.");
                Ok(None)
            }
            Grip::Selection { on_click, .. } if to.is_none() => {
                on_click.iter().for_each(|selection| self.select(selection.clone()));
                Ok(None)
            }
            Grip::Selection { .. } | Grip::Handle(_) => {
                Ok(self.dragged(model, &press, pointer).map(|it| it.edit))
            }
            &Grip::Figure(figure) => {
                self.figure(model, figure, from, to, pointer).edit(model, snap, &self.tool.noun()).map(Some)
            }
            &Grip::Link(link) => Placement::of(model, snap, link, from, to)?.edit(model).map(Some),
            &Grip::Trace(trace, _) => {
                let is_on =
                    |point: Option<&Point>| point.is_some_and(|it| it.distance(pointer.at) <= snap.reach());
                let stroke = self.stroke(model, Some(&press), pointer);
                let is_again =
                    to.is_none() && (is_on(self.trace.last()) || self.trace.last() == stroke.last());
                let closes = trace == Trace::Polygon && self.trace.len() > 2 && is_on(self.trace.first());
                let is_freehand = self.trace.is_empty() && stroke.len() > 2;
                if to.is_some() || !(is_again || closes) {
                    self.trace.extend(stroke);
                }
                if is_again || closes || is_freehand { self.finish_trace(model, snap) } else { Ok(None) }
            }
        }
    }

    /// The points stay if they make no shape, so that the last can be taken back.
    pub(super) fn finish_trace(&mut self, model: &Model, snap: Snap) -> Result<Option<Edit>> {
        let (Tool::Trace(trace), false) = (self.tool, self.trace.is_empty()) else { return Ok(None) };
        let sketch = draw::traced(model, snap, self.style, trace, &self.trace)?;
        preview_of(&sketch.entry, model.scene.units)?;
        self.trace.clear();
        sketch.edit(model, snap, &self.tool.noun()).map(Some)
    }

    /// The points that letting go would add to a trace: one for a click, and more for a freehand line.
    fn stroke(&self, model: &Model, press: Option<&Press>, Pointer { at, snap, .. }: Pointer) -> Vec<Point> {
        let landed = |at| snap.point_or_edge(model, at, &[]).at;
        match press {
            Some(Press { grip: Grip::Trace(_, stroke), has_moved: true, .. }) => {
                let points = curve::simplified(stroke, FREEHAND_SLACK * snap.dot);
                let is_straight = points.len() <= 2;
                points
                    .into_iter()
                    .map(|at| if is_straight { landed(at) } else { snap.free().to_grid(at) })
                    .collect()
            }
            _ => vec![landed(press.map_or(at, |press| press.from))],
        }
    }

    fn figure(
        &self,
        model: &Model,
        figure: Figure,
        from: Point,
        to: Option<Point>,
        pointer: Pointer,
    ) -> Sketch {
        let landed = |at| pointer.snap.point_or_edge(model, at, &[]).at;
        let from = landed(from);
        let to = to.map(|to| match (figure, landed(to) - from) {
            (Figure::Box, way) if pointer.shift => {
                let side = way.x.abs().max(way.y.abs());
                from + Vec2::new(side.copysign(way.x), side.copysign(way.y))
            }
            (Figure::Circle | Figure::Car | Figure::Ragdoll, _) => to,
            (_, way) => from + way,
        });
        draw::figure(model, pointer.snap, self.style, figure, from, to)
    }

    fn dragged(&self, model: &Model, press: &Press, Pointer { at, shift, snap }: Pointer) -> Option<Dragged> {
        match press.grip {
            _ if !press.has_moved => None,
            Grip::Handle(ref drag) => drag.to(model, &self.selection, snap, at, shift),
            Grip::Selection { point, .. } => {
                let (target, has_body) =
                    (point + (at - press.from), self.selection.first()?.list == List::Bodies);
                let mut landing = match has_body {
                    true => snap.point_or_edge(model, target, &self.selection),
                    false => snap.point(model, target, &self.selection),
                };
                match at - press.from {
                    way if shift && way.x.abs() >= way.y.abs() => landing.at.y = point.y,
                    _ if shift => landing.at.x = point.x,
                    _ => {}
                }
                let transform = Transform::Move(landing.at - point);
                let (edit, reading) = (transform.edit(model, &self.selection), coordinates(landing.at));
                Some(Dragged { edit, reading, transform: Some(transform), landing: Some(landing) })
            }
            _ => None,
        }
    }
}

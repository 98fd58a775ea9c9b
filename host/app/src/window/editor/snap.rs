//! Where the pointer lands: on a point of the scene, on an edge, or on the grid.

use enginebay_api::ShapeKind;
use enginebay_scene::edit::EntryId;
use enginebay_world::Body;
use kurbo::{Line, ParamCurve, ParamCurveNearest, Point, Vec2};

use super::model::Model;

/// Points of the screen within which the pointer takes a thing, or snaps to it.
pub const REACH: f64 = 7.0;

/// What the user has switched on.
#[derive(Clone, Copy, PartialEq)]
pub struct Snapping {
    pub grid: bool,
    pub points: bool,
    pub angles: bool,
    /// In the scene's units. Without it, the step follows the zoom.
    pub step: Option<f64>,
    pub degrees: f64,
}

impl Default for Snapping {
    fn default() -> Snapping {
        Snapping { grid: true, points: true, angles: true, step: None, degrees: 15.0 }
    }
}

/// Snapping at one zoom.
#[derive(Clone, Copy, PartialEq)]
pub struct Snap {
    /// The scene's lengths in one point of the screen.
    pub dot: f64,
    pub step: Option<f64>,
    pub points: bool,
    pub degrees: Option<f64>,
}

/// Where a point has landed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landing {
    pub at: Point,
    /// Rather than on the grid.
    pub is_on_body: bool,
}

impl Snap {
    pub fn reach(self) -> f64 {
        REACH * self.dot
    }

    /// The least length. With no grid, it is the last digit that the pointer can tell.
    pub fn quantum(self) -> f64 {
        self.step.unwrap_or_else(|| 10f64.powi(self.dot.log10().floor() as i32))
    }

    /// Snaps to nothing.
    pub fn free(self) -> Snap {
        Snap { dot: self.dot, step: None, points: false, degrees: None }
    }

    pub fn length(self, length: f64) -> f64 {
        (length / self.quantum()).round() * self.quantum()
    }

    pub fn to_grid(self, at: Point) -> Point {
        Point::new(self.length(at.x), self.length(at.y))
    }

    pub fn angle(self, degrees: f64) -> f64 {
        let step = self.degrees.unwrap_or(0.1);
        (degrees / step).round() * step
    }

    /// To a corner, a centre or an anchor, or else to the grid. `moving` is sorted, and its entries attract nothing.
    pub fn point(self, model: &Model, at: Point, moving: &[EntryId]) -> Landing {
        let anchors = model.written_joints().filter(|(id, joint)| {
            let mut ends = model.ends(joint).into_iter().flatten();
            self.points
                && moving.binary_search(id).is_err()
                && !ends.any(|body| is_among(model, body, moving))
        });
        let points = self.targets(model, at, moving).flat_map(|body| key_points(model, body));
        let found = nearest(at, points.chain(anchors.flat_map(|(_, joint)| model.anchors(joint))));
        self.land(model, at, found.filter(|point| point.distance(at) <= self.reach()))
    }

    /// The same, with the edges of bodies before the grid, so that one thing can be put on another.
    pub fn point_or_edge(self, model: &Model, at: Point, moving: &[EntryId]) -> Landing {
        let landing = self.point(model, at, moving);
        if landing.is_on_body {
            return landing;
        }
        let onto = |edge: Line, point| edge.eval(edge.nearest(point, 0.0).t);
        let mut best = (self.reach(), None);
        for body in self.targets(model, at, moving) {
            for edge in edges(model, body) {
                let (foot, across) =
                    (onto(edge, at), (edge.p1 - edge.p0).turn_90().normalize() * 0.5 * self.dot);
                // The seams between the pieces of a concave shape have the body on both sides.
                let is_outer = || [across, -across].iter().any(|&way| model.distance(body, foot + way) > 0.0);
                if foot.distance(at) <= best.0 && foot.distance(at) < landing.at.distance(at) && is_outer() {
                    best = (foot.distance(at), Some(onto(edge, landing.at)));
                }
            }
        }
        self.land(model, at, best.1)
    }

    fn land(self, model: &Model, at: Point, on_body: Option<Point>) -> Landing {
        let at = model.decimals.round_point(on_body.unwrap_or(self.to_grid(at)));
        Landing { at, is_on_body: on_body.is_some() }
    }

    fn targets<'m>(
        self,
        model: &'m Model,
        at: Point,
        moving: &'m [EntryId],
    ) -> impl Iterator<Item = &'m Body> {
        model.bodies_near(at, self.reach()).filter(move |body| self.points && !is_among(model, body, moving))
    }
}

fn is_among(model: &Model, body: &Body, sorted: &[EntryId]) -> bool {
    model.entry_of(body).is_some_and(|id| sorted.binary_search(&id).is_ok())
}

pub fn nearest(at: Point, points: impl Iterator<Item = Point>) -> Option<Point> {
    points.min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)))
}

/// A body's origin and corners, the middles of a box's sides, and the centres and extremes of what is round.
pub fn key_points(model: &Model, body: &Body) -> Vec<Point> {
    let mut points = vec![model.point(body.motion().position)];
    for shape in body.shapes() {
        let radius = f64::from(shape.radius) * model.metre();
        for point in model.core(body, shape) {
            let extremes = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(Vec2::from);
            points.push(point);
            points.extend(extremes.iter().filter(|_| radius > 0.0).map(|&way| point + way * radius));
        }
    }
    if matches!(body.shapes(), [shape] if shape.core().len() == 4) {
        points.extend(edges(model, body).map(|edge| edge.midpoint()));
    }
    points
}

/// Those of its sharp polygons and its segments.
fn edges<'m>(model: &'m Model, body: &'m Body) -> impl Iterator<Item = Line> {
    body.shapes().iter().filter(|shape| shape.radius == 0.0).flat_map(move |shape| {
        let corners: Vec<_> = model.core(body, shape).collect();
        let count = if shape.kind == ShapeKind::POLYGON { corners.len() } else { corners.len() - 1 };
        (0..count).map(move |index| Line::new(corners[index], corners[(index + 1) % corners.len()]))
    })
}

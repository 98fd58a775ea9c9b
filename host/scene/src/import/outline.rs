//! The outlines that other programs draw: moving them, and repairing those that a scene would refuse.

use std::f64::consts::{PI, TAU};

use enginebay_api::MAX_VERTICES;
use enginebay_world::MinMax;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use i_triangle::float::convex::ConvexSplitStrategy;
use i_triangle::float::triangulatable::Triangulatable;

use super::warnings::Warnings;
use crate::polygon::{self, Flaw, Point, along, area, dot, length, minus, perimeter};

/// The sides of the polygon that stands for an ellipse. It is then within 0.9% of the radius.
const ELLIPSE_SIDES: usize = 24;
/// The most points of a polygon whose crossings are resolved, since there may be their square.
const MOST_UNTANGLED: usize = 200;
/// Metres. Engines cannot tell a thinner shape from a line, or a shorter line from a point.
const THINNEST: f64 = 1e-4;
/// The same as a share of the distance from the body's origin: a few steps of an `f32`.
const PRECISION: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// A capsule, or a circle if its two ends are one.
    Round {
        ends: [Point; 2],
        radius: f64,
    },
    Polygon(Vec<Point>),
    Chain {
        points: Vec<Point>,
        closed: bool,
    },
}

/// An affine map: where it takes the two axes, and the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub x: Point,
    pub y: Point,
    pub origin: Point,
}

impl Transform {
    pub const NONE: Transform = Transform { x: [1.0, 0.0], y: [0.0, 1.0], origin: [0.0; 2] };

    pub fn shift(origin: Point) -> Transform {
        Transform { origin, ..Transform::NONE }
    }

    pub fn scale([x, y]: Point) -> Transform {
        Transform { x: [x, 0.0], y: [0.0, y], origin: [0.0; 2] }
    }

    /// From +x toward +y. Quarter turns are exact.
    pub fn turn(degrees: f64) -> Transform {
        let (sin, cos) = crate::build::sin_cos(degrees);
        Transform { x: [cos, sin], y: [-sin, cos], origin: [0.0; 2] }
    }

    pub fn then(self, next: Transform) -> Transform {
        let linear = Transform { origin: [0.0; 2], ..next };
        Transform { x: linear.apply(self.x), y: linear.apply(self.y), origin: next.apply(self.origin) }
    }

    pub fn apply(&self, [x, y]: Point) -> Point {
        along(along(self.origin, self.x, x), self.y, y)
    }

    /// By how much it enlarges, if it keeps a circle a circle to within what a hand can draw.
    fn even_scale(&self) -> Option<f64> {
        let (x, y) = (length(self.x), length(self.y));
        let is_even = (x - y).abs() <= 0.01 * x && dot(self.x, self.y).abs() <= 0.01 * x * y;
        is_even.then_some((x + y) / 2.0)
    }
}

impl Outline {
    pub fn circle(center: Point, radius: f64) -> Outline {
        Outline::Round { ends: [center; 2], radius }
    }

    /// From the origin to this corner.
    pub fn rectangle([x, y]: Point) -> Outline {
        Outline::Polygon(vec![[0.0, 0.0], [x, 0.0], [x, y], [0.0, y]])
    }

    /// A chain, which is a loop if it ends where it starts.
    pub fn line(mut points: Vec<Point>) -> Outline {
        let closed = points.len() > 3 && points.first() == points.last();
        points.truncate(points.len() - usize::from(closed));
        Outline::Chain { points, closed }
    }

    pub fn points(&self) -> &[Point] {
        match self {
            Outline::Round { ends, .. } => ends,
            Outline::Polygon(points) | Outline::Chain { points, .. } => points,
        }
    }

    /// The greatest size of any coordinate.
    pub fn reach(&self) -> f64 {
        self.points().as_flattened().iter().fold(0.0, |most, it| it.abs().at_least(most))
    }

    /// Its least and its greatest corner, if it is a rectangle along the axes.
    pub fn as_box(&self) -> Option<[Point; 2]> {
        let (Outline::Polygon(_), &[a, b, c, d]) = (self, self.points()) else { return None };
        let others = [[a[0], c[1]], [c[0], a[1]]];
        let corners = [f64::at_most, f64::at_least].map(|pick| [pick(a[0], c[0]), pick(a[1], c[1])]);
        ([b, d] == others || [d, b] == others).then_some(corners)
    }

    /// What is round becomes a polygon if it is stretched.
    pub fn moved(&self, transform: &Transform) -> Outline {
        let moved = |points: &[Point]| points.iter().map(|&point| transform.apply(point)).collect();
        match self {
            Outline::Polygon(points) => Outline::Polygon(moved(points)),
            Outline::Chain { points, closed } => Outline::Chain { points: moved(points), closed: *closed },
            &Outline::Round { ends, radius } => match transform.even_scale() {
                Some(scale) => {
                    Outline::Round { ends: ends.map(|it| transform.apply(it)), radius: radius * scale }
                }
                None => Outline::Polygon(moved(&rim(ends, radius))),
            },
        }
    }

    /// What a scene takes in its place: usually itself. `metre` is a metre in its units, and `owner` is for warnings.
    pub fn repaired(self, metre: f64, warnings: &mut Warnings, owner: &str) -> Vec<Outline> {
        let least = (THINNEST * metre).at_least(PRECISION * self.reach());
        let is_thick = |points: &[Point]| 2.0 * area(points).abs() > least * perimeter(points);
        let is_thick_box = |[low, high]: [Point; 2]| {
            (0..2).all(|i| high[i] - low[i] > 2.0 * (THINNEST * metre).at_least(PRECISION * low[i].abs()))
        };
        let repaired = match self {
            Outline::Round { radius, .. } => Vec::from_iter((radius >= least).then_some(self)),
            Outline::Chain { points, closed } => chain(points, closed, least),
            // A box is written by its sides, so its length costs its thickness no precision.
            _ if self.as_box().is_some_and(is_thick_box) => vec![self],
            Outline::Polygon(points) => match polygon::split(&points, 0.0) {
                Ok(pieces) if pieces.cores.iter().any(|core| is_thick(core)) => {
                    vec![Outline::Polygon(points)]
                }
                Err(Flaw::Crossing(_)) if points.len() <= MOST_UNTANGLED => {
                    warnings.add("polygons that cross themselves were split where they cross, in", owner);
                    let areas = points.simplify_shape_as::<i64>(FillRule::EvenOdd);
                    let pieces = areas.iter().flat_map(|area| convex_pieces(area));
                    pieces.filter(|piece| is_thick(piece)).map(Outline::Polygon).collect()
                }
                Err(Flaw::Crossing(_)) => {
                    warnings.add("large polygons that cross themselves became chains, in", owner);
                    chain(points, true, least)
                }
                _ => {
                    let line = chain(points, false, least);
                    warnings.add_many("polygons with no area became lines, in", line.len() as u64, owner);
                    line
                }
            },
        };
        if repaired.is_empty() {
            warnings.add("left out shapes that have no size, in", owner);
        }
        repaired
    }
}

/// Cuts up an area, given as its outer outline and those of its holes.
///
/// Every use of these two crates is on the grid of `i64`, so that they are compiled once.
pub fn convex_pieces(area: &[Vec<Point>]) -> Vec<Vec<Point>> {
    let mesh = area.triangulate_as::<i64>().into_delaunay();
    mesh.to_convex_polygons_with_max_vertices(MAX_VERTICES, ConvexSplitStrategy::default())
}

/// A chain with no link shorter than `least`, or nothing.
fn chain(mut points: Vec<Point>, closed: bool, least: f64) -> Vec<Outline> {
    let is_near = |a: Point, b: Point| length(minus(a, b)) < least;
    points.dedup_by(|b, a| is_near(*a, *b));
    while closed && matches!(points[..], [first, .., last] if is_near(first, last)) {
        points.pop();
    }
    let closed = closed && polygon::path(&points, true).len() > 2;
    Vec::from_iter((points.len() > 1).then_some(Outline::Chain { points, closed }))
}

/// Points around a capsule.
fn rim([a, b]: [Point; 2], radius: f64) -> Vec<Point> {
    let [x, y] = minus(b, a);
    let half = |center: Point, from: f64| {
        (0..=ELLIPSE_SIDES / 2 - usize::from(a == b)).map(move |side| {
            let (sin, cos) =
                libm::sincos(libm::atan2(y, x) + from + TAU * side as f64 / ELLIPSE_SIDES as f64);
            along(center, [cos, sin], radius)
        })
    };
    half(b, -PI / 2.0).chain(half(a, PI / 2.0)).collect()
}

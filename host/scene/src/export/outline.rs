//! Outlines as Box2D 2 takes them: circles, sharp convex polygons, edges and chains, none of them too small.

use std::f64::consts::PI;

use enginebay_api::{MAX_VERTICES, ShapeDef, ShapeKind, Vec2};
use enginebay_world::ShapeSpec;

use super::SLOP;
use super::json::Object;
use crate::import::warnings::Warnings;
use crate::polygon::{Point, area};

/// Metres: Box2D merges the corners of a polygon that are nearer than this.
const MERGED: f32 = SLOP / 2.0;
/// The same in Box2D 2.3.1 and its ports, which compare the square of the distance with that number.
const MERGED_IN_2_3_1: f32 = 0.05;
/// How many sides of a rounded polygon fit in one piece. Each has two corners, and one more starts the next side.
const SIDES_IN_A_PIECE: usize = (MAX_VERTICES - 1) / 2;

pub enum Outline {
    Circle {
        center: Vec2,
        radius: f32,
    },
    /// Counterclockwise.
    Polygon(Vec<Vec2>),
    Line(Line),
}

/// A chain, or an edge if it has two points. A loop ends with its first point again, as R.U.B.E writes one.
pub struct Line {
    points: Vec<Vec2>,
    /// The points before the first and after the last.
    neighbours: [Option<Vec2>; 2],
    is_closed: bool,
}

impl Outline {
    pub fn area(&self) -> f64 {
        match self {
            Outline::Circle { radius, .. } => PI * f64::from(*radius) * f64::from(*radius),
            Outline::Polygon(corners) => area(&widened(corners)),
            Outline::Line(_) => 0.0,
        }
    }

    pub fn added_to(&self, fixture: Object) -> Object {
        let shape = Object::new();
        match self {
            &Outline::Circle { center, radius } => {
                fixture.child("circle", shape.vector("center", center).number("radius", radius))
            }
            Outline::Polygon(corners) => fixture.child("polygon", shape.vertices(corners)),
            Outline::Line(line) => line.added_to(fixture),
        }
    }
}

/// Of any shape but a segment. A rounded one keeps its exact outline: its straight sides make a polygon, and each
/// corner a circle.
pub fn pieces(
    shape: &ShapeDef,
    to_file: impl Fn(Vec2) -> Vec2,
    owner: &str,
    warnings: &mut Warnings,
) -> Vec<Outline> {
    let (mut core, radius) = (Vec::from_iter(shape.core().iter().copied().map(to_file)), shape.radius);
    if area(&widened(&core)) < 0.0 {
        core.reverse();
    }
    let polygons = match shape.kind {
        ShapeKind::CIRCLE => Vec::new(),
        _ if radius == 0.0 => vec![core.clone()],
        ShapeKind::CAPSULE => {
            warnings.add("capsules became a box and two circles each, in", owner);
            sides(&core, radius)
        }
        _ => {
            warnings.add("rounded polygons became sharp ones with a circle at each corner, in", owner);
            sides(&core, radius)
        }
    };
    let mut outlines = Vec::new();
    for polygon in polygons.iter().map(|corners| merged(corners, MERGED)) {
        if polygon.len() < 3 || area(&widened(&polygon)) <= 2.0 * f64::from(f32::EPSILON) {
            warnings.add("left out polygons that are too small or thin for Box2D, under 2.5 mm, in", owner);
            continue;
        }
        let what =
            "Box2D 2.3.1 cannot load polygons that are under 5 cm across, though later versions can, in";
        warnings.add_many(what, (merged(&polygon, MERGED_IN_2_3_1).len() < 3).into(), owner);
        outlines.push(Outline::Polygon(polygon));
    }
    outlines.extend(core.iter().filter(|_| radius > 0.0).map(|&center| Outline::Circle { center, radius }));
    outlines
}

/// The polygon that a core's sides make when each is moved out by the radius, in pieces that Box2D can hold.
fn sides(core: &[Vec2], radius: f32) -> Vec<Vec<Vec2>> {
    let count = core.len();
    let side = |index: usize| {
        let (from, to) = (core[index % count], core[(index + 1) % count]);
        let outward = (from - to).direction().unwrap_or(Vec2::X).perp() * radius;
        [from + outward, to + outward]
    };
    if 2 * count <= MAX_VERTICES {
        return vec![(0..count).flat_map(side).collect()];
    }
    let parts = count.div_ceil(SIDES_IN_A_PIECE);
    let first = |part: usize| part * count / parts;
    let rim =
        |part| (first(part)..first(part + 1)).flat_map(side).chain([side(first(part + 1))[0]]).collect();
    let middle = (parts > 2).then(|| (0..parts).map(|part| side(first(part))[0]).collect());
    (0..parts).map(rim).chain(middle).collect()
}

/// Without each corner that is nearer than `least` to an earlier one.
fn merged(corners: &[Vec2], least: f32) -> Vec<Vec2> {
    let mut kept: Vec<Vec2> = Vec::new();
    for &corner in corners {
        if kept.iter().all(|&other| (corner - other).length() >= least) {
            kept.push(corner);
        }
    }
    kept
}

pub fn widened(points: &[Vec2]) -> Vec<Point> {
    points.iter().map(|point| [point.x.into(), point.y.into()]).collect()
}

impl Line {
    /// Of segments that follow each other.
    pub fn of(run: &[ShapeSpec], is_closed: bool, to_file: impl Fn(Vec2) -> Vec2) -> Line {
        let ([start, _, before, ..], [_, end, _, after, ..]) =
            (run[0].def.vertices, run[run.len() - 1].def.vertices);
        Line {
            points: run.iter().map(|it| it.def.vertices[0]).chain([end]).map(&to_file).collect(),
            neighbours: [(before, start), (after, end)].map(|(it, own)| (it != own).then(|| to_file(it))),
            is_closed,
        }
    }

    /// Box2D asserts that each link of a chain is longer than its slop. The two ends stay where they are.
    pub fn thinned(mut self, owner: &str, warnings: &mut Warnings) -> Option<Line> {
        let is_near = |a: Vec2, b: Vec2| (a - b).length_squared() <= SLOP * SLOP * 1.001;
        let (count, end) = (self.points.len(), self.points.pop()?);
        self.points.dedup_by(|later, kept| is_near(*later, *kept));
        while self.points.pop_if(|last| is_near(*last, end)).is_some() {}
        self.points.push(end);
        let what = "left out links of chains that are too short for Box2D, under 5 mm, in";
        warnings.add_many(what, (count - self.points.len()) as u64, owner);
        if let (true, &[_, second, .., last_but_one, _]) = (self.is_closed, &self.points[..]) {
            self.neighbours = [Some(last_but_one), Some(second)];
        }
        (self.points.len() > 1).then_some(self)
    }

    /// From Box2D 2.4 on, a chain is solid only on its right. An open one is turned to face against `gravity`, and a
    /// loop to face inward if one of the `witnesses` is inside it, and otherwise outward.
    pub fn facing(mut self, gravity: Vec2, mut witnesses: impl Iterator<Item = Vec2>) -> Line {
        let is_backward = if self.is_closed {
            witnesses.any(|it| self.encloses(it)) == (area(&widened(&self.points)) > 0.0)
        } else {
            (self.points[self.points.len() - 1] - self.points[0]).cross(gravity) < 0.0
        };
        if is_backward && self.points.len() > 2 {
            self.points.reverse();
            self.neighbours.reverse();
        }
        self
    }

    fn encloses(&self, point: Vec2) -> bool {
        let crosses = |&[a, b]: &[Vec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).cross(point - a) > 0.0) == (b.y > a.y)
        };
        self.points.array_windows().filter(|link| crosses(link)).count() % 2 == 1
    }

    fn added_to(&self, fixture: Object) -> Object {
        let (key, shape, keys) = match self.points[..] {
            [a, b] => (
                "edge",
                Object::new().vector("vertex1", a).vector("vertex2", b),
                [["hasVertex0", "vertex0"], ["hasVertex3", "vertex3"]],
            ),
            _ => (
                "chain",
                Object::new().vertices(&self.points),
                [["hasPrevVertex", "prevVertex"], ["hasNextVertex", "nextVertex"]],
            ),
        };
        let given = keys.into_iter().zip(self.neighbours).filter_map(|(keys, point)| Some((keys, point?)));
        fixture.child(
            key,
            given.fold(shape, |shape, ([has, key], point)| shape.with(has, true).vector(key, point)),
        )
    }
}

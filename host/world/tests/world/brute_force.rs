//! The geometry of the queries done the slow and obvious way, sharing no code with them.

use enginebay_api::{Rotation, ShapeDef, Vec2};

pub type Point = [f64; 2];

/// A convex hull and a radius, in the world.
#[derive(Clone, Debug)]
pub struct Solid {
    pub points: Vec<Point>,
    pub radius: f64,
}

pub fn wide(vector: Vec2) -> Point {
    [vector.x.into(), vector.y.into()]
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

impl Solid {
    pub fn new(shape: &ShapeDef, position: Vec2, angle: f32) -> Solid {
        let (Rotation { cos, sin }, [x, y]) = (Rotation::new(angle), wide(position));
        let (cos, sin) = (f64::from(cos), f64::from(sin));
        let place = |[u, v]: Point| [x + cos * u - sin * v, y + sin * u + cos * v];
        Solid {
            points: shape.core().iter().map(|&it| place(wide(it))).collect(),
            radius: shape.radius.into(),
        }
    }

    pub fn point(point: Vec2) -> Solid {
        Solid { points: vec![wide(point)], radius: 0.0 }
    }

    pub fn moved(&self, way: Vec2, share: f64) -> Solid {
        let [x, y] = wide(way);
        Solid {
            points: self.points.iter().map(|it| [it[0] + x * share, it[1] + y * share]).collect(),
            ..*self
        }
    }

    pub fn grown(&self, margin: f64) -> Solid {
        Solid { radius: self.radius + margin, ..self.clone() }
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        self.points.iter().copied().zip(self.points.iter().copied().cycle().skip(1))
    }

    /// How far the other lies behind this one along a unit vector.
    pub fn gap_along(&self, other: &Solid, axis: Point) -> f64 {
        let along = |point: &Point| dot(minus(*point, self.points[0]), axis);
        let least = self.points.iter().map(along).fold(f64::INFINITY, f64::min);
        least - other.points.iter().map(along).fold(f64::NEG_INFINITY, f64::max) - self.radius - other.radius
    }

    /// The signed distance, as the greatest gap along any axis that could part the two: those across an edge, and
    /// those from a vertex to a vertex.
    pub fn distance(&self, other: &Solid) -> f64 {
        let across = self.edges().chain(other.edges()).map(|(a, b)| [a[1] - b[1], b[0] - a[0]]);
        let between = self.points.iter().flat_map(|&a| other.points.iter().map(move |&b| minus(a, b)));
        let axes = across.chain(between).chain([[1.0, 0.0]]).filter(|&it| dot(it, it) > 0.0);
        let axes =
            axes.flat_map(|it| [1.0, -1.0].map(|sign| it.map(|part| sign * part / dot(it, it).sqrt())));
        axes.map(|axis| self.gap_along(other, axis)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The least distance on the way, by ternary search: distance is convex along a line.
    pub fn least_distance(&self, way: Vec2, other: &Solid) -> f64 {
        let (mut low, mut high, at) = (0.0, 1.0, |share| self.moved(way, share).distance(other));
        for _ in 0..50 {
            let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
            (low, high) = if at(left) < at(right) { (low, right) } else { (left, high) };
        }
        at(low)
    }

    /// Whether a circle around it stays clear of one around the other, which spares the search.
    pub fn surely_misses(&self, way: Vec2, other: &Solid) -> bool {
        let reach = |it: &Solid| {
            let distances =
                it.points.iter().map(|&point| minus(point, it.points[0])).map(|it| it[0].hypot(it[1]));
            it.radius + distances.fold(0.0, f64::max)
        };
        let (offset, way) = (minus(other.points[0], self.points[0]), wide(way));
        let share = (dot(offset, way) / dot(way, way).max(1e-30)).clamp(0.0, 1.0);
        (offset[0] - way[0] * share).hypot(offset[1] - way[1] * share) > reach(self) + reach(other) + 0.01
    }
}

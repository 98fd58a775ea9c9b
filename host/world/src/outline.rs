//! From the outlines that people give to the convex pieces and segments that engines take.

use enginebay_api::{Geometry, ShapeDef, Vec2};

use crate::invalid::{Checked, require};
use crate::polygon::{self, Flaw, Point};
use crate::{Invalid, MAX_MAGNITUDE, Units};

/// The most points that a polygon may have.
pub const MAX_POLYGON_POINTS: usize = 10_000;
/// The most points that a chain may have.
pub const MAX_CHAIN_POINTS: usize = 100_000;

const POSITIVE: &str = "must have a size above zero";

/// Takes one outline in a user's units and the shape's frame, and gives pieces in metres and the body's frame.
pub struct Decomposer {
    /// Solid, and with the default surface.
    pub pieces: Vec<ShapeDef>,
    /// What to multiply their density by: rounded pieces overlap.
    pub area_share: f32,
    /// The outline's name, for messages.
    field: &'static str,
    units: Units,
    offset: Point,
    sin_cos: (f64, f64),
}

impl Decomposer {
    /// For an outline that is turned, and then moved by `offset`.
    pub fn new(field: &'static str, units: Units, offset: Point, sin_cos: (f64, f64)) -> Checked<Decomposer> {
        vector(offset, units, "offset")?;
        Ok(Decomposer { field, units, offset, sin_cos, pieces: Vec::with_capacity(1), area_share: 1.0 })
    }

    /// A circle if the two ends are one point.
    pub fn capsule(&mut self, a: Point, b: Point, radius: f64) -> Checked {
        let radius = length(radius, self.units, self.field)?;
        require(radius > 0.0, self.field, POSITIVE)?;
        let (a, b) = (self.place(a)?, self.place(b)?);
        self.push(match (b - a).direction() {
            Some(_) => Geometry::Capsule { a, b, radius },
            None => Geometry::Circle { center: a, radius },
        });
        Ok(())
    }

    pub fn rectangle(&mut self, half_width: f64, half_height: f64, round: f64) -> Checked {
        require(half_width > 0.0 && half_height > 0.0, self.field, POSITIVE)?;
        let (x, y) = (half_width - round, half_height - round);
        require(x >= 0.0 && y >= 0.0, "round", "must be at most half of the box's shorter side")?;
        if x == 0.0 || y == 0.0 {
            return self.capsule([-x, -y], [x, y], round);
        }
        self.convex(&[[-x, -y], [x, -y], [x, y], [-x, y]], round)?;
        self.require_area()
    }

    /// If it is concave and `one_way`, it is cut only along that direction.
    pub fn polygon(&mut self, points: &[Point], round: f64, one_way: Option<Vec2>) -> Checked {
        let field = self.field;
        require(points.len() <= MAX_POLYGON_POINTS, field, "has more points than the limit of 10,000")?;
        points.iter().try_for_each(|&point| vector(point, self.units, field).map(drop))?;
        // From the body's frame back to that of the points.
        let cuts = one_way.and_then(Vec2::direction).map(|side| {
            let (Vec2 { x, y }, (sin, cos)) = (self.units.direction(side), self.sin_cos);
            let turned = [cos * f64::from(x) + sin * f64::from(y), cos * f64::from(y) - sin * f64::from(x)];
            turned.map(|it| it / polygon::length(turned))
        });
        let pieces = polygon::split_along(points, round, cuts).map_err(|flaw| match flaw {
            Flaw::NoArea => Invalid::new(field, "needs at least three points that are not in a line"),
            Flaw::Crossing(near) => {
                let near = near.map_or(String::new(), |[x, y]| format!(" near [{}, {}]", x as f32, y as f32));
                Invalid::new(field, format!("crosses itself{near}; list its points in order around it"))
            }
            Flaw::TooRound => Invalid::new("round", "is too large to fit inside this polygon"),
        })?;
        self.area_share = pieces.area_share as f32;
        pieces.cores.iter().try_for_each(|core| self.convex(core, round))?;
        self.require_area()
    }

    /// The last two points are those before its first and after its last, on an outline that it continues.
    pub fn chain(&mut self, points: &[Point], closed: bool, [before, after]: [Option<Point>; 2]) -> Checked {
        require(points.len() <= MAX_CHAIN_POINTS, self.field, "has more points than the limit of 100,000")?;
        let placed = polygon::path(points, closed).into_iter().map(|point| self.place(point));
        let mut points = placed.collect::<Checked<Vec<_>>>()?;
        let same = |a: Vec2, b: Vec2| (b - a).direction().is_none();
        points.dedup_by(|b, a| same(*a, *b));
        if closed && matches!(points[..], [first, .., last] if same(first, last)) {
            points.pop();
        }
        let count = points.len();
        require(count >= 2, self.field, "needs at least two different points")?;
        require(count >= 3 || !closed, self.field, "needs at least three different points to be closed")?;
        let neighbour = |point: Option<Point>, end: Vec2, key| -> Checked<_> {
            let point = point.map(|point| self.place(point)).transpose()?;
            require(point.is_none_or(|it| !same(it, end)), key, "must differ from the chain's end")
                .map(|()| point)
        };
        let (before, after) =
            (neighbour(before, points[0], "before")?, neighbour(after, points[count - 1], "after")?);
        for i in 0..if closed { count } else { count - 1 } {
            let previous = (closed || i > 0).then(|| points[(i + count - 1) % count]).or(before);
            let next = (closed || i + 2 < count).then(|| points[(i + 2) % count]).or(after);
            self.push(Geometry::Segment { a: points[i], b: points[(i + 1) % count], previous, next });
        }
        Ok(())
    }

    /// Adds a piece, less any corner that `f32` flattens. A sliver may leave nothing.
    fn convex(&mut self, core: &[Point], radius: f64) -> Checked {
        let mut vertices = core.iter().map(|&point| self.place(point)).collect::<Checked<Vec<_>>>()?;
        if self.units.is_mirrored {
            vertices.reverse();
        }
        let flat_corner = |v: &[Vec2]| {
            let at = |i: usize| v[i % v.len()];
            (0..v.len()).find(|&i| (at(i) - at(i + v.len() - 1)).cross(at(i + 1) - at(i)) <= 0.0)
        };
        while let Some(corner) = flat_corner(&vertices) {
            vertices.remove(corner);
        }
        if vertices.len() >= 3 {
            let radius = length(radius, self.units, "round")?;
            self.push(Geometry::Polygon { vertices: &vertices, radius });
        }
        Ok(())
    }

    fn require_area(&self) -> Checked {
        require(!self.pieces.is_empty(), self.field, "is too small or too thin to simulate")
    }

    fn place(&self, [x, y]: Point) -> Checked<Vec2> {
        let (sin, cos) = self.sin_cos;
        let placed = [self.offset[0] + (cos * x - sin * y), self.offset[1] + (sin * x + cos * y)];
        vector(placed, self.units, self.field)
    }

    fn push(&mut self, geometry: Geometry) {
        self.pieces.push(ShapeDef::new(geometry));
    }
}

fn length(given: f64, units: Units, field: &'static str) -> Checked<f32> {
    let metres = units.length_to_si(given);
    require(metres.abs() <= MAX_MAGNITUDE, field, "must be at most ten million metres in size")?;
    Ok(metres)
}

fn vector([x, y]: Point, units: Units, field: &'static str) -> Checked<Vec2> {
    Ok(units.direction(Vec2::new(length(x, units, field)?, length(y, units, field)?)))
}

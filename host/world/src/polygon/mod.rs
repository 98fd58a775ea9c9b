//! Plane geometry on the points that people give: tidying them, rounding them, and splitting them into the
//! small convex pieces that engines take.

mod columns;
mod delaunay;

use std::f64::consts::PI;

use enginebay_api::MAX_VERTICES;

use crate::{MinMax, ShellSort};

pub type Point = [f64; 2];

/// Radians: a smaller turn is lost in the `f32` that engines use, so its three points count as collinear.
const STRAIGHT: f64 = 1e-6;
/// The share of an outline's area by which its pieces may differ from it, through rounding.
const AREA_ERROR: f64 = 1e-6;

/// Why an outline cannot be used.
#[derive(Debug, PartialEq)]
pub enum Flaw {
    NoArea,
    /// Near this point, if one is known.
    Crossing(Option<Point>),
    TooRound,
}

/// Convex pieces, each in the order of rising angle, that make up a polygon once they are grown by its radius.
pub struct Pieces {
    pub cores: Vec<Vec<Point>>,
    /// The polygon's area over that of its pieces, which overlap where they are grown.
    pub area_share: f64,
}

/// Splits a polygon of either winding, whose corners are rounded by `radius` inside the given outline. The
/// result does not depend on the winding or on which point comes first.
pub fn split(points: &[Point], radius: f64) -> Result<Pieces, Flaw> {
    split_along(points, radius, None)
}

/// The same, with every cut along a unit vector, if one is given.
pub fn split_along(points: &[Point], radius: f64, direction: Option<Point>) -> Result<Pieces, Flaw> {
    let convex_pieces = |outline: &[Point]| {
        let pieces = convex_pieces(outline)?;
        Ok(direction.filter(|_| pieces.len() > 1).map_or(pieces, |up| columns::split(outline, up)))
    };
    let mut outline = corners(points, true, |a, b| cross(a, b).abs() <= STRAIGHT * length(a) * length(b));
    if outline.len() < 3 {
        return Err(Flaw::NoArea);
    }
    if area(&outline) < 0.0 {
        outline.reverse();
    }
    let first = (0..outline.len()).min_by(|&i, &j| outline[i].partial_cmp(&outline[j]).expect("finite"));
    outline.rotate_left(first.unwrap_or(0));
    let mut cores = convex_pieces(&outline)?;
    let mut area_share = 1.0;
    if radius > 0.0 {
        let core = inset(&outline, radius).ok_or(Flaw::TooRound)?;
        cores = convex_pieces(&core).map_err(|_: Flaw| Flaw::TooRound)?;
        area_share =
            grown_area(&core, radius) / cores.iter().map(|core| grown_area(core, radius)).sum::<f64>();
    }
    Ok(Pieces { cores, area_share })
}

/// A chain's points, less those that repeat or lie on the way to the next.
pub fn path(points: &[Point], closed: bool) -> Vec<Point> {
    corners(points, closed, |a, b| dot(a, b) > 0.0 && cross(a, b).abs() <= STRAIGHT * length(a) * length(b))
}

/// The points without repeats, and without those for whose two edges `is_redundant` holds.
fn corners(points: &[Point], closed: bool, is_redundant: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let redundant = |a: Point, b: Point, c: Point| a == b || b == c || is_redundant(minus(b, a), minus(c, b));
    let mut kept: Vec<Point> = Vec::with_capacity(points.len());
    for &point in points {
        while matches!(kept[..], [.., a, b] if redundant(a, b, point)) {
            kept.pop();
        }
        if kept.last() != Some(&point) {
            kept.push(point);
        }
    }
    let mut ring = &kept[..];
    while closed && ring.len() > 2 {
        ring = match *ring {
            [first, .., before, last] if redundant(before, last, first) => &ring[..ring.len() - 1],
            [first, second, .., last] if redundant(last, first, second) => &ring[1..],
            _ => break,
        };
    }
    ring.to_vec()
}

fn convex_pieces(outline: &[Point]) -> Result<Vec<Vec<Point>>, Flaw> {
    // A star also turns left at every corner, but goes round more than once.
    let is_convex = turns(outline).all(|turn| turn > 0.0) && turns(outline).sum::<f64>() < 3.0 * PI;
    if is_convex {
        return Ok(strips(outline));
    }
    if let Some(point) = crossing(outline) {
        return Err(Flaw::Crossing(Some(point)));
    }
    if let Some(pieces) = delaunay::split(outline) {
        return Ok(pieces);
    }
    // It touches itself, or crosses itself exactly at one of its points. Then it covers more or less than its own area.
    let mut pieces = columns::split(outline, [0.0, 1.0]);
    pieces.retain(|piece| piece.len() >= 3);
    let (whole, covered) = (area(outline), pieces.iter().map(|piece| area(piece)).sum::<f64>());
    // A cut may move a corner by a little, which matters to a thin outline.
    let cut_error = perimeter(outline) * perimeter(outline) * columns::SAME_CUT;
    if (covered - whole).abs() > AREA_ERROR * whole + cut_error {
        return Err(Flaw::Crossing(None));
    }
    Ok(pieces)
}

/// The fewest pieces of a convex outline.
fn strips(mut outline: &[Point]) -> Vec<Vec<Point>> {
    let (mut pieces, half) = (Vec::new(), MAX_VERTICES / 2);
    while outline.len() > MAX_VERTICES {
        pieces.push([&outline[..half], &outline[outline.len() - half..]].concat());
        outline = &outline[half - 1..=outline.len() - half];
    }
    pieces.push(outline.to_vec());
    pieces
}

/// A point at which two edges pass through each other. Edges that only touch are allowed.
fn crossing(outline: &[Point]) -> Option<Point> {
    let mut edges: Vec<_> = edges(outline).map(|(a, b)| if a[0] <= b[0] { (a, b) } else { (b, a) }).collect();
    edges.shell_sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let sides = |(a, b): (Point, Point), (c, d): (Point, Point)| {
        let (edge, least) = (minus(b, a), dot(minus(b, a), minus(b, a)) * STRAIGHT * STRAIGHT);
        let (c, d) = (cross(edge, minus(c, a)), cross(edge, minus(d, a)));
        (c * d < 0.0 && c.abs().at_most(d.abs()) > least).then(|| c / (c - d))
    };
    edges.iter().enumerate().find_map(|(index, &edge)| {
        edges[index + 1..].iter().take_while(|other| other.0[0] <= edge.1[0]).find_map(|&other| {
            let share = sides(edge, other).and_then(|_| sides(other, edge))?;
            Some(along(edge.0, minus(edge.1, edge.0), share))
        })
    })
}

/// The outline with every edge moved inward, unless that uses up an edge.
fn inset(outline: &[Point], distance: f64) -> Option<Vec<Point>> {
    let inward = |from: Point, to: Point| {
        let edge = minus(to, from);
        [-edge[1] / length(edge), edge[0] / length(edge)]
    };
    let moved = |[before, corner, after]: [Point; 3]| {
        let (m, n) = (inward(before, corner), inward(corner, after));
        along(corner, along(m, n, 1.0), distance / (1.0 + dot(m, n)))
    };
    let core: Vec<Point> = triples(outline).map(moved).collect();
    let same_way =
        |((a, b), (c, d))| dot(minus(b, a), minus(d, c)) > STRAIGHT * dot(minus(b, a), minus(b, a));
    (edges(outline).zip(edges(&core)).all(same_way) && area(&core) > 0.0).then_some(core)
}

/// The area within `radius` of a polygon: a strip on each edge, plus a sector at each outer corner, less the
/// overlap of two strips at each inner one.
fn grown_area(core: &[Point], radius: f64) -> f64 {
    let corners: f64 =
        turns(core).map(|turn| if turn > 0.0 { turn / 2.0 } else { libm::tan(turn / 2.0) }).sum();
    area(core) + perimeter(core) * radius + corners * radius * radius
}

/// Positive in the order of rising angle.
pub fn area(outline: &[Point]) -> f64 {
    edges(outline).map(|(a, b)| cross(minus(a, outline[0]), minus(b, outline[0]))).sum::<f64>() / 2.0
}

pub fn perimeter(outline: &[Point]) -> f64 {
    edges(outline).map(|(a, b)| length(minus(b, a))).sum()
}

fn edges(outline: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    triples(outline).map(|[_, corner, after]| (corner, after))
}

/// The angle by which the outline turns at each corner.
fn turns(outline: &[Point]) -> impl Iterator<Item = f64> {
    let turn = |a: Point, b: Point| libm::atan2(cross(a, b), dot(a, b));
    triples(outline).map(move |[before, corner, after]| turn(minus(corner, before), minus(after, corner)))
}

/// Each corner between its neighbours.
fn triples(outline: &[Point]) -> impl Iterator<Item = [Point; 3]> {
    let count = outline.len();
    (0..count).map(move |i| [outline[(i + count - 1) % count], outline[i], outline[(i + 1) % count]])
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub fn along(from: Point, direction: Point, amount: f64) -> Point {
    [from[0] + direction[0] * amount, from[1] + direction[1] * amount]
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub fn length(a: Point) -> f64 {
    dot(a, a).sqrt()
}

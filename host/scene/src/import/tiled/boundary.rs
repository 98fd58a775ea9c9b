//! Tells which kind of tile lies behind each stretch of the merged terrain's outline.
//!
//! Lava and the ground beside it share one outline, with no edge between them to catch on. That outline is cut where
//! the kind changes, and each piece keeps the points next to its ends, so that engines still see one smooth line.

use std::collections::BTreeSet;

use enginebay_world::MinMax;
use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};

use crate::polygon::{Point, along, cross, dot, length, minus};

/// Pixels: a few of the steps to which corners are rounded.
const NEAR: f64 = 4.0 / 1024.0;

/// The edges of each kind's own outlines. Where two kinds overlap, the greater is in front.
pub struct Edges(RTree<GeomWithData<Line<Point>, usize>>);

/// A part of an outline that is all of one kind.
pub struct Stretch {
    pub kind: usize,
    /// If it is the whole outline, it ends where it starts.
    pub points: Vec<Point>,
    /// The points before its first and after its last.
    pub neighbours: [Option<Point>; 2],
}

pub fn sides(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

impl Edges {
    pub fn new<'r>(rings: impl Iterator<Item = (usize, &'r Vec<Point>)>) -> Edges {
        let edges = rings
            .flat_map(|(kind, ring)| sides(ring).map(move |[a, b]| GeomWithData::new(Line::new(a, b), kind)));
        Edges(RTree::bulk_load(edges.collect()))
    }

    pub fn touch(&self, point: Point) -> bool {
        self.0.locate_within_distance(point, NEAR * NEAR).next().is_some()
    }

    /// Cuts a ring where its kind changes. `usual` is the kind of a sliver that rounding has left with none.
    pub fn stretches(&self, ring: &[Point], usual: usize) -> Vec<Stretch> {
        let mut corners: Vec<(Point, usize)> = Vec::new();
        for side in sides(ring) {
            self.cut(side, corners.last().map_or(usual, |it| it.1), &mut corners);
        }
        let count = corners.len();
        let first = (0..count).find(|&at| corners[at].1 != corners[(at + count - 1) % count].1);
        corners.rotate_left(first.unwrap_or(0));
        let mut start = 0;
        let stretch = |run: &[(Point, usize)]| {
            let (point, end) = (|at: usize| corners[at % count].0, start + run.len());
            let neighbours = [start + count - 1, end + 1].map(|at| first.map(|_| point(at)));
            Stretch {
                kind: run[0].1,
                points: (std::mem::replace(&mut start, end)..=end).map(point).collect(),
                neighbours,
            }
        };
        corners.chunk_by(|a, b| a.1 == b.1).map(stretch).collect()
    }

    /// Adds the start of a side, and each point of it at which the kind changes, with the kind from there on.
    fn cut(&self, [a, b]: [Point; 2], usual: usize, corners: &mut Vec<(Point, usize)>) {
        let (way, span) = (minus(b, a), length(minus(b, a)));
        let area = AABB::from_corners(
            [0, 1].map(|i| a[i].at_most(b[i]) - NEAR),
            [0, 1].map(|i| a[i].at_least(b[i]) + NEAR),
        );
        // Where each edge that lies along the side begins to cover it, and where it ceases to.
        let mut changes = Vec::new();
        for (number, edge) in self.0.locate_in_envelope_intersecting(area).enumerate() {
            let Line { from, to } = *edge.geom();
            let [begin, end] = [from, to].map(|it| (dot(minus(it, a), way) / span).clamp(0.0, span));
            let is_on_edge = |at: f64| {
                cross(minus(along(a, way, at / span), from), minus(to, from)).abs()
                    <= NEAR * length(minus(to, from))
            };
            if end - begin > NEAR && is_on_edge(begin) && is_on_edge(end) {
                changes.extend([(begin, (edge.data, number)), (end, (edge.data, number))]);
            }
        }
        changes.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (mut covering, mut from, known) = (BTreeSet::new(), 0.0, corners.len());
        for (at, edge) in changes {
            if let Some(&(kind, _)) = covering.last().filter(|_| at - from > NEAR) {
                match corners[known..].last() {
                    None => corners.push((a, kind)),
                    Some(last) if last.1 != kind => corners.push((along(a, way, from / span), kind)),
                    Some(_) => {}
                }
                from = at;
            }
            if !covering.remove(&edge) {
                covering.insert(edge);
            }
        }
        corners.extend((corners.len() == known).then_some((a, usual)));
    }
}

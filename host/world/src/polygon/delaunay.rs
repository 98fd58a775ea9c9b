//! Splits a simple polygon into convex pieces by cuts between its own corners.
//!
//! Clipping ears gives triangles, and flipping their shared edges makes those the Delaunay triangulation, which has the
//! fewest slivers. Cuts are then taken out, the shortest first, wherever that leaves a small convex piece (Hertel and
//! Mehlhorn).

use std::collections::VecDeque;

use enginebay_api::MAX_VERTICES;

use super::{Point, STRAIGHT, cross, dot, length, minus, perimeter};
use crate::{MinMax, ShellSort};

/// A corner that is nearer to a triangle than this share of the perimeter touches it.
const TOUCH: f64 = 1e-11;
/// A flip must gain more than this sine, so that corners on one circle do not flip for ever.
const LEAST_GAIN: f64 = 1e-9;

/// One side of an edge or a cut, with its piece on the left.
#[derive(Clone, Copy, Default)]
struct HalfEdge {
    /// The corner that it starts from.
    from: usize,
    next: usize,
    previous: usize,
}

struct Mesh<'a> {
    corners: &'a [Point],
    /// Those of the outline, and then the two of each cut.
    edges: Vec<HalfEdge>,
}

/// The pieces of an outline that is in the order of rising angle and has no edges that cross. `None` if it touches itself.
pub fn split(outline: &[Point]) -> Option<Vec<Vec<Point>>> {
    let count = outline.len();
    let edge = |from| HalfEdge { from, next: (from + 1) % count, previous: (from + count - 1) % count };
    let mut mesh = Mesh { corners: outline, edges: (0..count).map(edge).collect() };
    mesh.clip_ears()?;
    mesh.flip();
    mesh.merge();
    Some(mesh.pieces())
}

impl Mesh<'_> {
    fn start(&self, edge: usize) -> Point {
        self.corners[self.edges[edge].from]
    }

    fn vector(&self, edge: usize) -> Point {
        minus(self.start(self.edges[edge].next), self.start(edge))
    }

    /// The other side of a cut.
    fn twin(&self, cut: usize) -> usize {
        ((cut - self.corners.len()) ^ 1) + self.corners.len()
    }

    /// One side of each cut.
    fn cuts(&self) -> Vec<usize> {
        (self.corners.len()..self.edges.len()).step_by(2).collect()
    }

    fn link(&mut self, first: usize, second: usize) {
        (self.edges[first].next, self.edges[second].previous) = (second, first);
    }

    /// Lays a cut across a piece, from the start of one of its edges to that of another.
    fn insert(&mut self, cut: usize, from: usize, to: usize) {
        for (side, from, to) in [(cut, self.edges[from], to), (self.twin(cut), self.edges[to], from)] {
            self.edges[side].from = from.from;
            self.link(from.previous, side);
            self.link(side, to);
        }
    }

    fn remove(&mut self, cut: usize) {
        let (one, other) = (self.edges[cut], self.edges[self.twin(cut)]);
        self.link(one.previous, other.next);
        self.link(other.previous, one.next);
    }

    /// No ear may hold another corner, even on its border. So this fails wherever a corner touches the outline.
    fn clip_ears(&mut self) -> Option<()> {
        let (corners, count) = (self.corners, self.corners.len());
        let near = TOUCH * perimeter(corners);
        let mut by_x: Vec<_> = (0..count).collect();
        by_x.shell_sort_by(|&a, &b| corners[a][0].total_cmp(&corners[b][0]));
        let is_ear = |own: [usize; 3]| {
            let [a, b, c] = own.map(|corner| corners[corner]);
            let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, minus(to, from)));
            let margins = sides.map(|(_, side)| near * length(side));
            let holds = |point| (0..3).all(|i| cross(sides[i].1, minus(point, sides[i].0)) >= -margins[i]);
            let (left, right) = (a[0].at_most(b[0]).at_most(c[0]), a[0].at_least(b[0]).at_least(c[0]));
            let others = by_x[by_x.partition_point(|&it| corners[it][0] < left - near)..].iter();
            let mut others = others.take_while(|&&it| corners[it][0] <= right + near);
            cross(sides[0].1, sides[1].1) > margins[2]
                && !others.any(|it| holds(corners[*it]) && !own.contains(it))
        };

        // By corner: its edge in what is left, and its latest place in the queue. The neighbours of an ear go to the back,
        // so each round halves the outline and few triangles are long.
        let mut leaving: Vec<_> = (0..count).collect();
        let (mut turns, mut queue) = (vec![0; count], VecDeque::from_iter((0..count).map(|it| (it, 0))));
        loop {
            let (corner, turn) = queue.pop_front()?;
            let HalfEdge { previous, next, .. } = self.edges[leaving[corner]];
            let [before, after] = [previous, next].map(|edge| self.edges[edge].from);
            if turn != turns[corner] || !is_ear([before, corner, after]) {
                continue;
            }
            if self.edges[next].next == previous {
                return Some(());
            }
            leaving[before] = self.edges.len();
            self.edges.extend([HalfEdge::default(); 2]);
            self.insert(leaving[before], previous, next);
            for neighbour in [before, after] {
                turns[neighbour] += 1;
                queue.push_back((neighbour, turns[neighbour]));
            }
        }
    }

    /// Turns each cut whose two opposite angles come to more than a half turn.
    fn flip(&mut self) {
        let mut doubtful = self.cuts();
        while let Some(cut) = doubtful.pop() {
            let (one, other) = (self.edges[cut], self.edges[self.twin(cut)]);
            let [(sin_a, cos_a), (sin_b, cos_b)] = [one, other].map(|side| {
                let (to, from) = (self.vector(side.next), self.vector(side.previous));
                let scale = length(to) * length(from);
                (cross(to, from) / scale, -dot(to, from) / scale)
            });
            if sin_a * cos_b + cos_a * sin_b < -LEAST_GAIN {
                self.remove(cut);
                self.insert(cut, one.previous, other.previous);
                let around = [one.next, one.previous, other.next, other.previous];
                doubtful.extend(around.into_iter().filter(|&edge| edge >= self.corners.len()));
            }
        }
    }

    fn merge(&mut self) {
        let mut cuts = self.cuts();
        let size = |cut| dot(self.vector(cut), self.vector(cut));
        cuts.shell_sort_by(|&a, &b| size(a).total_cmp(&size(b)).then(a.cmp(&b)));
        for cut in cuts {
            let twin = self.twin(cut);
            let stays_convex = |(one, other): (usize, usize)| {
                let (a, b) = (self.vector(self.edges[one].previous), self.vector(self.edges[other].next));
                cross(a, b) > if dot(a, b) > 0.0 { -STRAIGHT * length(a) * length(b) } else { 0.0 }
            };
            let corners = self.piece(cut).count() + self.piece(twin).count() - 2;
            if corners <= MAX_VERTICES && stays_convex((cut, twin)) && stays_convex((twin, cut)) {
                self.remove(cut);
            }
        }
    }

    /// The edges around a piece.
    fn piece(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), move |&edge| Some(self.edges[edge].next).filter(|&it| it != first))
    }

    fn pieces(&self) -> Vec<Vec<Point>> {
        let is_linked = |edge: usize| self.edges[self.edges[edge].previous].next == edge;
        let firsts =
            (0..self.edges.len()).filter(|&it| is_linked(it) && self.piece(it).all(|edge| edge >= it));
        let outline = |first| Vec::from_iter(self.piece(first).map(|edge| self.start(edge)));
        firsts.map(|first| super::path(&outline(first), true)).collect()
    }
}

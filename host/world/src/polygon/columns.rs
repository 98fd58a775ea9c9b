//! Splits a polygon into convex pieces by cuts that all run one way.
//!
//! Engines treat each piece of a one-way shape on its own. A cut that faced the solid side would be a floor inside the
//! shape, on which a body that has not quite jumped through could land. Cuts along that direction face neither way.

use enginebay_api::MAX_VERTICES;

use super::{Point, STRAIGHT, cross, dot, edges, length, minus, perimeter};
use crate::ShellSort;

/// Corners that are nearer than this share of the perimeter, across the cuts, lie on one cut.
pub const SAME_CUT: f64 = 1e-7;

/// An edge, from its lower x to its higher.
type Edge = [Point; 2];

/// A piece that reaches to the sweep line: its lower and upper sides, by rising x.
struct Column {
    sides: [Vec<Point>; 2],
}

/// The pieces of an outline that does not cross itself, each in the order of rising angle. `up` is a unit vector.
pub fn split(outline: &[Point], up: Point) -> Vec<Vec<Point>> {
    let right = [up[1], -up[0]];
    let mut points: Vec<Point> = outline.iter().map(|&point| [dot(point, right), dot(point, up)]).collect();
    let mut cuts: Vec<f64> = points.iter().map(|point| point[0]).collect();
    let near = SAME_CUT * perimeter(outline);
    cuts.shell_sort_by(f64::total_cmp);
    cuts.dedup_by(|later, first| *later - *first <= near);
    points.iter_mut().for_each(|point| point[0] = cuts[cuts.partition_point(|&cut| cut <= point[0]) - 1]);

    let slanted = edges(&points).filter(|(a, b)| a[0] != b[0]);
    let mut waiting: Vec<Edge> = slanted.map(|(a, b)| if a[0] < b[0] { [a, b] } else { [b, a] }).collect();
    waiting.shell_sort_by(|a, b| b[0][0].total_cmp(&a[0][0]));
    let (mut crossed, mut open, mut done) = (Vec::<Edge>::new(), Vec::<Column>::new(), Vec::new());
    for &[from, to] in cuts.array_windows() {
        crossed.retain(|edge| edge[1][0] > from);
        let middle = |edge: &Edge| at(edge, (from + to) / 2.0)[1];
        while let Some(edge) = waiting.pop_if(|edge| edge[0][0] <= from) {
            crossed.insert(crossed.partition_point(|other| middle(other) <= middle(&edge)), edge);
        }
        // Edges that touch may have been placed by their rounding.
        if !crossed.is_sorted_by_key(middle) {
            crossed.shell_sort_by(|a, b| middle(a).total_cmp(&middle(b)));
        }

        let mut earlier = std::mem::take(&mut open).into_iter().peekable();
        for pair in crossed.as_chunks::<2>().0 {
            let [starts, ends] = [from, to].map(|x| pair.each_ref().map(|edge| at(edge, x)));
            done.extend(std::iter::from_fn(|| earlier.next_if(|it| it.ends()[1][1] <= starts[0][1])));
            let grown = earlier.next_if(|it| it.ends() == starts && it.can_reach(ends));
            let mut column = grown.unwrap_or_else(|| Column { sides: starts.map(|start| vec![start]) });
            column.reach(ends);
            open.push(column);
        }
        done.extend(earlier);
    }
    let back = |[x, y]: Point| [x * right[0] + y * up[0], x * right[1] + y * up[1]];
    done.into_iter().chain(open).map(|column| column.outline().into_iter().map(back).collect()).collect()
}

/// The point of an edge at this x.
fn at(&[a, b]: &Edge, x: f64) -> Point {
    if x == b[0] { b } else { [x, a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0])] }
}

/// The sine of the turn that a side would take toward a further point, or zero if it would run straight on.
fn turn(side: &[Point], to: Point) -> Option<f64> {
    let &[.., before, last] = side else { return None };
    let (a, b) = (minus(last, before), minus(to, last));
    let sine = cross(a, b) / (length(a) * length(b));
    Some(if sine.abs() <= STRAIGHT { 0.0 } else { sine })
}

impl Column {
    fn ends(&self) -> [Point; 2] {
        self.sides.each_ref().map(|side| side[side.len() - 1])
    }

    /// Whether it would still be convex, and have few enough corners.
    fn can_reach(&self, ends: [Point; 2]) -> bool {
        let [lower, upper] = [0, 1].map(|side| turn(&self.sides[side], ends[side]).unwrap_or(0.0));
        let corners =
            self.sides[0].len() + self.sides[1].len() + usize::from(lower != 0.0) + usize::from(upper != 0.0);
        lower >= 0.0 && upper <= 0.0 && corners <= MAX_VERTICES
    }

    fn reach(&mut self, ends: [Point; 2]) {
        for (side, end) in self.sides.iter_mut().zip(ends) {
            if turn(side, end) == Some(0.0) {
                side.pop();
            }
            side.push(end);
        }
    }

    fn outline(self) -> Vec<Point> {
        let [mut outline, upper] = self.sides;
        outline.extend(upper.into_iter().rev());
        outline.dedup();
        let first = outline[0];
        outline.pop_if(|last| *last == first);
        outline
    }
}

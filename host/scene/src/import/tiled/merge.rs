//! Merges the shapes of tiles into outlines: a box that slides over separate tiles catches on their seams.
//!
//! All solid tiles merge, whatever their layers and materials. An island that is one small convex polygon of one kind
//! stays that. Any other becomes chains, whose segments know their neighbours.

use std::collections::BTreeMap;

use enginebay_api::{MAX_VERTICES, ONE_WAY_COSINE};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use rustc_hash::FxHashMap;

use super::boundary::{Edges, Stretch, sides};
use super::terrain::Kind;
use crate::import::outline::{self, Outline};
use crate::limits::CHAIN_POINTS;
use crate::polygon::{self, Point, along, dot, length, minus};

/// Steps to a pixel. Corners are rounded to them, so that those which should meet do so exactly.
const STEPS: f64 = 1024.0;

/// An outer ring in the order of rising angle, and then those of its holes.
pub type Island = Vec<Vec<Point>>;

/// What one kind of tile comes to.
#[derive(Default)]
pub struct Merged {
    /// Each with the points before and after it, if it is a chain that goes on in another.
    pub outlines: Vec<(Outline, [Option<Point>; 2])>,
    /// The area that it covers.
    pub islands: Vec<Island>,
}

pub fn rounded(point: Point) -> Point {
    point.map(|it| (it * STEPS).round() / STEPS + 0.0)
}

pub fn union(rings: &[Vec<Point>]) -> Vec<Island> {
    let tidy = |ring: Vec<Point>| polygon::path(&Vec::from_iter(ring.into_iter().map(rounded)), true);
    let islands = rings.simplify_shape_as::<i64>(FillRule::NonZero).into_iter();
    let islands =
        islands.map(|island| Island::from_iter(island.into_iter().map(tidy).filter(|it| it.len() > 2)));
    islands.filter(|island| !island.is_empty()).collect()
}

/// The kinds are in the order of drawing.
pub fn merge(kinds: &[Kind]) -> Vec<Merged> {
    let own =
        |kind: &Kind| Merged { islands: union(&kind.rings().collect::<Vec<_>>()), outlines: Vec::new() };
    let mut merged: Vec<_> = kinds.iter().map(own).collect();
    let is_plain = |kind: &Kind| !kind.material.sensor && kind.one_way.is_none();
    let solid: Vec<_> = (0..kinds.len()).filter(|&index| is_plain(&kinds[index])).collect();
    let rings = || {
        solid.iter().flat_map(|&index| merged[index].islands.iter().flatten().map(move |ring| (index, ring)))
    };
    let edges = Edges::new(rings().filter(|_| kinds.len() > 1));
    let islands = match solid[..] {
        [only] => merged[only].islands.clone(),
        _ => union(&rings().map(|(_, ring)| ring.clone()).collect::<Vec<_>>()),
    };
    for island in islands {
        let stretches: Vec<_> = island.iter().flat_map(|ring| edges.stretches(ring, solid[0])).collect();
        match &stretches[..] {
            [Stretch { kind, .. }] if is_one_piece(&island) => {
                merged[*kind].add(Outline::Polygon(island[0].clone()))
            }
            _ => stretches.into_iter().for_each(|it| merged[it.kind].add_chains(&it.points, it.neighbours)),
        }
    }

    let mut lines = Vec::new();
    for (index, (kind, merged)) in kinds.iter().zip(&mut merged).enumerate() {
        let mut open = kind.lines.clone();
        if kind.material.sensor {
            // A sensor must notice what is inside it, and has no seams to catch on.
            let pieces = |it: &Island| if is_one_piece(it) { it.clone() } else { outline::convex_pieces(it) };
            for piece in std::mem::take(&mut merged.islands).iter().flat_map(pieces) {
                merged.add(Outline::Polygon(piece.into_iter().map(rounded).collect()));
            }
        } else if let Some(side) = kind.one_way {
            open.extend(facing(kind, side.direction()));
        }
        kind.others.iter().for_each(|outline| merged.add(outline.clone()));
        let joined = joined(open).into_iter().map(|line| polygon::path(&line, false));
        lines.extend(joined.filter(|line| line.len() > 1).map(|line| (index, line)));
    }
    let mut ends = FxHashMap::<_, Vec<Point>>::default();
    for [end, inner] in lines.iter().flat_map(|(_, line)| ends_of(line)) {
        ends.entry(key(&end)).or_default().push(inner);
    }
    for (index, line) in &lines {
        let neighbours = ends_of(line).map(|[end, inner]| match ends[&key(&end)][..] {
            [one, other] if !is_doubled(end, [one, other]) => Some(if one == inner { other } else { one }),
            // What slides on from the ground must meet no corner, which a one-way shape would let through.
            _ if kinds[*index].one_way.is_some() && edges.touch(end) => {
                Some(along(end, minus(end, inner), 1.0))
            }
            _ => None,
        });
        merged[*index].add_chains(line, neighbours);
    }
    merged
}

impl Merged {
    fn add(&mut self, outline: Outline) {
        self.outlines.push((outline, [None; 2]));
    }

    /// One chain, unless the line is too long for that.
    fn add_chains(&mut self, line: &[Point], [before, after]: [Option<Point>; 2]) {
        let is_loop = line.len() > 3 && line.first() == line.last() && before.is_none();
        let (before, after) =
            if is_loop { (Some(line[line.len() - 2]), Some(line[1])) } else { (before, after) };
        for start in (0..line.len().saturating_sub(1)).step_by(CHAIN_POINTS - 1) {
            let end = line.len().min(start + CHAIN_POINTS);
            let neighbours = [line[..start].last().copied().or(before), line.get(end).copied().or(after)];
            let outline = Outline::line(line[start..end].to_vec());
            let is_closed = matches!(outline, Outline::Chain { closed: true, .. });
            self.outlines.push((outline, if is_closed { [None; 2] } else { neighbours }));
        }
    }
}

fn is_one_piece(island: &Island) -> bool {
    let is_convex = |ring: &[Point]| polygon::split(ring, 0.0).is_ok_and(|it| it.cores.len() == 1);
    matches!(&island[..], [ring] if ring.len() <= MAX_VERTICES && is_convex(ring))
}

/// The sides of one-way tiles that hold anything. Each row stays apart, as one can stand on a tile under another.
fn facing(kind: &Kind, direction: Point) -> Vec<Vec<Point>> {
    let mut rows = BTreeMap::<i64, Vec<Vec<Point>>>::new();
    kind.rings().zip(&kind.rows).for_each(|(ring, &row)| rows.entry(row).or_default().push(ring));
    let rings: Vec<_> = rows.values().flat_map(|row| union(row)).flatten().collect();
    let faces = |&[a, b]: &[Point; 2]| {
        let [x, y] = minus(b, a);
        dot([y, -x], direction) >= f64::from(ONE_WAY_COSINE) * length([x, y])
    };
    rings.iter().flat_map(|ring| sides(ring)).filter(faces).map(Vec::from).collect()
}

/// Whether two lines leave a point the same way, so that neither goes on from the other.
fn is_doubled(point: Point, next: [Point; 2]) -> bool {
    let [one, other] = next.map(|it| minus(it, point));
    dot(one, other) > 0.0 && polygon::cross(one, other).abs() <= length(one) / STEPS
}

/// Each end of a line, with the point next to it.
fn ends_of(line: &[Point]) -> [[Point; 2]; 2] {
    [[line[0], line[1]], [line[line.len() - 1], line[line.len() - 2]]]
}

fn key(point: &Point) -> [i64; 2] {
    point.map(|it| (it * STEPS) as i64)
}

/// The lines, with those that share an end made one.
fn joined(mut lines: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    let mut at_end = FxHashMap::<_, Vec<usize>>::default();
    for (index, line) in lines.iter().enumerate() {
        for end in line.first().into_iter().chain(line.last()) {
            at_end.entry(key(end)).or_default().push(index);
        }
    }
    let mut whole = Vec::new();
    for index in 0..lines.len() {
        let mut line = std::mem::take(&mut lines[index]);
        for _each_end in 0..2 {
            while let Some(next) = line.last().and_then(|end| at_end.get_mut(&key(end))?.pop()) {
                let mut next = std::mem::take(&mut lines[next]);
                if next.first() != line.last() {
                    next.reverse();
                }
                line.extend(next.into_iter().skip(1));
            }
            line.reverse();
        }
        whole.extend((!line.is_empty()).then_some(line));
    }
    whole
}

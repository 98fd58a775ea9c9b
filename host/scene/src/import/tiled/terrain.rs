//! Solid tiles, merged into outlines: a box that slides over separate tiles catches on their seams.
//!
//! Tiles of one material merge, whichever layers they are in. An island that is one small convex polygon stays
//! filled. Any other becomes closed chains, whose segments know their neighbours.

use std::collections::BTreeMap;

use enginebay_api::{BodyKind, MAX_VERTICES};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use rustc_hash::FxHashMap;

use crate::import::draft::{self, Body, Budget, Fields, Material, Shape};
use crate::import::outline::{self, Outline, Transform};
use crate::import::warnings::Warnings;
use crate::limits::{BODY_SHAPES, CHAIN_POINTS};
use crate::polygon::{self, Point, along, area};

/// Steps to a pixel. Corners are rounded to them, so that those which should meet do so exactly.
const STEPS: f64 = 1024.0;
/// A collider merges if it has at most this many points, and reaches at most this many cells from its own. Larger
/// ones could cross each other more often than any limit on their number would allow for.
const MERGED: (usize, f64) = (64, 16.0);
/// Metres: the side of the squares that get bodies of their own. An `f32` measures within one to a millimetre, and
/// would lose whole tiles far from the map's corner.
const REGION: f64 = 16_384.0;
/// The most layers that a body is named after.
const NAMED_LAYERS: usize = 3;

#[derive(Default)]
pub struct Terrain {
    by_material: Vec<Solids>,
    /// By friction, restitution and being a sensor.
    indices: FxHashMap<(u32, u32, bool), usize>,
}

/// All the terrain of one material.
#[derive(Default)]
struct Solids {
    material: Material,
    layers: Vec<String>,
    /// Rectangles along the axes, each as long as a row of flush tiles.
    strips: Vec<[Point; 2]>,
    /// In the order of rising angle.
    polygons: Vec<Vec<Point>>,
    lines: Vec<Vec<Point>>,
    others: Vec<Outline>,
}

/// What one kind of cell adds, from its corner, with the index of each piece's material.
#[derive(Default)]
pub struct CellShapes {
    pieces: Vec<(usize, Piece)>,
    /// It has a piece that is no sensor.
    pub is_obstacle: bool,
}

enum Piece {
    Strip([Point; 2]),
    Merged(Outline),
    Apart(Outline),
}

impl Terrain {
    /// Adds an outline to the shapes of one kind of cell.
    pub fn add_outline(
        &mut self,
        shapes: &mut CellShapes,
        outline: Outline,
        material: Material,
        layer: &str,
        cell: Point,
    ) {
        let key =
            ((material.friction as f32).to_bits(), (material.restitution as f32).to_bits(), material.sensor);
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.by_material.push(Solids { material, ..Solids::default() });
            self.by_material.len() - 1
        });
        let layers = &mut self.by_material[index].layers;
        if layers.len() < NAMED_LAYERS && !layer.is_empty() && !layers.iter().any(|it| it == layer) {
            layers.push(layer.into());
        }
        shapes.is_obstacle |= !material.sensor;
        let is_near = |point: &Point| (0..2).all(|i| point[i].abs() <= MERGED.1 * cell[i]);
        let piece = match outline.as_box() {
            _ if outline.points().len() > MERGED.0 || !outline.points().iter().all(is_near) => {
                Piece::Apart(outline)
            }
            Some(strip) => Piece::Strip(strip),
            None => Piece::Merged(outline),
        };
        if let (Some((before, Piece::Strip(last))), Piece::Strip(strip)) = (shapes.pieces.last_mut(), &piece)
            && *before == index
            && lengthen(last, strip.map(rounded))
        {
            return;
        }
        shapes.pieces.push((index, piece));
    }

    pub fn place_cell(
        &mut self,
        shapes: &CellShapes,
        corner: Point,
        metre: f64,
        budget: &mut Budget,
    ) -> Result<(), String> {
        let place = |point: &Point| rounded(along(corner, *point, 1.0));
        for (index, piece) in &shapes.pieces {
            let solids = &mut self.by_material[*index];
            let outline = match piece {
                Piece::Merged(outline) | Piece::Apart(outline) => outline,
                Piece::Strip(strip) => {
                    let strip = strip.each_ref().map(place);
                    draft::check_points(&strip, metre)?;
                    if !solids.strips.last_mut().is_some_and(|last| lengthen(last, strip)) {
                        budget.spend(4)?;
                        solids.strips.push(strip);
                    }
                    continue;
                }
            };
            budget.spend(outline.points().len() + 1)?;
            draft::check_reach(corner, outline, metre)?;
            match piece {
                Piece::Merged(Outline::Polygon(points)) => {
                    let mut placed: Vec<_> = points.iter().map(place).collect();
                    if area(points) < 0.0 {
                        placed.reverse();
                    }
                    solids.polygons.push(placed);
                }
                Piece::Merged(Outline::Chain { points, closed: false }) => {
                    solids.lines.push(points.iter().map(place).collect());
                }
                _ => solids.others.push(outline.moved(&Transform::shift(corner))),
            }
        }
        Ok(())
    }

    /// A static body for each material in each region, or several if one could not hold it all.
    pub fn into_bodies(self, metre: f64, warnings: &mut Warnings) -> Vec<Body> {
        let mut bodies = Vec::new();
        for solids in self.by_material {
            let name = if solids.layers.is_empty() { "tiles".into() } else { solids.layers.join(" + ") };
            let (material, side) = (solids.material, REGION * metre);
            let mut regions = BTreeMap::<[i64; 2], Vec<Outline>>::new();
            for outline in solids.merged() {
                let middle = |axis: usize| {
                    let values = || outline.points().iter().map(|point| point[axis]);
                    (values().fold(f64::MAX, f64::min) + values().fold(f64::MIN, f64::max)) / 2.0
                };
                regions
                    .entry([0, 1].map(|axis| (middle(axis) / side).round() as i64))
                    .or_default()
                    .push(outline);
            }
            for (region, outlines) in regions {
                let origin = region.map(|index| index as f64 * side);
                let local = Transform::shift(origin.map(|it| -it));
                let outlines =
                    outlines.into_iter().flat_map(|it| it.moved(&local).repaired(metre, warnings, &name));
                let mut shapes = outlines.map(|outline| Shape { outline, material }).peekable();
                while shapes.peek().is_some() {
                    let (shapes, mut fields) =
                        (shapes.by_ref().take(BODY_SHAPES).collect(), Fields::default());
                    fields.pair("position", origin);
                    bodies.push(Body { name: name.clone(), kind: BodyKind::STATIC, shapes, fields });
                }
            }
        }
        bodies
    }
}

impl Solids {
    fn merged(self) -> Vec<Outline> {
        let Solids { material, strips, mut polygons, lines, others: mut outlines, .. } = self;
        polygons.extend(strips.into_iter().map(|[a, c]| vec![a, [c[0], a[1]], c, [a[0], c[1]]]));
        for island in polygons.simplify_shape_as::<i64>(FillRule::NonZero) {
            let tidy = |ring: Vec<Point>| polygon::path(&Vec::from_iter(ring.into_iter().map(rounded)), true);
            let mut island: Vec<_> = island.into_iter().map(tidy).collect();
            let is_one_piece = |ring: &[Point]| polygon::split(ring, 0.0).is_ok_and(|it| it.cores.len() == 1);
            if matches!(&island[..], [ring] if ring.len() <= MAX_VERTICES && is_one_piece(ring)) {
                outlines.extend(island.pop().map(Outline::Polygon));
            } else if material.sensor {
                // A sensor must notice what is inside it, and has no seams to catch on.
                let pieces = outline::convex_pieces(&island).into_iter();
                outlines
                    .extend(pieces.map(|piece| Outline::Polygon(piece.into_iter().map(rounded).collect())));
            } else {
                for mut ring in island.into_iter().filter(|ring| !ring.is_empty()) {
                    ring.push(ring[0]);
                    outlines.extend(chains(&ring));
                }
            }
        }
        outlines.extend(joined(lines).iter().flat_map(|line| chains(&polygon::path(line, false))));
        outlines
    }
}

/// Adds the second strip to the first, if it goes straight on from there.
fn lengthen(first: &mut [Point; 2], [low, high]: [Point; 2]) -> bool {
    let is_flush = low == [first[1][0], first[0][1]] && high[1] == first[1][1];
    if is_flush {
        first[1] = high;
    }
    is_flush
}

fn rounded(point: Point) -> Point {
    point.map(|it| (it * STEPS).round() / STEPS + 0.0)
}

/// One chain, unless the line is too long for that.
fn chains(line: &[Point]) -> Vec<Outline> {
    let starts = (0..line.len().saturating_sub(1)).step_by(CHAIN_POINTS - 1);
    starts.map(|start| Outline::line(line[start..line.len().min(start + CHAIN_POINTS)].to_vec())).collect()
}

/// The lines, with those that share an end made one.
fn joined(mut lines: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    let key = |point: &Point| point.map(|it| (it * STEPS) as i64);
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

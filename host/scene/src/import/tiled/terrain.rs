//! The solid tiles of all layers, gathered by kind and made into static bodies: one for each layer and material.

use std::collections::BTreeMap;
use std::rc::Rc;

use enginebay_api::BodyKind;
use enginebay_world::MinMax;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::context::Context;
use super::layer::Layer;
use super::marks::{self, Marks};
use super::merge::{self, Merged, rounded};
use super::one_way::Side;
use crate::import::draft::{self, Body, Budget, Fields, Material, Shape};
use crate::import::outline::{Outline, Transform};
use crate::import::properties::{self, Properties};
use crate::limits::BODY_SHAPES;
use crate::polygon::{Point, along, area, dot};

/// A collider merges if it has at most this many points, and reaches at most this many cells from its own. Larger
/// ones could cross each other more often than any limit on their number would allow for.
const MERGED: (usize, f64) = (64, 16.0);
/// Metres: the side of the squares that get bodies of their own. An `f32` measures within one to a millimetre, and
/// would lose whole tiles far from the map's corner.
const REGION: f64 = 16_384.0;

#[derive(Default)]
pub struct Terrain {
    kinds: Vec<Kind>,
    indices: FxHashMap<KindKey, usize>,
}

/// The body, the solid side of a one-way tile, and the data.
type KindKey = (BodyKey, Option<Side>, Option<Rc<str>>);

/// The layer's number, the bits of the friction and of the restitution, and being a sensor.
type BodyKey = (usize, u32, u32, bool);

/// All the tiles of one layer that have the same material and the same data.
#[derive(Default)]
pub struct Kind {
    body: BodyKey,
    layer: String,
    pub material: Material,
    pub one_way: Option<Side>,
    data: Properties,
    is_hazard: bool,
    /// Rectangles along the axes, each as long as a row of flush tiles.
    strips: Vec<[Point; 2]>,
    /// In the order of rising angle.
    polygons: Vec<Vec<Point>>,
    /// For each polygon of a one-way kind, which has no strips, a number that tells its row.
    pub rows: Vec<i64>,
    pub lines: Vec<Vec<Point>>,
    /// Those that do not merge.
    pub others: Vec<Outline>,
}

/// What one kind of cell adds, from its corner, with the index of each piece's kind.
#[derive(Default)]
pub struct CellShapes {
    pieces: Vec<(usize, Piece)>,
    /// It has a piece that is neither a sensor nor one-way.
    pub is_obstacle: bool,
}

enum Piece {
    Strip([Point; 2]),
    Merged(Outline),
    Apart(Outline),
}

/// What the kinds of one body have in one region.
#[derive(Default)]
struct Region {
    shapes: Vec<Shape>,
    fill: Vec<Vec<Point>>,
}

impl Kind {
    pub fn rings(&self) -> impl Iterator<Item = Vec<Point>> {
        let strips = self.strips.iter().map(|&[a, c]| vec![a, [c[0], a[1]], c, [a[0], c[1]]]);
        self.polygons.iter().cloned().chain(strips)
    }
}

impl Terrain {
    /// The index of the kind of a collider with these marks.
    pub fn kind(&mut self, marks: &Marks, layer: &Layer, budget: &mut Budget) -> Result<usize, String> {
        let (material, json) = (marks.material(), marks.data.json());
        budget.spend_data(json.as_deref(), 1)?;
        let [friction, restitution] =
            [material.friction, material.restitution].map(|it| (it as f32).to_bits());
        let body = (layer.number, friction, restitution, material.sensor);
        let one_way = marks.one_way().filter(|_| !material.sensor);
        Ok(*self.indices.entry((body, one_way, json)).or_insert_with(|| {
            let (layer, data, is_hazard) = (layer.name.clone(), marks.data.clone(), marks.is_hazard);
            self.kinds.push(Kind { body, layer, material, one_way, data, is_hazard, ..Kind::default() });
            self.kinds.len() - 1
        }))
    }

    /// Adds an outline to the shapes of one kind of cell.
    pub fn add_outline(&mut self, shapes: &mut CellShapes, outline: Outline, index: usize, cell: Point) {
        let Kind { material, one_way, .. } = &self.kinds[index];
        shapes.is_obstacle |= !material.sensor && one_way.is_none();
        let is_near = |point: &Point| (0..2).all(|i| point[i].abs() <= MERGED.1 * cell[i]);
        let piece = match outline.as_box() {
            _ if outline.points().len() > MERGED.0 || !outline.points().iter().all(is_near) => {
                Piece::Apart(outline)
            }
            Some(strip) if one_way.is_none() => Piece::Strip(strip),
            _ => Piece::Merged(outline),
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
            let kind = &mut self.kinds[*index];
            let row = kind.one_way.map(|side| (dot(corner, side.direction()) * 16.0).round() as i64);
            let outline = match piece {
                Piece::Merged(outline) | Piece::Apart(outline) => outline,
                Piece::Strip(strip) => {
                    let strip = strip.each_ref().map(place);
                    draft::check_points(&strip, metre)?;
                    if !kind.strips.last_mut().is_some_and(|last| lengthen(last, strip)) {
                        budget.spend(4)?;
                        kind.strips.push(strip);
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
                    kind.polygons.push(placed);
                    kind.rows.extend(row);
                }
                Piece::Merged(Outline::Chain { points, closed: false }) => {
                    kind.lines.push(points.iter().map(place).collect());
                }
                _ => kind.others.push(outline.moved(&Transform::shift(corner))),
            }
        }
        Ok(())
    }

    /// In the order of drawing.
    pub fn into_bodies(mut self, metre: f64, context: &mut Context) -> Result<Vec<Body>, String> {
        let mut firsts = FxHashMap::default();
        self.kinds.iter().enumerate().for_each(|(index, kind)| _ = firsts.entry(kind.body).or_insert(index));
        self.kinds.sort_by_key(|kind| (kind.body.0, firsts[&kind.body]));
        let (mut merged, mut bodies) = (merge::merge(&self.kinds).into_iter(), Vec::new());
        for kinds in self.kinds.chunk_by(|a, b| a.body == b.body) {
            let merged = merged.by_ref().take(kinds.len()).collect();
            bodies.extend(bodies_of(kinds, merged, metre, context)?);
        }
        Ok(bodies)
    }
}

/// A static body in each region, or several if one could not hold it all.
fn bodies_of(
    kinds: &[Kind],
    merged: Vec<Merged>,
    metre: f64,
    context: &mut Context,
) -> Result<Vec<Body>, String> {
    let name = if kinds[0].layer.is_empty() { "tiles" } else { &kinds[0].layer };
    let (side, shared) = (REGION * metre, shared_data(kinds));
    let region_of = |points: &[Point]| {
        [0, 1].map(|axis| {
            let values = || points.iter().map(|point| point[axis]);
            ((values().fold(f64::MAX, f64::at_most) + values().fold(f64::MIN, f64::at_least)) / 2.0 / side)
                .round() as i64
        })
    };
    let local = |region: [i64; 2]| Transform::shift(region.map(|index| -index as f64 * side));
    let (mut regions, mut covered) = (BTreeMap::<[i64; 2], Region>::new(), Vec::new());
    for (kind, Merged { outlines, islands }) in kinds.iter().zip(merged) {
        let data = kind.data.json().filter(|own| Some(&**own) != shared.as_deref());
        context.budget.spend_data(data.as_deref(), outlines.len())?;
        for (outline, neighbours) in outlines {
            let region = region_of(outline.points());
            let neighbours = neighbours.map(|point| point.map(|it| local(region).apply(it)));
            let repaired = outline.moved(&local(region)).repaired(metre, &mut context.warnings, name);
            let shapes = repaired.into_iter().map(|it| Shape::new(it, kind.material, data.clone()));
            regions
                .entry(region)
                .or_default()
                .shapes
                .extend(shapes.map(|it| with_neighbours(it, neighbours, metre)));
        }
        covered.extend(islands);
    }
    for island in if kinds.len() == 1 { covered } else { merge::union(&covered.concat()) } {
        let region = region_of(&island[0]);
        let rings = island.iter().map(|ring| ring.iter().map(|&it| local(region).apply(it)).collect());
        regions.entry(region).or_default().fill.extend(rings);
    }
    let mut bodies = Vec::new();
    for (region, Region { shapes, mut fill }) in regions {
        let mut shapes = shapes.into_iter().peekable();
        while shapes.peek().is_some() || !fill.is_empty() {
            let (shapes, mut fields) = (Vec::from_iter(shapes.by_ref().take(BODY_SHAPES)), Fields::default());
            fields.pair("position", region.map(|index| index as f64 * side));
            fields.data(shared.as_deref());
            write_fill(std::mem::take(&mut fill), &shapes, &mut fields);
            if kinds.iter().all(|kind| kind.is_hazard) {
                marks::color_as_hazard(&mut fields);
            }
            bodies.push(Body { name: name.into(), kind: BodyKind::STATIC, shapes, fields });
        }
    }
    Ok(bodies)
}

/// Leaves out a neighbour that an `f32` could not tell from the chain's end.
fn with_neighbours(shape: Shape, neighbours: [Option<Point>; 2], metre: f64) -> Shape {
    let Outline::Chain { points, closed: false } = &shape.outline else { return shape };
    let is_apart =
        |a: Point, b: Point| (0..2).any(|i| (a[i] - b[i]).abs() > (1e-4 * metre).at_least(1e-6 * a[i].abs()));
    let ends = [points[0], points[points.len() - 1]];
    Shape { neighbours: [0, 1].map(|end| neighbours[end].filter(|&it| is_apart(it, ends[end]))), ..shape }
}

/// The properties that all the kinds have, as JSON.
fn shared_data(kinds: &[Kind]) -> Option<String> {
    let mut shared = kinds[0].data.members();
    for kind in &kinds[1..] {
        let own = FxHashSet::from_iter(kind.data.members());
        shared.retain(|member| own.contains(member));
    }
    (!shared.is_empty()).then(|| properties::object(shared))
}

/// Writes the loops out only where the body's own shapes do not have them.
fn write_fill(mut loops: Vec<Vec<Point>>, shapes: &[Shape], fields: &mut Fields) {
    let key = |points: &[Point]| {
        let mut key = Vec::from_iter(points.iter().map(|point| point.map(f64::to_bits)));
        key.sort_unstable();
        key
    };
    let keys = |is_wanted: fn(&Outline) -> bool| {
        FxHashSet::from_iter(
            shapes.iter().filter(|it| is_wanted(&it.outline)).map(|it| key(it.outline.points())),
        )
    };
    let (polygons, chains) = (
        keys(|it| matches!(it, Outline::Polygon(_))),
        keys(|it| matches!(it, Outline::Chain { closed: true, .. })),
    );
    loops.retain(|ring| !polygons.contains(&key(ring)));
    if loops.len() == chains.len() && loops.iter().all(|ring| chains.contains(&key(ring))) {
        fields.flag("fill", !loops.is_empty());
    } else if !loops.is_empty() {
        let points = |ring: Vec<Point>| Value::from_iter(ring.into_iter().map(draft::pair));
        fields.set("fill", Value::from_iter(loops.into_iter().map(points)));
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

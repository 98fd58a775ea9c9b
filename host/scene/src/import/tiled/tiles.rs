//! From the cells of tile layers to terrain.

use std::rc::Rc;

use enginebay_api::BodyKind;
use enginebay_world::MinMax;
use rustc_hash::FxHashMap;

use super::Map;
use super::layer::{Content, Layer};
use super::marks::Marks;
use super::object::Object;
use super::solid::{self, Candidate, ColliderSource, Evidence, Hint};
use super::terrain::CellShapes;
use super::tileset::PlacedTile;
use crate::import::Read;
use crate::import::outline::{Outline, Transform};
use crate::polygon::{Point, along};

/// A collider's point that is nearer than this to its tile's edge was meant to be on it: in pixels, and at most
/// this share of the tile.
const SNAP: (f64, f64) = (1.0, 1.0 / 16.0);
/// More kinds of cell than a real layer has. Past it, the cache is cleared.
const REMEMBERED: usize = 1 << 16;

/// What the cells with one id become, in one layer.
enum CellKind {
    Empty,
    Passable,
    Terrain(CellShapes),
    Body(PlacedTile, BodyKind, Box<Marks>),
}

#[derive(Clone, Copy, Default)]
struct Counts {
    tiles: u64,
    passable: u64,
    obstacles: u64,
}

impl Map<'_> {
    /// `objects` is the strongest evidence for a solid object.
    pub(super) fn add_tiles(&mut self, mut layers: Vec<Layer>, objects: Option<Evidence>) -> Read {
        let is_backdrop = |layer: &Layer| layer.marks.hint == Hint::Backdrop && layer.marks.solid.is_none();
        layers.sort_by_key(is_backdrop);
        let (mut counts, mut has_terrain) = (Vec::new(), false);
        for layer in &mut layers {
            if has_terrain && is_backdrop(layer) {
                layer.marks.solid = Some(false);
            }
            let added = self.add_layer(layer, false)?;
            has_terrain |= added.obstacles > 0 && !is_backdrop(layer);
            counts.push(added);
        }
        let mut layers = Vec::from_iter(layers.iter().zip(counts));
        layers.retain(|(_, counts)| counts.tiles > 0);
        if self.context.options.solid.is_empty() && layers.iter().all(|(_, counts)| counts.obstacles == 0) {
            let candidates = layers.iter().map(|(layer, counts)| Candidate {
                marks: &layer.marks,
                is_full: matches!(&layer.content, Content::Tiles(it) if it.len() == 1 && it[0].cells() == counts.tiles),
            });
            let picks = solid::guess(&Vec::from_iter(candidates), objects);
            for ((layer, counts), _) in layers.iter_mut().zip(picks).filter(|(_, is_picked)| *is_picked) {
                let taken = self.add_layer(layer, true)?.obstacles;
                counts.passable -= taken;
                let guess =
                    "no tile is marked as solid; unless --solid names others, these layers are taken to be";
                self.context.warnings.add_many(guess, taken.min(1), &layer.name);
            }
        }
        for (layer, counts) in layers {
            self.context.warnings.add_many(
                "left out tiles that are not solid, in",
                counts.passable,
                &layer.name,
            );
        }
        Ok(())
    }

    /// With `is_guess`, adds only the tiles that are marked neither as solid nor as passable.
    fn add_layer(&mut self, layer: &Layer, is_guess: bool) -> Read<Counts> {
        let mut counts = Counts::default();
        let (Content::Tiles(blocks), false) = (&layer.content, layer.marks.is_ignored) else {
            return Ok(counts);
        };
        let mut kinds = FxHashMap::<u32, Rc<CellKind>>::default();
        let mut last = (0, Rc::new(CellKind::Empty));
        for block in blocks {
            let refusal = |problem: String| block.data.error(problem);
            block.for_each(|place, id| {
                if id != last.0 {
                    if !kinds.contains_key(&id) {
                        if kinds.len() == REMEMBERED {
                            kinds.clear();
                        }
                        let tile = self.tilesets.get(id)?;
                        let cell_kind =
                            tile.map_or(Ok(CellKind::Empty), |tile| self.cell_kind(tile, layer, is_guess));
                        kinds.insert(id, Rc::new(cell_kind.map_err(refusal)?));
                    }
                    last = (id, kinds[&id].clone());
                }
                counts.tiles += 1;
                match &*last.1 {
                    CellKind::Empty => {}
                    CellKind::Passable => counts.passable += 1,
                    CellKind::Terrain(shapes) => {
                        counts.obstacles += u64::from(shapes.is_obstacle);
                        let corner = along(self.grid.corner(place), layer.offset, 1.0);
                        self.terrain
                            .place_cell(shapes, corner, self.metre, &mut self.context.budget)
                            .map_err(refusal)?;
                    }
                    CellKind::Body(tile, kind, marks) => {
                        let object = Object::of_cell(tile.clone(), self.grid.corner(place), &self.grid);
                        self.add_body(&object, *kind, marks, layer).map_err(refusal)?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(counts)
    }

    fn cell_kind(&mut self, tile: PlacedTile, layer: &Layer, is_guess: bool) -> Result<CellKind, String> {
        self.context.budget.spend(1)?;
        let marks = tile.marks().within(&layer.marks);
        match solid::classify(&marks, ColliderSource::of(&tile), self.context.options) {
            _ if marks.is_ignored => return Ok(CellKind::Empty),
            None if is_guess && marks.solid.is_none() => {}
            None => return Ok(CellKind::Passable),
            Some(_) if is_guess => return Ok(CellKind::Empty),
            Some((BodyKind::STATIC, _)) => {}
            Some((kind, _)) => return Ok(CellKind::Body(tile, kind, marks.into())),
        }
        let (size, center) = tile.in_cell(&self.grid);
        let placing = tile.drawn(&self.grid, size).then(Transform::shift(center));
        let place =
            |(outline, own): (Outline, Marks)| (snapped(outline, tile.size(&self.grid)).moved(&placing), own);
        let outlines = match tile.has_colliders() || self.grid.is_orthogonal() {
            true => tile.outlines(&self.grid).into_iter().map(place).collect(),
            false => vec![(self.grid.outline(), Marks::default())],
        };
        let mut shapes = CellShapes::default();
        for (outline, own) in outlines {
            self.context.budget.spend(outline.points().len())?;
            let kind = self.terrain.kind(&own.over(&marks), layer, &mut self.context.budget)?;
            for outline in outline.repaired(self.metre, &mut self.context.warnings, &layer.name) {
                self.terrain.add_outline(&mut shapes, outline, kind, self.grid.cell);
            }
        }
        Ok(CellKind::Terrain(shapes))
    }
}

/// Colliders are drawn by hand, and a gap of a fraction of a pixel would keep two tiles from merging.
fn snapped(mut outline: Outline, size: Point) -> Outline {
    let before = outline.clone();
    let (Outline::Polygon(points) | Outline::Chain { points, .. }) = &mut outline else { return outline };
    for (value, size) in points.iter_mut().flat_map(|point| point.iter_mut().zip(size)) {
        let is_near = |edge: &f64| (*value - edge).abs() < SNAP.0.at_most(SNAP.1 * size);
        *value = [0.0, size].into_iter().find(is_near).unwrap_or(*value);
    }
    let is_flattened = |axis: usize| outline.points().windows(2).all(|pair| pair[0][axis] == pair[1][axis]);
    if matches!(outline, Outline::Polygon(_)) && (is_flattened(0) || is_flattened(1)) {
        before
    } else {
        outline
    }
}

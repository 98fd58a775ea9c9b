//! From the cells of tile layers to terrain.

use std::rc::Rc;

use enginebay_api::BodyKind;
use rustc_hash::FxHashMap;

use super::Map;
use super::layer::{Content, Layer};
use super::marks::Marks;
use super::object::Object;
use super::solid::{self, Candidate, Hint, Sort, Verdict};
use super::terrain::Stamp;
use super::tileset::PlacedTile;
use crate::import::Read;
use crate::import::figure::{Figure, Transform};
use crate::outline::{Point, along};

/// A collider's point that is nearer than this to its tile's edge was meant to be on it: in pixels, and at most
/// this share of the tile.
const SNAP: (f64, f64) = (1.0, 1.0 / 16.0);
/// More kinds of cell than a real layer has. Past it, what is known of them is forgotten.
const REMEMBERED: usize = 1 << 16;

/// What becomes of the cells that have one id, in one layer.
enum Fate {
    Empty,
    Passable,
    Terrain(Stamp),
    Body(PlacedTile, BodyKind, Marks),
}

#[derive(Clone, Copy, Default)]
struct Counts {
    tiles: u64,
    passable: u64,
    obstacles: u64,
}

impl Map<'_> {
    /// `objects` is the surest verdict on a static object.
    pub(super) fn add_tiles(&mut self, mut layers: Vec<Layer>, objects: Option<Verdict>) -> Read {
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
        if self.reader.options.solid.is_empty() && layers.iter().all(|(_, counts)| counts.obstacles == 0) {
            let candidate = |(layer, counts): &(&Layer, Counts)| Candidate {
                marks: layer.marks,
                is_full: matches!(&layer.content, Content::Tiles(it) if it.len() == 1 && it[0].cells() == counts.tiles),
            };
            let picks = solid::guess(&Vec::from_iter(layers.iter().map(candidate)), objects);
            for ((layer, counts), _) in layers.iter_mut().zip(picks).filter(|(_, is_picked)| *is_picked) {
                let taken = self.add_layer(layer, true)?.obstacles;
                counts.passable -= taken;
                let guess =
                    "no tile is marked as solid; unless --solid names others, these layers are taken to be";
                self.reader.notes.add_many(guess, taken.min(1), &layer.name);
            }
        }
        for (layer, counts) in layers {
            self.reader.notes.add_many("left out tiles that are not solid, in", counts.passable, &layer.name);
        }
        Ok(())
    }

    /// A guess takes those tiles of which nothing is said, and only those.
    fn add_layer(&mut self, layer: &Layer, is_guess: bool) -> Read<Counts> {
        let mut counts = Counts::default();
        let (Content::Tiles(blocks), false) = (&layer.content, layer.marks.is_ignored) else {
            return Ok(counts);
        };
        let mut fates = FxHashMap::<u32, Rc<Fate>>::default();
        let mut last = (0, Rc::new(Fate::Empty));
        for block in blocks {
            let refusal = |problem: String| block.data.error(problem);
            block.for_each(|place, id| {
                if id != last.0 {
                    if !fates.contains_key(&id) {
                        if fates.len() == REMEMBERED {
                            fates.clear();
                        }
                        let tile = self.tilesets.get(id)?;
                        let fate = tile.map_or(Ok(Fate::Empty), |tile| self.fate(tile, layer, is_guess));
                        fates.insert(id, Rc::new(fate.map_err(refusal)?));
                    }
                    last = (id, fates[&id].clone());
                }
                counts.tiles += 1;
                match &*last.1 {
                    Fate::Empty => {}
                    Fate::Passable => counts.passable += 1,
                    Fate::Terrain(stamp) => {
                        counts.obstacles += u64::from(stamp.is_obstacle);
                        let corner = along(self.grid.corner(place), layer.offset, 1.0);
                        self.terrain
                            .press(stamp, corner, self.metre, &mut self.reader.budget)
                            .map_err(refusal)?;
                    }
                    Fate::Body(tile, kind, marks) => {
                        let object = Object::of_cell(tile.clone(), self.grid.corner(place), &self.grid);
                        self.add_body(&object, *kind, *marks, layer).map_err(refusal)?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(counts)
    }

    fn fate(&mut self, tile: PlacedTile, layer: &Layer, is_guess: bool) -> Result<Fate, String> {
        self.reader.budget.spend(1)?;
        let marks = tile.marks().within(layer.marks);
        match solid::judge(&marks, Sort::of(&tile), self.reader.options) {
            _ if marks.is_ignored => return Ok(Fate::Empty),
            None if is_guess && marks.solid.is_none() => {}
            None => return Ok(Fate::Passable),
            Some(_) if is_guess => return Ok(Fate::Empty),
            Some((BodyKind::STATIC, _)) => {}
            Some((kind, _)) => return Ok(Fate::Body(tile, kind, marks)),
        }
        let (size, center) = tile.in_cell(&self.grid);
        let placing = tile.drawn(&self.grid, size).then(Transform::shift(center));
        let place =
            |(figure, own): (Figure, Marks)| (snapped(figure, tile.size(&self.grid)).moved(&placing), own);
        let outlines = match tile.has_colliders() || self.grid.is_orthogonal() {
            true => tile.outlines(&self.grid).into_iter().map(place).collect(),
            false => vec![(self.grid.outline(), Marks::default())],
        };
        let mut stamp = Stamp::default();
        for (figure, own) in outlines {
            self.reader.budget.spend(figure.points().len())?;
            for figure in figure.mended(self.metre, &mut self.reader.notes, &layer.name) {
                self.terrain.engrave(
                    &mut stamp,
                    figure,
                    own.over(marks).material(),
                    &layer.name,
                    self.grid.cell,
                );
            }
        }
        Ok(Fate::Terrain(stamp))
    }
}

/// Colliders are drawn by hand, and a gap of a fraction of a pixel would keep two tiles from merging.
fn snapped(mut figure: Figure, size: Point) -> Figure {
    let before = figure.clone();
    let (Figure::Polygon(points) | Figure::Chain { points, .. }) = &mut figure else { return figure };
    for (value, size) in points.iter_mut().flat_map(|point| point.iter_mut().zip(size)) {
        let is_near = |edge: &f64| (*value - edge).abs() < SNAP.0.min(SNAP.1 * size);
        *value = [0.0, size].into_iter().find(is_near).unwrap_or(*value);
    }
    let is_flattened = |axis: usize| figure.points().windows(2).all(|pair| pair[0][axis] == pair[1][axis]);
    if matches!(figure, Figure::Polygon(_)) && (is_flattened(0) || is_flattened(1)) { before } else { figure }
}

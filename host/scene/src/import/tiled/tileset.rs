//! Tilesets, and the outlines of a tile as it is drawn. No image is ever opened: the files give every size.

use std::path::Path;
use std::rc::Rc;

use enginebay_world::MinMax;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::files;
use super::grid::Grid;
use super::marks::{self, Attributes, Marks};
use super::object::Object;
use super::properties;
use crate::import::Read;
use crate::import::document::{Item, Node};
use crate::import::outline::{Outline, Transform};
use crate::polygon::{Point, along};

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
/// In a hexagonal map, a turn by 60 degrees instead.
const FLIP_DIAGONAL: u32 = 1 << 29;
/// In a hexagonal map only.
const TURN_120: u32 = 1 << 28;
const FLAGS: u32 = FLIP_X | FLIP_Y | FLIP_DIAGONAL | TURN_120;
/// Tilesets that may fail to be read, even if they are unused. Each error is costly to place.
const MOST_UNREADABLE: usize = 50;

#[derive(Default)]
pub struct Tileset {
    /// Of a tile that gives none of its own.
    size: Option<Point>,
    /// Of each tile's picture, from where it would be.
    offset: Point,
    /// The point of a tile object that its position gives, in shares of its size.
    alignment: Option<Point>,
    /// In a layer, a tile is drawn at the size of a cell.
    fills_cell: bool,
    keeps_aspect: bool,
    marks: Marks,
    tiles: FxHashMap<u32, Tile>,
}

#[derive(Default)]
struct Tile {
    size: Option<Point>,
    marks: Marks,
    /// From the top left of its picture.
    colliders: Vec<(Outline, Marks)>,
}

/// Those of a map or a template, by their first ids. One that cannot be read is an error only once it is used.
pub struct Tilesets(Vec<(u32, Read<Rc<Tileset>>)>);

impl Tilesets {
    pub fn read(holder: &Node, folder: &Path, context: &mut Context) -> Read<Tilesets> {
        let mut items = holder.all("tileset")?;
        items.extend(holder.get("tileset").filter(Item::is_object));
        // Ids that come before any tileset stand for plain cells.
        let mut all = vec![(0, Ok(Rc::default()))];
        for item in items {
            let node = item.open()?;
            let tileset = match node.get("source") {
                Some(source) => external(&source, folder, context),
                None => Ok(Rc::new(Tileset::read(&node, folder, context)?)),
            };
            if let Err(error) = &tileset {
                context.files.unreadable += 1;
                if context.files.unreadable > MOST_UNREADABLE {
                    return Err(error.clone());
                }
                context.warnings.add("left out unused tilesets that cannot be read", &node.text("source"));
            }
            all.push((node.whole("firstgid")?.unwrap_or(1), tileset));
        }
        all.sort_by_key(|(first, _)| *first);
        Ok(Tilesets(all))
    }

    /// `None` for an empty cell.
    pub fn get(&self, global_id: u32) -> Read<Option<PlacedTile>> {
        let (id, flags) = (global_id & !FLAGS, global_id & FLAGS);
        if id == 0 {
            return Ok(None);
        }
        let (first, tileset) = &self.0[self.0.partition_point(|(first, _)| *first <= id) - 1];
        Ok(Some(PlacedTile { tileset: tileset.clone()?, id: id - first, flags }))
    }
}

fn external(source: &Item, folder: &Path, context: &mut Context) -> Read<Rc<Tileset>> {
    let path = files::named(source, folder);
    if let Some(known) = context.files.tilesets.get(&path) {
        return known.clone();
    }
    let tileset = files::read(source, folder, "tileset", context, Tileset::read).map(Rc::new);
    context.files.tilesets.insert(path, tileset.clone());
    tileset
}

impl Tileset {
    fn read(node: &Node, folder: &Path, context: &mut Context) -> Read<Tileset> {
        let offset = node.child("tileoffset")?.map(|it| Read::Ok([it.pixels("x")?, it.pixels("y")?]));
        let mut tileset = Tileset {
            size: size(node, "tilewidth", "tileheight")?,
            offset: offset.transpose()?.unwrap_or_default().map(|it| it.unwrap_or(0.0)),
            alignment: alignment(&node.text("objectalignment").to_ascii_lowercase()),
            fills_cell: node.text("tilerendersize").eq_ignore_ascii_case("grid"),
            keeps_aspect: node.text("fillmode").eq_ignore_ascii_case("preserve-aspect-fit"),
            marks: Marks::read(node, "", &node.text("class"), context)?,
            tiles: FxHashMap::default(),
        };
        let diamond = match node.child("grid")? {
            Some(grid) if grid.text("orientation") == "isometric" => size(&grid, "width", "height")?,
            _ => None,
        };
        // Before Tiled 1.2, JSON had tiles and their properties in two objects, with ids for keys.
        let by_id = |key| node.get(key).filter(Item::is_object).map(Item::open).transpose();
        let key_of = |item: &Item| item.key().parse::<u32>().map_err(|_| item.error("is not a tile's id"));
        let old = by_id("tiles")?;
        for item in old.as_ref().map_or_else(|| node.all("tile"), |old| Ok(old.fields().to_vec()))? {
            let tile = item.open()?;
            let id = if old.is_some() { key_of(&item)? } else { tile.require("id")?.whole()? };
            tileset.tiles.insert(id, Tile::read(&tile, tileset.size, diamond, folder, context)?);
        }
        for item in by_id("tileproperties")?.iter().flat_map(Node::fields) {
            let (tile, mut own) = (tileset.tiles.entry(key_of(item)?).or_default(), Attributes::default());
            own.set_properties(properties::listed(*item)?, context).map_err(|problem| item.error(problem))?;
            tile.marks = own.marks("", "", context).over(&tile.marks);
        }
        Ok(tileset)
    }
}

impl Tile {
    fn read(
        node: &Node,
        usual_size: Option<Point>,
        diamond: Option<Point>,
        folder: &Path,
        context: &mut Context,
    ) -> Read<Tile> {
        let whole_image = match node.get("image") {
            Some(image) if node.is_xml() => size(&image.open()?, "width", "height")?,
            _ => size(node, "imagewidth", "imageheight")?,
        };
        let size = size(node, "width", "height")?.or(whole_image);
        // A diamond lies at the foot of the picture.
        let (grid, drop) = diamond.map_or((Grid::orthogonal([1.0; 2]), 0.0), |cell| {
            (Grid::isometric(cell, 1.0), size.or(usual_size).unwrap_or(cell)[1] - cell[1])
        });
        let mut colliders = Vec::new();
        for item in node.child("objectgroup")?.map_or(Ok(Vec::new()), |group| group.all("object"))? {
            let object = Object::read(&item.open()?, None, folder, context)?;
            if !object.has_outline() || object.marks.solid == Some(false) || object.marks.is_ignored {
                context
                    .warnings
                    .add("left out the points, texts and passable shapes among tiles' colliders", "");
                continue;
            }
            let (position, outlines) = object.placed(&grid, [0.0, drop]);
            let placing = Transform::turn(object.rotation.unwrap_or(0.0)).then(Transform::shift(position));
            for (outline, _) in outlines {
                context.budget.spend(outline.points().len()).map_err(|problem| item.error(problem))?;
                colliders.push((outline.moved(&placing), object.marks.clone()));
            }
        }
        Ok(Tile { size, marks: Marks::read(node, "", &marks::class(node), context)?, colliders })
    }
}

/// `None` unless both are above zero.
fn size(node: &Node, width: &str, height: &str) -> Read<Option<Point>> {
    let size = [node.pixels(width)?, node.pixels(height)?].map(|it| it.unwrap_or(0.0));
    Ok(size.iter().all(|&it| it > 0.0).then_some(size))
}

fn alignment(word: &str) -> Option<Point> {
    let share = |low, high| 0.5 + 0.5 * (f64::from(word.contains(high)) - f64::from(word.contains(low)));
    let point = [share("left", "right"), share("top", "bottom")];
    (point != [0.5; 2] || word == "center").then_some(point)
}

/// A tile with its flips.
#[derive(Clone)]
pub struct PlacedTile {
    tileset: Rc<Tileset>,
    id: u32,
    flags: u32,
}

impl PlacedTile {
    fn tile(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.id)
    }

    pub fn marks(&self) -> Marks {
        self.tile().map_or_else(|| self.tileset.marks.clone(), |tile| tile.marks.over(&self.tileset.marks))
    }

    pub fn has_colliders(&self) -> bool {
        self.tile().is_some_and(|tile| !tile.colliders.is_empty())
    }

    /// Of its picture.
    pub fn size(&self, grid: &Grid) -> Point {
        self.tile().and_then(|tile| tile.size).or(self.tileset.size).unwrap_or(grid.tile_size)
    }

    /// Its colliders, or else its whole picture, from the top left of that.
    pub fn outlines(&self, grid: &Grid) -> Vec<(Outline, Marks)> {
        match self.tile().filter(|_| self.has_colliders()) {
            Some(tile) => tile.colliders.clone(),
            None => vec![(Outline::rectangle(self.size(grid)), Marks::default())],
        }
    }

    /// The point of an object with this tile that its position gives, in shares of its size.
    pub fn alignment(&self, grid: &Grid) -> Point {
        self.tileset.alignment.unwrap_or([if grid.is_isometric() { 0.5 } else { 0.0 }, 1.0])
    }

    /// From its picture to a box of this size, whose centre is the origin.
    pub fn drawn(&self, grid: &Grid, [width, height]: Point) -> Transform {
        let (size, has) = (self.size(grid), |flag| self.flags & flag != 0);
        let mut scale = [width / size[0], height / size[1]];
        if self.tileset.keeps_aspect {
            scale = [scale[0].at_most(scale[1]); 2];
        }
        let mut shift = Transform::scale(scale).apply(self.tileset.offset);
        let mut transform = Transform::shift(size.map(|it| -it / 2.0)).then(Transform::scale(scale));
        let flip = Transform::scale([FLIP_X, FLIP_Y].map(|flag| if has(flag) { -1.0 } else { 1.0 }));
        if grid.is_hexagonal() {
            let turn = 60.0 * f64::from(has(FLIP_DIAGONAL)) + 120.0 * f64::from(has(TURN_120));
            return transform.then(flip).then(Transform::turn(turn)).then(Transform::shift(shift));
        }
        if has(FLIP_DIAGONAL) {
            // Its width and height change places, and its bottom left corner stays.
            transform = transform.then(Transform { x: [0.0, 1.0], y: [1.0, 0.0], origin: [0.0; 2] });
            shift = along(shift, [1.0; 2], (height - width) / 2.0);
        }
        transform.then(flip).then(Transform::shift(shift))
    }

    /// The size at which a layer draws it, and the centre of that box from the cell's corner.
    pub fn in_cell(&self, grid: &Grid) -> (Point, Point) {
        let size = if self.tileset.fills_cell { grid.tile_size } else { self.size(grid) };
        (size, [size[0] / 2.0, grid.cell[1] - size[1] / 2.0])
    }
}

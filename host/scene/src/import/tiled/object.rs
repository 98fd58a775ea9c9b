//! An object of an object layer, or a tile's collider, with what its template supplies.

use std::path::Path;
use std::rc::Rc;

use enginebay_text::{grouped, shortened};
use enginebay_world::MinMax;

use super::context::Context;
use super::grid::Grid;
use super::marks::{self, Attributes, Marks};
use super::tileset::{PlacedTile, Tilesets};
use super::{cells, files};
use crate::import::Read;
use crate::import::document::{Item, Node};
use crate::import::outline::{Outline, Transform};
use crate::limits::{CHAIN_POINTS, POLYGON_POINTS};
use crate::polygon::{Point, along};

#[derive(Clone, Default)]
pub struct Object {
    id: Option<u32>,
    name: String,
    class: String,
    position: Point,
    size: Point,
    /// Degrees, clockwise about its position.
    pub rotation: Option<f64>,
    shape: ObjectShape,
    pub tile: Option<PlacedTile>,
    attributes: Attributes,
    pub marks: Marks,
}

#[derive(Clone, Default)]
enum ObjectShape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    /// A polygon or a line, from its position.
    Points(Rc<Outline>),
    Point,
    Text,
}

impl Object {
    /// A collider has no `tilesets`, and so no tile. That also ends a circle of files that name each other.
    pub fn read(
        node: &Node,
        tilesets: Option<&Tilesets>,
        folder: &Path,
        context: &mut Context,
    ) -> Read<Object> {
        let base = match node.get("template") {
            Some(path) => Object::clone(&*template(&path, tilesets.is_some(), folder, context)?),
            None => Object::default(),
        };
        let mut object = base.overridden(node, tilesets, context)?;
        object.marks = object.attributes.marks(&object.name, &object.class, context);
        if matches!(object.shape, ObjectShape::Ellipse) && matches!(object.centred(), Outline::Polygon(_)) {
            context.warnings.add("ellipses that are not circles are taken as polygons", &object.label(""));
        }
        Ok(object)
    }

    /// An object that stands for the tile in a cell.
    pub fn of_cell(tile: PlacedTile, corner: Point, grid: &Grid) -> Object {
        let (size, center) = tile.in_cell(grid);
        let [x, y] = tile.alignment(grid);
        let position = along(along(corner, center, 1.0), [(x - 0.5) * size[0], (y - 0.5) * size[1]], 1.0);
        Object { position: grid.unprojected(position), size, tile: Some(tile), ..Object::default() }
    }

    fn overridden(mut self, node: &Node, tilesets: Option<&Tilesets>, context: &mut Context) -> Read<Object> {
        let text = |own: &str, base: String| if own.is_empty() { base } else { shortened(own) };
        let pair = |keys: [&str; 2]| {
            Read::Ok([node.pixels(keys[0])?, node.pixels(keys[1])?].map(|it| it.unwrap_or(0.0)))
        };
        // As in Tiled, an instance replaces its template's size only with a whole one.
        let size = pair(["width", "height"])?;
        let keeps_size = self.size != [0.0; 2] && size.iter().any(|&side| side <= 0.0);
        self.attributes.update(node, context)?;
        Ok(Object {
            id: node.whole("id")?,
            name: text(&node.text("name"), self.name),
            class: text(&marks::class(node), self.class),
            position: pair(["x", "y"])?,
            size: if keeps_size { self.size } else { size },
            rotation: node.number("rotation")?.or(self.rotation),
            shape: shape(node)?.unwrap_or(self.shape),
            tile: match (node.get("gid"), tilesets) {
                (Some(id), Some(tilesets)) => tilesets.get(cells::id(&id)?)?,
                _ => self.tile,
            },
            ..self
        })
    }

    /// Its name, or else one that finds it in the editor.
    pub fn label(&self, layer: &str) -> String {
        let prefix =
            [&*self.class, layer, "object"].into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        match self.id {
            _ if !self.name.is_empty() => self.name.clone(),
            Some(id) => format!("{prefix} {id}"),
            None => String::new(),
        }
    }

    /// Whether a game may look for it, though it is not solid: a point, or anything that has been told from scenery.
    pub fn is_marker(&self) -> bool {
        let is_point = !self.has_outline() && !matches!(self.shape, ObjectShape::Text);
        let has_data =
            !self.marks.data.is_empty() || self.tile.as_ref().is_some_and(|it| !it.marks().data.is_empty());
        is_point || !self.name.is_empty() || has_data
    }

    pub fn has_outline(&self) -> bool {
        match self.shape {
            _ if self.tile.is_some() => true,
            ObjectShape::Points(_) => true,
            ObjectShape::Point | ObjectShape::Text => false,
            // Before Tiled 1.1, this was the way to mark a point.
            _ => self.size != [0.0; 2],
        }
    }

    /// Where its body's origin is in the picture, and its outlines from there, before its rotation. The origin is
    /// its middle, but for a polygon or a line, which keep their own.
    pub fn placed(&self, grid: &Grid, offset: Point) -> (Point, Vec<(Outline, Marks)>) {
        let projection = grid.projection;
        let slant = Transform { origin: [0.0; 2], ..projection };
        let (middle, outlines) = match (&self.tile, &self.shape) {
            (Some(tile), _) => {
                let size =
                    [0, 1].map(|i| if self.size[i] == 0.0 { tile.size(grid)[i] } else { self.size[i] });
                let (drawn, [x, y]) = (tile.drawn(grid, size), tile.alignment(grid));
                let outlines =
                    tile.outlines(grid).into_iter().map(|(outline, marks)| (outline.moved(&drawn), marks));
                ([(0.5 - x) * size[0], (0.5 - y) * size[1]], outlines.collect())
            }
            (None, ObjectShape::Points(outline)) => {
                ([0.0; 2], vec![(outline.moved(&slant), Marks::default())])
            }
            (None, _) => {
                let middle = slant.apply(self.size.map(|it| it / 2.0));
                (middle, vec![(self.centred().moved(&slant), Marks::default())])
            }
        };
        let pivot = along(projection.apply(self.position), offset, 1.0);
        (along(pivot, Transform::turn(self.rotation.unwrap_or(0.0)).apply(middle), 1.0), outlines)
    }

    /// The outline that fills its box, about the middle of that.
    fn centred(&self) -> Outline {
        let [x, y] = self.size.map(|it| it.abs() / 2.0);
        match self.shape {
            ObjectShape::Ellipse => Outline::circle([0.0; 2], 1.0).moved(&Transform::scale([x, y])),
            ObjectShape::Capsule => {
                let radius = x.at_most(y);
                Outline::Round { ends: [[radius - x, radius - y], [x - radius, y - radius]], radius }
            }
            _ => Outline::rectangle([2.0 * x, 2.0 * y]).moved(&Transform::shift([-x, -y])),
        }
    }
}

fn template(path: &Item, has_tile: bool, folder: &Path, context: &mut Context) -> Read<Rc<Object>> {
    let key = (files::named(path, folder), has_tile);
    if let Some(known) = context.files.templates.get(&key) {
        return Ok(known.clone());
    }
    let object = Rc::new(files::read(path, folder, "template", context, |root, folder, context| {
        let tilesets = has_tile.then(|| Tilesets::read(root, folder, context)).transpose()?;
        Object::default().overridden(&root.require("object")?.open()?, tilesets.as_ref(), context)
    })?);
    context.files.templates.insert(key, object.clone());
    Ok(object)
}

/// `None` if the object does not say.
fn shape(node: &Node) -> Read<Option<ObjectShape>> {
    // XML has an empty element where JSON has `true`.
    let is = |key| if node.is_xml() { Ok(node.has(key)) } else { node.flag(key).map(|it| it == Some(true)) };
    Ok(Some(if let Some(polygon) = node.get("polygon") {
        ObjectShape::Points(Outline::Polygon(points(polygon, POLYGON_POINTS)?).into())
    } else if let Some(line) = node.get("polyline") {
        ObjectShape::Points(Outline::line(points(line, CHAIN_POINTS)?).into())
    } else if is("ellipse")? {
        ObjectShape::Ellipse
    } else if is("capsule")? {
        ObjectShape::Capsule
    } else if is("point")? {
        ObjectShape::Point
    } else if node.has("text") {
        ObjectShape::Text
    } else {
        return Ok(None);
    }))
}

fn points(item: Item, most: usize) -> Read<Vec<Point>> {
    let points: Read<Vec<_>> = if item.is_list() {
        let point = |entry: Item| {
            let entry = entry.open()?;
            Ok([entry.pixels("x")?, entry.pixels("y")?].map(|it| it.unwrap_or(0.0)))
        };
        item.entries()?.into_iter().take(most + 1).map(point).collect()
    } else {
        let list = item.open()?.require("points")?;
        let point = |word: &str| {
            let number = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite());
            let pair = word.split_once(',').and_then(|(x, y)| number(x).zip(number(y)));
            let (x, y) =
                pair.ok_or_else(|| list.error(format!("holds \"{}\", which is not x,y", shortened(word))))?;
            Ok([list.bounded_pixels(x)?, list.bounded_pixels(y)?])
        };
        list.text().split_whitespace().take(most + 1).map(point).collect()
    };
    let too_many = || item.error(format!("has more points than the limit of {}", grouped(most)));
    points.and_then(|points| if points.len() > most { Err(too_many()) } else { Ok(points) })
}

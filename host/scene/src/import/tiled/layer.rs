//! A map's layers as one list, each with what its groups pass down.

use enginebay_text::{grouped, shortened};

use super::cells::{Block, MapSize};
use super::context::Context;
use super::marks::Marks;
use crate::import::document::{Item, Node};
use crate::import::{Read, limits};
use crate::polygon::{Point, along};

pub struct Layer<'d> {
    /// Its place in the order of drawing.
    pub number: usize,
    pub name: String,
    pub marks: Marks,
    /// In pixels.
    pub offset: Point,
    pub content: Content<'d>,
}

pub enum Content<'d> {
    Tiles(Vec<Block<'d>>),
    Objects(Vec<Item<'d>>),
}

/// In the order of drawing. No tile is decoded yet, but their number is held to its limit.
pub fn read_all<'d>(map: &Node<'d>, context: &mut Context) -> Read<Vec<Layer<'d>>> {
    let mut walk = Walk { map_size: MapSize::of(map)?, context, layers: Vec::new(), cells: 0 };
    walk.group(map, &Marks::default(), [0.0; 2], 0).map(|()| walk.layers)
}

struct Walk<'w, 'd, 'o> {
    map_size: MapSize<'d>,
    context: &'w mut Context<'o>,
    layers: Vec<Layer<'d>>,
    cells: u64,
}

impl<'d> Walk<'_, 'd, '_> {
    fn group(&mut self, group: &Node<'d>, marks: &Marks, offset: Point, depth: usize) -> Read {
        if depth > limits::NESTING {
            return Err(group
                .item
                .error(format!("is nested deeper than the limit of {} groups", limits::NESTING)));
        }
        let is_layer = |item: &Item| !matches!(item.key(), "tileset" | "properties" | "editorsettings");
        let items = if group.is_xml() {
            group.elements().filter(is_layer).collect()
        } else {
            group.list("layers")?
        };
        for item in items {
            let node = item.open()?;
            let name = shortened(&node.text("name"));
            let marks = Marks::read(&node, &name, &node.text("class"), self.context)?.over(marks);
            let own = [node.pixels("offsetx")?.unwrap_or(0.0), node.pixels("offsety")?.unwrap_or(0.0)];
            let offset = along(offset, own, 1.0);
            let content = match &*node.kind().to_ascii_lowercase() {
                "layer" | "tilelayer" => Content::Tiles(self.blocks(&node)?),
                "objectgroup" => Content::Objects(node.all("object")?),
                "group" => {
                    self.group(&node, &marks, offset, depth + 1)?;
                    continue;
                }
                "imagelayer" => {
                    self.context.warnings.add("left out image layers", &name);
                    continue;
                }
                other => {
                    self.context.warnings.add("left out layers of unknown kinds", other);
                    continue;
                }
            };
            self.layers.push(Layer { number: self.layers.len(), name, marks, offset, content });
        }
        Ok(())
    }

    fn blocks(&mut self, layer: &Node<'d>) -> Read<Vec<Block<'d>>> {
        let blocks = Block::all(layer, &self.map_size)?;
        self.cells = blocks.iter().fold(self.cells, |sum, block| sum.saturating_add(block.cells()));
        if self.cells > limits::CELLS {
            let limit = grouped(limits::CELLS);
            return Err(layer
                .item
                .error(format!("with this layer, the map has more cells than the limit of {limit}")));
        }
        Ok(blocks)
    }
}

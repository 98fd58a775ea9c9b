//! A set of boxes that is built at once and then only searched, by either method.

use super::grid::{Grid, Scope};
use super::quadtree::Quadtree;
use super::search::Search;
use crate::math::Aabb;
use crate::pool::ThreadPool;
use crate::simd::{Level, dispatch};
use crate::table::ShapeIx;

#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// With the side of its finest cells, or else cells that fit the boxes.
    Grid {
        cell_size: Option<f32>,
    },
    Quadtree,
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub bounds: Aabb,
    pub shape: ShapeIx,
}

#[derive(Clone)]
pub enum Index {
    Grid(Grid),
    Quadtree(Quadtree),
}

impl Index {
    pub fn new(method: Method) -> Index {
        match method {
            Method::Grid { cell_size } => Index::Grid(Grid::new(cell_size)),
            Method::Quadtree => Index::Quadtree(Quadtree::default()),
        }
    }

    pub fn build(&mut self, boxes: &[Entry], pool: &mut ThreadPool) {
        match self {
            Index::Grid(grid) => grid.build(boxes, pool),
            Index::Quadtree(tree) => tree.build(boxes),
        }
    }

    /// Adds a hit for each box that overlaps one of the areas; some perhaps twice.
    pub fn search(&self, level: Level, scope: Scope, search: &mut Search) {
        match self {
            Index::Grid(grid) if grid.is_empty() || search.areas.is_empty() => {}
            Index::Grid(grid) => {
                dispatch!(level.narrowed(search.areas.len().max(grid.shapes().len())), width => grid.search(width, scope, search))
            }
            Index::Quadtree(tree) => {
                search
                    .areas
                    .iter()
                    .zip(&search.queries)
                    .for_each(|(area, &query)| tree.search(area, query, &mut search.hits));
            }
        }
    }

    pub fn grid(&self) -> Option<&Grid> {
        if let Index::Grid(grid) = self { Some(grid) } else { None }
    }

    /// The cells in use.
    pub fn cells(&self) -> Box<dyn Iterator<Item = Aabb> + '_> {
        match self {
            Index::Grid(grid) => Box::new(grid.cells()),
            Index::Quadtree(tree) => Box::new(tree.cells()),
        }
    }
}

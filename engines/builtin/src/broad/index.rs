//! A set of boxes that is built at once and then only searched, by either method.

use super::grid::Grid;
use super::quadtree::Quadtree;
use crate::math::Aabb;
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

    pub fn build(&mut self, boxes: &[Entry]) {
        match self {
            Index::Grid(grid) => grid.build(boxes),
            Index::Quadtree(tree) => tree.build(boxes),
        }
    }

    /// Adds to `found` each shape whose box overlaps `area`; some perhaps twice.
    #[inline]
    pub fn search(&self, area: &Aabb, found: &mut Found) {
        match self {
            Index::Grid(grid) => grid.search(area, found),
            Index::Quadtree(tree) => tree.search(area, found),
        }
    }

    /// The cells in use.
    pub fn cells(&self) -> Box<dyn Iterator<Item = Aabb> + '_> {
        match self {
            Index::Grid(grid) => Box::new(grid.cells()),
            Index::Quadtree(tree) => Box::new(tree.cells()),
        }
    }
}

/// The result of searches.
#[derive(Default)]
pub struct Found {
    room: Vec<ShapeIx>,
    count: usize,
}

impl Found {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    pub fn shapes(&self) -> &[ShapeIx] {
        &self.room[..self.count]
    }

    /// Keeps those, from the `first` on, that `keep` accepts.
    #[inline]
    pub fn retain_from(&mut self, first: usize, keep: impl Fn(ShapeIx) -> bool) {
        for place in first..std::mem::replace(&mut self.count, first) {
            let shape = self.room[place];
            self.room[self.count] = shape;
            self.count += usize::from(keep(shape));
        }
    }

    /// Writes every entry and keeps the overlapping ones, which spares a branch that cannot be predicted.
    #[inline]
    pub fn sift(&mut self, entries: &[Entry], area: &Aabb) {
        if self.room.len() < self.count + entries.len() {
            self.room.resize(self.count + entries.len(), ShapeIx(0));
        }
        let (room, mut count) = (&mut self.room[..], self.count);
        for entry in entries {
            room[count] = entry.shape;
            count += usize::from(entry.bounds.overlaps(area));
        }
        self.count = count;
    }
}

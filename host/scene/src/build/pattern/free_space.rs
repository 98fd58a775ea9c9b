//! The free space that is left in a scatter's area.

use enginebay_api::Vec2;
use enginebay_world::{Bounds, Convex, Filter, MinMax, Near, World};

/// The circle around a copy.
#[derive(Clone, Copy)]
pub struct Disc {
    pub center: Vec2,
    pub radius: f32,
}

pub struct FreeSpace<'w> {
    /// With the shapes that were there before.
    world: &'w World,
    near: Vec<Near>,
    gap: f32,
    /// A grid so coarse that a disc can meet only those in the cells around its own.
    corner: Vec2,
    cell: f32,
    columns: usize,
    rows: usize,
    /// For each cell, its latest disc.
    latest: Vec<Option<u32>>,
    /// Each with the one before it in its cell.
    discs: Vec<(Disc, Option<u32>)>,
}

impl<'w> FreeSpace<'w> {
    /// For `count` discs of at most `radius`, which stay `gap` away from everything.
    pub fn new(area: Bounds, count: u64, radius: f32, gap: f32, world: &'w World) -> FreeSpace<'w> {
        let size = area.max - area.min;
        // About a cell for each disc, however sparse they are and however thin the area is.
        let sparse = (size.x * size.y / count as f32).sqrt().at_least(size.x.at_least(size.y) / count as f32);
        let cell = (2.0 * radius + gap).at_least(sparse).at_least(f32::MIN_POSITIVE);
        let [columns, rows] = [size.x, size.y].map(|side| (side / cell) as usize + 1);
        let (near, latest) = (Vec::new(), vec![None; columns * rows]);
        FreeSpace { world, near, gap, corner: area.min, cell, columns, rows, latest, discs: Vec::new() }
    }

    /// Takes the disc's space and returns true, if all of it is free.
    pub fn take(&mut self, disc: Disc) -> bool {
        let at = (disc.center - self.corner) / self.cell;
        let (column, row) = ((at.x as usize).min(self.columns - 1), (at.y as usize).min(self.rows - 1));
        let clearance = disc.radius + self.gap;
        let around = |index: usize, count: usize| index.saturating_sub(1)..(index + 2).min(count);
        for row in around(row, self.rows) {
            for column in around(column, self.columns) {
                let mut next = self.latest[row * self.columns + column];
                while let Some((other, before)) = next.map(|index| self.discs[index as usize]) {
                    if (other.center - disc.center).length() < clearance + other.radius {
                        return false;
                    }
                    next = before;
                }
            }
        }
        self.world.shapes_near(&Convex::point(disc.center), clearance, &Filter::default(), &mut self.near);
        if self.near.iter().any(|it| it.separation.distance < clearance) {
            return false;
        }
        let before = self.latest[row * self.columns + column].replace(self.discs.len() as u32);
        self.discs.push((disc, before));
        true
    }
}

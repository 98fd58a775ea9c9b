//! A spatial hash grid, built at once by counting sort and then only searched.
//!
//! Boxes are sorted into levels by size, so that huge and tiny ones can live together. A level's cells are as
//! large as its largest box, and a box is filed under its lowest corner alone: no box fills more than one cell.
//! The cells of one row hash to neighbouring buckets, so a search reads a few unbroken runs of memory.

use enginebay_api::Vec2;

use super::index::{Entry, Found};
use crate::math::Aabb;

/// Each level holds boxes up to four times as large as those of the one before; the outermost hold the rest.
const LEVELS: usize = 12;
/// A doubling of a positive float adds this to its bits, which makes them a cheap logarithm.
const OCTAVE: i64 = 1 << 23;
/// A level with no more boxes than this is quicker to read whole.
const FEW: u32 = 12;
/// Spreads the rows of a sparse level over its buckets: 2^32 divided by the golden ratio.
const SCATTER: u32 = 0x9e37_79b9;

#[derive(Clone, Copy, Default)]
struct Level {
    count: u32,
    bounds: Aabb,
    /// The greatest width and height of its boxes.
    extent: Vec2,
    cells_a_metre: Vec2,
    /// How far apart the buckets of neighbouring rows are.
    stride: u32,
    /// One less than its number of buckets, which is a power of two.
    mask: u32,
    first_bucket: u32,
}

impl Level {
    #[inline]
    fn cell(&self, point: Vec2) -> [i32; 2] {
        // `floor` would be a library call on the oldest CPUs that this is compiled for.
        let floor = |x: f32| (x as i32).wrapping_sub(i32::from(x < x as i32 as f32 && x > i32::MIN as f32));
        [floor(point.x * self.cells_a_metre.x), floor(point.y * self.cells_a_metre.y)]
    }

    #[inline]
    fn bucket(&self, [column, row]: [i32; 2]) -> u32 {
        (column as u32).wrapping_add((row as u32).wrapping_mul(self.stride)) & self.mask
    }

    /// Chooses the cells and the hash, once all boxes are counted.
    fn lay_out(&mut self, first_bucket: u32, cell_size: Option<f32>) {
        // A search subtracts the extent from a corner, and must not lose a box to rounding there.
        let farthest = self.bounds.max.max(-self.bounds.min);
        self.extent = self.extent * 1.001 + (farthest * 4.0 * f32::EPSILON).min(self.extent);
        let cell = cell_size.map_or(self.extent, Vec2::splat);
        self.cells_a_metre = Vec2::new(1.0 / cell.x, 1.0 / cell.y).min(Vec2::splat(1e6));
        self.first_bucket = first_bucket;
        self.mask = if self.count <= FEW { 0 } else { (2 * self.count).next_power_of_two() - 1 };
        let (low, high) = (self.cell(self.bounds.min), self.cell(self.bounds.max));
        let [columns, rows] = [0, 1].map(|axis| u64::from(high[axis].abs_diff(low[axis])) + 1);
        let dense = columns.saturating_mul(rows) <= 2 * u64::from(self.mask);
        self.stride = if dense { columns as u32 } else { SCATTER };
    }
}

#[derive(Default)]
pub struct Grid {
    cell_size: Option<f32>,
    levels: Vec<Level>,
    /// Where each bucket's entries start, and after them where the last one's end.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    /// While building: each box's level, and then its bucket.
    keys: Vec<u32>,
}

impl Grid {
    pub fn new(cell_size: Option<f32>) -> Grid {
        Grid { cell_size, ..Grid::default() }
    }

    pub fn build(&mut self, boxes: &[Entry]) {
        let scale = |entry: &Entry| i64::from(entry.bounds.size().x.max(entry.bounds.size().y).to_bits());
        // The typical size lies in the middle of a level, so that boxes much alike stay together.
        let typical = boxes.iter().map(scale).sum::<i64>() / boxes.len().max(1) as i64;
        let fitted = typical - OCTAVE - (LEVELS as i64 / 3) * 2 * OCTAVE;
        let smallest = self.cell_size.map_or(fitted, |size| i64::from(size.to_bits()) - 2 * OCTAVE);

        let mut levels = [Level::default(); LEVELS];
        self.keys.clear();
        self.keys.extend(boxes.iter().map(|entry| {
            let index = ((scale(entry) - smallest) / (2 * OCTAVE)).clamp(0, LEVELS as i64 - 1);
            let level = &mut levels[index as usize];
            level.count += 1;
            level.bounds = level.bounds.union(&entry.bounds);
            level.extent = level.extent.max(entry.bounds.size());
            index as u32
        }));

        self.levels.clear();
        let mut buckets = 0;
        for (level, index) in levels.iter_mut().zip(0..).filter(|(level, _)| level.count > 0) {
            level.lay_out(buckets, self.cell_size.map(|size| size * (1 << (2 * index)) as f32));
            buckets += level.mask + 1;
            self.levels.push(*level);
        }

        self.starts.clear();
        self.starts.resize(buckets as usize + 1, 0);
        for (key, entry) in self.keys.iter_mut().zip(boxes) {
            let level = &levels[*key as usize];
            *key = level.first_bucket + level.bucket(level.cell(entry.bounds.min));
            self.starts[*key as usize] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.entries.resize(boxes.len(), Entry::default());
        for (&key, entry) in self.keys.iter().zip(boxes).rev() {
            self.starts[key as usize] -= 1;
            self.entries[self.starts[key as usize] as usize] = *entry;
        }
    }

    /// The cells under which boxes are filed.
    pub fn cells(&self) -> impl Iterator<Item = Aabb> {
        self.levels.iter().flat_map(|level| {
            let first = self.starts[level.first_bucket as usize] as usize;
            let entries = &self.entries[first..first + level.count as usize];
            entries.chunk_by(|a, b| level.cell(a.bounds.min) == level.cell(b.bounds.min)).map(|together| {
                let [column, row] = level.cell(together[0].bounds.min).map(|index| index as f32);
                let corner = |x: f32, y: f32| Vec2::new(x / level.cells_a_metre.x, y / level.cells_a_metre.y);
                Aabb { min: corner(column, row), max: corner(column + 1.0, row + 1.0) }
            })
        })
    }

    /// Rows that share buckets may find a shape twice.
    #[inline]
    pub fn search(&self, area: &Aabb, found: &mut Found) {
        for level in self.levels.iter().filter(|level| level.bounds.overlaps(area)) {
            let starts = &self.starts[level.first_bucket as usize..];
            let mut read = |first: u32, last: u32| {
                found.sift(
                    &self.entries[starts[first as usize] as usize..starts[last as usize + 1] as usize],
                    area,
                );
            };
            if level.mask == 0 {
                read(0, 0);
                continue;
            }
            let [left, bottom] = level.cell((area.min - level.extent).max(level.bounds.min));
            let [right, top] = level.cell(area.max.min(level.bounds.max));
            let cells = (f64::from(right.abs_diff(left)) + 1.0) * (f64::from(top.abs_diff(bottom)) + 1.0);
            if cells > f64::from(level.count) {
                read(0, level.mask);
                continue;
            }
            for row in bottom..=top {
                let (first, last) = (level.bucket([left, row]), level.bucket([right, row]));
                if first <= last {
                    read(first, last);
                } else {
                    read(first, level.mask);
                    read(0, last);
                }
            }
        }
    }
}

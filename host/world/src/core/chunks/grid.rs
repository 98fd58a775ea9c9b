//! The squares that a world is cut into.

use enginebay_api::Vec2;

use crate::Bounds;

/// Something that covers more chunks than this is not filed under each of them.
const MOST_COVERED: f64 = 256.0;

/// A square, by row and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Chunk(i32, i32);

impl Chunk {
    pub fn with_neighbours(self) -> impl Iterator<Item = Chunk> {
        (0..9).map(move |i| Chunk(self.0.saturating_add(i / 3 - 1), self.1.saturating_add(i % 3 - 1)))
    }

    /// The rows plus the columns between two chunks.
    pub fn steps_to(self, other: Chunk) -> u64 {
        u64::from(self.0.abs_diff(other.0)) + u64::from(self.1.abs_diff(other.1))
    }

    /// The block of chunks from this one up to another, cut across its longer side: the corners of each half.
    pub fn halves_to(self, high: Chunk) -> [[Chunk; 2]; 2] {
        let [rows, columns] = [high.0.abs_diff(self.0), high.1.abs_diff(self.1)];
        let (row, column) = (self.0 + (rows / 2) as i32, self.1 + (columns / 2) as i32);
        if rows > columns {
            [[self, Chunk(row, high.1)], [Chunk(row + 1, self.1), high]]
        } else {
            [[self, Chunk(high.0, column)], [Chunk(self.0, column + 1), high]]
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub size: f32,
}

impl Grid {
    pub fn chunk_at(self, point: Vec2) -> Chunk {
        Chunk((point.y / self.size).floor() as i32, (point.x / self.size).floor() as i32)
    }

    pub fn bounds(self, Chunk(row, column): Chunk) -> Bounds {
        let min = Vec2::new(column as f32, row as f32) * self.size;
        Bounds { min, max: min + Vec2::splat(self.size) }
    }

    /// From a point to the nearest part of a chunk.
    pub fn distance(self, chunk: Chunk, point: Vec2) -> f32 {
        let Bounds { min, max } = self.bounds(chunk);
        (point - point.max(min).min(max)).length()
    }

    /// Every chunk that an area overlaps.
    pub fn span(self, area: Bounds) -> impl Iterator<Item = Chunk> + Clone {
        let (low, high) = (self.chunk_at(area.min), self.chunk_at(area.max));
        let count = |low: i32, high: i32| (i64::from(high) - i64::from(low) + 1).max(0);
        let (rows, columns) = (count(low.0, high.0), count(low.1, high.1));
        // An optimised `flat_map` compares the ends of a range before it knows that it has one, which valgrind reports.
        (0..rows.saturating_mul(columns)).map(move |i| {
            Chunk(low.0.wrapping_add((i / columns) as i32), low.1.wrapping_add((i % columns) as i32))
        })
    }

    /// The same, unless they are too many.
    pub fn chunks_in(self, area: Bounds) -> Option<impl Iterator<Item = Chunk> + Clone> {
        let across = (area.max - area.min) / self.size;
        ((f64::from(across.x) + 1.0) * (f64::from(across.y) + 1.0) <= MOST_COVERED).then(|| self.span(area))
    }
}

//! A spatial hash grid, built at once by counting sort and then only searched.
//!
//! Boxes are sorted into levels by size, so that huge and tiny ones can live together. A level's cells are as
//! large as its largest box, and a box is filed under its lowest corner alone: no box fills more than one cell.
//! The cells of one row hash to neighbouring buckets, so a search reads a few unbroken runs, a vector of boxes at a time.

mod build;
mod crowd;

use bytemuck::{Zeroable, cast_mut};
use enginebay_api::Vec2;

use super::search::{Run, Search};
use crate::math::{Aabb, ROUNDER};
use crate::simd::{Column, Indices, LANES, Part, Real, Width, each_bit, first_lanes};
use crate::table::ShapeIx;

/// Each level holds boxes up to four times as large as those of the one before; the outermost hold the rest.
const LEVELS: usize = 12;
/// A level with no more boxes than this is quicker to read whole.
const FEW: u32 = 2 * LANES as u32;
/// Spreads the rows of a sparse level over its buckets: 2^32 divided by the golden ratio.
const SCATTER: u32 = 0x9e37_79b9;
/// Cells farther than this from the origin are one with the last.
const FARTHEST_CELL: f32 = 4e6;
/// Boxes, or runs: a grid starts with room for this many, so that a small scene does not allocate each time it sets a record.
const FIRST_ROOM: usize = 1024;
/// The rows that an area like the boxes of a level spans.
const USUAL_ROWS: u32 = 3;

/// The cell of a coordinate, as a real whose bits count cells.
#[inline(always)]
fn cell<R: Real>(coordinate: R, cells_a_metre: f32) -> R {
    (coordinate * cells_a_metre).within(coordinate.like(FARTHEST_CELL)) + ROUNDER
}

#[derive(Clone, Copy, Default)]
struct GridLevel {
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

impl GridLevel {
    #[inline]
    fn cell(&self, point: Vec2) -> [u32; 2] {
        [cell(point.x, self.cells_a_metre.x).to_bits(), cell(point.y, self.cells_a_metre.y).to_bits()]
    }

    #[inline(always)]
    fn bucket(&self, [column, row]: [u32; 2]) -> u32 {
        column.wrapping_add(row.wrapping_mul(self.stride)) & self.mask
    }

    /// Chooses the cells and the hash, once all boxes are counted.
    fn lay_out(&mut self, first_bucket: u32, cell_size: Option<f32>) {
        // A search subtracts the extent from a corner, and must not lose a box to rounding there.
        let farthest = self.bounds.max.max(-self.bounds.min);
        self.extent = self.extent * 1.001 + (farthest * 4.0 * f32::EPSILON).min(self.extent);
        let cell = cell_size.map_or(self.extent, Vec2::splat);
        self.cells_a_metre = Vec2::new(1.0 / cell.x, 1.0 / cell.y).min(Vec2::splat(1e6));
        self.first_bucket = first_bucket;
        let (low, high) = (self.cell(self.bounds.min), self.cell(self.bounds.max));
        let [columns, rows] = [0, 1].map(|axis| u64::from(high[axis].abs_diff(low[axis])) + 1);
        let buckets = (columns * rows).min(2 * u64::from(self.count)) as u32;
        self.mask = if self.count <= FEW { 0 } else { buckets.next_power_of_two() - 1 };
        self.stride = if columns * rows <= 2 * u64::from(self.mask) + 2 { columns as u32 } else { SCATTER };
    }

    /// The cells under which boxes that overlap some areas may be filed, and the lanes that have any.
    #[inline(always)]
    fn reach<W: Width>(&self, width: W, areas: &[Column; 4], count: usize) -> ([Indices; 4], u32) {
        let (Aabb { min, max }, mut cells, mut bits) = (self.bounds, [Indices::default(); 4], 0);
        for part in Part::covering(width, count) {
            let area = part.get_four(areas);
            let own = [part.splat(min.x), part.splat(min.y), part.splat(max.x), part.splat(max.y)];
            bits |= part.bits(!Aabb::are_apart(area, own));
            let (extent, scale) =
                ([self.extent.x, self.extent.y], [self.cells_a_metre.x, self.cells_a_metre.y]);
            for axis in 0..2 {
                part.set(
                    cast_mut(&mut cells[axis]),
                    cell((area[axis] - extent[axis]).at_least(own[axis]), scale[axis]),
                );
                part.set(
                    cast_mut(&mut cells[axis + 2]),
                    cell(area[axis + 2].at_most(own[axis + 2]), scale[axis]),
                );
            }
        }
        (cells, bits & first_lanes(count))
    }
}

/// Which of a grid's boxes are searched.
#[derive(Clone, Copy)]
pub enum Scope {
    All,
    Crowd,
    AllButCrowd,
}

#[derive(Clone, Default)]
pub struct Grid {
    cell_size: Option<f32>,
    /// The first has the most boxes, which are called the *crowd*.
    levels: Vec<GridLevel>,
    /// Where each bucket's entries start, and after them where the last one's end.
    starts: Vec<u32>,
    /// The entries' lowest x and y and highest x and y, and their shapes, with room to read 16 from any.
    corners: [Vec<f32>; 4],
    shapes: Vec<u32>,
    /// The bucket of each entry.
    buckets: Vec<u32>,
    /// While building: each box's level, and then its bucket.
    keys: Vec<u32>,
}

impl Grid {
    pub fn new(cell_size: Option<f32>) -> Grid {
        let mut grid = Grid { cell_size, ..Grid::default() };
        [&mut grid.keys, &mut grid.shapes, &mut grid.buckets]
            .into_iter()
            .for_each(|list| list.reserve(FIRST_ROOM));
        grid.corners.iter_mut().for_each(|column| column.reserve(FIRST_ROOM));
        grid.starts.reserve(4 * FIRST_ROOM);
        grid.levels.reserve(LEVELS);
        grid
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// The shapes of the entries, in their order.
    pub fn shapes(&self) -> &[ShapeIx] {
        bytemuck::cast_slice(&self.shapes[..self.shapes.len().saturating_sub(LANES)])
    }

    /// The cells under which boxes are filed.
    pub fn cells(&self) -> impl Iterator<Item = Aabb> {
        self.levels.iter().flat_map(|level| {
            let first = self.starts[level.first_bucket as usize] as usize;
            let cell_of =
                |place: usize| level.cell(Vec2::new(self.corners[0][place], self.corners[1][place]));
            let places = first..first + level.count as usize;
            places.filter(move |&place| place == first || cell_of(place) != cell_of(place - 1)).map(
                move |place| {
                    let [column, row] = cell_of(place).map(|bits| f32::from_bits(bits) - ROUNDER - 0.5);
                    let corner =
                        |x: f32, y: f32| Vec2::new(x / level.cells_a_metre.x, y / level.cells_a_metre.y);
                    Aabb { min: corner(column, row), max: corner(column + 1.0, row + 1.0) }
                },
            )
        })
    }

    /// Rows that share buckets may find a shape twice.
    #[inline(always)]
    pub fn search<W: Width>(&self, width: W, scope: Scope, search: &mut Search) {
        let levels = match scope {
            Scope::All => &self.levels[..],
            Scope::Crowd => &self.levels[..1],
            Scope::AllButCrowd => &self.levels[1..],
        };
        let mut runs = Runs { room: std::mem::take(&mut search.runs), count: 0 };
        for (areas, first) in search.areas.chunks(LANES).zip((0..).step_by(LANES)) {
            let (mut columns, which) = ([Column::zeroed(); 4], Indices::counting(areas.len()));
            for part in Part::covering(width, areas.len()) {
                for (column, values) in columns.iter_mut().zip(part.index(areas, &which).read(Aabb::CORNERS))
                {
                    part.set(column, values);
                }
            }
            for level in levels {
                let ([left, bottom, right, top], bits) = level.reach(width, &columns, areas.len());
                for lane in each_bit(bits) {
                    let cells = [left.0[lane], bottom.0[lane], right.0[lane], top.0[lane]];
                    self.list_runs(level, cells, first + lane as u32, &mut runs);
                }
            }
        }
        self.read(width, &runs.room[..runs.count], search);
        search.runs = runs.room;
    }

    #[inline(always)]
    fn list_runs(&self, level: &GridLevel, [left, bottom, right, top]: [u32; 4], area: u32, runs: &mut Runs) {
        let starts = &self.starts[level.first_bucket as usize..];
        let run = |first: u32, last: u32| Run {
            area,
            first: starts[first as usize],
            end: starts[last as usize + 1],
        };
        let (columns, rows) = (right.wrapping_sub(left), top.wrapping_sub(bottom));
        if (u64::from(columns) + 1) * (u64::from(rows) + 1) > u64::from(level.mask) {
            return runs.push_if(true, run(0, level.mask));
        }
        // Going through the usual rows whether or not the area has them spares a branch that cannot be predicted.
        for row in 0..USUAL_ROWS.max(rows + 1) {
            let (first, is_in) = (level.bucket([left, bottom.wrapping_add(row)]), row <= rows);
            runs.push_if(is_in, run(first, level.mask.min(first + columns)));
            if first + columns > level.mask {
                runs.push_if(is_in, run(0, (first + columns) & level.mask));
            }
        }
    }

    #[inline(always)]
    fn read<W: Width>(&self, width: W, runs: &[Run], Search { areas, queries, hits, .. }: &mut Search) {
        let (mut count, room) = (hits.count, self.shapes.len());
        let [left, bottom, right, top] = self.corners.each_ref().map(|column| &column[..room]);
        for run in runs {
            let (Aabb { min, max }, query) = (areas[run.area as usize], queries[run.area as usize]);
            let area = [width.splat(min.x), width.splat(min.y), width.splat(max.x), width.splat(max.y)];
            let (mut first, end) = (run.first as usize, run.end as usize);
            let [hit_queries, hit_shapes] = hits.make_room(count + end - first);
            loop {
                let lanes = first..first + W::LANES;
                let boxes = [
                    width.load(&left[lanes.clone()]),
                    width.load(&bottom[lanes.clone()]),
                    width.load(&right[lanes.clone()]),
                    width.load(&top[lanes.clone()]),
                ];
                let bits = W::Real::bits(!Aabb::are_apart(area, boxes)) & first_lanes(end - first);
                hit_queries[count..count + W::LANES].fill(query);
                width.compress(bits, &self.shapes[lanes], &mut hit_shapes[count..count + W::LANES]);
                (count, first) = (count + bits.count_ones() as usize, first + W::LANES);
                if first >= end {
                    break;
                }
            }
        }
        hits.count = count;
    }
}

struct Runs {
    room: Vec<Run>,
    count: usize,
}

impl Runs {
    /// Leaves out a run that is empty.
    #[inline(always)]
    fn push_if(&mut self, wanted: bool, run: Run) {
        if self.count == self.room.len() {
            self.room.resize((2 * self.count).max(FIRST_ROOM), run);
        }
        self.room[self.count] = run;
        self.count += usize::from(wanted & (run.first < run.end));
    }
}

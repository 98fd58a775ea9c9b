//! The pairs within a grid's *crowd*, which is the level with the most boxes.
//!
//! Its entries lie in the order of their buckets, and a box can overlap only those of the cells around its own. So
//! neighbouring entries have their partners in two unbroken runs: those that follow them, and those of the next row.

use std::ops::Range;

use bytemuck::Zeroable;

use super::Grid;
use crate::broad::search::Hits;
use crate::math::Aabb;
use crate::simd::{Column, Indices, LANES, Part, Width, each_bit, first_lanes};
use crate::table::ShapeIx;

impl Grid {
    /// The crowd's places among the entries. There is none unless the cells fit the boxes.
    pub fn crowd(&self) -> Range<usize> {
        let Some(level) = self.levels.first().filter(|_| self.cell_size.is_none()) else { return 0..0 };
        let first = self.starts[level.first_bucket as usize] as usize;
        first..first + level.count as usize
    }

    /// Finds each pair within the crowd whose boxes overlap, and whose `known` boxes do not; some perhaps twice. It is
    /// found from one of its two places, 16 of which are taken at a time.
    #[inline(always)]
    pub fn join<W: Width>(&self, width: W, places: Range<usize>, known: &[Aabb], hits: &mut Hits) {
        let level = &self.levels[0];
        let starts = &self.starts[level.first_bucket as usize..];
        for first in places.clone().step_by(LANES) {
            let end = places.end.min(first + LANES);
            let block = Block::load(width, self, first..end, known);
            let [low, high] = [first, end - 1].map(|place| self.buckets[place] - level.first_bucket);
            // So many buckets on from one, which may wrap around, and the entries that this skips.
            let above = low.wrapping_add(level.stride).wrapping_sub(1) & level.mask;
            for (bucket, count, skipped) in [(low, high - low + 2, first + 1), (above, high - low + 3, 0)] {
                let beyond = bucket + count.min(level.mask + 1);
                let wrapped = beyond.saturating_sub(level.mask + 1);
                let [from, to] = [bucket, beyond - wrapped].map(|bucket| starts[bucket as usize] as usize);
                let runs = [from.max(skipped)..to, starts[0] as usize..starts[wrapped as usize] as usize];
                for run in runs {
                    block.meet(width, self, run, known, hits);
                }
                // In a level that is read whole, the entries that follow are all the partners.
                if level.mask == 0 {
                    break;
                }
            }
        }
    }
}

/// Up to 16 neighbouring entries.
struct Block {
    first: usize,
    lanes: u32,
    shapes: Indices,
    boxes: [Column; 4],
    known: [Column; 4],
}

impl Block {
    #[inline(always)]
    fn load<W: Width>(width: W, grid: &Grid, places: Range<usize>, known: &[Aabb]) -> Block {
        let (first, shapes) = (places.start, Indices::padded(&grid.shapes[places.clone()]));
        let mut columns = [[Column::zeroed(); 4]; 2];
        for part in Part::covering(width, LANES) {
            for (corner, value) in part.index(known, &shapes).read(Aabb::CORNERS).into_iter().enumerate() {
                part.set(
                    &mut columns[0][corner],
                    width.load(&grid.corners[corner][first + part.first_lane..]),
                );
                part.set(&mut columns[1][corner], value);
            }
        }
        Block { first, lanes: first_lanes(places.len()), shapes, boxes: columns[0], known: columns[1] }
    }

    /// Tests each entry of a run against all of its own.
    #[inline(always)]
    fn meet<W: Width>(&self, width: W, grid: &Grid, run: Range<usize>, known: &[Aabb], hits: &mut Hits) {
        let [left, bottom, right, top] = &grid.corners;
        let (left, bottom, right, top) =
            (&left[..run.end], &bottom[..run.end], &right[..run.end], &top[..run.end]);
        let shapes = &grid.shapes[..run.end];
        for place in run {
            let (shape, mut lanes) = (shapes[place], 0);
            let Aabb { min, max } = known[shape as usize];
            for part in Part::covering(width, LANES) {
                let now = [
                    part.splat(left[place]),
                    part.splat(bottom[place]),
                    part.splat(right[place]),
                    part.splat(top[place]),
                ];
                let before = [part.splat(min.x), part.splat(min.y), part.splat(max.x), part.splat(max.y)];
                lanes |= part.bits(
                    !Aabb::are_apart(part.get_four(&self.boxes), now)
                        & Aabb::are_apart(part.get_four(&self.known), before),
                );
            }
            if lanes & self.lanes != 0 {
                // Within the block, the earlier of two finds the pair.
                let earlier = first_lanes(place.wrapping_sub(self.first));
                for lane in each_bit(lanes & self.lanes & earlier) {
                    hits.push_if(true, self.shapes.0[lane], ShapeIx(shape));
                }
            }
        }
    }
}

//! Building a grid, by counting sort. Threads share all but the counting.

#![expect(unsafe_code, reason = "threads fill different parts of the same columns")]

use std::sync::{Mutex, PoisonError};

use enginebay_api::Vec2;

use super::{Grid, GridLevel, LEVELS};
use crate::broad::index::Entry;
use crate::math::Aabb;
use crate::pool::{Shared, ThreadPool};
use crate::simd::{LANES, Real};

/// A doubling of a positive float adds this to its bits, which makes them a cheap logarithm.
const OCTAVE: i64 = 1 << 23;
/// Boxes.
const CHUNK: usize = 1024;

impl Grid {
    pub fn build(&mut self, boxes: &[Entry], pool: &mut ThreadPool) {
        let mut levels = self.sort_by_size(boxes, pool);
        self.levels.clear();
        let mut buckets = 0;
        for (level, index) in levels.iter_mut().zip(0..).filter(|(level, _)| level.count > 0) {
            level.lay_out(buckets, self.cell_size.map(|size| size * (1 << (2 * index)) as f32));
            buckets += level.mask + 1;
            self.levels.push(*level);
        }
        if let Some(crowd) = (0..self.levels.len()).max_by_key(|&place| self.levels[place].count) {
            self.levels.swap(0, crowd);
        }

        self.starts.clear();
        self.starts.resize(buckets as usize + 1, 0);
        pool.chunks(&mut self.keys, CHUNK, |first, keys| {
            for (key, entry) in keys.iter_mut().zip(&boxes[first..]) {
                let level = &levels[*key as usize];
                *key = level.first_bucket + level.bucket(level.cell(entry.bounds.min));
            }
        });
        self.keys.iter().for_each(|&key| self.starts[key as usize] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        let room = boxes.len() + LANES;
        self.shapes.resize(room, 0);
        self.buckets.resize(room, 0);
        self.corners.iter_mut().for_each(|column| column.resize(room, 0.0));
        for (&key, index) in self.keys.iter().zip(0..boxes.len() as u32).rev() {
            self.starts[key as usize] -= 1;
            self.shapes[self.starts[key as usize] as usize] = index;
        }
        // Reading from all over is quicker than writing there.
        let (corners, keys) = (self.corners.each_mut().map(|all| Shared::new(all)), &self.keys);
        let labels = [&mut self.shapes, &mut self.buckets].map(|all| Shared::new(all));
        pool.ranges(boxes.len(), CHUNK, |range| {
            // SAFETY: the ranges do not overlap, and each is handed out once.
            let ([left, bottom, right, top], [shapes, buckets]) = unsafe {
                (corners.map(|all| all.part(range.clone())), labels.map(|all| all.part(range.clone())))
            };
            for place in 0..range.len() {
                let index = shapes[place] as usize;
                let Entry { bounds: Aabb { min, max }, shape } = boxes[index];
                (left[place], bottom[place], right[place], top[place]) = (min.x, min.y, max.x, max.y);
                (shapes[place], buckets[place]) = (shape.0, keys[index]);
            }
        });
    }

    /// Notes each box's level as its key, and measures the levels.
    fn sort_by_size(&mut self, boxes: &[Entry], pool: &mut ThreadPool) -> [GridLevel; LEVELS] {
        let scale =
            |entry: &Entry| i64::from(entry.bounds.size().x.at_least(entry.bounds.size().y).to_bits());
        // The typical size lies in the middle of a level, so that boxes much alike stay together.
        let sample = boxes.iter().step_by(1 + boxes.len() / 256);
        let typical = sample.clone().map(scale).sum::<i64>() / sample.len().max(1) as i64;
        let fitted = typical - OCTAVE - (LEVELS as i64 / 3) * 2 * OCTAVE;
        let smallest = self.cell_size.map_or(fitted, |size| i64::from(size.to_bits()) - 2 * OCTAVE);

        let all = Mutex::new([GridLevel::default(); LEVELS]);
        self.keys.resize(boxes.len(), 0);
        pool.chunks(&mut self.keys, CHUNK, |first, keys| {
            // Neighbours in the list are mostly of one level, which stays in registers while they are.
            let (mut levels, mut open, mut level) = ([GridLevel::default(); LEVELS], 0, GridLevel::default());
            for (key, entry) in keys.iter_mut().zip(&boxes[first..]) {
                let index = ((scale(entry) - smallest).max(0) / (2 * OCTAVE)).min(LEVELS as i64 - 1) as usize;
                if index != open {
                    levels[open] = level;
                    (open, level) = (index, levels[index]);
                }
                level.count_in(1, &entry.bounds, entry.bounds.size());
                *key = index as u32;
            }
            levels[open] = level;
            // Counts and extremes come out the same in any order.
            let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
            all.iter_mut()
                .zip(levels)
                .for_each(|(sum, own)| sum.count_in(own.count, &own.bounds, own.extent));
        });
        all.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GridLevel {
    #[inline]
    fn count_in(&mut self, count: u32, bounds: &Aabb, extent: Vec2) {
        (self.count, self.bounds, self.extent) =
            (self.count + count, self.bounds.union(bounds), self.extent.max(extent));
    }
}

//! Many areas that are searched for together, and what is found in them.

use std::sync::{Mutex, PoisonError};

use crate::lanes::{Indices, LANES, Part, Width};
use crate::math::Aabb;
use crate::table::ShapeIx;

#[derive(Default)]
pub struct Search {
    pub(super) areas: Vec<Aabb>,
    /// For each area, the number by which its hits are known.
    pub(super) askers: Vec<u32>,
    pub(super) hits: Hits,
    /// The grid's list of the entries that it has yet to read.
    pub(super) runs: Vec<Run>,
}

/// Neighbouring entries that may overlap an area.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub area: u32,
    pub first: u32,
    pub end: u32,
}

impl Search {
    pub fn clear(&mut self) {
        self.areas.clear();
        self.askers.clear();
        self.hits.count = 0;
    }

    #[inline]
    pub fn ask(&mut self, asker: u32, area: Aabb) {
        self.areas.push(area);
        self.askers.push(asker);
    }

    /// Each shape that was found, after the number of who asked.
    pub fn hits(&self) -> impl Iterator<Item = (u32, ShapeIx)> {
        let Hits { askers, shapes, count } = &self.hits;
        askers[..*count].iter().zip(shapes).map(|(&asker, &shape)| (asker, ShapeIx(shape)))
    }
}

/// Searches that are not in use. There come to be as many as threads, and they stay in the cache, as one for each
/// chunk of work would not.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Search>>);

impl Spares {
    /// An empty one.
    pub fn take(&self) -> Search {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub fn give_back(&self, mut search: Search) {
        search.clear();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(search);
    }
}

/// Two columns with room to spare, so that candidates can be written first and counted only if they are hits.
/// That spares a branch that cannot be predicted.
#[derive(Default)]
pub struct Hits {
    askers: Vec<u32>,
    shapes: Vec<u32>,
    pub count: usize,
}

impl Hits {
    #[inline(always)]
    fn make_room(&mut self) {
        if self.shapes.len() < self.count + LANES {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let room = 2 * (self.count + LANES);
        self.askers.resize(room, 0);
        self.shapes.resize(room, 0);
    }

    #[inline]
    pub fn push_if(&mut self, is_hit: bool, asker: u32, shape: ShapeIx) {
        self.make_room();
        (self.askers[self.count], self.shapes[self.count]) = (asker, shape.0);
        self.count += usize::from(is_hit);
    }

    /// Adds those of 16 shapes whose bits are set.
    #[inline(always)]
    pub fn push_lanes<W: Width>(&mut self, width: W, bits: u32, asker: u32, shapes: &[u32; LANES]) {
        self.make_room();
        self.askers[self.count..][..LANES].fill(asker);
        self.count += width.pack(bits, shapes, &mut self.shapes[self.count..][..LANES]);
    }

    /// Keeps those, from the `first` on, that `keep` accepts.
    #[inline]
    pub fn retain_from(&mut self, first: usize, keep: impl Fn(u32, ShapeIx) -> bool) {
        let (askers, shapes, mut count) =
            (&mut self.askers[..self.count], &mut self.shapes[..self.count], first);
        for place in first..self.count {
            let (asker, shape) = (askers[place], shapes[place]);
            (askers[count], shapes[count]) = (asker, shape);
            count += usize::from(keep(asker, ShapeIx(shape)));
        }
        self.count = count;
    }

    /// Where the askers are shapes too: keeps the pairs whose `boxes` do not overlap.
    #[inline(always)]
    pub fn retain_apart<W: Width>(&mut self, width: W, boxes: &[Aabb]) {
        self.make_room();
        let end = std::mem::take(&mut self.count);
        for first in (0..end).step_by(LANES) {
            let lanes = first..end.min(first + LANES);
            let (askers, shapes) =
                (Indices::padded(&self.askers[lanes.clone()]), Indices::padded(&self.shapes[lanes.clone()]));
            let mut apart = 0;
            for part in Part::covering(width, lanes.len()) {
                let (a, b) = (
                    part.pick(boxes, &askers).read(Aabb::CORNERS),
                    part.pick(boxes, &shapes).read(Aabb::CORNERS),
                );
                apart |= part.bits(Aabb::are_apart(a, b));
            }
            apart &= crate::lanes::first_lanes(lanes.len());
            width.pack(apart, &askers.0, &mut self.askers[self.count..][..LANES]);
            self.count += width.pack(apart, &shapes.0, &mut self.shapes[self.count..][..LANES]);
        }
    }
}

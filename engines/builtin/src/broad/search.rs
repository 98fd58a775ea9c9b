//! Many areas that are searched for together, and what is found in them.

use crate::math::Aabb;
use crate::pool::Spares;
use crate::simd::{Indices, LANES, Part, Width};
use crate::table::ShapeIx;

#[derive(Default)]
pub struct Search {
    pub(super) areas: Vec<Aabb>,
    /// For each area, the number by which its hits are known.
    pub(super) queries: Vec<u32>,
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
        self.clear_areas();
        self.hits.count = 0;
    }

    /// Keeps what has been found.
    pub(super) fn clear_areas(&mut self) {
        self.areas.clear();
        self.queries.clear();
    }

    #[inline]
    pub fn add(&mut self, query: u32, area: Aabb) {
        self.areas.push(area);
        self.queries.push(query);
    }

    /// Each shape that was found, after the number of its query.
    pub fn hits(&self) -> impl Iterator<Item = (u32, ShapeIx)> {
        let Hits { queries, shapes, count } = &self.hits;
        queries[..*count].iter().zip(shapes).map(|(&query, &shape)| (query, ShapeIx(shape)))
    }
}

pub type SearchPool = Spares<Search>;

/// Two columns with room to spare, so that candidates can be written first and counted only if they are hits.
/// That spares a branch that cannot be predicted.
#[derive(Default)]
pub struct Hits {
    queries: Vec<u32>,
    shapes: Vec<u32>,
    pub count: usize,
}

impl Hits {
    /// The two columns, with room for this many hits and a column beyond.
    #[inline(always)]
    pub fn make_room(&mut self, count: usize) -> [&mut [u32]; 2] {
        let room = count + LANES;
        if self.shapes.len() < room {
            self.grow(room);
        }
        [&mut self.queries[..room], &mut self.shapes[..room]]
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.queries.resize(2 * room, 0);
        self.shapes.resize(2 * room, 0);
    }

    #[inline]
    pub fn push_if(&mut self, is_hit: bool, query: u32, shape: ShapeIx) {
        self.make_room(self.count);
        (self.queries[self.count], self.shapes[self.count]) = (query, shape.0);
        self.count += usize::from(is_hit);
    }

    /// Keeps those, from the `first` on, that `keep` accepts.
    #[inline]
    pub fn retain_from(&mut self, first: usize, keep: impl Fn(u32, ShapeIx) -> bool) {
        let (queries, shapes, mut count) =
            (&mut self.queries[..self.count], &mut self.shapes[..self.count], first);
        for place in first..self.count {
            let (query, shape) = (queries[place], shapes[place]);
            (queries[count], shapes[count]) = (query, shape);
            count += usize::from(keep(query, ShapeIx(shape)));
        }
        self.count = count;
    }

    /// Where the queries are shapes too: keeps the pairs whose `boxes` do not overlap.
    #[inline(always)]
    pub fn retain_apart<W: Width>(&mut self, width: W, boxes: &[Aabb]) {
        self.make_room(self.count);
        let end = std::mem::take(&mut self.count);
        for first in (0..end).step_by(LANES) {
            let lanes = first..end.min(first + LANES);
            let (queries, shapes) =
                (Indices::padded(&self.queries[lanes.clone()]), Indices::padded(&self.shapes[lanes.clone()]));
            let mut apart = 0;
            for part in Part::covering(width, lanes.len()) {
                let (a, b) = (
                    part.index(boxes, &queries).read(Aabb::CORNERS),
                    part.index(boxes, &shapes).read(Aabb::CORNERS),
                );
                apart |= part.bits(Aabb::are_apart(a, b));
            }
            apart &= crate::simd::first_lanes(lanes.len());
            width.pack(apart, &queries.0, &mut self.queries[self.count..][..LANES]);
            self.count += width.pack(apart, &shapes.0, &mut self.shapes[self.count..][..LANES]);
        }
    }
}

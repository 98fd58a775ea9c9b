//! Finding the stored bodies along a query's way, through the chunks that list them.

use super::grid::{Chunk, Grid};
use super::store::{Store, StorePlace};
use crate::core::query::Sweep;
use crate::{Body, Bounds, Core};

type Visit<'a> = &'a mut dyn FnMut(StorePlace, &Body) -> f32;

impl Core {
    /// Visits the stored bodies that may be reached within a fraction of the sweep, some more than once. `visit`
    /// returns that fraction anew.
    pub(in crate::core) fn search_store(&self, sweep: &Sweep, limit: f32, visit: Visit) {
        let Some(grid) = self.chunks.as_ref().map(|chunks| chunks.grid) else { return };
        let mut search = Search { store: &self.store, grid, sweep, limit, visit };
        let Bounds { min, max } = sweep.bounds(limit);
        let corners = [min, max].map(|corner| grid.chunk_at(corner));
        if corners[0].steps_to(corners[1]) <= self.store.chunks().len() as u64 {
            search.block(corners);
        } else {
            self.store.chunks().for_each(|chunk| search.block([chunk; 2]));
        }
    }
}

struct Search<'a> {
    store: &'a Store,
    grid: Grid,
    sweep: &'a Sweep,
    limit: f32,
    visit: Visit<'a>,
}

impl Search<'_> {
    fn entry(&self, [low, high]: [Chunk; 2]) -> f32 {
        self.sweep.entry(self.grid.bounds(low).union(self.grid.bounds(high)))
    }

    /// The chunks between two corners.
    fn block(&mut self, corners @ [low, high]: [Chunk; 2]) {
        if self.entry(corners) > self.limit {
            return;
        }
        if low == high {
            for (place, body) in self.store.bodies_in(low, |bounds| self.sweep.entry(bounds) <= 1.0) {
                self.limit = (self.visit)(place, body);
            }
            return;
        }
        let [first, second] = low.halves_to(high);
        let order = if self.entry(first) <= self.entry(second) { [first, second] } else { [second, first] };
        order.into_iter().for_each(|half| self.block(half));
    }
}

//! The boxes of one sort of shape, in two indices.
//!
//! Boxes that changed lately are in a small index that is rebuilt often. All others are in one that is rebuilt
//! seldom, so that static and sleeping shapes cost nothing from step to step.

use fearless_simd::Level;

use super::index::{Entry, Index, Method};
use super::search::Search;
use crate::math::Aabb;
use crate::table::{ShapeIx, Table};

/// A box that has stood through this many rebuilds belongs with the settled ones.
const IDLE_REBUILDS: u16 = 30;

#[derive(Clone, Copy, Default, PartialEq)]
enum Home {
    #[default]
    None,
    Recent,
    Settled,
    /// Gone from the layer, but still in the list of the recent.
    Leaving,
}

#[derive(Clone, Copy, Default)]
struct Lodger {
    home: Home,
    changed_at: u16,
}

pub struct Layer {
    lodgers: Table<ShapeIx, Lodger>,
    recent: Vec<ShapeIx>,
    recent_index: Index,
    settled_index: Index,
    /// How many boxes the settled index was built of.
    settled: usize,
    has_changed: bool,
    rebuilds: u16,
    /// How many idle boxes have been sorted into the recent index since the settled one was built.
    wasted: usize,
    entries: Vec<Entry>,
}

impl Layer {
    pub fn new(method: Method) -> Layer {
        let (recent_index, settled_index) = (Index::new(method), Index::new(method));
        let (lodgers, recent, settled, has_changed, rebuilds, wasted, entries) = Default::default();
        Layer {
            lodgers,
            recent,
            recent_index,
            settled_index,
            settled,
            has_changed,
            rebuilds,
            wasted,
            entries,
        }
    }

    /// Makes room for a shape that has a higher index than any before.
    pub fn admit(&mut self, shape: ShapeIx) {
        self.lodgers.put(shape, Lodger::default());
    }

    /// Notes that a shape has a new box, or has joined.
    #[inline]
    pub fn touch(&mut self, shape: ShapeIx) {
        let old = std::mem::replace(
            &mut self.lodgers[shape],
            Lodger { home: Home::Recent, changed_at: self.rebuilds },
        );
        if matches!(old.home, Home::None | Home::Settled) {
            self.recent.push(shape);
        }
        self.has_changed = true;
    }

    pub fn remove(&mut self, shape: ShapeIx) {
        let home = &mut self.lodgers[shape].home;
        self.has_changed |= *home == Home::Recent;
        *home = if matches!(home, Home::Recent | Home::Leaving) { Home::Leaving } else { Home::None };
    }

    /// Brings the indices up to date with the boxes.
    pub fn refresh(&mut self, boxes: &Table<ShapeIx, Aabb>) {
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        self.rebuilds = self.rebuilds.wrapping_add(1);
        let rebuilds = self.rebuilds;
        let is_idle = |lodger: &Lodger| rebuilds.wrapping_sub(lodger.changed_at) > IDLE_REBUILDS;

        // Settling costs a pass over every shape, so it waits until putting it off has cost as much.
        if self.wasted > self.lodgers.all().len() {
            self.wasted = 0;
            self.entries.clear();
            for (lodger, shape) in self.lodgers.all_mut().iter_mut().zip((0..).map(ShapeIx)) {
                if lodger.home == Home::Settled || (lodger.home == Home::Recent && is_idle(lodger)) {
                    lodger.home = Home::Settled;
                    self.entries.push(Entry { bounds: boxes[shape], shape });
                }
            }
            self.settled_index.build(&self.entries);
            self.settled = self.entries.len();
        }

        self.entries.clear();
        self.recent.retain(|&shape| {
            let lodger = &mut self.lodgers[shape];
            if lodger.home == Home::Recent {
                self.wasted += usize::from(is_idle(lodger));
                self.entries.push(Entry { bounds: boxes[shape], shape });
            } else if lodger.home == Home::Leaving {
                lodger.home = Home::None;
            }
            lodger.home == Home::Recent
        });
        self.recent_index.build(&self.entries);
    }

    /// Adds the shapes whose boxes overlap the areas, as of the last refresh; some perhaps twice.
    pub fn search(&self, level: Level, search: &mut Search) {
        let first = search.hits.count;
        self.settled_index.search(level, search);
        // The settled index still has the old boxes of shapes that have since moved on.
        search.hits.retain_from(first, |_, shape| self.lodgers[shape].home == Home::Settled);
        self.recent_index.search(level, search);
    }

    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.settled == 0
    }

    pub fn cells(&self) -> impl Iterator<Item = Aabb> {
        self.recent_index.cells().chain(self.settled_index.cells())
    }

    #[cfg(test)]
    pub fn has_settled_any(&self) -> bool {
        self.settled > 0
    }
}

//! The boxes of one kind of shape, in two indices.
//!
//! Boxes that changed lately are in a small index that is rebuilt often. All others are in one that is rebuilt
//! seldom, so that static and sleeping shapes cost nothing from step to step.

use super::grid::{Grid, Scope};
use super::index::{Entry, Index, Method};
use super::search::Search;
use crate::math::Aabb;
use crate::pool::ThreadPool;
use crate::simd::Level;
use crate::table::{ShapeIx, Table};

/// A box that has stood through this many rebuilds belongs with the settled ones.
const IDLE_REBUILDS: u16 = 30;

#[derive(Clone, Copy, Default, PartialEq)]
enum Membership {
    #[default]
    None,
    Recent,
    Settled,
    /// Gone from the layer, but still in the list of the recent.
    Leaving,
}

#[derive(Clone, Copy, Default)]
struct Proxy {
    membership: Membership,
    changed_at: u16,
}

#[derive(Clone)]
pub struct Layer {
    proxies: Table<ShapeIx, Proxy>,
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
        let (proxies, recent, settled, has_changed, rebuilds, wasted, entries) = Default::default();
        Layer {
            proxies,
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
    pub fn reserve(&mut self, shape: ShapeIx) {
        self.proxies.put(shape, Proxy::default());
    }

    /// Notes that a shape has a new box, or has joined.
    #[inline]
    pub fn touch(&mut self, shape: ShapeIx) {
        let old = std::mem::replace(
            &mut self.proxies[shape],
            Proxy { membership: Membership::Recent, changed_at: self.rebuilds },
        );
        if matches!(old.membership, Membership::None | Membership::Settled) {
            self.recent.push(shape);
        }
        self.has_changed = true;
    }

    /// Notes that the box that a shape has just been given is likely to stay.
    pub fn mark_idle(&mut self, shape: ShapeIx) {
        self.proxies[shape].changed_at = self.rebuilds.wrapping_sub(IDLE_REBUILDS);
        // It would be sorted into the recent index now, and again at the next change.
        self.wasted += 2;
    }

    pub fn remove(&mut self, shape: ShapeIx) {
        let membership = &mut self.proxies[shape].membership;
        self.has_changed |= *membership == Membership::Recent;
        *membership = if matches!(membership, Membership::Recent | Membership::Leaving) {
            Membership::Leaving
        } else {
            Membership::None
        };
    }

    /// Brings the indices up to date with the boxes.
    pub fn refresh(&mut self, boxes: &Table<ShapeIx, Aabb>, pool: &mut ThreadPool) {
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        self.rebuilds = self.rebuilds.wrapping_add(1);
        let rebuilds = self.rebuilds;
        let is_idle = |proxy: &Proxy| rebuilds.wrapping_sub(proxy.changed_at) > IDLE_REBUILDS;

        // Settling costs a pass over every shape, so it waits until putting it off has cost as much.
        if self.wasted > self.proxies.all().len() {
            self.wasted = 0;
            self.entries.clear();
            for (proxy, shape) in self.proxies.all_mut().iter_mut().zip((0..).map(ShapeIx)) {
                if proxy.membership == Membership::Settled
                    || (proxy.membership == Membership::Recent && is_idle(proxy))
                {
                    proxy.membership = Membership::Settled;
                    self.entries.push(Entry { bounds: boxes[shape], shape });
                }
            }
            self.settled_index.build(&self.entries, pool);
            self.settled = self.entries.len();
        }

        self.entries.clear();
        self.recent.retain(|&shape| {
            let proxy = &mut self.proxies[shape];
            if proxy.membership == Membership::Recent {
                self.wasted += usize::from(is_idle(proxy));
                self.entries.push(Entry { bounds: boxes[shape], shape });
            } else if proxy.membership == Membership::Leaving {
                proxy.membership = Membership::None;
            }
            proxy.membership == Membership::Recent
        });
        self.recent_index.build(&self.entries, pool);
    }

    /// Adds the shapes whose boxes overlap the areas, as of the last refresh; some perhaps twice. The crowd is that of the
    /// recent index.
    pub fn search(&self, level: Level, scope: Scope, search: &mut Search) {
        if self.settled > 0 && !matches!(scope, Scope::Crowd) {
            let first = search.hits.count;
            self.settled_index.search(level, Scope::All, search);
            // The settled index still has the old boxes of shapes that have since moved on.
            search.hits.retain_from(first, |_, shape| self.is_settled(shape));
        }
        self.recent_index.search(level, scope, search);
    }

    #[inline]
    fn is_settled(&self, shape: ShapeIx) -> bool {
        self.proxies[shape].membership == Membership::Settled
    }

    pub fn recent_grid(&self) -> Option<&Grid> {
        self.recent_index.grid()
    }

    /// Those of the settled index, if it is a grid.
    pub fn settled_shapes(&self) -> impl Iterator<Item = ShapeIx> {
        let all = self.settled_index.grid().map_or(&[][..], Grid::shapes);
        all.iter().copied().filter(|&shape| self.is_settled(shape))
    }

    /// No fewer than the shapes that it has.
    pub fn len(&self) -> usize {
        self.recent.len() + self.settled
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

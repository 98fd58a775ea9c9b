//! The broad phase: which shapes are near enough to be worth a closer look.
//!
//! Each shape has a *fat* box, roomier than it needs, and only a shape that outgrows its box looks for new
//! neighbours. Boxes that changed lately are in a small index that is rebuilt often. All others, static and
//! sleeping ones among them, are in an index that is rebuilt seldom, so they cost nothing from step to step.

mod grid;
mod index;
mod quadtree;

use enginebay_api::{Area, MAX_CELLS, Vec2};
use index::{Entry, Index};
pub use index::{Found, Method};

use crate::math::Aabb;
use crate::table::{ShapeIx, Table};

/// A fat box has this share of its shape's size to spare on each side, ...
const SPARE_SHARE: f32 = 0.12;
/// ... but no more metres than this.
const SPARE_MOST: f32 = 0.1;
/// It also reaches this many further steps ahead of a moving shape, up to the shape's own size.
const LEAD_STEPS: f32 = 2.0;
/// A box that has stood through this many rebuilds belongs with the settled ones.
const IDLE_REBUILDS: u32 = 30;

#[derive(Clone, Copy, Default, PartialEq)]
enum Home {
    #[default]
    None,
    Recent,
    Settled,
}

#[derive(Clone, Copy, Default)]
struct Proxy {
    /// Empty if the shape is out of the world.
    fat: Aabb,
    /// The fat box when the shape last looked for neighbours. Pairs whose `searched` boxes overlap are known.
    searched: Aabb,
    changed_at: u32,
    home: Home,
    is_seeker: bool,
}

pub struct BroadPhase {
    proxies: Table<ShapeIx, Proxy>,
    /// The shapes that must look for neighbours.
    seekers: Vec<ShapeIx>,
    recent: Vec<ShapeIx>,
    recent_index: Index,
    settled_index: Index,
    recent_changed: bool,
    rebuilds: u32,
    /// How many idle boxes have been sorted into the recent index since the settled one was built.
    wasted: usize,
    entries: Vec<Entry>,
    found: Found,
}

impl BroadPhase {
    pub fn new(method: Method) -> BroadPhase {
        let (recent_index, settled_index) = (Index::new(method), Index::new(method));
        let (proxies, seekers, recent, recent_changed, rebuilds, wasted, entries, found) = Default::default();
        BroadPhase {
            proxies,
            seekers,
            recent,
            recent_index,
            settled_index,
            recent_changed,
            rebuilds,
            wasted,
            entries,
            found,
        }
    }

    /// The cells of both indices that overlap a view, for drawing.
    pub fn cells(&self, Area { min, max }: Area) -> Vec<Area> {
        let cells = self.recent_index.cells().chain(self.settled_index.cells());
        let in_view = cells.filter(|cell| cell.overlaps(&Aabb { min, max }));
        in_view.map(|Aabb { min, max }| Area { min, max }).take(MAX_CELLS).collect()
    }

    #[inline]
    pub fn fat(&self, shape: ShapeIx) -> &Aabb {
        &self.proxies[shape].fat
    }

    /// Makes room for a new shape, which is out of the world until it is [covered](Self::cover).
    pub fn admit(&mut self, shape: ShapeIx) {
        if usize::from(shape) >= self.proxies.all().len() {
            self.proxies.put(shape, Proxy::default());
        }
    }

    /// Sees that a shape's fat box holds `bounds` as they move by `travel`, and is not far larger.
    #[inline]
    pub fn cover(&mut self, shape: ShapeIx, bounds: &Aabb, travel: Vec2, size: f32) {
        let (needed, spare) = (bounds.swept(travel), (SPARE_SHARE * size).min(SPARE_MOST));
        let fat = self.fat(shape);
        if !(fat.contains(&needed) & needed.grown(2.0 * spare + size).contains(fat)) {
            let lead = (travel * LEAD_STEPS).max(Vec2::splat(-size)).min(Vec2::splat(size));
            self.set_box(shape, needed.swept(lead).grown(spare));
            self.enlist(shape);
        }
    }

    /// Takes a shape out of the world.
    pub fn withdraw(&mut self, shape: ShapeIx) {
        self.set_box(shape, Aabb::EMPTY);
        self.proxies[shape].searched = Aabb::EMPTY;
    }

    /// Has a shape look for all its neighbours again, because some of its pairs were dropped or refused.
    pub fn renew(&mut self, shape: ShapeIx) {
        self.proxies[shape].searched = Aabb::EMPTY;
        self.enlist(shape);
    }

    fn set_box(&mut self, shape: ShapeIx, fat: Aabb) {
        let proxy = &mut self.proxies[shape];
        (proxy.fat, proxy.changed_at) = (fat, self.rebuilds);
        if std::mem::replace(&mut proxy.home, Home::Recent) != Home::Recent {
            self.recent.push(shape);
        }
        self.recent_changed = true;
    }

    fn enlist(&mut self, shape: ShapeIx) {
        if !std::mem::replace(&mut self.proxies[shape].is_seeker, true) {
            self.seekers.push(shape);
        }
    }

    /// Brings the indices up to date with the boxes.
    pub fn refresh(&mut self) {
        if !std::mem::take(&mut self.recent_changed) {
            return;
        }
        self.rebuilds = self.rebuilds.wrapping_add(1);
        let rebuilds = self.rebuilds;
        let is_idle = |proxy: &Proxy| rebuilds.wrapping_sub(proxy.changed_at) > IDLE_REBUILDS;

        // Settling costs a pass over every shape, so it waits until putting it off has cost as much.
        if self.wasted > self.proxies.all().len() {
            self.wasted = 0;
            for &shape in self.recent.iter() {
                if is_idle(&self.proxies[shape]) {
                    self.proxies[shape].home = Home::Settled;
                }
            }
            self.entries.clear();
            let all = self.proxies.all().iter().zip((0..).map(ShapeIx));
            let settled = all.filter(|(proxy, _)| proxy.home == Home::Settled);
            self.entries.extend(settled.map(|(proxy, shape)| Entry { bounds: proxy.fat, shape }));
            self.settled_index.build(&self.entries);
        }

        self.entries.clear();
        self.recent.retain(|&shape| {
            let proxy = &mut self.proxies[shape];
            if proxy.fat == Aabb::EMPTY {
                proxy.home = Home::None;
            } else if proxy.home == Home::Recent {
                self.wasted += usize::from(is_idle(proxy));
                self.entries.push(Entry { bounds: proxy.fat, shape });
            }
            proxy.home == Home::Recent
        });
        self.recent_index.build(&self.entries);
    }

    /// Finds the shapes whose fat boxes overlap an area, as of the last refresh; some perhaps twice.
    #[inline]
    pub fn search(&self, area: &Aabb, found: &mut Found) {
        found.clear();
        self.settled_index.search(area, found);
        // The settled index still has the old boxes of shapes that have since moved on.
        found.retain_from(0, |shape| self.proxies[shape].home == Home::Settled);
        self.recent_index.search(area, found);
    }

    /// Adds to `pairs` those whose fat boxes have come to overlap; some perhaps twice.
    pub fn find_new_pairs(&mut self, pairs: &mut Vec<[ShapeIx; 2]>) {
        self.refresh();
        let mut found = std::mem::take(&mut self.found);
        for &seeker in &self.seekers {
            let own = &self.proxies[seeker];
            self.search(&own.fat, &mut found);
            found.retain_from(0, |shape| {
                let other = &self.proxies[shape];
                // Of two seekers, the one with the lower index reports the pair.
                !(other.is_seeker & (shape <= seeker) | other.searched.overlaps(&own.searched))
            });
            pairs.extend(found.shapes().iter().map(|&shape| [seeker, shape]));
        }
        self.found = found;
        for seeker in self.seekers.drain(..) {
            let proxy = &mut self.proxies[seeker];
            (proxy.searched, proxy.is_seeker) = (proxy.fat, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Boxes of very different sizes and far-flung places move, rest, leave and return. Keeping each pair from
    /// when it is reported until its boxes part must give just the pairs that trying them all gives.
    #[test]
    fn reported_pairs_match_brute_force() {
        let methods = [None, Some(0.3), Some(50.0)].map(|cell_size| Method::Grid { cell_size });
        let methods = methods.into_iter().chain([Method::Quadtree]);
        for (method, seed) in methods.flat_map(|method| (0..6).map(move |seed| (method, seed))) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut broad, mut known, mut new) = (BroadPhase::new(method), BTreeSet::new(), Vec::new());
            let (count, spread) = (150, [5.0, 40.0, 3000.0][seed as usize % 3]);
            let origin = Vec2::splat([0.0, -1e5][seed as usize % 2]);
            (0..count).for_each(|index| broad.admit(ShapeIx(index)));
            for round in 0..100 {
                let restless = if round % 50 == 0 { count } else { 20 };
                for shape in (0..restless).map(ShapeIx) {
                    if random.u32(0..10) == 0 {
                        broad.withdraw(shape);
                        continue;
                    }
                    let corner = origin + Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * spread;
                    let scale = [0.01, 0.5, 0.5, 0.5, 3.0, 900.0][random.usize(0..6)];
                    let size = Vec2::new(random.f32(), random.f32()) * scale;
                    broad.cover(shape, &Aabb { min: corner, max: corner + size }, Vec2::ZERO, scale);
                }
                broad.find_new_pairs(&mut new);
                known.extend(new.drain(..).map(|[a, b]| [a.min(b), a.max(b)]));
                let overlap = |&[a, b]: &[ShapeIx; 2]| broad.fat(a).overlaps(broad.fat(b));
                known.retain(overlap);
                let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [ShapeIx(a), ShapeIx(b)]));
                assert_eq!(known, all.filter(overlap).collect(), "{method:?}, seed {seed}, round {round}");
            }
            assert!(broad.proxies.all().iter().any(|proxy| proxy.home == Home::Settled));
        }
    }
}

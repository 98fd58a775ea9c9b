//! The broad phase: which shapes are near enough to be worth a closer look.
//!
//! Each shape has a *fat* box, larger than it needs, and only a shape that leaves its box looks for new
//! neighbours. Static shapes have a layer of their own, which is all that a sweep against walls has to search.
//! Fast shapes are in no layer, and look for neighbours in every step.
//!
//! Where many shapes of like size move, they are a *crowd*, whose pairs are found in one pass over its grid. Between the crowd
//! and the rest, whichever are fewer look for the others.

mod fast;
mod grid;
mod index;
mod layer;
mod quadtree;
mod search;

use std::ops::Range;

use enginebay_api::{Area, MAX_CELLS};
use fast::FastShapes;
pub use fast::MovingBox;
use grid::{Grid, Scope};
pub use index::Method;
use layer::Layer;
pub use search::{Search, SearchPool};

use crate::math::Aabb;
use crate::pool::ThreadPool;
use crate::simd::{Level, dispatch};
use crate::table::{ShapeIx, Table};

/// A pass over the crowd costs as much as a search from one in this many of its shapes.
const SEARCH_COST: usize = 8;

#[derive(Clone, Copy)]
pub enum ProxyKind {
    Static,
    Moving,
}

#[derive(Clone)]
pub struct BroadPhase {
    level: Level,
    /// Empty for a shape that is out of the world.
    fat: Table<ShapeIx, Aabb>,
    /// The fat box when the shape last looked for neighbours. Pairs whose `searched` boxes overlap are known.
    searched: Table<ShapeIx, Aabb>,
    has_moved: Table<ShapeIx, bool>,
    /// The shapes that must look for neighbours. Once a search has begun, none is of the crowd.
    moved: Vec<ShapeIx>,
    /// During a search: the crowd's places in its grid, or none if it is not worth a pass.
    crowd: Range<usize>,
    /// The shapes that look for the remaining pairs between the crowd and the rest, and where they look.
    searchers: (Vec<ShapeIx>, Scope),
    /// By [`ProxyKind`].
    layers: [Layer; 2],
    fast: FastShapes,
    is_fast: Table<ShapeIx, bool>,
    /// How many of the fast shapes have yet to look for neighbours: all or none.
    fast_pending: usize,
}

impl BroadPhase {
    pub fn new(level: Level, method: Method) -> BroadPhase {
        let (fat, searched, has_moved, moved, fast, is_fast) = Default::default();
        BroadPhase {
            level,
            fat,
            searched,
            has_moved,
            moved,
            crowd: 0..0,
            searchers: (Vec::new(), Scope::All),
            layers: [Layer::new(method), Layer::new(method)],
            fast,
            is_fast,
            fast_pending: 0,
        }
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// The cells that overlap a view, for drawing.
    pub fn cells(&self, Area { min, max }: Area) -> Vec<Area> {
        let in_view =
            self.layers.iter().flat_map(Layer::cells).filter(|cell| cell.overlaps(&Aabb { min, max }));
        in_view.map(|Aabb { min, max }| Area { min, max }).take(MAX_CELLS).collect()
    }

    #[inline]
    pub fn fat(&self, shape: ShapeIx) -> &Aabb {
        &self.fat[shape]
    }

    pub fn fat_boxes(&self) -> &[Aabb] {
        self.fat.all()
    }

    /// Makes room for a new shape, which is out of the world until it is [given a box](Self::set_box).
    pub fn reserve(&mut self, shape: ShapeIx) {
        if usize::from(shape) >= self.fat.all().len() {
            self.fat.put(shape, Aabb::EMPTY);
            self.searched.put(shape, Aabb::EMPTY);
            self.has_moved.put(shape, false);
            self.is_fast.put(shape, false);
            self.layers.iter_mut().for_each(|layer| layer.reserve(shape));
        }
    }

    /// A shape may change its kind only while it is out of the world.
    #[inline]
    pub fn set_box(&mut self, shape: ShapeIx, kind: ProxyKind, fat: Aabb) {
        (self.fat[shape], self.is_fast[shape]) = (fat, false);
        self.layers[kind as usize].touch(shape);
        self.mark_moved(shape);
    }

    /// The same for a shape that is static or asleep.
    pub fn set_still_box(&mut self, shape: ShapeIx, kind: ProxyKind, fat: Aabb) {
        self.set_box(shape, kind, fat);
        self.layers[kind as usize].mark_idle(shape);
    }

    /// Starts a step: the shapes that were fast lose their boxes, and so must be given new ones.
    pub fn clear_fast(&mut self) {
        for (shape, _) in self.fast.boxes.drain(..) {
            if std::mem::take(&mut self.is_fast[shape]) {
                self.fat[shape] = Aabb::EMPTY;
            }
        }
    }

    /// Gives a fast shape its box for this step.
    pub fn set_moving_box(&mut self, shape: ShapeIx, bounds: MovingBox) {
        self.remove(shape);
        (self.fat[shape], self.is_fast[shape]) = (bounds.swept(), true);
        self.fast.boxes.push((shape, bounds));
    }

    /// Once every fast shape has its box.
    pub fn index_fast(&mut self) {
        self.fast.build();
        self.fast_pending = self.fast.boxes.len();
    }

    /// Takes a shape out of the world.
    pub fn remove(&mut self, shape: ShapeIx) {
        self.is_fast[shape] = false;
        (self.fat[shape], self.searched[shape]) = (Aabb::EMPTY, Aabb::EMPTY);
        self.layers.iter_mut().for_each(|layer| layer.remove(shape));
    }

    /// Has a shape look for all its neighbours again, because some of its pairs were dropped or refused.
    pub fn renew(&mut self, shape: ShapeIx) {
        self.searched[shape] = Aabb::EMPTY;
        self.mark_moved(shape);
    }

    #[inline]
    fn mark_moved(&mut self, shape: ShapeIx) {
        if !std::mem::replace(&mut self.has_moved[shape], true) {
            self.moved.push(shape);
        }
    }

    /// Brings the indices up to date with the boxes.
    pub fn refresh(&mut self, pool: &mut ThreadPool) {
        self.layers.iter_mut().for_each(|layer| layer.refresh(&self.fat, pool));
    }

    /// Finds the shapes, other than fast ones, whose fat boxes overlap the areas, as of the last refresh; some
    /// perhaps twice.
    pub fn search(&self, search: &mut Search) {
        self.layers.iter().for_each(|layer| layer.search(self.level, Scope::All, search));
    }

    pub fn search_static(&self, search: &mut Search) {
        self.layers[ProxyKind::Static as usize].search(self.level, Scope::All, search);
    }

    pub fn has_static(&self) -> bool {
        !self.layers[ProxyKind::Static as usize].is_empty()
    }

    /// Finds the fast shapes that are predicted to meet a box.
    pub fn search_fast(&self, area: &MovingBox, hit: impl FnMut(ShapeIx)) {
        self.fast.search(area, hit);
    }

    /// Decides who looks for whom, and returns how many tasks that makes.
    pub fn begin_search(&mut self, pool: &mut ThreadPool) -> usize {
        self.refresh(pool);
        let BroadPhase { layers: [walls, layer], moved, has_moved, searchers, .. } = self;
        let (crowd, shapes) =
            layer.recent_grid().map(|grid| (grid.crowd(), grid.shapes())).unwrap_or_default();
        if crowd.len() > 1 && moved.len() * SEARCH_COST > crowd.len() {
            let own = shapes[crowd.clone()].iter().copied();
            if walls.len() + layer.len() - crowd.len() < moved.len() {
                own.for_each(|shape| has_moved[shape] = false);
                let recent = [
                    &shapes[..crowd.start],
                    &shapes[crowd.end..],
                    walls.recent_grid().map_or(&[], Grid::shapes),
                ];
                let rest = recent
                    .into_iter()
                    .flatten()
                    .copied()
                    .chain(walls.settled_shapes())
                    .chain(layer.settled_shapes());
                rest.filter(|&shape| !has_moved[shape]).for_each(|shape| searchers.0.push(shape));
                searchers.1 = Scope::Crowd;
            } else {
                searchers.0.extend(own.filter(|&shape| std::mem::take(&mut has_moved[shape])));
                searchers.1 = Scope::AllButCrowd;
            }
            moved.retain(|&shape| has_moved[shape]);
            self.crowd = crowd;
        }
        self.task_counts().iter().sum()
    }

    fn task_counts(&self) -> [usize; 4] {
        [self.crowd.len().div_ceil(SEARCH_COST), self.searchers.0.len(), self.moved.len(), self.fast_pending]
    }

    /// For a range of the tasks, passes on each pair whose boxes have come to overlap; some perhaps twice.
    #[inline]
    pub fn new_pairs(
        &self,
        Range { mut start, mut end }: Range<usize>,
        search: &mut Search,
        is_known: impl Fn([ShapeIx; 2]) -> bool,
        mut found: impl FnMut([ShapeIx; 2]),
    ) {
        let [crowd, searchers, moved, fast] = self.task_counts().map(|count| {
            let own = start.min(count)..end.min(count);
            (start, end) = (start - own.start, end - own.end);
            own
        });
        let [walls, layer] = &self.layers;
        search.clear();
        if !searchers.is_empty() {
            let (shapes, scope) = &self.searchers;
            shapes[searchers].iter().for_each(|&shape| search.add(shape.0, self.fat[shape]));
            layer.search(self.level, *scope, search);
            if matches!(scope, Scope::AllButCrowd) {
                walls.search(self.level, Scope::All, search);
            }
            // A shape that has moved finds the pair itself.
            search.hits.retain_from(0, |_, shape| !self.has_moved[shape]);
            search.clear_areas();
        }
        let moved = self.moved[moved].iter().filter(|&&shape| !self.is_fast[shape]);
        moved.for_each(|&shape| search.add(shape.0, self.fat[shape]));
        self.search(search);
        dispatch!(self.level.narrowed(search.hits.count), width => search.hits.retain_apart(width, self.searched.all()));
        // Of two shapes that have both moved, the one with the lower index reports the pair.
        search.hits.retain_from(0, |own, shape| !(self.has_moved[shape] & (shape.0 <= own)));
        if let Some(grid) = layer.recent_grid().filter(|_| !crowd.is_empty()) {
            let [first, end] = [crowd.start, crowd.end].map(|task| self.crowd.start + task * SEARCH_COST);
            let places = first..end.min(self.crowd.end);
            dispatch!(self.level, width => grid.join(width, places, self.searched.all(), &mut search.hits));
        }
        search.hits().for_each(|(own, shape)| found([ShapeIx(own), shape]));
        if fast.is_empty() {
            return;
        }

        let fast = &self.fast.boxes[fast];
        let mut found = |pair: [ShapeIx; 2]| {
            if !is_known(pair) {
                found(pair);
            }
        };
        search.clear();
        fast.iter().zip(0..).for_each(|((_, bounds), query)| search.add(query, bounds.swept()));
        self.search(search);
        for ((own, bounds), shape) in search.hits().map(|(query, shape)| (&fast[query as usize], shape)) {
            if bounds.meets(&MovingBox::still(self.fat[shape])) {
                found([*own, shape]);
            }
        }
        for &(own, bounds) in fast {
            self.fast.search(&bounds, |shape| {
                if own < shape {
                    found([own, shape]);
                }
            });
        }
    }

    /// Once every shape that has moved has looked.
    pub fn end_search(&mut self) {
        self.fast_pending = 0;
        self.searchers.0.clear();
        let shapes = self.layers[ProxyKind::Moving as usize].recent_grid().map_or(&[][..], Grid::shapes);
        for &shape in &shapes[std::mem::take(&mut self.crowd)] {
            self.searched[shape] = self.fat[shape];
        }
        for shape in self.moved.drain(..) {
            self.searched[shape] = if self.is_fast[shape] { Aabb::EMPTY } else { self.fat[shape] };
            self.has_moved[shape] = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use enginebay_api::Vec2;

    use super::*;

    /// Keeping each pair from when it is reported until its boxes part must give just the pairs that trying them all gives.
    /// The tasks are taken a few at a time, as threads take them. Returns who looked for whom, if there was a crowd.
    fn search_and_check(
        broad: &mut BroadPhase,
        known: &mut BTreeSet<[ShapeIx; 2]>,
        case: &str,
    ) -> Option<Scope> {
        let (tasks, mut search) = (broad.begin_search(&mut ThreadPool::default()), Search::default());
        let scope = (!broad.crowd.is_empty()).then_some(broad.searchers.1);
        for first in (0..tasks).step_by(7) {
            let keep = |[a, b]: [ShapeIx; 2]| _ = known.insert([a.min(b), a.max(b)]);
            broad.new_pairs(first..tasks.min(first + 7), &mut search, |_| false, keep);
        }
        broad.end_search();
        let count = broad.fat_boxes().len() as u32;
        let overlap = |&[a, b]: &[ShapeIx; 2]| broad.fat(a).overlaps(broad.fat(b));
        known.retain(overlap);
        let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [ShapeIx(a), ShapeIx(b)]));
        assert_eq!(*known, all.filter(overlap).collect(), "{case}");
        scope
    }

    /// Boxes of very different sizes and far-flung places move, rest, leave and return.
    #[test]
    fn reported_pairs_match_brute_force() {
        let methods = [None, Some(0.3), Some(50.0)].map(|cell_size| Method::Grid { cell_size });
        let methods = methods.into_iter().chain([Method::Quadtree]);
        for (method, seed) in methods.flat_map(|method| (0..6).map(move |seed| (method, seed))) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut broad, mut known) = (BroadPhase::new(Level::of_at_most(16), method), BTreeSet::new());
            let (count, spread) = (150, [5.0, 40.0, 3000.0][seed as usize % 3]);
            let origin = Vec2::splat([0.0, -1e5][seed as usize % 2]);
            (0..count).for_each(|index| broad.reserve(ShapeIx(index)));
            for round in 0..100 {
                let restless = if round % 50 == 0 { count } else { 20 };
                for shape in (0..restless).map(ShapeIx) {
                    if random.u32(0..10) == 0 {
                        broad.remove(shape);
                        continue;
                    }
                    let corner = origin + Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * spread;
                    let scale = [0.01, 0.5, 0.5, 0.5, 3.0, 900.0][random.usize(0..6)];
                    let size = Vec2::new(random.f32(), random.f32()) * scale;
                    let kind = if shape.0 % 3 == 0 { ProxyKind::Static } else { ProxyKind::Moving };
                    broad.set_box(shape, kind, Aabb { min: corner, max: corner + size });
                }
                search_and_check(&mut broad, &mut known, &format!("{method:?}, seed {seed}, round {round}"));
            }
            assert!(broad.layers.iter().all(Layer::has_settled_any));
        }
    }

    /// Boxes much alike drift among few or many walls, in a heap, a column, a row or a thin cloud.
    #[test]
    fn the_pairs_of_a_crowd_match_brute_force() {
        let (mut from_crowd, mut from_rest) = (0, 0);
        for seed in 0..32 {
            let mut random = fastrand::Rng::with_seed(seed);
            let level = Level::of_at_most([4, 8, 16][seed as usize % 3]);
            let (mut broad, mut known) =
                (BroadPhase::new(level, Method::Grid { cell_size: None }), BTreeSet::new());
            let [width, height] = [[12.0, 12.0], [0.5, 90.0], [90.0, 0.5], [60.0, 60.0]][seed as usize % 4];
            let (walls, count) = [(3, 200), (150, 250), (3, 20), (40, 60)][seed as usize / 4 % 4];
            let origin = Vec2::splat([0.0, -1e5][seed as usize / 16]);
            let mut corners: Vec<Vec2> =
                (0..count).map(|_| origin + Vec2::new(random.f32() * width, random.f32() * height)).collect();
            (0..count).for_each(|index| broad.reserve(ShapeIx(index)));
            for round in 0..20 {
                for (corner, shape) in corners.iter_mut().zip((0..).map(ShapeIx)) {
                    if round == 0 || (shape.0 >= walls && random.u32(0..3) > 0) {
                        *corner += Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 0.5;
                        let size = Vec2::new(0.7 + 0.3 * random.f32(), 1.0)
                            * if shape.0 % 19 == 0 { 6.0 } else { 1.0 };
                        let kind = if shape.0 < walls { ProxyKind::Static } else { ProxyKind::Moving };
                        broad.set_box(shape, kind, Aabb { min: *corner, max: *corner + size });
                    }
                }
                let scope = search_and_check(&mut broad, &mut known, &format!("seed {seed}, round {round}"));
                from_crowd += u32::from(matches!(scope, Some(Scope::AllButCrowd)));
                from_rest += u32::from(matches!(scope, Some(Scope::Crowd)));
            }
        }
        assert!(from_crowd > 100 && from_rest > 100, "{from_crowd} and {from_rest}");
    }
}

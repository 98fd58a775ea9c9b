//! The broad phase: which shapes are near enough to be worth a closer look.
//!
//! Each shape has a *fat* box, roomier than it needs, and only a shape that outgrows its box looks for new
//! neighbours. Static shapes have a layer of their own, which is all that a sweep against walls has to search.

mod grid;
mod index;
mod layer;
mod quadtree;
mod search;

use enginebay_api::{Area, MAX_CELLS};
use fearless_simd::Level;
pub use index::Method;
use layer::Layer;
pub use search::{Search, Spares};

use crate::lanes::widely;
use crate::math::Aabb;
use crate::table::{ShapeIx, Table};

#[derive(Clone, Copy)]
pub enum Sort {
    Wall,
    Mover,
}

pub struct BroadPhase {
    level: Level,
    /// Empty for a shape that is out of the world.
    fat: Table<ShapeIx, Aabb>,
    /// The fat box when the shape last looked for neighbours. Pairs whose `searched` boxes overlap are known.
    searched: Table<ShapeIx, Aabb>,
    is_seeker: Table<ShapeIx, bool>,
    /// The shapes that must look for neighbours.
    seekers: Vec<ShapeIx>,
    /// By [`Sort`].
    layers: [Layer; 2],
}

impl BroadPhase {
    pub fn new(level: Level, method: Method) -> BroadPhase {
        let (fat, searched, is_seeker, seekers) = Default::default();
        BroadPhase {
            level,
            fat,
            searched,
            is_seeker,
            seekers,
            layers: [Layer::new(method), Layer::new(method)],
        }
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
    pub fn admit(&mut self, shape: ShapeIx) {
        if usize::from(shape) >= self.fat.all().len() {
            self.fat.put(shape, Aabb::EMPTY);
            self.searched.put(shape, Aabb::EMPTY);
            self.is_seeker.put(shape, false);
            self.layers.iter_mut().for_each(|layer| layer.admit(shape));
        }
    }

    /// A shape may change its sort only while it is out of the world.
    #[inline]
    pub fn set_box(&mut self, shape: ShapeIx, sort: Sort, fat: Aabb) {
        self.fat[shape] = fat;
        self.layers[sort as usize].touch(shape);
        self.enlist(shape);
    }

    /// Takes a shape out of the world.
    pub fn withdraw(&mut self, shape: ShapeIx) {
        (self.fat[shape], self.searched[shape]) = (Aabb::EMPTY, Aabb::EMPTY);
        self.layers.iter_mut().for_each(|layer| layer.remove(shape));
    }

    /// Has a shape look for all its neighbours again, because some of its pairs were dropped or refused.
    pub fn renew(&mut self, shape: ShapeIx) {
        self.searched[shape] = Aabb::EMPTY;
        self.enlist(shape);
    }

    #[inline]
    fn enlist(&mut self, shape: ShapeIx) {
        if !std::mem::replace(&mut self.is_seeker[shape], true) {
            self.seekers.push(shape);
        }
    }

    /// Brings the indices up to date with the boxes.
    pub fn refresh(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.refresh(&self.fat));
    }

    /// Finds the shapes whose fat boxes overlap the areas, as of the last refresh; some perhaps twice.
    pub fn search(&self, search: &mut Search) {
        self.layers.iter().for_each(|layer| layer.search(self.level, search));
    }

    pub fn search_walls(&self, search: &mut Search) {
        self.layers[Sort::Wall as usize].search(self.level, search);
    }

    pub fn has_walls(&self) -> bool {
        !self.layers[Sort::Wall as usize].is_empty()
    }

    pub fn seekers(&self) -> &[ShapeIx] {
        &self.seekers
    }

    /// The pairs in which the fat box of one of these seekers has come to overlap another; some perhaps twice.
    pub fn new_pairs(&self, seekers: &[ShapeIx], search: &mut Search) -> impl Iterator<Item = [ShapeIx; 2]> {
        search.clear();
        seekers.iter().for_each(|&seeker| search.ask(seeker.0, self.fat[seeker]));
        self.search(search);
        widely!(self.level, width => search.hits.retain_apart(width, self.searched.all()));
        // Of two seekers, the one with the lower index reports the pair.
        search.hits.retain_from(0, |seeker, shape| !(self.is_seeker[shape] & (shape.0 <= seeker)));
        search.hits().map(|(seeker, shape)| [ShapeIx(seeker), shape])
    }

    /// Once every seeker has looked.
    pub fn end_search(&mut self) {
        for seeker in self.seekers.drain(..) {
            (self.searched[seeker], self.is_seeker[seeker]) = (self.fat[seeker], false);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use enginebay_api::Vec2;

    use super::*;

    /// Boxes of very different sizes and far-flung places move, rest, leave and return. Keeping each pair from
    /// when it is reported until its boxes part must give just the pairs that trying them all gives.
    #[test]
    fn reported_pairs_match_brute_force() {
        let methods = [None, Some(0.3), Some(50.0)].map(|cell_size| Method::Grid { cell_size });
        let methods = methods.into_iter().chain([Method::Quadtree]);
        for (method, seed) in methods.flat_map(|method| (0..6).map(move |seed| (method, seed))) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut broad, mut known, mut new) =
                (BroadPhase::new(Level::new(), method), BTreeSet::new(), Search::default());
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
                    let sort = if shape.0 % 3 == 0 { Sort::Wall } else { Sort::Mover };
                    broad.set_box(shape, sort, Aabb { min: corner, max: corner + size });
                }
                broad.refresh();
                known.extend(broad.new_pairs(broad.seekers(), &mut new).map(|[a, b]| [a.min(b), a.max(b)]));
                broad.end_search();
                let overlap = |&[a, b]: &[ShapeIx; 2]| broad.fat(a).overlaps(broad.fat(b));
                known.retain(overlap);
                let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [ShapeIx(a), ShapeIx(b)]));
                assert_eq!(known, all.filter(overlap).collect(), "{method:?}, seed {seed}, round {round}");
            }
            assert!(broad.layers.iter().all(Layer::has_settled_any));
        }
    }
}

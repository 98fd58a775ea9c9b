//! The tree of a world's shapes, made by the first query and brought up to date by the first one after a change.
//!
//! It is a cache. It only proposes candidates, so no answer depends on its history, and a clone starts without it.

use std::sync::{Mutex, OnceLock, PoisonError};

use enginebay_api::{BodyId, Rotation, ShapeDef};

use super::sweep::{Sweep, widened};
use super::tree::Tree;
use crate::core::slots::Slots;
use crate::{Body, Bounds};

/// If more than one shape in this many has changed, refitting the whole tree is quicker than moving each.
const MANY: usize = 12;
/// Of a shape's size: the room that it gets when it is moved in the tree, so that it can stay for some ticks.
const SLACK: f32 = 0.1;

#[derive(Debug, Default)]
pub(crate) struct LazyIndex {
    /// At most one of the two holds the index. Queries read `fresh` without a lock.
    fresh: OnceLock<Box<Index>>,
    stale: Mutex<Option<Box<Index>>>,
}

impl Clone for LazyIndex {
    fn clone(&self) -> LazyIndex {
        LazyIndex::default()
    }
}

impl LazyIndex {
    /// A body has been added, removed, moved, enabled or disabled.
    #[inline]
    pub fn note(&mut self, id: BodyId) {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = self.fresh.take() {
            *stale = Some(index);
        }
        if let Some(index) = stale {
            index.note(id.index as usize);
        }
    }

    pub(super) fn get(&self, bodies: &Slots<BodyId, Body>) -> &Index {
        self.fresh.get_or_init(|| {
            let stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut index = stale.unwrap_or_else(|| {
                let mut index = Box::<Index>::default();
                (0..bodies.slot_count()).for_each(|slot| index.note(slot));
                index
            });
            index.refresh(bodies);
            index
        })
    }
}

/// What the tree has of the body in one slot.
#[derive(Clone, Copy, Debug)]
struct Listing {
    id: BodyId,
    rotation: Rotation,
    first_leaf: Option<u32>,
    has_changed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Leaf {
    body: u32,
    /// Its place among the body's shapes.
    shape: u32,
    /// The body's next leaf.
    next: Option<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    tree: Tree,
    /// By the index of a body's id.
    listings: Vec<Listing>,
    leaves: Vec<Leaf>,
    free_leaves: Vec<u32>,
    changed: Vec<u32>,
}

impl Index {
    /// As [`Tree::search`], giving each shape as its body, its place in that, and the body's rotation.
    pub fn search<'a>(
        &self,
        bodies: &'a Slots<BodyId, Body>,
        sweep: &Sweep,
        mut visit: impl FnMut(&'a Body, usize, Rotation) -> f32,
    ) -> f32 {
        self.tree.search(sweep, &mut |leaf| {
            let Leaf { body, shape, .. } = self.leaves[leaf as usize];
            let rotation = self.listings[body as usize].rotation;
            bodies.at(body as usize).map_or(1.0, |body| visit(body, shape as usize, rotation))
        })
    }

    fn note(&mut self, slot: usize) {
        if slot >= self.listings.len() {
            let rotation = Rotation::IDENTITY;
            self.listings.resize(
                slot + 1,
                Listing { id: BodyId::WORLD, rotation, first_leaf: None, has_changed: false },
            );
        }
        if !std::mem::replace(&mut self.listings[slot].has_changed, true) {
            self.changed.push(slot as u32);
        }
    }

    fn refresh(&mut self, bodies: &Slots<BodyId, Body>) {
        let present = |slot: u32| bodies.at(slot as usize).filter(|body| body.properties.enabled.is_on());
        let mut changed = std::mem::take(&mut self.changed);
        let (mut moved, mut added) = (0, 0);
        for &slot in &changed {
            let (body, listing) = (present(slot), self.listings[slot as usize]);
            if listing.first_leaf.is_some() && body.is_some_and(|body| body.id() == listing.id) {
                moved += body.map_or(0, |body| body.shapes.len());
            } else {
                self.unlist(slot);
                added += body.map_or(0, |body| body.shapes.len());
            }
        }
        let [many_moved, many_added] = [moved, added].map(|count| count * MANY > self.tree.len());
        // What is new goes in last, since it finds its place by the boxes of the rest.
        changed.retain(|&slot| {
            let listing = &mut self.listings[slot as usize];
            listing.has_changed = false;
            let Some(body) = present(slot) else { return false };
            (listing.id, listing.rotation) = (body.id(), body.rotation());
            let is_new = listing.first_leaf.is_none();
            self.follow(body, many_moved);
            is_new
        });
        let is_worn = many_moved && self.tree.refit();
        changed.drain(..).filter_map(present).for_each(|body| self.list(body, many_added || is_worn));
        self.changed = changed;
        if is_worn || self.tree.needs_rebuilding() {
            self.tree.rebuild();
        }
    }

    fn follow(&mut self, body: &Body, will_refit: bool) {
        let Listing { rotation, first_leaf: mut next, .. } = self.listings[body.id().index as usize];
        while let Some(leaf) = next {
            let bounds =
                shape_bounds(body, &body.shapes[self.leaves[leaf as usize].shape as usize], rotation);
            if will_refit {
                self.tree.overwrite(leaf, bounds);
            } else if self.tree.bounds(leaf).union(bounds) != self.tree.bounds(leaf) {
                self.tree.remove(leaf);
                self.tree.insert(leaf, bounds.grown(SLACK * bounds.half_perimeter()));
            }
            next = self.leaves[leaf as usize].next;
        }
    }

    fn list(&mut self, body: &Body, will_rebuild: bool) {
        let listing = &mut self.listings[body.id().index as usize];
        for (place, shape) in body.shapes.iter().enumerate() {
            let entry = Leaf { body: body.id().index, shape: place as u32, next: listing.first_leaf };
            let leaf = self.free_leaves.pop().unwrap_or_else(|| {
                self.leaves.push(entry);
                self.leaves.len() as u32 - 1
            });
            (self.leaves[leaf as usize], listing.first_leaf) = (entry, Some(leaf));
            let bounds = shape_bounds(body, shape, listing.rotation);
            if will_rebuild { self.tree.stage(leaf, bounds) } else { self.tree.insert(leaf, bounds) }
        }
    }

    fn unlist(&mut self, slot: u32) {
        let mut next = self.listings[slot as usize].first_leaf.take();
        while let Some(leaf) = next {
            self.tree.remove(leaf);
            self.free_leaves.push(leaf);
            next = self.leaves[leaf as usize].next;
        }
    }
}

/// A box that is sure to hold the shape.
pub(super) fn shape_bounds(body: &Body, shape: &ShapeDef, rotation: Rotation) -> Bounds {
    let position = body.state.position;
    // Four corners at a time, with the first in place of those that it lacks: a branch on the count is hard to predict.
    let corners = |from: usize| {
        let corner = |i: usize| {
            Bounds::of_point(rotation.apply(shape.vertices[if i < shape.core().len() { i } else { 0 }]))
        };
        corner(from).union(corner(from + 1)).union(corner(from + 2).union(corner(from + 3)))
    };
    let Bounds { min, max } =
        if shape.core().len() > 4 { corners(0).union(corners(4)) } else { corners(0) }.grown(shape.radius);
    widened(Bounds { min: min + position, max: max + position }, body.reach)
}

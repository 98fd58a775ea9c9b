//! The tree of a world's shapes, made by the first query and brought up to date by the first one after a change.
//!
//! It is a cache. It only proposes candidates, so no answer depends on its history, and a clone starts without it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use enginebay_api::{BodyId, Rotation, ShapeDef, ShapeId, Vec2};

use super::convex::Placed;
use super::sweep::{ROUNDING, Sweep, widened};
use super::tree::Tree;
use crate::core::slots::BodySlots;
use crate::{Body, Bounds, Found, Serial};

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

    /// Whether any query has been made. Until then, nothing need be noted.
    pub fn exists(&mut self) -> bool {
        self.fresh.get().is_some() || self.stale.get_mut().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    /// A body has kept its id, and got another serial or another centre for its shapes.
    pub fn note_renewal(&mut self, id: BodyId) {
        self.note(id);
        if let Some(index) = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner) {
            index.listings[id.index as usize].id = BodyId::WORLD;
        }
    }

    /// All bodies are about to be replaced by those of another moment, in which an id may be of another body.
    pub fn note_differences(&mut self, now: &BodySlots, then: &BodySlots) {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        *stale = self.fresh.take().or(stale.take());
        let Some(index) = stale else { return };
        let place = |it: &Body| (it.state.position, it.state.angle, it.properties.enabled);
        for slot in 0..now.slot_count().max(then.slot_count()) {
            match (now.at(slot), then.at(slot)) {
                (None, None) => {}
                (Some(now), Some(then))
                    if (now.id(), now.serial) == (then.id(), then.serial)
                        && Arc::ptr_eq(&now.shapes, &then.shapes) =>
                {
                    if place(now) != place(then) {
                        index.note(slot);
                    }
                }
                _ => {
                    index.note(slot);
                    index.listings[slot].id = BodyId::WORLD;
                }
            }
        }
    }

    pub(super) fn get(&self, bodies: &BodySlots) -> &Index {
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
#[derive(Clone, Copy, Debug, Default)]
struct Listing {
    id: BodyId,
    first_leaf: Option<u32>,
    leaves: u32,
    has_changed: bool,
}

/// All that most queries need of a shape. Reading it from the body would miss the cache three times.
#[derive(Clone, Copy, Debug)]
struct Leaf {
    body: BodyId,
    serial: Serial,
    shape: ShapeId,
    /// Its place among the body's shapes.
    index: u32,
    is_sensor: bool,
    position: Vec2,
    rotation: Rotation,
    radius: f32,
    vertex_count: u8,
    /// The first of them.
    vertices: [Vec2; 4],
}

/// A rounded box around a shape, along its body's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    center: Vec2,
    half: Vec2,
    radius: f32,
}

impl Extent {
    pub fn of(shape: &ShapeDef) -> Extent {
        let Bounds { min, max } =
            Bounds::of_shape(&ShapeDef { radius: 0.0, ..*shape }, Vec2::ZERO, Rotation::IDENTITY);
        let scale = min.length() + max.length() + shape.radius;
        Extent { center: (min + max) * 0.5, half: (max - min) * 0.5, radius: shape.radius + ROUNDING * scale }
    }

    /// A box that is sure to hold the shape.
    #[inline]
    pub fn bounds(&self, position: Vec2, rotation: Rotation) -> Bounds {
        let (center, Vec2 { x, y }) = (position + rotation.apply(self.center), self.half);
        let (cos, sin) = (rotation.cos.abs(), rotation.sin.abs());
        let half = Vec2::new(cos * x + sin * y, sin * x + cos * y) + Vec2::splat(self.radius);
        widened(Bounds { min: center - half, max: center + half }, 0.0)
    }
}

#[derive(Debug, Default)]
pub(super) struct Index {
    tree: Tree,
    /// By the index of a body's id.
    listings: Vec<Listing>,
    leaves: Vec<Leaf>,
    /// By leaf, each with its body's next leaf.
    extents: Vec<(Extent, Option<u32>)>,
    free_leaves: Vec<u32>,
    changed: Vec<u32>,
    /// How many leaves those bodies have.
    changed_leaves: usize,
}

impl Index {
    /// As [`Tree::search`], giving each shape with whether it is a sensor.
    pub fn search(
        &self,
        bodies: &BodySlots,
        sweep: &Sweep,
        mut visit: impl FnMut(Found, Placed, bool) -> f32,
    ) -> f32 {
        self.tree.search(sweep, &mut |leaf| {
            let leaf @ &Leaf { body, serial, shape, index, rotation, radius, .. } =
                &self.leaves[leaf as usize];
            let all = || Some(bodies.get(body)?.shapes[index as usize].core());
            let core = leaf.vertices.get(..leaf.vertex_count.into()).or_else(all).unwrap_or(&leaf.vertices);
            let found = Found { body, serial, shape, index: index as usize, stored: None };
            visit(found, Placed { position: leaf.position.into(), rotation, core, radius }, leaf.is_sensor)
        })
    }

    fn note(&mut self, slot: usize) {
        if slot >= self.listings.len() {
            self.listings.resize(slot + 1, Listing::default());
        }
        let listing = &mut self.listings[slot];
        if !std::mem::replace(&mut listing.has_changed, true) {
            self.changed.push(slot as u32);
            self.changed_leaves += listing.leaves as usize;
        }
    }

    fn refresh(&mut self, bodies: &BodySlots) {
        let present = |slot: u32| bodies.at(slot as usize).filter(|body| body.properties.enabled.is_on());
        let will_refit = std::mem::take(&mut self.changed_leaves) * MANY > self.tree.len();
        let (mut changed, mut added) = (std::mem::take(&mut self.changed), 0);
        // What is new goes in last, since it finds its place by the boxes of the rest.
        changed.retain(|&slot| {
            let (body, listing) = (present(slot), &mut self.listings[slot as usize]);
            listing.has_changed = false;
            if let Some(body) = body.filter(|body| body.id() == listing.id) {
                self.follow(body, will_refit);
                return false;
            }
            self.unlist(slot);
            added += body.map_or(0, |body| body.shapes.len());
            true
        });
        let will_rebuild = (will_refit && self.tree.refit()) || added * MANY > self.tree.len();
        changed.drain(..).filter_map(present).for_each(|body| self.list(body, will_rebuild));
        self.changed = changed;
        if will_rebuild || self.tree.is_worn_by_insertions() {
            self.tree.rebuild();
        }
    }

    #[inline]
    fn follow(&mut self, body: &Body, will_refit: bool) {
        let (position, rotation) = (body.state.position, body.rotation());
        let mut next = self.listings[body.id().index as usize].first_leaf;
        while let Some(leaf) = next {
            let (entry, extent);
            (entry, (extent, next)) = (&mut self.leaves[leaf as usize], self.extents[leaf as usize]);
            (entry.position, entry.rotation) = (position, rotation);
            let bounds = extent.bounds(position, rotation);
            if will_refit {
                self.tree.overwrite(leaf, bounds);
            } else if self.tree.bounds(leaf).union(bounds) != self.tree.bounds(leaf) {
                self.tree.remove(leaf);
                self.tree.insert(leaf, bounds.grown(SLACK * bounds.half_perimeter()));
            }
        }
    }

    fn list(&mut self, body: &Body, will_rebuild: bool) {
        let (id, position, rotation, mut next) = (body.id(), body.state.position, body.rotation(), None);
        for (index, shape) in (0..).zip(body.shapes.iter()) {
            let entry = Leaf {
                body: id,
                serial: body.serial,
                shape: shape.id,
                index,
                is_sensor: shape.sensor.is_on(),
                position,
                rotation,
                radius: shape.radius,
                vertex_count: shape.core().len() as u8,
                vertices: std::array::from_fn(|place| shape.vertices[place]),
            };
            let extent = Extent::of(shape);
            let leaf = self.free_leaves.pop().unwrap_or_else(|| {
                self.leaves.push(entry);
                self.extents.push((extent, next));
                self.leaves.len() as u32 - 1
            });
            (self.leaves[leaf as usize], self.extents[leaf as usize], next) =
                (entry, (extent, next), Some(leaf));
            let bounds = extent.bounds(position, rotation);
            if will_rebuild { self.tree.stage(leaf, bounds) } else { self.tree.insert(leaf, bounds) }
        }
        let leaves = body.shapes.len() as u32;
        self.listings[id.index as usize] = Listing { id, first_leaf: next, leaves, has_changed: false };
    }

    fn unlist(&mut self, slot: u32) {
        let mut next = std::mem::take(&mut self.listings[slot as usize]).first_leaf;
        while let Some(leaf) = next {
            self.tree.remove(leaf);
            self.free_leaves.push(leaf);
            next = self.extents[leaf as usize].1;
        }
    }
}

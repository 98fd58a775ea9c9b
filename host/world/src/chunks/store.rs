//! Keeping bodies out of the world's slots, so that ids stay dense and engines small.

use std::sync::Arc;

use enginebay_api::BodyId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Chunk, Grid};
use crate::changes::Changes;
use crate::keep::table;
use crate::slots::Slots;
use crate::{Body, Bounds, Joint, Link, World};

/// Bodies that joints link, static ones included, with those joints. They keep their old ids, which now serve
/// only to match the joints to the bodies.
#[derive(Clone, Debug)]
struct Parcel {
    bodies: Box<[Body]>,
    joints: Box<[Joint]>,
    bounds: Bounds,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    /// Shared, so that a clone of a huge world is cheap.
    parcels: Vec<Option<Arc<Parcel>>>,
    free: Vec<u32>,
    /// Each parcel is listed under every chunk that it overlaps.
    by_chunk: FxHashMap<Chunk, Vec<u32>>,
    body_count: usize,
}

impl Store {
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.parcels.iter().flatten().flat_map(|parcel| &parcel.bodies)
    }

    pub fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.parcels.iter().flatten().flat_map(|parcel| &parcel.joints)
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.parcels.iter().flatten().flat_map(|parcel| {
            let bodies: FxHashMap<_, _> = parcel.bodies.iter().map(|body| (body.id(), body)).collect();
            parcel.joints.iter().filter_map(move |joint| Link::new(joint, |id| bodies.get(&id).copied()))
        })
    }

    pub fn body_count(&self) -> usize {
        self.body_count
    }

    /// What a clone takes: each parcel has a place, and is listed about once.
    pub fn bytes(&self) -> usize {
        self.parcels.len() * (size_of::<usize>() + size_of::<u32>())
            + table::<(Chunk, Vec<u32>)>(self.by_chunk.capacity())
    }

    /// The chunks in an area that hold something, in order.
    pub(super) fn chunks_in(&self, grid: Grid, area: Bounds) -> Vec<Chunk> {
        let mut chunks: Vec<_> =
            self.by_chunk.keys().copied().filter(|&it| grid.bounds(it).overlaps(area)).collect();
        chunks.sort_unstable();
        chunks
    }

    fn put(&mut self, grid: Grid, parcel: Parcel) {
        let place = self.free.pop().unwrap_or_else(|| {
            self.parcels.push(None);
            self.parcels.len() as u32 - 1
        });
        grid.span(parcel.bounds).for_each(|chunk| self.by_chunk.entry(chunk).or_default().push(place));
        self.body_count += parcel.bodies.len();
        self.parcels[place as usize] = Some(Arc::new(parcel));
    }

    fn take(&mut self, grid: Grid, place: u32) -> Option<Parcel> {
        let parcel = Arc::unwrap_or_clone(self.parcels[place as usize].take()?);
        for chunk in grid.span(parcel.bounds) {
            self.by_chunk.entry(chunk).and_modify(|listed| listed.retain(|&other| other != place));
        }
        self.body_count -= parcel.bodies.len();
        self.free.push(place);
        Some(parcel)
    }
}

impl World {
    /// Stores all that can be, and gives the rest the lowest ids.
    pub(super) fn store_everything(&mut self, grid: Grid) {
        self.store_unless(grid, |_| false);
        let mut rest = Vec::new();
        self.for_each_linked(|world, group| rest.push(world.pack(group)));
        (self.bodies, self.shapes, self.joints) = (Slots::new(), Slots::new(), Slots::new());
        self.changes = Changes::default();
        rest.into_iter().for_each(|parcel| self.unpack(parcel));
    }

    /// Stores what overlaps no chunk that is `needed`, but for what is huge, disabled or resident.
    pub(super) fn store_unless(&mut self, grid: Grid, needed: impl Fn(Chunk) -> bool) {
        self.for_each_linked(|world, group| {
            let bodies = || group.iter().filter_map(|&id| world.body(id));
            let covered =
                bodies().map(Body::bounds).reduce(Bounds::union).and_then(|all| grid.chunks_in(all));
            let can_leave = bodies().all(|body| body.properties.enabled.is_on() && !body.resident);
            if can_leave && covered.is_some_and(|mut chunks| !chunks.any(&needed)) {
                let parcel = world.pack(group);
                world.store.put(grid, parcel);
            }
        });
    }

    /// Brings back all that overlaps a chunk.
    pub(super) fn restore(&mut self, grid: Grid, chunk: Chunk) {
        for place in self.store.by_chunk.remove(&chunk).unwrap_or_default() {
            if let Some(parcel) = self.store.take(grid, place) {
                self.unpack(parcel);
            }
        }
    }

    fn for_each_linked(&mut self, mut visit: impl FnMut(&mut World, &[BodyId])) {
        let (mut seen, mut group) = (FxHashSet::default(), Vec::new());
        for id in self.bodies.values().map(Body::id).collect::<Vec<_>>() {
            if self.body(id).is_some_and(|body| body.joints.is_empty()) {
                visit(self, &[id]);
                continue;
            }
            self.gather_group(id, |_| true, &mut seen, &mut group);
            if !group.is_empty() {
                visit(self, &group);
            }
        }
    }

    fn pack(&mut self, group: &[BodyId]) -> Parcel {
        let mut bodies: Box<[Body]> = group.iter().filter_map(|&id| self.take_body(id)).collect();
        let ids: Vec<_> = bodies.iter_mut().flat_map(|body| std::mem::take(&mut body.joints)).collect();
        let joints = ids.into_iter().filter_map(|id| self.take_joint(id)).collect();
        bodies
            .iter_mut()
            .for_each(|body| body.frozen = body.properties.kind != enginebay_api::BodyKind::STATIC);
        let bounds = bodies[1..].iter().fold(bodies[0].bounds(), |all, body| all.union(body.bounds()));
        Parcel { bodies, joints, bounds }
    }

    fn unpack(&mut self, Parcel { bodies, joints, .. }: Parcel) {
        let mut new_ids = FxHashMap::default();
        for body in bodies {
            let (old, new) = (body.id(), self.put_body(body));
            new_ids.extend((!joints.is_empty()).then_some((old, new)));
        }
        for mut joint in joints {
            for end in [&mut joint.def.a, &mut joint.def.b] {
                *end = new_ids.get(end).copied().unwrap_or(BodyId::WORLD);
            }
            self.put_joint(joint);
        }
    }
}

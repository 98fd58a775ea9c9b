//! Keeping bodies out of the world's slots, so that ids stay dense and engines small.

use std::sync::Arc;

use enginebay_api::{BodyId, JointId, JointKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Chunk, Grid};
use crate::core::changes::Changes;
use crate::core::footprint::table;
use crate::{Body, Bounds, Core, Joint, Link, ShellSort};

/// Bodies that joints link, static ones included, with those joints. They keep their old ids, which now serve
/// only to match the joints to the bodies.
#[derive(Clone, Debug)]
struct Group {
    bodies: Box<[Body]>,
    /// With the gears last.
    joints: Box<[Joint]>,
    bounds: Bounds,
}

/// Where a body is in the store, until it leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StorePlace {
    group: u32,
    body: u32,
}

impl Group {
    fn has_gears(&self) -> bool {
        self.joints.last().is_some_and(|joint| joint.def.kind == JointKind::GEAR)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    /// Shared, so that a clone of a huge world is cheap.
    groups: Vec<Option<Arc<Group>>>,
    free: Vec<u32>,
    /// Each group is listed under every chunk that it overlaps.
    by_chunk: FxHashMap<Chunk, Vec<u32>>,
    body_count: usize,
}

impl Store {
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.groups.iter().flatten().flat_map(|group| &group.bodies)
    }

    pub fn body(&self, place: StorePlace) -> Option<&Body> {
        self.groups.get(place.group as usize)?.as_ref()?.bodies.get(place.body as usize)
    }

    /// How many places for groups there are, in use or not.
    pub fn group_count(&self) -> u32 {
        self.groups.len() as u32
    }

    /// The bodies and the joints of a group.
    pub fn group(&self, place: u32) -> (&[Body], &[Joint]) {
        let group = self.groups.get(place as usize).and_then(Option::as_ref);
        group.map_or((&[], &[]), |group| (&group.bodies, &group.joints))
    }

    pub fn bodies_mut(&mut self, place: u32) -> &mut [Body] {
        let group = self.groups.get_mut(place as usize).and_then(Option::as_mut);
        group.map_or(&mut [], |group| &mut Arc::make_mut(group).bodies)
    }

    /// The chunks that may hold something, in no order.
    pub(super) fn chunks(&self) -> impl ExactSizeIterator<Item = Chunk> {
        self.by_chunk.keys().copied()
    }

    /// The bodies of the groups that overlap a chunk and whose bounds are `wanted`.
    pub(super) fn bodies_in(
        &self,
        chunk: Chunk,
        wanted: impl Fn(Bounds) -> bool,
    ) -> impl Iterator<Item = (StorePlace, &Body)> {
        let listed = self.by_chunk.get(&chunk).into_iter().flatten();
        let groups = listed.filter_map(|&place| Some((place, self.groups[place as usize].as_ref()?)));
        groups.filter(move |(_, it)| wanted(it.bounds)).flat_map(|(group, it)| {
            (0..).zip(&it.bodies).map(move |(body, it)| (StorePlace { group, body }, it))
        })
    }

    pub fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.groups.iter().flatten().flat_map(|group| &group.joints)
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.groups.iter().flatten().filter(|group| !group.joints.is_empty()).flat_map(|group| {
            let bodies: FxHashMap<_, _> = group.bodies.iter().map(|body| (body.id(), body)).collect();
            let geared = group.joints.iter().filter(|_| group.has_gears());
            let geared: FxHashMap<_, _> = geared.map(|joint| (joint.def.id, joint)).collect();
            group.joints.iter().filter_map(move |joint| {
                Link::new(joint, |id| bodies.get(&id).copied(), |id| geared.get(&id).copied())
            })
        })
    }

    pub fn body_count(&self) -> usize {
        self.body_count
    }

    /// What a clone takes: each group has a place, and is listed about once.
    pub fn bytes(&self) -> usize {
        self.groups.len() * (size_of::<usize>() + size_of::<u32>())
            + table::<(Chunk, Vec<u32>)>(self.by_chunk.capacity())
    }

    /// The chunks in an area that hold something, in order.
    pub(super) fn chunks_in(&self, grid: Grid, area: Bounds) -> Vec<Chunk> {
        let mut chunks: Vec<_> =
            self.by_chunk.keys().copied().filter(|&it| grid.bounds(it).overlaps(area)).collect();
        chunks.shell_sort();
        chunks
    }

    /// Drops the other bodies, with their joints.
    pub(super) fn retain(&mut self, grid: Grid, is_kept: impl Fn(&Body) -> bool) {
        for place in 0..self.groups.len() as u32 {
            let is_whole =
                self.groups[place as usize].as_ref().is_none_or(|it| it.bodies.iter().all(&is_kept));
            if let Some(Group { bodies, joints, bounds }) =
                (!is_whole).then(|| self.take(grid, place)).flatten()
            {
                let bodies: Box<[Body]> = bodies.into_iter().filter(&is_kept).collect();
                let ids: FxHashSet<_> = bodies.iter().map(Body::id).chain([BodyId::WORLD]).collect();
                let mut kept = FxHashSet::default();
                let joints = joints.into_iter().filter(|it| {
                    let has_joints = it.geared_joints().into_iter().flatten().all(|id| kept.contains(&id));
                    has_joints && ids.contains(&it.def.a) && ids.contains(&it.def.b) && kept.insert(it.def.id)
                });
                self.put(grid, Group { bodies, joints: joints.collect(), bounds });
            }
        }
    }

    fn put(&mut self, grid: Grid, group: Group) -> u32 {
        let place = self.free.pop().unwrap_or_else(|| {
            self.groups.push(None);
            self.groups.len() as u32 - 1
        });
        grid.span(group.bounds).for_each(|chunk| self.by_chunk.entry(chunk).or_default().push(place));
        self.body_count += group.bodies.len();
        self.groups[place as usize] = Some(Arc::new(group));
        place
    }

    fn take(&mut self, grid: Grid, place: u32) -> Option<Group> {
        let group = Arc::unwrap_or_clone(self.groups[place as usize].take()?);
        for chunk in grid.span(group.bounds) {
            self.by_chunk.entry(chunk).and_modify(|listed| listed.retain(|&other| other != place));
        }
        self.body_count -= group.bodies.len();
        self.free.push(place);
        Some(group)
    }
}

impl Core {
    /// Stores all that can be, and gives the rest the lowest ids.
    pub(super) fn store_everything(&mut self, grid: Grid) {
        self.store_unless(grid, |_| false);
        let mut rest = Vec::new();
        self.for_each_linked(|world, group| rest.push(world.pack(group)));
        (self.bodies, self.shapes, self.joints, self.index) = Default::default();
        self.changes = Changes::default();
        rest.into_iter().for_each(|group| self.unpack(group));
    }

    /// Stores what overlaps no chunk that is `needed`, but for what is huge, disabled or resident.
    pub(super) fn store_unless(&mut self, grid: Grid, needed: impl Fn(Chunk) -> bool) {
        self.for_each_linked(|world, group| {
            let bodies = || group.iter().filter_map(|&id| world.body(id));
            let covered =
                bodies().map(Body::bounds).reduce(Bounds::union).and_then(|all| grid.chunks_in(all));
            let can_leave = bodies().all(|body| body.properties.enabled.is_on() && !body.resident);
            if can_leave && covered.is_some_and(|mut chunks| !chunks.any(&needed)) {
                let packed = world.pack(group);
                let place = world.store.put(grid, packed);
                world.directory.iter_mut().for_each(|it| it.add_stored(&world.store, place));
            }
        });
    }

    /// Brings back one group. It is stored again when the active chunks next change, unless it is needed by then.
    pub(in crate::core) fn restore_group(&mut self, place: u32) {
        if let Some(group) = self.chunks.as_ref().and_then(|chunks| self.store.take(chunks.grid, place)) {
            self.unpack(group);
        }
    }

    /// Brings back all that overlaps a chunk.
    pub(super) fn restore(&mut self, grid: Grid, chunk: Chunk) {
        for place in self.store.by_chunk.remove(&chunk).unwrap_or_default() {
            if let Some(group) = self.store.take(grid, place) {
                self.unpack(group);
            }
        }
    }

    fn for_each_linked(&mut self, mut visit: impl FnMut(&mut Core, &[BodyId])) {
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

    fn pack(&mut self, group: &[BodyId]) -> Group {
        let mut bodies: Box<[Body]> = group.iter().filter_map(|&id| self.take_body(id)).collect();
        let ids: Vec<_> =
            bodies.iter_mut().flat_map(|body| std::mem::take(&mut body.joints).to_vec()).collect();
        let is_gear = |&id: &JointId| self.joint(id).is_some_and(|joint| joint.def.kind == JointKind::GEAR);
        let (gears, others): (Vec<_>, Vec<_>) = ids.into_iter().partition(is_gear);
        let gears: Vec<_> = gears.into_iter().filter_map(|id| self.take_joint(id)).collect();
        let joints = others.into_iter().filter_map(|id| self.take_joint(id)).chain(gears).collect();
        bodies
            .iter_mut()
            .for_each(|body| body.frozen = body.properties.kind != enginebay_api::BodyKind::STATIC);
        let bounds = bodies[1..].iter().fold(bodies[0].bounds(), |all, body| all.union(body.bounds()));
        Group { bodies, joints, bounds }
    }

    fn unpack(&mut self, group: Group) {
        let (has_gears, Group { bodies, joints, .. }) = (group.has_gears(), group);
        let (mut new_ids, mut new_joint_ids) = (FxHashMap::default(), FxHashMap::default());
        for body in bodies {
            let (old, new) = (body.id(), self.put_body(body));
            new_ids.extend((!joints.is_empty()).then_some((old, new)));
        }
        for mut joint in joints {
            for end in [&mut joint.def.a, &mut joint.def.b] {
                *end = new_ids.get(end).copied().unwrap_or(BodyId::WORLD);
            }
            joint.renew_geared_joints(|old| new_joint_ids[&old]);
            let (old, new) = (joint.def.id, self.put_joint(joint));
            new_joint_ids.extend(has_gears.then_some((old, new)));
        }
    }
}

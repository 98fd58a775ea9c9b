//! The bodies or joints that a name stands for, kept up to date as the world gains and loses them.

use std::sync::Arc;

use enginebay_api::{BodyId, JointId, Vec2};

use super::memory::Memory;
use super::names::Name;
use super::values::Key;
use crate::{Body, Core, Joint, Serial};

#[derive(Clone, Debug)]
pub struct Member<Place> {
    pub key: Key,
    name: Option<Arc<str>>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Selection<Place> {
    pub name: Name,
    /// Whether something has had exactly this name, which then stands for nothing else.
    is_exact: bool,
    /// Whether it stands for what it was told to, whatever its name.
    is_pinned: bool,
    /// That of the world when `members` was found.
    revision: Option<u64>,
    /// In the order of the keys.
    members: Vec<Member<Place>>,
    /// Empty: the memory for the next `members`.
    spare: Vec<Member<Place>>,
    /// How many have ceased to exist.
    lost: usize,
}

#[derive(Clone, Debug)]
pub struct BodyPlace {
    id: BodyId,
    /// A copy of one that is in the chunks' store, where it has no id and does not change.
    stored: Option<Box<Body>>,
    /// Where its origin was when it was first seen.
    pub start: Vec2,
}

impl BodyPlace {
    /// `None` while it is in the chunks' store.
    pub fn live_id(&self) -> Option<BodyId> {
        self.stored.is_none().then_some(self.id)
    }
}

pub type Bodies = Selection<BodyPlace>;
/// A joint in the chunks' store has no id.
pub type Joints = Selection<Option<JointId>>;

impl<Place> Selection<Place> {
    pub fn new(name: Name) -> Self {
        let (members, spare) = Default::default();
        Selection { name, is_exact: false, is_pinned: false, revision: None, members, spare, lost: 0 }
    }

    /// As they were last found.
    pub fn member(&self, key: Key) -> Option<&Member<Place>> {
        self.members.binary_search_by_key(&key, |it| it.key).ok().map(|at| &self.members[at])
    }

    pub fn name_of(&self, key: Key) -> Option<String> {
        self.member(key)?.name.as_deref().map(str::to_owned)
    }

    pub fn lost(&self) -> usize {
        self.lost
    }

    pub fn exchange_lost(&mut self, memory: &mut Memory) {
        memory.count(&mut self.lost);
    }

    /// As it was last found.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Whether it names one thing, and not a group that happens to have one member.
    pub fn is_single(&self) -> bool {
        (self.is_exact || self.is_pinned) && self.members.len() == 1
    }

    fn stands_for(&self, name: Option<&str>, id: impl FnOnce() -> u64) -> bool {
        if self.is_exact { self.name.is_exactly(name) } else { self.name.covers(name, id) }
    }

    fn replace(&mut self, mut found: Vec<Member<Place>>, world: &Core) {
        self.is_exact |= found.iter().any(|it| self.name.is_exactly(it.name.as_deref()));
        found.retain(|it| !self.is_exact || self.name.is_exactly(it.name.as_deref()));
        found.sort_unstable_by_key(|it| it.key);
        let mut before = std::mem::replace(&mut self.members, found);
        self.lost += before.iter().filter(|it| self.member(it.key).is_none()).count();
        before.clear();
        (self.revision, self.spare) = (Some(world.revision()), before);
    }
}

impl Bodies {
    pub fn members(&mut self, world: &Core) -> &[Member<BodyPlace>] {
        if !self.is_pinned && self.revision != Some(world.revision()) && !self.is_one_findable_body(world) {
            let mut found = std::mem::take(&mut self.spare);
            let all = world.all_bodies().filter(|body| self.has(body.serial(), body.name(), world));
            let member = |body: &Body| {
                let (key, id) = (body.serial().0, body.id());
                let is_stored = !world.body(id).is_some_and(|live| std::ptr::eq(live, body));
                let start = self.member(key).map_or(body.motion().position, |known| known.place.start);
                let place = BodyPlace { id, stored: is_stored.then(|| Box::new(body.clone())), start };
                Member { key, name: body.name.clone(), place }
            };
            found.extend(all.map(member));
            self.replace(found, world);
        }
        &self.members
    }

    /// Makes it stand for this body alone, or for none, until it is pinned again.
    pub fn pin(&mut self, body: Option<&Body>) {
        self.is_pinned = true;
        self.members.clear();
        self.members.extend(body.map(|body| {
            let place = BodyPlace { id: body.id(), stored: None, start: body.motion().position };
            Member { key: body.serial().0, name: body.name.clone(), place }
        }));
    }

    /// Writes or reads where its bodies were first seen.
    pub fn exchange_starts(&mut self, memory: &mut Memory) {
        let start = |it: &Member<BodyPlace>| [it.place.start.x, it.place.start.y].map(f64::from);
        let mut starts = self.members.iter().map(|it| (it.key, start(it))).collect();
        memory.keyed(&mut starts, false, |start, memory| start.iter_mut().for_each(|it| memory.number(it)));
        for (key, [x, y]) in starts {
            if let Ok(at) = self.members.binary_search_by_key(&key, |it| it.key) {
                self.members[at].place.start = Vec2::new(x as f32, y as f32);
            }
        }
    }

    /// Whether it stands for this body, which may have been removed.
    pub fn has(&self, serial: Serial, name: Option<&str>, world: &Core) -> bool {
        self.stands_for(name, || world.common_serial(serial).0)
    }

    /// Only spawns share a name, so no other body can join such a one, and the world need not be searched.
    fn is_one_findable_body(&self, world: &Core) -> bool {
        let is_in_place = |it: &Member<BodyPlace>| {
            it.place.stored.is_none() && world.find(Serial(it.key)) == Some(it.place.id)
        };
        self.is_exact && matches!(&self.members[..], [only] if is_in_place(only))
    }
}

impl Member<BodyPlace> {
    pub fn body<'w>(&'w self, world: &'w Core) -> Option<&'w Body> {
        self.place.stored.as_deref().or_else(|| world.body(self.place.id))
    }
}

impl Joints {
    pub fn members(&mut self, world: &Core) -> &[Member<Option<JointId>>] {
        if self.revision != Some(world.revision()) {
            let mut found = std::mem::take(&mut self.spare);
            let id = |joint: &Joint| world.common_joint_serial(joint.serial()).0;
            let all = world.all_joints().filter(|joint| self.stands_for(joint.name(), || id(joint)));
            let member = |joint: &Joint| {
                let id = joint.def().id;
                let place = world.joint(id).filter(|&live| std::ptr::eq(live, joint)).map(|_| id);
                Member { key: joint.serial().0, name: joint.name.clone(), place }
            };
            found.extend(all.map(member));
            self.replace(found, world);
        }
        &self.members
    }
}

//! Finding any body or joint by its serial or its name, and telling of those that come and go.
//!
//! An id changes when a body passes through the chunks' store, and a pool gives one id to many spawns. A serial does
//! neither, so a game holds serials. Only a world that is asked to keeps a directory.

use std::sync::Arc;

use enginebay_api::copy_on_write::CopyOnWrite;
use enginebay_api::{BodyId, JointDef, JointId, JointReaction};
use rustc_hash::FxHashMap;

use super::chunks::Store;
use super::footprint::table;
use super::poses::Placed;
use crate::{Body, Core, EVENT_ROOM, EmitterId, Joint, JointSerial, Link, Noise, Serial};

/// The most characters in a name.
pub const MAX_NAME_LENGTH: usize = 100;

/// What tells a body from others, even once it is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    pub serial: Serial,
    pub stamp: u32,
    pub user_data: u64,
}

/// A change in which bodies and joints there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Spawned(Record, EmitterId),
    /// It was removed, or has returned to its pool.
    Removed(Record),
    Broke {
        joint: JointSerial,
        stamp: u32,
    },
}

#[derive(Clone, Copy, Debug)]
enum Place<Id> {
    Slot(Id),
    /// A group of the chunks' store, and the place in that.
    Stored(u32, u32),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    bodies: CopyOnWrite<FxHashMap<Serial, Place<BodyId>>>,
    joints: CopyOnWrite<FxHashMap<JointSerial, Place<JointId>>>,
    /// Spawns are left out.
    body_names: CopyOnWrite<FxHashMap<Arc<str>, Serial>>,
    joint_names: CopyOnWrite<FxHashMap<Arc<str>, JointSerial>>,
    pub news: Vec<News>,
    pub placed: Placed,
    /// By the index of a joint's id, the last that was reported. Engines leave out joints that sleep.
    reactions: Vec<JointReaction>,
}

impl Directory {
    /// It is new, or back from the store.
    pub fn add_body(&mut self, body: &Body) {
        if !body.parked {
            self.list_body(body, Place::Slot(body.id()));
        }
    }

    pub fn add_spawn(&mut self, body: &Body) {
        self.add_body(body);
        self.news.extend(body.emitter().map(|emitter| News::Spawned(body.record(), emitter)));
    }

    pub fn remove_body(&mut self, body: &Body) {
        self.bodies.remove(&body.serial);
        if let Some(name) = body.name().filter(|&name| self.body_names.get(name) == Some(&body.serial)) {
            self.body_names.remove(name);
        }
        self.news.push(News::Removed(body.record()));
    }

    pub fn add_joint(&mut self, joint: &Joint) {
        self.list_joint(joint, Place::Slot(joint.def.id));
    }

    pub fn remove_joint(&mut self, joint: &Joint) {
        self.joints.remove(&joint.serial);
        if let Some(name) = joint.name().filter(|&name| self.joint_names.get(name) == Some(&joint.serial)) {
            self.joint_names.remove(name);
        }
    }

    pub fn add_stored(&mut self, store: &Store, group: u32) {
        let (bodies, joints) = store.group(group);
        (0..).zip(bodies).for_each(|(place, body)| self.list_body(body, Place::Stored(group, place)));
        (0..).zip(joints).for_each(|(place, joint)| self.list_joint(joint, Place::Stored(group, place)));
    }

    #[inline]
    pub fn keep_reactions(&mut self, reported: &[JointReaction]) {
        for &reaction in reported {
            let index = reaction.id.index as usize;
            self.reactions.resize(self.reactions.len().max(index + 1), JointReaction::default());
            self.reactions[index] = reaction;
        }
    }

    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        table::<(Serial, Place<BodyId>)>(self.bodies.capacity() + self.joints.capacity())
    }

    fn list_body(&mut self, body: &Body, place: Place<BodyId>) {
        self.bodies.insert(body.serial, place);
        if let Some(name) =
            body.name.as_ref().filter(|&it| !body.is_spawn() && !self.body_names.contains_key(it))
        {
            self.body_names.insert(Arc::clone(name), body.serial);
        }
    }

    fn list_joint(&mut self, joint: &Joint, place: Place<JointId>) {
        self.joints.insert(joint.serial, place);
        if let Some(name) = joint.name().filter(|&name| !self.joint_names.contains_key(name)) {
            self.joint_names.insert(name.into(), joint.serial);
        }
    }
}

/// The same on every platform.
fn stamp(words: impl IntoIterator<Item = u64>) -> u32 {
    words.into_iter().fold(0, |hash, word| Noise(hash ^ word).bits()) as u32
}

impl Body {
    pub fn record(&self) -> Record {
        Record { serial: self.serial, stamp: self.stamp, user_data: self.user_data }
    }

    pub(super) fn new_stamp(&self, ticks: u64) -> u32 {
        let (state, properties) = (&self.state, &self.properties);
        let (at, speed) = (state.position, state.velocity);
        let numbers = [at.x, at.y, state.angle, speed.x, speed.y, properties.mass, self.reach];
        let name = self.name().unwrap_or_default().bytes().map(u64::from);
        let words = [ticks, properties.kind.0.into(), self.user_data].into_iter().chain(name);
        stamp(words.chain(numbers.map(|number| number.to_bits().into())))
    }
}

impl Core {
    /// Lists all that there is now.
    pub(crate) fn open_directory(&mut self) {
        let mut directory = Directory::default();
        self.bodies().for_each(|body| directory.add_body(body));
        self.joints().for_each(|joint| directory.add_joint(joint));
        (0..self.store.group_count()).for_each(|group| directory.add_stored(&self.store, group));
        self.directory = Some(directory);
    }

    pub(super) fn new_joint_stamp(&self, def: &JointDef) -> u32 {
        let ends =
            [def.a, def.b].map(|id| self.body(id).map_or(0, |it| it.serial.0 << 32 ^ u64::from(it.stamp)));
        let anchor = [def.frame_a.anchor.x, def.frame_a.anchor.y].map(|it| it.to_bits().into());
        stamp([self.ticks, def.kind.0.into()].into_iter().chain(ends).chain(anchor))
    }

    /// Any body, and whether it is in the chunks' store, where its id means nothing.
    #[inline]
    pub fn body_numbered(&self, serial: Serial) -> Option<(&Body, bool)> {
        match *self.directory.as_ref()?.bodies.get(&serial)? {
            Place::Slot(id) => Some((self.body(id)?, false)),
            Place::Stored(group, place) => Some((self.store.group(group).0.get(place as usize)?, true)),
        }
    }

    /// The same for a joint.
    pub fn joint_numbered(&self, serial: JointSerial) -> Option<(Link<'_>, bool)> {
        match *self.directory.as_ref()?.joints.get(&serial)? {
            Place::Slot(id) => {
                Some((Link::new(self.joint(id)?, |id| self.body(id), |id| self.joint(id))?, false))
            }
            Place::Stored(group, place) => {
                let (bodies, joints) = self.store.group(group);
                let body = |id| bodies.iter().find(|it| it.id() == id);
                let other = |id| joints.iter().find(|it| it.def.id == id);
                Some((Link::new(joints.get(place as usize)?, body, other)?, true))
            }
        }
    }

    /// The last that an engine has reported for a joint, unless that can hold nothing now.
    pub fn reaction(&self, joint: &Joint) -> Option<JointReaction> {
        let kept = self.directory.as_ref()?.reactions.get(joint.def.id.index as usize)?;
        let is_live = self.joint(kept.id).is_some_and(|it| it.serial == joint.serial && self.is_active(it));
        is_live.then_some(*kept)
    }

    /// Spawns, which share their names, are not found.
    pub fn body_named(&self, name: &str) -> Option<Serial> {
        self.directory.as_ref()?.body_names.get(name).copied()
    }

    pub fn joint_named(&self, name: &str) -> Option<JointSerial> {
        self.directory.as_ref()?.joint_names.get(name).copied()
    }

    /// In order, since it was last [cleared](crate::World::clear_news).
    #[inline]
    pub fn news(&self) -> &[News] {
        self.directory.as_ref().map_or(&[], |directory| &directory.news)
    }

    pub(crate) fn clear_news(&mut self) {
        self.directory.iter_mut().for_each(|directory| {
            directory.news.clear();
            directory.news.reserve(EVENT_ROOM);
        });
    }

    /// It changes nothing that is simulated, so a stored body stays in the store.
    pub(crate) fn set_user_data(&mut self, serial: Serial, user_data: u64) {
        let body = match self.directory.as_ref().and_then(|directory| directory.bodies.get(&serial)) {
            Some(&Place::Slot(id)) => self.bodies.get_mut(id),
            Some(&Place::Stored(group, place)) => self.store.bodies_mut(group).get_mut(place as usize),
            None => None,
        };
        body.into_iter().for_each(|body| body.user_data = user_data);
    }

    /// A world with no directory, as one that plays a recording, searches the store.
    pub(super) fn fetch(&mut self, serial: Serial) {
        let holds = |&group: &u32| self.store.group(group).0.iter().any(|body| body.serial == serial);
        let group = match self.directory.as_ref().map(|directory| directory.bodies.get(&serial)) {
            Some(Some(&Place::Stored(group, _))) => Some(group),
            Some(_) => None,
            None => (0..self.store.group_count()).find(holds),
        };
        group.into_iter().for_each(|group| self.restore_group(group));
    }
}

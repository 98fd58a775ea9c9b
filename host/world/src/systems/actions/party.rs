//! Which bodies and shapes an action's event is about.

use std::sync::Arc;

use crate::invalid::{Checked, require};
use crate::{Body, Core, Data, EmitterId, Event, Serial, World};

/// One side of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Party {
    /// A named body.
    Body(Serial),
    /// Any of an emitter's spawns.
    Emitter(EmitterId),
    /// Each body with this name, or with one that goes on from it after a dot. A star at its end stands for any rest.
    Group(Arc<str>),
    /// Any of these.
    Any(Vec<Party>),
    /// A shape or a body whose data [matches](Data::matches) a pattern, if it also belongs to the party `among`.
    Data { pattern: Data, among: Option<Box<Party>> },
}

impl Party {
    pub(super) fn check(&self, field: &'static str, world: &World) -> Checked {
        match self {
            Party::Body(serial) => require(world.find(*serial).is_some(), field, "names no body"),
            Party::Emitter(id) => require(world.systems.emitters.get(*id).is_ok(), field, "names no emitter"),
            Party::Group(_) | Party::Data { among: None, .. } => Ok(()),
            Party::Any(parties) => parties.iter().try_for_each(|party| party.check(field, world)),
            Party::Data { among: Some(party), .. } => party.check(field, world),
        }
    }

    /// Whether the world has a body of it, or an emitter that spawns one.
    pub fn is_present(&self, world: &World) -> bool {
        let mut spawned = world.spawn_models().map(|(emitter, body)| (Some(emitter), body));
        world.all_bodies().any(|body| self.has(body, body.emitter()))
            || spawned.any(|(it, body)| self.has(body, it))
    }

    fn has(&self, body: &Body, emitter: Option<EmitterId>) -> bool {
        match self {
            Party::Body(serial) => body.serial() == *serial,
            Party::Emitter(id) => emitter == Some(*id),
            Party::Group(stem) => is_in_group(stem, body.name()),
            Party::Any(parties) => parties.iter().any(|party| party.has(body, emitter)),
            Party::Data { pattern, among } => {
                body.has_data(pattern) && among.as_ref().is_none_or(|party| party.has(body, emitter))
            }
        }
    }

    /// Whether it tells the shapes of one body apart.
    pub(super) fn is_by_shape(&self) -> bool {
        match self {
            Party::Any(parties) => parties.iter().any(Party::is_by_shape),
            _ => matches!(self, Party::Data { .. }),
        }
    }

    /// `side` is 0 for the event's `a`, and 1 for its `b`.
    pub(super) fn includes(&self, core: &Core, event: &Event, side: usize) -> bool {
        match self {
            Party::Body(serial) => [event.a, event.b][side] == *serial,
            Party::Emitter(id) => core.body(event.ids[side]).is_some_and(|body| body.emitter() == Some(*id)),
            Party::Group(stem) => is_in_group(stem, event.names[side].as_deref()),
            Party::Any(parties) => parties.iter().any(|party| party.includes(core, event, side)),
            Party::Data { pattern, among } => {
                let of_body = event.data[side].as_ref();
                let own = event.shape_data[side].as_ref().or(of_body);
                own.is_some_and(|data| data.matches_over(of_body, pattern))
                    && among.as_ref().is_none_or(|party| party.includes(core, event, side))
            }
        }
    }
}

fn is_in_group(stem: &str, name: Option<&str>) -> bool {
    match stem.strip_suffix('*') {
        Some(start) => name.unwrap_or_default().starts_with(start),
        None => {
            name.and_then(|it| it.strip_prefix(stem)).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        }
    }
}

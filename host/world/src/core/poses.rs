//! Which bodies have moved, and where they were a tick ago, in a world with a [directory](super::directory).
//!
//! The engine's reply already lists what the last tick has moved, so a tick adds to no list for those. Only a body that
//! falls asleep or is edited, and so may be missing from the next reply, is noted.

use enginebay_api::{BodyId, BodyState, Rotation, Vec2};

use crate::{Body, Core, ShellSort};

/// Where a body's centre was before the tick that last moved it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Before {
    position: Vec2,
    angle: f32,
    /// The low bits of that tick's number.
    tick: u32,
}

impl Before {
    pub const NONE: Before = Before { position: Vec2::ZERO, angle: 0.0, tick: u32::MAX };

    #[inline]
    pub fn of(state: &BodyState, tick: u64) -> Before {
        Before { position: state.position, angle: state.angle, tick: tick as u32 }
    }
}

/// The bodies that have come to rest or been edited.
#[derive(Clone, Debug)]
pub(super) struct Placed {
    ids: Vec<BodyId>,
    /// It stands for every body, as it does once the list would be longer than that of all.
    is_all: bool,
}

impl Default for Placed {
    fn default() -> Placed {
        Placed { ids: Vec::new(), is_all: true }
    }
}

impl Placed {
    /// `slots` is how many bodies the world has room for.
    #[inline]
    pub fn note(&mut self, id: BodyId, slots: usize) {
        if !self.is_all {
            self.is_all = self.ids.len() >= 2 * slots;
            self.ids.extend((!self.is_all).then_some(id));
        }
    }
}

impl Core {
    /// Tells of each body that has moved, or been added or edited, since [`forget_moved`](crate::World::forget_moved),
    /// and of all that the last tick has moved. It may tell of others, but of none twice.
    pub fn each_moved(&self, scratch: &mut Vec<BodyId>, mut tell: impl FnMut(&Body)) {
        let Some(Placed { ids, is_all: false }) = self.directory.as_ref().map(|it| &it.placed) else {
            return self.bodies().for_each(tell);
        };
        let present = |id| self.body(id).filter(|body| !body.parked);
        let stepped = self.output.bodies.iter().filter_map(|state| present(state.id));
        stepped.filter(|body| self.has_just_moved(body)).for_each(&mut tell);
        scratch.clear();
        let others = ids.iter().chain(&self.changes.bodies).copied();
        scratch.extend(others.filter(|&id| present(id).is_some_and(|body| !self.has_just_moved(body))));
        scratch.shell_sort();
        scratch.dedup();
        scratch.iter().filter_map(|&id| self.body(id)).for_each(tell);
    }

    /// The position of a body's centre and its angle, a share of the way through the last tick.
    #[inline]
    pub fn center_between(&self, body: &Body, share: f32) -> (Vec2, f32) {
        let (BodyState { position, angle, .. }, before) = (body.state, body.before);
        if share >= 1.0 || !self.has_just_moved(body) || body.is_asleep() {
            return (position, angle);
        }
        (
            before.position + (position - before.position) * share,
            before.angle + (angle - before.angle) * share,
        )
    }

    /// The same for its origin.
    #[inline]
    pub fn pose_between(&self, body: &Body, share: f32) -> (Vec2, f32) {
        let (center, angle) = self.center_between(body, share);
        (
            if body.center == Vec2::ZERO { center } else { center - Rotation::new(angle).apply(body.center) },
            angle,
        )
    }

    /// With `all`, every body then counts as moved.
    pub(crate) fn forget_moved(&mut self, all: bool) {
        if let Some(directory) = &mut self.directory {
            directory.placed.ids.clear();
            directory.placed.ids.reserve(2 * self.bodies.slot_count());
            directory.placed.is_all = all;
        }
    }

    /// A body has been put somewhere, so it is drawn there at once.
    pub(crate) fn forget_before(&mut self, id: BodyId) {
        self.bodies.get_mut(id).into_iter().for_each(|body| body.before = Before::NONE);
    }

    #[inline]
    fn has_just_moved(&self, body: &Body) -> bool {
        body.before.tick == self.ticks as u32
    }
}

//! The life of a pool's members: made, spawned, released, and spawned again.

use std::sync::Arc;

use enginebay_api::{BodyId, Flag, Vec2};

use super::{Emitter, EmitterId, Member, Overrides, Spawn, carried};
use crate::{Body, Joint, JointSerial, Motion, Serial, World};

/// Where a member was last spawned, and the serial from which its joints then counted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Birth {
    pub position: Vec2,
    pub angle: f32,
    pub first_joint: JointSerial,
}

impl World {
    /// The index of the emitter that a body belongs to, and the member of its pool.
    pub(super) fn pool_of(&self, id: BodyId) -> Option<(usize, Member)> {
        let body = self.body(id)?;
        let index = usize::from(body.emitter?.0);
        Some((index, self.emitters[index].member_of(body)))
    }

    /// A free member, for which the pool grows if it must and may.
    pub(super) fn take_member(&mut self, id: EmitterId) -> Option<Member> {
        let emitter = &self.emitters[id.index()];
        if emitter.free.is_empty() && emitter.members() < emitter.spec.cap as usize {
            self.grow_pool(id);
        }
        self.emitters[id.index()].free.pop()
    }

    pub(super) fn grow_pool(&mut self, id: EmitterId) {
        let index = usize::from(id.0);
        let (template, member) = (Arc::clone(&self.emitters[index].template), self.emitters[index].members());
        for usual in template.bodies() {
            let pool_place = self.emitters[index].bodies.len() as u32;
            let mut body = Body { idle: true, pool_place, ..usual.clone() };
            body.properties.enabled = Flag::OFF;
            let body = self.put_body(body);
            self.emitters[index].bodies.push(body);
        }
        // Room for every member in each list, so that a warm pool never allocates.
        let (emitter, size) = (&mut self.emitters[index], member + 1);
        emitter.live.reserve(size.saturating_sub(emitter.live.len()));
        emitter.cooling.reserve(size - emitter.cooling.len());
        emitter.free.reserve(size - emitter.free.len());
        emitter.free.push(member as Member);
        emitter.births.push(Birth { position: Vec2::ZERO, angle: 0.0, first_joint: JointSerial(0) });
    }

    /// Gives a free member all that new bodies would have, until the time `end`. The spawn is that of its first body.
    ///
    /// `adjust` takes a part's number and the motion that it would have, and gives its motion and its overrides.
    pub(super) fn bring_to_life(
        &mut self,
        index: usize,
        member: Member,
        motion: Motion,
        end: f64,
        adjust: impl Fn(usize, Motion) -> (Motion, Overrides),
    ) -> Option<Spawn> {
        let emitter = &mut self.emitters[index];
        let (template, places) = (&emitter.template, emitter.places(member));
        let spawn = Spawn { id: emitter.bodies[places.start], serial: Serial(self.bodies_made) };
        for (part, (usual, &id)) in template.bodies().iter().zip(&emitter.bodies[places.clone()]).enumerate()
        {
            let (own, overrides) = adjust(part, carried(usual.motion(), motion, motion.position));
            let body = self.bodies.get_mut(id)?;
            body.serial = Serial(self.bodies_made);
            self.bodies_made += 1;
            body.properties = overrides.properties(usual.properties);
            body.color = overrides.color.or(usual.color);
            (body.idle, body.frozen, body.dormant, body.state.asleep) = (false, false, false, Flag::OFF);
            body.take_motion(own);
            for (place, usual) in usual.shapes.iter().enumerate() {
                let (shape, surface) = (body.shapes[place].id, template.surface(usual, member, &overrides));
                self.shapes.get_mut(shape).into_iter().for_each(|owner| owner.serial = body.serial);
                if body.shapes[place].surface != surface {
                    Arc::make_mut(&mut body.shapes)[place].surface = surface;
                    self.changes.surfaces.push(shape);
                }
            }
            (body.sync.state_changed, body.sync.properties_changed) = (true, true);
            self.changes.list_body(body);
        }
        self.cast = None;
        emitter.spawned += 1;
        emitter.live.push((spawn, end));
        emitter.births[member as usize] = Birth {
            position: motion.position,
            angle: motion.angle,
            first_joint: JointSerial(self.joints_made),
        };

        for place in 0..emitter.template.joints().len() {
            let Emitter { template, bodies, .. } = &self.emitters[index];
            let joint = template.placed_joint(place, &bodies[places.clone()], motion);
            self.put_joint(Joint { serial: JointSerial(self.joints_made), ..joint });
            self.joints_made += 1;
        }
        Some(spawn)
    }

    /// Releases the whole spawn that a body is part of. Does nothing unless it is a live member of a pool.
    pub(crate) fn return_to_pool(&mut self, id: BodyId) {
        let is_live = self.body(id).is_some_and(|body| !body.idle);
        let Some((index, member)) = self.pool_of(id).filter(|_| is_live) else { return };
        for (part, place) in self.emitters[index].places(member).enumerate() {
            let Emitter { template, bodies, .. } = &self.emitters[index];
            let (id, kind) = (bodies[place], template.bodies()[part].properties.kind);
            while let Some(&joint) = self.body(id).and_then(|body| body.joints.last()) {
                self.remove_joint(joint);
            }
            // The template has that kind, so the body has the mass for it. Its centre goes back with it.
            let _ = self.set_kind(id, kind);
            self.set_enabled(id, false);
            self.bodies.get_mut(id).into_iter().for_each(|body| (body.idle, body.frozen) = (true, false));
        }
        self.emitters[index].cooling.push(member);
    }

    /// After every body has been given a new id, in a world that no engine has had.
    pub(crate) fn relist_pools(&mut self) {
        self.emitters.iter_mut().for_each(Emitter::finish_cooling);
        for body in self.bodies.values() {
            let Some(EmitterId(index)) = body.emitter else { continue };
            let Emitter { live, bodies, .. } = &mut self.emitters[usize::from(index)];
            bodies[body.pool_place as usize] = body.id();
            if let Ok(place) = live.binary_search_by_key(&body.serial, |(spawn, _)| spawn.serial) {
                live[place].0.id = body.id();
            }
        }
    }
}

//! How far an emitter has got, in a form from which one in a new world can go on.

use enginebay_api::{Surface, Vec2};

use super::emitter::{Emitter, Member};
use super::{EmitterId, Overrides, Spawn};
use crate::invalid::{Checked, require, seconds};
use crate::{Body, Core, Counters, Invalid, Joint, MinMax, Motion, MotionChange, World};

/// All of an emitter's past that decides what it does next, but for its live spawns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// Seconds on its own clock, to which its `start` and `stop` refer.
    pub time: f64,
    /// How many emissions have spawned anything, which decides whose turn it is among the overrides.
    pub emissions: u64,
    /// How many spawns there have been, which decides the next one's spread.
    pub spawned: u64,
    /// Its carrier is gone, so it spawns no more.
    pub ended: bool,
}

/// A spawn in mid-life.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveSpawn {
    /// The seconds that it has left; by default, the emitter's whole lifetime.
    pub lifetime: Option<f64>,
    /// Where it was spawned, which is where its joints to the fixed world are.
    pub position: Vec2,
    pub angle: f32,
    /// One for each of its parts, in their order; or none, if it is still as it was spawned.
    pub bodies: Vec<LiveBody>,
    /// The joints that it has lost, by their places in its order.
    pub broken: Vec<u32>,
}

/// One body of a spawn in mid-life.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveBody {
    /// How it differs from the emitter's. Its motion is in the world's frame, and its mass is its own alone.
    pub overrides: Overrides,
    pub asleep: bool,
    /// The values of any that differ from the emitter's.
    pub counters: Counters,
}

impl World {
    /// Each emitter's progress and its live spawns, oldest first.
    pub fn emitter_states(&self) -> impl Iterator<Item = (Progress, impl Iterator<Item = LiveSpawn>)> {
        self.systems.emitters.0.iter().map(move |emitter| {
            let progress = Progress {
                time: emitter.progress.time + self.time(),
                ended: emitter.progress.ended || emitter.spec.on.is_some_and(|on| self.find(on).is_none()),
                ..emitter.progress
            };
            (
                progress,
                emitter.live.iter().filter_map(move |&(spawn, end)| emitter.live_spawn(self, spawn, end)),
            )
        })
    }

    /// Lets a new emitter go on from where another was. Call it after adding that one's spawns.
    pub fn resume_emitter(&mut self, id: EmitterId, progress: Progress) -> Checked {
        self.systems.emitters.get(id)?;
        seconds("time", progress.time)?;
        let (now, last_tick) = (self.time(), self.due_time() - 1.0 / self.settings().hz);
        let emitter = &mut self.systems.emitters.0[id.index()];
        emitter.progress = Progress { time: progress.time - now, ..progress };
        emitter.scheduled = emitter.due(last_tick);
        emitter.scatter.skip(progress.spawned);
        Ok(())
    }

    /// Takes a member of a pool for a spawn that is in mid-life. Add it before any chunks or engine.
    pub fn add_live_spawn(&mut self, id: EmitterId, live: &LiveSpawn) -> Checked {
        let template = &self.systems.emitters.get(id)?.template;
        let frame = Motion { position: live.position, angle: live.angle, ..Motion::default() };
        frame.check()?;
        live.lifetime.map_or(Ok(()), |lifetime| seconds("lifetime", lifetime))?;
        let is_whole = live.bodies.is_empty() || live.bodies.len() == template.bodies().len();
        require(is_whole, "bodies", "must have one entry for each body that a spawn of this emitter has")?;
        let is_joint = |&place: &u32| (place as usize) < template.joints().len();
        require(live.broken.iter().all(is_joint), "broken", "counts past the joints that a spawn has")?;
        for (usual, body) in template.bodies().iter().zip(&live.bodies) {
            body.overrides.check_for(usual)?;
        }
        let mut broken = vec![false; template.joints().len()];
        live.broken.iter().for_each(|&place| broken[place as usize] = true);

        let (core, emitter) = (&mut self.core, &mut self.systems.emitters.0[id.index()]);
        let member = emitter.take_member(core);
        let member = member.ok_or_else(|| Invalid::new("", "is one more than the emitter's `cap` allows"))?;
        let end = core.time() + live.lifetime.or(emitter.spec.lifetime).unwrap_or(f64::INFINITY);
        let part = |part: usize| live.bodies.get(part).cloned().unwrap_or_default();
        emitter.spawn(core, member, frame, end, part, |joint| !broken[joint]);
        Ok(())
    }
}

impl Emitter {
    /// `None` if it has been released.
    fn live_spawn(&self, core: &Core, spawn: Spawn, end: f64) -> Option<LiveSpawn> {
        let member = self.member_of(spawn.body(core)?);
        let (template, origin) = (&self.template, self.origins[member as usize]);
        let bodies = self.bodies[self.places(member)].iter().filter_map(|&id| core.body(id));
        let mut broken = vec![true; template.joints().len()];
        self.own_joints(core, member).for_each(|(place, _)| broken[place] = false);
        let is_pinned = template.is_pinned();
        Some(LiveSpawn {
            lifetime: end.is_finite().then(|| (end - core.time()).at_least(0.0)),
            position: if is_pinned { origin.position } else { Vec2::ZERO },
            angle: if is_pinned { origin.angle } else { 0.0 },
            bodies: bodies.zip(template.bodies()).map(|(body, usual)| self.live_body(body, usual)).collect(),
            broken: (0..).zip(broken).filter_map(|(place, is_broken)| is_broken.then_some(place)).collect(),
        })
    }

    /// The joints that a live member was spawned with and still has, each with its place in the template.
    fn own_joints<'c>(&self, core: &'c Core, member: Member) -> impl Iterator<Item = (usize, &'c Joint)> {
        let bodies = self.bodies[self.places(member)].iter().filter_map(|&id| core.body(id));
        let joints = bodies.flat_map(|body| {
            body.joints.iter().filter_map(|&id| core.joint(id)).filter(|joint| joint.def.b == body.id())
        });
        joints.filter_map(move |joint| {
            let place = joint.serial.0.checked_sub(self.origins[member as usize].first_joint.0)? as usize;
            (place < self.template.joints().len()).then_some((place, joint))
        })
    }

    fn live_body(&self, body: &Body, usual: &Body) -> LiveBody {
        fn changed<T: PartialEq>(now: T, usual: T) -> Option<T> {
            (now != usual).then_some(now)
        }
        fn of_shapes<T: PartialEq>(surfaces: &[[Surface; 2]], field: fn(&Surface) -> T) -> Option<T> {
            surfaces.iter().find_map(|[now, usual]| changed(field(now), field(usual)))
        }
        let plain = |shape| self.template.surface(shape, self.member_of(body), &Overrides::default());
        let shapes = body.shapes.iter().zip(usual.shapes.iter());
        let surfaces: Vec<_> = shapes.map(|(now, usual)| [now.surface, plain(usual)]).collect();
        let Motion { position, angle, velocity, spin } = body.motion();
        let overrides = Overrides {
            motion: MotionChange {
                position: Some(position),
                angle: Some(angle),
                velocity: Some(velocity),
                spin: Some(spin),
            },
            color: changed(body.color, usual.color).flatten(),
            mass: changed(body.properties.mass, usual.properties.mass),
            gravity_scale: changed(body.properties.gravity_scale, usual.properties.gravity_scale),
            friction: of_shapes(&surfaces, |it| it.friction),
            restitution: of_shapes(&surfaces, |it| it.restitution),
            group: of_shapes(&surfaces, |it| it.group),
            category: of_shapes(&surfaces, |it| it.category),
            mask: of_shapes(&surfaces, |it| it.mask),
        };
        let counters = changed(&body.counters, &usual.counters).cloned().unwrap_or_default();
        LiveBody { overrides, asleep: body.is_asleep(), counters }
    }
}

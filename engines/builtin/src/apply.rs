//! Taking the host's batch of changes.

use enginebay_api::{
    Batch, BodyChange, BodyDef, BodyId, Failure, JointDef, JointId, Push, Reason, Result, ShapeChange,
    ShapeDef, Supplement, Vec2,
};

use crate::body::{Body, Motion};
use crate::broad::Search;
use crate::joint::Joint;
use crate::linkage::Linkage;
use crate::pool::ThreadPool;
use crate::refit::{Refit, refit_body};
use crate::simd::Real;
use crate::sleep::wake;
use crate::table::{BodyIx, JointIx, ShapeIx};
use crate::validate::{self, Checked, Ids};
use crate::world::World;

#[derive(Default)]
pub struct Scratch {
    /// That of the next batch.
    pub supplement: Supplement,
    /// Shapes whose pairs are about to be dropped and found afresh.
    outdated: Vec<ShapeIx>,
    waking: Vec<BodyIx>,
    search: Search,
    refit: Refit,
}

/// Stops at the first entry that is not valid. The world is then sound, but has taken only the entries before.
pub fn apply(world: &mut World, batch: &Batch, scratch: &mut Scratch) -> Result {
    let mut editor = Editor { world, scratch };
    let result = editor.edit(batch);
    editor.drop_outdated_pairs();
    scratch.supplement.clear();
    result.map_err(|mistake| Failure::new(Reason::EngineError, format!("the batch is not valid: {mistake}")))
}

struct Editor<'a> {
    world: &'a mut World,
    scratch: &'a mut Scratch,
}

impl Editor<'_> {
    fn edit(&mut self, batch: &Batch) -> Checked {
        let before = std::mem::replace(&mut self.world.settings, batch.world);
        if before.gravity != batch.world.gravity || (before.sleep.is_on() && !batch.world.sleep.is_on()) {
            let all = (0..self.world.bodies.table.all().len() as u32).map(BodyIx);
            for index in all {
                // An index that the host has skipped has no body.
                if !self.world.bodies.table[index].id.is_world() {
                    self.keep_awake(index);
                }
            }
        }
        self.world.pairs.set.wants_events = batch.world.touches.is_on();

        batch.removed_joints.iter().try_for_each(|&id| self.remove_joint(id))?;
        self.wake_around(batch.removed_bodies.iter().copied())?;
        batch.removed_bodies.iter().try_for_each(|&id| self.remove_body(id))?;
        // Before their indices can name other shapes.
        self.drop_outdated_pairs();

        self.world.bodies.reserve(batch.added_bodies.len() + 1);
        for def in batch.added_bodies {
            self.add_body(def, validate::shapes_of(def, batch)?)?;
        }
        batch.changed_bodies.iter().try_for_each(|change| self.ids().changed_body(change))?;
        // Waking searches the broad phase, so all of it comes before anything moves there.
        self.wake_around(batch.changed_bodies.iter().map(|change| change.state.id))?;
        batch.changed_bodies.iter().for_each(|change| self.change_body(change));
        batch.changed_shapes.iter().try_for_each(|change| self.change_shape(change))?;
        batch.added_joints.iter().try_for_each(|def| self.add_joint(def))?;
        batch.changed_joints.iter().try_for_each(|def| self.change_joint(def))?;

        for push in batch.impulses {
            if let Some((body, motion)) = self.pushed(push)? {
                let (linear, angular) =
                    (push.linear * body.inverse_mass, push.angular * body.inverse_inertia);
                (motion.velocity, motion.spin) = (motion.velocity + linear, motion.spin + angular);
                let (rim, rest) = (angular * body.size(), &mut self.world.bodies.rests[push.body.into()]);
                rest.pushed = [rest.pushed[0] + linear.x, rest.pushed[1] + linear.y, rest.pushed[2] + rim];
            }
        }
        for push in batch.forces {
            if let Some((body, _)) = self.pushed(push)? {
                body.force += push.linear;
                body.torque += push.angular;
            }
        }
        Ok(())
    }

    fn ids(&self) -> Ids<'_> {
        Ids { bodies: &self.world.bodies, shapes: &self.world.shapes, joints: &self.world.joints }
    }

    fn add_body(&mut self, def: &BodyDef, shape_defs: &[ShapeDef]) -> Checked {
        let index = self.ids().new_body(def.state.id)?;
        self.world.bodies.put(def.state.id, def.properties);
        self.world.bodies.set_state(&def.state);
        self.world.shapes.reserve(index);
        self.world.sleepers.places.put(index, None);
        self.world.pairs.graph.clear(index);
        self.world.islands.reserve(index);
        for shape in shape_defs.iter().rev() {
            let shape_index = self.ids().new_shape(shape)?;
            let World { bodies, shapes, broad, .. } = self.world;
            shapes.put(shape, index);
            shapes.set_supplement(self.scratch.supplement.surface(shape.id));
            broad.reserve(shape_index);
            let body = &mut bodies.table[index];
            body.reach = body.reach.at_least(shapes.table[shape_index].swing + shape.radius);
            body.thickness = body.thickness.at_most(shapes.details[shape_index].inner_radius);
        }
        let World { bodies, joints, islands, sleepers, settings, .. } = self.world;
        if bodies.details[index].can_move() && !(def.state.asleep.is_on() && settings.sleep.is_on()) {
            bodies.join_awake(index);
            islands.add(index, bodies, joints);
        }
        sleepers.any |= bodies.is_asleep(index);
        self.refit(index);
        Ok(())
    }

    fn remove_body(&mut self, id: BodyId) -> Checked {
        let index = self.ids().body_without_joints(id)?;
        self.take_out(index);
        let World { bodies, shapes, .. } = self.world;
        bodies.details[index].properties.enabled = false.into();
        bodies.table[index].id = BodyId::WORLD;
        let mut next = shapes.first(index);
        while let Some(shape) = next {
            shapes.remove(shape);
            next = shapes.next(shape);
        }
        Ok(())
    }

    /// Takes a body out of the awake list and the broad phase, and outdates its pairs.
    fn take_out(&mut self, index: BodyIx) {
        self.world.bodies.leave_awake(index);
        self.world.islands.remove(index);
        self.outdate_shapes(index);
        self.world.shapes.of(index).for_each(|shape| self.world.broad.remove(shape));
    }

    fn change_body(&mut self, &BodyChange { state, properties, state_changed, .. }: &BodyChange) {
        let index = state.id.into();
        let old = self.world.bodies.details[index].properties;
        let is_another = old.kind != properties.kind || old.enabled.is_on() != properties.enabled.is_on();
        if is_another {
            self.world.bodies.joints_changed |= self.world.bodies.table[index].has_joints;
            self.take_out(index);
        }
        if old.bullet.is_on() != properties.bullet.is_on() {
            self.outdate_shapes(index);
        }
        let World { bodies, joints, islands, .. } = self.world;
        let before = (bodies.table[index].inverse_mass, bodies.table[index].inverse_inertia);
        bodies.set_properties(index, properties);
        if state_changed.is_on() {
            bodies.set_state(&state);
        }
        if properties.fixed_rotation.is_on() {
            bodies.motions[index].spin = 0.0;
        }
        if before != (bodies.table[index].inverse_mass, bodies.table[index].inverse_inertia) {
            islands.is_stale = true;
            for &joint in &bodies.details[index].joints {
                if joints.table[joint].has(Joint::SPRING) {
                    joints.table[joint].weigh_spring(bodies);
                }
            }
        }
        self.keep_awake(index);
        if is_another {
            self.move_gears(index);
            let World { bodies, joints, islands, .. } = self.world;
            let own = bodies.details[index].joints.iter();
            own.for_each(|&joint| islands.link(joints.table[joint].bodies, bodies));
        }
        self.refit(index);
    }

    fn change_shape(&mut self, change: &ShapeChange) -> Checked {
        let index = self.ids().shape(change.id)?;
        self.wake_around([self.world.bodies.table[self.world.shapes.table[index].body].id])?;
        self.world.shapes.set_surface(index, change.surface);
        self.world.shapes.set_supplement(self.scratch.supplement.surface(change.id));
        self.outdate(index);
        Ok(())
    }

    fn add_joint(&mut self, def: &JointDef) -> Checked {
        let supplement = self.scratch.supplement.joint(def.id);
        let index = self.ids().new_joint(def, supplement)?;
        self.world.joints.put(def, supplement, &self.world.bodies);
        self.attach(index);
        Ok(())
    }

    /// After a body has become dynamic or ceased to be, has each gear on its joints link the bodies that it now moves.
    fn move_gears(&mut self, body: BodyIx) {
        let World { bodies, joints, .. } = &*self.world;
        let gears: Vec<_> =
            bodies.details[body].joints.iter().flat_map(|&it| joints.gears_on(it, bodies)).collect();
        for index in gears {
            self.detach(index);
            let World { bodies, joints, .. } = self.world;
            if let Linkage::Transmission(gear) = *joints.linkage(index) {
                let JointDef { a, b, .. } = joints.defs[index];
                joints.table[index].bodies = gear.ends([a.into(), b.into()], bodies);
            }
            self.attach(index);
        }
    }

    fn attach(&mut self, index: JointIx) {
        let World { bodies, joints, islands, .. } = self.world;
        bodies.joints_changed = true;
        let joint = joints.table[index];
        for body in joint.ends() {
            bodies.details[body].joints.push(index);
            bodies.table[body].has_joints = true;
        }
        // It may mount a body, which changes what its island has to bear.
        islands.is_stale = true;
        // Half a joint cannot sleep.
        if joint.ends().any(|body| bodies.motions[body].is_awake()) {
            self.wake_ends(index);
            self.world.islands.link(joint.bodies, &self.world.bodies);
        }
        self.refilter(index);
    }

    fn change_joint(&mut self, def: &JointDef) -> Checked {
        let supplement = self.scratch.supplement.joint(def.id);
        let index = self.ids().changed_joint(def, supplement)?;
        self.world.bodies.joints_changed |= self.world.joints.change(def, supplement, &self.world.bodies);
        self.wake_ends(index);
        Ok(())
    }

    fn remove_joint(&mut self, id: JointId) -> Checked {
        let index = self.ids().joint_without_gears(id)?;
        self.detach(index);
        self.world.joints.remove(index);
        Ok(())
    }

    fn detach(&mut self, index: JointIx) {
        self.wake_ends(index);
        let World { bodies, joints, islands, .. } = self.world;
        bodies.joints_changed = true;
        islands.unlink(joints.table[index].bodies, bodies);
        for body in joints.table[index].ends() {
            bodies.details[body].joints.retain(|&other| other != index);
            bodies.table[body].has_joints = !bodies.details[body].joints.is_empty();
        }
        self.refilter(index);
    }

    fn wake_ends(&mut self, index: JointIx) {
        for body in self.world.joints.table[index].ends() {
            if self.world.bodies.table[body].is_dynamic() {
                self.keep_awake(body);
            }
        }
    }

    /// After a joint that forbids collision has come or gone, has the pairs of one of its bodies found afresh.
    fn refilter(&mut self, index: JointIx) {
        let World { bodies, joints, .. } = &*self.world;
        let has_pairs = |&body: &BodyIx| bodies.table[body].is_dynamic() && bodies.motions[body].is_awake();
        let def = &joints.defs[index];
        if let Some(body) = joints.table[index].ends().find(has_pairs)
            && !def.a.is_world()
            && !def.collide.is_on()
        {
            self.outdate_shapes(body);
        }
    }

    fn outdate_shapes(&mut self, body: BodyIx) {
        let mut next = self.world.shapes.first(body);
        while let Some(shape) = next {
            self.outdate(shape);
            next = self.world.shapes.next(shape);
        }
    }

    fn outdate(&mut self, shape: ShapeIx) {
        self.world.shapes.details[shape].outdated = true;
        self.scratch.outdated.push(shape);
    }

    fn drop_outdated_pairs(&mut self) {
        let World { pairs, shapes, islands, broad, .. } = self.world;
        if !self.scratch.outdated.is_empty() {
            pairs.drop_outdated(shapes, islands);
        }
        for shape in self.scratch.outdated.drain(..) {
            shapes.details[shape].outdated = false;
            broad.renew(shape);
        }
    }

    fn refit(&mut self, index: BodyIx) {
        let World { bodies, shapes, broad, .. } = self.world;
        if bodies.details[index].properties.enabled.is_on() {
            refit_body(index, bodies, shapes, broad, &mut self.scratch.refit);
        }
    }

    /// The body that a push acts on, unless it sleeps through it.
    fn pushed(&mut self, push: &Push) -> Checked<Option<(&mut Body, &mut Motion)>> {
        let index = self.ids().body(push.body)?;
        if push.wake.is_on()
            && (push.linear != Vec2::ZERO || push.angular != 0.0 || self.world.bodies.is_asleep(index))
        {
            self.keep_awake(index);
        }
        let (motion, table) = (&mut self.world.bodies.motions[index], &mut self.world.bodies.table);
        Ok(motion.is_awake().then(|| (&mut table[index], motion)))
    }

    /// Wakes a body, or keeps it awake a while longer.
    fn keep_awake(&mut self, index: BodyIx) {
        wake(self.world, index, &mut self.scratch.waking);
        self.world.bodies.rests[index].time = 0.0;
    }

    /// Wakes some bodies and whatever may rest on them. The island of a dynamic body holds all that, but for sleepers
    /// that have never been awake.
    fn wake_around(&mut self, ids: impl IntoIterator<Item = BodyId>) -> Checked {
        let were_awake = self.world.bodies.awake.len();
        for id in ids {
            let index = self.ids().body(id)?;
            wake(self.world, index, &mut self.scratch.waking);
            let bodies = &self.world.bodies;
            if !bodies.table[index].is_dynamic() || bodies.motions[index].slot.index() > were_awake {
                self.wake_neighbours(index);
            }
        }
        Ok(())
    }

    fn wake_neighbours(&mut self, index: BodyIx) {
        let (world, Scratch { search, waking, .. }) = (&mut *self.world, &mut *self.scratch);
        world.broad.refresh(&mut ThreadPool::default());
        search.clear();
        world.shapes.of(index).for_each(|shape| search.add(0, *world.broad.fat(shape)));
        world.broad.search(search);
        let is_dynamic = world.bodies.table[index].is_dynamic();
        for (_, shape) in search.hits() {
            let neighbour = world.shapes.table[shape].body;
            let is_in_no_island =
                world.bodies.table[neighbour].is_dynamic() && world.sleepers.places[neighbour].is_none();
            if !is_dynamic || is_in_no_island {
                wake(world, neighbour, waking);
            }
        }
        for place in (0..self.world.bodies.details[index].joints.len()).filter(|_| !is_dynamic) {
            self.wake_ends(self.world.bodies.details[index].joints[place]);
        }
    }
}

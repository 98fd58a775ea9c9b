//! Taking the host's batch of changes.

use enginebay_api::{Batch, BodyChange, BodyDef, BodyKind, BodyProperties, JointDef, Push, ShapeDef, Vec2};

use crate::Builtin;
use crate::body::{Body, Motion};
use crate::table::{BodyIx, JointIx, ShapeIx};

impl Builtin {
    pub(crate) fn take_batch(&mut self, batch: &Batch) {
        self.settings = batch.world;
        self.pairs.ledger.host_listens = batch.world.touches.is_on();

        batch.removed_joints.iter().for_each(|&id| self.remove_joint(id.into()));
        batch.removed_bodies.iter().for_each(|&id| self.wake_around(id.into()));
        batch.removed_bodies.iter().for_each(|&id| self.remove_body(id.into()));
        // Before their indices can name other shapes.
        self.settle_outdated();

        batch.added_bodies.iter().for_each(|def| self.add_body(def, batch.shapes_of(def)));
        // Waking searches the grid, so all of it comes before anything moves there.
        batch.changed_bodies.iter().for_each(|change| self.wake_around(change.state.id.into()));
        batch.changed_bodies.iter().for_each(|change| self.change_body(change));
        for change in batch.changed_shapes {
            self.wake_around(self.shapes.table[change.id.into()].body);
            self.shapes.set_surface(change.id.into(), change.surface);
            self.outdate(change.id.into());
        }
        batch.added_joints.iter().for_each(|def| self.add_joint(def));
        for def in batch.changed_joints {
            self.bodies.joints_changed |= self.joints.change(def);
            self.wake_ends(def.id.into());
        }
        self.settle_outdated();

        for push in batch.impulses {
            if let Some((body, motion)) = self.pushed(push) {
                motion.velocity += push.linear * body.inverse_mass;
                motion.spin += push.angular * body.inverse_inertia;
            }
        }
        for push in batch.forces {
            if let Some((body, _)) = self.pushed(push) {
                body.force += push.linear;
                body.torque += push.angular;
            }
        }
    }

    fn add_body(&mut self, def: &BodyDef, shapes: &[ShapeDef]) {
        let index = def.state.id.into();
        self.bodies.put(def.state.id, def.properties);
        let body = &mut self.bodies.table[index];
        self.shapes.admit(index);
        for shape in shapes.iter().rev() {
            let shape_index = shape.id.into();
            self.shapes.put(shape, index);
            self.broad.admit(shape_index);
            body.reach = body.reach.max(self.shapes.table[shape_index].swing + shape.radius);
            body.thickness = body.thickness.min(self.shapes.details[shape_index].inner_radius);
        }
        let awake = self.bodies.details[index].can_move()
            && !(def.state.asleep.is_on() && self.settings.sleep.is_on());
        self.pairs.palette.clear(index);
        self.bodies.set_state(&def.state);
        if awake {
            self.bodies.join_awake(index);
        }
        if def.properties.enabled.is_on() {
            self.cover(index);
        }
    }

    fn remove_body(&mut self, index: BodyIx) {
        self.withdraw(index);
        self.bodies.details[index].properties.enabled = false.into();
    }

    /// Takes a body out of the awake list and the broad phase, and outdates its pairs.
    fn withdraw(&mut self, index: BodyIx) {
        self.bodies.leave_awake(index);
        let mut next = self.shapes.first(index);
        while let Some(shape) = next {
            self.outdate(shape);
            self.broad.withdraw(shape);
            next = self.shapes.next(shape);
        }
    }

    fn change_body(&mut self, &BodyChange { state, properties, state_changed, .. }: &BodyChange) {
        let index = state.id.into();
        let old = self.bodies.details[index].properties;
        let is_another = old.kind != properties.kind || old.enabled.is_on() != properties.enabled.is_on();
        if is_another {
            self.bodies.joints_changed |= self.bodies.table[index].has_joints;
            self.withdraw(index);
        }
        self.set_properties(index, properties);
        self.bodies.table[index].calm_time = 0.0;
        if state_changed.is_on() {
            self.bodies.set_state(&state);
        }
        if properties.fixed_rotation.is_on() {
            self.bodies.motions[index].spin = 0.0;
        }
        self.wake(index);
        if properties.enabled.is_on() {
            self.cover(index);
        }
    }

    fn set_properties(&mut self, index: BodyIx, properties: BodyProperties) {
        let gyration = if properties.kind == BodyKind::DYNAMIC { self.least_gyration(index) } else { 0.0 };
        self.bodies.set_properties(index, properties, gyration);
    }

    fn add_joint(&mut self, def: &JointDef) {
        let index = def.id.into();
        self.joints.put(def);
        self.bodies.joints_changed = true;
        for body in self.joints.rigs[index].ends() {
            self.bodies.details[body].joints.push(index);
            self.set_properties(body, self.bodies.details[body].properties);
        }
        // Half a joint cannot sleep.
        if self.joints.rigs[index].ends().any(|body| self.bodies.motions[body].is_awake()) {
            self.wake_ends(index);
        }
        self.refilter(index);
    }

    fn remove_joint(&mut self, index: JointIx) {
        self.wake_ends(index);
        self.bodies.joints_changed = true;
        for body in self.joints.rigs[index].ends() {
            self.bodies.details[body].joints.retain(|&other| other != index);
            self.set_properties(body, self.bodies.details[body].properties);
        }
        self.refilter(index);
    }

    fn wake_ends(&mut self, index: JointIx) {
        for body in self.joints.rigs[index].ends() {
            if self.bodies.table[body].is_dynamic() {
                self.rouse(body);
            }
        }
    }

    /// After a joint that forbids collision has come or gone, has the pairs of one of its bodies found afresh.
    fn refilter(&mut self, index: JointIx) {
        let def = &self.joints.defs[index];
        let has_pairs =
            |&body: &BodyIx| self.bodies.table[body].is_dynamic() && self.bodies.motions[body].is_awake();
        let body = self.joints.rigs[index]
            .ends()
            .find(has_pairs)
            .filter(|_| !def.a.is_world() && !def.collide.is_on());
        let mut next = body.and_then(|body| self.shapes.first(body));
        while let Some(shape) = next {
            self.outdate(shape);
            next = self.shapes.next(shape);
        }
    }

    fn outdate(&mut self, shape: ShapeIx) {
        self.shapes.details[shape].outdated = true;
        self.pairs.outdated.push(shape);
    }

    fn settle_outdated(&mut self) {
        if !self.pairs.outdated.is_empty() {
            self.drop_outdated_pairs();
        }
        for shape in self.pairs.outdated.drain(..) {
            self.shapes.details[shape].outdated = false;
            self.broad.renew(shape);
        }
    }

    /// The body that a push acts on, unless it sleeps through it.
    fn pushed(&mut self, push: &Push) -> Option<(&mut Body, &mut Motion)> {
        let index = push.body.into();
        if push.wake.is_on()
            && (push.linear != Vec2::ZERO || push.angular != 0.0 || self.bodies.is_asleep(index))
        {
            self.rouse(index);
        }
        let motion = &mut self.bodies.motions[index];
        motion.is_awake().then(|| (&mut self.bodies.table[index], motion))
    }

    /// Wakes a body, or keeps it awake a while longer.
    fn rouse(&mut self, index: BodyIx) {
        self.wake(index);
        self.bodies.table[index].calm_time = 0.0;
    }

    /// Wakes a body and whatever may rest on it. A dynamic body's island holds all that; any other's does not.
    fn wake_around(&mut self, index: BodyIx) {
        self.wake(index);
        if self.bodies.table[index].is_dynamic() {
            return;
        }
        self.broad.refresh();
        let mut search = self.searches.take();
        self.shapes.of(index).for_each(|shape| search.ask(0, *self.broad.fat(shape)));
        self.broad.search(&mut search);
        search.hits().for_each(|(_, neighbour)| self.wake(self.shapes.table[neighbour].body));
        self.searches.give_back(search);
        for place in 0..self.bodies.details[index].joints.len() {
            self.wake_ends(self.bodies.details[index].joints[place]);
        }
    }
}

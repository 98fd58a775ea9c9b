//! Bodies: adding, changing, pushing and removing them.

use enginebay_adapter::{Rigid, damping, implicit_damping, slot};
use enginebay_api::{BodyChange, BodyDef, BodyId, BodyKind, BodyProperties, BodyState, Config, Push};
use rapier2d::prelude::{
    MassProperties, PhysicsWorld, RigidBody, RigidBodyActivation, RigidBodyBuilder, RigidBodyHandle,
    RigidBodyType, Vector,
};

use crate::convert::{pack, pose, unpack, vector};

#[derive(Clone, Copy)]
struct Body {
    handle: RigidBodyHandle,
    /// The host's linear and angular damping.
    damping: [f32; 2],
    can_sleep: bool,
    /// Whether it is enabled and not static.
    moves: bool,
}

#[derive(Clone)]
pub struct Bodies {
    table: Vec<Option<Body>>,
    /// How many of them are enabled and not static.
    moving_count: usize,
    /// A fixed body at the origin, for joints to the fixed world.
    ground: RigidBodyHandle,
    /// Those that have a force on them, which Rapier would keep for ever.
    pressed: Vec<RigidBodyHandle>,
    /// Those that have arrived asleep since the last step.
    new_sleepers: Vec<RigidBodyHandle>,
    /// Rapier has no such switch for a whole world, so each body carries it.
    world_sleeps: bool,
    sleep_speed: f32,
    spin_cap: bool,
    /// The length of step that the bodies' damping is fitted to.
    dt: f32,
}

#[inline]
pub fn id_of(body: &RigidBody) -> BodyId {
    let [index, generation, ..] = unpack(body.user_data);
    BodyId { index, generation }
}

pub fn rigid(body: &RigidBody) -> Rigid {
    let properties = body.mass_properties().local_mprops;
    let inertia = if body.is_rotation_locked() { 0.0 } else { properties.principal_inertia() };
    Rigid::new(crate::report::state(body), body.is_dynamic(), properties.mass(), inertia)
}

impl Bodies {
    pub fn new(world: &mut PhysicsWorld, config: &Config) -> Bodies {
        Bodies {
            table: Vec::new(),
            moving_count: 0,
            ground: world.insert_body(RigidBodyBuilder::fixed()),
            pressed: Vec::new(),
            new_sleepers: Vec::new(),
            world_sleeps: true,
            sleep_speed: config.get("sleep_speed") as f32,
            spin_cap: config.get("spin_cap") == 0.0,
            dt: world.integration_parameters.dt,
        }
    }

    pub fn handle(&self, id: BodyId) -> RigidBodyHandle {
        if id.is_world() { self.ground } else { self.table[id.index as usize].expect("a living body").handle }
    }

    pub fn rigid(&self, world: &PhysicsWorld, id: BodyId) -> Rigid {
        rigid(&world.bodies[self.handle(id)])
    }

    pub fn moving_count(&self) -> usize {
        self.moving_count
    }

    /// Restarts the wait for sleep of a dynamic body that is awake.
    pub fn keep_awake(&self, world: &mut PhysicsWorld, id: BodyId) {
        let handle = self.handle(id);
        if world.bodies[handle].is_dynamic() && !world.bodies[handle].is_sleeping() {
            world.wake_up(handle, true);
        }
    }

    pub fn add(&mut self, world: &mut PhysicsWorld, def: &BodyDef) -> RigidBodyHandle {
        let id = def.state.id;
        let builder = RigidBodyBuilder::new(body_type(def.properties.kind))
            .user_data(pack([id.index, id.generation, 0, 0]))
            .allow_fast_rotation(!self.spin_cap);
        let handle = world.insert_body(builder);
        self.set_properties(world, id, handle, &def.properties);
        self.set_state(&mut world.bodies[handle], handle, &def.state, true);
        handle
    }

    pub fn remove(&mut self, world: &mut PhysicsWorld, id: BodyId) {
        let own = self.table[id.index as usize].take().expect("a living body");
        self.moving_count -= usize::from(own.moves);
        world.remove_body(own.handle);
    }

    pub fn change(&mut self, world: &mut PhysicsWorld, change: &BodyChange) {
        let handle = self.handle(change.state.id);
        if world.bodies[handle].is_enabled() {
            // Its island must wake while the body is still part of it.
            world.wake_up(handle, true);
        }
        if change.properties_changed.is_on() {
            self.set_properties(world, change.state.id, handle, &change.properties);
        }
        self.set_state(&mut world.bodies[handle], handle, &change.state, change.state_changed.is_on());
    }

    fn set_properties(
        &mut self,
        world: &mut PhysicsWorld,
        id: BodyId,
        handle: RigidBodyHandle,
        properties: &BodyProperties,
    ) {
        let damping = damping(properties);
        let moves = properties.enabled.is_on() && properties.kind != BodyKind::STATIC;
        let own = Body { handle, damping, can_sleep: properties.can_sleep.is_on(), moves };
        let before = slot(&mut self.table, id.index).replace(own);
        self.moving_count += usize::from(moves);
        self.moving_count -= usize::from(before.is_some_and(|it| it.moves));

        let body = &mut world.bodies[handle];
        body.set_body_type(body_type(properties.kind), false);
        body.set_enabled(properties.enabled.is_on());
        body.set_gravity_scale(properties.gravity_scale, false);
        body.lock_rotations(properties.fixed_rotation.is_on(), false);
        body.enable_ccd(properties.bullet.is_on());
        if properties.kind == BodyKind::DYNAMIC {
            // The colliders weigh nothing. Rapier would add this up at the next step, too late for an impulse.
            let mass = MassProperties::new(Vector::ZERO, properties.mass, properties.inertia);
            body.set_additional_mass_properties(mass, false);
            body.recompute_mass_properties_from_colliders(&world.colliders);
        }
        own.fit_damping(body, self.dt);
        self.fit_sleep(&own, body);
    }

    fn set_state(&mut self, body: &mut RigidBody, handle: RigidBodyHandle, state: &BodyState, moved: bool) {
        if moved {
            body.set_position(pose(state.position, state.angle), false);
            body.set_linvel(vector(state.velocity), false);
            body.set_angvel(state.spin, false);
        }
        // A lock keeps torques out, but leaves the spin that the body has.
        if body.is_rotation_locked() {
            body.set_angvel(0.0, false);
        }
        if state.asleep.is_on() && body.activation().time_until_sleep < f32::MAX {
            body.sleep();
            self.new_sleepers.push(handle);
        } else {
            body.wake_up(true);
        }
    }

    pub fn allow_sleep(&mut self, world: &mut PhysicsWorld, allowed: bool) {
        if allowed != self.world_sleeps {
            self.world_sleeps = allowed;
            for own in self.table.iter().flatten() {
                self.fit_sleep(own, &mut world.bodies[own.handle]);
            }
        }
    }

    /// A negative threshold, which is Rapier's own way to forbid sleep, does not hold for kinematic bodies.
    fn fit_sleep(&self, own: &Body, body: &mut RigidBody) {
        let activation = body.activation_mut();
        activation.normalized_linear_threshold = self.sleep_speed;
        activation.time_until_sleep = RigidBodyActivation::default_time_until_sleep();
        if !(self.world_sleeps && own.can_sleep) {
            activation.time_until_sleep = f32::MAX;
            body.wake_up(true);
        }
    }

    pub fn take_new_sleepers(&mut self) -> Vec<RigidBodyHandle> {
        std::mem::take(&mut self.new_sleepers)
    }

    pub fn apply_impulse(&self, world: &mut PhysicsWorld, impulse: &Push) {
        if let Some(body) = push_target(world, self.handle(impulse.body), impulse) {
            body.apply_impulse(vector(impulse.linear), false);
            body.apply_torque_impulse(impulse.angular, false);
        }
    }

    pub fn apply_force(&mut self, world: &mut PhysicsWorld, force: &Push) {
        let handle = self.handle(force.body);
        if let Some(body) = push_target(world, handle, force) {
            body.add_force(vector(force.linear), false);
            body.add_torque(force.angular, false);
            self.pressed.push(handle);
        }
    }

    pub fn end_forces(&mut self, world: &mut PhysicsWorld) {
        for handle in self.pressed.drain(..) {
            if let Some(body) = world.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
    }

    /// Refits the damping of every body that has any, if the length of a step has changed.
    pub fn fit_damping(&mut self, world: &mut PhysicsWorld, dt: f32) {
        if dt != self.dt {
            self.dt = dt;
            for own in self.table.iter().flatten().filter(|own| own.damping != [0.0; 2]) {
                own.fit_damping(&mut world.bodies[own.handle], dt);
            }
        }
    }
}

impl Body {
    fn fit_damping(&self, body: &mut RigidBody, dt: f32) {
        let [linear, angular] = self.damping.map(|c| implicit_damping(c, dt));
        body.set_linear_damping(linear);
        body.set_angular_damping(angular);
    }
}

/// The body that a push acts on. Rapier would store a push on a sleeper, and let it act when that wakes.
fn push_target<'a>(
    world: &'a mut PhysicsWorld,
    handle: RigidBodyHandle,
    push: &Push,
) -> Option<&'a mut RigidBody> {
    if push.wake.is_on() {
        world.bodies[handle].wake_up(true);
    }
    let awake = !world.bodies[handle].is_sleeping();
    awake.then(|| &mut world.bodies[handle])
}

fn body_type(kind: BodyKind) -> RigidBodyType {
    match kind {
        BodyKind::DYNAMIC => RigidBodyType::Dynamic,
        BodyKind::KINEMATIC => RigidBodyType::KinematicVelocityBased,
        _ => RigidBodyType::Fixed,
    }
}

//! Bodies: adding, changing, pushing and removing them.

use boxdd_sys::ffi::{self, b2BodyId, b2BodyType, b2ContactData, b2MotionLocks};
use enginebay_adapter::{Rigid, damping, implicit_damping};
use enginebay_api::{BodyChange, BodyDef, BodyId, BodyKind, BodyProperties, BodyState, Config, Push, Vec2};

use crate::convert::{angle, from_vector, rotation, vector};
use crate::table::Table;
use crate::world::World;

/// A sleep threshold that no body is slower than.
pub const NEVER_SLEEPS: f32 = -1.0;

#[derive(Clone)]
struct Body {
    handle: b2BodyId,
    /// The host's linear and angular damping.
    damping: [f32; 2],
}

#[derive(Clone)]
pub struct Bodies {
    table: Table<Body>,
    /// The host's id for each of Box2D's indices: all that reporting a move has to look up.
    owners: Table<BodyId>,
    /// A static body at the origin, for joints to the fixed world.
    ground: b2BodyId,
    sleep_speed: f32,
    spin_cap: bool,
    /// The length of substep that the bodies' damping is fitted to.
    substep: f32,
    /// Whether any body arrived asleep. Box2D has not looked at what such a body touches, so it
    /// would leave it hanging in the air when its support goes.
    unlinked_sleepers: bool,
}

impl Bodies {
    pub fn new(world: &World, config: &Config) -> Bodies {
        Bodies {
            table: Table::default(),
            owners: Table::default(),
            // SAFETY: the world is alive, and the definition is the library's default.
            ground: unsafe { ffi::b2CreateBody(world.id(), &ffi::b2DefaultBodyDef()) },
            sleep_speed: config.get("sleep_speed") as f32,
            spin_cap: config.get("spin_cap") == 0.0,
            substep: 0.0,
            unlinked_sleepers: false,
        }
    }

    pub fn handle(&self, id: BodyId) -> b2BodyId {
        if id.is_world() { self.ground } else { self.table.get(id.index).handle }
    }

    #[inline]
    pub fn owner(&self, handle: b2BodyId) -> BodyId {
        *self.owners.get(handle.index1 as u32)
    }

    pub fn is_dynamic(&self, id: BodyId) -> bool {
        // SAFETY: the body is alive.
        unsafe { ffi::b2Body_GetType(self.handle(id)) == ffi::b2BodyType_b2_dynamicBody }
    }

    pub fn sleep_speed(&self) -> f32 {
        self.sleep_speed
    }

    /// A kinematic body keeps its velocity, however small that is.
    fn sleep_threshold(&self, state: &BodyState, properties: &BodyProperties) -> f32 {
        let moves = state.velocity != Vec2::ZERO || state.spin != 0.0;
        if properties.kind == BodyKind::KINEMATIC && moves { NEVER_SLEEPS } else { self.sleep_speed }
    }

    pub fn rigid(&self, id: BodyId) -> Rigid {
        let handle = self.handle(id);
        // SAFETY: the body is alive.
        unsafe {
            let (transform, kind) = (ffi::b2Body_GetTransform(handle), ffi::b2Body_GetType(handle));
            let state = BodyState {
                id,
                position: from_vector(transform.p),
                angle: angle(transform.q),
                velocity: from_vector(ffi::b2Body_GetLinearVelocity(handle)),
                spin: ffi::b2Body_GetAngularVelocity(handle),
                asleep: (kind != ffi::b2BodyType_b2_staticBody && !ffi::b2Body_IsAwake(handle)).into(),
            };
            let is_dynamic = kind == ffi::b2BodyType_b2_dynamicBody;
            Rigid::new(
                state,
                is_dynamic,
                ffi::b2Body_GetMass(handle),
                ffi::b2Body_GetRotationalInertia(handle),
            )
        }
    }

    /// Creates a body. Its mass can be imposed only after `add_shapes` has given it its shapes.
    pub fn add(&mut self, world: &World, def: &BodyDef, add_shapes: impl FnOnce(b2BodyId)) {
        let BodyDef { state, properties, .. } = def;
        let asleep = state.asleep.is_on() && world.settings().sleep.is_on();
        self.unlinked_sleepers |= asleep;
        // SAFETY: the world is alive, and the definition starts from the library's default.
        let handle = unsafe {
            let def = ffi::b2BodyDef {
                type_: body_type(properties.kind),
                position: vector(state.position),
                rotation: rotation(state.angle),
                linearVelocity: vector(state.velocity),
                angularVelocity: if properties.fixed_rotation.is_on() { 0.0 } else { state.spin },
                gravityScale: properties.gravity_scale,
                sleepThreshold: self.sleep_threshold(state, properties),
                motionLocks: locks(properties),
                enableSleep: properties.can_sleep.is_on(),
                isAwake: !asleep,
                isBullet: properties.bullet.is_on(),
                isEnabled: properties.enabled.is_on(),
                allowFastRotation: !self.spin_cap,
                ..ffi::b2DefaultBodyDef()
            };
            ffi::b2CreateBody(world.id(), &def)
        };
        add_shapes(handle);
        // SAFETY: the body is alive. Its shapes have no density: this is for the extents that the call also
        // computes, without which there is no continuous collision.
        unsafe { ffi::b2Body_ApplyMassFromShapes(handle) };
        let body = Body { handle, damping: damping(properties) };
        body.impose_mass(properties);
        body.fit_damping(self.substep);
        self.table.insert(state.id.index, body);
        self.owners.insert(handle.index1 as u32, state.id);
    }

    pub fn remove(&mut self, id: BodyId) {
        let Body { handle, .. } = self.table.take(id.index);
        // SAFETY: the body was alive until it left the table, and the host has removed its joints.
        unsafe {
            if self.unlinked_sleepers {
                ffi::b2Body_WakeTouching(handle);
            }
            ffi::b2DestroyBody(handle);
        }
    }

    pub fn change(&mut self, change: &BodyChange) {
        let BodyChange { state, properties, .. } = change;
        let sleep_threshold = self.sleep_threshold(state, properties);
        let body = self.table.get_mut(state.id.index);
        let handle = body.handle;

        // SAFETY: the body is alive.
        unsafe {
            // Waking a body wakes its island, but a static body is in none.
            let was_static = ffi::b2Body_GetType(handle) == ffi::b2BodyType_b2_staticBody;
            if was_static || self.unlinked_sleepers {
                ffi::b2Body_WakeTouching(handle);
            }
            ffi::b2Body_SetSleepThreshold(handle, sleep_threshold);
            if !properties.enabled.is_on() {
                ffi::b2Body_Disable(handle);
            }
            if change.properties_changed.is_on() {
                ffi::b2Body_SetType(handle, body_type(properties.kind));
                ffi::b2Body_SetGravityScale(handle, properties.gravity_scale);
                ffi::b2Body_SetMotionLocks(handle, locks(properties));
                ffi::b2Body_SetBullet(handle, properties.bullet.is_on());
                ffi::b2Body_EnableSleep(handle, properties.can_sleep.is_on());
                body.damping = damping(properties);
                body.impose_mass(properties);
                body.fit_damping(self.substep);
            }
            if change.state_changed.is_on() {
                ffi::b2Body_SetTransform(handle, vector(state.position), rotation(state.angle));
            }
            if !properties.enabled.is_on() {
                return;
            }
            // Only a body that is enabled and awake has a velocity to set.
            ffi::b2Body_Enable(handle);
            ffi::b2Body_SetAwake(handle, true);
            if change.state_changed.is_on() {
                ffi::b2Body_SetLinearVelocity(handle, vector(state.velocity));
                ffi::b2Body_SetAngularVelocity(handle, state.spin);
            }
        }
    }

    pub fn wake_all(&self) {
        // SAFETY: the bodies are alive.
        self.table.iter().for_each(|body| unsafe { ffi::b2Body_SetAwake(body.handle, true) });
    }

    pub fn apply_impulse(&self, impulse: &Push) {
        let (handle, wake) = (self.handle(impulse.body), impulse.wake.is_on());
        // SAFETY: the body is alive.
        unsafe {
            ffi::b2Body_ApplyLinearImpulseToCenter(handle, vector(impulse.linear), wake);
            ffi::b2Body_ApplyAngularImpulse(handle, impulse.angular, wake);
        }
    }

    pub fn apply_force(&self, force: &Push) {
        let (handle, wake) = (self.handle(force.body), force.wake.is_on());
        // SAFETY: the body is alive.
        unsafe {
            ffi::b2Body_ApplyForceToCenter(handle, vector(force.linear), wake);
            ffi::b2Body_ApplyTorque(handle, force.angular, wake);
        }
    }

    /// Refits every body's damping, if the length of a substep has changed.
    pub fn fit_damping(&mut self, substep: f32) {
        if substep != self.substep {
            self.substep = substep;
            self.table.iter().for_each(|body| body.fit_damping(substep));
        }
    }
}

impl Body {
    fn impose_mass(&self, properties: &BodyProperties) {
        if properties.kind == BodyKind::DYNAMIC {
            // A motion lock only cancels the spin afterwards. An inertia of zero tells the solver too.
            let inertia = if properties.fixed_rotation.is_on() { 0.0 } else { properties.inertia };
            let center = vector(Vec2::ZERO);
            let data = ffi::b2MassData { mass: properties.mass, center, rotationalInertia: inertia };
            // SAFETY: the body is alive.
            unsafe { ffi::b2Body_SetMassData(self.handle, data) }
        }
    }

    /// Box2D damps in each substep, of `h` seconds.
    fn fit_damping(&self, h: f32) {
        if h > 0.0 {
            let [linear, angular] = self.damping.map(|c| implicit_damping(c, h));
            // SAFETY: the body is alive.
            unsafe {
                ffi::b2Body_SetLinearDamping(self.handle, linear);
                ffi::b2Body_SetAngularDamping(self.handle, angular);
            }
        }
    }
}

/// Replaces `contacts` with those of a living body that are touching.
pub fn read_contacts(body: b2BodyId, contacts: &mut Vec<b2ContactData>) {
    contacts.clear();
    // SAFETY: the body is alive. The library fills as many items as it returns, and no more than `room`.
    unsafe {
        let room = ffi::b2Body_GetContactCapacity(body);
        contacts.reserve(room as usize);
        let count = ffi::b2Body_GetContactData(body, contacts.as_mut_ptr(), room);
        contacts.set_len(count as usize);
    }
}

fn body_type(kind: BodyKind) -> b2BodyType {
    match kind {
        BodyKind::DYNAMIC => ffi::b2BodyType_b2_dynamicBody,
        BodyKind::KINEMATIC => ffi::b2BodyType_b2_kinematicBody,
        _ => ffi::b2BodyType_b2_staticBody,
    }
}

fn locks(properties: &BodyProperties) -> b2MotionLocks {
    b2MotionLocks { linearX: false, linearY: false, angularZ: properties.fixed_rotation.is_on() }
}

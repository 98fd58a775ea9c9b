//! A `cpBody` with its shapes.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use enginebay_adapter::is_one_way;
use enginebay_api::{
    BodyId, BodyKind, BodyProperties, BodyState, ContactPoint, Geometry, Push, ShapeDef, ShapeId, Surface,
    SurfaceSupplement,
};

use super::ffi::{Arbiter, Data, Filter, RawBody, RawShape, Vect};
use super::library::api;
use super::listener::tags;
use super::space::Space;

/// What callbacks know of a body: its user data.
pub struct BodyTag {
    pub id: BodyId,
    properties: Cell<BodyProperties>,
    /// Whether it slept when the host last heard of it.
    asleep: Cell<bool>,
    /// Whether it has touched a belt since the host last heard of it.
    pub on_belt: Cell<bool>,
}

impl BodyTag {
    pub fn kind(&self) -> BodyKind {
        self.properties.get().kind
    }

    pub fn was_still(&self) -> bool {
        self.kind() == BodyKind::STATIC || self.asleep.get()
    }
}

/// What callbacks know of a shape: its user data.
pub struct ShapeTag {
    pub id: ShapeId,
    pub sensor: bool,
    pub restitution: Cell<f32>,
    pub more: Cell<SurfaceSupplement>,
    pub body: Rc<BodyTag>,
    /// Only its outline stays current.
    pub def: ShapeDef,
}

pub struct Body {
    pub(super) raw: *mut RawBody,
    tag: Rc<BodyTag>,
    shapes: Vec<(*mut RawShape, Rc<ShapeTag>)>,
}

impl Body {
    /// The body starts awake.
    pub fn new(
        space: &mut Space,
        state: &BodyState,
        properties: &BodyProperties,
        shapes: &[(ShapeDef, SurfaceSupplement)],
    ) -> Body {
        let api = api();
        let tag = Rc::new(BodyTag {
            id: state.id,
            properties: Cell::new(*properties),
            asleep: false.into(),
            on_belt: false.into(),
        });
        // SAFETY: the objects are new, and each tag lives as long as the object that points at it.
        unsafe {
            let raw = match properties.kind {
                BodyKind::DYNAMIC => (api.cpBodyNew)(1.0, 1.0),
                BodyKind::KINEMATIC => (api.cpBodyNewKinematic)(),
                _ => (api.cpBodyNewStatic)(),
            };
            (api.cpBodySetUserData)(raw, Rc::as_ptr(&tag).cast_mut().cast());
            let mut body = Body { raw, tag, shapes: Vec::with_capacity(shapes.len()) };
            body.set_properties(properties);
            body.set_state(space, state);
            (api.cpSpaceAddBody)(space.raw, raw);
            for (index, (def, more)) in shapes.iter().enumerate() {
                let (shape, sensor) = (new_shape(raw, properties.kind, def), def.sensor.is_on());
                let tag = Rc::new(ShapeTag {
                    id: def.id,
                    sensor,
                    restitution: 0.0.into(),
                    more: Cell::new(*more),
                    body: body.tag.clone(),
                    def: *def,
                });
                (api.cpShapeSetUserData)(shape, Rc::as_ptr(&tag).cast_mut().cast());
                (api.cpShapeSetSensor)(shape, sensor.into());
                body.shapes.push((shape, tag));
                body.set_surface(space, index, &def.surface, more);
                (api.cpSpaceAddShape)(space.raw, shape);
            }
            body
        }
    }

    /// Chipmunk wakes what touched the body, and ends its touches.
    pub fn remove(self, space: &mut Space) {
        // SAFETY: the body and its shapes are in the space, and it has no constraints.
        unsafe {
            self.shapes.iter().for_each(|&(shape, _)| (api().cpSpaceRemoveShape)(space.raw, shape));
            (api().cpSpaceRemoveBody)(space.raw, self.raw);
        }
    }

    pub fn id(&self) -> BodyId {
        self.tag.id
    }

    pub fn properties(&self) -> BodyProperties {
        self.tag.properties.get()
    }

    /// The kind must stay the same.
    pub fn set_properties(&mut self, properties: &BodyProperties) {
        self.tag.properties.set(*properties);
        if properties.kind != BodyKind::DYNAMIC {
            return;
        }
        let api = api();
        let moment =
            if properties.fixed_rotation.is_on() { f64::INFINITY } else { properties.inertia.into() };
        let plain =
            properties.gravity_scale == 1.0 && properties.linear_damping + properties.angular_damping == 0.0;
        // SAFETY: the body is alive and dynamic, and the ABI promises a positive mass and inertia.
        unsafe {
            (api.cpBodySetMass)(self.raw, properties.mass.into());
            (api.cpBodySetMoment)(self.raw, moment);
            (api.cpBodySetVelocityUpdateFunc)(
                self.raw,
                if plain { api.cpBodyUpdateVelocity } else { accelerate },
            );
        }
    }

    /// This wakes the body.
    pub fn set_state(&mut self, space: &mut Space, state: &BodyState) {
        let api = api();
        let is_teleported = state.position != self.raw().position.into();
        // SAFETY: the body is alive, and its shapes, if it has any yet, are in the space.
        unsafe {
            if is_teleported {
                // This clears the velocity with which the next step would have pushed it out of an overlap.
                (api.cpBodyUpdatePosition)(self.raw, 0.0);
            }
            (api.cpBodySetPosition)(self.raw, state.position.into());
            (api.cpBodySetAngle)(self.raw, state.angle.into());
            if self.tag.kind() == BodyKind::STATIC {
                (api.cpSpaceReindexShapesForBody)(space.raw, self.raw);
            } else {
                (api.cpBodySetVelocity)(self.raw, state.velocity.into());
                (api.cpBodySetAngularVelocity)(self.raw, state.spin.into());
            }
        }
        self.tag.asleep.set(false);
    }

    pub fn set_surface(
        &mut self,
        space: &mut Space,
        index: usize,
        surface: &Surface,
        more: &SurfaceSupplement,
    ) {
        let (shape, tag) = &self.shapes[index];
        let filter =
            Filter { group: surface.group as usize, categories: surface.category, mask: surface.mask };
        // SAFETY: the shape is alive.
        unsafe {
            // Chipmunk multiplies the two frictions: with roots, that is their geometric mean.
            (api().cpShapeSetFriction)(*shape, f64::from(surface.friction).sqrt());
            (api().cpShapeSetFilter)(*shape, filter);
        }
        tag.restitution.set(surface.restitution);
        tag.more.set(*more);
        if surface.restitution > 0.0 || more.surface_speed != 0.0 || is_one_way(more) {
            space.listen();
        }
    }

    /// Chipmunk's numbers, as they are now.
    pub fn raw(&self) -> RawBody {
        // SAFETY: the body is alive, and opening the library checked its layout.
        unsafe { *self.raw }
    }

    fn edit(&mut self, edit: impl FnOnce(&mut RawBody)) {
        // SAFETY: as in `raw`; no call into the library is under way.
        edit(unsafe { &mut *self.raw });
    }

    /// Changes the velocity without waking the body.
    pub fn add_impulse(&mut self, push: &Push) {
        self.edit(|body| {
            body.velocity = body.velocity + Vect::from(push.linear) * body.inverse_mass;
            body.spin += f64::from(push.angular) * body.inverse_moment;
        });
    }

    /// Adds a force without waking the body.
    pub fn add_force(&mut self, push: &Push) {
        self.edit(|body| {
            body.force = body.force + push.linear.into();
            body.torque += f64::from(push.angular);
        });
    }

    pub fn clear_force(&mut self) {
        self.edit(|body| (body.force, body.torque) = Default::default());
    }

    pub fn is_asleep(&self) -> bool {
        // SAFETY: the body is alive.
        unsafe { (api().cpBodyIsSleeping)(self.raw) != 0 }
    }

    /// Whether it is neither static nor asleep.
    pub fn is_moving(&self) -> bool {
        self.tag.kind() != BodyKind::STATIC && !self.is_asleep()
    }

    /// Whether it has touched a belt since the last call.
    pub fn take_on_belt(&self) -> bool {
        self.tag.on_belt.take()
    }

    /// Wakes a dynamic body with its island, and restarts its wait for sleep.
    pub fn wake(&self) {
        // SAFETY: the body is alive.
        unsafe { (api().cpBodyActivate)(self.raw) };
    }

    /// Wakes whatever is within the bounds of the body's shapes.
    pub fn wake_neighbours(&self, space: &mut Space) {
        unsafe extern "C" fn wake(shape: *mut RawShape, _: Data) {
            // SAFETY: Chipmunk passes a living shape, and itself puts the waking off until the query ends.
            unsafe { (api().cpBodyActivate)((api().cpShapeGetBody)(shape)) };
        }
        let (api, all) = (api(), Filter { group: 0, categories: !0, mask: !0 });
        for &(shape, _) in &self.shapes {
            // SAFETY: the space and the shape are alive.
            unsafe { (api.cpSpaceBBQuery)(space.raw, (api.cpShapeGetBB)(shape), all, wake, ptr::null_mut()) };
        }
    }

    /// Puts bodies to sleep as one island. They must be dynamic, awake, new since the last step, and joined
    /// to no moving body but each other; and the space must allow sleep.
    pub fn sleep_together<'a>(island: impl IntoIterator<Item = &'a Body>) {
        let mut group = ptr::null_mut();
        for body in island {
            // SAFETY: the body is alive, and `group` is null or a body that sleeps.
            unsafe { (api().cpBodySleepWithGroup)(body.raw, group) };
            body.tag.asleep.set(true);
            group = body.raw;
        }
    }

    /// The state after a step, unless the host knows it already.
    pub fn report(&mut self) -> Option<BodyState> {
        let asleep = self.is_asleep();
        if self.tag.kind() == BodyKind::STATIC || self.tag.asleep.replace(asleep) && asleep {
            return None;
        }
        if asleep {
            self.edit(|body| (body.velocity, body.spin) = Default::default());
        }
        let RawBody { position, angle, velocity, spin, .. } = self.raw();
        Some(BodyState {
            id: self.tag.id,
            position: position.into(),
            angle: angle as f32,
            velocity: velocity.into(),
            spin: spin as f32,
            asleep: asleep.into(),
        })
    }

    /// Visits the contact points of the last step, of `dt` seconds. Over all bodies, each point comes once.
    pub fn contacts(&self, dt: f64, visit: impl FnMut(ContactPoint)) {
        if !self.is_asleep() {
            self.last_contacts(dt, visit);
        }
    }

    /// The same, but a sleeper has those with which it fell asleep.
    pub fn last_contacts(&self, dt: f64, mut visit: impl FnMut(ContactPoint)) {
        type Visitor<'a> = (f64, &'a mut dyn FnMut(ContactPoint));

        unsafe extern "C" fn each(_: *mut RawBody, arbiter: *mut Arbiter, data: Data) {
            // SAFETY: Chipmunk passes a living arbiter, whose first shape is on this body, and the data below.
            let ((dt, visit), [a, b], manifold, impulse) = unsafe {
                let manifold = (api().cpArbiterGetContactPointSet)(arbiter);
                (
                    &mut *data.cast::<Visitor>(),
                    tags(arbiter),
                    manifold,
                    (api().cpArbiterTotalImpulse)(arbiter),
                )
            };
            if b.body.kind() == BodyKind::DYNAMIC && b.id < a.id {
                return;
            }
            // Chipmunk tells only the sum over the points.
            let force = impulse.dot(manifold.normal).abs() / *dt / manifold.points().len() as f64;
            for point in manifold.points() {
                visit(ContactPoint {
                    a: a.id,
                    b: b.id,
                    position: ((point.on_a + point.on_b) * 0.5).into(),
                    normal: manifold.normal.into(),
                    separation: point.distance as f32,
                    force: force as f32,
                });
            }
        }
        if self.tag.kind() == BodyKind::DYNAMIC {
            let mut visitor: Visitor = (dt, &mut visit);
            // SAFETY: the body is alive, and the visitor outlives the call.
            unsafe { (api().cpBodyEachArbiter)(self.raw, each, ptr::from_mut(&mut visitor).cast()) };
        }
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        // SAFETY: the body has left the space, or the space is gone.
        unsafe {
            self.shapes.iter().for_each(|&(shape, _)| (api().cpShapeFree)(shape));
            (api().cpBodyFree)(self.raw);
        }
    }
}

/// Metres around a dynamic segment. Two that have no thickness meet only once they cross, and then slip through.
const SEGMENT_SKIN: f64 = 0.01;

/// # Safety
/// `body` must be alive.
unsafe fn new_shape(body: *mut RawBody, kind: BodyKind, def: &ShapeDef) -> *mut RawShape {
    let api = api();
    // SAFETY: the caller vouches for the body. Chipmunk copies the vertices, which are in the order it expects.
    unsafe {
        match def.geometry() {
            Geometry::Circle { center, radius } => (api.cpCircleShapeNew)(body, radius.into(), center.into()),
            Geometry::Capsule { a, b, radius } => {
                (api.cpSegmentShapeNew)(body, a.into(), b.into(), radius.into())
            }
            Geometry::Segment { a, b, previous, next } => {
                let radius = if kind == BodyKind::DYNAMIC { SEGMENT_SKIN } else { 0.0 };
                let shape = (api.cpSegmentShapeNew)(body, a.into(), b.into(), radius);
                (api.cpSegmentShapeSetNeighbors)(
                    shape,
                    previous.unwrap_or(a).into(),
                    next.unwrap_or(b).into(),
                );
                shape
            }
            Geometry::Polygon { vertices, radius } => {
                let points = def.vertices.map(Vect::from);
                (api.cpPolyShapeNewRaw)(body, vertices.len() as c_int, points.as_ptr(), radius.into())
            }
        }
    }
}

/// The velocity function of a body with damping or a gravity of its own. Chipmunk has one of each, for the space.
unsafe extern "C" fn accelerate(body: *mut RawBody, gravity: Vect, damping: f64, dt: f64) {
    let api = api();
    // SAFETY: Chipmunk passes a living body, whose user data is its tag.
    unsafe {
        let properties = (*(api.cpBodyGetUserData)(body).cast::<BodyTag>()).properties.get();
        (*body).velocity = (*body).velocity * (-f64::from(properties.linear_damping) * dt).exp();
        (*body).spin *= (-f64::from(properties.angular_damping) * dt).exp();
        (api.cpBodyUpdateVelocity)(body, gravity * properties.gravity_scale.into(), damping, dt);
    }
}

//! Keeps awake what a belt, a motor or a waking push moves. Box2D would let it sleep if that is slow, or blocked.

use boxdd_sys::ffi::{self, b2BodyId, b2ContactData};
use enginebay_adapter::RunningMotors;
use enginebay_api::Batch;

use crate::bodies::{Bodies, NEVER_SLEEPS, read_contacts};
use crate::shapes::Shapes;

/// Lists that are filled anew for each step.
#[derive(Clone, Default)]
pub struct Awake {
    /// The bodies that have belts.
    owners: Vec<b2BodyId>,
    contacts: Vec<b2ContactData>,
    driven: Vec<b2BodyId>,
}

impl Awake {
    /// Box2D's own waking does nothing to a body that is awake, and so does not put off its sleep.
    pub fn note_pushes(&mut self, batch: &Batch, bodies: &Bodies) {
        let waking = batch.impulses.iter().chain(batch.forces).filter(|push| push.wake.is_on());
        self.driven.extend(waking.map(|push| bodies.handle(push.body)));
    }

    /// Runs a step in which no such body can fall asleep.
    pub fn during(&mut self, shapes: &Shapes, bodies: &Bodies, motors: &RunningMotors, step: impl FnOnce()) {
        self.owners.clear();
        self.owners.extend(shapes.surfaces.belts().map(|id| shapes.body(id)));
        self.owners.sort_unstable_by_key(|body| body.index1);
        self.owners.dedup_by_key(|body| body.index1);
        for &owner in &self.owners {
            read_contacts(owner, &mut self.contacts);
            for pair in self.contacts.iter().map(|contact| [contact.shapeIdA, contact.shapeIdB]) {
                if pair.iter().any(|&shape| shapes.surface(shape).surface_speed != 0.0) {
                    // SAFETY: the shapes of a contact are alive.
                    self.driven.extend(pair.map(|shape| unsafe { ffi::b2Shape_GetBody(shape) }));
                }
            }
        }
        self.driven.extend(motors.bodies().map(|id| bodies.handle(id)));
        // SAFETY: the first call takes any id, such as that of a body which was pushed and then removed.
        self.driven.retain(|&body| unsafe {
            ffi::b2Body_IsValid(body) && ffi::b2Body_GetType(body) == ffi::b2BodyType_b2_dynamicBody
        });
        // SAFETY: a step destroys no body.
        let set_sleep_speed = |body, speed| unsafe { ffi::b2Body_SetSleepThreshold(body, speed) };
        self.driven.iter().for_each(|&body| set_sleep_speed(body, NEVER_SLEEPS));
        step();
        self.driven.drain(..).for_each(|body| set_sleep_speed(body, bodies.sleep_speed()));
    }
}

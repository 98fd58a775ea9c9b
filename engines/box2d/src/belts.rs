//! Keeps awake what touches a belt. Box2D would let it sleep on a slow one, or against a wall.

use boxdd_sys::ffi::{self, b2BodyId, b2ContactData};

use crate::bodies::{Bodies, read_contacts};
use crate::shapes::Shapes;

/// No body is slower than this.
const NEVER: f32 = -1.0;

#[derive(Default)]
pub struct Belts {
    /// The bodies that have belts.
    owners: Vec<b2BodyId>,
    contacts: Vec<b2ContactData>,
    riders: Vec<b2BodyId>,
}

impl Belts {
    /// Runs a step in which no body that touches a belt can fall asleep.
    pub fn keep_awake(&mut self, shapes: &Shapes, bodies: &Bodies, step: impl FnOnce()) {
        self.owners.clear();
        self.owners.extend(shapes.surfaces.belts().map(|id| shapes.body(id)));
        self.owners.sort_unstable_by_key(|body| body.index1);
        self.owners.dedup_by_key(|body| body.index1);
        for &owner in &self.owners {
            read_contacts(owner, &mut self.contacts);
            for pair in self.contacts.iter().map(|contact| [contact.shapeIdA, contact.shapeIdB]) {
                if pair.iter().any(|&shape| shapes.surface(shape).surface_speed != 0.0) {
                    // SAFETY: the shapes of a contact are alive.
                    self.riders.extend(pair.map(|shape| unsafe { ffi::b2Shape_GetBody(shape) }));
                }
            }
        }
        // SAFETY: a step destroys no body.
        let set_sleep_speed = |body, speed| unsafe { ffi::b2Body_SetSleepThreshold(body, speed) };
        self.riders.iter().for_each(|&body| set_sleep_speed(body, NEVER));
        step();
        self.riders.drain(..).for_each(|body| set_sleep_speed(body, bodies.sleep_speed()));
    }
}

//! Rolling resistance, for a library that has none but has motors.
//!
//! Each contact gets a brake: a motor of no speed between its two bodies, whose greatest torque follows from
//! the normal force of the step before. The library solves it with the contact, so it holds a ball on a slope.

use std::collections::{BTreeMap, HashSet};

use enginebay_api::{Batch, BodyId, ShapeId};

/// The share by which a brake's torque may be out of date. Setting it may wake its bodies, so that must not
/// happen at rest.
const TORQUE_DRIFT: f32 = 0.01;

/// How brakes differ from the ABI's rolling resistance.
pub const ROLLING_NOTE: &str = "the torque follows the normal force of the step before";

/// One of two shapes that touch.
#[derive(Clone, Copy)]
pub struct Roller {
    pub shape: ShapeId,
    pub body: BodyId,
    pub resistance: f32,
    /// The shape's radius if its body is dynamic, and otherwise zero.
    pub radius: f32,
}

pub struct RollingContact {
    pub rollers: [Roller; 2],
    /// Newtons along the normal, over all of its points.
    pub force: f32,
}

#[derive(Clone)]
struct Brake<M> {
    motor: M,
    bodies: [BodyId; 2],
    torque: f32,
}

/// The brakes of a world, each with the library's motor `M`.
#[derive(Clone)]
pub struct Brakes<M>(BTreeMap<[ShapeId; 2], Brake<M>>);

impl<M> Default for Brakes<M> {
    fn default() -> Self {
        Brakes(BTreeMap::new())
    }
}

impl<M> Brakes<M> {
    /// Gives each contact its brake, and returns the motors that are no longer needed. A contact may come twice.
    /// `fit` gets two bodies, a torque and their motor, if they have one, and returns a motor of that torque.
    pub fn update(
        &mut self,
        contacts: impl IntoIterator<Item = RollingContact>,
        mut fit: impl FnMut([BodyId; 2], f32, Option<M>) -> M,
    ) -> Vec<M> {
        let mut before = std::mem::take(&mut self.0);
        for RollingContact { rollers: [a, b], force } in contacts {
            let (pair, bodies) = ([a.shape.min(b.shape), a.shape.max(b.shape)], [a.body, b.body]);
            let torque = a.resistance.max(b.resistance) * a.radius.max(b.radius) * force;
            if torque > 0.0 && !self.0.contains_key(&pair) {
                let brake = match before.remove(&pair) {
                    Some(brake) if (brake.torque - torque).abs() <= TORQUE_DRIFT * torque => brake,
                    old => Brake { motor: fit(bodies, torque, old.map(|it| it.motor)), bodies, torque },
                };
                self.0.insert(pair, brake);
            }
        }
        before.into_values().map(|brake| brake.motor).collect()
    }

    /// Takes out the brakes of the bodies that a batch removes, or may disable or give another kind.
    pub fn release(&mut self, batch: &Batch) -> Vec<M> {
        if self.is_empty() {
            return Vec::new();
        }
        let changed = batch.changed_bodies.iter().filter(|change| change.properties_changed.is_on());
        let leaving: HashSet<_> =
            changed.map(|change| &change.state.id).chain(batch.removed_bodies).collect();
        let released = self.0.extract_if(.., |_, brake| brake.bodies.iter().any(|id| leaving.contains(id)));
        released.map(|(_, brake)| brake.motor).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

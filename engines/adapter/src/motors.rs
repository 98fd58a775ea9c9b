//! The joints whose motors run. A library judges rest by speed alone, and so would freeze a slow motor.

use std::collections::BTreeMap;

use enginebay_api::{Batch, BodyId, JointId};

#[derive(Clone, Default)]
pub struct RunningMotors(BTreeMap<JointId, [BodyId; 2]>);

impl RunningMotors {
    pub fn apply(&mut self, batch: &Batch) {
        for id in batch.removed_joints {
            self.0.remove(id);
        }
        for def in batch.added_joints.iter().chain(batch.changed_joints) {
            if def.motor.enabled.is_on() && def.motor.speed != 0.0 && def.motor.max_force > 0.0 {
                self.0.insert(def.id, [def.a, def.b]);
            } else {
                self.0.remove(&def.id);
            }
        }
    }

    /// The bodies that must not fall asleep. They may repeat, and need not be dynamic.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.0.values().flatten().copied().filter(|id| !id.is_world())
    }
}

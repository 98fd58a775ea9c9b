//! Motor and friction joints, as impulses before each step.
//!
//! Matter moves a body in the same update in which it accelerates it, so a joint that only took velocity away would
//! creep under load. Each body is therefore expected to gain in a step what it gained in the last.

use std::collections::BTreeMap;

use enginebay_adapter::{Drive, Rigid};
use enginebay_api::{Batch, BodyId, JointDef, JointId, JointSupplement, Push, Supplement, Vec2};

use crate::mirror::Mirror;

/// Passes over the joints, which share bodies, and whose force turns what their torque must hold.
const PASSES: usize = 16;

#[derive(Default)]
pub struct Drives {
    joints: BTreeMap<JointId, JointSupplement>,
    /// The velocity and the spin that each of their bodies gained in the last step.
    gains: BTreeMap<BodyId, (Vec2, f32)>,
    /// Those bodies as the present step found them.
    started: Vec<Rigid>,
}

impl Drives {
    pub fn apply(&mut self, batch: &Batch, supplement: &Supplement) {
        batch.removed_joints.iter().for_each(|id| _ = self.joints.remove(id));
        let defs =
            batch.added_joints.iter().chain(batch.changed_joints).filter(|def| Drive::handles(def.kind));
        self.joints.extend(defs.filter_map(|def| Some((def.id, *supplement.joint(def.id)?))));
    }

    /// The impulses for a step of `dt`. They go into the mirror before [`begin_step`](Self::begin_step).
    pub fn impulses(&self, mirror: &Mirror, dt: f32) -> Vec<Push> {
        let (mut bodies, mut rows) = (BTreeMap::new(), Vec::new());
        for (&id, supplement) in &self.joints {
            let def = mirror.joint(id);
            let [a, b] = [def.a, def.b].map(|id| mirror.body(id));
            if a.is_moving() || b.is_moving() {
                rows.push(Row::new(&def, supplement, [&a, &b], dt));
                for (id, mut body) in [(def.a, a), (def.b, b)] {
                    let (velocity, spin) = self.gains.get(&id).copied().unwrap_or_default();
                    body.state.velocity += velocity;
                    body.state.spin += spin;
                    bodies.insert(id, body);
                }
            }
        }
        for _ in 0..PASSES {
            rows.iter_mut().for_each(|row| row.solve(&mut bodies));
        }
        let pushes = rows.iter().flat_map(|row| row.pushes(row.linear, row.angular));
        let dynamic = pushes.filter(|push| bodies[&push.body].inverse_mass > 0.0);
        dynamic.map(|push| Push { wake: bodies[&push.body].state.asleep, ..push }).collect()
    }

    pub fn begin_step(&mut self, mirror: &Mirror) {
        let bodies = self.joints.keys().map(|&id| mirror.joint(id)).flat_map(|def| [def.a, def.b]);
        self.started = bodies.map(|id| mirror.body(id)).collect();
    }

    pub fn end_step(&mut self, mirror: &Mirror) {
        let gain = |Rigid { state: before, .. }| {
            let after = mirror.body(before.id).state;
            (before.id, (after.velocity - before.velocity, after.spin - before.spin))
        };
        self.gains = self.started.drain(..).map(gain).collect();
    }
}

/// One joint in one step.
struct Row {
    bodies: [BodyId; 2],
    arms: [Vec2; 2],
    drive: Drive,
    most_linear: f32,
    most_angular: f32,
    /// Its impulse on `b`.
    linear: Vec2,
    angular: f32,
}

impl Row {
    fn new(def: &JointDef, supplement: &JointSupplement, [a, b]: [&Rigid; 2], dt: f32) -> Row {
        let drive = Drive::new(def, supplement, [a, b], dt);
        Row {
            bodies: [def.a, def.b],
            arms: [a.arm(drive.anchor_on_a), b.arm(def.frame_b.anchor)],
            drive,
            most_linear: supplement.max_force * dt,
            most_angular: supplement.max_torque * dt,
            linear: Vec2::ZERO,
            angular: 0.0,
        }
    }

    fn solve(&mut self, bodies: &mut BTreeMap<BodyId, Rigid>) {
        let [a, b] = self.bodies.map(|id| bodies[&id]);
        let turning = a.inverse_inertia + b.inverse_inertia;
        if turning > 0.0 {
            let wanted = self.angular + (self.drive.spin - (b.state.spin - a.state.spin)) / turning;
            self.set(self.linear, wanted.clamp(-self.most_angular, self.most_angular), bodies);
        }

        // One mass for all directions, and the least, keeps the force's direction that of the slip.
        let ([a, b], [arm_a, arm_b]) = (self.bodies.map(|id| bodies[&id]), self.arms);
        let mobility =
            |body: &Rigid, arm: Vec2| body.inverse_mass + body.inverse_inertia * arm.length_squared();
        let slip = b.velocity_at(arm_b) - a.velocity_at(arm_a) - self.drive.velocity;
        let wanted = self.linear - slip / (mobility(&a, arm_a) + mobility(&b, arm_b));
        let linear = wanted.direction().unwrap_or_default() * wanted.length().min(self.most_linear);
        self.set(linear, self.angular, bodies);
    }

    fn set(&mut self, linear: Vec2, angular: f32, bodies: &mut BTreeMap<BodyId, Rigid>) {
        for push in self.pushes(linear - self.linear, angular - self.angular) {
            bodies.entry(push.body).and_modify(|body| body.push(push.linear, push.angular));
        }
        (self.linear, self.angular) = (linear, angular);
    }

    fn pushes(&self, linear: Vec2, angular: f32) -> [Push; 2] {
        [(0, -1.0), (1, 1.0)].map(|(end, sign)| Push {
            body: self.bodies[end],
            linear: linear * sign,
            angular: (angular + self.arms[end].cross(linear)) * sign,
            ..Push::default()
        })
    }
}

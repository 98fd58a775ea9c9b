//! The details that the host gets only when it asks: contact points and joint reactions.

use enginebay_api::{ContactPoint, JointReaction, Output, StepRequest};

use crate::Builtin;

impl Builtin {
    /// Must come before the bodies move, as the contacts are measured from where they started.
    pub(crate) fn report_details(&self, request: &StepRequest, output: &mut Output) {
        if request.contacts.is_on() {
            for contact in self.pairs.contacts.iter().filter(|contact| contact.touching) {
                let [a, b] = contact.shapes.map(|shape| self.shapes.details[shape].id);
                let (normal, motion) = (contact.normal, &self.bodies.motions[contact.bodies[0]]);
                let origin = motion.pose.position + self.solver.displacement(motion.slot).0;
                output.contacts.extend(contact.points().iter().map(|point| ContactPoint {
                    a,
                    b,
                    // The two arms are the lever's parts along the normal and across it.
                    position: origin + normal * contact.tangent_arms[0] - normal.perp() * point.arm_a,
                    normal,
                    separation: point.gap,
                    force: point.force,
                }));
            }
        }
        if request.reactions.is_on() {
            let joints = self.solver.joints().map(|index| &self.joints[index]);
            output.reactions.extend(joints.map(|joint| JointReaction {
                id: joint.def.id,
                force: joint.force.length(),
                torque: joint.torque.abs(),
            }));
        }
    }
}

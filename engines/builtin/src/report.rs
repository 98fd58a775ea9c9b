//! The details that the host gets only when it asks: contact points and joint reactions.

use enginebay_api::{ContactPoint, JointReaction, Output, StepRequest};

use crate::solution::Solution;
use crate::world::World;

/// Must come before the bodies move, as the contacts are measured from where they started.
pub fn report_details(world: &World, solution: &Solution, request: &StepRequest, output: &mut Output) {
    let World { bodies, shapes, joints, pairs, mechanisms, .. } = world;
    if request.contacts.is_on() {
        for contact in pairs.contacts.iter().filter(|contact| contact.tag.is_touching()) {
            let [a, b] = contact.shapes.map(|shape| shapes.details[shape].id);
            let (normal, motion) = (contact.normal, &bodies.motions[contact.bodies[0]]);
            let origin = motion.pose.position + solution.displacement(motion.slot).0;
            output.contacts.extend((0..contact.point_count()).map(|point| ContactPoint {
                a,
                b,
                // The two arms are the lever's parts along the normal and across it.
                position: origin + normal * contact.tangent_arms[0] - normal.perp() * contact.arms[point][0],
                normal,
                separation: contact.gaps[point],
                force: contact.forces[point],
            }));
        }
    }
    if request.reactions.is_on() {
        output.reactions.extend(mechanisms.all_joints().iter().map(|&index| {
            let (force, torque) = joints.table[index].reaction();
            JointReaction { id: joints.defs[index].id, force: force.length(), torque: torque.abs() }
        }));
    }
}

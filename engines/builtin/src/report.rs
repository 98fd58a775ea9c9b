//! What the host gets beside the bodies' states: contact points, joint reactions and notices.

use enginebay_api::{ContactPoint, JointReaction, Output, StepRequest};

use crate::contact::SQUEEZED;
use crate::joint::Kind;
use crate::solution::Solution;
use crate::table::JointIx;
use crate::tolerance::{Tolerances, is_narrow};
use crate::world::World;

/// The share of a body's size by which a joint must open, or a contact sink, for the user to be told.
const VISIBLE_GIVE: f32 = 0.2;
/// A heap is squashed if this many of its contacts have sunk so far, as a stray one soon recovers, ...
const SQUASHED_CONTACTS: usize = 10;
/// ... or one under a body that is this many times as heavy as the other.
const HEAVY: f32 = 30.0;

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

                position: origin + contact.lever(point, 0),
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

/// Tells the user if something that is too wide for the direct solver has given way visibly.
pub fn report_give(world: &World, tolerances: &Tolerances, output: &mut Output) {
    let World { bodies, joints, mechanisms, pairs, .. } = world;
    let is_open = |&index: &JointIx| {
        let joint = &joints.table[index];
        let [a, b] = [0, 1].map(|end| bodies.motions[joint.bodies[end]].pose.apply(joint.anchors[end]));
        let (span, size) =
            ((b - a).length(), bodies.table[joint.bodies[1]].size().max(joint.anchors[1].length()));
        match joint.kind() {
            Kind::Hinge | Kind::Weld => span > VISIBLE_GIVE * size,
            Kind::Rod => (span - joint.rest).abs() > VISIBLE_GIVE * size.max(joint.rest),
            Kind::Tether | Kind::Slider | Kind::Wheel | Kind::Linkage => false,
        }
    };
    if mechanisms
        .all
        .iter()
        .any(|mechanism| !is_narrow(mechanism) && mechanisms.joints(mechanism).iter().any(is_open))
    {
        output.notify("a mesh of joints has stretched: it has too many loops to solve exactly. More `substeps` stiffen it");
    }

    if !tolerances.has_heap() {
        return;
    }
    let links = pairs.contacts.iter().filter(|contact| {
        contact.gaps[0].min(contact.gaps[1]) < -SQUEEZED
            && contact.is_active()
            && contact.tag.dynamic() == [true; 2]
    });
    let mut sunk = 0;
    for contact in links {
        let ([a, b], depth) =
            (contact.bodies.map(|body| &bodies.table[body]), -contact.gaps[0].min(contact.gaps[1]));
        if depth > VISIBLE_GIVE * a.thickness.min(b.thickness)
            && a.direct_steps == 0
            && !tolerances.is_cheap(a.island)
        {
            sunk += 1;
            if sunk == SQUASHED_CONTACTS
                || a.inverse_mass.max(b.inverse_mass) > HEAVY * a.inverse_mass.min(b.inverse_mass)
            {
                return output.notify(
                    "a heap has been squashed, and may spring back: it is too wide, or churns too much, to solve \
                     exactly. More `substeps` stiffen it",
);
            }
        }
    }
}

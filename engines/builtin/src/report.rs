//! What the host gets beside the bodies' states: contact points, joint reactions and notices.

use enginebay_api::{ContactPoint, JointReaction, Output, StepRequest};

use crate::contact::SQUEEZED;
use crate::joint::Kind;
use crate::simd::Real;
use crate::solution::Solution;
use crate::table::{BodyIx, JointIx};
use crate::tolerance::{Tolerances, is_narrow};
use crate::world::World;

/// The share of a body's size by which a joint must open, or a contact sink, for the user to be told.
const VISIBLE_GIVE: f32 = 0.2;
/// A heap is squashed if this many of its contacts have sunk so far, as a stray one soon recovers, ...
const SQUASHED_CONTACTS: usize = 10;
/// ... or one under a body that is this many times as heavy as the other.
const HEAVY: f32 = 30.0;

/// Metres a second: a heap that rises as a whole at this speed is springing back.
const REBOUND: f32 = 0.12;

#[derive(Default)]
pub struct Scratch {
    /// By island.
    heaps: Vec<Heap>,
    has_told_of_heap: bool,
}

/// An island's mass, and its momentum against gravity.
#[derive(Clone, Copy, Default)]
struct Heap {
    mass: f32,
    momentum: f32,

    /// Whether something else may be lifting it.
    is_excused: bool,
}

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
pub fn report_give(world: &World, tolerances: &Tolerances, scratch: &mut Scratch, output: &mut Output) {
    let World { bodies, joints, mechanisms, .. } = world;
    let is_open = |&index: &JointIx| {
        let joint = &joints.table[index];
        let [a, b] = [0, 1].map(|end| bodies.motions[joint.bodies[end]].pose.apply(joint.anchors[end]));
        let (span, size) =
            ((b - a).length(), bodies.table[joint.bodies[1]].size().at_least(joint.anchors[1].length()));
        match joint.kind() {
            Kind::Hinge | Kind::Weld => span > VISIBLE_GIVE * size,
            Kind::Rod => (span - joint.rest).abs() > VISIBLE_GIVE * size.at_least(joint.rest),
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

    // The host shows a notice once, and looking takes a pass over all contacts.
    let Scratch { heaps, has_told_of_heap } = scratch;
    if !*has_told_of_heap
        && tolerances.has_heap()
        && (is_squashed(world, tolerances) || is_springing_back(world, tolerances, heaps))
    {
        *has_told_of_heap = true;
        output.notify(
            "a heap has been squashed, and may spring back: it is too wide, or churns too much, to solve exactly. More \
             `substeps` stiffen it",
        );
    }
}

fn is_squashed(World { bodies, pairs, .. }: &World, tolerances: &Tolerances) -> bool {
    let links = pairs.contacts.iter().filter(|contact| {
        contact.gaps[0].at_most(contact.gaps[1]) < -SQUEEZED
            && contact.is_active()
            && contact.tag.dynamic() == [true; 2]
    });
    let mut sunk = 0;
    for contact in links {
        let ([a, b], depth) =
            (contact.bodies.map(|body| &bodies.table[body]), -contact.gaps[0].at_most(contact.gaps[1]));
        if depth > VISIBLE_GIVE * a.thickness.at_most(b.thickness)
            && a.direct_steps == 0
            && !tolerances.is_cheap(a.island)
        {
            sunk += 1;
            if sunk == SQUASHED_CONTACTS
                || a.inverse_mass.at_least(b.inverse_mass) > HEAVY * a.inverse_mass.at_most(b.inverse_mass)
            {
                return true;
            }
        }
    }
    false
}

/// Whether a heap that nothing drives or bounces is rising after a blow. A deep one can do that with little
/// overlap in any one contact.
fn is_springing_back(world: &World, tolerances: &Tolerances, heaps: &mut Vec<Heap>) -> bool {
    let World { bodies, shapes, pairs, settings, .. } = world;
    let Some(down) = settings.gravity.direction() else { return false };
    heaps.clear();
    heaps.resize(tolerances.island_count(), Heap::default());
    let place = |body: BodyIx| tolerances.root(bodies.table[body].island).index();
    for &index in bodies.awake.iter().filter(|&&index| bodies.table[index].is_dynamic()) {
        let (body, heap) = (&bodies.table[index], &mut heaps[place(index)]);
        heap.mass += 1.0 / body.inverse_mass;
        heap.momentum -= bodies.motions[index].velocity.dot(down) / body.inverse_mass;
        heap.is_excused |= body.has_joints
            || body.direct_steps > 0
            || tolerances.is_cheap(body.island)
            || !tolerances.was_struck(body.island);
    }
    let is_rising = |heap: &Heap| !heap.is_excused && heap.momentum > REBOUND * heap.mass;
    if !heaps.iter().any(is_rising) {
        return false;
    }
    for contact in pairs.contacts.iter().filter(|contact| contact.is_active()) {
        let end = usize::from(!contact.tag.dynamic()[0]);
        let (heap, other) = (&mut heaps[place(contact.bodies[end])], contact.bodies[1 - end]);
        if !bodies.table[other].is_dynamic() {
            heap.is_excused |= bodies.motions[other].is_awake() || contact.tag.is_surfaced();
        }
        heap.is_excused |= shapes.may_bounce && contact.restitution(shapes) > 0.0;
    }
    heaps.iter().any(is_rising)
}

//! What the host gets beside the bodies' states: contact points, joint reactions and notices.

use enginebay_api::{ContactPoint, JointReaction, Output, StepRequest};

use crate::body::Body;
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

/// Metres: the user is told of a pile whose overlaps have lowered its centre of mass by more than this.
const VISIBLE_SINKING: f32 = 0.06;

/// A pile with no deep contact sinks slowly if at all, and is looked at once in so many calls.
const SHALLOW_PERIOD: u32 = 5;

#[derive(Default)]
pub struct Scratch {
    /// By island.
    loads: Vec<Load>,
    has_told_of_heap: bool,
    has_told_of_mesh: bool,
    calls: u32,
    /// Whether a heap had given way at the last call.
    had_given: bool,
}

/// What an island's contacts bear.
#[derive(Clone, Copy, Default)]
struct Load {
    /// Newtons: its weight, and the force against gravity from what impulses do not move.
    weight: f32,
    support: f32,
    /// Joules: the sum of each point's force times its overlap.
    work: f32,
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

/// Tells the user if something that is too wide for the direct solver has given way visibly. `any_deep` is whether
/// any contact has sunk by [`SQUEEZED`].
pub fn report_give(
    world: &World,
    tolerances: &Tolerances,
    any_deep: bool,
    scratch: &mut Scratch,
    output: &mut Output,
) {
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
    // The host shows a notice once, and looking takes a pass over all joints or contacts.
    let Scratch { loads, has_told_of_heap, has_told_of_mesh, calls, had_given } = scratch;
    if !*has_told_of_mesh
        && mechanisms
            .all
            .iter()
            .any(|mechanism| !is_narrow(mechanism) && mechanisms.joints(mechanism).iter().any(is_open))
    {
        *has_told_of_mesh = true;
        output.notify("a mesh of joints has stretched: it has too many loops to solve exactly. More `substeps` stiffen it");
    }

    *calls = calls.wrapping_add(1);
    let has_given = !*has_told_of_heap
        && tolerances.has_heap()
        && (any_deep || *had_given || calls.is_multiple_of(SHALLOW_PERIOD))
        && ((any_deep && is_squashed(world, tolerances)) || has_sunk(world, tolerances, loads));
    // A blow may squash a few bodies for a moment, and they recover before the next call.
    if std::mem::replace(had_given, has_given) && has_given {
        *has_told_of_heap = true;
        output.notify(
            "a heap has sunk into itself, and may spring back: it is too wide, or churns too much, to solve exactly. \
             More `substeps` stiffen it",
        );
    }
}

fn is_squashed(World { bodies, pairs, .. }: &World, tolerances: &Tolerances) -> bool {
    let links = pairs.contacts.iter().filter(|contact| {
        contact.gap() < -SQUEEZED && contact.is_active() && contact.tag.dynamic() == [true; 2]
    });
    let mut sunk = 0;
    for contact in links {
        let ([a, b], depth) = (contact.bodies.map(|body| &bodies.table[body]), -contact.gap());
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

/// Whether a heap has sunk visibly. A deep one can, with little overlap in any one contact.
///
/// By virtual work, its centre of mass is lower by the work in its overlaps over the force that holds it up.
fn has_sunk(world: &World, tolerances: &Tolerances, loads: &mut Vec<Load>) -> bool {
    let World { bodies, pairs, settings, .. } = world;
    let Some(down) = settings.gravity.direction() else { return false };
    loads.clear();
    loads.resize(tolerances.island_count(), Load::default());
    let heap_of = |body: BodyIx| {
        let Body { island, direct_steps, .. } = bodies.table[body];
        (direct_steps == 0 && !tolerances.is_cheap(island)).then(|| tolerances.root(island).index())
    };
    for contact in pairs.contacts.iter().filter(|contact| contact.is_active()) {
        let Some(heap) = heap_of(contact.bodies[usize::from(!contact.tag.dynamic()[0])]) else { continue };
        let ([first, second], overlaps) = (contact.forces, contact.gaps.map(|gap| (-gap).at_least(0.0)));
        loads[heap].work += first * overlaps[0] + second * overlaps[1];
        if contact.tag.dynamic() != [true; 2] {
            loads[heap].support += (first + second) * contact.normal.dot(down).abs();
        }
    }
    let gravity = settings.gravity.length();
    for &body in bodies.awake.iter().filter(|&&body| bodies.table[body].is_dynamic()) {
        heap_of(body)
            .into_iter()
            .for_each(|heap| loads[heap].weight += gravity / bodies.table[body].inverse_mass);
    }
    loads.iter().any(|load| load.work > VISIBLE_SINKING * load.support.at_least(load.weight))
}

//! What a direct step has found, in the form that the world keeps.

use enginebay_api::Vec2;

use super::intervals::record;
use super::problem::{Law, Problem};
use crate::body::Slot;
use crate::contact::TOUCH_GAPS;
use crate::joint::Loads;
use crate::math::Vec2d;
use crate::simd::{Real, Record};
use crate::solution::Waypoint;
use crate::table::{BodyIx, JointIx, ShapeIx};
use crate::tolerance::HYSTERESIS;
use crate::world::World;

pub struct BodyOutcome {
    pub slot: Slot,
    pub displacement: Record,
    pub velocity: Record,
}

struct ContactOutcome {
    place: u32,
    gaps: [f32; 2],
    forces: [f32; 2],
    tangent_force: f32,
    rolling_torque: Option<f32>,
    has_pushed: bool,
    /// Its whole force along the normal before the step, if its group has been struck.
    load_before: Option<f32>,
}

/// Of some groups.
#[derive(Default)]
pub struct Outcome {
    /// Those that could not be solved, and keep the iterative solver's result.
    pub failed: Vec<u32>,
    pub factorisations: usize,
    pub bodies: Vec<BodyOutcome>,
    pub waypoints: Vec<Waypoint>,
    contacts: Vec<ContactOutcome>,
    joints: Vec<(JointIx, Loads)>,
    /// Pairs that have met and parted within the step, with no contact to report it.
    glancing: Vec<[ShapeIx; 2]>,
}

impl Outcome {
    pub fn clear(&mut self) {
        self.failed.clear();
        self.factorisations = 0;
        self.bodies.clear();
        self.waypoints.clear();
        self.contacts.clear();
        self.joints.clear();
        self.glancing.clear();
    }

    /// Takes a problem that has been stepped.
    pub fn add(&mut self, problem: &Problem) {
        self.waypoints.extend(&problem.waypoints);
        self.bodies.extend(problem.nodes[..problem.count].iter().map(|node| {
            let [mut displacement, mut velocity] = [node.displacement, node.velocity].map(record);
            if !node.can_turn() {
                (displacement.0[2], velocity.0[2]) = (0.0, 0.0);
            }
            BodyOutcome { slot: node.slot, displacement, velocity }
        }));
        self.joints.extend(problem.transmissions.iter().map(|it| (it.index, it.loads(problem))));
        for joint in &problem.joints {
            if joint.is_motor {
                let loads =
                    std::array::from_fn(|row| problem.constraints[joint.rows.start + row].force as f32);
                self.joints.push((joint.index, Loads::of_motor(loads)));
                continue;
            }
            let (mut loads, mut force, mut locks, mut sign) = (Loads::default(), Vec2d::default(), 0, 1.0);
            for (row, constraint) in
                problem.lcp.rows[joint.rows.clone()].iter().zip(&problem.constraints[joint.rows.clone()])
            {
                force = force + row.jacobian.normal * constraint.force;
                let load = constraint.force as f32;
                match constraint.law {
                    Law::Lock => (loads.locks[locks], locks) = (load, locks + 1),
                    Law::Stop { .. } => (loads.limit, sign) = (loads.limit + sign * load, -1.0),
                    Law::Spring { .. } => loads.spring = load,
                    Law::Motor { .. } => loads.motor = load,
                    Law::Friction { .. } | Law::Across => {}
                }
            }
            self.joints.push((joint.index, Loads { force: Vec2::from(force), ..loads }));
        }

        for contact in &problem.contacts {
            let (points, [friction, rolling @ ..]) =
                problem.constraints[contact.rows.clone()].split_at(contact.points)
            else {
                continue;
            };
            let radius = problem.lcp.rows[contact.rows.end - 1].jacobian.arms[0];
            let [first, last] = [&points[0], &points[points.len() - 1]];
            let (gaps, has_pushed) =
                ([first.value as f32, last.value as f32], first.total + last.total > 0.0);
            let forces = [first.force as f32, if points.len() == 2 { last.force as f32 } else { 0.0 }];
            if let Some(place) = contact.place {
                self.contacts.push(ContactOutcome {
                    place,
                    gaps,
                    forces,
                    tangent_force: friction.force as f32,
                    rolling_torque: rolling.first().map(|it| (it.force * radius) as f32),
                    has_pushed,
                    load_before: problem.is_struck.then_some(contact.load_before),
                });
            } else if has_pushed
                && gaps[0].at_most(gaps[1]) > TOUCH_GAPS[0]
                && !problem
                    .contacts
                    .iter()
                    .any(|other| other.place.is_some() && other.shapes == contact.shapes)
            {
                self.glancing.push(contact.shapes);
            }
        }
    }

    /// Leaves no contact of a struck group more force than it had. The iterative solver would start from the blow, and
    /// so deal it again.
    pub fn forget_blows(&self, World { pairs, .. }: &mut World) {
        for &ContactOutcome { place, load_before, forces, tangent_force, .. } in &self.contacts {
            let load = forces[0] + forces[1];
            if let Some(before) =
                load_before.map(|before| before.at_least(0.0)).filter(|&before| before < load)
            {
                let (contact, share) = (&mut pairs.contacts[place as usize], before / load);
                (contact.forces, contact.tangent_force) =
                    (forces.map(|force| force * share), tangent_force * share);
            }
        }
    }

    /// Also reports which contacts now touch, and lists the bodies that are `squeezed`.
    pub fn store_forces(
        &self,
        World { bodies, shapes, joints, pairs, .. }: &mut World,
        squeezed: &mut Vec<BodyIx>,
    ) {
        for outcome in &self.bodies {
            let body = bodies.in_slot(outcome.slot);
            bodies.table[body].direct_steps = HYSTERESIS.1;
        }
        self.joints.iter().for_each(|&(index, loads)| joints.table[index].loads = loads);
        for &ContactOutcome { place, gaps, forces, tangent_force, rolling_torque, has_pushed, .. } in
            &self.contacts
        {
            let (contact, gap) = (&mut pairs.contacts[place as usize], gaps[0].at_most(gaps[1]));
            rolling_torque
                .into_iter()
                .for_each(|torque| pairs.set.set_rolling_torque(contact.shapes, torque));
            (contact.gaps, contact.forces, contact.tangent_force) = (gaps, forces, tangent_force);
            squeezed.extend(contact.squeezed_body(bodies));
            if has_pushed || gap < TOUCH_GAPS[0] {
                pairs.set_touching(place as usize, true, shapes);
            }
            if gap >= TOUCH_GAPS[1] {
                pairs.set_touching(place as usize, false, shapes);
            }
        }
        for &pair in &self.glancing {
            [true, false].into_iter().for_each(|touching| pairs.set.report(pair, touching, shapes));
        }
    }
}

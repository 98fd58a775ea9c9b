//! Bats: bodies that turn far in one step and push others along. One is kinematic, has a motor, or is hinged to a wall.
//!
//! A contact's normal and arms are otherwise fixed for the step, and a bat would cut through what it carries. So the step
//! is divided, and from its first blow on, a bat's contact is collided again for each interval.

use super::problem::{JointRows, Problem};
use super::row::Jacobian;
use crate::joint::{Joint, Kind};
use crate::math::{MinMax, UNBOUNDED, Vec2d};
use crate::narrow::{BAT_TURN, Sweep, is_bat, new_contact};
use crate::world::World;

/// Metres: a gap that no interval closes.
const OPEN: f64 = 1e3;

impl Problem {
    /// Lists the contacts of bats, and returns the longest interval that they allow.
    pub fn find_bats(&mut self, world: &World, dt: f64) -> f64 {
        self.batted.clear();
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.driven_spin = if index < self.count { 0.0 } else { node.velocity[2].abs() };
        }
        for JointRows { joint, ends, .. } in self.joints.iter().filter(|it| it.joint.kind() == Kind::Hinge) {
            let is_mounted = ends.iter().any(|&end| end as usize >= self.count);
            for end in ends.iter().map(|&end| end as usize).filter(|&end| end < self.count) {
                let node = &mut self.nodes[end];
                let spin = node.velocity[2].abs();
                let by_motor = (spin + f64::from(joint.motor_max) * dt / node.mass[2])
                    .at_most(joint.motor_speed.abs().into());
                let spins = [(joint.has(Joint::MOTOR), by_motor), (is_mounted, spin)]
                    .map(|(applies, spin)| if applies { spin } else { 0.0 });
                node.driven_spin = spins.into_iter().fold(node.driven_spin, f64::at_least);
            }
        }
        let mut fastest = 0.0_f64;
        for (place, contact) in self.contacts.iter().enumerate() {
            let ends = self.lcp.rows[contact.rows.start].ends.map(|end| end as usize);
            for side in (0..2).filter(|&side| ends[1 - side] < self.count) {
                let spin = self.nodes[ends[side]].driven_spin;
                if is_bat(&world.shapes.table[contact.shapes[side]], (spin * dt) as f32) {
                    fastest = fastest.at_least(spin);
                    self.batted.push(place);
                }
            }
        }
        dt.at_most(f64::from(BAT_TURN) / fastest)
    }

    /// Takes each bat's contacts that have closed as they will be in the middle of an interval of `h` seconds.
    pub fn follow_bats(&mut self, World { bodies, shapes, .. }: &World, h: f64) {
        for contact in self.batted.iter().map(|&place| &self.contacts[place]) {
            let (rows, constraints) =
                (&mut self.lcp.rows[contact.rows.clone()], &mut self.constraints[contact.rows.clone()]);
            if constraints[..contact.points].iter().all(|point| point.gap() > 0.0 && point.total == 0.0) {
                continue;
            }
            let legs =
                rows[0].ends.map(|end| &self.nodes[end as usize]).map(|node| node.leg(node.velocity, h));
            let (sweep, mut fresh) =
                (Sweep { shapes, pair: contact.shapes, legs }, new_contact(contact.shapes, shapes, bodies));
            sweep.fill(0.5, UNBOUNDED, &mut fresh);

            // The rows stay as many as they are. The nearer point comes first, and one that is left over is held open.
            let nearer = usize::from(fresh.gaps[1] < fresh.gaps[0]);
            let (normal, gap) = (Vec2d::from(fresh.normal), sweep.separation(0.0).1);
            for (index, (row, constraint)) in
                rows.iter_mut().zip(constraints).enumerate().take(contact.points)
            {
                let point = if contact.points == fresh.point_count() { index } else { nearer };
                if index < fresh.point_count() {
                    row.jacobian = Jacobian { normal, arms: fresh.arms[point].map(f64::from) };
                    constraint.value = (gap + fresh.gaps[point] - fresh.gaps[nearer]).into();
                } else {
                    constraint.value = OPEN;
                }
            }
            if fresh.is_active() {
                rows[contact.points].jacobian =
                    Jacobian { normal: normal.perp(), arms: fresh.tangent_arms.map(f64::from) };
            }
            self.lcp.is_factorised = false;
        }
    }
}

//! One group's bodies and constraints in double precision, as the stages of a direct step share them.

use std::ops::Range;

use enginebay_api::{Rotation, Vec2};

use super::joint::{Arc, Measure, measure};
use super::lcp::Lcp;
use super::ldl::{Triple, dot};
use super::linkage::TransmissionRows;
use super::row::{Jacobian, Row};
use crate::body::Slot;
use crate::joint::{Joint, Kind};
use crate::math::{MinMax, Vec2d};
use crate::narrow::Leg;
use crate::solution::Waypoint;
use crate::table::{BodyIx, JointIx, ShapeIx};

/// The inertia of a body that does not turn.
pub const UNTURNABLE: f64 = 1e40;

/// A body. Those that impulses move come first, in the order of the matrix.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub body: BodyIx,
    pub slot: Slot,
    pub mass: Triple,
    /// Gravity, the host's forces, and the contacts that the iterative solver keeps.
    pub force: Triple,
    /// Per second.
    pub damping: Triple,
    pub velocity: Triple,
    /// Since the start of the step.
    pub displacement: Triple,
    pub arc: Arc,
    /// Metres.
    pub size: f64,
    /// Whether a joint pulls it off its centre, so that its turning matters.
    pub has_lever: bool,
    /// How much its joints' impulses resist its turning over half an interval, as an inertia: the *geometric
    /// stiffness*. And the part of that which is added to its inertia, to damp what an interval cannot follow.
    pub stiffness: f64,
    pub added_inertia: f64,
    /// Radians a second: how fast the host or a motor may turn it in this step.
    pub driven_spin: f64,
}

impl Node {
    /// Its path from where it is, at a velocity for some seconds.
    pub fn leg(&self, velocity: Triple, time: f64) -> Leg {
        let ([x, y, turn], Vec2d { x: cos, y: sin }) =
            (velocity.map(|speed| (speed * time) as f32), self.arc.rotations[0]);
        Leg {
            position: self.arc.position,
            rotation: Rotation { cos: cos as f32, sin: sin as f32 },
            travel: Vec2::new(x, y),
            turn,
        }
    }

    pub fn can_turn(&self) -> bool {
        self.mass[2] < UNTURNABLE
    }

    /// Moves it steadily for some seconds.
    #[inline]
    pub fn advance(&mut self, velocity: Triple, time: f64) {
        let [x, y, turn] = velocity.map(|speed| speed * time);
        self.displacement = [self.displacement[0] + x, self.displacement[1] + y, self.displacement[2] + turn];
        self.arc.aim(Vec2d { x, y }, turn);
        let rotation = self.arc.rotations[1];
        let (position, angle) = (self.arc.position + self.arc.travel, self.arc.angle + turn);
        self.arc =
            Arc { position, angle, travel: Vec2d::default(), rotations: [rotation; 2], chord: rotation };
    }
}

/// What a row does.
#[derive(Clone, Copy, PartialEq)]
pub enum Law {
    /// Holds its value.
    Lock,
    /// Keeps its value from falling below zero: a contact point, or one end of a limit.
    Stop {
        restitution: f64,
    },
    /// Against sliding, toward the speed of a belt; or against rolling.
    Friction {
        speed: f64,
    },
    Motor {
        speed: f64,
        max_force: f64,
    },
    Spring {
        mass: f64,
        stiffness: f64,
        damping: f64,
    },
    /// The geometric stiffness across a rod or a tether, whose length is its value.
    Across,
}

/// A row between stages.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub law: Law,
    /// Metres or radians: a lock's error, a stop's gap, or a spring's stretch.
    pub value: f64,
    /// An error up to this is left alone.
    pub slop: f64,
    /// The row's stiffness, unless it is a spring.
    pub rigidity: f64,
    /// In the last interval, from which the next starts.
    pub force: f64,
    /// What it has applied in this interval so far, and in the whole step.
    pub impulse: f64,
    pub total: f64,
    /// As a node's, but along the row.
    pub added_inertia: f64,
}

impl Constraint {
    /// A stop's gap, with one that is only rounding taken as shut.
    #[inline]
    pub fn gap(&self) -> f64 {
        if self.value > 0.25 * self.slop { self.value } else { 0.0 }
    }
}

/// A joint's rows are its locks, and then whichever it has of the lower and the upper limit, the spring, the motor
/// and the row across. A motor joint's are the x, the y and the angle of its guide.
pub struct JointRows {
    pub index: JointIx,
    pub joint: Joint,
    pub is_motor: bool,
    pub rows: Range<usize>,
    pub ends: [u32; 2],
    pub levers: [Vec2d; 2],
}

/// A contact's rows are its points, its friction, and any rolling resistance.
pub struct ContactRows {
    /// In the world's list; none for one that was found during the step.
    pub place: Option<u32>,
    pub shapes: [ShapeIx; 2],
    /// Newtons along the normal, before the step.
    pub load_before: f32,
    pub points: usize,
    pub rows: Range<usize>,
}

#[derive(Default)]
pub struct Problem {
    pub nodes: Vec<Node>,
    /// How many of them impulses move. The next is the fixed world, for contacts with all that is static.
    pub count: usize,
    /// Kilograms, of those.
    pub mass: f64,
    /// Whether any contact began the step closing fast.
    pub is_struck: bool,
    /// Those of the joints come first.
    pub constraints: Vec<Constraint>,
    pub joints: Vec<JointRows>,
    pub transmissions: Vec<TransmissionRows>,
    /// How many rows those two have.
    pub joint_rows: usize,
    pub contacts: Vec<ContactRows>,
    /// It has a row for each constraint, and a body for each node.
    pub lcp: Lcp,
    /// By node: the mean velocity over the interval as far as it is known, and how far the last solution was from it.
    pub estimate: Vec<Triple>,
    pub residuals: Vec<Triple>,
    /// Where the paths have bent in this step.
    pub waypoints: Vec<Waypoint>,
    /// The rows of a bounce.
    pub striking: Vec<usize>,
    /// The places of the contacts of [bats](super::bat).
    pub batted: Vec<usize>,
    /// By node: whether it runs into a limit or a wall in the interval. Empty if none does.
    pub stopped: Vec<bool>,
    /// The pairs of members that a joint or a contact links.
    pub links: Vec<[u32; 2]>,
    /// The shapes that are swept against walls, each after its node.
    pub casts: Vec<(u32, ShapeIx, Leg)>,
    /// The walls near each, after its place in that list.
    pub hits: Vec<(u32, ShapeIx)>,
}

impl Problem {
    pub fn rows_mut(&mut self) -> impl Iterator<Item = (&mut Row, &mut Constraint)> {
        self.lcp.rows.iter_mut().zip(&mut self.constraints)
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Row, &Constraint)> {
        self.lcp.rows.iter().zip(&self.constraints)
    }

    pub fn is_finite(&self) -> bool {
        let figures = self.nodes.iter().flat_map(|node| [node.velocity, node.displacement]).flatten();
        figures
            .chain(self.constraints.iter().map(|constraint| constraint.force))
            .all(|it| (it as f32).is_finite())
    }

    /// Makes the nodes' true masses and present velocities those of the [`Lcp`].
    pub fn load_velocities(&mut self) {
        let Lcp { masses, momenta, velocities, is_factorised, .. } = &mut self.lcp;
        for (((node, mass), momentum), velocity) in self.nodes.iter().zip(masses).zip(momenta).zip(velocities)
        {
            *is_factorised &= *mass == node.mass;
            (*mass, *momentum, *velocity) = (node.mass, times(node.mass, node.velocity), node.velocity);
        }
    }

    /// Sets the joints' rows for the nodes' arcs, and their values for the start of those.
    pub fn measure_joints(&mut self) {
        self.lcp.is_factorised &= self.joint_rows == 0;
        self.measure_transmissions();
        for JointRows { joint, is_motor, rows, ends, levers, .. } in &mut self.joints {
            let measures = measure(joint, ends.map(|end| &self.nodes[end as usize].arc));
            let mut rows = self.lcp.rows[rows.clone()].iter_mut().zip(&mut self.constraints[rows.clone()]);
            let mut set = |jacobian: Jacobian, value: f64| {
                if let Some((row, constraint)) = rows.next() {
                    (row.jacobian, constraint.value) = (jacobian, value);
                }
            };
            let ((lengths, has_angle), Measure { jacobian, value }) =
                (joint.kind().locks(), measures.coordinate);
            if *is_motor {
                set(jacobian, value);
            }
            measures.locks[..lengths + usize::from(has_angle)]
                .iter()
                .for_each(|lock| set(lock.jacobian, lock.value));
            if joint.has(Joint::LIMIT) {
                set(jacobian, value - f64::from(joint.limits[0]));
                set(jacobian.times(-1.0), f64::from(joint.limits[1]) - value);
            }
            if joint.has(Joint::SPRING) {
                set(jacobian, value - f64::from(joint.rest));
            }
            if joint.has(Joint::MOTOR) {
                set(measures.motor, 0.0);
            }
            set(measures.across.jacobian, measures.across.value);
            *levers = measures.levers;
        }
    }

    /// The rows of the contacts.
    pub fn contact_rows(&self) -> Range<usize> {
        self.joint_rows..self.constraints.len()
    }

    /// Moves the nodes steadily for some seconds, at the velocities of the [`Lcp`]. A contact's normal and arms are
    /// fixed for the step.
    pub fn advance(&mut self, time: f64) {
        for index in self.contact_rows() {
            self.constraints[index].value += time * self.lcp.rows[index].rate(&self.lcp.velocities);
        }
        self.nodes
            .iter_mut()
            .zip(&self.lcp.velocities)
            .for_each(|(node, &velocity)| node.advance(velocity, time));
        self.measure_joints();
    }

    /// Works out the geometric stiffness from the rows' impulses, for bodies that move for some seconds. That across
    /// a rod becomes its row's. Returns whether any has grown so much that a solution without it is of no use.
    pub fn stiffen(&mut self, time: f64) -> bool {
        let (before, mut has_jumped) = (&mut self.lcp.change, false);
        before.clear();
        before.extend(self.nodes.iter_mut().map(|node| [std::mem::take(&mut node.stiffness); 3]));
        let (nodes, constraints, rows) = (&mut self.nodes, &mut self.constraints, &self.lcp.rows);
        let mut pull = |impulse: Vec2d, ends: [u32; 2], levers: [Vec2d; 2], last_row: usize| {
            nodes[ends[0] as usize].stiffness -= time * impulse.dot(levers[0]);
            nodes[ends[1] as usize].stiffness += time * impulse.dot(levers[1]);
            let (row, across) = (&rows[last_row], &mut constraints[last_row]);
            if across.law == Law::Across {
                let tension = impulse.dot(row.jacobian.normal.perp()).at_least(0.0);
                let stiffness = time * tension / across.value.at_least(across.slop);
                has_jumped |= stiffness > 3.0 * across.rigidity + row.mass;
                across.rigidity = stiffness;
            }
        };
        for joint in &self.joints {
            let has_across = matches!(joint.joint.kind(), Kind::Rod | Kind::Tether);
            let own = &rows[joint.rows.start..joint.rows.end - usize::from(has_across)];
            let impulse =
                own.iter().fold(Vec2d::default(), |sum, row| sum + row.jacobian.normal * row.impulse);
            pull(impulse, joint.ends, joint.levers, joint.rows.end - 1);
        }
        for own in &self.transmissions {
            let row = &rows[own.rows.start];
            for (side, jacobian) in [row.jacobian, row.second.unwrap_or_default().jacobian].iter().enumerate()
            {
                let last_row = (own.rows.start + 2 + 2 * side).min(own.rows.end - 1);
                pull(jacobian.normal * row.impulse, own.ends[side], own.levers[side], last_row);
            }
        }
        for (node, [before, ..]) in self.nodes[..self.count].iter_mut().zip(before) {
            node.stiffness = node.stiffness.at_least(0.0);
            has_jumped |= node.stiffness > 3.0 * *before + node.mass[2];
        }
        has_jumped
    }

    /// Joules, of the nodes that impulses move.
    pub fn kinetic_energy(&self, velocity: impl Fn(usize) -> Triple) -> f64 {
        let each = |index: usize| dot(&times(self.nodes[index].mass, velocity(index)), &velocity(index));
        0.5 * (0..self.count).map(each).sum::<f64>()
    }
}

#[inline]
pub fn times(a: Triple, b: Triple) -> Triple {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2]]
}

/// `a`, plus `b` times a factor.
#[inline]
pub fn plus(a: Triple, b: Triple, factor: f64) -> Triple {
    [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor]
}

//! Reading a group out of the world into a [`Problem`].

use std::f64::consts::TAU;

use super::groups::Group;
use super::joint::Arc;
use super::problem::{Constraint, ContactRows, JointRows, Law, Node, Problem, UNTURNABLE, plus};
use super::row::{Jacobian, Row};
use crate::body::Slot;
use crate::contact::{Contact, STRIKING};
use crate::joint::{Joint, Kind};
use crate::linkage::Linkage;
use crate::math::{MinMax, Vec2d};
use crate::simd::Real;
use crate::table::{BodyIx, JointIx};
use crate::world::World;

/// A row's stiffness as a multiple of its lighter body's mass, at most. More would lose that mass to rounding.
const MAX_RIGIDITY: f64 = 1e10;
/// A contact's as a multiple of the whole group's mass. More would turn the rounding of redundant contacts into force.
const CONTACT_RIGIDITY: f64 = 1e5;
/// The same for a joint, for each body in the group.
const JOINT_RIGIDITY: f64 = 1e6;
/// The overlap that is left alone, as a share of the two shapes' margins.
const CONTACT_SLOP: f64 = 0.01;
/// The gap in a joint that is left alone, as a share of its smaller body's size; and the angle in radians, which is
/// shared among the bodies of the group.
const JOINT_SLOP: f64 = 2e-4;

/// A joint's row along a length and its row about an angle, each with its value, slop and rigidity.
#[derive(Clone, Copy)]
pub struct JointScale {
    pub along: (Row, [f64; 3]),
    pub about: (Row, [f64; 3]),
}

impl Problem {
    /// Returns whether the group is narrow enough to be factorised.
    pub fn build(&mut self, group: Group, world: &World, dt: f64) -> bool {
        let contacts = group.contacts().map(|place| (place, &world.pairs.contacts[place as usize]));
        let joints = group.joints().map(|index| world.joints.table[index].bodies);
        let member = |body: BodyIx| group.member(world.bodies.motions[body].slot);
        let links = &mut self.links;
        links.clear();
        links.extend(
            joints
                .chain(contacts.clone().map(|(_, it)| it.bodies))
                .filter_map(|[a, b]| Some([member(a)?, member(b)?])),
        );
        for index in group.joints().filter(|&index| world.joints.table[index].kind() == Kind::Linkage) {
            if let Linkage::Transmission(it) = world.joints.linkage(index) {
                let [first, second] = it.sides.map(|side| side.bodies.map(member));
                let pairs = first
                    .into_iter()
                    .flatten()
                    .flat_map(|a| second.into_iter().flatten().map(move |b| [a, b]));
                links.extend(pairs.filter(|[a, b]| a != b));
            }
        }
        if !self.lcp.ordering.analyse(group.bodies().len(), links) {
            return false;
        }

        self.count = group.bodies().len();
        self.nodes.clear();
        self.nodes.resize(self.count + 1, Node::default());
        self.nodes[self.count] = node(BodyIx::WORLD, world);
        for (slot, &place) in group.bodies().zip(&self.lcp.ordering.places) {
            let mut node = node(world.bodies.in_slot(slot), world);
            node.force = plus(node.force, group.outside_impulse(slot), 1.0 / dt);
            self.nodes[place as usize] = node;
        }
        self.mass = self.nodes[..self.count].iter().map(|node| node.mass[0]).sum();
        self.constraints.clear();
        self.lcp.rows.clear();
        self.joints.clear();
        self.transmissions.clear();
        self.contacts.clear();
        self.is_struck = false;
        for index in group.joints() {
            let joint = &world.joints.table[index];
            let mut ends = |joint: &Joint| joint.bodies.map(|body| self.node_of(body, true, group, world));
            match (joint.kind() == Kind::Linkage).then(|| world.joints.linkage(index)) {
                None => {
                    let ends = ends(joint);
                    self.add_joint(index, joint, ends);
                }
                Some(Linkage::Transmission(it)) => {
                    let ends = it.sides.each_ref().map(ends);
                    self.add_transmission(index, it, ends, joint.loads);
                }
                Some(Linkage::Motor(it)) => {
                    let ends = ends(&it.guide);
                    self.add_motor(index, it, ends, it.speeds(&world.bodies, dt), joint.loads);
                }
            }
        }
        self.joint_rows = self.constraints.len();
        for (place, contact) in contacts {
            let ends = contact.bodies.map(|body| self.node_of(body, false, group, world));
            self.add_contact(Some(place), contact, ends, world);
        }
        let lcp = &mut self.lcp;
        for list in [&mut lcp.masses, &mut lcp.momenta, &mut lcp.velocities] {
            list.resize(self.nodes.len(), Default::default());
        }
        lcp.is_factorised = false;
        self.measure_joints();
        true
    }

    /// A body that impulses do not move gets a node of its own, unless it is still and its pose is not needed.
    fn node_of(&mut self, body: BodyIx, needs_pose: bool, group: Group, world: &World) -> u32 {
        let slot = world.bodies.motions[body].slot;
        match group.member(slot) {
            Some(member) => self.lcp.ordering.places[member as usize],
            None if body == BodyIx::WORLD || (slot == Slot::STILL && !needs_pose) => self.count as u32,
            None => {
                self.nodes.push(node(body, world));
                self.nodes.len() as u32 - 1
            }
        }
    }

    /// A row between two nodes, with their reduced mass.
    #[inline]
    pub fn row(&self, ends: [u32; 2]) -> Row {
        let moved = ends.into_iter().filter(|&end| (end as usize) < self.count);
        let inverse: f64 = moved.map(|end| 1.0 / self.nodes[end as usize].mass[0]).sum();
        Row { ends, block: self.lcp.ordering.pattern.block(ends), mass: 1.0 / inverse, ..Row::default() }
    }

    #[inline(always)]
    pub fn add(&mut self, row: Row, law: Law, force: f32, [value, slop, rigidity]: [f64; 3]) {
        let (force, impulse, total, added_inertia) = (force.into(), 0.0, 0.0, 0.0);
        self.constraints.push(Constraint {
            law,
            value,
            slop,
            rigidity,
            force,
            impulse,
            total,
            added_inertia,
        });
        self.lcp.rows.push(row);
    }

    /// Also notes which of its bodies it pulls off their centres. There is none if impulses move neither body.
    pub fn scale_joint(&mut self, joint: &Joint, ends: [u32; 2]) -> Option<JointScale> {
        let (linear, count) = (self.row(ends), self.count as f64);
        let (mut size, mut reach) = (f64::INFINITY, 0.0_f64);
        for (end, anchor) in
            ends.into_iter().zip(joint.anchors).filter(|&(end, _)| (end as usize) < self.count)
        {
            let (node, lever) = (&mut self.nodes[end as usize], f64::from(anchor.length()));
            (size, reach) =
                (size.at_most(node.size.at_least(lever)), reach.at_least(node.size).at_least(lever));
            node.has_lever |= lever > 0.01 * node.size;
        }
        self.nodes[ends[0] as usize].has_lever |= matches!(joint.kind(), Kind::Slider | Kind::Wheel);

        // A row that turns has its mass at the bodies' reach. A beam of them must be the stiffer, the longer it is.
        let rigidity = (JOINT_RIGIDITY * self.mass * count).at_most(MAX_RIGIDITY * linear.mass);
        let turning = Row { mass: linear.mass * size * size, ..linear };
        let along = (linear, [0.0, JOINT_SLOP * size, rigidity]);
        let about = (
            turning,
            [0.0, JOINT_SLOP / count.at_most(20.0), rigidity * reach * reach * count.at_most(1000.0)],
        );
        size.is_finite().then_some(JointScale { along, about })
    }

    fn add_joint(&mut self, index: JointIx, joint: &Joint, ends: [u32; 2]) {
        let (first, kind, loads) = (self.constraints.len(), joint.kind(), joint.loads);
        let Some(JointScale { along, about }) = self.scale_joint(joint, ends) else { return };
        let (lengths, has_angle) = kind.locks();
        for (lock, force) in loads.locks.into_iter().enumerate().take(lengths + usize::from(has_angle)) {
            let (row, figures) = if lock < lengths { along } else { about };
            self.add(row, Law::Lock, force, figures);
        }
        let (row, figures) = if kind == Kind::Hinge { about } else { along };
        if joint.has(Joint::LIMIT) {
            let figures = if kind == Kind::Hinge { [0.0, JOINT_SLOP, figures[2]] } else { figures };
            for force in [loads.limit, -loads.limit] {
                self.add(row, Law::Stop { restitution: 0.0 }, force.at_least(0.0), figures);
            }
        }
        if joint.has(Joint::SPRING) {
            let (mass, frequency) = (f64::from(joint.spring_mass), TAU * f64::from(joint.spring_frequency));
            let damping = 2.0 * mass * frequency * f64::from(joint.spring_damping);
            self.add(
                row,
                Law::Spring { mass, stiffness: mass * frequency * frequency, damping },
                loads.spring,
                figures,
            );
        }
        if joint.has(Joint::MOTOR) {
            let (row, figures) = if matches!(kind, Kind::Hinge | Kind::Wheel) { about } else { along };
            let law = Law::Motor { speed: joint.motor_speed.into(), max_force: joint.motor_max.into() };
            self.add(row, law, loads.motor, figures);
        }
        if matches!(kind, Kind::Rod | Kind::Tether) {
            self.add(along.0, Law::Across, 0.0, [0.0, along.1[1], 0.0]);
        }
        let rows = first..self.constraints.len();
        self.joints.push(JointRows {
            index,
            joint: *joint,
            is_motor: false,
            rows,
            ends,
            levers: Default::default(),
        });
    }

    pub fn add_contact(&mut self, place: Option<u32>, contact: &Contact, ends: [u32; 2], world: &World) {
        let (first, row, normal) = (self.constraints.len(), self.row(ends), Vec2d::from(contact.normal));
        let rigidity = (CONTACT_RIGIDITY * self.mass).at_most(MAX_RIGIDITY * row.mass);
        let (slop, points) = (CONTACT_SLOP * f64::from(contact.margins), contact.point_count());
        let restitution =
            if world.shapes.may_bounce { contact.restitution(&world.shapes).into() } else { 0.0 };
        for point in 0..points {
            let row = Row { jacobian: Jacobian { normal, arms: contact.arms[point].map(f64::from) }, ..row };

            self.is_struck |= row.rate_of(|end| &self.nodes[end].velocity) < f64::from(-STRIKING);
            self.add(
                row,
                Law::Stop { restitution },
                contact.forces[point],
                [contact.gaps[point].into(), slop, rigidity],
            );
        }
        let jacobian = Jacobian { normal: normal.perp(), arms: contact.tangent_arms.map(f64::from) };
        let row = Row { jacobian, normals: points as u8, friction: contact.friction.into(), ..row };
        let (speed, (resistance, radius)) = match contact.tag.is_surfaced() {
            true => (contact.belt_speed(&world.shapes).into(), contact.rolling_resistance(&world.shapes)),
            false => Default::default(),
        };
        self.add(row, Law::Friction { speed }, contact.tangent_force, [0.0, slop, rigidity]);
        if resistance > 0.0 {
            // Taken at the rim, its rate is a speed and its bound a share of the load, like those of friction.
            let jacobian = Jacobian { normal: Vec2d::default(), arms: [radius.into(); 2] };
            let row = Row { jacobian, normals_gap: 1, friction: resistance.into(), ..row };
            let force = world.pairs.set.rolling_torque(contact.shapes) / radius;
            self.add(row, Law::Friction { speed: 0.0 }, force, [0.0, slop, rigidity]);
        }
        self.contacts.push(ContactRows {
            place,
            shapes: contact.shapes,
            load_before: contact.forces[0] + contact.forces[1],
            points,
            rows: first..self.constraints.len(),
        });
    }
}

fn node(index: BodyIx, World { bodies, settings, .. }: &World) -> Node {
    let (body, motion) = (&bodies.table[index], &bodies.motions[index]);
    let arc = Arc::at(bodies, index);
    let velocity =
        if motion.is_awake() { [motion.velocity.x, motion.velocity.y, motion.spin] } else { [0.0; 3] };
    let still =
        Node { body: index, slot: motion.slot, velocity: velocity.map(f64::from), arc, ..Node::default() };
    if !body.is_dynamic() {
        return still;
    }
    let mass = 1.0 / f64::from(body.inverse_mass);
    let force = Vec2d::from(settings.gravity) * (mass * f64::from(body.gravity_scale)) + body.force.into();
    Node {
        mass: [mass, mass, (1.0 / f64::from(body.inverse_inertia)).at_most(UNTURNABLE)],
        force: [force.x, force.y, body.torque.into()],
        damping: [body.linear_damping, body.linear_damping, body.angular_damping].map(f64::from),
        size: body.size().into(),
        ..still
    }
}

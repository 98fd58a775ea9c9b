//! How two bodies that meet, and all that joints hold to them, answer a blow.

use enginebay_api::Vec2;

use crate::direct::{Jacobian, Matrix, Ordering, Triple, dot};
use crate::linkage::measure_now;
use crate::math::MinMax;
use crate::table::{BodyIx, JointIx};
use crate::world::World;

/// A blow is followed into no more bodies, the nearest first. That keeps the cost linear.
pub const MAX_BODIES: usize = 64;
/// A lock's stiffness, as a multiple of the true mass of all the bodies.
const RIGIDITY: f64 = 1e5;
/// The inertia of a body that cannot turn, and the mass of one that a kinematic body pushes.
const IMMOVABLE: f64 = 1e20;

/// A change of velocity and of spin.
pub type Change = (Vec2, f32);

#[derive(Default)]
pub struct Mobility {
    /// The dynamic ones. The lists below have them in the order of elimination, with one more place for all others.
    bodies: Vec<BodyIx>,
    /// The places of the two that meet.
    ends: [u32; 2],
    /// Those that lock something, each with its bodies' places in `bodies`.
    joints: Vec<(JointIx, [u32; 2])>,
    links: Vec<[u32; 2]>,
    ordering: Ordering,
    matrix: Matrix,
    masses: Vec<Triple>,
    /// The velocities that a unit impulse gives, and those that all the impulses so far have.
    answers: Vec<Triple>,
    changes: Vec<Triple>,
}

impl Mobility {
    /// Begins a blow between two bodies.
    pub fn begin(&mut self, ends: [BodyIx; 2], inverse_mass: impl Fn(BodyIx) -> f32, world: &World) {
        let ends = self.gather(ends, world);
        let Mobility { bodies, joints, links, ordering, matrix, masses, changes, .. } = self;
        let count = bodies.len() as u32;
        links.clear();
        links.extend(joints.iter().map(|&(_, ends)| ends).filter(|ends| ends.iter().all(|&end| end < count)));
        let is_affordable = ordering.analyse(bodies.len(), links);
        debug_assert!(is_affordable, "so few bodies always are");
        let place = |end: u32| ordering.places.get(end as usize).copied().unwrap_or(count);

        for list in [&mut *masses, changes] {
            list.clear();
            list.resize(bodies.len() + 1, Triple::default());
        }
        let (mut total, mut span) = (0.0, 0.0);
        for (&body, end) in bodies.iter().zip(0..) {
            let own = &world.bodies.table[body];
            let [mass, inertia] =
                [inverse_mass(body), own.inverse_inertia].map(|it| (1.0 / f64::from(it)).at_most(IMMOVABLE));
            masses[place(end) as usize] = [mass, mass, inertia];
            (total, span) = (total + 1.0 / f64::from(own.inverse_mass), span + f64::from(own.size()));
        }
        matrix.reset(&ordering.pattern, masses);
        for &(joint, ends) in joints.iter() {
            let (joint, ends) = (&world.joints.table[joint], ends.map(place));
            let ((lengths, has_angle), block) = (joint.kind().locks(), ordering.pattern.block(ends));
            let locks = measure_now(joint, &world.bodies).locks;
            for (row, lock) in locks[..lengths + usize::from(has_angle)].iter().enumerate() {
                let lever = if row < lengths { 1.0 } else { span };
                matrix.add(ends, block, lock.jacobian.parts(), RIGIDITY * total * lever * lever);
            }
        }
        matrix.factorise(&ordering.pattern, masses);
        self.ends = ends.map(place);
    }

    /// Lists the bodies and their joints. Returns where the two are in that list, which is past its end if they do not move.
    fn gather(&mut self, ends: [BodyIx; 2], World { bodies, joints, .. }: &World) -> [u32; 2] {
        self.bodies.clear();
        self.joints.clear();
        // `None` for one that there is no room for.
        let find = |list: &mut Vec<BodyIx>, body: BodyIx| {
            if !bodies.table[body].is_dynamic() {
                return Some(u32::MAX);
            }
            let place = list.iter().position(|&it| it == body).unwrap_or(list.len());
            list.extend((place == list.len() && place < MAX_BODIES).then_some(body));
            (place < MAX_BODIES).then_some(place as u32)
        };
        let (ends, mut next) = (ends.map(|body| find(&mut self.bodies, body).unwrap_or(u32::MAX)), 0);
        while let Some(&body) = self.bodies.get(next) {
            next += 1;
            if !bodies.table[body].has_joints {
                continue;
            }
            for &index in &bodies.details[body].joints {
                let joint = &joints.table[index];
                if joint.kind().locks() != (0, false)
                    && let [Some(a), Some(b)] = joint.bodies.map(|end| find(&mut self.bodies, end))
                    && joint.belongs_to(body, bodies)
                {
                    self.joints.push((index, [a, b]));
                }
            }
        }
        ends
    }

    /// Adds the impulse along a row that gives it some rate, as far as a bound allows, and returns that impulse.
    pub fn push(&mut self, row: Jacobian, rate: f32, most: f32) -> f32 {
        let Mobility { bodies, ends, ordering, matrix, answers, changes, .. } = self;
        answers.clear();
        answers.resize(bodies.len() + 1, Triple::default());
        ends.iter().zip(row.parts()).for_each(|(&end, part)| answers[end as usize] = part);
        matrix.solve(&ordering.pattern, answers);
        answers[bodies.len()] = Triple::default();

        let compliance = rate_of(row, *ends, answers);
        if compliance <= 0.0 {
            return 0.0;
        }
        let needed = (f64::from(rate) - rate_of(row, *ends, changes)) / compliance;
        let impulse = needed.at_most(most.into()).at_least((-most).into());
        for (change, answer) in changes.iter_mut().zip(answers) {
            *change = std::array::from_fn(|axis| change[axis] + impulse * answer[axis]);
        }
        impulse as f32
    }

    /// What the impulses have done to each body.
    pub fn changes(&self) -> impl Iterator<Item = (BodyIx, Change)> {
        self.bodies.iter().zip(&self.ordering.places).map(|(&body, &place)| {
            let [x, y, spin] = self.changes[place as usize].map(|it| it as f32);
            (body, (Vec2::new(x, y), spin))
        })
    }
}

#[inline]
fn rate_of(row: Jacobian, [a, b]: [u32; 2], velocities: &[Triple]) -> f64 {
    let [on_a, on_b] = row.parts();
    dot(&on_a, &velocities[a as usize]) + dot(&on_b, &velocities[b as usize])
}

//! How two bodies that meet, and all that joints hold to them, answer a blow.

use std::collections::hash_map::Entry;

use enginebay_api::Vec2;
use rustc_hash::FxHashMap;

use crate::body::Bodies;
use crate::direct::{Jacobian, Matrix, Ordering, Triple, dot};
use crate::linkage::measure_now;
use crate::math::MinMax;
use crate::table::{BodyIx, JointIx};
use crate::world::World;

/// A blow is first followed into so many bodies, the nearest first.
pub const NEAREST: usize = 64;
/// A lock's stiffness, as a multiple of the true mass of all the bodies, for each [`NEAREST`] of them.
const RIGIDITY: f64 = 1e5;
/// And at most, as a multiple of their mean mass. More would lose that to rounding.
const MAX_RIGIDITY: f64 = 1e10;
/// The inertia of a body that cannot turn, and the mass of one that a kinematic body pushes.
const IMMOVABLE: f64 = 1e20;

/// A change of velocity and of spin.
pub type Change = (Vec2, f32);

#[derive(Default)]
pub struct Mobility {
    /// The dynamic ones. The lists below have them in the order of elimination, with one more place for all others.
    bodies: Vec<BodyIx>,
    /// Where each that has joints is in that list.
    numbers: FxHashMap<BodyIx, u32>,
    /// Where those are that a joint holds to a body for which there was no room.
    fringe: Vec<u32>,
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
    /// Begins a blow between two bodies, with no more than `room` bodies in all. Returns whether those can be factorised, as
    /// the [`NEAREST`] always can.
    pub fn begin(
        &mut self,
        ends: [BodyIx; 2],
        room: usize,
        inverse_mass: impl Fn(BodyIx) -> f32,
        world: &World,
    ) -> bool {
        let ends = self.gather(ends, room, world);
        let Mobility { bodies, joints, links, ordering, matrix, masses, changes, .. } = self;
        let count = bodies.len() as u32;
        links.clear();
        links.extend(joints.iter().map(|&(_, ends)| ends).filter(|ends| ends.iter().all(|&end| end < count)));
        if !ordering.analyse(bodies.len(), links) {
            return false;
        }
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
        let (stretches, count) = (bodies.len().div_ceil(NEAREST) as f64, f64::from(count));
        let rigidity = total * (RIGIDITY * stretches).at_most(MAX_RIGIDITY / count);
        for &(joint, ends) in joints.iter() {
            let (joint, ends) = (&world.joints.table[joint], ends.map(place));
            let ((lengths, has_angle), block) = (joint.kind().locks(), ordering.pattern.block(ends));
            let locks = measure_now(joint, &world.bodies).locks;
            for (row, lock) in locks[..lengths + usize::from(has_angle)].iter().enumerate() {
                let lever = if row < lengths { 1.0 } else { span / stretches };
                matrix.add(ends, block, lock.jacobian.parts(), rigidity * lever * lever);
            }
        }
        matrix.factorise(&ordering.pattern, masses);
        self.ends = ends.map(place);
        true
    }

    /// Lists the bodies and their joints. Returns where the two are in that list, which is past its end if they do not move.
    fn gather(&mut self, ends: [BodyIx; 2], room: usize, world: &World) -> [u32; 2] {
        self.bodies.clear();
        self.numbers.clear();
        self.fringe.clear();
        self.joints.clear();
        let ends = ends.map(|body| self.number(body, room, &world.bodies).unwrap_or(u32::MAX));
        let mut next = 0;
        while let Some(&body) = self.bodies.get(next as usize) {
            let own = world.bodies.table[body].has_joints.then(|| &world.bodies.details[body].joints);
            for &index in own.into_iter().flatten() {
                let joint = &world.joints.table[index];
                if joint.kind().locks() == (0, false) {
                    continue;
                }
                match joint.bodies.map(|end| self.number(end, room, &world.bodies)) {
                    [Some(a), Some(b)] => {
                        self.joints.extend(joint.belongs_to(body, &world.bodies).then_some((index, [a, b])))
                    }
                    _ => self.fringe.push(next),
                }
            }
            next += 1;
        }
        ends
    }

    /// Where a body is in the list, to which it is added if it is new. `None` if there is no room for it.
    fn number(&mut self, body: BodyIx, room: usize, bodies: &Bodies) -> Option<u32> {
        if !bodies.table[body].is_dynamic() {
            return Some(u32::MAX);
        }
        let next = self.bodies.len() as u32;
        if bodies.table[body].has_joints {
            match self.numbers.entry(body) {
                Entry::Occupied(known) => return Some(*known.get()),
                Entry::Vacant(_) if self.bodies.len() == room => return None,
                Entry::Vacant(new) => new.insert(next),
            };
        }
        self.bodies.push(body);
        Some(next)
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
        (0..self.bodies.len()).map(|number| self.change(number))
    }

    /// The same for those that are joined to bodies which were left out.
    pub fn changes_at_fringe(&self) -> impl Iterator<Item = (BodyIx, Change)> {
        self.fringe.iter().map(|&number| self.change(number as usize))
    }

    fn change(&self, number: usize) -> (BodyIx, Change) {
        let [x, y, spin] = self.changes[self.ordering.places[number] as usize].map(|it| it as f32);
        (self.bodies[number], (Vec2::new(x, y), spin))
    }
}

#[inline]
fn rate_of(row: Jacobian, [a, b]: [u32; 2], velocities: &[Triple]) -> f64 {
    let [on_a, on_b] = row.parts();
    dot(&on_a, &velocities[a as usize]) + dot(&on_b, &velocities[b as usize])
}

//! [Linkages](crate::linkage) in the iterative solver, one at a time, with rows that are fixed for the step.
//!
//! The direct solver takes nearly all of them again. What is kept from here is friction with the ground, and the
//! forces that a linkage's bodies put on a pile around them.

use enginebay_api::Vec2;

use super::bundle::Pass;
use super::joint::MAX_CORRECTION;
use super::state::{Softness, State};
use super::{Input, IterativeSolver};
use crate::body::Slot;
use crate::direct::{Jacobian, Measures};
use crate::joint::{Joints, Loads};
use crate::linkage::{Linkage, measure_now};
use crate::simd::{Real, Record};
use crate::table::{BodyIx, JointIx};

/// A slip adds up from step to step, so it must be this many times smaller than an overlap. Contacts cause it, and their
/// tolerance is the one that widens in a crowd.
const SLIP_STRICTNESS: f32 = 4.0;
/// The places of a body's strictness for contacts and for joints, in its record of inverse masses.
const CONTACTS: usize = 2;
const JOINTS: usize = 3;

type Records<'a> = &'a [std::cell::Cell<Record>];

/// A row on up to four bodies, none of them twice.
#[derive(Clone, Copy, Default)]
struct Row {
    slots: [Slot; 4],
    parts: [[f32; 3]; 4],
    count: usize,
    /// The impulse that changes its rate by one.
    mass: f32,
    /// A transmission's excess at the start of the step, or the rate that a motor asks for.
    goal: f32,
    impulse: f32,
}

#[derive(Clone, Copy)]
enum Law {
    /// With the direction of its force on the first side, which is zero if that turns.
    Transmission { is_rope: bool, direction: Vec2 },
    /// With the greatest impulse and angular impulse of a substep.
    Motor { most: [f32; 2] },
}

#[derive(Clone, Copy)]
pub struct LinkageRows {
    index: JointIx,
    law: Law,
    rows: [Row; 3],
    /// A dynamic body of it, if it is outside its tolerance.
    pub strained: Option<Slot>,
}

impl Row {
    fn new(terms: &[([BodyIx; 2], Jacobian)], goal: f64, impulse: f32, input: &Input, state: &State) -> Row {
        let mut row = Row { goal: goal as f32, impulse, ..Row::default() };
        for (body, part) in terms.iter().flat_map(|(ends, jacobian)| ends.iter().zip(jacobian.parts())) {
            let slot = input.bodies.motions[*body].slot;
            if slot != Slot::STILL {
                let place = row.slots[..row.count].iter().position(|&it| it == slot).unwrap_or(row.count);
                (row.slots[place], row.count) = (slot, row.count.max(place + 1));
                (0..3).for_each(|axis| row.parts[place][axis] += part[axis] as f32);
            }
        }
        let coupling = |(slot, [x, y, turn]): (Slot, [f32; 3])| {
            let [linear, angular, ..] = state.bodies.inverse_masses[slot.index()].get().0;
            linear * (x * x + y * y) + angular * turn * turn
        };
        Row { mass: row.each().map(coupling).sum::<f32>().inverse_or_zero(), ..row }
    }

    fn each(&self) -> impl Iterator<Item = (Slot, [f32; 3])> {
        self.slots.into_iter().zip(self.parts).take(self.count)
    }

    fn along(&self, records: Records) -> f32 {
        let dot = |(slot, part): (Slot, [f32; 3])| {
            let Record([x, y, angle, _]) = records[slot.index()].get();
            part[0] * x + part[1] * y + part[2] * angle
        };
        self.each().map(dot).sum()
    }

    fn push(&self, impulse: f32, state: &State) {
        for (slot, part) in self.each() {
            let [linear, angular, ..] = state.bodies.inverse_masses[slot.index()].get().0;
            let Record([x, y, spin, last]) = state.bodies.velocities[slot.index()].get();
            let (shove, twist) = (impulse * linear, impulse * angular);
            let velocity = [x + part[0] * shove, y + part[1] * shove, spin + part[2] * twist, last];
            state.bodies.velocities[slot.index()].set(Record(velocity));
        }
    }

    /// A body for which an error is outside one of its tolerances.
    fn strained(&self, error: f32, tolerance: usize, state: &State) -> Option<Slot> {
        let strictness = |slot: Slot| state.bodies.inverse_masses[slot.index()].get().0[tolerance].abs();
        self.each().map(|(slot, _)| slot).find(|&slot| error.abs() * strictness(slot) > 1.0)
    }

    fn set_impulse(&mut self, impulse: f32, state: &State) {
        self.push(impulse - self.impulse, state);
        self.impulse = impulse;
    }
}

impl LinkageRows {
    fn new(index: JointIx, input: &Input, state: &State) -> LinkageRows {
        let (h, mut rows) = (state.substep.duration, [Row::default(); 3]);
        let impulses = input.joints.table[index].loads.locks.map(|load| load * h);
        let law = match input.joints.linkage(index) {
            Linkage::Transmission(it) => {
                let measures = it.measure_now(input.bodies);
                let [first, second] = measures.each_ref().map(|side| side.coordinate.jacobian);
                let terms = [(it.sides[0].bodies, first), (it.sides[1].bodies, second.times(it.ratio))];
                rows[0] = Row::new(&terms, it.excess(&measures), impulses[0], input, state);
                Law::Transmission { is_rope: it.is_rope(), direction: first.normal.into() }
            }
            Linkage::Motor(it) => {
                let Measures { coordinate: x, locks: [y, angle, _], .. } =
                    measure_now(&it.guide, input.bodies);
                let speeds = it.speeds(input.bodies, (1.0 / state.substep.step_rate).into());
                for (i, measure) in [x, y, angle].into_iter().enumerate() {
                    let term = (it.guide.bodies, measure.jacobian);
                    rows[i] = Row::new(&[term], speeds[i], impulses[i], input, state);
                }
                Law::Motor { most: [it.max_force * h, it.max_torque * h] }
            }
        };
        rows.iter().for_each(|row| row.push(row.impulse, state));
        LinkageRows { index, law, rows, strained: None }
    }

    fn solve(&mut self, pass: Pass, state: &State) {
        let velocities = state.bodies.velocities;
        match (self.law, &mut self.rows) {
            (Law::Transmission { is_rope, .. }, [row, ..]) => {
                let excess = row.goal + row.along(state.bodies.displacements);
                let is_slack = is_rope && excess < 0.0;
                let Softness { bias_rate, compliance } =
                    if pass == Pass::Solve && !is_slack { state.substep.joint } else { Softness::default() };
                let bias = match is_slack {
                    true => excess / state.substep.duration,
                    false => (excess * bias_rate).within(MAX_CORRECTION),
                };
                let impulse = (row.impulse - (row.along(velocities) + bias) * row.mass) / (1.0 + compliance);
                row.set_impulse(if is_rope { impulse.at_most(0.0) } else { impulse }, state);

                self.strained = row.strained(if is_slack { 0.0 } else { excess }, JOINTS, state);
            }
            (Law::Motor { most: [force, torque] }, [x, y, angle]) => {
                let wanted = |row: &Row, mass: f32| row.impulse - (row.along(velocities) - row.goal) * mass;
                angle.set_impulse(wanted(angle, angle.mass).within(torque), state);
                // One mass for both makes a force at its bound point against the sliding.
                let mass = x.mass.at_most(y.mass) * if x.mass == y.mass { 1.0 } else { 0.8 };
                let impulse = Vec2::new(wanted(x, mass), wanted(y, mass));
                let impulse =
                    if impulse.length() > force { impulse * (force / impulse.length()) } else { impulse };
                x.set_impulse(impulse.x, state);
                y.set_impulse(impulse.y, state);

                // Below its bounds it should not have slipped at all.
                let holds = [impulse.length() < 0.99 * force, angle.impulse.abs() < 0.99 * torque];
                let mut held =
                    [(&*x, holds[0]), (y, holds[0]), (angle, holds[1])].into_iter().filter(|it| it.1);
                let slip =
                    |row: &Row| row.along(state.bodies.displacements) - row.goal / state.substep.step_rate;
                if state.substep.is_last && pass == Pass::Relax {
                    self.strained =
                        held.find_map(|(row, _)| row.strained(SLIP_STRICTNESS * slip(row), CONTACTS, state));
                }
            }
        }
    }
}

impl IterativeSolver {
    pub(super) fn pass_over_linkages(&mut self, pass: Pass, input: &Input) {
        if input.mechanisms.linkages.is_empty() {
            return self.linkages.clear();
        }
        let state = &self.arrays.state(self.substep, &mut self.surfaces);
        if pass == Pass::Prepare {
            self.linkages.clear();
            self.linkages
                .extend(input.mechanisms.linkages.iter().map(|&it| LinkageRows::new(it, input, state)));
        } else {
            self.linkages.iter_mut().for_each(|linkage| linkage.solve(pass, state));
        }
    }

    pub(super) fn store_linkages(&self, joints: &mut Joints) {
        for LinkageRows { index, law, rows, .. } in &self.linkages {
            let locks = rows.map(|row| row.impulse / self.substep.duration);
            joints.table[*index].loads = match *law {
                Law::Transmission { direction, .. } => Loads::of_transmission(locks[0], direction),
                Law::Motor { .. } => Loads::of_motor(locks),
            };
        }
    }
}

//! Shocks: heavy blows through a pile that is too wide or too loose for the direct solver.
//!
//! Substeps pass a blow on by about one body each. A wide pile that lands would therefore be compressed while the
//! blow travels up it, and then spring back. So before the first substep and after the last, the velocities of its island are made to
//! agree with all its contacts, by projected Gauss-Seidel with Nesterov's momentum. The passes that this takes grow
//! with the pile's depth, and not with its square. Its impulses are not kept for a warm start.

use std::cell::Cell;

use bytemuck::Zeroable;
use enginebay_api::Vec2;

use super::contact::{Contacts, solve_friction, solve_normals};
use super::handover::{ContactImpulse, Tracked};
use super::row::Moved;
use super::{ContactSet, Input, IterativeSolver};
use crate::body::{Motion, Slot};
use crate::contact::STRIKING;
use crate::graph::Color;
use crate::simd::{Column, LANES, Part, Real, Record, Width, dispatch, each_bit, first_lanes};
use crate::table::IslandIx;
use crate::tolerance::shock_passes;
use crate::world::World;

/// A blow is a shock if the mass behind it is that of this many of the island's usual bodies. A pile soaks up less.
const LEAST_MASS: f32 = 2.5;
/// It must also strike with this many of them at once, or with one of the square root of that times their mass. Loose
/// bodies that rattle in a swaying pile do not.
const LEAST_FRONT: f32 = 8.0;
/// The momentum falls short of 1 by this over the depth of the pile, which damps its slowest vibration best.
const DAMPING: f32 = 3.5;

/// The fastest blow in an island.
#[derive(Clone, Copy)]
struct Blow {
    normal: Vec2,
    speed: f32,
    /// Over all the struck contacts: the speed times the squared mass of the heavier body that impulses move.
    front: f32,
    /// Those of its two bodies. One that impulses do not move stands for both.
    velocities: [Vec2; 2],
    /// The island's momentum along the normal, as seen from each.
    momenta: [f32; 2],
}

/// The lanes of one bundle that belong to one island.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lanes {
    island: IslandIx,
    color: u8,
    points: u8,
    bundle: u32,
    bits: u32,
}

/// A bundle's impulses after the last pass, and after the one before.
#[derive(Clone, Copy, Zeroable)]
struct Impulses {
    normals: [[Column; 2]; 2],
    tangent: [Column; 2],
}

/// A body of a struck island.
#[derive(Clone, Copy)]
struct Member {
    island: IslandIx,
    slot: Slot,
    /// Its velocity before all passes, and after the one before the last.
    start: Record,
    before: Record,
    /// Its share of the visits to contacts.
    effort: f32,
}

#[derive(Default)]
pub struct Shocks {
    /// By island.
    blows: Vec<Option<Blow>>,
    members: Vec<Member>,
    lanes: Vec<Lanes>,
    impulses: Vec<Impulses>,
    /// By slot.
    velocities: Vec<Record>,
}

impl IterativeSolver {
    /// Counts the cost of the step's shocks against their islands.
    pub fn charge_for_shocks(&self, World { islands, bodies, .. }: &mut World) {
        for member in &self.shocks.members {
            islands.spend(bodies.in_slot(member.slot), member.effort, bodies);
        }
    }

    /// Once the bundles are filled: finds the shocks, and slows their islands so that no gap more than closes.
    pub(super) fn begin_shocks(&mut self, input: &Input) {
        let IterativeSolver { shocks, singles, doubles, .. } = self;
        shocks.blows.clear();
        shocks.members.clear();
        shocks.find_blows(singles, input);
        shocks.find_blows(doubles, input);
        if shocks.blows.is_empty() || !shocks.keep_heavy_blows(input) {
            return;
        }
        shocks.find_members(input);
        shocks.lanes.clear();
        shocks.find_lanes(singles, input);
        shocks.find_lanes(doubles, input);
        shocks.merge_lanes();
        shocks.velocities.clear();
        shocks.velocities.push(Record::default());
        shocks.velocities.extend(input.bodies.slots().map(|(index, _)| {
            let Motion { velocity, spin, .. } = input.bodies.motions[index];
            Record([velocity.x, velocity.y, spin, 0.0])
        }));
        self.absorb_shocks(input);
    }

    /// After the last substep: takes away the speed with which those gaps have closed.
    pub(super) fn end_shocks(&mut self, input: &Input) {
        if !self.shocks.members.is_empty() {
            self.shocks.velocities.clone_from(&self.arrays.velocities);
            self.absorb_shocks(input);
        }
    }

    /// Makes the shocks' own velocities agree with the present gaps, and adds that change to those of the substeps.
    fn absorb_shocks(&mut self, input: &Input) {
        let IterativeSolver { shocks, singles, doubles, arrays, tracked, substep, .. } = self;
        let Shocks { members, lanes, impulses, velocities, .. } = shocks;
        let velocities = Cell::from_mut(&mut velocities[..]).as_slice_of_cells();
        for members in members.chunk_by_mut(|a, b| a.island == b.island) {
            let island = members[0].island;
            let lanes = &lanes[lanes.partition_point(|it| it.island < island)
                ..lanes.partition_point(|it| it.island <= island)];
            impulses.clear();
            impulses.resize(lanes.len(), Impulses::zeroed());
            let depth = input.tolerances.depth(island);
            let contacts: u32 = lanes.iter().map(|lanes| lanes.bits.count_ones()).sum();
            let effort = shock_passes(depth) * contacts as f32 / members.len() as f32;
            for member in members.iter_mut() {
                let start = velocities[member.slot.index()].get();
                *member = Member { start, before: start, effort: member.effort + effort, ..*member };
            }

            for number in 0..shock_passes(depth) as u32 {
                let momentum = (number as f32 / (number as f32 + 3.0)).min(1.0 - DAMPING / depth).max(0.0);
                let pass = Pass { singles, doubles, velocities, momentum, step_rate: substep.step_rate };
                dispatch!(input.level, width => pass.visit(width, members, lanes, impulses));
            }

            for &Member { slot, start, .. } in members.iter() {
                let change = combine([velocities[slot.index()].get(), start], [1.0, -1.0]);
                for records in [&mut arrays.velocities, &mut arrays.unconstrained] {
                    records[slot.index()] = combine([records[slot.index()], change], [1.0; 2]);
                }
            }
            for (lanes, impulses) in lanes.iter().zip(impulses.iter()) {
                match lanes.points {
                    1 => singles.track(lanes, impulses, tracked),
                    _ => doubles.track(lanes, impulses, tracked),
                }
            }
        }
    }
}

#[inline(always)]
fn combine([a, b]: [Record; 2], weights: [f32; 2]) -> Record {
    Record(std::array::from_fn(|axis| a.0[axis] * weights[0] + b.0[axis] * weights[1]))
}

impl Input<'_> {
    fn island(&self, slot: Slot) -> IslandIx {
        self.tolerances.root(self.bodies.table[self.bodies.in_slot(slot)].island)
    }
}

impl Shocks {
    fn find_blows<const P: usize>(&mut self, set: &ContactSet<P>, input: &Input) {
        for (number, bundle) in set.each().filter(|(_, bundle)| bundle.struck != 0) {
            self.blows.resize(input.tolerances.island_count(), None);
            for lane in each_bit(bundle.struck) {
                let contact = &input.contacts[set.layout.members(number).which.0[lane] as usize];
                let [a, b] = contact.bodies.map(|body| input.bodies.motions[body].velocity);
                let velocities = match contact.tag.dynamic() {
                    [false, _] => [a; 2],
                    [_, false] => [b; 2],
                    _ => [a, b],
                };
                let (normal, speed) = (contact.normal, (a - b).dot(contact.normal).max(STRIKING));
                let known = &mut self.blows[input.island(bundle.moved_slot(lane)).index()];
                let masses =
                    contact.bodies.map(|body| input.bodies.table[body].inverse_mass.inverse_or_zero());
                let heavier = masses[0].max(masses[1]);
                let front = known.map_or(0.0, |known| known.front) + speed * heavier * heavier;
                let fastest = known.filter(|known| known.speed >= speed);
                *known = Some(Blow {
                    front,
                    ..fastest.unwrap_or(Blow { normal, speed, front, velocities, momenta: [0.0; 2] })
                });
            }
        }
    }

    /// Returns whether there are any. The mass behind a blow is the lesser of those that move with its two sides.
    fn keep_heavy_blows(&mut self, input: &Input) -> bool {
        let (bodies, usual) =
            (input.bodies, |island: usize| input.tolerances.shock_mass(IslandIx(island as u32)));
        for (island, blow) in self.blows.iter_mut().enumerate() {
            blow.take_if(|blow| blow.front < LEAST_FRONT * usual(island) * usual(island) * blow.speed);
        }
        if self.blows.iter().all(Option::is_none) {
            return false;
        }

        for (index, slot) in bodies.slots().filter(|&(index, _)| bodies.table[index].is_dynamic()) {
            if let Some(Blow { normal, velocities, momenta, .. }) =
                &mut self.blows[input.island(slot).index()]
            {
                for (momentum, &frame) in momenta.iter_mut().zip(velocities.iter()) {
                    *momentum += (bodies.motions[index].velocity - frame).dot(*normal)
                        / bodies.table[index].inverse_mass;
                }
            }
        }
        for (island, blow) in self.blows.iter_mut().enumerate() {
            blow.take_if(|Blow { speed, momenta: [a, b], .. }| {
                a.abs().min(b.abs()) < LEAST_MASS * usual(island) * *speed
            });
        }
        self.blows.iter().any(Option::is_some)
    }

    fn find_members(&mut self, input: &Input) {
        for (_, slot) in input.bodies.slots() {
            let (island, (start, before, effort)) = (input.island(slot), Default::default());
            self.members.extend(self.blows[island.index()].map(|_| Member {
                island,
                slot,
                start,
                before,
                effort,
            }));
        }
        self.members.sort_unstable_by_key(|member| (member.island, member.slot));
    }

    /// A contact that can bounce is left to do so.
    fn find_lanes<const P: usize>(&mut self, set: &ContactSet<P>, input: &Input) {
        for color in 0..Color::COUNT {
            for (number, bundle) in set.layout.bundles(color).map(|number| (number, &set.bundles[number])) {
                for lane in each_bit((bundle.moved.0[0] | bundle.moved.0[1]) & !bundle.bouncy) {
                    let (island, bits) = (input.island(bundle.moved_slot(lane)), 1 << lane);
                    let own =
                        Lanes { island, color: color as u8, points: P as u8, bundle: number as u32, bits };
                    self.lanes.extend(self.blows[island.index()].map(|_| own));
                }
            }
        }
    }

    /// Joins the lanes of each island and bundle. Those of the overflow may share a body, and so take turns.
    fn merge_lanes(&mut self) {
        self.lanes.sort_unstable();
        self.lanes.dedup_by(|next, last| {
            let joins = Lanes { bits: last.bits, ..*next } == *last
                && usize::from(last.color) != Color::OVERFLOW.index();
            last.bits |= if joins { next.bits } else { 0 };
            joins
        });
    }
}

impl<const P: usize> ContactSet<P> {
    /// Gives embedded mechanisms their part of a shock.
    fn track(&self, lanes: &Lanes, impulses: &Impulses, tracked: &mut Vec<Tracked>) {
        let number = lanes.bundle as usize;
        tracked.extend(each_bit(lanes.bits & self.bundles[number].tracked).map(|lane| {
            let contact = self.layout.members(number).which.0[lane];
            let normals = impulses.normals.map(|[last, _]| last.0[lane]);
            Tracked {
                place: None,
                impulse: ContactImpulse { contact, normals, tangent: impulses.tangent[0].0[lane] },
            }
        }));
    }
}

/// One visit to each contact of an island.
struct Pass<'a> {
    singles: &'a ContactSet<1>,
    doubles: &'a ContactSet<2>,
    velocities: &'a [Cell<Record>],
    /// The share of the last pass's change that is made again first, to impulses and velocities alike.
    momentum: f32,
    step_rate: f32,
}

impl Pass<'_> {
    #[inline(always)]
    fn visit<W: Width>(&self, width: W, members: &mut [Member], lanes: &[Lanes], impulses: &mut [Impulses]) {
        for member in members {
            let cell = &self.velocities[member.slot.index()];
            let change =
                combine([cell.get(), std::mem::replace(&mut member.before, cell.get())], [1.0, -1.0]);
            cell.set(combine([cell.get(), change], [1.0, self.momentum]));
        }
        for (&Lanes { points, bundle, bits, .. }, impulses) in lanes.iter().zip(impulses) {
            for part in Part::covering(width, LANES)
                .filter(|part| bits >> part.first_lane & first_lanes(W::LANES) != 0)
            {
                match points {
                    1 => self.solve(&self.singles.bundles[bundle as usize], part, bits, impulses),
                    _ => self.solve(&self.doubles.bundles[bundle as usize], part, bits, impulses),
                }
            }
        }
    }

    #[inline(always)]
    fn extrapolate<W: Width>(&self, part: Part<W>, [last, before]: &mut [Column; 2]) -> W::Real {
        let (last, change) = (part.get(last), part.get(last) - part.get(before));
        part.set(before, last);
        last + change * self.momentum
    }

    /// A gap may close in this step, and no more. The lanes of other islands are worked out too, but move nothing.
    #[inline(always)]
    fn solve<W: Width, const P: usize>(
        &self,
        bundle: &Contacts<P>,
        part: Part<W>,
        bits: u32,
        impulses: &mut Impulses,
    ) {
        let (rows, masses, zero) = (bundle.normal_rows(part), bundle.ends.masses(part), part.splat(0.0));
        let mut velocities = bundle.ends.gather(part, self.velocities);
        let (mut old, mut errors, mut stiffness) = ([zero; P], [zero; P], [zero; P]);
        for i in 0..P {
            old[i] = self.extrapolate(part, &mut impulses.normals[i]);
            errors[i] =
                velocities.along(&rows[i]) + part.get(&bundle.points[i].gap).positive_part() * self.step_rate;
            stiffness[i] = masses.parallel_coupling(&rows[i], &rows[i]);
        }
        let (new, mut load) = (solve_normals(&rows, &masses, old, errors, stiffness, &mut velocities), zero);
        for ([column, _], impulse) in impulses.normals.iter_mut().zip(new) {
            part.set(column, impulse);
            load = load + impulse;
        }
        let (old, grip) = (self.extrapolate(part, &mut impulses.tangent), part.get(&bundle.friction) * load);
        part.set(
            &mut impulses.tangent[0],
            solve_friction(
                &bundle.tangent_row(part),
                &masses,
                old,
                [grip, bundle.belt_speed(part)],
                &mut velocities,
            ),
        );
        bundle.ends.scatter(
            part,
            Moved(bundle.moved.0.map(|moved| moved & bits)),
            &velocities,
            self.velocities,
        );
    }
}

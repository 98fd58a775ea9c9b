//! Shocks: heavy blows through a pile that is too wide or too loose for the direct solver.
//!
//! Substeps pass a blow on by about one body each. A wide pile that lands would therefore be compressed while the
//! blow travels up it, and then spring back. So before the first substep and after the last, the velocities of its
//! island are made to agree with all its contacts, by projected Gauss-Seidel with Nesterov's momentum. The passes that
//! this takes grow with the pile's depth, and not with its square. Its impulses are not kept for a warm start.
//!
//! [`super::blow`] decides which bodies take one, and [`super::pile`] makes the passes.

use std::cell::Cell;

use super::blow::Blows;
use super::handover::impulses_at;
use super::pile::{Closing, Conduit, Member, Pile};
use super::{ContactSet, Input, IterativeSolver};
use crate::body::{Motion, Slot};
use crate::graph::Color;
use crate::islands::Effort;
use crate::math::UNBOUNDED;
use crate::pool::ThreadPool;
use crate::simd::{LANES, Record, each_bit};
use crate::world::World;

/// In visits to a contact: what it costs to find that a body is firm, and what that body earns for its island. So a
/// landing that goes dead may go on, while a heap that only churns runs out.
const FIRM: Effort = Effort { spent: 4.0, earned: 400.0 };
/// Metres: a gap that is wider at the end of a step is left to the next, which also knows the contacts beside it.
const SHUT: f32 = 0.005;
/// Metres a second, [by the budget](crate::tolerance::Tolerances::by_budget): the mean error that a shock may leave.
const SETTLED: [f32; 2] = [0.01, 0.15];

#[derive(Default)]
pub struct Shocks {
    blows: Blows,
    /// Both in the order of their islands.
    members: Vec<Member>,
    links: Vec<Conduit>,
    pile: Pile,
}

impl IterativeSolver {
    /// Counts the cost of the step's shocks against their islands, and notes those that were hard.
    pub fn record_shocks(&mut self, World { islands, bodies, shaken, .. }: &mut World) {
        let Shocks { blows, members, .. } = &mut self.shocks;
        let firsts = members.chunk_by(|a, b| a.island == b.island).map(|members| members[0]);
        let hard = firsts.filter(|member| blows.of(member.island).is_some_and(|blow| blow.is_hard()));
        shaken.clear();
        shaken.extend(hard.map(|member| bodies.in_slot(member.slot)));
        for member in &self.shocks.members {
            islands.spend(bodies.in_slot(member.slot), member.effort, bodies);
        }
    }

    /// Once the bundles are filled: finds the shocks, and slows their islands so that no gap more than closes.
    pub(super) fn begin_shocks(&mut self, input: &Input, pool: &mut ThreadPool) {
        let IterativeSolver { shocks, singles, doubles, .. } = self;
        shocks.members.clear();
        shocks.links.clear();
        if !shocks.blows.find(singles, doubles, input) {
            return;
        }
        shocks.find_members(input);
        for color in 0..Color::COUNT {
            shocks.find_links(singles, color, input);
            shocks.find_links(doubles, color, input);
        }
        if !shocks.links.is_sorted_by_key(|link| link.island) {
            shocks.links.sort_unstable_by_key(|link| (link.island, link.color, link.points, link.lane));
        }
        self.absorb_shocks(input, true, pool);
    }

    /// At the end of each substep.
    pub(super) fn sum_for_shocks(&mut self) {
        for Conduit { lane, points, applied, .. } in &mut self.shocks.links {
            let more = impulses_at((*lane as usize, usize::from(*points)), &self.singles, &self.doubles);
            (0..3).for_each(|row| applied[row] += more[row]);
        }
    }

    /// After the last substep: takes away the speed with which those gaps have closed. A contact may also take back what it has
    /// applied in the substeps, so a pile that they have compressed does not spring back.
    pub(super) fn end_shocks(&mut self, input: &Input, pool: &mut ThreadPool) {
        self.absorb_shocks(input, false, pool);
    }

    /// Makes some velocities agree with the present gaps, and adds that change to those of the substeps. At the start,
    /// they are the velocities from before the step.
    fn absorb_shocks(&mut self, input: &Input, is_start: bool, pool: &mut ThreadPool) {
        let IterativeSolver { shocks, singles, doubles, arrays, tracked, substep, surfaces, .. } = self;
        let surfaces = Cell::from_mut(&mut surfaces[..]).as_slice_of_cells();
        let Shocks { blows, members, links, pile } = shocks;
        for members in members.chunk_by_mut(|a, b| a.island == b.island) {
            let island = members[0].island;
            let Some(blow) = blows.of(island) else { continue };
            let links = &links[links.partition_point(|it| it.island < island)
                ..links.partition_point(|it| it.island <= island)];
            let start = |slot: Slot, of_substep: &[Record]| match is_start && slot != Slot::STILL {
                true => {
                    let Motion { velocity, spin, .. } = input.bodies.motions[input.bodies.in_slot(slot)];
                    Record([velocity.x, velocity.y, spin, 0.0])
                }
                false => of_substep[slot.index()],
            };
            pile.pack(members, links, (singles, doubles, surfaces), arrays.velocities.len());
            pile.velocities.clear();
            pile.velocities.extend(pile.slots.iter().map(|&slot| start(slot, &arrays.velocities)));
            pile.before.clone_from(&pile.velocities);

            let depth = blow.depth(members.len(), island, input.tolerances);
            let closing =
                Closing { step_rate: substep.step_rate, widest: if is_start { UNBOUNDED } else { SHUT } };
            let settled = input.tolerances.by_budget(island, SETTLED);
            let passes = pile.solve(input.level, depth, closing, settled, pool);

            let (firm, share) = (blow.firm as f32, 1.0 / members.len() as f32);
            for (member, end) in members.iter_mut().zip(&pile.velocities[1..]) {
                let (start, index) = (start(member.slot, &arrays.velocities), member.slot.index());
                for Record(own) in [&mut arrays.velocities[index], &mut arrays.unconstrained[index]] {
                    (0..3).for_each(|axis| own[axis] += end.0[axis] - start.0[axis]);
                }
                member.effort.spent += share * (passes * links.len() as f32 + FIRM.spent * firm);
                member.effort.earned += share * FIRM.earned * firm;
            }
            blow.recoil = pile.hand_over(links, singles, doubles, tracked);
        }
        if !members.is_empty() {
            blows.share_recoils(input, |slot, change| {
                for Record([x, y, ..]) in
                    [&mut arrays.velocities[slot.index()], &mut arrays.unconstrained[slot.index()]]
                {
                    (*x, *y) = (*x + change.x, *y + change.y);
                }
            });
        }
    }
}

impl Shocks {
    fn find_members(&mut self, input: &Input) {
        for (_, slot) in input.bodies.slots() {
            if self.blows.moves(slot) {
                let (island, effort) = (input.island(slot), Effort::default());
                self.members.extend(self.blows.of(island).map(|_| Member { island, slot, effort }));
            }
        }
        self.members.sort_unstable_by_key(|member| (member.island, member.slot));
    }

    /// A contact that can bounce is left to do so.
    fn find_links<const P: usize>(&mut self, set: &ContactSet<P>, color: usize, input: &Input) {
        for (number, bundle) in set.layout.bundles(color).map(|number| (number, &set.bundles[number])) {
            let [a, b] = bundle.ends.lanes_where(|slot| self.blows.moves(slot));
            for lane in each_bit((a & bundle.moved.0[0] | b & bundle.moved.0[1]) & !bundle.bouncy) {
                let (island, lane) = (input.island(bundle.moved_slot(lane)), (number * LANES + lane) as u32);
                self.links.push(Conduit {
                    island,
                    color: color as u8,
                    points: P as u8,
                    lane,
                    applied: [0.0; 3],
                });
            }
        }
    }
}

//! Shocks: heavy blows through a pile that is too wide or too loose for the direct solver.
//!
//! Substeps pass a blow on by about one body each. A wide pile that lands would therefore be compressed while the
//! blow travels up it, and then spring back. So before the first substep and after the last, the velocities of its
//! island are made to agree with all its contacts, by projected Gauss-Seidel with Nesterov's momentum. The passes that
//! this takes grow with the pile's depth, and not with its square. Its impulses are not kept for a warm start.
//!
//! [`super::blow`] decides which bodies take one. They and their contacts are copied side by side for the passes.

#![expect(unsafe_code, reason = "threads solve links of one colour at once")]

use std::cell::Cell;
use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};

use super::blow::Blows;
use super::contact::{Contacts, solve_friction, solve_normals};
use super::handover::{ContactImpulse, Tracked, impulses_at};
use super::substeps::{BODY_CHUNK, BUNDLE_CHUNK, MIN_SHARED_WORK};
use super::surface::Surfaces;
use super::{ContactSet, Input, IterativeSolver};
use crate::body::{Motion, Slot};
use crate::graph::Color;
use crate::islands::Effort;
use crate::math::UNBOUNDED;
use crate::pool::{Shared, ThreadPool};
use crate::simd::{Column, LANES, Level, Part, Real, Record, Scalar, Width, dispatch, each_bit};
use crate::table::IslandIx;
use crate::tolerance::shock_passes;
use crate::world::World;

/// In visits to a contact: what it costs to find that a body is firm, and what that body earns for its island. So a
/// landing that goes dead may go on, while a heap that only churns runs out.
const FIRM: Effort = Effort { spent: 4.0, earned: 400.0 };
/// The momentum falls short of 1 by this over the depth of the pile, which damps its slowest vibration best.
const DAMPING: f32 = 3.5;
/// Metres: a gap that is wider at the end of a step is left to the next, which also knows the contacts beside it.
const SHUT: f32 = 0.005;
/// Metres a second, [by the budget](crate::tolerance::Tolerances::by_budget): the mean error that a shock may leave.
const SETTLED: [f32; 2] = [0.01, 0.15];

/// How fast a gap may close: within one step, or at any speed if it is wider than some metres.
#[derive(Clone, Copy)]
struct Closing {
    step_rate: f32,
    widest: f32,
}

/// A contact that a shock passes through.
#[derive(Clone, Copy)]
struct Conduit {
    island: IslandIx,
    color: u8,
    points: u8,
    /// Among all of its set's.
    lane: u32,
    /// What it has applied in the substeps so far: along the normal at each point, and along the tangent.
    applied: [f32; 3],
}

/// A body that a shock moves.
#[derive(Clone, Copy)]
struct Member {
    island: IslandIx,
    slot: Slot,
    /// Its share of its island's.
    effort: Effort,
}

/// Up to sixteen links of one colour, whose bodies are numbered by their places in the [`Pile`].
#[derive(Clone, Copy, Zeroable)]
struct Packed<const P: usize> {
    contacts: Contacts<P>,
    belt_speed: Column,
    count: usize,
    /// After the last pass, and after the one before.
    normals: [[Column; 2]; P],
    tangent: [Column; 2],
}

/// The part of one island that takes a shock.
#[derive(Default)]
struct Pile {
    singles: Vec<Packed<1>>,
    doubles: Vec<Packed<2>>,
    /// For each colour, how many bundles of those two there are up to its end.
    colors: Vec<[usize; 2]>,
    /// The still slot, then the members, and then the bodies that they touch.
    slots: Vec<Slot>,
    velocities: Vec<Record>,
    /// After the pass before the last.
    before: Vec<Record>,
    /// By slot: its place in `slots`, or zero.
    places: Vec<u32>,
}

#[derive(Default)]
pub struct Shocks {
    blows: Blows,
    /// Both in the order of their islands.
    members: Vec<Member>,
    links: Vec<Conduit>,
    pile: Pile,
}

impl IterativeSolver {
    /// Counts the cost of the step's shocks against their islands.
    pub fn charge_for_shocks(&self, World { islands, bodies, .. }: &mut World) {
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
            track(&pile.singles, links, singles, tracked);
            track(&pile.doubles, links, doubles, tracked);
        }
    }
}

impl Shocks {
    fn find_members(&mut self, input: &Input) {
        for (_, slot) in input.bodies.slots().filter(|&(_, slot)| self.blows.moves(slot)) {
            let (island, effort) = (input.island(slot), Effort::default());
            self.members.extend(self.blows.of(island).map(|_| Member { island, slot, effort }));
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

/// Gives embedded mechanisms their part of a shock.
fn track<const P: usize>(
    packed: &[Packed<P>],
    links: &[Conduit],
    set: &ContactSet<P>,
    tracked: &mut Vec<Tracked>,
) {
    let lanes = packed.iter().flat_map(|bundle| (0..bundle.count).map(move |lane| (bundle, lane)));
    for ((bundle, lane), link) in lanes.zip(links.iter().filter(|link| usize::from(link.points) == P)) {
        let (number, own) = (link.lane as usize / LANES, link.lane as usize % LANES);
        if set.bundles[number].tracked >> own & 1 != 0 {
            let contact = set.layout.members(number).which.0[own];
            let normals = [0, 1].map(|point| {
                bundle.normals.get(point).map_or(0.0, |[last, _]| last.0[lane] - link.applied[point])
            });
            let impulse =
                ContactImpulse { contact, normals, tangent: bundle.tangent[0].0[lane] - link.applied[2] };
            tracked.push(Tracked { place: None, impulse });
        }
    }
}

impl Pile {
    fn pack(
        &mut self,
        members: &[Member],
        links: &[Conduit],
        sets: (&ContactSet<1>, &ContactSet<2>, &[Cell<Surfaces>]),
        slots: usize,
    ) {
        let Pile { singles, doubles, colors, slots: own, places, .. } = self;
        places.resize(slots, 0);
        own.clear();
        own.push(Slot::STILL);
        own.extend(members.iter().map(|member| member.slot));
        own.iter().zip(0..).for_each(|(slot, place)| places[slot.index()] = place);
        // A body's place, and whether it is a member.
        let mut place_of = |slot: Slot| {
            if places[slot.index()] == 0 && slot != Slot::STILL {
                places[slot.index()] = own.len() as u32;
                own.push(slot);
            }
            (places[slot.index()], (1..=members.len() as u32).contains(&places[slot.index()]))
        };
        singles.clear();
        doubles.clear();
        colors.clear();
        // The links of the overflow may share a body, and so take turns.
        for links in
            links.chunk_by(|a, b| a.color == b.color && usize::from(a.color) != Color::OVERFLOW.index())
        {
            let (ones, twos) = links.split_at(links.partition_point(|link| link.points == 1));
            ones.chunks(LANES).for_each(|links| {
                singles.push_mut(Packed::zeroed()).fill(links, sets.0, sets.2, &mut place_of)
            });
            twos.chunks(LANES).for_each(|links| {
                doubles.push_mut(Packed::zeroed()).fill(links, sets.1, sets.2, &mut place_of)
            });
            colors.push([singles.len(), doubles.len()]);
        }
        own.iter().for_each(|slot| places[slot.index()] = 0);
    }

    /// Makes passes until the velocities are within about `settled` of their end, and returns how many.
    fn solve(
        &mut self,
        level: Level,
        depth: f32,
        closing: Closing,
        settled: f32,
        pool: &mut ThreadPool,
    ) -> f32 {
        let is_small = self.singles.len() + 2 * self.doubles.len() < MIN_SHARED_WORK;
        let pool = if is_small { &mut ThreadPool::default() } else { pool };
        let mut passes = 0.0;
        while passes < shock_passes(depth).floor() {
            let momentum = (passes / (passes + 3.0)).at_most(1.0 - DAMPING / depth).at_least(0.0);
            self.pass(level, momentum, closing, pool);
            passes += 1.0;
            // A change takes as many passes to die out as the pile is deep.
            if passes >= depth && passes % 4.0 == 0.0 && self.mean_change() * depth < settled {
                break;
            }
        }
        passes
    }

    /// Metres a second: what the last pass has done to a body's velocity.
    fn mean_change(&self) -> f32 {
        let change = |(now, before): (&Record, &Record)| {
            (now.0[0] - before.0[0]).abs() + (now.0[1] - before.0[1]).abs()
        };
        self.velocities.iter().zip(&self.before).map(change).sum::<f32>() / self.velocities.len() as f32
    }

    /// One visit to each contact. A share `momentum` of the last pass's change is made again first, to impulses and
    /// velocities alike.
    fn pass(&mut self, level: Level, momentum: f32, closing: Closing, pool: &mut ThreadPool) {
        let before = Shared::new(&mut self.before);
        pool.chunks(&mut self.velocities, BODY_CHUNK, |first, now| {
            // SAFETY: the chunks do not overlap.
            let before = unsafe { before.part(first..first + now.len()) };
            let [now, before]: [&mut [f32]; 2] = [now, before].map(cast_slice_mut);
            dispatch!(level, _ => for (now, before) in now.iter_mut().zip(before) {
                *now = (*now + (*now - std::mem::replace(before, *now)) * momentum).flushed();
            });
        });
        let (singles, doubles) = (Shared::new(&mut self.singles), Shared::new(&mut self.doubles));
        let (velocities, mut done) = (Shared::new(&mut self.velocities), [0; 2]);
        let chunk = if pool.threads() == 1 { usize::MAX / 2 } else { BUNDLE_CHUNK };
        for &ends in &self.colors {
            let [ones, twos] = [ends[0] - done[0], ends[1] - done[1]];
            pool.ranges(ones + twos, chunk, |Range { start, end }| {
                let [first, last] = [start, end].map(|place| place.min(ones));
                // SAFETY: the ranges do not overlap. No two links of a colour move the same body, and none writes to any other.
                let (singles, doubles, all) = unsafe {
                    (
                        singles.part(done[0] + first..done[0] + last),
                        doubles.part(done[1] + start - first..done[1] + end - last),
                        velocities.cells(),
                    )
                };
                dispatch!(level, width => {
                    for bundle in singles {
                        bundle.solve(width, all, momentum, closing);
                    }
                    for bundle in doubles {
                        bundle.solve(width, all, momentum, closing);
                    }
                });
            });
            done = ends;
        }
    }
}

#[inline(always)]
fn extrapolate<W: Width>(part: Part<W>, [last, before]: &mut [Column; 2], momentum: f32) -> W::Real {
    let (last, change) = (part.get(last), part.get(last) - part.get(before));
    part.set(before, last);
    (last + change * momentum).flushed()
}

impl<const P: usize> Packed<P> {
    fn fill(
        &mut self,
        links: &[Conduit],
        set: &ContactSet<P>,
        surfaces: &[Cell<Surfaces>],
        place_of: &mut impl FnMut(Slot) -> (u32, bool),
    ) {
        self.count = links.len();
        for (lane, link) in links.iter().enumerate() {
            let (from, own) = (&set.bundles[link.lane as usize / LANES], link.lane as usize % LANES);
            self.belt_speed.0[lane] = from.belt_speed(Part { width: Scalar, first_lane: own }, surfaces);
            for (columns, applied) in
                self.normals.iter_mut().zip(link.applied).chain([(&mut self.tangent, link.applied[2])])
            {
                columns.iter_mut().for_each(|column| column.0[lane] = applied);
            }
            self.contacts.copy_lane(lane, from, own, from.ends.slots(own).map(&mut *place_of));
        }
    }

    /// A gap may close in this step, and no more.
    #[inline(always)]
    fn solve<W: Width>(&mut self, width: W, all: &[Cell<Record>], momentum: f32, closing: Closing) {
        let bundle = &self.contacts;
        for part in Part::covering(width, self.count) {
            let (rows, masses, zero) = (bundle.normal_rows(part), bundle.ends.masses(part), part.splat(0.0));
            let mut velocities = bundle.ends.gather(part, all);
            let (mut old, mut errors, mut stiffness) = ([zero; P], [zero; P], [zero; P]);
            for i in 0..P {
                old[i] = extrapolate(part, &mut self.normals[i], momentum);
                let gap = part.get(&bundle.points[i].gap).positive_part();
                let allowed =
                    gap.if_above(gap.like(closing.widest), gap.like(UNBOUNDED), gap * closing.step_rate);
                errors[i] = velocities.along(&rows[i]) + allowed;
                stiffness[i] = masses.parallel_coupling(&rows[i], &rows[i]);
            }
            let (new, mut load) =
                (solve_normals(&rows, &masses, old, errors, stiffness, &mut velocities), zero);
            for ([column, _], impulse) in self.normals.iter_mut().zip(new) {
                part.set(column, impulse);
                load = load + impulse;
            }
            let old = extrapolate(part, &mut self.tangent, momentum);
            let limits = [part.get(&bundle.friction) * load, part.get(&self.belt_speed)];
            let new = solve_friction(&bundle.tangent_row(part), &masses, old, limits, &mut velocities);
            part.set(&mut self.tangent[0], new);
            bundle.ends.scatter(part, bundle.moved, &velocities, all);
        }
    }
}

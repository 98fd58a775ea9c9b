//! The bodies and contacts that take one [shock](super::shock), copied side by side, and the passes over them.

#![expect(unsafe_code, reason = "threads solve links of one colour at once")]

use std::cell::Cell;
use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};
use enginebay_api::Vec2;

use super::ContactSet;
use super::contact::{Contacts, solve_friction, solve_normals};
use super::handover::{ContactImpulse, Tracked};
use super::row::Row;
use super::substeps::{BODY_CHUNK, BUNDLE_CHUNK, MIN_SHARED_WORK};
use super::surface::Surfaces;
use crate::body::Slot;
use crate::graph::Color;
use crate::islands::Effort;
use crate::math::UNBOUNDED;
use crate::pool::{Shared, ThreadPool};
use crate::simd::{Column, LANES, Level, Part, Real, Record, Scalar, Width, dispatch};
use crate::table::IslandIx;
use crate::tolerance::shock_passes;

/// The momentum falls short of 1 by this over the depth of the pile, which damps its slowest vibration best.
const DAMPING: f32 = 3.5;

/// How fast a gap may close: within one step, or at any speed if it is wider than some metres.
#[derive(Clone, Copy)]
pub struct Closing {
    pub step_rate: f32,
    pub widest: f32,
}

/// A contact that a shock passes through.
#[derive(Clone, Copy)]
pub struct Conduit {
    pub island: IslandIx,
    pub color: u8,
    pub points: u8,
    /// Among all of its set's.
    pub lane: u32,
    /// What it has applied in the substeps so far: along the normal at each point, and along the tangent.
    pub applied: [f32; 3],
}

/// A body that a shock moves.
#[derive(Clone, Copy)]
pub struct Member {
    pub island: IslandIx,
    pub slot: Slot,
    /// Its share of its island's.
    pub effort: Effort,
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
pub struct Pile {
    singles: Vec<Packed<1>>,
    doubles: Vec<Packed<2>>,
    /// For each colour, how many bundles of those two there are up to its end.
    colors: Vec<[usize; 2]>,
    /// The still slot, then the members, and then the bodies that they touch.
    pub slots: Vec<Slot>,
    pub velocities: Vec<Record>,
    /// After the pass before the last.
    pub before: Vec<Record>,
    /// By slot: its place in `slots`, or zero.
    places: Vec<u32>,
}

impl Pile {
    pub(super) fn pack(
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
    pub fn solve(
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

    /// Gives embedded mechanisms their part of the shock, and returns the impulse on the firm.
    pub(super) fn hand_over(
        &self,
        links: &[Conduit],
        singles: &ContactSet<1>,
        doubles: &ContactSet<2>,
        tracked: &mut Vec<Tracked>,
    ) -> Vec2 {
        hand_over(&self.singles, links, singles, tracked) + hand_over(&self.doubles, links, doubles, tracked)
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

fn hand_over<const P: usize>(
    packed: &[Packed<P>],
    links: &[Conduit],
    set: &ContactSet<P>,
    tracked: &mut Vec<Tracked>,
) -> Vec2 {
    let lanes = packed.iter().flat_map(|bundle| (0..bundle.count).map(move |lane| (bundle, lane)));
    let mut recoil = Vec2::ZERO;
    for ((bundle, lane), link) in lanes.zip(links.iter().filter(|link| usize::from(link.points) == P)) {
        let (number, own) = (link.lane as usize / LANES, link.lane as usize % LANES);
        let normals = [0, 1].map(|point| {
            bundle.normals.get(point).map_or(0.0, |[last, _]| last.0[lane] - link.applied[point])
        });
        let (from, tangent) = (&set.bundles[number], bundle.tangent[0].0[lane] - link.applied[2]);
        if from.tracked >> own & 1 != 0 {
            let contact = set.layout.members(number).which.0[own];
            tracked.push(Tracked { place: None, impulse: ContactImpulse { contact, normals, tangent } });
        }
        let is_firm =
            |end: usize| (from.moved.0[end] >> own & !(bundle.contacts.moved.0[end] >> lane) & 1) as f32;
        let Row { x, y, .. } = from.normal_rows(Part { width: Scalar, first_lane: own })[0];
        let normal = Vec2::new(x, y);
        recoil += (normal * (normals[0] + normals[1]) + normal.perp() * tangent) * (is_firm(1) - is_firm(0));
    }
    recoil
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

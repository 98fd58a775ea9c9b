//! Giving each contact and joint its lane: a counting sort by colour and kind.

#![expect(unsafe_code, reason = "threads fill different lanes of one layout")]

use std::hint::select_unpredictable;

use bytemuck::cast_slice_mut;

use super::bundle::Layout;
use super::{ContactSet, IterativeSolver};
use crate::body::Bodies;
use crate::contact::Contact;
use crate::graph::Color;
use crate::joint::{Joints, Kind};
use crate::pool::{ChunkOutputs, Shared, ThreadPool};
use crate::simd::{LANES, each_bit};
use crate::table::BodyIx;

const CHUNK: usize = 2048;

/// Where a contact goes: twice its colour, and one more if it has two points.
#[derive(Clone, Copy, PartialEq)]
pub struct Label(u8);

impl Label {
    /// Of a contact that is not solved.
    pub const NONE: Label = Label(2 * Color::COUNT as u8);

    #[inline]
    pub fn of(contact: &Contact) -> Label {
        let points = contact.point_count();
        select_unpredictable(
            points == 0,
            Label::NONE,
            Label((2 * contact.tag.color.index() + points).wrapping_sub(1) as u8),
        )
    }
}

/// Visits the place and the label of each contact that is solved. Finding 32 at a time spares a branch that cannot be predicted.
#[inline]
fn each_solved(labels: &[Label], mut visit: impl FnMut(usize, usize)) {
    for (labels, first) in labels.chunks(32).zip((0..).step_by(32)) {
        let mut block = [Label::NONE; 32];
        block[..labels.len()].copy_from_slice(labels);
        let solved = (0..32).fold(0, |bits, place| bits | u32::from(block[place] != Label::NONE) << place);
        each_bit(solved).for_each(|place| visit(first + place, block[place].0.into()));
    }
}

/// For each label: how many contacts of a chunk have it, and then the lane of the first.
pub struct Tally([u32; 2 * Color::COUNT]);

impl Default for Tally {
    fn default() -> Self {
        Tally([0; _])
    }
}

impl<const P: usize> ContactSet<P> {
    /// Each tally must have the lanes at which its chunk ends.
    fn list_by_place(&mut self, tallies: &mut ChunkOutputs<Tally>) {
        self.by_place.clear();
        let mut left: [_; Color::COUNT] = std::array::from_fn(|color| self.layout.bundles(color));
        for Tally(ends) in tallies.iter_mut() {
            for color in each_bit(self.layout.colors) {
                let (left, end) = (&mut left[color], ends[2 * color + P - 1]);
                let begun = (end as usize).div_ceil(LANES).saturating_sub(left.start);
                self.by_place.extend(left.take(begun).map(|number| number as u32));
            }
        }
    }
}

impl IterativeSolver {
    /// `labels` has one for each contact.
    pub fn arrange_contacts(&mut self, labels: &mut [Label], pool: &mut ThreadPool) {
        let IterativeSolver { tallies, singles, doubles, .. } = self;
        pool.chunks_into(labels, CHUNK, tallies, |_, labels, tally| {
            *tally = Tally::default();
            each_solved(labels, |_, label| tally.0[label] += 1);
        });

        let mut layouts = [&mut singles.layout, &mut doubles.layout];
        layouts.iter_mut().for_each(|layout| layout.clear());
        let mut totals = Tally::default();
        for tally in tallies.iter_mut() {
            totals.0.iter_mut().zip(tally.0).for_each(|(total, count)| *total += count);
        }
        for (label, &count) in totals.0.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let mut lane = layouts[label % 2].reserve(label / 2, count as usize) as u32;
            tallies.iter_mut().for_each(|tally| lane += std::mem::replace(&mut tally.0[label], lane));
        }

        let lanes = layouts.map(|layout| Shared::<u32>::new(cast_slice_mut(&mut layout.members)));
        pool.chunks_into(labels, CHUNK, tallies, |first, labels, Tally(next)| {
            each_solved(labels, |place, label| {
                // SAFETY: each chunk has been given lanes of its own, as many as it counted.
                unsafe { *lanes[label % 2].item(next[label] as usize) = (first + place) as u32 };
                next[label] += 1;
            });
        });
        singles.list_by_place(tallies);
        doubles.list_by_place(tallies);
    }

    /// Colours the joints of the awake bodies. That holds until joints or their bodies come or go.
    pub fn arrange_joints(&mut self, bodies: &Bodies, joints: &Joints, layout: &mut Layout) {
        let IterativeSolver { joint_graph: graph, joint_labels: labels, .. } = self;
        let is_jointed = |&&body: &&BodyIx| bodies.table[body].is_dynamic() && bodies.table[body].has_joints;
        bodies.awake.iter().filter(is_jointed).chain([&BodyIx::WORLD]).for_each(|&body| graph.clear(body));
        let mut next = [0; Color::COUNT * Kind::COUNT];
        labels.clear();
        for &body in bodies.awake.iter().filter(is_jointed) {
            for &index in &bodies.details[body].joints {
                let joint = &joints.table[index];
                if joint.belongs_to(body, bodies) && joint.kind() != Kind::Linkage {
                    let label = graph.take(joint.moved(bodies)).index() * Kind::COUNT + joint.kind() as usize;
                    labels.push((index, label as u8));
                    next[label] += 1;
                }
            }
        }

        layout.clear();
        for (label, count) in next.iter_mut().enumerate() {
            *count = layout.reserve(label / Kind::COUNT, *count);
        }
        let lanes: &mut [u32] = cast_slice_mut(&mut layout.members);
        for &(index, label) in labels.iter() {
            lanes[next[usize::from(label)]] = index.0;
            next[usize::from(label)] += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use enginebay_api::{BodyId, BodyKind, JointKind, Vec2};
    use enginebay_rig::{Rig, circle, rectangle};

    use super::*;
    use crate::Builtin;

    /// The bodies of each colour's constraints, which must all differ, and how many constraints overflow.
    fn check(layouts: &[&Layout], moved: impl Fn(usize) -> [BodyIx; 2]) -> usize {
        let members = |color: usize| {
            let bundles =
                layouts.iter().flat_map(move |layout| layout.bundles(color).map(|it| layout.members(it)));
            bundles.flat_map(|members| &members.which.0[..members.count])
        };
        for color in 0..Color::OVERFLOW.index() {
            let mut taken = BTreeSet::new();
            let mut bodies =
                members(color).flat_map(|&place| moved(place as usize)).filter(|&it| it != BodyIx::WORLD);
            assert!(bodies.all(|body| taken.insert(body)), "colour {color}");
        }
        members(Color::OVERFLOW.index()).count()
    }

    /// Threads rely on it. The heap churns, loses bodies, sleeps and wakes, on a plank with too many contacts.
    #[test]
    fn no_two_constraints_of_a_colour_move_the_same_body() {
        let (mut random, mut rig) = (fastrand::Rng::with_seed(5), Rig::<Builtin>::new(10.0));
        rig.add(BodyKind::STATIC, 0.0, -1.0, &[rectangle(Vec2::ZERO, 100.0, 1.0)]);
        let plank = rig.add(BodyKind::DYNAMIC, 0.0, -0.25, &[rectangle(Vec2::ZERO, 30.0, 0.5)]).state.id;
        let (mut loose, mut last, mut overflows) = (Vec::new(), plank, [0; 2]);
        for place in 0..240 {
            let shape = if random.bool() { circle(0.3) } else { rectangle(Vec2::ZERO, 0.6, 0.5) };
            let (x, y) =
                ((place % 40) as f32 * 0.7 - 14.0 + 0.05 * random.f32(), (place / 40) as f32 * 0.7 + 0.4);
            let id: BodyId = rig.add(BodyKind::DYNAMIC, x, y, &[shape]).state.id;
            if place < 60 {
                let joint = rig.join(JointKind::DISTANCE, if place < 20 { plank } else { last }, id);
                (joint.limit.enabled, joint.limit.high, last) = (true.into(), 40.0, id);
            } else {
                loose.push(id);
            }
        }
        for step in 0..600 {
            if step % 200 > 150 && step % 2 == 0 {
                rig.batch.removed_bodies.push(loose.swap_remove(random.usize(..loose.len())));
            }
            rig.run(1);
            // Falling asleep moves contacts in their list, which the layouts of that step do not follow.
            if rig.output.bodies.iter().all(|state| !state.asleep.is_on()) {
                let Builtin { world, stepping, .. } = &rig.engine;
                let contacts = [&stepping.iterative.singles.layout, &stepping.iterative.doubles.layout];
                overflows[0] += check(&contacts, |place| world.pairs.contacts[place].moved());
                overflows[1] += check(&[&world.joint_layout], |place| {
                    world.joints.table.all()[place].moved(&world.bodies)
                });
            }
        }
        assert!(overflows[0] > 0 && overflows[1] > 0, "{overflows:?}");
    }
}

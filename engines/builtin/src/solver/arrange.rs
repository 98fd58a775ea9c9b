//! Giving each contact and joint its lane: a counting sort by colour and kind.

#![expect(unsafe_code, reason = "threads fill different lanes of one layout")]

use bytemuck::cast_slice_mut;

use super::IterativeSolver;
use super::bundle::Layout;
use crate::body::Bodies;
use crate::contact::Contact;
use crate::graph::Color;
use crate::joint::{Joints, Kind};
use crate::pool::{Shared, ThreadPool};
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
        if points == 0 { Label::NONE } else { Label((2 * contact.tag.color.index() + points - 1) as u8) }
    }
}

/// For each label: how many contacts of a chunk have it, and then the lane of the first.
pub struct Tally([u32; 2 * Color::COUNT + 1]);

impl Default for Tally {
    fn default() -> Self {
        Tally([0; _])
    }
}

impl IterativeSolver {
    /// `labels` has one for each contact.
    pub fn arrange_contacts(&mut self, labels: &mut [Label], pool: &mut ThreadPool) {
        let IterativeSolver { tallies, singles, doubles, .. } = self;
        pool.chunks_into(labels, CHUNK, tallies, |_, labels, tally| {
            *tally = Tally::default();
            labels.iter().for_each(|label| tally.0[usize::from(label.0)] += 1);
        });

        let mut layouts = [&mut singles.layout, &mut doubles.layout];
        layouts.iter_mut().for_each(|layout| layout.clear());
        for label in 0..2 * Color::COUNT {
            let count = tallies.iter_mut().map(|tally| tally.0[label] as usize).sum();
            let mut lane = layouts[label % 2].reserve(label / 2, count) as u32;
            tallies.iter_mut().for_each(|tally| lane += std::mem::replace(&mut tally.0[label], lane));
        }

        let lanes = layouts.map(|layout| Shared::<u32>::new(cast_slice_mut(&mut layout.members)));
        pool.chunks_into(labels, CHUNK, tallies, |first, labels, Tally(next)| {
            // Listing the solved ones first spares a branch that cannot be predicted.
            let (mut solved, mut count) = ([0; CHUNK + 1], 0);
            for (place, &label) in labels.iter().enumerate() {
                solved[count] = place as u16;
                count += usize::from(label != Label::NONE);
            }
            for place in solved[..count].iter().map(|&place| usize::from(place)) {
                let label = usize::from(labels[place].0);
                // SAFETY: each chunk has been given lanes of its own, as many as it counted.
                unsafe { *lanes[label % 2].item(next[label] as usize) = (first + place) as u32 };
                next[label] += 1;
            }
        });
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
                if joint.belongs_to(body, bodies) {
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

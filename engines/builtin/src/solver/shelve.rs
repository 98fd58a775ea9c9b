//! Giving each contact and joint its lane: a counting sort by tier, colour and kind.

#![expect(unsafe_code, reason = "threads fill different lanes of one plan")]

use bytemuck::cast_slice_mut;

use super::colors::Color;
use super::joint::Kind;
use super::rack::{SHELVES, shelf};
use super::{Solver, Tier};
use crate::body::{Bodies, Slot};
use crate::contact::Contact;
use crate::crew::{Crew, Shared};
use crate::effort::TIERS;
use crate::joint::Joints;
use crate::table::BodyIx;

const CHUNK: usize = 2048;

/// Where a contact goes: twice its shelf, and one more if it has two points.
#[derive(Clone, Copy, PartialEq)]
pub struct Label(u8);

impl Label {
    /// Of a contact that is not solved.
    pub const NONE: Label = Label(2 * SHELVES as u8);

    /// In the lowest tier.
    #[inline]
    pub fn of(contact: &Contact) -> Label {
        let points = contact.point_count();
        if points == 0 { Label::NONE } else { Label((2 * contact.tag.color.index() + points - 1) as u8) }
    }
}

/// For each label: how many contacts of a chunk have it, and then the lane of the first.
pub struct Tally([u32; 2 * SHELVES + 1]);

impl Default for Tally {
    fn default() -> Self {
        Tally([0; _])
    }
}

#[inline]
fn tier_of(tiers: &[Tier; TIERS], [a, b]: [Slot; 2]) -> usize {
    tiers[1..].iter().filter(|tier| a.index().max(b.index()) >= tier.slots.start).count()
}

impl Solver {
    /// `labels` has one for each contact.
    pub fn shelve_contacts(
        &mut self,
        crew: &mut Crew,
        bodies: &Bodies,
        contacts: &[Contact],
        labels: &mut [Label],
    ) {
        let Solver { tiers, tallies, singles, doubles, .. } = self;
        let has_tiers = tiers[0].slots.len() < bodies.awake.len();
        crew.chunks_into(labels, CHUNK, tallies, |first, labels, tally| {
            *tally = Tally::default();
            for (label, contact) in labels.iter_mut().zip(&contacts[first..]) {
                if has_tiers && *label != Label::NONE {
                    let tier = tier_of(tiers, contact.bodies.map(|body| bodies.motions[body].slot));
                    label.0 += 2 * shelf(tier, 0) as u8;
                }
                tally.0[usize::from(label.0)] += 1;
            }
        });

        let mut plans = [&mut singles.plan, &mut doubles.plan];
        plans.iter_mut().for_each(|plan| plan.clear());
        for label in 0..2 * if has_tiers { SHELVES } else { Color::COUNT } {
            let count = tallies.iter_mut().map(|tally| tally.0[label] as usize).sum();
            let mut lane = plans[label % 2].reserve(label / 2, count) as u32;
            tallies.iter_mut().for_each(|tally| lane += std::mem::replace(&mut tally.0[label], lane));
        }

        let lanes = plans.map(|plan| Shared::<u32>::new(cast_slice_mut(&mut plan.members)));
        crew.chunks_into(labels, CHUNK, tallies, |first, labels, Tally(next)| {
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
        singles.fit();
        doubles.fit();
    }

    /// Colours the joints of the awake bodies. That holds until joints or their bodies come, go or change tier.
    pub fn shelve_joints(&mut self, bodies: &Bodies, joints: &Joints) {
        let Solver { tiers, joint_palette: palette, joint_labels: labels, joints: rack, .. } = self;
        let jointed = || {
            bodies
                .awake
                .iter()
                .filter(|&&body| bodies.table[body].is_dynamic() && bodies.table[body].has_joints)
        };
        jointed().chain([&BodyIx::WORLD]).for_each(|&body| palette.clear(body));
        let mut next = [0; SHELVES * Kind::COUNT];
        labels.clear();
        for &body in jointed() {
            for &index in &bodies.details[body].joints {
                // Each joint is taken once: from `b`, or from `a` if `b` is not dynamic.
                let rig = &joints.rigs[index];
                let moved =
                    rig.bodies.map(|end| if bodies.table[end].is_dynamic() { end } else { BodyIx::WORLD });
                if moved[1] == body || moved[1] == BodyIx::WORLD {
                    let tier = tier_of(tiers, rig.bodies.map(|end| bodies.motions[end].slot));
                    let label = shelf(tier, palette.take(moved).index()) * Kind::COUNT + rig.kind() as usize;
                    labels.push((index, label as u16));
                    next[label] += 1;
                }
            }
        }

        rack.plan.clear();
        for (label, count) in next.iter_mut().enumerate() {
            *count = rack.plan.reserve(label / Kind::COUNT, *count);
        }
        let lanes: &mut [u32] = cast_slice_mut(&mut rack.plan.members);
        for &(index, label) in labels.iter() {
            lanes[next[usize::from(label)]] = index.0;
            next[usize::from(label)] += 1;
        }
        rack.fit();
    }
}

//! The solver: advances the awake bodies through one step, in substeps, under their contacts and joints.
//!
//! It works on copies that are laid out for SIMD: bodies in dense records, and constraints in bundles of one
//! kind and one colour. Nothing in a colour depends on anything else in it. This file moves data in and out.

mod colors;
mod contact;
mod hold;
mod impact;
mod joint;
mod locks;
mod row;
mod state;
mod tier;

use enginebay_api::{Vec2, WorldSettings};
use fearless_simd::Level;

pub use colors::Place;
use colors::{CROWDED, Palette};
use joint::{Joints, Kind};

use state::State;
use tier::{Pass, Tier};

use crate::body::{Bodies, Motion, Slot};
use crate::contact::Contact;
use crate::effort::TIERS;
use crate::joint::Joint;
use crate::lanes::lanes_of;
use crate::math::{Pose, rotation};
use crate::pairs::Pairs;
use crate::shape::Shapes;
use crate::table::{JointIx, Table};

/// Metres: shapes begin to touch at a gap below the first, and cease at one above the second.
const TOUCH_GAPS: [f32; 2] = [0.002, 0.01];

/// Metres: an overlap with a wall that is deeper than this may end on its other side.
const SQUEEZED: f32 = 0.01;

pub struct Tuning {
    pub substeps: u32,
    pub level: Level,
}

pub struct Solver {
    tuning: Tuning,
    state: State,
    palette: Palette,
    tiers: [Tier; TIERS],
    /// Each joint with its tier.
    joint_places: Vec<(JointIx, u8, Kind, Place)>,
}

impl Solver {
    pub fn new(tuning: Tuning) -> Solver {
        let (state, palette, tiers, joint_places) = Default::default();
        Solver { tuning, state, palette, tiers, joint_places }
    }

    /// Takes the awake bodies, which are sorted into tiers of these sizes.
    pub fn load_bodies(
        &mut self,
        dt: f32,
        settings: &WorldSettings,
        bodies: &mut Bodies,
        counts: [usize; TIERS],
    ) {
        self.state.reset(bodies.awake.len() + 1);
        let mut first = 1;
        for (level, (tier, count)) in self.tiers.iter_mut().zip(counts).enumerate() {
            tier.clear();
            (tier.slots, tier.substeps) = (first..first + count, self.tuning.substeps << level);
            tier.substep = dt / tier.substeps as f32;
            tier.impacts.reset(settings.bounce_threshold);
            self.state.load(tier.slots.clone(), tier.substep, bodies, settings.gravity);
            first += count;
        }
    }

    pub fn load_contacts(&mut self, bodies: &Bodies, contacts: &mut [Contact]) {
        self.palette.reset(bodies.awake.len() + 1);
        for contact in contacts {
            if !contact.is_active() {
                contact.place = Place::NONE;
                continue;
            }
            let slots = contact.bodies.map(|body| bodies.motions[body].slot);
            let (moved, two_points) = (self.movable(slots), contact.point_count == 2);
            let color = self.palette.take(moved, contact.place.color);
            contact.tier = self.tier_of(slots);
            let Tier { singles, doubles, impacts, substep, .. } = &mut self.tiers[usize::from(contact.tier)];
            contact.place = match two_points {
                true => doubles.add(color, |bundle, lane| bundle.load(lane, slots, contact, *substep)),
                false => singles.add(color, |bundle, lane| bundle.load(lane, slots, contact, *substep)),
            };
            if contact.restitution > 0.0 {
                impacts.add(contact.place, two_points, moved, contact.restitution);
            }
        }
    }

    pub fn load_joints(&mut self, bodies: &Bodies, joints: &Table<JointIx, Joint>) {
        self.palette.reset(bodies.awake.len() + 1);
        self.joint_places.clear();
        for &body in bodies.awake.iter().filter(|&&body| bodies.table[body].is_dynamic()) {
            for &index in &bodies.table[body].joints {
                // Each joint is taken once: from `b`, or from `a` if `b` is not dynamic.
                let joint = &joints[index];
                if joint.b() != body && bodies.table[joint.b()].is_dynamic() {
                    continue;
                }
                let slots = [joint.a(), Some(joint.b())]
                    .map(|end| end.map_or(Slot::STILL, |end| bodies.motions[end].slot));
                let (kind, color) = (Kind::of(&joint.def), self.palette.take(self.movable(slots), CROWDED));
                let level = self.tier_of(slots);
                let tier = &mut self.tiers[usize::from(level)];
                let load = |bundle: &mut Joints, lane| bundle.load(lane, joint, bodies, tier.substep);
                self.joint_places.push((index, level, kind, tier.joints[kind as usize].add(color, load)));
            }
        }
    }

    /// The slots, with [`Slot::STILL`] in place of a kinematic body's.
    #[inline]
    fn movable(&self, slots: [Slot; 2]) -> [Slot; 2] {
        slots.map(|slot| if self.state.inverse_masses[slot.index()].0[0] > 0.0 { slot } else { Slot::STILL })
    }

    #[inline]
    fn tier_of(&self, [a, b]: [Slot; 2]) -> u8 {
        self.tiers[1..].iter().map(|tier| u8::from(a.index().max(b.index()) >= tier.slots.start)).sum()
    }

    /// Returns whether any speed ran away and had to be capped.
    pub fn solve(&mut self) -> bool {
        for tier in self.tiers.iter_mut().filter(|tier| !tier.slots.is_empty()) {
            tier.close();
            tier.solve(self.tuning.level, &mut self.state);
        }
        self.state.tame()
    }

    /// Gives contacts and joints their forces, and notes which contacts now touch.
    pub fn unload(
        &mut self,
        pairs: &mut Pairs,
        bodies: &Bodies,
        shapes: &Shapes,
        joints: &mut Table<JointIx, Joint>,
    ) {
        let rates = self.tiers.each_ref().map(|tier| 1.0 / tier.substep);
        for contact in pairs.contacts.iter_mut().filter(|contact| contact.is_active()) {
            let (tier, rate) = (&mut self.tiers[usize::from(contact.tier)], rates[usize::from(contact.tier)]);
            let pressed = if contact.point_count == 2 {
                let (bundle, lane) = tier.doubles.at(contact.place);
                bundle.unload(lane, contact, rate)
            } else {
                let (bundle, lane) = tier.singles.at(contact.place);
                bundle.unload(lane, contact, rate)
            };
            // A pair may meet and part again within the step.
            if pressed {
                pairs.ledger.note(contact.shapes, &mut contact.touching, true, shapes);
            }
            let gap = contact.points[0].gap.min(contact.points[usize::from(contact.point_count) - 1].gap);
            if gap < -SQUEEZED {
                let [a, b] = contact.bodies.map(|body| bodies.motions[body].is_awake());
                pairs.squeezed.extend((a != b).then_some(contact.bodies[usize::from(b)]));
            }
            let touching = gap < TOUCH_GAPS[usize::from(contact.touching)];
            pairs.ledger.note(contact.shapes, &mut contact.touching, touching, shapes);
        }
        for &(index, tier, kind, place) in &self.joint_places {
            let (bundle, lane) = self.tiers[usize::from(tier)].joints[kind as usize].at(place);
            bundle.unload(lane, &mut joints[index], rates[usize::from(tier)]);
        }
    }

    /// How far a body has moved and turned in this step.
    #[inline]
    pub fn displacement(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, angle, _] = self.state.shifts[slot.index()].0;
        (Vec2::new(x, y), angle)
    }

    /// Lets a body go only a share of its way. One that can go none of it is wedged, and must not gather speed.
    pub fn shorten(&mut self, slot: Slot, share: f32) {
        self.state.shifts[slot.index()].0.iter_mut().for_each(|part| *part *= share);
        if share == 0.0 {
            self.state.velocities[slot.index()].0.iter_mut().for_each(|part| *part *= 0.5);
        }
    }

    /// Where a body that started the step at `angle` ends it.
    #[inline]
    pub fn end_pose(&self, motion: &Motion, angle: f64) -> Pose {
        let (shift, turn) = self.displacement(motion.slot);
        Pose { position: motion.pose.position + shift, rotation: rotation(angle + f64::from(turn)) }
    }

    #[inline]
    pub fn velocity(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, spin, _] = self.state.velocities[slot.index()].0;
        (Vec2::new(x, y), spin)
    }

    /// The joints that were solved in this step.
    pub fn joints(&self) -> impl Iterator<Item = JointIx> {
        self.joint_places.iter().map(|&(index, ..)| index)
    }

    pub fn lanes(&self) -> usize {
        lanes_of(self.tuning.level)
    }
}

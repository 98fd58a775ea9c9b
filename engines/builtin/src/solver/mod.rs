//! The solver: advances the awake bodies through one step, in substeps, under their contacts and joints.
//!
//! It works on copies that are laid out for SIMD: bodies in dense records, and constraints in bundles of one
//! kind and one colour. Nothing in a colour depends on anything else in it.

mod colors;
mod contact;
mod impact;
mod joint;
mod locks;
mod row;
mod state;

use enginebay_api::{Vec2, WorldSettings};
use fearless_simd::{Level, dispatch};

pub use colors::Place;
use colors::{CROWDED, Colored, Palette, each_color};
use contact::Contacts;
use impact::Impacts;
use joint::{Joints, Kind};
use state::{Softness, State};

use crate::body::{Bodies, Motion, Slot};
use crate::contact::Contact;
use crate::joint::Joint;
use crate::lanes::{Native, Width, lanes_of};
use crate::math::{Pose, rotation};
use crate::pairs::Pairs;
use crate::shape::Shapes;
use crate::table::{JointIx, Table};

pub fn knob(i: usize) -> f32 {
    static K: std::sync::OnceLock<Vec<f32>> = std::sync::OnceLock::new();
    K.get_or_init(|| {
        std::env::var("KNOBS")
            .unwrap_or("0,0.16,10,0.3,2".into())
            .split(',')
            .map(|x| x.parse().unwrap())
            .collect()
    })[i]
}

/// Metres: shapes begin to touch at a gap below the first, and cease at one above the second.
const TOUCH_GAPS: [f32; 2] = [0.002, 0.01];

pub struct Tuning {
    pub substeps: u32,
    pub level: Level,
}

/// One visit to every constraint.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Before the first substep: fetch masses, and warm start from the last step.
    Prepare,
    /// Before each later substep: correct the warm start for how the joints have turned.
    Realign,
    /// Before the bodies move: hold them, and pull errors in.
    Soft,
    /// After they move: hold them, and take away the speed of that pull, which would otherwise be a bounce.
    Rigid,
}

pub struct Solver {
    tuning: Tuning,
    state: State,
    palette: Palette,
    singles: Colored<Contacts<1>>,
    doubles: Colored<Contacts<2>>,
    impacts: Impacts,
    joints: [Colored<Joints>; Kind::COUNT],
    joint_places: Vec<(JointIx, Kind, Place)>,
}

impl Solver {
    pub fn new(tuning: Tuning) -> Solver {
        Solver {
            tuning,
            state: State::default(),
            palette: Palette::default(),
            singles: Colored::default(),
            doubles: Colored::default(),
            impacts: Impacts::default(),
            joints: Default::default(),
            joint_places: Vec::new(),
        }
    }

    pub fn solve(&mut self) {
        for substep in 0..self.tuning.substeps {
            self.run(if substep == 0 { Pass::Prepare } else { Pass::Realign });
            dispatch!(self.tuning.level, _ => self.state.accelerate());
            self.impacts.resolve(&mut self.singles, &mut self.doubles, &mut self.state);
            self.run(Pass::Soft);
            dispatch!(self.tuning.level, _ => self.state.drift());
            self.run(Pass::Rigid);
            dispatch!(self.tuning.level, _ => self.state.note_supports());
        }
    }

    /// Contacts come after joints, so that a joint is the one to give when it pulls a body into a wall.
    fn run(&mut self, pass: Pass) {
        if !self.joint_places.is_empty() {
            dispatch!(self.tuning.level, simd => self.run_joints(Native(simd), pass));
        }
        // A loop for each pass, so that none carries the others' code.
        match pass {
            Pass::Prepare => {
                dispatch!(self.tuning.level, simd => self.run_contacts(Native(simd), Pass::Prepare))
            }
            Pass::Realign => {}
            Pass::Soft => dispatch!(self.tuning.level, simd => self.run_contacts(Native(simd), Pass::Soft)),
            Pass::Rigid => dispatch!(self.tuning.level, simd => self.run_contacts(Native(simd), Pass::Rigid)),
        }
    }

    #[inline(always)]
    fn run_joints<W: Width>(&mut self, width: W, pass: Pass) {
        for kind in &mut self.joints {
            for color in each_color(kind.used) {
                kind.run(color, width, pass, &mut self.state);
            }
        }
    }

    #[inline(always)]
    fn run_contacts<W: Width>(&mut self, width: W, pass: Pass) {
        for color in each_color(self.singles.used | self.doubles.used) {
            self.singles.run(color, width, pass, &mut self.state);
            self.doubles.run(color, width, pass, &mut self.state);
        }
    }

    pub fn load(
        &mut self,
        dt: f32,
        settings: &WorldSettings,
        bodies: &mut Bodies,
        contacts: &mut [Contact],
        joints: &Table<JointIx, Joint>,
    ) {
        let substep = dt / self.tuning.substeps as f32;
        self.state.substep = substep;
        self.state.contact = Softness::new(knob(1), knob(2), substep);
        self.state.joint = Softness::new(knob(3), knob(4), substep);
        self.state.load(bodies, settings);
        self.impacts.reset(self.state.velocities.len(), settings.bounce_threshold);
        self.load_contacts(bodies, contacts);
        self.load_joints(bodies, joints);
    }

    /// The slots, with [`Slot::STILL`] in place of a kinematic body's.
    #[inline]
    fn movable(&self, slots: [Slot; 2]) -> [Slot; 2] {
        slots.map(|slot| if self.state.inverse_masses[slot.index()].0[0] > 0.0 { slot } else { Slot::STILL })
    }

    fn load_contacts(&mut self, bodies: &Bodies, contacts: &mut [Contact]) {
        self.palette.reset(self.state.velocities.len());
        self.singles.clear();
        self.doubles.clear();
        for (index, contact) in contacts.iter_mut().enumerate() {
            if !contact.is_active() {
                contact.place = Place::NONE;
                continue;
            }
            let slots = contact.bodies.map(|body| bodies.motions[body].slot);
            let (moved, two_points) = (self.movable(slots), contact.point_count == 2);
            let color = self.palette.take(moved, contact.place.color);
            contact.place = match two_points {
                true => self.doubles.add(color, |bundle, lane| bundle.load(lane, slots, contact)),
                false => self.singles.add(color, |bundle, lane| bundle.load(lane, slots, contact)),
            };
            if contact.restitution > 0.0 {
                self.impacts.add(index, contact.place, two_points, moved, contact.restitution);
            }
        }
        self.singles.close();
        self.doubles.close();
    }

    fn load_joints(&mut self, bodies: &Bodies, joints: &Table<JointIx, Joint>) {
        self.palette.reset(self.state.velocities.len());
        self.joint_places.clear();
        self.joints.iter_mut().for_each(Colored::clear);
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
                let load = |bundle: &mut Joints, lane| bundle.load(lane, joint, bodies, self.state.substep);
                self.joint_places.push((index, kind, self.joints[kind as usize].add(color, load)));
            }
        }
        self.joints.iter_mut().for_each(Colored::close);
    }

    /// Gives contacts and joints their impulses, and notes which contacts now touch.
    pub fn unload(&mut self, pairs: &mut Pairs, shapes: &Shapes, joints: &mut Table<JointIx, Joint>) {
        for bouncy in self.impacts.bouncy.iter().filter(|bouncy| bouncy.bounced) {
            let contact = &mut pairs.contacts[bouncy.contact as usize];
            pairs.ledger.note(contact.shapes, &mut contact.touching, true, shapes);
        }
        for contact in pairs.contacts.iter_mut().filter(|contact| contact.is_active()) {
            let gap = if contact.point_count == 2 {
                let (bundle, lane) = self.doubles.at(contact.place);
                bundle.unload(lane, contact);
                contact.points[0].gap.min(contact.points[1].gap)
            } else {
                let (bundle, lane) = self.singles.at(contact.place);
                bundle.unload(lane, contact);
                contact.points[0].gap
            };
            let touching = gap < TOUCH_GAPS[usize::from(contact.touching)];
            pairs.ledger.note(contact.shapes, &mut contact.touching, touching, shapes);
        }
        for &(index, kind, place) in &self.joint_places {
            let (bundle, lane) = self.joints[kind as usize].at(place);
            bundle.unload(lane, &mut joints[index], self.state.substep);
        }
    }

    /// How far a body has moved and turned in this step.
    #[inline]
    pub fn displacement(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, angle, _] = self.state.shifts[slot.index()].0;
        (Vec2::new(x, y), angle)
    }

    /// Lets a body go only a share of its way.
    pub fn shorten(&mut self, slot: Slot, share: f32) {
        self.state.shifts[slot.index()].0.iter_mut().for_each(|part| *part *= share);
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

    /// Seconds.
    pub fn substep(&self) -> f32 {
        self.state.substep
    }

    pub fn lanes(&self) -> usize {
        lanes_of(self.tuning.level)
    }
}

//! The constraints of the bodies that share one number of substeps, and the loop over those substeps.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::colors::{Colored, each_color};
use super::contact::Contacts;
use super::impact::Impacts;
use super::joint::{Joints, Kind};
use super::state::State;
use crate::effort::BUDGET;
use crate::lanes::{Native, Width};

/// Each pass halves what a bounce off an equal mass lacks.
const MOST_EXTRA_PASSES: usize = 4;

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

#[derive(Default)]
pub struct Tier {
    pub slots: Range<usize>,
    pub substeps: u32,
    /// Seconds.
    pub substep: f32,
    pub singles: Colored<Contacts<1>>,
    pub doubles: Colored<Contacts<2>>,
    pub impacts: Impacts,
    pub joints: [Colored<Joints>; Kind::COUNT],
}

impl Tier {
    pub fn solve(&mut self, level: Level, state: &mut State) {
        state.focus(self.slots.clone(), self.substep);
        for substep in 0..self.substeps {
            self.run(if substep == 0 { Pass::Prepare } else { Pass::Realign }, level, state);
            dispatch!(level, _ => state.accelerate());
            self.impacts.resolve(&mut self.singles, &mut self.doubles, state);
            self.run(Pass::Soft, level, state);
            self.complete_bounces(level, state);
            dispatch!(level, _ => state.drift());
            self.run(Pass::Rigid, level, state);
            dispatch!(level, _ => state.note_supports());
        }
    }

    /// A bounce off something braced needs the bracing solved too, which takes a few more passes.
    fn complete_bounces(&mut self, level: Level, state: &mut State) {
        for _ in 0..if self.slots.len() <= BUDGET as usize { MOST_EXTRA_PASSES } else { 0 } {
            if !self.impacts.falls_short(&mut self.singles, &mut self.doubles, state) {
                break;
            }
            self.run(Pass::Soft, level, state);
        }
    }

    /// Contacts come after joints, so that a joint is the one to give when it pulls a body into a wall.
    fn run(&mut self, pass: Pass, level: Level, state: &mut State) {
        dispatch!(level, simd => self.run_joints(Native(simd), pass, state));
        // A loop for each pass, so that none carries the others' code.
        match pass {
            Pass::Prepare => dispatch!(level, simd => self.run_contacts(Native(simd), Pass::Prepare, state)),
            Pass::Realign => {}
            Pass::Soft => dispatch!(level, simd => self.run_contacts(Native(simd), Pass::Soft, state)),
            Pass::Rigid => dispatch!(level, simd => self.run_contacts(Native(simd), Pass::Rigid, state)),
        }
    }

    #[inline(always)]
    fn run_joints<W: Width>(&mut self, width: W, pass: Pass, state: &mut State) {
        for kind in &mut self.joints {
            for color in each_color(kind.used()) {
                kind.run(color, width, pass, state);
            }
        }
    }

    #[inline(always)]
    fn run_contacts<W: Width>(&mut self, width: W, pass: Pass, state: &mut State) {
        for color in each_color(self.singles.used() | self.doubles.used()) {
            self.singles.run(color, width, pass, state);
            self.doubles.run(color, width, pass, state);
        }
    }

    pub fn clear(&mut self) {
        self.singles.clear();
        self.doubles.clear();
        self.joints.iter_mut().for_each(Colored::clear);
    }

    /// Once all constraints are in.
    pub fn close(&mut self) {
        self.singles.close();
        self.doubles.close();
        self.joints.iter_mut().for_each(Colored::close);
    }
}

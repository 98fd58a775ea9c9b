//! The loop over one tier's substeps, and how each of its passes is shared among the threads.

#![expect(unsafe_code, reason = "threads solve constraints of one colour at once")]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use enginebay_api::Vec2;
use fearless_simd::Level;

use super::colors::Color;
use super::rack::{Bundle, Pass, Plan, Rack, Run, Shelf, shelf};
use super::state::{Arrays, Pace, State};
use super::{Solver, Tier, World};
use crate::body::Bodies;
use crate::crew::{Crew, Shared};
use crate::effort::BUDGET;
use crate::lanes::{Record, widely};

/// Each pass halves what a bounce off an equal mass lacks.
const MOST_EXTRA_PASSES: usize = 4;
/// How many bodies, and how many bundles, a thread takes at a time: about a microsecond's work.
const BODY_CHUNK: usize = 1024;
const BUNDLE_CHUNK: usize = 12;

/// One tier being advanced through one step.
pub struct Substeps<'a> {
    pub solver: &'a mut Solver,
    pub crew: &'a mut Crew,
    pub tier: Tier,
    pub world: World<'a>,
}

impl Substeps<'_> {
    /// Returns whether any speed ran away and had to be capped.
    pub fn run(mut self, gravity: Vec2) -> bool {
        let (level, bodies, h) = (self.solver.level, self.world.bodies, self.tier.pace.substep);
        self.each_body(|first, arrays| arrays.load(bodies, first - 1, h, gravity));
        self.pass(Pass::Prepare);
        for substep in 0..self.tier.substeps {
            if substep > 0 {
                self.each_body(|_, arrays| widely!(level, _ => arrays.accelerate()));
            }
            self.solver.bounce(&self.tier, self.world, substep == 0);
            self.pass(Pass::Soft);
            self.complete_bounces();
            self.each_body(|_, arrays| widely!(level, _ => arrays.drift(h)));
            self.pass(Pass::Rigid);
        }
        let ran_away = AtomicBool::new(false);
        self.each_body(|_, arrays| {
            if widely!(level, _ => arrays.tame()) {
                ran_away.store(true, Relaxed);
            }
        });
        ran_away.into_inner()
    }

    /// A bounce off something braced needs the bracing solved too, which takes a few more passes.
    fn complete_bounces(&mut self) {
        for _ in 0..if self.tier.slots.len() <= BUDGET as usize { MOST_EXTRA_PASSES } else { 0 } {
            if !self.solver.bounce_falls_short(self.tier.pace) {
                break;
            }
            self.pass(Pass::Soft);
        }
    }

    /// Calls `work` on stretches of the tier's bodies, each with its first slot.
    fn each_body(&mut self, work: impl Fn(usize, Arrays<&mut [Record]>) + Sync) {
        let (arrays, first) = (self.solver.arrays.shared(), self.tier.slots.start);
        self.crew.ranges(self.tier.slots.len(), BODY_CHUNK, |Range { start, end }| {
            // SAFETY: the ranges do not overlap.
            work(first + start, unsafe { arrays.part(first + start..first + end) });
        });
    }

    /// Contacts come after joints, so that a joint is the one to give when it pulls a body into a wall.
    fn pass(&mut self, pass: Pass) {
        let Solver { arrays, joints, singles, doubles, level, .. } = &mut *self.solver;
        let World { bodies, contacts, rigs, .. } = self.world;
        let job = Job { pass, level: *level, pace: self.tier.pace, arrays: arrays.shared(), bodies };
        let (joints, singles, doubles) =
            (Lent::new(joints, rigs), Lent::new(singles, contacts), Lent::new(doubles, contacts));
        for shelf in self.tier.shelves().filter(|&shelf| !joints.on(shelf).is_empty()) {
            self.crew.ranges(joints.on(shelf).len(), chunk(shelf), |range| {
                // SAFETY: the ranges do not overlap, and the other threads are on the same shelf.
                unsafe { job.visit(&joints, shelf, range) };
            });
        }
        for shelf in self.tier.shelves() {
            let (ones, twos) = (singles.on(shelf).len(), doubles.on(shelf).len());
            if ones + twos == 0 {
                continue;
            }
            // Each chunk takes the same share of both, which is that of much the same bodies.
            self.crew.ranges(ones + twos, chunk(shelf), |Range { start, end }| {
                let [first, last] = [start, end].map(|place| place * ones / (ones + twos));
                // SAFETY: as above; the two racks' contacts were coloured together.
                unsafe {
                    job.visit(&singles, shelf, first..last);
                    job.visit(&doubles, shelf, start - first..end - last);
                }
            });
        }
    }
}

fn is_crowded(on: Shelf) -> bool {
    on % Color::COUNT == shelf(0, Color::CROWDED.index())
}

/// A crowded shelf is one chunk, so that one thread has it all.
fn chunk(shelf: Shelf) -> usize {
    if is_crowded(shelf) { usize::MAX / 2 } else { BUNDLE_CHUNK }
}

/// A rack whose bundles are lent to the threads.
struct Lent<'a, B: Bundle> {
    plan: &'a Plan,
    bundles: Shared<'a, B>,
    kept: &'a [B::Kept],
}

impl<'a, B: Bundle> Lent<'a, B> {
    fn new(rack: &'a mut Rack<B>, kept: &'a [B::Kept]) -> Self {
        Lent { plan: &rack.plan, bundles: Shared::new(&mut rack.bundles), kept }
    }

    #[inline]
    fn on(&self, shelf: Shelf) -> Range<usize> {
        self.plan.bundles(shelf..shelf + 1)
    }
}

struct Job<'a> {
    pass: Pass,
    level: Level,
    pace: Pace,
    arrays: Arrays<Shared<'a, Record>>,
    bodies: &'a Bodies,
}

impl Job<'_> {
    /// Runs the pass over some of a shelf's bundles.
    ///
    /// # Safety
    ///
    /// Other threads may only be visiting other bundles of the same colour, and none if it is the crowded one.
    unsafe fn visit<B: Bundle>(&self, rack: &Lent<B>, shelf: Shelf, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let first = rack.on(shelf).start + range.start;
        // SAFETY: no other thread has these bundles. A constraint writes only to bodies that it moves, and no other
        // of its colour has any of those.
        let (bundles, state): (_, State) =
            unsafe { (rack.bundles.part(first..first + range.len()), self.arrays.state(self.pace)) };
        let mut run =
            Run { first, bundles, plan: rack.plan, kept: rack.kept, bodies: self.bodies, state: &state };
        // A loop for each pass, so that none carries the others' code.
        match self.pass {
            _ if is_crowded(shelf) => run.visit_in_turn(self.pass),
            Pass::Prepare => widely!(self.level, width => run.visit(width, Pass::Prepare)),
            Pass::Soft => widely!(self.level, width => run.visit(width, Pass::Soft)),
            Pass::Rigid => widely!(self.level, width => run.visit(width, Pass::Rigid)),
        }
    }
}

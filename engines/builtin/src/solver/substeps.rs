//! The loop over the substeps, and how each of its passes is shared among the threads.

#![expect(unsafe_code, reason = "threads solve constraints of one colour at once")]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::bundle::{Bundle, Layout, Pass, Run};
use super::state::{Arrays, State, Substep};
use super::surface::Surfaces;
use super::{Input, IterativeSolver};
use crate::body::Bodies;
use crate::graph::Color;
use crate::pool::{Shared, ThreadPool};
use crate::simd::{LANES, Level, Record, dispatch, each_bit};

/// In bundles of one-point contacts. With less, the threads would spend longer on meeting after each colour than
/// they save.
pub const MIN_SHARED_WORK: usize = 500;
/// How many bodies, and how many bundles, a thread takes at a time: about a microsecond's work.
pub const BODY_CHUNK: usize = 1024;
pub const BUNDLE_CHUNK: usize = 12;

impl IterativeSolver {
    /// The contacts and joints must have been arranged.
    pub fn solve(&mut self, input: Input, dt: f32, pool: &mut ThreadPool) {
        let (level, h, bodies) = (input.level, dt / input.substeps as f32, input.bodies.awake.len());
        (self.level, self.substep) = (Some(level), Substep::new(dt, input.substeps));
        self.arrays.resize(bodies + 1);
        self.singles.layout.fit(&mut self.singles.bundles);
        self.doubles.layout.fit(&mut self.doubles.bundles);
        input.joint_layout.fit(&mut self.joints);
        self.waypoints.all.clear();
        self.tracked.clear();
        let [singles, doubles, joints] =
            [&self.singles.layout, &self.doubles.layout, input.joint_layout].map(|layout| layout.all().len());
        let is_small = bodies / LANES + singles + 2 * doubles + 3 * joints < MIN_SHARED_WORK;
        let pool = if is_small { &mut ThreadPool::default() } else { pool };

        self.each_body(pool, |first, arrays| dispatch!(level.narrowed(bodies), width => arrays.load(width, &input, first - 1, h)));
        self.load_contacts(&input, pool);
        self.pass(Pass::Prepare, &input, pool);
        if input.shapes.any_supplement {
            self.load_surfaces(&input);
        }
        if !input.mechanisms.all.is_empty() {
            self.list_tracked();
        }
        self.begin_shocks(&input, pool);
        for number in 0..input.substeps {
            self.substep.is_last = number + 1 == input.substeps;
            if number > 0 {
                self.each_body(pool, |_, arrays| dispatch!(level, _ => arrays.integrate_velocities()));
            }
            self.bounce(&input, number);
            self.pass(Pass::Solve, &input, pool);
            self.each_body(pool, |_, arrays| dispatch!(level, _ => arrays.integrate_positions(h)));
            self.finish_bounces();
            self.pass(Pass::Relax, &input, pool);
            self.check_bounces();
            self.sum_tracked();
            self.sum_for_shocks();
        }
        self.end_shocks(&input, pool);
    }

    /// Returns whether any speed ran away and had to be capped.
    pub fn clamp_speeds(&mut self, pool: &mut ThreadPool) -> bool {
        let (level, ran_away) = (self.level(), AtomicBool::new(false));
        self.each_body(pool, |_, arrays| {
            if dispatch!(level, _ => arrays.clamp_speeds()) {
                ran_away.store(true, Relaxed);
            }
        });
        ran_away.into_inner()
    }

    /// Calls `work` on stretches of the awake bodies, each with its first slot.
    fn each_body(&mut self, pool: &mut ThreadPool, work: impl Fn(usize, Arrays<&mut [Record]>) + Sync) {
        let (count, arrays) = (self.arrays.velocities.len() - 1, self.arrays.shared());
        pool.ranges(count, BODY_CHUNK, |Range { start, end }| {
            // SAFETY: the ranges do not overlap.
            work(start + 1, unsafe { arrays.part(start + 1..end + 1) });
        });
    }

    /// Contacts come after joints, so that a joint is the one to give when it pulls a body into a wall.
    fn pass(&mut self, pass: Pass, input: &Input, pool: &mut ThreadPool) {
        self.pass_over_linkages(pass, input);
        let IterativeSolver { arrays, joints, singles, doubles, substep, surfaces, .. } = self;
        let job = Job {
            pass,
            level: input.level,
            substep: *substep,
            arrays: arrays.shared(),
            surfaces: Shared::new(surfaces),
            bodies: input.bodies,
        };
        let joints = Lent {
            layout: input.joint_layout,
            bundles: Shared::new(joints),
            stored: input.joints.table.all(),
        };
        let stored = input.contacts;
        let singles = Lent { layout: &singles.layout, bundles: Shared::new(&mut singles.bundles), stored };
        let doubles = Lent { layout: &doubles.layout, bundles: Shared::new(&mut doubles.bundles), stored };
        let contact_colors = singles.layout.colors | doubles.layout.colors;
        if pool.threads() == 1 {
            // SAFETY: there is no other thread.
            return unsafe {
                let state = job.state();
                for color in each_bit(joints.layout.colors) {
                    job.visit(&state, &joints, color, 0..joints.layout.bundles(color).len());
                }
                for color in each_bit(contact_colors) {
                    job.visit(&state, &singles, color, 0..singles.layout.bundles(color).len());
                    job.visit(&state, &doubles, color, 0..doubles.layout.bundles(color).len());
                }
            };
        }
        for color in each_bit(joints.layout.colors) {
            pool.ranges(joints.layout.bundles(color).len(), chunk(color), |range| {
                // SAFETY: the ranges do not overlap, and the other threads are on the same colour.
                unsafe { job.visit(&job.state(), &joints, color, range) };
            });
        }
        for color in each_bit(contact_colors) {
            let (ones, twos) = (singles.layout.bundles(color).len(), doubles.layout.bundles(color).len());
            // Each chunk takes the same share of both, which is that of much the same bodies.
            pool.ranges(ones + twos, chunk(color), |Range { start, end }| {
                let [first, last] = [start, end].map(|place| place * ones / (ones + twos));
                // SAFETY: as above; the two sets of contacts were coloured together.
                unsafe {
                    let state = job.state();
                    job.visit(&state, &singles, color, first..last);
                    job.visit(&state, &doubles, color, start - first..end - last);
                }
            });
        }
    }
}

/// The overflow is one chunk, so that one thread has it all.
fn chunk(color: usize) -> usize {
    if color == Color::OVERFLOW.index() { usize::MAX / 2 } else { BUNDLE_CHUNK }
}

/// Bundles that are lent to the threads.
struct Lent<'a, B: Bundle> {
    layout: &'a Layout,
    bundles: Shared<'a, B>,
    stored: &'a [B::Stored],
}

struct Job<'a> {
    pass: Pass,
    level: Level,
    substep: Substep,
    arrays: Arrays<Shared<'a, Record>>,
    surfaces: Shared<'a, Surfaces>,
    bodies: &'a Bodies,
}

impl<'a> Job<'a> {
    /// # Safety
    ///
    /// It may only be given to [`visit`](Self::visit). A constraint writes only to its own surfaces and to bodies that it moves,
    /// and no other of its colour has any of those.
    #[inline(always)]
    unsafe fn state(&self) -> State<'a> {
        // SAFETY: by the caller's promise.
        unsafe { self.arrays.state(self.substep, self.surfaces) }
    }

    /// Runs the pass over some of a colour's bundles.
    ///
    /// # Safety
    ///
    /// Other threads may only be visiting other bundles of the same colour, and none if it is the overflow.
    #[inline(always)]
    unsafe fn visit<B: Bundle>(
        &self,
        state: &State,
        constraints: &Lent<B>,
        color: usize,
        range: Range<usize>,
    ) {
        if range.is_empty() {
            return;
        }
        let first = constraints.layout.bundles(color).start + range.start;
        // SAFETY: no other thread has these bundles.
        let bundles = unsafe { constraints.bundles.part(first..first + range.len()) };
        let run = Run {
            first,
            bundles,
            layout: constraints.layout,
            stored: constraints.stored,
            bodies: self.bodies,
            state,
            takes_turns: color == Color::OVERFLOW.index(),
        };
        B::visit(run, self.pass, self.level);
    }
}

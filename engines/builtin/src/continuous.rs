//! The last defence against tunnelling.
//!
//! Predicted contacts stop a body that keeps to its course. One that is struck, bounces or spins within a step leaves
//! that course, so afterwards each of its shapes is swept along the path that it really took. If one sinks into a
//! wall, the body stops there with its velocity, and the next step finds the contact. A body that is being crushed
//! into a wall gets the same, however slowly it goes. Moving bodies also stop a bullet, and a body that a motor or a
//! spring has flung, such as a flipper.

use enginebay_api::{BodyKind, Vec2};

use crate::body::{Body, Slot};
use crate::broad::SearchPool;
use crate::joint::Joint;
use crate::obstacles::{FAST_SHARE, time_of_stopping};
use crate::pool::{ChunkOutputs, ThreadPool};
use crate::simd::Real;
use crate::solution::Solution;
use crate::sort;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// How much deeper a shape may sink in a step: a share of its inner radius, and at most so many metres.
const ALLOWANCE: (f32, f32) = (0.4, 0.05);
/// Metres: a body that ends farther than this from its predicted place may have met what no contact was made for.
const STRAY: f32 = 0.02;
/// Bodies.
const CHUNK: usize = 512;

/// A body's index, and the bits of the share of the step at which it must stop.
type Stop = [u32; 2];

/// Some bodies that are swept together.
#[derive(Default)]
struct Sweeps {
    /// A body may have several.
    stops: Vec<Stop>,
    /// Fast bullets, which other bodies stop too, and so must wait until those have been stopped.
    bullets: Vec<BodyIx>,
}

#[derive(Default)]
pub struct Scratch {
    chunks: ChunkOutputs<Sweeps>,
    stops: Vec<Stop>,
    /// Bodies that the step has pressed deep into something that does not move.
    pub squeezed: Vec<BodyIx>,
}

/// Cuts short the path of each body that would cross a wall. None may have moved yet.
pub fn stop_at_walls(
    world: &World,
    solution: &mut Solution,
    dt: f32,
    pool: &mut ThreadPool,
    searches: &SearchPool,
    Scratch { chunks, stops, squeezed }: &mut Scratch,
) {
    let (bodies, sweeper) = (&world.bodies, Sweeper { world, solution, searches, dt });
    let has_walls = world.settings.continuous.is_on() && world.broad.has_static();
    let is_swept = |body: &Body| body.is_dynamic() && (has_walls || body.is_bullet || body.has_joints);
    pool.ranges_into(bodies.awake.len(), CHUNK, chunks, |range, Sweeps { stops, bullets }| {
        let slots = bodies.awake[range.clone()].iter().copied().zip((range.start as u32 + 1..).map(Slot));
        let fast = slots.filter(|&(index, slot)| {
            let body = &bodies.table[index];
            let is_fast = is_swept(body) && sweeper.solution.is_fast(bodies, index, slot, FAST_SHARE);
            let is_bullet = (is_fast && body.is_bullet) || sweeper.is_flung(index);
            bullets.extend(is_bullet.then_some(index));
            is_fast && !is_bullet && has_walls
        });
        sweeper.sweep(fast, false, stops);
    });
    for sweeps in chunks.iter_mut() {
        stop(world, solution, &mut sweeps.stops);
        squeezed.append(&mut sweeps.bullets);
    }
    sort::indices(squeezed);
    squeezed.dedup();
    for are_bullets in [false, true] {
        let sweeper = Sweeper { world, solution, searches, dt };
        let is_chosen = |&index: &BodyIx| {
            let body = &bodies.table[index];
            is_swept(body) && (body.is_bullet || sweeper.is_flung(index)) == are_bullets
        };
        let chosen =
            squeezed.iter().copied().filter(is_chosen).map(|index| (index, bodies.motions[index].slot));
        sweeper.sweep(chosen, are_bullets, stops);
        stop(world, solution, stops);
    }
    squeezed.clear();
}

struct Sweeper<'a> {
    world: &'a World,
    solution: &'a Solution<'a>,
    searches: &'a SearchPool,
    /// Seconds.
    dt: f32,
}

impl Sweeper<'_> {
    /// Whether a motor or a spring has taken a body far beyond the path that its contacts were predicted for.
    #[inline]
    fn is_flung(&self, index: BodyIx) -> bool {
        let World { bodies, joints, settings, .. } = self.world;
        let (body, motion) = (&bodies.table[index], &bodies.motions[index]);
        if !(body.has_joints && body.is_dynamic() && settings.continuous.is_on()) {
            return false;
        }
        let (shift, turn) = self.solution.displacement(motion.slot);
        let length = |shift: Vec2, turn: f32| shift.length() + turn.abs() * body.reach;
        let stray = length(shift - motion.velocity * self.dt, turn - motion.spin * self.dt);
        let flings = |joint: &Joint| {
            let has_sped_up = || length(shift, turn) > length(motion.velocity, motion.spin) * self.dt;
            (joint.has(Joint::MOTOR) && joint.motor_speed != 0.0)
                || (joint.has(Joint::SPRING) && has_sped_up())
        };
        stray > body.thickness.at_most(STRAY)
            && bodies.details[index].joints.iter().any(|&joint| flings(&joints.table[joint]))
    }

    #[inline]
    fn sweep(&self, chosen: impl Iterator<Item = (BodyIx, Slot)>, are_bullets: bool, stops: &mut Vec<Stop>) {
        let (World { bodies, broad, .. }, mut search) = (self.world, self.searches.take());
        let mut test = |body: BodyIx, obstacle: ShapeIx| {
            stops.extend(self.time_of_stop(body, obstacle).map(|time| [body.0, time.to_bits()]))
        };
        search.clear();
        for (body, slot) in chosen {
            let bounds = self.solution.bounds(bodies, body, slot);
            search.add(body.0, bounds.swept());
            if are_bullets {
                broad.search_fast(&bounds, |obstacle| test(body, obstacle));
            }
        }
        if are_bullets {
            broad.search(&mut search)
        } else {
            broad.search_static(&mut search)
        }
        search.hits().for_each(|(body, obstacle)| test(BodyIx(body), obstacle));
        self.searches.release(search);
    }

    /// The share of the step at which one obstacle stops a body.
    fn time_of_stop(&self, body: BodyIx, obstacle: ShapeIx) -> Option<f32> {
        let World { bodies, shapes, settings, .. } = self.world;
        let owner = shapes.table[obstacle].body;
        let stops = (bodies.details[owner].properties.kind == BodyKind::STATIC
            && settings.continuous.is_on())
            || (bodies.table[body].is_bullet && !bodies.table[owner].is_bullet)
            || self.is_flung(body);
        if !stops || shapes.details[obstacle].sensor {
            return None;
        }
        let meets = |&shape: &ShapeIx| {
            !shapes.details[shape].sensor && self.world.filter().can_meet([shape, obstacle])
        };
        self.solution.spans(bodies.motions[body].slot).find_map(|span @ [start, end]| {
            let [own, other] = [body, owner].map(|body| self.solution.leg(bodies, body, span));
            let shares = shapes.of(body).filter(meets).filter_map(|shape| {
                let allowance = (ALLOWANCE.0 * shapes.details[shape].inner_radius).at_most(ALLOWANCE.1);
                time_of_stopping(self.world, (shape, own), (obstacle, other), allowance)
            });
            shares.reduce(f32::at_most).map(|share| start + (end - start) * share)
        })
    }
}

fn stop(World { bodies, settings, .. }: &World, solution: &mut Solution, stops: &mut Vec<Stop>) {
    sort::pairs(stops);
    stops.dedup_by_key(|&mut [body, _]| body);
    for (body, time) in stops.drain(..).map(|[body, time]| (BodyIx(body), f32::from_bits(time))) {
        let slot = bodies.motions[body].slot;
        let whole = solution.displacement(slot).0;
        solution.stop(slot, time);

        // It must not keep the speed from a fall that it has not made.
        let (gravity, velocity) =
            (settings.gravity * bodies.table[body].gravity_scale, solution.velocity(slot).0);
        let unearned = 2.0 * gravity.dot(whole - solution.displacement(slot).0);
        let Vec2 { x, y } = match unearned > 0.0 {
            true => velocity * (1.0 - unearned / velocity.length_squared()).at_least(0.0).sqrt(),
            false => velocity,
        };
        // One that cannot move at all is wedged, and must not gather speed.
        let mut kept = if time == 0.0 { 0.5 } else { 1.0 };
        // Nor may it keep all that a spring would have given it, or the spring would give that twice.
        let (record, body, before) =
            (&mut solution.velocities[slot.index()].0, &bodies.table[body], &bodies.motions[body]);
        let square =
            |velocity: Vec2, spin: f32| velocity.length_squared() + (spin * body.reach) * (spin * body.reach);
        let (start, end) = (square(before.velocity, before.spin), square(Vec2::new(x, y), record[2]));
        if body.has_joints && end > start {
            kept *= ((start + time * (end - start)) / end).sqrt();
        }
        *record = [x, y, record[2], 0.0].map(|speed| speed * kept);
    }
}

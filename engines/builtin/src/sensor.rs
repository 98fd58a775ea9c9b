//! Sensors: pairs that are tested at the end of each step and along the way there, and never solved.

use crate::body::Slot;
use crate::broad::Search;
use crate::narrow::ordered;
use crate::obstacles::{FAST_SHARE, sweep_of};
use crate::pairs::Pairs;
use crate::shape::Shapes;
use crate::solution::Solution;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// A body that ends within this share of its thickness of where it was heading is still in its fat boxes.
const STRAY_SHARE: f32 = 0.1;

#[derive(Default)]
pub struct Scratch {
    search: Search,
    found: Vec<[ShapeIx; 2]>,
}

/// Reports the overlaps that have begun or ended. No body may have moved yet.
pub fn update_sensors(world: &mut World, solution: &Solution, dt: f32, scratch: &mut Scratch) {
    if world.shapes.sensors > 0 {
        find_unpredicted(world, solution, dt, scratch);
        scratch.found.drain(..).for_each(|pair| world.pairs.add_overlap(pair));
    }
    let World { bodies, shapes, broad, settings, pairs: Pairs { overlaps, set, .. }, .. } = world;
    overlaps.retain_mut(|overlap| {
        let ends = overlap.shapes.map(|shape| shapes.table[shape].body);
        let moved =
            std::mem::take(&mut overlap.is_new) || ends.iter().any(|&end| bodies.motions[end].is_awake());
        if moved {
            let sweep = |span| {
                sweep_of(
                    shapes,
                    [0, 1].map(|end| (overlap.shapes[end], solution.leg(bodies, ends[end], span))),
                )
            };
            let touching = sweep([1.0, 1.0]).separation(0.0).1 < 0.0;
            let is_swept = |&body: &BodyIx| {
                let slot = bodies.motions[body].slot;
                (settings.continuous.is_on() || bodies.table[body].is_bullet)
                    && slot != Slot::STILL
                    && solution.is_fast(bodies, body, slot, FAST_SHARE)
            };
            if overlap.touching != touching {
                overlap.touching = touching;
                set.report(overlap.shapes, touching, shapes);
            } else if !touching && let Some(&fast) = ends.iter().rev().find(|end| is_swept(end)) {
                let dip = graze_depth(shapes, overlap.shapes);
                let crosses = solution.spans(bodies.motions[fast].slot).map(sweep).any(|sweep| {
                    let start = sweep.separation(0.0);
                    let time = sweep.time_of_impact(start, |time| sweep.separation(time), [-dip, dip]);
                    time.is_some_and(|time| sweep.separation(time).1 < dip)
                });
                if crosses {
                    [true, false]
                        .into_iter()
                        .for_each(|touching| set.report(overlap.shapes, touching, shapes));
                }
            }
        }
        let [fat_a, fat_b] = overlap.shapes.map(|shape| broad.fat(shape));
        let stays = overlap.touching || (moved && fat_a.overlaps(fat_b));
        if !stays {
            set.remove(overlap.shapes, false, shapes);
        }
        stays
    });
}

/// Metres: a pass that goes no deeper than this may go unnoticed.
fn graze_depth(shapes: &Shapes, [a, b]: [ShapeIx; 2]) -> f32 {
    0.05 * (shapes.table[a].margin + shapes.table[b].margin)
}

/// Finds the pairs of the shapes that a blow has sent out of their fat boxes.
fn find_unpredicted(world: &World, solution: &Solution, dt: f32, Scratch { search, found }: &mut Scratch) {
    let (World { bodies, shapes, broad, .. }, filter) = (world, world.filter());
    let mut add = |body: BodyIx, other: ShapeIx| {
        let pairs = shapes.of(body).map(|shape| [shape, other]);
        let sensed = pairs.filter(|pair| pair.iter().any(|&shape| shapes.details[shape].sensor));
        found.extend(sensed.filter(|&pair| filter.can_meet(pair)).map(|pair| ordered(pair, shapes)));
    };
    search.clear();
    for (body, slot) in
        bodies.slots().filter(|&(body, slot)| solution.is_fast(bodies, body, slot, FAST_SHARE))
    {
        let (motion, (shift, turn)) = (&bodies.motions[body], solution.displacement(slot));
        let stray = (shift - motion.velocity * dt).length()
            + (turn - motion.spin * dt).abs() * bodies.table[body].reach;
        if solution.spans(slot).count() == 1 && stray < STRAY_SHARE * bodies.table[body].thickness {
            continue;
        }
        let bounds = solution.bounds(bodies, body, slot);
        search.add(body.0, bounds.swept());
        broad.search_fast(&bounds, |other| add(body, other));
    }
    broad.search(search);
    search.hits().for_each(|(body, other)| add(BodyIx(body), other));
}

//! Finding what a shape would run into on a leg of its path.

use enginebay_api::Vec2;

use crate::contact::TOUCH_GAPS;
use crate::hull::Corner;
use crate::math::Aabb;
use crate::narrow::{Leg, Sweep, distance_to, ordered};
use crate::shape::Shapes;
use crate::simd::Real;
use crate::table::ShapeIx;
use crate::world::World;

/// A body that moves less than this share of its thickness in a step cannot get its middle past a surface.
pub const FAST_SHARE: f32 = 0.5;
/// How deep a shape may sink into what it has no contact with: a share of its inner radius, and at most so many metres.
const ALLOWANCE: (f32, f32) = (0.15, 0.02);
/// A shape that is deeper in an obstacle than this share of its inner radius is swept by a disc at its centre,
/// whose radius is the same share. It can then still slide and turn, but not cross.
const CORE_SHARE: f32 = 0.5;
/// The share of its allowance that a shape gets if it starts clear of the obstacle.
const ARRIVAL_SHARE: f32 = 0.2;
/// The sine of the angle within which a path skims a surface.
const SKIMMING: f32 = 0.25;

/// The two ends of the way that a shape's centre takes, from the start of its body's leg, and the radius of a disc that
/// holds the shape all along that way.
#[inline]
fn capsule_along(shapes: &Shapes, index: ShapeIx, leg: &Leg) -> ([Vec2; 2], f32) {
    let shape = &shapes.table[index];
    let offset = shape.center.length();
    // A centre that is all but at its body's need not be turned.
    if offset < 0.01 * shape.size {
        return ([Vec2::ZERO, leg.travel], shape.size + offset);
    }
    let ends = [leg.rotation.apply(shape.center), leg.travel + leg.at(1.0).1.apply(shape.center)];
    (ends, shape.size + offset * (0.125 * leg.turn * leg.turn).at_most(2.0))
}

/// A box that holds a shape all along a leg.
pub fn bounds_along(shapes: &Shapes, index: ShapeIx, leg: &Leg) -> Aabb {
    let (([from, to], radius), position) = (capsule_along(shapes, index, leg), Vec2::from(leg.position));
    let rounding = 2.0 * f32::EPSILON * position.x.abs().at_least(position.y.abs());
    Aabb::at(position + from).union(&Aabb::at(position + to)).grown(radius + rounding)
}

/// A quick test of whether a shape stays beyond one face of an obstacle that does not turn.
#[inline]
fn stays_clear(
    shapes: &Shapes,
    (shape, leg): &(ShapeIx, Leg),
    (obstacle, own): &(ShapeIx, Leg),
    depth: f32,
) -> bool {
    let (([from, to], radius), offset) =
        (capsule_along(shapes, *shape, leg), Vec2::from(leg.position - own.position));
    let ends = [offset + from, offset + to - own.travel].map(|point| own.rotation.undo(point));
    let least = radius + shapes.table[*obstacle].radius - depth;
    let is_beyond = |corner: &Corner| ends.iter().all(|&end| corner.normal.dot(end - corner.vertex) > least);
    own.turn == 0.0 && shapes.hulls.of(*obstacle).corners().iter().any(is_beyond)
}

/// The sweep of two shapes, each with its leg.
pub fn sweep_of(shapes: &Shapes, [one, other]: [(ShapeIx, Leg); 2]) -> Sweep<'_> {
    let pair = ordered([one.0, other.0], shapes);
    Sweep { shapes, pair, legs: if pair[0] == one.0 { [one.1, other.1] } else { [other.1, one.1] } }
}

/// The first time at which a shape needs a contact with an obstacle.
pub fn time_of_meeting(world: &World, moving: (ShapeIx, Leg), obstacle: (ShapeIx, Leg)) -> Option<f32> {
    let allowance = (ALLOWANCE.0 * world.shapes.details[moving.0].inner_radius).at_most(ALLOWANCE.1);
    time_of_sinking(world, moving, obstacle, [allowance, ARRIVAL_SHARE * allowance])
}

/// The time at which a shape must be stopped, lest it sink `allowance` metres deeper than it began into an obstacle.
pub fn time_of_stopping(
    world: &World,
    moving: (ShapeIx, Leg),
    obstacle: (ShapeIx, Leg),
    allowance: f32,
) -> Option<f32> {
    let time = time_of_sinking(world, moving, obstacle, [allowance, ARRIVAL_SHARE * allowance])?;
    // What skims through a hollow would lose the rest of its step for a slight overlap, so it gets the whole allowance.
    let travel = moving.1.travel - obstacle.1.travel;
    let skims =
        normal_at(time, &world.shapes, moving, obstacle).dot(travel).abs() < SKIMMING * travel.length();
    if skims { time_of_sinking(world, moving, obstacle, [allowance; 2]) } else { Some(time) }
}

/// The first time at which a shape has sunk deeper than it began into an obstacle that holds it: by the first allowance if it
/// begins touching, and by the second if clear.
fn time_of_sinking(
    world: &World,
    moving: (ShapeIx, Leg),
    obstacle: (ShapeIx, Leg),
    allowances: [f32; 2],
) -> Option<f32> {
    let time = time_of_sinking_in_solid(&world.shapes, moving, obstacle, allowances)?;
    world
        .one_way()
        .stops([moving.0, obstacle.0], || normal_at(time, &world.shapes, moving, obstacle))
        .then_some(time)
}

/// Away from the obstacle.
fn normal_at(time: f32, shapes: &Shapes, moving: (ShapeIx, Leg), obstacle: (ShapeIx, Leg)) -> Vec2 {
    let sweep = sweep_of(shapes, [obstacle, moving]);
    sweep.separation(time).0 * if sweep.pair[0] == obstacle.0 { 1.0 } else { -1.0 }
}

fn time_of_sinking_in_solid(
    shapes: &Shapes,
    moving: (ShapeIx, Leg),
    obstacle: (ShapeIx, Leg),
    [allowance, on_arrival]: [f32; 2],
) -> Option<f32> {
    if stays_clear(shapes, &moving, &obstacle, on_arrival) {
        return None;
    }
    let (sweep, core) =
        (sweep_of(shapes, [obstacle, moving]), CORE_SHARE * shapes.details[moving.0].inner_radius);
    let start = sweep.separation(0.0);
    if start.1 > -core {
        let allowance = if start.1 > TOUCH_GAPS[0] { on_arrival } else { allowance };
        let goal = [start.1.at_most(0.0) - allowance, 0.25 * allowance];
        return sweep.time_of_impact(start, |time| sweep.separation(time), goal);
    }
    let sweep = Sweep { shapes, pair: [obstacle.0, moving.0], legs: [obstacle.1, moving.1] };
    let (distance, center) = (distance_to(shapes, obstacle.0), shapes.table[moving.0].center);
    let separation = |time| sweep.measure(time, |pose| distance(pose.apply(center)));
    let start = separation(0.0);
    if start.1 <= 0.0 {
        return None;
    }
    // A disc that starts in the obstacle shrinks, so that it can slide along. It must not shrink to nothing, or it
    // would creep across step by step.
    let radius = core.at_most(0.5 * start.1).at_least((0.25 * core).at_most(0.999 * start.1));
    sweep.time_of_impact(start, separation, [radius, 0.1 * radius])
}

//! How deep shapes lie in each other.

use enginebay_api::{MAX_VERTICES, Rotation, ShapeDef, Vec2};
use enginebay_world::{Body, Bounds, World};
use rustc_hash::FxHashSet;

/// Metres: shapes this close count as touching, with no overlap. If only overlapping pairs counted, rounding
/// would decide how many flush neighbours dilute an engine's mean.
const TOUCHING: f32 = 0.005;

/// The depths of some pairs of shapes that touch, in metres. Each figure is `None` if there is no pair.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlaps {
    pairs: u64,
    sum: f64,
    worst: f32,
}

impl Overlaps {
    pub fn pairs(self) -> u64 {
        self.pairs
    }

    pub(super) fn merge(&mut self, other: Overlaps) {
        self.pairs += other.pairs;
        self.sum += other.sum;
        self.worst = self.worst.max(other.worst);
    }

    pub fn mean(self) -> Option<f64> {
        (self.pairs > 0).then(|| self.sum / self.pairs as f64)
    }

    pub fn worst(self) -> Option<f64> {
        (self.pairs > 0).then_some(self.worst.into())
    }
}

/// A solid shape where it is now.
struct Placed<'a> {
    body: &'a Body,
    shape: &'a ShapeDef,
    rotation: Rotation,
    bounds: Bounds,
}

/// Of all pairs of shapes that should keep each other out.
pub fn overlap(world: &World) -> Overlaps {
    let mut overlaps = Overlaps::default();
    each_touch(world, |_, _, depth| overlaps.merge(Overlaps { pairs: 1, sum: depth.into(), worst: depth }));
    overlaps
}

/// Tells the bodies and the depth of each such pair that touches, by sweeping along the world's longer side.
pub(super) fn each_touch(world: &World, mut tell: impl FnMut(&Body, &Body, f32)) {
    let mut shapes = Vec::new();
    for body in world.bodies().filter(|body| body.properties().enabled.is_on()) {
        let rotation = Rotation::new(body.state().angle);
        shapes.extend(body.shapes().iter().filter(|shape| !shape.sensor.is_on()).map(|shape| {
            let bounds = Bounds::of_shape(shape, body.state().position, rotation).grown(TOUCHING);
            Placed { body, shape, rotation, bounds }
        }));
    }
    let size = world.bounds().map_or(Vec2::ZERO, |bounds| bounds.max - bounds.min);
    let axis = if size.x >= size.y { Vec2::X } else { Vec2::Y };
    shapes.sort_by(|a, b| a.bounds.min.dot(axis).total_cmp(&b.bounds.min.dot(axis)));
    let jointed = world.joints().map(|joint| joint.def()).filter(|def| !def.collide.is_on());
    let jointed: FxHashSet<_> = jointed.flat_map(|def| [(def.a, def.b), (def.b, def.a)]).collect();

    for (index, a) in shapes.iter().enumerate() {
        let end = a.bounds.max.dot(axis);
        let near = shapes[index + 1..].iter().take_while(|b| b.bounds.min.dot(axis) <= end);
        for b in near.filter(|b| a.bounds.overlaps(b.bounds)) {
            let collide = a.body.id() != b.body.id()
                && (a.body.is_movable() || b.body.is_movable())
                && a.shape.surface.meets(&b.shape.surface)
                && !jointed.contains(&(a.body.id(), b.body.id()));
            if let Some(gap) = collide.then(|| gap(a, b)).filter(|&gap| gap < TOUCHING) {
                tell(a.body, b.body, (-gap).max(0.0));
            }
        }
    }
}

/// The distance between two shapes, or minus the least move that would part them.
fn gap(a: &Placed, b: &Placed) -> f32 {
    // Measured from one body's centre, so that a scene far from the origin loses no digits.
    let place = |placed: &Placed| -> [Vec2; MAX_VERTICES] {
        let offset = placed.body.state().position - a.body.state().position;
        placed.shape.vertices.map(|vertex| offset + placed.rotation.apply(vertex))
    };
    let (points_a, points_b) = (place(a), place(b));
    let (core_a, core_b) = (&points_a[..a.shape.core().len()], &points_b[..b.shape.core().len()]);
    let separation = beyond_faces(core_a, core_b).chain(beyond_faces(core_b, core_a)).reduce(f32::max);
    let apart = || distance_from_edges(core_a, core_b).min(distance_from_edges(core_b, core_a));
    separation.filter(|&separation| separation < 0.0).unwrap_or_else(apart) - a.shape.radius - b.shape.radius
}

fn edges(core: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    core.iter().copied().zip(core.iter().copied().cycle().skip(1))
}

/// How far `points` lie outside each face of a convex core. A segment has two faces, and a point none.
fn beyond_faces(core: &[Vec2], points: &[Vec2]) -> impl Iterator<Item = f32> {
    edges(core).filter_map(move |(from, to)| {
        let along = (to - from).direction()?;
        points.iter().map(|&point| (point - from).cross(along)).reduce(f32::min)
    })
}

fn distance_from_edges(core: &[Vec2], points: &[Vec2]) -> f32 {
    let distances = edges(core).flat_map(|(from, to)| {
        points.iter().map(move |&point| (point - point.nearest_on_segment(from, to)).length())
    });
    distances.fold(f32::INFINITY, f32::min)
}

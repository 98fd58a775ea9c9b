//! Holds manifolds to a plain reference on random shapes.

use std::f32::consts::TAU;

use enginebay_api::{Geometry, ShapeDef, ShapeId, ShapeKind, Vec2};

use super::class::collide;
use crate::math::{Pose, rotation};
use crate::shape::{LINE_SKIN, Shapes};
use crate::table::{BodyIx, ShapeIx};

fn random_shape(random: &mut fastrand::Rng, count: usize, index: u32) -> ShapeDef {
    let (stretch, radius) = (0.3 + random.f32(), 0.05 + 0.3 * random.f32());
    let around = |i: usize| (i as f32 + 0.6 * random.f32()) * TAU / count as f32;
    let vertices: Vec<_> = (0..count).map(around).map(|t| Vec2::new(t.cos(), stretch * t.sin())).collect();
    let def = ShapeDef::new(match (&vertices[..], random.bool()) {
        (&[center], _) => Geometry::Circle { center, radius },
        (&[a, b], true) => Geometry::Capsule { a, b, radius },
        (&[a, b], false) => Geometry::Segment { a, b, previous: None, next: None },
        (vertices, round) => Geometry::Polygon { vertices, radius: if round { radius } else { 0.0 } },
    });
    ShapeDef { id: ShapeId { index, generation: 1 }, ..def }
}

/// How far `b` lies beyond `a` along a direction.
fn clearance(a: &ShapeDef, b: &ShapeDef, pose: &Pose, direction: Vec2) -> f32 {
    let top = a.core().iter().map(|v| v.dot(direction)).fold(f32::MIN, f32::max);
    let bottom = b.core().iter().map(|&v| pose.apply(v).dot(direction)).fold(f32::MAX, f32::min);
    let are_segments = [a, b].iter().all(|shape| shape.kind == ShapeKind::SEGMENT);
    bottom - top - if are_segments { 2.0 * LINE_SKIN } else { a.radius + b.radius }
}

#[test]
fn manifolds_find_the_direction_of_greatest_clearance() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut touching = 0;
    for case in 0..6000 {
        let counts = [random.usize(1..=8), random.usize(1..=8)];
        let a = random_shape(&mut random, counts[0].max(counts[1]), 0);
        let b = random_shape(&mut random, counts[0].min(counts[1]), 1);
        let position = Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 4.5;
        let pose = Pose { position, rotation: rotation(random.f64() * 7.0) };
        let mut shapes = Shapes::default();
        shapes.reserve(BodyIx(1));
        [a, b].iter().for_each(|def| shapes.put(def, BodyIx(1)));
        let manifold = collide(&shapes, [ShapeIx(0), ShapeIx(1)], &pose, f32::MAX);

        let directions = (0..1000).map(|i| (i as f32 * TAU / 1000.0).sin_cos()).map(|(y, x)| Vec2::new(x, y));
        let best = directions.map(|direction| clearance(&a, &b, &pose, direction)).fold(f32::MIN, f32::max);
        let own = clearance(&a, &b, &pose, Vec2::new(manifold.normal.x, manifold.normal.y));
        assert!((own - manifold.separation).abs() < 1e-3, "case {case}: {own} but {manifold:?}");
        // Sharp corners that are apart may settle for a lower bound; all else is exact.
        if best < 0.0 || a.radius + b.radius > 0.0 {
            assert!(manifold.separation > best - 2e-3, "case {case}: {best} but {manifold:?}");
        }
        if (-0.2..-0.01).contains(&best) {
            touching += 1;
            let deepest = manifold.gaps[..manifold.count as usize].iter().copied().fold(f32::MAX, f32::min);
            assert!(deepest < 0.0 && deepest > best - 1e-2, "case {case}: {best} but {manifold:?}");
        }
    }
    assert!(touching > 400, "only {touching} cases touched");
}

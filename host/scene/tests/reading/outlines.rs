//! Outlines become convex pieces and segments.

use std::f32::consts::PI;
use std::f64::consts::TAU;

use enginebay_api::{Geometry, ShapeKind, Vec2};
use enginebay_world::polygon::{self, Point, cross, minus};

use crate::{assert_near, body, one, refusal};

const CUP: &str = "[[0, 0], [3, 0], [3, 2], [2.5, 2], [2.5, 0.5], [0.5, 0.5], [0.5, 2], [0, 2]]";

#[test]
fn winding_start_repeats_and_collinear_points_change_nothing() {
    let untidy = "[[1, 0.5], [2.5, 0.5], [2.5, 2], [2.5, 2], [3, 2], [3, 1], [3, 0], [0, 0], [0, 2], [0.5, 2], \
                  [0.5, 0.5], [1, 0.5]]";
    let clean = body(&format!(r#""polygon": {CUP}"#));
    assert_near(clean.properties().mass, 3.0);
    assert_eq!(body(&format!(r#""polygon": {untidy}"#)).shapes(), clean.shapes());
    assert_eq!(
        body(r#""polygon": [[1, 1], [1, -1], [-1, -1], [-1, 1]]"#).shapes(),
        body(r#""box": [2, 2]"#).shapes()
    );
}

#[test]
fn random_outlines_keep_their_area() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (count, scale, spikiness) =
            (random.usize(3..80), 10f64.powi(random.i32(-2..4)), random.f64().powi(3));
        let corner = |k: usize| {
            let (reach, angle) =
                (scale * (1.0 - 0.9 * spikiness * random.f64()), TAU * k as f64 / count as f64);
            [reach * angle.cos() + scale, reach * angle.sin()]
        };
        let points: Vec<_> = (0..count).map(corner).collect();
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let area: f64 = edges.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum();
        let body = body(&format!(r#""polygon": {points:?}, "rotation": {}"#, count * 7));
        assert_near(body.properties().mass / area as f32, 1.0);
    }
}

#[test]
fn an_outline_may_touch_itself_but_not_cross() {
    let ring = "[[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]]";
    assert_near(body(&format!(r#""polygon": {ring}"#)).properties().mass, 8.0);
    for crossing in [
        "[[0, 3], [2, -3], [-3, 1], [3, 1], [-2, -3]]",
        "[[0, 0], [1, 1], [3, 2], [3, 0], [1, 1], [0, 3]]",
        "[[0, 0], [1, 0], [1, 1], [0, 0], [1, 0], [1, 1]]",
    ] {
        assert!(
            refusal(&one(&format!(r#""polygon": {crossing}"#))).problem.contains("crosses"),
            "{crossing}"
        );
    }
}

#[test]
fn rounding_stays_inside_the_outline() {
    let rounded = body(r#""box": [4, 2], "round": 0.5"#);
    assert_eq!(rounded.bounds().max, Vec2::new(2.0, 1.0));
    assert_near(rounded.properties().mass, 8.0 - (4.0 - PI) * 0.25);

    // Six outer corners are rounded, and the two inner ones stay sharp.
    let cup = body(&format!(r#""polygon": {CUP}, "round": 0.2"#));
    assert_near((cup.bounds().max - Vec2::new(3.0, 2.0)).length() + cup.bounds().min.length(), 0.0);
    assert_near(cup.properties().mass, 3.0 - 6.0 * (1.0 - PI / 4.0) * 0.04);
    assert_eq!(refusal(&one(&format!(r#""polygon": {CUP}, "round": 0.3"#))).field, "bodies[0].round");

    assert_eq!(body(r#""box": [4, 2], "round": 1"#).shapes(), body(r#""capsule": [2, 1]"#).shapes());
    assert_eq!(body(r#""box": [2, 2], "round": 1"#).shapes()[0].kind, ShapeKind::CIRCLE);
}

#[test]
fn a_shape_is_turned_and_then_offset() {
    let body = body(r#""kind": "static", "capsule": [2, 0.5], "rotation": 90, "offset": [5, 0]"#);
    let expected = Geometry::Capsule { a: Vec2::new(5.0, -1.0), b: Vec2::new(5.0, 1.0), radius: 0.5 };
    assert_eq!(body.shapes()[0].geometry(), expected);
}

#[test]
fn a_chains_segments_know_their_neighbours() {
    let [a, b, c] = [Vec2::ZERO, Vec2::new(2.0, 0.0), Vec2::new(2.0, 2.0)];
    let segment = |previous, a, b, next| Geometry::Segment { a, b, previous, next };

    let open = body(r#""kind": "static", "chain": [[0, 0], [1, 0], [2, 0], [2, 0], [2, 2]]"#);
    let outlines: Vec<_> = open.shapes().iter().map(|shape| shape.geometry()).collect();
    assert_eq!(outlines, [segment(None, a, b, Some(c)), segment(Some(a), b, c, None)]);

    let closed = body(r#""kind": "static", "chain": [[0, 0], [2, 0], [2, 2], [0, 0]], "closed": true"#);
    let outlines: Vec<_> = closed.shapes().iter().map(|shape| shape.geometry()).collect();
    let expected =
        [[c, a, b], [a, b, c], [b, c, a]].map(|[other, a, b]| segment(Some(other), a, b, Some(other)));
    assert_eq!(outlines, expected);
}

/// The pieces are convex and small, and hold just the points that the outline does.
#[track_caller]
fn assert_covered(outline: &[Point], random: &mut fastrand::Rng) -> usize {
    let pieces = polygon::split(outline, 0.0).unwrap_or_else(|flaw| panic!("{flaw:?} in {outline:?}")).cores;
    let edges =
        |ring: &[Point]| Vec::from_iter((0..ring.len()).map(|i| (ring[i], ring[(i + 1) % ring.len()])));
    for piece in &pieces {
        let is_behind =
            |(a, b): &(Point, Point)| piece.iter().all(|&it| cross(minus(*b, *a), minus(it, *a)) > -1e-9);
        assert!(
            (3..=8).contains(&piece.len()) && edges(piece).iter().all(is_behind),
            "{piece:?} of {outline:?}"
        );
    }
    let holds = |ring: &[Point], [x, y]: Point| {
        let is_crossed = |(a, b): &(Point, Point)| {
            (a[1] > y) != (b[1] > y) && x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])
        };
        edges(ring).into_iter().filter(is_crossed).count() % 2
    };
    for _ in 0..40 {
        let point = outline[random.usize(..outline.len())].map(|it| it + 2.0 * random.f64() - 1.0);
        assert_eq!(
            pieces.iter().map(|it| holds(it, point)).sum::<usize>(),
            holds(outline, point),
            "{outline:?}"
        );
    }
    pieces.len()
}

#[test]
fn walks_on_a_grid_are_covered_once_or_refused_however_they_touch_themselves() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(3), 0);
    for trial in 0..30_000 {
        let (sin, cos) = f64::from(trial % 3).sin_cos();
        let corners = (0..4 + trial % 7).map(|_| [0; 2].map(|_| f64::from(random.u8(..5))));
        let outline = Vec::from_iter(corners.map(|[x, y]| [x * cos - y * sin, x * sin + y * cos]));
        if polygon::split(&outline, 0.0).is_ok() {
            assert_covered(&outline, &mut random);
            accepted += 1;
        }
    }
    assert!(accepted > 3_000, "{accepted}");
}

#[test]
fn the_longest_outlines_are_covered_by_few_pieces() {
    let polar = |reach: f64, angle: f64| [reach * angle.cos(), reach * angle.sin()];
    let circle = Vec::from_iter((0..10_000).map(|i| polar(50.0, TAU * f64::from(i) / 1e4)));
    let arm =
        |width: f64| (0..5_000).map(move |i| polar(1.0 + width + f64::from(i) / 50.0, f64::from(i) / 20.0));
    let spiral = Vec::from_iter(arm(1.0).chain(arm(0.0).rev()));
    let teeth = (0..9_996).map(|i| [f64::from((i + 1) / 2), if i % 4 < 2 { 9.0 } else { 1.0 }]);
    let comb = Vec::from_iter(teeth.chain([[4_998.0, 0.0], [0.0, 0.0]]));
    for (outline, most) in [(circle, 1_667), (spiral, 5_000), (comb, 5_000)] {
        let pieces = assert_covered(&outline, &mut fastrand::Rng::with_seed(4));
        assert!(pieces <= most, "{pieces}");
    }
}

use enginebay_world::World;

use crate::{assert_near, assert_refused, named, one, one_in_pixels, refusal, scene};

/// The least space between a body that is a circle and any shape of another.
fn least_gap(world: &World) -> f32 {
    let circles = world.bodies().filter(|body| body.shapes()[0].core().len() == 1);
    let gaps = circles.flat_map(|circle| {
        world.bodies().filter(|other| other.id() != circle.id()).flat_map(|other| {
            other
                .shapes()
                .iter()
                .map(|it| other.distance(it, circle.state().position) - circle.shapes()[0].radius)
        })
    });
    gaps.fold(f32::INFINITY, f32::min)
}

#[test]
fn copies_vary_stay_inside_and_overlap_nothing() {
    let mut random = fastrand::Rng::with_seed(5);
    for seed in 0..20 {
        let (width, gap) = (random.u32(12..60), random.f32() * 0.1);
        let area = format!(r#""size": [{width}, {}], "seed": {seed}, "gap": {gap}"#, 600 / width);
        let world = scene(&format!(
            r#"{{ "bodies": [ {{ "kind": "static", "angle": 30, "box": [80, 0.5] }},
                {{ "scatter": {{ "count": 40, {area}, "scale": [0.5, 1.5], "angle": [0, 90] }}, "box": [1, 0.5] }},
                {{ "scatter": {{ "count": 300, {area}, "scale": [0.2, 2] }}, "circle": 0.25, "offset": [3, 1] }} ] }}"#
        ))
        .world;
        assert!((gap - 1e-4..gap + 0.05).contains(&least_gap(&world)), "{area}");
        for bounds in world.bodies().skip(1).map(|body| body.bounds()) {
            let far = bounds.max.max(-bounds.min) * 2.0;
            assert!(far.x <= width as f32 + 1e-4 && far.y <= (600 / width) as f32 + 1e-4, "{area}");
        }
        let radii = || world.bodies().skip(41).map(|body| body.shapes()[0].radius);
        assert!(
            radii().all(|it| (0.05..=0.5).contains(&it))
                && radii().any(|it| it < 0.1)
                && radii().any(|it| it > 0.45)
        );
    }
}

#[test]
fn the_seed_decides_everything() {
    let hash = |seed| {
        scene(&one(&format!(r#""scatter": {{ "count": 9, "size": [9, 9], "seed": {seed} }}, "circle": 0.3"#)))
            .world
            .hash()
    };
    assert!(hash(1) == hash(1) && hash(1) != hash(2));
    // The fifth and sixth numbers of SplitMix64 from zero: a copy draws its scale, angle, speed and heading first.
    let [x, y] =
        [0x1b39_896a_51a8_749b_u64, 0x53cb_9f0c_747e_a2ea].map(|it| it as i64 as f32 / 2f32.powi(63));
    crate::assert_at(
        crate::body(r#""scatter": { "count": 1, "size": [4, 4] }, "circle": 1"#).motion().position,
        [x, y],
    );
}

#[test]
fn a_row_in_pixels_scales_masses_and_adds_speed() {
    let row = r#""name": "b", "scatter": { "count": 2, "size": [1000, 0], "scale": [2, 2], "speed": [100, 100] },
                 "position": [0, 150], "circle": 10, "mass": 3"#;
    let world = scene(&one_in_pixels(row)).world;
    let body = named(&world, "b.1");
    assert_eq!((body.motion().position.y, body.shapes()[0].radius, body.properties().mass), (3.0, 0.4, 12.0));
    assert_near(body.motion().velocity.length(), 2.0);
}

#[test]
fn what_cannot_be_scattered_is_refused() {
    let refused = |fields: &str, field: &str, at, words| {
        let text = one(&format!(r#""circle": 1, "scatter": {{ "count": 50, {fields} }}"#));
        assert_refused(&text, &format!("bodies[0].scatter.{field}"), at, words);
    };
    refused(r#""size": [2, 2]"#, "count", "50", "only 1 of 50 found room");
    refused(r#""size": [9, -1]"#, "size", "[9", "zero or more");
    refused(r#""size": [9, 9], "scale": [2, 1]"#, "scale", "[2", "low value first");
    refused(r#""size": [9, 9], "scale": [0, 1]"#, "scale", "[0", "above zero");
    assert_refused(
        &one(r#""scatter": { "count": 2, "size": [0, 0] }"#),
        "bodies[0].scatter",
        "{",
        "needs a shape",
    );
    let both = one(r#""circle": 1, "grid": {}, "scatter": { "count": 1, "size": [9, 9] }"#);
    assert_refused(&both, "bodies[0].scatter", "{", "beside `grid`");
    let entry = r#"{ "circle": 1, "scatter": { "count": 1, "size": [0, 0] } }"#;
    let error = refusal(&format!(r#"{{ "bodies": [{}] }}"#, [entry; 201].join(",")));
    assert_eq!((&*error.field, error.problem.ends_with("limit of 200")), ("bodies[200].scatter", true));
}

use crate::{one, refusal, scene};

fn places(text: &str) -> Vec<[f32; 2]> {
    scene(text).world.bodies().map(|body| [body.motion().position.x, body.motion().position.y]).collect()
}

#[test]
fn a_grid_is_centred_on_its_position_and_rises_from_it() {
    let touching = one(r#""grid": { "columns": 3, "rows": 2 }, "position": [10, 1], "box": [2, 1]"#);
    assert_eq!(places(&touching), [[8., 1.], [10., 1.], [12., 1.], [8., 2.], [10., 2.], [12., 2.]]);
    let staggered = one(r#""grid": { "rows": 3, "spacing": [0, 4], "stagger": 0.5 }, "circle": 1"#);
    assert_eq!(places(&staggered), [[0., 0.], [0.5, 4.], [0., 8.]]);
}

#[test]
fn a_pyramid_rises_toward_the_top_of_the_view() {
    let text = r#"{ "units": { "pixels_per_metre": 10, "y": "down" },
                    "bodies": [ { "pyramid": { "base": 2 }, "position": [0, 100], "box": [10, 10] } ] }"#;
    assert_eq!(places(text), [[-0.5, 10.], [0.5, 10.], [0., 9.]]);
}

#[test]
fn a_grid_of_pyramids_leaves_room_for_each() {
    let text = one(r#""grid": { "columns": 2 }, "pyramid": { "base": 2 }, "box": [1, 1]"#);
    assert_eq!(places(&text), [[-1.5, 0.], [-0.5, 0.], [-1., 1.], [0.5, 0.], [1.5, 0.], [1., 1.]]);
}

#[test]
fn jitter_is_splitmix64_from_zero() {
    let first_two = [0xe220_a839_7b1d_cdaf_u64, 0x6e78_9e6a_a1b9_65f4]
        .map(|it| (it as i64 as f64 / 2f64.powi(63)) as f32);
    assert_eq!(places(&one(r#""grid": { "jitter": 1 }, "circle": 1"#)), [first_two]);
}

#[test]
fn copies_are_numbered_in_the_scenes_order_and_can_be_jointed() {
    let scene = scene(
        r#"{ "bodies": [ { "name": "first", "circle": 1 },
                         { "name": "link", "grid": { "columns": 2 }, "circle": 1 }, { "circle": 1 } ],
             "joints": [ { "kind": "distance", "a": "link.0", "b": "link.1" } ] }"#,
    );
    let labels: Vec<_> = scene.world.bodies().map(|body| body.label()).collect();
    assert_eq!(labels, ["first", "link.0", "link.1", "body 3"]);
    assert_eq!(scene.world.joints().next().unwrap().def().length, 2.0);
}

#[test]
fn the_limits_are_held_before_any_generator_runs() {
    // The first entry would be refused for its mass, if it were ever made.
    let million = r#"{ "grid": { "columns": 1000, "rows": 1000 }, "circle": 1, "mass": 0 }"#;
    let error = refusal(&format!(r#"{{ "bodies": [{million}, {million}, {million}] }}"#));
    assert_eq!(error.field, "bodies[2].grid");
    assert_eq!(error.problem, "brings the scene to 3,000,000 bodies, above the limit of 2,000,000");

    let most = r#""grid": { "columns": 2e6, "rows": 2e6 }, "pyramid": { "base": 2e6 }, "circle": 1"#;
    assert!(refusal(&one(most)).problem.contains("bodies, above the limit"));
    let chains = r#""grid": { "rows": 2e6 }, "chain": [[0, 0], [1, 1], [2, 0], [3, 1]]"#;
    assert!(refusal(&one(chains)).problem.contains("6,000,000 shapes"));
    let points = format!(r#""polygon": [{}]"#, ["[0, 0]"; 10_001].join(","));
    assert!(refusal(&one(&points)).problem.contains("limit of 10,000"));
}

#[test]
fn a_stack_rises_and_may_step_sideways() {
    let row = one(r#""stack": { "count": 2 }, "grid": { "columns": 2 }, "box": [2, 1]"#);
    assert_eq!(places(&row), [[-1., 0.], [-1., 1.], [1., 0.], [1., 1.]]);
    let stairs = crate::one_in_pixels(r#""stack": { "count": 3, "spacing": [100, 50] }, "box": [100, 50]"#);
    assert_eq!(places(&stairs), [[0., 0.], [2., -1.], [4., -2.]]);
}

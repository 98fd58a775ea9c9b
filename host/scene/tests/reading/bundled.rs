use std::collections::BTreeSet;

use enginebay_api::Feature;
use enginebay_scene::Summary;

use crate::scene;

#[test]
fn every_bundled_scene_loads_cleanly_and_describes_itself() {
    let all = enginebay_scenes::all();
    for bundled in &all {
        let scene = scene(bundled.text);
        assert_eq!(scene.warnings, [""; 0], "{}", bundled.name);
        assert!((20..=100).contains(&scene.description.len()), "{}", bundled.name);
        let (world, summary) = (&scene.world, Summary::parse(bundled.text, bundled.name).unwrap());
        assert_eq!(
            (summary.bodies as usize, summary.joints as usize, summary.needs),
            (world.body_count(), world.joints().count(), world.needs().into_keys().collect()),
        );
        assert_eq!(enginebay_scenes::find(&bundled.name.to_uppercase()), Some(*bundled));
    }
    assert!(all.contains(&enginebay_scenes::opening()));
}

#[test]
fn the_gallery_shows_every_shape_and_joint() {
    use Feature::*;
    let gallery = enginebay_scenes::all().into_iter().filter(|it| !it.is_benchmark());
    let shown: BTreeSet<_> = gallery.flat_map(|it| scene(it.text).world.needs().into_keys()).collect();
    let shapes =
        [Circle, Polygon, RoundedPolygon, Capsule, StaticSegment, Compound, Sensor, FilterMask, FilterGroup];
    let joints = [Distance, DistanceLimit, DistanceSpring, Revolute, Prismatic, Weld, Wheel];
    for feature in shapes.iter().chain(&joints) {
        assert!(shown.contains(feature), "{feature}");
    }
}

#[test]
fn two_scenes_need_no_more_than_circles_rods_and_static_boxes() {
    for name in ["galton", "cradle"] {
        let needs = scene(enginebay_scenes::find(name).unwrap().text).world.needs();
        for feature in needs.into_keys().filter(|feature| feature.is_structure()) {
            assert!(
                matches!(feature, Feature::Circle | Feature::Distance | Feature::StaticPolygon),
                "{name}"
            );
        }
    }
}

#[test]
fn the_benchmarks_have_their_stated_sizes() {
    for (name, movable, steps) in [
        ("large-pyramid", 5050, 500),
        ("many-pyramids", 22_000, 200),
        ("tumbler", 2026, 750),
        ("smash", 9601, 300),
        ("joint-grid", 9993, 500),
        ("spinner", 6001, 500),
        ("junkyard", 8000, 800),
        ("washer", 8100, 500),
        ("compounds", 3000, 500),
        ("circles", 10_000, 300),
        ("circles-100k", 100_000, 300),
    ] {
        let scene = scene(enginebay_scenes::find(name).unwrap().text);
        let count = scene.world.bodies().filter(|body| body.is_movable()).count();
        assert_eq!((count, scene.steps, scene.world.settings().hz), (movable, Some(steps), 60.0), "{name}");
    }
}

#[test]
fn a_summary_counts_the_copies_that_it_does_not_make() {
    let text = r#"{ "bodies": [ { "rope": { "links": 4, "to": [2, 0] }, "grid": { "rows": 300000 } } ] }"#;
    let summary = Summary::parse(text, "ropes").unwrap();
    assert_eq!((summary.bodies, summary.joints), (1_200_000, 1_200_000));
}

#[test]
fn the_million_has_about_5000_active_bodies() {
    let world = scene(enginebay_scenes::find("million").unwrap().text).world;
    let active = world.bodies().filter(|body| body.is_movable()).count();
    assert!(world.body_count() == 1_000_000 && (4500..5500).contains(&active), "{active}");
}

#[test]
fn every_whole_example_in_the_manual_loads_cleanly() {
    for (page, examples) in
        [("scenes", 4), ("generators", 8), ("systems", 6), ("questions", 1), ("characters", 1)]
    {
        let path = format!("{}/../../docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
        let manual = std::fs::read_to_string(path).unwrap();
        let blocks = manual.split("```json\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        // One that includes other files is not whole.
        let blocks = blocks.filter(|text| !text.contains("\"include\""));
        let warnings: Vec<_> = blocks.map(|text| scene(text).warnings).collect();
        assert_eq!(warnings, vec![[""; 0]; examples], "{page}");
    }
}

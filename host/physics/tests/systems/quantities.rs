//! The language of quantities, on runs whose answers are known.

use enginebay_scene::Scene;
use enginebay_world::quantity::{Expectation, Judgement, Monitor, Probe, Unit, quoted, renamed};

use crate::rig::Rig;

/// At 100 Hz, with this much gravity.
fn scene(gravity: f32, fields: &str) -> Scene {
    let text = format!(r#"{{ "hz": 100, "sleep": false, "gravity": [0, {}], {fields} }}"#, -gravity);
    Scene::parse(&text, "test").unwrap_or_else(|error| panic!("{error}"))
}

/// Each quantity comes to that value, within that tolerance.
#[track_caller]
fn assert_measures(scene: &Scene, seconds: f64, answers: &[(&str, f32, f32)]) {
    for &(text, wanted, within) in answers {
        let (quantity, mut world) = (scene.quantity(text).unwrap(), scene.world.clone());
        world.provide(quantity.needs());
        let mut probe = Probe::new(&quantity, &world, scene.units.pixels_per_metre);
        let mut rig = Rig::new(world);
        for _ in 0..(seconds * 100.0).round() as u32 {
            rig.ticks(1);
            probe.observe(&rig.world);
        }
        let found = probe.value(&rig.world);
        let is_right =
            found == wanted || (found - wanted).abs() <= within || (found.is_nan() && wanted.is_nan());
        assert!(is_right, "`{text}` is {found}, and not {wanted} ± {within}");
    }
}

fn judge(scene: &Scene, seconds: f64, line: &str) -> Judgement {
    let (expectation, mut world) = (scene.expectation(line).unwrap(), scene.world.clone());
    world.provide(expectation.needs());
    let mut monitor = Monitor::new(&expectation, &world, scene.units.pixels_per_metre);
    let mut rig = Rig::new(world);
    for _ in 0..(seconds * 100.0).round() as u32 {
        rig.ticks(1);
        monitor.observe(&rig.world);
    }
    assert_eq!(monitor.holds(&rig.world), monitor.judge(&rig.world).passed, "{line}");
    monitor.judge(&rig.world)
}

/// A cart that crosses a gate from 1.5 s to 2.5 s, and three pucks at x = -2, 0 and 2.
fn yard() -> Scene {
    scene(
        0.0,
        r#""bodies": [
            { "name": "cart", "circle": 0.5, "position": [0, 9], "velocity": [2, 0], "spin": -100, "mass": 3 },
            { "name": "the gate", "kind": "static", "circle": 0.5, "position": [4, 9], "sensor": true },
            { "name": "puck", "grid": { "columns": 3, "spacing": [2, 0] }, "circle": 0.5, "velocity": [0, -1] } ]"#,
    )
}

#[test]
fn a_body_is_read_at_the_end_or_over_a_stretch_of_time() {
    let answers = [
        ("x cart", 6.0, 1e-3),
        ("X #0", 6.0, 1e-3),
        ("moved puck.1", 3.0, 1e-3),
        ("angle cart", -300.0, 0.1),
        ("tilt cart", 60.0, 0.1),
        ("slip puck.0", 90.0, 1e-3),
        ("max angle cart", -1.0, 0.01),
        ("max abs angle cart", 300.0, 0.1),
        ("max tilt cart", 180.0, 0.1),
        ("mean x cart", 3.01, 1e-3),
        ("range x cart", 5.98, 1e-3),
        ("x cart at 0", 0.0, 0.0),
        ("x cart at 1.504", 3.0, 1e-3),
        ("x cart at 4", f32::NAN, 0.0),
        ("max x cart until 4", 6.0, 1e-3),
        ("min x cart after 1 until 2", 2.02, 1e-3),
        ("max x cart after 1 until 2", 4.0, 1e-3),
        ("y puck.0 at (x cart > 1.01)", -0.51, 1e-3),
        ("distance 'the gate' cart", 2.0, 1e-3),
        ("turn cart puck.0", 300.0, 0.1),
        ("time", 3.0, 0.0),
    ];
    assert_measures(&yard(), 3.0, &answers);
}

#[test]
fn conditions_give_times_and_counts() {
    let answers = [
        ("first (x cart > 3.01)", 1.51, 0.0),
        ("first (x cart > -1)", 0.0, 0.0),
        ("first (x cart > 99)", f32::INFINITY, 0.0),
        ("first (x cart > 1.01 and y puck < -1.005)", 1.01, 0.0),
        ("first (x cart > 1.01 or y puck < -1.005)", 0.51, 0.0),
        ("first (entries 'the gate' cart)", 1.5, 0.021),
        ("first (inside cart = 0) after 2", 2.5, 0.021),
        ("duration (inside cart)", 1.0, 0.021),
        ("times (80 < tilt cart < 100)", 2.0, 0.0),
        ("entries cart", 1.0, 0.0),
        ("exits cart 'the gate' until 2", 0.0, 0.0),
        ("entries puck", 0.0, 0.0),
        ("begins cart", 0.0, 0.0),
    ];
    assert_measures(&yard(), 3.0, &answers);
}

#[test]
fn a_group_gives_one_number_and_an_expectation_judges_its_worst() {
    let answers = [
        ("x puck", 0.0, 1e-6),
        ("max x puck.*", 2.0, 0.0),
        ("min x puck", -2.0, 0.0),
        ("highest x puck", 2.0, 0.0),
        ("total abs x puck", 4.0, 0.0),
        ("count puck", 3.0, 0.0),
        ("count *", 5.0, 0.0),
        ("count (x puck > -1 and x puck < 1 or x puck < -1)", 2.0, 0.0),
        ("count (x puck > -1 and x cart > 1)", 2.0, 0.0),
    ];
    assert_measures(&yard(), 1.0, &answers);
    for (line, expected, measured, worst, passed) in [
        ("x puck = 0.5 ± 2.5", "0.5 ± 2.5", -2.0, Some("puck.0"), true),
        ("max x puck.* < 2", "< 2", 2.0, Some("puck.2"), false),
        ("-2 <= x puck < 2", ">= -2 and < 2", 2.0, Some("puck.2"), false),
        ("2 >= x puck", "<= 2", 2.0, Some("puck.2"), true),
        ("x puck.2 = 9 or mass cart > 0", "> 0", 3.0, None, true),
        ("x puck.2 = 9 or notices > 0", "9", 2.0, None, false),
        ("x puck.2==2+-0 and mass cart>3", "> 3", 3.0, None, false),
    ] {
        let it = judge(&yard(), 1.0, line);
        assert_eq!(
            (&*it.expected, it.measured, it.worst_of.as_deref(), it.passed),
            (expected, measured, worst, passed)
        );
    }
}

#[test]
fn a_judgement_is_settled_once_no_tick_can_change_it() {
    for (line, seconds, passed, settled) in [
        ("x cart > 1.99 within 1", 0.5, false, false),
        ("x cart > 1.99 within 1", 1.0, true, true),
        ("x cart > 2.01 within 1", 1.5, false, true),
        ("x cart > 99 within 1", 1.5, false, true),
        ("first (x cart > 99) > 1", 0.5, true, false),
        ("max tilt cart < 60", 0.5, true, false),
        ("max tilt cart < 60", 1.0, false, true),
        ("min y puck > -0.5 or x cart > 0", 1.0, true, false),
        ("min y puck > -0.5 and x cart > 0", 1.0, false, true),
        ("entries cart", 2.0, true, true),
        ("x cart > 0 at 1", 0.5, false, false),
        ("x cart > 0 at 1", 1.0, true, true),
    ] {
        let judged = judge(&yard(), seconds, line);
        assert_eq!((judged.passed, judged.settled), (passed, settled), "`{line}` after {seconds} s");
    }
}

#[test]
fn a_time_that_never_comes_tells_how_close_its_condition_came() {
    let closest = |line| judge(&yard(), 3.0, line).closest.map(|it| (it.quantity, it.value.round(), it.unit));
    assert_eq!(
        closest("distance puck.2 cart < 1 within 2"),
        Some(("distance puck.2 cart".into(), 9.0, Unit::Length))
    );
    assert_eq!(closest("tilt cart > 200 within 2"), Some(("tilt cart".into(), 180.0, Unit::Angle)));
    assert_eq!(closest("tilt cart > 100 within 0.1"), None);
}

#[test]
fn joints_tell_their_angle_travel_and_load_in_the_scenes_units() {
    let scene = scene(
        500.0,
        r#""units": { "pixels_per_metre": 50 },
        "bodies": [ { "name": "arm", "box": [50, 5], "angle": 30 }, { "name": "car", "box": [9, 9], "position": [200, 0] },
            { "name": "bob", "circle": 9, "position": [400, -75], "mass": 2 }, { "name": "weak", "circle": 9, "position": [600, 0] } ],
        "joints": [
            { "name": "hinge", "kind": "revolute", "b": "arm", "anchor": [0, 0], "limits": [-10, 80], "motor": { "speed": 20, "max_force": 99 } },
            { "name": "rail", "kind": "prismatic", "b": "car", "anchor": [200, 0], "axis": [0, 1], "limits": [-40, 0] },
            { "name": "rod", "kind": "distance", "b": "bob", "anchor_a": [400, 0] },
            { "name": "glue", "kind": "weld", "b": "weak", "anchor": [600, 0], "break_force": 0.01 } ]"#,
    );
    let answers = [
        ("angle hinge", 20.0, 0.3),
        ("angle arm", 50.0, 0.3),
        ("travel hinge", 20.0, 0.3),
        ("joint_angle rail", 0.0, 0.01),
        ("travel rail", -40.0, 0.3),
        ("span rod", 75.0, 0.1),
        ("reaction rod", 20.0, 0.1),
        ("vy weak", -495.0, 1.0),
        ("broken *", 1.0, 0.0),
        ("first (broken glue)", 0.02, 0.0),
        ("span glue", f32::NAN, 0.0),
    ];
    assert_measures(&scene, 1.0, &answers);
    let unit = |line| judge(&scene, 0.0, line).unit;
    assert_eq!(["max travel hinge > 0", "travel rail > 0"].map(unit), [Unit::Angle, Unit::Length]);
}

#[test]
fn spawns_count_while_they_live_and_their_extremes_and_events_stay() {
    let scene = scene(
        10.0,
        r#""bodies": [ { "name": "floor", "kind": "static", "position": [0, -1], "box": [40, 2] } ],
        "emitters": [ { "name": "drop", "rate": 2, "stop": 1.9, "release_on_contact": true, "body": { "position": [0, 5.1], "circle": 0.1 } } ]"#,
    );
    let answers = [
        ("count drop", 0.0, 0.0),
        ("max count drop until 0.9", 2.0, 0.0),
        ("y drop", f32::NAN, 0.0),
        ("max speed drop", 10.0, 0.15),
        ("max moved drop", 5.0, 0.05),
        ("begins floor drop", 4.0, 0.0),
        ("ends drop floor", 4.0, 0.0),
        ("highest ends floor drop*", 1.0, 0.0),
        ("touching floor", 0.0, 0.0),
    ];
    assert_measures(&scene, 4.0, &answers);
    assert!(judge(&scene, 4.0, "begins floor drop* = 1").passed);
    assert!(!judge(&scene, 4.0, "y drop > -99").passed);
}

#[test]
fn a_body_far_from_the_focus_of_the_chunks_is_still_measured() {
    let scene = scene(
        0.0,
        r#""chunks": { "focus": "ball" }, "bodies": [ { "name": "ball", "circle": 1, "velocity": [200, 0] },
        { "name": "home", "circle": 1, "position": [0, 5] }, { "name": "far", "circle": 1, "position": [400, 5] } ]"#,
    );
    let answers = [
        ("min x far", 400.0, 0.0),
        ("y home", 5.0, 0.0),
        ("min count *", 3.0, 0.0),
        ("distance home ball", 400.0, 0.1),
    ];
    assert_measures(&scene, 2.0, &answers);
}

#[test]
fn a_mistake_says_what_to_write() {
    let (scene, deep) = (yard(), format!("{}x cart > 1{}", "(".repeat(40), ")".repeat(40)));
    for (line, advice) in [
        ("", "expected a quantity"),
        ("sped cart > 1", "did you mean `speed`?"),
        ("height cart > 1", "did you mean `y`?"),
        ("cart.x > 1", "did you mean `x cart`?"),
        ("x crat > 1", "no body is called \"crat\"; did you mean `cart`?"),
        ("x gate > 1", "did you mean `'the gate'`?"),
        ("x the gate > 1", "a name with spaces goes in single quotes"),
        ("x 'the gate > 1", "never closed"),
        ("x cart", "expected a bound"),
        ("x > 1", "expected the name of a body"),
        ("x cart > 1,5", "a number with a decimal point and no unit"),
        ("x cart > nan", "expected a number"),
        ("x cart > 1 whithin 5", "did you mean `within`?"),
        ("x cart > 1 at -1", "zero or more"),
        ("1 < x cart > 3", "must point the same way"),
        ("first x cart > 1", "a condition in brackets"),
        ("first (x cart > 1 < 5", "expected `)`"),
        ("travel cart > 1", "is a body, and a joint is needed"),
        ("distance puck puck.* > 1", "one must be a single body"),
        ("abs max x cart > 1", "`abs` goes after"),
        (&deep, "nested deeper"),
        (&"max ".repeat(300), "longer than the limit of 1,000"),
    ] {
        let mistake = scene.expectation(line).unwrap_err().to_string();
        assert!(mistake.contains(advice), "`{line}`: {mistake}");
    }
    assert!(scene.quantity("x cart > 3").unwrap_err().to_string().contains("`first (...)`"));
}

#[test]
fn any_name_can_be_quoted_and_renamed() {
    for name in ["cart", "a b", "at", "it's", "'", "a*", "#1", "a<b", "(", "x", "\"q\"", " a", "1+-2", "é.0"]
    {
        let line = renamed("first (x old.1>3) < 5 and begins older old", "old", name).unwrap();
        let names = line.parse::<Expectation>().unwrap().names();
        assert_eq!(names, [&format!("{name}.1"), "older", name], "{line}");
        assert!(line.ends_with(&quoted(name)));
    }
    assert_eq!(renamed("max x max.* < 1", "max", "y").as_deref(), Some("max x y.* < 1"));
    assert_eq!(renamed("x cart > 1", "x", "y"), None);
}

#[test]
fn no_sequence_of_words_panics() {
    let words = "x cart puck * #1 max abs first count times total begins distance touching travel at after until \
                 within and or ( ) ( ) < > = ± 0 1 -1 1e38 ' time moved";
    let (words, scene): (Vec<_>, _) = (words.split(' ').collect(), yard());
    let (mut random, mut valid) = (fastrand::Rng::with_seed(14), 0);
    for _ in 0..100_000 {
        let line: Vec<_> = (0..random.usize(1..9)).map(|_| words[random.usize(..words.len())]).collect();
        if line.join(" ").parse::<Expectation>().is_ok_and(|it| it.check(&scene.world).is_ok()) {
            judge(&scene, 0.02, &line.join(" "));
            valid += 1;
        }
    }
    assert!(valid > 20, "{valid}");
}

/// A crate on two tiles, in front of a wall, behind which a guard stands in a zone.
fn courtyard(units: &str) -> Scene {
    let bodies = r#""bodies": [
        { "name": "tile", "kind": "static", "grid": { "columns": 2 }, "position": [0, -1], "box": [20, 2] },
        { "name": "crate", "position": [-4, 0.5], "box": [1, 1] },
        { "name": "wall", "kind": "static", "position": [3, 1], "box": [1, 2] },
        { "name": "guard", "position": [6, 0.5], "circle": 0.5, "angle": 180 },
        { "name": "zone", "kind": "static", "position": [6, 1], "box": [2, 3], "sensor": true } ]"#;
    scene(10.0, &format!("{units} {bodies}"))
}

#[test]
fn queries_measure_before_the_first_tick_and_after_it() {
    let answers = [
        ("ray crate down", 0.5, 0.01),
        ("ray crate right", 6.5, 0.01),
        ("ray crate 0 guard", 9.5, 0.01),
        ("ray crate [1, 0] zone", 9.0, 0.01),
        ("ray guard 0 local", 2.5, 0.01),
        ("ray [3,5] -90", 3.0, 1e-6),
        ("ray [ 0, 4 ] [-1, -1]", 4.95, 0.02),
        ("ray crate up", f32::INFINITY, 0.0),
        ("clearance crate right", 6.0, 0.01),
        ("clearance crate down", 0.0, 0.005),
        ("clearance crate left", f32::INFINITY, 0.0),
        ("sees crate guard", 0.0, 0.0),
        ("sees [3, 9] tile", 2.0, 0.0),
        ("overlaps zone", 1.0, 0.0),
        ("overlaps zone crate", 0.0, 0.0),
        ("overlaps guard zone", 1.0, 0.0),
        ("overlaps crate", 1.0, 0.0),
        ("overlaps [3, 1]", 1.0, 0.0),
        ("overlaps [7, 2] [-5, 0.2]", 3.0, 0.0),
        ("overlaps [7, 2] [-5, 0.2] guard", 1.0, 0.0),
    ];
    [0.0, 0.5].into_iter().for_each(|seconds| assert_measures(&courtyard(""), seconds, &answers));
    assert_measures(&courtyard(r#""units": { "pixels_per_metre": 2 },"#), 0.0, &answers);
    assert!(judge(&courtyard(""), 0.1, "overlaps zone guard and sees crate wall").passed);
}

#[test]
fn a_mistake_in_a_query_says_what_to_write() {
    for (text, advice) in [
        ("ray crate", "a direction"),
        ("ray crate [0, 0]", "must not be"),
        ("ray [1 2] up", "a point, such as"),
        ("overlaps [1, 2", "a point, such as"),
        ("clearance [0, 0] up", "needs a body"),
        ("sees crate", "the name of a body"),
        ("ray crate up gard", "did you mean `guard`"),
    ] {
        let message = courtyard("").quantity(text).unwrap_err().to_string();
        assert!(message.contains(advice), "`{text}`: {message}");
    }
    assert_eq!(renamed("ray a [0, 1] a.b < 2", "a", "c").unwrap(), "ray c [0, 1] c.b < 2");
}

#[test]
fn blows_are_measured_by_the_hardest_so_far() {
    let fields = r#""bodies": [ { "name": "floor", "kind": "static", "position": [0, -1], "box": [9, 2] },
        { "name": "ball", "position": [0, 5.5], "circle": 0.5, "mass": 2, "restitution": 0.5 } ]"#;
    let answers = [
        ("impulse ball floor", 30.0, 0.1),
        ("impact_speed ball", 10.0, 0.03),
        ("impulse ball until 0.9", 0.0, 0.0),
        ("impulse floor after 1.5", 15.0, 0.2),
    ];
    assert_measures(&scene(10.0, fields), 3.0, &answers);
}

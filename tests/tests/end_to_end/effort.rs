//! `--effort` in `bench` and `compare`. No test asserts a time.

use std::fs;

use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Sandbox, list, number};
use serde_json::{Value, json};

fn factors(curve: &Value) -> Vec<f64> {
    list(&curve["levels"]).iter().map(|level| number(&level["factor"])).collect()
}

#[test]
fn each_engine_raises_the_settings_that_it_names_and_its_errors_fall() {
    let sandbox = Sandbox::new();
    let options = "--steps 60 --quick --engines box2d,rapier,chipmunk";
    let report = sandbox.json(&format!("bench bridge {options} --effort --chart cost.svg"));
    let scene = &report["scenes"][0];
    let [box2d, rapier, chipmunk] = list(&scene["effort"]) else { panic!("{report}") };
    assert_eq!([factors(box2d), factors(rapier)], [[0.5, 1.0, 2.0, 4.0, 8.0]; 2]);
    assert_eq!(factors(chipmunk), [1.0, 2.0, 4.0, 8.0], "it cannot take half a substep");
    let most = &box2d["levels"][4];
    assert_eq!(most["settings"], json!({ "substeps": 32.0, "contact_hz": 240.0, "joint_hz": 480.0 }));
    assert_eq!(box2d["levels"][1]["errors"], scene["results"][0]["errors"]);
    for curve in [box2d, rapier, chipmunk] {
        let gaps: Vec<_> =
            list(&curve["levels"]).iter().map(|it| number(&it["errors"]["joint_gap"])).collect();
        assert!(gaps[gaps.len() - 1] < gaps[0] / 2.0, "{curve}");
    }
    let again = sandbox
        .json(&format!("bench bridge --steps 60 --quick --engines {}", most["engine"].as_str().unwrap()));
    assert_eq!(again["scenes"][0]["results"][0]["errors"], most["errors"]);

    let svg = fs::read_to_string(sandbox.path().join("cost.svg")).unwrap();
    let chart = roxmltree::Document::parse(&svg).unwrap();
    let texts: Vec<_> = chart.descendants().filter_map(|node| node.text()).map(str::trim).collect();
    assert!(["bridge: joint gap", "rapier", "8x"].iter().all(|text| texts.contains(text)), "{texts:?}");
}

#[test]
fn the_user_chooses_the_setting_and_the_levels_and_given_values_count_as_one() {
    let sandbox = Sandbox::new();
    let engines = "--engines chipmunk:iterations=20,box2d:substeps=100,rapier";
    let choices =
        "--effort-setting chipmunk:iterations --effort-setting relax_iterations --effort-levels 3,1,1";
    let report = sandbox.json(&format!("compare hammer --steps 9 {engines} {choices} --report page.html"));
    let [chipmunk, box2d, rapier] = list(&report["effort"]) else { panic!("{report}") };
    assert_eq!(chipmunk["levels"][1]["engine"], "chipmunk:iterations=60");
    assert_eq!(factors(box2d), [1.0], "300 substeps are out of range");
    assert_eq!(rapier["levels"][1]["settings"], json!({ "relax_iterations": 3.0 }));
    assert!(fs::read_to_string(sandbox.path().join("page.html")).unwrap().contains("Error against cost"));
}

#[test]
fn a_setting_that_cannot_be_an_effort_is_refused_before_any_run() {
    for (option, message) in [
        ("--effort-setting wheels", "fits no engine here"),
        ("--effort-setting absent:substeps", "fits no engine here"),
        ("--effort-setting box2d:wheels", "box2d has no setting `wheels`"),
        ("--effort-setting spin_cap", "is not a number"),
        ("--effort-setting idle_speed", "must start above zero"),
        ("--effort-levels 0", "above zero"),
        ("--effort-levels 1000", "out of its range"),
    ] {
        Sandbox::new()
            .run(&format!("bench hammer --engines box2d,chipmunk {option}"))
            .exits(2)
            .tells(message);
    }
}

#[test]
fn an_engine_without_an_effort_is_one_point_and_a_failed_level_is_reported() {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "plain");
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "crash");
    let outcome =
        sandbox.run("compare hammer --steps 9 --engines plain,crash,absent --chart cost.svg --json");
    let report = outcome.exits(1).tells("plain names no effort setting").json();
    let [plain, crash] = list(&report["effort"]) else { panic!("{report}") };
    assert_eq!((factors(plain), &crash["levels"][0]["failure"]["reason"]), (vec![1.0], &json!("crashed")));
    assert!(sandbox.path().join("cost.svg").is_file());
}

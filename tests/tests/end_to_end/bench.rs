//! `enginebay bench`. No test asserts a time, only how the figures relate.

use std::fs;

use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_tests::{Sandbox, list, number};
use serde_json::{Value, json};

#[test]
fn bench_measures_errors_from_the_states_and_never_falls_back() {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "ghost");
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "crash");
    let bodies = json!([
        { "kind": "static", "position": [0, -1], "box": [40, 2] },
        { "position": [0, 0.5], "box": [1, 1] },
        { "name": "bob", "position": [5, 20], "circle": 0.5 },
    ]);
    let joints = json!([{ "kind": "revolute", "b": "bob", "anchor": [5, 21] }]);
    sandbox.write(
        "scene.json",
        json!({ "gravity": [0, -10], "sleep": false, "bodies": bodies, "joints": joints }),
    );
    let command = "bench scene.json --engines box2d,ghost,crash --seconds 1 --repeats 2";
    let report = sandbox.run(&format!("{command} --json")).exits(1).json();
    let [box2d, ghost, crash] = list(&report["scenes"][0]["results"]) else { panic!("{report}") };

    assert_eq!(box2d["hash"], sandbox.json("run scene.json --engine box2d --seconds 1")["hash"]);
    assert_eq!(
        [&box2d["fastest_other"], &box2d["threads"], &box2d["repeatable"]],
        [&json!("ghost"), &json!(1), &json!(true)]
    );
    assert_eq!(list(&box2d["repeat_means_ms"]).len(), 2);
    let mean = |result: &Value| result["step_ms"]["mean"].as_f64().unwrap();
    assert!((ghost["speed"].as_f64().unwrap() * mean(ghost) / mean(box2d) - 1.0).abs() < 1e-9);

    // The stub lets everything fall 5 m, through the floor and off the hinge.
    for (error, when_falling) in
        [("worst_overlap", 1.0..1.51), ("joint_gap", 5.0..5.1), ("sinking", 5.0..5.1)]
    {
        assert!(box2d["errors"][error].as_f64().unwrap() < 0.01, "{error}: {box2d}");
        assert!(when_falling.contains(&ghost["errors"][error].as_f64().unwrap()), "{error}: {ghost}");
    }
    assert_eq!([&box2d["errors"]["escaped"], &ghost["errors"]["escaped"]], [0, 1]);
    assert_eq!((&crash["failure"]["reason"], crash.get("step_ms")), (&json!("crashed"), None));
    sandbox.run(command).exits(1).prints("SPEED").prints("failed").tells("crash failed at step 3");
}

#[test]
fn ratios_are_against_the_fastest_other_engine_and_the_summary_is_their_geometric_mean() {
    let report = Sandbox::new().json("bench hammer arch --engines builtin,box2d,rapier --steps 30");
    let is_near = |figure: &Value, expected: f64| (number(figure) / expected - 1.0).abs() < 1e-9;
    let mut products = [1.0; 2];
    for scene in list(&report["scenes"]) {
        let [ours, peers @ ..] = list(&scene["results"]) else { panic!("{report}") };
        for ((time, ratio), product) in
            [("/step_ms/mean", "speed"), ("/wall_s", "wall_speed")].iter().zip(&mut products)
        {
            let time = |result: &Value| number(result.pointer(time).unwrap());
            let expected = peers.iter().map(time).fold(f64::MAX, f64::min) / time(ours);
            assert!(is_near(&ours[ratio], expected), "{scene}");
            *product *= expected;
        }
        assert!(list(&ours["counts"]).contains(&json!({ "name": "threads", "value": 1.0 })), "{ours}");
        for result in list(&scene["results"]) {
            assert_eq!(list(&result["repeat_means_ms"]).len(), 3);
            assert!(
                number(&result["peak_memory_mb"]) > 1.0 && !list(&result["phases"]).is_empty(),
                "{result}"
            );
        }
    }
    let summary = &report["summary"][0];
    assert!(is_near(&summary["speed"], products[0].sqrt()), "{summary}");
    assert!(is_near(&summary["wall_speed"], products[1].sqrt()), "{summary}");
}

#[test]
fn peak_memory_is_each_engines_own_on_each_scene() {
    let report = Sandbox::new().json("bench circles hammer --engines builtin,box2d --steps 2 --quick");
    for engine in 0..2 {
        let memory = |scene: usize| number(&report["scenes"][scene]["results"][engine]["peak_memory_mb"]);
        assert!(memory(0) > memory(1) + 2.0, "10,000 bodies take {} MB, and 3 take {}", memory(0), memory(1));
    }
}

#[test]
fn a_figure_that_is_worse_than_the_baseline_fails() {
    let sandbox = Sandbox::new();
    Stub::c().quirk(Quirk::Frozen).install(&sandbox.engines(), "mine");
    let bench = "bench arch --engines mine --steps 60 --quick";
    let printed = sandbox.json(&format!("{bench} -o saved.json"));
    let mut saved: Value =
        serde_json::from_slice(&fs::read(sandbox.path().join("saved.json")).unwrap()).unwrap();
    assert_eq!(saved, printed);
    let mut against = |time: f64, status| {
        let result = &mut saved["scenes"][0]["results"][0];
        (result["step_ms"]["mean"], result["peak_memory_mb"]) = (json!(time), json!(1e6));
        // As PowerShell would have saved it.
        let text = format!("\u{feff}{saved:#}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        fs::write(sandbox.path().join("old.json"), text).unwrap();
        let report = sandbox.run(&format!("{bench} --baseline old.json --json")).exits(status).json();
        list(&report["regressions"]).iter().map(|it| it["figure"].to_string()).collect::<String>()
    };
    assert_eq!(against(1e6, 0), "");
    assert_eq!(against(1e-12, 1), r#""step_ms.mean""#);
    Stub::c().install(&sandbox.engines(), "mine");
    assert!(against(1e6, 1).contains("errors.sinking"));

    sandbox.write("scene.json", json!({ "bodies": [] }));
    for (options, problem) in [
        ("--baseline scene.json", "is not what `enginebay bench --output` writes"),
        ("--baseline absent.json", "absent.json: cannot be read"),
        ("--baseline saved.json --threads 2", "--threads 1, not 2"),
        ("--baseline saved.json -o saved.json", "is read by this command"),
        ("--chart chart.png", "end chart.png in .svg"),
        ("-o absent/new.json", "its folder does not exist"),
    ] {
        sandbox.run(&format!("{bench} {options}")).exits(2).tells(problem);
    }
    sandbox
        .run("bench arch --engines mine --steps 9 --baseline saved.json")
        .exits(2)
        .tells("60 steps, not 9");
}

#[test]
fn the_chart_has_a_bar_for_each_engine_that_finished_and_names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("R&D's.json", json!({ "bodies": [{ "circle": 1 }] }));
    sandbox.run("bench R&D's.json --engines builtin,box2d,absent --steps 5 --chart chart.svg").exits(1);
    let text = fs::read_to_string(sandbox.path().join("chart.svg")).unwrap();
    let chart = roxmltree::Document::parse(&text).unwrap();
    let words: Vec<_> = chart.descendants().filter_map(|node| node.text()).collect();
    assert!(["R&D's.json", "box2d", "failed"].iter().all(|word| words.contains(word)), "{words:?}");
    assert_eq!(
        chart.descendants().filter(|node| node.has_tag_name("rect") && node.has_attribute("x")).count(),
        2
    );
}

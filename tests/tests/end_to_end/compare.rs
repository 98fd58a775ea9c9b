//! `enginebay compare`, and its page.

use std::fs;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_tests::{Sandbox, list, number};
use serde_json::json;

#[test]
fn the_first_step_and_body_beyond_the_tolerance_are_found_in_the_scenes_units() {
    let sandbox = Sandbox::new();
    Stub::c().quirk(Quirk::Frozen).install(&sandbox.engines(), "frozen");
    let bodies = json!([
        { "name": "slow", "circle": 5, "velocity": [100, 0] },
        { "name": "fast", "circle": 5, "position": [0, 90], "velocity": [300, 0] },
    ]);
    let units = json!({ "pixels_per_metre": 50 });
    sandbox.write("scene.json", json!({ "units": units, "gravity": [0, 0], "hz": 100, "bodies": bodies }));
    let command = "compare scene.json --engines builtin,box2d,frozen --steps 50 --tolerance 20";
    let report = sandbox.json(command);

    // The fast ball gains 3 pixels a step.
    let parting = &report["divergence"];
    assert_eq!(parting["engines"], json!(["builtin", "frozen"]));
    assert_eq!(
        [&parting["step"], &parting["body"], &parting["name"]],
        [&json!(7), &json!(1), &json!("fast")]
    );
    assert!((number(&parting["distance"]) - 21.0).abs() < 0.01, "{parting}");
    let [agreeing, _, last] = list(&report["pairs"]) else { panic!("{report}") };
    assert!(agreeing["divergence"].is_null() && number(&agreeing["greatest_distance"]) < 0.01, "{agreeing}");
    assert!((number(&last["final_distance"]) - 150.0).abs() < 0.01, "{last}");
    sandbox
        .run(command)
        .exits(0)
        .prints("builtin and frozen part at step 7 (0.07 s): fast (body 1) is 21.0 px");
}

#[test]
fn an_engine_agrees_with_itself_and_has_the_figures_that_run_and_bench_give() {
    let sandbox = Sandbox::new();
    let options = "--steps 333 --threads 1";
    let report = sandbox
        .json(&format!("compare stairs --engines box2d,box2d,box2d:substeps=1 --tolerance 0 {options}"));
    let parted: Vec<_> = list(&report["pairs"]).iter().map(|pair| pair["divergence"].is_object()).collect();
    assert_eq!(parted, [false, true, true]);
    let bench = sandbox.json(&format!("bench stairs --engines box2d:substeps=1 --quick {options}"));
    for key in ["engine", "hash", "errors", "settings"] {
        assert_eq!(report["results"][2][key], bench["scenes"][0]["results"][0][key]);
    }
    sandbox.run("compare hammer --engines builtin,builtin").exits(0).prints("The engines agree");
}

#[test]
fn an_engine_that_fails_is_reported_and_the_others_go_on_without_a_fallback() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "crash");
    let command = "compare hammer --engines absent,crash,builtin,box2d --steps 40 --report page.html";
    let report = sandbox.run(&format!("{command} --json")).exits(1).tells("crash failed at step 3").json();
    let [absent, crash, builtin, _] = list(&report["results"]) else { panic!("{report}") };
    assert_eq!([&absent["failure"]["reason"], &crash["failure"]["reason"]], ["not_found", "crashed"]);
    assert_eq!(crash.get("hash"), None);
    assert_eq!(builtin["hash"], sandbox.json("run hammer --steps 40")["hash"]);
    assert!(fs::read_to_string(sandbox.path().join("page.html")).unwrap().contains("crash failed at step 3"));
    sandbox
        .run("compare hammer --engines absent,crash --report page.html")
        .exits(1)
        .prints("nothing to compare");
    sandbox.run("compare hammer --engines builtin").exits(2).tells("two engines or more");
}

#[test]
fn the_page_stands_alone_and_names_from_scenes_and_plugins_stay_text() {
    let sandbox = Sandbox::new();
    Stub::c().quirk(Quirk::GarbledTexts).install(&sandbox.engines(), "it's&lt");
    let name = r#""><blink>&</title>"#;
    let floor = json!({ "kind": "static", "position": [0, -1], "box": [9, 2] });
    let bodies = json!([floor, { "name": name, "circle": 0.5, "position": [0, 1] }]);
    sandbox.write("scene.json", json!({ "name": name, "description": name, "bodies": bodies }));
    let report = sandbox.json(
        "compare scene.json --engines box2d,it's&lt,tiny --allow-missing --steps 60 --report page.html",
    );
    let rotation = &report["features"]["rotation"];
    assert_eq!(
        [&rotation["engines"][0]["support"], &rotation["engines"][2]["support"]],
        ["native", "absent"]
    );

    let page = fs::read_to_string(sandbox.path().join("page.html")).unwrap();
    for markup in ["<blink", "it's&lt", "\x1b", "<script", "href=", "url("] {
        assert!(!page.contains(markup), "{markup}");
    }
    for text in [
        "&quot;&gt;&lt;blink&gt;&amp;",
        "it&#39;s&amp;lt",
        "Distance from box2d",
        "Worst overlap",
        "rotation",
    ] {
        assert!(page.contains(text), "{text}");
    }
    let mut kinds = Vec::new();
    for source in page.split("src=\"").skip(1) {
        let (kind, data) = source.split('"').next().unwrap().split_once(";base64,").unwrap();
        assert!(matches!(&BASE64_STANDARD.decode(data).unwrap()[..4], b"GIF8" | b"\x89PNG"));
        kinds.push(kind);
    }
    assert_eq!(kinds, ["data:image/gif", "data:image/png", "data:image/png", "data:image/png"]);
}

#[test]
fn the_emptiest_comparisons_still_make_a_page() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.json", json!({ "bodies": [] }));
    for run in ["empty.json --steps 3", "hammer --steps 0", "hammer --steps 1 --tolerance 0"] {
        sandbox
            .run(&format!("compare {run} --engines builtin,builtin --report page.html"))
            .exits(0)
            .prints("Wrote");
    }
}

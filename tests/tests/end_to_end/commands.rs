//! The command line's output and exit statuses, which scripts rely on.

use std::process::Stdio;

use enginebay_stubs::{Damage, Fault, Place, Quirk, Stub};
use enginebay_tests::{Outcome, Sandbox, list, plugin};
use serde_json::json;

#[test]
fn run_reports_bodies_and_events_in_the_scenes_own_units() {
    let sandbox = Sandbox::new();
    let bodies = json!([
        { "kind": "static", "position": [0, 550], "box": [2000, 100] },
        { "name": "ball", "position": [0, 400], "circle": 25 },
        { "name": "top", "position": [0, -500], "circle": 5, "gravity_scale": 0, "velocity": [50, 0], "spin": 90 },
    ]);
    sandbox
        .write("scene.json", json!({ "units": { "pixels_per_metre": 50, "y": "down" }, "bodies": bodies }));
    let report = sandbox.json("run scene.json --events");
    assert_eq!(
        [&report["engine"], &report["steps"], &report["failures"]],
        [&json!("builtin"), &json!(600), &json!([])]
    );
    assert!(report["step_ms"]["p99"].as_f64() >= report["step_ms"]["median"].as_f64());

    let [floor, ball, top] = list(&report["bodies"]) else { panic!("{report}") };
    assert_eq!([&floor["id"], &ball["name"], &ball["asleep"]], [&json!(0), &json!("ball"), &json!(true)]);
    let figures =
        [&ball["position"][1], &top["position"][0], &top["velocity"][0], &top["angle"], &top["spin"]];
    for (figure, expected) in figures.into_iter().zip([475.0, 250.0, 50.0, 450.0, 90.0]) {
        assert!((figure.as_f64().unwrap() - expected).abs() < 0.5, "{figure} is not {expected}");
    }
    // A fall of 1.5 m takes 66 steps.
    let [landing] = list(&report["events"]) else { panic!("{report}") };
    assert_eq!(
        [&landing["kind"], &landing["a"], &landing["b"]],
        [&json!("contact_begin"), &json!(0), &json!(1)]
    );
    assert!((64..=68).contains(&landing["step"].as_u64().unwrap()), "{landing}");

    assert_eq!(sandbox.json("run scene.json").get("events"), None);
    assert_eq!(
        sandbox.json("run scene.json --seconds 0.5")["hash"],
        sandbox.json("run scene.json --steps 60")["hash"]
    );
    sandbox.run("run scene.json --events").exits(0).prints("contact_begin").prints("600 steps");
}

#[test]
fn a_bad_scene_is_status_2_with_its_file_line_and_field() {
    let sandbox = Sandbox::new();
    for (body, field) in [
        (r#"{ "circle": -1 }"#, "bodies[1].circle"),
        (r#"{ "circle": 1, "density": 0 }"#, "bodies[1].density"),
        (r#"{ "circle": 1, "mass": 1e999 }"#, "bodies[1].mass"),
        (r#"{ "circle": 1, "position": "here" }"#, "bodies[1].position"),
    ] {
        sandbox.write("bad.json", format!("{{ \"bodies\": [\n{{ \"circle\": 1 }},\n{body}\n] }}"));
        for command in ["run bad.json", "bench hammer bad.json", "bad.json"] {
            assert_eq!(sandbox.run(command).exits(2).tells("bad.json:3").tells(field).stdout, "");
        }
        let error = &sandbox.run("run bad.json --json").exits(2).json()["error"];
        assert_eq!(
            [&error["file"], &error["line"], &error["field"]],
            [&json!("bad.json"), &json!(3), &json!(field)]
        );
    }
    sandbox.write("cut.json", "{ \"bodies\": [");
    sandbox.run("run cut.json").exits(2).tells("cut.json:1");
    sandbox.run("run absent.json").exits(2).tells("absent.json");
    sandbox.run("run hamer").exits(2).tells("enginebay scenes");
}

#[test]
fn bad_usage_is_status_2_and_says_what_would_do() {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "stub");
    for (command, advice) in [
        ("run hammer --steps 1 --seconds 1", "--seconds"),
        ("run hammer --seconds NaN", "number of seconds"),
        ("run hammer --step-timeout 0", "above zero"),
        ("run hammer --threads 0", "from 1 to"),
        ("run hammer --swap box2d", "STEP:ENGINE"),
        ("run hammer --set knob", "KEY=VALUE"),
        ("run hammer --set knob=1", "no engine here has a setting `knob`"),
        ("run hammer --engine stub:nob=1", "stub has knob"),
        ("run hammer --swap 9:stub --set knob=10", "from 1 to 9"),
        ("bench hammer --engines builtin,stub:knob=0", "from 1 to 9"),
        ("hammer --engine stub:knob=0", "from 1 to 9"),
        ("--engine stub run hammer", "after the command"),
    ] {
        sandbox.run(command).exits(2).tells(advice);
    }
    sandbox.run("--help").exits(0).prints("Examples:");
}

#[test]
fn settings_reach_the_engines_that_know_them() {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "stub");
    let hash = |options| sandbox.json(&format!("run hammer --steps 200 {options}"))["hash"].clone();
    let one_substep = hash("--engine box2d:substeps=1");
    assert_ne!(one_substep, hash("--engine box2d"));
    assert_eq!(
        one_substep,
        hash("--engine box2d --set substeps=1 --set knob=5 --swap 200:stub --swap 200:box2d")
    );
    assert_eq!(one_substep, hash("--engine box2d:substeps=1 --set substeps=8"));
}

#[test]
fn threads_go_to_the_engines_that_claim_them_and_the_others_say_so() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("bench hammer --engines box2d,tiny --allow-missing --steps 2 --threads 3");
    let [box2d, tiny] = list(&report["scenes"][0]["results"]) else { panic!("{report}") };
    assert_eq!([&box2d["threads"], &tiny["threads"]], [3, 1]);
    assert!(list(&tiny["notices"]).contains(&json!("tiny lacks threads, and runs on one")), "{tiny}");
}

#[test]
fn an_engine_is_found_by_its_path_or_its_folder_and_never_in_the_current_one() {
    let sandbox = Sandbox::new();
    let folder = sandbox.path().join("mes créations");
    std::fs::create_dir(&folder).unwrap();
    let path = Stub::c().install(&folder, "mine");
    Stub::c().install(sandbox.path(), "mine");
    let run = || {
        let mut command = sandbox.command();
        command.args(["run", "hammer", "--steps=3", "--json", "--engine"]);
        command
    };
    let engine = |command: &mut _| Outcome::of(command).exits(0).json()["engine"].clone();
    assert_eq!(engine(run().arg(format!("{}:knob=1", path.display()))), "mine:knob=1");
    assert_eq!(engine(run().args(["mine", "--engine-dir"]).arg(&folder)), "mine");
    assert_eq!(engine(run().arg("mine")), "builtin");
    assert_eq!(sandbox.json("run hammer --steps 3 --engine tiny-c --allow-missing")["engine"], "tiny_c");
}

#[test]
fn in_process_gives_the_same_state_as_a_worker() {
    let sandbox = Sandbox::new();
    let run = "run hammer --engine box2d --no-fallback";
    assert_eq!(sandbox.json(&format!("{run} --in-process"))["hash"], sandbox.json(run)["hash"]);
}

#[test]
fn what_a_plugin_prints_in_process_stays_out_of_the_json() {
    let sandbox = Sandbox::new();
    Stub::c().quirk(Quirk::Chatty).install(&sandbox.engines(), "chatty");
    for command in
        ["run hammer --steps 2 --engine chatty", "engines chatty", "bench hammer --steps 2 --engines chatty"]
    {
        let outcome =
            sandbox.run(&format!("{command} --in-process --json")).exits(0).tells("stdout at place");
        assert!(outcome.json().to_string().contains("chatty"));
    }
}

#[test]
fn a_trace_has_a_row_for_each_moving_body_and_step_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let bodies = json!([
        { "kind": "static", "position": [0, 900], "circle": 5 },
        { "name": "=1+1, \"é\";@x", "circle": 5, "velocity": [50, 0], "spin": 90 },
        { "name": "ball", "position": [-100, 0], "circle": 5 },
    ]);
    sandbox
        .write("scene.json", json!({ "units": { "pixels_per_metre": 50, "y": "down" }, "bodies": bodies }));
    let rows = || -> Vec<std::collections::HashMap<String, String>> {
        let file = csv::Reader::from_path(sandbox.path().join("trace.csv"));
        file.unwrap().deserialize().map(Result::unwrap).collect()
    };
    let end = &sandbox.json("run scene.json --steps 60 --swap 30:box2d --trace trace.csv")["bodies"][1];
    let all = rows();
    assert_eq!(all.len(), 2 * 61);
    assert_eq!([&all[0]["step"], &all[0]["id"], &all[0]["name"]], ["0", "1", "'=1+1, \"é\";'@x"]);
    let last = &all[120];
    assert_eq!([&last["step"], &last["time"], &last["asleep"]], ["60", "0.5", "0"]);
    let [position, velocity] = [&end["position"], &end["velocity"]];
    let figures = [&position[0], &position[1], &end["angle"], &velocity[0], &velocity[1], &end["spin"]];
    for (column, figure) in ["x", "y", "angle", "vx", "vy", "spin"].into_iter().zip(figures) {
        assert_eq!(last[column].parse().ok(), figure.as_f64(), "{column}");
    }

    sandbox.json("run scene.json --steps 60 --trace trace.csv --trace-every 30 --trace-body ball");
    sandbox.run("run scene.json --trace trace.csv --engine absent --no-fallback").exits(1);
    sandbox.run("run scene.json --trace trace.csv --trace-body bal").exits(2).tells("no body named `bal`");
    sandbox.run("run scene.json --trace ./scene.json").exits(2).tells("is read by this command");
    for command in [
        "run scene.json --trace both --record ./both",
        "run scene.json --trace trace.csv --record trace.csv",
        "bench scene.json --output both.svg --chart ./both.svg",
        "compare scene.json --report both.svg --chart both.svg",
    ] {
        sandbox.run(command).exits(2).tells("is named for two outputs");
    }
    let few: Vec<_> = rows().iter().map(|row| format!("{} {}", row["name"], row["step"])).collect();
    assert_eq!(few, ["ball 0", "ball 30", "ball 60"]);
}

#[test]
fn an_engine_that_lacks_a_structure_is_refused_unless_that_may_be_left_out() {
    let sandbox = Sandbox::new();
    let ball = |name: &str, x: i32| json!({ "name": name, "position": [x, 3], "circle": 0.5 });
    let hinge = |name: &str| json!({ "name": format!("{name}-knee"), "kind": "revolute", "b": name, "anchor": [0, 3], "limits": [-9, 9] });
    let floor = json!({ "kind": "static", "position": [0, -1], "box": [40, 2] });
    let bodies = [floor, ball("a", 2), ball("b", 4), ball("c", 6)];
    sandbox.write("scene.json", json!({ "bodies": bodies, "joints": [hinge("a"), hinge("b"), hinge("c")] }));

    let refused = sandbox.json("run scene.json --engine tiny");
    assert_eq!([&refused["engine"], &refused["failures"][0]["reason"]], ["builtin", "unsupported"]);
    let lack = "revolute.limit, used by a-knee and 2 others";
    sandbox.run("run scene.json --engine tiny --no-fallback").exits(1).tells(lack).tells("--allow-missing");

    let outcome = sandbox.run("run scene.json --engine tiny --allow-missing --json").exits(0);
    let allowed = outcome.tells(lack).tells("tiny runs this scene without rotation").json();
    assert_eq!(allowed["engine"], "tiny");
    assert!(allowed["notices"].to_string().contains(lack));
    assert!((allowed["bodies"][1]["position"][1].as_f64().unwrap() - 0.5).abs() < 0.01, "the ball is loose");
}

#[test]
fn engines_lists_each_file_with_its_state_and_the_folders() {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "sound");
    Stub::c().quirk(Quirk::NoEntry).install(&sandbox.engines(), "support");
    Stub::c().fault(Fault::Segfault, Place::Loading).install(&sandbox.engines(), "crash");
    Damage::Text.install(&sandbox.engines(), "text");
    let report = sandbox.json("engines");
    let entry = |name: &str| list(&report["engines"]).iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(report["engines"][0]["name"], "builtin");
    let states = ["builtin", "box2d", "sound", "support", "crash", "text"].map(|name| &entry(name)["state"]);
    assert_eq!(states, ["ready", "ready", "ready", "not_an_engine", "failed", "failed"]);
    assert_eq!(entry("crash")["reason"], "crashed");
    assert_eq!(entry("box2d")["path"], json!(plugin("box2d")));
    assert_eq!(report["folders"][0], json!(sandbox.engines()));
    sandbox.run("engines").exits(0).prints("not an engine").prints("(crash, sound, support, text)");

    let sound = sandbox.json("engines sound");
    assert_eq!(
        sound["features"]["revolute.limit"],
        json!({ "support": "native", "term": "pretended", "note": "" })
    );
    assert_eq!([&sound["settings"]["knob"]["default"], &sound["settings"]["knob"]["max"]], [3, 9]);
    sandbox.run("engines sound").exits(0).prints("pretended").prints("a whole number from 1 to 9");
    assert_eq!(sandbox.run("engines crash --json").exits(1).json()["reason"], "crashed");
}

#[test]
fn every_listed_scene_but_the_benchmarks_runs_on_the_builtin_engine() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("scenes");
    let light: Vec<_> = list(&report["scenes"]).iter().filter(|scene| scene["folder"] != "bench").collect();
    assert!(light.iter().any(|scene| scene["name"] == "hammer"));
    for scene in light {
        let run = sandbox.json(&format!("run {} --steps 30 --no-fallback", scene["name"].as_str().unwrap()));
        assert!(list(&run["bodies"]).len() >= scene["bodies"].as_u64().unwrap() as usize, "{scene}");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    for command in ["scenes", "run hammer --steps 1", "run hammer --steps 1 --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(sandbox.command().args(command.split(' ')).stdout(Stdio::from(writer)));
        assert_eq!(outcome.exits(0).stderr, "");
    }
    let mut failing = sandbox.command();
    failing.args(["run", "hammer", "--engine=absent", "--no-fallback", "--json"]);
    Outcome::of(failing.stdout(std::io::pipe().unwrap().1)).exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_cannot_be_written_loses_neither_the_other_file_nor_the_result() {
    let sandbox = Sandbox::new();
    sandbox.run("run hammer --steps 3 --record run.replay").exits(0);
    let (two, sweep) =
        ("--steps 3 --engines builtin,box2d", "sweep hammer --steps 3 --vary scene.hz=30,60 --measure time");
    for (command, kept) in [
        (format!("bench hammer {two} -o /dev/full --chart"), "bench.svg"),
        (format!("bench hammer {two} --chart /dev/full -o"), "bench.json"),
        (format!("compare hammer {two} --effort --report /dev/full --chart"), "compare.svg"),
        (format!("compare hammer {two} --effort --chart /dev/full --report"), "compare.html"),
        (format!("{sweep} --csv /dev/full --chart"), "sweep.svg"),
        (format!("{sweep} --chart /dev/full --csv"), "sweep.csv"),
        ("run hammer --steps 3 --record /dev/full --trace".into(), "run.csv"),
        ("replay run.replay --trace /dev/full --save".into(), "saved.json"),
    ] {
        let outcome = sandbox.run(&format!("{command} {kept} --json"));
        assert!(outcome.exits(1).tells("/dev/full").json().is_object(), "{command}");
        assert!(sandbox.path().join(kept).is_file(), "{command}");
    }
    let document = sandbox.run("test hammer --junit /dev/full --json").exits(1).tells("/dev/full").json();
    assert_eq!(document["passed"], true);
}

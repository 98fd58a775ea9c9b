//! `enginebay sweep`.

use std::fs;

use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Outcome, Sandbox, list, number};
use serde_json::{Value, json};

use crate::questions::{drive, key_w, rink};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rink.json", rink(Value::Null));
    sandbox
}

fn sweep(sandbox: &Sandbox, options: &str, measures: &[&str]) -> Outcome {
    let measures = measures.iter().flat_map(|measure| ["--measure", measure]);
    Outcome::of(
        sandbox.command().args(["sweep", "rink.json"]).args(options.split_whitespace()).args(measures),
    )
}

fn column(report: &Value, pointer: &str) -> Value {
    list(&report["runs"]).iter().map(|run| run.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn every_combination_gives_what_a_run_with_its_values_gives() {
    let sandbox = sandbox();
    sandbox.write("drive.replay", drive(key_w()));
    let options =
        "--vary puck.mass=1,2 --vary scene.hz=50..150:3 --engines builtin,box2d --inputs drive.replay";
    let report =
        sweep(&sandbox, &format!("{options} --with puck.velocity.x=1 --json"), &["y  puck", "x puck"])
            .exits(0)
            .json();
    assert_eq!(column(&report, "/values/scene.hz"), json!([[50, 100, 150]; 4].concat()));
    for run in list(&report["runs"]) {
        let values = run["values"].as_object().unwrap().iter();
        let with: String = values.map(|(path, value)| format!(" --with {path}={value}")).collect();
        let engine = run["engine"].as_str().unwrap();
        let alone = sandbox.json(&format!(
            "run rink.json --inputs drive.replay --engine {engine} --with puck.velocity.x=1{with}"
        ));
        assert_eq!(
            json!([run["measures"]["x puck"], run["measures"]["y  puck"]]),
            alone["bodies"][0]["position"]
        );
        assert!(
            (number(&run["measures"]["y  puck"]) * number(&run["values"]["puck.mass"]) - 1.0).abs() < 0.02
        );
    }
}

#[test]
fn the_table_ranks_the_highest_value_or_the_earliest_time_first() {
    let sandbox = sandbox();
    let order = |options: &str, measure| {
        let table = sweep(&sandbox, &format!("--vary puck.velocity.x=2,0.25,4,1 {options}"), &[measure])
            .exits(0)
            .stdout;
        let rows = table
            .lines()
            .skip(1)
            .take(4)
            .map(|row| row.split_whitespace().take(2).collect::<Vec<_>>().join(":"));
        rows.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(order("", "x puck"), "1:4 2:2 3:1 4:0.25");
    assert_eq!(order("--best lowest", "x puck"), "1:0.25 2:1 3:2 4:4");
    assert_eq!(order("", "first (x puck > 1)"), "1:4 2:2 3:1 -:0.25");
    let report =
        sweep(&sandbox, "--vary puck.velocity.x=4,0 --json", &["first (x puck > 0.99)"]).exits(0).json();
    assert_eq!((column(&report, "/steps"), column(&report, "/rank")), (json!([25, 200]), json!([1, null])));
}

#[test]
fn shards_share_out_every_run_once_whatever_the_jobs() {
    let sandbox = sandbox();
    let runs = |options: &str| {
        let options = format!("--vary puck.velocity.x=1..5:5 --vary puck.spin=0,9 --json {options}");
        let mut runs = list(&sweep(&sandbox, &options, &["x puck"]).exits(0).json()["runs"]).to_vec();
        runs.iter_mut().for_each(|run| run["rank"] = Value::Null);
        runs
    };
    let mut joined: Vec<_> = (1..=3).flat_map(|shard| runs(&format!("--shard {shard}/3 --jobs 1"))).collect();
    joined.sort_by_key(|run| run["run"].as_u64());
    assert_eq!((joined.len(), &joined), (10, &runs("--jobs 4")));
    assert!(runs("--shard 11/12").is_empty());
}

#[test]
fn a_failed_run_is_reported_and_the_others_go_on() {
    let sandbox = sandbox();
    Stub::c().fault(Fault::Segfault, Place::Step(30)).install(&sandbox.engines(), "crash");
    let options = "--vary scene.hz=10,100,-1,5 --engines crash --jobs 1 --json --csv out.csv";
    let report = sweep(&sandbox, options, &["time"]).exits(1).tells("with scene.hz=100: crash failed").json();
    assert_eq!(column(&report, "/failure/reason"), json!([null, "crashed", "bad_scene", null]));
    assert_eq!(column(&report, "/measures/time"), json!([2.0, null, null, 2.0]));
    let rows: Vec<_> =
        csv::Reader::from_path(sandbox.path().join("out.csv")).unwrap().into_records().flatten().collect();
    assert_eq!(rows[0], vec!["1", "crash", "10", "2", ""]);
    assert!(
        &rows[2][2] == "-1" && rows[2][3].is_empty() && rows[2][4].starts_with("bad_scene: "),
        "{rows:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn each_job_keeps_one_worker_and_gives_every_run_a_fresh_engine() {
    let sandbox = sandbox();
    Stub::c().quirk(enginebay_stubs::Quirk::Journal).install(&sandbox.engines(), "stub");
    let arguments =
        "sweep rink.json --vary puck.mass=1..9:100 --measure time --engines stub --jobs 2 --top 0";
    let mut child =
        sandbox.command().args(arguments.split(' ')).stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut workers = std::collections::BTreeSet::new();
    while child.try_wait().unwrap().is_none() {
        let threads = fs::read_dir(format!("/proc/{}/task", child.id())).into_iter().flatten().flatten();
        let children: String =
            threads.flat_map(|it| fs::read_to_string(it.path().join("children"))).collect();
        workers.extend(children.split_whitespace().map(str::to_owned));
        std::thread::yield_now();
    }
    let journal = fs::read_to_string(sandbox.engines().join("journal")).unwrap();
    // Each worker comes with a process that cleans up after it.
    assert!(workers.len() <= 4 && journal.matches("create").count() == 100, "{workers:?}, {journal}");
}

#[test]
fn what_cannot_be_meant_is_refused_before_any_run() {
    let sandbox = sandbox();
    for (options, measure, told) in [
        (
            "--vary puck.mass=1..2:1000 --vary puck.spin=1..2:101",
            "time",
            "1,000 x 101 runs are more than the limit of 100,000",
        ),
        ("--vary puck.mass=1..2:1e18", "time", "limit of 100,000"),
        ("--vary puck.masss=1,2", "time", "did you mean `mass`?"),
        ("--vary puck.mass=1 --vary puck.MASS=2", "time", "twice"),
        ("--vary puck.mass=heavy,light", "time", "puck.mass=heavy"),
        ("--vary puck.mass=1..2", "time", "LOW..HIGH:COUNT"),
        ("--vary puck.mass=1", "x pcuk", "did you mean `puck`?"),
        ("--vary puck.mass=1 --shard 0/2", "time", "K from 1"),
        ("--vary puck.mass=1 --chart out.png", "time", "end out.png in .svg"),
        ("--vary puck.mass=1 --vary puck.spin=1 --vary scene.hz=9 --chart out.svg", "time", "one or two"),
        ("--vary puck.mass=1 --csv rink.json", "time", "is read by this command"),
    ] {
        sweep(&sandbox, &format!("{options} --steps 1000000000"), &[measure]).exits(2).tells(told);
    }
}

#[test]
fn a_chart_has_a_curve_for_each_engine_or_a_cell_for_each_run() {
    let sandbox = sandbox();
    let chart = |options: &str| {
        sweep(&sandbox, &format!("{options} --chart out.svg"), &["first (x puck > 1 and y puck < 9)"])
            .exits(0);
        fs::read_to_string(sandbox.path().join("out.svg")).unwrap()
    };
    let texts = |svg: &str| -> Vec<String> {
        let xml = roxmltree::Document::parse(svg).unwrap();
        xml.descendants()
            .filter(|it| it.has_tag_name("text"))
            .map(|it| it.text().unwrap_or_default().trim().into())
            .collect()
    };
    let curves = chart("--vary puck.velocity.x=0..4:5 --engines builtin,tiny");
    let xml = roxmltree::Document::parse(&curves).unwrap();
    let lines = xml.descendants().filter_map(|it| it.attribute("points"));
    assert_eq!(lines.filter(|points| points.split_whitespace().count() == 4).count(), 2);
    for label in ["first (x puck > 1 and y puck < 9) [s]", "puck.velocity.x", "builtin", "tiny"] {
        assert!(texts(&curves).iter().any(|text| text == label), "{label}");
    }
    let map = texts(&chart("--vary puck.velocity.x=3,7 --vary puck.kind=dynamic,kinematic,static"));
    let count = |label| map.iter().filter(|text| *text == label).count();
    assert_eq!(["0.340", "0.150", "kinematic"].map(count), [2, 2, 1], "{map:?}");
}

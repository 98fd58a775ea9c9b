//! `--events`: every event is listed with its bodies' names, and none is kept in memory.

use enginebay_tests::{Sandbox, list};
use serde_json::json;

#[test]
fn an_event_names_a_body_that_was_removed_or_released() {
    let sandbox = Sandbox::new();
    let bodies = json!([
        { "name": "floor", "kind": "static", "position": [0, -1], "box": [40, 2] },
        { "name": "doomed", "position": [0, 0.5], "circle": 0.5 },
        { "position": [5, 0.5], "circle": 0.5 },
    ]);
    let emitters = json!([{ "name": "drop", "release_on_contact": true, "body": { "position": [9, 0.3], "circle": 0.1 } }]);
    let actions = json!([{ "at": 0, "spawn": { "emitter": "drop" } }, { "at": 0.5, "remove": "doomed" }]);
    sandbox.write("scene.json", json!({ "bodies": bodies, "emitters": emitters, "actions": actions }));
    for command in ["run scene.json --seconds 1 --record run.replay", "replay run.replay"] {
        let report = sandbox.json(&format!("{command} --events"));
        let events = list(&report["events"]).iter().map(|it| json!([it["kind"], it["name_a"], it["name_b"]]));
        let (begin, end) = (|b| json!(["contact_begin", "floor", b]), |b| json!(["contact_end", "floor", b]));
        let expected = [begin(Some("doomed")), begin(None), begin(Some("drop")), end("drop"), end("doomed")];
        assert_eq!(Vec::from_iter(events), expected, "{command}");

        let table = sandbox.run(&format!("{command} --events")).exits(0).stdout;
        let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(
            [&rows[0], &rows[5]],
            [&["STEP", "EVENT", "A", "B", "SPEED", "IMPULSE"][..], &["61", "contact_end", "floor", "doomed"]]
        );
        assert_eq!(rows[2][3], "2", "a body with no name goes by its id");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_error_after_the_first_event_still_leaves_one_document() {
    let sandbox = Sandbox::new();
    let document = sandbox.run("run hammer --events --json --trace /dev/full").exits(1).json();
    assert!(!list(&document["events"]).is_empty() && document["error"]["message"].is_string(), "{document}");
    assert_eq!(sandbox.json("run hammer --events --steps 1")["events"], json!([]));
}

/// The run would take days, so anything that it prints was printed on the way.
#[cfg(target_os = "linux")]
#[test]
fn events_are_printed_as_they_happen_and_the_memory_does_not_grow() {
    use std::io::{Read, copy, sink};

    let sandbox = Sandbox::new();
    let gas = json!({ "scatter": { "count": 300, "size": [5.7, 5.7], "speed": [3, 5] }, "circle": 0.1, "restitution": 1, "friction": 0 });
    let bodies = json!([{ "walls": { "size": [6, 6] } }, gas]);
    sandbox.write("gas.json", json!({ "gravity": [0, 0], "bounce_threshold": 0, "bodies": bodies }));
    for form in ["", "--json"] {
        let mut command = sandbox.command();
        command
            .args(format!("run gas.json --events --steps 1000000000 --threads 1 {form}").split_whitespace());
        let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
        let (mut output, status) = (child.stdout.take().unwrap(), format!("/proc/{}/status", child.id()));
        let kilobytes = [1 << 20, 8 << 20].map(|bytes| {
            assert_eq!(copy(&mut output.by_ref().take(bytes), &mut sink()).unwrap(), bytes);
            let status = std::fs::read_to_string(&status).unwrap();
            let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
            peak.trim_end_matches("kB").trim().parse::<u64>().unwrap()
        });
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(kilobytes[1] < kilobytes[0] + 1024, "{kilobytes:?} kB with `{form}`");
    }
}

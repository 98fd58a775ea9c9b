//! Whatever a plugin does, the run names the reason and finishes from the last good state.

use std::collections::HashSet;

use enginebay_stubs::{Damage, Fault, Place, Quirk, Stub};
use enginebay_tests::Sandbox;
use serde_json::{Value, json};

/// By step 40 the crate rests on the floor, and the ball has bounced and is inside the sensor.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let bodies = json!([
        { "name": "floor", "kind": "static", "position": [0, -1], "box": [40, 2] },
        { "name": "crate", "position": [3, 0.55], "box": [1, 1] },
        { "name": "ball", "position": [0, 0.8], "circle": 0.5, "restitution": 0.8, "spin": 90 },
        { "name": "zone", "kind": "static", "position": [0, 1.3], "box": [2, 0.5], "sensor": true },
    ]);
    sandbox.write("scene.json", json!({ "bodies": bodies }));
    sandbox
}

const RUN: &str = "run scene.json --steps 120 --events";

/// A hang ends only by its timeout, which nothing else must come near on a crowded machine.
fn limits(fault: Fault) -> &'static str {
    match fault {
        Fault::Hang | Fault::Stopped | Fault::EndlessFlood => "--load-timeout 1.5 --step-timeout 1.5",
        Fault::RunawayMemory => "--memory-limit 200",
        _ => "",
    }
}

/// Asserts that a run had exactly one failure, and otherwise went as `expected` did.
#[track_caller]
fn assert_survived(report: &Value, reason: &str, step: u64, expected: &Value, case: impl std::fmt::Debug) {
    let failures = report["failures"].as_array().unwrap();
    let failures: Vec<_> =
        failures.iter().map(|it| json!([it["engine"], it["reason"], it["step"]])).collect();
    assert_eq!(failures, [json!(["broken", reason, step])], "{case:?}: {}", report["failures"]);
    for field in ["engine", "steps", "hash", "bodies", "events"] {
        assert_eq!(report[field], expected[field], "{case:?}: {field}");
    }
    let mut touching = HashSet::new();
    for event in report["events"].as_array().unwrap() {
        let (kind, edge) = event["kind"].as_str().unwrap().split_once('_').unwrap();
        let pair = (kind, event["a"].as_u64(), event["b"].as_u64());
        assert!(
            if edge == "begin" { touching.insert(pair) } else { touching.remove(&pair) },
            "{case:?}: {event}"
        );
    }
    assert!(!touching.is_empty(), "the scene ends with something touching");
}

#[test]
fn a_file_that_is_no_plugin_leaves_the_run_to_the_builtin_engine() {
    let expected = sandbox().json(RUN);
    assert_survived(&sandbox().json(&format!("{RUN} --engine broken")), "not_found", 0, &expected, "missing");
    for (damage, reason) in [
        (Damage::Empty, "load_failed"),
        (Damage::Text, "load_failed"),
        (Damage::Folder, "load_failed"),
        #[cfg(unix)]
        (Damage::DanglingLink, "not_found"),
        (Damage::CutOff(10), "load_failed"),
        (Damage::CutOff(50), "load_failed"),
        (Damage::CutOff(95), "load_failed"),
        (Damage::OtherCpu, "load_failed"),
        (Damage::OtherOs, "load_failed"),
    ] {
        let sandbox = sandbox();
        damage.install(&sandbox.engines(), "broken");
        assert_survived(&sandbox.json(&format!("{RUN} --engine broken")), reason, 0, &expected, damage);
    }
}

#[test]
fn a_library_that_is_no_sound_plugin_leaves_the_run_to_the_builtin_engine() {
    let sandbox = sandbox();
    let expected = sandbox.json(RUN);
    let odd = |quirk| Stub::c().quirk(quirk);
    for (stub, reason) in [
        (Stub::c().needing(&odd(Quirk::NoEntry), "absent"), "load_failed"),
        #[cfg(unix)]
        (odd(Quirk::UnresolvedSymbol), "load_failed"),
        (odd(Quirk::NoEntry), "no_entry_point"),
        (odd(Quirk::DataEntry), "no_entry_point"),
        (odd(Quirk::NullTable), "incompatible"),
        (odd(Quirk::OtherVersion), "incompatible"),
        (odd(Quirk::ShortTable), "incompatible"),
        (odd(Quirk::NullFunction), "incompatible"),
    ] {
        stub.install(&sandbox.engines(), "broken");
        assert_survived(&sandbox.json(&format!("{RUN} --engine broken")), reason, 0, &expected, stub);
    }
}

#[test]
fn a_fault_before_the_first_step_leaves_the_run_to_the_builtin_engine() {
    let sandbox = sandbox();
    let expected = sandbox.json(RUN);
    for (fault, place, reason) in [
        (Fault::Hang, Place::Loading, "timeout"),
        (Fault::Segfault, Place::Loading, "crashed"),
        (Fault::Abort, Place::Loading, "crashed"),
        (Fault::Exit, Place::Loading, "crashed"),
        (Fault::Unavailable, Place::Describe, "load_failed"),
        (Fault::Error, Place::Setup, "engine_error"),
        (Fault::Segfault, Place::Create, "crashed"),
        (Fault::Error, Place::Apply(1), "engine_error"),
    ] {
        Stub::c().fault(fault, place).install(&sandbox.engines(), "broken");
        let report = sandbox.json(&format!("{RUN} --engine broken {}", limits(fault)));
        assert_survived(&report, reason, 0, &expected, (fault, place));
    }
}

#[test]
fn after_a_fault_in_a_step_the_same_step_is_taken_from_the_last_good_state() {
    let sandbox = sandbox();
    Stub::c().install(&sandbox.engines(), "sound");
    let expected = sandbox.json(&format!("{RUN} --swap 40:sound --swap 42:builtin"));
    assert_ne!(expected["hash"], sandbox.json(RUN)["hash"], "the stub's two steps leave their mark");
    for (fault, reason) in [
        (Fault::Hang, "timeout"),
        (Fault::Segfault, "crashed"),
        (Fault::Abort, "crashed"),
        (Fault::Exit, "crashed"),
        (Fault::StackOverflow, "crashed"),
        (Fault::RunawayMemory, "crashed"),
        #[cfg(unix)]
        (Fault::Killed, "crashed"),
        #[cfg(unix)]
        (Fault::Stopped, "timeout"),
        (Fault::Error, "engine_error"),
        (Fault::Nan, "bad_output"),
        (Fault::UnknownId, "bad_output"),
        (Fault::AbsurdCount, "bad_output"),
    ] {
        Stub::c().fault(fault, Place::Step(3)).install(&sandbox.engines(), "broken");
        let report = sandbox.json(&format!("{RUN} --swap 40:broken {}", limits(fault)));
        assert_survived(&report, reason, 43, &expected, fault);
    }
}

#[test]
fn a_panic_repeats_no_event_of_bodies_that_stay_in_touch() {
    let sandbox = sandbox();
    Stub::rust().fault(Fault::Panic, Place::Step(1)).install(&sandbox.engines(), "broken");
    let report = sandbox.json(&format!("{RUN} --swap 40:broken"));
    assert_survived(&report, "crashed", 41, &sandbox.json(&format!("{RUN} --swap 40:builtin")), "panic");
    let of_the_crate = report["events"].as_array().unwrap().iter().filter(|event| event["b"] == 1);
    assert_eq!(of_the_crate.count(), 1, "{}", report["events"]);
}

#[test]
fn a_bad_number_is_traced_to_its_body_and_a_crash_comes_with_the_plugins_last_words() {
    let sandbox = sandbox();
    Stub::c().fault(Fault::Nan, Place::Step(3)).install(&sandbox.engines(), "nan");
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "crash");
    sandbox.run("run scene.json --engine nan").exits(0).tells("nan failed at step 3").tells("crate");
    let crashed = sandbox.run("run scene.json --engine crash").exits(0).prints("on builtin");
    crashed.tells("last words of the stub").tells("goes on with builtin");
}

#[test]
fn a_failed_swap_leaves_the_running_engine_untouched() {
    let sandbox = sandbox();
    let expected = sandbox.json(&format!("{RUN} --engine box2d"));
    let run = format!("{RUN} --engine box2d --swap 40:broken");
    assert_survived(&sandbox.json(&run), "not_found", 40, &expected, "missing");
    Stub::c().fault(Fault::Error, Place::Apply(1)).install(&sandbox.engines(), "broken");
    assert_survived(&sandbox.json(&run), "engine_error", 40, &expected, "refuses the world");
}

#[test]
fn a_fault_in_teardown_is_reported_and_spoils_nothing() {
    let sandbox = sandbox();
    Stub::c().install(&sandbox.engines(), "sound");
    Stub::c().fault(Fault::Segfault, Place::Destroy).install(&sandbox.engines(), "broken");
    let expected = sandbox.json(&format!("{RUN} --swap 40:sound --swap 42:builtin"));
    let report = sandbox.json(&format!("{RUN} --swap 40:broken --swap 42:builtin"));
    assert_survived(&report, "crashed", 42, &expected, "destroy");
}

#[test]
fn a_plugin_that_has_failed_is_loaded_afresh_when_it_is_next_asked_for() {
    let sandbox = sandbox();
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "broken");
    let report = sandbox.json("run scene.json --steps 12 --engine broken --swap 10:broken");
    assert_eq!((&report["engine"], report["failures"].as_array().unwrap().len()), (&json!("broken"), 1));
}

#[test]
fn without_fallback_a_failure_ends_the_run_at_the_last_good_step() {
    let sandbox = sandbox();
    Stub::c().install(&sandbox.engines(), "sound");
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "broken");
    let report = sandbox.run("run scene.json --engine broken --no-fallback --json").exits(1).json();
    assert_eq!((&report["steps"], &report["engine"]), (&json!(2), &Value::Null));
    assert_eq!(report["hash"], sandbox.json("run scene.json --engine sound --steps 2")["hash"]);
    assert_eq!(report["failures"][0]["reason"], "crashed");
    sandbox.run("run scene.json --engine absent --no-fallback").exits(1).tells("no plugin named `absent`");
    assert_eq!(
        sandbox.run("run scene.json --swap 5:absent --no-fallback --json").exits(1).json()["steps"],
        5
    );
}

#[test]
fn a_pin_admits_its_own_file_and_no_other() {
    let sandbox = sandbox();
    let expected = sandbox.json(RUN);
    Stub::c().install(&sandbox.engines(), "broken");
    let run = format!("{RUN} --engine broken --require-pins");
    assert_survived(&sandbox.json(&run), "integrity", 0, &expected, "unpinned");

    let pin = sandbox.json("pin broken");
    let written = std::fs::read_to_string(pin["file"].as_str().unwrap()).unwrap();
    assert_eq!(written.trim(), pin["integrity"]);
    assert_eq!(sandbox.json(&run)["engine"], "broken");

    Stub::c().version(2).install(&sandbox.engines(), "broken");
    assert_survived(&sandbox.json(&format!("{RUN} --engine broken")), "integrity", 0, &expected, "replaced");
    sandbox.run("pin builtin").exits(2);
    sandbox.run("pin absent").exits(1);
}

#[test]
fn nothing_that_a_plugin_prints_or_says_reaches_the_terminal_raw() {
    let sandbox = sandbox();
    Stub::c().quirk(Quirk::GarbledTexts).quirk(Quirk::Chatty).install(&sandbox.engines(), "loud");
    Stub::c().fault(Fault::GarbledError, Place::Step(3)).install(&sandbox.engines(), "rude");
    let report = sandbox.json("run scene.json --engine loud --steps 9");
    assert_eq!((&report["engine"], report["notices"].as_array().unwrap().len()), (&json!("loud"), 1));
    for command in [
        "engines loud",
        "run scene.json --engine loud",
        "run scene.json --engine rude",
        "run scene.json --engine red\x1b[2J",
    ] {
        let outcome = sandbox.run(command).exits(0);
        let output = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(output.contains("red") && !output.contains(['\x1b', '\x07']), "{outcome}");
    }
}

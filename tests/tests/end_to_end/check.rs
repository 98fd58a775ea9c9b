//! `enginebay check`, on the bundled engines and on stubs that claim more than they do.

use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_tests::Sandbox;
use serde_json::Value;

fn cases(report: &Value) -> &[Value] {
    report["cases"].as_array().unwrap()
}

fn case<'r>(report: &'r Value, name: &str) -> &'r Value {
    cases(report).iter().find(|case| case["name"] == name).unwrap()
}

/// The report on a stub, which must fail.
fn check_stub(stub: Stub, options: &str) -> Value {
    let sandbox = Sandbox::new();
    stub.install(&sandbox.engines(), "stub");
    sandbox.run(&format!("check stub --json {options}")).exits(1).json()
}

#[test]
fn every_bundled_engine_keeps_the_contract() {
    for engine in ["builtin", "box2d", "box2d2", "rapier", "chipmunk", "matter", "tiny", "tiny_c"] {
        let outcome = Sandbox::new().run(&format!("check {engine} --json"));
        let report = outcome.json();
        let failed: Vec<_> = cases(&report).iter().filter(|case| case["result"] == "failed").collect();
        assert!(failed.is_empty(), "{engine}: {failed:#?}");
        assert!(report["contract"]["passed"].as_u64().unwrap() >= 50, "{engine}: {}", report["contract"]);
        outcome.exits(0);
    }
}

#[test]
fn the_number_of_jobs_changes_no_reading_and_no_order() {
    let findings = |jobs| {
        let report =
            Sandbox::new().json(&format!("check box2d --only revolute.limit,contract --jobs {jobs}"));
        Vec::from_iter(cases(&report).iter().map(|case| (case["name"].clone(), case["readings"].clone())))
    };
    let alone = findings(1);
    assert!(alone.len() > 10);
    assert_eq!(findings(3), alone);
}

#[test]
fn a_missed_accuracy_case_is_shown_and_is_no_failure() {
    let run =
        |more| Sandbox::new().run(&format!("check box2d --only free-fall,mass-ratio-1000 {more}")).exits(0);
    let brief =
        run("").prints("mass-ratio-1000  missed").prints("<- wrong").prints("Accuracy: 1 of 2 passed, in ");
    assert!(!brief.stdout.contains("free-fall"), "{}", brief.stdout);
    run("--all").prints("-5 ± 0.1");

    let report = run("--json").json();
    let seconds = |of: &Value| of["engine_seconds"].as_f64().unwrap();
    let sum: f64 = cases(&report).iter().map(seconds).sum();
    assert!(sum > 0.0 && (seconds(&report["accuracy"]) - sum).abs() < 1e-9, "{report}");
    assert_eq!(case(&report, "free-fall")["steps"], 60);
}

#[test]
fn a_case_for_an_unclaimed_feature_is_listed_as_not_applicable() {
    let report = Sandbox::new().json("check tiny");
    let hinge = case(&report, "revolute-limit");
    assert_eq!(hinge["result"], "not_applicable");
    assert_eq!(hinge["exemption"], "lacks revolute, revolute.limit");

    let verdicts = ["passed", "failed", "missed", "not_applicable"];
    let count = |part: &str| verdicts.iter().map(|it| report[part][it].as_u64().unwrap()).sum::<u64>();
    assert_eq!((count("contract") + count("accuracy"), count("accuracy")), (cases(&report).len() as u64, 60));
    let reading = &case(&report, "free-fall")["readings"][0];
    assert_eq!(reading["expected"], "-5 ± 0.1");
    assert!((reading["measured"].as_f64().unwrap() + 5.0).abs() < 0.1);
}

#[test]
fn a_stub_that_claims_joints_and_ignores_them_fails_every_joint_case() {
    let report = check_stub(Stub::c(), "");
    let is_joint = |need: &Value| {
        ["distance", "revolute", "prismatic", "weld", "wheel", "pulley", "motor_joint", "friction_joint"]
            .iter()
            .any(|it| need == it)
    };
    let jointed = cases(&report).iter().filter(|case| case["needs"].as_array().unwrap().iter().any(is_joint));
    let results: Vec<_> = jointed.map(|case| (&case["name"], &case["result"])).collect();
    assert!(results.len() > 25 && results.iter().all(|(_, result)| *result != "passed"), "{results:?}");
    assert_eq!(case(&report, "gravity")["result"], "passed");
}

#[test]
fn a_stub_that_never_moves_anything_fails_even_the_first_case() {
    let report = check_stub(Stub::c().quirk(Quirk::Frozen), "");
    assert_eq!((&report["passed"], &cases(&report)[0]["result"]), (&false.into(), &"failed".into()));
}

#[test]
fn a_crash_or_a_hang_fails_its_case_and_the_suite_goes_on() {
    // Only `coasting` lasts for a hundred steps, and `free-fall` comes after it.
    for (fault, options, reason) in
        [(Fault::Segfault, "", "crashed"), (Fault::Hang, "--step-timeout 1", "timeout")]
    {
        let stub = Stub::c().fault(fault, Place::Step(100));
        let report = check_stub(stub, &format!("--only coasting,free-fall {options}"));
        assert_eq!(case(&report, "coasting")["failure"]["reason"], reason);
        assert_eq!(case(&report, "free-fall")["result"], "passed");
    }
}

#[test]
fn a_crash_fails_even_in_teardown_and_even_in_an_accuracy_case() {
    let report = check_stub(Stub::c().fault(Fault::Segfault, Place::Destroy), "--only free-fall");
    let fall = case(&report, "free-fall");
    assert_eq!((&fall["result"], &fall["readings"][0]["passed"]), (&"failed".into(), &true.into()));
}

#[test]
fn what_cannot_be_checked_gets_one_message() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Unavailable, Place::Create).install(&sandbox.engines(), "needy");
    sandbox.run("check needy").exits(1).tells("needy cannot be checked").tells("install libimaginary");
    sandbox.run("check nowhere").exits(1).tells("nowhere cannot be checked");
    sandbox.run("check tiny --only nothing-like-it").exits(2).tells("no case has `nothing-like-it`");
    sandbox.run("check tiny:wheels=3").exits(2).tells("no setting `wheels`");
}

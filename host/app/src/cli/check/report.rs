//! What `check --json` prints.

use enginebay_api::Failure;
use enginebay_lab::check::{Part, Reading, Tally, Verdict};
use enginebay_physics::Factory;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Finding, tally};

#[derive(Serialize)]
pub struct Report<'r> {
    engine: &'r str,
    version: &'r str,
    passed: bool,
    contract: Tally,
    accuracy: Tally,
    cases: Vec<CaseReport<'r>>,
}

#[derive(Serialize)]
struct CaseReport<'r> {
    name: &'r str,
    part: Part,
    about: &'r str,
    needs: Vec<&'static str>,
    result: Verdict,
    exemption: Option<&'r str>,
    failure: Option<Value>,
    readings: &'r [Reading],
    steps: u64,
    engine_seconds: f64,
}

impl<'r> Report<'r> {
    pub fn new(factory: &'r Factory, findings: &'r [Finding], passed: bool) -> Report<'r> {
        let failure = |it: &Failure| json!({ "reason": it.reason.name(), "message": it.message });
        let cases = findings.iter().map(|(case, outcome)| CaseReport {
            name: &case.name,
            part: case.part,
            about: &case.about,
            needs: case.needs().into_iter().map(|feature| feature.name()).collect(),
            result: outcome.verdict,
            exemption: outcome.exemption.as_deref(),
            failure: outcome.failure.as_ref().map(failure),
            readings: &outcome.readings,
            steps: outcome.steps,
            engine_seconds: outcome.engine_time.as_secs_f64(),
        });
        Report {
            engine: factory.label(),
            version: &factory.description().version,
            passed,
            contract: tally(findings, Part::Contract),
            accuracy: tally(findings, Part::Accuracy),
            cases: cases.collect(),
        }
    }
}

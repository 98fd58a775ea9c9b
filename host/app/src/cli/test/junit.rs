//! Results as JUnit XML: a suite for each scene and engine, with a case for each expectation.

use super::{Checked, SceneResult};
use crate::cli::markup::{Text, put};

/// A test case, and the element that says what went wrong in it.
struct Case<'r> {
    name: &'r str,
    /// The element's name, its `type` and its message.
    problem: Option<(&'static str, &'static str, String)>,
    output: Option<String>,
}

pub fn document(results: &[SceneResult]) -> String {
    let suites: Vec<_> = results.iter().map(|result| (result, cases(result))).collect();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let time: f64 = results.iter().map(|result| result.wall_time.as_secs_f64()).sum();
    let all = counts(suites.iter().flat_map(|(_, cases)| cases));
    put!(xml, r#"<testsuites name="enginebay test" {all} time="{time:.3}">"#);
    for (result, cases) in &suites {
        let (suite, time) =
            (Text(format!("{} on {}", result.scene, result.engine)), result.wall_time.as_secs_f64());
        put!(xml, r#"  <testsuite name="{suite}" {} skipped="0" time="{time:.3}">"#, counts(cases.iter()));
        for Case { name, problem, output } in cases {
            let (name, time) = (Text(name), time / cases.len() as f64);
            put!(xml, r#"    <testcase classname="{suite}" name="{name}" time="{time:.3}">"#);
            if let Some((element, kind, message)) = problem {
                put!(xml, r#"      <{element} type="{kind}" message="{0}">{0}</{element}>"#, Text(message));
            }
            output.iter().for_each(|output| put!(xml, "      <system-out>{}</system-out>", Text(output)));
            put!(xml, "    </testcase>");
        }
        put!(xml, "  </testsuite>");
    }
    xml + "</testsuites>\n"
}

fn cases(result: &SceneResult) -> Vec<Case<'_>> {
    let error = result.ending.failure.as_ref().map(|it| ("error", it.failure.reason.name(), it.to_string()));
    let cases =
        result.expectations.iter().map(|Checked { expectation: name, passed, expected, shown, .. }| {
            match expected.as_ref().map(|expected| format!("expected {expected}, measured {shown}")) {
                Some(both) if *passed => Case { name, problem: None, output: Some(both) },
                Some(both) => Case { name, problem: Some(("failure", "expectation", both)), output: None },
                None => Case { name, problem: error.clone(), output: None },
            }
        });
    let mut cases: Vec<_> = cases.collect();
    // The engine may have failed after every expectation was settled.
    if error.is_some() && result.expectations.iter().all(|it| it.expected.is_some()) {
        cases.push(Case { name: "the run ends", problem: error, output: None });
    }
    cases
}

fn counts<'c>(cases: impl Iterator<Item = &'c Case<'c>> + Clone) -> String {
    let with =
        |element| cases.clone().filter(|it| it.problem.as_ref().is_some_and(|it| it.0 == element)).count();
    format!(r#"tests="{}" failures="{}" errors="{}""#, cases.clone().count(), with("failure"), with("error"))
}

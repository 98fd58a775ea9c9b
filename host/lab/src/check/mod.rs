//! The conformance suite: small scenes with known answers, kept as data in `cases/`.
//!
//! The *contract* is what every engine must do, and each feature that it claims; its tolerances are wide. The
//! *accuracy* cases are physics that real engines often get wrong, and only make a score.

mod audit;
mod calls;
mod case;
mod examined;
mod file;
mod inspection;
mod outcome;
mod probe;
mod rollback;
#[cfg(test)]
mod sabotage;
mod selection;
mod trial;

use std::num::NonZero;

use enginebay_api::{Description, Feature, Result, Support};
use enginebay_physics::{Catalogue, EngineSpec, Factory};

use crate::ask;
pub use case::{Case, cases};
pub use outcome::{Outcome, Part, Reading, Tally, Verdict};
pub use selection::select;

/// Runs cases on one engine. Each case gets a fresh engine, and after a crash a fresh worker.
pub struct Checker {
    catalogue: Catalogue,
    factory: Factory,
}

impl Checker {
    /// Fails if the engine cannot be loaded or created at all, which no case would have more to say about.
    pub fn new(catalogue: &Catalogue, spec: &EngineSpec) -> Result<Checker> {
        let factory = catalogue.prepare(spec)?;
        drop(factory.create()?);
        // A fault in teardown is for the cases to report.
        let _ = factory.finish_teardown();
        Ok(Checker { catalogue: catalogue.clone(), factory })
    }

    /// The engine under test.
    pub fn factory(&self) -> &Factory {
        &self.factory
    }

    /// Runs up to `jobs` cases at once, each job with a plugin process of its own. `begun` is told of each case.
    pub fn run_all(
        &self,
        cases: &[Case],
        jobs: NonZero<usize>,
        begun: impl Fn(&Case) + Sync,
    ) -> Vec<Outcome> {
        let run = |runner: &mut ask::Runner, place: usize| {
            begun(&cases[place]);
            self.run_from(runner.catalogue(), &cases[place])
        };
        ask::run_all(cases.len(), jobs, &self.catalogue, drop, run)
    }

    pub fn run(&self, case: &Case) -> Outcome {
        self.run_from(&self.catalogue, case)
    }

    fn run_from(&self, catalogue: &Catalogue, case: &Case) -> Outcome {
        let unmet = unmet(case, self.factory.description());
        if !unmet.is_empty() {
            return Outcome::not_applicable(unmet.join("; "));
        }
        let (spec, mut log) = (&self.factory.identity.spec, outcome::Log::default());
        let factory = catalogue.prepare(spec);
        if let Some(why) = case.probe.zip(factory.as_ref().ok()).and_then(|(probe, it)| probe.exemption(it)) {
            return Outcome::not_applicable(why.into());
        }
        let done = factory.and_then(|mut factory| {
            factory.config.threads = case.threads.unwrap_or(factory.config.threads);
            trial::run(case, &factory, &mut log)?;
            case.probe.map_or(Ok(()), |probe| probe.run(case, catalogue, spec, &mut log))
        });
        Outcome::of(case, log, done.err())
    }
}

/// What keeps a case from applying to an engine.
fn unmet(case: &Case, engine: &Description) -> Vec<String> {
    let those = |features: Vec<Feature>, support, verb| {
        let chosen = features.into_iter().filter(|&feature| engine.support(feature) == support);
        let names: Vec<_> = chosen.map(Feature::name).collect();
        (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
    };
    let absent = those(case.needs(), Support::Absent, "lacks");
    let approximated = those(case.needs_native(), Support::Approximated, "only approximates");
    absent.into_iter().chain(approximated).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_feature_has_a_contract_case_that_an_approximation_must_pass_too() {
        let cases = cases();
        let for_all = cases.iter().filter(|case| case.part == Part::Contract && !case.native);
        let proved: BTreeSet<_> = for_all.flat_map(Case::subjects).collect();
        let unproved: Vec<_> = Feature::ALL.iter().filter(|feature| !proved.contains(feature)).collect();
        assert!(unproved.is_empty(), "{unproved:?}");
    }

    #[test]
    fn a_contract_case_about_no_feature_uses_only_circles_and_static_boxes() {
        for case in cases().iter().filter(|case| case.part == Part::Contract && case.subjects().is_empty()) {
            let is_basic = |feature: &Feature| matches!(feature, Feature::Circle | Feature::StaticPolygon);
            assert!(case.needs().iter().all(is_basic), "{} needs {:?}", case.name, case.needs());
        }
    }

    #[test]
    fn every_case_is_valid_and_is_listed_once() {
        let cases = cases();
        let names: BTreeSet<_> = cases.iter().map(|case| &case.name).collect();
        assert_eq!(names.len(), cases.len());
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap();
        let read = files.flat_map(|file| Case::read(&file.unwrap().path()).unwrap());
        assert_eq!(read.count(), cases.len());
        assert!(cases.iter().all(|case| !case.about.is_empty()));
    }

    #[test]
    fn a_case_is_shown_with_all_that_moves_and_without_most_of_its_floor() {
        let case = cases().into_iter().find(|case| case.name == "friction-above-one").unwrap();
        let document = case.framed_document(60.0, &Catalogue::default(), &EngineSpec::builtin()).unwrap();
        let text: serde_json::Value = serde_json::from_str(&document.text().text).unwrap();
        let [middle, width] = ["center", "size"].map(|key| text["camera"][key][0].as_f64().unwrap());
        // The puck slides 1.4 m.
        assert!((middle - 0.7).abs() < 0.1 && (4.5..5.5).contains(&width), "{}", text["camera"]);
    }

    #[test]
    fn every_case_is_written_out_as_itself_and_opens_as_a_document() {
        for case in cases() {
            let text = Case::text_of(std::slice::from_ref(&case));
            let read = Case::parse_one(&text, &case.name).unwrap();
            assert_eq!((read.part, read.needs()), (case.part, case.needs()), "{text}");
            let [one, other] = [&read, &case].map(|it| it.document(it.first_rate()).unwrap());
            assert_eq!((one.scene().world.hash(), one.steps()), (other.scene().world.hash(), other.steps()));
            assert_eq!(one.script().len(), other.script().len(), "{text}");
        }
    }
}

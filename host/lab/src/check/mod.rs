//! The conformance suite: small scenes with known answers, kept as data in `cases/`.
//!
//! The *contract* is what every engine must do, and each feature that it claims; its tolerances are wide. The
//! *accuracy* cases are physics that real engines often get wrong, and only make a score.

mod case;
mod change;
mod outcome;
#[cfg(test)]
mod sabotage;
mod trial;

use enginebay_api::{Description, Feature, Result, Support};
use enginebay_physics::{Catalogue, EngineSpec, Factory};

pub use case::{Case, cases};
pub use outcome::{Outcome, Part, Reading, Tally, Verdict};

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

    pub fn run(&self, case: &Case) -> Outcome {
        let unmet = unmet(case, self.factory.description());
        if !unmet.is_empty() {
            return Outcome::not_applicable(unmet.join("; "));
        }
        let mut readings = Vec::new();
        let factory = self.catalogue.prepare(&self.factory.identity.spec);
        let failure = factory.and_then(|factory| trial::run(case, factory, &mut readings)).err();
        Outcome::of(case, readings, failure)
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
    fn every_case_is_listed_once_and_expects_something() {
        let cases = cases();
        let names: BTreeSet<_> = cases.iter().map(|case| &case.name).collect();
        assert_eq!(names.len(), cases.len());
        for case in &cases {
            assert!(case.stages.last().is_some_and(|stage| !stage.expect.is_empty()), "{}", case.name);
            assert_eq!(case.scene(case.rates[0]).warnings, [""; 0]);
        }
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap();
        let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
        assert_eq!(texts.map(|text| text.matches("\"stages\"").count()).sum::<usize>(), cases.len());
    }
}

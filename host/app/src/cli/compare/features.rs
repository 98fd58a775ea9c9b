//! The features that the engines of a comparison do not all have natively.

use std::collections::BTreeMap;

use enginebay_api::{Feature, Support};
use enginebay_lab::compare::Findings;
use enginebay_world::World;
use serde::Serialize;

#[derive(Serialize)]
pub struct Difference {
    /// Whether the scene uses the feature.
    pub used: bool,
    /// Those that started, in order.
    pub engines: Vec<Claim>,
}

#[derive(Serialize)]
pub struct Claim {
    pub engine: String,
    pub support: &'static str,
    pub term: String,
    pub note: String,
}

pub fn differences(findings: &Findings, world: &World) -> BTreeMap<&'static str, Difference> {
    let started =
        findings.results.iter().filter_map(|it| Some((&it.label, &it.measured.as_ref()?.description)));
    let needs = world.needs();
    let differs =
        |&&feature: &&Feature| started.clone().any(|(_, it)| it.support(feature) != Support::Native);
    let difference = |&feature: &Feature| {
        let claims = started.clone().map(|(label, description)| {
            let words = description.claim(feature).map(|claim| (claim.term.clone(), claim.note.clone()));
            let (term, note) = words.unwrap_or_default();
            Claim { engine: label.clone(), support: description.support(feature).name(), term, note }
        });
        (feature.name(), Difference { used: needs.contains_key(&feature), engines: claims.collect() })
    };
    Feature::ALL.iter().filter(differs).map(difference).collect()
}

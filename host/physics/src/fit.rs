//! Whether an engine has what a world needs, and what to tell the user where it does not.

use enginebay_api::{Description, Failure, Feature, Reason, Result, Support};
use enginebay_world::{Need, World};

/// How an engine will run a world.
pub(crate) struct Fit {
    pub notices: Vec<String>,
    /// Whether it lacks a structure, which must then be kept from it.
    pub partial: bool,
}

/// Refuses an engine that lacks a structure, unless that is allowed.
pub(crate) fn fit(name: &str, description: &Description, world: &World, allow_missing: bool) -> Result<Fit> {
    let (mut structures, mut refinements, mut notices) = (Vec::new(), Vec::new(), Vec::new());
    for (feature, need) in world.needs() {
        match description.claim(feature).filter(|claim| claim.support != Support::Absent) {
            None if feature.is_structure() => structures.push(format!("{feature}, used by {}", users(&need))),
            None => refinements.push(feature),
            Some(claim) if claim.support == Support::Approximated => {
                let note = if claim.note.is_empty() { String::new() } else { format!(": {}", claim.note) };
                notices.push(format!("{name} approximates {feature}{note}"));
            }
            Some(_) => {}
        }
    }
    if !refinements.is_empty() {
        let names: Vec<_> = refinements.into_iter().map(Feature::name).collect();
        notices.insert(0, format!("{name} runs this scene without {}", names.join(", ")));
    }
    if !structures.is_empty() && !allow_missing {
        let message = format!(
            "{name} lacks {}. Pick another engine, or give --allow-missing to leave that out.",
            structures.join("; ")
        );
        return Err(Failure::new(Reason::Unsupported, message));
    }
    notices.splice(..0, structures.iter().map(|lack| format!("{name} lacks {lack}: left out")));
    Ok(Fit { notices, partial: !structures.is_empty() })
}

fn users(need: &Need) -> String {
    match need.count {
        0 | 1 => need.first.clone(),
        2 => format!("{} and 1 other", need.first),
        count => format!("{} and {} others", need.first, count - 1),
    }
}

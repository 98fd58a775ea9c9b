//! Choosing cases by the words that a user gives.

use enginebay_api::Feature;
use enginebay_text::{nearest, shortened};

use super::{Case, Part};

/// The cases whose names hold one of the words, or that need a feature which one names. `contract` or `accuracy`
/// keeps only those of that part. An error says which word chooses nothing.
pub fn select(mut cases: Vec<Case>, words: &[String]) -> Result<Vec<Case>, String> {
    let words = words.iter().map(|word| word.trim().to_lowercase()).filter(|word| !word.is_empty());
    let (parts, words): (Vec<_>, Vec<_>) =
        words.partition(|word| Part::ALL.iter().any(|it| it.name() == word));
    cases.retain(|case| parts.is_empty() || parts.iter().any(|part| part == case.part.name()));
    let noun = if let [part] = &parts[..] { format!("{part} case") } else { "case".into() };
    if cases.is_empty() {
        return Err(format!("there is no {noun} among these"));
    }
    let has_features = words.iter().any(|word| Feature::named(word).is_some());
    let needs: Vec<_> =
        cases.iter().map(|case| if has_features { case.needs() } else { Vec::new() }).collect();
    let mut chosen = vec![words.is_empty(); cases.len()];
    for word in &words {
        let feature = Feature::named(word);
        let fits = |&place: &usize| {
            cases[place].name.to_lowercase().contains(word)
                || feature.is_some_and(|it| needs[place].contains(&it))
        };
        if (0..cases.len()).filter(fits).inspect(|&place| chosen[place] = true).count() > 0 {
            continue;
        }
        let names = cases.iter().map(|case| case.name.as_str());
        let known = names.chain(Feature::ALL.iter().map(|it| it.name())).chain(Part::ALL.map(Part::name));
        return Err(match (feature, nearest(word, known)) {
            (Some(feature), _) => format!("no {noun} needs the feature `{feature}`"),
            (None, meant) => format!(
                "no {noun} has `{}` in its name, and no feature or part is called so; {}",
                shortened(word),
                meant.map_or("--all lists the cases".into(), |meant| format!("did you mean `{meant}`?"))
            ),
        });
    }
    Ok(cases.into_iter().zip(chosen).filter_map(|(case, is_chosen)| is_chosen.then_some(case)).collect())
}

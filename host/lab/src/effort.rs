//! An engine at several levels of effort: the settings that buy accuracy with time, all multiplied by one factor.

use anyhow::{Context, bail};
use enginebay_api::{Description, SettingRange};
use enginebay_physics::{Assignment, EngineSpec, Factory};

/// The concept whose term is the keys of those settings, with commas between them.
const CONCEPT: &str = "effort";

/// An engine with its effort settings at some multiple of their values.
#[derive(Clone, Debug)]
pub struct Level {
    pub factor: f64,
    /// The effort settings alone.
    pub values: Vec<(String, f64)>,
    pub spec: EngineSpec,
}

/// The keys that an engine gives as its effort settings, if any.
pub fn named_by(description: &Description) -> Vec<String> {
    let concept = description.concepts.iter().find(|concept| concept.name == CONCEPT);
    let keys = concept.into_iter().flat_map(|concept| concept.term.split(',')).map(str::trim);
    keys.filter(|key| !key.is_empty()).map(String::from).collect()
}

/// The levels of an engine, in rising order, with the values that it is configured with as 1.
///
/// The first key leads. A factor that takes it out of its range is left out, and one that makes it a fraction
/// is adjusted. The other keys stop at the ends of their ranges. With no keys, the one level is the engine as it is.
pub fn levels(engine: &Factory, keys: &[String], factors: &[f64]) -> anyhow::Result<Vec<Level>> {
    let (label, settings) = (engine.label(), &engine.description().settings);
    let scalable = keys.iter().map(|key| {
        let setting = settings.iter().find(|setting| setting.name == *key).with_context(|| {
            let all: Vec<_> = settings.iter().map(|setting| setting.name.as_str()).collect();
            let offer = if all.is_empty() { "none".into() } else { all.join(", ") };
            format!("{label} has no setting `{key}` to raise as its effort; it has {offer}")
        })?;
        match (&setting.range, engine.config.get(key)) {
            (SettingRange::Choice(_), _) => {
                bail!("`{key}` of {label} is not a number, so it cannot be an effort")
            }
            (_, ..=0.0) => {
                bail!("`{key}` of {label} must start above zero to be an effort, as it is multiplied")
            }
            (SettingRange::Integer(range), base) => Ok((setting, base, range, true)),
            (SettingRange::Real(range), base) => Ok((setting, base, range, false)),
        }
    });
    let scalable = scalable.collect::<anyhow::Result<Vec<_>>>()?;
    let scaled =
        |base: f64, factor: f64, is_whole| if is_whole { (base * factor).round() } else { base * factor };
    let mut factors: Vec<_> = match scalable.first() {
        Some(&(_, base, range, is_whole)) => {
            let values = factors.iter().map(|&factor| scaled(base, factor, is_whole));
            values.filter(|value| *value > 0.0 && range.contains(value)).map(|value| value / base).collect()
        }
        None => vec![1.0],
    };
    if factors.is_empty() {
        bail!("every level takes `{}` of {label} out of its range", keys[0]);
    }
    factors.sort_by(f64::total_cmp);
    factors.dedup();
    let level = |factor| {
        let mut level = Level { factor, values: Vec::new(), spec: engine.identity.spec.clone() };
        for &(setting, base, range, is_whole) in &scalable {
            let value = scaled(base, factor, is_whole).min(*range.end()).max(*range.start());
            level.values.push((setting.name.clone(), value));
            level.spec.settings.retain(|own| own.key != setting.name);
            level.spec.settings.push(Assignment::of(setting, value));
        }
        level
    };
    Ok(factors.into_iter().map(level).collect())
}

//! Finds the engines and the bodies that options name.

use anyhow::{Context, ensure};
use enginebay_physics::EngineSpec;
use enginebay_world::{Serial, World};

use super::Usage;
use super::markup::COLORS;

/// More names than this would bury the message.
const MOST_NAMES_OFFERED: usize = 12;

/// The engines that run together, from an `--engines` that may have been repeated.
pub fn engine_list(values: &[String]) -> anyhow::Result<Vec<EngineSpec>> {
    let engines = if values.is_empty() { Vec::new() } else { EngineSpec::parse_list(&values.join(","))? };
    ensure!(engines.len() <= COLORS, Usage(format!("name at most {COLORS} engines, not {}", engines.len())));
    Ok(engines)
}

pub fn body_named(world: &World, name: &str) -> anyhow::Result<Serial> {
    let body = world.all_bodies().find(|body| body.name() == Some(name));
    body.map(|body| body.serial()).with_context(|| {
        let names: Vec<_> = world.all_bodies().filter_map(|body| body.name()).collect();
        let offer = match names.len() {
            0 => "none of its bodies has a name".into(),
            1..=MOST_NAMES_OFFERED => format!("it has {}", names.join(", ")),
            count => format!(
                "it has {} and {} more",
                names[..MOST_NAMES_OFFERED].join(", "),
                count - MOST_NAMES_OFFERED
            ),
        };
        Usage(format!("the scene has no body named `{name}`; {offer}"))
    })
}

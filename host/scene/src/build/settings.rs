//! A scene's own fields: everything but its lists, its camera and its chunks.

use std::path::Path;

use enginebay_api::Vec2;
use enginebay_text::{grouped, printable};
use enginebay_world::{Settings, World};

use super::names::checked_name;
use crate::error::{Built, require};
use crate::format::{self, Direction, Object};
use crate::{Origins, Scene, Units, limits};

/// What a scene in these units has unless a file says otherwise.
pub fn usual(units: Units) -> Settings {
    let usual = Settings::default();
    Settings { gravity: Vec2::new(0.0, usual.gravity.y * units.up()), ..usual }
}

/// Replaces those that a file gives.
pub fn overridden(before: Settings, file: &format::Scene, units: Units) -> Built<Settings> {
    let settings = Settings {
        gravity: file.gravity.map_or(before.gravity, |gravity| units.vector_to_si(gravity.0)),
        hz: file.hz.unwrap_or(before.hz),
        sleep: file.sleep.unwrap_or(before.sleep),
        continuous: file.continuous.unwrap_or(before.continuous),
        bounce_threshold: file.bounce_threshold.map_or(before.bounce_threshold, |it| units.length_to_si(it)),
    };
    Ok(settings.check().map(|()| settings)?)
}

pub fn empty_scene(file: &format::Scene, origin: &str, units: Units, settings: Settings) -> Built<Scene> {
    let stem = Path::new(origin).file_stem().and_then(|stem| stem.to_str()).unwrap_or(origin);
    let name = file.name.as_deref().filter(|name| !name.trim().is_empty());
    Ok(Scene {
        name: name.map_or(Ok(printable(stem)), checked_name)?,
        description: printable(file.description.as_deref().unwrap_or_default()),
        world: World::new(settings)?,
        units,
        camera: None,
        follow: None,
        steps: steps(file, settings.hz)?,
        expect: Vec::new(),
        warnings: Vec::new(),
        origins: Origins::default(),
    })
}

pub fn units_of(file: &format::Scene) -> Built<Units> {
    file.units.as_ref().map_or(Ok(Units::default()), |Object(written)| units(written))
}

pub fn units(written: &format::Units) -> Built<Units> {
    let pixels_per_metre = written.pixels_per_metre.unwrap_or(1.0);
    let problem = "must be above zero, from a millionth to a million";
    require((1e-6..=1e6).contains(&pixels_per_metre), "units.pixels_per_metre", problem)?;
    Ok(Units {
        pixels_per_metre,
        y_down: written.y.is_some_and(|y| y.0 == Direction::Down),
        is_mirrored: false,
    })
}

fn steps(file: &format::Scene, hz: f64) -> Built<Option<u64>> {
    let Some(seconds) = file.seconds else { return Ok(file.steps.map(|steps| steps.0 as u64)) };
    require(file.steps.is_none(), "seconds", "cannot be given together with `steps`")?;
    require(seconds >= 0.0, "seconds", "must be zero or more")?;
    let steps = (seconds * hz).round() as u64;
    require(
        steps <= limits::STEPS,
        "seconds",
        &format!("is above the limit of {} steps", grouped(limits::STEPS)),
    )?;
    Ok(Some(steps))
}

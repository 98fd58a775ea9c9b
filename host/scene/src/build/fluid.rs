//! One entry of `fluids`, and a body's `drag`.

use enginebay_world::{Drag, FluidSpec, World};

use super::names::checked_name;
use super::quantity::region;
use crate::error::{Built, require};
use crate::{Units, format};

pub const NO_FLUID: &str =
    "has no effect in a scene without `fluids`; for air everywhere, add one with no `region`";

pub fn add(written: format::Fluid, units: Units, world: &mut World) -> Built {
    let name = written.name.as_deref().map(checked_name).transpose()?;
    let is_new = name.is_none() || world.fluid_names().all(|(_, other)| other != name.as_deref());
    require(is_new, "name", "is that of an earlier fluid too")?;
    world.add_fluid(&spec(written, units)?)?;
    name.into_iter().for_each(|name| world.name_fluid(&name));
    Ok(())
}

fn spec(written: format::Fluid, units: Units) -> Built<FluidSpec> {
    Ok(FluidSpec {
        region: region(&written.region, units, "region")?,
        density: written.density.map_or(FluidSpec::default().density, |density| density as f32),
        current: units.vector_to_si(written.current.unwrap_or_default().0),
        color: written.color.map(|color| color.0),
    })
}

pub fn drag(written: &format::Drag, units: Units) -> Drag {
    let number = |written: Option<f64>| written.map(|it| it as f32);
    // A body with coefficients of its own gets no default drag on top of them.
    let usual = if written.k.or(written.forward).or(written.lateral).is_some() {
        Drag::default()
    } else {
        Drag::BLUNT
    };
    Drag {
        cd: number(written.cd).unwrap_or(usual.cd),
        k: number(written.k).unwrap_or(usual.k),
        forward: number(written.forward).unwrap_or(usual.forward),
        lateral: number(written.lateral).unwrap_or(usual.lateral),
        angular: number(written.angular),
        point: written.point.map(|point| units.vector_to_si(point.0)),
    }
}

//! Water and air.

use std::mem::MaybeUninit;

use enginebay_physics::Fluid;

use crate::call::{change, make, read};
use crate::pointer::Text;
use crate::status::{EbpStatus, Result, required};
use crate::value::{EbpFluidId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// Water or air. It buoys up and slows the dynamic bodies in it, and is not moved by them. Where fluids overlap, the later
/// one counts. Start from `ebp_fluid` or `ebp_fluid_everywhere`.
#[repr(C)]
pub struct EbpFluid {
    /// It fills the world, and its corners are not used.
    everywhere: bool,
    /// Two opposite ones, of an upright box.
    corners: [EbpVec2; 2],
    /// In kg/m^2. The default is 2, in which a shape of the default density floats half under.
    density: f32,
    /// The velocity at which it flows.
    current: EbpVec2,
    /// For `ebp_find_fluid`. It may be null. No two fluids may share one.
    name: Text,
}

fn converted(fluid: Option<&EbpFluid>) -> Result<Fluid> {
    let EbpFluid { everywhere, corners: [a, b], density, current, name } = required(fluid, "fluid")?;
    let region = if *everywhere { Fluid::everywhere() } else { Fluid::rectangle(*a, *b) };
    Ok(region.density(*density).current(*current).with(name.name()?, Fluid::name))
}

/// One that fills an upright box.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_fluid(corner: EbpVec2, opposite: EbpVec2) -> EbpFluid {
    EbpFluid {
        everywhere: false,
        corners: [corner, opposite],
        density: 2.0,
        current: EbpVec2::default(),
        name: Text::NULL,
    }
}

/// One that fills the world, such as air or wind.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_fluid_everywhere() -> EbpFluid {
    EbpFluid { everywhere: true, ..ebp_fluid(EbpVec2::default(), EbpVec2::default()) }
}

/// Adds a fluid. A world may have 100. `id` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_add_fluid(
    world: Option<&mut EbpWorld>,
    fluid: Option<&EbpFluid>,
    id: Option<&mut MaybeUninit<EbpFluidId>>,
) -> EbpStatus {
    make(world, id, |world| Ok(world.add_fluid(converted(fluid)?)?.into()))
}

/// Gives a fluid the place, density and current of another, as for a rising tide. It keeps its name.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_fluid(
    world: Option<&mut EbpWorld>,
    fluid: EbpFluidId,
    to: Option<&EbpFluid>,
) -> EbpStatus {
    change(world, |world| Ok(world.set_fluid(fluid.get(), converted(to)?)?))
}

/// Removes a fluid.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_remove_fluid(world: Option<&mut EbpWorld>, fluid: EbpFluidId) -> EbpStatus {
    change(world, |world| Ok(world.remove_fluid(fluid.get())?))
}

/// The fluid of that name.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_find_fluid(
    world: Option<&EbpWorld>,
    name: Text,
    id: Option<&mut MaybeUninit<EbpFluidId>>,
) -> EbpStatus {
    read(world, id, |world| Ok(world.find_fluid(name.get("name")?)?.into()))
}

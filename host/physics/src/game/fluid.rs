//! Water and air.

use enginebay_api::Vec2;
use enginebay_world::{Bounds, Edit, FluidSpec, Units};

use super::error::finite;
use super::names::{adding, check_name};
use super::{FluidId, Result, Scale, World};

/// Water or air, to give to [`World::add_fluid`]. It buoys up and slows the dynamic bodies in it, and is not moved by
/// them. Where fluids overlap, the later one counts.
///
/// ```
/// use enginebay_physics::{Body, Fluid, Shape, World};
///
/// let mut world = World::new();
/// world.add_fluid(Fluid::rectangle([-10.0, -5.0], [10.0, 0.0]))?;
/// let log = world.add_body(Body::dynamic(Shape::circle(0.5)).at([0.0, -3.0]))?;
/// for _ in 0..2400 {
///     world.step()?;
/// }
/// assert!(world.body(log)?.position().y.abs() < 0.1, "it floats half under");
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Fluid {
    corners: Option<[Vec2; 2]>,
    density: f32,
    current: Vec2,
    name: Option<String>,
}

impl Fluid {
    /// One that fills an upright box, given by two opposite corners.
    pub fn rectangle(corner: impl Into<Vec2>, opposite: impl Into<Vec2>) -> Fluid {
        Fluid { corners: Some([corner.into(), opposite.into()]), ..Fluid::everywhere() }
    }

    /// One that fills the world, such as air or wind.
    pub fn everywhere() -> Fluid {
        Fluid { corners: None, density: FluidSpec::default().density, current: Vec2::ZERO, name: None }
    }

    /// In kg/m², as for shapes. The default is 2, in which a shape of the default density floats half under.
    pub fn density(mut self, density: f32) -> Self {
        self.density = density;
        self
    }

    /// The velocity at which it flows.
    pub fn current(mut self, velocity: impl Into<Vec2>) -> Self {
        self.current = velocity.into();
        self
    }

    /// For [`World::find_fluid`]. No two fluids may share one.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.into());
        self
    }

    fn to_spec(&self, units: Units) -> Result<FluidSpec> {
        finite("rectangle", self.corners.into_iter().flatten().flat_map(|corner| [corner.x, corner.y]))?;
        let region =
            self.corners.map(|[a, b]| Bounds { min: units.to_si(a.min(b)), max: units.to_si(a.max(b)) });
        Ok(FluidSpec { region, density: self.density, current: units.to_si(self.current), color: None })
    }
}

/// # Fluids
impl World {
    /// Adds a fluid. A world may have 100.
    pub fn add_fluid(&mut self, fluid: Fluid) -> Result<FluidId> {
        let name = fluid.name.as_deref();
        let checked = check_name(name, |name| self.inner().fluid_names().any(|it| it.1 == Some(name)));
        let spec = checked.and_then(|()| fluid.to_spec(self.state.units));
        let added = spec.and_then(|spec| Ok(self.inner_mut().add_fluid(&spec)?));
        added.map_err(|error| error.within(adding("fluid", name)))?;
        name.into_iter().for_each(|name| self.inner_mut().unrecorded().name_fluid(name));
        Ok(self.state.tag.fluid(self.inner().fluid_names().last().map_or(0, |(index, _)| index)))
    }

    /// Gives a fluid the place, density and current of another, as for a rising tide. It keeps its name.
    pub fn set_fluid(&mut self, fluid: FluidId, to: Fluid) -> Result {
        self.apply(Edit::Fluid(self.look_up_fluid(fluid)?, Some(to.to_spec(self.state.units)?)))
    }

    /// Removes a fluid.
    pub fn remove_fluid(&mut self, fluid: FluidId) -> Result {
        self.apply(Edit::Fluid(self.look_up_fluid(fluid)?, None))
    }
}

//! The generators that turn an entry into jointed parts.
//!
//! Each is an [`Assembly`], which says only where its parts and joints are in a frame of its own. The [`Instance`] does
//! the rest for all of them: position, angle, speed, scale, names, collision groups and overrides.

mod car;
mod cloth;
mod instance;
mod lattice;
mod overrides;
mod ragdoll;
mod soft_body;
mod span;
mod walls;

use enginebay_api::{Geometry, Rotation, Vec2};
use enginebay_world::{BodySpec, Bounds, MinMax, ShapeSpec};

use super::body::Prototype;
use super::counts::Counts;
use super::pattern::Extent;
use crate::error::{Built, Fault, require};
use crate::format::{self, Object};
pub use instance::Instance;
pub use overrides::PartOverrides;

/// Parts are numbered from 0. Making an assembly allocates nothing for each of them, so that it can be counted
/// and refused first.
pub trait Assembly {
    /// The bodies exactly, and no fewer shapes and joints than it makes.
    fn counts(&self) -> Counts;

    fn part(&self, index: usize) -> Part<'_>;

    /// What follows the entry's name; empty if the part has that name itself.
    fn part_name(&self, index: usize) -> String;

    /// Makes the joints, once all the parts are there.
    fn join(&self, _instance: &mut Instance) -> Built {
        Ok(())
    }

    /// Whether its parts never collide with each other.
    fn passes_through_itself(&self) -> bool {
        false
    }
}

/// A body, and its pose in its assembly's frame. The body's own name and motion mean nothing.
pub struct Part<'a> {
    body: &'a BodySpec,
    position: Vec2,
    angle: f32,
}

/// An entry that has a pattern but no parts.
pub struct Single(pub BodySpec);

impl Assembly for Single {
    fn counts(&self) -> Counts {
        Counts::one(&self.0)
    }

    fn part(&self, _: usize) -> Part<'_> {
        Part { body: &self.0, position: Vec2::ZERO, angle: 0.0 }
    }

    fn part_name(&self, _: usize) -> String {
        String::new()
    }
}

/// An assembly, and the key that asked for it.
type Keyed = (&'static str, Box<dyn Assembly>);

/// Takes an entry's assembly out of it, if it has one.
pub fn of(entry: &mut format::Body, prototype: &Prototype) -> Built<Option<Keyed>> {
    fn read<W, A: Assembly + 'static>(
        key: &'static str,
        written: &mut Option<Object<W>>,
        new: impl FnOnce(W) -> Built<A>,
    ) -> Option<Built<Keyed>> {
        let made = new(written.take()?.0).map_err(|fault| fault.under(key));
        Some(made.map(|assembly| (key, Box::new(assembly) as _)))
    }
    let all = [
        read("ragdoll", &mut entry.ragdoll, |it| ragdoll::Ragdoll::new(it, prototype)),
        read("rope", &mut entry.rope, |it| span::Span::rope(it, prototype)),
        read("bridge", &mut entry.bridge, |it| span::Span::bridge(it, prototype)),
        read("cloth", &mut entry.cloth, |it| cloth::Cloth::new(it, prototype)),
        read("soft_body", &mut entry.soft_body, |it| soft_body::SoftBody::new(it, prototype)),
        read("car", &mut entry.car, |it| car::Car::new(it, prototype)),
        read("walls", &mut entry.walls, |it| walls::new(it, prototype)),
    ];
    let mut given = all.into_iter().flatten();
    match (given.next().transpose()?, given.next().transpose()?) {
        (Some((first, _)), Some((second, _))) => {
            Err(Fault::new(second, format!("cannot stand beside `{first}`; give each an entry of its own")))
        }
        (Some((key, _)), _) if prototype.spec.character.is_some() => {
            Err(Fault::new("character", format!("cannot stand beside `{key}`; a character is one body")))
        }
        (only, _) => Ok(only),
    }
}

/// The space that an assembly takes when it is turned by `angle`.
pub fn extent(assembly: &dyn Assembly, angle: f32) -> Extent {
    let corners = || {
        (0..assembly.counts().bodies as usize).flat_map(move |index| {
            let part = assembly.part(index);
            let (origin, rotation) =
                (Rotation::new(angle).apply(part.position), Rotation::new(angle + part.angle));
            part.body.shapes.iter().flat_map(move |ShapeSpec { def, .. }| {
                def.core().iter().map(move |&corner| (origin + rotation.apply(corner), def.radius))
            })
        })
    };
    let bounds = corners().map(|(at, radius)| Bounds::of_point(at).grown(radius)).reduce(Bounds::union);
    let bounds = bounds.unwrap_or(Bounds { min: Vec2::ZERO, max: Vec2::ZERO });
    let middle = (bounds.min + bounds.max) / 2.0;
    Extent {
        bounds,
        radius: corners().map(|(at, radius)| (at - middle).length() + radius).fold(0.0, f32::at_least),
    }
}

impl Prototype {
    /// The entry's body with other shapes.
    fn with(&self, shapes: impl IntoIterator<Item = ShapeSpec>) -> BodySpec {
        BodySpec { shapes: shapes.into_iter().collect(), fill: None, ..self.spec.clone() }
    }

    /// The entry's body, with these shapes if it has none of its own.
    fn or(&self, shapes: impl IntoIterator<Item = ShapeSpec>) -> BodySpec {
        if self.spec.shapes.is_empty() { self.with(shapes) } else { self.spec.clone() }
    }

    fn require_no_shape(&self) -> Built {
        require(self.spec.shapes.is_empty(), "", "makes its own shapes; leave the entry's shape out")
    }

    fn disc(&self, radius: f32) -> ShapeSpec {
        self.material.shaped(Geometry::Circle { center: Vec2::ZERO, radius })
    }

    fn rectangle(&self, center: Vec2, size: Vec2) -> ShapeSpec {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        let vertices = &corners.map(|(x, y)| center + Vec2::new(x * size.x, y * size.y));
        self.material.shaped(Geometry::Polygon { vertices, radius: 0.0 })
    }
}

//! The `rope` and `bridge` generators: equal links, hinged end to end along a line or an arc.

use enginebay_api::{BodyId, Geometry, Vec2};
use enginebay_world::{BodySpec, ShapeSpec};

use super::{Assembly, Instance, Part};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::build::quantity::{length, size, vector};
use crate::error::{Built, require};
use crate::format;

/// A link's thickness as a share of its length.
const USUAL_THICKNESS: f32 = 0.25;

pub struct Span {
    link: BodySpec,
    arc: Arc,
    /// What holds the first link, and the last.
    ends: [End; 2],
}

enum End {
    Free,
    Pinned,
    Body(String),
}

/// Part of a circle, cut into equal chords.
struct Arc {
    from: Vec2,
    to: Vec2,
    links: usize,
    /// Radians from the straight line to the arc, at its start.
    bend: f64,
}

impl Span {
    pub fn rope(written: format::Span, prototype: &Prototype) -> Built<Span> {
        Span::new(written, prototype, [true, false], |size| {
            let end = Vec2::X * (size.x / 2.0);
            prototype.material.shaped(Geometry::Capsule { a: -end, b: end, radius: size.y / 2.0 })
        })
    }

    pub fn bridge(written: format::Span, prototype: &Prototype) -> Built<Span> {
        Span::new(written, prototype, [true, true], |size| prototype.rectangle(Vec2::ZERO, size))
    }

    fn new(
        written: format::Span,
        prototype: &Prototype,
        pinned: [bool; 2],
        shape: impl Fn(Vec2) -> ShapeSpec,
    ) -> Built<Span> {
        let units = prototype.units;
        let (from, to) =
            (vector(written.from.unwrap_or_default(), units, "from")?, vector(written.to, units, "to")?);
        require((to - from).direction().is_some(), "to", "must be another point than `from`")?;
        let sag = length(written.sag.unwrap_or(0.0), units, "sag")?;
        let downward = if to.x >= from.x { -units.up() } else { units.up() };
        let bend = 2.0 * libm::atan(f64::from(2.0 * sag * downward / (to - from).length()));
        let arc = Arc { from, to, links: written.links.0 as usize, bend };

        let pitch = (arc.hinge(1) - from).length();
        require(pitch > 0.0, "links", "is too many for so short a way")?;
        let is_unused = written.thickness.is_some() && !prototype.spec.shapes.is_empty();
        require(!is_unused, "thickness", "cannot be given when the entry has a shape for the links")?;
        let thickness = size(written.thickness, USUAL_THICKNESS * pitch, units, "thickness")?;
        let [first, last] =
            written.pinned.map_or(pinned, |it| it.0).map(|it| if it { End::Pinned } else { End::Free });
        let ends = [written.a.map_or(first, End::Body), written.b.map_or(last, End::Body)];
        Ok(Span { link: prototype.or([shape(Vec2::new(pitch, thickness))]), arc, ends })
    }
}

impl Arc {
    /// Hinge 0 is at `from`, and hinge `links` at `to`.
    fn hinge(&self, index: usize) -> Vec2 {
        let share = index as f64 / self.links as f64;
        // The chord to a point of the arc, as a share of the whole chord and an angle from it.
        let reach =
            if self.bend == 0.0 { share } else { libm::sin(self.bend * share) / libm::sin(self.bend) };
        let (sin, cos) = libm::sincos(self.bend * (1.0 - share));
        let line = self.to - self.from;
        self.from + line * (reach * cos) as f32 + line.perp() * (reach * sin) as f32
    }
}

impl Assembly for Span {
    fn counts(&self) -> Counts {
        let links = self.arc.links as u64;
        Counts { joints: links + 1, ..Counts::one(&self.link).times(links) }
    }

    fn part(&self, index: usize) -> Part<'_> {
        let (start, end) = (self.arc.hinge(index), self.arc.hinge(index + 1));
        Part {
            body: &self.link,
            position: (start + end) / 2.0,
            angle: libm::atan2f(end.y - start.y, end.x - start.x),
        }
    }

    fn part_name(&self, index: usize) -> String {
        index.to_string()
    }

    fn join(&self, instance: &mut Instance) -> Built {
        let holder = |end: &End, field| match end {
            End::Free => Ok(None),
            End::Pinned => Ok(Some(BodyId::WORLD)),
            End::Body(name) => instance.body(name, field).map(Some),
        };
        let (first, last, links) = (holder(&self.ends[0], "a")?, holder(&self.ends[1], "b")?, self.arc.links);
        for index in 0..=links {
            let (a, b) = match index {
                0 => (first, instance.id(0)),
                _ if index == links => (last, instance.id(links - 1)),
                _ => (Some(instance.id(index - 1)), instance.id(index)),
            };
            if let Some(a) = a {
                instance.joint(index, Instance::hinge(a, b, self.arc.hinge(index)))?;
            }
        }
        Ok(())
    }
}

//! A body's fixtures.

use std::f64::consts::PI;

use enginebay_api::{Rotation, ShapeDef, ShapeKind, Vec2};
use enginebay_world::{Body, ShapeSpec};

use super::body::origin_shift;
use super::filter::Filters;
use super::json::Object;
use super::outline::{self, Line, Outline};
use super::{Mirror, properties};
use crate::build::fill::{goes_on, is_closed};
use crate::import::warnings::Warnings;
use crate::polygon::{area, perimeter};

/// What all bodies' fixtures are written with. Its vectors are those of the file.
pub struct Fixtures {
    pub mirror: Mirror,
    pub gravity: Vec2,
    /// Where some of the dynamic bodies are.
    pub witnesses: Vec<Vec2>,
    pub filters: Filters,
}

impl Fixtures {
    /// `shapes` are the body's, from its origin in the scene. `position` is its origin in the file.
    pub fn entries(
        &self,
        body: &Body,
        shapes: &[ShapeSpec],
        position: Vec2,
        warnings: &mut Warnings,
    ) -> Vec<Object> {
        let (label, shift) = (body.label(), origin_shift(body));
        let rotation = Rotation::new(self.mirror.angle(body.state().angle));
        let to_file = |point: Vec2| self.mirror.vector(point - shift);
        let weight = |place: usize| f64::from(body.relative_density(place)) * true_area(&shapes[place].def);
        let all_weights: f64 = (0..shapes.len()).map(weight).sum();

        let (mut entries, mut place) = (Vec::new(), 0);
        let is_alike = |a: &ShapeSpec, b: &ShapeSpec| {
            (a.def.surface, a.def.sensor, &a.data, a.effects)
                == (b.def.surface, b.def.sensor, &b.data, b.effects)
        };
        for run in shapes.chunk_by(|a, b| goes_on(a, b) && is_alike(a, b)) {
            let ShapeSpec { def, effects, data, .. } = &run[0];
            let outlines = if def.kind == ShapeKind::SEGMENT {
                let witnesses = self.witnesses.iter().map(|&it| rotation.undo(it - position));
                let line = Line::of(run, is_closed(run), to_file).thinned(&label, warnings);
                Vec::from_iter(
                    line.map(|it| Outline::Line(it.facing(rotation.undo(self.gravity), witnesses))),
                )
            } else {
                outline::pieces(def, to_file, &label, warnings)
            };
            for (applies, what) in [
                (effects.one_way.is_some(), "one-way shapes became solid from every side, in"),
                (effects.speed.is_some(), "left out surface speeds, in"),
                (effects.rolling_resistance > 0.0, "left out rolling resistance, in"),
            ] {
                warnings.add_many(what, applies.into(), &label);
            }

            // Some loaders ignore `massData`, so the fixtures add up to the mass too, although pieces overlap.
            let mass = f64::from(body.properties().mass) * weight(place) / all_weights;
            let density = rounded(mass / outlines.iter().map(Outline::area).sum::<f64>());
            for (index, outline) in outlines.iter().enumerate() {
                let entry = Object::new()
                    .number("density", density)
                    .number("friction", def.surface.friction)
                    .number("restitution", def.surface.restitution)
                    .flag("sensor", def.sensor.is_on());
                let warnings = if index == 0 { &mut *warnings } else { &mut Warnings::default() };
                let entry = outline.added_to(self.filters.added_to(entry, &def.surface));
                entries.push(
                    entry.list("customProperties", properties::entries(data.as_ref(), &label, warnings)),
                );
            }
            place += run.len();
        }
        entries
    }
}

/// With its rounding.
fn true_area(shape: &ShapeDef) -> f64 {
    let (core, radius) = (outline::widened(shape.core()), f64::from(shape.radius));
    area(&core) + radius * (perimeter(&core) + PI * radius)
}

/// To six digits, which gives back the density that a scene has written. Zero for what has no area.
fn rounded(density: f64) -> f32 {
    format!("{density:.5e}").parse().ok().filter(|it: &f32| it.is_finite()).unwrap_or(0.0)
}

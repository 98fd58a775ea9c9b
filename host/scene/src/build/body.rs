//! One entry of `bodies`: a body, and the places where it stands.

use enginebay_api::{BodyId, BodyKind};
use enginebay_world::{BodySpec, Motion, World};

use super::pattern::Pattern;
use super::{Doubts, Names, checked_name, shape};
use crate::Units;
use crate::error::Built;
use crate::format::{self, Pair};

pub struct Plan {
    spec: BodySpec,
    pattern: Option<Box<Pattern>>,
}

impl Plan {
    pub fn new(mut body: format::Body, units: Units, doubts: &mut Doubts) -> Built<Plan> {
        let usual = BodySpec::default();
        let vector = |written: Option<Pair>| units.vector_to_si(written.unwrap_or_default().0);
        let number = |written: Option<f64>| written.map(|it| it as f32);
        let spec = BodySpec {
            shapes: shape::all(
                &body.take_shape(),
                body.shapes.as_ref().map(|list| &list.0[..]),
                units,
                doubts,
            )?,
            name: body.name.as_deref().map(checked_name).transpose()?,
            kind: body.kind.map_or(usual.kind, |kind| kind.0),
            motion: Motion {
                position: vector(body.position),
                angle: units.angle_to_si(body.angle.unwrap_or(0.0)),
                velocity: vector(body.velocity),
                spin: units.angle_to_si(body.spin.unwrap_or(0.0)),
            },
            mass: number(body.mass),
            center: body.center.map(|center| units.vector_to_si(center.0)),
            inertia: number(body.inertia),
            linear_damping: number(body.linear_damping).unwrap_or(usual.linear_damping),
            angular_damping: number(body.angular_damping).unwrap_or(usual.angular_damping),
            gravity_scale: number(body.gravity_scale).unwrap_or(usual.gravity_scale),
            fixed_rotation: body.fixed_rotation.unwrap_or(usual.fixed_rotation),
            bullet: body.bullet.unwrap_or(usual.bullet),
            can_sleep: body.can_sleep.unwrap_or(usual.can_sleep),
            asleep: body.asleep.unwrap_or(usual.asleep),
            color: body.color.map(|color| color.0),
            drag: usual.drag,
        };
        doubt_motion(&spec, doubts);
        let pattern = Pattern::new(body.grid.map(|it| it.0), body.pyramid.map(|it| it.0), &spec, units)?;
        Ok(Plan { spec, pattern: pattern.map(Box::new) })
    }

    pub fn body_count(&self) -> u64 {
        self.pattern.as_ref().map_or(1, |pattern| pattern.count())
    }

    pub fn shape_count(&self) -> u64 {
        self.body_count().saturating_mul(self.spec.shapes.len() as u64)
    }

    /// The field that decides how many bodies there are; empty for a single one.
    pub fn generator(&self) -> &'static str {
        self.pattern.as_ref().map_or("", |pattern| pattern.field())
    }

    pub fn add_to(self, world: &mut World, names: &mut Names<BodyId>) -> Built {
        let Plan { mut spec, pattern } = self;
        let mut add = |spec: &mut BodySpec| {
            let id = world.add_body(spec)?;
            spec.name.take().map_or(Ok(()), |name| names.claim(name, id))
        };
        let Some(pattern) = pattern else { return add(&mut spec) };
        let (stem, origin) = (spec.name.take(), spec.motion.position);
        pattern.places(origin).enumerate().try_for_each(|(index, place)| {
            spec.name = stem.as_ref().map(|stem| format!("{stem}.{index}"));
            spec.motion.position = place;
            add(&mut spec)
        })
    }
}

fn doubt_motion(spec: &BodySpec, doubts: &mut Doubts) {
    let (moves, spins) = (spec.motion.velocity.length_squared() > 0.0, spec.motion.spin != 0.0);
    let is_static = spec.kind == BodyKind::STATIC;
    doubts.note_if(is_static && moves, "velocity", "has no effect on a static body; make it kinematic");
    doubts.note_if(is_static && spins, "spin", "has no effect on a static body; make it kinematic");
    doubts.note_if(spec.fixed_rotation && spins, "spin", "has no effect with `fixed_rotation`");
    doubts.note_if(spec.asleep && (moves || spins), "asleep", "has no effect on a body that moves");
}

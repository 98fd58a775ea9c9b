//! The fields that describe one body.

use enginebay_api::BodyKind;
use enginebay_world::{BodySpec, Motion};
use serde_json::value::RawValue;

use super::names::checked_name;
use super::shape::{self, Material};
use super::{Warnings, character, fill, fluid};
use crate::Units;
use crate::error::{Built, require};
use crate::format::{self, Pair};

/// A body, and what an assembly must know to make parts like it.
pub struct Prototype {
    pub spec: BodySpec,
    pub material: Material,
    pub units: Units,
    /// What was written, where an assembly has a default of its own.
    pub kind: Option<BodyKind>,
    pub fixed_rotation: Option<bool>,
    pub group: Option<u32>,
}

pub fn parse(text: &RawValue) -> Built<format::Body> {
    format::entry(text).map_err(|mut fault| {
        if fault.field().eq_ignore_ascii_case("chain") && fault.problem.ends_with("an object") {
            fault.problem += "; for a chain of hinged links, write `rope`";
        }
        fault
    })
}

/// Reads all but the generators, which it leaves in `body`.
pub fn prototype(body: &mut format::Body, units: Units, warnings: &mut Warnings) -> Built<Prototype> {
    let inline = body.take_shape();
    let material = Material::default().overridden(&inline, units)?;
    let usual = BodySpec::default();
    let vector = |written: Option<Pair>| units.vector_to_si(written.unwrap_or_default().0);
    let number = |written: Option<f64>| written.map(|it| it as f32);
    let shapes =
        shape::all(&inline, body.shapes.as_ref().map(|list| &list.0[..]), material, units, warnings)?;
    let spec = BodySpec {
        fill: body.fill.as_ref().map_or(Ok(None), |written| fill::read(written, &shapes, units))?,
        shapes,
        data: inline.data.clone().map(|data| data.0),
        counters: body.counters.take().map(|counters| counters.0).unwrap_or_default(),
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
        inertia_scale: usual.inertia_scale,
        linear_damping: number(body.linear_damping).unwrap_or(usual.linear_damping),
        angular_damping: number(body.angular_damping).unwrap_or(usual.angular_damping),
        gravity_scale: number(body.gravity_scale).unwrap_or(usual.gravity_scale),
        fixed_rotation: body.fixed_rotation.unwrap_or(usual.fixed_rotation),
        bullet: body.bullet.unwrap_or(usual.bullet),
        can_sleep: body.can_sleep.unwrap_or(usual.can_sleep),
        asleep: body.asleep.unwrap_or(usual.asleep),
        enabled: body.enabled.unwrap_or(usual.enabled),
        color: body.color.map(|color| color.0),
        drag: body.drag.as_ref().map_or(usual.drag, |drag| fluid::drag(&drag.0, units)),
        character: body.character.as_ref().map(|it| character::character(&it.0, units)),
        gait: body.character.as_ref().map_or(usual.gait, |it| character::gait(&it.0, units)),
        user_data: 0,
    };
    let may_turn = body.fixed_rotation == Some(false) && spec.character.is_some();
    require(!may_turn, "fixed_rotation", "cannot be false for a character, which never turns")?;
    warn_of_unused_motion(&spec, warnings);
    let (kind, fixed_rotation) = (body.kind.map(|kind| kind.0), body.fixed_rotation);
    Ok(Prototype {
        spec,
        material,
        units,
        kind,
        fixed_rotation,
        group: inline.group.map(|bits| bits.0 as u32),
    })
}

fn warn_of_unused_motion(spec: &BodySpec, warnings: &mut Warnings) {
    let (moves, spins) = (spec.motion.velocity.length_squared() > 0.0, spec.motion.spin != 0.0);
    let is_static = spec.kind == BodyKind::STATIC;
    warnings.warn_if(is_static && moves, "velocity", "has no effect on a static body; make it kinematic");
    warnings.warn_if(is_static && spins, "spin", "has no effect on a static body; make it kinematic");
    warnings.warn_if(spec.fixed_rotation && spins, "spin", "has no effect with `fixed_rotation`");
    warnings.warn_if(spec.character.is_some() && spins, "spin", "has no effect on a character");
    warnings.warn_if(spec.asleep && (moves || spins), "asleep", "has no effect on a body that moves");
}

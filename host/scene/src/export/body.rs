//! A body and its mass.

use enginebay_api::{BodyKind, Rotation, Vec2};
use enginebay_world::{Body, Drag, Serial};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fixture::Fixtures;
use super::json::Object;
use super::properties;
use crate::import::warnings::Warnings;

/// The file gives the inertia about the origin, and Box2D takes the centre's share off it in `f32`. Where that share is
/// more than this many times the rest, fewer than four digits would be left.
const MOST_CANCELLED: f32 = 1e3;

/// Where each body is in the file's list. The fixed world comes after them all.
pub struct Places(FxHashMap<Serial, usize>);

impl Places {
    pub fn new(bodies: &[&Body]) -> Places {
        Places(bodies.iter().enumerate().map(|(place, body)| (body.serial(), place)).collect())
    }

    pub fn of(&self, body: Option<&Body>) -> usize {
        body.map_or(self.0.len(), |body| self.0[&body.serial()])
    }
}

/// Where its origin is in the file, from its origin in the scene and in its frame. That is nearly always zero.
pub fn origin_shift(body: &Body) -> Vec2 {
    let (properties, center) = (body.properties(), body.center_of_mass());
    let is_far = properties.mass * center.length_squared() > MOST_CANCELLED * properties.inertia;
    if is_far && properties.kind == BodyKind::DYNAMIC { center } else { Vec2::ZERO }
}

pub fn entry(body: &Body, fixtures: &Fixtures, warnings: &mut Warnings) -> Object {
    let (spec, properties, shift, mirror) =
        (body.spec(), body.properties(), origin_shift(body), fixtures.mirror);
    let (motion, label) = (spec.motion, body.label());
    for (applies, what) in [
        (shift != Vec2::ZERO, "origins that lie very far from their body's centre of mass were moved to it"),
        (spec.character.is_some(), "characters became plain bodies that do not turn"),
        (spec.drag != Drag::BLUNT, "left out drag"),
        (!spec.counters.is_empty(), "left out the counters of bodies"),
        (spec.color.is_some(), "left out colours"),
        (spec.fill.is_some(), "left out filled areas"),
    ] {
        warnings.add_many(what, applies.into(), &label);
    }

    let rotation = Rotation::new(motion.angle);
    let center = spec.center.map_or(Vec2::ZERO, |center| center - shift);
    let position = mirror.vector(motion.position + rotation.apply(shift));
    // A loader gives the body its velocity first and its mass later, so Box2D takes it for that of the origin.
    let velocity = motion.velocity - rotation.apply(center).perp() * motion.spin;
    let mut entry = Object::new()
        .with_any("name", body.name())
        .with("type", spec.kind.0)
        .vector("position", position)
        .number("angle", mirror.angle(motion.angle))
        .vector("linearVelocity", mirror.vector(velocity))
        .number("angularVelocity", mirror.angle(motion.spin))
        .with("awake", !spec.asleep)
        .with_any("active", (!properties.enabled.is_on()).then_some(false));
    if spec.kind == BodyKind::DYNAMIC {
        let unless = |usual: f32, value: f32| (value != usual).then_some(value);
        // b2dJson always sets the mass from these, and makes 1 kg of none.
        entry = entry
            .number("massData-mass", properties.mass)
            .vector("massData-center", mirror.vector(center))
            .number("massData-I", properties.inertia + properties.mass * center.length_squared())
            .with_any("linearDamping", unless(0.0, spec.linear_damping))
            .with_any("angularDamping", unless(0.0, spec.angular_damping))
            .with_any("gravityScale", unless(1.0, spec.gravity_scale))
            .with_any("allowSleep", (!spec.can_sleep).then_some(false))
            .flag("fixedRotation", spec.fixed_rotation)
            .flag("bullet", spec.bullet);
    }
    entry
        .list("customProperties", properties::entries(body.data(), &label, warnings))
        .list("fixture", fixtures.entries(body, &spec.shapes, position, warnings))
}

/// The body that stands for the fixed world in joints, with a name that no other has.
pub fn fixed_world(others: &[&Body]) -> Object {
    let taken: FxHashSet<_> = others.iter().filter_map(|body| body.name()).collect();
    let mut name = String::from("world");
    while taken.contains(&*name) {
        name.push('+');
    }
    let body = Object::new().with("name", name).with("type", BodyKind::STATIC.0);
    body.vector("position", Vec2::ZERO).number("angle", 0.0).with("awake", true)
}

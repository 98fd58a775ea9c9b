//! Which features a world needs of an engine, and for what.

use std::collections::BTreeMap;

use enginebay_api::{
    BodyId, BodyKind, Feature, JointDef, JointKind, ShapeDef, ShapeKind, Surface, SurfaceSupplement, Vec2,
};

use crate::{Body, Core, Link, ShellSort};

/// What in a world needs some feature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    /// The label of the first body or joint that does, or "the scene".
    pub first: String,
    /// How many do.
    pub count: usize,
}

fn those<const N: usize>(features: [(bool, Feature); N]) -> impl Iterator<Item = Feature> {
    features.into_iter().filter_map(|(needed, feature)| needed.then_some(feature))
}

/// The features that a shape needs on a body of this kind.
pub fn shape_features(shape: &ShapeDef, body: BodyKind) -> impl Iterator<Item = Feature> + use<> {
    let outline = match (shape.kind, body == BodyKind::STATIC) {
        (ShapeKind::CIRCLE, _) => Feature::Circle,
        (ShapeKind::CAPSULE, true) => Feature::StaticCapsule,
        (ShapeKind::CAPSULE, false) => Feature::Capsule,
        (ShapeKind::SEGMENT, true) => Feature::StaticSegment,
        (ShapeKind::SEGMENT, false) => Feature::Segment,
        (_, true) => Feature::StaticPolygon,
        (_, false) => Feature::Polygon,
    };
    let (surface, plain, solid) = (shape.surface, Surface::default(), !shape.sensor.is_on());
    those([
        (true, outline),
        (shape.kind == ShapeKind::POLYGON && shape.radius > 0.0, Feature::RoundedPolygon),
        (!solid, Feature::Sensor),
        (surface.mask != plain.mask || surface.category == 0, Feature::FilterMask),
        (surface.group != plain.group, Feature::FilterGroup),
        (solid && body == BodyKind::DYNAMIC && surface.friction > 0.0, Feature::Friction),
        (solid && surface.restitution > 0.0, Feature::Restitution),
        (solid && surface.restitution > 0.0, Feature::BounceThreshold),
    ])
}

/// The features that a shape's supplement needs.
pub fn surface_features(surface: &SurfaceSupplement) -> impl Iterator<Item = Feature> + use<> {
    those([
        (surface.one_way != Vec2::ZERO, Feature::OneWay),
        (surface.surface_speed != 0.0, Feature::SurfaceSpeed),
        (surface.rolling_resistance > 0.0, Feature::RollingResistance),
    ])
}

/// What a gear between these joints needs besides `gear`. `moves` tells whether a body is dynamic or kinematic.
pub fn gear_features<F: Fn(BodyId) -> bool>(
    joints: [&JointDef; 2],
    moves: F,
) -> impl Iterator<Item = Feature> + use<F> {
    those([
        (joints.iter().any(|joint| joint.kind == JointKind::PRISMATIC), Feature::GearRack),
        (joints.iter().any(|joint| moves(joint.a) && moves(joint.b)), Feature::GearCarried),
    ])
}

/// The features that a joint needs: that of its kind first, then its limit, spring and motor.
pub fn joint_features(joint: &JointDef) -> impl Iterator<Item = Feature> + use<> {
    use Feature::*;
    let [kind, limit, spring, motor] = match joint.kind {
        JointKind::DISTANCE => [Distance, DistanceLimit, DistanceSpring, DistanceMotor],
        JointKind::REVOLUTE => [Revolute, RevoluteLimit, RevoluteSpring, RevoluteMotor],
        JointKind::PRISMATIC => [Prismatic, PrismaticLimit, PrismaticSpring, PrismaticMotor],
        JointKind::WHEEL => [Wheel, WheelLimit, WheelSpring, WheelMotor],
        JointKind::GEAR => [Gear; 4],
        JointKind::PULLEY => [Pulley; 4],
        JointKind::MOTOR => [MotorJoint; 4],
        JointKind::FRICTION => [FrictionJoint; 4],
        _ => [Weld, Weld, WeldSpring, Weld],
    };
    those([
        (true, kind),
        (joint.limit.enabled.is_on(), limit),
        (joint.spring.enabled.is_on(), spring),
        (joint.motor.enabled.is_on(), motor),
    ])
}

/// The features that a body and its shapes need.
pub fn body_features(body: &Body) -> impl Iterator<Item = Feature> {
    let properties = &body.properties;
    let dynamic = properties.kind == BodyKind::DYNAMIC;
    let off_centre = |shape: &ShapeDef| shape.kind == ShapeKind::CIRCLE && shape.vertices[0] != Vec2::ZERO;
    let compound = body.shapes.len() > 1 || body.shapes.iter().any(off_centre);
    let own = those([
        (properties.kind == BodyKind::KINEMATIC, Feature::Kinematic),
        (properties.kind != BodyKind::STATIC && compound, Feature::Compound),
        (dynamic && !properties.fixed_rotation.is_on(), Feature::Rotation),
        (dynamic && properties.fixed_rotation.is_on(), Feature::FixedRotation),
        (dynamic && properties.linear_damping + properties.angular_damping > 0.0, Feature::Damping),
        (dynamic && properties.gravity_scale != 1.0, Feature::GravityScale),
        (dynamic && properties.bullet.is_on(), Feature::ContinuousBullet),
    ]);
    own.chain(
        body.shapes.iter().flat_map(|shape| shape_features(&body.shape_as_sent(shape), properties.kind)),
    )
    .chain(body.surface_supplements().flat_map(|surface| surface_features(&surface)))
}

impl Link<'_> {
    /// The features that the joint needs.
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        let of_gear = self.geared.into_iter().flat_map(|geared| {
            let ends = geared.map(|it| [it.joint.def.a, it.joint.def.b].into_iter().zip(it.bodies));
            let moves = move |id| {
                let mut ends = ends.clone().into_iter().flatten();
                ends.any(|(end, body)| {
                    end == id && body.is_some_and(|it| it.properties.kind != BodyKind::STATIC)
                })
            };
            gear_features(geared.map(|it| &it.joint.def), moves)
        });
        joint_features(&self.joint.def).chain(of_gear)
    }
}

/// Collects what needs each feature.
#[derive(Default)]
pub(crate) struct Needs {
    pub by_feature: BTreeMap<Feature, Need>,
    scratch: Vec<Feature>,
}

impl Needs {
    /// Counts one thing that uses these features, which may repeat.
    pub fn add(&mut self, features: impl Iterator<Item = Feature>, label: impl Fn() -> String) {
        self.scratch.extend(features);
        self.scratch.shell_sort();
        self.scratch.dedup();
        for feature in self.scratch.drain(..) {
            self.by_feature.entry(feature).or_insert_with(|| Need { first: label(), count: 0 }).count += 1;
        }
    }
}

impl Core {
    pub(crate) fn add_needs(&self, needs: &mut Needs) {
        let settings = those([
            (self.settings.sleep, Feature::Sleep),
            (self.settings.continuous, Feature::ContinuousStatic),
            (self.touches.is_some(), Feature::ContactEvents),
            (self.request.contacts.is_on() || self.required.contacts.is_on(), Feature::ContactPoints),
            (self.details().reactions.is_on(), Feature::JointReactions),
        ]);
        needs.add(settings, || "the scene".into());
        self.all_bodies().for_each(|body| needs.add(body_features(body), || body.label()));
        self.links().for_each(|link| needs.add(link.features(), || link.joint.label()));
    }
}

//! A ragdoll: ten parts on nine limited hinges, seen from the front with its arms down.
//!
//! Each part is placed from the hinge that carries it, so every joint starts closed at any scale.

use enginebay_api::{Flag, Geometry, JointKind, Motor, Vec2};

use crate::{Anchors, Body, BodySpec, JointSpec, MinMax, ShapeSpec};

/// Metres in a unit of the table below, at scale 1.
const UNIT: f32 = 0.01;
const TORSO: [f32; 2] = [40.0, 70.0];
/// The torso's density, as a multiple of the other parts'.
const TORSO_DENSITY: f32 = 2.0;
/// Metres a second squared. Default torques are in proportion to weights on Earth, whatever the gravity.
pub const EARTH_GRAVITY: f32 = 9.81;

/// A part other than the torso, and the hinge that carries it. Y is up.
struct Limb {
    name: &'static str,
    size: [f32; 2],
    joint: &'static str,
    /// The number of the part that carries it: the torso is 0, and the table counts from 1.
    parent: usize,
    /// From the parent's centre.
    anchor: [f32; 2],
    /// Degrees, counterclockwise in the view.
    limits: [f32; 2],
}

#[rustfmt::skip]
const LIMBS: [Limb; 9] = [
    Limb { name: "head", size: [40.0, 40.0], joint: "neck", parent: 0, anchor: [0.0, 35.0], limits: [-30.0, 30.0] },
    Limb { name: "left_upper_arm", size: [14.0, 35.0], joint: "left_shoulder", parent: 0, anchor: [-20.0, 70.0 / 3.0], limits: [-120.0, 90.0] },
    Limb { name: "left_lower_arm", size: [14.0, 30.0], joint: "left_elbow", parent: 2, anchor: [0.0, -17.5], limits: [0.0, 150.0] },
    Limb { name: "right_upper_arm", size: [14.0, 35.0], joint: "right_shoulder", parent: 0, anchor: [20.0, 70.0 / 3.0], limits: [-90.0, 120.0] },
    Limb { name: "right_lower_arm", size: [14.0, 30.0], joint: "right_elbow", parent: 4, anchor: [0.0, -17.5], limits: [-150.0, 0.0] },
    Limb { name: "left_upper_leg", size: [14.0, 40.0], joint: "left_hip", parent: 0, anchor: [-10.0, -35.0], limits: [-90.0, 45.0] },
    Limb { name: "left_lower_leg", size: [14.0, 35.0], joint: "left_knee", parent: 6, anchor: [0.0, -20.0], limits: [-150.0, 0.0] },
    Limb { name: "right_upper_leg", size: [14.0, 40.0], joint: "right_hip", parent: 0, anchor: [10.0, -35.0], limits: [-45.0, 90.0] },
    Limb { name: "right_lower_leg", size: [14.0, 35.0], joint: "right_knee", parent: 8, anchor: [0.0, -20.0], limits: [-150.0, 0.0] },
];

/// Where a doll's parts and hinges are, from the middle of its torso.
pub struct Ragdoll {
    /// Each body with its centre, the torso first.
    pub parts: Vec<(BodySpec, Vec2)>,
    /// Where each limb's hinge is.
    anchors: Vec<Vec2>,
    up: f32,
}

impl Ragdoll {
    /// Metres from head to foot, at scale 1.
    pub const HEIGHT: f32 = 1.85;
    /// A limb that hangs free would swing for ever without any. This stops it within a few swings.
    pub const JOINT_FRICTION: f32 = 0.1;
    /// An engine's limit is only as firm as the limb's inertia. With its own, a thin limb folds under a large doll.
    pub const LIMB_INERTIA: f32 = 8.0;

    /// `up` is the sign of y toward its head. `part` makes a body of one outline.
    pub fn new(scale: f32, up: f32, limb_inertia: f32, part: impl Fn(Geometry) -> BodySpec) -> Ragdoll {
        let size = |[width, height]: [f32; 2]| Vec2::new(width, height) * (UNIT * scale);
        let rectangle = |size: Vec2| {
            let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
            let vertices = &corners.map(|(x, y)| Vec2::new(x * size.x, y * size.y));
            part(Geometry::Polygon { vertices, radius: 0.0 })
        };
        let mut torso = rectangle(size(TORSO));
        torso.shapes.iter_mut().for_each(|ShapeSpec { density, .. }| *density *= TORSO_DENSITY);
        let (mut parts, mut anchors) = (vec![(torso, Vec2::ZERO)], Vec::new());
        for limb in &LIMBS {
            let anchor = parts[limb.parent].1 + size([limb.anchor[0], limb.anchor[1] * up]);
            let size = size(limb.size);
            // The head stands on its hinge, and the rest hang from theirs.
            let (body, side) = match limb.name {
                "head" => (part(Geometry::Circle { center: Vec2::ZERO, radius: size.y / 2.0 }), up),
                _ => (rectangle(size), -up),
            };
            let center = anchor + Vec2::Y * (side * size.y / 2.0);
            parts.push((BodySpec { inertia_scale: limb_inertia, ..body }, center));
            anchors.push(anchor);
        }
        Ragdoll { parts, anchors, up }
    }

    pub fn part_name(index: usize) -> &'static str {
        index.checked_sub(1).map_or("torso", |limb| LIMBS[limb].name)
    }

    /// The hinges by name, between parts that are in a world. Their anchors are in the doll's frame, and `locate`
    /// gives such a point in the world. `friction` is a share of the torque that holds a limb out level.
    pub fn hinges<'w>(
        &self,
        friction: f32,
        part: impl Fn(usize) -> &'w Body,
        locate: impl Fn(Vec2) -> Vec2,
    ) -> [(&'static str, JointSpec); 9] {
        std::array::from_fn(|index| {
            let (limb, anchor) = (&LIMBS[index], self.anchors[index]);
            let [from, to] = limb.limits.map(|degrees| degrees.to_radians() * self.up);
            let mut spec = JointSpec {
                anchors: Anchors::Shared(anchor),
                limits: Some([from.at_most(to), from.at_least(to)]),
                ..JointSpec::new(JointKind::REVOLUTE, part(limb.parent).id(), part(index + 1).id())
            };
            if friction > 0.0 {
                let carried = (0..LIMBS.len()).filter(|&it| it == index || LIMBS[it].parent == index + 1);
                let torques = carried.map(|limb| part(limb + 1)).map(|it| {
                    it.properties().mass * EARTH_GRAVITY * (it.state().position - locate(anchor)).length()
                });
                spec.motor =
                    Motor { enabled: Flag::ON, speed: 0.0, max_force: friction * torques.sum::<f32>() };
            }
            (limb.joint, spec)
        })
    }
}

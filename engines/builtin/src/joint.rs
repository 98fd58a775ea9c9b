//! A joint between steps. `solver/joint.rs` has the maths.

use enginebay_api::{JointDef, JointKind, Vec2};

use crate::Builtin;
use crate::table::BodyIx;

/// A body is given a radius of gyration of at least this share of the distance to a hinge or a rod's end. One far
/// smaller is spun out of hand by any blow along that lever. It adds at most 0.25% to the inertia about the anchor.
const HINGED_GYRATION: f32 = 0.05;
/// The same for the joints that also hold an angle or an axis, where it adds at most 3.3%.
const GUIDED_GYRATION: f32 = 0.18;

/// The forces, or torques, along a joint's rows in the last substep. The next step starts from them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loads {
    pub locks: [f32; 3],
    pub limit: f32,
    pub spring: f32,
    pub motor: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Joint {
    pub def: JointDef,
    pub loads: Loads,
    /// The force on body `b` in the last substep, and the torque about its anchor.
    pub force: Vec2,
    pub torque: f32,
}

impl Joint {
    /// `None` for the fixed world.
    #[inline]
    pub fn a(&self) -> Option<BodyIx> {
        (!self.def.a.is_world()).then(|| self.def.a.into())
    }

    #[inline]
    pub fn b(&self) -> BodyIx {
        self.def.b.into()
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyIx> + use<> {
        self.a().into_iter().chain([self.b()])
    }

    /// The body at the other end from `body`.
    #[inline]
    pub fn other(&self, body: BodyIx) -> Option<BodyIx> {
        if body == self.b() { self.a() } else { Some(self.b()) }
    }
}

impl Builtin {
    /// The least radius of gyration that a body's joints allow it.
    pub(crate) fn least_gyration(&self, body: BodyIx) -> f32 {
        let each = self.bodies.table[body].joints.iter().map(|&index| &self.joints[index]).map(|joint| {
            let frame = if joint.b() == body { joint.def.frame_b } else { joint.def.frame_a };
            let is_hinged = matches!(joint.def.kind, JointKind::REVOLUTE | JointKind::DISTANCE);
            frame.anchor.length() * if is_hinged { HINGED_GYRATION } else { GUIDED_GYRATION }
        });
        each.fold(0.0, f32::max)
    }

    /// Whether a joint between two bodies keeps them from colliding.
    pub(crate) fn joint_forbids(&self, one: BodyIx, other: BodyIx) -> bool {
        let joints = |body: BodyIx| &self.bodies.table[body].joints;
        let (near, far) = if joints(one).len() <= joints(other).len() { (one, other) } else { (other, one) };
        let mut attached = joints(near).iter().map(|&index| &self.joints[index]);
        attached.any(|joint| joint.other(near) == Some(far) && !joint.def.collide.is_on())
    }
}

//! A joint between steps. `solver/joint.rs` has the maths.

use enginebay_api::{JointDef, Vec2};

use crate::Builtin;
use crate::table::BodyIx;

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
    /// Whether a joint between two bodies keeps them from colliding.
    pub(crate) fn joint_forbids(&self, one: BodyIx, other: BodyIx) -> bool {
        let joints = |body: BodyIx| &self.bodies.table[body].joints;
        let (near, far) = if joints(one).len() <= joints(other).len() { (one, other) } else { (other, one) };
        let mut attached = joints(near).iter().map(|&index| &self.joints[index]);
        attached.any(|joint| joint.other(near) == Some(far) && !joint.def.collide.is_on())
    }
}

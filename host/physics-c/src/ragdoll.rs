//! Ragdolls.

use std::mem::MaybeUninit;

use enginebay_physics::Ragdoll;

use crate::call::make;
use crate::pointer::Text;
use crate::status::{EbpStatus, required};
use crate::value::{EbpBodyId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// A figure of ten bodies on nine limited hinges. It is seen from the front, and starts upright with its arms down. Its
/// parts pass through each other. Start from `ebp_ragdoll`.
#[repr(C)]
#[derive(Default)]
pub struct EbpRagdoll {
    /// From head to foot.
    height: f32,
    /// Where the middle of its torso starts.
    position: EbpVec2,
    angle: f32,
    velocity: EbpVec2,
    /// How stiff its joints are: 0 is limp, and 1 holds a limb out level. The default is 0.1.
    joint_friction: f32,
    /// Unless it is null, the parts are called NAME.torso and so on, and the joints NAME.neck, NAME.left_shoulder,
    /// NAME.left_elbow, NAME.left_hip, NAME.left_knee, and the same on the right.
    name: Text,
    /// That of all its parts.
    user_data: u64,
}

/// A ragdoll's bodies: torso, head, left_upper_arm, left_lower_arm, right_upper_arm, right_lower_arm, left_upper_leg,
/// left_lower_leg, right_upper_leg and right_lower_leg. To remove the doll, remove each.
#[repr(C)]
#[derive(Default)]
pub struct EbpRagdollParts {
    bodies: [EbpBodyId; 10],
}

/// One that is so tall.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_ragdoll(height: f32) -> EbpRagdoll {
    EbpRagdoll { height, joint_friction: 0.1, ..EbpRagdoll::default() }
}

/// Adds a ragdoll. `parts` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_add_ragdoll(
    world: Option<&mut EbpWorld>,
    ragdoll: Option<&EbpRagdoll>,
    parts: Option<&mut MaybeUninit<EbpRagdollParts>>,
) -> EbpStatus {
    make(world, parts, |world| {
        let given = required(ragdoll, "ragdoll")?;
        let ragdoll = Ragdoll::new(given.height)
            .at(given.position)
            .angle(given.angle)
            .velocity(given.velocity)
            .joint_friction(given.joint_friction)
            .with(given.name.name()?, Ragdoll::name)
            .user_data(given.user_data);
        Ok(EbpRagdollParts { bodies: world.add_ragdoll(ragdoll)?.map(Into::into) })
    })
}

//! Vectors and ids.

use enginebay_physics::{BodyId, EmitterId, FluidId, JointId, Vec2};

/// A point or a vector.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct EbpVec2 {
    x: f32,
    y: f32,
}

/// Names a body for as long as that exists, and is stale from then on: it never names a later body. Another world refuses
/// it too. Compare two by their `bits`, which are 0 only in an id that names nothing.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EbpBodyId {
    pub(crate) bits: u64,
}

/// Names a joint in the same way. A joint goes with either of its bodies.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EbpJointId {
    bits: u64,
}

/// Names an emitter.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EbpEmitterId {
    bits: u64,
}

/// Names a fluid.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EbpFluidId {
    bits: u64,
}

impl From<EbpVec2> for Vec2 {
    fn from(EbpVec2 { x, y }: EbpVec2) -> Vec2 {
        Vec2::new(x, y)
    }
}

impl From<Vec2> for EbpVec2 {
    fn from(Vec2 { x, y }: Vec2) -> EbpVec2 {
        EbpVec2 { x, y }
    }
}

macro_rules! handles {
    ($($C:ident: $Rust:ident),*) => {$(
        impl $C {
            pub(crate) fn get(self) -> $Rust {
                $Rust::from_bits(self.bits)
            }
        }

        impl From<$Rust> for $C {
            fn from(id: $Rust) -> $C {
                $C { bits: id.to_bits() }
            }
        }
    )*};
}

handles!(EbpBodyId: BodyId, EbpJointId: JointId, EbpEmitterId: EmitterId, EbpFluidId: FluidId);

/// Chains the options of a Rust builder that a C struct may or may not ask for.
pub(crate) trait Optional: Sized {
    fn when(self, is_asked: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if is_asked { set(self) } else { self }
    }

    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    /// A NaN is not zero, so it goes on to be refused.
    fn unless_zero<T: Default + PartialEq>(self, value: T, set: impl FnOnce(Self, T) -> Self) -> Self {
        self.with(Some(value).filter(|value| *value != T::default()), set)
    }
}

impl<Builder> Optional for Builder {}

/// A vector, in a way that both C and C++ take.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_vec2(x: f32, y: f32) -> EbpVec2 {
    EbpVec2 { x, y }
}

/// The fixed background, as the first body of a joint.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_background() -> EbpBodyId {
    BodyId::WORLD.into()
}

/// A body's place in the order of adding, from 0. Unlike the bits, it is the same on every machine that makes the same
/// calls, so it suits network messages.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_body_number(body: EbpBodyId) -> u64 {
    body.get().number()
}

/// The same for a joint.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_joint_number(joint: EbpJointId) -> u64 {
    joint.get().number()
}

//! Rigid bodies, and the pushes that act on them.

use bytemuck::{Pod, Zeroable};

use super::value::{Flag, Vec2};

/// Names a body. The host assigns ids and keeps indices dense, so an engine can index an array with them. An
/// index is used again, with a higher generation, after its body is removed. Generations start at 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BodyId {
    /// The slot.
    pub index: u32,
    /// Which use of the slot this is. Zero names no body: in a joint, that is the fixed world.
    pub generation: u32,
}

/// What moves a body.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BodyKind(pub u32);

impl BodyKind {
    /// Nothing: it stays where the host puts it.
    pub const STATIC: BodyKind = BodyKind(0);
    /// Its own velocity, which nothing but the host changes.
    pub const KINEMATIC: BodyKind = BodyKind(1);
    /// Gravity, pushes, contacts and joints.
    pub const DYNAMIC: BodyKind = BodyKind(2);
}

/// Where a body is and how it moves. A body's origin is its centre of mass.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BodyState {
    /// Whose state this is.
    pub id: BodyId,
    /// Metres.
    pub position: Vec2,
    /// Radians. The host sends it unwrapped; an engine may report it with any number of whole turns added.
    pub angle: f32,
    /// Metres a second.
    pub velocity: Vec2,
    /// Radians a second.
    pub spin: f32,
    /// A sleeping body has no velocity and stays put until something wakes it. Off for static bodies.
    pub asleep: Flag,
}

/// What a body is, apart from its shapes and its state.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BodyProperties {
    /// What moves it.
    pub kind: BodyKind,
    /// A disabled body keeps its id and shapes but neither moves nor collides. It has no joints.
    pub enabled: Flag,
    /// Kilograms; positive for a dynamic body. Impose it: the shapes carry no density.
    pub mass: f32,
    /// About the origin, in kg m²; positive for a dynamic body, even when its rotation is fixed.
    pub inertia: f32,
    /// Per second: left alone, the velocity decays as exp(-damping t).
    pub linear_damping: f32,
    /// Per second, likewise for the spin.
    pub angular_damping: f32,
    /// Multiplies the world's gravity.
    pub gravity_scale: f32,
    /// Nothing turns the body. Its spin is zero, in the states that the host sends too.
    pub fixed_rotation: Flag,
    /// Continuous collision also holds against moving bodies that are not bullets themselves.
    pub bullet: Flag,
    /// Whether it may fall asleep, if the world allows sleep.
    pub can_sleep: Flag,
}

/// A new body.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BodyDef {
    /// Its id and first state.
    pub state: BodyState,
    /// Its kind, mass and so on.
    pub properties: BodyProperties,
    /// Where its shapes start in the batch's `shapes`.
    pub first_shape: u32,
    /// How many shapes it has, which may be none. They stay with it for life.
    pub shape_count: u32,
}

/// A change to a living body. Both halves are always current, so an engine may ignore the flags and take
/// everything. A change wakes the body and the sleepers that touched it: only a new body can arrive asleep.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BodyChange {
    /// Its id and state. A new position is a teleport: nothing is hit on the way.
    pub state: BodyState,
    /// Its properties, which are applied before the state.
    pub properties: BodyProperties,
    /// Whether the host has set the state. Always on when the kind changes or the body is enabled.
    pub state_changed: Flag,
    /// Whether any property differs.
    pub properties_changed: Flag,
}

/// A force or an impulse at the centre of mass of an enabled dynamic body.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Push {
    /// What is pushed.
    pub body: BodyId,
    /// Newtons for a force, newton-seconds for an impulse.
    pub linear: Vec2,
    /// Newton-metres for a force, newton-metre-seconds for an impulse.
    pub angular: f32,
    /// On: a sleeper wakes, and the body does not fall asleep in the next step, however weak the push is.
    /// Off: a sleeper ignores the push, and it keeps no body from falling asleep.
    pub wake: Flag,
}

/// cbindgen:ignore
impl BodyId {
    /// No body: in a joint, the fixed world, whose frame is the world's own.
    pub const WORLD: BodyId = BodyId { index: 0, generation: 0 };

    /// Whether this stands for the fixed world.
    #[inline]
    pub const fn is_world(self) -> bool {
        self.generation == 0
    }
}

impl Default for BodyProperties {
    /// An enabled dynamic body of unit mass and inertia.
    fn default() -> Self {
        BodyProperties {
            kind: BodyKind::DYNAMIC,
            enabled: Flag::ON,
            mass: 1.0,
            inertia: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            fixed_rotation: Flag::OFF,
            bullet: Flag::OFF,
            can_sleep: Flag::ON,
        }
    }
}

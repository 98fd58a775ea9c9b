//! Describing a body, and adding, finding and removing one.

use std::mem::MaybeUninit;

use enginebay_physics::{Body, BodyKind};

use crate::call::{change, make, read};
use crate::character::EbpCharacter;
use crate::pointer::{Text, array};
use crate::shape::EbpShape;
use crate::status::{EbpStatus, Result, refuse_if_unused, required, unknown_tag};
use crate::value::{EbpBodyId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// What moves a body: an EBP_BODY_ value.
pub type EbpBodyKind = u32;
/// Nothing: it is scenery. Scenes call this `static`.
pub const EBP_BODY_FIXED: EbpBodyKind = 1;
/// Only the velocity and the spin that the game gives it, as for a lift. It pushes dynamic bodies.
pub const EBP_BODY_KINEMATIC: EbpBodyKind = 2;
/// Gravity, forces, contacts and joints.
pub const EBP_BODY_DYNAMIC: EbpBodyKind = 3;

pub(crate) fn body_kind(kind: EbpBodyKind) -> Result<BodyKind> {
    match kind {
        EBP_BODY_FIXED => Ok(BodyKind::Fixed),
        EBP_BODY_KINEMATIC => Ok(BodyKind::Kinematic),
        EBP_BODY_DYNAMIC => Ok(BodyKind::Dynamic),
        _ => Err(unknown_tag("kind", kind, "EBP_BODY_")),
    }
}

/// A body to add. Start from `ebp_dynamic`, `ebp_fixed` or `ebp_kinematic`.
#[repr(C)]
pub struct EbpBody {
    kind: EbpBodyKind,
    /// Its shapes, which it keeps for life. For several, point to an array and set the count.
    shapes: *const EbpShape,
    shape_count: usize,
    /// Where its origin starts.
    position: EbpVec2,
    angle: f32,
    /// Of its centre of mass.
    velocity: EbpVec2,
    /// Its angular velocity.
    spin: f32,
    /// Unless it is 0, it replaces the mass of the shapes, and scales their inertia with it.
    mass: f32,
    /// Unless it is 0, it replaces the inertia about the centre of mass, in kg m².
    inertia: f32,
    /// Whether `center_of_mass` replaces that of the shapes.
    has_center_of_mass: bool,
    /// Measured from the origin.
    center_of_mass: EbpVec2,
    /// Its speed decays as exp(-linear_damping t), and its spin likewise.
    linear_damping: f32,
    angular_damping: f32,
    /// Multiplies gravity for this body. The default is 1.
    gravity_scale: f32,
    /// Keeps anything from turning it.
    fixed_rotation: bool,
    /// Keeps it from passing through moving bodies, however fast it is. No body passes through fixed ones.
    bullet: bool,
    /// Keeps it awake when it rests.
    never_sleep: bool,
    /// Starts it asleep, if it is at rest.
    asleep: bool,
    /// Unless it is null, the body can walk and jump. It must be dynamic, and never turns.
    character: *const EbpCharacter,
    /// For `ebp_find_body` and events. It may be null. No two bodies may share one.
    name: Text,
    /// A number of the game's own, which events and poses carry. A pointer fits, through `uintptr_t`.
    user_data: u64,
}

impl EbpBody {
    fn new(kind: EbpBodyKind, shapes: *const EbpShape) -> EbpBody {
        EbpBody {
            kind,
            shapes,
            shape_count: usize::from(!shapes.is_null()),
            position: EbpVec2::default(),
            angle: 0.0,
            velocity: EbpVec2::default(),
            spin: 0.0,
            mass: 0.0,
            inertia: 0.0,
            has_center_of_mass: false,
            center_of_mass: EbpVec2::default(),
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            fixed_rotation: false,
            bullet: false,
            never_sleep: false,
            asleep: false,
            character: std::ptr::null(),
            name: Text::NULL,
            user_data: 0,
        }
    }

    pub(crate) fn get(&self) -> Result<Body> {
        let has_center = self.center_of_mass != EbpVec2::default();
        refuse_if_unused(has_center && !self.has_center_of_mass, "center_of_mass", "has_center_of_mass")?;
        let bare = Body::new(body_kind(self.kind)?);
        // SAFETY: the header asks for that many shapes, and that each pointer be null or valid.
        let (shapes, character) =
            unsafe { (array(self.shapes, self.shape_count, "shapes")?, self.character.as_ref()) };
        Ok(shapes
            .iter()
            .try_fold(bare, |body, shape| shape.get().map(|shape| body.shape(shape)))?
            .at(self.position)
            .angle(self.angle)
            .velocity(self.velocity)
            .spin(self.spin)
            .unless_zero(self.mass, Body::mass)
            .unless_zero(self.inertia, Body::inertia)
            .when(self.has_center_of_mass, |body| body.center_of_mass(self.center_of_mass))
            .damping(self.linear_damping, self.angular_damping)
            .gravity_scale(self.gravity_scale)
            .when(self.fixed_rotation, Body::fixed_rotation)
            .when(self.bullet, Body::bullet)
            .when(self.never_sleep, Body::never_sleep)
            .when(self.asleep, Body::asleep)
            .with(character.map(EbpCharacter::get), Body::character)
            .with(self.name.name()?, Body::name)
            .user_data(self.user_data))
    }
}

/// A body that falls and is pushed, with one shape, or with none if that is null. It keeps the pointer, so the shape must
/// last until the body has been added.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_dynamic(shape: *const EbpShape) -> EbpBody {
    EbpBody::new(EBP_BODY_DYNAMIC, shape)
}

/// The same for a body that never moves.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_fixed(shape: *const EbpShape) -> EbpBody {
    EbpBody::new(EBP_BODY_FIXED, shape)
}

/// The same for a body that keeps the velocity that it is given, whatever it meets.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_kinematic(shape: *const EbpShape) -> EbpBody {
    EbpBody::new(EBP_BODY_KINEMATIC, shape)
}

/// Adds a body. `id` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_add_body(
    world: Option<&mut EbpWorld>,
    body: Option<&EbpBody>,
    id: Option<&mut MaybeUninit<EbpBodyId>>,
) -> EbpStatus {
    make(world, id, |world| Ok(world.add_body(required(body, "body")?.get()?)?.into()))
}

/// Removes a body with its joints. The next tick's events have the ends of its contacts, and then EBP_EVENT_REMOVED.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_remove_body(world: Option<&mut EbpWorld>, body: EbpBodyId) -> EbpStatus {
    change(world, |world| Ok(world.remove_body(body.get())?))
}

/// The body of that name. A part of a ragdoll or of another generator has a name such as "doll.head". Spawns are not found.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_find_body(
    world: Option<&EbpWorld>,
    name: Text,
    id: Option<&mut MaybeUninit<EbpBodyId>>,
) -> EbpStatus {
    read(world, id, |world| Ok(world.find_body(name.get("name")?)?.into()))
}

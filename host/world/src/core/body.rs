//! A body as it is asked for, and as the world keeps it.
//!
//! People place a body by its *origin*; engines know only its *centre*, which is the centre of mass once the
//! body is dynamic. Specs and [`Motion`] speak of the origin, and the ABI's types of the centre.

use std::fmt;
use std::sync::Arc;

use enginebay_api::{
    BodyId, BodyKind, BodyProperties, BodyState, JointId, Rotation, ShapeDef, ShapeKind, Surface, Vec2,
};

use super::annotations::Annotations;
use super::changes::Sync;
use super::character::{Character, CharacterState, Gait};
use super::pooled::PoolPlace;
use super::poses::Before;
use super::shared_list::SharedList;
use crate::core::mass::{self, MassProperties};
use crate::in_place::clone_in_place;
use crate::invalid::{Checked, Invalid, bounded, bounded_vector, not_negative, positive, require};
use crate::{Bounds, Counters, Data, Drag, Fill, MinMax, SurfaceEffects};

/// A body's number in output and events. It counts up in the order of creation and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize, serde::Deserialize))]
pub struct Serial(pub u64);

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

/// Where a body's origin is, and how its centre moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub position: Vec2,
    /// Unwrapped: it counts whole turns.
    pub angle: f32,
    pub velocity: Vec2,
    pub spin: f32,
}

impl Motion {
    pub(crate) fn check(&self) -> Checked {
        bounded_vector("position", self.position)?;
        bounded("angle", self.angle)?;
        bounded_vector("velocity", self.velocity)?;
        bounded("spin", self.spin)
    }
}

/// Some parts of a [`Motion`], to put in place of those that a body has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MotionChange {
    pub position: Option<Vec2>,
    pub angle: Option<f32>,
    pub velocity: Option<Vec2>,
    pub spin: Option<f32>,
}

impl MotionChange {
    pub(crate) fn applied_to(&self, motion: Motion) -> Motion {
        Motion {
            position: self.position.unwrap_or(motion.position),
            angle: self.angle.unwrap_or(motion.angle),
            velocity: self.velocity.unwrap_or(motion.velocity),
            spin: self.spin.unwrap_or(motion.spin),
        }
    }

    pub(crate) fn check(&self) -> Checked {
        self.applied_to(Motion::default()).check()
    }
}

/// One convex piece of a body, measured from the body's origin.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapeSpec {
    /// The outline, surface and sensor flag. The world fills in the id.
    pub def: ShapeDef,
    /// Kilograms a square metre.
    pub density: f32,
    pub effects: SurfaceEffects,
    /// Events tell it from the body's shapes that have other data.
    pub data: Option<Data>,
}

impl ShapeSpec {
    /// One with a plain surface.
    pub fn new(def: ShapeDef, density: f32) -> ShapeSpec {
        ShapeSpec { def, density, effects: SurfaceEffects::default(), data: None }
    }

    fn check(&self) -> Checked {
        let (def, core) = (&self.def, self.def.core());
        let (field, counts) = match def.kind {
            ShapeKind::CIRCLE => ("circle", 1..=1),
            ShapeKind::CAPSULE => ("capsule", 2..=2),
            ShapeKind::SEGMENT => ("segment", 2..=2),
            _ => ("polygon", 3..=enginebay_api::MAX_VERTICES as u32),
        };
        require(counts.contains(&def.vertex_count), field, "has the wrong number of points")?;
        def.vertices.iter().try_for_each(|&vertex| bounded_vector(field, vertex))?;
        bounded(field, def.radius)?;
        let needs_radius = matches!(def.kind, ShapeKind::CIRCLE | ShapeKind::CAPSULE);
        require(
            def.radius > 0.0 || (def.radius == 0.0 && !needs_radius),
            field,
            "must have a size above zero",
        )?;
        require(
            core.len() != 2 || (core[1] - core[0]).direction().is_some(),
            field,
            "must have two different ends",
        )?;
        let edge = |i: usize| core[(i + 1) % core.len()] - core[i % core.len()];
        let convex = core.len() < 3 || (0..core.len()).all(|i| edge(i).cross(edge(i + 1)) > 0.0);
        require(convex, field, "must be strictly convex, in the order of rising angle")?;
        not_negative("density", self.density)?;
        check_surface(&def.surface).and(self.effects.check())
    }
}

pub(crate) fn check_surface(surface: &Surface) -> Checked {
    not_negative("friction", surface.friction)?;
    not_negative("restitution", surface.restitution)
}

/// A body to add to a world.
#[derive(Clone, Debug, PartialEq)]
pub struct BodySpec {
    pub name: Option<String>,
    pub kind: BodyKind,
    pub motion: Motion,
    pub shapes: Vec<ShapeSpec>,
    /// Replaces the shapes' mass, and scales their inertia with it.
    pub mass: Option<f32>,
    /// Replaces the shapes' centre of mass; from the origin.
    pub center: Option<Vec2>,
    /// Replaces the shapes' inertia about the centre of mass.
    pub inertia: Option<f32>,
    /// Multiplies the shapes' inertia.
    pub inertia_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub fixed_rotation: bool,
    pub bullet: bool,
    pub can_sleep: bool,
    /// Starts asleep, if it is dynamic and at rest in a world with sleep.
    pub asleep: bool,
    /// See [`Edit::Enable`](crate::Edit::Enable).
    pub enabled: bool,
    pub color: Option<Color>,
    /// How fluids resist it.
    pub drag: Drag,
    pub data: Option<Data>,
    pub counters: Counters,
    pub fill: Option<Arc<Fill>>,
    /// Makes it walk and jump, and fixes its rotation.
    pub character: Option<Character>,
    /// What that character is doing at the start.
    pub gait: Gait,
    /// A game's own number for it.
    pub user_data: u64,
}

impl Default for BodySpec {
    fn default() -> Self {
        BodySpec {
            name: None,
            kind: BodyKind::DYNAMIC,
            motion: Motion::default(),
            shapes: Vec::new(),
            mass: None,
            center: None,
            inertia: None,
            inertia_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            fixed_rotation: false,
            bullet: false,
            can_sleep: true,
            asleep: false,
            enabled: true,
            color: None,
            drag: Drag::BLUNT,
            data: None,
            counters: Counters::default(),
            fill: None,
            character: None,
            gait: Gait::default(),
            user_data: 0,
        }
    }
}

impl BodySpec {
    /// Checks every field, and works out the mass.
    pub(crate) fn check(&self) -> Checked<MassProperties> {
        self.motion.check()?;
        for (index, shape) in self.shapes.iter().enumerate() {
            shape.check().map_err(|invalid| Invalid { shape: Some(index), ..invalid })?;
        }
        self.mass.map_or(Ok(()), |mass| positive("mass", mass))?;
        self.inertia.map_or(Ok(()), |inertia| positive("inertia", inertia))?;
        positive("inertia_scale", self.inertia_scale)?;
        self.center.map_or(Ok(()), |center| bounded_vector("center", center))?;
        not_negative("linear_damping", self.linear_damping)?;
        not_negative("angular_damping", self.angular_damping)?;
        bounded("gravity_scale", self.gravity_scale)?;
        self.drag.check()?;
        self.fill.as_deref().map_or(Ok(()), Fill::check)?;
        self.check_character()?;
        let mass = mass::of(self);
        if self.kind == BodyKind::DYNAMIC {
            let has_area = self.shapes.iter().any(|shape| shape.def.kind != ShapeKind::SEGMENT);
            check_movable(mass, if has_area { "density" } else { "mass" })?;
        }
        Ok(mass)
    }
}

/// Whether a body with this mass can be dynamic. `field` is the one to blame.
pub(crate) fn check_movable(mass: MassProperties, field: &'static str) -> Checked {
    let problem = "leaves a dynamic body with no mass: give it a `mass` or a shape with area and density, or \
                   make it static";
    require(mass.mass != 0.0, field, problem)?;
    let usable = mass.mass.is_normal() && mass.inertia.is_normal() && mass.inertia > 0.0;
    require(usable, field, "gives the body a mass or an inertia too large or too small to simulate")
}

/// A body in a world.
// The fields are in the order of the processor's cache lines. The first has all that each tick reads and writes, with the
// field in which an `Option` of a body keeps its tag. The third has what events and poses read.
#[derive(Debug)]
#[repr(C)]
pub struct Body {
    pub(crate) before: Before,
    pub(crate) pool: Option<PoolPlace>,
    pub(crate) state: BodyState,
    /// Asleep ever since the engine got it, so the engine may not know what it rests on.
    pub(crate) dormant: bool,
    /// Too far from the focus of the world's chunks to be simulated. Engines get it as static.
    pub(crate) frozen: bool,
    /// Whether it was not [fixed](Self::is_fixed) when the engine last heard of it.
    pub(crate) follows_engine: bool,
    /// Waiting in its pool, disabled. To the user it does not exist.
    pub(crate) parked: bool,
    pub(crate) properties: BodyProperties,
    /// Engines get its mass and inertia times this, for the fluid that moves with it. Its weight stays the same.
    pub(crate) virtual_mass: f32,
    /// No part of it is farther than this from its centre.
    pub(crate) reach: f32,
    /// Something holds its id, so it must never go into the chunks' store.
    pub(crate) resident: bool,
    pub(crate) passes_one_way: bool,
    pub(crate) sync: Sync,
    pub(crate) joints: SharedList<JointId>,
    pub(crate) character: Option<Box<CharacterState>>,
    pub(crate) serial: Serial,
    pub(crate) user_data: u64,
    pub(crate) name: Option<Arc<str>>,
    pub(crate) annotations: Option<Arc<Annotations>>,
    pub(crate) stamp: u32,
    /// From the origin to the centre that engines know, in the body's frame.
    pub(crate) center: Vec2,
    pub(crate) color: Option<Color>,
    /// `None` for [`Drag::BLUNT`], which nearly every body has.
    pub(crate) drag: Option<Arc<Drag>>,
    pub(crate) counters: Counters,
    /// From the origin to the centre of mass, in the body's frame.
    pub(crate) mass_center: Vec2,
    pub(crate) shapes: Arc<[ShapeDef]>,
    /// One for each shape, or `None` if all are plain.
    pub(crate) effects: Option<Arc<[SurfaceEffects]>>,
}

const _: () = assert!(size_of::<Option<Body>>() <= 256, "a body must fit in four cache lines");

clone_in_place! { Body {
    pool, state, dormant, frozen, follows_engine, resident, parked, properties, virtual_mass, sync, character, serial, color,
    counters, center, mass_center, reach, passes_one_way, before, stamp, user_data;
    shared joints, drag, name, annotations, shapes, effects
}}

impl Body {
    /// Awake, and with no id yet.
    pub(crate) fn new(spec: &BodySpec, serial: Serial) -> Checked<Body> {
        let mass = spec.check()?;
        let dynamic = spec.kind == BodyKind::DYNAMIC;
        let center = if dynamic { mass.center } else { Vec2::ZERO };
        let shapes: Arc<[ShapeDef]> = spec.shapes.iter().map(|shape| recentred(shape.def, center)).collect();
        let mut body = Body {
            before: Before::NONE,
            state: BodyState::default(),
            properties: BodyProperties {
                kind: spec.kind,
                enabled: spec.enabled.into(),
                mass: mass.mass,
                inertia: mass.inertia,
                linear_damping: spec.linear_damping,
                angular_damping: spec.angular_damping,
                gravity_scale: spec.gravity_scale,
                fixed_rotation: (spec.fixed_rotation || spec.character.is_some()).into(),
                bullet: spec.bullet.into(),
                can_sleep: spec.can_sleep.into(),
            },
            virtual_mass: 1.0,
            sync: Sync::default(),
            dormant: false,
            frozen: false,
            follows_engine: false,
            resident: false,
            pool: None,
            parked: false,
            drag: (spec.drag != Drag::BLUNT).then(|| Arc::new(spec.drag)),
            character: spec.character.map(|character| Box::new(CharacterState::new(character, spec.gait))),
            serial,
            stamp: 0,
            user_data: spec.user_data,
            name: spec.name.as_deref().map(Into::into),
            color: spec.color,
            annotations: Annotations::of(spec),
            counters: spec.counters.clone(),
            center,
            mass_center: mass.center,
            reach: reach(&shapes),
            shapes,
            effects: SurfaceEffects::of(&spec.shapes),
            passes_one_way: false,
            joints: SharedList::default(),
        };
        body.take_motion(spec.motion);
        Ok(body)
    }

    pub fn id(&self) -> BodyId {
        self.state.id
    }

    pub fn serial(&self) -> Serial {
        self.serial
    }

    /// A hash of when and how it was made. A world that has gone back in time gives out its serials again, and this
    /// tells a body that is made anew from another that has taken its number.
    pub fn stamp(&self) -> u32 {
        self.stamp
    }

    pub fn color(&self) -> Option<Color> {
        self.color
    }

    pub fn user_data(&self) -> u64 {
        self.user_data
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its name, or else its number, for messages.
    pub fn label(&self) -> String {
        let unnamed = || if self.parked { "a pooled body".into() } else { format!("body {}", self.serial) };
        self.name().map_or_else(unnamed, str::to_owned)
    }

    /// The state of its centre.
    pub fn state(&self) -> &BodyState {
        &self.state
    }

    pub fn properties(&self) -> &BodyProperties {
        &self.properties
    }

    /// Its shapes, measured from its centre.
    pub fn shapes(&self) -> &[ShapeDef] {
        &self.shapes
    }

    /// No part of it is farther than this from its centre.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    pub fn motion(&self) -> Motion {
        let BodyState { position, angle, velocity, spin, .. } = self.state;
        Motion { position: position - self.rotation().apply(self.center), angle, velocity, spin }
    }

    /// From its origin, in its frame.
    pub fn center_of_mass(&self) -> Vec2 {
        self.mass_center
    }

    /// How fluids resist it.
    pub fn drag(&self) -> Drag {
        self.drag.as_deref().copied().unwrap_or(Drag::BLUNT)
    }

    pub fn is_asleep(&self) -> bool {
        self.state.asleep.is_on()
    }

    /// Whether it is held still, keeping its velocity, for being far from the focus of the world's chunks.
    pub fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// Whether it is enabled, dynamic and not frozen, so that pushes act on it.
    pub fn is_movable(&self) -> bool {
        self.properties.kind == BodyKind::DYNAMIC && self.properties.enabled.is_on() && !self.frozen
    }

    /// Whether an edit has set its state since the last tick.
    pub(crate) fn was_moved(&self) -> bool {
        self.sync.state_changed
    }

    /// Whether it stays where the host puts it, whatever an engine says.
    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        self.properties.kind == BodyKind::STATIC || !self.properties.enabled.is_on() || self.frozen
    }

    /// Its state and properties as engines get them.
    pub(crate) fn as_sent(&self) -> (BodyState, BodyProperties) {
        if !self.frozen {
            return (self.state, self.properties_in_fluid(self.virtual_mass));
        }
        let BodyState { id, position, angle, .. } = self.state;
        (
            BodyState { id, position, angle, ..BodyState::default() },
            BodyProperties { kind: BodyKind::STATIC, ..self.properties },
        )
    }

    /// Its properties with a virtual mass of some multiple of its own.
    pub(crate) fn properties_in_fluid(&self, multiple: f32) -> BodyProperties {
        let own = self.properties;
        BodyProperties {
            mass: own.mass * multiple,
            inertia: own.inertia * multiple,
            gravity_scale: own.gravity_scale / multiple,
            ..own
        }
    }

    /// Around its shapes, or its centre if it has none.
    pub fn bounds(&self) -> Bounds {
        let (position, rotation) = (self.state.position, self.rotation());
        let shapes = self.shapes.iter().map(|shape| Bounds::of_shape(shape, position, rotation));
        shapes.reduce(Bounds::union).unwrap_or(Bounds::of_point(position))
    }

    pub(crate) fn rotation(&self) -> Rotation {
        Rotation::new(self.state.angle)
    }

    /// Puts a new body to sleep, if it is dynamic, at rest and allowed to sleep.
    pub(super) fn start_asleep(&mut self) {
        let at_rest = self.state.velocity == Vec2::ZERO && self.state.spin == 0.0;
        let may_sleep = self.properties.can_sleep.is_on() && self.properties.kind == BodyKind::DYNAMIC;
        self.dormant = at_rest && may_sleep;
        self.state.asleep = self.dormant.into();
    }

    /// Takes the motion, less whatever the body's kind rules out.
    pub(crate) fn take_motion(&mut self, motion: Motion) {
        let moves = self.properties.kind != BodyKind::STATIC;
        self.state.position = motion.position + Rotation::new(motion.angle).apply(self.center);
        self.state.angle = motion.angle;
        self.state.velocity = if moves { motion.velocity } else { Vec2::ZERO };
        self.state.spin = if moves && !self.properties.fixed_rotation.is_on() { motion.spin } else { 0.0 };
    }

    /// Where the centre must be for a body of this kind. A static body's can stay anywhere.
    pub(crate) fn center_for(&self, kind: BodyKind) -> Vec2 {
        match kind {
            BodyKind::DYNAMIC => self.mass_center,
            BodyKind::KINEMATIC => Vec2::ZERO,
            _ => self.center,
        }
    }
}

pub(crate) fn reach(shapes: &[ShapeDef]) -> f32 {
    let reaches = shapes.iter().flat_map(|shape| shape.core().iter().map(|v| v.length() + shape.radius));
    reaches.fold(0.0, f32::at_least)
}

/// The shape as seen from a centre that has moved by `shift`.
pub(crate) fn recentred(mut shape: ShapeDef, shift: Vec2) -> ShapeDef {
    let used = if shape.kind == ShapeKind::SEGMENT { 4 } else { shape.core().len() };
    shape.vertices[..used].iter_mut().for_each(|vertex| *vertex -= shift);
    shape
}

//! The format, as it is written: in the file's units, with every default still to be filled in.

/// Declares a struct of optional fields, and a second that has the same ones inline after its own. serde's `flatten`
/// would buffer every entry, and lose the place of a mistake.
macro_rules! inlining {
    (
        $(#[$doc:meta])* $Inner:ident, taken by $take:ident { $($field:ident $(as $key:literal)?: $Field:ty,)* }
        $Outer:ident { $($own:tt)* }
    ) => {
        $(#[$doc])*
        #[derive(Deserialize)]
        pub struct $Inner {
            $($(#[serde(rename = $key)])? pub $field: Option<$Field>,)*
        }

        #[derive(Deserialize)]
        pub struct $Outer {
            $($own)*
            $($(#[serde(rename = $key)])? $field: Option<$Field>,)*
        }

        impl $Outer {
            /// Moves the inline fields out.
            pub fn $take(&mut self) -> $Inner {
                $Inner { $($field: self.$field.take(),)* }
            }
        }
    };
}

mod generator;
mod object;
mod system;
mod value;

use enginebay_api::{BodyKind, JointKind};
use enginebay_world::{MAX_ACTIONS, MAX_EMITTERS, MAX_FLUIDS};
use serde::Deserialize;
use serde_json::value::RawValue;

pub use generator::*;
pub use object::Object;
pub use system::*;
use value::Vocabulary;
pub use value::{Bits, Hex, Keyword, List, NameOr, Named, Seed, Two, Whole};

use crate::limits;

/// The newest version of the format that this program reads.
pub const VERSION: i64 = 1;

pub type Pair = Two<f64>;
/// Entries stay text until their turn comes, so a large file is never held twice over.
pub type Entries<'t, const MOST: usize> = Option<List<&'t RawValue, MOST>>;

#[derive(Deserialize)]
pub struct Scene<'t> {
    /// For editors.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// Reading it is all the check that it needs.
    #[serde(rename = "version")]
    _version: Option<Whole<1, VERSION>>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub units: Option<Object<Units>>,
    pub gravity: Option<Pair>,
    pub hz: Option<f64>,
    pub sleep: Option<bool>,
    pub continuous: Option<bool>,
    pub bounce_threshold: Option<f64>,
    pub camera: Option<Object<Region>>,
    pub steps: Option<Whole<0, { limits::STEPS as i64 }>>,
    pub seconds: Option<f64>,
    pub chunks: Option<Object<Chunks>>,
    #[serde(borrow)]
    pub bodies: Entries<'t, { limits::BODIES }>,
    #[serde(borrow)]
    pub joints: Entries<'t, { limits::JOINTS }>,
    #[serde(borrow)]
    pub fluids: Entries<'t, MAX_FLUIDS>,
    #[serde(borrow)]
    pub emitters: Entries<'t, MAX_EMITTERS>,
    #[serde(borrow)]
    pub actions: Entries<'t, MAX_ACTIONS>,
}

/// What can be added to a scene that is already running.
#[derive(Deserialize)]
pub struct Addition<'t> {
    #[serde(borrow)]
    pub bodies: Entries<'t, { limits::BODIES }>,
    #[serde(borrow)]
    pub joints: Entries<'t, { limits::JOINTS }>,
}

#[derive(Deserialize)]
pub struct Units {
    pub pixels_per_metre: Option<f64>,
    pub y: Option<Keyword<Direction>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    Down,
}

/// A rectangle along the axes.
#[derive(Deserialize)]
pub struct Region {
    pub center: Pair,
    pub size: Pair,
}

inlining! {
    /// One outline, and what it is made of.
    Shape, taken by take_shape {
        circle: f64,
        rectangle as "box": Pair,
        polygon: List<Pair, { limits::POLYGON_POINTS }>,
        capsule: Pair,
        segment: Two<Pair>,
        chain: List<Pair, { limits::CHAIN_POINTS }>,
        closed: bool,
        offset: Pair,
        rotation: f64,
        round: f64,
        density: f64,
        friction: f64,
        restitution: f64,
        sensor: bool,
        group: Bits,
        category: Bits,
        mask: Bits,
    }
    Body {
        pub name: Option<String>,
        pub kind: Option<Keyword<BodyKind>>,
        pub position: Option<Pair>,
        pub angle: Option<f64>,
        pub velocity: Option<Pair>,
        pub spin: Option<f64>,
        pub mass: Option<f64>,
        pub center: Option<Pair>,
        pub inertia: Option<f64>,
        pub linear_damping: Option<f64>,
        pub angular_damping: Option<f64>,
        pub gravity_scale: Option<f64>,
        pub fixed_rotation: Option<bool>,
        pub bullet: Option<bool>,
        pub asleep: Option<bool>,
        pub can_sleep: Option<bool>,
        pub color: Option<Hex>,
        pub drag: Option<Object<Drag>>,
        pub grid: Option<Object<Grid>>,
        pub pyramid: Option<Object<Pyramid>>,
        pub stack: Option<Object<Stack>>,
        pub scatter: Option<Object<Scatter>>,
        pub ragdoll: Option<Object<Ragdoll>>,
        pub rope: Option<Object<Span>>,
        pub bridge: Option<Object<Span>>,
        pub cloth: Option<Object<Cloth>>,
        pub soft_body: Option<Object<SoftBody>>,
        pub car: Option<Object<Car>>,
        pub walls: Option<Object<Walls>>,
        pub parts: Option<Named<Object<Part>>>,
        pub joints: Option<Named<Object<Tuning>>>,
        pub shapes: Option<List<Object<Shape>, { limits::BODY_SHAPES }>>,
    }
}

inlining! {
    /// What can be said of a joint without saying where it is.
    Tuning, taken by take_tuning {
        limits: Pair,
        spring: Object<Spring>,
        motor: Object<Motor>,
        collide: bool,
        break_force: f64,
        break_torque: f64,
    }
    Joint {
        pub name: Option<String>,
        pub kind: Keyword<JointKind>,
        pub a: Option<String>,
        pub b: String,
        pub anchor: Option<Pair>,
        pub anchor_a: Option<Pair>,
        pub anchor_b: Option<Pair>,
        pub axis: Option<Pair>,
        pub length: Option<f64>,
        pub reference_angle: Option<f64>,
    }
}

#[derive(Deserialize)]
pub struct Spring {
    pub hz: f64,
    pub damping: Option<f64>,
    pub target: Option<f64>,
}

#[derive(Deserialize)]
pub struct Motor {
    pub speed: Option<f64>,
    pub max_force: f64,
}

impl Vocabulary for Direction {
    const WORDS: &[(&str, Self)] = &[("up", Direction::Up), ("down", Direction::Down)];
}

impl Vocabulary for BodyKind {
    const WORDS: &[(&str, Self)] =
        &[("dynamic", BodyKind::DYNAMIC), ("static", BodyKind::STATIC), ("kinematic", BodyKind::KINEMATIC)];
}

impl Vocabulary for JointKind {
    const WORDS: &[(&str, Self)] = &[
        ("distance", JointKind::DISTANCE),
        ("revolute", JointKind::REVOLUTE),
        ("prismatic", JointKind::PRISMATIC),
        ("weld", JointKind::WELD),
        ("wheel", JointKind::WHEEL),
    ];
}

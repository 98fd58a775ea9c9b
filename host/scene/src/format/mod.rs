//! The format, as it is written: in the file's units, with every default still to be filled in.

mod generator;
mod object;
mod system;
mod value;

use enginebay_api::{BodyKind, JointKind};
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
/// Bodies and joints stay text until their turn comes, so a large file is never held twice over.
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
    pub camera: Option<Object<Camera>>,
    pub steps: Option<Whole<0, { limits::STEPS as i64 }>>,
    pub seconds: Option<f64>,
    pub chunks: Option<Object<Chunks>>,
    #[serde(borrow)]
    pub bodies: Entries<'t, { limits::BODIES }>,
    #[serde(borrow)]
    pub joints: Entries<'t, { limits::JOINTS }>,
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

#[derive(Deserialize)]
pub struct Camera {
    pub center: Pair,
    pub size: Pair,
}

/// Declares `Shape`, and a body that has the same fields inline. serde's `flatten` would buffer every body, and
/// lose the place of a mistake.
macro_rules! shape_and_body {
    (shape { $($field:ident $(as $key:literal)?: $Field:ty,)* } body { $($own:tt)* }) => {
        #[derive(Deserialize)]
        pub struct Shape {
            $($(#[serde(rename = $key)])? pub $field: Option<$Field>,)*
        }

        #[derive(Deserialize)]
        pub struct Body {
            $($own)*
            $($(#[serde(rename = $key)])? $field: Option<$Field>,)*
        }

        impl Body {
            /// Moves the inline fields out, as a shape.
            pub fn take_shape(&mut self) -> Shape {
                Shape { $($field: self.$field.take(),)* }
            }
        }
    };
}

shape_and_body! {
    shape {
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
    body {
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

/// Declares `Tuning`, and a joint that has the same fields inline.
macro_rules! tuning_and_joint {
    (tuning { $($field:ident: $Field:ty,)* } joint { $($own:tt)* }) => {
        /// What can be said of a joint without saying where it is.
        #[derive(Deserialize)]
        pub struct Tuning {
            $(pub $field: Option<$Field>,)*
        }

        impl Tuning {
            pub fn gives(&self, key: &str) -> bool {
                $((key == stringify!($field) && self.$field.is_some()))||*
            }
        }

        #[derive(Deserialize)]
        pub struct Joint {
            $($own)*
            $($field: Option<$Field>,)*
        }

        impl Joint {
            /// Moves the inline fields out.
            pub fn take_tuning(&mut self) -> Tuning {
                Tuning { $($field: self.$field.take(),)* }
            }
        }
    };
}

tuning_and_joint! {
    tuning {
        limits: Pair,
        spring: Object<Spring>,
        motor: Object<Motor>,
        collide: bool,
        break_force: f64,
        break_torque: f64,
    }
    joint {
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

//! The generators, as they are written: patterns that copy an entry, and assemblies that give it parts.

use enginebay_api::BodyKind;
use serde::Deserialize;

use super::value::Vocabulary;
use super::{Hex, Keyword, List, Pair, Seed, Two, Whole};
use crate::limits;

/// How many bodies a generator puts in a line.
pub type Count = Whole<1, { limits::BODIES as i64 }>;
/// A column and a row, from 0.
pub type Cell = Two<Whole<0, { limits::BODIES as i64 }>>;

#[derive(Default, Deserialize)]
pub struct Grid {
    pub columns: Option<Count>,
    pub rows: Option<Count>,
    pub spacing: Option<Pair>,
    pub stagger: Option<f64>,
    pub jitter: Option<f64>,
}

#[derive(Deserialize)]
pub struct Pyramid {
    pub base: Count,
    pub spacing: Option<Pair>,
}

#[derive(Deserialize)]
pub struct Stack {
    pub count: Count,
    pub spacing: Option<Pair>,
}

#[derive(Deserialize)]
pub struct Scatter {
    pub count: Count,
    pub size: Pair,
    pub seed: Option<Seed>,
    pub scale: Option<Pair>,
    pub angle: Option<Pair>,
    pub speed: Option<Pair>,
    pub gap: Option<f64>,
}

#[derive(Deserialize)]
pub struct Ragdoll {
    pub scale: Option<f64>,
    pub joint_friction: Option<f64>,
    pub limb_inertia: Option<f64>,
}

/// A rope or a bridge.
#[derive(Deserialize)]
pub struct Span {
    pub links: Count,
    pub from: Option<Pair>,
    pub to: Pair,
    pub sag: Option<f64>,
    pub thickness: Option<f64>,
    pub a: Option<String>,
    pub b: Option<String>,
    pub pinned: Option<Two<bool>>,
}

#[derive(Deserialize)]
pub struct Cloth {
    pub columns: Count,
    pub rows: Count,
    pub spacing: Option<Pair>,
    pub pins: Option<List<Cell, { limits::BODIES }>>,
    pub hinged: Option<bool>,
}

#[derive(Deserialize)]
pub struct SoftBody {
    pub columns: Count,
    pub rows: Count,
    pub spacing: Option<Pair>,
}

#[derive(Deserialize)]
pub struct Car {
    pub wheelbase: Option<f64>,
    pub wheel_radius: Option<f64>,
    pub drop: Option<f64>,
    pub speed: Option<f64>,
    pub torque: Option<f64>,
}

#[derive(Deserialize)]
pub struct Walls {
    pub size: Pair,
    pub thickness: Option<f64>,
    pub open: Option<List<Keyword<Side>, 4>>,
}

/// As the view shows it.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Bottom,
    Left,
    Right,
    Top,
}

/// How one part of an assembly differs from the rest.
#[derive(Deserialize)]
pub struct Part {
    pub kind: Option<Keyword<BodyKind>>,
    pub color: Option<Hex>,
    pub mass: Option<f64>,
    pub density: Option<f64>,
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
}

impl Vocabulary for Side {
    const WORDS: &[(&str, Self)] =
        &[("bottom", Side::Bottom), ("left", Side::Left), ("right", Side::Right), ("top", Side::Top)];
}

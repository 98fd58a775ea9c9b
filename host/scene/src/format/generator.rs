//! The generators, as they are written: patterns that copy an entry, and assemblies that give it parts.

use enginebay_api::BodyKind;
use serde::Deserialize;

use super::value::Vocabulary;
use super::{Drag, Hex, Keyword, List, Object, Pair, Seed, Two, Whole};
use crate::limits;

/// How many bodies a generator puts in a line.
pub type Count = Whole<1, { limits::BODIES as i64 }>;
/// A column and a row, from 0.
pub type Cell = Two<Whole<0, { limits::BODIES as i64 }>>;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Grid {
    /// Default: 1.
    pub columns: Option<Count>,
    /// Default: 1.
    pub rows: Option<Count>,
    /// [right, up] from one copy to the next. Default: touching.
    pub spacing: Option<Pair>,
    /// Moves every second row this far along x.
    pub stagger: Option<f64>,
    /// Moves each cell up to this far along x and y, the same way on every load.
    pub jitter: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pyramid {
    /// The copies in its lowest row.
    pub base: Count,
    /// [right, up] from one copy to the next. Default: touching.
    pub spacing: Option<Pair>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stack {
    /// How many copies.
    pub count: Count,
    /// [right, up] from one copy to the next. Default: touching.
    pub spacing: Option<Pair>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scatter {
    /// How many copies.
    pub count: Count,
    /// [width, height] of the area.
    pub size: Pair,
    /// The same seed gives the same scene.
    pub seed: Option<Seed>,
    /// [least, most] of each copy's size. Default: [1, 1].
    pub scale: Option<Pair>,
    /// [least, most] degrees that are added to its angle.
    pub angle: Option<Pair>,
    /// [least, most] speed that is added to its velocity, in any direction.
    pub speed: Option<Pair>,
    /// The least space around each.
    pub gap: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ragdoll {
    /// At 1, the default, it is 1.85 m tall.
    pub scale: Option<f64>,
    /// Each joint's resistance, as a share of the torque that holds its limb level. Default: 0.1.
    pub joint_friction: Option<f64>,
    /// Multiplies the inertia of the head and limbs; 1 is physical. Default: 8.
    pub limb_inertia: Option<f64>,
}

/// A rope or a bridge.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Span {
    /// How many.
    pub links: Count,
    /// One end, from the entry's `position`. Default: [0, 0].
    pub from: Option<Pair>,
    /// The other end, from the entry's `position`.
    pub to: Pair,
    /// How far the middle hangs below the straight line.
    pub sag: Option<f64>,
    /// Default: a quarter of a link.
    pub thickness: Option<f64>,
    /// The body, of an entry above, that the `from` end is hinged to.
    pub a: Option<String>,
    /// The body, of an entry above, that the `to` end is hinged to.
    pub b: Option<String>,
    /// Whether each end without a body is hinged to the world. Default: a rope's first, and both of a bridge.
    pub pinned: Option<Two<bool>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cloth {
    /// How many particles across.
    pub columns: Count,
    /// How many particles down.
    pub rows: Count,
    /// [x, y] from one particle to the next. Default: touching.
    pub spacing: Option<Pair>,
    /// The static particles, each as [column, row] from [0, 0] at the top left. Default: the top row.
    pub pins: Option<List<Cell, { limits::BODIES }>>,
    /// Hinges halfway between the particles, in place of rods.
    pub hinged: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SoftBody {
    /// How many particles across.
    pub columns: Count,
    /// How many particles down.
    pub rows: Count,
    /// [x, y] from one particle to the next. Default: touching.
    pub spacing: Option<Pair>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Car {
    /// Between the wheels' centres. Default: 2 m.
    pub wheelbase: Option<f64>,
    /// Default: a fifth of the wheelbase.
    pub wheel_radius: Option<f64>,
    /// How far the wheels' centres are below `position`. Default: their radius.
    pub drop: Option<f64>,
    /// Toward +x. With neither this nor `torque`, the wheels roll freely.
    pub speed: Option<f64>,
    /// N m, of each wheel. Default: enough to climb 35°.
    pub torque: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Walls {
    /// [width, height] inside.
    pub size: Pair,
    /// Default: a fortieth of the longer side.
    pub thickness: Option<f64>,
    /// The sides to leave out, as the view shows them.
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

/// How one part of an assembly, or one copy of a pattern, differs from the rest.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Part {
    /// `static` pins this part.
    pub kind: Option<Keyword<BodyKind>>,
    /// "#rrggbb" or "#rgb".
    pub color: Option<Hex>,
    /// kg.
    pub mass: Option<f64>,
    /// kg/m².
    pub density: Option<f64>,
    /// Of each of its shapes.
    pub friction: Option<f64>,
    /// Of each of its shapes.
    pub restitution: Option<f64>,
    /// Of each of its shapes: a direction in the part's frame, `true` for up in the view, or `false`.
    pub one_way: Option<super::Facing>,
    /// Of each of its shapes.
    pub surface_speed: Option<f64>,
    /// Of each of its shapes.
    pub rolling_resistance: Option<f64>,
    /// Multiplies gravity for this part.
    pub gravity_scale: Option<f64>,
    /// Per second: speed decays as exp(-damping t).
    pub linear_damping: Option<f64>,
    /// Per second: spin decays as exp(-damping t).
    pub angular_damping: Option<f64>,
    /// How fluids resist it.
    pub drag: Option<Object<Drag>>,
    /// Any JSON, in place of the entry's.
    pub data: Option<super::AnyJson>,
    /// Beside the entry's, or in place of those with the same names.
    pub counters: Option<super::Counters>,
}

impl Vocabulary for Side {
    const WORDS: &[(&str, Self)] =
        &[("bottom", Side::Bottom), ("left", Side::Left), ("right", Side::Right), ("top", Side::Top)];
}

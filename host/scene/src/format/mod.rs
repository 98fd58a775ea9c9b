//! The format, as it is written: in the file's units, with every default still to be filled in.
//!
//! The comments on these types' fields are also the JSON Schema's descriptions, which editors show to authors.

/// Declares a struct of optional fields, and a second that has the same ones inline after its own. serde's `flatten`
/// would buffer every entry, and lose the place of a mistake.
macro_rules! inlining {
    (
        $(#[$doc:meta])* $Inner:ident, taken by $take:ident {
            $($(#[$meaning:meta])* $field:ident $(as $key:literal)?: $Field:ty,)*
        }
        $Outer:ident { $($own:tt)* }
    ) => {
        $(#[$doc])*
        #[derive(Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $Inner {
            $($(#[$meaning])* $(#[serde(rename = $key)])? pub $field: Option<$Field>,)*
        }

        #[derive(Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $Outer {
            $($own)*
            $($(#[$meaning])* $(#[serde(rename = $key)])? $field: Option<$Field>,)*
        }

        impl $Outer {
            /// Moves the inline fields out.
            pub fn $take(&mut self) -> $Inner {
                $Inner { $($field: self.$field.take(),)* }
            }
        }
    };
}

mod character;
mod generator;
mod object;
mod rules;
#[cfg(test)]
mod schema;
mod system;
mod value;

use enginebay_api::files::ReadError;
use enginebay_api::{BodyKind, JointKind};
use enginebay_world::{MAX_ACTIONS, MAX_EMITTERS, MAX_FLUIDS};
use serde::Deserialize;
use serde_json::value::RawValue;

pub use character::*;
pub use generator::*;
pub use object::Object;
#[cfg(feature = "schema")]
pub use object::key_advice;
pub use rules::*;
pub use system::*;
pub use value::Vocabulary;
pub use value::{Bits, Facing, Hex, Keyword, List, NameOr, Named, OrOff, Seed, Two, Whole};

use crate::error::Built;
use crate::{Json, SceneError, json, limits};

/// The JSON Schema of scene files, in draft 7, which editors know best. It describes each key and keyword in its
/// usual spelling, so it objects to another letter case although a scene may have one.
#[cfg(feature = "schema")]
pub fn schema() -> &'static str {
    include_str!("schema/scene.schema.json").trim_end()
}

/// The newest version of the format that this program reads.
pub const VERSION: i64 = 1;

pub type Pair = Two<f64>;
/// Entries stay text until their turn comes, so a large file is never held twice over.
pub type Entries<'t, const MOST: usize> = Option<List<&'t RawValue, MOST>>;

/// Takes a scene's text, if it is within the limits.
pub fn read<'t>(text: &'t str, origin: &'t str) -> Result<Json<'t>, SceneError> {
    if text.len() > limits::FILE_BYTES {
        return Err(SceneError::of_file(origin, &ReadError::TooLarge(limits::FILE_BYTES as u64).to_string()));
    }
    let json = Json::with_limits(text, origin, limits::TEXT)?;
    if json.root().is_empty() {
        return Err(SceneError::of_file(origin, r#"is empty; a scene looks like { "bodies": [ ... ] }"#));
    }
    Ok(json)
}

/// Parses one entry of a list. The path of a fault starts from it.
pub fn entry<'t, T: Deserialize<'t>>(text: &'t RawValue) -> Built<T> {
    json::parse(text.get()).map(|Object(entry)| entry)
}

/// A scene for Engine Bay: metres, kilograms, seconds and degrees, with y up, unless `units` says otherwise.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scene<'t> {
    /// The path or address of this schema, for editors. Engine Bay ignores it.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The format's version. Left out, it is 1 for ever.
    #[serde(rename = "version")]
    _version: Option<Whole<1, VERSION>>,
    /// Shown in lists and in the window. Default: the file's name.
    pub name: Option<String>,
    /// One line, shown beside the name.
    pub description: Option<String>,
    /// Puts every length, speed and acceleration in pixels, or turns y over.
    pub units: Option<Object<Units>>,
    /// An acceleration, [x, y]. Default: 9.81 m/s², down.
    pub gravity: Option<Pair>,
    /// Ticks a second, from 1 to 100,000. Default: 120.
    pub hz: Option<f64>,
    /// Whether resting bodies fall asleep. Default: true.
    pub sleep: Option<bool>,
    /// Whether fast bodies are kept from passing through static ones. Default: true.
    pub continuous: Option<bool>,
    /// A slower approach does not bounce. Default: 0.5 m/s.
    pub bounce_threshold: Option<f64>,
    /// What the first view takes in, and a body that it follows. Default: the whole scene.
    pub camera: Option<Object<Camera>>,
    /// How many ticks a run without a window lasts.
    pub steps: Option<Whole<0, { limits::STEPS as i64 }>>,
    /// Instead of `steps`: how long such a run lasts. Default: 5.
    pub seconds: Option<f64>,
    /// Simulates only the part of the world that is near a focus.
    pub chunks: Option<Object<Chunks>>,
    /// Named numbers that actions change and the window shows: { "score": 0 }.
    pub counters: Option<Counters>,
    /// Scenes, Tiled maps and R.U.B.E exports whose contents join this scene, by paths relative to its file.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<List<NameOr<Include>, { limits::INCLUDED_FILES }>>"))]
    pub include: Entries<'t, { limits::INCLUDED_FILES }>,
    /// Bodies, and generators of them. Ids count up in this order.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<List<Body, { limits::BODIES }>>"))]
    pub bodies: Entries<'t, { limits::BODIES }>,
    /// Joints between named bodies.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<List<Joint, { limits::JOINTS }>>"))]
    pub joints: Entries<'t, { limits::JOINTS }>,
    /// Regions that buoy up and drag the bodies in them.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<List<Fluid, MAX_FLUIDS>>"))]
    pub fluids: Entries<'t, MAX_FLUIDS>,
    /// Sources of pooled bodies.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<List<Emitter, MAX_EMITTERS>>"))]
    pub emitters: Entries<'t, MAX_EMITTERS>,
    /// What happens at a time, on a key, on an event or on a condition.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<List<Action, MAX_ACTIONS>>"))]
    pub actions: Entries<'t, MAX_ACTIONS>,
    /// The ids of bodies whose contact had begun before, as saving a running scene writes them. No action counts it again.
    pub touching: Option<List<Two<Times>, { 4 * limits::BODIES }>>,
    /// What should hold of a run, for `enginebay test`: "x cart > 30 within 5", "max tilt cart < 60".
    pub expect: Option<List<String, { limits::EXPECTATIONS }>>,
}

/// A Tiled map to include, with what the map does not say itself.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Include {
    /// Its path, relative to this file.
    pub file: String,
    /// The map's scale. Default: its `pixelsPerMetre` property, or one tile a metre.
    pub pixels_per_metre: Option<f64>,
    /// Only these are solid, beside moving bodies: layers, objects, classes or true properties.
    pub solid: Option<Vec<String>>,
    /// These become dynamic bodies.
    pub dynamic: Option<Vec<String>>,
    /// These are left out.
    pub ignore: Option<Vec<String>>,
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Units {
    /// How many of the file's lengths make a metre. Default: 1.
    pub pixels_per_metre: Option<f64>,
    /// The way that +y points in the view. `down` also turns the default gravity over. Default: up.
    pub y: Option<Keyword<Direction>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    Down,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Camera {
    /// The middle of the view, [x, y]. With `follow`, it is not needed.
    pub center: Option<Pair>,
    /// [width, height]. With `follow`, the default is 32 by 20 m.
    pub size: Option<Pair>,
    /// The name of a body to keep in the middle.
    pub follow: Option<String>,
    /// From the followed body's centre to the middle of the view. Default: [0, 0].
    pub offset: Option<Pair>,
}

/// A rectangle along the axes.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Region {
    /// [x, y].
    pub center: Pair,
    /// [width, height].
    pub size: Pair,
}

inlining! {
    /// One outline, and what it is made of.
    Shape, taken by take_shape {
        /// The radius.
        circle: f64,
        /// [width, height].
        rectangle as "box": Pair,
        /// Points in either winding. It may be concave, but must not cross itself.
        polygon: List<Pair, { limits::POLYGON_POINTS }>,
        /// [distance between its two centres along x, radius].
        capsule: Pair,
        /// Two points. It is solid from both sides, and has no mass.
        segment: Two<Pair>,
        /// Points joined by segments.
        chain: List<Pair, { limits::CHAIN_POINTS }>,
        /// Makes a chain a loop.
        closed: bool,
        /// The point before an open chain's first, on the outline that it continues. Nothing then catches on the seam.
        before: Pair,
        /// The point after its last, likewise.
        after: Pair,
        /// Moves the outline in its body's frame, after `rotation`.
        offset: Pair,
        /// Turns the outline in its body's frame, in degrees.
        rotation: f64,
        /// A corner radius for a box or a polygon, inside the given outline.
        round: f64,
        /// kg/m². Default: 1.
        density: f64,
        /// A pair uses the geometric mean of its two. Default: 0.6.
        friction: f64,
        /// Bounciness. A pair uses the greater of its two. Default: 0.
        restitution: f64,
        /// Solid only for what comes from this side: a direction in the body's frame, or `true` for up in the view.
        one_way: Facing,
        /// Makes it a belt that runs along its outline. A positive speed carries what lies on its top toward +x.
        surface_speed: f64,
        /// Rolling meets a torque of up to this x normal force x radius. A pair uses the greater of its two. Default: 0.
        rolling_resistance: f64,
        /// Reports overlaps, and pushes nothing.
        sensor: bool,
        /// Shapes that share a group other than 0 never meet.
        group: Bits,
        /// 32 bits. Two shapes meet if each one's category is in the other's mask. Default: 1.
        category: Bits,
        /// 32 bits: the categories that it meets. Default: all.
        mask: Bits,
        /// Any JSON. It comes back in output, and can choose the parties of an event.
        data: AnyJson,
    }
    Body {
        /// For joints, actions and output. No two bodies may share one.
        pub name: Option<String>,
        /// `static` never moves, and `kinematic` keeps its velocity. Default: dynamic.
        pub kind: Option<Keyword<BodyKind>>,
        /// Of its origin, from which its shapes are measured.
        pub position: Option<Pair>,
        /// Degrees. A positive angle turns +x toward +y.
        pub angle: Option<f64>,
        /// Of its centre of mass.
        pub velocity: Option<Pair>,
        /// Degrees a second.
        pub spin: Option<f64>,
        /// kg. Default: from its shapes.
        pub mass: Option<f64>,
        /// Its centre of mass, from the origin. Default: from its shapes.
        pub center: Option<Pair>,
        /// kg m², about its centre of mass. Default: from its shapes.
        pub inertia: Option<f64>,
        /// Per second: speed decays as exp(-damping t).
        pub linear_damping: Option<f64>,
        /// Per second: spin decays as exp(-damping t).
        pub angular_damping: Option<f64>,
        /// Multiplies gravity for this body. Default: 1.
        pub gravity_scale: Option<f64>,
        /// Nothing turns it.
        pub fixed_rotation: Option<bool>,
        /// It does not pass through moving bodies either.
        pub bullet: Option<bool>,
        /// It starts asleep.
        pub asleep: Option<bool>,
        /// Whether it may ever sleep. Default: true.
        pub can_sleep: Option<bool>,
        /// If false, it neither moves nor collides until a game enables it. Default: true.
        pub enabled: Option<bool>,
        /// "#rrggbb" or "#rgb". Default: automatic.
        pub color: Option<Hex>,
        /// How fluids resist it. Default: by its size.
        pub drag: Option<Object<Drag>>,
        /// Named numbers that actions change: { "health": 10 }. A bar shows the first once it has fallen.
        pub counters: Option<Counters>,
        /// An area that is only drawn: true for the inside of its closed chains, or loops of points in its frame.
        pub fill: Option<Fill>,
        /// Makes it a character, which never turns, and which the effects `walk`, `jump` and `drop` move.
        pub character: Option<Object<Character>>,
        /// Makes copies in columns and rows. `position` is the middle of the lowest row.
        pub grid: Option<Object<Grid>>,
        /// Makes a pyramid of copies.
        pub pyramid: Option<Object<Pyramid>>,
        /// Makes a stack of copies, or a staircase.
        pub stack: Option<Object<Stack>>,
        /// Makes copies at random places about `position`, none overlapping.
        pub scatter: Option<Object<Scatter>>,
        /// Makes ten parts on nine limited hinges.
        pub ragdoll: Option<Object<Ragdoll>>,
        /// Makes capsules that are hinged end to end.
        pub rope: Option<Object<Span>>,
        /// Makes planks that are hinged end to end.
        pub bridge: Option<Object<Span>>,
        /// Makes particles that are joined by rods, and hang from pins.
        pub cloth: Option<Object<Cloth>>,
        /// Makes particles that are joined by springs.
        pub soft_body: Option<Object<SoftBody>>,
        /// Makes a chassis on two sprung wheels.
        pub car: Option<Object<Car>>,
        /// Makes one body around an empty rectangle.
        pub walls: Option<Object<Walls>>,
        /// Changes to an assembly's parts or a pattern's copies, by name or for `all`.
        pub parts: Option<Named<Object<Part>>>,
        /// Changes to an assembly's joints, by name or for `all`.
        pub joints: Option<Named<Object<Tuning>>>,
        /// Several shapes, in place of one inline. The body's `density` and the like are their defaults.
        pub shapes: Option<List<Object<Shape>, { limits::BODY_SHAPES }>>,
    }
}

inlining! {
    /// What can be said of a joint without saying where it is.
    Tuning, taken by take_tuning {
        /// [low, high]: degrees for a revolute joint, and otherwise lengths.
        limits: Pair,
        /// Pulls toward a target. `false` takes a generator's own away.
        spring: OrOff<Object<Spring>>,
        /// Drives at a speed, or brakes. `false` takes a generator's own away.
        motor: OrOff<Object<Motor>>,
        /// Whether the two bodies still collide. Default: false.
        collide: bool,
        /// N. The joint is removed after a tick in which it held with more.
        break_force: f64,
        /// N m. The joint is removed after a tick in which it held with more.
        break_torque: f64,
    }
    Joint {
        /// For actions and messages. No two joints may share one.
        pub name: Option<String>,
        /// What it holds. A distance joint is a rod, unless it has `limits`, a `spring` or a `motor`.
        pub kind: Keyword<JointKind>,
        /// A body's name. Default: the fixed world.
        pub a: Option<String>,
        /// A body's name. Every kind but a gear needs it.
        pub b: Option<String>,
        /// One point in the world, as the bodies are placed.
        pub anchor: Option<Pair>,
        /// Instead of `anchor`: a point in the frame of `a`. Default: its origin.
        pub anchor_a: Option<Pair>,
        /// Instead of `anchor`: a point in the frame of `b`. Default: its origin.
        pub anchor_b: Option<Pair>,
        /// The way that it slides, in the world as placed. Default: x, or y for a wheel.
        pub axis: Option<Pair>,
        /// Of a distance joint, or of a pulley's rope. Default: as placed.
        pub length: Option<f64>,
        /// The angle of `b` relative to `a` that counts as zero. Default: as placed.
        pub reference_angle: Option<f64>,
        /// The names of a gear's two revolute, prismatic or wheel joints.
        pub joints: Option<Two<String>>,
        /// A gear or a pulley holds the first coordinate plus this times the second, in radians and metres. Default: 1.
        pub ratio: Option<f64>,
        /// What a gear keeps that sum at, in radians and metres. Default: as placed.
        pub sum: Option<f64>,
        /// Where the rope from a pulley's `a` ends, in the world.
        pub ground_a: Option<Pair>,
        /// Where the rope from a pulley's `b` ends, in the world.
        pub ground_b: Option<Pair>,
        /// N: the most that a motor or friction joint exerts. Default: 0.
        pub max_force: Option<f64>,
        /// N m: the most that a motor or friction joint exerts. Default: 0.
        pub max_torque: Option<f64>,
        /// Where a motor joint drives `b`, relative to `a`. Default: as placed.
        pub target: Option<Object<Pose>>,
    }
}

/// Where a motor joint drives `b`.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pose {
    /// Of its anchor: from the anchor of `a`, in the frame of `a`.
    pub position: Option<Pair>,
    /// Degrees, relative to `a`. It turns the shorter way.
    pub angle: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Spring {
    /// Its frequency.
    pub hz: f64,
    /// A ratio: at 1 it no longer overshoots. Default: 0.
    pub damping: Option<f64>,
    /// Where it rests. Default: 0, or a distance joint's `length`.
    pub target: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Motor {
    /// Degrees a second where it turns, and otherwise a speed. Default: 0, a brake.
    pub speed: Option<f64>,
    /// N, or N m where it turns.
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
        ("gear", JointKind::GEAR),
        ("pulley", JointKind::PULLEY),
        ("motor", JointKind::MOTOR),
        ("friction", JointKind::FRICTION),
    ];
}

//! What can be read from one body or one joint, and the units of all quantities.

use enginebay_api::{JointKind, JointReaction, Rotation, Vec2};

use super::node::View;
use crate::{Body, Joint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    Length,
    Speed,
    Angle,
    Spin,
    Time,
    Mass,
    Force,
    Torque,
    Impulse,
    Energy,
    /// A count, a ratio, or a joint's travel, which is a length or an angle by the joint's kind.
    Number,
}

impl Unit {
    pub fn symbol(self, in_pixels: bool) -> &'static str {
        match self {
            Unit::Length if in_pixels => "px",
            Unit::Length => "m",
            Unit::Speed if in_pixels => "px/s",
            Unit::Speed => "m/s",
            Unit::Angle => "°",
            Unit::Spin => "°/s",
            Unit::Time => "s",
            Unit::Mass => "kg",
            Unit::Force => "N",
            Unit::Torque => "N m",
            Unit::Impulse => "N s",
            Unit::Energy => "J",
            Unit::Number => "",
        }
    }
}

/// A word that is followed by the name of one body or joint.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub word: &'static str,
    /// A few words for a menu.
    pub about: &'static str,
    pub unit: Unit,
    pub(super) read: Read,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Read {
    Body(fn(View, &Body) -> f64),
    /// From where the body's origin was when it was first seen.
    Moved,
    Joint(fn(View, &Joint) -> f64),
    Reaction(fn(&JointReaction) -> f32),
}

const fn measure(word: &'static str, about: &'static str, unit: Unit, read: Read) -> Measure {
    Measure { word, about, unit, read }
}

const fn of_body(
    word: &'static str,
    about: &'static str,
    unit: Unit,
    read: fn(View, &Body) -> f64,
) -> Measure {
    measure(word, about, unit, Read::Body(read))
}

pub const BODY_MEASURES: &[Measure] = &[
    of_body("x", "Position along x", Unit::Length, |view, body| view.length(body.motion().position.x)),
    of_body("y", "Position along y", Unit::Length, |view, body| {
        view.oriented(view.length(body.motion().position.y))
    }),
    of_body("angle", "Angle, with whole turns", Unit::Angle, |view, body| view.oriented(angle(body))),
    of_body("tilt", "Angle from upright, either way", Unit::Angle, |_, body| unsigned(angle(body))),
    of_body("vx", "Velocity along x", Unit::Speed, |view, body| view.length(body.state().velocity.x)),
    of_body("vy", "Velocity along y", Unit::Speed, |view, body| {
        view.oriented(view.length(body.state().velocity.y))
    }),
    of_body("speed", "Speed", Unit::Speed, |view, body| view.length(body.state().velocity.length())),
    of_body("spin", "Spin", Unit::Spin, |view, body| view.oriented(degrees(body.state().spin))),
    of_body("slip", "Angle between its x axis and its velocity", Unit::Angle, slip),
    measure("moved", "Distance from its start", Unit::Length, Read::Moved),
    of_body("asleep", "1 while it sleeps", Unit::Number, |_, body| body.is_asleep().into()),
    of_body("grounded", "1 while a character is on the ground", Unit::Number, |view, body| {
        view.world.ground_of(body).is_some().into()
    }),
    of_body("mass", "Mass", Unit::Mass, |_, body| body.properties().mass.into()),
    of_body("held", "1 while the hand holds it", Unit::Number, held),
];

pub const JOINT_MEASURES: &[Measure] = &[
    measure("travel", "What its limits and spring act on", Unit::Number, Read::Joint(travel)),
    JOINT_ANGLE,
    measure("span", "Distance between its anchors", Unit::Length, Read::Joint(span)),
    measure("reaction", "Force that it holds with", Unit::Force, Read::Reaction(|it| it.force)),
    measure("reaction_torque", "Torque that it holds with", Unit::Torque, Read::Reaction(|it| it.torque)),
];

pub(super) const JOINT_ANGLE: Measure =
    measure("joint_angle", "Angle between its bodies", Unit::Angle, Read::Joint(joint_angle));

fn degrees(radians: f32) -> f64 {
    f64::from(radians).to_degrees()
}

pub(super) fn angle(body: &Body) -> f64 {
    degrees(body.state().angle)
}

/// From 0 to 180.
fn unsigned(degrees: f64) -> f64 {
    ((degrees + 180.0).rem_euclid(360.0) - 180.0).abs()
}

fn held(view: View, body: &Body) -> f64 {
    view.world.grab().is_some_and(|grab| grab.body == body.id()).into()
}

fn slip(_: View, body: &Body) -> f64 {
    let velocity = body.state().velocity;
    // Unlike `atan2`, this is the same on every platform, as a condition of an action must be.
    let heading = Rotation { cos: velocity.x, sin: velocity.y }.angle();
    if velocity == Vec2::ZERO { 0.0 } else { unsigned(degrees(heading) - angle(body)) }
}

fn span(view: View, joint: &Joint) -> f64 {
    let [a, b] = view.world.anchors(joint);
    view.length((b - a).length())
}

fn joint_angle(view: View, joint: &Joint) -> f64 {
    let def = joint.def();
    let angle = |id| view.world.body(id).map_or(0.0, angle);
    view.oriented(
        angle(def.b) - angle(def.a) + degrees(def.frame_b.angle - def.frame_a.angle + joint.middle()),
    )
}

/// A gear's sum mixes radians and metres.
pub(super) fn travel_unit(joint: &Joint) -> Unit {
    match joint.def().kind {
        JointKind::DISTANCE | JointKind::PRISMATIC | JointKind::WHEEL | JointKind::PULLEY => Unit::Length,
        JointKind::GEAR => Unit::Number,
        _ => Unit::Angle,
    }
}

fn travel(view: View, joint: &Joint) -> f64 {
    match travel_unit(joint) {
        Unit::Number => {
            let (sum, joints) = (view.world.coordinate(joint).into(), view.world.joints_geared_by(joint));
            let is_length = joints.is_some_and(|[first, _]| first.def().kind == JointKind::PRISMATIC);
            if is_length { sum } else { view.oriented(sum) }
        }
        Unit::Length => view.length(view.world.coordinate(joint)),
        _ => joint_angle(view, joint),
    }
}

//! Linkages: the joints that are not a set of locks between two bodies. Each is told in terms of plain joints, whose
//! rows it takes. `solver/linkage.rs` and `direct/linkage.rs` solve them.
//!
//! | Joint | Its sides | Law |
//! |---|---|---|
//! | Gear | two hinges or sliders | the first's coordinate plus a multiple of the second's is held |
//! | Pulley | two tethers from the world | that sum has an upper limit |
//! | Motor | a slider from the target | its three rows are driven toward zero, with a bounded force and torque |
//! | Friction | the same | they are driven at no speed |

use enginebay_api::{JointDef, JointFrame, JointKind, JointSupplement, Vec2};

use crate::body::Bodies;
use crate::direct::{Arc, Measures, measure};
use crate::joint::{Joint, Joints, Kind};
use crate::math::{MinMax, Vec2d, rotation};
use crate::table::{BodyIx, JointIx};

/// Per second: how fast a motor joint closes the last of its error.
const CLOSING_RATE: f64 = 20.0;
/// The share of its force with which it plans to brake. The rest is kept for a load.
const BRAKING: f64 = 0.4;

#[derive(Clone, Copy)]
pub enum Linkage {
    Transmission(Transmission),
    Motor(Motor),
}

/// A gear or a pulley.
#[derive(Clone, Copy)]
pub struct Transmission {
    pub sides: [Joint; 2],
    pub ratio: f64,
    /// What the sum is held at, or below.
    total: f64,
    /// A gear's two joints.
    pub joints: Option<[JointIx; 2]>,
}

/// A motor joint or a friction joint.
#[derive(Clone, Copy)]
pub struct Motor {
    pub guide: Joint,
    pub max_force: f32,
    pub max_torque: f32,
    has_target: bool,
}

impl Linkage {
    /// A gear's joints must exist.
    pub fn new(def: &JointDef, more: &JointSupplement, joints: &Joints, bodies: &Bodies) -> Linkage {
        let (ratio, plain) = (f64::from(more.ratio), JointDef { a: def.a, b: def.b, ..JointDef::default() });
        let at = |anchor: Vec2| JointFrame { anchor, angle: 0.0 };
        match def.kind {
            JointKind::GEAR => {
                let own = [more.first.into(), more.second.into()];
                // A wheel is geared by its angle, as a hinge is.
                let sides = own.map(|index| match &joints.defs[index] {
                    def if def.kind == JointKind::PRISMATIC => Joint::new(def, Kind::Slider),
                    def => Joint::new(def, Kind::Hinge),
                });
                let gear = Transmission { sides, ratio, total: 0.0, joints: Some(own) };
                let total = gear.excess(&gear.measure_now(bodies)) - f64::from(more.error);
                Linkage::Transmission(Transmission { total, ..gear })
            }
            JointKind::PULLEY => {
                let ropes = [(more.ground_a, def.a, def.frame_a), (more.ground_b, def.b, def.frame_b)];
                let sides = ropes.map(|(ground, b, frame_b)| {
                    let def = JointDef { b, frame_a: at(ground), frame_b, ..JointDef::default() };
                    Joint::new(&def, Kind::Tether)
                });
                Linkage::Transmission(Transmission { sides, ratio, total: more.rope.into(), joints: None })
            }
            _ => {
                let anchor =
                    def.frame_a.anchor + rotation(def.frame_a.angle.into()).apply(more.target.anchor);
                let frame_b = JointFrame {
                    angle: def.frame_b.angle - def.frame_a.angle - more.target.angle,
                    ..def.frame_b
                };
                Linkage::Motor(Motor {
                    guide: Joint::new(&JointDef { frame_a: at(anchor), frame_b, ..plain }, Kind::Slider),
                    max_force: more.max_force,
                    max_torque: more.max_torque,
                    has_target: def.kind == JointKind::MOTOR,
                })
            }
        }
    }

    /// Whether the iterative solver, whose rows are fixed for a step, is exact for it: friction with the ground, at
    /// the centre of mass.
    pub fn is_straight(&self, bodies: &Bodies) -> bool {
        let Linkage::Motor(Motor { guide, has_target: false, .. }) = self else { return false };
        let [a, b] = guide.bodies;
        !bodies.details[a].can_move() && guide.anchors[1].length() < 1e-3 * bodies.table[b].size()
    }
}

impl Transmission {
    pub fn is_rope(&self) -> bool {
        self.joints.is_none()
    }

    /// How far its sum is above the total.
    pub fn excess(&self, [first, second]: &[Measures; 2]) -> f64 {
        first.coordinate.value + self.ratio * second.coordinate.value - self.total
    }

    pub fn measure_now(&self, bodies: &Bodies) -> [Measures; 2] {
        self.sides.each_ref().map(|side| measure_now(side, bodies))
    }

    /// A body of each side, dynamic if it has one, so that a joint between them links all that the gear moves.
    pub fn ends(&self, preferred: [BodyIx; 2], bodies: &Bodies) -> [BodyIx; 2] {
        let [first, second] = self.sides.map(|side| side.bodies);
        let pairs = first.into_iter().flat_map(|a| second.map(|b| [a, b])).filter(|[a, b]| a != b);
        let dynamic =
            |pair: &[BodyIx; 2]| pair.iter().filter(|&&body| bodies.table[body].is_dynamic()).count();
        pairs.chain([preferred]).max_by_key(dynamic).unwrap_or(preferred)
    }
}

impl Motor {
    /// The speeds along its guide's x, y and angle that it asks for in a step of `dt` seconds. They are low enough
    /// for it to brake in time, so it does not overshoot.
    pub fn speeds(&self, bodies: &Bodies, dt: f64) -> [f64; 3] {
        if !self.has_target {
            return [0.0; 3];
        }
        let Measures { coordinate: x, locks: [y, angle, _], .. } = measure_now(&self.guide, bodies);
        let turn = angle.value - (angle.value / std::f64::consts::TAU).round() * std::f64::consts::TAU;
        let [a, b] = self.guide.bodies.map(|body| &bodies.table[body]);
        let rate = |error: f64, most: f32, inverse: f32| {
            let braking = BRAKING * f64::from(most) * f64::from(inverse);
            -(2.0 * braking / error).sqrt().at_most(CLOSING_RATE).at_most(0.5 / dt)
        };
        let distance = Vec2d { x: x.value, y: y.value }.length();
        let linear = rate(distance, self.max_force, a.inverse_mass + b.inverse_mass);
        let angular = rate(turn.abs(), self.max_torque, a.inverse_inertia + b.inverse_inertia);
        [linear * x.value, linear * y.value, angular * turn]
    }
}

pub fn measure_now(joint: &Joint, bodies: &Bodies) -> Measures {
    let [a, b] = joint.bodies.map(|body| Arc::at(bodies, body));
    measure(joint, [&a, &b])
}

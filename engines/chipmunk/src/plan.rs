//! Which of Chipmunk's constraints make up each of the ABI's joints.
//!
//! | Joint | Holds it | Limit | Spring | Motor |
//! |---|---|---|---|---|
//! | distance | pin | slide | spring | linear motor |
//! | revolute | pivot | rotary limit | rotary spring | motor |
//! | prismatic | pin across the axis, gear | slide along the axis | spring along the axis | linear motor along the axis |
//! | weld | pivot, gear | | rotary spring for the gear | |
//! | wheel | pin across the axis | slide along the axis | spring along the axis | motor |
//! | gear | gear, between two fixed hinges; otherwise a custom constraint | | | |
//! | pulley | a custom constraint | | | |
//! | motor, friction | pivot and gear, each with a greatest force | | | |

use std::f64::consts::TAU;

use enginebay_adapter::Coupling;
use enginebay_api::{BodyKind, JointDef, JointKind, JointSupplement, Spring, Vec2};

use crate::bodies::Bodies;
use crate::cp::{Part, Vect};

/// Metres to a point from which a distance stands for the way along a line. An arc around it is within 0.1 mm of that
/// line for 140 m each way, and doubles still resolve 15 nm there.
const ENDLESS: f64 = 1e8;

/// The stiffness and the damping of a spring that moves this much mass.
pub fn coefficients(spring: &Spring, mass: f64) -> (f64, f64) {
    let omega = TAU * f64::from(spring.hz);
    (mass * omega * omega, 2.0 * mass * omega * f64::from(spring.damping))
}

/// The `cpGearJoint` for a gear or a pulley, if it only ties the angles of its two bodies.
pub fn plain_gear(def: &JointDef, coupling: &Coupling, bodies: &Bodies) -> Option<Part> {
    let moves = |id| bodies.get(id).is_some_and(|body| body.properties().kind != BodyKind::STATIC);
    let terms = Vec::from_iter(coupling.row().terms.into_iter().filter(|term| moves(term.body)));
    let turning =
        |id| terms.iter().find(|term| term.body == id && term.linear == Vec2::ZERO && term.angular != 0.0);
    let [a, b] = [turning(def.a)?, turning(def.b)?].map(|term| f64::from(term.angular));
    let (ratio, error) = (-b / a, f64::from(coupling.error()) / a);
    let angle = ratio * bodies.get(def.b)?.raw().angle - bodies.get(def.a)?.raw().angle + error;
    (terms.len() == 2 && !coupling.is_rope()).then_some(Part::Gear { angle, ratio })
}

/// `coupling` is the part for a gear or a pulley, and `inverse_moment` is the sum over the two bodies.
pub fn plan(
    def: &JointDef,
    more: &JointSupplement,
    coupling: Option<Part>,
    inverse_moment: f64,
) -> Vec<Part> {
    let (a, b) = (Vect::from(def.frame_a.anchor), Vect::from(def.frame_b.anchor));
    // Chipmunk subtracts the bodies' own angles. This is their difference when the joint's angle is zero.
    let zero = f64::from(def.frame_a.angle) - f64::from(def.frame_b.angle);
    let on_axis = |way: f64| a + Vect { x: way, y: 0.0 }.turned(def.frame_a.angle.into());

    let limit = def.limit.enabled.is_on().then_some((f64::from(def.limit.low), f64::from(def.limit.high)));
    let target = def.spring.enabled.is_on().then_some(f64::from(def.spring.target));
    let drive = def.motor.enabled.is_on().then_some((def.motor.speed.into(), def.motor.max_force.into()));

    let rotary_spring = target.map(|target| {
        let (stiffness, damping) = coefficients(&def.spring, inverse_moment.recip());
        Part::RotarySpring { angle: zero + target, stiffness, damping }
    });
    let motor = drive.map(|(speed, max_torque)| Part::Motor { speed, max_torque });
    let winch_from = |a| drive.map(|(speed, max_force)| Part::LinearMotor { a, b, speed, max_force });
    // Springs, pins and slides know only distances. Seen from the axis's far end, the distance is the way along it.
    let far_end = on_axis(-ENDLESS);
    let stops = limit.map(|(low, high)| match low == high {
        true => Part::Pin { a: far_end, b, length: ENDLESS + low },
        false => Part::Slide { a: far_end, b, min: ENDLESS + low, max: ENDLESS + high },
    });
    // Chipmunk's groove solves both directions at once and then drops the part along it. Where an anchor has a lever,
    // sliding then pushes across the groove, and the joint can blow up.
    let beside = a + Vect { x: 0.0, y: ENDLESS }.turned(def.frame_a.angle.into());
    let track = Some(Part::Pin { a: beside, b, length: ENDLESS });
    let suspension = target.map(|target| Part::Spring { a: far_end, b, length: ENDLESS + target });
    let (pivot, gear) = (Some(Part::Pivot { a, b }), Some(Part::Gear { angle: zero, ratio: 1.0 }));

    // The solver satisfies later constraints best, so motors come first and what holds the joint comes last.
    let parts: &[Option<Part>] = match def.kind {
        JointKind::DISTANCE if def.is_rod() && def.length == 0.0 => &[pivot],
        JointKind::DISTANCE if def.is_rod() => &[Some(Part::Pin { a, b, length: def.length.into() })],
        JointKind::DISTANCE => &[
            target.map(|length| Part::Spring { a, b, length }),
            winch_from(a),
            limit.map(|(min, max)| Part::Slide { a, b, min, max }),
        ],
        JointKind::REVOLUTE => &[
            rotary_spring,
            motor,
            limit.map(|(low, high)| Part::RotaryLimit { min: zero + low, max: zero + high }),
            pivot,
        ],
        JointKind::PRISMATIC => &[suspension, winch_from(far_end), stops, gear, track],
        JointKind::WHEEL => &[suspension, motor, stops, track],
        JointKind::GEAR | JointKind::PULLEY => &[coupling],
        JointKind::MOTOR | JointKind::FRICTION => &[
            Some(Part::Turner { max_torque: more.max_torque.into() }),
            Some(Part::Mover { b, max_force: more.max_force.into() }),
        ],
        _ => &[rotary_spring.or(gear), pivot],
    };
    // Between bodies that cannot turn, a rotary constraint would divide by zero.
    parts.iter().flatten().copied().filter(|part| inverse_moment > 0.0 || !part.is_rotary()).collect()
}

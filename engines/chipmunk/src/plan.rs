//! Which of Chipmunk's constraints make up each of the ABI's joints.
//!
//! | Joint | Holds it | Limit | Spring | Motor |
//! |---|---|---|---|---|
//! | distance | pin | slide | spring | linear motor |
//! | revolute | pivot | rotary limit | rotary spring | motor |
//! | prismatic | groove, gear | the groove's ends | spring along the axis | linear motor along the axis |
//! | weld | pivot, gear | | rotary spring for the gear | |
//! | wheel | groove | the groove's ends | spring along the axis | motor |
//! | gear | gear, between two fixed hinges; otherwise a custom constraint | | | |
//! | pulley | a custom constraint | | | |
//! | motor, friction | pivot and gear, each with a greatest force | | | |

use std::f64::consts::TAU;

use enginebay_adapter::Coupling;
use enginebay_api::{BodyKind, JointDef, JointKind, JointSupplement, Spring, Vec2};

use crate::bodies::Bodies;
use crate::cp::{Part, Vect};

/// Metres each way: the travel of a slider without limits. Doubles still resolve nanometres there.
const ENDLESS: f64 = 1e6;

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
    let track = Some(match limit.unwrap_or((-ENDLESS, ENDLESS)) {
        // A groove of no length has no direction.
        (low, high) if low == high => Part::Pivot { a: on_axis(low), b },
        (low, high) => Part::Groove { from: on_axis(low), to: on_axis(high), b },
    });
    // Springs and pins know only distances. Seen from the axis's far end, the distance is the way along it.
    let far_end = on_axis(-ENDLESS);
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
        JointKind::PRISMATIC => &[suspension, winch_from(far_end), gear, track],
        JointKind::WHEEL => &[suspension, motor, track],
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

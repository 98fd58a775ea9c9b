//! A joint's rows, as *discrete gradients*: over an interval of steady motion, a row's rate times the interval is
//! exactly the change in what it measures, however far the bodies turn. An impulse along a row that holds its value
//! then does no work.

use super::row::Jacobian;
use crate::body::Bodies;
use crate::joint::{Joint, Kind};
use crate::math::Vec2d;
use crate::table::BodyIx;

/// How a body moves through an interval.
#[derive(Clone, Copy, Default)]
pub struct Arc {
    pub position: Vec2d,
    pub angle: f64,
    pub travel: Vec2d,
    /// At the start, and at the end.
    pub rotations: [Vec2d; 2],
    /// Turns and shortens a lever, so that its tip moves by its perpendicular times the angle turned.
    pub chord: Vec2d,
}

impl Arc {
    /// That of a body which stays where it is.
    #[inline]
    pub fn at(bodies: &Bodies, body: BodyIx) -> Arc {
        let (position, angle) = (bodies.position(body), bodies.table[body].angle);
        let rotation = Vec2d::rotation(angle);
        Arc { position, angle, travel: Vec2d::default(), rotations: [rotation; 2], chord: rotation }
    }

    /// As if it stayed where it starts.
    #[inline]
    pub fn at_start(&self) -> Arc {
        Arc { travel: Vec2d::default(), rotations: [self.rotations[0]; 2], chord: self.rotations[0], ..*self }
    }

    /// Sets how it goes on from its start.
    #[inline]
    pub fn aim(&mut self, travel: Vec2d, turn: f64) {
        let (half, start) = (0.5 * turn, self.rotations[0]);
        let by_half = if half == 0.0 { Vec2d::X } else { Vec2d::rotation(half) };
        let middle = start.turned(by_half);
        self.chord = if half == 0.0 { middle } else { middle * (by_half.y / half) };
        (self.travel, self.rotations[1]) = (travel, middle.turned(by_half));
    }
}

/// A row, and the value that it measures at the start of the interval.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub jacobian: Jacobian,
    pub value: f64,
}

pub struct Measures {
    /// As many as the kind has.
    pub locks: [Measure; 3],
    pub coordinate: Measure,
    pub motor: Jacobian,
    /// From each body's centre to where the joint pushes it.
    pub levers: [Vec2d; 2],
    /// For a rod or a tether: the row across it, and its length.
    pub across: Measure,
}

impl Kind {
    /// How many of its locks are lengths, and whether an angle follows them.
    pub fn locks(self) -> (usize, bool) {
        match self {
            Kind::Tether | Kind::Linkage => (0, false),
            Kind::Rod | Kind::Wheel => (1, false),
            Kind::Slider => (1, true),
            Kind::Hinge => (2, false),
            Kind::Weld => (2, true),
        }
    }
}

#[inline]
pub fn measure(joint: &Joint, [a, b]: [&Arc; 2]) -> Measures {
    let [anchor_a, anchor_b] = joint.anchors.map(Vec2d::from);
    let between = |time: usize| anchor_b.turned(b.rotations[time]) - anchor_a.turned(a.rotations[time]);
    let (start, levers) =
        (b.position - a.position + between(0), [anchor_a.turned(a.chord), anchor_b.turned(b.chord)]);
    let end = || b.position - a.position + (b.travel - a.travel) + between(1);
    let along = |normal: Vec2d, value: f64| Measure {
        jacobian: Jacobian { normal, arms: levers.map(|lever| lever.cross(normal)) },
        value,
    };
    let turning = Jacobian { normal: Vec2d::default(), arms: [1.0; 2] };
    let angle = Measure { jacobian: turning, value: b.angle - a.angle + f64::from(joint.twist) };
    let none = Measure::default();
    match joint.kind() {
        Kind::Hinge | Kind::Weld | Kind::Linkage => {
            let locks = [along(Vec2d::X, start.x), along(Vec2d::Y, start.y), angle];
            Measures { locks, coordinate: angle, motor: turning, levers, across: none }
        }
        Kind::Rod | Kind::Tether => {
            let (end, length) = (end(), start.length());
            let lengths = length + end.length();
            let span = along(if lengths > 1e-9 { (start + end) * (1.0 / lengths) } else { Vec2d::X }, length);
            let lock = Measure { value: length - f64::from(joint.rest), ..span };
            let across = along(span.jacobian.normal.perp(), 0.5 * lengths);
            Measures { locks: [lock, none, none], coordinate: span, motor: span.jacobian, levers, across }
        }
        Kind::Slider | Kind::Wheel => {
            // The axis turns with `a`, which is therefore pushed where `b`'s anchor is.
            let middle = (start + end()) * 0.5;
            let guided = |axis: Vec2d| {
                let [first, last] = a.rotations.map(|rotation| axis.turned(rotation));
                let mut measure = along((first + last) * 0.5, start.dot(first));
                measure.jacobian.arms[0] += middle.cross(axis.turned(a.chord));
                measure
            };
            let (travel, stray) = (guided(joint.axis.into()), guided(Vec2d::from(joint.axis).perp()));
            let motor = if joint.kind() == Kind::Wheel { turning } else { travel.jacobian };
            let levers = [levers[0] + middle, levers[1]];
            Measures { locks: [stray, angle, none], coordinate: travel, motor, levers, across: none }
        }
    }
}

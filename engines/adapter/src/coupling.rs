//! Gears and pulleys: each is one equation C = first + ratio × second − constant, on up to four bodies.
//!
//! | Coordinate | Its rate |
//! |---|---|
//! | A hinge's or a wheel's angle | ω_b − ω_a |
//! | A slider's way d·u along its axis u | u·(v_b − v_a) + (r_b × u) ω_b − ((r_a + d) × u) ω_a |
//! | The length of a rope, along u from its ground | u·v + (r × u) ω |
//!
//! A pulley has two more, which stop each load short of its ground. Past it, the rope's direction would reverse.

use std::f64::consts::TAU;

use enginebay_api::{BodyId, JointDef, JointId, JointKind, JointReaction, JointSupplement, Rotation, Vec2};

use crate::Rigid;

/// Metres of rope that are left on a side whose load is drawn all the way up.
const SHORTEST_SIDE: f32 = 0.01;

/// How fast a coupling's error grows with one body's velocity and spin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    pub body: BodyId,
    pub linear: Vec2,
    pub angular: f32,
}

/// A coupling's Jacobian. No body but the fixed world comes twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub terms: [Term; 4],
    /// The change in the error's rate that a unit impulse makes.
    pub mobility: f32,
}

impl Term {
    pub fn rate(&self, body: &Rigid) -> f32 {
        self.linear.dot(body.state.velocity) + self.angular * body.state.spin
    }
}

#[derive(Clone)]
pub struct Coupling {
    def: JointDef,
    supplement: JointSupplement,
    /// A gear's two joints.
    joints: Option<[JointDef; 2]>,
    /// What each coordinate is multiplied by.
    weights: [f32; 2],
    /// The most that a rope's sum may be.
    most: f32,
    /// The coordinates when they were last measured.
    coordinates: [f64; 2],
    error: f64,
    row: Row,
}

impl Coupling {
    pub fn handles(kind: JointKind) -> bool {
        kind == JointKind::GEAR || kind == JointKind::PULLEY
    }

    /// A joint's equation, and then any stops. `joint` and `body` give what the library holds once the batch is
    /// applied.
    pub fn all(
        def: &JointDef,
        supplement: &JointSupplement,
        joint: impl Fn(JointId) -> JointDef,
        body: impl Fn(BodyId) -> Rigid,
    ) -> Vec<Coupling> {
        let joints = (def.kind == JointKind::GEAR).then(|| [supplement.first, supplement.second].map(joint));
        let stops = [([-1.0, 0.0], -SHORTEST_SIDE), ([0.0, -1.0], -SHORTEST_SIDE)];
        let stops = stops.into_iter().filter(|_| joints.is_none());
        let equations = [([1.0, supplement.ratio], supplement.rope)].into_iter().chain(stops);
        let coupling = |(weights, most)| {
            let (def, supplement, row) = (*def, *supplement, Row::default());
            let mut coupling =
                Coupling { def, supplement, joints, weights, most, coordinates: [0.0; 2], error: 0.0, row };
            coupling.measure(0.0, &body);
            if joints.is_some() {
                coupling.error = supplement.error.into();
            }
            coupling
        };
        equations.map(coupling).collect()
    }

    /// Its bodies, which may repeat and may be the fixed world.
    pub fn bodies(&self) -> [BodyId; 4] {
        match self.joints {
            Some([first, second]) => [first.a, first.b, second.a, second.b],
            None => [BodyId::WORLD, self.def.a, BodyId::WORLD, self.def.b],
        }
    }

    /// Whether the error may be negative, and so the impulse may not be positive.
    pub fn is_rope(&self) -> bool {
        self.joints.is_none()
    }

    pub fn error(&self) -> f32 {
        self.error as f32
    }

    pub fn row(&self) -> &Row {
        &self.row
    }

    /// Finds the row and the error, `elapsed` seconds after the last time.
    pub fn measure(&mut self, elapsed: f32, body: impl Fn(BodyId) -> Rigid) {
        let ids = self.bodies();
        let bodies = ids.map(|id| Rigid::of(id, &body));
        let JointSupplement { ground_a, ground_b, .. } = self.supplement;
        let ropes = [(ground_a, self.def.frame_a.anchor), (ground_b, self.def.frame_b.anchor)];
        let mut terms = [Term::default(); 4];
        if self.is_rope() {
            self.error = -f64::from(self.most);
        }
        for (side, weight) in self.weights.into_iter().enumerate() {
            let (a, b) = (&bodies[2 * side], &bodies[2 * side + 1]);
            let (coordinate, change, gradients) = match self.joints.map(|joints| joints[side]) {
                None => {
                    let (length, gradient) = rope_length(ropes[side], b);
                    (length, length, [(Vec2::ZERO, 0.0), gradient])
                }
                Some(joint) if joint.kind == JointKind::PRISMATIC => {
                    let (way, gradients) = way_along_axis(&joint, a, b);
                    (way, way - self.coordinates[side], gradients)
                }
                Some(_) => {
                    // A library may drop whole turns from its angles. The spin tells how many have passed.
                    let angle = f64::from(b.state.angle) - f64::from(a.state.angle);
                    let change = angle - self.coordinates[side];
                    let expected = f64::from((b.state.spin - a.state.spin) * elapsed);
                    let dropped = TAU * ((expected - change) / TAU).round();
                    (angle, change + dropped, [(Vec2::ZERO, -1.0), (Vec2::ZERO, 1.0)])
                }
            };
            self.coordinates[side] = coordinate;
            self.error += f64::from(weight) * change;
            for (place, (linear, angular)) in (2 * side..).zip(gradients) {
                let first = ids.iter().position(|&id| id == ids[place]).unwrap_or(place);
                let term = &mut terms[first];
                term.body = ids[place];
                term.linear += linear * weight;
                term.angular += angular * weight;
            }
        }
        let mobility = terms.iter().zip(&bodies).map(|(term, body)| {
            body.inverse_mass * term.linear.length_squared() + body.inverse_inertia * term.angular.powi(2)
        });
        self.row = Row { terms, mobility: mobility.sum() };
    }

    /// Whether it is a gear whose first coordinate is an angle.
    pub fn first_turns(&self) -> bool {
        self.joints.is_some_and(|[first, _]| first.kind != JointKind::PRISMATIC)
    }

    /// The reaction of a coupling that puts so much force or torque on its first coordinate.
    pub fn reaction(&self, load: f32) -> JointReaction {
        let (force, torque) = if self.first_turns() { (0.0, load.abs()) } else { (load.abs(), 0.0) };
        JointReaction { id: self.def.id, force, torque }
    }
}

/// The linear and the angular part of a [`Term`].
type Gradient = (Vec2, f32);

fn rope_length((ground, anchor): (Vec2, Vec2), body: &Rigid) -> (f64, Gradient) {
    let arm = body.arm(anchor);
    let rope = body.state.position - ground + arm;
    let along = rope.direction().unwrap_or_default();
    (rope.length().into(), (along, arm.cross(along)))
}

fn way_along_axis(joint: &JointDef, a: &Rigid, b: &Rigid) -> (f64, [Gradient; 2]) {
    let axis = Rotation::new(a.state.angle + joint.frame_a.angle).apply(Vec2::X);
    let arm_b = b.arm(joint.frame_b.anchor);
    let arm_a = b.state.position - a.state.position + arm_b;
    let way = (arm_a - a.arm(joint.frame_a.anchor)).dot(axis);
    (way.into(), [(-axis, -arm_a.cross(axis)), (axis, arm_b.cross(axis))])
}

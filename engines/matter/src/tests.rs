//! The traps that are this adapter's own, on the real Matter.js. The conformance suite covers the rest.

use enginebay_api::*;

use crate::Matter;

const REQUEST: StepRequest = StepRequest { dt: 1.0 / 60.0, contacts: Flag::OFF, reactions: Flag::OFF };

/// An engine, the batch that it gets next, and what it has reported.
struct Rig {
    engine: Matter,
    batch: BatchBuffer,
    states: Vec<BodyState>,
}

impl Rig {
    fn new() -> Rig {
        let engine = Matter::create(&Config::new(&Matter::describe().unwrap())).unwrap();
        Rig { engine, batch: BatchBuffer::default(), states: Vec::new() }
    }

    /// Adds a body of 1 kg, with a box of this size about each of `centers`.
    fn boxes(&mut self, kind: BodyKind, position: Vec2, size: Vec2, centers: &[Vec2]) -> BodyId {
        let id = BodyId { index: self.states.len() as u32, generation: 1 };
        let first_shape = self.batch.shapes.len() as u32;
        for (index, &center) in (first_shape..).zip(centers) {
            let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
            let vertices = &corners.map(|(x, y)| center + Vec2::new(x * size.x, y * size.y));
            let shape = ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 });
            self.batch.shapes.push(ShapeDef { id: ShapeId { index, generation: 1 }, ..shape });
        }
        let state = BodyState { id, position, ..BodyState::default() };
        let properties = BodyProperties { kind, inertia: size.length_squared() / 12.0, ..Default::default() };
        self.batch.added_bodies.push(BodyDef {
            state,
            properties,
            first_shape,
            shape_count: centers.len() as u32,
        });
        self.states.push(state);
        id
    }

    fn crate_at(&mut self, x: f32, y: f32) -> BodyId {
        self.boxes(BodyKind::DYNAMIC, Vec2::new(x, y), Vec2::splat(1.0), &[Vec2::ZERO])
    }

    /// Adds a level bar, 2 m long, that is hinged to the origin by its left end.
    fn hinged_bar(&mut self, limit: Limit) {
        let b = self.boxes(BodyKind::DYNAMIC, Vec2::X, Vec2::new(2.0, 0.1), &[Vec2::ZERO]);
        let (id, frame_b) =
            (JointId { index: 0, generation: 1 }, JointFrame { anchor: -Vec2::X, angle: 0.0 });
        let hinge = JointDef { id, kind: JointKind::REVOLUTE, b, frame_b, limit, ..JointDef::default() };
        self.batch.added_joints.push(hinge);
    }

    fn run(&mut self, steps: u32) -> &[BodyState] {
        let mut output = Output::default();
        for _ in 0..steps {
            self.engine.tick(&self.batch.as_batch(), &REQUEST, &mut output).unwrap();
            self.batch.clear();
            output.bodies.iter().for_each(|state| self.states[state.id.index as usize] = *state);
        }
        &self.states
    }
}

fn hinge_gap(bar: &BodyState) -> f32 {
    (bar.position - Rotation::new(bar.angle).apply(Vec2::X)).length()
}

#[test]
fn a_hinge_holds_a_bar_that_has_its_true_inertia() {
    let mut rig = Rig::new();
    rig.hinged_bar(Limit::default());
    let widest = (0..300).map(|_| hinge_gap(&rig.run(1)[0])).fold(0.0, f32::max);
    assert!(widest < 0.02, "{widest}");
}

#[test]
fn a_bar_comes_to_rest_on_its_limit_with_the_hinge_closed() {
    let mut rig = Rig::new();
    rig.hinged_bar(Limit { enabled: Flag::ON, low: -0.5, high: 0.5 });
    let bar = rig.run(180)[0];
    assert!((bar.angle + 0.5).abs() < 1e-3 && bar.spin.abs() < 0.01 && hinge_gap(&bar) < 0.01, "{bar:?}");
}

#[test]
fn each_part_of_a_compound_has_its_own_filter() {
    let mut rig = Rig::new();
    rig.boxes(BodyKind::STATIC, Vec2::ZERO, Vec2::new(2.0, 1.0), &[Vec2::ZERO, Vec2::X * 4.0]);
    rig.batch.shapes[1].surface.mask = 2;
    rig.crate_at(0.0, 1.0);
    rig.crate_at(4.0, 1.0);
    let states = rig.run(60);
    assert!((states[1].position.y - 1.0).abs() < 0.01 && states[2].position.y < -3.0, "{states:?}");
}

#[test]
fn a_stack_that_arrives_asleep_does_not_float_when_its_foot_is_knocked_away() {
    let mut rig = Rig::new();
    let [foot, ..] = [0.0, 1.0, 2.0, 3.0].map(|y| rig.crate_at(0.0, y));
    rig.batch.added_bodies.iter_mut().for_each(|def| def.state.asleep = Flag::ON);
    assert!(rig.run(10).iter().all(|state| state.asleep.is_on()));
    rig.batch.impulses.push(Push { body: foot, linear: -Vec2::Y, angular: 0.0, wake: Flag::ON });
    assert!(rig.run(60)[3].position.y < 0.0);
}

#[test]
fn the_mouse_constraint_carries_a_body_and_lets_it_go() {
    let mut rig = Rig::new();
    let (body, target) = (rig.crate_at(0.0, 0.0), Vec2::new(3.0, 2.0));
    rig.run(1);
    assert!(rig.engine.grab(Some(&Grab { body, anchor: Vec2::ZERO, target })).unwrap());
    assert!((rig.run(120)[0].position - target).length() < 0.05);
    rig.engine.grab(None).unwrap();
    assert!(rig.run(60)[0].position.y < -2.0);
}

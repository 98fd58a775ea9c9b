//! The places where Rapier's meanings differ from the ABI's. The conformance suite covers the rest.

use enginebay_api::*;

use super::Rapier;

const DT: f32 = 1.0 / 60.0;

/// An engine, the next batch, and the latest that is known of each body. A body and its one shape share an index.
struct Rig {
    engine: Rapier,
    batch: BatchBuffer,
    output: Output,
    states: Vec<BodyState>,
    touches: Vec<Touch>,
    notices: String,
}

impl Rig {
    fn new(gravity: f32) -> Rig {
        let mut batch = BatchBuffer::default();
        batch.world.gravity = Vec2::new(0.0, -gravity);
        batch.world.touches = Flag::ON;
        let engine = Rapier::create(&Config::new(&Rapier::describe().unwrap())).unwrap();
        Rig {
            engine,
            batch,
            output: Output::default(),
            states: vec![],
            touches: vec![],
            notices: String::new(),
        }
    }

    fn add(&mut self, kind: BodyKind, x: f32, y: f32, geometry: Geometry) -> &mut BodyDef {
        let index = self.states.len() as u32;
        let id = BodyId { index, generation: 1 };
        let state = BodyState { id, position: Vec2::new(x, y), ..BodyState::default() };
        self.states.push(state);
        let properties = BodyProperties { kind, inertia: 1.0 / 6.0, ..BodyProperties::default() };
        let first_shape = self.batch.shapes.len() as u32;
        self.batch.shapes.push(ShapeDef { id: ShapeId { index, generation: 1 }, ..ShapeDef::new(geometry) });
        self.batch.added_bodies.push(BodyDef { state, properties, first_shape, shape_count: 1 });
        self.batch.added_bodies.last_mut().unwrap()
    }

    fn cube(&mut self, kind: BodyKind, x: f32, y: f32) -> &mut BodyDef {
        let vertices = &[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| Vec2::new(x, y));
        self.add(kind, x, y, Geometry::Polygon { vertices, radius: 0.0 })
    }

    fn join(&mut self, kind: JointKind, a: BodyId, b: BodyId) -> &mut JointDef {
        let id = JointId { index: self.batch.added_joints.len() as u32, generation: 1 };
        self.batch.added_joints.push(JointDef { id, kind, a, b, ..JointDef::default() });
        self.batch.added_joints.last_mut().unwrap()
    }

    fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            let request = StepRequest { dt: DT, contacts: Flag::ON, reactions: Flag::ON };
            self.engine.tick(&self.batch.as_batch(), &request, &mut self.output).unwrap();
            self.batch.clear();
            for state in &self.output.bodies {
                self.states[state.id.index as usize] = *state;
            }
            self.touches.extend(&self.output.touches);
            self.notices += &self.output.notice;
        }
    }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

#[test]
fn strong_damping_decays_exponentially() {
    let mut rig = Rig::new(0.0);
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0);
    (body.state.velocity.x, body.properties.linear_damping) = (100.0, 30.0);
    rig.run(6);
    assert_near(rig.states[0].velocity.x, 100.0 * (-3.0f32).exp(), 1e-3);
}

#[test]
fn a_limit_that_is_too_wide_is_narrowed_with_a_notice() {
    let mut rig = Rig::new(0.0);
    let bar = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    let hinge = rig.join(JointKind::REVOLUTE, BodyId::WORLD, bar);
    hinge.limit = Limit { enabled: Flag::ON, low: -4.0, high: 4.0 };
    hinge.motor = Motor { enabled: Flag::ON, speed: 1.0, max_force: 10.0 };
    rig.run(300);
    assert_near(rig.states[0].angle, 3.11, 0.01);
    assert!(rig.notices.contains("narrowed"));
}

#[test]
fn a_jointed_stack_that_arrives_asleep_stays_so_until_its_support_goes() {
    let mut rig = Rig::new(10.0);
    let floor = rig.cube(BodyKind::STATIC, 0.0, -0.5).state.id;
    let ids = [0.5, 1.5, 2.5].map(|y| {
        let body = rig.cube(BodyKind::DYNAMIC, 0.0, y);
        body.state.asleep = Flag::ON;
        body.state.id
    });
    rig.join(JointKind::DISTANCE, ids[0], ids[1]).length = 1.0;
    rig.run(1);
    assert_eq!(rig.output.bodies, []);
    rig.batch.removed_bodies.push(floor);
    rig.run(60);
    assert!(rig.states[3].position.y < -1.0, "{:?}", rig.states[3]);
}

#[test]
fn a_resting_contact_bears_the_weight_and_takes_a_new_friction() {
    let mut rig = Rig::new(10.0);
    rig.batch.world.gravity.x = 1.0;
    rig.cube(BodyKind::STATIC, 0.0, -0.5);
    rig.cube(BodyKind::DYNAMIC, 0.0, 0.5);
    rig.run(20);
    assert_near(rig.output.contacts.iter().map(|point| point.force).sum(), 10.0, 0.1);
    let surface = Surface { friction: 0.0, ..Surface::default() };
    rig.batch.changed_shapes.push(ShapeChange { id: ShapeId { index: 0, generation: 1 }, surface });
    rig.run(30);
    assert_near(rig.states[1].velocity.x, 0.5, 0.02);
    assert_eq!(rig.touches.len(), 1);
}

#[test]
fn a_static_sensor_reports_only_solid_shapes_that_are_dynamic() {
    let mut rig = Rig::new(0.0);
    for (kind, sensor) in [
        (BodyKind::STATIC, true),
        (BodyKind::STATIC, false),
        (BodyKind::DYNAMIC, true),
        (BodyKind::DYNAMIC, false),
    ] {
        rig.cube(kind, 0.0, 0.0);
        rig.batch.shapes.last_mut().unwrap().sensor = sensor.into();
    }
    rig.run(1);
    let seen: Vec<_> =
        rig.touches.iter().filter(|touch| touch.a.index == 0).map(|touch| touch.b.index).collect();
    assert_eq!(seen, [3]);
}

#[test]
fn the_settings_default_to_the_librarys() {
    let config = Config::new(&Rapier::describe().unwrap());
    assert_eq!(super::description::parameters(&config), Default::default());
}

#[test]
fn a_turned_rectangle_is_a_box_and_a_rhombus_is_not() {
    let corners = [(-2.0, -1.0), (2.0, -1.0), (2.0, 1.0), (-2.0, 1.0)].map(|(x, y)| Vec2::new(x, y));
    let (pose, half) =
        super::shapes::rectangle(&corners.map(|v| Rotation::new(0.5).apply(v) + Vec2::X)).unwrap();
    assert_near(pose.rotation.angle(), 0.5, 1e-6);
    assert_near(pose.translation.x, 1.0, 1e-6);
    assert_near((half - Vec2::new(2.0, 1.0)).length(), 0.0, 1e-6);
    assert!(super::shapes::rectangle(&corners.map(|v| v + Vec2::X * (0.01 * v.y))).is_none());
}

#[test]
fn pushes_act_on_a_new_body_and_a_force_lasts_one_step() {
    let mut rig = Rig::new(0.0);
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    rig.batch.impulses.push(Push { body, linear: Vec2::X, ..Push::default() });
    rig.batch.forces.push(Push { body, linear: Vec2::Y * 60.0, ..Push::default() });
    rig.run(10);
    assert_near((rig.states[0].velocity - Vec2::splat(1.0)).length(), 0.0, 1e-5);
}

#[test]
fn an_approach_below_the_threshold_does_not_bounce() {
    for (speed, rebound) in [(0.4, 0.0), (0.6, 0.6)] {
        let mut rig = Rig::new(0.0);
        rig.cube(BodyKind::STATIC, 0.0, -0.5);
        rig.add(BodyKind::DYNAMIC, 0.0, 0.6, Geometry::Circle { center: Vec2::ZERO, radius: 0.5 })
            .state
            .velocity
            .y = -speed;
        rig.batch.shapes[0].surface.restitution = 1.0;
        rig.run(25);
        assert_near(rig.states[1].velocity.y, rebound, 0.01);
    }
}

#[test]
fn a_rod_and_a_least_length_both_bear_a_weight() {
    for limited in [false, true] {
        let mut rig = Rig::new(10.0);
        let body = rig.cube(BodyKind::DYNAMIC, 0.0, if limited { 2.0 } else { 1.0 }).state.id;
        let joint = rig.join(JointKind::DISTANCE, BodyId::WORLD, body);
        (joint.length, joint.limit) = (1.0, Limit { enabled: limited.into(), low: 1.0, high: 3.0 });
        rig.batch.world.sleep = Flag::OFF;
        rig.run(60);
        assert_near(rig.states[0].position.y, 1.0, 0.005);
        assert_near(rig.output.reactions[0].force, 10.0, 0.1);
    }
}

#[test]
fn a_chain_of_rods_swings_without_gaining_energy() {
    let mut rig = Rig::new(10.0);
    let mut last = BodyId::WORLD;
    for link in 1..=20 {
        let ball = Geometry::Circle { center: Vec2::ZERO, radius: 0.1 };
        let body = rig.add(BodyKind::DYNAMIC, link as f32 * 0.5, 0.0, ball).state.id;
        rig.join(JointKind::DISTANCE, last, body).length = 0.5;
        last = body;
    }
    for _ in 0..20 {
        rig.run(15);
        let energy: f32 =
            rig.states.iter().map(|s| 10.0 * s.position.y + s.velocity.length_squared() / 2.0).sum();
        let length: f32 = rig.states.windows(2).map(|s| (s[1].position - s[0].position).length()).sum();
        assert!(energy <= 0.0, "{energy} J");
        assert_near(length, 9.5, 0.6);
    }
}

#[test]
fn a_motor_works_against_a_spring_on_the_same_axis() {
    let mut rig = Rig::new(0.0);
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    let joint = rig.join(JointKind::PRISMATIC, BodyId::WORLD, body);
    joint.spring = Spring { enabled: Flag::ON, hz: 1.0, damping: 1.0, target: 0.0 };
    joint.motor = Motor { enabled: Flag::ON, speed: 5.0, max_force: 20.0 };
    rig.batch.world.sleep = Flag::OFF;
    rig.run(180);
    assert_near(rig.states[0].position.x, 20.0 / std::f32::consts::TAU.powi(2), 0.01);
}

#[test]
fn a_new_joint_ends_a_resting_contact() {
    let mut rig = Rig::new(10.0);
    let floor = rig.cube(BodyKind::STATIC, 0.0, -0.5).state.id;
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.5).state.id;
    rig.run(10);
    rig.join(JointKind::PRISMATIC, floor, body).frame_a.angle = std::f32::consts::FRAC_PI_2;
    rig.batch.added_joints[0].frame_b.angle = std::f32::consts::FRAC_PI_2;
    rig.run(30);
    assert!(rig.states[1].position.y < -0.5);
}

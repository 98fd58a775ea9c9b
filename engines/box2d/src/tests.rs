//! The places where Box2D's meanings differ from the ABI's. The conformance suite covers the rest.

use enginebay_api::*;

use super::Box2d;

const DT: f32 = 1.0 / 60.0;

/// An engine, the next batch, and the latest that is known of each body. A body and its one shape share an index.
struct Rig {
    engine: Box2d,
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
        let engine = Box2d::create(&Config::new(&Box2d::describe().unwrap())).unwrap();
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
fn the_build_is_at_full_speed_and_the_settings_default_to_the_librarys() {
    let mut rig = Rig::new(0.0);
    rig.run(1);
    assert_eq!(rig.notices, "");
    let config = Config::new(&Box2d::describe().unwrap());
    // SAFETY: they take nothing and return plain values.
    let (world, body, joint) = unsafe {
        use boxdd_sys::ffi::*;
        (b2DefaultWorldDef(), b2DefaultBodyDef(), b2DefaultRevoluteJointDef().base)
    };
    for (name, default) in [
        ("contact_hz", world.contactHertz),
        ("contact_damping", world.contactDampingRatio),
        ("contact_speed", world.contactSpeed),
        ("max_speed", world.maximumLinearSpeed),
        ("sleep_speed", body.sleepThreshold),
        ("joint_hz", joint.constraintHertz),
        ("joint_damping", joint.constraintDampingRatio),
    ] {
        assert_eq!(config.get(name) as f32, default, "{name}");
    }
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
fn a_capped_speed_gives_a_notice() {
    let mut rig = Rig::new(0.0);
    rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.velocity.x = 1000.0;
    rig.run(3);
    assert!(rig.notices.contains("max_speed"));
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
fn bodies_collide_again_once_their_joint_is_gone() {
    let mut rig = Rig::new(0.0);
    let [a, b] = [0.0, 0.5].map(|x| rig.cube(BodyKind::DYNAMIC, x, 0.0).state.id);
    let rod = rig.join(JointKind::DISTANCE, a, b);
    rod.length = 0.5;
    let rod = rod.id;
    rig.run(5);
    rig.batch.removed_joints.push(rod);
    rig.run(60);
    assert!(rig.states[1].position.x - rig.states[0].position.x > 0.98);
}

#[test]
fn a_chain_is_smooth_and_solid_from_both_sides() {
    for up in [1.0, -1.0] {
        let mut rig = Rig::new(10.0 * up);
        let slider = rig.cube(BodyKind::DYNAMIC, 0.0, 0.5 * up);
        (slider.state.velocity.x, slider.properties.fixed_rotation) = (5.0, Flag::ON);
        rig.batch.shapes[0].surface.friction = 0.0;
        for x in -2..15 {
            let [previous, a, b, next] = [-1, 0, 1, 2].map(|offset| Vec2::new((x + offset) as f32, 0.0));
            let link = Geometry::Segment { a, b, previous: Some(previous), next: Some(next) };
            rig.add(BodyKind::STATIC, 0.0, 0.0, link);
        }
        rig.run(120);
        assert_near(rig.states[0].position.x, 10.0, 0.01);
        assert_near(rig.states[0].position.y, 0.5 * up, 0.01);
    }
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
fn a_wheels_spring_rests_at_its_target() {
    let mut rig = Rig::new(0.0);
    let wheel = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    let joint = rig.join(JointKind::WHEEL, BodyId::WORLD, wheel);
    joint.frame_a.angle = std::f32::consts::FRAC_PI_2;
    joint.spring = Spring { enabled: Flag::ON, hz: 3.0, damping: 1.0, target: 0.7 };
    joint.limit = Limit { enabled: Flag::ON, low: -0.1, high: 0.8 };
    rig.run(90);
    assert_near(rig.states[0].position.y, 0.7, 0.005);
}

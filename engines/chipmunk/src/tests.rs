//! The traps that are this adapter's own. The conformance suite covers the rest.

use enginebay_api::*;

use crate::Chipmunk;
use crate::cp::Library;

/// An engine, the batch that it gets next, and what it has reported.
struct Rig {
    engine: Chipmunk,
    batch: BatchBuffer,
    states: Vec<BodyState>,
    output: Output,
}

impl Rig {
    fn new(settings: &[(&str, f64)]) -> Rig {
        let mut config = Config::new(&Chipmunk::describe().unwrap());
        config.threads = 2;
        settings.iter().for_each(|&(name, value)| config.set(name, value));
        let mut batch = BatchBuffer::default();
        batch.world.gravity = Vec2::ZERO;
        batch.world.touches = Flag::ON;
        Rig {
            engine: Chipmunk::create(&config).unwrap(),
            batch,
            states: Vec::new(),
            output: Output::default(),
        }
    }

    /// Adds a ball 1 m across, of unit mass.
    fn ball(&mut self, x: f32, adjust: impl FnOnce(&mut BodyDef, &mut ShapeDef)) -> BodyId {
        let index = self.states.len() as u32;
        let state =
            BodyState { id: BodyId { index, generation: 1 }, position: Vec2::X * x, ..Default::default() };
        let first_shape = self.batch.shapes.len() as u32;
        let mut def = BodyDef { state, first_shape, shape_count: 1, ..BodyDef::default() };
        let mut shape = ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius: 0.5 });
        shape.id = ShapeId { index, generation: 1 };
        adjust(&mut def, &mut shape);
        self.batch.added_bodies.push(def);
        self.batch.shapes.push(shape);
        self.states.push(def.state);
        state.id
    }

    fn join(&mut self, def: JointDef) {
        let id = JointId { index: self.batch.added_joints.len() as u32, generation: 1 };
        self.batch.added_joints.push(JointDef { id, ..def });
    }

    fn run(&mut self, steps: u32) {
        let request = StepRequest { dt: 1.0 / 60.0, contacts: Flag::ON, reactions: Flag::ON };
        for _ in 0..steps {
            self.engine.tick(&self.batch.as_batch(), &request, &mut self.output).unwrap();
            self.batch.clear();
            self.output.bodies.iter().for_each(|state| self.states[state.id.index as usize] = *state);
        }
    }
}

fn asleep(def: &mut BodyDef, _: &mut ShapeDef) {
    def.state.asleep = Flag::ON;
}

fn push(body: BodyId, x: f32, wake: Flag) -> Push {
    Push { body, linear: Vec2::X * x, angular: 0.0, wake }
}

#[test]
fn a_missing_library_says_what_to_install() {
    let failure = Library::open(&["no-such-chipmunk"]).err().unwrap();
    assert_eq!(failure.reason, Reason::LoadFailed);
    assert!(failure.message.contains("no-such-chipmunk") && failure.message.contains("Install"), "{failure}");
}

#[test]
fn joined_sleepers_stay_asleep_and_wake_as_one() {
    let mut rig = Rig::new(&[]);
    let [a, b, c] = [0.0, 2.0, 4.0].map(|x| rig.ball(x, asleep));
    let (lone, restless) = (rig.ball(10.0, asleep), rig.ball(12.0, |_, _| ()));
    for (a, b) in [(a, b), (c, b), (lone, restless)] {
        rig.join(JointDef { a, b, length: 2.0, ..JointDef::default() });
    }
    rig.run(2);
    let sleeping: Vec<_> = rig.states.iter().map(|state| state.asleep.is_on()).collect();
    assert_eq!(sleeping, [true, true, true, false, false]);

    rig.batch.impulses.push(push(a, 3.0, Flag::ON));
    rig.run(90);
    assert!((rig.states[2].velocity.x - 1.0).abs() < 0.01, "{:?}", rig.states[2]);
}

#[test]
fn damping_springs_and_quiet_forces_let_a_body_sleep() {
    let mut rig = Rig::new(&[("idle_speed", 0.05)]);
    let b = rig.ball(2.0, |def, _| def.properties.angular_damping = 1.0);
    let spring = Spring { enabled: Flag::ON, hz: 2.0, damping: 1.0, target: 2.0 };
    rig.join(JointDef { b, length: 2.0, spring, ..JointDef::default() });
    for _ in 0..120 {
        rig.batch.forces.push(push(b, 1.0, Flag::OFF));
        rig.run(1);
    }
    assert!(rig.states[0].asleep.is_on());
}

#[test]
fn a_force_lasts_through_every_substep_and_no_longer() {
    let mut rig = Rig::new(&[("substeps", 4.0)]);
    let body = rig.ball(0.0, |_, _| ());
    rig.batch.forces.push(push(body, 60.0, Flag::ON));
    rig.run(3);
    assert!((rig.states[0].velocity.x - 1.0).abs() < 1e-5);
}

#[test]
fn a_slider_between_bodies_that_cannot_turn_is_driven_to_its_limit() {
    let mut rig = Rig::new(&[]);
    let b = rig.ball(0.0, |def, _| def.properties.fixed_rotation = Flag::ON);
    rig.join(JointDef {
        kind: JointKind::PRISMATIC,
        b,
        limit: Limit { enabled: Flag::ON, low: -1.5, high: 1.0 },
        motor: Motor { enabled: Flag::ON, speed: -1.0, max_force: 100.0 },
        ..JointDef::default()
    });
    rig.run(60);
    assert!((rig.states[0].velocity.x + 1.0).abs() < 1e-4, "{:?}", rig.states[0]);
    rig.run(120);
    assert!((rig.states[0].position.x + 1.5).abs() < 0.02, "{:?}", rig.states[0]);
}

#[test]
fn a_sleeper_that_is_hit_stays_in_its_sensor() {
    let mut rig = Rig::new(&[]);
    rig.ball(0.9, |def, shape| (def.properties.kind, shape.sensor) = (BodyKind::STATIC, Flag::ON));
    rig.ball(0.0, |_, _| ());
    rig.ball(-3.0, |def, _| def.state.velocity = Vec2::X);
    let (mut inside, mut slept) = (false, false);
    for _ in 0..140 {
        rig.run(1);
        let last = rig.output.touches.iter().rfind(|touch| touch.a.index == 0);
        inside = last.map_or(inside, |touch| touch.begins.is_on());
        slept |= rig.states[1].asleep.is_on();
        assert!(inside);
    }
    assert!(slept && rig.states[1].velocity.x > 0.4);
}

#[test]
fn the_threaded_solver_and_the_spatial_hash_pass_a_push_along() {
    let mut rig = Rig::new(&[("space", 1.0), ("index", 1.0)]);
    // Chipmunk starts its second thread only beyond 50 contacts.
    for pair in 0..60 {
        rig.ball(pair as f32 * 10.0, |def, _| def.state.velocity = Vec2::X);
        rig.ball(pair as f32 * 10.0 + 1.0, |_, _| ());
    }
    rig.run(1);
    assert_eq!(rig.output.contacts.len(), 60);
    let carried: f32 = rig.states.iter().skip(1).step_by(2).map(|state| state.velocity.x).sum();
    assert!(carried > 15.0, "{carried}");
}

//! Simulations on fake engines. They get no special treatment, so nothing above the trait knows which engine it has.

use std::cell::RefCell;
use std::collections::BTreeMap;

use enginebay_api::*;
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Catalogue, EngineOptions, EngineSpec, Fallback, Simulation};
use enginebay_scene::Scene;
use enginebay_world::Edit;

thread_local! {
    /// What the fakes of this test's thread have been sent, and how many of them are alive.
    static BATCHES: RefCell<Vec<BatchBuffer>> = const { RefCell::new(Vec::new()) };
    static SUPPLEMENTS: RefCell<Vec<Supplement>> = const { RefCell::new(Vec::new()) };
    static ALIVE: RefCell<usize> = const { RefCell::new(0) };
}

/// Moves every dynamic body one metre along x at each step. `FULL` ones claim every feature.
struct Fake<const FULL: bool> {
    bodies: BTreeMap<BodyId, BodyState>,
    steps: f64,
    config: Config,
}

impl<const FULL: bool> Plugin for Fake<FULL> {
    fn describe() -> Result<Description> {
        let few = [
            Feature::Circle,
            Feature::Polygon,
            Feature::Distance,
            Feature::Revolute,
            Feature::RevoluteMotor,
            Feature::Gear,
            Feature::SurfaceSpeed,
        ];
        let features = if FULL { Feature::ALL } else { &few };
        let claimed = features.iter().filter(|&&feature| feature != Feature::Friction);
        Ok(claimed
            .fold(Description::new("Fake", "1", ""), |description, &feature| description.native(feature, ""))
            .approximated(Feature::Friction, "", "by guessing")
            .integer("fail_at", 0, 0..=99, "")
            .choice("by", &["error", "panic", "nan"], "")
            .choice("notice", &["same", "new"], ""))
    }

    fn create(config: &Config) -> Result<Self> {
        ALIVE.with_borrow_mut(|alive| *alive += 1);
        Ok(Fake { bodies: BTreeMap::new(), steps: 0.0, config: config.clone() })
    }
}

impl<const FULL: bool> Engine for Fake<FULL> {
    fn apply(&mut self, batch: &Batch) -> Result {
        let dynamic = batch.added_bodies.iter().filter(|body| body.properties.kind == BodyKind::DYNAMIC);
        self.bodies.extend(dynamic.map(|body| (body.state.id, body.state)));
        let copy = BatchBuffer {
            added_bodies: batch.added_bodies.to_vec(),
            shapes: batch.shapes.to_vec(),
            added_joints: batch.added_joints.to_vec(),
            removed_joints: batch.removed_joints.to_vec(),
            ..BatchBuffer::default()
        };
        BATCHES.with_borrow_mut(|batches| batches.push(copy));
        Ok(())
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        SUPPLEMENTS.with_borrow_mut(|supplements| supplements.push(supplement.clone()));
        Ok(())
    }

    fn step(&mut self, _: &StepRequest, output: &mut Output) -> Result {
        self.steps += 1.0;
        self.bodies.values_mut().for_each(|state| state.position.x += 1.0);
        output.bodies.extend(self.bodies.values());
        output.notice = format!("capped {}", self.steps * self.config.get("notice"));
        if self.steps == self.config.get("fail_at") {
            match self.config.get("by") as u32 {
                0 => return Err("gave up".into()),
                1 => panic!("lost its nerve"),
                _ => output.bodies[0].spin = f32::NAN,
            }
        }
        Ok(())
    }
}

impl<const FULL: bool> Drop for Fake<FULL> {
    fn drop(&mut self) {
        ALIVE.with_borrow_mut(|alive| *alive -= 1);
    }
}

fn catalogue(options: EngineOptions) -> Catalogue {
    let real = Catalogue::new(SearchPath::new(&[]), LoadOptions::default(), options);
    real.with_linked::<Fake<true>>("fake").with_linked::<Fake<false>>("meagre")
}

fn simulation(catalogue: &Catalogue, scene: &str, engine: &str, fallback: Fallback) -> Simulation {
    let mut simulation = Simulation::new(Scene::parse(scene, "test").unwrap().world, catalogue, fallback);
    simulation.swap(&engine.parse().unwrap()).unwrap();
    simulation
}

const BALL: &str = r#"{ "gravity": [0, 0], "bodies": [{ "circle": 1, "mass": 1 }] }"#;

fn advance(simulation: &mut Simulation, ticks: u32) {
    (0..ticks).for_each(|_| _ = simulation.tick().unwrap());
}

fn ball(simulation: &Simulation) -> BodyState {
    *simulation.world().bodies().next().unwrap().state()
}

#[test]
fn a_fake_runs_swaps_and_even_stands_in_as_the_fallback() {
    let catalogue = catalogue(EngineOptions::default()).with_linked::<Fake<true>>("builtin");
    let mut simulation = simulation(&catalogue, BALL, "builtin", Fallback::Builtin);
    advance(&mut simulation, 2);
    simulation.swap(&"fake:fail_at=3".parse().unwrap()).unwrap();
    advance(&mut simulation, 5);
    assert_eq!((ball(&simulation).position.x, simulation.engine().unwrap().label()), (7.0, "builtin"));
    assert_eq!(ALIVE.with_borrow(|alive| *alive), 1, "each engine is dropped as it is replaced");
    simulation.finish().unwrap();
    assert_eq!(ALIVE.with_borrow(|alive| *alive), 0);
}

#[test]
fn the_tick_that_failed_is_taken_again_with_its_pushes_and_none_of_its_results() {
    for (by, reason) in
        [("error", Reason::EngineError), ("panic", Reason::Crashed), ("nan", Reason::BadOutput)]
    {
        let engine = format!("fake:fail_at=3:by={by}");
        let mut simulation =
            simulation(&catalogue(EngineOptions::default()), BALL, &engine, Fallback::Builtin);
        advance(&mut simulation, 2);
        let push = Push { body: ball(&simulation).id, linear: Vec2::Y, angular: 0.0, wake: Flag::ON };
        simulation.world_mut().apply(Edit::Impulse(push)).unwrap();
        advance(&mut simulation, 1);
        let [incident] = simulation.failures() else { panic!("{:?}", simulation.failures()) };
        assert_eq!((&incident.engine.label, incident.step, incident.failure.reason), (&engine, 3, reason));
        assert_eq!(
            (simulation.world().ticks(), ball(&simulation).position.x, ball(&simulation).velocity),
            (3, 2.0, Vec2::Y)
        );
    }
}

#[test]
fn with_nothing_to_fall_back_on_the_world_stays_at_the_last_good_tick() {
    let failing = EngineOptions { settings: vec!["fail_at=3".parse().unwrap()], ..EngineOptions::default() };
    let catalogue = catalogue(failing).with_linked::<Fake<true>>("builtin");
    for (engine, fallback) in [("fake", Fallback::None), ("builtin", Fallback::Builtin)] {
        let mut simulation = simulation(&catalogue, BALL, engine, fallback);
        advance(&mut simulation, 2);
        assert_eq!(simulation.tick().unwrap_err().step, 3);
        assert_eq!(simulation.tick().unwrap_err().step, 3, "and stays failed");
        assert_eq!((simulation.world().ticks(), ball(&simulation).position.x), (2, 2.0));
    }
    let mut simulation = simulation(&catalogue, BALL, "fake", Fallback::Builtin);
    advance(&mut simulation, 9);
    assert_eq!(simulation.failures().len(), 1, "the fallback takes no settings that were meant for others");
}

#[test]
fn when_the_fallback_fails_too_the_simulation_stops_with_its_message() {
    struct Limited;
    impl Plugin for Limited {
        fn describe() -> Result<Description> {
            Fake::<true>::describe()
        }
        fn create(_: &Config) -> Result<Self> {
            Ok(Limited)
        }
    }
    impl Engine for Limited {
        fn apply(&mut self, _: &Batch) -> Result {
            Ok(())
        }
        fn step(&mut self, _: &StepRequest, _: &mut Output) -> Result {
            Err("too many pairs".into())
        }
    }
    let catalogue = catalogue(EngineOptions::default()).with_linked::<Limited>("builtin");
    for (engine, failures) in [("builtin", 1), ("BUILTIN", 1), ("builtin:by=nan", 2), ("fake:fail_at=1", 2)] {
        let mut simulation = simulation(&catalogue, BALL, engine, Fallback::Builtin);
        let stopped = simulation.tick().unwrap_err();
        assert_eq!(stopped.to_string(), "builtin failed at step 1: too many pairs", "{engine}");
        assert_eq!(simulation.tick().unwrap_err(), stopped);
        assert_eq!((simulation.failures().len(), simulation.world().ticks()), (failures, 0), "{engine}");
    }
}

#[test]
fn notices_come_once_and_in_bounded_number() {
    let mut simulation = simulation(&catalogue(EngineOptions::default()), BALL, "fake", Fallback::None);
    advance(&mut simulation, 3);
    simulation.swap(&EngineSpec::named("fake")).unwrap();
    assert_eq!(simulation.notices(), ["fake approximates friction: by guessing", "fake: capped 0"]);
    simulation.swap(&"fake:notice=new".parse().unwrap()).unwrap();
    advance(&mut simulation, 300);
    assert_eq!(
        (simulation.notices().len(), &*simulation.notices()[100]),
        (101, "further notices are not shown")
    );
}

const RICH: &str = r#"{
    "bodies": [
        { "name": "a", "group": 3, "box": [1, 1], "round": 0.1 },
        { "name": "b", "position": [3, 0], "shapes": [{ "capsule": [1, 0.2] }, { "box": [1, 1] }, { "circle": 1 }] },
        { "name": "c", "kind": "kinematic", "spin": 9, "circle": 1, "sensor": true }
    ],
    "joints": [
        { "name": "knee", "kind": "revolute", "b": "a", "limits": [0, 9], "motor": { "speed": 1, "max_force": 1 } },
        { "kind": "revolute", "b": "b", "limits": [0, 9] },
        { "name": "rope", "kind": "distance", "b": "b", "limits": [0, 9] },
        { "kind": "weld", "a": "a", "b": "b" }
    ]
}"#;

#[test]
fn a_swap_to_an_engine_that_lacks_a_structure_is_refused_with_specifics() {
    let mut simulation = simulation(&catalogue(EngineOptions::default()), RICH, "fake", Fallback::Builtin);
    let refusal = simulation.swap(&EngineSpec::named("meagre")).unwrap_err().failure;
    assert_eq!(refusal.reason, Reason::Unsupported);
    for part in
        ["meagre lacks ", "distance.limit, used by rope;", "revolute.limit, used by knee and 1 other;"]
    {
        assert!(refusal.message.contains(part), "{refusal}");
    }
    assert_eq!(simulation.engine().unwrap().label(), "fake");
}

#[test]
fn what_is_left_out_never_reaches_the_engine_and_is_there_for_the_next() {
    let catalogue = catalogue(EngineOptions { allow_missing: true, ..EngineOptions::default() });
    let mut simulation = simulation(&catalogue, RICH, "meagre", Fallback::None);
    let last_batch = || BATCHES.with_borrow(|batches| batches.last().unwrap().clone());
    let sent = last_batch();
    let bodies =
        sent.added_bodies.iter().map(|body| (body.properties.kind, body.first_shape, body.shape_count));
    assert_eq!(
        Vec::from_iter(bodies),
        [(BodyKind::DYNAMIC, 0, 1), (BodyKind::DYNAMIC, 1, 1), (BodyKind::STATIC, 2, 0)]
    );
    assert!(
        sent.shapes.iter().all(|it| (it.kind, it.radius, it.surface.group) == (ShapeKind::POLYGON, 0.0, 0))
    );
    let joints = sent.added_joints.iter().map(|joint| (joint.kind, joint.limit.enabled, joint.motor.enabled));
    let hinge = |motor| (JointKind::REVOLUTE, Flag::OFF, motor);
    assert_eq!(Vec::from_iter(joints), [hinge(Flag::ON), hinge(Flag::OFF)]);
    assert!(simulation.notices().contains(&"meagre lacks sensor, used by c: left out".to_owned()));

    let ids: Vec<_> = simulation.world().joints().map(|joint| joint.def().id).collect();
    ids[1..3].iter().for_each(|&id| simulation.world_mut().apply(Edit::RemoveJoint(id)).unwrap());
    advance(&mut simulation, 1);
    assert_eq!(last_batch().removed_joints, [ids[1]], "it never had the rope");

    let compound = simulation.world().bodies().find(|body| body.shapes().len() > 1).unwrap().id();
    for (kind, shapes) in [(BodyKind::STATIC, 2), (BodyKind::DYNAMIC, 1)] {
        simulation.world_mut().apply(Edit::Kind(compound, kind)).unwrap();
        advance(&mut simulation, 1);
        assert_eq!(last_batch().shapes.len(), shapes, "only a moving body needs `compound`");
    }

    simulation.swap(&EngineSpec::named("fake")).unwrap();
    let whole = last_batch();
    assert_eq!(
        (whole.shapes.len(), whole.added_joints.len(), whole.added_joints[0].limit.enabled),
        (5, 2, Flag::ON)
    );
}

#[test]
fn a_gear_is_left_out_with_its_joint_and_a_supplement_keeps_what_the_engine_has() {
    let scene = r#"{ "bodies": [
        { "name": "a", "circle": 1, "one_way": [0, 1], "surface_speed": 2 },
        { "name": "b", "circle": 1 }, { "name": "c", "circle": 1 }, { "name": "rack", "circle": 1 } ],
      "joints": [
        { "name": "a", "kind": "revolute", "b": "a" }, { "name": "b", "kind": "revolute", "b": "b" },
        { "name": "c", "kind": "revolute", "a": "b", "b": "c" }, { "name": "rail", "kind": "prismatic", "b": "rack" },
        { "kind": "gear", "joints": ["a", "b"], "ratio": 3 }, { "kind": "gear", "joints": ["a", "c"] },
        { "kind": "gear", "joints": ["a", "rail"] }, { "kind": "friction", "b": "rack", "max_force": 1 } ] }"#;
    let catalogue = catalogue(EngineOptions { allow_missing: true, ..EngineOptions::default() });
    let mut simulation = simulation(&catalogue, scene, "meagre", Fallback::Builtin);
    simulation.tick().unwrap();
    let kinds = Vec::from_iter(BATCHES.take()[0].added_joints.iter().map(|joint| joint.kind));
    assert_eq!(kinds, [JointKind::REVOLUTE, JointKind::REVOLUTE, JointKind::REVOLUTE, JointKind::GEAR]);
    let [Supplement { surfaces, joints, .. }] = &SUPPLEMENTS.take()[..] else { panic!("not one supplement") };
    assert_eq!(Vec::from_iter(joints.iter().map(|joint| joint.ratio)), [3.0]);
    assert_eq!(Vec::from_iter(surfaces.iter().map(|it| (it.one_way, it.surface_speed))), [(Vec2::ZERO, 2.0)]);
}

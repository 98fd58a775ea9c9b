//! Exactly one end for each begin, whatever engines report.

use enginebay_api::*;
use enginebay_world::EventKind::*;
use enginebay_world::*;

use crate::fake::*;

/// A floor of two shapes and a ball, on an engine.
struct Rig {
    world: World,
    engine: Fake,
    ball: BodyId,
    shapes: Vec<ShapeId>,
}

impl Rig {
    fn new(ball: BodySpec) -> Rig {
        let mut world = world();
        world.add_body(&BodySpec { kind: BodyKind::STATIC, ..circles(&[0.0, 2.0]) }).unwrap();
        let ball = world.add_body(&ball).unwrap();
        let shapes = world.bodies().flat_map(Body::shapes).map(|shape| shape.id).collect();
        Rig { world, engine: Fake::default(), ball, shapes }
    }

    /// Reports whether the ball begins or ceases to touch pieces of the floor, and returns the events.
    fn tick(&mut self, report: &[(usize, bool)]) -> Vec<EventKind> {
        let touch = |&(piece, begins): &(usize, bool)| Touch {
            a: self.shapes[2],
            b: self.shapes[piece],
            begins: begins.into(),
        };
        self.engine.reply.touches = report.iter().map(touch).collect();
        self.world.tick(&mut self.engine).unwrap();
        self.world.events().iter().map(|event| event.kind).collect()
    }

    fn swap(&mut self) {
        self.engine = Fake::default();
        self.world.build(&mut self.engine).unwrap();
    }
}

#[test]
fn rolling_from_shape_to_shape_is_one_touch() {
    let mut rig = Rig::new(circles(&[0.0]));
    assert_eq!(rig.tick(&[(0, true), (0, true)]), [ContactBegin]);
    assert!(matches!(rig.world.events(), [Event { a: Serial(0), b: Serial(1), .. }]));
    assert_eq!(rig.tick(&[(0, false), (1, true)]), []);
    assert_eq!(rig.tick(&[(1, false), (0, false)]), [ContactEnd]);
    assert_eq!(rig.tick(&[(1, true), (1, false)]), [ContactBegin, ContactEnd]);
}

#[test]
fn a_swap_repeats_no_begin_and_loses_no_end() {
    let mut rig = Rig::new(circles(&[0.0]));
    rig.tick(&[(0, true)]);
    rig.swap();
    assert_eq!([rig.tick(&[(0, true)]), rig.tick(&[])], [[]; 2]);
    rig.swap();
    for (height, events) in [(2.01, &[][..]), (2.1, &[ContactEnd])] {
        let motion = MotionChange { position: Some(Vec2::new(0.0, height)), ..<_>::default() };
        rig.world.apply(Edit::Move(rig.ball, motion)).unwrap();
        assert_eq!(rig.tick(&[]), events, "engines may differ over a centimetre, but not over ten");
    }
}

#[test]
fn a_sleeper_keeps_its_touch_across_a_swap_until_it_is_removed() {
    let mut rig = Rig::new(BodySpec { asleep: true, ..circles(&[0.0]) });
    rig.tick(&[(0, true)]);
    rig.swap();
    assert_eq!([rig.tick(&[]), rig.tick(&[])], [[]; 2]);
    rig.world.apply(Edit::RemoveBody(rig.ball)).unwrap();
    assert_eq!(rig.tick(&[]), [ContactEnd]);
    assert_eq!(rig.tick(&[(0, false), (1, true)]), []);
}

#[test]
fn a_sensor_comes_first_and_disabling_ends_its_overlap() {
    let mut probe = circles(&[0.0]);
    probe.shapes[0].def.sensor = Flag::ON;
    let mut rig = Rig::new(probe);
    rig.tick(&[(0, true)]);
    assert!(matches!(rig.world.events(), [Event { kind: SensorBegin, a: Serial(1), b: Serial(0), .. }]));
    rig.world.apply(Edit::Enable(rig.ball, false)).unwrap();
    assert_eq!(rig.tick(&[]), [SensorEnd]);
}

#[test]
fn the_end_of_a_touch_names_a_body_that_was_removed() {
    let mut rig = Rig::new(BodySpec { name: Some("ball".into()), ..circles(&[0.0]) });
    rig.tick(&[(0, true)]);
    assert_eq!(rig.world.events()[0].names, [None, Some("ball".into())]);
    rig.world.apply(Edit::RemoveBody(rig.ball)).unwrap();
    // Another body takes its slot.
    rig.world.add_body(&BodySpec { name: Some("heir".into()), ..circles(&[9.0]) }).unwrap();
    assert_eq!(rig.tick(&[]), [ContactEnd]);
    assert_eq!(rig.world.events()[0].names, [None, Some("ball".into())]);
}

#[test]
fn a_touch_that_is_reported_early_has_the_blow_that_is_to_come() {
    for speed in [0.05, 1.0] {
        let motion = Motion { position: Vec2::Y * 2.02, velocity: Vec2::Y * -speed, ..Motion::default() };
        let ball = BodySpec { motion, mass: Some(3.0), gravity_scale: 0.0, ..circles(&[0.0]) };
        let mut rig = Rig::new(ball);
        assert_eq!(rig.tick(&[(0, true)]), [ContactBegin]);
        let blow = rig.world.events()[0].blow.unwrap();
        let errors = [(blow.position - Vec2::Y).length(), blow.speed - speed, blow.impulse - 3.0 * speed];
        assert!(blow.normal == Vec2::Y && errors.iter().all(|it| it.abs() < 1e-4), "{blow:?}");
    }
}

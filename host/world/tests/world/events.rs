//! Exactly one end for each begin, whatever engines report.

use enginebay_api::*;
use enginebay_world::EventKind::*;
use enginebay_world::*;

use crate::fake::*;

/// A floor of two shapes and a ball, on an engine.
struct Stage {
    world: World,
    engine: Fake,
    ball: BodyId,
    shapes: Vec<ShapeId>,
}

impl Stage {
    fn new(ball: BodySpec) -> Stage {
        let mut world = world();
        world.add_body(&BodySpec { kind: BodyKind::STATIC, ..circles(&[0.0, 2.0]) }).unwrap();
        let ball = world.add_body(&ball).unwrap();
        let shapes = world.bodies().flat_map(Body::shapes).map(|shape| shape.id).collect();
        Stage { world, engine: Fake::default(), ball, shapes }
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
    let mut stage = Stage::new(circles(&[0.0]));
    assert_eq!(stage.tick(&[(0, true), (0, true)]), [ContactBegin]);
    assert_eq!(stage.world.events()[0], Event { kind: ContactBegin, a: Serial(0), b: Serial(1) });
    assert_eq!(stage.tick(&[(0, false), (1, true)]), []);
    assert_eq!(stage.tick(&[(1, false), (0, false)]), [ContactEnd]);
    assert_eq!(stage.tick(&[(1, true), (1, false)]), [ContactBegin, ContactEnd]);
}

#[test]
fn a_swap_repeats_no_begin_and_loses_no_end() {
    let mut stage = Stage::new(circles(&[0.0]));
    stage.tick(&[(0, true)]);
    stage.swap();
    assert_eq!([stage.tick(&[(0, true)]), stage.tick(&[])], [[]; 2]);
    stage.swap();
    for (height, events) in [(2.01, &[][..]), (2.1, &[ContactEnd])] {
        let motion = Motion { position: Vec2::new(0.0, height), ..Motion::default() };
        stage.world.set_motion(stage.ball, motion).unwrap();
        assert_eq!(stage.tick(&[]), events, "engines may differ over a centimetre, but not over ten");
    }
}

#[test]
fn a_sleeper_keeps_its_touch_across_a_swap_until_it_is_removed() {
    let mut stage = Stage::new(BodySpec { asleep: true, ..circles(&[0.0]) });
    stage.tick(&[(0, true)]);
    stage.swap();
    assert_eq!([stage.tick(&[]), stage.tick(&[])], [[]; 2]);
    stage.world.remove_body(stage.ball);
    assert_eq!(stage.tick(&[]), [ContactEnd]);
    assert_eq!(stage.tick(&[(0, false), (1, true)]), []);
}

#[test]
fn a_sensor_comes_first_and_disabling_ends_its_overlap() {
    let mut probe = circles(&[0.0]);
    probe.shapes[0].def.sensor = Flag::ON;
    let mut stage = Stage::new(probe);
    stage.tick(&[(0, true)]);
    assert_eq!(stage.world.events(), [Event { kind: SensorBegin, a: Serial(1), b: Serial(0) }]);
    stage.world.set_enabled(stage.ball, false);
    assert_eq!(stage.tick(&[]), [SensorEnd]);
}

//! Drag and buoyancy.

use std::f32::consts::{FRAC_PI_2, PI};

use enginebay_api::*;
use enginebay_world::*;

use crate::rig::*;

/// Of density 1, up to y = 0.
fn water() -> FluidSpec {
    FluidSpec { region: area([-500.0, -500.0], [500.0, 0.0]), density: 1.0, ..FluidSpec::default() }
}

fn everywhere(density: f32) -> FluidSpec {
    FluidSpec { density, ..FluidSpec::default() }
}

fn alone(gravity: f32, fluids: &[FluidSpec], body: &BodySpec) -> (Rig, BodyId) {
    let mut world = world(gravity);
    fluids.iter().for_each(|fluid| world.add_fluid(fluid).unwrap());
    let id = world.add_body(body).unwrap();
    (Rig::new(world), id)
}

/// The k with which a body of unit mass must have coasted for a second, from 10 m/s.
fn measured_k(drag: Drag, angle: f32) -> f32 {
    let mut body = BodySpec { drag, mass: Some(1.0), ..block(2.0, 0.5, 1.0).moving(10.0, 0.0) };
    body.motion.angle = angle;
    let (mut rig, id) = alone(0.0, &[everywhere(3.0)], &body);
    rig.seconds(1.0);
    (10.0 / rig.motion(id).velocity.x - 1.0) / 10.0
}

#[test]
fn each_coefficient_gives_its_own_law() {
    let keel = Drag { forward: 0.1, lateral: 2.0, ..Drag::default() };
    let blunt = Drag { cd: 0.8, ..Drag::default() };
    for (drag, angle, k) in [
        (Drag { k: 0.3, ..Drag::default() }, 0.7, 0.3),
        (keel, 0.0, 0.1),
        (keel, FRAC_PI_2, 2.0),
        (blunt, 0.0, 0.5 * 3.0 * 0.8 * 0.5),
        (blunt, FRAC_PI_2, 0.5 * 3.0 * 0.8 * 2.0),
        (Drag::default(), 0.0, 0.0),
    ] {
        assert_near(measured_k(drag, angle), k, 1e-3);
    }

    let drag = Drag { angular: Some(0.5), ..Drag::default() };
    let mut top = BodySpec { drag, inertia: Some(2.0), ..ball(1.0, 1.0) };
    top.motion.spin = -20.0;
    let (mut rig, id) = alone(0.0, &[everywhere(1.0)], &top);
    rig.seconds(1.0);
    assert_near(rig.motion(id).spin, -20.0 / (1.0 + 0.5 * 20.0 / 2.0), 1e-3);
}

#[test]
fn drag_never_reverses_or_speeds_up_a_body() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let mut power = |low: f32, high: f32| 10f32.powf(low + (high - low) * random.f32());
        let (k, speed, spin) = (power(-3.0, 30.0), power(-2.0, 6.0), power(-2.0, 2.0));
        let drag = Drag { k, cd: power(-3.0, 9.0), angular: Some(power(-3.0, 30.0)), ..Drag::default() };
        let mut body = BodySpec { drag, mass: Some(power(-6.0, 4.0)), ..ball(0.5, 1.0).moving(speed, 0.0) };
        (body.motion.spin, body.linear_damping) = (spin, power(-3.0, 2.0));
        let (mut rig, id) = alone(0.0, &[everywhere(1.0)], &body);
        for _ in 0..20 {
            let before = rig.motion(id);
            rig.ticks(1);
            let after = rig.motion(id);
            assert!((0.0..=before.velocity.x).contains(&after.velocity.x), "{after:?} of {body:?}");
            assert!((0.0..=before.spin).contains(&after.spin), "{after:?} of {body:?}");
        }
    }
}

#[test]
fn drag_off_the_centre_never_adds_energy() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let mut power = |low: f32, high: f32| 10f32.powf(low + (high - low) * random.f32());
        let point = Some(Vec2::new(-power(-2.0, 1.0), power(-2.0, 0.0)));
        let drag = Drag { forward: power(-3.0, 9.0), lateral: power(-3.0, 9.0), point, ..Drag::default() };
        let body = BodySpec { drag, ..block(1.0, 0.05, power(-3.0, 3.0)) };
        let body = body.moving(power(-1.0, 2.5), power(-1.0, 2.5));
        let (mut rig, _) = alone(0.0, &[everywhere(1.0)], &body);
        for _ in 0..50 {
            let before = rig.world.kinetic_energy();
            rig.ticks(1);
            assert!(rig.world.kinetic_energy() <= before * 1.0001, "{body:?}");
        }
    }
}

#[test]
fn floats_of_any_lightness_settle_at_their_draught_and_sleep() {
    for share in [0.9, 0.5, 0.1, 0.01, 0.001] {
        for (height, start) in [(0.2, -3.0), (0.2, 2.0), (1.0, -3.0), (4.0, 3.0)] {
            let mut raft = block(3.0 * height, height, share).at(0.0, start);
            raft.motion.angle = 0.3;
            let (mut rig, id) = alone(10.0, &[water()], &raft);
            for _ in 0..4000 {
                rig.ticks(1);
                assert!(rig.motion(id).velocity.length() < 20.0, "{share} of {height} from {start}");
            }
            let draught = 0.5 - rig.motion(id).position.y / height;
            assert!(rig.body(id).is_asleep(), "{share} of {height} from {start}: {:?}", rig.motion(id));
            assert_near(draught, share, 0.01);
        }
    }
}

#[test]
fn buoyancy_acts_at_the_centroid_and_so_rights_a_plank() {
    let mut plank = block(0.3, 3.0, 0.5);
    plank.motion.angle = 0.05;
    let (mut rig, id) = alone(10.0, &[water()], &plank);
    rig.seconds(15.0);
    assert_near(rig.motion(id).angle.rem_euclid(PI), FRAC_PI_2, 0.02);
}

#[test]
fn a_light_raft_carries_all_that_it_displaces() {
    let (mut rig, raft) = alone(10.0, &[water()], &block(4.0, 1.0, 0.01).at(0.0, 0.5));
    let load = BodySpec { mass: Some(1.96), ..block(2.0, 0.2, 1.0).at(0.0, 1.1) };
    rig.world.add_body(&load).unwrap();
    rig.seconds(15.0);
    assert_near(rig.motion(raft).position.y, 0.0, 0.01);
    assert!(rig.body(raft).is_asleep());
}

/// Buoyancy that acts a tick late would feed their bobbing.
#[test]
fn a_raft_of_any_lightness_comes_to_rest_under_a_load() {
    for (density, hz) in [(0.01, 60.0), (0.001, 60.0), (0.001, 120.0), (0.0001, 120.0), (0.001, 30.0)] {
        let (mut rig, raft) = alone(10.0, &[water()], &block(2.0, 0.3, density).at(0.0, 0.12));
        rig.world.apply(Edit::Rate(hz)).unwrap();
        rig.world.add_body(&block(1.0, 0.2, 0.2).at(0.0, 0.37)).unwrap();
        rig.ticks(15 * hz as u32);
        assert!(rig.body(raft).is_asleep(), "a density of {density} at {hz} Hz");
        assert_near(rig.motion(raft).position.y, 0.13 - 0.3 * density, 0.003);
        assert_near(rig.body(raft).properties().mass / density, 0.6, 1e-4);
    }
}

#[test]
fn a_body_sleeps_on_the_bottom_and_not_on_its_slow_way_there() {
    let stone = BodySpec { drag: Drag { k: 1e5, ..Drag::default() }, ..block(1.0, 1.0, 5.0).at(0.0, 0.6) };
    let (mut rig, id) = alone(10.0, &[everywhere(1.0)], &stone);
    rig.world.add_body(&floor()).unwrap();
    rig.seconds(10.0);
    assert_near(rig.motion(id).position.y, 0.5, 0.01);
    assert!(rig.body(id).is_asleep());
}

#[test]
fn a_current_carries_a_float_and_a_later_fluid_displaces_an_earlier() {
    let river = FluidSpec { current: Vec2::new(2.0, 0.0), ..water() };
    let (mut rig, id) = alone(
        10.0,
        &[everywhere(0.2), river],
        &BodySpec { drag: Drag { cd: 5.0, ..Drag::default() }, fixed_rotation: true, ..block(1.0, 1.0, 0.6) },
    );
    rig.seconds(20.0);
    // Half in each, so that 0.2 v² = (2 - v)².
    assert_near(rig.motion(id).position.y, 0.0, 0.005);
    assert_near(rig.motion(id).velocity.x, 2.0 / (1.0 + 0.2f32.sqrt()), 0.02);
}

#[test]
fn an_arrow_turns_into_its_flight() {
    let feathers = Drag { lateral: 0.05, point: Some(Vec2::new(-0.4, 0.0)), ..Drag::default() };
    let mut arrow = BodySpec { drag: feathers, ..block(1.0, 0.03, 1.0).moving(15.0, 15.0) };
    arrow.motion.angle = 1.0;
    let (mut rig, id) = alone(10.0, &[everywhere(0.0)], &arrow);
    rig.seconds(3.0);
    let Motion { velocity, angle, .. } = rig.motion(id);
    assert!(velocity.y < -10.0 && velocity.x > 10.0, "{velocity:?}");
    assert_near(angle, velocity.y.atan2(velocity.x), 0.1);
}

#[test]
fn a_heap_of_foam_stays_calm() {
    for density in [0.1, 0.01, 0.001] {
        let mut world = world(10.0);
        world.add_fluid(&water()).unwrap();
        for x in [-2.0, 2.0] {
            world.add_body(&BodySpec { kind: BodyKind::STATIC, ..block(1.0, 40.0, 1.0).at(x, 0.0) }).unwrap();
        }
        for i in 0..60 {
            let piece = if i % 2 == 0 { ball(0.2, density) } else { block(0.4, 0.3, density) };
            world
                .add_body(&piece.at((i % 5) as f32 * 0.55 - 1.1 + i as f32 * 1e-3, -0.5 * (i / 5) as f32))
                .unwrap();
        }
        let mut rig = Rig::new(world);
        let mut fastest_in = |ticks, below: f32| {
            let speeds = (0..ticks).map(|_| {
                rig.ticks(1);
                let motions = rig.world.bodies().map(|body| body.motion()).filter(|it| it.position.y < below);
                motions.map(|it| it.velocity.length()).fold(0.0, f32::max)
            });
            speeds.fold(0.0, f32::max)
        };
        let (all, wet) = (f32::INFINITY, 0.25);
        let (rising, _, settled) = (fastest_in(500, all), fastest_in(2000, all), fastest_in(200, wet));
        assert!(rising < 5.0 && settled < 0.05, "{rising} and then {settled} m/s at a density of {density}");
        // The heap stands 3 m out of the water. Nothing damps a box that rocks on a ball up there, so it may take longer.
        let (_, at_last) = (fastest_in(1000, all), fastest_in(200, all));
        assert!(at_last < 0.05, "{at_last} m/s at last, at a density of {density}");
    }
}

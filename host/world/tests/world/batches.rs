//! What engines are sent.

use std::f32::consts::FRAC_PI_2;

use enginebay_api::*;
use enginebay_world::*;

use crate::fake::*;

/// Stale ids are among those picked, and a body may be added, changed and removed between two ticks.
#[test]
fn an_engine_kept_up_by_batches_equals_one_built_afresh() {
    for seed in 0..30 {
        let (mut random, mut world, mut engine) = (fastrand::Rng::with_seed(seed), world(), Fake::default());
        let mut bodies = vec![world.add_body(&circles(&[0.0])).unwrap()];
        let mut joints = vec![JointId::default()];
        for _ in 0..800 {
            let recent = |random: &mut fastrand::Rng| {
                bodies[random.usize(bodies.len().saturating_sub(8)..bodies.len())]
            };
            let (body, other, joint) =
                (recent(&mut random), recent(&mut random), joints[random.usize(..joints.len())]);
            match random.u8(0..20) {
                0 | 1 => bodies.push(world.add_body(&circles(&[0.0, random.f32()])).unwrap()),
                2 => world.apply(Edit::RemoveBody(body)).unwrap(),
                3 => world.apply(Edit::Kind(body, BodyKind(random.u32(0..3)))).unwrap(),
                4 => world.apply(Edit::Enable(body, random.bool())).unwrap(),
                5 => world
                    .apply(Edit::Move(body, MotionChange { angle: Some(random.f32()), ..<_>::default() }))
                    .unwrap(),
                6 => joints.extend(world.add_joint(&JointSpec::new(JointKind::REVOLUTE, body, other)).ok()),
                7 => world.apply(Edit::RemoveJoint(joint)).unwrap(),
                8 => {
                    let motor = Motor { enabled: Flag::ON, speed: random.f32(), max_force: 1.0 };
                    let is_refused = world.joint(joint).is_some_and(|it| it.supplement().is_some());
                    assert_eq!(world.apply(Edit::Motor(joint, motor)).is_err(), is_refused);
                }
                9 => world.apply(Edit::Impulse(kick(body))).unwrap(),
                10 => {
                    let shape = world.body(body).map(|body| body.shapes()[0].id).unwrap_or_default();
                    let surface = Surface { friction: random.f32(), ..Surface::default() };
                    world.apply(Edit::Surface(shape, surface)).unwrap();
                }
                11 | 12 => {
                    let kind =
                        [JointKind::PRISMATIC, JointKind::FRICTION, JointKind::MOTOR][random.usize(..3)];
                    joints.extend(world.add_joint(&JointSpec::new(kind, BodyId::WORLD, body)).ok());
                }
                13..=15 => {
                    let ids: Vec<_> = world.joints().map(|joint| joint.def().id).chain([joint]).collect();
                    let [first, second] = [(); 2].map(|()| ids[random.usize(..ids.len())]);
                    joints.extend(world.add_joint(&JointSpec::gear(first, second, 2.0)).ok());
                }
                16 => world.apply(Edit::PassOneWay(body, random.bool())).unwrap(),
                17 => world.apply(Edit::Set(body, Property::SurfaceSpeed(random.u8(..2).into()))).unwrap(),
                18 => _ = world.apply(Edit::SetJoint(joint, JointProperty::MaxForce(random.f32()))),
                _ => {
                    world.tick(&mut engine).unwrap();
                    let mut fresh = Fake::default();
                    world.clone().build(&mut fresh).unwrap();
                    assert_eq!(engine.surfaces, fresh.surfaces, "seed {seed}");
                    assert_eq!(engine.joint_supplements, fresh.joint_supplements, "seed {seed}");
                    assert_eq!(
                        (&engine.bodies, &engine.joints),
                        (&fresh.bodies, &fresh.joints),
                        "seed {seed}"
                    );
                }
            }
        }
    }
}

#[test]
fn engines_get_the_centre_of_mass_and_users_the_origin() {
    let mut world = world();
    let motion = Motion { position: Vec2::new(5.0, 0.0), angle: FRAC_PI_2, ..Motion::default() };
    let id = world.add_body(&BodySpec { motion, ..circles(&[1.0, 3.0]) }).unwrap();
    let near = |a: Vec2, b: Vec2| (a - b).length() < 1e-5;
    for (kind, centre) in [(BodyKind::DYNAMIC, Vec2::new(5.0, 2.0)), (BodyKind::KINEMATIC, motion.position)] {
        world.apply(Edit::Kind(id, kind)).unwrap();
        let body = world.body(id).unwrap();
        assert!(near(body.state().position, centre) && near(body.motion().position, motion.position));
        assert!(near(body.bounds().min, Vec2::new(4.0, 0.0)) && near(body.bounds().max, Vec2::new(6.0, 4.0)));
    }
}

#[test]
fn hinge_limits_are_centred_on_zero() {
    let mut world = world();
    let b = world.add_body(&circles(&[0.0])).unwrap();
    let spec =
        JointSpec { limits: Some([0.0, 4.0]), ..JointSpec::new(JointKind::REVOLUTE, BodyId::WORLD, b) };
    let id = world.add_joint(&spec).unwrap();
    let def = world.joint(id).unwrap().def();
    assert_eq!((def.limit.low, def.limit.high, def.frame_b.angle - def.frame_a.angle), (-2.0, 2.0, -2.0));
}

#[test]
fn a_held_body_is_pulled_until_it_is_let_go() {
    let (mut world, mut engine) = (world(), Fake::default());
    let id = world.add_body(&circles(&[0.0])).unwrap();
    world.build(&mut engine).unwrap();

    world.apply(Edit::Grab(Grab { body: id, anchor: Vec2::X, target: Vec2::X })).unwrap();
    world.apply(Edit::Drag(Vec2::new(1.0, 1.0))).unwrap();
    world.tick(&mut engine).unwrap();
    world.apply(Edit::Release).unwrap();
    world.tick(&mut engine).unwrap();
    let [pull] = engine.pushes[..] else { panic!("{:?}", engine.pushes) };
    assert!(pull.linear.y > 0.0 && pull.linear.x == 0.0 && pull.angular > 0.0, "{pull:?}");
}

#[test]
fn sleepers_that_no_engine_has_seen_touch_wake_when_their_support_goes() {
    let (mut world, mut engine) = (world(), Fake::default());
    let [support, resting, far] = [0.0, 2.0, 9.0].map(|y| {
        let motion = Motion { position: Vec2::new(0.0, y), ..Motion::default() };
        world.add_body(&BodySpec { motion, asleep: true, ..circles(&[0.0]) }).unwrap()
    });
    world.tick(&mut engine).unwrap();
    world.apply(Edit::RemoveBody(support)).unwrap();
    world.tick(&mut engine).unwrap();
    assert_eq!([resting, far].map(|id| engine.bodies[&id].0.asleep.is_on()), [false, true]);
}

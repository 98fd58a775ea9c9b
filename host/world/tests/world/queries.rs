//! What queries promise at their edges.

use enginebay_api::*;
use enginebay_world::*;

use crate::fake::*;

fn rectangle(min: [f32; 2], max: [f32; 2]) -> BodySpec {
    let corners = [(min[0], min[1]), (max[0], min[1]), (max[0], max[1]), (min[0], max[1])];
    let def =
        ShapeDef::new(Geometry::Polygon { vertices: &corners.map(|(x, y)| Vec2::new(x, y)), radius: 0.0 });
    BodySpec { shapes: vec![ShapeSpec::new(def, 1.0)], ..BodySpec::default() }
}

fn fixed(spec: BodySpec) -> BodySpec {
    BodySpec { kind: BodyKind::STATIC, ..spec }
}

fn world_of(bodies: &[BodySpec]) -> (World, Vec<BodyId>) {
    let mut world = world();
    let ids = bodies.iter().map(|body| world.add_body(body).unwrap()).collect();
    (world, ids)
}

#[test]
fn a_ray_sees_each_edit_at_once() {
    let (mut world, ids) = world_of(&[circles(&[5.0]), circles(&[9.0])]);
    let distance =
        |world: &World| Some(world.cast_ray(Vec2::ZERO, Vec2::X * 16.0, &Filter::default())?.distance);
    let hit = world.cast_ray(Vec2::ZERO, Vec2::X * 16.0, &Filter::default()).unwrap();
    assert_eq!(
        (hit.found.body, hit.fraction, hit.point, hit.normal),
        (ids[0], 0.25, Vec2::X * 4.0, -Vec2::X)
    );
    for (edit, expected) in [
        (Edit::Enable(ids[0], false), Some(8.0)),
        (Edit::Enable(ids[0], true), Some(4.0)),
        (Edit::Move(ids[1], MotionChange { position: Some(Vec2::X * -6.0), ..<_>::default() }), Some(2.0)),
        (Edit::RemoveBody(ids[1]), Some(4.0)),
        (Edit::RemoveBody(ids[0]), None),
    ] {
        world.apply(edit).unwrap();
        assert_eq!(distance(&world), expected, "{edit:?}");
    }
    assert!(world.look_up(hit.found).is_none());
}

#[test]
fn the_filter_says_what_a_cast_does_with_what_it_starts_in() {
    let (world, _) =
        world_of(&[fixed(rectangle([-9.0, -1.0], [0.0, 0.0])), fixed(rectangle([0.0, -1.0], [9.0, 0.0]))]);
    let standing = Convex::rectangle(Bounds { min: Vec2::new(-3.0, 0.0), max: Vec2::new(-2.0, 1.0) });
    let fractions = |way: Vec2| {
        [AtStart::Hit, AtStart::HitIfDeeper, AtStart::Ignore].map(|at_start| {
            Some(world.cast_shape(&standing, way, &Filter { at_start, ..Filter::default() })?.fraction)
        })
    };
    assert_eq!(fractions(-Vec2::Y), [Some(0.0), Some(0.0), None]);
    assert_eq!(fractions(Vec2::Y), [Some(0.0), None, None]);
    assert_eq!(fractions(Vec2::ZERO), [Some(0.0), None, None]);
    assert_eq!(fractions(Vec2::X * 4.0), [Some(0.0), None, Some(0.5)], "sliding over a seam goes no deeper");
}

#[test]
fn no_ray_slips_through_the_corners_of_a_chain() {
    let corner =
        |i: usize| Rotation::new((i % 37) as f32 * std::f32::consts::TAU / 37.0).apply(Vec2::X * 7.0);
    let side =
        |i| ShapeDef::new(Geometry::Segment { a: corner(i), b: corner(i + 1), previous: None, next: None });
    let shapes = (0..37).map(|i| ShapeSpec::new(side(i), 1.0)).collect();
    let (world, _) = world_of(&[fixed(BodySpec { shapes, ..BodySpec::default() })]);
    for (i, origin) in (0..37).flat_map(|i| [Vec2::ZERO, Vec2::new(0.5, -2.0)].map(|origin| (i, origin))) {
        let hit = world.cast_ray(origin, (corner(i) - origin) * 2.0, &Filter::default()).unwrap();
        assert!((hit.fraction - 0.5).abs() < 1e-6);
    }
}

#[test]
fn a_number_that_is_not_finite_finds_nothing() {
    let (world, _) = world_of(&[circles(&[0.0])]);
    let (filter, mut found) = (Filter::default(), Vec::new());
    for bad in [f32::NAN, f32::INFINITY].into_iter().flat_map(|it| [Vec2::new(it, 0.0), Vec2::new(0.0, it)]) {
        assert_eq!(
            [world.cast_ray(bad, Vec2::X, &filter), world.cast_ray(Vec2::ZERO, bad, &filter)],
            [None; 2]
        );
        for corners in [(bad, Vec2::ZERO), (Vec2::ZERO, bad)] {
            world.overlap_shape(
                &Convex::rectangle(Bounds { min: corners.0, max: corners.1 }),
                &filter,
                &mut found,
            );
            assert_eq!(found, []);
            assert_eq!(world.cast_shape(&Convex::capsule(corners.0, corners.1, 1.0), Vec2::X, &filter), None);
        }
    }
    let far = world.cast_ray(Vec2::X * -5.0, Vec2::X * 1e30, &filter).unwrap();
    assert!((far.distance - 4.0).abs() < 1e-5);
}

#[test]
fn touching_and_sensors_follow_filters_and_joints_before_any_tick() {
    let mut gate = fixed(rectangle([-1.0, -1.0], [1.5, 3.0]));
    gate.shapes[0].def.sensor = Flag::ON;
    let mut ghost = rectangle([0.0, 0.0], [1.0, 1.0]);
    ghost.shapes[0].def.surface.mask = 0;
    let (mut world, ids) = world_of(&[
        fixed(rectangle([-9.0, -1.0], [9.0, 0.0])),
        rectangle([0.0, 0.002], [1.0, 1.0]),
        rectangle([1.0, 0.0], [2.0, 1.0]),
        rectangle([-3.0, 0.0], [-1.02, 1.0]),
        gate,
        ghost,
    ]);
    let (mut near, mut found) = (Vec::new(), Vec::new());
    world.touching(ids[1], &mut near);
    let normals: Vec<_> = near.iter().map(|it| (it.found.body, it.separation.normal)).collect();
    assert_eq!(normals, [(ids[0], Vec2::Y), (ids[2], -Vec2::X)]);
    world.in_sensor(ids[4], &mut found);
    assert!(found.iter().map(|it| it.body).eq([ids[1], ids[2]]));

    world.add_joint(&JointSpec::new(JointKind::WELD, ids[1], ids[2])).unwrap();
    world.touching(ids[1], &mut near);
    assert!(near.iter().map(|it| it.found.body).eq([ids[0]]));
}

#[test]
fn a_spawn_is_found_only_while_it_is_out_of_its_pool() {
    let mut world = world();
    let emitter =
        world.add_emitter(&EmitterSpec { body: circles(&[0.0]), prewarm: 3, ..<_>::default() }).unwrap();
    let spawn = Effect::Spawn { at: None, emitter, count: 1, overrides: Overrides::default() };
    world.add_action(&Action::new(Trigger::Time { at: 0.0, every: None, until: None }, vec![spawn])).unwrap();
    let mut found = Vec::new();
    world.overlap_point(Vec2::ZERO, &Filter::default(), &mut found);
    assert_eq!(found, []);
    world.run_systems();
    world.overlap_point(Vec2::ZERO, &Filter::default(), &mut found);
    assert_eq!(found.len(), 1);
    assert_eq!(
        world.look_up(found[0]).map(|(body, _)| body.serial()),
        world.bodies().map(Body::serial).next()
    );
    world.apply(Edit::RemoveBody(found[0].body)).unwrap();
    world.overlap_point(Vec2::ZERO, &Filter::default(), &mut found);
    assert_eq!(found, []);
}

#[test]
fn threads_share_a_world_and_a_filter_may_ask_too() {
    let (world, ids) = world_of(&[circles(&[5.0]), circles(&[9.0]), circles(&[11.5])]);
    let ask = || {
        let has_neighbour = |body: &Body, _: &ShapeDef| {
            let filter = Filter { except: Some(body.serial()), ..Filter::default() };
            world.cast_ray(body.state().position, Vec2::X * 2.0, &filter).is_some()
        };
        world.cast_ray(
            Vec2::ZERO,
            Vec2::X * 20.0,
            &Filter { accept: Some(&has_neighbour), ..Filter::default() },
        )
    };
    let hits = std::thread::scope(|scope| [scope.spawn(ask), scope.spawn(ask)].map(|it| it.join().unwrap()));
    assert_eq!(hits.map(|hit| hit.unwrap().found.body), [ids[1]; 2]);
}

#[test]
fn boxes_in_a_stack_overlap_however_slightly_they_are_turned() {
    let (shape, mut rng) = (rectangle([-0.5; 2], [0.5; 2]).shapes[0].def, fastrand::Rng::with_seed(1));
    for _ in 0..10_000 {
        let mut slight = || (rng.f32() - 0.5) * 1e-8;
        let [low, high] =
            [0.0, 0.999].map(|y| Convex::new(&shape, Vec2::new(slight() * 1e-3, y), Rotation::new(slight())));
        let Separation { distance, normal, .. } = high.separation(&low);
        assert!((distance + 0.001).abs() < 1e-6 && normal.y > 0.999, "{distance}, {normal:?}");
    }
}

//! What the engine refuses: ids that no host should send, and scenes past its limit.

use enginebay_api::*;

use crate::sandbox::*;

/// Two jointed balls that have taken a step.
fn pair() -> (Sandbox, [BodyId; 2]) {
    let mut scene = Sandbox::new(&[]);
    let ids = [0.0, 2.0].map(|x| scene.add(v(x, 0.0), &[ball(0.5)], |_| ()));
    scene.join(JointKind::REVOLUTE, ids, v(1.0, 0.0), |_| ());
    scene.run(1);
    (scene, ids)
}

#[test]
fn a_bad_id_is_refused_by_name_and_the_engine_goes_on() {
    const JOINT: JointId = JointId { index: 0, generation: 1 };
    const NEW: BodyId = BodyId { index: 5, generation: 1 };
    fn body(id: BodyId, shape_count: u32) -> BodyDef {
        BodyDef { state: BodyState { id, ..BodyState::default() }, shape_count, ..BodyDef::default() }
    }
    fn joint(index: u32, [a, b]: [BodyId; 2]) -> JointDef {
        JointDef { id: JointId { index, generation: 1 }, a, b, ..JointDef::default() }
    }
    type Spoil = fn(&mut BatchBuffer, [BodyId; 2]);
    let cases: [(&str, Spoil); 14] = [
        ("body 0 (generation 1) is added while", |batch, [a, _]| batch.added_bodies.push(body(a, 0))),
        ("body 5 (generation 1) is added while", |batch, _| batch.added_bodies = vec![body(NEW, 0); 2]),
        ("has no generation", |batch, _| batch.added_bodies.push(body(BodyId::WORLD, 0))),
        ("past the limit", |batch, _| batch.added_bodies.push(body(BodyId { index: u32::MAX, ..NEW }, 0))),
        ("not in the batch", |batch, _| batch.added_bodies.push(body(NEW, 1))),
        ("shape 1 (generation 1) is added while", |batch, _| {
            batch.shapes.push(ShapeDef { id: ShapeId { index: 1, generation: 1 }, ..ball(1.0) });
            batch.added_bodies.push(body(NEW, 1));
        }),
        ("joint 0 (generation 1) is added while", |batch, ids| batch.added_joints.push(joint(0, ids))),
        ("joins a body to itself", |batch, [a, _]| batch.added_joints.push(joint(1, [a, a]))),
        ("body 5 (generation 1) does not exist", |batch, [a, _]| batch.added_joints.push(joint(1, [a, NEW]))),
        ("changes its bodies", |batch, [a, b]| batch.changed_joints.push(joint(0, [b, a]))),
        ("joint 0 (generation 1) does not exist", |batch, _| batch.removed_joints = vec![JOINT; 2]),
        ("is removed before its joints", |batch, [a, _]| batch.removed_bodies.push(a)),
        ("body 1 (generation 1) does not exist", |batch, [_, b]| {
            (batch.removed_joints, batch.removed_bodies) = (vec![JOINT], vec![b; 2]);
        }),
        ("body 0 (generation 2) does not exist", |batch, [a, _]| {
            batch.forces.push(Push { body: BodyId { generation: 2, ..a }, ..Push::default() });
        }),
    ];
    for (message, spoil) in cases {
        let (mut scene, ids) = pair();
        let mut batch = BatchBuffer::default();
        spoil(&mut batch, ids);
        let failure = scene.engine.apply(&batch.as_batch()).unwrap_err();
        assert!(failure.message.contains(message), "{message}: {failure:?}");

        let (request, mut output) = (scene.request, Output::default());
        scene.engine.step(&request, &mut output).unwrap();
        let mut reported: Vec<_> = output.bodies.iter().map(|state| state.id).collect();
        reported.sort_unstable();
        assert!(reported.windows(2).all(|pair| pair[0] != pair[1]), "{message}");
    }
}

#[test]
fn too_many_pairs_are_an_error_that_names_the_limit() {
    let mut scene = Sandbox::new(&[]);
    (0..4600).for_each(|_| _ = scene.add(Vec2::ZERO, &[ball(0.5)], |_| ()));
    let enginebay_rig::Rig { engine, batch, request, output, .. } = &mut *scene;
    let failure = engine.tick(&batch.as_batch(), request, output).unwrap_err();
    assert!(failure.message.contains("more than 10,000,000 pairs"), "{failure:?}");
}

/// Two clouds fly in different directions, and cross the same place at different times.
#[test]
fn pairs_follow_what_can_meet_and_not_speed() {
    for speed in [0.0, 20.0, 200.0, 5000.0] {
        let mut scene = Sandbox::new(&[]);
        for place in 0..2000 {
            let (corner, heading) =
                if place % 2 == 0 { (v(0.0, 0.0), v(1.0, 1.0)) } else { (v(9.0, 0.0), v(-0.3, 0.3)) };
            let position = corner + v((place / 2 % 40) as f32, (place / 80) as f32) * 0.025;
            scene.add(position, &[ball(0.01)], |def| def.state.velocity = heading * speed);
        }
        scene.run(1);
        let pairs = scene.count("pairs");
        assert!(pairs < 5.0 * 2000.0, "{pairs} pairs at {speed} m/s");
    }
}

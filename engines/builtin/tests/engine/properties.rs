//! What must hold of any scene.

use enginebay_api::*;

use crate::sandbox::*;

/// A pen with a heap of every shape, some bouncy and some heavy, and a string of every joint.
fn jumble(seed: u64, settings: &[(&str, f64)]) -> Sandbox {
    let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), Sandbox::new(settings));
    scene.pen(6.0);
    // A plank under the heap has more contacts than there are colours.
    scene.add(v(0.0, -5.5), &[block(11.0, 0.5)], |def| {
        (def.properties.mass, def.properties.inertia) = (40.0, 400.0)
    });
    for place in 0..240 {
        let size = 0.1 + 0.14 * random.f32();
        let mut shape = any_shape(&mut random, size);
        shape.surface.restitution = [0.0, 0.0, 0.5][random.usize(0..3)];
        let position = v((place % 20) as f32 * 0.55 - 5.2, (place / 20) as f32 * 0.55 - 4.5);
        scene.add(position, &[shape], |def| {
            def.state.velocity = v(random.f32() - 0.5, random.f32() - 0.5) * 6.0
        });
    }
    let kinds =
        [JointKind::REVOLUTE, JointKind::PRISMATIC, JointKind::WELD, JointKind::WHEEL, JointKind::DISTANCE];
    let mut last = BodyId::WORLD;
    for (kind, place) in kinds.into_iter().cycle().zip(0..8) {
        let position = v(place as f32 * 0.6, 5.0);
        let link = scene.add(position, &[block(0.5, 0.2)], |_| ());
        scene.join(kind, [last, link], position - v(0.3, 0.0), |def| {
            let low = if kind == JointKind::DISTANCE { 0.0 } else { -0.3 };
            def.limit = Limit { enabled: (kind != JointKind::WELD).into(), low, high: 0.3 };
        });
        last = link;
    }
    scene
}

fn hash(scene: &Sandbox) -> u64 {
    let bytes = scene.bodies.iter().flat_map(|def| bytemuck::bytes_of(&def.state));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// A change to the physics changes this number; a change of machine, compiler or SIMD width must not.
#[test]
fn every_width_gives_the_golden_hash() {
    for choice in [0.0, 1.0, 2.0] {
        let mut scene = jumble(1, &[("lanes", choice)]);
        scene.run(200);
        assert_eq!(hash(&scene), 14_712_890_268_464_936_787, "with choice {choice} of lanes");
    }
}

/// Large enough for every phase to be cut into chunks, and for the lists to be sorted.
#[test]
fn every_number_of_threads_gives_the_golden_hash() {
    for (threads, lanes) in [(1.0, 0.0), (2.0, 1.0), (8.0, 2.0)] {
        let (mut random, mut scene) = (fastrand::Rng::with_seed(3), Sandbox::new(&[("lanes", lanes)]));
        scene.engine.set_threads(threads as usize);
        scene.pen(20.0);
        let mut last = BodyId::WORLD;
        for place in 0..8000 {
            let mut shape = any_shape(&mut random, 0.19);
            shape.surface.restitution = if place % 7 == 0 { 0.4 } else { 0.0 };
            let position = v((place % 100) as f32 * 0.39 - 19.5, (place / 100) as f32 * 0.36 - 19.7);
            let body = scene.add(position, &[shape], |def| {
                def.state.velocity = v(random.f32() - 0.5, -9.0 * random.f32())
            });
            if place % 4 != 0 {
                scene.join(JointKind::REVOLUTE, [last, body], position - v(0.2, 0.0), |_| ());
            }
            last = body;
        }
        scene.run(30);
        assert_eq!(scene.count("threads"), threads);
        assert!(scene.count("direct bodies") > 0.0);
        assert_eq!(hash(&scene), 5_459_713_006_117_956_214, "on {threads} threads");
    }
}

/// Two piles land in turn, and share the lanes of their bundles.
#[test]
fn shocks_give_the_same_hash_at_every_width_and_on_any_threads() {
    let hashes = [(1, 0.0), (2, 1.0), (8, 2.0)].map(|(threads, lanes)| {
        let mut scene = Sandbox::new(&[("lanes", lanes)]);
        scene.engine.set_threads(threads);
        scene.wall(v(0.0, -1.0), &[block(400.0, 2.0)]);
        for (row, column, pile) in (0..1800).map(|place| (place / 60, place / 2 % 30, place % 2)) {
            let position =
                v((40 * pile + column) as f32 + 0.3 * (row % 2) as f32, 0.6 + 0.1 * pile as f32 + row as f32);
            scene.add(position, &[block(1.0, 1.0)], |def| def.state.velocity.y = -8.0);
        }
        scene.run(4);
        assert!(scene.states.iter().all(|state| state.velocity.y > -2.0));
        hash(&scene)
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

/// The scratch memory of the original is warm, and that of the clone is empty.
#[test]
fn a_clone_goes_on_as_the_original_does() {
    for seed in 0..4 {
        let (mut original, mut twin) = (jumble(seed, &[]), jumble(seed, &[]));
        for _ in 0..12 {
            original.run(23);
            twin.run(23);
            assert_eq!(hash(&original), hash(&twin), "seed {seed}");
            twin.engine = twin.engine.clone();
        }
    }
}

/// The scratch memory then holds what later steps left there.
#[test]
fn a_restored_engine_repeats_its_run() {
    for seed in 0..4 {
        let mut scene = jumble(seed, &[]);
        let mut past = Vec::new();
        for _ in 0..14 {
            scene.run(23);
            let snapshot = scene.engine.save().unwrap().unwrap();
            scene.run(9);
            past.push((snapshot, scene.output.bodies.clone()));
        }
        for place in [13, 0, 7, 7, 2, 12, 1, 5] {
            scene.engine.restore(&past[place].0).unwrap();
            scene.run(9);
            assert!(scene.output.bodies == past[place].1, "seed {seed}, snapshot {place}");
        }
    }
}

#[test]
fn jumbles_gain_no_energy_and_stay_in_their_pen() {
    for seed in 0..6 {
        let mut scene = jumble(seed, &[]);
        // The heap can fall about four metres; a hundredth of that is allowed for springs that unload.
        let (mut lowest, allowance) = (scene.energy(), 0.01 * 240.0 * 10.0 * 4.0);
        for step in 0..240 {
            scene.run(1);
            assert!(scene.energy() < lowest + allowance, "seed {seed}, step {step}");
            lowest = lowest.min(scene.energy());
        }
        let is_inside = |def: &BodyDef| def.state.position.x.abs().max(def.state.position.y.abs()) < 6.0;
        assert!(scene.dynamic().all(is_inside), "seed {seed}");
    }
}

#[test]
fn nothing_leaves_a_pen_of_thin_walls_at_any_speed() {
    for seed in 0..40 {
        let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), Sandbox::new(&[]));
        scene.pen(3.0);
        let speed = [20.0, 200.0, 2000.0][seed as usize % 3];
        for place in 0..9 {
            let size = 0.03 + 0.3 * random.f32();
            let mut shape = any_shape(&mut random, size);
            shape.surface.restitution = random.f32();
            scene.add(v((place % 3 - 1) as f32, (place / 3 - 1) as f32), &[shape], |def| {
                def.state.velocity = v(random.f32() - 0.5, random.f32() - 0.5) * speed;
                def.state.spin = (random.f32() - 0.5) * 60.0;
            });
        }
        scene.run(120);
        for BodyDef { state, .. } in scene.dynamic() {
            assert!(state.position.x.abs().max(state.position.y.abs()) < 3.0, "seed {seed}: {state:?}");
        }
    }
}

#[test]
fn collisions_in_free_space_keep_momentum() {
    for seed in 0..20 {
        let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), Sandbox::new(&[]));
        scene.batch.world = WorldSettings { gravity: Vec2::ZERO, sleep: Flag::OFF, ..scene.batch.world };
        for place in 0..16 {
            let mut shape = any_shape(&mut random, 0.4);
            shape.surface.restitution = random.f32();
            let position = v((place % 4) as f32 - 1.5, (place / 4) as f32 - 1.5);
            scene.add(position, &[shape], |def| def.state.velocity = position * -(1.0 + 3.0 * random.f32()));
        }
        let momentum =
            |scene: &Sandbox| scene.dynamic().fold(Vec2::ZERO, |sum, def| sum + def.state.velocity);
        let (before, energy) = (momentum(&scene), scene.energy());
        scene.run(60);
        assert!((momentum(&scene) - before).length() < 1e-3, "seed {seed}");
        assert!(scene.energy() < 0.99 * energy, "seed {seed}: {} from {energy}", scene.energy());
    }
}

/// Any edit may come at any tick, to bodies awake or asleep. Each pair's touches must go on alternating.
#[test]
fn random_edits_keep_touches_in_step() {
    for seed in 0..8 {
        let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), Sandbox::new(&[]));
        scene.pen(3.0);
        for place in 0..30 {
            let shape = ShapeDef { sensor: (place % 7 == 0).into(), ..any_shape(&mut random, 0.3) };
            scene.add(v((place % 6) as f32 * 0.9 - 2.3, (place / 6) as f32 - 2.4), &[shape], |_| ());
        }
        let (mut touching, mut slept) = (std::collections::BTreeSet::new(), false);
        for step in 0..1500 {
            scene.run(1);
            for touch in &scene.output.touches {
                let pair = [touch.a.min(touch.b), touch.a.max(touch.b)];
                let changed =
                    if touch.begins.is_on() { touching.insert(pair) } else { touching.remove(&pair) };
                assert!(changed, "seed {seed}, step {step}: {touch:?}");
            }
            slept |= scene.output.bodies.iter().any(|state| state.asleep.is_on());
            if step % 500 < 250 || random.u8(0..4) > 0 {
                continue;
            }
            let BodyDef { state, properties, .. } = &mut scene.bodies[random.usize(1..=30)];
            *state = BodyState { velocity: Vec2::ZERO, spin: 0.0, asleep: Flag::OFF, ..*state };
            match random.u8(0..3) {
                0 => state.position = v(random.f32() - 0.5, random.f32() - 0.5) * 5.0,
                1 => properties.enabled = (!properties.enabled.is_on()).into(),
                _ => properties.kind = BodyKind(random.u32(0..3)),
            }
            let (state, properties) = (*state, *properties);
            let change =
                BodyChange { state, properties, state_changed: Flag::ON, properties_changed: Flag::ON };
            scene.batch.changed_bodies.push(change);
        }
        assert!(slept && !touching.is_empty(), "seed {seed}");
        scene.batch.clear();
        scene.batch.removed_bodies = scene.bodies.iter().map(|def| def.state.id).collect();
        scene.run(1);
        assert_eq!(scene.output.touches.len(), touching.len(), "seed {seed}");
    }
}

/// Small bodies that are jointed far from their centres, and then dropped, are what makes joints blow up.
#[test]
fn lopsided_linkages_gain_no_energy() {
    let kinds = [JointKind::REVOLUTE, JointKind::PRISMATIC, JointKind::WELD, JointKind::WHEEL];
    for seed in 0..60 {
        let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), Sandbox::new(&[]));
        scene.pen(5.0);
        let mut last = None;
        for place in 0..3 {
            let (size, position) =
                (0.05 + 0.5 * random.f32().powi(3), v(place as f32 * 2.0 - 2.0, random.f32() * 6.0 - 3.0));
            let body = scene.add(position, &[any_shape(&mut random, size)], |def| {
                (def.properties.mass, def.properties.inertia) = (size * size, 0.5 * size.powi(4));
            });
            if let Some(last) = last.replace(body) {
                let kind = kinds[random.usize(0..4)];
                scene.join(kind, [last, body], position, |def| {
                    def.limit = Limit { enabled: (kind != JointKind::WELD).into(), low: -0.5, high: 0.5 };
                });
            }
        }
        let (start, weight) =
            (scene.energy(), scene.dynamic().map(|def| def.properties.mass * 10.0).sum::<f32>());
        for step in 0..240 {
            scene.run(1);
            assert!(scene.energy() < start + 0.1 * weight, "seed {seed}, step {step}");
        }
    }
}

//! How well an island behaves must not depend on what else is in it, or in the world.

use enginebay_api::*;

use crate::sandbox::*;

const LINK: f32 = 0.2;

/// Hangs a chain of light links level from a point, with a load 2,000 times as heavy at its end.
fn wrecking_ball(scene: &mut Sandbox, pin: Vec2, links: usize) -> Vec<BodyId> {
    let mut ids = vec![BodyId::WORLD];
    for place in 0..=links {
        let (hinge, is_load) = (pin - v(place as f32 * LINK, 0.0), place == links);
        let (shape, mass) = if is_load { (ball(0.1), 200.0) } else { (block(LINK, 0.05), 0.1) };
        let id = scene.add(hinge - v(0.5 * LINK, 0.0), &[shape], |def| {
            (def.properties.mass, def.properties.inertia) = (mass, mass * LINK * LINK / 12.0);
        });
        scene.join(JointKind::REVOLUTE, [ids[place], id], hinge, |_| ());
        ids.push(id);
    }
    ids.split_off(1)
}

/// The sum of the gaps between its links, as a share of its length.
fn stretch(scene: &Sandbox, chain: &[BodyId]) -> f32 {
    let end = |id: BodyId, side: f32| {
        let state = scene.state(id);
        state.position + Rotation::new(state.angle).apply(v(0.5 * LINK * side, 0.0))
    };
    let gaps = chain.windows(2).map(|pair| (end(pair[0], -1.0) - end(pair[1], 1.0)).length());
    gaps.sum::<f32>() / (chain.len() as f32 * LINK)
}

#[test]
fn a_chain_of_any_length_stays_rigid() {
    for links in [1, 2, 10, 100, 1000] {
        let mut scene = Sandbox::new(&[]);
        let chain = wrecking_ball(&mut scene, Vec2::ZERO, links);
        for step in 0..100 {
            scene.run(1);
            assert!(stretch(&scene, &chain) < 0.002, "{links} links, step {step}");
        }
    }
}

#[test]
fn a_chain_stays_rigid_when_it_strikes_a_pile_of_any_size() {
    for base in [3, 12, 20, 50] {
        let mut scene = floored();

        pyramid(&mut scene, 0.2, base);
        let (chain, mut touches) = (wrecking_ball(&mut scene, v(0.0, 4.8), 20), Vec::<Touch>::new());
        for step in 0..120 {
            scene.run(1);
            assert!(stretch(&scene, &chain) < 0.002, "base {base}, step {step}");
            touches.extend(&scene.output.touches);
        }
        // Every body has one shape, so their indices agree.
        let links = chain[0].index..=chain[20].index;
        let is_box = |shape: ShapeId| (1..*links.start()).contains(&shape.index);
        let is_blow = |touch: &Touch| {
            [[touch.a, touch.b], [touch.b, touch.a]]
                .into_iter()
                .any(|[a, b]| is_box(a) && links.contains(&b.index))
        };
        assert!(touches.iter().any(is_blow), "base {base} was not struck");
    }
}

#[test]
fn bodies_elsewhere_change_nothing() {
    let ends = [0, 45].map(|base| {
        let mut scene = floored();
        let chain = wrecking_ball(&mut scene, v(-20.0, 10.0), 30);
        let tower: Vec<_> = (0..30)
            .map(|level| {
                scene.add(v(-5.0 + 0.02 * (level % 2) as f32, 2.5 + level as f32), &[block(1.0, 1.0)], |_| ())
            })
            .collect();
        pyramid(&mut scene, 10.0, base);
        scene.run(90);
        [chain[30], tower[29]].map(|id| scene.state(id).position)
    });
    for (alone, in_company) in ends[0].into_iter().zip(ends[1]) {
        assert!((alone - in_company).length() < 1e-3, "{ends:?}");
    }
}

/// From those that the direct solver takes to those that it leaves.
#[test]
fn a_heavy_cap_sinks_a_pyramid_of_any_base_by_under_half_a_percent() {
    for base in [2, 8, 20, 35, 60] {
        let mut scene = floored();
        scene.batch.world.sleep = Flag::OFF;
        scene.request.dt = 1.0 / 120.0;
        pyramid(&mut scene, 0.0, base);
        let height = base as f32 + 0.5;
        let cap = scene.add(v(0.5 * base as f32, height), &[block(1.0, 1.0)], |def| {
            (def.properties.mass, def.properties.inertia) = (300.0, 50.0);
        });
        scene.run(240);
        let sunk = height - scene.state(cap).position.y;
        assert!(sunk.abs() < 0.005 * height, "base {base}: {sunk} m");
        assert_eq!(scene.notices, "", "base {base}");
    }
}

#[test]
fn a_mesh_that_is_too_wide_to_hold_gives_a_notice() {
    let (mut scene, side) = (Sandbox::new(&[]), 50);
    let mut ids = Vec::new();
    for place in 0..side * side {
        let position = v((place % side) as f32, -((place / side) as f32));
        ids.push(scene.add(position, &[ball(0.3)], |_| ()));
        let neighbours = [(place % side > 0, 1, v(-0.5, 0.0)), (place >= side, side, v(0.0, 0.5))];
        for (_, back, toward) in neighbours.into_iter().filter(|&(exists, ..)| exists) {
            scene.join(JointKind::REVOLUTE, [ids[place - back], ids[place]], position + toward, |_| ());
        }
    }
    scene.join(JointKind::REVOLUTE, [BodyId::WORLD, ids[side / 2]], v((side / 2) as f32, 0.0), |_| ());
    scene.run(120);
    assert!(scene.notices.contains("a mesh of joints has stretched"), "{}", scene.notices);
}

#[test]
fn a_heap_that_is_too_wide_to_bear_a_load_gives_a_notice() {
    let mut scene = floored();
    pyramid(&mut scene, 0.0, 70);
    scene.add(v(35.0, 71.0), &[ball(1.0)], |def| (def.properties.mass, def.properties.inertia) = (1e5, 5e4));
    scene.run(60);
    assert!(scene.notices.contains("a heap has sunk into itself"), "{}", scene.notices);
}

#[test]
fn a_pyramid_gives_a_notice_if_it_settles_visibly() {
    for base in [20, 30, 70, 100] {
        let mut scene = floored();
        let top = *pyramid(&mut scene, 0.0, base).last().unwrap();
        scene.run(120);
        let sunk = base as f32 - 0.5 - scene.state(top).position.y;
        assert_eq!(scene.notices.contains("has sunk"), sunk > 0.1, "base {base}: {sunk} m");
    }
}

#[test]
fn a_heap_that_is_dropped_ten_metres_lands_dead() {
    let mut scene = floored();
    for side in [-1.0, 1.0] {
        scene.wall(v(19.5 * side, 30.0), &[block(2.0, 60.0)]);
    }
    for place in 0..70 * 70 {
        let (column, row) = ((place % 70) as f32, (place / 70) as f32);
        scene.add(v(0.52 * column + 0.26 * (row % 2.0) - 18.1, 10.0 + 0.52 * row), &[ball(0.25)], |_| ());
    }
    let mut lowest = f32::INFINITY;
    for step in 0..180 {
        scene.run(1);
        let middle = scene.dynamic().map(|def| def.state.position.y).sum::<f32>() / (70.0 * 70.0);
        lowest = lowest.min(middle);
        // It is 36 m high, and the overlaps that its landing has left are pushed out.
        assert!(middle < lowest + 0.1, "step {step}: {} m", middle - lowest);
    }
}

/// The hinge has the pair solved directly by itself, so only the pile's impulses from the iterative solver hold it up.
#[test]
fn a_mechanism_rests_on_a_pile_of_any_width() {
    for base in [12, 30, 60] {
        let mut scene = floored();
        scene.batch.world.sleep = Flag::OFF;
        pyramid(&mut scene, -0.5 * base as f32, base);
        let top = base as f32;
        let halves = [-0.2, 0.2].map(|x| scene.add(v(x, top + 0.2), &[block(0.4, 0.4)], |_| ()));
        scene.join(JointKind::REVOLUTE, halves, v(0.0, top + 0.2), |_| ());
        for step in 0..90 {
            scene.run(1);
            let tip = scene.bodies[scene.bodies.len() - 3].state.position.y + 0.5;
            for half in halves {
                let gap = scene.state(half).position.y - 0.2 - tip;
                assert!(gap.abs() < 0.01, "base {base}, step {step}: {gap} m");
            }
        }
    }
}

//! When and where a bounce happens within its step.

use std::f32::consts::TAU;

use enginebay_api::*;
use fastrand::Rng;

use crate::sandbox::{Sandbox, ball, between, block, slippery, table, v};

const SEEDS: u64 = 200;

/// A ball that reaches a cushion within a few steps, at any size, rate and direction. In the cushion's own frame, its
/// face is the line `y = -radius`, and the ball's centre arrives at the origin.
struct Shot {
    scene: Sandbox,
    random: Rng,
    angle: f32,
    radius: f32,
    restitution: f32,
    velocity: Vec2,
    /// Seconds.
    arrival: f32,
}

impl Shot {
    const STEPS: usize = 6;

    fn new(seed: u64) -> Shot {
        let (mut scene, mut random) = (table(), Rng::with_seed(seed));
        let dt = 1.0 / [30.0, 60.0, 120.0, 240.0][random.usize(..4)];
        let radius = [0.01, 0.0286, 0.1, 0.5][random.usize(..4)];
        let speed = between(&mut random, 2.0, 8.0) * radius / dt;
        let velocity = Rotation::new(-between(&mut random, 0.5, 1.0)).apply(v(speed, 0.0));
        let [angle, restitution, arrival] =
            [(0.0, TAU), (0.5, 1.0), (dt, 3.0 * dt)].map(|(low, high)| between(&mut random, low, high));
        scene.request.dt = dt;
        Shot { scene, random, angle, radius, restitution, velocity, arrival }
    }

    fn in_world(&self, local: Vec2) -> Vec2 {
        Rotation::new(self.angle).apply(local)
    }

    /// A solid disc of 1 kg.
    fn add_ball(&mut self, place: Vec2, velocity: Vec2, [restitution, friction]: [f32; 2]) -> BodyId {
        let (mut shape, velocity, radius) = (ball(self.radius), self.in_world(velocity), self.radius);
        (shape.surface.restitution, shape.surface.friction) = (restitution, friction);
        self.scene.add(self.in_world(place), &[shape], |def| {
            (def.state.velocity, def.properties.inertia) = (velocity, 0.5 * radius * radius)
        })
    }

    fn launch(&mut self, restitution: f32, friction: f32) -> BodyId {
        self.add_ball(self.velocity * -self.arrival, self.velocity, [restitution, friction])
    }

    /// One whose face is `depth` behind the cushion's. Lengths are in radii.
    fn add_slab(&mut self, kind: BodyKind, [depth, thickness]: [f32; 2], surface: [f32; 2]) -> BodyId {
        let (mut shape, angle) = (block(120.0 * self.radius, thickness * self.radius), self.angle);
        [shape.surface.restitution, shape.surface.friction] = surface;
        let center = self.in_world(v(0.0, -(1.0 + depth + 0.5 * thickness) * self.radius));
        self.scene.add(center, &[shape], |def| (def.properties.kind, def.state.angle) = (kind, angle))
    }

    /// Runs it. Returns how far a ball then is from where it would be at some velocity since its arrival, in radii.
    fn miss(&mut self, id: BodyId, velocity: Vec2) -> f32 {
        self.scene.run(Shot::STEPS);
        let expected = velocity * (Shot::STEPS as f32 * self.scene.request.dt - self.arrival);
        (self.scene.state(id).position - self.in_world(expected)).length() / self.radius
    }

    fn rebound(&self) -> Vec2 {
        v(self.velocity.x, -self.restitution * self.velocity.y)
    }
}

#[test]
fn a_ball_leaves_a_cushion_from_where_it_touched() {
    for seed in 0..SEEDS {
        let mut shot = Shot::new(seed);
        let id = shot.launch(shot.restitution, 0.0);
        shot.add_slab(BodyKind::STATIC, [0.0, 4.0], [0.0; 2]);
        let miss = shot.miss(id, shot.rebound());
        assert!(miss < 0.03, "seed {seed}: {miss}");
    }
}

/// The hinge takes the blow, which only the direct solver can tell.
#[test]
fn a_ball_leaves_the_middle_of_a_hinged_plank_from_where_it_touched() {
    for seed in 0..SEEDS {
        let mut shot = Shot::new(seed);
        let id = shot.launch(shot.restitution, 0.0);
        let plank = shot.add_slab(BodyKind::DYNAMIC, [0.0, 4.0], [0.0; 2]);
        let center = shot.scene.state(plank).position;
        shot.scene.join(JointKind::REVOLUTE, [BodyId::WORLD, plank], center, |_| ());
        let miss = shot.miss(id, shot.rebound());
        assert!(miss < 0.08, "seed {seed}: {miss}");
    }
}

/// A disc that grips keeps two thirds of its speed along the cushion.
#[test]
fn a_ball_that_grips_a_cushion_leaves_it_rolling() {
    for seed in 0..SEEDS {
        let mut shot = Shot::new(seed);
        let id = shot.launch(shot.restitution, 1.0);
        shot.add_slab(BodyKind::STATIC, [0.0, 4.0], [0.0, 1.0]);
        let miss = shot.miss(id, shot.rebound() - v(shot.velocity.x / 3.0, 0.0));
        assert!(miss < 0.03, "seed {seed}: {miss}");
    }
}

#[test]
fn a_bank_shot_sends_the_second_ball_where_it_was_aimed() {
    for (seed, grips) in (0..SEEDS).flat_map(|seed| [(seed, false), (seed, true)]) {
        let (mut shot, friction) = (Shot::new(seed), if grips { 1.0 } else { 0.0 });
        let rebound = shot.rebound() - v(friction * shot.velocity.x / 3.0, 0.0);
        let (way, cut) = (between(&mut shot.random, 2.0, 6.0), between(&mut shot.random, -0.2, 0.6));
        let heading = rebound * (1.0 / rebound.length());
        let line = Rotation::new(cut).apply(heading);
        shot.launch(shot.restitution, friction);
        shot.add_slab(BodyKind::STATIC, [0.0, 4.0], [0.0, friction]);
        let second = shot.add_ball((heading * way + line * 2.0) * shot.radius, Vec2::ZERO, [1.0, 0.0]);
        shot.scene.run(4 * Shot::STEPS);
        let expected = shot.in_world(line * rebound.dot(line));
        let error = (shot.scene.state(second).velocity - expected).length() / rebound.length();
        assert!(error < 0.05, "seed {seed}, grips {grips}: {error}");
    }
}

#[test]
fn a_dead_ball_does_not_reach_a_bumper_through_a_thin_wall() {
    for seed in 0..SEEDS {
        let mut shot = Shot::new(seed);
        let (id, depth) = (shot.launch(0.0, 0.0), between(&mut shot.random, 0.2, 0.7));
        shot.add_slab(BodyKind::STATIC, [depth, 4.0], [1.0, 0.0]);
        shot.add_slab(BodyKind::STATIC, [0.0, 0.15], [0.0; 2]);
        let miss = shot.miss(id, v(shot.velocity.x, 0.0));
        assert!(miss < 0.1, "seed {seed}: {miss}");
    }
}

/// The hinge gives it its spin at once, and a small bob has next to no inertia to take up.
#[test]
fn a_pendulum_that_is_given_a_speed_but_no_spin_keeps_it() {
    for speed in [2.0, 6.0, 12.0, 24.0] {
        let mut scene = table();
        let bob = scene.add(v(-0.5, 0.0), &[ball(0.03)], |def| def.state.velocity = v(0.0, -speed));
        scene.join(JointKind::REVOLUTE, [BodyId::WORLD, bob], Vec2::ZERO, |_| ());
        scene.run(10);
        let share = scene.state(bob).velocity.length() / speed;
        assert!((share - 1.0).abs() < 0.01, "{speed} m/s: {share}");
    }
}

#[test]
fn a_deep_heap_of_lively_balls_comes_to_rest() {
    let (mut scene, mut random) = (Sandbox::new(&[]), Rng::with_seed(1));
    scene.request.dt = 1.0 / 240.0;
    scene.pen(10.0);
    let [mut shape] = slippery(ball(0.3), 0.8);
    shape.surface.friction = 0.6;
    for place in 0..784 {
        let cell = v((place % 28) as f32, (place / 28) as f32) * 0.7;
        scene.add(cell - v(9.5 - 0.08 * random.f32(), 9.5), &[shape], |_| ());
    }
    scene.run(1200);
    let fastest = scene.dynamic().map(|def| def.state.velocity.length()).fold(0.0, f32::max);
    assert!(fastest < 1.0, "{fastest} m/s");
}

//! Builds scenes for the engine, and measures them.

use std::ops::{Deref, DerefMut};

use enginebay_api::*;
use enginebay_builtin::Builtin;
use enginebay_rig::Rig;
pub use enginebay_rig::circle as ball;

/// The shared rig, with the bodies' definitions beside it.
pub struct Sandbox {
    rig: Rig<Builtin>,
    /// By index, with their newest states.
    pub bodies: Vec<BodyDef>,
}

impl Deref for Sandbox {
    type Target = Rig<Builtin>;
    fn deref(&self) -> &Rig<Builtin> {
        &self.rig
    }
}

impl DerefMut for Sandbox {
    fn deref_mut(&mut self) -> &mut Rig<Builtin> {
        &mut self.rig
    }
}

pub fn v(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

pub fn block(width: f32, height: f32) -> ShapeDef {
    enginebay_rig::rectangle(Vec2::ZERO, width, height)
}

/// The links of a chain through some points.
pub fn chain(points: &[Vec2]) -> Vec<ShapeDef> {
    let link = |i: usize| Geometry::Segment {
        a: points[i - 1],
        b: points[i],
        previous: i.checked_sub(2).map(|before| points[before]),
        next: points.get(i + 1).copied(),
    };
    (1..points.len()).map(|i| ShapeDef::new(link(i))).collect()
}

/// A shape of any kind, about `size` in radius.
pub fn any_shape(random: &mut fastrand::Rng, size: f32) -> ShapeDef {
    let hexagon = [(1.0, 0.0), (0.5, 0.8), (-0.5, 0.8), (-1.0, 0.0), (-0.5, -0.8), (0.5, -0.8)];
    match random.u8(0..5) {
        0 => ball(size),
        1 => block(1.6 * size, size),
        2 => ShapeDef { radius: 0.3 * size, ..block(size, size) },
        3 => ShapeDef::new(Geometry::Capsule {
            a: v(-0.6, 0.0) * size,
            b: v(0.6, 0.0) * size,
            radius: 0.4 * size,
        }),
        _ => {
            ShapeDef::new(Geometry::Polygon { vertices: &hexagon.map(|(x, y)| v(x, y) * size), radius: 0.0 })
        }
    }
}

impl Sandbox {
    /// With a gravity of 10, at 60 Hz.
    pub fn new(settings: &[(&str, f64)]) -> Sandbox {
        Sandbox { rig: Rig::with(10.0, settings), bodies: Vec::new() }
    }

    /// Adds a dynamic body of 1 kg, as `edit` leaves it.
    pub fn add(&mut self, position: Vec2, shapes: &[ShapeDef], edit: impl FnOnce(&mut BodyDef)) -> BodyId {
        let reaches = shapes.iter().flat_map(|shape| shape.core().iter().map(|p| p.length() + shape.radius));
        let reach = reaches.fold(0.05, f32::max);
        let def = self.rig.add(BodyKind::DYNAMIC, position.x, position.y, shapes);
        def.properties.inertia = 0.4 * reach * reach;
        edit(def);
        self.bodies.push(*def);
        def.state.id
    }

    pub fn wall(&mut self, position: Vec2, shapes: &[ShapeDef]) -> BodyId {
        self.add(position, shapes, |def| def.properties.kind = BodyKind::STATIC)
    }

    /// A closed square of thin walls, from `-half` to `half`.
    pub fn pen(&mut self, half: f32) {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        self.wall(Vec2::ZERO, &chain(&corners.map(|(x, y)| v(x, y) * half)));
    }

    /// Joins two bodies, as they are placed, at a point of the world.
    pub fn join(
        &mut self,
        kind: JointKind,
        [a, b]: [BodyId; 2],
        point: Vec2,
        edit: impl FnOnce(&mut JointDef),
    ) -> JointId {
        let frames = [a, b].map(|id| {
            let state = if id.is_world() { BodyState::default() } else { self.state(id) };
            JointFrame {
                anchor: Rotation::new(state.angle).undo(point - state.position),
                angle: -state.angle,
            }
        });
        let def = self.rig.join(kind, a, b);
        [def.frame_a, def.frame_b] = frames;
        edit(def);
        def.id
    }

    /// Adds a gear, a pulley, or a motor or friction joint between two origins.
    pub fn link(&mut self, kind: JointKind, [a, b]: [BodyId; 2], supplement: JointSupplement) -> JointId {
        let id = self.rig.join(kind, a, b).id;
        self.supplement.joints.push(JointSupplement { id, ..supplement });
        id
    }

    /// Gives a supplement to each shape of the body that was added last.
    pub fn supplement_last(&mut self, supplement: SurfaceSupplement) {
        let Rig { batch, supplement: all, .. } = &mut self.rig;
        let shapes = batch.as_batch().shapes_of(batch.added_bodies.last().unwrap());
        all.surfaces.extend(shapes.iter().map(|shape| SurfaceSupplement { id: shape.id, ..supplement }));
    }

    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            self.rig.run(1);
            self.rig.touches.clear();
            self.rig
                .output
                .bodies
                .iter()
                .for_each(|state| self.bodies[state.id.index as usize].state = *state);
        }
    }

    /// One of the engine's counts for the last step.
    pub fn count(&mut self, name: &str) -> f64 {
        self.engine.statistics().unwrap().iter().find(|statistic| statistic.name == name).unwrap().value
    }

    pub fn state(&self, id: BodyId) -> BodyState {
        self.bodies[id.index as usize].state
    }

    pub fn dynamic(&self) -> impl Iterator<Item = &BodyDef> {
        self.bodies.iter().filter(|def| def.properties.kind == BodyKind::DYNAMIC)
    }

    /// Kinetic and potential, in joules.
    pub fn energy(&self) -> f32 {
        let of = |BodyDef { state, properties, .. }: &BodyDef| {
            properties.mass
                * (0.5 * state.velocity.length_squared() - self.batch.world.gravity.dot(state.position))
                + 0.5 * properties.inertia * state.spin * state.spin
        };
        self.dynamic().map(of).sum()
    }
}

/// Of boxes of 1 m, on y = 0, with its left foot at `left`. Returns its boxes, the top one last.
pub fn pyramid(scene: &mut Sandbox, left: f32, base: usize) -> Vec<BodyId> {
    loose_pyramid(scene, v(left, 0.0), base, 0.0)
}

/// The same with its left foot anywhere, and a gap in metres between its boxes.
pub fn loose_pyramid(scene: &mut Sandbox, foot: Vec2, base: usize, gap: f32) -> Vec<BodyId> {
    let places = (0..base).flat_map(|row| (0..base - row).map(move |column| (row as f32, column as f32)));
    places
        .map(|(row, column)| {
            scene.add(
                foot + v(0.5, 0.5) + v(column + 0.5 * row, row) * (1.0 + gap),
                &[block(1.0, 1.0)],
                |_| (),
            )
        })
        .collect()
}

pub fn floored() -> Sandbox {
    let mut scene = Sandbox::new(&[]);
    scene.wall(v(0.0, -1.0), &[block(400.0, 2.0)]);
    scene
}

pub fn between(random: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// With no gravity, and no threshold for bounces.
pub fn table() -> Sandbox {
    let mut scene = Sandbox::new(&[]);
    (scene.batch.world.gravity, scene.batch.world.bounce_threshold) = (Vec2::ZERO, 0.0);
    scene
}

pub fn slippery(mut shape: ShapeDef, restitution: f32) -> [ShapeDef; 1] {
    (shape.surface.friction, shape.surface.restitution) = (0.0, restitution);
    [shape]
}

//! Drives the engine as a host would, through its trait alone.

use enginebay_api::*;
use enginebay_builtin::Builtin;

pub const DT: f32 = 1.0 / 60.0;

pub struct Rig {
    engine: Builtin,
    /// What the next step will apply.
    pub batch: BatchBuffer,
    pub output: Output,
    /// By index, with their newest states.
    pub bodies: Vec<BodyDef>,
    shapes_made: u32,
    joints_made: u32,
}

pub fn v(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

pub fn ball(radius: f32) -> ShapeDef {
    ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius })
}

pub fn block(width: f32, height: f32) -> ShapeDef {
    let vertices =
        &[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| v(x * width, y * height));
    ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 })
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

impl Rig {
    pub fn new(settings: &[(&str, f64)]) -> Rig {
        let mut config = Config::new(&Builtin::describe().unwrap());
        for &(name, value) in settings {
            if name == "threads" { config.threads = value as u32 } else { config.set(name, value) }
        }
        let world = WorldSettings { gravity: v(0.0, -10.0), touches: Flag::ON, ..WorldSettings::default() };
        Rig {
            engine: Builtin::create(&config).unwrap(),
            batch: BatchBuffer { world, ..BatchBuffer::default() },
            output: Output::default(),
            bodies: Vec::new(),
            shapes_made: 0,
            joints_made: 0,
        }
    }

    /// Adds a dynamic body of 1 kg, as `edit` leaves it.
    pub fn add(&mut self, position: Vec2, shapes: &[ShapeDef], edit: impl FnOnce(&mut BodyDef)) -> BodyId {
        let id = BodyId { index: self.bodies.len() as u32, generation: 1 };
        let reaches = shapes.iter().flat_map(|shape| shape.core().iter().map(|p| p.length() + shape.radius));
        let reach = reaches.fold(0.05, f32::max);
        let mut def = BodyDef {
            state: BodyState { id, position, ..BodyState::default() },
            properties: BodyProperties { inertia: 0.4 * reach * reach, ..BodyProperties::default() },
            first_shape: self.batch.shapes.len() as u32,
            shape_count: shapes.len() as u32,
        };
        edit(&mut def);
        for shape in shapes {
            self.batch
                .shapes
                .push(ShapeDef { id: ShapeId { index: self.shapes_made, generation: 1 }, ..*shape });
            self.shapes_made += 1;
        }
        self.batch.added_bodies.push(def);
        self.bodies.push(def);
        id
    }

    pub fn wall(&mut self, position: Vec2, shapes: &[ShapeDef]) -> BodyId {
        self.add(position, shapes, |def| def.properties.kind = BodyKind::STATIC)
    }

    /// A closed square of thin walls, from `-half` to `half`.
    pub fn pen(&mut self, half: f32) {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        self.wall(Vec2::ZERO, &chain(&corners.map(|(x, y)| v(x, y) * half)));
    }

    /// Joins two unturned bodies at a point of the world.
    pub fn join(
        &mut self,
        kind: JointKind,
        [a, b]: [BodyId; 2],
        point: Vec2,
        edit: impl FnOnce(&mut JointDef),
    ) {
        let frame = |id: BodyId| {
            let origin = if id.is_world() { Vec2::ZERO } else { self.state(id).position };
            JointFrame { anchor: point - origin, angle: 0.0 }
        };
        let id = JointId { index: self.joints_made, generation: 1 };
        let mut def =
            JointDef { id, kind, a, b, frame_a: frame(a), frame_b: frame(b), ..JointDef::default() };
        edit(&mut def);
        self.joints_made += 1;
        self.batch.added_joints.push(def);
    }

    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            let request = StepRequest { dt: DT, ..StepRequest::default() };
            self.engine.tick(&self.batch.as_batch(), &request, &mut self.output).unwrap();
            self.batch.clear();
            self.output.bodies.iter().for_each(|state| self.bodies[state.id.index as usize].state = *state);
        }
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

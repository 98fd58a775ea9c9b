//! Drives an engine as a host would, through its traits alone, for the tests of each engine.
//!
//! This crate knows no host crate and no particular engine.

pub mod shared;

use enginebay_api::*;

/// An engine, the batch that it gets next, and what it has reported. Indices count up in the order of adding.
pub struct Rig<E> {
    pub engine: E,
    pub batch: BatchBuffer,
    /// Of that batch.
    pub supplement: Supplement,
    /// A step of 1/60 s, with contacts and reactions, until it is changed.
    pub request: StepRequest,
    /// Of the last step.
    pub output: Output,
    /// The latest of each body, by its index.
    pub states: Vec<BodyState>,
    /// Of all steps.
    pub touches: Vec<Touch>,
    /// Of all steps.
    pub notices: String,
    shape_count: u32,
    joint_count: u32,
}

impl<E: Plugin> Rig<E> {
    /// With default settings, and so much gravity toward -y.
    pub fn new(gravity: f32) -> Self {
        Rig::with(gravity, &[])
    }

    /// `settings` are the engine's own, and `threads`.
    pub fn with(gravity: f32, settings: &[(&str, f64)]) -> Self {
        let mut config = Config::new(&E::describe().unwrap());
        for &(name, value) in settings {
            if name == "threads" { config.threads = value as u32 } else { config.set(name, value) }
        }
        let world =
            WorldSettings { gravity: Vec2::new(0.0, -gravity), touches: Flag::ON, ..Default::default() };
        Rig {
            engine: E::create(&config).unwrap(),
            batch: BatchBuffer { world, ..BatchBuffer::default() },
            supplement: Supplement::default(),
            request: StepRequest { dt: 1.0 / 60.0, contacts: Flag::ON, reactions: Flag::ON },
            output: Output::default(),
            states: Vec::new(),
            touches: Vec::new(),
            notices: String::new(),
            shape_count: 0,
            joint_count: 0,
        }
    }

    /// Adds a body of 1 kg, with the inertia of a cube of 1 m. It and its shapes can be changed in `batch` until the
    /// next step.
    pub fn add(&mut self, kind: BodyKind, x: f32, y: f32, shapes: &[ShapeDef]) -> &mut BodyDef {
        let id = BodyId { index: self.states.len() as u32, generation: 1 };
        let def = BodyDef {
            state: BodyState { id, position: Vec2::new(x, y), ..BodyState::default() },
            properties: BodyProperties { kind, inertia: 1.0 / 6.0, ..BodyProperties::default() },
            first_shape: self.batch.shapes.len() as u32,
            shape_count: shapes.len() as u32,
        };
        for shape in shapes {
            self.batch
                .shapes
                .push(ShapeDef { id: ShapeId { index: self.shape_count, generation: 1 }, ..*shape });
            self.shape_count += 1;
        }
        self.states.push(def.state);
        self.batch.added_bodies.push_mut(def)
    }

    /// Adds a square of 1 m.
    pub fn cube(&mut self, kind: BodyKind, x: f32, y: f32) -> &mut BodyDef {
        self.add(kind, x, y, &[rectangle(Vec2::ZERO, 1.0, 1.0)])
    }

    /// The supplement of the shape that was added last.
    pub fn surface(&mut self) -> &mut SurfaceSupplement {
        let id = self.batch.shapes.last().unwrap().id;
        self.supplement.surfaces.push_mut(SurfaceSupplement { id, ..SurfaceSupplement::default() })
    }

    /// Joins two bodies at their origins.
    pub fn join(&mut self, kind: JointKind, a: BodyId, b: BodyId) -> &mut JointDef {
        let id = JointId { index: self.joint_count, generation: 1 };
        self.joint_count += 1;
        self.batch.added_joints.push_mut(JointDef { id, kind, a, b, ..JointDef::default() })
    }

    /// Applies the batch and takes so many steps. Returns `states`.
    pub fn run(&mut self, steps: usize) -> &[BodyState] {
        for _ in 0..steps {
            if !self.supplement.is_empty() {
                self.supplement.sort();
                self.engine.supplement(&self.supplement).unwrap();
                self.supplement.clear();
            }
            self.engine.tick(&self.batch.as_batch(), &self.request, &mut self.output).unwrap();
            let added = self.batch.added_bodies.iter().map(|def| &def.state);
            for state in added.chain(&self.output.bodies) {
                self.states[state.id.index as usize] = *state;
            }
            self.batch.clear();
            self.touches.extend(&self.output.touches);
            self.notices += &self.output.notice;
        }
        &self.states
    }
}

pub fn circle(radius: f32) -> ShapeDef {
    ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius })
}

pub fn rectangle(center: Vec2, width: f32, height: f32) -> ShapeDef {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let vertices = &corners.map(|(x, y)| center + Vec2::new(x * width, y * height));
    ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 })
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

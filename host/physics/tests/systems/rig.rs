//! A world on the built-in engine, and the bodies that the tests use.

use enginebay_api::*;
use enginebay_builtin::Builtin;
use enginebay_world::*;

/// The built-in engine, with a count of the bodies that it is asked to create or destroy.
pub struct Watched {
    engine: Builtin,
    pub churn: usize,
    pub crashes: bool,
}

impl Engine for Watched {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.churn += batch.added_bodies.len() + batch.removed_bodies.len();
        self.engine.apply(batch)
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.engine.supplement(supplement)
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        if self.crashes { Err("crashed".into()) } else { self.engine.step(request, output) }
    }
}

pub struct Rig {
    pub world: World,
    pub engine: Watched,
}

impl Rig {
    pub fn new(mut world: World) -> Rig {
        let engine = Builtin::create(&Config::new(&Builtin::describe().unwrap())).unwrap();
        let mut engine = Watched { engine, churn: 0, crashes: false };
        world.build(&mut engine).unwrap();
        Rig { world, engine }
    }

    pub fn ticks(&mut self, count: u32) {
        (0..count).for_each(|_| _ = self.world.tick(&mut self.engine).unwrap());
    }

    pub fn seconds(&mut self, seconds: f64) {
        self.ticks((seconds * self.world.settings().hz).round() as u32);
    }

    /// One tick, which the engine fails at and a new one completes.
    pub fn crash(&mut self) {
        self.engine.crashes = true;
        self.world.tick(&mut self.engine).unwrap_err();
        *self = Rig::new(self.world.clone());
        self.ticks(1);
    }

    pub fn body(&self, id: BodyId) -> &Body {
        self.world.body(id).unwrap()
    }

    pub fn motion(&self, id: BodyId) -> Motion {
        self.body(id).motion()
    }

    pub fn pools(&self) -> PoolCounts {
        self.world.pool_counts().unwrap()
    }
}

/// At 100 Hz, with this much gravity along -y.
pub fn world(gravity: f32) -> World {
    World::new(Settings { gravity: Vec2::new(0.0, -gravity), hz: 100.0, ..Settings::default() }).unwrap()
}

fn solid(geometry: Geometry, density: f32) -> BodySpec {
    BodySpec { shapes: vec![ShapeSpec::new(ShapeDef::new(geometry), density)], ..BodySpec::default() }
}

pub fn ball(radius: f32, density: f32) -> BodySpec {
    solid(Geometry::Circle { center: Vec2::ZERO, radius }, density)
}

pub fn block(width: f32, height: f32, density: f32) -> BodySpec {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let vertices = &corners.map(|(x, y)| Vec2::new(x * width, y * height));
    solid(Geometry::Polygon { vertices, radius: 0.0 }, density)
}

/// With its top at y = 0.
pub fn floor() -> BodySpec {
    BodySpec { kind: BodyKind::STATIC, ..block(100.0, 2.0, 1.0).at(0.0, -1.0) }
}

pub fn area(min: [f32; 2], max: [f32; 2]) -> Option<Bounds> {
    Some(Bounds { min: Vec2::new(min[0], min[1]), max: Vec2::new(max[0], max[1]) })
}

pub trait Placed {
    fn at(self, x: f32, y: f32) -> Self;
    fn moving(self, x: f32, y: f32) -> Self;
}

impl Placed for BodySpec {
    fn at(self, x: f32, y: f32) -> BodySpec {
        BodySpec { motion: Motion { position: Vec2::new(x, y), ..self.motion }, ..self }
    }

    fn moving(self, x: f32, y: f32) -> BodySpec {
        BodySpec { motion: Motion { velocity: Vec2::new(x, y), ..self.motion }, ..self }
    }
}

pub fn add_named(world: &mut World, spec: BodySpec) -> (BodyId, Serial) {
    let id = world.add_body(&BodySpec { name: Some("named".into()), ..spec }).unwrap();
    (id, world.body(id).unwrap().serial())
}

#[track_caller]
pub fn assert_near(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "{found} is not within {within} of {wanted}");
}

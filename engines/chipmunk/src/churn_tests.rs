//! Chipmunk aborts when its islands of sleepers are handled out of turn. This throws every kind of edit at a
//! small heap that keeps falling asleep.

use enginebay_api::*;
use fastrand::Rng;

use crate::Chipmunk;

const BODIES: u32 = 14;

/// Keeps a world as the host would, and writes batches that obey the ABI.
struct Host {
    rng: Rng,
    bodies: Vec<BodyDef>,
    joints: Vec<JointDef>,
    batch: BatchBuffer,
    supplement: Supplement,
}

impl Host {
    fn state(&mut self, id: BodyId, kind: BodyKind) -> BodyState {
        let position = Vec2::new(self.rng.f32() * 6.0 - 3.0, 0.5 + self.rng.f32() * 2.0);
        let asleep = kind == BodyKind::DYNAMIC && self.rng.bool();
        BodyState { id, position, angle: self.rng.f32(), asleep: asleep.into(), ..BodyState::default() }
    }

    fn properties(&mut self) -> BodyProperties {
        BodyProperties {
            kind: BodyKind(self.rng.u32(..10).min(BodyKind::DYNAMIC.0)),
            enabled: (self.rng.u32(..8) > 0).into(),
            fixed_rotation: (self.rng.u32(..4) == 0).into(),
            linear_damping: 5.0,
            angular_damping: 5.0,
            ..BodyProperties::default()
        }
    }

    fn add(&mut self, id: BodyId) -> BodyDef {
        let vertices = &[Vec2::new(-0.4, -0.3), Vec2::new(0.4, -0.3), Vec2::new(0.0, 0.6)];
        let outline = match self.rng.u32(..3) {
            0 => Geometry::Circle { center: Vec2::ZERO, radius: 0.4 },
            1 => Geometry::Capsule { a: Vec2::X * -0.3, b: Vec2::X * 0.3, radius: 0.2 },
            _ => Geometry::Polygon { vertices, radius: 0.0 },
        };
        let (properties, first_shape) = (self.properties(), self.batch.shapes.len() as u32);
        let def = BodyDef { state: self.state(id, properties.kind), properties, first_shape, shape_count: 1 };
        let sensor = (self.rng.u32(..6) == 0).into();
        self.batch.shapes.push(ShapeDef { id: shape_of(id), sensor, ..ShapeDef::new(outline) });
        self.resurface(shape_of(id));
        self.batch.added_bodies.push(def);
        def
    }

    fn resurface(&mut self, id: ShapeId) {
        let mut sometimes = |value: f32| if self.rng.u32(..5) == 0 { value } else { 0.0 };
        self.supplement.surfaces.push(SurfaceSupplement {
            id,
            one_way: Vec2::Y * sometimes(1.0),
            surface_speed: sometimes(0.1),
            rolling_resistance: sometimes(0.1) + sometimes(0.1),
            passes_one_way: (sometimes(1.0) > 0.0).into(),
        });
    }

    fn detach(&mut self, id: BodyId) {
        let gone = self.joints.extract_if(.., |joint| joint.a == id || joint.b == id);
        self.batch.removed_joints.extend(gone.map(|joint| joint.id));
    }

    fn join(&mut self) {
        let [a, b] = [(); 2].map(|()| self.bodies[self.rng.usize(..self.bodies.len())]);
        let index = b.state.id.index;
        let ends = [a.properties, b.properties];
        if a.state.id != b.state.id
            && ends.iter().all(|end| end.enabled.is_on())
            && ends.iter().any(|end| end.kind == BodyKind::DYNAMIC)
            && self.joints.iter().all(|joint| joint.id.index != index)
        {
            let (id, kind) = (JointId { index, generation: 1 }, JointKind(self.rng.u32(..8)));
            // A gear would need two joints of its own.
            let kind = if kind == JointKind::GEAR { JointKind::FRICTION } else { kind };
            if kind.0 > JointKind::GEAR.0 {
                let (ground_a, ground_b) = (Vec2::new(-1.0, 5.0), Vec2::new(1.0, 5.0));
                let rope =
                    JointSupplement { id, ratio: 1.0, rope: 9.0, ground_a, ground_b, ..Default::default() };
                self.supplement.joints.push(JointSupplement { max_force: 5.0, max_torque: 1.0, ..rope });
            }
            let joint =
                JointDef { id, kind, a: a.state.id, b: b.state.id, length: 1.0, ..JointDef::default() };
            self.joints.push(joint);
            self.batch.added_joints.push(joint);
        }
    }

    fn edit(&mut self) {
        let index = self.rng.usize(..self.bodies.len());
        let BodyDef { state: BodyState { id, .. }, mut properties, .. } = self.bodies[index];
        match self.rng.u32(..6) {
            0 => {
                self.detach(id);
                self.batch.removed_bodies.push(id);
                self.bodies[index] = self.add(BodyId { generation: id.generation + 1, ..id });
                self.join();
            }
            choice @ (1 | 2) => {
                if choice == 2 {
                    self.detach(id);
                    properties = self.properties();
                    self.bodies[index].properties = properties;
                }
                let (state, properties_changed) = (self.state(id, properties.kind), (choice == 2).into());
                let change = BodyChange { state, properties, state_changed: Flag::ON, properties_changed };
                self.batch.changed_bodies.push(change);
            }
            3 => {
                let surface = Surface { group: self.rng.u32(..2), restitution: 0.3, ..Surface::default() };
                self.batch.changed_shapes.push(ShapeChange { id: shape_of(id), surface });
                self.resurface(shape_of(id));
            }
            4 if properties.kind == BodyKind::DYNAMIC && properties.enabled.is_on() => {
                let wake = self.rng.bool().into();
                self.batch.impulses.push(Push { body: id, linear: Vec2::X, angular: 0.0, wake });
            }
            _ => self.join(),
        }
    }

    fn add_floor(&mut self) {
        let id = BodyId { index: BODIES, generation: 1 };
        let floor = ShapeDef::new(Geometry::Capsule {
            a: Vec2::new(-50.0, -5.0),
            b: Vec2::new(50.0, -5.0),
            radius: 5.0,
        });
        self.batch.added_bodies.push(BodyDef {
            state: BodyState { id, ..BodyState::default() },
            properties: BodyProperties { kind: BodyKind::STATIC, ..BodyProperties::default() },
            first_shape: self.batch.shapes.len() as u32,
            shape_count: 1,
        });
        self.batch.shapes.push(ShapeDef { id: shape_of(id), ..floor });
    }
}

fn shape_of(BodyId { index, generation }: BodyId) -> ShapeId {
    ShapeId { index, generation }
}

#[test]
fn no_run_of_edits_trips_an_assertion() {
    let mut config = Config::new(&Chipmunk::describe().unwrap());
    config.set("sleep_time", 0.05);
    config.set("idle_speed", 1.0);
    let request = StepRequest { dt: 1.0 / 60.0, contacts: Flag::ON, reactions: Flag::ON };
    let (mut output, mut sleeps) = (Output::default(), 0);
    for seed in 0..40 {
        let mut engine = Chipmunk::create(&config).unwrap();
        let mut host = Host {
            rng: Rng::with_seed(seed),
            bodies: vec![],
            joints: vec![],
            batch: Default::default(),
            supplement: Default::default(),
        };
        host.batch.world.touches = Flag::ON;
        host.add_floor();
        host.bodies = (0..BODIES).map(|index| host.add(BodyId { index, generation: 1 })).collect();
        (0..5).for_each(|_| host.join());
        for tick in 1..2000 {
            host.supplement.sort();
            engine.supplement(&std::mem::take(&mut host.supplement)).unwrap();
            engine.tick(&host.batch.as_batch(), &request, &mut output).unwrap();
            assert!(output.bodies.iter().all(|state| state.position.is_finite()), "seed {seed}, tick {tick}");
            sleeps += output.bodies.iter().filter(|state| state.asleep.is_on()).count();
            host.batch.clear();
            if host.rng.u32(..8) == 0 {
                host.edit();
            }
        }
    }
    assert!(sleeps > 1000, "only {sleeps} bodies fell asleep");
}

//! Random calls with sound, odd and absurd arguments. None may panic, and one that is refused must change nothing.

use std::collections::HashSet;

use crate::*;

/// The same seed makes the same call on any world.
struct Caller<'h> {
    random: fastrand::Rng,
    handles: &'h mut Handles,
}

/// All that a world has ever given out.
#[derive(Default)]
struct Handles {
    bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    emitters: Vec<EmitterId>,
    fluids: Vec<FluidId>,
}

const ODD: [f32; 14] =
    [0.0, -0.0, -1.0, 1e-40, 1e-20, 1e-6, 1e-3, 1e3, 9e6, -9e6, 1e20, f32::MAX, f32::NEG_INFINITY, f32::NAN];

fn pick<T: Copy>(random: &mut fastrand::Rng, known: &[T], from_bits: fn(u64) -> T) -> T {
    match random.u8(..30) {
        _ if known.is_empty() => from_bits(0),
        0 => from_bits(random.u64(..) | 1 << 62),
        1 => from_bits(u64::MAX),
        _ => known[known.len() - 1 - random.usize(..known.len().min(25))],
    }
}

impl Caller<'_> {
    fn size(&mut self) -> f32 {
        if self.random.u8(..14) == 0 {
            ODD[self.random.usize(..ODD.len())]
        } else {
            0.1 + self.random.f32() * 2.0
        }
    }

    fn number(&mut self) -> f32 {
        self.size() * [-2.0, 1.0, 2.0][self.random.usize(..3)]
    }

    fn point(&mut self) -> [f32; 2] {
        [self.number(), self.number()]
    }

    fn name(&mut self) -> &'static str {
        ["a", "b", "c", "d", "a.head", "", "\u{1b}[2J", "\"é\\"][self.random.usize(..8)]
    }

    fn kind(&mut self) -> BodyKind {
        [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][self.random.usize(..6).min(2)]
    }

    fn id(&mut self) -> BodyId {
        pick(&mut self.random, &self.handles.bodies, BodyId::from_bits)
    }

    fn joint_id(&mut self) -> JointId {
        pick(&mut self.random, &self.handles.joints, JointId::from_bits)
    }

    fn shape(&mut self) -> Shape {
        let points = Vec::from_iter((0..self.random.usize(..7)).map(|_| self.point()));
        let shape = match self.random.u8(..9) {
            0 => Shape::polygon(points),
            1 => Shape::chain(points),
            2 => Shape::closed_chain(points),
            3 => Shape::segment(self.point(), self.point()),
            4 => Shape::capsule(self.point(), self.point(), self.size()),
            5 | 6 => Shape::circle(self.size()),
            _ => Shape::rectangle(self.size(), self.size()),
        };
        (0..self.random.u8(..3)).fold(shape, |shape, _| match self.random.u8(..12) {
            0 => shape.offset(self.point()),
            1 => shape.rotation(self.number()),
            2 => shape.round(self.size() / 9.0),
            3 => shape.density(self.size()),
            4 => shape.friction(self.size()),
            5 => shape.restitution(self.size() / 2.0),
            6 => shape.sensor(),
            7 => shape.category(self.random.u32(..4)).mask(self.random.u32(..4)).group(self.random.u32(..2)),
            8 => shape.one_way(self.point()),
            9 => shape.surface_speed(self.number()),
            10 => shape.rolling_resistance(self.size()),
            _ => shape.name(self.name()),
        })
    }

    fn character(&mut self) -> Character {
        Character::new(self.size(), self.size()).max_slope(self.size() / 2.0).step_height(self.size())
    }

    fn body(&mut self) -> Body {
        let body = Body::new(self.kind()).shape(self.shape()).at(self.point());
        (0..self.random.u8(..4)).fold(body, |body, _| match self.random.u8(..12) {
            0 => body.shape(self.shape()),
            1 => body.angle(self.number()).spin(self.number()),
            2 => body.velocity(self.point()),
            3 => body.name(self.name()),
            4 => body.mass(self.size()),
            5 => body.center_of_mass(self.point()),
            6 => body.damping(self.size(), self.size()),
            7 => body.gravity_scale(self.number()),
            8 => body.fixed_rotation().never_sleep(),
            9 => body.bullet(),
            10 => body.asleep(),
            _ => body.character(self.character()),
        })
    }

    fn joint(&mut self) -> Joint {
        let (a, b, at, other) = (self.id(), self.id(), self.point(), self.point());
        let joint = match self.random.u8(..9) {
            0 => Joint::revolute(a, b, at),
            1 => Joint::weld(a, b, at),
            2 => Joint::prismatic(a, b, at, other),
            3 => Joint::wheel(a, b, at, other),
            4 => Joint::distance(a, b, at, other),
            5 => Joint::pulley(a, b, [at, other], [self.point(), self.point()], self.size()),
            6 => Joint::gear(self.joint_id(), self.joint_id(), self.number()),
            7 => Joint::drive(a, b, self.size(), self.size()),
            _ => Joint::friction(a, b, self.size(), self.size()),
        };
        (0..self.random.u8(..3)).fold(joint, |joint, _| match self.random.u8(..7) {
            0 => joint.name(self.name()),
            1 => joint.length(self.size()),
            2 => joint.limits(self.number(), self.size()),
            3 => joint.spring(self.size(), self.size()),
            4 => joint.motor(self.number(), self.size()),
            5 => joint.collide(),
            _ => joint.break_force(self.size()).break_torque(self.size()),
        })
    }

    fn fluid(&mut self) -> Fluid {
        let fluid = if self.random.bool() {
            Fluid::rectangle(self.point(), self.point())
        } else {
            Fluid::everywhere()
        };
        fluid.density(self.size()).current(self.point())
    }

    fn emitter(&mut self) -> Emitter {
        let emitter = Emitter::new(self.body()).rate(self.size() * 9.0).cap(self.random.u32(..4));
        match self.random.u8(..4) {
            0 => emitter.lifetime(self.size() / 9.0),
            1 => emitter.remove_on_contact(),
            2 => emitter.on(self.id()),
            _ => emitter.spread([self.size(), self.size()], self.size(), self.size()),
        }
    }

    fn change(&mut self, world: &mut World) -> Outcome {
        let (id, joint, point, number, size) =
            (self.id(), self.joint_id(), self.point(), self.number(), self.size());
        let emitter = pick(&mut self.random, &self.handles.emitters, EmitterId::from_bits);
        let fluid = pick(&mut self.random, &self.handles.fluids, FluidId::from_bits);
        let shapes = if self.random.bool() { Shapes::from(id) } else { (id, self.name()).into() };
        match self.random.u8(..58) {
            0 => world.add_fluid(self.fluid()).map(|it| self.handles.fluids.push(it)),
            1 => world.add_emitter(self.emitter()).map(|it| self.handles.emitters.push(it)),
            2 => {
                let doll = Ragdoll::new(size).at(point).angle(number).velocity(self.point());
                world
                    .add_ragdoll(doll.joint_friction(self.size()).name(self.name()))
                    .map(|it| self.handles.bodies.extend(it))
            }
            3 => world.spawn(emitter, point, self.point()).map(|it| self.handles.bodies.extend(it)),
            4 | 5 => world.remove_body(id),
            6 => world.remove_joint(joint),
            7 => world.remove_fluid(fluid),
            8 => world.set_fluid(fluid, self.fluid()),
            9 => world.set_emitter_rate(emitter, size),
            10 => world.set_position(id, point),
            11 => world.set_angle(id, number),
            12 => world.set_velocity(id, point),
            13 => world.set_spin(id, number),
            14 => world.set_kind(id, self.kind()),
            15 => world.set_enabled(id, self.random.bool()),
            16 => world.set_mass(id, size),
            17 => world.set_damping(id, size, self.size()),
            18 => world.set_gravity_scale(id, number),
            19 => world.set_user_data(id, self.random.u64(..)).and(world.wake(id)),
            20 => world.set_friction(shapes, size),
            21 => world.set_restitution(shapes, size / 2.0),
            22 => world.set_surface_speed(shapes, number),
            23 => world.set_filter(shapes, self.random.u32(..4), self.random.u32(..4), 0),
            24 => world.apply_impulse_at(id, point, self.point()),
            25 => world.apply_angular_impulse(id, number),
            26 => world.apply_force_at(id, point, self.point()),
            27 => world.apply_torque(id, number),
            28 => world.explode(point, size, number),
            29 => world.grab(id, point),
            30 => world.drag(point),
            31 => world.walk(id, number / 4.0),
            32 => world.jump(id),
            33 => world.drop_through(id),
            34 => world.set_character(id, self.character()),
            35 => world.set_motor(joint, number, size),
            36 => world.set_spring(joint, size, self.size()),
            37 => world.set_limits(joint, number, size),
            38 => world.set_target(joint, point, number),
            39 => world.set_gravity(point),
            40 => world.set_hz(size * 100.0),
            41 if self.random.bool() => world.set_key(self.name(), true),
            41 => world.set_counter(self.name(), number.into()),
            42 => {
                world.set_engine(["builtin", "builtin:x=1", "", "builtin:substeps=2"][self.random.usize(..4)])
            }
            43 => {
                world.release();
                world.measure_impacts(self.random.bool());
                world.set_focus([0.0, 0.0])
            }
            44..=49 => world.add_joint(self.joint()).map(|it| self.handles.joints.push(it)),
            _ => world.add_body(self.body()).map(|it| self.handles.bodies.push(it)),
        }
    }

    fn read(&mut self, world: &World) {
        let (filter, shape) = (Filter::ALL.sensors().except(self.id()), self.shape());
        let (from, to) = (self.point(), self.point());
        let casts = [world.cast_ray(from, to, filter), world.cast_shape(&shape, from, to, filter)];
        let hits = casts
            .into_iter()
            .flatten()
            .flatten()
            .chain(world.cast_ray_all(from, to, filter).unwrap_or_default());
        let lists = [
            world.overlap_point(from, filter),
            world.overlap_shape(&shape, to, filter),
            world.touching(self.id()),
        ];
        let found =
            hits.inspect(|hit| assert!(hit.point.is_finite() && hit.normal.is_finite())).map(|hit| hit.body);
        for body in found.chain(lists.into_iter().flatten().flatten()).chain(world.find_body(self.name())) {
            assert!(world.body(body).is_ok());
        }
        for body in world.bodies() {
            assert!(
                body.position().is_finite() && body.velocity().is_finite() && world.body(body.id()).is_ok()
            );
            assert!(body.ground().is_none_or(|ground| world.body(ground.body).is_ok()));
        }
        assert!(
            world.joints().all(|joint| world.joint(joint.id()).is_ok() && joint.coordinate().is_finite())
        );
        assert!(world.poses().iter().all(|pose| pose.position.is_finite() && world.body(pose.body).is_ok()));
        world.debug_lines(|line| assert!(line.from.is_finite() && line.to.is_finite()));
    }
}

/// Each end follows its begin, and nothing names a body once it is said to be gone.
#[derive(Default)]
struct Ledger {
    touching: Vec<(BodyId, BodyId, bool)>,
    gone: HashSet<BodyId>,
}

impl Ledger {
    fn note(&mut self, event: &Event) {
        let pair = |it: &Contact| {
            (it.a.body, it.b.body, matches!(event, Event::SensorBegin(_) | Event::SensorEnd(_)))
        };
        match event {
            Event::ContactBegin(it) | Event::SensorBegin(it) => self.touching.push(pair(it)),
            Event::ContactEnd(it) | Event::SensorEnd(it) => {
                let begun = self.touching.iter().position(|&other| other == pair(it));
                self.touching.swap_remove(begun.expect("an end has its begin"));
            }
            Event::Removed { body, .. } => assert!(self.gone.insert(*body)),
            _ => return,
        }
        assert!(!self.touching.iter().any(|it| self.gone.contains(&it.0) || self.gone.contains(&it.1)));
    }
}

/// The twin gets only the calls that succeed, and is never read.
fn play(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let [(mut world, _), (mut twin, _)] = [with_floor(), with_floor()];
    let (mut handles, mut twin_handles, mut ledger): (_, _, Ledger) = Default::default();
    for _ in 0..250 {
        let (call, is_step) = (random.fork(), random.u8(..4) == 0);
        let mut caller = Caller { random: call.clone(), handles: &mut handles };
        if is_step {
            let seconds = caller.size() / 100.0;
            let result = world.advance(seconds);
            assert_eq!(result, twin.advance(seconds));
            if result.is_err_and(|error| error.kind() != ErrorKind::Engine) {
                continue;
            }
            world.events().for_each(|event| ledger.note(&event));
            caller.read(&world);
        } else if caller.change(&mut world).is_ok() {
            Caller { random: call, handles: &mut twin_handles }.change(&mut twin).unwrap();
        }
        assert_eq!(world.hash(), twin.hash());
    }
    // Whatever has happened, the world goes on once its bodies are gone.
    handles.emitters.iter().for_each(|&emitter| world.set_emitter_rate(emitter, 0.0).unwrap());
    Vec::from_iter(world.bodies().map(BodyRef::id)).into_iter().for_each(|body| _ = world.remove_body(body));
    world.step().unwrap();
    world.events().for_each(|event| ledger.note(&event));
    assert!(ledger.touching.is_empty());
}

#[test]
fn no_call_panics_and_a_refused_one_changes_nothing() {
    let seeds = std::env::var("FUZZ_SEEDS").map_or(100, |count| count.parse().unwrap());
    let panicked =
        Vec::from_iter((0..seeds).filter(|&seed| std::panic::catch_unwind(|| play(seed)).is_err()));
    assert!(panicked.is_empty(), "with the seeds {panicked:?}");
}

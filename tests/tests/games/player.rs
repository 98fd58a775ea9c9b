//! A game that makes every call which changes a world, at random.

use enginebay_physics::*;
use fastrand::Rng;

/// In pixels, with y down. It has keys, a counter, an emitter, chunks that follow the view, and bodies in their store.
pub const LEVEL: &str = r#"{ "name": "Yard", "units": { "pixels_per_metre": 48, "y": "down" },
  "chunks": { "size": 384, "radius": 768 }, "counters": { "score": 0 },
  "bodies": [{ "kind": "static", "position": [0, 48], "box": [19200, 96] },
    { "name": "car", "car": {}, "position": [-288, -48] },
    { "name": "crate", "box": [48, 48], "position": [0, -24], "stack": { "count": 3 } },
    { "circle": 24, "position": [4800, -240], "grid": { "columns": 4 } }],
  "fluids": [{ "name": "pond", "region": { "center": [300, -48], "size": [200, 96] } }],
  "emitters": [{ "name": "drip", "rate": 4, "lifetime": 1, "body": { "circle": 5, "position": [432, -144] } }],
  "actions": [{ "key_held": "up", "push": { "body": "crate.2", "force": [0, -15] } },
    { "event": "contact_begin", "a": "drip", "add": { "counter": "score", "value": 0.1 } }] }"#;

type Outcome = Result<(), Error>;

pub struct Player {
    pub world: World,
    random: Rng,
    /// These may be stale.
    emitters: Vec<EmitterId>,
    fluids: Vec<FluidId>,
    snapshots: Vec<Snapshot>,
}

impl Player {
    /// It records from the start.
    pub fn new(mut world: World, seed: u64) -> Player {
        world.start_recording().unwrap();
        let emitters = Vec::from_iter(world.find_emitter("drip"));
        let fluids = Vec::from_iter(world.find_fluid("pond"));
        let mut player =
            Player { world, random: Rng::with_seed(seed), emitters, fluids, snapshots: Vec::new() };
        let floor = Shape::rectangle(player.length(40.0), player.length(1.0)).name("part");
        player.world.add_body(Body::fixed(floor)).unwrap();
        (0..6).for_each(|_| _ = player.add_body());
        player
    }

    /// Any of the calls may be refused, as for a stale handle or a motor on a weld.
    pub fn play(&mut self, turns: usize, engines: &[&str]) {
        for _ in 0..turns {
            let _ = match self.random.u8(..40) {
                0..4 => self.add_body(),
                4..8 => self.add_joint(),
                8..17 => self.edit_body(),
                17..21 => self.push(),
                21..24 => self.edit_joint(),
                24..28 => self.use_systems(),
                28..30 => self.edit_world(),
                30 => self.go_back_or_swap(engines),
                31..36 => self.world.advance(self.random.f32() * 0.06).map(drop),
                _ => self.world.step(),
            };
        }
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.random.f32() * (high - low)
    }

    fn length(&self, metres: f32) -> f32 {
        metres * self.world.pixels_per_metre()
    }

    /// Some are -0, which the hash tells from 0.
    fn vector(&mut self, metres: f32) -> Vec2 {
        let x = if self.random.u8(..8) == 0 { -0.0 } else { self.between(-metres, metres) };
        Vec2::new(x, self.between(-metres, metres)) * self.length(1.0)
    }

    /// Above the floor.
    fn place(&mut self) -> Vec2 {
        let up = if self.world.y_axis() == YAxis::Up { 1.0 } else { -1.0 };
        Vec2::new(self.between(-8.0, 8.0), self.between(1.0, 4.0) * up) * self.length(1.0)
    }

    fn pick<T: Copy>(&mut self, all: impl Fn(&Player) -> Vec<T>, none: T) -> T {
        let all = all(self);
        self.random.choice(all).unwrap_or(none)
    }

    fn body(&mut self) -> BodyId {
        self.pick(|it| it.world.bodies().map(BodyRef::id).collect(), BodyId::WORLD)
    }

    fn joint(&mut self) -> JointId {
        self.pick(|it| it.world.joints().map(JointRef::id).collect(), JointId::from_bits(0))
    }

    fn shape(&mut self) -> Shape {
        let (size, point, share) =
            (self.between(0.2, 0.6) * self.length(1.0), self.vector(0.5), self.random.f32());
        let dart = [[0.0, 0.0], [1.0, -1.0], [0.0, 1.1], [-1.0, -1.0]].map(|[x, y]| Vec2::new(x, y) * size);
        let shape = match self.random.u8(..4) {
            0 => Shape::circle(size),
            1 => Shape::rectangle(size * 2.0, size).round(size * share * 0.2),
            2 => Shape::capsule(point, -point, size * 0.5),
            _ => Shape::polygon(dart),
        };
        match self.random.u8(..8) {
            0 => shape.offset(point).rotation(share * 6.0),
            1 => shape.density(share + 0.5).friction(share).restitution(share),
            2 => shape.category(2).mask(3).group(self.random.u32(..2)),
            3 => shape.rolling_resistance(share * 0.1),
            _ => shape.name("part"),
        }
    }

    fn new_body(&mut self) -> Body {
        let (shape, share, point) = (self.shape(), self.random.f32(), self.vector(1.0));
        let line = [Vec2::new(-2.0, 0.0), Vec2::new(0.0, share), Vec2::new(2.0, 0.0)]
            .map(|it| it * self.length(1.0));
        let body = match self.random.u8(..14) {
            0 => Body::fixed(Shape::chain(line).one_way([0.0, 1.0])).shape(Shape::segment(point, -point)),
            1 => Body::fixed(Shape::closed_chain(line).surface_speed(point.x)),
            2 => Body::kinematic(shape).velocity(point).spin(share),
            3 | 4 => Body::dynamic(shape)
                .character(Character::new(self.length(4.0), self.length(share)).max_slope(share)),
            5 => Body::dynamic(shape).shape(self.shape().sensor()).angle(share * 7.0),
            6 => Body::dynamic(shape).mass(1.0 + share).center_of_mass(point * 0.1),
            7 => Body::dynamic(shape).damping(share, share).gravity_scale(share),
            8 => Body::dynamic(shape).fixed_rotation().bullet().never_sleep(),
            9 => Body::dynamic(shape).asleep(),
            _ => Body::dynamic(shape).velocity(point).user_data(7),
        };
        let name = format!("thing \"{}\" é", self.random.u8(..));
        if self.random.bool() { body.name(&name) } else { body }.at(self.place())
    }

    fn add_body(&mut self) -> Outcome {
        if self.random.u8(..12) == 0 {
            let ragdoll = Ragdoll::new(self.length(1.7)).at(self.place()).angle(self.random.f32());
            let velocity = self.vector(2.0);
            return self.world.add_ragdoll(ragdoll.velocity(velocity)).map(drop);
        }
        let body = self.new_body();
        self.world.add_body(body).map(drop)
    }

    fn add_joint(&mut self) -> Outcome {
        let (a, b) = (if self.random.u8(..3) == 0 { BodyId::WORLD } else { self.body() }, self.body());
        let (at, other, axis, share) =
            (self.world.body(b)?.position(), self.place(), self.vector(1.0), self.random.f32());
        let joint = match self.random.u8(..11) {
            0 => Joint::revolute(a, b, at).limits(-share, 0.3).motor(share, 5.0),
            1 => Joint::weld(a, b, at).break_force(300.0 * share).break_torque(200.0),
            2 => Joint::prismatic(a, b, at, axis).collide(),
            3 => Joint::wheel(a, b, at, axis).spring(2.0 + share, share),
            4 => Joint::distance(a, b, other, at).name(&format!("rod {share}")),
            5 => Joint::pulley(a, b, [other, at], [other + axis, at + axis], 1.0 + share),
            6 => Joint::gear(self.joint(), self.joint(), 1.0 + share),
            7 | 8 => Joint::drive(a, b, 20.0 * share, 5.0),
            9 => Joint::friction(a, b, share, share),
            _ => Joint::revolute(a, b, at),
        };
        self.world.add_joint(joint).map(drop)
    }

    fn edit_body(&mut self) -> Outcome {
        let (body, share, place, velocity) = (self.body(), self.random.f32(), self.place(), self.vector(4.0));
        let kind = [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][self.random.usize(..5).min(2)];
        let world = &mut self.world;
        match self.random.u8(..16) {
            0 => world.remove_body(body),
            1 => world.set_position(body, place),
            2 => world.set_angle(body, share),
            3 => world.set_velocity(body, velocity),
            4 => world.set_spin(body, share),
            5 => world.set_kind(body, kind),
            6 => world.set_enabled(body, share < 0.6),
            7 => world.set_mass(body, 0.5 + share),
            8 => world.set_damping(body, share, share * 0.5),
            9 => world.set_gravity_scale(body, share),
            10 => world.wake(body),
            11 => world.set_friction(body, share),
            12 => world.set_restitution((body, "part"), share),
            13 => world.set_surface_speed(body, velocity.x),
            14 => {
                let all = Vec::from_iter(world.bodies().map(BodyRef::id));
                all.into_iter().find_map(|it| world.set_surface_speed((it, "part"), velocity.x).ok());
                Ok(())
            }
            _ => world.set_filter(body, 1, u32::MAX, self.random.u32(..3)),
        }
    }

    fn push(&mut self) -> Outcome {
        let (body, place, metre) = (self.body(), self.place(), self.length(1.0));
        let (push, at) = (self.vector(1.0) / metre, self.world.body(body)?.position() + self.vector(0.2));
        let world = &mut self.world;
        match self.random.u8(..10) {
            0 => world.apply_impulse(body, push)?,
            1 => world.apply_impulse_at(body, push, at)?,
            2 => world.apply_angular_impulse(body, push.x * 0.1)?,
            3 => world.apply_force(body, push * 20.0)?,
            4 => world.apply_force_at(body, push * 20.0, at)?,
            5 => world.apply_torque(body, push.y)?,
            6 => world.explode(place, 3.0 * metre, push.x)?,
            7 => world.grab(body, at)?,
            8 => world.drag(at).and(world.drag(place))?,
            _ => world.release(),
        }
        Ok(())
    }

    fn edit_joint(&mut self) -> Outcome {
        let (joint, share, point) = (self.joint(), self.random.f32(), self.vector(1.0));
        match self.random.u8(..6) {
            0 => self.world.remove_joint(joint),
            1 => self.world.set_motor(joint, share, 10.0 * share),
            2 => self.world.set_spring(joint, (share * 4.0).floor(), share),
            3 => self.world.set_limits(joint, 0.0, 1.0 + share),
            _ => {
                let all = Vec::from_iter(self.world.joints().map(JointRef::id));
                all.into_iter().find_map(|it| self.world.set_target(it, point, share).ok());
                Ok(())
            }
        }
    }

    fn use_systems(&mut self) -> Outcome {
        let emitter = self.pick(|it| it.emitters.clone(), EmitterId::from_bits(0));
        let fluid = self.pick(|it| it.fluids.clone(), FluidId::from_bits(0));
        let (share, place, velocity, metre) =
            (self.random.f32(), self.place(), self.vector(3.0), self.length(1.0));
        let water = Fluid::rectangle(place, self.place()).density(2.0 * share).current(velocity);
        match self.random.u8(..10) {
            0 => {
                let body = Body::dynamic(self.shape()).at(place).velocity(velocity);
                let plain = Emitter::new(body).rate(share * 20.0).cap(5).seed(self.random.u64(..));
                let new = match self.random.u8(..3) {
                    0 => plain.lifetime(share).spread([metre, 0.0], share, metre),
                    1 => plain.remove_on_contact(),
                    _ => plain.on(self.body()),
                };
                self.emitters.push(self.world.add_emitter(new)?);
            }
            1 => _ = self.world.spawn(emitter, place, velocity)?,
            2 => self.world.set_emitter_rate(emitter, share * 30.0)?,
            3 => self.fluids.push(self.world.add_fluid(water)?),
            4 if share < 0.7 => self.world.set_fluid(fluid, water)?,
            4 => self.world.remove_fluid(fluid)?,
            _ => {
                // Only the characters among them take it.
                for body in Vec::from_iter(self.world.bodies().map(BodyRef::id)) {
                    let _ = match self.random.u8(..5) {
                        0 => self.world.jump(body),
                        1 => self.world.drop_through(body),
                        2 => self
                            .world
                            .set_character(body, Character::new(3.0 * metre, metre).step_height(share)),
                        _ => self.world.walk(body, share * 2.0 - 1.0),
                    };
                }
            }
        }
        Ok(())
    }

    fn edit_world(&mut self) -> Outcome {
        let (share, change) = (self.random.f64(), self.vector(0.5));
        match self.random.u8(..5) {
            0 => self.world.set_gravity(self.world.gravity() + change),
            1 => self
                .world
                .set_hz(60.0 + 100.0 * share as f32)
                .and(self.world.set_bounce_threshold(share as f32)),
            2 => self.world.set_key("up", share < 0.5),
            3 => self.world.set_counter("score", share),
            _ => self.world.set_focus([self.length(100.0) * share.round() as f32, 0.0]),
        }
    }

    /// Snapshots are restored in any order, so also those of a run that was given up.
    fn go_back_or_swap(&mut self, engines: &[&str]) -> Outcome {
        match self.random.u8(..6) {
            0..3 => self.snapshots.push(self.world.snapshot()?),
            3 => self.random.choice(engines).map_or(Ok(()), |engine| self.world.set_engine(engine))?,
            _ => {
                let recent = &self.snapshots[self.snapshots.len().saturating_sub(3)..];
                self.random.choice(recent).map_or(Ok(()), |it| self.world.restore(it).map(drop))?;
            }
        }
        Ok(())
    }
}

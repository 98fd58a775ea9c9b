//! How each body was moving around the start of a tick, had nothing struck it.

use enginebay_api::{BodyId, BodyState, Rotation, ShapeDef, Vec2};
use rustc_hash::FxHashMap;

use crate::core::query::Placed;
use crate::core::query::dvec::DVec2;
use crate::{Body, Core, MinMax};

/// A change of velocity over a tick is taken to go on if it is at most this many times what gravity and forces give.
/// That covers friction and swinging. A greater one was a blow.
const STEADY: f64 = 1.5;
/// A body that covered less than this share of its way in a tick was stopped short by continuous collision.
const WHOLE_WAY: f64 = 0.95;

/// A body's centre under constant acceleration and spin. Times count from the start of the tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Path {
    /// It does not hold before this time.
    pub since: f64,
    /// When the body has the pose and velocity below.
    pub time: f64,
    pub position: DVec2,
    pub angle: f64,
    pub velocity: DVec2,
    pub spin: f64,
    pub acceleration: DVec2,
}

impl Path {
    pub fn of(state: &BodyState) -> Path {
        let (position, velocity) = (state.position.into(), state.velocity.into());
        Path { position, angle: state.angle.into(), velocity, spin: state.spin.into(), ..Path::default() }
    }

    /// The same path, told from another time.
    pub fn at(&self, time: f64) -> Path {
        let span = time - self.time;
        Path {
            time,
            position: self.position + (self.velocity + self.acceleration * (span / 2.0)) * span,
            angle: self.angle + self.spin * span,
            velocity: self.velocity + self.acceleration * span,
            ..*self
        }
    }

    pub fn rotation(&self) -> Rotation {
        Rotation::new(self.angle as f32)
    }

    pub fn place<'a>(&self, shape: &'a ShapeDef) -> Placed<'a> {
        Placed {
            position: self.position,
            rotation: self.rotation(),
            core: shape.core(),
            radius: shape.radius,
        }
    }

    pub fn velocity_at(&self, point: DVec2) -> DVec2 {
        self.velocity + (point - self.position).perp() * self.spin
    }
}

/// A body at the start of a tick in which the engine reported it.
#[derive(Clone, Copy, Debug, Default)]
struct Earlier {
    id: BodyId,
    /// The count of ticks once that one was over.
    ticks: u64,
    position: Vec2,
    velocity: Vec2,
}

/// The sums of a body's pushes in this tick.
#[derive(Clone, Copy, Debug, Default)]
struct Pushes {
    force: DVec2,
    impulse: DVec2,
    angular_impulse: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Paths {
    /// By the index of a body's id. This alone is kept from tick to tick.
    earlier: Vec<Earlier>,
    /// By the same index, where the engine's reply has the body, if it does.
    replies: Vec<u32>,
    pushes: FxHashMap<BodyId, Pushes>,
    /// Of the bodies that a blow of this tick has deflected.
    deflected: FxHashMap<BodyId, Path>,
}

impl Paths {
    pub fn bytes(&self) -> usize {
        self.earlier.len() * size_of::<Earlier>() + self.replies.len() * size_of::<u32>()
    }

    /// Before any other call in a tick.
    pub fn start(&mut self, core: &Core) {
        self.replies.resize(core.bodies.slot_count(), 0);
        (0..).zip(&core.output.bodies).for_each(|(place, it)| self.replies[it.id.index as usize] = place);
        self.deflected.clear();
        self.pushes.clear();
        for push in &core.changes.forces {
            let sums = self.pushes.entry(push.body).or_default();
            sums.force = sums.force + push.linear.into();
        }
        let acts = |body: &Body, wakes: bool| wakes || !body.is_asleep();
        for push in &core.changes.impulses {
            if core.body(push.body).is_some_and(|body| acts(body, push.wake.is_on())) {
                let sums = self.pushes.entry(push.body).or_default();
                sums.impulse = sums.impulse + push.linear.into();
                sums.angular_impulse += f64::from(push.angular);
            }
        }
    }

    /// At the end of every tick, while the bodies are still as they were before it.
    pub fn remember(&mut self, core: &Core) {
        self.earlier.resize(core.bodies.slot_count(), Earlier::default());
        for body in core.output.bodies.iter().filter_map(|state| core.body(state.id)) {
            let BodyState { id, position, velocity, .. } = body.state;
            self.earlier[id.index as usize] = Earlier { id, ticks: core.ticks + 1, position, velocity };
        }
    }

    pub fn deflect(&mut self, id: BodyId, path: Path) {
        self.deflected.insert(id, path);
    }

    pub fn is_deflected(&self, id: BodyId) -> bool {
        self.deflected.contains_key(&id)
    }

    /// As the engine has it at the end of the tick.
    pub fn outcome(&self, core: &Core, body: &Body) -> Path {
        let reply = core.output.bodies.get(self.replies[body.id().index as usize] as usize);
        let state = reply.filter(|it| it.id == body.id() && !body.is_fixed()).copied();
        Path::of(&state.unwrap_or_else(|| body.as_sent().0))
    }

    pub fn get(&self, core: &Core, body: &Body) -> Path {
        if let Some(&path) = self.deflected.get(&body.id()) {
            return path;
        }
        let (dt, (state, properties)) = (core.settings.hz.recip(), body.as_sent());
        let is_continuous = body.sync.sent && !body.was_moved() && core.ticks > 0;
        let mut path = Path { since: if is_continuous { -dt } else { 0.0 }, ..Path::of(&state) };
        if !body.is_movable() {
            return path;
        }
        let (pushes, mass) =
            (self.pushes.get(&body.id()).copied().unwrap_or_default(), f64::from(properties.mass));
        let free = DVec2::from(core.settings.gravity) * properties.gravity_scale.into()
            + pushes.force * mass.recip();
        let earlier = self.earlier.get(body.id().index as usize);
        let earlier = earlier.filter(|it| is_continuous && it.id == body.id() && it.ticks == core.ticks);
        let last_change = earlier.map(|it| (it, (path.velocity - it.velocity.into()) * dt.recip()));
        match last_change.filter(|(_, change)| change.length() <= STEADY * free.length()) {
            Some((earlier, change)) => {
                path.acceleration = change;
                let mean = path.velocity - change * (dt / 2.0);
                let share = (path.position - earlier.position.into()).dot(mean) / (mean.dot(mean) * dt);
                // Engines integrate in ways that differ by half a tick's change, which matters to what is slow.
                if share < WHOLE_WAY && (1.0 - WHOLE_WAY) * mean.length() > change.length() * dt / 2.0 {
                    path.time = -dt * (1.0 - share.at_least(0.0));
                    path.velocity = path.velocity + change * path.time;
                }
            }
            // It falls freely, or something holds it up. This tick shows which.
            None if free != DVec2::ZERO => {
                let change = (self.outcome(core, body).velocity - path.velocity) * dt.recip();
                path.acceleration = free * (change.dot(free) / free.dot(free)).clamp(0.0, 1.0);
            }
            None => {}
        }
        if pushes.impulse != DVec2::ZERO || pushes.angular_impulse != 0.0 {
            let turns = !properties.fixed_rotation.is_on();
            path.since = 0.0;
            path.velocity = path.velocity + pushes.impulse * mass.recip();
            path.spin += if turns { pushes.angular_impulse / f64::from(properties.inertia) } else { 0.0 };
        }
        path
    }
}

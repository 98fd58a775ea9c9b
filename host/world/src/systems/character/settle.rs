//! After the step: where a character really is, from its plan and from what the engine has made of that.

use enginebay_api::{BodyId, Vec2};

use super::footing::Footing;
use super::steer::{GRIP, Plan, Support, absorb, land, take_off};
use super::surroundings::{ENGINE_MARGIN, Hit, Obstacle, PARTING_SPEED, Surroundings};
use crate::core::character::CharacterState;
use crate::{Body, Core, Edit, MinMax, MotionChange, Separation};

/// Metres a second: a corner that an engine catches it on can push it back this fast, as can a plank that wobbles.
const REBOUND: f32 = 1.5;
/// Metres a second: a slower drift is left to the engine, since a correction would keep the body from sleeping.
const CREEP: f32 = 2e-4;
/// Metres a second, likewise for an error of its velocity.
const STILL: f32 = 0.02;
/// Metres a second: a loose body that comes up under it faster than this lifts it off the ground.
const LIFTING_SPEED: f32 = 0.5;

/// An engine may report a landing this many ticks after it.
pub const LATE_TICKS: u8 = 2;

/// One character, while it is being settled. Positions are from where it started.
pub struct Settling<'a> {
    pub core: &'a Core,
    pub body: &'a Body,
    pub state: &'a mut CharacterState,
    pub plan: &'a Plan,
    pub around: Surroundings<'a>,
    dt: f32,
    pub engine: Outcome,
}

#[derive(Clone, Copy)]
pub struct Outcome {
    at: Vec2,
    pub velocity: Vec2,
}

/// Returns the correction, if the engine's answer needs one. It lists in `strides` the events whose blows it has not felt.
pub fn settle(
    core: &Core,
    body: &Body,
    state: &mut CharacterState,
    plan: &Plan,
    pebbles: &[BodyId],
    obstacles: &mut Vec<Obstacle>,
    strides: &mut Vec<usize>,
) -> Option<Edit> {
    let engine = Outcome { at: body.state.position - plan.start, velocity: body.state.velocity };
    state.last = Some([body.state.position, engine.velocity]);
    if body.is_asleep()
        && plan.support.is_none_or(|_| plan.velocity.length() < STILL && state.gait.walking == 0.0)
    {
        return None;
    }
    let dt = (1.0 / core.settings().hz) as f32;
    let mut around = Surroundings::new(core, body, state, plan.start, obstacles);
    let travel = plan.path.length().at_least(engine.at.length()) + ENGINE_MARGIN;
    around.gather(core, body, state, travel, (plan.velocity, dt));
    around.mark_pebbles(core, body, pebbles);
    if state.gait.dropping {
        around.pass_one_way();
    }
    let walking = state.gait.walking;
    let mut settling = Settling { core, body, state, plan, around, dt, engine };
    if let Some(support) = plan.support.filter(|_| settling.state.footed_ticks > LATE_TICKS) {
        settling.list_strides(&support.footing, strides);
    }
    let Outcome { at, velocity } = match plan.support {
        Some(support) => settling.on_ground(&support),
        None => settling.in_air(),
    };
    let position = plan.start + at;
    let is_near = (at - engine.at).length() <= CREEP * dt || position == body.state.position;
    let is_right = is_near && (velocity - engine.velocity).length() <= STILL;
    settling.note_kick();
    settling.note_recoil(if is_right { Vec2::ZERO } else { velocity - engine.velocity }, walking);
    if is_right {
        return None;
    }
    // An edit places the origin, and the centre is then worked out from that.
    let arm = body.rotation().apply(body.center);
    state.last = Some([position - arm + arm, velocity]);
    let change =
        MotionChange { position: Some(position - arm), velocity: Some(velocity), ..MotionChange::default() };
    Some(Edit::Move(body.id(), change))
}

impl Settling<'_> {
    fn on_ground(&mut self, support: &Support) -> Outcome {
        let (plan, engine, dt) = (self.plan, self.engine, self.dt);
        let (before, ground) = (support.footing, self.core.body(support.body));
        let carried = ground.filter(|it| !it.is_fixed()).map_or(Vec2::ZERO, |it| {
            it.state.position - plan.start + it.rotation().apply(support.anchor) - before.point
        });
        if self.is_lifted(support) {
            return self.as_the_engine_has_it();
        }
        let pace = self.state.gait.walking + self.state.sliding;
        let mut distance = (pace + before.belt) * dt;
        let base = plan.velocity - before.tangent * pace;
        let coasting = (base - before.tangent * before.belt) * dt;
        // However light its mount, it stays over that as far as its grip can have held it there in a tick.
        let slip = (carried - coasting).dot(before.tangent) * (1.0 - support.carrying);
        let grip = if self.state.mounts[0] == Some(support.body) {
            GRIP * self.around.gravity * dt * dt
        } else {
            0.0
        };
        let carried = carried * support.carrying
            + coasting * (1.0 - support.carrying)
            + before.tangent * slip.clamp(-grip, grip);
        if let Some(change) = self.knock(&before) {
            absorb(self.state, change);
            let found = (engine.at - (plan.sent_start - plan.start) - carried).dot(before.tangent);
            // An engine also moves it out of the pebbles that it has sunk into.
            let (least, most) = (distance + change.at_most(0.0) * dt, distance + change.at_least(0.0) * dt);
            distance = if self.meets_only_pebbles() { found.clamp(least, most) } else { found };
        }

        let from = self.around.clear_of(Vec2::ZERO, Obstacle::is_still).unwrap_or_default();
        let from = self.around.slide(from, carried, |it| !it.is_loose && it.body != support.body);
        let walk = self.around.walk(from, &Footing { point: before.point + carried, ..before }, distance);
        let Some(at) = self.around.clear_of(walk.end, |it| !it.is_loose) else {
            return self.as_the_engine_has_it();
        };
        let moving = self.around.contacts(at, 2.0 * self.around.skin).map(Hit::touching).find(|hit| {
            self.around.obstacles[hit.obstacle].is_kinematic() && self.around.is_wall(at, hit, &before)
        });
        let reached = walk.wall.filter(|wall| self.unspent(wall, (walk.end - from).length()) == 0.0);
        for wall in reached.into_iter().chain(moving) {
            let wall_velocity = self.around.obstacles[wall.obstacle].velocity_at(wall.point);
            let change = (wall_velocity - base).dot(before.tangent) - self.pace();
            absorb(self.state, if change * wall.normal.dot(before.tangent) > 0.0 { change } else { 0.0 });
        }
        let at = walk.wall.filter(|_| reached.is_none()).map_or(at, |wall| self.pressed(at, &wall));
        let Some(footing) = walk.footing else {
            let velocity = base + before.tangent * self.pace();
            take_off(self.state, Vec2::ZERO, self.around.right);
            return Outcome { at, velocity };
        };
        self.state.ground = Some(self.around.ground(&footing));
        self.stand(at, &footing, base)
    }

    /// To an engine, a step, a ramp or a seam is something that it runs into. But it walks onto those with no blow.
    fn list_strides(&self, before: &Footing, strides: &mut Vec<usize>) {
        let (around, id) = (&self.around, self.body.id());
        let blows =
            self.core.events().iter().enumerate().filter(|(_, it)| it.blow.is_some() && it.ids.contains(&id));
        for (place, event) in blows {
            let other = event.ids[usize::from(event.ids[0] == id)];
            let near =
                around.contacts(Vec2::ZERO, ENGINE_MARGIN + self.plan.path.length()).map(Hit::touching);
            let mut own = near.filter(|hit| around.obstacles[hit.obstacle].body == other).peekable();
            let is_stride = |hit: Hit| {
                let approach =
                    (around.obstacles[hit.obstacle].velocity_at(hit.point) - before.velocity).dot(hit.normal);
                let is_passive = approach < PARTING_SPEED || around.obstacles[hit.obstacle].is_still();
                is_passive && !around.is_wall(Vec2::ZERO, &hit, before)
            };
            strides.extend((own.peek().is_some() && own.all(is_stride)).then_some(place));
        }
    }

    /// Its speed over the ground.
    pub fn pace(&self) -> f32 {
        self.state.gait.walking + self.state.sliding
    }

    /// `base` is the velocity that it would have without its pace, if loose ground had kept its own.
    fn stand(&self, at: Vec2, footing: &Footing, base: Vec2) -> Outcome {
        let (engine, obstacle) = (self.engine, &self.around.obstacles[footing.obstacle]);
        let mut velocity = footing.velocity + footing.tangent * self.pace();
        let ground = self.core.body(obstacle.body).filter(|_| obstacle.is_loose);
        if obstacle.is_pebble() {
            // Pebbles throw it nowhere, but it sinks with those that give way while it stands.
            let sinking = (engine.velocity - velocity).dot(footing.above).at_most(0.0);
            velocity += footing.above * if self.pace() == 0.0 { sinking } else { 0.0 };
            // The next tick shares out what they have done to a loose bed.
            if self.plan.pebbles.bed.is_some_and(|it| it.loose.is_some()) {
                velocity += footing.tangent * (base - footing.velocity).dot(footing.tangent);
            }
        } else if let Some(mass) = ground.map(|it| it.properties.mass) {
            // Its weight is the engine's matter. It follows ground that falls away as far as that is the heavier.
            let parting = (engine.velocity - velocity).dot(footing.above);
            let followed = parting.at_least(0.0) * mass / (mass + self.body.properties.mass);
            // A round foot pushes its mount sideways. To undo only its own share of that would drive the two along.
            let is_riding = self.pace() == 0.0 && self.state.mounts[0] == Some(obstacle.body);
            let kept = if is_riding { engine.velocity } else { base };
            velocity += footing.above * (parting - followed)
                + footing.tangent * (kept - footing.velocity).dot(footing.tangent);
        }
        // At rest and on loose ground, it is as deep as the engine likes.
        // The side of a pebble would turn that into a step forward.
        let outward = if obstacle.is_pebble() && self.pace() != 0.0 { footing.above } else { footing.normal };
        let height = (at - engine.at).dot(outward);
        let was_on_it = self.plan.support.is_some_and(|it| it.body == obstacle.body);
        let is_left = match obstacle.is_loose {
            true => height.abs() < self.around.touch() || (height > 0.0 && was_on_it && self.pace() == 0.0),
            false => {
                let is_at_rest = velocity == Vec2::ZERO && self.plan.velocity == Vec2::ZERO;
                is_at_rest && (-self.around.skin..self.around.touch()).contains(&height)
            }
        };
        Outcome { at: if is_left { at - outward * height } else { at }, velocity }
    }

    /// The change in its speed along the ground that other bodies and joints have made, if they have made one.
    /// Scenery, with its seams, can only have slowed it; so a slowing counts only if there is something to blame.
    fn knock(&self, before: &Footing) -> Option<f32> {
        let along = |velocity: Vec2| velocity.dot(before.tangent);
        let (found, expected) = (along(self.engine.velocity), along(self.plan.velocity));
        let (change, grip) = (found - expected, GRIP * self.around.gravity * self.dt);
        let ground = along(before.velocity);
        let rebound = if change * self.pace() < 0.0 { REBOUND } else { 0.0 };
        let (least, most) = (expected.at_most(ground).at_most(0.0), expected.at_least(ground).at_least(0.0));
        let could_be_scenery = (least - grip - rebound..=most + grip + rebound).contains(&found);
        let opposes = |hit: Hit| {
            let other = &self.around.obstacles[hit.obstacle];
            let own =
                if other.is_pebble() { 0.0 } else { along(other.velocity_at(hit.point) - before.velocity) };
            along(hit.normal) * change > 0.0
                && (own * change.signum() > rebound.at_least(PARTING_SPEED)
                    || self.around.is_wall(self.engine.at, &hit, before))
        };
        let stands_firm = self.pace() == 0.0 && change.abs() <= grip;
        let has_cause =
            || !self.body.joints.is_empty() || self.loose_contacts().map(Hit::touching).any(opposes);
        if !stands_firm && self.meets_only_pebbles() && !has_cause() {
            let [least, most] = self.plan.pebbles.blows;
            return Some(change.clamp(least, most)).filter(|it| it.abs() > grip);
        }
        (!stands_firm && (!could_be_scenery || has_cause())).then_some(change)
    }

    /// The loose bodies that the engine may have had it touch.
    pub fn loose_contacts(&self) -> impl Iterator<Item = (usize, Separation)> {
        let margin = ENGINE_MARGIN + self.plan.path.length();
        self.around
            .contacts(self.engine.at, margin)
            .filter(|(place, _)| self.around.obstacles[*place].is_loose)
    }

    /// Whether the engine may have had it touch pebbles, and no other loose body but the ground.
    fn meets_only_pebbles(&self) -> bool {
        let is_harmless =
            |it: Hit| self.around.obstacles[it.obstacle].is_pebble() || self.around.is_walkable(it.normal);
        !self.plan.pebbles.places.is_empty() && self.loose_contacts().map(Hit::touching).all(is_harmless)
    }

    /// Whether a joint or a loose body has taken it off the ground, or that ground has thrown it.
    fn is_lifted(&self, support: &Support) -> bool {
        let (around, before) = (&self.around, &support.footing);
        let ground = around.obstacles.iter().find(|it| it.body == support.body);
        let ground_velocity = ground.map_or(before.velocity, |it| it.velocity_at(before.point));
        let parting = (self.engine.velocity - ground_velocity).dot(before.above);
        let comes_up = |(place, contact): (usize, Separation)| {
            let other = &around.obstacles[place];
            let rise = (other.velocity_at(contact.point) - ground_velocity).dot(around.up);
            other.body != support.body && contact.normal.dot(around.up) > 0.1 && rise > LIFTING_SPEED
        };
        // A lift that stops keeps its rider. A catapult is what would throw it by half its height or more.
        let rise = (self.engine.velocity - before.tangent * self.pace()).dot(around.up).at_least(0.0);
        let is_thrown = ground.is_some_and(|it| it.is_loose && !it.is_pebble())
            && rise * rise > around.gravity * (around.extent.max.y - around.extent.min.y);
        (parting > STILL && !self.body.joints.is_empty())
            || (parting > PARTING_SPEED && is_thrown)
            || (parting > LIFTING_SPEED && self.loose_contacts().any(comes_up))
    }

    fn in_air(&mut self) -> Outcome {
        let (plan, engine) = (self.plan, self.engine);
        let noise = 0.05 * self.around.gravity * self.dt + 1e-4 * (1.0 + plan.velocity.length());
        let is_disturbed = (engine.velocity - plan.velocity).length() > noise;
        let mut scenery = self.around.contacts(Vec2::ZERO, ENGINE_MARGIN + plan.path.length());
        let could_be_scenery = scenery.any(|(place, _)| !self.around.obstacles[place].is_loose)
            && engine.velocity.length() <= plan.velocity.length() + noise;
        drop(scenery);
        let is_held = self.core.grab().is_some_and(|grab| grab.body == plan.body);
        if is_held || !self.body.joints.is_empty() {
            return self.as_the_engine_has_it();
        }
        if is_disturbed && (!could_be_scenery || self.loose_contacts().count() > 0) {
            self.engine.velocity -= self.around.right * self.glance();
            return self.as_the_engine_has_it();
        }

        let from = self.around.clear_of(Vec2::ZERO, Obstacle::is_still).unwrap_or_default();
        let flight = self.around.fly(from, plan.path, plan.velocity);
        let bounces = flight.first.is_some_and(|hit| {
            let own = self.around.obstacles[hit.obstacle].velocity_at(hit.point);
            self.around.bounces(self.core, hit.obstacle, (own - plan.velocity).dot(hit.normal))
        });
        let Some(at) = self.around.clear_of(flight.end, |it| !it.is_loose).filter(|_| !bounces) else {
            return self.as_the_engine_has_it();
        };
        let touching = self.around.contacts(at, 2.0 * self.around.skin);
        let moving = touching.filter(|(place, _)| self.around.obstacles[*place].is_kinematic());
        let mut velocity = moving.fold(flight.velocity, |velocity, (place, it)| {
            self.around.velocity_after(velocity, place, [it.point, it.normal])
        });
        let footing = flight.landing.or_else(|| self.footing_at(Outcome { at, velocity }));
        let unspent = flight.first.map_or(0.0, |hit| self.unspent(&hit, hit.distance));
        match footing.filter(|it| !self.around.obstacles[it.obstacle].is_loose) {
            Some(footing) => {
                self.touch_down(flight.velocity, &footing);
                let falling = match flight.landing {
                    Some(_) => unspent,
                    None => (footing.velocity - velocity).dot(footing.above).at_least(0.0),
                };
                velocity = footing.velocity + footing.tangent * self.pace() - footing.above * falling;
            }
            None => {
                velocity -= flight.first.map_or(Vec2::ZERO, |hit| hit.normal * unspent);
                take_off(self.state, velocity - plan.velocity, self.around.right);
            }
        }
        let at = flight.first.filter(|_| unspent > 0.0).map_or(at, |hit| self.pressed(at, &hit));
        Outcome { at, velocity }
    }

    /// The speed that it has gained the way that it walks by glancing off pebbles, on which it has no friction.
    fn glance(&self) -> f32 {
        let walking = self.state.gait.walking;
        let mut touched = self.loose_contacts().map(|(place, _)| &self.around.obstacles[place]);
        if walking == 0.0 || !self.meets_only_pebbles() || !touched.any(Obstacle::is_pebble) {
            return 0.0;
        }
        let change = (self.engine.velocity - self.plan.velocity).dot(self.around.right);
        let [least, most] = self.plan.pebbles.blows;
        if change * walking > 0.0 { change - change.clamp(least, most) } else { 0.0 }
    }

    /// Through its skin, onto what the engine has yet to feel. Box2D and Rapier do not look again at a pair that was
    /// just out of their margin until it has moved by that margin.
    fn pressed(&self, at: Vec2, hit: &Hit) -> Vec2 {
        at - hit.normal * (1.25 * self.around.skin)
    }

    /// The speed toward something that it has just reached after this distance, if the engine has yet to stop it. It
    /// keeps that for a tick, so that the engine reports the blow as hard as it was.
    fn unspent(&self, hit: &Hit, distance: f32) -> f32 {
        let own = self.around.obstacles[hit.obstacle].velocity_at(hit.point);
        let approach = (own - self.engine.velocity).dot(hit.normal);
        if distance > 2.0 * self.around.skin && approach > PARTING_SPEED { approach } else { 0.0 }
    }

    /// Unless it is leaving that ground, or about to bounce on it.
    fn footing_at(&self, Outcome { at, velocity }: Outcome) -> Option<Footing> {
        self.around.standing(at).filter(|it| {
            let approach = (it.velocity - velocity).dot(it.above);
            !self.plan.is_borne
                && it.is_reached_at(velocity)
                && !self.around.bounces(self.core, it.obstacle, approach)
        })
    }

    fn touch_down(&mut self, velocity: Vec2, footing: &Footing) {
        land(self.state, velocity, footing, self.around.right);
        self.state.ground = Some(self.around.ground(footing));
    }

    /// Leaves it where the engine has put it.
    fn as_the_engine_has_it(&mut self) -> Outcome {
        let is_lifted = self.plan.support.is_some() && !self.body.joints.is_empty();
        match self.footing_at(self.engine).filter(|_| !is_lifted) {
            // Without friction, the engine has turned some of a fall onto a slope into a slide.
            Some(footing) => self.touch_down(self.plan.velocity, &footing),
            None => take_off(self.state, self.engine.velocity - self.plan.velocity, self.around.right),
        }
        self.engine
    }
}

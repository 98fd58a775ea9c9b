//! Before the step: the pushes that give a character the velocity that it should have.

use enginebay_api::{BodyId, Push, Vec2};

use super::footing::Footing;
use super::pebbles::Pebbles;
use super::surroundings::{ENGINE_MARGIN, Hit, Obstacle, PARTING_SPEED, Surroundings};
use crate::core::character::CharacterState;
use crate::{Body, Core, Edit, Ground, MinMax, MotionChange};

/// Seconds from rest to full speed, and back.
const GROUND_RESPONSE: f32 = 0.08;
const AIR_RESPONSE: f32 = 0.16;
/// As a multiple of its weight: how hard it pushes what does not move. At its full speed, it has nothing left.
const STRENGTH: f32 = 5.0;
/// The coefficient of the friction with which it resists blows and pushes.
pub const GRIP: f32 = 1.0;
/// As a share of its weight: the most with which starting and stopping push loose ground. The rest comes from
/// nowhere, or a character this nimble would kick away every crate that it stood on.
const KICK: f32 = 0.3;

/// What a character is expected to do in a step.
#[derive(Clone, Debug)]
pub struct Plan {
    pub body: BodyId,
    /// Where its centre is, and where the engine was told that it is.
    pub start: Vec2,
    pub sent_start: Vec2,
    /// Its velocity at the end of the step and its displacement, if it meets nothing new.
    pub velocity: Vec2,
    pub path: Vec2,
    pub support: Option<Support>,
    /// Whether it is in the hand, or is pushed up by more than its weight, and so stands on nothing.
    pub is_borne: bool,
    pub pebbles: Pebbles,
}

/// The ground at the start of the step.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    pub body: BodyId,
    /// The point of contact in the frame of that body's centre, and from the character's.
    pub anchor: Vec2,
    pub footing: Footing,
    /// How far the character goes where that ground goes, from 0 to 1. It is less than 1 only on a small body.
    pub carrying: f32,
    /// Metres a second along the tangent: what it was given in order to bear on the ground, with no reaction yet.
    pub thrust: f32,
}

/// One character, while it is being steered.
pub struct Steering<'a> {
    pub core: &'a Core,
    pub body: &'a Body,
    pub state: &'a mut CharacterState,
    pub around: Surroundings<'a>,
    edits: &'a mut Vec<Edit>,
    dt: f32,
    /// As the engine has it.
    pub mass: f32,
    /// With the impulses that it has coming.
    pub velocity: Vec2,
    /// From gravity and the forces that it has coming.
    acceleration: Vec2,
    /// The speed at which it is told to walk.
    target: f32,
    pub pebbles: Pebbles,
}

/// `None` if it needs nothing in this tick.
pub fn steer(
    core: &Core,
    body: &Body,
    state: &mut CharacterState,
    [force, impulse]: [Vec2; 2],
    obstacles: &mut Vec<Obstacle>,
    list: &mut Vec<BodyId>,
    edits: &mut Vec<Edit>,
) -> Option<Plan> {
    let is_left_alone = state.intent == Default::default() && force == Vec2::ZERO && impulse == Vec2::ZERO;
    let is_still = |ground: Ground| {
        let has_belt = core.surface_effects(ground.shape).speed.is_some_and(|speed| speed != 0.0);
        let moves = |it: &Body| !it.is_fixed() && (it.state.velocity != Vec2::ZERO || it.state.spin != 0.0);
        !has_belt && core.body(ground.body).is_some_and(|it| it.is_asleep() || !moves(it))
    };
    if !body.is_movable()
        || (body.is_asleep() && is_left_alone && state.last.is_some() && state.ground.is_none_or(is_still))
    {
        return None;
    }
    if state.last.is_some_and(|[position, _]| position != body.state.position) {
        (state.ground, state.sliding, state.recoil) = (None, 0.0, 0.0);
    }
    let (dt, properties) = ((1.0 / core.settings().hz) as f32, body.as_sent().1);
    let (mass, speed) = (properties.mass, state.character.speed);
    let velocity = body.state.velocity + impulse / mass;
    let around =
        Surroundings::here(core, body, state, (speed + state.sliding.abs()) * dt + ENGINE_MARGIN, obstacles);
    let acceleration = core.settings().gravity * properties.gravity_scale + force / mass;
    let target = state.intent.walk.clamp(-1.0, 1.0) * speed;
    let pebbles = Pebbles::default();
    let mut steering =
        Steering { core, body, state, around, edits, dt, mass, velocity, acceleration, target, pebbles };
    steering.state.mounts = steering.choose_mounts();
    steering.pebbles = steering.around.find_pebbles(core, body, steering.state.mounts, velocity, list);
    steering.state.kicks = steering.pebbles.remains_of(steering.state.kicks);
    Some(steering.plan(force / mass))
}

impl Steering<'_> {
    fn plan(&mut self, outside_acceleration: Vec2) -> Plan {
        // What edits have done to its velocity since the last tick.
        let knock = self.state.last.map_or(Vec2::ZERO, |[_, velocity]| self.velocity - velocity);
        if self.state.last.is_none() && self.state.gait.walking == 0.0 {
            // A body that starts out moving the way that it walks is taken to be walking already.
            let sideways = self.velocity.dot(self.around.right);
            self.state.gait.walking = sideways.clamp(self.target.at_most(0.0), self.target.at_least(0.0));
        }
        let footing = self.find_footing(knock);
        match (footing, self.state.ground) {
            (Some(it), Some(_)) => {
                absorb(self.state, (knock + outside_acceleration * self.dt).dot(it.tangent))
            }
            (Some(it), None) => land(self.state, self.velocity, &it, self.around.right),
            (None, _) => take_off(self.state, knock, self.around.right),
        }
        self.state.ground = footing.map(|it| self.around.ground(&it));
        match footing {
            Some(footing) if self.state.intent.jump && self.state.character.jump_height > 0.0 => {
                self.jump(&footing)
            }
            Some(footing) => self.walk(&footing),
            None => self.fly(),
        }
    }

    fn is_borne(&self) -> bool {
        self.core.grab().is_some_and(|grab| grab.body == self.body.id())
            || self.acceleration.dot(self.around.up) >= 0.0
    }

    /// The ground, unless it is leaving that, bouncing on it or dropping through it.
    fn find_footing(&mut self, knock: Vec2) -> Option<Footing> {
        let (is_borne, around) = (self.is_borne(), &mut self.around);
        let is_one_way = |around: &Surroundings, place: usize| around.obstacles[place].one_way.is_some();
        let mut footing = around.standing(Vec2::ZERO);
        let was_dropping = self.state.gait.dropping;
        if was_dropping
            || (self.state.intent.drop && footing.is_some_and(|it| is_one_way(around, it.obstacle)))
        {
            // Once it is inside them, they let it pass as they do whatever comes from below.
            let is_above =
                around.contacts(Vec2::ZERO, around.touch()).any(|(place, _)| is_one_way(around, place));
            if is_above {
                around.pass_one_way();
            }
            footing = around.standing(Vec2::ZERO);
            self.state.gait.dropping = is_above && footing.is_none();
            self.edits.push(Edit::PassOneWay(self.body.id(), self.state.gait.dropping));
        }
        let around = &self.around;
        footing.filter(|it| {
            let is_on_it = match self.state.ground {
                // To keep up with a small body that it squeezes out ahead would make both ever faster.
                Some(_) if self.is_on_small_body(it) => !it.is_left_at(self.velocity),
                Some(_) => !it.is_left_at(self.velocity) || knock.dot(it.above) <= PARTING_SPEED,
                None => it.is_reached_at(self.velocity),
            };
            let approach = (it.velocity - self.velocity).dot(it.above);
            let bounces = self.state.ground.is_none() && around.bounces(self.core, it.obstacle, approach);
            !is_borne && is_on_it && !bounces
        })
    }

    fn walk(&mut self, footing: &Footing) -> Plan {
        let (dt, Footing { tangent, normal, .. }) = (self.dt, *footing);
        let (before, grip) = (self.state.gait.walking, GRIP * self.around.gravity * dt);
        self.state.sliding -= self.state.sliding.clamp(-grip, grip);
        let mut change = self.change_of_pace(GROUND_RESPONSE);
        let is_pushing =
            change * self.target > 0.0 && before * self.target >= 0.0 && self.meets_load(footing);
        if is_pushing {
            let most = STRENGTH * self.around.gravity * dt * (1.0 - before / self.target);
            change = (self.target - before).clamp(-most, most);
        }
        self.state.gait.walking += change;
        let pace = self.state.gait.walking + self.state.sliding;

        // What it takes to keep up with the ground is shared with that ground, if that is loose.
        let lag = pace - change - (self.velocity - footing.velocity).dot(tangent);
        let pair_mass = self.pair_mass(footing, tangent);
        let [following, traction] = self.follow(footing, lag, pair_mass);
        let expected = footing.velocity + tangent * (pace - lag + following);

        let obstacle = &self.around.obstacles[footing.obstacle];
        let is_on_pebble = obstacle.is_pebble();

        // The engine must find it touching the ground: it is sent into its skin, and a landing keeps its speed.
        let gap = self.around.contacts(Vec2::ZERO, self.around.touch()).find(|it| it.0 == footing.obstacle);
        let gap = gap.map_or(0.0, |(_, it)| it.distance);
        // Once it stands on loose ground its weight is enough, and pressing would load one that an engine holds off.
        let has_settled = pace == 0.0 && self.state.footed_ticks > 0 && obstacle.is_loose;
        let pressing = if gap > 0.5 * self.around.skin && !has_settled {
            (gap + 0.5 * self.around.skin) / dt
        } else {
            0.0
        };
        let falling = (footing.velocity - self.velocity).dot(footing.above).at_least(0.0);
        self.state.footed_ticks =
            if falling > PARTING_SPEED { 0 } else { self.state.footed_ticks.saturating_add(1) };
        let mut sent = expected - tangent * if is_pushing { change } else { 0.0 } - footing.above * falling;
        let pressed = -normal * ((sent - footing.velocity).dot(normal) + pressing).at_least(0.0);
        sent += pressed;

        let holding = (normal * self.acceleration.dot(normal) - self.acceleration) * self.mass;
        let force = holding + tangent * if is_pushing { change * self.mass / dt } else { 0.0 };
        let wakes = pace != 0.0 || footing.velocity.length() > PARTING_SPEED || footing.belt != 0.0;
        self.push(self.body.id(), Vec2::ZERO, [force, (sent - self.velocity) * self.mass], wakes);
        let most_kick = KICK * self.mass * self.around.gravity * dt;
        let kick = if is_pushing { 0.0 } else { (change * pair_mass).clamp(-most_kick, most_kick) };
        // On a pebble, the force goes into kicking that.
        let borne = if is_on_pebble { Vec2::ZERO } else { force };
        // Among pebbles, the pace that it regains by pushing was a recoil when it was lost.
        let repaid = if is_pushing && !self.pebbles.places.is_empty() { change } else { 0.0 };
        self.push_ground(footing, [-borne, -tangent * (traction + kick)], pace != 0.0);

        let ground = self.core.body(self.around.obstacles[footing.obstacle].body);
        let anchor = |it: &Body| it.rotation().undo(self.around.origin - it.state.position + footing.point);
        let support = Support {
            body: ground.map_or(BodyId::WORLD, Body::id),
            anchor: ground.map(anchor).unwrap_or_default(),
            footing: *footing,
            carrying: self.carrying(footing, pair_mass),
            thrust: (pressed + (force - borne) * (dt / self.mass)).dot(tangent) - repaid,
        };
        let sent_start = self.lift_onto_step(footing, (pace + footing.belt) * dt);
        let start = self.around.origin;
        Plan {
            body: self.body.id(),
            start,
            sent_start,
            velocity: expected,
            path: expected * dt,
            support: Some(support),
            is_borne: false,
            pebbles: self.pebbles.clone(),
        }
    }

    /// Whether it is up against a loose body that it cannot step onto.
    fn meets_load(&self, footing: &Footing) -> bool {
        let way = footing.tangent * self.target.signum();
        let ahead = self.around.cast(Vec2::ZERO, way, self.around.touch(), |it| it.is_loose);
        ahead.is_some_and(|hit| self.around.is_wall(Vec2::ZERO, &hit, footing))
    }

    /// The engine would have it run into the step or the seam that it is about to cross. That does no harm, unless there
    /// are bodies or joints to feel it. Returns where the engine is told that it is.
    fn lift_onto_step(&mut self, footing: &Footing, distance: f32) -> Vec2 {
        let around = &self.around;
        if distance == 0.0 || (self.body.joints.is_empty() && around.obstacles.iter().all(Obstacle::is_still))
        {
            return around.origin;
        }
        let ahead = around.contacts(Vec2::ZERO, distance.abs() + ENGINE_MARGIN).map(Hit::touching);
        // A round foot meets the edge of a board or a heavy block at a gentle angle, and would kick it all the same.
        let is_edge = |hit: &Hit| {
            let obstacle = &around.obstacles[hit.obstacle];
            let is_board = |it: &Body| !around.is_small(it) && !obstacle.is_pebble();
            let is_spared = |it: &Body| is_board(it) || it.properties.mass > self.mass;
            obstacle.is_loose && self.core.body(obstacle.body).is_some_and(is_spared) && around.is_corner(hit)
        };
        let steep = ahead.filter(|it| {
            it.normal.dot(footing.tangent) * distance < 0.0 && (!around.is_walkable(it.normal) || is_edge(it))
        });
        let rises = steep.filter_map(|hit| {
            let rise = around.step(Vec2::ZERO, &hit, Some(footing.point))? - around.extent.min.y;
            (rise > around.skin || around.obstacles[hit.obstacle].is_loose).then_some(rise.at_least(0.0))
        });
        let Some(rise) = rises.reduce(f32::at_least).map(|rise| rise + ENGINE_MARGIN) else {
            return around.origin;
        };
        let lift =
            around.up * around.cast(Vec2::ZERO, around.up, rise, |_| true).map_or(rise, |it| it.distance);
        let position = Some(self.body.motion().position + lift);
        self.edits.push(Edit::Move(self.body.id(), MotionChange { position, ..MotionChange::default() }));
        around.origin + lift
    }

    fn jump(&mut self, footing: &Footing) -> Plan {
        let (up, right) = (self.around.up, self.around.right);
        let speed = (2.0 * self.around.gravity * self.state.character.jump_height).sqrt();
        let pace = footing.tangent * (self.state.gait.walking + self.state.sliding);
        // Running uphill may be nearly as fast upward as the jump, which would then not leave the slope.
        let rise = speed.at_least(pace.dot(up) + speed / 2.0);
        let velocity = footing.velocity + right * pace.dot(right) + up * rise;
        self.push_ground(footing, [Vec2::ZERO, -up * (speed * self.pair_mass(footing, up))], true);
        self.push(self.body.id(), Vec2::ZERO, [Vec2::ZERO, (velocity - self.velocity) * self.mass], true);
        self.velocity = velocity;
        take_off(self.state, Vec2::ZERO, right);
        self.fly()
    }

    fn fly(&mut self) -> Plan {
        self.state.footed_ticks = 0;
        let (around, dt) = (&self.around, self.dt);
        // Steering into a slope that is too steep would hold it there, or take it up.
        let is_barred = around.contacts(Vec2::ZERO, around.touch()).any(|(place, it)| {
            let slides =
                (self.velocity - around.obstacles[place].velocity_at(it.point)).dot(around.up) <= 0.0;
            let is_steep = it.normal.dot(around.up) > 0.01 && !around.is_walkable(it.normal);
            let way = around.right * self.target.signum();
            is_steep
                && slides
                && around
                    .cast(Vec2::ZERO, way, around.touch(), |_| true)
                    .is_some_and(|hit| hit.obstacle == place && hit.normal.dot(around.up) > 0.01)
        });
        if is_barred {
            self.target = 0.0;
        }
        let change = self.change_of_pace(AIR_RESPONSE);
        self.state.gait.walking += change;
        let (id, start, steered) = (self.body.id(), self.around.origin, self.around.right * change);
        let wakes = change != 0.0 || self.state.gait.dropping;
        self.push(id, Vec2::ZERO, [Vec2::ZERO, steered * self.mass], wakes);

        // The trapezoidal rule, which is exact for a parabola.
        let (from, damping) = (self.velocity + steered, self.body.properties.linear_damping * dt / 2.0);
        let velocity = (from * (1.0 - damping).at_least(0.0) + self.acceleration * dt) / (1.0 + damping);
        Plan {
            body: id,
            start,
            sent_start: start,
            velocity,
            path: (from + velocity) * (dt / 2.0),
            support: None,
            is_borne: self.is_borne(),
            pebbles: self.pebbles.clone(),
        }
    }

    /// How much its own speed changes in this tick.
    fn change_of_pace(&self, response: f32) -> f32 {
        let walking = self.state.gait.walking;
        let most =
            self.state.character.speed.at_least(walking.abs()).at_least(PARTING_SPEED) * self.dt / response;
        (self.target - walking).clamp(-most, most)
    }

    pub fn push(&mut self, body: BodyId, arm: Vec2, [force, impulse]: [Vec2; 2], wakes: bool) {
        let push = |linear: Vec2| Push { body, linear, angular: arm.cross(linear), wake: wakes.into() };
        self.edits.extend((force != Vec2::ZERO).then(|| Edit::Force(push(force))));
        self.edits.extend((impulse != Vec2::ZERO).then(|| Edit::Impulse(push(impulse))));
    }
}

impl Surroundings<'_> {
    /// Whether it bounces off an obstacle that it meets at this speed.
    pub fn bounces(&self, core: &Core, place: usize, approach: f32) -> bool {
        let obstacle = &self.obstacles[place];
        let mut surfaces = self.shapes_meeting(obstacle).map(|it| it.surface).chain([obstacle.surface]);
        approach > core.settings().bounce_threshold && surfaces.any(|it| it.restitution > 0.0)
    }
}

/// Takes a change of its speed that was not its own doing. That first uses up the walking that it opposes, so that a
/// wall stops a character and stores nothing. The rest is a slide.
pub fn absorb(state: &mut CharacterState, change: f32) {
    let walking = state.gait.walking;
    let lost = (-change).clamp(walking.at_most(0.0), walking.at_least(0.0));
    (state.gait.walking, state.sliding) = (walking - lost, state.sliding + change + lost);
}

/// It takes up the ground's velocity at once. Only speed that neither the ground nor its walking explains is a slide.
pub fn land(state: &mut CharacterState, velocity: Vec2, footing: &Footing, right: Vec2) {
    let (sideways, parts) = (velocity.dot(right), [footing.velocity.dot(right), state.gait.walking]);
    let [least, most] =
        [f32::at_most, f32::at_least].map(|bound| bound(parts[0], 0.0) + bound(parts[1], 0.0));
    state.sliding = sideways - sideways.clamp(least, most);
}

/// In the air, its walking is level, and all other velocity just goes on. `change` is what was not its own doing.
pub fn take_off(state: &mut CharacterState, change: Vec2, right: Vec2) {
    if let Some(ground) = state.ground.take() {
        state.gait.walking *= ground.tangent.dot(right);
    }
    absorb(state, change.dot(right));
    state.sliding = 0.0;
}

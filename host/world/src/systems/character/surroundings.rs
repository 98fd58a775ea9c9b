//! The shapes around one character, and casts of its own shapes against them.
//!
//! A moving character keeps a thin *skin* of space between itself and scenery, and a cast hits only what it would
//! enter by more than that. So it passes the corners at a seam, whether in a floor or in a wall. Positions are
//! measured from an origin at the character, which keeps them exact far from the world's.

use enginebay_api::{BodyId, ONE_WAY_COSINE, Rotation, ShapeDef, ShapeId, Surface, Vec2};

use super::pebbles::Bed;
use crate::core::character::CharacterState;
use crate::{Body, Bounds, Convex, Core, Filter, MinMax, Separation, Serial, ShellSort};

/// Metres: the skin of a character that is at least [`FULL_SIZE`] across. Engines count this as touching.
const SKIN: f32 = 0.001;
/// Metres. A smaller character has a thinner skin.
const FULL_SIZE: f32 = 0.5;
/// Skins: how deep a shape can be grazed. It lets a character into a passage of exactly its own size.
const GRAZE: f32 = 1.5;
/// Skins: ground this near is stood on. Engines let resting bodies sink by about half as much.
const TOUCH: f32 = 10.0;
/// Skins: how far it may press into a loose body that it pushes, so that the engine finds the contact.
const GIVE: f32 = 15.0;
/// Metres: engines act on contacts that are up to this far apart.
pub const ENGINE_MARGIN: f32 = 0.025;
/// Metres: a drop lasts until it is this deep in a one-way shape. Engines take hold of what is within 2 cm of the top.
const DROP_DEPTH: f32 = 0.05;
/// Metres a second: anything slower is not leaving a surface.
pub const PARTING_SPEED: f32 = 0.1;
/// The tangent of the steepest slope that is allowed for in looking for the ground below.
pub const MOST_GRADE: f32 = 4.0;

/// Another body's shape.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub body: BodyId,
    pub shape: ShapeId,
    order: (Serial, usize),
    pub convex: Convex,
    bounds: Bounds,
    pub surface: Surface,
    /// Whether its body is dynamic, so that the character can move it.
    pub is_loose: bool,
    center: Vec2,
    pub velocity: Vec2,
    pub spin: f32,
    pub belt_speed: f32,
    /// Its solid side in the world, and the least distance from which it still holds.
    pub one_way: Option<(Vec2, f32)>,
    /// It is being pushed, and may be entered by [`GIVE`].
    pub gives: bool,
    /// Of a pebble, the normal of the ground that it lies on.
    pub bed: Option<Vec2>,
}

impl Obstacle {
    /// Of its body, at a point.
    pub fn velocity_at(&self, point: Vec2) -> Vec2 {
        self.velocity + (point - self.center).perp() * self.spin
    }

    /// Whether it is scenery that stands still.
    pub fn is_still(&self) -> bool {
        !self.is_loose && self.velocity == Vec2::ZERO && self.spin == 0.0
    }

    /// Whether it is scenery that moves.
    pub fn is_kinematic(&self) -> bool {
        !self.is_loose && !self.is_still()
    }

    pub fn is_pebble(&self) -> bool {
        self.bed.is_some()
    }

    /// Makes it a pebble, which seems to move as its bed does.
    pub fn lay_on(&mut self, Bed { normal, velocity, .. }: Bed) {
        (self.bed, self.velocity, self.spin, self.belt_speed) = (Some(normal), velocity, 0.0, 0.0);
    }

    /// Its farthest point in a direction, which is a unit vector.
    pub fn farthest(&self, direction: Vec2) -> Vec2 {
        farthest(&self.convex, direction)
    }
}

fn farthest(convex: &Convex, direction: Vec2) -> Vec2 {
    let corner =
        convex.points().reduce(|best, it| if it.dot(direction) > best.dot(direction) { it } else { best });
    corner.unwrap_or_default() + direction * convex.radius()
}

/// Where a cast must stop.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The obstacle's place in the list.
    pub obstacle: usize,
    /// How far the character can go, and still have its skin.
    pub distance: f32,
    pub normal: Vec2,
    pub point: Vec2,
}

impl Hit {
    /// For a contact that needs no cast.
    pub fn touching((obstacle, Separation { normal, point, .. }): (usize, Separation)) -> Hit {
        Hit { obstacle, distance: 0.0, normal, point }
    }
}

pub struct Surroundings<'a> {
    pub obstacles: &'a mut Vec<Obstacle>,
    shapes: &'a [ShapeDef],
    rotation: Rotation,
    /// In the world.
    pub origin: Vec2,
    pub up: Vec2,
    /// The way that it walks for a direction of 1.
    pub right: Vec2,
    /// The size of its gravity.
    pub gravity: f32,
    /// Around its solid shapes, along `right` and `up` and from its centre.
    pub extent: Bounds,
    pub skin: f32,
    pub step_height: f32,
    pub max_slope: Rotation,
}

impl<'a> Surroundings<'a> {
    /// With all that it could meet within `travel` of where it is.
    pub fn here(
        core: &Core,
        body: &'a Body,
        state: &CharacterState,
        travel: f32,
        obstacles: &'a mut Vec<Obstacle>,
    ) -> Surroundings<'a> {
        let mut around = Surroundings::new(core, body, state, body.state.position, obstacles);
        around.gather(core, body, state, travel, (body.state.velocity, 0.0));
        around
    }

    /// With no obstacles yet.
    pub fn new(
        core: &Core,
        body: &'a Body,
        state: &CharacterState,
        origin: Vec2,
        obstacles: &'a mut Vec<Obstacle>,
    ) -> Surroundings<'a> {
        let gravity = core.settings().gravity * body.properties.gravity_scale;
        let ([right, up], rotation) = (axes(gravity), body.rotation());
        let solids = || body.shapes.iter().filter(|shape| !shape.sensor.is_on());
        let reach = |way: Vec2| {
            let reaches = solids().map(|it| farthest(&Convex::new(it, Vec2::ZERO, rotation), way).dot(way));
            reaches.fold(f32::MIN, f32::at_least)
        };
        let extent =
            Bounds { min: -Vec2::new(reach(-right), reach(-up)), max: Vec2::new(reach(right), reach(up)) };
        let size = extent.max - extent.min;
        let rounding = 2.0 * f32::EPSILON * origin.x.abs().at_least(origin.y.abs());
        obstacles.clear();
        Surroundings {
            obstacles,
            shapes: &body.shapes,
            rotation,
            origin,
            up,
            right,
            gravity: gravity.length(),
            extent,
            skin: (SKIN * (size.x.at_most(size.y) / FULL_SIZE).clamp(0.01, 1.0)).at_least(rounding),
            step_height: state.character.step_height.unwrap_or(size.y / 4.0),
            max_slope: Rotation::new(state.character.max_slope),
        }
    }

    /// Finds what it could meet within `travel` of the origin, where it had this `velocity`. The others have moved on
    /// by `elapsed` seconds since.
    pub fn gather(
        &mut self,
        core: &Core,
        body: &Body,
        state: &CharacterState,
        travel: f32,
        (velocity, elapsed): (Vec2, f32),
    ) {
        let margin =
            self.step_height + travel * (1.0 + 2.0 * MOST_GRADE.at_most(self.grade())) + 50.0 * self.skin;
        let near = self.bounds_at(Vec2::ZERO).grown(margin);
        let area = Convex::rectangle(near).moved(self.origin);
        let accept = |other: &Body, _: &ShapeDef| core.can_meet(body, other);
        core.each_nearby(&area, &Filter { accept: Some(&accept), ..Filter::default() }, |found| {
            let Some((other, shape)) = core.look_up(found) else { return };
            let convex = Convex::of(other, shape).moved(-self.origin);
            let (bounds, effects, moves) =
                (convex.bounds(), other.surface_effects(found.index), !other.is_fixed());
            if bounds.overlaps(near) {
                self.obstacles.push(Obstacle {
                    body: found.body,
                    shape: found.shape,
                    order: (found.serial, found.index),
                    convex,
                    bounds,
                    surface: shape.surface,
                    is_loose: other.is_movable(),
                    center: other.state.position - self.origin,
                    velocity: if moves { other.state.velocity } else { Vec2::ZERO },
                    spin: if moves { other.state.spin } else { 0.0 },
                    belt_speed: effects.speed.unwrap_or(0.0),
                    one_way: effects.one_way.map(|side| (other.rotation().apply(side), f32::MIN)),
                    gives: false,
                    bed: None,
                });
            }
        });
        self.obstacles.shell_sort_by_key(|it| it.order);
        self.obstacles.dedup_by_key(|it| it.order);

        let mut obstacles = std::mem::take(self.obstacles);
        obstacles.retain_mut(|it| {
            let Some((side, _)) = it.one_way else { return true };
            let own_velocity = it.velocity_at(Vec2::ZERO);
            let distance = |at| self.separation(at, it).map_or(f32::INFINITY, |it| it.distance);
            let (before, now) = (distance(own_velocity * elapsed), distance(Vec2::ZERO));
            let is_rising = (velocity - own_velocity).dot(side) > PARTING_SPEED;
            let is_ground = state.ground.is_some_and(|ground| ground.shape == it.shape);
            it.one_way = Some((side, now.at_most(0.0) - self.touch()));
            let depth = if state.gait.dropping { DROP_DEPTH.at_least(self.touch()) } else { self.touch() };
            is_ground || before >= 0.0 || (before >= -depth && !is_rising)
        });
        *self.obstacles = obstacles;
        if body.passes_one_way() && !state.gait.dropping {
            self.pass_one_way();
        }
    }

    /// Forgets the one-way shapes.
    pub fn pass_one_way(&mut self) {
        self.obstacles.retain(|it| it.one_way.is_none());
    }

    /// The distance within which it stands on the ground.
    pub fn touch(&self) -> f32 {
        TOUCH * self.skin
    }

    /// The tangent of its steepest slope.
    pub fn grade(&self) -> f32 {
        self.max_slope.sin / self.max_slope.cos
    }

    fn bounds_at(&self, at: Vec2) -> Bounds {
        let shapes = self.shapes.iter().map(|shape| Bounds::of_shape(shape, at, self.rotation));
        shapes.fold(Bounds::of_point(at), Bounds::union)
    }

    /// Its solid shapes that meet an obstacle.
    pub fn shapes_meeting(&self, obstacle: &Obstacle) -> impl Iterator<Item = &'a ShapeDef> + use<'a> {
        let surface = obstacle.surface;
        self.shapes.iter().filter(move |shape| !shape.sensor.is_on() && shape.surface.meets(&surface))
    }

    /// Of its nearest shape, whichever side of a one-way obstacle that is on.
    fn separation(&self, at: Vec2, obstacle: &Obstacle) -> Option<Separation> {
        let each = |shape| Convex::new(shape, at, self.rotation).separation(&obstacle.convex);
        self.shapes_meeting(obstacle).map(each).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The obstacles that are solid for it and within `margin`, by their places in the list.
    pub fn contacts(&self, at: Vec2, margin: f32) -> impl Iterator<Item = (usize, Separation)> {
        let near = self.bounds_at(at).grown(margin);
        let nearby = self.obstacles.iter().enumerate().filter(move |(_, it)| it.bounds.overlaps(near));
        nearby.filter_map(move |(place, obstacle)| {
            let is_held = |it: &Separation| it.distance <= margin && holds(obstacle, it.distance, it.normal);
            Some((place, self.separation(at, obstacle).filter(is_held)?))
        })
    }

    /// The nearest place that is clear of the chosen obstacles: by its skin, if there is room for that. `None` if it
    /// is squeezed between them.
    pub fn clear_of(&self, from: Vec2, chosen: impl Fn(&Obstacle) -> bool) -> Option<Vec2> {
        [(self.skin, 0.75 * self.skin), (0.0, -self.skin)].into_iter().find_map(|(wanted, enough)| {
            let mut at = from;
            for _ in 0..8 {
                let contacts = self.contacts(at, enough).filter(|(place, _)| chosen(&self.obstacles[*place]));
                match contacts.map(|(_, it)| it).min_by(|a, b| a.distance.total_cmp(&b.distance)) {
                    Some(deepest) => at += deepest.normal * (wanted - deepest.distance),
                    None => return Some(at),
                }
            }
            None
        })
    }

    /// The first of the chosen obstacles that stops it within `length` along a unit vector. Of two that are level, it
    /// is the one that lies more squarely in its way.
    pub fn cast(
        &self,
        from: Vec2,
        way: Vec2,
        length: f32,
        chosen: impl Fn(&Obstacle) -> bool,
    ) -> Option<Hit> {
        // It looks a little farther, or a slow character would never go deep enough to hit anything.
        let reach = length + 4.0 * (1.0 + GRAZE) * self.skin;
        let swept = self.bounds_at(from).union(self.bounds_at(from + way * reach)).grown(self.skin);
        let mut first: Option<(f32, Hit)> = None;
        for (place, obstacle) in self.obstacles.iter().enumerate() {
            let shapes =
                self.shapes_meeting(obstacle).filter(|_| obstacle.bounds.overlaps(swept) && chosen(obstacle));
            for shape in shapes {
                let shape = Convex::new(shape, from, self.rotation);
                let Some((entry, hit)) = self.cast_at(&shape, way, reach, place) else { continue };
                let aside = |side: Vec2| (from - obstacle.farthest(side)).dot(side);
                let rank = entry + aside(way.perp()).at_least(aside(-way.perp())).clamp(0.0, self.skin);
                if hit.distance < length && first.is_none_or(|(best, _)| rank < best) {
                    first = Some((rank, hit));
                }
            }
        }
        first.map(|(_, hit)| hit)
    }

    /// Newton's method on the distance, which is convex along a line and so is never overshot. Also returns how far
    /// the shape goes until it is deeper than a graze.
    fn cast_at(&self, shape: &Convex, way: Vec2, reach: f32, place: usize) -> Option<(f32, Hit)> {
        let obstacle = &self.obstacles[place];
        let start = shape.separation(&obstacle.convex);
        let kept = match obstacle.is_loose {
            true if obstacle.gives => -GIVE * self.skin,
            // The engine has let it sink this far, and would again.
            true if start.distance < 0.0 => start.distance,
            _ => self.skin,
        };
        let deepest = start.distance.at_most(kept).at_most(0.0) - GRAZE * self.skin;
        let (mut entry, mut now) = (0.0, start);
        for _ in 0..16 {
            let closing = -way.dot(now.normal);
            entry += (now.distance - deepest) / closing;
            if closing <= 0.0 || entry > reach {
                return None;
            }
            now = shape.moved(way * entry).separation(&obstacle.convex);
            if now.distance - deepest < 0.05 * self.skin {
                // At the very bottom of an overlap, the nearest side may be one that it only moves along.
                let closing = Some(-way.dot(now.normal)).filter(|&it| it > 1e-3)?;
                let distance = (entry - (kept - now.distance) / closing).at_least(0.0);
                let hit = Hit { obstacle: place, distance, normal: now.normal, point: now.point };
                return holds(obstacle, start.distance, now.normal).then_some((entry, hit));
            }
        }
        None
    }
}

/// Whether an obstacle is solid for a shape that comes from this distance and meets it with this normal.
fn holds(obstacle: &Obstacle, distance: f32, normal: Vec2) -> bool {
    obstacle.one_way.is_none_or(|(side, least)| distance >= least && normal.dot(side) >= ONE_WAY_COSINE)
}

/// The way that a character under this gravity walks for a direction of 1, and its up. It walks toward +x, or toward
/// +y if gravity lies along x.
pub fn axes(gravity: Vec2) -> [Vec2; 2] {
    let up = (-gravity).direction().unwrap_or(Vec2::Y);
    let across = up.perp();
    [if across.x > 0.0 || (across.x == 0.0 && across.y > 0.0) { across } else { -across }, up]
}

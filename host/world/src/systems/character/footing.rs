//! What a character can stand on: slopes up to its limit, low steps, and the bottom of a notch.

use enginebay_api::Vec2;

use super::surroundings::{Hit, Obstacle, PARTING_SPEED, Surroundings};
use crate::{Convex, Ground, MinMax, Separation, SurfaceEffects};

/// Of a cosine: a slope that is at the limit but for rounding is walkable.
const ROUNDING: f32 = 1e-5;
/// As a share of the character's width: a narrower ledge is part of the wall behind it.
const LEAST_TREAD: f32 = 1.0 / 12.0;
/// How many shapes a step's face may be made of.
const MOST_PIECES: usize = 16;

/// A character's contact with the ground.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    /// The obstacle's place in the list.
    pub obstacle: usize,
    pub point: Vec2,
    pub normal: Vec2,
    /// The way that it walks for a direction of 1. On a corner or a step this is level.
    pub tangent: Vec2,
    /// At right angles to that, and away from the ground.
    pub above: Vec2,
    /// Of the ground's surface, with that of a belt.
    pub velocity: Vec2,
    /// The belt's part of that, along the tangent.
    pub belt: f32,
    /// Whether the character has yet to come down to it, by more than its skin.
    pub is_ahead: bool,
}

impl Footing {
    /// Whether a character with this velocity is on its way up from it. One with none has been put there.
    pub fn is_left_at(&self, velocity: Vec2) -> bool {
        velocity != Vec2::ZERO && (velocity - self.velocity).dot(self.above) > PARTING_SPEED
    }

    /// Whether a character that comes through the air with this velocity has landed on it.
    pub fn is_reached_at(&self, velocity: Vec2) -> bool {
        let is_falling = (self.velocity - velocity).dot(self.above) > PARTING_SPEED && velocity != Vec2::ZERO;
        !(self.is_left_at(velocity) || (self.is_ahead && is_falling))
    }
}

impl Surroundings<'_> {
    pub fn is_walkable(&self, normal: Vec2) -> bool {
        normal.dot(self.up) >= self.max_slope.cos - ROUNDING
    }

    /// The level way to the side of a contact that the character is on.
    fn near_side(&self, normal: Vec2) -> Vec2 {
        self.right * normal.dot(self.right).signum()
    }

    /// The normal of the steepest slope that faces the same way as this normal.
    fn limit_normal(&self, normal: Vec2) -> Vec2 {
        self.up * self.max_slope.cos + self.near_side(normal) * self.max_slope.sin
    }

    /// Whether a hit is on the upper corner of a shape's side, where the normal is not that of any surface.
    pub fn is_corner(&self, hit: &Hit) -> bool {
        let obstacle = &self.obstacles[hit.obstacle];
        let corner = obstacle.farthest(self.limit_normal(hit.normal));
        hit.normal.dot(self.right).abs() > 1e-3
            && obstacle.convex.radius() == 0.0
            && (corner - hit.point).length() < 0.1 * self.skin
    }

    /// The obstacles that some shape of its own meets.
    fn met(&self) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.iter().filter(|it| self.shapes_meeting(it).next().is_some())
    }

    /// The top of the steep face that was hit: where it becomes walkable, on whichever shape that is.
    fn crest(&self, hit: &Hit) -> Vec2 {
        let limit = self.limit_normal(hit.normal);
        let tread = LEAST_TREAD * (self.extent.max.x - self.extent.min.x);
        let mut crest = self.obstacles[hit.obstacle].farthest(limit);
        for _ in 0..MOST_PIECES {
            // The face goes on in whatever has a steep side just above its top.
            let above = Convex::point(crest + self.up * tread);
            let goes_on = |it: &&Obstacle| {
                let Separation { distance, normal, .. } = above.separation(&it.convex);
                it.one_way.is_none() && distance <= tread && (distance < 0.0 || !self.is_walkable(normal))
            };
            let is_higher =
                |it: &Vec2| (*it - crest).dot(limit).at_most((*it - crest).dot(self.up)) > 0.01 * self.skin;
            let higher = self.met().filter(goes_on).map(|it| it.farthest(limit)).filter(is_higher);
            match higher.max_by(|a, b| a.dot(limit).total_cmp(&b.dot(limit))) {
                Some(next) => crest = next,
                None => break,
            }
        }
        crest
    }

    /// The height of the top of what was hit, if that is a step: if there is walkable ground under the character, or a
    /// `foothold`, at most a step's height below it.
    pub fn step(&self, at: Vec2, hit: &Hit, foothold: Option<Vec2>) -> Option<f32> {
        let (top, side) = (self.crest(hit).dot(self.up), self.near_side(hit.normal));
        let (lowest, highest) =
            (top - self.step_height - 2.0 * self.skin, hit.point.dot(self.up) + self.touch());
        if hit.normal.dot(self.up) < -0.1 || lowest > highest {
            return None;
        }
        let heel = if side == self.right { self.extent.max.x } else { -self.extent.min.x } - self.skin;
        let has_ground_under = |place: Vec2| {
            let from = Convex::point(place + self.up * (highest - place.dot(self.up)));
            let impacts = self.met().filter_map(|it| from.cast(self.up * (lowest - highest), &it.convex));
            let first = impacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction));
            first.is_some_and(|it| it.fraction > 0.0 && self.is_walkable(it.normal))
        };
        let places = [hit.point + side * self.skin, at, at + side * heel];
        (foothold.is_some_and(|it| it.dot(self.up) >= lowest) || places.into_iter().any(has_ground_under))
            .then_some(top)
    }

    /// Whether it can neither walk nor step onto what was hit.
    pub fn is_wall(&self, at: Vec2, hit: &Hit, from: &Footing) -> bool {
        !self.is_walkable(hit.normal) && self.step(at, hit, Some(from.point)).is_none()
    }

    /// `at` is where the character has stopped.
    pub fn footing(&self, at: Vec2, hit: &Hit) -> Option<Footing> {
        let is_walkable = self.is_walkable(hit.normal);
        if !is_walkable && (hit.normal.dot(self.up) <= 0.0 || self.step(at, hit, None).is_none()) {
            return None;
        }
        // The cast's normal is that of a place a little deeper, which differs on whatever is round.
        let resting = self.contacts(at, self.touch()).find(|(place, _)| *place == hit.obstacle);
        let resting = resting.map(|(_, it)| it).filter(|it| it.normal.dot(hit.normal) > 0.99);
        let (normal, point) = resting.map_or((hit.normal, hit.point), |it| (it.normal, it.point));
        let above = if is_walkable && !self.is_corner(hit) { normal } else { self.up };
        let above = self.obstacles[hit.obstacle].bed.unwrap_or(above);
        Some(self.footing_on(hit.obstacle, point, [normal, above]))
    }

    fn footing_on(&self, place: usize, point: Vec2, [normal, above]: [Vec2; 2]) -> Footing {
        let (obstacle, tangent) = (&self.obstacles[place], self.tangent(above));
        let belt =
            SurfaceEffects { speed: Some(obstacle.belt_speed), ..SurfaceEffects::default() }.velocity(above);
        let velocity = obstacle.velocity_at(point) + belt;
        Footing {
            obstacle: place,
            point,
            normal,
            tangent,
            above,
            velocity,
            belt: belt.dot(tangent),
            is_ahead: false,
        }
    }

    /// Along a surface with this normal, for a direction of 1.
    pub fn tangent(&self, normal: Vec2) -> Vec2 {
        normal.perp() * normal.perp().dot(self.right).signum()
    }

    /// The ground within `depth` below, and how far down it is.
    pub fn ground_below(&self, from: Vec2, depth: f32) -> Option<(f32, Footing)> {
        let hit = self.cast(from, -self.up, depth, |_| true).filter(|_| self.gravity > 0.0)?;
        let (at, mut distance) = (from - self.up * hit.distance, hit.distance);
        let footing = self.footing(at, &hit).or_else(|| {
            // It is on something steep, which may end at once: on the ground, or against another that faces it.
            let along = self.tangent(hit.normal);
            let downhill = if along.dot(self.up) > 0.0 { -along } else { along };
            let next = self.cast(at, downhill, self.touch(), |_| true)?;
            let is_notch = next.normal.dot(self.right) * hit.normal.dot(self.right) < 0.0;
            let notch = || is_notch.then(|| self.footing_on(hit.obstacle, hit.point, [self.up; 2]));
            distance += next.distance;
            self.footing(at + downhill * next.distance, &next).or_else(notch)
        });
        Some((hit.distance, Footing { is_ahead: distance > self.skin, ..footing? }))
    }

    /// The ground that it touches. What it has sunk into at its sides is no ground, though it may have seams.
    pub fn standing(&self, at: Vec2) -> Option<Footing> {
        let clear = self.clear_of(at, |_| true).unwrap_or(at);
        self.ground_below(clear, self.touch()).map(|(_, footing)| footing)
    }

    pub fn ground(&self, footing: &Footing) -> Ground {
        let obstacle = &self.obstacles[footing.obstacle];
        let point = self.origin + footing.point;
        Ground {
            body: obstacle.body,
            shape: obstacle.shape,
            point,
            normal: footing.normal,
            tangent: footing.tangent,
        }
    }
}

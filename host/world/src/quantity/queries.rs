//! The quantities that [queries](Core::cast_ray) answer. They need nothing of an engine, and hold before the first tick.

use enginebay_api::{Rotation, ShapeDef, Vec2};

use super::list::List;
use super::measures::Unit;
use super::node::View;
use super::selection::{Bodies, BodyPlace, Member};
use super::values::{Key, Values};
use crate::{Body, Bounds, Convex, Core, Filter, MAX_MAGNITUDE, MinMax, Serial, TOUCHING};

/// Metres: a cast this long leaves any world.
const FAR: f32 = 4.0 * MAX_MAGNITUDE;
/// The sine of the angle below which a body slides along what it touches.
const GLANCING: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Ray,
    Clearance,
    Sees,
    Overlaps,
}

pub const QUERIES: [(&str, Word); 4] =
    [("ray", Word::Ray), ("clearance", Word::Clearance), ("sees", Word::Sees), ("overlaps", Word::Overlaps)];

pub const DIRECTIONS: [(&str, Direction); 4] = [
    ("down", Direction::WithGravity(1.0)),
    ("up", Direction::WithGravity(-1.0)),
    ("left", Direction::Fixed([-1.0, 0.0])),
    ("right", Direction::Fixed([1.0, 0.0])),
];

/// In the text's units and axes.
pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Fixed(Point),
    /// In the frame of the body that asks.
    Local(Point),
    /// Times gravity.
    WithGravity(f32),
}

#[derive(Clone, Debug)]
pub enum Subject {
    Bodies(Bodies),
    /// Two opposite corners, or the same point twice.
    Area([Point; 2]),
}

#[derive(Clone, Debug)]
pub struct Query {
    pub word: Word,
    pub subject: Subject,
    pub direction: Option<Direction>,
    /// The only bodies that count, or those that are looked for.
    pub among: Option<Bodies>,
}

impl Query {
    pub fn unit(&self) -> Unit {
        if self.is_count() { Unit::Number } else { Unit::Length }
    }

    pub fn is_count(&self) -> bool {
        matches!(self.word, Word::Sees | Word::Overlaps)
    }

    pub fn is_of_each_body(&self) -> bool {
        matches!(self.subject, Subject::Bodies(_))
    }

    pub fn name_of(&self, key: Key) -> Option<String> {
        if let Subject::Bodies(bodies) = &self.subject { bodies.name_of(key) } else { None }
    }

    pub fn selections(&mut self) -> impl Iterator<Item = &mut Bodies> {
        let own = if let Subject::Bodies(bodies) = &mut self.subject { Some(bodies) } else { None };
        own.into_iter().chain(&mut self.among)
    }

    pub fn values(&mut self, view: View) -> Values {
        let targets = self.among.as_mut().map(|among| among.members(view.world));
        let asker = Asker { view, word: self.word, direction: self.direction, targets };
        match &mut self.subject {
            Subject::Area(corners) => {
                let [min, max] = corners.map(|corner| vector(view, corner.map(|it| it / view.per_metre)));
                Values::whole(asker.answer(None, Bounds { min, max }))
            }
            Subject::Bodies(bodies) => {
                let of = |body: &Body| asker.answer(Some(body), Bounds::of_point(body.motion().position));
                bodies
                    .members(view.world)
                    .iter()
                    .map(|it| (it.key, it.body(view.world).map_or(f64::NAN, of)))
                    .collect()
            }
        }
    }
}

fn vector(view: View, [x, y]: Point) -> Vec2 {
    Vec2::new(x as f32, view.oriented(y) as f32)
}

/// How far a shape can move. At rest it lies a little inside its support, so what it would only brush does not count.
fn clearance(world: &Core, own: &Body, shape: &ShapeDef, way: Vec2, filter: Filter) -> f32 {
    let (convex, depth) = (Convex::of(own, shape), TOUCHING.at_most(0.05 * own.reach()));
    let blocks = |body: &Body, other: &ShapeDef| {
        let (target, aside) = (Convex::of(body, other), (way / FAR).perp() * (2.0 * depth));
        let is_hit = |offset| {
            let impact = convex.moved(offset).cast(way, &target);
            impact.is_some_and(|it| it.fraction > 0.0 || it.normal.dot(way / FAR) < -GLANCING)
        };
        filter.accept.is_none_or(|accept| accept(body, other))
            && [Vec2::ZERO, aside, -aside].into_iter().all(is_hit)
    };
    let filter = Filter { surface: Some(shape.surface), accept: Some(&blocks), ..filter };
    world.cast_shape(&convex, way, &filter).map_or(f32::INFINITY, |hit| hit.distance)
}

struct Asker<'a> {
    view: View<'a>,
    word: Word,
    direction: Option<Direction>,
    /// In the order of their serials.
    targets: Option<&'a [Member<BodyPlace>]>,
}

impl Asker<'_> {
    /// For a body, `area` is its origin.
    fn answer(&self, own: Option<&Body>, area: Bounds) -> f64 {
        let world = self.view.world;
        let is_other =
            |body: &Body| own.is_none_or(|own| own.serial() != body.serial() && !world.are_joined(own, body));
        let counts = |body: &Body, _: &ShapeDef| is_other(body) && self.is_target(body.serial());
        let filter = Filter { sensors: self.targets.is_some(), accept: Some(&counts), ..Filter::default() };
        match (self.word, own) {
            (Word::Ray, _) | (Word::Clearance, None) => {
                let hit = |way| world.cast_ray(area.min, way, &filter).map(|hit| hit.distance);
                self.way(own).map_or(f64::NAN, |way| self.view.length(hit(way).unwrap_or(f32::INFINITY)))
            }
            (Word::Clearance, Some(own)) => self.way(Some(own)).map_or(f64::NAN, |way| {
                let solids = own.shapes().iter().filter(|shape| !shape.sensor.is_on());
                let distances = solids.map(|shape| clearance(world, own, shape, way, filter));
                self.view.length(distances.fold(f32::INFINITY, f32::at_most))
            }),
            (Word::Sees, _) => {
                let is_seen = |target: &&Body| {
                    let blocks =
                        |body: &Body, _: &ShapeDef| is_other(body) && body.serial() != target.serial();
                    let filter = Filter { accept: Some(&blocks), ..Filter::default() };
                    own.is_none_or(|own| own.serial() != target.serial())
                        && target.properties().enabled.is_on()
                        && world.cast_ray(area.min, target.motion().position - area.min, &filter).is_none()
                };
                self.targets
                    .unwrap_or_default()
                    .iter()
                    .filter_map(|it| it.body(world))
                    .filter(is_seen)
                    .count() as f64
            }
            (Word::Overlaps, _) => self.overlapping(world, own, area, &filter) as f64,
        }
    }

    fn overlapping(&self, world: &Core, own: Option<&Body>, area: Bounds, filter: &Filter) -> usize {
        let mut found = List::default();
        match own {
            None => world.each_near(&Convex::rectangle(area), 0.0, filter, |it| found.push(it.found.serial)),
            Some(own) => {
                for shape in own.shapes() {
                    world.each_met(own, shape, filter.sensors, |it| found.push(it.found.serial));
                }
            }
        }
        found.retain(|&serial| self.is_target(serial));
        found.sort_unstable();
        found.dedup();
        found.len()
    }

    fn is_target(&self, serial: Serial) -> bool {
        self.targets.is_none_or(|targets| targets.binary_search_by_key(&serial.0, |it| it.key).is_ok())
    }

    /// `None` along a gravity of zero.
    fn way(&self, own: Option<&Body>) -> Option<Vec2> {
        let way = match self.direction? {
            Direction::Fixed(way) => vector(self.view, way),
            Direction::Local(way) => {
                own.map_or(Rotation::IDENTITY, Body::rotation).apply(vector(self.view, way))
            }
            Direction::WithGravity(sign) => self.view.world.settings().gravity * sign,
        };
        Some(way.direction()? * FAR)
    }
}

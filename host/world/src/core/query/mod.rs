//! Ray casts, shape casts and overlap tests.
//!
//! They read the world's own shapes and poses and never ask an engine, so they hold before the first tick and right
//! after an edit. A tree proposes candidates, and each gets an exact test. Results are ordered by distance, then by
//! the body's serial and the shape's place in it, so they do not depend on the tree.
//!
//! Touching counts as overlapping. Disabled and pooled bodies are never found; frozen and stored ones are. A query
//! with a number that is not finite finds nothing. Every list is cleared before it is filled.

mod convex;
mod difference;
pub(crate) mod dvec;
mod filter;
mod index;
mod manifold;
mod sweep;
mod tree;

use enginebay_api::{BodyId, BodyKind, ONE_WAY_COSINE, ShapeDef, ShapeId, Vec2};

use crate::core::chunks::StorePlace;
use crate::{Body, Core, MinMax, Serial, ShellSort};
pub(super) use convex::Placed;
pub use convex::{Convex, Impact, Separation};
use difference::Translation;
pub use filter::{Accept, AtStart, Filter};
pub(super) use index::LazyIndex;
pub(super) use manifold::Manifold;
pub(super) use sweep::Sweep;

/// Metres: shapes this close touch. Engines leave bodies at rest up to about this far apart.
pub const TOUCHING: f32 = 0.005;
/// Metres: what lies deeper in a one-way shape is on its way through.
const DEEPEST_HELD: f32 = 0.02;

/// A shape that a query has found. [`Core::look_up`] gives the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    /// [`BodyId::WORLD`] for a body in the chunks' store, which has no id.
    pub body: BodyId,
    pub serial: Serial,
    /// Likewise, it names no shape if the body is stored.
    pub shape: ShapeId,
    /// The shape's place in [`Body::shapes`].
    pub index: usize,
    stored: Option<StorePlace>,
}

impl Found {
    fn order(&self) -> (Serial, usize) {
        (self.serial, self.index)
    }
}

/// Where a cast first touches a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub found: Found,
    /// The share of the translation that comes before it, from 0 to 1.
    pub fraction: f32,
    /// The same in metres.
    pub distance: f32,
    /// On the surface of what was hit.
    pub point: Vec2,
    /// A unit vector out of what was hit.
    pub normal: Vec2,
}

impl Hit {
    fn order(&self) -> (u32, (Serial, usize)) {
        // The bits of numbers that are not negative sort as the numbers do.
        (self.fraction.to_bits(), self.found.order())
    }
}

/// A shape, and how the shape of the query stands to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Near {
    pub found: Found,
    pub separation: Separation,
}

impl Core {
    /// `None` if the body has since been removed, or has entered or left the chunks' store.
    pub fn look_up(&self, found: Found) -> Option<(&Body, &ShapeDef)> {
        let body = found.stored.map_or_else(|| self.body(found.body), |place| self.store.body(place))?;
        Some((body, body.shapes.get(found.index)?)).filter(|_| body.serial == found.serial)
    }

    /// The first shape on the way from `origin` to `origin + translation`.
    pub fn cast_ray(&self, origin: Vec2, translation: Vec2, filter: &Filter) -> Option<Hit> {
        self.cast_shape(&Convex::point(origin), translation, filter)
    }

    /// Where the ray enters each shape, the nearest first.
    pub fn cast_ray_all(&self, origin: Vec2, translation: Vec2, filter: &Filter, hits: &mut Vec<Hit>) {
        self.cast_shape_all(&Convex::point(origin), translation, filter, hits);
    }

    /// The first shape that this one touches as it moves without turning.
    pub fn cast_shape(&self, shape: &Convex, translation: Vec2, filter: &Filter) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.each_hit(shape, translation, filter, |hit| {
            let best = first.filter(|first| first.order() < hit.order()).unwrap_or(hit);
            first.insert(best).fraction
        });
        first
    }

    /// Where it first touches each shape on its way, the nearest first.
    pub fn cast_shape_all(&self, shape: &Convex, translation: Vec2, filter: &Filter, hits: &mut Vec<Hit>) {
        hits.clear();
        self.each_hit(shape, translation, filter, |hit| {
            hits.push(hit);
            1.0
        });
        hits.shell_sort_by_key(Hit::order);
        hits.dedup();
    }

    /// The shapes that hold a point.
    pub fn overlap_point(&self, point: Vec2, filter: &Filter, found: &mut Vec<Found>) {
        self.overlap_shape(&Convex::point(point), filter, found);
    }

    /// The shapes that overlap it themselves, and not just with their bounds.
    pub fn overlap_shape(&self, shape: &Convex, filter: &Filter, found: &mut Vec<Found>) {
        found.clear();
        self.each_candidate(shape, Vec2::ZERO, filter, |it, other| {
            if shape.placed().overlaps(other) {
                found.push(it);
            }
            None
        });
        found.shell_sort_by_key(Found::order);
        found.dedup();
    }

    /// The shapes that are at most `margin` from this one.
    pub fn shapes_near(&self, shape: &Convex, margin: f32, filter: &Filter, near: &mut Vec<Near>) {
        near.clear();
        self.each_near(shape, margin, filter, |it| near.push(it));
        near.shell_sort_by_key(|it| it.found.order());
        near.dedup();
    }

    /// The solid shapes within [`TOUCHING`] of a body's own that it [can meet](Self::can_meet). Each comes with the
    /// separation of the body's nearest shape, whose normal points toward the body. A one-way shape counts only for
    /// what rests on its solid side.
    pub fn touching(&self, body: BodyId, near: &mut Vec<Near>) {
        near.clear();
        self.each_met_by(body, false, |it| near.push(it));
        let order = |it: &Near| [it.separation.distance, it.separation.normal.x, it.separation.normal.y];
        let order = |it: &Near| (it.found.order(), order(it), [it.separation.point.x, it.separation.point.y]);
        near.shell_sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal));
        near.dedup_by_key(|it| it.found);
    }

    /// The same for one shape. Of a sensor, it gives what is in it.
    pub fn touching_shape(&self, shape: ShapeId, near: &mut Vec<Near>) {
        near.clear();
        if let Some((body, index)) = self.shape(shape) {
            self.each_met(body, &body.shapes[index], false, |it| near.push(it));
        }
        near.shell_sort_by_key(|it| it.found.order());
        near.dedup();
    }

    /// The solid shapes that overlap any sensor of a body, and that it [can meet](Self::can_meet).
    pub fn in_sensor(&self, body: BodyId, found: &mut Vec<Found>) {
        found.clear();
        self.each_met_by(body, true, |it| found.push(it.found));
        found.shell_sort_by_key(Found::order);
        found.dedup();
    }

    /// Whether they are two bodies, not both static, with no joint between them that forbids collisions.
    pub fn can_meet(&self, a: &Body, b: &Body) -> bool {
        a.serial != b.serial
            && [a, b].iter().any(|body| body.properties.kind != BodyKind::STATIC)
            && !self.are_joined(a, b)
    }

    /// Whether a joint between two bodies forbids their collisions.
    pub(crate) fn are_joined(&self, a: &Body, b: &Body) -> bool {
        let (few, other) = if a.joints.len() <= b.joints.len() { (a, b) } else { (b, a) };
        let mut joints = few.joints.iter().filter_map(|&joint| self.joint(joint)).map(|joint| &joint.def);
        joints.any(|def| !def.collide.is_on() && [def.a, def.b].contains(&other.id()))
    }

    /// The same as [`each_met`](Self::each_met), for all of a body's solid shapes or all of its sensors.
    fn each_met_by(&self, id: BodyId, sensors: bool, mut tell: impl FnMut(Near)) {
        let Some(body) = self.body(id) else { return };
        let shapes = body.shapes.iter().filter(|shape| shape.sensor.is_on() == sensors);
        shapes.for_each(|shape| self.each_met(body, shape, false, &mut tell));
    }

    /// What touches a solid shape, or is in a sensor. With `sensors`, also the sensors that a solid shape is in. In no
    /// order, and perhaps more than once.
    pub(crate) fn each_met(&self, body: &Body, shape: &ShapeDef, sensors: bool, mut tell: impl FnMut(Near)) {
        let accept =
            |other: &Body, _: &ShapeDef| body.properties.enabled.is_on() && self.can_meet(body, other);
        let sensors = sensors && !shape.sensor.is_on();
        let filter =
            Filter { surface: Some(shape.surface), sensors, accept: Some(&accept), ..Filter::default() };
        self.each_near(&Convex::of(body, shape), TOUCHING, &filter, |near| {
            let (Some((other, def)), Near { found, separation }) = (self.look_up(near.found), near) else {
                return;
            };
            let is_met = if shape.sensor.is_on() || def.sensor.is_on() {
                separation.distance <= 0.0
            } else {
                let own = body.shapes.element_offset(shape).unwrap_or(0);
                !passes([(other, found.index), (body, own)], separation.normal, separation.distance)
            };
            if is_met {
                tell(near);
            }
        });
    }

    /// In no order, and perhaps more than once.
    pub(crate) fn each_near(&self, shape: &Convex, margin: f32, filter: &Filter, mut tell: impl FnMut(Near)) {
        self.each_candidate(&shape.grown(margin.at_least(0.0)), Vec2::ZERO, filter, |found, other| {
            let separation = shape.placed().separation(other);
            if separation.distance <= margin {
                tell(Near { found, separation });
            }
            None
        });
    }

    /// The shapes whose bounds may overlap this one's, with no exact test. Which others come with them depends on the
    /// tree's history, as does their order.
    pub(crate) fn each_nearby(&self, shape: &Convex, filter: &Filter, mut tell: impl FnMut(Found)) {
        self.each_candidate(shape, Vec2::ZERO, filter, |found, _| {
            tell(found);
            None
        });
    }

    /// `tell` returns the fraction beyond which no more are wanted.
    fn each_hit(&self, shape: &Convex, translation: Vec2, filter: &Filter, mut tell: impl FnMut(Hit) -> f32) {
        let way = Translation::new(translation);
        let origin = shape.placed().position;
        let [low, high] = shape.placed().width_across(origin, way.direction);
        self.each_candidate(shape, translation, filter, |found, other| {
            let [other_low, other_high] = other.width_across(origin, way.direction);
            if other_low > high || other_high < low {
                return None;
            }
            let Impact { fraction, point, normal } = shape.placed().cast(way, other, filter.at_start)?;
            Some(tell(Hit {
                found,
                fraction,
                distance: (f64::from(fraction) * way.length) as f32,
                point,
                normal,
            }))
        });
    }

    /// The shapes that pass the filter and whose boxes are on the way. `test` may shorten the way to a fraction.
    fn each_candidate(
        &self,
        shape: &Convex,
        translation: Vec2,
        filter: &Filter,
        mut test: impl FnMut(Found, Placed) -> Option<f32>,
    ) {
        let Some(sweep) = Sweep::new(shape, translation) else { return };
        let mut limit = 1.0;
        let mut visit = |found: Found, placed: Placed, is_sensor: bool| {
            if filter.takes(found.serial, is_sensor, || self.look_up(found)) {
                limit = test(found, placed).unwrap_or(limit);
            }
            limit
        };
        let mut reach = self.index.get(&self.bodies).search(&self.bodies, &sweep, &mut visit);
        self.search_store(&sweep, reach, &mut |place, body| {
            let (position, rotation, serial) = (body.state.position, body.rotation(), body.serial);
            for (index, def) in body.shapes.iter().enumerate() {
                if sweep.entry(index::Extent::of(def).bounds(position, rotation)) <= reach {
                    let found = Found {
                        body: BodyId::WORLD,
                        serial,
                        shape: ShapeId::default(),
                        index,
                        stored: Some(place),
                    };
                    reach = visit(found, Placed::new(def, position, rotation), def.sensor.is_on());
                }
            }
            reach
        });
    }
}

/// Whether either of two shapes, each given by its body and its place there, is one-way and lets the other through.
/// The normal points from the first to the second.
pub(super) fn passes([a, b]: [(&Body, usize); 2], normal: Vec2, gap: f32) -> bool {
    [(a, b.0, normal), (b, a.0, -normal)].into_iter().any(|((body, index), other, normal)| {
        body.surface_effects(index).one_way.is_some_and(|side| {
            other.passes_one_way()
                || body.rotation().apply(side).dot(normal) < ONE_WAY_COSINE
                || gap < -DEEPEST_HELD
        })
    })
}

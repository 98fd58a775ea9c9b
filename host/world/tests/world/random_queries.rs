//! Random queries on random worlds under random edits, against brute force and against a tree with no history.

use enginebay_api::*;
use enginebay_world::*;
use fastrand::Rng;

use crate::brute_force::{Solid, wide};
use crate::fake::*;

/// Metres: the side of the square that holds everything.
const SIDE: f32 = 24.0;
/// Metres, wherever that square is.
const TOLERANCE: f64 = 2e-5;

struct Dice {
    rng: Rng,
    center: Vec2,
    /// Whether numbers are halves and angles all but zero, which makes ties, flush faces and shared corners common.
    is_on_grid: bool,
}

impl Dice {
    fn number(&mut self, most: f32) -> f32 {
        let number = (2.0 * self.rng.f32() - 1.0) * most;
        if self.is_on_grid { (2.0 * number).round() / 2.0 } else { number }
    }

    fn vector(&mut self, most: f32) -> Vec2 {
        Vec2::new(self.number(most), self.number(most))
    }

    fn point(&mut self) -> Vec2 {
        self.center + self.vector(SIDE / 2.0)
    }

    fn angle(&mut self) -> f32 {
        if self.is_on_grid { self.number(0.6) * 1e-8 } else { self.number(7.0) }
    }

    fn shape(&mut self) -> ShapeDef {
        let (a, size) = (self.vector(1.0), 0.5 + self.number(1.0).abs());
        let b = a + Some(self.vector(2.0)).filter(|it| it.length() > 0.01).unwrap_or(Vec2::X);
        let corners: Vec<_> = match if self.is_on_grid { 4 } else { self.rng.u8(3..=8) } {
            4 => [(0.0, 0.0), (size, 0.0), (size, 1.0), (0.0, 1.0)].map(|(x, y)| a + Vec2::new(x, y)).into(),
            count => (0..count)
                .map(|i| (f32::from(i) + 0.6 * self.rng.f32()) * std::f32::consts::TAU / f32::from(count))
                .map(|angle| a + Vec2::new(size * angle.cos(), 0.7 * angle.sin()))
                .collect(),
        };
        let mut shape = ShapeDef::new(match self.rng.u8(..6) {
            0 => Geometry::Circle { center: a, radius: size },
            1 => Geometry::Capsule { a, b, radius: size / 2.0 },
            2 => Geometry::Segment { a, b, previous: None, next: None },
            3 => Geometry::Polygon { vertices: &corners, radius: 0.5 },
            _ => Geometry::Polygon { vertices: &corners, radius: 0.0 },
        });
        (shape.surface.category, shape.sensor) = (self.rng.u32(1..4), (self.rng.u8(..6) == 0).into());
        shape
    }

    fn kind(&mut self) -> BodyKind {
        BodyKind(self.rng.u32(..3))
    }

    fn body(&mut self) -> BodySpec {
        let shapes = (0..self.rng.u8(1..4)).map(|_| ShapeSpec::new(self.shape(), 1.0)).collect();
        let motion = Motion { position: self.point(), angle: self.angle(), ..Motion::default() };
        BodySpec {
            kind: self.kind(),
            motion,
            shapes,
            mass: Some(1.0),
            inertia: Some(1.0),
            ..BodySpec::default()
        }
    }

    /// One edit, or one tick in which a few bodies or most of them move.
    fn change(&mut self, world: &mut World, engine: &mut Fake) {
        let ids: Vec<_> = world.bodies().map(Body::id).collect();
        let id = self.rng.choice(&ids).copied().unwrap_or_default();
        let edit = match self.rng.u8(..9) {
            0 => Edit::RemoveBody(id),
            1 => Edit::Move(id, MotionChange { position: Some(self.point()), ..<_>::default() }),
            2 => Edit::Move(id, MotionChange { angle: Some(self.angle()), ..<_>::default() }),
            3 => Edit::Enable(id, self.rng.bool()),
            4 => Edit::Kind(id, self.kind()),
            5 => Edit::Focus(self.point()),
            6 => Edit::Wake(world.add_body(&self.body()).unwrap()),
            kind => {
                for body in world.bodies() {
                    let (position, angle) = (body.state().position + self.vector(1.5), self.angle());
                    let moves = self.rng.f32() < if kind == 7 { 0.04 } else { 0.9 };
                    engine.reply.bodies.extend(moves.then_some(BodyState {
                        position,
                        angle,
                        ..*body.state()
                    }));
                }
                world.tick(engine).unwrap();
                return;
            }
        };
        world.apply(edit).unwrap();
    }

    fn ask(&mut self, world: &World) -> usize {
        let point = ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius: 0.0 });
        let (shape, at, angle) =
            (if self.rng.bool() { point } else { self.shape() }, self.point(), self.angle());
        let way =
            [self.vector(SIDE), self.vector(2.0), Vec2::X * self.number(SIDE), Vec2::Y * self.number(SIDE)];
        let (mask, sensors, statics) = (self.rng.u32(1..4), self.rng.bool(), self.rng.u8(..4) > 0);
        let except = Some(Serial(self.rng.u64(..50)));
        let question = Question {
            world,
            convex: Convex::new(&shape, at, Rotation::new(angle)),
            solid: Solid::new(&shape, at, angle),
            filter: Filter { mask, sensors, statics, except, ..Filter::default() },
            rounding: TOLERANCE + 2.0 * f64::from(f32::EPSILON * (self.center.length() + SIDE)),
        };
        question.check_cast(way[self.rng.usize(..4)]) + question.check_near(self.number(1.0).abs())
    }
}

struct Question<'a> {
    world: &'a World,
    convex: Convex,
    solid: Solid,
    filter: Filter<'a>,
    /// Of a point in the world, which is an `f32`.
    rounding: f64,
}

impl Question<'_> {
    /// Every shape that the filter takes.
    fn shapes(&self) -> impl Iterator<Item = ((Serial, usize), Solid)> {
        let Filter { mask, sensors, statics, except, .. } = self.filter;
        let bodies = self.world.all_bodies().filter(move |body| {
            let BodyProperties { enabled, kind, .. } = *body.properties();
            enabled.is_on() && (statics || kind != BodyKind::STATIC) && except != Some(body.serial())
        });
        bodies.flat_map(move |body| {
            let shapes = body.shapes().iter().enumerate();
            let taken = shapes
                .filter(move |(_, it)| it.surface.category & mask != 0 && (sensors || !it.sensor.is_on()));
            taken.map(|(index, it)| {
                ((body.serial(), index), Solid::new(it, body.state().position, body.state().angle))
            })
        })
    }

    fn check_cast(&self, way: Vec2) -> usize {
        let (mut hits, mut fresh) = (Vec::new(), Vec::new());
        self.world.cast_shape_all(&self.convex, way, &self.filter, &mut hits);
        self.world.clone().cast_shape_all(&self.convex, way, &self.filter, &mut fresh);
        assert_eq!(hits, fresh);
        assert_eq!(self.world.cast_shape(&self.convex, way, &self.filter), hits.first().copied());
        assert!(hits.is_sorted_by_key(|hit| (hit.fraction, hit.found.serial, hit.found.index)));
        let mut matched = 0;
        for (key, other) in self.shapes() {
            let Some(hit) = hits.iter().find(|hit| (hit.found.serial, hit.found.index) == key) else {
                let misses = self.solid.surely_misses(way, &other);
                // A ray through a segment is never inside it, so a miss must keep a distance.
                let misses = misses || self.solid.least_distance(way, &other) > TOLERANCE / 10.0;
                assert!(
                    misses || self.is_tangent(way, &other),
                    "{:?} along {way:?} missed {other:?}",
                    self.solid
                );
                continue;
            };
            matched += 1;
            let (share, there) = (f64::from(hit.fraction), self.solid.moved(way, hit.fraction.into()));
            let (distance, case) = (there.distance(&other), (&self.solid, way, &other, hit));
            assert!(distance < TOLERANCE && (share == 0.0 || distance > -TOLERANCE), "{distance}: {case:?}");
            assert!(share == 0.0 || hit.normal.dot(way) < 1e-4, "it is leaving: {case:?}");
            assert!((hit.distance - hit.fraction * way.length()).abs() < 1e-4);
            self.check_witness(
                &there,
                &other,
                Separation { distance: distance as f32, normal: hit.normal, point: hit.point },
            );
            assert_eq!(self.world.look_up(hit.found).unwrap().0.serial(), key.0);
        }
        assert_eq!(matched, hits.len(), "the filter let something through");
        matched
    }

    /// Whether a hair's move to one side, or a hair's less way, makes it a clear miss.
    fn is_tangent(&self, way: Vec2, other: &Solid) -> bool {
        let ahead = way.direction().unwrap_or(Vec2::X);
        let mut moved = [ahead, -ahead, ahead.perp(), -ahead.perp()]
            .map(|it| self.solid.moved(it, TOLERANCE))
            .into_iter();
        moved.any(|solid| solid.least_distance(way, other) > TOLERANCE / 10.0)
    }

    fn check_near(&self, margin: f32) -> usize {
        let (mut near, mut fresh, mut overlaps) = (Vec::new(), Vec::new(), Vec::new());
        self.world.shapes_near(&self.convex, margin, &self.filter, &mut near);
        self.world.clone().shapes_near(&self.convex, margin, &self.filter, &mut fresh);
        assert_eq!(near, fresh);
        self.world.overlap_shape(&self.convex, &self.filter, &mut overlaps);
        assert!(near.iter().filter(|it| it.separation.distance <= 0.0).map(|it| it.found).eq(overlaps));
        let mut matched = 0;
        for (key, other) in self.shapes() {
            match near.iter().find(|it| (it.found.serial, it.found.index) == key) {
                None if self.solid.grown(margin.into()).surely_misses(Vec2::ZERO, &other) => {}
                None => assert!(self.solid.distance(&other) > f64::from(margin) - TOLERANCE),
                Some(&Near { separation, .. }) => {
                    let error = self.solid.distance(&other) - f64::from(separation.distance);
                    assert!(error.abs() < TOLERANCE && separation.distance <= margin, "{error}");
                    self.check_witness(&self.solid, &other, separation);
                    matched += 1;
                }
            }
        }
        assert_eq!(matched, near.len());
        matched
    }

    /// The normal parts the two by that distance, and the point lies on both, once they are moved to touch.
    fn check_witness(&self, own: &Solid, other: &Solid, separation: Separation) {
        let (Separation { distance, normal, point }, case) = (separation, (own, other, separation));
        assert!((normal.length() - 1.0).abs() < 1e-5, "{case:?}");
        assert!(
            (own.gap_along(other, wide(normal)) - f64::from(distance)).abs() < 2.0 * TOLERANCE,
            "{case:?}"
        );
        for solid in [other, &own.moved(normal, (-distance).into())] {
            assert!(Solid::point(point).distance(solid).abs() < self.rounding + TOLERANCE, "{case:?}");
        }
    }
}

fn hold_to_brute_force(seeds: std::ops::Range<u64>, center: Vec2, is_on_grid: bool, has_chunks: bool) {
    let mut found = 0;
    for seed in seeds {
        let (mut dice, mut world) = (Dice { rng: Rng::with_seed(seed), center, is_on_grid }, world());
        (0..dice.rng.u8(1..90)).for_each(|_| _ = world.add_body(&dice.body()).unwrap());
        if has_chunks {
            let spec = ChunkSpec { size: 2.0, radius: 2.0, margin: 0.0, focus: Focus::Camera(dice.point()) };
            world = world.with_chunks(spec).unwrap();
        }
        let mut engine = Fake::default();
        for _ in 0..40 {
            found += dice.ask(&world);
            (0..dice.rng.u8(1..4)).for_each(|_| dice.change(&mut world, &mut engine));
        }
    }
    assert!(found > 1000, "only {found} shapes were found");
}

#[test]
fn queries_agree_with_brute_force() {
    hold_to_brute_force(0..20, Vec2::ZERO, false, false);
}

#[test]
fn so_they_do_with_ties_and_flush_faces() {
    hold_to_brute_force(20..50, Vec2::ZERO, true, false);
}

#[test]
fn so_they_do_far_from_the_origin() {
    hold_to_brute_force(50..65, Vec2::new(1e5, -8e4), false, false);
}

#[test]
fn so_they_do_among_frozen_and_stored_bodies() {
    hold_to_brute_force(65..80, Vec2::new(-3.0, 500.0), false, true);
}

/// Many single changes, so that the tree splits nodes, drops them and is rebuilt.
#[test]
fn a_tree_that_has_seen_thousands_of_edits_answers_as_a_new_one() {
    let mut dice = Dice { rng: Rng::with_seed(1), center: Vec2::ZERO, is_on_grid: true };
    let (mut world, mut ids, mut found, mut fresh) = (world(), Vec::new(), Vec::new(), Vec::new());
    let everywhere = Bounds { min: Vec2::splat(-SIDE), max: Vec2::splat(SIDE) };
    for round in 0..6000 {
        let grows = round % 3000 < 1200;
        match dice.rng.u8(..3) {
            _ if ids.is_empty() => ids.push(world.add_body(&dice.body()).unwrap()),
            0 if grows => ids.push(world.add_body(&dice.body()).unwrap()),
            0 => world.apply(Edit::RemoveBody(ids.swap_remove(dice.rng.usize(..ids.len())))).unwrap(),
            _ => {
                let change = MotionChange { position: Some(dice.point()), ..<_>::default() };
                world.apply(Edit::Move(ids[dice.rng.usize(..ids.len())], change)).unwrap();
            }
        }
        world.overlap_point(dice.point(), &Filter::default(), &mut found);
        if round % 50 == 0 {
            for area in [everywhere, Bounds::of_point(dice.point()).grown(3.0)].map(Convex::rectangle) {
                world.overlap_shape(&area, &Filter::default(), &mut found);
                world.clone().overlap_shape(&area, &Filter::default(), &mut fresh);
                assert_eq!(found, fresh);
            }
        }
    }
}

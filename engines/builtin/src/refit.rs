//! Keeping each shape's *fat* box in the broad phase around all that the shape may reach in a step.

use enginebay_api::{MAX_VERTICES, Vec2};

use crate::body::{Bodies, Motion};
use crate::broad::{BroadPhase, MovingBox, ProxyKind};
use crate::hull::Hull;
use crate::math::Aabb;
use crate::pool::{ChunkOutputs, ThreadPool};
use crate::shape::{FEW, Shape, Shapes};
use crate::simd::{
    Column, Frame, Indices, LANES, Part, Real, Scalar, Width, Xy, dispatch, each_bit, first_lanes, prefetch,
};
use crate::table::{BodyIx, ShapeIx};

/// A fat box has this share of its shape's size to spare on each side, ...
const SPARE_SHARE: f32 = 0.09;
/// ... but no more metres than this.
const SPARE_MOST: f32 = 0.1;
/// A shape that moves farther in a step than this many times its size is fast, and gets a moving box.
const FAST_TRAVEL: f32 = 6.0;
/// Bodies.
const CHUNK: usize = 512;
/// How many bodies ahead their data is prefetched.
const AHEAD: usize = 2 * LANES;

/// Some shapes, and the new boxes of those that have left their own.
#[derive(Default)]
pub struct Refit {
    shapes: Vec<u32>,
    boxes: Vec<(ShapeIx, Aabb)>,
    fast: Vec<(ShapeIx, MovingBox)>,
}

/// Fits the boxes of the awake bodies' shapes to where they may get in `horizon` seconds.
pub fn refit_awake(
    bodies: &Bodies,
    shapes: &Shapes,
    broad: &mut BroadPhase,
    horizon: f32,
    pool: &mut ThreadPool,
    refits: &mut ChunkOutputs<Refit>,
) {
    broad.clear_fast();
    let fitter = Fitter { bodies, shapes, broad, horizon };
    pool.ranges_into(bodies.awake.len(), CHUNK, refits, |range, refit| {
        dispatch!(broad.level().narrowed(range.len()), width => fitter.refit(width, &bodies.awake[range], refit));
    });
    for refit in refits.iter_mut() {
        refit.boxes.drain(..).for_each(|(shape, fat)| broad.set_box(shape, ProxyKind::Moving, fat));
        refit.fast.drain(..).for_each(|(shape, bounds)| broad.set_moving_box(shape, bounds));
    }
    broad.index_fast();
}

/// Fits the boxes of one body's shapes to where they are.
pub fn refit_body(body: BodyIx, bodies: &Bodies, shapes: &Shapes, broad: &mut BroadPhase, refit: &mut Refit) {
    Fitter { bodies, shapes, broad, horizon: 0.0 }.refit(Scalar, &[body], refit);
    let kind = if bodies.details[body].can_move() { ProxyKind::Moving } else { ProxyKind::Static };
    let set = if bodies.motions[body].is_awake() { BroadPhase::set_box } else { BroadPhase::set_still_box };
    refit.boxes.drain(..).for_each(|(shape, fat)| set(broad, shape, kind, fat));
}

struct Fitter<'a> {
    bodies: &'a Bodies,
    shapes: &'a Shapes,
    broad: &'a BroadPhase,
    /// Seconds.
    horizon: f32,
}

impl Fitter<'_> {
    #[inline(always)]
    fn refit<W: Width>(&self, width: W, bodies: &[BodyIx], refit: &mut Refit) {
        refit.shapes.clear();
        // Most bodies have one shape. In loops of their own, the cache misses of the first ones and of the rest overlap.
        refit.shapes.extend(bodies.iter().filter_map(|&body| self.shapes.first(body)).map(|shape| shape.0));
        for place in 0..if self.shapes.any_compound { refit.shapes.len() } else { 0 } {
            let mut shape = ShapeIx(refit.shapes[place]);
            while let Some(next) = self.shapes.next(shape) {
                refit.shapes.push(next.0);
                shape = next;
            }
        }
        for (shapes, first) in refit.shapes.chunks(LANES).zip((0..).step_by(LANES)) {
            let soon = bodies.iter().zip(&refit.shapes).skip(first + AHEAD).take(LANES);
            for (&body, &shape) in soon {
                prefetch(self.bodies.motions.all(), body.into());
                prefetch(self.shapes.table.all(), shape as usize);
                prefetch(self.broad.fat_boxes(), shape as usize);
            }
            let (which, mut boxes) = (Indices::padded(shapes), [Column([0.0; LANES]); 4]);
            let (mut misfits, mut fast) = (0, 0);
            for part in Part::covering(width, shapes.len()) {
                let lanes = self.refit_lanes(part, &which, &mut boxes);
                (misfits, fast) = (misfits | lanes[0], fast | lanes[1]);
            }
            for lane in each_bit((misfits | fast) & first_lanes(shapes.len())) {
                let corner = |x: usize| Vec2::new(boxes[x].0[lane], boxes[x + 1].0[lane]);
                let (shape, fat) = (ShapeIx(shapes[lane]), Aabb { min: corner(0), max: corner(2) });
                match fast >> lane & 1 {
                    0 => refit.boxes.push((shape, fat)),
                    _ => refit.fast.push((shape, self.moving_box(shape, fat))),
                }
            }
        }
    }

    /// From the box around the shape's whole path.
    fn moving_box(&self, shape: ShapeIx, swept: Aabb) -> MovingBox {
        let travel = self.bodies.motions[self.shapes.table[shape].body].velocity * self.horizon;
        let start = Aabb { min: swept.min - travel.min(Vec2::ZERO), max: swept.max - travel.max(Vec2::ZERO) };
        MovingBox { start, end: start.shifted(travel) }
    }

    /// Works out a new fat box for each shape, and returns the lanes whose own is too small or far too large, and
    /// those that are fast.
    #[inline(always)]
    fn refit_lanes<W: Width>(&self, part: Part<W>, which: &Indices, boxes: &mut [Column; 4]) -> [u32; 2] {
        let horizon = self.horizon;
        let (shapes, mut bodies) = (part.index(self.shapes.table.all(), which), Indices::default());
        let ([x, y, radius, margin], [swing, size, body, form]) =
            (shapes.read(Shape::ROUNDING), shapes.read(Shape::EXTENT));
        part.set_indices(&mut bodies, body);
        let motions = part.index(self.bodies.motions.all(), &bodies);
        let (pose, [velocity @ .., spin, _]) =
            (Frame::new(motions.read(Motion::POSE)), motions.read(Motion::RATES));

        let mut low = Xy::new(x, y).turned(pose.rotation);
        let mut high = low;
        if W::Real::any(form.has_flags(Shape::HAS_FACES)) {
            let places = self.shapes.hulls.places(part, which);
            let hulls = part.index(&self.shapes.hulls.all, &places);
            for i in 0..if W::Real::any(form.has_flags(Shape::HAS_MANY_FACES)) { MAX_VERTICES } else { FEW } {
                let vertex = Xy::pair(hulls.read(Hull::corner(i)))[0].turned(pose.rotation);
                (low, high) = (low.at_most(vertex), high.at_least(vertex));
            }
        }

        // Far from the origin, a position and the sums below are each rounded.
        let rounding =
            pose.position.x.magnitude().at_least(pose.position.y.magnitude()) * (2.0 * f32::EPSILON);
        let border =
            radius + margin + rounding + (spin.magnitude() * horizon).at_most(part.splat(1.0)) * swing;
        let spare = (size * SPARE_SHARE).at_most(part.splat(SPARE_MOST));
        let (slack, fat) =
            (spare * 2.0 + size + rounding, part.index(self.broad.fat_boxes(), which).read(Aabb::CORNERS));
        // A shape that will leave its box in any case would only get more neighbours from room to spare.
        let pace = velocity[0].magnitude().at_least(velocity[1].magnitude()) * horizon;
        let spare = spare.only(pace.below(spare));
        let (low, high, mut misfits) = (low + pose.position, high + pose.position, 0);
        for (axis, (low, high)) in [(low.x, high.x), (low.y, high.y)].into_iter().enumerate() {
            let travel = velocity[axis] * horizon;
            let (low, high) =
                (low - border - (-travel).positive_part(), high + border + travel.positive_part());
            let (own_low, own_high) = (fat[axis], fat[axis + 2]);
            misfits |= part.bits(
                own_low.above(low)
                    | own_high.below(high)
                    | own_low.below(low - slack)
                    | own_high.above(high + slack),
            );
            part.set(&mut boxes[axis], low - spare);
            part.set(&mut boxes[axis + 2], high + spare);
        }

        [misfits, part.bits(pace.above(size * FAST_TRAVEL))]
    }
}

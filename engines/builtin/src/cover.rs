//! Keeping each shape's *fat* box in the broad phase around all that the shape may reach in a step.

use enginebay_api::{MAX_VERTICES, Vec2};

use crate::Builtin;
use crate::body::Motion;
use crate::broad::Sort;
use crate::crew::Trays;
use crate::lanes::{
    Column, Field, Frame, Indices, LANES, Part, Real, Scalar, Width, Xy, each_bit, first_lanes, widely,
};
use crate::math::Aabb;
use crate::narrow::FEW;
use crate::shape::{Corner, Hull, Shape};
use crate::table::{BodyIx, ShapeIx};

/// A fat box has this share of its shape's size to spare on each side, ...
const SPARE_SHARE: f32 = 0.15;
/// ... but no more metres than this.
const SPARE_MOST: f32 = 0.1;
/// Bodies.
const CHUNK: usize = 512;

/// Some shapes, and the new boxes of those that have outgrown their own.
#[derive(Default)]
pub struct Refit {
    shapes: Vec<u32>,
    boxes: Vec<(ShapeIx, Aabb)>,
}

#[derive(Default)]
pub struct Refits {
    trays: Trays<Refit>,
    single: Refit,
}

impl Builtin {
    /// Fits the boxes of the awake bodies' shapes to where they may get in `horizon` seconds.
    pub(crate) fn cover_awake_bodies(&mut self, horizon: f32) {
        let (mut trays, mut crew) = (std::mem::take(&mut self.refits.trays), self.crew.take());
        crew.ranges_into(self.bodies.awake.len(), CHUNK, &mut trays, |range, refit| {
            self.list_shapes(&self.bodies.awake[range], refit);
            widely!(self.level, width => self.refit(width, horizon, refit));
        });
        for (shape, fat) in trays.iter_mut().flat_map(|refit| refit.boxes.drain(..)) {
            self.broad.set_box(shape, Sort::Mover, fat);
        }
        (self.refits.trays, self.crew) = (trays, crew);
    }

    /// Fits the boxes of one body's shapes to where they are.
    pub(crate) fn cover(&mut self, body: BodyIx) {
        let mut refit = std::mem::take(&mut self.refits.single);
        self.list_shapes(&[body], &mut refit);
        self.refit(Scalar, 0.0, &mut refit);
        let sort = if self.bodies.details[body].can_move() { Sort::Mover } else { Sort::Wall };
        refit.boxes.drain(..).for_each(|(shape, fat)| self.broad.set_box(shape, sort, fat));
        self.refits.single = refit;
    }

    fn list_shapes(&self, bodies: &[BodyIx], refit: &mut Refit) {
        refit.shapes.clear();
        for &body in bodies {
            self.shapes.of(body).for_each(|shape| refit.shapes.push(shape.0));
        }
    }

    #[inline(always)]
    fn refit<W: Width>(&self, width: W, horizon: f32, refit: &mut Refit) {
        for shapes in refit.shapes.chunks(LANES) {
            let (which, mut boxes, mut bits) = (Indices::padded(shapes), [Column([0.0; LANES]); 4], 0);
            for part in Part::covering(width, shapes.len()) {
                bits |= self.refit_lanes(part, &which, horizon, &mut boxes);
            }
            for lane in each_bit(bits & first_lanes(shapes.len())) {
                let corner = |x: usize| Vec2::new(boxes[x].0[lane], boxes[x + 1].0[lane]);
                refit.boxes.push((ShapeIx(shapes[lane]), Aabb { min: corner(0), max: corner(2) }));
            }
        }
    }

    /// Works out a new fat box for each shape, and returns the lanes whose own is too small, or far too large.
    #[inline(always)]
    fn refit_lanes<W: Width>(
        &self,
        part: Part<W>,
        which: &Indices,
        horizon: f32,
        boxes: &mut [Column; 4],
    ) -> u32 {
        let (shapes, mut bodies) = (part.pick(self.shapes.table.all(), which), Indices::default());
        let ([x, y, radius, skin], [swing, size, body, form]) =
            (shapes.read(Shape::ROUNDING), shapes.read(Shape::EXTENT));
        part.set_indices(&mut bodies, body);
        let motions = part.pick(self.bodies.motions.all(), &bodies);
        let (pose, [velocity @ .., spin, _]) =
            (Frame::new(motions.read(Motion::POSE)), motions.read(Motion::RATES));

        let mut low = Xy::new(x, y).turned(pose.rotation);
        let mut high = low;
        if W::Real::any(form.has_flags(Shape::HAS_FACES)) {
            let hulls = part.pick(self.shapes.hulls.all(), which);
            for i in 0..if W::Real::any(form.has_flags(Shape::HAS_MANY_FACES)) { MAX_VERTICES } else { FEW } {
                let vertex =
                    Xy::pair(hulls.read(Field::<Hull>::at(i * size_of::<Corner>())))[0].turned(pose.rotation);
                (low, high) = (low.at_most(vertex), high.at_least(vertex));
            }
        }

        let margin = radius + skin + (spin.magnitude() * horizon).at_most(part.splat(1.0)) * swing;
        let spare = (size * SPARE_SHARE).at_most(part.splat(SPARE_MOST));
        let (slack, fat) = (spare * 2.0 + size, part.pick(self.broad.fat_boxes(), which).read(Aabb::CORNERS));
        let (low, high, mut misfits) = (low + pose.position, high + pose.position, 0);
        for (axis, (low, high)) in [(low.x, high.x), (low.y, high.y)].into_iter().enumerate() {
            let travel = velocity[axis] * horizon;
            let (low, high) =
                (low - margin - (-travel).positive_part(), high + margin + travel.positive_part());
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
        misfits
    }
}
